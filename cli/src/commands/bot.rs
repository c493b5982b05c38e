//! `bot`: a player that finds its own games.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use rps_client::{Code, Error, Notice, Player, Record, Seek, Strategist, Tally};
use rps_contract::{Amount, RoomId};
use rps_simulator::{Strategy, values};
use serde_json::json;

use crate::Result;
use crate::args::room_id;
use crate::bots::chooser::ProgramChooser;
use crate::render::present;
use crate::session::Session;
use crate::system::signals;
use crate::terminal::output::{self, Report};

/// The strategies that misbehave would only lose a real stake.
pub(super) fn fair_strategy(text: &str) -> std::result::Result<Strategy, &'static str> {
    let strategy = text.parse::<Strategy>().ok().filter(|strategy| strategy.plays_fair());
    strategy.ok_or("write random, constant, frequency, markov or iocaine")
}

#[derive(Args)]
pub(crate) struct BotOptions {
    /// The most to put at risk in one game, bet and bond together
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Amount,
    /// Keep entering this room, instead of taking open offers
    #[arg(long, value_parser = room_id)]
    room: Option<RoomId>,
    /// random, constant, frequency, markov or iocaine
    #[arg(long, default_value = "random", value_parser = fair_strategy, conflicts_with = "program")]
    strategy: Strategy,
    /// Stop after this many games [default: when stopped]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    games: Option<u64>,
    /// How many games to be in at a time, as far as there is time to think in all
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=100))]
    at_once: u8,
    /// Pass over offers whose timeouts would let an opponent stall for longer
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = values::duration_ms)]
    max_timeout: u64,
    /// How long the program may take to answer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    move_timeout: u64,
    /// A program that reads the opponent's last move (or `none`) and prints its own, a line each; or a Kaggle agent's file
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

impl BotOptions {
    pub(super) fn run(self, session: &Session) -> Result {
        let (sender, key) = (Arc::new(session.sender()?), session.signer()?);
        // A node that is not there at the start is more likely mistyped than restarting.
        sender.ledger.status()?;
        let (name, breakdown) = (session.names().of(&key.address()), OnceCell::new());
        let player = if self.program.is_empty() {
            Player::new(sender, key, Strategist::new(self.strategy))
        } else {
            let patience = Duration::from_millis(self.move_timeout);
            Player::new(sender, key, ProgramChooser::start(&self.program, patience, &breakdown)?)
        };
        signals::listen()?;
        session.output.mind_the_units(self.max_stake);
        let place = self.room.map_or("open offers".into(), |room| format!("room {room}"));
        session.output.hint(&format!(
            "Playing {place} as {name}, for up to {} a game. Ctrl-C stops.",
            self.max_stake
        ));

        let record =
            player.seeking(self.seek()).run(signals::stopped, |notice| tell(session, notice))?;
        let Record { tally: Tally { wins, losses, draws }, net } = record;
        let games = record.games();
        let failure = |why| {
            Error::new(
                Code::ProgramFailed,
                format!("{why}\nAny unfinished game was played out with random moves."),
            )
        };
        Ok(Report::new(
            json!({ "games": games, "wins": wins, "losses": losses, "draws": draws, "net": net }),
        )
        .line(format!(
            "Played {}: won {wins}, lost {losses} and drew {draws}, for {net}.",
            present::count(games, "game")
        ))
        .failing(breakdown.get().map(failure)))
    }

    fn seek(&self) -> Seek {
        let mut seek = Seek::offers(self.max_stake);
        (seek.room, seek.games, seek.at_once) = (self.room, self.games, self.at_once.into());
        seek.max_timeout_ms = self.max_timeout;
        seek
    }
}

fn tell(session: &Session, notice: Notice<'_>) {
    match notice {
        // A reader who has gone is no reason to forfeit.
        Notice::Ended(game, gain) => {
            _ = session
                .output
                .narrate(&format!("{} {gain}", present::standing(session.names(), game)))
        }
        Notice::Unfinished(game) => output::warn(&format!(
            "game {} is not over, and a missed deadline forfeits it: start the bot again to finish it",
            game.game
        )),
        other => present::warn_of(other),
    }
}
