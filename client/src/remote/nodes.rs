//! Asking nodes: which of them, for how long, and how often.

use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rps_contract::Hash;
use serde::de::DeserializeOwned;

use super::quorum::Quorum;
use super::reply::{failure, understand};
use super::wire::{Call, Reply, Silence, Unbroken, Wire};
use crate::reports::Status;
use crate::timer::Timer;
use crate::{Clock, Code, Error, lock};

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
/// A node that is behind, and whose clock has stood for so long, has lost its engine.
const FROZEN_AFTER: Duration = Duration::from_secs(2);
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

/// One node of the chain, as it answered a survey.
pub(super) struct Surveyed {
    pub(super) node: usize,
    pub(super) status: Status,
    pub(super) is_frozen: bool,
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

    /// Asks every node for its status once, and gives those of this chain that answer, in the
    /// order in which they were named. It is an error if there is none.
    pub(super) fn survey(&self, wait: Duration) -> Result<Vec<Surveyed>, Error> {
        let after = lock(&self.state).awaited_height.take().map(|height| height.saturating_sub(1));
        let (call, start) = (Call::get("/v1/status", [("after", after)]), self.timer.now());
        let calls = Vec::from_iter((0..self.names.len()).map(|node| (node, call.clone())));
        // At the start every node is waited for, so that one of another chain cannot go unnoticed.
        // Later a quorum still is, or a quick liar would be the only voice after any timeout.
        let later = self.worth_awaiting(&calls).max(self.quorum.needed);
        let enough = if self.is_unmet() { calls.len() } else { later };
        let statuses = answered(self.ask_until(&calls, wait, enough));
        let mut state = lock(&self.state);
        state.slow_surveys = match &statuses {
            Err(_) if self.timer.since(start) >= wait => state.slow_surveys + 1,
            _ if self.timer.since(start) < FIRST_WAIT_FOR_SEVERAL => 0,
            _ => state.slow_surveys,
        };
        drop(state);
        let surveyed = self.note_clocks(self.keep_to_one_chain(statuses?)?);
        let height = self.quorum.vouched(surveyed.iter().map(|node| node.status.height));
        let fresh = surveyed.iter().find(|node| node.status.height >= height && !node.is_frozen);
        lock(&self.state).elected = fresh.or(surveyed.first()).map(|node| node.node);
        Ok(surveyed)
    }

    /// A lone node is followed to whatever chain it serves, and so are several that all move.
    fn keep_to_one_chain(
        &self,
        mut statuses: Vec<(usize, Status)>,
    ) -> Result<Vec<(usize, Status)>, Error> {
        let count =
            |chain_id| statuses.iter().filter(|(_, status)| status.chain_id == chain_id).count();
        let chains = statuses.iter().rev().map(|(_, status)| status.chain_id);
        let (known, commonest) =
            (lock(&self.state).chain_id, chains.max_by_key(|&chain_id| count(chain_id)));
        let has_moved =
            |old| count(old) == 0 && commonest.is_some_and(|new| count(new) >= self.quorum.needed);
        let chain_id = known.filter(|&old| !has_moved(old)).or(commonest);
        let mut stranger = None;
        for (node, status) in &statuses {
            let is_stranger = Some(status.chain_id) != chain_id;
            let why = || {
                let why = format!(
                    "the node at {} serves chain {}, which is not the others': take it out of --node",
                    self.names[*node], status.chain_id
                );
                Error::usage("wrong_chain", why)
            };
            if is_stranger && known.is_none() {
                return Err(why());
            }
            let was_dropped =
                std::mem::replace(&mut lock(&self.state).health[*node].is_dropped, is_stranger);
            stranger = stranger.or(is_stranger.then(why));
            if is_stranger && !was_dropped {
                (self.on_drop)(&why());
            }
        }
        lock(&self.state).chain_id = chain_id;
        statuses.retain(|(_, status)| Some(status.chain_id) == chain_id);
        match stranger.filter(|_| statuses.is_empty()) {
            Some(why) => Err(Error::unavailable(
                "network",
                format!("no node of this chain answers, and {why}"),
            )),
            None => Ok(statuses),
        }
    }

    fn note_clocks(&self, statuses: Vec<(usize, Status)>) -> Vec<Surveyed> {
        let latest_ms = statuses.iter().map(|(_, status)| status.time_ms).max().unwrap_or(0);
        let (now, mut state) = (self.timer.now(), lock(&self.state));
        let surveyed = |(node, status): (usize, Status)| {
            let seen = &mut state.health[node].time_seen;
            let &mut (_, since) = seen.insert(
                seen.filter(|&(time_ms, _)| time_ms == status.time_ms)
                    .unwrap_or((status.time_ms, now)),
            );
            let has_stood =
                status.clock != Clock::Manual && now.saturating_sub(since) >= FROZEN_AFTER;
            Surveyed { node, is_frozen: has_stood && status.time_ms < latest_ms, status }
        };
        statuses.into_iter().map(surveyed).collect()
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
            let mut answer = self.hear(elected, self.wire.call(elected, call, wait));
            for (node, call) in self.for_all(call).into_iter().filter(|(node, _)| *node != elected)
            {
                if matches!(answer, Err(Error::Unavailable(_))) {
                    answer = self.hear(node, self.wire.call(node, &call, wait));
                    lock(&self.state).elected = Some(node);
                }
            }
            answer
        })
    }

    /// Sends to one node until it answers. Another would not know that this is a repeat.
    pub(super) fn write<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Error> {
        let node = self.elected(FIRST_WAIT)?;
        self.persist(true, |wait| self.hear(node, self.wire.call(node, call, wait)))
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
        why @ Error::Unavailable(_) if asked > 1 => {
            Err(why.reworded(|why| format!("all {asked} nodes failed; the first: {why}")))
        }
        why => Err(why),
    }
}
