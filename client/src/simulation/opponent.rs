//! The opponent, who sits at the true ledger, dawdles, and claims any timeout at once.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rps_contract::{Action, Amount, GameId, Move, RoomId, Terms};
use rps_simulator::Key;

use super::Dice;
use super::chain::Chain;
use crate::reports::{GameSummary, Progress};
use crate::{Next, moves};

pub(super) const ROOM: RoomId = RoomId(1);

pub(super) struct Rival {
    pub(super) key: Key,
    dice: Dice,
    pub(super) terms: Terms,
    pub(super) uses_room: bool,
    /// When it is yet to offer a game, the latest first.
    offers_at: Vec<Duration>,
    /// When it will act at each point of each game.
    acts_at: BTreeMap<(GameId, Progress), Duration>,
}

impl Rival {
    pub(super) fn new(timeout: Duration, mut dice: Dice) -> Self {
        let mut terms = Terms::new(Amount::coins(1));
        terms.commit_timeout_ms = timeout.as_millis() as u64;
        terms.reveal_timeout_ms = terms.commit_timeout_ms;
        terms.rounds = dice.random_range(1..=3);
        let mut offers_at =
            Vec::from_iter((0..6).map(|_| dice.random_range(Duration::ZERO..timeout * 4)));
        offers_at.sort_by(|a, b| b.cmp(a));
        let uses_room = dice.random_ratio(1, 3);
        Self {
            key: Key::named("rival"),
            dice,
            terms,
            uses_room,
            offers_at,
            acts_at: BTreeMap::new(),
        }
    }

    pub(super) fn has_offered_all(&self) -> bool {
        self.offers_at.is_empty()
    }

    pub(super) fn arrive(&mut self, chain: &mut Chain) {
        self.acts_at.clear();
        chain
            .send(
                &self.key,
                Action::CreateRoom { name: "room".into(), terms: self.terms },
                Duration::ZERO,
            )
            .unwrap();
    }

    pub(super) fn act(&mut self, chain: &mut Chain, now: Duration) {
        let terms = self.terms;
        let offer = self.offers_at.pop_if(|at| *at <= now).map(|_| match self.uses_room {
            true => Action::EnterRoom { room: ROOM, terms },
            false => Action::CreateGame { terms, opponent: None },
        });
        let live =
            chain.latest().state().games().filter(|(_, game)| game.phase.outcome().is_none());
        let live = live.map(|(id, game)| GameSummary::new(id, game, now.as_millis() as u64));
        let due = Vec::from_iter(live.filter_map(|game| self.due(chain, &game, now)));
        offer.into_iter().chain(due).for_each(|action| drop(chain.send(&self.key, action, now)));
    }

    fn due(&mut self, chain: &Chain, game: &GameSummary, now: Duration) -> Option<Action> {
        let (chain_id, me) = (chain.latest().head().chain_id, self.key.address());
        let next = Next::of(game, me);
        if next == Next::Claim {
            let is_wronged = game.awaited().iter().any(|late| *late != me);
            return is_wronged.then_some(Action::ClaimTimeout { game: game.game });
        }
        let acts_at = self.acts_at.entry((game.game, game.progress())).or_insert_with(|| {
            let share = *[0, 0, 1, 1, 2, 3, 5, 9, 0, 1, 2, 11].choose(&mut self.dice).unwrap();
            now + game.time_left() * share / 10
        });
        match next {
            _ if now < *acts_at => None,
            Next::Commit => {
                let gesture = *[Move::Rock, Move::Paper, Move::Scissors].choose(&mut self.dice)?;
                moves::commit(&self.key, chain_id, game, gesture).ok()
            }
            Next::Reveal => moves::reveal(&self.key, chain_id, game, None).ok(),
            _ => None,
        }
    }
}
