//! The player's opponent. It uses the true ledger directly, delays its moves, and claims any
//! timeout at once.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rps_contract::{Action, Amount, GameId, Hash, Move, RoomId, Terms};
use rps_simulator::Key;

use super::chain::ChainHistory;
use crate::reports::{GameSummary, Progress};
use crate::{Next, moves};

/// The room that the opponent creates on each chain.
pub(super) const ROOM: RoomId = RoomId(1);
const OFFER_COUNT: usize = 6;
/// The delays to choose from, in tenths of the time that is left. With 11, it misses the deadline.
const DELAYS_IN_TENTHS: [u32; 12] = [0, 0, 1, 1, 2, 3, 5, 9, 0, 1, 2, 11];

pub(super) struct SimulatedOpponent {
    pub(super) key: Key,
    rng: ChaCha8Rng,
    pub(super) terms: Terms,
    /// Whether it offers games by entering its room, or else by creating them.
    pub(super) uses_room: bool,
    /// The times of the offers that it has yet to make, the latest first.
    offer_times: Vec<Duration>,
    /// When it will act, at each stage of each game.
    action_times: BTreeMap<(GameId, Progress), Duration>,
}

impl SimulatedOpponent {
    pub(super) fn new(game_timeout: Duration, mut rng: ChaCha8Rng) -> Self {
        let timeout_ms = game_timeout.as_millis() as u64;
        let terms = Terms {
            commit_timeout_ms: timeout_ms,
            reveal_timeout_ms: timeout_ms,
            rounds: rng.random_range(1..=3),
            ..Terms::new(Amount::coins(1))
        };
        let mut offer_times: Vec<Duration> =
            (0..OFFER_COUNT).map(|_| rng.random_range(Duration::ZERO..game_timeout * 4)).collect();
        offer_times.sort_by(|a, b| b.cmp(a));
        let uses_room = rng.random_ratio(1, 3);
        let key = Key::named("rival");
        Self { key, rng, terms, uses_room, offer_times, action_times: BTreeMap::new() }
    }

    pub(super) fn has_made_all_offers(&self) -> bool {
        self.offer_times.is_empty()
    }

    /// Forgets the games of any earlier chain, and creates the room on this one.
    pub(super) fn start_on(&mut self, chain: &mut ChainHistory) {
        self.action_times.clear();
        let create_room = Action::CreateRoom { name: "room".into(), terms: self.terms };
        chain.send(&self.key, create_room, Duration::ZERO).unwrap();
    }

    /// Sends whatever is due at `now`: an offer, and an action in each live game.
    pub(super) fn act(&mut self, chain: &mut ChainHistory, now: Duration) {
        let mut actions = Vec::new();
        if self.offer_times.pop_if(|time| *time <= now).is_some() {
            actions.push(self.offer());
        }
        for (id, game) in chain.latest().state().games() {
            if game.phase.outcome().is_none() {
                let game = GameSummary::new(id, game, now.as_millis() as u64);
                actions.extend(self.due_action(chain.id(), &game, now));
            }
        }
        for action in actions {
            // Some are refused, such as entering the room while it is already waiting there.
            let _ = chain.send(&self.key, action, now);
        }
    }

    fn offer(&self) -> Action {
        if self.uses_room {
            Action::EnterRoom { room: ROOM, terms: self.terms }
        } else {
            Action::CreateGame { terms: self.terms, opponent: None }
        }
    }

    fn due_action(&mut self, chain_id: Hash, game: &GameSummary, now: Duration) -> Option<Action> {
        let address = self.key.address();
        let next = Next::of(game, address);
        if next == Next::Claim {
            let is_player_late = game.awaited().iter().any(|late| *late != address);
            return is_player_late.then_some(Action::ClaimTimeout { game: game.game });
        }
        if now < self.action_time(game, now) {
            return None;
        }
        match next {
            Next::Commit => {
                let gesture = *[Move::Rock, Move::Paper, Move::Scissors].choose(&mut self.rng)?;
                moves::commit(&self.key, chain_id, game, gesture).ok()
            }
            Next::Reveal => moves::reveal(&self.key, chain_id, game, None).ok(),
            _ => None,
        }
    }

    /// The time is drawn when this stage of the game is first seen.
    fn action_time(&mut self, game: &GameSummary, now: Duration) -> Duration {
        *self.action_times.entry((game.game, game.progress())).or_insert_with(|| {
            let tenths = *DELAYS_IN_TENTHS.choose(&mut self.rng).unwrap();
            now + game.time_left() * tenths / 10
        })
    }
}
