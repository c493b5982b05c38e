//! The client's nodes: which of them get a request, and how long they are waited for.
//!
//! This file sends requests and keeps what is known about each node. `retry` repeats an attempt
//! that failed. `survey` reads every node's status, to find those that are on the chain and up to
//! date.

mod retry;
mod survey;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rps_contract::Hash;
use serde::de::DeserializeOwned;

use super::quorum::Quorum;
use super::response::{self, DownloadReader};
use super::transport::{
    AddressedRequest, Download, NoResponse, NodeRequest, NodeResponse, Transport, TransportResult,
};
use crate::lock::lock;
use crate::reports::Status;
use crate::timer::Timer;
use crate::{Code, Error};
pub(super) use retry::Recipients;
pub(super) use survey::SurveyedNode;

/// A connection can die silently, and a game's timeout can be as short as 10 s, so a first attempt
/// waits only this long. Each attempt that times out doubles it, for nodes that are merely slow.
pub(super) const INITIAL_TIMEOUT: Duration = Duration::from_secs(3);
/// The same for a player's read from several nodes, where one that hangs must not delay the rest.
const INITIAL_TIMEOUT_FOR_SEVERAL: Duration = Duration::from_millis(1_500);
const MAX_TIMEOUT: Duration = Duration::from_secs(40);
/// How long to keep sending something whose result is unknown, or to obey a `Retry-After`.
const LONG_RETRY_PERIOD: Duration = Duration::from_secs(120);
/// For this long after it has timed out, a node still gets requests but is not waited for.
const UNRESPONSIVE_PERIOD: Duration = Duration::from_secs(5);
/// Prevents a busy loop: a node that is ahead, or says so, ends every wait for a block at once.
const MIN_POLL_INTERVAL: Duration = Duration::from_millis(250);

type ErrorCallback = Box<dyn Fn(&Error) + Send + Sync>;

/// Each node's result, by its index.
type ResultsByNode<T> = BTreeMap<usize, Result<T, Error>>;

/// The nodes that the user named. Each is identified by its index, in the order of naming.
pub(super) struct NodeSet {
    transport: Arc<dyn Transport>,
    pub(super) timer: Arc<dyn Timer>,
    names: Vec<String>,
    pub(super) quorum: Quorum,
    state: Mutex<NodeSetState>,
    pub(super) on_retry: ErrorCallback,
    pub(super) on_exclude: ErrorCallback,
}

/// What has been learnt about the nodes. Each `Duration` is a reading of the timer.
#[derive(Default)]
struct NodeSetState {
    health: Vec<NodeHealth>,
    /// The chain that the nodes were found to be on.
    chain_id: Option<Hash>,
    /// The node that ordinary reads go to, until it fails or falls behind.
    preferred_node: Option<usize>,
    /// Whether any response so far has come from an rps node.
    has_answered: bool,
    /// How many surveys in a row every node has been too slow for.
    slow_surveys: u32,
    /// The height of a receipt, which the next survey waits for the other nodes to reach.
    awaited_height: Option<u64>,
    last_poll: Option<BlockPoll>,
    /// When a node or its proxy said to try again.
    retry_at: Duration,
}

#[derive(Clone, Default)]
struct NodeHealth {
    /// Until this time, the node is not waited for.
    unresponsive_until: Duration,
    clock: Option<ClockReading>,
    /// Whether it was last seen on another chain.
    is_excluded: bool,
}

/// The ledger time that a node last reported.
#[derive(Clone, Copy)]
struct ClockReading {
    time_ms: u64,
    first_seen_at: Duration,
}

/// A wait for a block above `height`.
#[derive(Clone, Copy)]
struct BlockPoll {
    height: u64,
    started_at: Duration,
}

impl NodeSet {
    pub(super) fn new(transport: Arc<dyn Transport>, timer: Arc<dyn Timer>) -> Self {
        let names = transport.node_names();
        let health = vec![NodeHealth::default(); names.len()];
        Self {
            transport,
            timer,
            quorum: Quorum::for_nodes(names.len()),
            names,
            state: Mutex::new(NodeSetState { health, ..NodeSetState::default() }),
            on_retry: Box::new(|_| ()),
            on_exclude: Box::new(|_| ()),
        }
    }

    pub(super) fn name(&self, node: usize) -> &str {
        &self.names[node]
    }

    pub(super) fn is_single(&self) -> bool {
        self.names.len() == 1
    }

    /// Whether a survey has found the nodes to be on one chain.
    pub(super) fn is_chain_known(&self) -> bool {
        lock(&self.state).chain_id.is_some()
    }

    /// The nodes that are not known to be on another chain.
    fn included_nodes(&self) -> Vec<usize> {
        let state = lock(&self.state);
        (0..self.names.len()).filter(|&node| !state.health[node].is_excluded).collect()
    }

    fn address_to_all(&self, request: &NodeRequest) -> Vec<AddressedRequest> {
        self.included_nodes().into_iter().map(|node| request.to_node(node)).collect()
    }

    /// Sends a request to one node, once.
    pub(super) fn request_one<T: DeserializeOwned>(
        &self,
        node: usize,
        request: &NodeRequest,
        timeout: Duration,
    ) -> Result<T, Error> {
        self.handle_result(node, self.transport.send(node, request, timeout))
    }

    /// Like [`Self::request_each`], with the same request for every node that is not excluded.
    pub(super) fn request_all<T: DeserializeOwned>(
        &self,
        request: &NodeRequest,
        timeout: Duration,
    ) -> ResultsByNode<T> {
        self.request_each(&self.address_to_all(request), timeout)
    }

    /// Sends each request once, all at the same time, and waits for enough answers to outvote any
    /// liars. There must be at most one request for each node.
    pub(super) fn request_each<T: DeserializeOwned>(
        &self,
        requests: &[AddressedRequest],
        timeout: Duration,
    ) -> ResultsByNode<T> {
        let enough = self.answers_to_wait_for(requests).max(1);
        self.request_until_enough(requests, timeout, enough)
    }

    fn answers_to_wait_for(&self, requests: &[AddressedRequest]) -> usize {
        let now = self.timer.now();
        let state = lock(&self.state);
        let responsive =
            requests.iter().filter(|request| state.health[request.node].unresponsive_until <= now);
        responsive.count().min(self.quorum.answers_to_outvote_liars())
    }

    fn request_until_enough<T: DeserializeOwned>(
        &self,
        requests: &[AddressedRequest],
        timeout: Duration,
        enough: usize,
    ) -> ResultsByNode<T> {
        let results = if self.is_single() {
            requests.iter().map(|to| self.transport.send(to.node, &to.request, timeout)).collect()
        } else {
            self.transport.send_all(requests, timeout, enough)
        };
        let mut by_node = BTreeMap::new();
        for (request, result) in requests.iter().zip(results) {
            by_node.insert(request.node, self.handle_result(request.node, result));
        }
        by_node
    }

    /// Records what a result says about its node, and decodes it.
    fn handle_result<T: DeserializeOwned>(
        &self,
        node: usize,
        result: TransportResult,
    ) -> Result<T, Error> {
        self.record_responsiveness(node, &result);
        let decoded = response::decode(&self.names[node], result);
        let is_from_a_node = match &decoded {
            Ok(_) => true,
            Err(error) => !matches!(error.typed_code(), Code::Network | Code::NotANode),
        };
        if is_from_a_node {
            lock(&self.state).has_answered = true;
        }
        decoded
    }

    fn record_responsiveness(&self, node: usize, result: &TransportResult) {
        let now = self.timer.now();
        let mut state = lock(&self.state);
        match result {
            Ok(NodeResponse { retry_after: Some(pause), .. }) if self.is_single() => {
                state.retry_at = now + (*pause).min(LONG_RETRY_PERIOD);
            }
            Ok(_) => state.health[node].unresponsive_until = Duration::ZERO,
            Err(NoResponse::TimedOut) => {
                state.health[node].unresponsive_until = now + UNRESPONSIVE_PERIOD;
            }
            Err(NoResponse::NotAwaited | NoResponse::Failed(_) | NoResponse::Blocked(_)) => {}
        }
    }

    /// The timeout of a player's read. It is short, but doubles with each slow survey in a row
    /// after the first.
    pub(super) fn player_timeout(&self) -> Duration {
        let initial = if self.is_single() { INITIAL_TIMEOUT } else { INITIAL_TIMEOUT_FOR_SEVERAL };
        let doublings = lock(&self.state).slow_surveys.saturating_sub(1).min(5);
        (initial * 2u32.pow(doublings)).min(MAX_TIMEOUT)
    }

    /// What is left of the pause that a `Retry-After` header asked for.
    pub(super) fn requested_pause(&self) -> Duration {
        lock(&self.state).retry_at.saturating_sub(self.timer.now())
    }

    /// The preferred node's status, from a new survey.
    pub(super) fn status(&self) -> Result<Status, Error> {
        let surveyed = self.retry_read(|timeout| self.survey(timeout))?;
        let preferred = lock(&self.state).preferred_node;
        surveyed
            .into_iter()
            .find(|node| Some(node.index) == preferred)
            .map(|node| node.status)
            .ok_or_else(Error::busy)
    }

    pub(super) fn status_after(&self, height: u64) -> Result<Status, Error> {
        if self.is_single() {
            return self.read(&status_request(Some(height)));
        }
        // If no node answers this, reading the status reports the cause.
        let _ = self.await_block(height);
        self.status()
    }

    /// Returns as soon as any node has a block above `height`, or after a second.
    pub(super) fn await_block(&self, height: u64) -> Result<(), Error> {
        let last_poll = lock(&self.state).last_poll;
        if let Some(poll) = last_poll
            && poll.height == height
        {
            self.timer.sleep(MIN_POLL_INTERVAL.saturating_sub(self.timer.since(poll.started_at)));
        }
        lock(&self.state).last_poll = Some(BlockPoll { height, started_at: self.timer.now() });
        let requests = self.address_to_all(&status_request(Some(height)));
        successes::<Status>(self.request_until_enough(&requests, self.player_timeout(), 1))?;
        Ok(())
    }

    /// The node for ordinary reads. If there are several and none is chosen yet, runs a survey.
    pub(super) fn preferred_node(&self, timeout: Duration) -> Result<usize, Error> {
        if !self.is_single() && lock(&self.state).preferred_node.is_none() {
            self.survey(timeout)?;
        }
        Ok(lock(&self.state).preferred_node.unwrap_or(0))
    }

    /// Reads from one node, with retries.
    pub(super) fn read<T: DeserializeOwned>(&self, request: &NodeRequest) -> Result<T, Error> {
        self.retry_read(|timeout| {
            self.with_failover(timeout, |node| self.request_one(node, request, timeout))
        })
    }

    /// Tries the preferred node and, while nodes are unavailable, the others in turn. The last that
    /// was tried becomes the preferred one.
    fn with_failover<T>(
        &self,
        timeout: Duration,
        read_from: impl Fn(usize) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let preferred = self.preferred_node(timeout)?;
        let mut result = read_from(preferred);
        for node in self.included_nodes() {
            if node != preferred && result.as_ref().is_err_and(Error::is_unavailable) {
                result = read_from(node);
                lock(&self.state).preferred_node = Some(node);
            }
        }
        result
    }

    /// Starts a download from one node, with retries.
    pub(super) fn download(&self, path: &str) -> Result<DownloadReader, Error> {
        let download_from = |node| {
            let download = self.transport.download(node, path);
            if let Download::Rejected(response) = &download {
                self.record_responsiveness(node, &Ok(response.clone()));
            }
            response::open_download(&self.names[node], download)
        };
        self.retry_read(|timeout| self.with_failover(timeout, download_from))
    }
}

/// With `after`, the node holds the request until it has a higher block, for up to a second.
fn status_request(after: Option<u64>) -> NodeRequest {
    NodeRequest::get("/v1/status", [("after", after)])
}

/// The values of the nodes that succeeded, by index. If none did, the first node's error.
pub(super) fn successes<T>(results: ResultsByNode<T>) -> Result<BTreeMap<usize, T>, Error> {
    let node_count = results.len();
    let mut values = BTreeMap::new();
    let mut first_error = None;
    for (node, result) in results {
        match result {
            Ok(value) => {
                values.insert(node, value);
            }
            Err(error) => {
                first_error.get_or_insert(error);
            }
        }
    }
    if !values.is_empty() {
        return Ok(values);
    }
    let error = first_error.unwrap_or_else(Error::busy);
    if error.is_unavailable() && node_count > 1 {
        let reword = |cause: &str| format!("all {node_count} nodes failed; the first: {cause}");
        return Err(error.reworded(reword));
    }
    Err(error)
}
