//! The screen of one account: its balance and its history.

use askama::Template;
use axum::response::Response;
use rps_client::reports::{AccountReport, History};
use rps_client::{Error, Paging};
use rps_simulator::values;

use super::chart::BalanceChart;
use super::context::RenderContext;
use super::render::html;

const MAX_CHART_CHANGES: u32 = 200;

#[derive(Template)]
#[template(path = "account.html")]
struct AccountScreen<'a> {
    ctx: &'a RenderContext<'a>,
    account: AccountReport,
    list: History,
    chart: Option<BalanceChart>,
}

pub(crate) fn account(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let address = ctx.path_param(values::address)?;
    let list_paging: Paging = ctx.query();
    let chart_paging = Paging::first(MAX_CHART_CHANGES).at(list_paging.cursor);
    let account = ctx.read(|ledger| ledger.account(address))?;
    let list = ctx.read(|ledger| ledger.history(address, list_paging))?;
    let chart_history = ctx.read(|ledger| ledger.balance_changes(address, chart_paging))?;
    html(&AccountScreen { ctx, account, list, chart: BalanceChart::new(&chart_history) })
}
