//! Simulated time, and the requests that are on their way in it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use rand::RngExt;
use rps_contract::SignedTransaction;
use rps_simulator::Key;

use super::chain::Chain;
use super::failure_plan::{Trouble, Weather};
use super::lies::Liars;
use super::opponent::Rival;
use super::routes::{Request, reply};
use super::{Dice, dice};
use crate::lock::lock;
use crate::remote::transport::{Call, Download, GRACE, Reply, Silence, Wire};
use crate::timer::Timer;
use crate::{Code, Error, RemoteLedger};

const TICK: Duration = Duration::from_millis(20);
const LONG_POLL: Duration = Duration::from_secs(1);

pub(super) struct World {
    pub(super) now: Duration,
    weather: Weather,
    dice: Dice,
    pub(super) key: Key,
    pub(super) rival: Rival,
    /// The last is the one that honest nodes serve.
    pub(super) chains: Vec<Chain>,
    foreign: Chain,
    liars: Liars,
    flights: Vec<Flight>,
    /// Replies by the number of their call, and when each arrives.
    replies: BTreeMap<u64, (Duration, Result<Reply, Silence>)>,
    calls: u64,
    /// Each transaction that has left the player's process, and when.
    pub(super) sent: Vec<(Duration, SignedTransaction)>,
}

/// A request on its way. It arrives whether or not anyone still waits for it.
#[derive(Clone)]
struct Flight {
    call: u64,
    node: usize,
    request: Request,
    arrives: Duration,
}

impl World {
    fn new(weather: &Weather) -> Self {
        let (key, mut rival) =
            (Key::named("player"), Rival::new(weather.timeout, dice(weather.seed, 2)));
        let [foreign, mut chain] = [0, 1].map(|number| Chain::new(number, [&key, &rival.key]));
        rival.arrive(&mut chain);
        Self {
            now: Duration::ZERO,
            weather: weather.clone(),
            dice: dice(weather.seed, 3),
            key,
            rival,
            chains: vec![chain],
            foreign,
            liars: Liars::default(),
            flights: Vec::new(),
            replies: BTreeMap::new(),
            calls: 0,
            sent: Vec::new(),
        }
    }

    pub(super) fn chain(&self) -> &Chain {
        self.chains.last().unwrap()
    }

    fn tick(&mut self) {
        self.now += TICK;
        if self.weather.reset_at.take_if(|at| *at <= self.now).is_some() {
            self.chains.push(Chain::new(2, [&self.key, &self.rival.key]));
            self.rival.arrive(self.chains.last_mut().unwrap());
        }
        let chain = self.chains.last_mut().unwrap();
        self.rival.act(chain, self.now);
        if self.dice.random_ratio(1, 500) {
            self.liars.unload(chain, self.now);
        }
        for flight in std::mem::take(&mut self.flights) {
            if self.is_held(&flight) {
                self.flights.push(flight);
            } else if let Some(reply) = self.serve(&flight) {
                let arrives = self.journey(flight.node);
                self.replies.extend(arrives.map(|at| (flight.call, (at, reply))));
            }
        }
    }

    fn trouble(&self, node: usize) -> Option<Trouble> {
        self.weather.spell(node, self.now).map(|spell| spell.trouble)
    }

    /// The time of the ledger that a node reads from.
    fn time_at(&self, node: usize) -> Duration {
        match self.weather.spell(node, self.now).map(|spell| (spell.trouble, spell.span.start)) {
            Some((Trouble::Lagging(lag), since)) => self.now.saturating_sub(lag).max(since),
            Some((Trouble::Stalled, since)) => since,
            _ => self.now,
        }
    }

    /// When a message to or from a node arrives, if ever.
    fn journey(&mut self, node: usize) -> Option<Duration> {
        let latency = self.weather.latencies[node];
        let usual = self.now + self.dice.random_range(latency / 2..=latency);
        match (self.trouble(node), self.dice.random_range(0..4)) {
            (Some(Trouble::Hung), _) | (Some(Trouble::Lossy), 0) => None,
            (Some(Trouble::Lossy), 1) => {
                Some(usual + self.dice.random_range(Duration::ZERO..self.weather.timeout))
            }
            _ => Some(usual),
        }
    }

    fn launch(&mut self, node: usize, call: &Call) -> u64 {
        let request = Request::of(call);
        if let Request::Submit { batch, .. } = &request {
            self.sent.extend(batch.iter().map(|signed| (self.now, signed.clone())));
        }
        self.calls += 1;
        let is_repeated =
            self.trouble(node) == Some(Trouble::Lossy) && self.dice.random_ratio(1, 3);
        for _ in 0..=usize::from(is_repeated) {
            let (call, request) = (self.calls, request.clone());
            let flight = self.journey(node).map(|arrives| Flight { call, node, request, arrives });
            self.flights.extend(flight);
        }
        self.calls
    }

    fn is_held(&self, flight: &Flight) -> bool {
        let awaits_block = matches!(flight.request, Request::Status { after: Some(height) }
            if self.chain().height_at(self.time_at(flight.node)) <= height);
        self.now < flight.arrives + if awaits_block { LONG_POLL } else { Duration::ZERO }
    }

    fn serve(&mut self, Flight { node, request, .. }: &Flight) -> Option<Result<Reply, Silence>> {
        let (now, time, trouble) = (self.now, self.time_at(*node), self.trouble(*node));
        let chain = match trouble {
            Some(Trouble::Foreign) => &mut self.foreign,
            _ => self.chains.last_mut().unwrap(),
        };
        let answer = match trouble {
            Some(Trouble::Hung) => return None,
            Some(Trouble::Down) => return Some(Err(Silence::Failed("connection refused".into()))),
            Some(Trouble::Stalled | Trouble::Dropping) => request
                .answer(chain.at(time), |_| Err(Error::new(Code::Pending, "not decided yet"))),
            Some(Trouble::Lying(lie)) => self.liars.answer(lie, request, chain, now),
            _ => request.answer(chain.at(time), |signed| chain.submit(signed.clone(), now)),
        };
        Some(Ok(reply(answer)))
    }

    fn arrived(&self, call: u64) -> Option<&Result<Reply, Silence>> {
        self.replies.get(&call).filter(|(at, _)| *at <= self.now).map(|(_, reply)| reply)
    }
}

/// One life of the player's process. After its death nothing that it does reaches the world.
#[derive(Clone)]
pub(super) struct Process {
    world: Arc<Mutex<World>>,
    dies_at: Duration,
}

impl Process {
    pub(super) fn first(weather: &Weather) -> Self {
        Self { world: Arc::new(Mutex::new(World::new(weather))), dies_at: Duration::MAX }
    }

    pub(super) fn until(&self, dies_at: Duration) -> Self {
        Self { dies_at, ..self.clone() }
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        lock(&self.world)
    }

    pub(super) fn is_dead(&self) -> bool {
        self.now() >= self.dies_at
    }

    pub(super) fn connect(&self) -> RemoteLedger {
        RemoteLedger::over(Arc::new(self.clone()), Arc::new(self.clone()))
    }
}

impl Timer for Process {
    fn now(&self) -> Duration {
        self.world().now
    }

    fn sleep(&self, span: Duration) {
        let mut world = self.world();
        let until = self.dies_at.min(world.now + span);
        while world.now < until {
            world.tick();
        }
    }
}

impl Wire for Process {
    fn names(&self) -> Vec<String> {
        (0..self.world().weather.nodes).map(|node| format!("node {node}")).collect()
    }

    fn call(&self, node: usize, call: &Call, wait: Duration) -> Result<Reply, Silence> {
        self.call_all(&[(node, call.clone())], wait, 1).remove(0)
    }

    fn call_all(
        &self,
        calls: &[(usize, Call)],
        wait: Duration,
        enough: usize,
    ) -> Vec<Result<Reply, Silence>> {
        if self.is_dead() {
            return vec![Err(Silence::Failed("killed".into())); calls.len()];
        }
        let mut world = self.world();
        let calls = Vec::from_iter(calls.iter().map(|(node, call)| world.launch(*node, call)));
        let (mut until, mut missing) = (self.dies_at.min(world.now + wait), Silence::TimedOut);
        while world.now < until && calls.iter().any(|&call| world.arrived(call).is_none()) {
            world.tick();
            let replies = calls.iter().filter_map(|&call| world.arrived(call)?.as_ref().ok());
            if replies.filter(|reply| reply.status < 500).count() >= enough {
                (until, missing) = (until.min(world.now + GRACE), Silence::NotAwaited);
            }
        }
        let replies =
            calls.iter().map(|&call| world.arrived(call).cloned().unwrap_or(Err(missing.clone())));
        let replies = replies.collect();
        world.replies.clear();
        replies
    }

    fn download(&self, _: usize, path: &str) -> Download {
        panic!("a player has no need of {path}")
    }
}
