//! A ledger behind one node or several. Keys stay in this process.
//!
//! This file defines [`RemoteLedger`] and maps each [`Ledger`] method to a route. The files below
//! are listed from the highest layer to the lowest:
//!
//! - `arena` gives a player its games, and `audit` checks a node against its log and signatures.
//! - `send` chooses nonces and signs, and `broadcast` delivers what is signed.
//! - `node_view` collects what each node says about a player.
//! - `nodes` decides which nodes to ask, with what timeout, and how often.
//! - `quorum` picks among answers that differ, and `quorum_waits` limits the wait for a quorum.
//! - `response` turns a response into a value or an error, which `lenient_json` parses.
//! - `transport` is the interface that carries requests. `http` implements it, for an `address`
//!   and with the proxy and certificates that the `environment` names.

mod address;
mod arena;
mod audit;
mod broadcast;
mod environment;
mod http;
mod lenient_json;
mod node_view;
mod nodes;
mod quorum;
mod quorum_waits;
mod response;
mod send;
pub(crate) mod transport;

use std::collections::BTreeMap;
use std::io::{Read, Write};
use std::sync::{Arc, Mutex};

use rps_contract::{Action, Address, Amount, GameId, Hash, RoomId, SignedTransaction};
use rps_simulator::Key;
use rps_simulator::log::{Format, LogWriter, Replay, ReplayOptions};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::bodies::{Advance, DryRunRequest, FaucetRequest, Submission};
use crate::random::random_bytes;
use crate::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, Matches, RoomList, RoomReport, Status, TxReport,
};
use crate::timer::{self, Timer};
use crate::{Code, Error, GameFilter, Ledger, Paging};
use address::NodeAddress;
use http::HttpTransport;
use nodes::{INITIAL_TIMEOUT, NodeSet, Recipients};
use quorum_waits::QuorumWaits;
pub use send::is_safe_to_repeat;
use transport::{NodeRequest, Transport};

/// The same as the limit on a network's validators.
const MAX_NODES: usize = 16;

/// A client of the HTTP routes of one node, or of several nodes of one chain.
///
/// With several, it reads from the first that is up to date, and sends each transaction to all.
/// A player's games are read from all, and believed if at least two nodes, and more than a third,
/// agree.
pub struct RemoteLedger {
    nodes: NodeSet,
    /// The first node's name. Unlike the names in `nodes`, it never mentions a proxy.
    name: String,
    quorum_waits: Mutex<QuorumWaits>,
    on_receipt: Box<dyn Fn(&TxReport) + Send + Sync>,
}

impl RemoteLedger {
    /// A client of the node at `url`, such as `http://127.0.0.1:7070`. Nothing is sent yet.
    pub fn new(url: &str) -> Result<Self, Error> {
        Self::of_nodes([url])
    }

    /// A client of up to 16 nodes of one chain. One that is named twice counts once.
    pub fn of_nodes(urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let mut addresses: Vec<NodeAddress> = Vec::new();
        for url in urls {
            let address = url.as_ref().parse()?;
            if !addresses.contains(&address) {
                addresses.push(address);
            }
        }
        if !(1..=MAX_NODES).contains(&addresses.len()) {
            return Err(Error::new(Code::BadUrl, "name 1 to 16 nodes, like http://127.0.0.1:7070"));
        }
        let name = addresses[0].name();
        let transport = HttpTransport::new(addresses)?;
        Ok(Self { name, ..Self::with_transport(Arc::new(transport), timer::real()) })
    }

    pub(crate) fn with_transport(transport: Arc<dyn Transport>, timer: Arc<dyn Timer>) -> Self {
        let nodes = NodeSet::new(transport, timer);
        Self {
            name: nodes.name(0).into(),
            nodes,
            quorum_waits: Mutex::default(),
            on_receipt: Box::new(|_| ()),
        }
    }

    /// Calls `callback` with the cause whenever a transaction first has to be sent again.
    #[must_use]
    pub fn on_retry(mut self, callback: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.nodes.on_retry = Box::new(callback);
        self
    }

    /// Calls `callback` with the cause whenever one of several nodes starts to serve another chain,
    /// and is left out.
    #[must_use]
    pub fn on_exclude(mut self, callback: impl Fn(&Error) + Send + Sync + 'static) -> Self {
        self.nodes.on_exclude = Box::new(callback);
        self
    }

    /// Calls `callback` with each receipt that a send gets.
    #[must_use]
    pub fn on_receipt(self, callback: impl Fn(&TxReport) + Send + Sync + 'static) -> Self {
        Self { on_receipt: Box::new(callback), ..self }
    }

    /// Starts to download the node's log. It is verified only as the caller reads its blocks.
    fn replay(&self, options: ReplayOptions) -> Result<Replay<impl Read + use<>>, Error> {
        let log = self.nodes.download("/v1/log")?;
        Ok(Replay::new(log, options)?)
    }

    /// Sends a write until it is answered, always to the same node: another would not recognise a
    /// repeat. `check` tells the user how to find out whether a write in doubt took effect.
    fn write_to_one_node<T: DeserializeOwned>(
        &self,
        request: &NodeRequest,
        check: &str,
    ) -> Result<T, Error> {
        let node = self.nodes.preferred_node(INITIAL_TIMEOUT)?;
        let attempt = |timeout| self.nodes.request_one(node, request, timeout);
        self.nodes.retry_write(Recipients::OneNode, check, attempt)
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: impl Serialize) -> Result<T, Error> {
        self.nodes.read(&NodeRequest::get(path, query))
    }
}

/// The query string of `/v1/games`.
#[derive(Serialize)]
struct GameQuery {
    #[serde(flatten)]
    filter: GameFilter,
    #[serde(flatten)]
    paging: Paging,
}

/// The query string of a list, with one filter that is turned on.
#[derive(Serialize)]
struct FilteredQuery {
    #[serde(flatten)]
    filter: BTreeMap<&'static str, bool>,
    #[serde(flatten)]
    paging: Paging,
}

impl FilteredQuery {
    fn new(filter: &'static str, paging: Paging) -> Self {
        Self { filter: [(filter, true)].into(), paging }
    }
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

    fn closed_rooms(&self, paging: Paging) -> Result<RoomList, Error> {
        let mut list: RoomList = self.get("/v1/rooms", FilteredQuery::new("closed", paging))?;
        // A node that does not know the filter lists the open rooms.
        list.rooms.retain(|room| room.closed);
        Ok(list)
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

    fn transaction_at_nonce(
        &self,
        sender: Address,
        nonce: u64,
    ) -> Result<SignedTransaction, Error> {
        let path = format!("/v1/accounts/{sender}/transactions/{nonce}");
        self.get::<Submission>(&path, ())?.decode()
    }

    fn history(&self, address: Address, paging: Paging) -> Result<History, Error> {
        self.get(&format!("/v1/accounts/{address}/history"), paging)
    }

    fn portable_reveals(&self, address: Address, paging: Paging) -> Result<History, Error> {
        let query = FilteredQuery::new("portable_reveals", paging);
        self.get(&format!("/v1/accounts/{address}/history"), query)
    }

    fn balance_changes(&self, address: Address, paging: Paging) -> Result<History, Error> {
        let query = FilteredQuery::new("balance_changes", paging);
        self.get(&format!("/v1/accounts/{address}/history"), query)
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
        let body = DryRunRequest { sender, action: action.clone() };
        self.nodes.read(&NodeRequest::post("/v1/dry-run", &body))
    }

    fn send(&self, key: &Key, action: Action) -> Result<TxReport, Error> {
        action.check_form()?;
        self.send_at_most_once(key, &action)
    }

    fn submit(&self, signed: &SignedTransaction) -> Result<TxReport, Error> {
        self.deliver(signed)
    }

    fn fund(&self, to: Address, amount: Amount) -> Result<TxReport, Error> {
        // Reading first reports an unreachable node at once, while nothing can be in doubt.
        self.status()?;
        let body = FaucetRequest {
            address: to,
            amount: Some(amount),
            request_id: Some(Hash(random_bytes()?)),
        };
        let request = NodeRequest::post("/v1/faucet", &body);
        let receipt = self.write_to_one_node(&request, "check the balance")?;
        (self.on_receipt)(&receipt);
        Ok(receipt)
    }

    fn advance_time(&self, by_ms: u64) -> Result<Status, Error> {
        let body = Advance { to_ms: self.status()?.time_ms.saturating_add(by_ms) };
        self.write_to_one_node(&NodeRequest::post("/v1/time", &body), "run `rps status`")
    }

    fn export(&self, out: &mut dyn Write, format: Format) -> Result<Audit, Error> {
        let mut replay = self.replay(ReplayOptions::default())?;
        let mut writer = LogWriter::new(out, format, replay.genesis())?;
        let end = Audit::of(&mut replay, |sealed| Ok(writer.block(&sealed.block)?))?;
        writer.finish()?;
        Ok(end)
    }

    fn audit(&self, options: ReplayOptions, progress: &dyn Fn(u64)) -> Result<Audit, Error> {
        self.audit_with(options, |sealed| progress(sealed.receipts.len() as u64))
    }
}
