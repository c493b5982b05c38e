//! Who is meant by a name or an address, who acts, and with which key.

use rps_client::describe::Names;
use rps_client::{Code, Error, Paging, Shortened};
use rps_contract::Address;
use rps_simulator::{Key, league, values};

use super::{Session, variable};
use crate::Result;
use crate::home::keys::KeyFile;

impl Session {
    /// The names of this home's keys, of the computer that each can play, of the faucet, and of a
    /// league's bots.
    pub(crate) fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let both = |(name, file): (String, KeyFile)| {
                [(file.computer, "computer".into()), (file.address(), name)]
            };
            let faucet = self.ledger.get().and_then(|ledger| ledger.status().ok()?.faucet);
            let faucet = faucet.map(|address| (address, "faucet".into()));
            let keys = self.keys.readable().into_iter().flat_map(both);
            faucet.into_iter().chain(keys).chain(self.bots_of_the_log()).collect()
        })
    }

    /// A bot names itself with a room, which counts only if the key of that name owns it. Anyone can
    /// derive such a key, so on a ledger that is in use it would let a stranger pass for a friend.
    fn bots_of_the_log(&self) -> Vec<(Address, String)> {
        let ledger = self.options.log.as_ref().and_then(|_| self.ledger().ok());
        let rooms = ledger.and_then(|ledger| ledger.rooms(Paging::LARGEST).ok());
        let rooms = rooms.into_iter().flat_map(|list| list.rooms);
        let named = rooms.filter(|room| league::key(&room.name).address() == room.owner);
        named.map(|room| (room.owner, room.name)).collect()
    }

    /// The name or address given for who signs.
    pub(crate) fn chosen_signer(&self) -> Option<String> {
        self.options.signer.clone().or_else(|| variable("RPS_ACCOUNT"))
    }

    /// Who a transaction is from. Unless it is to be signed here, that may be anyone.
    pub(crate) fn actor(&self) -> Result<Address> {
        // A home with no ledger is told that, before anything about its keys.
        self.ledger()?;
        let needs_key =
            !self.options.dry_run && !self.options.unsigned && self.options.log.is_none();
        if let Some(chosen) = self.chosen_signer() {
            let address = self.account(Some(&chosen))?;
            return if needs_key {
                self.name_of_key(address).map(|_| address)
            } else {
                Ok(address)
            };
        }
        match &self.keys.names()?[..] {
            [only] => Ok(self.keys.file(only)?.address()),
            [] if !needs_key => {
                Err(Error::new(Code::NoKey, "this home has no key: say who with --as ADDRESS"))
            }
            [] => Err(Error::new(
                Code::NoKey,
                "this home has no key: make one with `rps key new NAME`",
            )),
            several => Err(Error::new(
                Code::WhichKey,
                format!("say who with --as NAME: this home has {}", several.join(", ")),
            )),
        }
    }

    /// The actor's key.
    pub(crate) fn signer(&self) -> Result<Key> {
        self.key(self.actor()?)
    }

    /// The key of an address, unlocked if need be.
    pub(crate) fn key(&self, address: Address) -> Result<Key> {
        self.keys.at_hand(address).map_or_else(|| self.keys.get(&self.name_of_key(address)?), Ok)
    }

    pub(crate) fn has_key(&self, address: Address) -> bool {
        self.name_of_key(address).is_ok()
    }

    fn name_of_key(&self, address: Address) -> Result<String> {
        // The one that was named comes first, since a key may be here twice, and locked only once.
        let named = self
            .chosen_signer()
            .filter(|name| self.keys.file(name).is_ok_and(|file| file.address() == address));
        let any = || {
            self.keys
                .readable()
                .into_iter()
                .find(|(_, file)| file.address() == address)
                .map(|(name, _)| name)
        };
        // What was typed is not repeated, since a secret reads as an address too.
        let why = "no key in this home has that address: name one that `rps key list` shows, or \
                   add --unsigned to sign elsewhere";
        named.or_else(any).ok_or_else(|| Error::new(Code::NoSuchKey, why))
    }

    /// The starts of every address that [`Self::account`] could find `text` to be, without a ledger.
    pub(crate) fn might_mean(&self, text: Option<&str>) -> Vec<Vec<u8>> {
        let text = text
            .map(str::to_owned)
            .or_else(|| self.chosen_signer())
            .or_else(|| self.keys.names().ok()?.pop())
            .unwrap_or_default();
        let whole = [
            values::address(&text).ok(),
            self.keys.file(&text).ok().map(|file| file.address()),
            Some(league::key(&text).address()),
        ];
        let short = Shortened::parse(&text).map(|short| short.start().into());
        whole.into_iter().flatten().map(|address| address.0.into()).chain(short).collect()
    }

    /// A key's name or an address. With neither, the signer.
    pub(crate) fn account(&self, text: Option<&str>) -> Result<Address> {
        let Some(text) = text else { return self.actor() };
        self.ledger()?;
        if let Some((bot, _)) = self.bots_of_the_log().into_iter().find(|(_, name)| name == text) {
            return Ok(bot);
        }
        let looks_like_address = !self.keys.has(text)
            && (text.len() > 32 || text.starts_with("0x") || text.contains(':'));
        let unknown = || {
            let why = "that address is shortened, and names no account here: write it in full";
            Error::new(Code::BadAddress, why)
        };
        if let Some(short) = Shortened::parse(text) {
            return short.account(&**self.ledger()?, self.names())?.ok_or_else(unknown);
        }
        match values::address(text) {
            Ok(address) => Ok(address),
            Err(_) if text.contains('…') || text.contains("...") => Err(unknown()),
            Err(why) if looks_like_address => {
                Err(Error::new(Code::BadAddress, format!("bad address: {why}")))
            }
            Err(_) => Ok(self.keys.file(text)?.address()),
        }
    }

    /// The name of the key for `address`, if this home has it.
    pub(crate) fn key_name(&self, address: &Address) -> Option<String> {
        Some(self.names().of(address)).filter(|name| self.keys.has(name))
    }
}
