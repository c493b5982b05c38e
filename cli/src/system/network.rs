//! Arguments that are network addresses: where to listen, and a site's URL.

use std::io;
use std::net::TcpListener;

use rps_client::{Code, Error};

/// Listens on `address`. An error names `flag` as the option to change.
pub(crate) fn listen(address: &str, flag: &str) -> Result<TcpListener, Error> {
    TcpListener::bind(address).map_err(|error| {
        if error.kind() == io::ErrorKind::InvalidInput {
            let message = format!("{flag} takes a host and a port, like 127.0.0.1:7070");
            return Error::new(Code::BadUsage, message);
        }
        let message = format!("cannot listen on {address}: {error}; choose another with {flag}");
        Error::new(Code::Network, message)
    })
}

/// An HTTP or HTTPS URL, normalised as a browser does it.
pub(crate) struct WebAddress {
    /// The scheme and the host in lower case, with the port unless it is the scheme's default.
    pub(crate) origin: String,
    /// The path, without a trailing slash.
    pub(crate) path: String,
}

impl WebAddress {
    /// Returns `None` for another scheme, and for a URL with a user, a wildcard or a query.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let uri: http::Uri = text.trim().parse().ok()?;
        let scheme = uri.scheme_str()?;
        let default_port = match scheme {
            "http" => ":80",
            "https" => ":443",
            _ => return None,
        };
        let authority = uri.authority()?.as_str().to_lowercase();
        let origin = format!("{scheme}://{}", authority.trim_end_matches(default_port));
        if uri.query().is_some() || origin.contains(['@', '*']) {
            return None;
        }
        Some(Self { origin, path: uri.path().trim_end_matches('/').into() })
    }
}
