//! The screen of one transaction.

use askama::Template;
use axum::response::Response;
use rps_client::Error;
use rps_client::describe::printable_json;
use rps_client::reports::TxReport;
use rps_simulator::values;

use super::context::RenderContext;
use super::render::html;

#[derive(Template)]
#[template(path = "transaction.html")]
struct TransactionScreen<'a> {
    ctx: &'a RenderContext<'a>,
    tx: TxReport,
    action_json: String,
}

pub(crate) fn transaction(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let tx = ctx.read(|ledger| {
        let hash = ctx.path_param(values::hash)?;
        ledger.transaction(hash)
    })?;
    let json = serde_json::to_string_pretty(&tx.action).map_err(Error::storage)?;
    html(&TransactionScreen { ctx, tx, action_json: printable_json(&json) })
}
