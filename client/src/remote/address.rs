//! A node's address, and how curl would reach it: its credentials, proxy and certificates.

use std::env;
use std::net::IpAddr;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::percent_decode_str;
use ureq::Proxy;
use ureq::http::Uri;
use ureq::tls::{Certificate, RootCerts};

use crate::{Code, Error};

pub(super) struct NodeAddress {
    /// What a route's path is added to. It has no credentials, but its own path may be a secret.
    pub(super) base: String,
    /// The scheme, host and port, which are all that is ever shown.
    pub(super) origin: String,
    pub(super) authorization: Option<String>,
    uri: Uri,
}

impl PartialEq for NodeAddress {
    fn eq(&self, other: &Self) -> bool {
        self.base == other.base
    }
}

impl FromStr for NodeAddress {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self, Error> {
        let url = url.trim();
        let url = if url.contains(":/") { url.to_owned() } else { format!("http://{url}") };
        let parsed = |uri: Uri| {
            let scheme = uri.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
            let authority = uri.authority().filter(|_| uri.query().is_none())?.as_str();
            let (user, host) = authority
                .rsplit_once('@')
                .map_or((None, authority), |(user, host)| (Some(user), host));
            // A password with a slash in it would pass for a host and port, and be shown.
            let has_port = host.len() > uri.host()?.len();
            (has_port == uri.port_u16().is_some() && !uri.path().contains('@')).then_some(())?;
            let origin = format!("{scheme}://{}", host.to_lowercase());
            let base = format!("{origin}{}", uri.path().trim_end_matches('/'));
            Some(Self { base, origin, authorization: user.map(basic), uri })
        };
        url.parse().ok().and_then(parsed).ok_or_else(|| {
            Error::new(Code::BadUrl, "a node's address looks like http://127.0.0.1:7070, with any password percent-encoded")
        })
    }
}

fn basic(user: &str) -> String {
    let user = if user.contains(':') { user.to_owned() } else { format!("{user}:") };
    format!("Basic {}", BASE64_STANDARD.encode(Vec::from_iter(percent_decode_str(&user))))
}

/// The first of these variables that is set, with its name.
fn variable(names: &[&'static str]) -> Option<(&'static str, String)> {
    names
        .iter()
        .find_map(|&name| Some((name, env::var(name).ok().filter(|value| !value.is_empty())?)))
}

impl NodeAddress {
    pub(super) fn is_https(&self) -> bool {
        self.origin.starts_with("https")
    }

    /// The proxy to go through, and the variable that names it. As in curl, `HTTP_PROXY` in
    /// capitals is not read, since a web server's visitors can set it.
    pub(super) fn proxy(&self) -> Result<Option<(Proxy, &'static str)>, Error> {
        let host = self
            .uri
            .host()
            .unwrap_or_default()
            .trim_matches(['[', ']'])
            .trim_end_matches('.')
            .to_lowercase();
        let exempt = variable(&["no_proxy", "NO_PROXY"]).map(|(_, list)| list).unwrap_or_default();
        if is_exempt(&host, &exempt) {
            return Ok(None);
        }
        let own: &[&str] =
            if self.is_https() { &["https_proxy", "HTTPS_PROXY"] } else { &["http_proxy"] };
        let proxy = |(name, url): (&'static str, String)| {
            let bad = |_| {
                Error::new(
                    Code::BadUrl,
                    format!("{name} is not a proxy's address, like http://proxy:3128"),
                )
            };
            Ok((Proxy::new(&url).map_err(bad)?, name))
        };
        variable(own).or_else(|| variable(&["all_proxy", "ALL_PROXY"])).map(proxy).transpose()
    }
}

/// Whether `host` is this machine, or is in `list` by name, by domain or by network.
fn is_exempt(host: &str, list: &str) -> bool {
    let within = |domain: &str| {
        host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
    };
    let address = host.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    let listed = |entry: &str| match (address, entry.parse::<ipnet::IpNet>()) {
        (Some(address), Ok(network)) => network.contains(&address),
        _ => entry == "*" || within(entry.trim_start_matches('*').trim_matches(['.', '[', ']'])),
    };
    within("localhost")
        || address.is_some_and(|address| address.is_loopback() || address.is_unspecified())
        || list.to_lowercase().split([',', ' ']).filter(|entry| !entry.is_empty()).any(listed)
}

/// The variable to set for a private authority: `CURL_CA_BUNDLE` overrules the others.
pub(super) fn authority_variable() -> &'static str {
    variable(&["CURL_CA_BUNDLE"]).map_or("SSL_CERT_FILE", |(name, _)| name)
}

/// The authorities in `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or `SSL_CERT_DIR`, or else the system's,
/// or on a system with none, Mozilla's.
pub(super) fn authorities() -> Result<RootCerts, Error> {
    let found = match variable(&["CURL_CA_BUNDLE"]) {
        Some((_, file)) => rustls_native_certs::load_certs_from_paths(Some(file.as_ref()), None),
        None => rustls_native_certs::load_native_certs(),
    };
    match variable(&["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"]) {
        _ if !found.certs.is_empty() => {
            Ok(found.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into())
        }
        Some((name, path)) => Err(Error::new(
            Code::Unreadable,
            format!("{name} names {path}, where no PEM certificate can be read"),
        )),
        None => Ok(RootCerts::WebPki),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_machine_and_what_no_proxy_lists_are_reached_directly() {
        let list = "Example.org, .inner.test,10.1.0.0/16";
        for host in [
            "localhost",
            "a.localhost",
            "127.0.0.9",
            "::1",
            "example.org",
            "a.example.org",
            "inner.test",
            "10.1.2.3",
        ] {
            assert!(is_exempt(host, list), "{host}");
        }
        for host in ["notexample.org", "example.org.test", "10.2.0.1", "notlocalhost"] {
            assert!(!is_exempt(host, list) && is_exempt(host, "*"), "{host}");
        }
    }

    #[test]
    fn credentials_become_a_header_and_are_never_part_of_the_name() {
        // The example of RFC 7617.
        let address: NodeAddress =
            "https://Aladdin:open%20sesame@Node.test:8443/secret/".parse().unwrap();
        assert_eq!(address.authorization.as_deref(), Some("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="));
        assert_eq!(
            [address.origin, address.base],
            ["https://node.test:8443", "https://node.test:8443/secret"]
        );
        assert!("http://user:12/34@node.test".parse::<NodeAddress>().is_err());
    }
}
