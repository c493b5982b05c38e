//! HTTP to a node. Every route is safe to repeat, so a request that gets no answer is sent again.

use std::io::{self, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{Response, Uri};
use ureq::{Agent, Body, RequestBuilder};

use crate::Error;
use crate::server::bodies::ErrorBody;

/// A full block of 10,000 transactions, with their events, is a fraction of this.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// How long to keep sending something whose result is unknown.
const WRITE_PATIENCE: Duration = Duration::from_secs(120);
/// A read has changed nothing, so it gives up soon.
const READ_PATIENCE: Duration = Duration::from_secs(2);

/// A connection can die without a word, and a timeout can be as short as 10 s, so an attempt waits
/// only this long for an answer. Each one that runs out doubles it, for nodes that are just slow.
const FIRST_WAIT: Duration = Duration::from_secs(3);
const LONGEST_WAIT: Duration = Duration::from_secs(40);
/// For a reply that comes a drop at a time.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Transport {
    agent: Agent,
    url: String,
    has_answered: AtomicBool,
    pub(super) notice: Box<dyn Fn(&Error) + Send + Sync>,
}

impl Transport {
    pub(super) fn new(url: &str) -> Result<Self, Error> {
        let url = if url.contains(":/") { url.to_owned() } else { format!("http://{url}") };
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
            .timeout_per_write(Some(LONGEST_WAIT));
        let url = url.trim_end_matches('/').to_owned();
        Ok(Self {
            agent: config.build().new_agent(),
            url,
            has_answered: false.into(),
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
        persist(READ_PATIENCE, &|_| (), |wait| self.json(brief(self.agent.get(&url), wait).call()))
    }

    pub(super) fn post<T: DeserializeOwned>(
        &self,
        path: &str,
        body: &impl Serialize,
    ) -> Result<T, Error> {
        let url = format!("{}{path}", self.url);
        // A node that has never answered is more likely mistyped than restarting.
        let patience =
            if self.has_answered.load(Ordering::Relaxed) { WRITE_PATIENCE } else { READ_PATIENCE };
        persist(patience, &self.notice, |wait| {
            self.json(brief(self.agent.post(&url), wait).send_json(body))
        })
    }

    pub(super) fn download(&self, path: &str) -> Result<impl Read + use<>, Error> {
        let url = format!("{}{path}", self.url);
        let request = || {
            self.agent
                .get(&url)
                .config()
                .timeout_connect(Some(LONGEST_WAIT))
                .timeout_per_read(Some(LONGEST_WAIT))
                .build()
        };
        let reply = persist(READ_PATIENCE, &|_| (), |_| self.success(request().call()))?;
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
        let parsed = serde_json::from_slice(&bytes.map_err(|why| self.unreachable(why))?);
        self.has_answered.fetch_or(parsed.is_ok(), Ordering::Relaxed);
        parsed.map_err(|_| {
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

fn brief<B>(request: RequestBuilder<B>, wait: Duration) -> RequestBuilder<B> {
    let config = request.config().timeout_connect(Some(wait)).timeout_per_read(Some(wait));
    config.timeout_global(Some(REPLY_TIMEOUT)).build()
}

/// Repeats `attempt` while its failure might pass. One that merely ran out of time is repeated
/// once whatever the patience, and without a notice.
fn persist<T>(
    patience: Duration,
    notice: &dyn Fn(&Error),
    attempt: impl Fn(Duration) -> Result<T, Error>,
) -> Result<T, Error> {
    let (start, mut notice) = (Instant::now(), Some(notice));
    let (mut wait, mut pause) = (FIRST_WAIT, Duration::from_millis(50));
    loop {
        let began = Instant::now();
        let failure = match attempt(wait) {
            Err(failure) if failure.is_transient() => failure,
            result => return result,
        };
        let timed_out = began.elapsed() >= wait;
        if !(timed_out && wait == FIRST_WAIT) {
            if start.elapsed() >= patience {
                return Err(failure);
            }
            notice.take().into_iter().for_each(|notice| notice(&failure));
        }
        if timed_out {
            wait = (wait * 2).min(LONGEST_WAIT);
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
