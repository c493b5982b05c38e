//! What an operator can see: `/health`, and `/metrics` for Prometheus.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use axum::Json;
use axum::extract::{MatchedPath, Request, State};
use axum::http::{StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::{ConstCounter, Counter};
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;
use rps_client::{Code, Error, Problem};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use super::Shared;
use crate::http::Failure;
use rps_client::reports::Status;

const SECONDS: [f64; 10] = [0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0, 10.0];

/// One label. Its values are our own names, never a caller's text.
type Label = [(&'static str, String); 1];
type Node = State<Arc<Shared>>;

pub(super) fn routes() -> OpenApiRouter<Arc<Shared>> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(metrics))
}

/// What is counted as it happens. The rest is read when it is asked for.
pub(super) struct Metrics {
    refusals: Family<Label, Counter>,
    latency: Family<Label, Histogram>,
    /// By code, how many were turned away since the log was last told, and the latest reason.
    turned_away: Mutex<BTreeMap<String, (u64, String)>>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let latency = Family::<_, _>::new_with_constructor(|| Histogram::new(SECONDS));
        Self { refusals: Family::default(), latency, turned_away: Mutex::default() }
    }

    pub(super) fn count_refusal(&self, problem: &Problem) {
        self.refusals.get_or_create(&[("code", problem.code.clone())]).inc();
        if matches!(Code::from_name(&problem.code), Code::Busy | Code::RateLimited) {
            let mut turned_away = self.turned_away.lock();
            let (count, why) = turned_away.entry(problem.code.clone()).or_default();
            *count += 1;
            why.clone_from(&problem.message);
        }
    }

    pub(super) fn take_turned_away(&self) -> BTreeMap<String, (u64, String)> {
        std::mem::take(&mut self.turned_away.lock())
    }
}

/// Times a request up to the start of its reply, and counts it if it is refused.
pub(super) async fn observe(node: Node, request: Request, next: Next) -> Response {
    let route = request.extensions().get().map_or("page", MatchedPath::as_str).to_owned();
    let start = Instant::now();
    let response = next.run(request).await;
    node.metrics.latency.get_or_create(&[("route", route)]).observe(start.elapsed().as_secs_f64());
    response.extensions().get().into_iter().for_each(|why| node.metrics.count_refusal(why));
    response
}

#[derive(serde::Serialize, utoipa::ToSchema)]
struct Health {
    /// `ok`, or `stalled`.
    status: &'static str,
    height: u64,
    /// Why it is stalled.
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Problem>,
}

/// Whether a move could land now. If not, the status is 503.
#[utoipa::path(get, path = "/health", responses((status = OK, body = Health)))]
async fn health(node: Node) -> Result<(StatusCode, Json<Health>), Failure> {
    let Status { height, trouble, .. } = node.status().await?;
    let error = trouble.map(|why| Error::new(Code::Stalled, why).problem().clone());
    let (code, status) = match error {
        None => (StatusCode::OK, "ok"),
        Some(_) => (StatusCode::SERVICE_UNAVAILABLE, "stalled"),
    };
    Ok((code, Json(Health { status, height, error })))
}

/// The node's figures, for Prometheus.
#[utoipa::path(get, path = "/metrics",
    responses((status = OK, content_type = "text/plain", body = String)))]
async fn metrics(node: Node) -> Result<impl IntoResponse, Failure> {
    let mut registry = Registry::with_prefix("rps");
    describe_ledger(&mut registry, &node.status().await?);
    describe_load(&mut registry, &node);
    let disk = node.lanes.quick.read(|ledger| Ok(ledger.disk())).await?;
    let files = [("database", disk.database_bytes), ("wal", disk.wal_bytes)];
    registry.register("disk_bytes", "The size of the ledger's files", gauges("file", files));
    if let Some(free) = disk.free_bytes {
        registry.register("disk_free_bytes", "The room left on their disk", ConstGauge::new(free));
    }
    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).map_err(Error::storage)?;
    Ok(([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text))
}

fn describe_ledger(registry: &mut Registry, status: &Status) {
    let is_healthy = u64::from(status.trouble.is_none());
    registry.register("healthy", "Whether a move could land now", ConstGauge::new(is_healthy));
    registry.register("height", "The last block", ConstGauge::new(status.height));
    registry.register(
        "transactions",
        "Accepted on the ledger",
        ConstCounter::new(status.transactions),
    );
    registry.register("games", "Created on the ledger", ConstCounter::new(status.games));
}

fn describe_load(registry: &mut Registry, node: &Shared) {
    let Metrics { refusals, latency, .. } = &node.metrics;
    registry.register("refusals", "Requests and transactions refused", refusals.clone());
    registry.register("request_duration_seconds", "The time until a reply", latency.clone());
    let queues = node.shares().map(|share| (share.name, share.used() as u64));
    registry.register("queue", "What is waiting or under way", gauges("name", queues));
    let places = &node.places;
    registry.register("connections", "Open now", ConstGauge::new(places.taken() as u64));
    registry.register(
        "connections_limit",
        "The most at once",
        ConstGauge::new(places.count as u64),
    );
    let cut_short = ConstCounter::new(places.cut_short());
    registry.register("connections_cut_short", "Closed to make room", cut_short);
}

fn gauges(
    label: &'static str,
    values: impl IntoIterator<Item = (&'static str, u64)>,
) -> Family<Label, Gauge> {
    let family = Family::<Label, Gauge>::default();
    for (name, value) in values {
        family.get_or_create(&[(label, name.into())]).set(value.cast_signed());
    }
    family
}
