//! Asking nodes: which of them, for how long, and how often.

mod survey;

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rps_contract::Hash;
use serde::de::DeserializeOwned;

use super::quorum::Quorum;
use super::response::{failure, understand};
use super::transport::{Call, Reply, Silence, Unbroken, Wire};
use crate::lock::lock;
use crate::reports::Status;
use crate::timer::Timer;
use crate::{Code, Error};
pub(super) use survey::Surveyed;

/// How long to keep sending something whose result is unknown, or to wait as a node tells us to.
const WRITE_PATIENCE: Duration = Duration::from_secs(120);
/// A read has changed nothing, so it gives up soon.
const READ_PATIENCE: Duration = Duration::from_secs(2);
/// A connection can die without a word, and a timeout can be as short as 10 s, so an attempt waits
/// only this long for an answer. Each one that runs out doubles it, for nodes that are just slow.
pub(super) const FIRST_WAIT: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(40);
/// The same for a read from several nodes, where one that hangs must not hold up the rest.
const FIRST_WAIT_FOR_SEVERAL: Duration = Duration::from_millis(1_500);
/// For so long after it has timed out, a node is asked but not waited for.
const SUSPICION: Duration = Duration::from_secs(5);
/// A node that is ahead of the rest, or says so, ends every wait for a block at once.
const LEAST_POLL: Duration = Duration::from_millis(250);

type Notice = Box<dyn Fn(&Error) + Send + Sync>;
pub(super) type Answers<T> = Vec<(usize, Result<T, Error>)>;

pub(super) struct Nodes {
    wire: Arc<dyn Wire>,
    pub(super) timer: Arc<dyn Timer>,
    names: Vec<String>,
    pub(super) quorum: Quorum,
    state: Mutex<State>,
    pub(super) on_retry: Notice,
    pub(super) on_drop: Notice,
}

#[derive(Default)]
struct State {
    health: Vec<Health>,
    /// The chain that several nodes were found to be on.
    chain_id: Option<Hash>,
    /// The node that single reads go to, until it fails or falls behind.
    elected: Option<usize>,
    has_answered: bool,
    /// How many surveys in a row every node has been too slow for.
    slow_surveys: u32,
    /// The height of a receipt, which the next survey waits for the other nodes to reach.
    awaited_height: Option<u64>,
    /// The height that was last waited on, and from when.
    last_wait: Option<(u64, Duration)>,
    /// When a node or its proxy said to try again.
    retry_at: Duration,
}

#[derive(Clone, Default)]
struct Health {
    suspect_until: Duration,
    /// Its ledger's time, and when that was first seen.
    time_seen: Option<(u64, Duration)>,
    is_dropped: bool,
}

impl Nodes {
    pub(super) fn new(wire: Arc<dyn Wire>, timer: Arc<dyn Timer>) -> Self {
        let names = wire.names();
        let state = State { health: vec![Health::default(); names.len()], ..State::default() };
        let (quorum, state) = (Quorum::of(names.len()), Mutex::new(state));
        Self {
            wire,
            timer,
            names,
            quorum,
            state,
            on_retry: Box::new(|_| ()),
            on_drop: Box::new(|_| ()),
        }
    }

    pub(super) fn name(&self, node: usize) -> &str {
        &self.names[node]
    }

    pub(super) fn is_single(&self) -> bool {
        self.names.len() == 1
    }

    /// Whether the nodes have yet to be found on one chain.
    pub(super) fn is_unmet(&self) -> bool {
        lock(&self.state).chain_id.is_none()
    }

    /// The same call for each node that is not known to be on another chain.
    pub(super) fn for_all(&self, call: &Call) -> Vec<(usize, Call)> {
        let state = lock(&self.state);
        (0..self.names.len())
            .filter(|&node| !state.health[node].is_dropped)
            .map(|node| (node, call.clone()))
            .collect()
    }

    /// Makes each call once, all at the same time, and waits for enough to outvote any liars.
    pub(super) fn ask<T: DeserializeOwned>(
        &self,
        calls: &[(usize, Call)],
        wait: Duration,
    ) -> Answers<T> {
        self.ask_until(calls, wait, self.worth_awaiting(calls).max(1))
    }

    fn worth_awaiting(&self, calls: &[(usize, Call)]) -> usize {
        let (now, state) = (self.timer.now(), lock(&self.state));
        let trusty = calls.iter().filter(|(node, _)| state.health[*node].suspect_until <= now);
        trusty.count().min(self.quorum.outvoting())
    }

    fn ask_until<T: DeserializeOwned>(
        &self,
        calls: &[(usize, Call)],
        wait: Duration,
        enough: usize,
    ) -> Answers<T> {
        let replies = if self.is_single() {
            calls.iter().map(|(node, call)| self.wire.call(*node, call, wait)).collect()
        } else {
            self.wire.call_all(calls, wait, enough)
        };
        calls
            .iter()
            .zip(replies)
            .map(|(&(node, _), reply)| (node, self.hear(node, reply)))
            .collect()
    }

    fn hear<T: DeserializeOwned>(
        &self,
        node: usize,
        reply: Result<Reply, Silence>,
    ) -> Result<T, Error> {
        let (now, mut state) = (self.timer.now(), lock(&self.state));
        match &reply {
            Ok(Reply { retry_after: Some(pause), .. }) if self.is_single() => {
                state.retry_at = now + (*pause).min(WRITE_PATIENCE)
            }
            Ok(_) => state.health[node].suspect_until = Duration::ZERO,
            Err(Silence::TimedOut) => state.health[node].suspect_until = now + SUSPICION,
            _ => {}
        }
        drop(state);
        let answer = understand(&self.names[node], reply);
        let is_node = answer
            .as_ref()
            .err()
            .is_none_or(|why| !matches!(why.typed_code(), Code::Network | Code::NotANode));
        lock(&self.state).has_answered |= is_node;
        answer
    }

    /// How long a read for a player may take: little, unless that has proved too little.
    pub(super) fn brief_wait(&self) -> Duration {
        let first = if self.is_single() { FIRST_WAIT } else { FIRST_WAIT_FOR_SEVERAL };
        (first * 2u32.pow(lock(&self.state).slow_surveys.saturating_sub(1).min(5)))
            .min(LONGEST_WAIT)
    }

    /// What is left of the pause that a node has asked for.
    pub(super) fn pause_asked_for(&self) -> Duration {
        lock(&self.state).retry_at.saturating_sub(self.timer.now())
    }

    pub(super) fn await_height_next(&self, height: u64) {
        lock(&self.state).awaited_height = Some(height).filter(|_| !self.is_single());
    }

    pub(super) fn status(&self) -> Result<Status, Error> {
        let surveyed = self.persist(false, |wait| self.survey(wait))?;
        let elected = lock(&self.state).elected;
        surveyed
            .into_iter()
            .find(|node| Some(node.node) == elected)
            .map(|node| node.status)
            .ok_or_else(Error::busy)
    }

    pub(super) fn status_after(&self, height: u64) -> Result<Status, Error> {
        if self.is_single() {
            return self.read(&Call::get("/v1/status", [("after", height)]));
        }
        // If no node answers this, the status says why.
        let _ = self.await_block(height);
        self.status()
    }

    /// Returns as soon as any node has a block above `height`, or after a second.
    pub(super) fn await_block(&self, height: u64) -> Result<(), Error> {
        let last_wait = lock(&self.state).last_wait.filter(|&(last, _)| last == height);
        if let Some((_, since)) = last_wait {
            self.timer.sleep(LEAST_POLL.saturating_sub(self.timer.since(since)));
        }
        lock(&self.state).last_wait = Some((height, self.timer.now()));
        let calls = self.for_all(&Call::get("/v1/status", [("after", height)]));
        answered::<Status>(self.ask_until(&calls, self.brief_wait(), 1)).map(drop)
    }

    pub(super) fn elected(&self, wait: Duration) -> Result<usize, Error> {
        if !self.is_single() && lock(&self.state).elected.is_none() {
            self.survey(wait)?;
        }
        Ok(lock(&self.state).elected.unwrap_or(0))
    }

    /// Asks the elected node, and if that fails the others in turn.
    pub(super) fn read<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Error> {
        self.persist(false, |wait| {
            let elected = self.elected(wait)?;
            let mut answer = self.ask_one(elected, call, wait);
            for (node, call) in self.for_all(call).into_iter().filter(|(node, _)| *node != elected)
            {
                if answer.as_ref().is_err_and(Error::is_unavailable) {
                    answer = self.ask_one(node, &call, wait);
                    lock(&self.state).elected = Some(node);
                }
            }
            answer
        })
    }

    pub(super) fn ask_one<T: DeserializeOwned>(
        &self,
        node: usize,
        call: &Call,
        wait: Duration,
    ) -> Result<T, Error> {
        self.hear(node, self.wire.call(node, call, wait))
    }

    pub(super) fn download(&self, path: &str) -> Result<impl Read + use<>, Error> {
        let open = |wait| {
            let node = self.elected(wait)?;
            self.wire.download(node, path).map_err(|reply| failure(&self.names[node], reply))
        };
        self.persist(false, open).map(Unbroken)
    }

    /// Repeats `attempt` while its failure might pass. One that merely ran out of time is repeated
    /// once whatever the patience, and without a notice.
    pub(super) fn persist<T>(
        &self,
        is_write: bool,
        attempt: impl Fn(Duration) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // A node that has never answered is more likely mistyped than restarting.
        let patience =
            if is_write && lock(&self.state).has_answered { WRITE_PATIENCE } else { READ_PATIENCE };
        let (start, mut must_tell) = (self.timer.now(), is_write);
        let (mut wait, mut pause) = (FIRST_WAIT, Duration::from_millis(50));
        loop {
            let began = self.timer.now();
            let failure = match attempt(wait) {
                Err(failure) if failure.is_transient() => failure,
                result => return result,
            };
            let timed_out = self.timer.since(began) >= wait;
            let patience =
                if failure.typed_code() == Code::RateLimited { WRITE_PATIENCE } else { patience };
            if !(timed_out && wait == FIRST_WAIT) {
                if self.timer.since(start) + self.pause_asked_for() >= patience {
                    return Err(failure);
                }
                if std::mem::take(&mut must_tell) {
                    (self.on_retry)(&failure);
                }
            }
            wait = if timed_out { (wait * 2).min(LONGEST_WAIT) } else { wait };
            self.timer.sleep(pause.max(self.pause_asked_for()));
            pause = (pause * 2).min(Duration::from_secs(1));
        }
    }
}

/// The nodes that answered, or if none did, why the first did not.
pub(super) fn answered<T>(answers: Answers<T>) -> Result<Vec<(usize, T)>, Error> {
    let (asked, mut failure) = (answers.len(), None);
    let values = answers.into_iter().filter_map(|(node, answer)| {
        answer.map_err(|why| _ = failure.get_or_insert(why)).ok().map(|value| (node, value))
    });
    let values: Vec<_> = values.collect();
    match failure.unwrap_or_else(Error::busy) {
        _ if !values.is_empty() => Ok(values),
        why if why.is_unavailable() && asked > 1 => {
            Err(why.reworded(|why| format!("all {asked} nodes failed; the first: {why}")))
        }
        why => Err(why),
    }
}
