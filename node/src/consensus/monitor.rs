//! Whether a transaction could land now, which a resting network does not show by making blocks.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::Error;

use super::application::Application;
use super::engine::Engine;
use super::mempool::wake_up_call;

const PERIOD: Duration = Duration::from_millis(500);
/// Validators do not all take a block at the same instant, so one bad sighting is no trouble.
const TOLERANCE: Duration = Duration::from_secs(2);
/// How long a block that is due may take, with a proposer or two down.
const LONGEST_BLOCK: Duration = Duration::from_secs(10);
/// In transactions. So many can take longer than one period to decide.
const LARGE_BLOCK: usize = 500;
const DIAL_EVERY: Duration = Duration::from_secs(2);
const NO_ENGINE: &str = "this validator's engine does not answer: see that `cometbft` is running";

#[derive(Clone)]
pub(super) struct Lookout(Arc<Mutex<Sightings>>);

#[derive(Default)]
struct Sightings {
    good: u64,
    last_good_at: Option<Instant>,
    /// What was wrong at the last one.
    fault: Option<String>,
}

impl Lookout {
    /// Watches from a thread, which ends with the last copy of this.
    pub(super) fn start(
        application: Application,
        engine: Engine,
        peers: Vec<String>,
    ) -> Result<Self, Error> {
        let (sightings, now) = (Arc::default(), Instant::now());
        let (height, report) = (application.height(), Arc::downgrade(&sightings));
        let watch = Watch { application, engine, peers, height, due_since: now, dialled_at: now };
        thread::Builder::new().name("lookout".into()).spawn(move || watch.run(&report))?;
        Ok(Self(sightings))
    }

    /// How often this validator has been seen to be in step with the others.
    pub(super) fn good_sightings(&self) -> u64 {
        self.0.lock().good
    }

    pub(super) fn trouble(&self) -> Option<String> {
        let sightings = self.0.lock();
        let is_well = sightings.last_good_at.is_some_and(|at| at.elapsed() < TOLERANCE);
        (!is_well).then(|| sightings.fault.clone().unwrap_or(NO_ENGINE.into()))
    }
}

struct Watch {
    application: Application,
    engine: Engine,
    /// Each validator as `id@host:port`, perhaps with this one among them.
    peers: Vec<String>,
    height: u64,
    /// The last time that a block came, or that none was due.
    due_since: Instant,
    dialled_at: Instant,
}

impl Watch {
    fn run(mut self, report: &Weak<Mutex<Sightings>>) {
        let mut was_good = false;
        while let Some(sightings) = report.upgrade() {
            let fault = self.look(was_good).err();
            was_good = fault.is_none();
            let mut sightings = sightings.lock();
            sightings.good += u64::from(was_good);
            sightings.last_good_at = was_good.then(Instant::now).or(sightings.last_good_at);
            sightings.fault = fault;
            drop(sightings);
            thread::sleep(PERIOD);
        }
    }

    fn look(&mut self, was_good: bool) -> Result<(), String> {
        let height = self.application.height();
        let has_moved = std::mem::replace(&mut self.height, height) != height;
        if has_moved || !self.application.is_block_due() {
            self.due_since = Instant::now();
        }
        if was_good && (has_moved || self.is_making_a_large_block()) {
            return Ok(());
        }
        let me = self.engine.identity().ok_or(NO_ENGINE)?;
        let company = self.check_company(&me.node_id);
        if me.is_catching_up {
            return Err(format!("this validator is catching up, and has reached block {height}"));
        }
        if has_moved {
            return Ok(());
        }
        company?;
        if self.application.has_work() {
            self.engine.offer(&[wake_up_call(height)]);
        }
        match self.due_since.elapsed() {
            waited if waited < LONGEST_BLOCK => Ok(()),
            waited => Err(format!("the validators have made no block for {} s", waited.as_secs())),
        }
    }

    /// Asked about its peers meanwhile, the engine would spell out the whole block in its reply.
    fn is_making_a_large_block(&self) -> bool {
        self.application.backlog() >= LARGE_BLOCK && self.due_since.elapsed() < TOLERANCE
    }

    /// It takes more than two thirds of the validators to make a block. Any that are missing are
    /// dialled.
    fn check_company(&mut self, my_id: &str) -> Result<(), String> {
        let heights = self.engine.heights_of_peers().ok_or(NO_ENGINE)?;
        let height_of = |peer: &str| heights.get(peer.split('@').next().unwrap_or_default());
        let others = Vec::from_iter(self.peers.iter().filter(|peer| !peer.starts_with(my_id)));
        let missing = others.iter().copied().filter(|peer| height_of(peer).is_none());
        let missing: Vec<&String> = missing.collect();
        if !missing.is_empty() && self.dialled_at.elapsed() >= DIAL_EVERY {
            self.dialled_at = Instant::now();
            self.engine.dial(&missing);
        }
        let height = self.application.height();
        let in_step = 1 + others.iter().filter(|peer| height_of(peer) == Some(&height)).count();
        let all = 1 + others.len();
        if 3 * in_step > 2 * all {
            return Ok(());
        }
        Err(format!(
            "only {in_step} of the {all} validators are connected and at this one's block {height}, \
             and a block takes {}",
            2 * all / 3 + 1
        ))
    }
}
