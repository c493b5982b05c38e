//! The proxy and the certificate authorities that environment variables name, read as curl does.

use std::env;
use std::net::IpAddr;

use ipnet::IpNet;
use ureq::Proxy;
use ureq::tls::{Certificate, RootCerts};

use super::address::NodeAddress;
use crate::{Code, Error};

/// An environment variable that is set, and is not empty.
struct EnvVariable {
    name: &'static str,
    value: String,
}

fn first_set_variable(names: &[&'static str]) -> Option<EnvVariable> {
    names.iter().find_map(|&name| match env::var(name) {
        Ok(value) if !value.is_empty() => Some(EnvVariable { name, value }),
        _ => None,
    })
}

/// A proxy, and the environment variable that names it.
pub(super) struct ProxySetting {
    pub(super) proxy: Proxy,
    pub(super) variable: &'static str,
}

/// The proxy through which to reach `address`, if any.
pub(super) fn proxy_for(address: &NodeAddress) -> Result<Option<ProxySetting>, Error> {
    let host = address.host.trim_matches(['[', ']']).trim_end_matches('.').to_lowercase();
    let no_proxy = first_set_variable(&["no_proxy", "NO_PROXY"]);
    let no_proxy = no_proxy.as_ref().map_or("", |variable| &variable.value);
    if bypasses_proxy(&host, no_proxy) {
        return Ok(None);
    }

    let names: &[&str] = if address.is_https() {
        &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"]
    } else {
        // As in curl, `HTTP_PROXY` in capitals is not read: a web server's visitors can set it.
        &["http_proxy", "all_proxy", "ALL_PROXY"]
    };
    let Some(EnvVariable { name, value }) = first_set_variable(names) else { return Ok(None) };
    let Ok(proxy) = Proxy::new(&value) else {
        let message = format!("{name} is not a proxy's address, like http://proxy:3128");
        return Err(Error::new(Code::BadUrl, message));
    };
    Ok(Some(ProxySetting { proxy, variable: name }))
}

/// Whether `host` is the local machine, or is listed in `no_proxy` by name, domain or network.
fn bypasses_proxy(host: &str, no_proxy: &str) -> bool {
    let ip = host.parse::<IpAddr>().ok().map(|ip| ip.to_canonical());
    let is_local_ip = ip.is_some_and(|ip| ip.is_loopback() || ip.is_unspecified());
    if is_local_ip || is_in_domain(host, "localhost") {
        return true;
    }
    no_proxy
        .to_lowercase()
        .split([',', ' '])
        .filter(|entry| !entry.is_empty())
        .any(|entry| matches_no_proxy_entry(host, ip, entry))
}

fn matches_no_proxy_entry(host: &str, ip: Option<IpAddr>, entry: &str) -> bool {
    if let Some(ip) = ip
        && let Ok(network) = entry.parse::<IpNet>()
    {
        return network.contains(&ip);
    }
    let domain = entry.trim_start_matches('*').trim_matches(['.', '[', ']']);
    entry == "*" || is_in_domain(host, domain)
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    host.strip_suffix(domain).is_some_and(|prefix| prefix.is_empty() || prefix.ends_with('.'))
}

/// The variable that a user must set to trust a private certificate authority.
/// `CURL_CA_BUNDLE`, if it is set, overrides the others.
pub(super) fn certificate_variable() -> &'static str {
    first_set_variable(&["CURL_CA_BUNDLE"]).map_or("SSL_CERT_FILE", |variable| variable.name)
}

/// The certificates in `CURL_CA_BUNDLE`, `SSL_CERT_FILE` or `SSL_CERT_DIR`, or else the system's,
/// or on a system with none, Mozilla's.
pub(super) fn root_certificates() -> Result<RootCerts, Error> {
    let loaded = match first_set_variable(&["CURL_CA_BUNDLE"]) {
        Some(file) => rustls_native_certs::load_certs_from_paths(Some(file.value.as_ref()), None),
        // This reads `SSL_CERT_FILE` and `SSL_CERT_DIR` itself.
        None => rustls_native_certs::load_native_certs(),
    };
    if !loaded.certs.is_empty() {
        return Ok(loaded.certs.iter().map(|der| Certificate::from_der(der).to_owned()).into());
    }
    match first_set_variable(&["CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR"]) {
        Some(EnvVariable { name, value }) => {
            let message = format!("{name} names {value}, where no PEM certificate can be read");
            Err(Error::new(Code::Unreadable, message))
        }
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
            assert!(bypasses_proxy(host, list), "{host}");
        }
        for host in ["notexample.org", "example.org.test", "10.2.0.1", "notlocalhost"] {
            assert!(!bypasses_proxy(host, list) && bypasses_proxy(host, "*"), "{host}");
        }
    }
}
