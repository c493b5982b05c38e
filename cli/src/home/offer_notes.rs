//! What the ledger cannot say of a key's games: which were offered through the page, and which
//! strategy the computer plays in each.

use std::fs::File;
use std::path::{Path, PathBuf};

use rps_contract::{Address, GameId, Hash};
use rps_simulator::Strategy;
use serde::{Deserialize, Serialize};

use crate::home::stored::{self, Stored};
use crate::terminal::output;

const KEPT: usize = 500;

#[derive(Default, Serialize, Deserialize)]
struct Offers {
    offers: Vec<Offer>,
}

impl Stored for Offers {
    const VERSION: u32 = 1;
    const KIND: &str = "the page's notes";
}

/// Written down before it is sent, since its reply may never come.
#[derive(Serialize, Deserialize)]
struct Offer {
    /// How many games there were before it.
    after: u64,
    /// Its game, once that is known.
    game: Option<GameId>,
    strategy: Option<String>,
}

pub(crate) struct Notes {
    /// `None` if another `ui` keeps this key's notes, or none can be kept.
    file: Option<(PathBuf, Option<File>)>,
    offers: Offers,
}

impl Notes {
    /// Only one process ever plays for a guest, so theirs `is_shared` with none and needs no lock.
    pub(crate) fn open(home: &Path, chain_id: Hash, player: Address, is_shared: bool) -> Self {
        let path = home.join("ui").join(format!(
            "{:.16}-{:.18}.json",
            chain_id.to_string(),
            player.to_string()
        ));
        let opened = || {
            let lock = if is_shared { stored::claim(&path.with_extension("lock"))? } else { None };
            if is_shared && lock.is_none() {
                return Ok((None, Offers::default()));
            }
            stored::read_if_there(&path)
                .map(|offers| (Some((path.clone(), lock)), offers.unwrap_or_default()))
        };
        let (file, offers) = opened().unwrap_or_else(|why| {
            output::warn(&format!("offers and strategies will be forgotten at a restart: {why}"));
            Default::default()
        });
        Self { file, offers }
    }

    pub(crate) fn begin(&mut self, games_so_far: u64, strategy: Option<Strategy>) {
        let offers = &mut self.offers.offers;
        offers.drain(..offers.len().saturating_sub(KEPT - 1));
        offers.push(Offer {
            after: games_so_far,
            game: None,
            strategy: strategy.map(|how| how.to_string()),
        });
        self.save();
    }

    /// The offer that was begun last made this game, or none.
    pub(crate) fn settle(&mut self, game: Option<GameId>) {
        let last = self.offers.offers.pop();
        self.offers
            .offers
            .extend(last.filter(|_| game.is_some()).map(|offer| Offer { game, ..offer }));
        self.save();
    }

    /// Forgets offers that were in doubt, once any that landed has been dealt with.
    pub(crate) fn end_doubts(&mut self) {
        if self.has_doubts() {
            self.offers.offers.retain(|offer| offer.game.is_some());
            self.save();
        }
    }

    pub(crate) fn has_doubts(&self) -> bool {
        self.offers.offers.iter().any(|offer| offer.game.is_none())
    }

    /// The offers made since there were so many games.
    pub(crate) fn made_after(&self, games: u64) -> impl Iterator<Item = GameId> {
        let to_people = self.offers.offers.iter().filter(|offer| offer.strategy.is_none());
        to_people.filter_map(|offer| offer.game).filter(move |game| game.0 > games)
    }

    /// Whether this game of the key's was, or may have been, offered through the page.
    pub(crate) fn is_ours(&self, game: GameId) -> bool {
        self.offers
            .offers
            .iter()
            .any(|offer| offer.game.map_or(offer.after < game.0, |known| known == game))
    }

    pub(crate) fn strategy_in(&self, game: GameId) -> Option<Strategy> {
        self.offers
            .offers
            .iter()
            .rfind(|offer| offer.game == Some(game))?
            .strategy
            .as_ref()?
            .parse()
            .ok()
    }

    fn save(&self) {
        if let Some(Err(why)) =
            self.file.as_ref().map(|(path, _)| stored::write(path, &self.offers))
        {
            output::warn(&why.to_string());
        }
    }
}
