//! Accepting connections, with limits on how many there are and how slow they may be.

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

use super::slots::{ConnectionSlot, ConnectionSlots};

/// The length of the system's queue of connections that are not yet accepted. It is long, because
/// a client that finds it full has to wait a second or more.
#[cfg(unix)]
const LISTEN_BACKLOG: i32 = 4_096;
/// How long a request's head may take to arrive. An idle connection is also kept for this long.
const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// How long a client may go without reading any more of a response.
const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_HEAD_BYTES: usize = 64 << 10;
/// How long requests in progress get to finish at shutdown. After that, streams are cut off.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);
const FLAG_POLL_INTERVAL: Duration = Duration::from_millis(50);
const ACCEPT_RETRY_DELAY: Duration = Duration::from_millis(50);

/// Completes once `flag` is set.
pub(crate) async fn wait_until_set(flag: &AtomicBool) {
    while !flag.load(Ordering::Relaxed) {
        sleep(FLAG_POLL_INTERVAL).await;
    }
}

/// Serves `router` on a new runtime until `shutdown` completes, and then lets the requests in
/// progress finish.
pub(crate) fn serve(
    listener: TcpListener,
    router: Router,
    slots: &Arc<ConnectionSlots>,
    shutdown: impl Future<Output = ()>,
) -> Result<(), Error> {
    listener.set_nonblocking(true)?;
    #[cfg(unix)]
    rustix::net::listen(&listener, LISTEN_BACKLOG).map_err(std::io::Error::from)?;
    let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
    let result = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let graceful = GracefulShutdown::new();
        tokio::select! {
            () = accept_forever(listener, router, slots, &graceful) => {}
            () = shutdown => {}
        }
        tracing::info!("stopping");
        // An event stream never ends by itself, so a timeout here is no failure.
        let _ = timeout(SHUTDOWN_TIMEOUT, graceful.shutdown()).await;
        Ok(())
    });
    runtime.shutdown_timeout(SHUTDOWN_TIMEOUT);
    result
}

/// Gives each new connection a slot, and a task that serves it.
async fn accept_forever(
    listener: tokio::net::TcpListener,
    router: Router,
    slots: &Arc<ConnectionSlots>,
    graceful: &GracefulShutdown,
) {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(MAX_HEAD_BYTES);
    loop {
        let (socket, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(why = %error, "cannot accept");
                sleep(ACCEPT_RETRY_DELAY).await;
                continue;
            }
        };
        // If this fails, responses are only slower.
        let _ = socket.set_nodelay(true);
        let mut socket = TimeoutStream::new(socket);
        socket.set_write_timeout(Some(WRITE_TIMEOUT));

        let slot = Arc::new(slots.acquire().await);
        let close_signal = Arc::clone(&slot.close_signal);
        let router = router.clone();
        let service = service_fn(move |request| {
            handle_request(router.clone(), Arc::clone(&slot), peer.ip(), request)
        });
        let connection = http.serve_connection(TokioIo::new(Box::pin(socket)), service);
        let connection = graceful.watch(connection);
        tokio::spawn(async move {
            tokio::select! {
                result = connection => {
                    if let Err(error) = result {
                        tracing::debug!(why = %error, "a connection ended badly");
                    }
                }
                () = close_signal.notified() => {}
            }
        });
    }
}

/// Passes a request to `router`, with the peer's [`IpAddr`] as an extension, and decides whether
/// the connection stays open after the response.
async fn handle_request(
    router: Router,
    slot: Arc<ConnectionSlot>,
    peer: IpAddr,
    mut request: Request<Incoming>,
) -> Result<Response, Infallible> {
    slot.record_request();
    request.extensions_mut().insert(peer);
    let mut response = TowerToHyperService::new(router).call(request).await?;

    let is_stream = response.size_hint().exact().is_none();
    if is_stream {
        // Streams have a limit of their own, so each keeps its slot for as long as it lasts.
        slot.exempt_from_eviction();
        close_after(&mut response);
    } else if slot.pool().is_nearly_full() {
        slot.pool().count_early_close();
        close_after(&mut response);
    }
    Ok(response)
}

fn close_after(response: &mut Response) {
    response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
}
