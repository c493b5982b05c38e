//! The link that admits guests: an address that they can reach, and a stored secret.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use rps_client::{Code, Error, random_bytes};
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::terminal::output;

const SECRET_BYTES: usize = 16;

#[derive(Serialize, Deserialize)]
struct LinkFile {
    /// In hex.
    secret: String,
}

impl JsonFile for LinkFile {
    const VERSION: u32 = 1;
    const KIND: &str = "a link for guests";
}

/// The link with the secret that is stored at `path`.
pub(super) fn url(
    path: &Path,
    listener: &TcpListener,
    public_url: Option<String>,
) -> Result<String> {
    let secret = read_or_create_secret(path)?;
    let bound = listener.local_addr()?;
    let base = match public_url {
        Some(url) => url,
        None => format!("http://{}", advertised_address(bound)),
    };
    Ok(format!("{base}/{secret}/"))
}

/// The secret is made only once, so that a link stays valid across restarts.
fn read_or_create_secret(path: &Path) -> Result<String> {
    if !path.exists() {
        let secret = const_hex::encode(random_bytes::<SECRET_BYTES>()?);
        json_file::write(path, &LinkFile { secret })?;
    }
    let LinkFile { secret } = json_file::read(path)?;
    let is_valid = const_hex::decode(&secret).is_ok_and(|bytes| bytes.len() == SECRET_BYTES);
    if !is_valid {
        let message = format!("{} holds no secret: remove it for a new link", path.display());
        return Err(Error::new(Code::Unreadable, message));
    }
    Ok(secret)
}

/// The address at which others reach a listener. If it listens on all interfaces, this picks one.
fn advertised_address(bound: SocketAddr) -> SocketAddr {
    if bound.ip().is_loopback() {
        output::warn(
            "only this machine can open the guests' link: for others, give --guests 0.0.0.0:7171, or --public-url behind a proxy",
        );
    }
    if !bound.ip().is_unspecified() {
        return bound;
    }
    // If the interfaces cannot be listed, the link falls back to loopback.
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let addresses =
        interfaces.iter().filter(|interface| interface.is_oper_up()).map(if_addrs::Interface::ip);
    SocketAddr::new(most_reachable(addresses), bound.port())
}

/// The address that a device nearby is likeliest to reach, or loopback if none is usable.
fn most_reachable(addresses: impl Iterator<Item = IpAddr>) -> IpAddr {
    let usable = addresses.filter_map(|address| match address {
        IpAddr::V4(address) if !address.is_loopback() && !address.is_link_local() => Some(address),
        _ => None,
    });
    usable.min_by_key(rank).unwrap_or(Ipv4Addr::LOCALHOST).into()
}

/// Lower is better. Homes and schools use 192.168 and 10, while the remaining private range,
/// 172.16, is more often a container's bridge.
fn rank(address: &Ipv4Addr) -> u8 {
    match address.octets() {
        [192, 168, ..] => 0,
        [10, ..] => 1,
        _ if !address.is_private() => 2,
        _ => 3,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_names_the_address_that_a_phone_nearby_can_reach() {
        let best =
            |list: &str| most_reachable(list.split(' ').map(|ip| ip.parse().unwrap())).to_string();
        assert_eq!(best("127.0.0.1 ::1 172.17.0.1 10.8.0.2 192.168.1.20"), "192.168.1.20");
        assert_eq!(best("169.254.3.4 172.17.0.1 203.0.113.9"), "203.0.113.9");
        assert_eq!(best("127.0.0.1 172.20.10.2"), "172.20.10.2");
        assert_eq!(best("::1"), "127.0.0.1");
    }
}
