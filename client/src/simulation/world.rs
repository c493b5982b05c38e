//! Everything outside the client's process: simulated time, the network, the nodes and the chain.

use std::collections::BTreeMap;
use std::mem;
use std::time::Duration;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rps_contract::SignedTransaction;
use rps_simulator::{Key, Simulator};

use super::RngStream;
use super::chain::ChainHistory;
use super::failure_plan::{FailurePlan, NodeFailure};
use super::lies::Liars;
use super::opponent::SimulatedOpponent;
use super::routes::{ParsedRequest, to_response};
use crate::remote::transport::{NoResponse, NodeRequest, TransportResult};
use crate::reports::GameSummary;
use crate::{Code, Error};

/// Time advances in steps of this length.
const TICK: Duration = Duration::from_millis(20);
/// How long a node holds a request that waits for a new block.
const LONG_POLL: Duration = Duration::from_secs(1);

pub(super) struct World {
    pub(super) now: Duration,
    pub(super) plan: FailurePlan,
    rng: ChaCha8Rng,
    pub(super) player_key: Key,
    pub(super) opponent: SimulatedOpponent,
    /// A reset adds a chain. Honest nodes serve the last.
    pub(super) chains: Vec<ChainHistory>,
    /// What a node serves while it fails with [`NodeFailure::OtherChain`].
    other_chain: ChainHistory,
    liars: Liars,
    requests: Vec<RequestInFlight>,
    /// By the id of their request.
    responses: BTreeMap<u64, ResponseInFlight>,
    last_request_id: u64,
    /// Each transaction that has left the player's process.
    pub(super) sent: Vec<SentTransaction>,
}

pub(super) struct SentTransaction {
    pub(super) at: Duration,
    pub(super) signed: SignedTransaction,
}

/// A request arrives whether or not anyone still waits for its response.
struct RequestInFlight {
    id: u64,
    node: usize,
    request: ParsedRequest,
    arrives_at: Duration,
}

struct ResponseInFlight {
    result: TransportResult,
    arrives_at: Duration,
}

impl World {
    pub(super) fn new(plan: &FailurePlan) -> Self {
        let player_key = Key::named("player");
        let mut opponent =
            SimulatedOpponent::new(plan.game_timeout, RngStream::Opponent.rng(plan.seed));
        let other_chain = ChainHistory::new(0, [&player_key, &opponent.key]);
        let mut chain = ChainHistory::new(1, [&player_key, &opponent.key]);
        opponent.start_on(&mut chain);
        Self {
            now: Duration::ZERO,
            plan: plan.clone(),
            rng: RngStream::Network.rng(plan.seed),
            player_key,
            opponent,
            chains: vec![chain],
            other_chain,
            liars: Liars::default(),
            requests: Vec::new(),
            responses: BTreeMap::new(),
            last_request_id: 0,
            sent: Vec::new(),
        }
    }

    fn current_chain(&self) -> &ChainHistory {
        self.chains.last().unwrap()
    }

    /// Advances time by one step, and does all that is then due.
    pub(super) fn tick(&mut self) {
        self.now += TICK;
        if self.plan.reset_at.is_some_and(|reset_at| reset_at <= self.now) {
            self.plan.reset_at = None;
            let mut chain = ChainHistory::new(2, [&self.player_key, &self.opponent.key]);
            self.opponent.start_on(&mut chain);
            self.chains.push(chain);
        }
        let chain = self.chains.last_mut().unwrap();
        self.opponent.act(chain, self.now);
        if self.rng.random_ratio(1, 500) {
            self.liars.submit_kept(chain, self.now);
        }
        self.serve_due_requests();
    }

    /// Puts a request on the network, and gives the id under which its response will arrive.
    pub(super) fn send_request(&mut self, node: usize, request: &NodeRequest) -> u64 {
        let request = ParsedRequest::parse(request);
        for signed in request.transactions() {
            self.sent.push(SentTransaction { at: self.now, signed: signed.clone() });
        }
        self.last_request_id += 1;
        let id = self.last_request_id;
        let is_duplicated =
            self.failure(node) == Some(NodeFailure::Lossy) && self.rng.random_ratio(1, 3);
        let copies = if is_duplicated { 2 } else { 1 };
        for _ in 0..copies {
            if let Some(arrives_at) = self.draw_arrival_time(node) {
                self.requests.push(RequestInFlight {
                    id,
                    node,
                    request: request.clone(),
                    arrives_at,
                });
            }
        }
        id
    }

    /// The result of a request, if it has reached the client.
    pub(super) fn arrived_result(&self, request_id: u64) -> Option<&TransportResult> {
        let response = self.responses.get(&request_id)?;
        (response.arrives_at <= self.now).then_some(&response.result)
    }

    pub(super) fn discard_responses(&mut self) {
        self.responses.clear();
    }

    fn failure(&self, node: usize) -> Option<NodeFailure> {
        self.plan.period_at(node, self.now).map(|period| period.failure)
    }

    /// The time of the ledger state that a node reads from.
    fn read_time(&self, node: usize) -> Duration {
        let Some(period) = self.plan.period_at(node, self.now) else { return self.now };
        match period.failure {
            NodeFailure::Lagging(lag) => self.now.saturating_sub(lag).max(period.during.start),
            NodeFailure::Stalled => period.during.start,
            _ => self.now,
        }
    }

    /// When a message to or from a node arrives, or `None` if it is lost.
    fn draw_arrival_time(&mut self, node: usize) -> Option<Duration> {
        let latency = self.plan.latencies[node];
        let on_time = self.now + self.rng.random_range(latency / 2..=latency);
        // A lossy path loses a quarter of its messages, and delays another quarter.
        let quarter = self.rng.random_range(0..4);
        match self.failure(node) {
            Some(NodeFailure::Hung) => None,
            Some(NodeFailure::Lossy) if quarter == 0 => None,
            Some(NodeFailure::Lossy) if quarter == 1 => {
                Some(on_time + self.rng.random_range(Duration::ZERO..self.plan.game_timeout))
            }
            _ => Some(on_time),
        }
    }

    fn serve_due_requests(&mut self) {
        for in_flight in mem::take(&mut self.requests) {
            if !self.is_due(&in_flight) {
                self.requests.push(in_flight);
                continue;
            }
            let Some(result) = self.serve(in_flight.node, &in_flight.request) else { continue };
            if let Some(arrives_at) = self.draw_arrival_time(in_flight.node) {
                self.responses.insert(in_flight.id, ResponseInFlight { result, arrives_at });
            }
        }
    }

    /// Whether a request has arrived, and is not being held until there is a new block.
    fn is_due(&self, in_flight: &RequestInFlight) -> bool {
        if let ParsedRequest::Status { after: Some(height) } = in_flight.request
            && self.current_chain().height_at(self.read_time(in_flight.node)) <= height
        {
            return self.now >= in_flight.arrives_at + LONG_POLL;
        }
        self.now >= in_flight.arrives_at
    }

    /// `None` means that the node never responds.
    fn serve(&mut self, node: usize, request: &ParsedRequest) -> Option<TransportResult> {
        let now = self.now;
        let read_time = self.read_time(node);
        let failure = self.failure(node);
        let chain = match failure {
            Some(NodeFailure::OtherChain) => &mut self.other_chain,
            _ => self.chains.last_mut().unwrap(),
        };
        let answer = match failure {
            Some(NodeFailure::Hung) => return None,
            Some(NodeFailure::Down) => {
                return Some(Err(NoResponse::Failed("connection refused".into())));
            }
            Some(NodeFailure::Stalled | NodeFailure::DropsTransactions) => {
                let ledger = chain.ledger_at(read_time);
                request.answer(ledger, |_| Err(Error::new(Code::Pending, "not decided yet")))
            }
            Some(NodeFailure::Lying(lie)) => self.liars.answer(lie, request, chain, now),
            _ => {
                let ledger = chain.ledger_at(read_time);
                request.answer(ledger, |signed| chain.submit(signed.clone(), now))
            }
        };
        Some(Ok(to_response(answer)))
    }

    /// The games of `ledger` in which the player has a seat.
    pub(super) fn player_games(&self, ledger: &Simulator) -> Vec<GameSummary> {
        ledger
            .state()
            .games()
            .map(|(id, game)| GameSummary::new(id, game, ledger.head().time_ms))
            .filter(|game| game.seat_of(self.player_key.address()).is_some())
            .collect()
    }

    /// The player's games on the current chain that have two players and no outcome.
    pub(super) fn games_in_progress(&self) -> Vec<GameSummary> {
        let mut games = self.player_games(self.current_chain().latest());
        games.retain(|game| game.player2.is_some() && game.outcome.is_none());
        games
    }

    /// The player's games on every chain that have an outcome.
    pub(super) fn finished_games(&self) -> Vec<GameSummary> {
        self.chains
            .iter()
            .flat_map(|chain| self.player_games(chain.latest()))
            .filter(|game| game.outcome.is_some())
            .collect()
    }
}
