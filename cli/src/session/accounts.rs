//! Which account a name or an address means, which account acts, and with which key.

use rps_client::describe::Names;
use rps_client::{Code, Error, Paging, Shortened};
use rps_contract::Address;
use rps_simulator::{Key, league, values};

use super::{Session, non_empty_env};
use crate::Result;
use crate::home::guests::nickname::GUEST_MARK;
use crate::home::guests::{Guest, GuestStore};
use crate::home::keys::{MAX_NAME_CHARS, NamedKey, computer_key};

impl Session {
    /// [`Self::all_names`], as the account that acts sees them.
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let names = self.all_names();
            let viewer = match self.chosen_signer() {
                Some(chosen) => names.find(&chosen),
                None => self.only_key_address(),
            };
            names.seen_by(viewer)
        })
    }

    fn only_key_address(&self) -> Option<Address> {
        match &self.keys.readable()[..] {
            [only] => Some(only.file.address()),
            _ => None,
        }
    }

    /// The names of this home's keys and guests, of the computer that each can play, of the faucet,
    /// and of a league's bots. The faucet is named only if the ledger is open.
    pub(crate) fn all_names(&self) -> Names {
        let mut names = Names::default();
        if let Some(ledger) = self.ledger.get()
            && let Ok(status) = ledger.status()
            && let Some(faucet) = status.faucet
        {
            let name = if self.keys.contains("faucet") { "the faucet" } else { "faucet" };
            names.add(faucet, name.into());
        }
        for guest in self.guests() {
            names.add_player(
                guest.key.address(),
                guest.name.clone(),
                computer_key(&guest.key).address(),
            );
        }
        for NamedKey { name, file } in self.keys.readable() {
            names.add_player(file.address(), name, file.computer_address);
        }
        for (address, name) in self.league_bots() {
            names.add(address, name);
        }
        names
    }

    /// The guests of this home. One that cannot be read must not stop commands that do not need it.
    fn guests(&self) -> &[Guest] {
        self.guests.get_or_init(|| {
            let key_names = self.keys.names().unwrap_or_default();
            let guests = GuestStore::new(&self.home).read_all(&key_names).unwrap_or_default();
            guests.into_iter().flatten().collect()
        })
    }

    /// What a guest is called, if their nickname looks like this key's name.
    pub(crate) fn guest_displaced_by(&self, key_name: &str) -> Option<String> {
        let guests = GuestStore::new(&self.home).read_all(&[key_name.into()]).ok()?;
        guests.into_iter().flatten().map(|guest| guest.name).find(|name| name.ends_with(GUEST_MARK))
    }

    /// The guest with this nickname, in any case, unless the text also names a key or an address.
    fn find_guest(&self, nickname: &str) -> Option<Address> {
        if self.keys.contains(nickname) || Shortened::parse(nickname).is_some() {
            return None;
        }
        let wanted = nickname.trim().to_lowercase();
        let guest = self.guests().iter().find(|guest| guest.name.to_lowercase() == wanted)?;
        Some(guest.key.address())
    }

    /// The address and name of each bot in a league's `--log`.
    ///
    /// A bot declares its name with a room, which counts only if its owner is the key derived from
    /// that name. Anyone can derive such a key, so on a live ledger this would let a stranger pass
    /// for a friend. It therefore applies only to a log.
    pub(crate) fn league_bots(&self) -> Vec<(Address, String)> {
        if self.options.log.is_none() {
            return Vec::new();
        }
        let Ok(ledger) = self.ledger() else { return Vec::new() };
        let Ok(list) = ledger.rooms(Paging::LARGEST) else { return Vec::new() };
        list.rooms
            .into_iter()
            .filter(|room| league::player_key(&room.name).address() == room.owner)
            .map(|room| (room.owner, room.name))
            .collect()
    }

    /// The name or address in `--as`, or else in `RPS_ACCOUNT`.
    pub(crate) fn chosen_signer(&self) -> Option<String> {
        self.options.signer.clone().or_else(|| non_empty_env("RPS_ACCOUNT"))
    }

    /// The account that a transaction is from: the chosen one, or else the home's only key. It may
    /// be any account if nothing is to be signed here.
    pub(crate) fn acting_account(&self) -> Result<Address> {
        // A missing ledger is reported before any problem with keys.
        self.ledger()?;
        let needs_key =
            !self.options.dry_run && !self.options.unsigned && self.options.log.is_none();
        if let Some(chosen) = self.chosen_signer() {
            let address = self.resolve_account(Some(&chosen))?;
            if needs_key {
                self.find_key_name(address)?;
            }
            return Ok(address);
        }
        match self.keys.names()?.as_slice() {
            [only] => Ok(self.keys.read_file(only)?.address()),
            [] => {
                let message = if needs_key {
                    "this home has no key: make one with `rps key new NAME`"
                } else {
                    "this home has no key: say who with --as ADDRESS"
                };
                Err(Error::new(Code::NoKey, message))
            }
            several => {
                let message =
                    format!("say who with --as NAME: this home has {}", several.join(", "));
                Err(Error::new(Code::WhichKey, message))
            }
        }
    }

    /// The secret key of [`Self::acting_account`].
    pub(crate) fn acting_key(&self) -> Result<Key> {
        self.secret_key(self.acting_account()?)
    }

    /// The secret key of an address. If it is encrypted, this may ask for its passphrase.
    pub(crate) fn secret_key(&self, address: Address) -> Result<Key> {
        if let Some(key) = self.keys.cached(address) {
            return Ok(key);
        }
        let name = self.find_key_name(address)?;
        self.keys.unlock(&name)
    }

    /// Whether this home has a key file for `address`.
    pub(crate) fn has_key(&self, address: Address) -> bool {
        self.find_key_name(address).is_ok()
    }

    /// The name under which `address` is shown, if that is the name of a key in this home.
    pub(crate) fn key_name(&self, address: &Address) -> Option<String> {
        let name = self.names().of(address);
        self.keys.contains(&name).then_some(name)
    }

    /// The name of the key file to sign with for `address`.
    fn find_key_name(&self, address: Address) -> Result<String> {
        // The chosen name comes first, since a home may have one key twice, encrypted only once.
        if let Some(name) = self.chosen_signer()
            && self.keys.read_file(&name).is_ok_and(|file| file.address() == address)
        {
            return Ok(name);
        }
        let found = self.keys.readable().into_iter().find(|key| key.file.address() == address);
        if let Some(key) = found {
            return Ok(key.name);
        }
        if let Some(guest) = self.guests().iter().find(|guest| guest.key.address() == address) {
            let message = format!(
                "{} is a guest, and only the page acts for guests: name a key that `rps key list` shows",
                guest.name
            );
            return Err(Error::new(Code::NoSuchKey, message));
        }
        // The address is not repeated, since a secret key typed by mistake also parses as one.
        let message = "no key in this home has that address: name one that `rps key list` shows, or \
                       add --unsigned to sign elsewhere";
        Err(Error::new(Code::NoSuchKey, message))
    }

    /// The account that `text` means: a league's bot, a guest, a shortened or full address, or a
    /// key's name. `None` means [`Self::acting_account`].
    pub(crate) fn resolve_account(&self, text: Option<&str>) -> Result<Address> {
        let Some(text) = text else { return self.acting_account() };
        let ledger = self.ledger()?;
        if let Some((address, _)) = self.league_bots().into_iter().find(|(_, name)| name == text) {
            return Ok(address);
        }
        if let Some(address) = self.find_guest(text) {
            return Ok(address);
        }
        if let Some(shortened) = Shortened::parse(text) {
            let address = shortened.account(ledger.as_ref(), self.names())?;
            return address.ok_or_else(unknown_shortened_address);
        }
        let parse_error = match values::address(text) {
            Ok(address) => return Ok(address),
            Err(error) => error,
        };
        if text.contains('…') || text.contains("...") {
            return Err(unknown_shortened_address());
        }
        let looks_like_address =
            text.len() > MAX_NAME_CHARS || text.starts_with("0x") || text.contains(':');
        if looks_like_address && !self.keys.contains(text) {
            let message = format!("cannot read the address: {parse_error}");
            return Err(Error::new(Code::BadAddress, message));
        }
        Ok(self.keys.read_file(text)?.address())
    }

    /// A prefix of every address that [`Self::resolve_account`] could return for `text`. It needs
    /// no ledger, so it can choose what to index before a log is opened.
    pub(crate) fn possible_address_prefixes(&self, text: Option<&str>) -> Vec<Vec<u8>> {
        // With no account to name, that fails later, and the prefixes do not matter.
        let text = text
            .map(str::to_owned)
            .or_else(|| self.chosen_signer())
            .or_else(|| self.keys.names().ok()?.pop())
            .unwrap_or_default();
        let mut prefixes = Vec::new();
        if let Ok(address) = values::address(&text) {
            prefixes.push(address.0.into());
        }
        if let Ok(file) = self.keys.read_file(&text) {
            prefixes.push(file.address().0.into());
        }
        if let Some(address) = self.find_guest(&text) {
            prefixes.push(address.0.into());
        }
        prefixes.push(league::player_key(&text).address().0.into());
        if let Some(shortened) = Shortened::parse(&text) {
            prefixes.push(shortened.start().into());
        }
        prefixes
    }
}

fn unknown_shortened_address() -> Error {
    let message = "that address is shortened, and names no account here: write it in full";
    Error::new(Code::BadAddress, message)
}
