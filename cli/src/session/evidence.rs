//! Checking the nodes in use against the heads that they have signed for this home.

use std::collections::BTreeMap;

use rps_client::reports::{Audit, SignedHead, Status};
use rps_client::{Clock, Code, Error, Ledger, RemoteLedger};
use rps_contract::{Hash, PublicKey};
use rps_simulator::log::ReplayOptions;

use crate::Result;
use crate::home::evidence::{FORGET_HINT, HeadStore, StoredHead};
use crate::session::Session;
use crate::terminal::output;

/// The key with which a node signs now. Every chain has a block 0 to ask it for.
pub(crate) fn signing_key(node: &RemoteLedger) -> Result<PublicKey> {
    Ok(node.signed_head(0)?.public_key)
}

/// The signing keys of those nodes that answer.
pub(crate) fn signing_keys(nodes: &[RemoteLedger]) -> Vec<PublicKey> {
    nodes.iter().filter_map(|node| signing_key(node).ok()).collect()
}

/// Whether one of `nodes` is at `url`.
pub(crate) fn includes_url(nodes: &[RemoteLedger], url: &str) -> bool {
    nodes.iter().any(|node| node.name() == url)
}

/// Has each node in use sign again the blocks that its key signed in `heads`, and stores any
/// contradiction. Returns whether it found one. A node that does not answer is skipped.
pub(crate) fn record_contradictions(
    session: &Session,
    store: &HeadStore,
    heads: &[StoredHead],
) -> Result<bool> {
    let mut has_contradiction = false;
    for node in session.node_clients()? {
        let Ok(node_key) = signing_key(&node) else { continue };
        for stored in heads.iter().filter(|stored| stored.head.public_key == node_key) {
            let Ok(signed_again) = node.signed_head(stored.head.height) else { continue };
            if store.record_if_contradiction(stored, signed_again)? {
                has_contradiction = true;
            }
        }
    }
    Ok(has_contradiction)
}

/// Audits the ledger of the nodes in use, and fails if its history lacks a block that was signed
/// for this home. `progress` is called with the number of transactions in each block.
pub(crate) fn audit(
    session: &Session,
    options: ReplayOptions,
    progress: &dyn Fn(u64),
) -> Result<Audit> {
    let ledger = session.remote_ledger()?;
    let nodes = session.node_clients()?;
    let status = ledger.status()?;
    let store = HeadStore::new(&session.home);
    let mut heads = store.read()?;
    for node in &nodes {
        warn_if_changed(node, &heads);
    }

    retain_applicable(&mut heads, &nodes, &status, options);
    if let Some(highest) = heads.iter().map(|stored| stored.head.height).max()
        && highest > status.height
    {
        // The node may only be behind, so it gets a moment to catch up.
        ledger.status_after(highest - 1)?;
    }

    // The hash that the replayed history has at each signed height. The chain's id is that of block
    // 0.
    let mut replayed: BTreeMap<u64, Option<Hash>> =
        heads.iter().map(|stored| (stored.head.height, None)).collect();
    replayed.insert(0, Some(status.chain_id));
    let audit = ledger.audit_with(options, |block| {
        progress(block.receipts.len() as u64);
        if let Some(hash) = replayed.get_mut(&block.head.height) {
            *hash = Some(block.head.hash);
        }
    })?;

    for stored in &heads {
        let replayed_hash = replayed.get(&stored.head.height).copied().flatten();
        if replayed_hash == Some(stored.head.hash) {
            continue;
        }
        let difference = match replayed_hash {
            Some(other) => format!("has {other} there"),
            None => format!("ends at block {}", audit.height),
        };
        let advice = if record_contradictions(session, &store, &heads)? {
            "`rps evidence save FILE` saves the proof".into()
        } else {
            let forget = session.suggested_command("evidence forget");
            format!("If the operator has restored a backup or begun anew, `{forget}` accepts that")
        };
        return Err(history_rewritten(stored, &difference, &advice));
    }
    Ok(audit)
}

/// Keeps the heads that the audited history must contain.
fn retain_applicable(
    heads: &mut Vec<StoredHead>,
    nodes: &[RemoteLedger],
    status: &Status,
    options: ReplayOptions,
) {
    let node_keys = signing_keys(nodes);
    heads.retain(|stored| {
        let head = &stored.head;
        // A node whose key signed for another chain has dropped that whole history.
        let is_same_chain_or_key =
            head.chain_id == status.chain_id || node_keys.contains(&head.public_key);
        // Another validator may simply be ahead of those in use.
        let is_other_validator_ahead = status.clock == Clock::Consensus
            && !includes_url(nodes, &stored.node)
            && head.height > status.height;
        let is_in_range = options.to_height.is_none_or(|last| head.height <= last);
        is_same_chain_or_key && !is_other_validator_ahead && is_in_range
    });
}

fn history_rewritten(stored: &StoredHead, difference: &str, advice: &str) -> Error {
    let node = &stored.node;
    let SignedHead { height, hash, .. } = stored.head;
    let message = format!(
        "the node at {node} signed block {height} as {hash}, and this history {difference}. {advice}"
    );
    Error::new(Code::HistoryRewritten, message).at_block(height, None)
}

/// Warns if a node that has signed for this home now has another chain or key, or no longer signs.
fn warn_if_changed(node: &RemoteLedger, heads: &[StoredHead]) {
    let earlier: Vec<&SignedHead> = heads
        .iter()
        .filter(|stored| stored.node == node.name())
        .map(|stored| &stored.head)
        .collect();
    let Some(latest) = earlier.last() else { return };
    let change = match node.signed_head(0) {
        Ok(current) if earlier.iter().any(|head| head.chain_id != current.chain_id) => {
            &format!("now serves another chain than the one that it signed for: {FORGET_HINT}")
        }
        Ok(current) if current.public_key != latest.public_key => "has changed its key",
        Err(error) if !error.is_transient() => "has stopped signing its blocks",
        _ => return,
    };
    output::warn(&format!("the node at {} {change}", node.name()));
}
