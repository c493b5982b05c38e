//! Letting a guest's thread sleep until a block concerns it. Otherwise each of 250 would look at
//! the ledger many times a second.
//!
//! One thread watches the ledger for all. It hears from only one node, so no guest relies on it:
//! each also wakes by itself, several times within its games' shortest timeout.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use rps_client::reports::{GameList, GameReport, RoomReport, Status, TxReport};
use rps_client::{Arena, Ledger, Next, Paging, View};
use rps_contract::{Address, GameId, RoomId, SignedTransaction};

use crate::Result;
use crate::session::sender::Sender;
use crate::system::signals;

/// The first rest after a wake-up is short, in case the nodes that a player reads are a block
/// behind. Each is then twice as long as the last.
const FIRST_REST: Duration = Duration::from_millis(250);
const MAX_REST: Duration = Duration::from_secs(10);
const RESTS_PER_TIMEOUT: u64 = 5;

/// A ledger on which one player waits without polling.
pub(super) struct RestingArena {
    sender: Arc<Sender>,
    player: Address,
    state: Mutex<RestState>,
    woken: Condvar,
}

#[derive(Default)]
struct RestState {
    /// These four describe the player's games as they were last read.
    games: BTreeSet<GameId>,
    nearest_deadline_ms: Option<u64>,
    shortest_timeout_ms: Option<u64>,
    has_action_due: bool,
    is_woken: bool,
    last_rest: Duration,
}

impl RestingArena {
    pub(super) fn new(sender: Arc<Sender>, player: Address) -> Self {
        Self { sender, player, state: Mutex::default(), woken: Condvar::new() }
    }

    /// Ends the present rest, or else the next.
    pub(super) fn wake(&self) {
        self.state.lock().is_woken = true;
        self.woken.notify_one();
    }

    /// Sleeps until the player is woken, or should look for themselves.
    pub(super) fn rest(&self) {
        let mut state = self.state.lock();
        let longest = state
            .shortest_timeout_ms
            .map_or(MAX_REST, |ms| Duration::from_millis(ms / RESTS_PER_TIMEOUT));
        let duration = (2 * state.last_rest).max(FIRST_REST).min(longest).min(MAX_REST);
        self.woken.wait_while_for(&mut state, |state| !state.is_woken, duration);
        state.last_rest = if state.is_woken { Duration::ZERO } else { duration };
        state.is_woken = false;
    }

    fn is_concerned_by(&self, news: &LedgerNews) -> bool {
        let state = self.state.lock();
        news.is_incomplete
            || news.senders.contains(&self.player)
            || !news.games.is_disjoint(&state.games)
            || state.nearest_deadline_ms.is_some_and(|deadline_ms| deadline_ms < news.time_ms)
    }

    fn remember(&self, view: &View) {
        let games = &view.games;
        let timeouts = games
            .iter()
            .flat_map(|game| [game.terms.commit_timeout_ms, game.terms.reveal_timeout_ms]);
        let mut state = self.state.lock();
        state.games = games.iter().map(|game| game.game).collect();
        state.nearest_deadline_ms = games.iter().filter_map(|game| game.deadline_ms).min();
        state.shortest_timeout_ms = timeouts.min();
        state.has_action_due = games
            .iter()
            .any(|game| matches!(Next::of(game, self.player), Next::Reveal | Next::Claim));
    }
}

impl Arena for RestingArena {
    fn view(&self, player: Address) -> Result<View> {
        let view = self.sender.view(player)?;
        // The player's computer reads its view here too, and is in no other games.
        if player == self.player {
            self.remember(&view);
        }
        Ok(view)
    }

    fn await_block(&self, height: u64) -> Result<()> {
        if self.state.lock().has_action_due {
            return self.sender.await_block(height);
        }
        self.rest();
        Ok(())
    }

    fn game_since(&self, game: GameId, height: u64) -> Result<GameReport> {
        self.sender.game_since(game, height)
    }

    fn offers(&self, paging: Paging) -> Result<GameList> {
        self.sender.offers(paging)
    }

    fn find_room(&self, room: RoomId) -> Result<RoomReport> {
        self.sender.find_room(room)
    }

    fn submit_all(&self, batch: &[SignedTransaction]) -> Result<Vec<Result<TxReport>>> {
        self.sender.submit_all(batch)
    }
}

/// What has happened on the ledger since it was last looked at.
#[derive(Default)]
struct LedgerNews {
    time_ms: u64,
    games: BTreeSet<GameId>,
    senders: BTreeSet<Address>,
    /// Not all of it could be read, so it may concern anyone.
    is_incomplete: bool,
}

impl LedgerNews {
    fn read(ledger: &dyn Ledger, known_height: u64, status: &Status) -> Self {
        let mut news = Self { time_ms: status.time_ms, ..Self::default() };
        if status.height == known_height {
            return news;
        }
        let Ok(list) = ledger.events(known_height.saturating_add(1)) else {
            return Self { is_incomplete: true, ..news };
        };
        // A lower height means that the ledger was restored or replaced.
        news.is_incomplete = list.next <= status.height || status.height < known_height;
        news.games = list.events.iter().filter_map(|record| record.event.game()).collect();
        news.senders = list.events.iter().map(|record| record.sender).collect();
        news
    }
}

/// Wakes each of `arenas` that a block after `height`, or the time, concerns. It returns once the
/// command is told to stop.
pub(super) fn watch(ledger: &dyn Ledger, mut height: u64, arenas: &Mutex<Vec<Arc<RestingArena>>>) {
    while !signals::is_stop_requested() {
        // The players meet any failure too, and deal with it.
        let Ok(status) = ledger.status_after(height) else {
            thread::sleep(FIRST_REST);
            continue;
        };
        let news = LedgerNews::read(ledger, height, &status);
        height = status.height;
        for arena in arenas.lock().iter().filter(|arena| arena.is_concerned_by(&news)) {
            arena.wake();
        }
    }
}
