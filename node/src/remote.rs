//! A ledger behind a node. Keys stay in this process, and a lost reply never costs a second payment.

mod transport;

use std::io::{Read, Write};
use std::time::Duration;

use rps_contract::{Action, Address, Amount, Context, GameId, Hash, RoomId, SignedTransaction};
use rps_simulator::Key;
use rps_simulator::log::{Format, LogWriter, Replay, ReplayOptions};

use crate::ledger::sealed::Sealed;
use crate::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, RoomList, RoomReport, Status, TxReport,
};
use crate::server::bodies::{Advance, DryRunRequest, FaucetRequest, Submission};
use crate::{Error, GameFilter, Ledger, Paging, Problem, random_bytes};
use transport::Transport;

/// Each new signature follows a nonce lost to another transaction of the same key, so this is
/// also how many commands one key can run at once.
const MAX_SIGNATURES: usize = 256;

/// A client of a node's HTTP routes.
pub struct RemoteLedger(Transport);

impl RemoteLedger {
    /// A client of the node at `url`, such as `http://127.0.0.1:7070`. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Error> {
        Transport::new(url).map(Self)
    }

    /// Sets how long to keep sending a transaction whose result is unknown. The default is 2 min.
    #[must_use]
    pub fn with_patience(mut self, patience: Duration) -> Self {
        self.0.patience = patience;
        self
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

    /// Whether the ledger has moved past the transaction's nonce, so that it cannot land later.
    fn is_overtaken(&self, signed: &SignedTransaction) -> Result<bool, Error> {
        Ok(self.account(signed.transaction.public_key.address())?.nonce > signed.transaction.nonce)
    }

    /// Sends the same bytes until they have landed, or never can. `None` asks for a new signature.
    fn settle(&self, signed: &SignedTransaction) -> Result<Option<TxReport>, Error> {
        let mut overtaken = false;
        let mut last = self.submit(signed);
        for _ in 0..MAX_SIGNATURES {
            match last.as_ref().map_err(Error::code) {
                Err("expired") => return Ok(None),
                Err("bad_nonce") if overtaken => return Ok(None),
                // What overtook it may be this very transaction, so ask once more to be sure.
                Err("bad_nonce") => overtaken = self.is_overtaken(signed)?,
                _ => break,
            }
            last = self.submit(signed);
        }
        last.map(Some)
    }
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
        for _ in 0..MAX_SIGNATURES {
            let (nonce, status) = (self.account(key.address())?.nonce, self.status()?);
            // Two commands with the same action must not make the same bytes, or both would be
            // told of the one that landed. A random part of the expiry tells them apart.
            let jitter_ms = u64::from(u16::from_le_bytes(random_bytes()?)) % 8_192;
            let context = Context { chain_id: status.chain_id, now_ms: status.time_ms };
            let mut transaction = key.authorize(&context, nonce, action.clone()).transaction;
            transaction.expires_ms =
                transaction.expires_ms.saturating_sub(jitter_ms).max(status.time_ms);
            if let Some(receipt) = self.settle(&key.sign(transaction))? {
                return Ok(receipt);
            }
        }
        Err(Error::unavailable(
            "busy",
            "other transactions of this key kept taking its nonce: nothing was sent; try again",
        ))
    }

    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        let transaction = const_hex::encode(signed.to_bytes());
        self.0.post("/v1/transactions", &Submission { transaction }).map_err(|why| match why {
            // The bytes are left out, since those of a reveal hold a move that is still secret.
            Error::Unavailable(_) => why.reworded(|cause| {
                format!("{cause}. The transaction may yet land: before you repeat it, run `rps tx show {}`", signed.hash())
            }),
            other => other,
        })
    }

    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error> {
        let request_id = Some(Hash(random_bytes()?));
        self.0.post("/v1/faucet", &FaucetRequest { address: to, amount: Some(amount), request_id })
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
