//! The real wire.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use ureq::http::{Response, header};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, RequestBuilder};

use super::address::{NodeAddress, authorities, authority_variable};
use super::transport::{Call, Download, GRACE, Reply, Silence, Wire};
use crate::Error;

/// A full block of 10,000 transactions, with their events, is a fraction of this.
const MAX_REPLY_BYTES: u64 = 64 << 20;
/// For a reply that comes a drop at a time.
const REPLY_TIMEOUT: Duration = Duration::from_secs(120);
/// For any more of a download, or of a request, to get through.
const STALL_TIMEOUT: Duration = Duration::from_secs(40);

pub(super) struct Http(Vec<Arc<Endpoint>>);

struct Endpoint {
    address: NodeAddress,
    name: String,
    agent: Agent,
}

impl Http {
    pub(super) fn new(addresses: Vec<NodeAddress>) -> Result<Self, Error> {
        let roots = addresses.iter().any(NodeAddress::is_https).then(authorities).transpose()?;
        let tls =
            roots.map(|roots| TlsConfig::builder().root_certs(roots).build()).unwrap_or_default();
        let endpoint = |address: NodeAddress| {
            let (proxy, origin) = (address.proxy()?, &address.origin);
            let name = proxy.as_ref().map_or(origin.clone(), |(proxy, variable)| {
                format!(
                    "{origin}, through the proxy {}:{} that {variable} names,",
                    proxy.host(),
                    proxy.port()
                )
            });
            let config = Agent::config_builder()
                .http_status_as_error(false)
                .max_redirects(0)
                .max_idle_age(Duration::from_secs(5))
                .timeout_per_write(Some(STALL_TIMEOUT))
                .tls_config(tls.clone())
                .proxy(proxy.map(|(proxy, _)| proxy));
            Ok(Arc::new(Endpoint { address, name, agent: config.build().new_agent() }))
        };
        addresses.into_iter().map(endpoint).collect::<Result<_, _>>().map(Self)
    }
}

impl Endpoint {
    /// `wait` is for the connection and for each part of the reply, and `whole` for all of it.
    fn send(
        &self,
        call: &Call,
        wait: Duration,
        whole: Option<Duration>,
    ) -> Result<Response<Body>, Silence> {
        let url = format!("{}{}", self.address.base, call.path);
        let sent = match &call.body {
            None => self.prepare(self.agent.get(url), wait, whole).call(),
            Some(body) => self
                .prepare(self.agent.post(url), wait, whole)
                .content_type("application/json")
                .send(body),
        };
        sent.map_err(silence)
    }

    fn prepare<B>(
        &self,
        request: RequestBuilder<B>,
        wait: Duration,
        whole: Option<Duration>,
    ) -> RequestBuilder<B> {
        let request = self
            .address
            .authorization
            .iter()
            .fold(request, |request, value| request.header(header::AUTHORIZATION, value));
        request
            .config()
            .timeout_connect(Some(wait))
            .timeout_per_read(Some(wait))
            .timeout_global(whole)
            .build()
    }
}

fn read(mut response: Response<Body>) -> Result<Reply, Silence> {
    let seconds = response
        .headers()
        .get(header::RETRY_AFTER)
        .and_then(|value| value.to_str().ok()?.parse().ok());
    let body =
        response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec().map_err(silence)?;
    Ok(Reply {
        status: response.status().as_u16(),
        retry_after: seconds.map(Duration::from_secs),
        body,
    })
}

fn silence(error: ureq::Error) -> Silence {
    match error.to_string() {
        _ if matches!(error, ureq::Error::Timeout(_)) => Silence::TimedOut,
        why if why.contains("UnknownIssuer") => {
            let variable = authority_variable();
            Silence::Failed(format!("{why}; {variable} can name its authority's certificate"))
        }
        why => Silence::Failed(why),
    }
}

impl Wire for Http {
    fn names(&self) -> Vec<String> {
        self.0.iter().map(|endpoint| endpoint.name.clone()).collect()
    }

    fn call(&self, node: usize, call: &Call, wait: Duration) -> Result<Reply, Silence> {
        read(self.0[node].send(call, wait, Some(REPLY_TIMEOUT))?)
    }

    /// A thread that is not waited for ends by itself, within `wait`.
    fn call_all(
        &self,
        calls: &[(usize, Call)],
        wait: Duration,
        enough: usize,
    ) -> Vec<Result<Reply, Silence>> {
        let (tell, told) = mpsc::channel();
        for (place, (node, call)) in calls.iter().cloned().enumerate() {
            let (endpoint, tell) = (Arc::clone(&self.0[node]), tell.clone());
            // A call with no thread gets no reply, like any other that fails.
            let _ = thread::Builder::new().spawn(move || {
                tell.send((place, endpoint.send(&call, wait, Some(wait)).and_then(read)))
            });
        }
        drop(tell);
        let (mut replies, mut answered, mut until) =
            (vec![None; calls.len()], 0, Instant::now() + wait);
        while let Ok((place, reply)) =
            told.recv_timeout(until.saturating_duration_since(Instant::now()))
        {
            answered += usize::from(reply.as_ref().is_ok_and(|reply| reply.status < 500));
            replies[place] = Some(reply);
            if answered >= enough {
                until = until.min(Instant::now() + GRACE);
            }
        }
        let missing = if answered >= enough { Silence::NotAwaited } else { Silence::TimedOut };
        replies.into_iter().map(|reply| reply.unwrap_or(Err(missing.clone()))).collect()
    }

    fn download(&self, node: usize, path: &str) -> Download {
        let response = self.0[node].send(&Call::get(path, ()), STALL_TIMEOUT, None).map_err(Err)?;
        if response.status() != 200 {
            return Err(read(response));
        }
        Ok(Box::new(response.into_body().into_reader()))
    }
}
