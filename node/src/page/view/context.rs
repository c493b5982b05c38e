//! The data that every screen shows around its content, and the screens' access to the ledger.

use std::cell::{Cell, OnceCell};

use rps_client::describe::Names;
use rps_client::reports::{GameSummary, Status};
use rps_client::{Clock, Error, GameFilter, Ledger, Paging};
use rps_contract::{Address, Amount, PhaseName};

use crate::page::shared::monitor::LastStatus;
use crate::page::shared::pending::ActionBanner;
use crate::page::shared::request::PageRequest;

/// How many of the player's games are loaded, and how many of the newest offers are searched for
/// challenges to the player.
const MAX_GAMES_LOADED: u32 = 100;

/// The state of the site while one screen is rendered. Templates know it as `ctx`.
pub(crate) struct RenderContext<'a> {
    pub(super) request: &'a PageRequest,
    /// What every link starts with.
    pub(super) base: String,
    pub(super) names: Names,
    /// Once this is set, this screen reads nothing more from the ledger.
    outage: OnceCell<Error>,
    /// `None` only on the error screen that says that the ledger cannot be read.
    pub(super) status: Option<Status>,
    /// `None` if the visitor only watches, or if their account could not be read.
    pub(super) me: Option<OwnAccount>,
    /// The player's unfinished games.
    pub(super) my_games: Vec<GameSummary>,
    /// The offers that only this player can take, and has not declined.
    pub(super) challenges: Vec<GameSummary>,
    pub(super) banners: Vec<ActionBanner>,
    /// Whether a template has shown the returned form's error.
    pub(super) is_error_shown: Cell<bool>,
}

/// The account that the visitor plays with.
#[derive(Clone, Copy)]
pub(super) struct OwnAccount {
    pub(super) address: Address,
    pub(super) balance: Amount,
}

/// What is read about the player for every screen, and cached as one value.
#[derive(Clone)]
struct PlayerOverview {
    balance: Amount,
    live_games: Vec<GameSummary>,
    challenges: Vec<GameSummary>,
}

impl<'a> RenderContext<'a> {
    /// A context with nothing from the ledger yet, which is enough for the error screen.
    pub(super) fn new(request: &'a PageRequest) -> Self {
        let session = request.visitor.session.as_ref();
        Self {
            request,
            base: request.base(),
            names: request.site.names_for(request.visitor.address()),
            outage: request.site.outage().map_or_else(OnceCell::new, OnceCell::from),
            status: None,
            me: None,
            my_games: Vec::new(),
            challenges: Vec::new(),
            banners: session.map_or_else(Vec::new, |session| session.banners()),
            is_error_shown: Cell::new(false),
        }
    }

    /// Reads the status, and then the player's account and games. On an error, what has already
    /// been read is kept for the error screen.
    pub(super) fn load(&mut self) -> Result<(), Error> {
        self.status = Some(self.read_status()?);
        let Some(session) = &self.request.visitor.session else { return Ok(()) };
        let address = session.player.address();
        let overview = self
            .read_or_cached(format!("player {address}"), |ledger| read_player(ledger, address))?;
        self.me = Some(OwnAccount { address, balance: overview.balance });
        self.my_games = overview.live_games;
        self.challenges = overview.challenges;
        self.challenges.retain(|offer| !self.request.site.is_declined(offer.game));
        Ok(())
    }

    /// The current status or, if that cannot be read, the last that the monitor saw.
    fn read_status(&self) -> Result<Status, Error> {
        let error = match self.read(|ledger| ledger.status()) {
            Ok(status) => return Ok(status),
            Err(error) => error,
        };
        let LastStatus { mut status, age } = self.request.site.last_status().ok_or(error)?;
        // The ledger's clock may well have run on, so a countdown must not promise that time.
        if is_running(status.clock) {
            status.time_ms = status.time_ms.saturating_add(age.as_millis() as u64);
        }
        Ok(status)
    }

    /// Reads from the ledger. In an outage it fails at once, without calling `read`.
    pub(super) fn read<T>(
        &self,
        read: impl FnOnce(&dyn Ledger) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(error) = self.outage.get() {
            return Err(error.clone());
        }
        read(&*self.request.site.ledger).inspect_err(|error| {
            if error.is_unavailable() {
                self.outage.get_or_init(|| error.clone());
            }
        })
    }

    /// Reads something that a player needs even in an outage, when it returns what was last read
    /// under `cache_key`.
    pub(super) fn read_or_cached<T: Clone + Send + Sync + 'static>(
        &self,
        cache_key: String,
        read: impl FnOnce(&dyn Ledger) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let Some(monitor) = &self.request.site.monitor else { return self.read(read) };
        match self.read(read) {
            Ok(value) => {
                monitor.cache_read(cache_key, value.clone());
                Ok(value)
            }
            Err(error) if error.is_unavailable() => monitor.cached_read(&cache_key).ok_or(error),
            Err(error) => Err(error),
        }
    }

    /// Whether a move could not land now, because the ledger is unreachable or reports trouble.
    pub(super) fn is_stalled(&self) -> bool {
        self.outage.get().is_some()
            || self.status.as_ref().is_none_or(|status| status.trouble.is_some())
    }
}

/// Whether time passes by itself on this clock.
pub(super) fn is_running(clock: Clock) -> bool {
    !matches!(clock, Clock::Manual | Clock::Stopped)
}

fn read_player(ledger: &dyn Ledger, address: Address) -> Result<PlayerOverview, Error> {
    let paging = Paging::first(MAX_GAMES_LOADED);
    let mut challenges = ledger.games(&GameFilter::in_phase(PhaseName::Waiting), paging)?.games;
    challenges.retain(|offer| offer.invited == Some(address) && offer.is_open_to(address));
    let balance = ledger.account(address)?.balance;
    let live_games = ledger.games(&GameFilter::live_games_of(address), paging)?.games;
    Ok(PlayerOverview { balance, live_games, challenges })
}
