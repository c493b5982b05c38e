//! Listening on a Unix socket, and making HTTP requests over one.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use socket2::{Domain, SockAddr, Socket, Type};
use ureq::Agent;
use ureq::config::Config;
use ureq::unversioned::resolver::DefaultResolver;
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout, Transport,
};

const LISTEN_BACKLOG: i32 = 16;

/// A socket's path may have only about 100 bytes, so it is made relative where that is possible.
fn address_of(path: &Path) -> io::Result<SockAddr> {
    SockAddr::unix(path.strip_prefix(env::current_dir()?).unwrap_or(path))
}

/// Listens at `path`, in place of any socket that is there. The caller must know that to be dead.
pub(super) fn listen(path: &Path) -> io::Result<Socket> {
    if path.exists() {
        fs::remove_file(path)?;
    }
    let listener = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    listener.bind(&address_of(path)?)?;
    listener.listen(LISTEN_BACKLOG)?;
    Ok(listener)
}

/// An HTTP client that sends every request to the socket at `path`, whatever its URL's host.
pub(super) fn http_agent(config: Config, path: PathBuf) -> Agent {
    Agent::with_parts(config, UnixConnector { path }, DefaultResolver::default())
}

#[derive(Debug)]
struct UnixConnector {
    path: PathBuf,
}

impl Connector for UnixConnector {
    type Out = UnixTransport;

    fn connect(
        &self,
        details: &ConnectionDetails<'_>,
        _chained: Option<()>,
    ) -> Result<Option<UnixTransport>, ureq::Error> {
        let socket = Socket::new(Domain::UNIX, Type::STREAM, None)?;
        // This also limits the wait for a listener whose queue is full.
        socket.set_write_timeout(duration_of(details.timeout))?;
        socket.connect(&address_of(&self.path)?)?;
        let config = details.config;
        let buffers = LazyBuffers::new(config.input_buffer_size(), config.output_buffer_size());
        Ok(Some(UnixTransport { socket, buffers }))
    }
}

#[derive(Debug)]
struct UnixTransport {
    socket: Socket,
    buffers: LazyBuffers,
}

impl Transport for UnixTransport {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), ureq::Error> {
        self.socket.set_write_timeout(duration_of(timeout))?;
        Ok(self.socket.write_all(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, ureq::Error> {
        self.socket.set_read_timeout(duration_of(timeout))?;
        let amount = self.socket.read(self.buffers.input_append_buf())?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    /// An idle connection that is still open has nothing to read.
    fn is_open(&mut self) -> bool {
        let is_idle = self.socket.set_nonblocking(true).is_ok()
            && self
                .socket
                .read(&mut [0])
                .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        is_idle && self.socket.set_nonblocking(false).is_ok()
    }
}

fn duration_of(timeout: NextTimeout) -> Option<std::time::Duration> {
    timeout.not_zero().map(|duration| *duration)
}
