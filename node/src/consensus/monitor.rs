//! Checking in the background whether a transaction could get into a block now.
//!
//! A resting network makes no blocks, so the height alone does not show that. The checks also dial
//! missing peers, and wake the other validators for a transaction that waits or must expire.

use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rps_client::Error;
use rps_contract::format_duration;

use super::application::Application;
use super::engine::EngineClient;
use super::mempool::wake_up_call;
use super::peers::{Peers, node_id_of};

const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// How long checks may fail before that is reported. Validators do not all commit a block at the
/// same instant, so a single failure means nothing.
const GRACE_PERIOD: Duration = Duration::from_secs(2);
/// How long a block that is due may take, allowing for a proposer or two being down.
const MAX_BLOCK_DELAY: Duration = Duration::from_secs(10);
/// A block of this many transactions can take longer than [`CHECK_INTERVAL`] to decide.
const LARGE_BLOCK_TRANSACTIONS: usize = 500;
const DIAL_INTERVAL: Duration = Duration::from_secs(2);
const ENGINE_DOWN: &str =
    "this validator's engine does not answer: see that `cometbft start` is running in its folder";

/// A handle on the results of the health checks.
#[derive(Clone)]
pub(super) struct EngineMonitor {
    history: Arc<Mutex<HealthHistory>>,
}

#[derive(Default)]
struct HealthHistory {
    passed_checks: u64,
    last_passed_at: Option<Instant>,
    /// Why the latest check failed, if it did.
    latest_failure: Option<String>,
}

impl EngineMonitor {
    /// Starts a thread that runs the checks, until the last clone of this handle is dropped.
    pub(super) fn start(
        application: Application,
        engine: EngineClient,
        peers: Peers,
    ) -> Result<Self, Error> {
        let now = Instant::now();
        let checker = HealthChecker {
            last_height: application.height(),
            application,
            engine,
            peers,
            block_due_since: now,
            last_dialled_at: now,
            has_last_check_passed: false,
        };
        let history = Arc::default();
        let weak_history = Arc::downgrade(&history);
        thread::Builder::new()
            .name("engine-monitor".into())
            .spawn(move || checker.run(&weak_history))?;
        Ok(Self { history })
    }

    /// How many checks have found this validator in step with the others.
    pub(super) fn passed_checks(&self) -> u64 {
        self.history.lock().passed_checks
    }

    /// What is wrong, if no check has passed within the [`GRACE_PERIOD`].
    pub(super) fn trouble(&self) -> Option<String> {
        let history = self.history.lock();
        if history.last_passed_at.is_some_and(|time| time.elapsed() < GRACE_PERIOD) {
            return None;
        }
        // With no failure to report, a check is still waiting for the engine.
        Some(history.latest_failure.clone().unwrap_or_else(|| ENGINE_DOWN.to_owned()))
    }
}

impl HealthHistory {
    fn record(&mut self, result: Result<(), String>) {
        if result.is_ok() {
            self.passed_checks += 1;
            self.last_passed_at = Some(Instant::now());
        }
        self.latest_failure = result.err();
    }
}

/// The state of the monitor's thread.
struct HealthChecker {
    application: Application,
    engine: EngineClient,
    peers: Peers,
    last_height: u64,
    /// The last time that a block came, or that none was due.
    block_due_since: Instant,
    last_dialled_at: Instant,
    has_last_check_passed: bool,
}

impl HealthChecker {
    fn run(mut self, weak_history: &Weak<Mutex<HealthHistory>>) {
        while let Some(history) = weak_history.upgrade() {
            let result = self.check_health();
            self.has_last_check_passed = result.is_ok();
            history.lock().record(result);
            thread::sleep(CHECK_INTERVAL);
        }
    }

    /// One health check. An `Err` tells the operator what is wrong.
    fn check_health(&mut self) -> Result<(), String> {
        let height = self.application.height();
        let has_new_block = height != self.last_height;
        self.last_height = height;
        if has_new_block || !self.application.is_block_due() {
            self.block_due_since = Instant::now();
        }
        if self.has_last_check_passed && (has_new_block || self.is_deciding_large_block()) {
            return Ok(());
        }

        let status = self.engine.status().ok_or(ENGINE_DOWN)?;
        // This comes before the early returns, because it also dials missing peers.
        let quorum = self.check_quorum(&status.node_id);
        if status.is_catching_up {
            return Err(format!("this validator is catching up, and has reached block {height}"));
        }
        if has_new_block {
            return Ok(());
        }
        quorum?;

        if self.application.must_wake_others() {
            self.engine.broadcast(&[wake_up_call(height)]);
        }
        let delay = self.block_due_since.elapsed();
        if delay >= MAX_BLOCK_DELAY {
            let delay = format_duration(delay.as_secs() * 1_000);
            return Err(format!("the validators have made no block for {delay}"));
        }
        Ok(())
    }

    /// The engine is not asked about its peers at such a time, since its answer would include the
    /// whole block.
    fn is_deciding_large_block(&self) -> bool {
        self.application.mempool_size() >= LARGE_BLOCK_TRANSACTIONS
            && self.block_due_since.elapsed() < GRACE_PERIOD
    }

    /// Checks that more than two thirds of the validators, which a block needs, are connected and
    /// at this one's height. Dials any that are not connected.
    fn check_quorum(&mut self, own_node_id: &str) -> Result<(), String> {
        let peer_heights = self.engine.peer_heights().ok_or(ENGINE_DOWN)?;
        let height_of = |peer: &str| peer_heights.get(node_id_of(peer)).copied();
        let others: Vec<&str> =
            self.peers.addresses().filter(|peer| node_id_of(peer) != own_node_id).collect();

        let disconnected: Vec<&str> =
            others.iter().copied().filter(|peer| height_of(peer).is_none()).collect();
        if !disconnected.is_empty() && self.last_dialled_at.elapsed() >= DIAL_INTERVAL {
            self.last_dialled_at = Instant::now();
            self.engine.dial(&disconnected);
        }

        let height = self.application.height();
        // Both counts include this validator.
        let in_step = 1 + others.iter().filter(|peer| height_of(peer) == Some(height)).count();
        let total = 1 + others.len();
        let quorum = 2 * total / 3 + 1;
        if in_step >= quorum {
            return Ok(());
        }
        Err(format!(
            "only {in_step} of the {total} validators are connected and at this one's block {height}, \
             and a block takes {quorum}"
        ))
    }
}
