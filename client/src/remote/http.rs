//! The transport that reaches real nodes, over HTTP or HTTPS.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use rustls::CertificateError;
use ureq::http::{Response, header};
use ureq::tls::TlsConfig;
use ureq::{Agent, Body, RequestBuilder};

use super::address::NodeAddress;
use super::environment::{ProxySetting, certificate_variable, proxy_for, root_certificates};
use super::transport::{
    AddressedRequest, Download, GRACE_PERIOD, NoResponse, NodeRequest, NodeResponse, Transport,
    TransportResult,
};
use crate::Error;

/// A full block of 10,000 transactions, with their events, is a fraction of this.
const MAX_RESPONSE_BYTES: u64 = 64 << 20;
/// Ends a response that keeps arriving, but very slowly.
const RESPONSE_TIMEOUT: Duration = Duration::from_secs(120);
/// How long a download, or the sending of a request, may make no progress.
const STALL_TIMEOUT: Duration = Duration::from_secs(40);

pub(super) struct HttpTransport {
    endpoints: Vec<Arc<Endpoint>>,
}

impl HttpTransport {
    pub(super) fn new(addresses: Vec<NodeAddress>) -> Result<Self, Error> {
        let tls = if addresses.iter().any(NodeAddress::is_https) {
            TlsConfig::builder().root_certs(root_certificates()?).build()
        } else {
            TlsConfig::default()
        };
        let mut endpoints = Vec::new();
        for address in addresses {
            endpoints.push(Arc::new(Endpoint::new(address, &tls)?));
        }
        Ok(Self { endpoints })
    }
}

impl Transport for HttpTransport {
    fn node_names(&self) -> Vec<String> {
        self.endpoints.iter().map(|endpoint| endpoint.name.clone()).collect()
    }

    fn send(&self, node: usize, request: &NodeRequest, timeout: Duration) -> TransportResult {
        let timeouts = HttpTimeouts { stall: timeout, total: Some(RESPONSE_TIMEOUT) };
        self.endpoints[node].send(request, timeouts).and_then(read_response)
    }

    /// Each request has a thread. One that is not waited for ends by itself, within `timeout`.
    fn send_all(
        &self,
        requests: &[AddressedRequest],
        timeout: Duration,
        enough: usize,
    ) -> Vec<TransportResult> {
        let timeouts = HttpTimeouts { stall: timeout, total: Some(timeout) };
        let (sender, receiver) = mpsc::channel();
        for (index, AddressedRequest { node, request }) in requests.iter().cloned().enumerate() {
            let endpoint = Arc::clone(&self.endpoints[node]);
            let sender = sender.clone();
            // If no thread can be started, the request gets no response, like any that fails.
            let _ = thread::Builder::new().spawn(move || {
                let result = endpoint.send(&request, timeouts).and_then(read_response);
                sender.send((index, result))
            });
        }
        drop(sender);

        let mut results = vec![None; requests.len()];
        let mut answers = 0;
        let mut deadline = Instant::now() + timeout;
        loop {
            let time_left = deadline.saturating_duration_since(Instant::now());
            let Ok((index, result)) = receiver.recv_timeout(time_left) else { break };
            if result.as_ref().is_ok_and(NodeResponse::counts_as_answer) {
                answers += 1;
            }
            results[index] = Some(result);
            if answers >= enough {
                deadline = deadline.min(Instant::now() + GRACE_PERIOD);
            }
        }
        let missing = if answers >= enough { NoResponse::NotAwaited } else { NoResponse::TimedOut };
        results.into_iter().map(|result| result.unwrap_or(Err(missing.clone()))).collect()
    }

    fn download(&self, node: usize, path: &str) -> Download {
        let timeouts = HttpTimeouts { stall: STALL_TIMEOUT, total: None };
        let response = match self.endpoints[node].send(&NodeRequest::get(path, ()), timeouts) {
            Ok(response) => response,
            Err(cause) => return Download::Failed(cause),
        };
        if response.status() == 200 {
            return Download::Started(Box::new(response.into_body().into_reader()));
        }
        match read_response(response) {
            Ok(response) => Download::Rejected(response),
            Err(cause) => Download::Failed(cause),
        }
    }
}

#[derive(Clone, Copy)]
struct HttpTimeouts {
    /// For connecting, and for each read.
    stall: Duration,
    /// For the whole exchange.
    total: Option<Duration>,
}

/// One node, and the pool of connections to it.
struct Endpoint {
    address: NodeAddress,
    /// What messages call the node.
    name: String,
    agent: Agent,
}

impl Endpoint {
    fn new(address: NodeAddress, tls: &TlsConfig) -> Result<Self, Error> {
        let proxy_setting = proxy_for(&address)?;
        let name = match &proxy_setting {
            Some(ProxySetting { proxy, variable }) => format!(
                "{}, through the proxy {}:{} that {variable} names,",
                address.name(),
                proxy.host(),
                proxy.port()
            ),
            None => address.name(),
        };
        let config = Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .max_idle_age(Duration::from_secs(5))
            .timeout_per_write(Some(STALL_TIMEOUT))
            .tls_config(tls.clone())
            .proxy(proxy_setting.map(|setting| setting.proxy))
            .build();
        Ok(Self { address, name, agent: config.new_agent() })
    }

    /// Returns as soon as the head of the response has arrived.
    fn send(
        &self,
        request: &NodeRequest,
        timeouts: HttpTimeouts,
    ) -> Result<Response<Body>, NoResponse> {
        let url = format!("{}{}", self.address.base_url, request.path);
        let result = match &request.body {
            None => self.configure(self.agent.get(url), timeouts).call(),
            Some(body) => self
                .configure(self.agent.post(url), timeouts)
                .content_type("application/json")
                .send(body),
        };
        result.map_err(|error| match to_no_response(error) {
            NoResponse::Failed(cause) if self.agent.config().proxy().is_some() => {
                NoResponse::Blocked(format!("{cause}; check that proxy, and then --node"))
            }
            other => other,
        })
    }

    /// Adds the credentials and the timeouts to a request.
    fn configure<B>(
        &self,
        mut builder: RequestBuilder<B>,
        timeouts: HttpTimeouts,
    ) -> RequestBuilder<B> {
        if let Some(authorization) = &self.address.authorization {
            builder = builder.header(header::AUTHORIZATION, authorization);
        }
        builder
            .config()
            .timeout_connect(Some(timeouts.stall))
            .timeout_per_read(Some(timeouts.stall))
            .timeout_global(timeouts.total)
            .build()
    }
}

fn read_response(mut response: Response<Body>) -> TransportResult {
    let body_reader = response.body_mut().with_config().limit(MAX_RESPONSE_BYTES);
    let body = body_reader.read_to_vec().map_err(to_no_response)?;
    Ok(NodeResponse {
        status: response.status().as_u16(),
        retry_after: retry_after(&response),
        body,
    })
}

/// The `Retry-After` header, if it holds a number of seconds.
fn retry_after(response: &Response<Body>) -> Option<Duration> {
    let value = response.headers().get(header::RETRY_AFTER)?;
    let seconds = value.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds))
}

fn to_no_response(error: ureq::Error) -> NoResponse {
    if let Some(cause) = certificate_error(&error) {
        return NoResponse::Blocked(explain_certificate(cause));
    }
    match error {
        ureq::Error::Timeout(_) => NoResponse::TimedOut,
        ureq::Error::ConnectProxyFailed(cause) => NoResponse::Blocked(format!(
            "the proxy did not open a tunnel ({cause}). rps needs CONNECT to the node's port, also \
             for http://: have the proxy allow that, or list the node in no_proxy"
        )),
        other => NoResponse::Failed(other.to_string()),
    }
}

/// What is wrong with the server's certificate, if that is why the connection failed.
fn certificate_error(error: &ureq::Error) -> Option<&CertificateError> {
    let tls_error = match error {
        ureq::Error::Rustls(error) => error,
        // rustls wraps the failure of a handshake in an I/O error.
        ureq::Error::Io(error) => error.get_ref()?.downcast_ref()?,
        _ => return None,
    };
    match tls_error {
        rustls::Error::InvalidCertificate(cause) => Some(cause),
        _ => None,
    }
}

fn explain_certificate(cause: &CertificateError) -> String {
    let variable = certificate_variable();
    match cause {
        CertificateError::UnknownIssuer => format!(
            "its certificate has an unknown issuer; {variable} can name its authority's certificate"
        ),
        CertificateError::Other(other)
            if matches!(other.0.downcast_ref(), Some(webpki::Error::CaUsedAsEndEntity)) =>
        {
            format!(
                "its certificate is marked as an authority's, which a server may not use. Its \
                 operator can make one with `-addext basicConstraints=CA:FALSE`, for {variable} to name"
            )
        }
        other => format!("its certificate is not valid ({other}): tell its operator"),
    }
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_bad_certificate_is_recognised_by_its_type_and_not_its_message() {
        let tls_error = rustls::Error::from(CertificateError::UnknownIssuer);
        let failed_handshake = io::Error::new(io::ErrorKind::InvalidData, tls_error.clone());
        for error in [tls_error.into(), failed_handshake.into()] {
            assert_eq!(certificate_error(&error), Some(&CertificateError::UnknownIssuer));
        }
        assert_eq!(certificate_error(&io::Error::other("UnknownIssuer").into()), None);
    }
}
