//! Who is calling.

use std::convert::Infallible;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;

use super::Shared;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Caller(IpAddr);

impl Caller {
    /// Each proxy adds whoever called it to the end of `X-Forwarded-For`, and a client can write
    /// anything before that. So it is read from the end, for as long as its writer is trusted.
    fn of(peer: IpAddr, headers: &HeaderMap, trusted: &[IpAddr]) -> Self {
        let lists = headers.get_all("x-forwarded-for").into_iter().rev();
        let mut hops = lists.flat_map(|list| list.to_str().unwrap_or_default().rsplit(','));
        let mut caller = peer.to_canonical();
        while trusted.iter().any(|proxy| proxy.to_canonical() == caller)
            && let Some(hop) = hops.next().and_then(address)
        {
            caller = hop.to_canonical();
        }
        Self(match caller {
            // One machine can take any address in its /64.
            IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
            IpAddr::V4(_) => caller,
        })
    }
}

fn address(hop: &str) -> Option<IpAddr> {
    let with_port = || hop.trim().parse().ok().map(|address: SocketAddr| address.ip());
    hop.trim().parse().ok().or_else(with_port)
}

impl FromRequestParts<Arc<Shared>> for Caller {
    type Rejection = Infallible;

    async fn from_request_parts(parts: &mut Parts, node: &Arc<Shared>) -> Result<Self, Infallible> {
        let peer = parts.extensions.get().copied().unwrap_or(Ipv6Addr::UNSPECIFIED.into());
        Ok(Self::of(peer, &parts.headers, &node.trusted_proxies))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_trusted_proxy_wrote_is_believed() {
        let ip = |text: &str| text.parse::<IpAddr>().unwrap();
        let cases: [(&str, &[&str], &str); 9] = [
            ("192.0.2.9", &["192.0.2.1"], "192.0.2.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.66, 192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66", "192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66,192.0.2.1 , 10.0.0.2"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66, unknown"], "10.0.0.1"),
            ("::ffff:10.0.0.1", &["192.0.2.1:5000"], "192.0.2.1"),
            ("10.0.0.1", &["[2001:db8::7]:5000"], "2001:db8::"),
            ("2001:db8:0:1:2:3:4:5", &[], "2001:db8:0:1::"),
        ];
        for (peer, lists, caller) in cases {
            let line = |list: &&str| ("x-forwarded-for".parse().unwrap(), list.parse().unwrap());
            let headers: HeaderMap = lists.iter().map(line).collect();
            let found = Caller::of(ip(peer), &headers, &[ip("10.0.0.1"), ip("10.0.0.2")]);
            assert_eq!(found, Caller(ip(caller)), "{peer} {lists:?}");
        }
    }
}
