//! A network that loses replies, and remembers what it carried.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

/// Of every three POSTs that the node answers, the client hears only the last.
pub(crate) struct Proxy {
    pub(crate) url: String,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    posts: AtomicUsize,
    dropped: AtomicUsize,
    sent: Mutex<Vec<u8>>,
}

impl Proxy {
    pub(crate) fn lossy(node: &str) -> Self {
        let (listener, node) = (TcpListener::bind("127.0.0.1:0").unwrap(), node.to_owned());
        let proxy = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            shared: Arc::default(),
        };
        let shared = Arc::clone(&proxy.shared);
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (shared, server) = (Arc::clone(&shared), TcpStream::connect(&node).unwrap());
                thread::spawn(move || shared.relay(&client, &server));
            }
        });
        proxy
    }

    pub(crate) fn dropped(&self) -> usize {
        self.shared.dropped.load(Ordering::Relaxed)
    }

    /// Everything that clients have sent.
    pub(crate) fn sent(&self) -> String {
        super::text(&self.shared.sent.lock().unwrap())
    }
}

impl Shared {
    fn relay(&self, client: &TcpStream, server: &TcpStream) {
        let doomed = AtomicBool::new(false);
        thread::scope(|scope| {
            scope.spawn(|| {
                pump(client, server, |request| {
                    self.sent.lock().unwrap().extend(request);
                    if request.starts_with(b"POST") {
                        doomed.store(
                            self.posts.fetch_add(1, Ordering::Relaxed) % 3 != 2,
                            Ordering::SeqCst,
                        );
                    }
                    true
                });
            });
            pump(server, client, |_| {
                let lost = doomed.load(Ordering::SeqCst);
                self.dropped.fetch_add(lost.into(), Ordering::Relaxed);
                !lost
            });
        });
    }
}

fn pump(mut from: &TcpStream, mut to: &TcpStream, passes: impl Fn(&[u8]) -> bool) {
    let mut buffer = [0; 1 << 14];
    while let Ok(read @ 1..) = from.read(&mut buffer)
        && passes(&buffer[..read])
        && to.write_all(&buffer[..read]).is_ok()
    {}
    let _ = (from.shutdown(Shutdown::Both), to.shutdown(Shutdown::Both));
}
