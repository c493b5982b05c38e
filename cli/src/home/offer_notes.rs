//! The page's notes on one key's games, for what the ledger does not record: which games were
//! offered through the page, and which strategy the computer plays in each. They are in the `ui`
//! folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use rps_client::{Code, Error};
use rps_contract::{Address, GameId, Hash};
use rps_simulator::Strategy;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::home::{lock, page_file};
use crate::terminal::output;

/// With more offers than this, the oldest is forgotten.
const MAX_OFFERS: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct NotesFile {
    offers: Vec<NotedOffer>,
}

impl JsonFile for NotesFile {
    const VERSION: u32 = 1;
    const KIND: &str = "the page's notes";
}

/// An offer is noted before it is sent, since its reply may never come.
#[derive(Serialize, Deserialize)]
struct NotedOffer {
    /// How many games the ledger had before it.
    after: u64,
    /// Its game. While this is `None`, the offer is unconfirmed.
    game: Option<GameId>,
    /// The computer's strategy, if the offer is to the computer.
    strategy: Option<String>,
}

/// Whether several processes may play for a key at once.
#[derive(Clone, Copy)]
pub(crate) enum KeySharing {
    /// They may, so the notes are locked, and a second process is refused.
    Shared,
    /// Only this process plays for the key, so no lock is needed.
    Exclusive,
}

/// The offers that one key has made through the page, on one chain.
#[derive(Default)]
pub(crate) struct OfferNotes {
    /// `None` if the notes are only in memory, because the file is unusable.
    path: Option<PathBuf>,
    _lock: Option<File>,
    content: NotesFile,
}

impl OfferNotes {
    /// Fails if another `ui` plays for the key. If the file cannot be used, this warns and keeps
    /// the notes in memory, so that live games can still be finished.
    pub(crate) fn open(
        home: &Path,
        chain_id: Hash,
        player: Address,
        sharing: KeySharing,
    ) -> Result<Self> {
        let path = page_file(home, chain_id, player, "json");
        let mut notes = Self::default();
        match notes.lock_and_read(path, sharing) {
            Err(error) if error.typed_code() == Code::BeingServed => return Err(error),
            Err(error) => {
                output::warn(&format!(
                    "offers and strategies will be forgotten at a restart: {error}"
                ));
            }
            Ok(()) => {}
        }
        Ok(notes)
    }

    fn lock_and_read(&mut self, path: PathBuf, sharing: KeySharing) -> Result<()> {
        if let KeySharing::Shared = sharing {
            let Some(lock) = lock::try_acquire(&path.with_extension("lock"))? else {
                let message = "another `rps ui` plays for this home's key on this ledger: \
                               use its page, stop it, or give each a key of its own with --as";
                return Err(Error::new(Code::BeingServed, message));
            };
            self._lock = Some(lock);
        }
        self.content = json_file::read_or_default(&path)?;
        self.path = Some(path);
        Ok(())
    }

    /// Notes an offer that is about to be sent to a ledger that has `game_count` games.
    pub(crate) fn add_unconfirmed(&mut self, game_count: u64, strategy: Option<Strategy>) {
        let offers = &mut self.content.offers;
        let excess = offers.len().saturating_sub(MAX_OFFERS - 1);
        offers.drain(..excess);
        offers.push(NotedOffer {
            after: game_count,
            game: None,
            strategy: strategy.map(|strategy| strategy.to_string()),
        });
        self.save();
    }

    /// Notes the game that the last offer created, or forgets that offer if it created none.
    pub(crate) fn resolve_last(&mut self, game: Option<GameId>) {
        let offers = &mut self.content.offers;
        if game.is_none() {
            offers.pop();
        } else if let Some(last) = offers.last_mut() {
            last.game = game;
        }
        self.save();
    }

    /// Forgets unconfirmed offers. Call it only once any of them that landed has been dealt with.
    pub(crate) fn forget_unconfirmed(&mut self) {
        if self.has_unconfirmed() {
            self.content.offers.retain(|offer| offer.game.is_some());
            self.save();
        }
    }

    /// Whether an offer was sent without the ledger saying what became of it.
    pub(crate) fn has_unconfirmed(&self) -> bool {
        self.content.offers.iter().any(|offer| offer.game.is_none())
    }

    /// The latest offer that is not to the computer, among the games after the first `game_count`.
    pub(crate) fn last_offer_to_people_after(&self, game_count: u64) -> Option<GameId> {
        let to_people = self.content.offers.iter().filter(|offer| offer.strategy.is_none());
        to_people.filter_map(|offer| offer.game).rfind(|game| game.0 > game_count)
    }

    /// Whether one of the key's games was, or may have been, offered through the page.
    pub(crate) fn may_have_offered(&self, game: GameId) -> bool {
        self.content.offers.iter().any(|offer| match offer.game {
            Some(confirmed) => confirmed == game,
            None => offer.after < game.0,
        })
    }

    /// The strategy that was chosen for the computer in `game`, which must be one against it.
    pub(crate) fn computer_strategy(&self, game: GameId) -> Option<Strategy> {
        let offers = &self.content.offers;
        let confirmed = offers.iter().rfind(|offer| offer.game == Some(game));
        let unconfirmed =
            || offers.iter().rfind(|offer| offer.game.is_none() && offer.after < game.0);
        let offer = confirmed.or_else(unconfirmed)?;
        offer.strategy.as_ref()?.parse().ok()
    }

    /// A failure is only a warning, since play can go on with the notes in memory.
    fn save(&self) {
        if let Some(path) = &self.path
            && let Err(error) = json_file::write(path, &self.content)
        {
            output::warn(&error.to_string());
        }
    }
}
