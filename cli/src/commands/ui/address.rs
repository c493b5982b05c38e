//! Giving the page the address that it had before a restart, and keeping that for the next.

use std::net::TcpListener;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::Result;
use crate::home::page_address::{PageAddress, PageAddressFiles, TOKEN_LIFETIME};
use crate::system::network::listen;
use crate::terminal::output;

/// A process that is killed cannot note when it stopped, so the expiry is renewed this often.
const RENEWAL_INTERVAL: Duration = Duration::from_secs(60);

/// A socket, and whether the user left its port open to choice.
pub(super) struct Listener {
    pub(super) socket: TcpListener,
    takes_any_port: bool,
}

impl Listener {
    pub(super) fn bind(address: &str, flag: &str) -> Result<Self> {
        Ok(Self { socket: listen(address, flag)?, takes_any_port: address.ends_with(":0") })
    }

    /// Moves to `port` if it may and that is free. Returns the port that it is then on.
    fn prefer_port(&mut self, port: u16) -> Result<u16> {
        let ip = self.socket.local_addr()?.ip();
        if self.takes_any_port
            && port != 0
            && let Ok(socket) = TcpListener::bind((ip, port))
        {
            self.socket = socket;
        }
        Ok(self.socket.local_addr()?.port())
    }
}

/// Moves the listeners to the ports of the last run, and keeps its token if that was lately.
///
/// The ports are kept in any case, so that an old tab is told that its address has ended.
pub(super) fn resume(
    files: &PageAddressFiles,
    host: &mut Listener,
    guests: Option<&mut Listener>,
) -> Result<PageAddress> {
    let mut address = PageAddress::generate()?;
    let last = files.read_latest().unwrap_or_else(|| address.clone());
    address.port = host.prefer_port(last.port)?;
    // Whoever has taken the port has been sent the token by any open tab.
    if last.is_current() && address.port == last.port {
        address = last.clone();
    }
    address.guest_port = match guests {
        Some(guests) => guests.prefer_port(last.guest_port)?,
        None => last.guest_port,
    };
    Ok(address)
}

/// Runs `serve`, and keeps `address` stored until [`TOKEN_LIFETIME`] after that ends.
pub(super) fn keep_while<T>(
    files: &PageAddressFiles,
    address: &PageAddress,
    serve: impl FnOnce() -> T,
) -> T {
    let renew = || files.write(address, RENEWAL_INTERVAL + TOKEN_LIFETIME);
    if let Err(error) = renew() {
        output::warn(&format!("an open tab will not outlast a restart: {error}"));
        return serve();
    }
    let (is_serving, ended) = mpsc::channel::<()>();
    thread::scope(|scope| {
        scope.spawn(move || {
            // A later failure only shortens the token's life, and the page says when that has
            // ended.
            while ended.recv_timeout(RENEWAL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                let _ = renew();
            }
            let _ = files.write(address, TOKEN_LIFETIME);
        });
        let result = serve();
        drop(is_serving);
        result
    })
}
