//! Parsing a node's URL, so that its secret parts are kept apart from those that may be shown.

use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use percent_encoding::percent_decode_str;
use rps_contract::Hash;
use ureq::http::Uri;

use crate::{Code, Error};

pub(super) struct NodeAddress {
    /// What a route's path is appended to. It has no credentials, but its path may be a secret.
    pub(super) base_url: String,
    /// The scheme, host and port.
    origin: String,
    /// The host as it was written, without the port.
    pub(super) host: String,
    /// The value of the `Authorization` header, if the URL has credentials.
    pub(super) authorization: Option<String>,
}

impl NodeAddress {
    pub(super) fn is_https(&self) -> bool {
        self.origin.starts_with("https")
    }

    /// All that is ever shown of the address. A few digits of a hash stand for any path, so that
    /// two nodes on one host can be told apart.
    pub(super) fn name(&self) -> String {
        if self.base_url == self.origin {
            return self.origin.clone();
        }
        let Hash([a, b, c, ..]) = Hash::of(&[b"rps/node-path/v1", self.base_url.as_bytes()]);
        format!("{}/…{}", self.origin, const_hex::encode([a, b, c]))
    }

    fn parse(url: &str) -> Option<Self> {
        let uri: Uri = url.parse().ok()?;
        let scheme = uri.scheme_str()?;
        if !matches!(scheme, "http" | "https") || uri.query().is_some() {
            return None;
        }
        let authority = uri.authority()?.as_str();
        let (credentials, host_and_port) = match authority.rsplit_once('@') {
            Some((credentials, rest)) => (Some(credentials), rest),
            None => (None, authority),
        };

        // With a slash in the password, the credentials would pass for a host and port, and be
        // shown. Such a URL has a port that is not a number, or an `@` in its path.
        let host = uri.host()?;
        let has_port = host_and_port.len() > host.len();
        if has_port != uri.port_u16().is_some() || uri.path().contains('@') {
            return None;
        }

        let origin = format!("{scheme}://{}", host_and_port.to_lowercase());
        Some(Self {
            base_url: format!("{origin}{}", uri.path().trim_end_matches('/')),
            origin,
            host: host.to_owned(),
            authorization: credentials.map(basic_authorization),
        })
    }
}

/// Two addresses that differ only in their credentials name the same node.
impl PartialEq for NodeAddress {
    fn eq(&self, other: &Self) -> bool {
        self.base_url == other.base_url
    }
}

impl FromStr for NodeAddress {
    type Err = Error;

    fn from_str(url: &str) -> Result<Self, Error> {
        let url = url.trim();
        let url = if url.contains(":/") { url.to_owned() } else { format!("http://{url}") };
        Self::parse(&url).ok_or_else(|| {
            let message = "a node's address looks like http://127.0.0.1:7070, with any password \
                           percent-encoded";
            Error::new(Code::BadUrl, message)
        })
    }
}

/// The header value for a percent-encoded `user` or `user:password`.
fn basic_authorization(credentials: &str) -> String {
    let mut decoded: Vec<u8> = percent_decode_str(credentials).collect();
    if !credentials.contains(':') {
        decoded.push(b':');
    }
    format!("Basic {}", BASE64_STANDARD.encode(decoded))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_become_a_header_and_are_never_part_of_the_name() {
        // The example of RFC 7617.
        let address: NodeAddress =
            "https://Aladdin:open%20sesame@Node.test:8443/secret/".parse().unwrap();
        assert_eq!(address.authorization.as_deref(), Some("Basic QWxhZGRpbjpvcGVuIHNlc2FtZQ=="));
        let name = address.name();
        assert!(name.starts_with("https://node.test:8443/…") && !name.contains("secret"));
        assert_eq!(address.base_url, "https://node.test:8443/secret");
        assert!("http://user:12/34@node.test".parse::<NodeAddress>().is_err());
    }
}
