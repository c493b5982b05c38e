//! `ui`: the page, with this home's keys behind it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use clap::Args;
use rps_contract::{Action, Address, GameId, Move, Terms};
use rps_node::reports::{GameSummary, TxReport};
use rps_node::{Page, Player};
use rps_simulator::Strategy;
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use super::{play, serve};
use crate::automaton::{self, Automaton};
use crate::hand::Hand;
use crate::mind::Mind;
use crate::output::{self, Report};
use crate::session::Session;
use crate::{Result, signals};

#[derive(Args)]
pub(crate) struct Ui {
    /// Where to listen, on loopback; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
}

impl Ui {
    pub(super) fn run(self, session: &Session) -> Result {
        let listener = serve::listen(&self.listen)?;
        let seats: Vec<Arc<Seat>> =
            hands(session)?.into_iter().map(|hand| Arc::new(Seat::new(hand))).collect();
        let players = seats.iter().map(|seat| Arc::clone(seat) as Arc<dyn Player>).collect();
        let page =
            Page::new(listener, Arc::clone(session.ledger()?), session.names().clone(), players)?;
        let stop = signals::listen()?;
        serve::start_logging(LevelFilter::WARN);
        let hint = match seats.is_empty() {
            true => "Open that address in a browser. Ctrl-C stops.",
            false => {
                "Open that address in a browser, and keep it to yourself: it can spend. Ctrl-C stops."
            }
        };
        session.output.show(
            &Report::new(json!({ "url": page.url() })).line(page.url()).hints([hint.into()]),
        )?;
        for seat in seats.iter().map(Arc::clone) {
            thread::spawn(move || seat.keep_watch());
        }
        page.run(stop)?;
        seats.iter().try_for_each(|seat| seat.leave(session))?;
        Ok(Report::default())
    }
}

/// Who the page plays for: the chosen key, or else every key of the home. A log has nobody.
fn hands(session: &Session) -> Result<Vec<Hand>> {
    if session.options.log.is_some() {
        return Ok(Vec::new());
    }
    if session.chosen_signer().is_some() || session.keys.names()?.len() <= 1 {
        return Ok(vec![play::welcome(session)?]);
    }
    session.keys.readable().into_iter().map(|(_, key)| Hand::new(session.ledger()?, key)).collect()
}

/// One key, and the computer that it can play.
struct Seat {
    hand: Hand,
    computer: Mutex<Automaton>,
    /// The offers made through the page, which must not outlive it.
    offers: Mutex<Vec<GameId>>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Seat {
    fn new(hand: Hand) -> Self {
        let rival = hand.with_key(automaton::computer(&hand.key));
        Self {
            hand,
            computer: Mutex::new(Automaton::new(rival, Mind::new(Strategy::Random, None))),
            offers: Mutex::default(),
        }
    }

    /// Reveals and claims for the player, and plays for the computer, whether or not a tab is open.
    fn keep_watch(&self) {
        let mut last_failure = None;
        while !signals::stopped() {
            let failure = self.look_after().err();
            if let Some(failure) = &failure {
                if last_failure.as_ref() != Some(failure) {
                    output::warn(&format!("still trying: {failure}"));
                }
                thread::sleep(std::time::Duration::from_millis(500));
            }
            last_failure = failure;
        }
    }

    fn look_after(&self) -> Result<()> {
        let height = self.hand.ledger.status()?.height;
        for game in self.hand.live_games()? {
            self.hand.tend(&game)?;
        }
        lock(&self.computer).step(|_| Ok(()))?;
        self.hand.ledger.status_after(height).map(drop)
    }

    fn leave(&self, session: &Session) -> Result<()> {
        for &offer in lock(&self.offers).iter() {
            if self.hand.withdraw(offer)?.is_some() {
                session
                    .output
                    .hint(&format!("Withdrew the offer of game {offer}, which nobody had joined."));
            }
        }
        for game in self.hand.live_games()?.iter().filter(|game| game.player2.is_some()) {
            output::warn(&format!(
                "game {} is not over, and a missed deadline forfeits it: `rps ui` or `rps play` resumes it",
                game.game
            ));
        }
        Ok(())
    }
}

impl Player for Seat {
    fn address(&self) -> Address {
        self.hand.key.address()
    }

    fn send(&self, action: Action) -> Result<TxReport> {
        let receipt = self.hand.send(action)?;
        if let Some(&rps_contract::Event::GameCreated { game, .. }) = receipt.events.first() {
            lock(&self.offers).push(game);
        }
        Ok(receipt)
    }

    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport> {
        // The round that the player saw, so that a stale page cannot move in a later one.
        let mut seen = self.hand.ledger.game_summary(game)?;
        seen.round = round;
        self.hand.send(self.hand.commit(&seen, gesture)?)
    }

    fn hidden_move(&self, game: &GameSummary) -> Option<Move> {
        self.hand.open(game).map(|(gesture, _)| gesture)
    }

    fn practise(&self, strategy: Strategy, terms: Terms) -> Result<GameId> {
        lock(&self.computer).mind.adopt(strategy);
        automaton::practise(&self.hand, terms)
    }
}
