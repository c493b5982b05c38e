//! HTTP to a node. Every route is safe to repeat, so a request that gets no answer is sent again.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body};

use crate::Error;
use crate::server::bodies::ErrorBody;

/// A full block of 10,000 transactions, with their events, is a fraction of this.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// A read has changed nothing, so it gives up soon.
const READ_PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct Transport {
    agent: Agent,
    url: String,
    has_answered: AtomicBool,
    pub(super) patience: Duration,
    pub(super) notice: Box<dyn Fn(&Error) + Send + Sync>,
}

impl Transport {
    pub(super) fn new(url: &str) -> Result<Self, Error> {
        let url = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
        let usable = |uri: Uri| {
            matches!(uri.scheme_str(), Some("http" | "https"))
                && uri.host().is_some()
                && uri.query().is_none()
        };
        if !url.parse().is_ok_and(usable) {
            return Err(Error::usage(
                "bad_url",
                "a node's address looks like http://127.0.0.1:7070",
            ));
        }
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_age(Duration::from_secs(5))
            .timeout_connect(Some(Duration::from_secs(5)))
            .timeout_per_read(Some(Duration::from_secs(40)))
            .timeout_per_write(Some(Duration::from_secs(10)));
        let (url, patience) = (url.trim_end_matches('/').to_owned(), Duration::from_secs(120));
        Ok(Self {
            agent: config.build().new_agent(),
            url,
            has_answered: false.into(),
            patience,
            notice: Box::new(|_| ()),
        })
    }

    pub(super) fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: impl Serialize,
    ) -> Result<T, Error> {
        let query =
            serde_urlencoded::to_string(query).map_err(|why| Error::usage("bad_request", why))?;
        let url = format!("{}{path}{}{query}", self.url, if query.is_empty() { "" } else { "?" });
        persist(READ_PATIENCE, &|_| (), || self.json(self.agent.get(&url).call()))
    }

    pub(super) fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let url = format!("{}{path}", self.url);
        // A node that has never answered is more likely mistyped than restarting.
        let patience =
            if self.has_answered.load(Ordering::Relaxed) { self.patience } else { READ_PATIENCE };
        persist(patience, &self.notice, || self.json(self.agent.post(&url).send_json(body)))
    }

    pub(super) fn download(&self, path: &str) -> Result<impl Read + use<>, Error> {
        let url = format!("{}{path}", self.url);
        let reply = persist(READ_PATIENCE, &|_| (), || self.success(self.agent.get(&url).call()))?;
        Ok(Unbroken(reply.into_body().into_reader()))
    }

    fn json<T: DeserializeOwned>(
        &self,
        reply: Result<Response<Body>, ureq::Error>,
    ) -> Result<T, Error> {
        self.parse(&mut self.success(reply)?)
    }

    fn success(&self, reply: Result<Response<Body>, ureq::Error>) -> Result<Response<Body>, Error> {
        let mut reply = reply.map_err(|why| self.unreachable(why))?;
        let status = reply.status().as_u16();
        if status == 200 {
            self.has_answered.store(true, Ordering::Relaxed);
            return Ok(reply);
        }
        let problem = self.parse::<ErrorBody>(&mut reply).map_err(|why| match status {
            // A proxy answers like this for a node that is down.
            502..=504 => self.unreachable(format!("status {status}")),
            _ => why,
        })?;
        Err(match status {
            422 => Error::Refused(problem.error),
            404 if problem.error.code.starts_with("no_such") => Error::Refused(problem.error),
            408 | 429 | 500.. => Error::Unavailable(problem.error),
            _ => Error::Usage(problem.error),
        })
    }

    fn parse<T: DeserializeOwned>(&self, reply: &mut Response<Body>) -> Result<T, Error> {
        let bytes = reply.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec();
        serde_json::from_slice(&bytes.map_err(|why| self.unreachable(why))?).map_err(|_| {
            let status = reply.status();
            Error::unavailable(
                "not_a_node",
                format!("{} does not answer as an rps node ({status}): check --node", self.host()),
            )
        })
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::unavailable(
            "network",
            format!(
                "no answer from the node at {} ({cause}): check --node, and that `rps node` is running",
                self.host()
            ),
        )
    }

    /// The address without any password that it holds.
    fn host(&self) -> &str {
        self.url.rsplit('@').next().unwrap_or_default()
    }
}

/// Repeats `attempt` while its failure might pass, with growing pauses.
fn persist<T>(
    patience: Duration,
    notice: &dyn Fn(&Error),
    attempt: impl Fn() -> Result<T, Error>,
) -> Result<T, Error> {
    const FIRST_PAUSE: Duration = Duration::from_millis(50);
    let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
    loop {
        match attempt() {
            Err(why)
                if matches!(why.code(), "network" | "busy" | "pending")
                    && start.elapsed() < patience =>
            {
                if pause == FIRST_PAUSE {
                    notice(&why);
                }
            }
            result => return result,
        }
        thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_secs(1));
    }
}

/// A download that breaks off is the network's fault, and must not read as a log cut short.
struct Unbroken<R>(R);

impl<R: Read> Read for Unbroken<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .read(buffer)
            .map_err(|why| io::Error::other(format!("the download from the node broke off: {why}")))
    }
}
