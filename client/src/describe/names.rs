//! What each account is called.

use std::collections::BTreeMap;

use rps_contract::Address;

use super::shorten;

/// What a player calls their own computer opponent.
const OWN_COMPUTER: &str = "computer";

/// What to call each account. One with no name is shown as its shortened address.
#[derive(Clone, Debug, Default)]
pub struct Names {
    by_address: BTreeMap<Address, String>,
    /// The player whom each computer opponent plays.
    computer_owners: BTreeMap<Address, Address>,
}

impl FromIterator<(Address, String)> for Names {
    fn from_iter<I: IntoIterator<Item = (Address, String)>>(names: I) -> Self {
        Self { by_address: names.into_iter().collect(), computer_owners: BTreeMap::new() }
    }
}

impl Names {
    /// Names an account, in place of any name that it has.
    pub fn add(&mut self, address: Address, name: String) {
        self.by_address.insert(address, name);
    }

    /// Names a player, and names their computer opponent after them.
    pub fn add_player(&mut self, address: Address, name: String, computer: Address) {
        self.add(computer, format!("{name}'s {OWN_COMPUTER}"));
        self.add(address, name);
        self.computer_owners.insert(computer, address);
    }

    /// The names as `viewer` sees them: their own computer is just `computer`, unless an account
    /// has that name. `None` is someone who only watches.
    #[must_use]
    pub fn seen_by(mut self, viewer: Option<Address>) -> Self {
        let own_computer = viewer.and_then(|viewer| self.computer_of(viewer));
        let is_taken = self.all().any(|(_, name)| name.eq_ignore_ascii_case(OWN_COMPUTER));
        if let Some(computer) = own_computer
            && !is_taken
        {
            self.add(computer, OWN_COMPUTER.into());
        }
        self
    }

    /// The same accounts, with each name passed through `change`.
    #[must_use]
    pub fn map(mut self, change: impl Fn(&str) -> String) -> Self {
        for name in self.by_address.values_mut() {
            *name = change(name);
        }
        self
    }

    /// The name of `address`, if it has one.
    pub fn name(&self, address: &Address) -> Option<&str> {
        self.by_address.get(address).map(String::as_str)
    }

    /// The name of `address`, or its short form.
    pub fn of(&self, address: &Address) -> String {
        self.name(address).map_or_else(|| shorten(address), str::to_owned)
    }

    /// The account with this name.
    pub fn find(&self, name: &str) -> Option<Address> {
        self.all().find(|(_, known)| *known == name).map(|(address, _)| address)
    }

    /// Every account that has a name.
    pub fn all(&self) -> impl Iterator<Item = (Address, &str)> {
        self.by_address.iter().map(|(address, name)| (*address, name.as_str()))
    }

    /// The player whom `address` plays, if it is a computer opponent.
    pub fn owner_of_computer(&self, address: &Address) -> Option<Address> {
        self.computer_owners.get(address).copied()
    }

    fn computer_of(&self, player: Address) -> Option<Address> {
        let (computer, _) = self.computer_owners.iter().find(|(_, owner)| **owner == player)?;
        Some(*computer)
    }
}
