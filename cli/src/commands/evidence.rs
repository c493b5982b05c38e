//! `evidence`, and the part of `replay --node` that holds a node to what it signed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use rps_client::reports::{Audit, SignedHead};
use rps_client::{Clock, Code, Error, Ledger, RemoteLedger};
use rps_contract::PublicKey;
use rps_simulator::log::ReplayOptions;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Result;
use crate::home::evidence::{Book, Kept};
use crate::home::stored::{self, Stored};
use crate::render::listing::{Columns, Form, Listing};
use crate::render::present;
use crate::session::Session;
use crate::system::files;
use crate::terminal::output::{self, Report};
use crate::terminal::prompt;

#[derive(Subcommand)]
pub(crate) enum Command {
    /// List the head that each node has signed for this home
    #[command(after_help = "Example:\n  rps evidence list")]
    List(Form),
    /// Save the proof that a node signed two blocks for one height; --node says which
    #[command(after_help = "Example:\n  rps evidence save proof.json")]
    Save {
        /// Where to write it, or - for standard output
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Check someone's proof; with --node, also whether it is about that node
    #[command(after_help = "Example:\n  rps evidence check proof.json")]
    Check {
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Accept a node's present key and history, and drop what it signed before
    #[command(after_help = "Example:\n  rps evidence forget --node http://127.0.0.1:7070")]
    Forget,
}

#[derive(Serialize, Deserialize)]
struct Proof {
    heads: [SignedHead; 2],
}

impl Stored for Proof {
    const VERSION: u32 = 1;
    const KIND: &str = "a proof from `rps evidence save`";
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::List(form) => list(session, form),
            Self::Save { file } => save(session, &file),
            Self::Check { file } => check(session, &stored::read(&file)?),
            Self::Forget => forget(session),
        }
    }
}

fn each_node(session: &Session) -> Result<Vec<RemoteLedger>> {
    session.nodes().iter().map(|url| RemoteLedger::new(url)).collect()
}

/// Tells the kept heads that concern these nodes: by address, by chain or by key.
fn concerning(nodes: &[RemoteLedger]) -> impl Fn(&Kept) -> bool {
    let chains = Vec::from_iter(nodes.iter().filter_map(|node| Some(node.status().ok()?.chain_id)));
    let keys = keys_of(nodes);
    move |kept| {
        chains.contains(&kept.head.chain_id)
            || keys.contains(&kept.head.public_key)
            || nodes.iter().any(|node| node.name() == kept.node)
    }
}

fn keys_of(nodes: &[RemoteLedger]) -> Vec<PublicKey> {
    nodes.iter().filter_map(|node| Some(node.signed_head(0).ok()?.public_key)).collect()
}

fn list(session: &Session, form: Form) -> Result {
    let entry = |kept: Kept| {
        let SignedHead { chain_id, height, hash, public_key, signature, .. } = kept.head;
        json!({
            "node": kept.node, "public_key": public_key, "chain_id": chain_id, "height": height, "hash": hash,
            "signature": signature, "contradicted": kept.contradiction.is_some(),
        })
    };
    let row = |entry: &Value| {
        let [node, key] = ["node", "public_key"]
            .map(|field| entry[field].as_str().unwrap_or_default().to_owned());
        vec![
            node,
            entry["height"].to_string(),
            key,
            if entry["contradicted"] == true { "contradicted" } else { "" }.into(),
        ]
    };
    let listing = Listing {
        about: json!({}),
        name: "heads",
        columns: Columns::of("node public_key chain_id height hash signature contradicted"),
        header: &["Node", "Height", "Key", ""],
        row: &row,
        if_empty: "No node has signed for this home yet.",
    };
    listing.show(session.output, form.into(), |_| {
        Ok((Book::of(&session.home).read()?.into_iter().map(entry).collect(), None))
    })
}

/// Asks the nodes in use, if any, to sign again for each kept head.
fn confront(session: &Session, book: &Book, heads: &[Kept]) -> Result<bool> {
    let mut has_proof = false;
    for node in each_node(session)? {
        let Ok(own) = node.signed_head(0) else { continue };
        for kept in heads.iter().filter(|kept| kept.head.public_key == own.public_key) {
            has_proof |= node
                .signed_head(kept.head.height)
                .map_or(Ok(false), |again| book.confront(kept, again))?;
        }
    }
    Ok(has_proof)
}

/// The proof against the nodes in use, or with none in use the only one there is.
fn proof_at_hand(session: &Session) -> Result<(String, Proof)> {
    let (book, nodes) = (Book::of(&session.home), each_node(session)?);
    confront(session, &book, &book.read()?)?;
    let is_theirs = concerning(&nodes);
    let chosen = book.read()?.into_iter().filter(|kept| nodes.is_empty() || is_theirs(kept));
    let mut proofs =
        Vec::from_iter(chosen.filter_map(|kept| {
            Some((kept.node, Proof { heads: [kept.head, kept.contradiction?] }))
        }));
    proofs.sort_by_key(|(name, _)| nodes.iter().any(|node| node.name() == name));
    match proofs.pop() {
        Some((name, _)) if nodes.is_empty() && proofs.iter().any(|(other, _)| *other != name) => {
            let why = "there are proofs against several nodes, which `rps evidence list` names: \
                       say which with --node URL";
            Err(Error::new(Code::BadUsage, why))
        }
        Some(found) => Ok(found),
        None => {
            let why = match nodes.is_empty() {
                true => {
                    "no node has been seen to sign two blocks for one height: give --node to ask one now"
                }
                false => "that node has not been seen to sign two blocks for one height",
            };
            Err(Error::new(Code::NoProof, why))
        }
    }
}

fn save(session: &Session, path: &Path) -> Result {
    let (node, proof) = proof_at_hand(session)?;
    let json = stored::to_json(&proof);
    if path == Path::new("-") {
        return Ok(Report::new(&json).line(json.to_string()));
    }
    files::write(path, |out| Ok(writeln!(out, "{json:#}")?))?;
    Ok(told(&proof)
        .line(format!("Wrote the proof against {node} to {}.", path.display()))
        .hints(["Anyone can run `rps evidence check` on it.".into()]))
}

fn told(Proof { heads: [one, two] }: &Proof) -> Report {
    let facts = [
        ("Key", one.public_key.to_string()),
        ("Chain", one.chain_id.to_string()),
        ("First", one.hash.to_string()),
        ("Second", two.hash.to_string()),
    ];
    Report::new(json!({ "public_key": one.public_key, "chain_id": one.chain_id, "height": one.height, "hashes": [one.hash, two.hash] }))
        .line(format!("One key signed two different blocks at height {}.", one.height))
        .lines(present::facts(facts))
}

fn check(session: &Session, proof: &Proof) -> Result {
    let [one, two] = &proof.heads;
    if !one.contradicts(two) {
        let why = "this proves nothing: it needs two valid signatures by one key, on different hashes for one height of one chain";
        return Err(Error::new(Code::BadProof, why));
    }
    let (mut report, mut verdicts) = (told(proof), Vec::new());
    for node in each_node(session)? {
        let is_its_key = node.signed_head(0).map(|own| own.public_key == one.public_key);
        report = report.line(match &is_its_key {
            Ok(true) => format!("That is the key of the node at {}.", node.name()),
            Ok(false) => format!("That is NOT the key of the node at {}.", node.name()),
            Err(why) => format!("Whether it is that of {} cannot be told: {why}", node.name()),
        });
        verdicts.push(json!({ "node": node.name(), "is_its_key": is_its_key.ok() }));
    }
    Ok(report.with(json!({ "nodes": verdicts })))
}

fn forget(session: &Session) -> Result {
    if !session.is_remote() {
        return Err(Error::new(
            Code::BadUsage,
            "say which node with --node URL: `rps evidence list` names them",
        ));
    }
    let (nodes, book) = (each_node(session)?, Book::of(&session.home));
    let is_theirs = concerning(&nodes);
    let has_proof = book.read()?.iter().any(|kept| is_theirs(kept) && kept.contradiction.is_some());
    if has_proof
        && !session.options.yes
        && !(prompt::can_ask() && prompt::confirm("That drops a proof against it. Go ahead?")?)
    {
        return Err(Error::new(
            Code::Declined,
            "that would drop a proof: keep it with `rps evidence save FILE`, and then add --yes",
        ));
    }
    let count = book.change(|heads| heads.extract_if(.., |kept| is_theirs(kept)).count())?;
    Ok(Report::new(json!({ "forgotten": count }))
        .line(format!("Forgot {}.", present::count(count as u64, "signed head"))))
}

/// Audits the node in use, and fails if its history is not the one that was signed for this home.
pub(super) fn audit(
    session: &Session,
    options: ReplayOptions,
    progress: &dyn Fn(u64),
) -> Result<Audit> {
    let (ledger, book, nodes) = (session.remote()?, Book::of(&session.home), each_node(session)?);
    let (status, mut heads) = (ledger.status()?, book.read()?);
    let is_named = |kept: &Kept| nodes.iter().any(|node| node.name() == kept.node);
    warn_of_changes(&nodes, &heads);
    // Another validator may simply be ahead.
    let is_binding = |kept: &Kept| {
        status.clock != Clock::Consensus || is_named(kept) || kept.head.height <= status.height
    };
    // A key that signed for another chain has dropped the whole of a history.
    let keys = keys_of(&nodes);
    heads.retain(|kept| {
        (kept.head.chain_id == status.chain_id || keys.contains(&kept.head.public_key))
            && is_binding(kept)
            && options.to_height.is_none_or(|last| kept.head.height <= last)
    });
    if let Some(highest) =
        heads.iter().map(|kept| kept.head.height).max().filter(|&highest| highest > status.height)
    {
        ledger.status_after(highest - 1)?;
    }

    let mut hashes = BTreeMap::from_iter(
        heads.iter().map(|kept| (kept.head.height, None)).chain([(0, Some(status.chain_id))]),
    );
    let audit = ledger.audit_each(options, |sealed| {
        progress(sealed.receipts.len() as u64);
        hashes.entry(sealed.head.height).and_modify(|hash| *hash = Some(sealed.head.hash));
    })?;
    let found = |kept: &Kept| hashes.get(&kept.head.height).copied().flatten();
    let Some(kept) = heads.iter().find(|kept| found(kept) != Some(kept.head.hash)) else {
        return Ok(audit);
    };
    let (node, SignedHead { height, hash, .. }) = (&kept.node, &kept.head);
    let instead = found(kept)
        .map_or(format!("ends at block {}", audit.height), |other| format!("has {other} there"));
    let fix = match confront(session, &book, &heads)? {
        true => "`rps evidence save FILE` saves the proof",
        false => {
            "If the operator has restored a backup or begun anew, `rps evidence forget` accepts that"
        }
    };
    let why = format!(
        "the node at {node} signed block {height} as {hash}, and this history {instead}. {fix}"
    );
    Err(Error::new(Code::HistoryRewritten, why).at_block(*height, None))
}

fn warn_of_changes(nodes: &[RemoteLedger], heads: &[Kept]) {
    for node in nodes {
        let own = Vec::from_iter(heads.iter().filter(|kept| kept.node == node.name()));
        let Some(last) = own.last() else { continue };
        let change = match node.signed_head(0) {
            Ok(now) if own.iter().any(|kept| kept.head.chain_id != now.chain_id) => {
                "now serves another chain than the one that it signed for: `rps evidence forget` accepts that"
            }
            Ok(now) if now.public_key != last.head.public_key => "has changed its key",
            Err(why) if !why.is_transient() => "has stopped signing its blocks",
            _ => continue,
        };
        output::warn(&format!("the node at {} {change}", node.name()));
    }
}
