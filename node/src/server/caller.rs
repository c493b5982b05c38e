//! Finding the network address that a request's rate limits apply to.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};

use axum::http::HeaderMap;

/// Keeps the first 64 bits of an IPv6 address.
const IPV6_PREFIX_MASK: u128 = u128::MAX << 64;

/// An IPv4 address, or an IPv6 /64, since one machine can take any address in its /64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Caller(IpAddr);

impl Caller {
    /// The caller behind a request that came from `peer`, who may be a proxy.
    ///
    /// Each proxy appends its own client to `X-Forwarded-For`, and a client can write anything
    /// before that. So the list is read from the end, for as long as each entry's writer is
    /// trusted.
    pub(super) fn identify(peer: IpAddr, headers: &HeaderMap, trusted_proxies: &[IpAddr]) -> Self {
        // The list is split as bytes, since what a client wrote need not be text.
        let hops_from_last = headers
            .get_all("x-forwarded-for")
            .into_iter()
            .rev()
            .flat_map(|header| header.as_bytes().rsplit(|&byte| byte == b','));

        let mut caller = peer.to_canonical();
        for hop in hops_from_last {
            let is_trusted = trusted_proxies.iter().any(|proxy| proxy.to_canonical() == caller);
            if !is_trusted {
                break;
            }
            let Some(address) = parse_hop(hop) else { break };
            caller = address.to_canonical();
        }

        match caller {
            IpAddr::V4(_) => Self(caller),
            IpAddr::V6(address) => {
                Self(Ipv6Addr::from_bits(address.to_bits() & IPV6_PREFIX_MASK).into())
            }
        }
    }
}

/// The address in one entry of `X-Forwarded-For`, which may also have a port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    if let Ok(address) = hop.parse::<IpAddr>() {
        return Some(address);
    }
    let with_port: SocketAddr = hop.parse().ok()?;
    Some(with_port.ip())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_trusted_proxy_wrote_is_believed() {
        let ip = |text: &str| text.parse::<IpAddr>().unwrap();
        let cases: [(&str, &[&str], &str); 10] = [
            ("192.0.2.9", &["192.0.2.1"], "192.0.2.9"),
            ("10.0.0.1", &[], "10.0.0.1"),
            ("10.0.0.1", &["192.0.2.66, 192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66", "192.0.2.1"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66,192.0.2.1 , 10.0.0.2"], "192.0.2.1"),
            ("10.0.0.1", &["192.0.2.66, unknown"], "10.0.0.1"),
            ("10.0.0.1", &["é, 192.0.2.1"], "192.0.2.1"),
            ("::ffff:10.0.0.1", &["192.0.2.1:5000"], "192.0.2.1"),
            ("10.0.0.1", &["[2001:db8::7]:5000"], "2001:db8::"),
            ("2001:db8:0:1:2:3:4:5", &[], "2001:db8:0:1::"),
        ];
        for (peer, lists, caller) in cases {
            let header = |list: &&str| {
                ("x-forwarded-for".parse().unwrap(), list.as_bytes().try_into().unwrap())
            };
            let headers: HeaderMap = lists.iter().map(header).collect();
            let found = Caller::identify(ip(peer), &headers, &[ip("10.0.0.1"), ip("10.0.0.2")]);
            assert_eq!(found, Caller(ip(caller)), "{peer} {lists:?}");
        }
    }
}
