//! A player that needs no person: `rps bot`, and the computer in `rps play` and on the page.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use rps_contract::{Action, Amount, Event, GameId, PhaseName, Terms};
use rps_node::reports::{GameReport, GameSummary};
use rps_node::{Error, LocalLedger};
use rps_simulator::Key;

use crate::hand::Hand;
use crate::mind::Mind;
use crate::{Result, output};

/// Kept back from a program's thinking time, for its move to reach the ledger.
const TIME_TO_SEND: Duration = Duration::from_secs(3);

/// The key of the computer that `owner` plays against. It is derived, so it needs no file and
/// does not count among a home's keys.
pub(crate) fn computer(owner: &Key) -> Key {
    owner.derive("computer")
}

/// Starts a game between `hand` and its computer, which the faucet pays for.
pub(crate) fn practise(hand: &Hand, terms: Terms) -> Result<GameId> {
    let rival = hand.with_key(computer(&hand.key));
    let offer = Action::CreateGame { terms, opponent: Some(rival.key.address()) };
    hand.ledger.dry_run(hand.key.address(), &offer)?;
    let stake = terms.stake().unwrap_or(Amount(u64::MAX));
    if hand.ledger.account(rival.key.address())?.balance < stake {
        hand.ledger.fund(rival.key.address(), stake.max(LocalLedger::GRANT))?;
    }
    let game = hand.take_seat(offer)?;
    rival.send(Action::JoinGame { game, terms })?;
    Ok(game)
}

/// Lets a loop outlast a node that is down or busy, and says so once for each outage.
#[derive(Default)]
pub(crate) struct Outage {
    reported: bool,
}

impl Outage {
    /// `None` means that the ledger could not be reached, and the caller should try again.
    pub(crate) fn endure<T>(&mut self, result: Result<T>) -> Result<Option<T>> {
        match result {
            Err(Error::Unavailable(problem)) if problem.code != "storage" => {
                if !std::mem::replace(&mut self.reported, true) {
                    output::warn(&format!("still trying: {}", problem.message));
                }
                thread::sleep(Duration::from_millis(500));
                Ok(None)
            }
            result => {
                self.reported = false;
                result.map(Some)
            }
        }
    }
}

pub(crate) struct Automaton {
    pub(crate) hand: Hand,
    pub(crate) mind: Mind,
    /// The games that it is in, with how many rounds of each its mind has seen.
    playing: BTreeMap<GameId, u16>,
}

impl Automaton {
    pub(crate) fn new(hand: Hand, mind: Mind) -> Self {
        Self { hand, mind, playing: BTreeMap::new() }
    }

    /// The games that were unfinished at its last step.
    pub(crate) fn playing(&self) -> impl ExactSizeIterator<Item = GameId> {
        self.playing.keys().copied()
    }

    /// Follows a game from now on, even if it ends before the next step.
    pub(crate) fn follow(&mut self, game: GameId) {
        self.playing.entry(game).or_default();
    }

    /// Does whatever is due in each of its games, and hands over those that have ended.
    pub(crate) fn step(&mut self, mut ended: impl FnMut(GameReport) -> Result<()>) -> Result<()> {
        let live = self.hand.live_games()?;
        let over: Vec<GameId> =
            self.playing().filter(|&id| live.iter().all(|game| game.game != id)).collect();
        for id in over {
            let report = self.learn(id)?;
            if report.summary.outcome.is_some() {
                self.playing.remove(&id);
                ended(report)?;
            }
        }
        for game in &live {
            self.follow(game.game);
            self.hand.tend(game)?;
        }
        // One move a step, the most urgent, so that no reveal waits behind much thinking.
        let due = live.iter().filter(|game| self.hand.must(game, PhaseName::Commit));
        due.min_by_key(|game| game.deadline_ms)
            .map_or(Ok(()), |game| self.commit(game, self.time_to_spare(&live)))
    }

    /// How long it can think before any of its games could be forfeited.
    fn time_to_spare(&self, live: &[GameSummary]) -> Duration {
        let allowed_ms = |game: &GameSummary| match game.deadline_ms {
            Some(deadline_ms) if self.hand.must(game, PhaseName::Commit) => {
                deadline_ms.saturating_sub(game.time_ms)
            }
            _ => game.terms.commit_timeout_ms.min(game.terms.reveal_timeout_ms),
        };
        Duration::from_millis(live.iter().map(allowed_ms).min().unwrap_or(0))
            .saturating_sub(TIME_TO_SEND)
    }

    fn commit(&mut self, game: &GameSummary, spare: Duration) -> Result<()> {
        if game.round > 1 {
            self.learn(game.game)?;
        }
        let seat = self.hand.seat_in(game, PhaseName::Commit)?;
        let gesture = self.mind.choose(
            game.player(seat.other()).unwrap_or(game.player1),
            game.terms.gestures,
            spare,
        )?;
        self.hand.send_unless_overtaken(self.hand.commit(game, gesture)?).map(drop)
    }

    /// Shows the mind each of the opponent's moves that it has not yet seen.
    fn learn(&mut self, id: GameId) -> Result<GameReport> {
        let (report, seen) = (self.hand.ledger.game(id)?, self.playing.entry(id).or_default());
        for record in &report.story {
            if let Event::MoveRevealed { round, player, gesture, .. } = record.event
                && player != self.hand.key.address()
                && round > *seen
            {
                *seen = round;
                self.mind.observe(player, gesture)?;
            }
        }
        Ok(report)
    }
}
