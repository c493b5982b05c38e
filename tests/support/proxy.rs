//! A network that does something to the replies to POSTs, and remembers what it carried.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

/// What becomes of a POST.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Answered,
    /// It reaches the node, and the connection is closed instead of the reply.
    ReplyDropped,
    /// It never reaches the node, and the connection stays open.
    Swallowed,
    /// It reaches the node, and the client is told that it was refused with this code.
    Denied(&'static str),
}

pub(crate) struct Proxy {
    pub(crate) url: String,
    shared: Arc<Shared>,
}

struct Shared {
    /// The fates of successive POSTs, over and over.
    fates: Vec<Fate>,
    posts: AtomicUsize,
    sent: Mutex<Vec<u8>>,
}

impl Proxy {
    pub(crate) fn new(node: &str, fates: &[Fate]) -> Self {
        let (listener, node) = (TcpListener::bind("127.0.0.1:0").unwrap(), node.to_owned());
        let shared =
            Arc::new(Shared { fates: fates.into(), posts: 0.into(), sent: Mutex::default() });
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            shared: Arc::clone(&shared),
        };
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (shared, server) = (Arc::clone(&shared), TcpStream::connect(&node).unwrap());
                thread::spawn(move || shared.relay(&client, &server));
            }
        });
        proxy
    }

    pub(crate) fn posts(&self) -> usize {
        self.shared.posts.load(Ordering::Relaxed)
    }

    /// Everything that clients have sent.
    pub(crate) fn sent(&self) -> String {
        super::text(&self.shared.sent.lock().unwrap())
    }
}

impl Shared {
    fn relay(&self, client: &TcpStream, server: &TcpStream) {
        let fate = Mutex::new(Fate::Answered);
        let requests = || {
            pump(client, server, |request| {
                let mut fate = fate.lock().unwrap();
                self.sent.lock().unwrap().extend(request);
                if request.starts_with(b"POST") {
                    *fate =
                        self.fates[self.posts.fetch_add(1, Ordering::Relaxed) % self.fates.len()];
                }
                (if *fate == Fate::Swallowed { Vec::new() } else { request.into() }, true)
            });
        };
        thread::scope(|scope| {
            scope.spawn(requests);
            pump(server, client, |reply| match *fate.lock().unwrap() {
                Fate::Answered | Fate::Swallowed => (reply.into(), true),
                Fate::ReplyDropped => (Vec::new(), false),
                Fate::Denied(code) => {
                    let body = serde_json::json!({ "error": { "code": code, "message": "" } });
                    (format!("HTTP/1.1 422 No\r\nconnection: close\r\n\r\n{body}").into(), false)
                }
            });
        });
    }
}

/// Copies what `change` makes of each chunk, for as long as it says to go on.
fn pump(mut from: &TcpStream, mut to: &TcpStream, change: impl Fn(&[u8]) -> (Vec<u8>, bool)) {
    let mut buffer = [0; 1 << 14];
    while let Ok(read @ 1..) = from.read(&mut buffer) {
        let (bytes, go_on) = change(&buffer[..read]);
        if to.write_all(&bytes).is_err() || !go_on {
            break;
        }
    }
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
