//! Reads, kept apart by what they cost, so that no crowd of spectators can hold up a player.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use rps_client::Error;
use serde::Serialize;

use super::Shared;
use super::budget::{Share, Ticket};
use crate::http::Failure;
use crate::{LocalLedger, blocking, to_the_end};

/// How many rows a read may go through, and still be quick.
pub(super) const FEW_ROWS: u32 = 50;
const MEBIBYTE: usize = 1 << 20;

pub(super) struct Lanes {
    /// What a move needs. It is all cheap, so the limit on connections is limit enough.
    pub(super) quick: Lane,
    /// A bot's long lists of its own games, and of offers.
    pub(super) bots: Lane,
    pub(super) browsing: Lane,
    pub(super) streams: Lane,
}

impl Lanes {
    pub(super) fn new(ledger: &LocalLedger) -> Result<Self, Error> {
        let lane = |[reads, bytes]: [_; 2], workers, waiting, patience_s, reply_bytes| {
            Ok::<_, Error>(Lane {
                ledger: Arc::new(ledger.reopen(workers)?),
                waiting: Share::new(reads, waiting),
                workers: Share::new(reads, workers),
                patience: Duration::from_secs(patience_s),
                reply_bytes: Share::new(bytes, reply_bytes * MEBIBYTE),
            })
        };
        Ok(Self {
            quick: lane(["quick_reads", "quick_reply_bytes"], 4, 10_000, 25, 64)?,
            bots: lane(["bot_reads", "bot_reply_bytes"], 1, 64, 2, 16)?,
            browsing: lane(["long_reads", "long_reply_bytes"], 2, 64, 1, 32)?,
            streams: lane(["stream_reads", "stream_bytes"], 1, 10_000, 25, 16)?,
        })
    }

    pub(super) fn shares(&self) -> impl Iterator<Item = &Share> {
        let lanes = [&self.quick, &self.bots, &self.browsing, &self.streams].into_iter();
        lanes.flat_map(|lane| [&lane.waiting, &lane.reply_bytes])
    }
}

pub(super) struct Lane {
    pub(super) ledger: Arc<LocalLedger>,
    waiting: Share,
    workers: Share,
    patience: Duration,
    /// For replies that their clients have yet to take.
    pub(super) reply_bytes: Share,
}

impl Lane {
    async fn turn(&self) -> Result<Ticket, Error> {
        let _waiting = self.waiting.take(1)?;
        self.workers.await_place(self.patience).await
    }

    pub(super) async fn read<T: Send + 'static>(
        &self,
        job: impl FnOnce(&LocalLedger) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (turn, ledger) = (self.turn().await?, Arc::clone(&self.ledger));
        blocking(move || (job(&ledger), turn).0).await
    }

    /// Reads, and makes a reply of it.
    pub(super) async fn json<T: Serialize>(
        &self,
        job: impl FnOnce(&LocalLedger) -> Result<T, Error> + Send + 'static,
    ) -> Result<Response, Failure> {
        let json = self.read(|ledger| serde_json::to_vec(&job(ledger)?).map_err(Error::storage));
        let body = self.counted(json.await?.into())?;
        Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
    }

    /// A body that holds its share of memory until the last of it is sent.
    fn counted(&self, bytes: Bytes) -> Result<Body, Error> {
        struct Counted(Bytes, #[expect(dead_code, reason = "it is only held")] Ticket);
        impl AsRef<[u8]> for Counted {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }
        let ticket = self.reply_bytes.take(bytes.len())?;
        Ok(Bytes::from_owner(Counted(bytes, ticket)).into())
    }
}

/// Has a page wait for its turn among the long reads. A browser that is refused asks again.
pub(super) async fn browse(node: State<Arc<Shared>>, request: Request, next: Next) -> Response {
    let lane = &node.lanes.browsing;
    let page = async {
        let turn = lane.turn().await?;
        let page = to_the_end(async move { Ok((next.run(request).await, turn).0) }).await?;
        let (head, body) = page.into_parts();
        let bytes = axum::body::to_bytes(body, usize::MAX).await.map_err(Error::storage)?;
        Ok(Response::from_parts(head, lane.counted(bytes)?))
    };
    page.await.unwrap_or_else(|why| ([(header::REFRESH, "3")], Failure(why)).into_response())
}
