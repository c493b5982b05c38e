//! The list of blocks, and the screen of one block.

use askama::Template;
use axum::response::Response;
use rps_client::Error;
use rps_client::reports::{BlockList, BlockReport, TxReport};
use rps_simulator::values;

use super::context::RenderContext;
use super::paging::PageLinks;
use super::params::{MAX_ROWS, PositionQuery};
use super::render::html;

#[derive(Template)]
#[template(path = "blocks.html")]
struct BlockListScreen<'a> {
    ctx: &'a RenderContext<'a>,
    list: BlockList,
}

pub(crate) fn block_list(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let list = ctx.read(|ledger| ledger.blocks(ctx.query()))?;
    html(&BlockListScreen { ctx, list })
}

#[derive(Template)]
#[template(path = "block.html")]
struct BlockScreen<'a> {
    ctx: &'a RenderContext<'a>,
    block: &'a BlockReport,
    /// Those of the block's transactions that are on this page.
    transactions: &'a [TxReport],
    links: PageLinks,
}

pub(crate) fn block(ctx: &RenderContext<'_>) -> Result<Response, Error> {
    let block = ctx.read(|ledger| {
        let height = ctx.path_param(values::number)?;
        ledger.block(height)
    })?;
    let count = block.transactions.len();
    let start = ctx.query::<PositionQuery>().step.unwrap_or(0).min(count);
    let end = (start + MAX_ROWS).min(count);
    let links = PageLinks {
        previous: (start > 0).then(|| format!("?step={}", start.saturating_sub(MAX_ROWS))),
        next: (end < count).then(|| format!("?step={end}")),
    };
    html(&BlockScreen { ctx, block: &block, transactions: &block.transactions[start..end], links })
}
