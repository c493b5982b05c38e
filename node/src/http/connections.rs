//! Accepting connections, with limits on how many and how slow.

use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::sync::Semaphore;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;
use tower_http::add_extension::AddExtension;

use crate::Error;

/// Below the 1,024 open files that many systems allow a process.
const MAX_CONNECTIONS: usize = 900;
/// For a request's head to arrive, which is also how long an idle connection is kept.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// For a client to take any more of a reply.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 << 10;
/// For requests under way to finish, after which streams are cut.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(50);

/// Completes once `flag` is set.
pub(crate) async fn raised(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        sleep(POLL).await;
    }
}

/// Serves until `until` completes, and then lets the requests under way finish.
pub(crate) fn serve(
    listener: TcpListener,
    router: Router,
    until: impl Future<Output = ()>,
) -> Result<(), Error> {
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let (listener, graceful) =
            (tokio::net::TcpListener::from_std(listener)?, GracefulShutdown::new());
        tokio::select! {
            () = accept(listener, router, &graceful) => {}
            () = until => {}
        }
        tracing::info!("stopping");
        let _ = timeout(GRACE, graceful.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    served
}

async fn accept(listener: tokio::net::TcpListener, router: Router, graceful: &GracefulShutdown) {
    let places = Arc::new(Semaphore::new(MAX_CONNECTIONS));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    while let Ok(place) = Arc::clone(&places).acquire_owned().await {
        let Ok((socket, peer)) =
            listener.accept().await.inspect_err(|why| tracing::warn!(%why, "cannot accept"))
        else {
            sleep(POLL).await;
            continue;
        };
        // Without it a reply is only slower.
        let _ = socket.set_nodelay(true);
        let mut socket = TimeoutStream::new(socket);
        socket.set_write_timeout(Some(WRITE_TIMEOUT));
        let service = TowerToHyperService::new(AddExtension::new(router.clone(), peer.ip()));
        let connection =
            graceful.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
        tokio::spawn(async move {
            if let Err(why) = connection.await {
                tracing::debug!(%why, "a connection ended badly");
            }
            drop(place);
        });
    }
}
