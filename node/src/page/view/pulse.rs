//! The route that `live.js` polls, to learn whether its screen is out of date.

use std::time::Duration;

use axum::Json;
use serde_json::{Value, json};

use crate::page::shared::request::PageRequest;

/// The monitor's last status, with its age and the session's revision. It never waits for the
/// ledger.
pub(crate) async fn pulse(request: PageRequest) -> Json<Value> {
    let last = request.site.last_status();
    let age = last.as_ref().map_or(Duration::ZERO, |last| last.age);
    let mut body = match last {
        Some(last) => json!(last.status),
        None => json!({}),
    };
    body["age_ms"] = json!(age.as_millis() as u64);
    body["news"] = json!(request.visitor.session_revision());
    if request.site.outage().is_some() {
        body["trouble"] = json!("the ledger is not answering");
    }
    Json(body)
}
