//! Sending, so that neither a lost reply nor a lying node can make an action take effect twice.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use rps_contract::{Action, Address, Context, Hash, RefusalCode, SignedTransaction, Transaction};
use rps_simulator::{Key, Verified};

use super::RemoteLedger;
use super::nodes::answered;
use super::quorum::Verdict;
use super::response::of_one;
use super::transport::Call;
use crate::bodies::{Batch, BatchResult, BatchResults, Submission};
use crate::lock::lock;
use crate::random::random_bytes;
use crate::reports::TxReport;
use crate::{Code, Error, ErrorKind, Ledger, View};

/// How many nonces to try, for an action that may move.
const MAX_NONCES: usize = 256;
/// How often to sign again for one nonce.
const MAX_SIGNATURES: usize = 5;

/// A lock for each key that is sending an action which cannot move to another nonce.
static SENDING: Mutex<BTreeMap<Address, Weak<Mutex<()>>>> = Mutex::new(BTreeMap::new());

fn turn_of(sender: Address) -> Arc<Mutex<()>> {
    let mut sending = lock(&SENDING);
    sending.retain(|_, turn| turn.strong_count() > 0);
    let turn = sending.get(&sender).and_then(Weak::upgrade).unwrap_or_default();
    sending.insert(sender, Arc::downgrade(&turn));
    turn
}

/// Whether the rules would refuse a second copy, so that it is safe at any number of nonces.
pub fn takes_effect_once(action: &Action) -> bool {
    matches!(
        action,
        Action::JoinGame { .. }
            | Action::CommitMove { .. }
            | Action::RevealMove { .. }
            | Action::ClaimTimeout { .. }
            | Action::CancelGame { .. }
    )
}

impl RemoteLedger {
    /// Repeats `attempt` until its result is known, and says so if it may have landed unseen.
    pub(super) fn insist<T>(
        &self,
        check: &str,
        attempt: impl Fn(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let may_have_landed = Cell::new(!self.nodes.is_single());
        let note = |why: &Error| {
            may_have_landed.set(may_have_landed.get() || why.typed_code() != Code::RateLimited)
        };
        self.nodes.persist(true, |wait| attempt(wait).inspect_err(note)).map_err(|why| match why {
            why if why.is_unavailable() && may_have_landed.get() => why.in_doubt(check),
            why => why,
        })
    }

    /// Sends transactions to every node, once, and gives a verdict on each.
    pub(super) fn broadcast(
        &self,
        batch: &[SignedTransaction],
        wait: Duration,
    ) -> Vec<Verdict<TxReport>> {
        let answers: Vec<Vec<Result<TxReport, Error>>> = if let [only] = batch {
            let calls = self.nodes.for_all(&Call::post("/v1/transactions", &Submission::of(only)));
            self.nodes.ask(&calls, wait).into_iter().map(|(_, result)| vec![result]).collect()
        } else {
            let transactions =
                batch.iter().map(|signed| Submission::of(signed).transaction).collect();
            let calls =
                self.nodes.for_all(&Call::post("/v1/transactions/batch", &Batch { transactions }));
            self.nodes
                .ask(&calls, wait)
                .into_iter()
                .map(|(_, answer)| each_result(answer, batch.len()))
                .collect()
        };
        let verdicts = (0..batch.len()).map(|place| {
            let results = Vec::from_iter(answers.iter().filter_map(|results| results.get(place)));
            self.nodes.quorum.best(&results, |receipt| receipt.height)
        });
        let verdicts: Vec<_> = verdicts.collect();
        let landed = verdicts.iter().filter_map(|(result, _)| result.as_ref().ok());
        if let Some(latest) = landed.max_by_key(|receipt| receipt.height) {
            self.nodes.await_height_next(latest.height);
            (self.on_receipt)(latest);
        }
        verdicts
    }

    /// Sends the same bytes until their result is known.
    pub(super) fn deliver(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        // The hash and not the bytes, since those of a reveal hold a move that is still secret.
        let check = format!("run `rps tx show {}`", signed.hash());
        self.nodes.elected(super::nodes::FIRST_WAIT)?;
        let attempt = |wait| match self.broadcast(std::slice::from_ref(signed), wait).pop() {
            Some((Err(refusal), false)) if refusal.is_refused() => Err(refusal
                .with_kind(ErrorKind::Unavailable)
                .reworded(|why| format!("{why}, say too few nodes"))),
            verdict => verdict.map_or_else(|| Err(Error::busy()), |(result, _)| result),
        };
        match self.insist(&check, attempt) {
            Err(why) if why.typed_code() == Code::NotANode => {
                self.transaction(signed.hash()).map_err(|_| why)
            }
            result => result,
        }
    }

    /// Signs `action` with the key's next nonce, and sends it.
    ///
    /// Only one transaction can ever land at a nonce, so signing again for the same one is safe.
    /// Moving on is not: a node can show another of our signatures there that never landed.
    pub(super) fn send_once(&self, key: &Key, action: &Action) -> Result<TxReport, Error> {
        let (may_move, turn) = (takes_effect_once(action), turn_of(key.address()));
        let _held = (!may_move).then(|| lock(&turn));
        for _ in 0..MAX_NONCES {
            let start = self.standing(key.address())?;
            match self.send_at(key, action, &start)? {
                Some(receipt) => return Ok(receipt),
                None if may_move => {}
                None => {
                    let why = format!(
                        "the node says that another transaction of this key took nonce {}, so this was not sent again",
                        start.account.nonce
                    );
                    return Err(Error::new(Code::InDoubt, why).in_doubt("run `rps history`"));
                }
            }
        }
        Err(Error::new(
            Code::Busy,
            "other transactions of this key kept taking its nonce: nothing was sent; try again",
        ))
    }

    fn standing(&self, sender: Address) -> Result<View, Error> {
        self.nodes.persist(false, |wait| self.outline(&self.witnesses(sender, wait)?))
    }

    /// Tries `action` at the nonce in `start`. `None` means that another transaction took it.
    fn send_at(&self, key: &Key, action: &Action, start: &View) -> Result<Option<TxReport>, Error> {
        let (mut context, mut ours) =
            (Context { chain_id: start.chain_id, now_ms: start.time_ms }, Vec::new());
        let unsure = |why| Error::new(Code::InDoubt, why).in_doubt("run `rps history`");
        loop {
            let signed = key.sign_distinctly(
                key.draft(&context, start.account.nonce, action.clone()),
                &random_bytes()?,
            );
            ours.push(signed.hash());
            let refusal = match self.deliver(&signed) {
                Err(why)
                    if matches!(
                        why.refusal(),
                        Some(RefusalCode::Expired | RefusalCode::BadNonce)
                    ) =>
                {
                    why
                }
                result => return result.map(Some),
            };
            let users = self.users_of_nonce(&signed.transaction).map_err(unsure)?;
            if let Some(receipt) =
                ours.iter().filter(|_| !users.is_empty()).find_map(|&tx| self.receipt(tx))
            {
                return Ok(Some(receipt));
            }
            match users.first() {
                Some(_) if users.iter().any(|tx| ours.contains(tx)) => return Err(unsure(refusal)),
                Some(_) => return Ok(None),
                None if ours.len() == MAX_SIGNATURES => {
                    return Err(refusal.in_doubt("run `rps history`"));
                }
                None => context.now_ms = self.standing(key.address()).map_err(unsure)?.time_ms,
            }
        }
    }

    /// The transactions that the nodes can show, signed, as having used one of this key's nonces.
    fn users_of_nonce(&self, like: &Transaction) -> Result<Vec<Hash>, Error> {
        let call = Call::get(
            &format!("/v1/accounts/{}/transactions/{}", like.public_key.address(), like.nonce),
            (),
        );
        let shown = match self.nodes.persist(false, |wait| {
            answered::<Submission>(self.nodes.ask(&self.nodes.for_all(&call), wait))
        }) {
            Err(why) if why.is_refused() => Vec::new(),
            shown => shown?,
        };
        let turn = |sent: &Transaction| (sent.chain_id, sent.public_key, sent.nonce);
        let verified =
            shown.into_iter().filter_map(|(_, shown)| Verified::new(shown.decode().ok()?).ok());
        Ok(verified
            .filter(|shown| turn(&shown.signed().transaction) == turn(like))
            .map(|shown| shown.hash())
            .collect())
    }

    fn receipt(&self, tx: Hash) -> Option<TxReport> {
        let calls = self.nodes.for_all(&Call::get(&format!("/v1/transactions/{tx}"), ()));
        Some(
            self.nodes.persist(false, |wait| answered(self.nodes.ask(&calls, wait))).ok()?.pop()?.1,
        )
    }
}

fn each_result(answer: Result<BatchResults, Error>, count: usize) -> Vec<Result<TxReport, Error>> {
    let result = |result| match result {
        BatchResult::Accepted(receipt) => Ok(*receipt),
        BatchResult::Failed(body) => Err(of_one(body.error)),
    };
    answer.map_or_else(
        |why| vec![Err(why); count],
        |answer| answer.results.into_iter().map(result).collect(),
    )
}
