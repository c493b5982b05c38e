//! A ledger behind a node. Keys stay in this process, and a lost reply never costs a second payment.

mod transport;

use std::io::{Read, Write};

use rps_contract::{
    Action, Address, Amount, Context, GameId, Hash, RoomId, SignedTransaction, Transaction,
};
use rps_simulator::log::{Format, LogWriter, Replay, ReplayOptions};
use rps_simulator::{Key, Verified};

use crate::ledger::sealed::Sealed;
use crate::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, RoomList, RoomReport, Status, TxReport,
};
use crate::server::bodies::{Advance, DryRunRequest, FaucetRequest, Submission};
use crate::{Error, GameFilter, Ledger, Paging, Problem, random_bytes};
use transport::Transport;

/// How many nonces to try, which is also how many commands one key can run at once.
const MAX_NONCES: usize = 256;
/// How often to sign again for one nonce.
const MAX_SIGNATURES: usize = 5;

/// A client of a node's HTTP routes.
pub struct RemoteLedger(Transport);

impl RemoteLedger {
    /// A client of the node at `url`, such as `http://127.0.0.1:7070`. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Error> {
        Transport::new(url).map(Self)
    }

    /// Calls `notice` with the cause whenever a transaction first has to be sent again.
    #[must_use]
    pub fn on_retry(mut self, notice: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.0.notice = Box::new(notice);
        self
    }

    /// The node's log, which the caller must verify.
    fn replay(&self, options: ReplayOptions) -> Result<Replay<impl Read + use<>>, Error> {
        Ok(Replay::new(self.0.download("/v1/log")?, options)?)
    }

    /// The transaction that used one of this key's nonces, if the node can show it signed.
    fn user_of_nonce(&self, like: &Transaction) -> Result<Option<Hash>, Error> {
        let path =
            format!("/v1/accounts/{}/transactions/{}", like.public_key.address(), like.nonce);
        let shown = match self.0.get::<Submission>(&path, ()) {
            Err(Error::Refused(_)) => return Ok(None),
            shown => shown?.decode().and_then(|signed| Ok(Verified::new(signed)?)).ok(),
        };
        let turn = |transaction: &Transaction| {
            (transaction.chain_id, transaction.public_key, transaction.nonce)
        };
        Ok(shown
            .filter(|shown| turn(&shown.signed().transaction) == turn(like))
            .map(|shown| shown.hash()))
    }

    /// Tries `action` at the key's next nonce. `None` means that another transaction took it.
    ///
    /// Only one transaction can ever land at a nonce, so signing again for the same one is safe.
    /// Moving on is not, so that takes proof: a node's word could make us pay many times.
    fn send_at_next_nonce(&self, key: &Key, action: &Action) -> Result<Option<TxReport>, Error> {
        let (nonce, mut ours) = (self.account(key.address())?.nonce, Vec::new());
        let mut status = self.status()?;
        loop {
            let context = Context { chain_id: status.chain_id, now_ms: status.time_ms };
            let signed =
                key.sign_distinctly(key.draft(&context, nonce, action.clone()), &random_bytes()?);
            ours.push(signed.hash());
            let refusal = match self.submit(&signed) {
                Err(refusal) if matches!(refusal.code(), "expired" | "bad_nonce") => refusal,
                result => return result.map(Some),
            };
            let unsure = |why| in_doubt(why, "run `rps history`");
            match self.user_of_nonce(&signed.transaction).map_err(unsure)? {
                Some(tx) if ours.contains(&tx) => {
                    return self.transaction(tx).map(Some).map_err(unsure);
                }
                Some(_) => return Ok(None),
                None if ours.len() == MAX_SIGNATURES => return Err(refusal),
                None => status = self.status().map_err(unsure)?,
            }
        }
    }
}

fn in_doubt(error: Error, check: &str) -> Error {
    if !error.is_transient() {
        return error;
    }
    error.reworded(|cause| format!("{cause}. It may yet land: before you repeat it, {check}"))
}

impl Sealed for RemoteLedger {}

impl Ledger for RemoteLedger {
    fn status(&self) -> Result<Status, Error> {
        self.0.get("/v1/status", ())
    }

    fn status_after(&self, height: u64) -> Result<Status, Error> {
        self.0.get("/v1/status", [("after", height)])
    }

    fn account(&self, address: Address) -> Result<AccountReport, Error> {
        self.0.get(&format!("/v1/accounts/{address}"), ())
    }

    fn game_summary(&self, id: GameId) -> Result<GameSummary, Error> {
        self.0.get(&format!("/v1/games/{id}/summary"), ())
    }

    fn game(&self, id: GameId) -> Result<GameReport, Error> {
        self.0.get(&format!("/v1/games/{id}"), ())
    }

    fn games(&self, filter: &GameFilter, paging: Paging) -> Result<GameList, Error> {
        #[derive(serde::Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            filter: &'a GameFilter,
            #[serde(flatten)]
            paging: Paging,
        }
        self.0.get("/v1/games", Both { filter, paging })
    }

    fn room(&self, id: RoomId) -> Result<RoomReport, Error> {
        self.0.get(&format!("/v1/rooms/{id}"), ())
    }

    fn rooms(&self, paging: Paging) -> Result<RoomList, Error> {
        self.0.get("/v1/rooms", paging)
    }

    fn block(&self, height: u64) -> Result<BlockReport, Error> {
        self.0.get(&format!("/v1/blocks/{height}"), ())
    }

    fn find_block(&self, hash: Hash) -> Result<BlockReport, Error> {
        self.0.get(&format!("/v1/blocks/by-hash/{hash}"), ())
    }

    fn blocks(&self, paging: Paging) -> Result<BlockList, Error> {
        self.0.get("/v1/blocks", paging)
    }

    fn transaction(&self, tx: Hash) -> Result<TxReport, Error> {
        self.0.get(&format!("/v1/transactions/{tx}"), ())
    }

    fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.0.get(&format!("/v1/accounts/{address}/history"), paging)
    }

    fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error> {
        self.0.get("/v1/leaderboard", paging)
    }

    fn events(&self, height: u64) -> Result<EventList, Error> {
        self.0.get("/v1/events", [("from", height)])
    }

    fn dry_run(&self, sender: Address, action: &Action) -> Result<DryRun, Error> {
        action.check_form()?;
        self.0.post("/v1/dry-run", &DryRunRequest { sender, action: action.clone() })
    }

    fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error> {
        action.check_form()?;
        for _ in 0..MAX_NONCES {
            if let Some(receipt) = self.send_at_next_nonce(key, &action)? {
                return Ok(receipt);
            }
        }
        Err(Error::unavailable(
            "busy",
            "other transactions of this key kept taking its nonce: nothing was sent; try again",
        ))
    }

    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        // The hash and not the bytes, since those of a reveal hold a move that is still secret.
        let check = format!("run `rps tx show {}`", signed.hash());
        self.0
            .post("/v1/transactions", &Submission::of(signed))
            .map_err(|why| in_doubt(why, &check))
    }

    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error> {
        // A node that is not there is reported at once, while nothing can be in doubt.
        self.status()?;
        let request = FaucetRequest {
            address: to,
            amount: Some(amount),
            request_id: Some(Hash(random_bytes()?)),
        };
        self.0.post("/v1/faucet", &request).map_err(|why| in_doubt(why, "check the balance"))
    }

    fn advance_time(&self, by_ms: u64) -> Result<Status, Error> {
        self.0.post("/v1/time", &Advance { to_ms: self.status()?.time_ms.saturating_add(by_ms) })
    }

    fn export(&self, out: &mut dyn Write, format: Format) -> Result<Audit, Error> {
        let mut replay = self.replay(ReplayOptions::default())?;
        let mut writer = LogWriter::new(out, format, replay.genesis())?;
        let end = Audit::of(&mut replay, |sealed| Ok(writer.block(&sealed.block)?))?;
        writer.finish()?;
        Ok(end)
    }

    fn audit(&self, options: ReplayOptions, progress: &dyn Fn(u64)) -> Result<Audit, Error> {
        let claimed = self.status()?;
        let mut replay = self.replay(options)?;
        let mut at_claim = (replay.genesis().head(), Amount::ZERO);
        let audit = Audit::of(&mut replay, |sealed| {
            progress(sealed.receipts.len() as u64);
            if sealed.head.height <= claimed.height {
                at_claim.0 = sealed.head;
                if let Some(rps_contract::Write::Totals(totals)) = sealed.writes.last() {
                    at_claim.1 = totals.escrow;
                }
            }
            Ok(())
        })?;
        let (head, escrow) = at_claim;
        let replayed = (
            head.chain_id,
            head.height,
            head.hash,
            head.state_hash,
            replay.genesis().supply(),
            escrow,
        );
        let told = (
            claimed.chain_id,
            claimed.height,
            claimed.head,
            claimed.state_hash,
            claimed.supply,
            claimed.escrow,
        );
        if replayed != told && options.to_height.is_none_or(|height| height >= claimed.height) {
            let why = format!(
                "the node's status at height {} does not follow from the log that it serves",
                claimed.height
            );
            return Err(Error::Wrong(Problem::new("state_mismatch", why)));
        }
        audit.reaching(options.to_height)
    }
}
