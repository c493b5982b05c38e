//! The routes for an operator: `/health`, and `/metrics` for Prometheus.

use std::sync::Arc;

use axum::Json;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::{ConstGauge, Gauge};
use prometheus_client::registry::Registry;
use rps_client::reports::Status;
use rps_client::{Code, Error, Problem};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::http::api_error::ApiResult;
use crate::server::metrics::MetricLabel;
use crate::server::state::{ServerState, SharedState};

pub(super) fn routes() -> OpenApiRouter<Arc<ServerState>> {
    OpenApiRouter::new().routes(routes!(health)).routes(routes!(metrics))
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

/// Whether a move could be accepted now. If not, the status is 503.
#[utoipa::path(get, path = "/health", responses((status = OK, body = Health)))]
async fn health(server: SharedState) -> ApiResult<(StatusCode, Json<Health>)> {
    let Status { height, trouble, .. } = server.status().await?;
    let Some(cause) = trouble else {
        return Ok((StatusCode::OK, Json(Health { status: "ok", height, error: None })));
    };
    let problem = Error::new(Code::Stalled, cause).problem().clone();
    let stalled = Health { status: "stalled", height, error: Some(problem) };
    Ok((StatusCode::SERVICE_UNAVAILABLE, Json(stalled)))
}

/// The node's figures, for Prometheus.
#[utoipa::path(get, path = "/metrics",
    responses((status = OK, content_type = "text/plain", body = String)))]
async fn metrics(server: SharedState) -> ApiResult<impl IntoResponse> {
    let mut registry = Registry::with_prefix("rps");
    register_ledger(&mut registry, &server.status().await?);
    server.metrics.register(&mut registry);
    register_load(&mut registry, &server);
    register_disk(&mut registry, &server).await?;

    let mut text = String::new();
    prometheus_text::encode(&mut text, &registry).map_err(Error::storage)?;
    Ok(([(header::CONTENT_TYPE, prometheus_text::CONTENT_TYPE)], text))
}

fn register_ledger(registry: &mut Registry, status: &Status) {
    let healthy = ConstGauge::new(u64::from(status.trouble.is_none()));
    registry.register("healthy", "Whether a move could be accepted now", healthy);
    registry.register("height", "The last block", ConstGauge::new(status.height));
    let transactions = ConstCounter::new(status.transactions);
    registry.register("transactions", "Accepted on the ledger", transactions);
    registry.register("games", "Created on the ledger", ConstCounter::new(status.games));
}

fn register_load(registry: &mut Registry, server: &ServerState) {
    let usage = server.budgets().map(|budget| (budget.name, budget.used() as u64));
    registry.register("queue", "What is waiting or under way", labelled_gauges("name", usage));

    let slots = &server.connection_slots;
    registry.register("connections", "Open now", ConstGauge::new(slots.used() as u64));
    let limit = ConstGauge::new(slots.capacity() as u64);
    registry.register("connections_limit", "The most at once", limit);
    let early_closes = ConstCounter::new(slots.early_closes());
    registry.register("connections_cut_short", "Closed to make room", early_closes);
}

async fn register_disk(registry: &mut Registry, server: &ServerState) -> Result<(), Error> {
    let disk = server.pools.quick.read(|ledger| Ok(ledger.disk_usage())).await?;
    let sizes =
        labelled_gauges("file", [("database", disk.database_bytes), ("wal", disk.wal_bytes)]);
    registry.register("disk_bytes", "The size of the ledger's files", sizes);
    if let Some(free) = disk.free_bytes {
        registry.register("disk_free_bytes", "The room left on their disk", ConstGauge::new(free));
    }
    Ok(())
}

/// A gauge for each pair of a label value and a reading.
fn labelled_gauges(
    label_name: &'static str,
    readings: impl IntoIterator<Item = (&'static str, u64)>,
) -> Family<MetricLabel, Gauge> {
    let family = Family::<MetricLabel, Gauge>::default();
    for (label_value, reading) in readings {
        family.get_or_create(&[(label_name, label_value.into())]).set(reading.cast_signed());
    }
    family
}
