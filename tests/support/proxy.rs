//! A network between a client and a node, which may change anything, and remembers what it carried.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;

use serde_json::{Value, json};

use super::{PATIENCE, http, text};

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

pub(crate) struct Request {
    pub(crate) is_post: bool,
    pub(crate) path: String,
    pub(crate) body: String,
    head: String,
    pub(crate) node: String,
}

impl Request {
    fn read(client: &TcpStream, node: &str) -> Option<Self> {
        let (mut client, mut head) = (BufReader::new(client), String::new());
        while !head.ends_with("\r\n\r\n") {
            client.read_line(&mut head).ok().filter(|&read| read > 0)?;
        }
        let small = head.to_lowercase();
        let length = small.lines().find_map(|line| line.strip_prefix("content-length: "));
        let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
        client.read_exact(&mut body).ok()?;
        let (is_post, path) = (head.starts_with("POST"), head.split(' ').nth(1)?.into());
        Some(Self { is_post, path, body: text(&body), head, node: node.into() })
    }

    /// The node's own reply, if it is there.
    pub(crate) fn forward(&self) -> Option<Reply> {
        self.forward_to(&self.node)
    }

    pub(crate) fn forward_to(&self, node: &str) -> Option<Reply> {
        self.forward_path_to(&self.path, node)
    }

    pub(crate) fn forward_path_to(&self, path: &str, node: &str) -> Option<Reply> {
        let url = format!("http://{node}{path}");
        let sent = match self.is_post {
            true => http().post(url).content_type("application/json").send(&self.body),
            false => http().get(url).call(),
        };
        let mut reply = sent.ok()?;
        Some(Reply::new(reply.status().as_u16(), reply.body_mut().read_to_vec().ok()?))
    }
}

pub(crate) struct Reply {
    status: u16,
    /// Whole lines.
    pub(crate) headers: String,
    /// What the headers promise, whatever becomes of the body.
    length: usize,
    pub(crate) body: Vec<u8>,
}

impl Reply {
    pub(crate) fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        let body = body.into();
        Self { status, headers: String::new(), length: body.len(), body }
    }

    pub(crate) fn error(status: u16, code: &str) -> Self {
        Self::new(status, json!({ "error": { "code": code, "message": code } }).to_string())
    }

    /// The same, with `edit` made to every value in its JSON, the innermost first.
    pub(crate) fn edited(self, edit: impl Fn(&mut Value)) -> Self {
        fn walk(value: &mut Value, edit: &dyn Fn(&mut Value)) {
            match value {
                Value::Array(items) => items.iter_mut().for_each(|item| walk(item, edit)),
                Value::Object(fields) => fields.values_mut().for_each(|field| walk(field, edit)),
                _ => {}
            }
            edit(value);
        }
        let mut value = serde_json::from_slice(&self.body).unwrap();
        walk(&mut value, &edit);
        Self::new(self.status, value.to_string())
    }
}

pub(crate) struct Proxy {
    pub(crate) url: String,
    traffic: Arc<Mutex<Traffic>>,
}

#[derive(Default)]
struct Traffic {
    sent: String,
    received: usize,
}

impl Proxy {
    /// Answers each request as `answer` says. With `None`, the connection is closed.
    pub(crate) fn with(
        node: &str,
        answer: impl Fn(&Request) -> Option<Reply> + Send + Sync + 'static,
    ) -> Self {
        let (listener, node) = (TcpListener::bind("127.0.0.1:0").unwrap(), node.to_owned());
        let (url, traffic) = (format!("http://{}", listener.local_addr().unwrap()), Arc::default());
        let proxy = Self { url, traffic: Arc::clone(&traffic) };
        let serve = Arc::new(move |mut client: TcpStream| {
            let request = Request::read(&client, &node)?;
            traffic.lock().unwrap().sent += &format!("{}{}", request.head, request.body);
            let Reply { status, headers, length, body } = answer(&request)?;
            let head = format!(
                "HTTP/1.1 {status} -\r\n{headers}content-length: {length}\r\nconnection: close\r\n\r\n"
            );
            traffic.lock().unwrap().received += head.len() + body.len();
            client.write_all(&[head.as_bytes(), &body].concat()).ok()
        });
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let serve = Arc::clone(&serve);
                thread::spawn(move || serve(client));
            }
        });
        proxy
    }

    /// Gives successive POSTs these fates, over and over.
    pub(crate) fn new(node: &str, fates: &[Fate]) -> Self {
        let (fates, posts) = (fates.to_vec(), AtomicUsize::new(0));
        Self::with(node, move |request| {
            let fate =
                request.is_post.then(|| fates[posts.fetch_add(1, Ordering::Relaxed) % fates.len()]);
            match fate.unwrap_or(Fate::Answered) {
                Fate::Answered => request.forward(),
                Fate::ReplyDropped => request.forward().and(None),
                Fate::Swallowed => {
                    thread::sleep(PATIENCE);
                    None
                }
                Fate::Denied(code) => request.forward().and(Some(Reply::error(422, code))),
            }
        })
    }

    pub(crate) fn posts(&self) -> usize {
        self.sent().matches("POST /").count()
    }

    /// Everything that clients have sent.
    pub(crate) fn sent(&self) -> String {
        self.traffic.lock().unwrap().sent.clone()
    }

    /// How many bytes it has carried, both ways.
    pub(crate) fn bytes(&self) -> usize {
        let traffic = self.traffic.lock().unwrap();
        traffic.sent.len() + traffic.received
    }
}
