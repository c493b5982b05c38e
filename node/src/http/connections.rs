//! Accepting connections, with limits on how many and how slow.

use std::convert::Infallible;
use std::net::{IpAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::HttpBody;
use axum::http::{HeaderValue, Request, header};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use rps_client::Error;
use tokio::time::{sleep, timeout};
use tokio_io_timeout::TimeoutStream;

use super::places::{Place, Places};

/// A caller who finds the system's queue full is made to wait a second or more.
#[cfg(unix)]
const MAX_UNACCEPTED: i32 = 4_096;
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
    places: &Arc<Places>,
    until: impl Future<Output = ()>,
) -> Result<(), Error> {
    listener.set_nonblocking(true)?;
    #[cfg(unix)]
    rustix::net::listen(&listener, MAX_UNACCEPTED).map_err(std::io::Error::from)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let served = runtime.block_on(async {
        let (listener, graceful) =
            (tokio::net::TcpListener::from_std(listener)?, GracefulShutdown::new());
        tokio::select! {
            () = accept(listener, router, places, &graceful) => {}
            () = until => {}
        }
        tracing::info!("stopping");
        let _ = timeout(GRACE, graceful.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_timeout(GRACE);
    served
}

async fn accept(
    listener: tokio::net::TcpListener,
    router: Router,
    places: &Arc<Places>,
    graceful: &GracefulShutdown,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    loop {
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
        let (place, router) = (Arc::new(places.take().await), router.clone());
        let closing = Arc::clone(&place.closing);
        let service = service_fn(move |request| {
            answer(router.clone(), Arc::clone(&place), peer.ip(), request)
        });
        let connection =
            graceful.watch(http.serve_connection(TokioIo::new(Box::pin(socket)), service));
        tokio::spawn(async move {
            tokio::select! {
                ended = connection => if let Err(why) = ended {
                    tracing::debug!(%why, "a connection ended badly");
                },
                () = closing.notified() => {}
            }
        });
    }
}

async fn answer(
    router: Router,
    place: Arc<Place>,
    peer: IpAddr,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    place.note_request();
    request.extensions_mut().insert(peer);
    let mut response = TowerToHyperService::new(router).call(request).await?;
    if place.ends_with_reply(response.size_hint().exact().is_none()) {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    Ok(response)
}
