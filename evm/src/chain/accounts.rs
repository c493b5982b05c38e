//! The fixed addresses. Adapters and exported tests name the players', so those never change.

use revm::primitives::{Address, address};
use rps_simulator::target::Account;

pub(crate) const ALICE: Address = address!("00000000000000000000000000000000000A11CE");
pub(crate) const BOB: Address = address!("0000000000000000000000000000000000000B0B");
pub(crate) const CAROL: Address = address!("00000000000000000000000000000000000CA201");
/// The sender in an adapter's `setUp`.
pub(crate) const OWNER: Address = address!("000000000000000000000000000000000000B055");
pub(crate) const ADAPTER: Address = address!("0000000000000000000000000000000000ADA97E");
/// The sender of every transaction, as the EVM's own checks see it.
pub(super) const DRIVER: Address = address!("0000000000000000000000000000000000D217E2");

/// The accounts that send calls, and their names in a story.
pub(crate) const SENDERS: [(Address, &str); 4] =
    [(ALICE, "alice"), (BOB, "bob"), (CAROL, "carol"), (OWNER, "owner")];
/// What each of them starts with.
pub(crate) const STARTING_ETHER: u64 = 1_000_000;

pub(crate) fn address_of(account: Account) -> Address {
    SENDERS[account as usize].0
}

pub(crate) fn name_of(address: Address) -> Option<&'static str> {
    SENDERS.iter().find(|(sender, _)| *sender == address).map(|(_, name)| *name)
}

/// The declaration of a Solidity constant for one of the senders, such as `ALICE`.
pub(crate) fn constant_for(address: Address, name: &str) -> String {
    let digits = format!("{address:X}");
    format!(
        "address constant {} = address(0x{});",
        name.to_uppercase(),
        digits.trim_start_matches('0')
    )
}
