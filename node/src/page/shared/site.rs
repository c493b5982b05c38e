//! The state that all visitors share.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use quick_cache::sync::Cache;
use rps_client::describe::Names;
use rps_client::{Error, Ledger};
use rps_contract::{Address, GameId};
use rps_simulator::league::{Standings, StandingsError};

use super::bidi;
use super::guests::{Guests, NewGuest};
use super::monitor::{LastStatus, LedgerMonitor};
use super::player::PagePlayer;

const MAX_DECLINED_GAMES: usize = 10_000;

pub(crate) struct Site {
    pub(crate) ledger: Arc<dyn Ledger>,
    /// Each name has been through [`bidi::isolate`], so it is safe inside a sentence.
    names: Mutex<Names>,
    /// `None` for a node's explorer, which is up exactly when its ledger is.
    pub(crate) monitor: Option<Arc<LedgerMonitor>>,
    pub(crate) host_players: Vec<Arc<dyn PagePlayer>>,
    /// Set if guests are served.
    pub(crate) guests: OnceLock<Arc<Guests>>,
    pub(crate) league: Result<Standings, StandingsError>,
    /// What a command needs after `rps play GAME` to take an offer on this ledger.
    pub(crate) opponent_options: String,
    /// The challenges that were turned down here. The ledger has no record of that.
    pub(crate) declined_games: Cache<GameId, ()>,
}

impl Site {
    /// A site on which nobody plays.
    pub(crate) fn new(ledger: Arc<dyn Ledger>, names: Names) -> Self {
        Self {
            ledger,
            names: Mutex::new(names.map(bidi::isolate)),
            monitor: None,
            host_players: Vec::new(),
            guests: OnceLock::new(),
            league: Err(StandingsError::NotALeague),
            opponent_options: String::new(),
            declined_games: Cache::new(MAX_DECLINED_GAMES),
        }
    }

    /// The names as this player sees them, or as someone who only watches does.
    pub(crate) fn names_for(&self, viewer: Option<Address>) -> Names {
        self.names.lock().clone().seen_by(viewer)
    }

    pub(crate) fn add_guest(&self, guest: &NewGuest) {
        let player = &guest.player;
        let name = bidi::isolate(&guest.name);
        self.names.lock().add_player(player.address(), name, player.computer_address());
    }

    pub(crate) fn owner_of_computer(&self, address: &Address) -> Option<Address> {
        self.names.lock().owner_of_computer(address)
    }

    /// The host's player or the guest who has this account.
    pub(crate) fn player(&self, address: Address) -> Option<Arc<dyn PagePlayer>> {
        match self.host_players.iter().find(|player| player.address() == address) {
            Some(player) => Some(Arc::clone(player)),
            None => self.guests.get()?.registry.find_by_address(address),
        }
    }

    /// Neither the faucet nor anyone's computer opponent answers an offer.
    pub(crate) fn can_be_challenged(&self, address: &Address) -> bool {
        let faucet = self.last_status().and_then(|last| last.status.faucet);
        faucet != Some(*address) && self.owner_of_computer(address).is_none()
    }

    pub(crate) fn is_declined(&self, game: GameId) -> bool {
        self.declined_games.contains_key(&game)
    }

    /// Why the ledger cannot be read, if there is a monitor and it has seen an outage.
    pub(crate) fn outage(&self) -> Option<Error> {
        self.monitor.as_ref()?.outage()
    }

    pub(crate) fn last_status(&self) -> Option<LastStatus> {
        self.monitor.as_ref()?.last_status()
    }
}
