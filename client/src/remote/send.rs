//! Choosing a nonce and signing, so that neither a lost response nor a lying node can make an
//! action take effect twice. `docs/http.md` gives the rules, under "When a reply is lost".
//!
//! An action is *in doubt* if it may or may not have taken effect.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex, Weak};

use rps_contract::{Action, Address, Context, Hash, RefusalCode, Transaction};
use rps_simulator::{Key, Verified};
use serde::de::DeserializeOwned;

use super::RemoteLedger;
use super::nodes::successes;
use super::transport::NodeRequest;
use crate::bodies::Submission;
use crate::lock::lock;
use crate::random::random_bytes;
use crate::reports::TxReport;
use crate::{Code, Error, View};

/// How many nonces to try, for an action that is safe to send again with a new nonce.
const MAX_NONCES: usize = 256;
/// How many times to sign for one nonce.
const MAX_SIGNATURES: usize = 5;
/// How a user finds out whether an action in doubt has landed.
const CHECK_HISTORY: &str = "run `rps history`";

/// A lock for each key that is in use. It is held while an action that is not safe to repeat is
/// sent, so that two threads do not pick the same nonce for two such actions.
static SENDER_LOCKS: Mutex<BTreeMap<Address, Weak<Mutex<()>>>> = Mutex::new(BTreeMap::new());

fn sender_lock(sender: Address) -> Arc<Mutex<()>> {
    let mut locks = lock(&SENDER_LOCKS);
    locks.retain(|_, mutex| mutex.strong_count() > 0);
    let mutex = locks.get(&sender).and_then(Weak::upgrade).unwrap_or_default();
    locks.insert(sender, Arc::downgrade(&mutex));
    mutex
}

/// Whether `action` is safe to send again with a new nonce, because the rules would refuse a second
/// copy of it.
pub fn is_safe_to_repeat(action: &Action) -> bool {
    matches!(
        action,
        Action::JoinGame { .. }
            | Action::CommitMove { .. }
            | Action::RevealMove { .. }
            | Action::ClaimTimeout { .. }
            | Action::CancelGame { .. }
    )
}

/// What came of sending an action at one nonce.
enum NonceOutcome {
    Landed(Box<TxReport>),
    /// A node shows another transaction of the same key at that nonce.
    TakenByAnother,
}

impl RemoteLedger {
    /// Signs `action` with the key's next nonce, and sends it.
    ///
    /// Only one transaction can ever land at a nonce, so signing again for the same nonce is safe.
    /// But a lying node may claim that another transaction took the nonce, when ours did. So only
    /// an action that is safe to repeat moves on to the next nonce. Any other is left in doubt.
    pub(super) fn send_at_most_once(&self, key: &Key, action: &Action) -> Result<TxReport, Error> {
        let may_change_nonce = is_safe_to_repeat(action);
        let mutex = sender_lock(key.address());
        let _guard = if may_change_nonce { None } else { Some(lock(&mutex)) };
        for _ in 0..MAX_NONCES {
            let view = self.read_sender(key.address())?;
            match self.send_at_nonce(key, action, &view)? {
                NonceOutcome::Landed(receipt) => return Ok(*receipt),
                NonceOutcome::TakenByAnother if may_change_nonce => {}
                NonceOutcome::TakenByAnother => {
                    return Err(in_doubt_error(format!(
                        "the node says that another transaction of this key took nonce {}, so this \
                         was not sent again",
                        view.account.nonce
                    )));
                }
            }
        }
        // Every attempt lost its nonce, so the action has not taken effect.
        Err(Error::new(
            Code::Busy,
            "other transactions from this key kept taking its nonce, so this one was not accepted: \
             try again when they have finished",
        ))
    }

    /// The chain, the time and the sender's account: all that signing needs.
    fn read_sender(&self, sender: Address) -> Result<View, Error> {
        self.nodes.retry_read(|timeout| {
            let node_views = self.read_node_views(sender, timeout)?;
            self.view_without_games(&node_views)
        })
    }

    /// Sends `action` at the nonce in `view`, and signs it again while that nonce seems unused.
    fn send_at_nonce(
        &self,
        key: &Key,
        action: &Action,
        view: &View,
    ) -> Result<NonceOutcome, Error> {
        let mut context = Context { chain_id: view.chain_id, now_ms: view.time_ms };
        let mut attempts = Vec::new();
        loop {
            let draft = key.draft(&context, view.account.nonce, action.clone());
            // A random signature gives the attempt its own hash, so that the same action from
            // another process is not mistaken for it.
            let signed = key.sign_distinctly(draft, &random_bytes()?);
            attempts.push(signed.hash());
            let refusal = match self.deliver(&signed) {
                Ok(receipt) => return Ok(NonceOutcome::Landed(Box::new(receipt))),
                Err(error) if is_expired_or_bad_nonce(&error) => error,
                Err(error) => return Err(error),
            };

            // The refusal may mean that an earlier attempt landed unseen, so ask what used the
            // nonce.
            let at_nonce =
                self.transactions_at_nonce(&signed.transaction).map_err(in_doubt_error)?;
            if !at_nonce.is_empty() {
                if let Some(receipt) = attempts.iter().find_map(|&tx| self.find_receipt(tx)) {
                    return Ok(NonceOutcome::Landed(Box::new(receipt)));
                }
                if at_nonce.iter().any(|tx| attempts.contains(tx)) {
                    // A node shows one of our attempts there, but no node gives its receipt.
                    return Err(in_doubt_error(refusal));
                }
                return Ok(NonceOutcome::TakenByAnother);
            }
            // The nonce seems unused: sign again, with a later expiry.
            if attempts.len() == MAX_SIGNATURES {
                // The error keeps the refusal's code, which is the likeliest cause.
                return Err(refusal.in_doubt(CHECK_HISTORY));
            }
            context.now_ms = self.read_sender(key.address()).map_err(in_doubt_error)?.time_ms;
        }
    }

    /// The hashes of the transactions that nodes show at the nonce of `ours`. It ignores any that
    /// the same key did not sign for the same chain and nonce.
    fn transactions_at_nonce(&self, ours: &Transaction) -> Result<Vec<Hash>, Error> {
        let path =
            format!("/v1/accounts/{}/transactions/{}", ours.public_key.address(), ours.nonce);
        let submissions = match self.get_from_all::<Submission>(&path) {
            Ok(submissions) => submissions,
            // The nodes answer `no_such_tx`: the nonce is unused.
            Err(error) if error.is_refused() => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        let mut hashes = Vec::new();
        for submission in submissions.into_values() {
            let Ok(signed) = submission.decode() else { continue };
            let Ok(verified) = Verified::new(signed) else { continue };
            let shown = &verified.signed().transaction;
            if shown.chain_id == ours.chain_id
                && shown.public_key == ours.public_key
                && shown.nonce == ours.nonce
            {
                hashes.push(verified.hash());
            }
        }
        Ok(hashes)
    }

    /// The receipt of `tx`, if any node gives one. It does not matter which node.
    fn find_receipt(&self, tx: Hash) -> Option<TxReport> {
        let receipts = self.get_from_all(&format!("/v1/transactions/{tx}")).ok()?;
        receipts.into_values().next_back()
    }

    /// Reads from every node, with retries until at least one succeeds. The keys are the nodes'
    /// indexes.
    fn get_from_all<T: DeserializeOwned>(&self, path: &str) -> Result<BTreeMap<usize, T>, Error> {
        let request = NodeRequest::get(path, ());
        self.nodes.retry_read(|timeout| successes(self.nodes.request_all(&request, timeout)))
    }
}

fn is_expired_or_bad_nonce(error: &Error) -> bool {
    matches!(error.refusal(), Some(RefusalCode::Expired | RefusalCode::BadNonce))
}

/// An error with the code `in_doubt`, which is also marked as in doubt and tells the user what to
/// check.
fn in_doubt_error(cause: impl Display) -> Error {
    Error::new(Code::InDoubt, cause).in_doubt(CHECK_HISTORY)
}
