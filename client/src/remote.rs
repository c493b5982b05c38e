//! A ledger behind one node or several. Keys stay in this process.

mod address;
mod arena;
mod audit;
mod http;
mod nodes;
mod quorum;
mod response;
mod send;
pub(crate) mod transport;

use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use rps_contract::{Action, Address, Amount, GameId, Hash, RoomId, SignedTransaction};
use rps_simulator::Key;
use rps_simulator::log::{Format, LogWriter, Replay, ReplayOptions};

use crate::bodies::{Advance, DryRunRequest, FaucetRequest};
use crate::random::random_bytes;
use crate::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, Matches, RoomList, RoomReport, Status, TxReport,
};
use crate::timer::{self, Timer};
use crate::{Code, Error, GameFilter, Ledger, Paging};
use http::Http;
use nodes::Nodes;
use quorum::Doubts;
pub use send::takes_effect_once;
use transport::{Call, Wire};

/// As many as a network has validators.
const MAX_NODES: usize = 16;

/// A client of the HTTP routes of one node, or of several nodes of one chain.
///
/// With several, it reads from the first that is up to date, and sends each transaction to all.
/// A player's games are read from all, and believed as far as two, and more than a third, agree.
pub struct RemoteLedger {
    nodes: Nodes,
    doubts: Mutex<Doubts>,
    on_receipt: Box<dyn Fn(&TxReport) + Send + Sync>,
}

impl RemoteLedger {
    /// A client of the node at `url`, such as `http://127.0.0.1:7070`. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Error> {
        Self::of_nodes([url])
    }

    /// A client of up to 16 nodes of one chain. One that is named twice counts once.
    pub fn of_nodes(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut addresses: Vec<address::NodeAddress> = Vec::new();
        for url in urls {
            let address = url.as_ref().parse()?;
            if !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        if !(1..=MAX_NODES).contains(&addresses.len()) {
            return Err(Error::new(Code::BadUrl, "name 1 to 16 nodes, like http://127.0.0.1:7070"));
        }
        Ok(Self::over(Arc::new(Http::new(addresses)?), timer::real()))
    }

    pub(crate) fn over(wire: Arc<dyn Wire>, timer: Arc<dyn Timer>) -> Self {
        Self {
            nodes: Nodes::new(wire, timer),
            doubts: Mutex::default(),
            on_receipt: Box::new(|_| ()),
        }
    }

    /// Calls `notice` with the cause whenever a transaction first has to be sent again.
    #[must_use]
    pub fn on_retry(mut self, notice: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.nodes.on_retry = Box::new(notice);
        self
    }

    /// Calls `notice` with the cause whenever one of several nodes turns to another chain, and is
    /// left out.
    #[must_use]
    pub fn on_drop(mut self, notice: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.nodes.on_drop = Box::new(notice);
        self
    }

    /// Calls `notice` with each receipt that a send gets.
    #[must_use]
    pub fn on_receipt(self, notice: impl Fn(&TxReport) + Send + Sync + 'static) -> Self {
        Self { on_receipt: Box::new(notice), ..self }
    }

    /// The node's log, which the caller must verify.
    fn replay(&self, options: ReplayOptions) -> Result<Replay<impl Read + use<>>, Error> {
        Ok(Replay::new(self.nodes.download("/v1/log")?, options)?)
    }

    /// Sends to one node until it answers. Another would not know that this is a repeat.
    fn write<T: serde::de::DeserializeOwned>(&self, call: &Call, check: &str) -> Result<T, Error> {
        let node = self.nodes.elected(nodes::FIRST_WAIT)?;
        self.insist(check, |wait| self.nodes.ask_one(node, call, wait))
    }

    fn get<T: serde::de::DeserializeOwned>(
        &self,
        path: &str,
        query: impl serde::Serialize,
    ) -> Result<T, Error> {
        self.nodes.read(&Call::get(path, query))
    }
}

/// The query of a list of games.
#[derive(serde::Serialize)]
struct GameQuery {
    #[serde(flatten)]
    filter: GameFilter,
    #[serde(flatten)]
    paging: Paging,
}

impl Ledger for RemoteLedger {
    fn status(&self) -> Result<Status, Error> {
        self.nodes.status()
    }

    fn status_after(&self, height: u64) -> Result<Status, Error> {
        self.nodes.status_after(height)
    }

    fn account(&self, address: Address) -> Result<AccountReport, Error> {
        self.get(&format!("/v1/accounts/{address}"), ())
    }

    fn game_summary(&self, id: GameId) -> Result<GameSummary, Error> {
        self.get(&format!("/v1/games/{id}/summary"), ())
    }

    fn game(&self, id: GameId) -> Result<GameReport, Error> {
        self.get(&format!("/v1/games/{id}"), ())
    }

    fn games(&self, filter: &GameFilter, paging: Paging) -> Result<GameList, Error> {
        self.get("/v1/games", GameQuery { filter: *filter, paging })
    }

    fn room(&self, id: RoomId) -> Result<RoomReport, Error> {
        self.get(&format!("/v1/rooms/{id}"), ())
    }

    fn rooms(&self, paging: Paging) -> Result<RoomList, Error> {
        self.get("/v1/rooms", paging)
    }

    fn block(&self, height: u64) -> Result<BlockReport, Error> {
        self.get(&format!("/v1/blocks/{height}"), ())
    }

    fn find_block(&self, hash: Hash) -> Result<BlockReport, Error> {
        self.get(&format!("/v1/blocks/by-hash/{hash}"), ())
    }

    fn blocks(&self, paging: Paging) -> Result<BlockList, Error> {
        self.get("/v1/blocks", paging)
    }

    fn transaction(&self, tx: Hash) -> Result<TxReport, Error> {
        self.get(&format!("/v1/transactions/{tx}"), ())
    }

    fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.get(&format!("/v1/accounts/{address}/history"), paging)
    }

    fn leaderboard(&self, paging: Paging) -> Result<Leaderboard, Error> {
        self.get("/v1/leaderboard", paging)
    }

    fn events(&self, height: u64) -> Result<EventList, Error> {
        self.get("/v1/events", [("from", height)])
    }

    fn starting_with(&self, start: &[u8]) -> Result<Matches, Error> {
        self.get(&format!("/v1/search/{}", const_hex::encode(start)), ())
    }

    fn dry_run(&self, sender: Address, action: &Action) -> Result<DryRun, Error> {
        action.check_form()?;
        self.nodes
            .read(&Call::post("/v1/dry-run", &DryRunRequest { sender, action: action.clone() }))
    }

    fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error> {
        action.check_form()?;
        self.send_once(key, &action)
    }

    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        self.deliver(signed)
    }

    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error> {
        // A node that is not there is reported at once, while nothing can be in doubt.
        self.status()?;
        let request = FaucetRequest {
            address: to,
            amount: Some(amount),
            request_id: Some(Hash(random_bytes()?)),
        };
        self.write(&Call::post("/v1/faucet", &request), "check the balance")
            .inspect(&self.on_receipt)
    }

    fn advance_time(&self, by_ms: u64) -> Result<Status, Error> {
        let advance = Advance { to_ms: self.status()?.time_ms.saturating_add(by_ms) };
        self.write(&Call::post("/v1/time", &advance), "run `rps status`")
    }

    fn export(&self, out: &mut dyn Write, format: Format) -> Result<Audit, Error> {
        let mut replay = self.replay(ReplayOptions::default())?;
        let mut writer = LogWriter::new(out, format, replay.genesis())?;
        let end = Audit::of(&mut replay, |sealed| Ok(writer.block(&sealed.block)?))?;
        writer.finish()?;
        Ok(end)
    }

    fn audit(&self, options: ReplayOptions, progress: &dyn Fn(u64)) -> Result<Audit, Error> {
        self.audit_each(options, |sealed| progress(sealed.receipts.len() as u64))
    }
}
