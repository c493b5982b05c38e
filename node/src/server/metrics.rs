//! The figures that are counted as requests are served. `/metrics` reads the rest on demand.

use std::collections::BTreeMap;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use rps_client::{Code, Problem};

const LATENCY_BUCKETS_S: [f64; 10] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0];

/// A metric's one label, as its name and value. The value is always a name of ours, never a
/// caller's text, so the number of series is bounded.
pub(super) type MetricLabel = [(&'static str, String); 1];

/// Counts of refusals, and the latency of each route.
pub(super) struct Metrics {
    refusals: Family<MetricLabel, Counter>,
    latency: Family<MetricLabel, Histogram>,
    /// The `busy` and `rate_limited` refusals that are not yet logged, by their code.
    overload_refusals: Mutex<BTreeMap<String, OverloadRefusals>>,
}

/// A summary, for the log, of the refusals that have one code.
#[derive(Default)]
pub(super) struct OverloadRefusals {
    pub(super) count: u64,
    pub(super) latest_message: String,
}

impl Metrics {
    pub(super) fn new() -> Self {
        Self {
            refusals: Family::default(),
            latency: Family::new_with_constructor(|| Histogram::new(LATENCY_BUCKETS_S)),
            overload_refusals: Mutex::default(),
        }
    }

    /// Records how long a request on `route` took.
    pub(super) fn record_latency(&self, route: String, latency: Duration) {
        self.latency.get_or_create(&[("route", route)]).observe(latency.as_secs_f64());
    }

    /// Counts a request, or one transaction of a batch, that failed.
    pub(super) fn count_refusal(&self, problem: &Problem) {
        self.refusals.get_or_create(&[("code", problem.code.clone())]).inc();
        if matches!(Code::from_name(&problem.code), Code::Busy | Code::RateLimited) {
            let mut by_code = self.overload_refusals.lock();
            let refusals = by_code.entry(problem.code.clone()).or_default();
            refusals.count += 1;
            refusals.latest_message.clone_from(&problem.message);
        }
    }

    /// The `busy` and `rate_limited` refusals since the last call, by their code.
    pub(super) fn take_overload_refusals(&self) -> BTreeMap<String, OverloadRefusals> {
        std::mem::take(&mut self.overload_refusals.lock())
    }

    /// Adds the refusals and the latency to `registry`.
    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("refusals", "Requests and transactions refused", self.refusals.clone());
        registry.register(
            "request_duration_seconds",
            "The time until a reply",
            self.latency.clone(),
        );
    }
}
