//! `ui`: the page, with this home's keys behind it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use clap::Args;
use rps_client::reports::{GameSummary, TxReport};
use rps_client::{Chooser, Notice, Player, Strategist, Turn, lock, moves};
use rps_contract::{Action, Address, Event, GameId, Move, Terms};
use rps_node::Page;
use rps_simulator::{Key, Strategy};
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use super::{play, serve};
use crate::output::{self, Output, Report};
use crate::sender::Sender;
use crate::session::Session;
use crate::{Result, computer, present, signals};

#[derive(Args)]
pub(crate) struct Ui {
    /// Where to listen, on loopback; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:0")]
    listen: String,
}

impl Ui {
    pub(super) fn run(self, session: &Session) -> Result {
        let listener = serve::listen(&self.listen)?;
        let (keys, sender) = (keys(session)?, Arc::new(session.sender()?));
        let users = Vec::from_iter(
            keys.into_iter().map(|key| Arc::new(User::new(Arc::clone(&sender), key))),
        );
        let players =
            users.iter().map(|user| Arc::clone(user) as Arc<dyn rps_node::Player>).collect();
        let page =
            Page::new(listener, Arc::clone(session.ledger()?), session.names().clone(), players)?;
        let stop = signals::listen()?;
        serve::start_logging(LevelFilter::WARN);
        let hint = match users.is_empty() {
            true => "Open that address in a browser. Ctrl-C stops.",
            false => {
                "Open that address in a browser, and keep it to yourself: it can spend. Ctrl-C stops."
            }
        };
        session.output.show(
            &Report::new(json!({ "url": page.url() })).line(page.url()).hints([hint.into()]),
        )?;
        let output = session.output;
        thread::scope(|scope| {
            let playing = Vec::from_iter(
                users.iter().map(|user| scope.spawn(move || user.play_until_stopped(output))),
            );
            let served = page.run(stop);
            signals::stop();
            playing.into_iter().flat_map(|thread| thread.join()).fold(served, Result::and)
        })?;
        Ok(Report::default())
    }
}

/// Who the page plays for: the chosen key, or else every key of the home. A log has nobody.
fn keys(session: &Session) -> Result<Vec<Key>> {
    if session.options.log.is_some() {
        return Ok(Vec::new());
    }
    if session.chosen_signer().is_some() || session.keys.names()?.len() <= 1 {
        return Ok(vec![play::welcome(session)?]);
    }
    session.ledger()?.status()?;
    Ok(session.keys.readable().into_iter().map(|(_, key)| key).collect())
}

/// One key that plays through the page.
struct User {
    sender: Arc<Sender>,
    key: Key,
    /// The computer's.
    strategist: Mutex<(Strategy, Strategist)>,
    /// The offers made through the page, which must not outlive it.
    offers: Mutex<BTreeSet<GameId>>,
}

/// A user's moves come from the page, so the player that looks after their games makes none.
struct OnThePage;

impl Chooser for OnThePage {
    fn choose(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }

    fn choose_at_once(&mut self, _: &Turn<'_>) -> Option<Move> {
        None
    }
}

struct ComputerOf<'a>(&'a User);

impl Chooser for ComputerOf<'_> {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        lock(&self.0.strategist).1.choose(turn)
    }

    fn observe(&mut self, opponent: Address, theirs: Move) {
        lock(&self.0.strategist).1.observe(opponent, theirs);
    }
}

impl User {
    fn new(sender: Arc<Sender>, key: Key) -> Self {
        let strategist = Mutex::new((Strategy::Random, Strategist::new(Strategy::Random)));
        Self { sender, key, strategist, offers: Mutex::default() }
    }

    /// Reveals and claims for the user, and plays for the computer, whether or not a tab is open.
    fn play_until_stopped(&self, output: Output) -> Result<()> {
        let partner = Player::new(self.sender.clone(), computer::key(&self.key), ComputerOf(self));
        let mut player =
            Player::new(self.sender.clone(), self.key.clone(), OnThePage).with_partner(partner);
        // The page is still up, so even a failure of the disk is tried again.
        while let Err(why) = player.play(signals::stopped, present::warn_of) {
            present::warn_of(Notice::Outage(&why));
            thread::sleep(Duration::from_secs(1));
        }
        player.leave(
            |offer| lock(&self.offers).contains(&offer.game),
            |notice| match notice {
                Notice::Withdrew(game) => output.hint(&format!("Withdrew the offer of game {game}, which nobody had joined.")),
                Notice::Unfinished(game) => output::warn(&format!(
                    "game {} is not over, and a missed deadline forfeits it: `rps ui` or `rps play` resumes it",
                    game.game
                )),
                other => present::warn_of(other),
            },
        )
    }
}

impl rps_node::Player for User {
    fn address(&self) -> Address {
        self.key.address()
    }

    fn send(&self, action: Action) -> Result<TxReport> {
        let receipt = self.sender.send(&self.key, action)?;
        if let Some(&Event::GameCreated { game, .. }) = receipt.events.first() {
            lock(&self.offers).insert(game);
        }
        Ok(receipt)
    }

    fn commit(&self, game: GameId, round: u16, gesture: Move) -> Result<TxReport> {
        let ledger = &self.sender.ledger;
        // The round that the player saw, so that a stale page cannot move in a later one.
        let mut seen = ledger.game_summary(game)?;
        seen.round = round;
        self.send(moves::commit(&self.key, ledger.status()?.chain_id, &seen, gesture)?)
    }

    fn hidden_move(&self, game: &GameSummary) -> Option<Move> {
        let has_one = game.seat_of(self.address())?.pick(game.commitments).is_some();
        let chain_id = has_one.then(|| self.sender.ledger.status().ok())??.chain_id;
        moves::opening(&self.key, chain_id, game).map(|(gesture, _)| gesture)
    }

    fn practise(&self, strategy: Strategy, terms: Terms) -> Result<GameId> {
        let mut strategist = lock(&self.strategist);
        if strategist.0 != strategy {
            *strategist = (strategy, Strategist::new(strategy));
        }
        drop(strategist);
        computer::practise(&self.sender, &self.key, terms)
    }
}
