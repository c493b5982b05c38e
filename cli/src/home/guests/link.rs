//! The link that lets guests in.

use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::Path;

use rps_client::{Code, Error};
use serde::{Deserialize, Serialize};

use super::FOLDER;
use crate::Result;
use crate::home::stored::{self, Stored};
use crate::system::random::random_bytes;
use crate::terminal::output;

pub(crate) const FILE: &str = "link.json";

#[derive(Serialize, Deserialize)]
struct Link {
    secret: String,
}

impl Stored for Link {
    const VERSION: u32 = 1;
    const KIND: &str = "a link for guests";
}

/// Its secret is made once, and kept.
pub(crate) fn of(home: &Path, door: &TcpListener, public_url: Option<String>) -> Result<String> {
    let path = home.join(FOLDER).join(FILE);
    if !path.exists() {
        stored::write(&path, &Link { secret: const_hex::encode(random_bytes::<16>()?) })?;
    }
    let Link { secret } = stored::read(&path)?;
    if !const_hex::decode(&secret).is_ok_and(|bytes| bytes.len() == 16) {
        return Err(Error::new(
            Code::Unreadable,
            format!("{} holds no secret: remove it for a new link", path.display()),
        ));
    }
    let listening = door.local_addr()?;
    Ok(format!(
        "{}/{secret}/",
        public_url.unwrap_or_else(|| format!("http://{}", as_others_see(listening)))
    ))
}

fn as_others_see(listening: SocketAddr) -> SocketAddr {
    if listening.ip().is_loopback() {
        output::warn(
            "only this machine can open the guests' link: for others, give --guests 0.0.0.0:7171, or --public-url behind a proxy",
        );
    }
    if !listening.ip().is_unspecified() {
        return listening;
    }
    let interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    let own =
        interfaces.iter().filter(|interface| interface.is_oper_up()).map(if_addrs::Interface::ip);
    SocketAddr::new(likeliest(own), listening.port())
}

/// Homes and schools use 192.168 and 10, while 172.16 is more often a container's bridge.
fn likeliest(addresses: impl Iterator<Item = IpAddr>) -> IpAddr {
    let rank = |address: &IpAddr| match address {
        IpAddr::V4(address) if !address.is_loopback() && !address.is_link_local() => {
            match address.octets() {
                [192, 168, ..] => Some(0),
                [10, ..] => Some(1),
                _ => Some(2 + u8::from(address.is_private())),
            }
        }
        _ => None,
    };
    addresses
        .filter(|address| rank(address).is_some())
        .min_by_key(rank)
        .unwrap_or(Ipv4Addr::LOCALHOST.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_link_names_the_address_that_a_phone_nearby_can_reach() {
        let best =
            |list: &str| likeliest(list.split(' ').map(|ip| ip.parse().unwrap())).to_string();
        assert_eq!(best("127.0.0.1 ::1 172.17.0.1 10.8.0.2 192.168.1.20"), "192.168.1.20");
        assert_eq!(best("169.254.3.4 172.17.0.1 203.0.113.9"), "203.0.113.9");
        assert_eq!(best("127.0.0.1 172.20.10.2"), "172.20.10.2");
        assert_eq!(best("::1"), "127.0.0.1");
    }
}
