//! `bot`: a player that finds its own games.

use std::cell::OnceCell;
use std::sync::Arc;
use std::time::Duration;

use clap::Args;
use rps_client::reports::GameSummary;
use rps_client::{Code, Error, Notice, Player, Record, Seek, Strategist, Tally};
use rps_contract::{Amount, RoomId};
use rps_simulator::{Strategy, values};
use serde_json::json;

use crate::Result;
use crate::args::fair_strategy;
use crate::args::room_id;
use crate::bots::chooser::ProgramChooser;
use crate::bots::interpreters::Interpreters;
use crate::bots::launcher::Launcher;
use crate::render::{counts, games, notices};
use crate::session::Session;
use crate::system::signals;
use crate::terminal::output;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct BotArgs {
    /// The most to put at risk in one game, bet and bond together
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Amount,
    /// Keep entering this room, instead of taking open offers
    #[arg(long, value_parser = room_id)]
    room: Option<RoomId>,
    /// random, constant, frequency, markov or iocaine
    #[arg(long, default_value = "random", value_parser = fair_strategy, conflicts_with = "program")]
    strategy: Strategy,
    /// Stop after this many games [default: play until interrupted]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    games: Option<u64>,
    /// The maximum number of games at a time. A slow program gets fewer, so that it meets its
    /// deadlines
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u8).range(1..=100))]
    at_once: u8,
    /// Skip offers with a longer timeout than this, in which an opponent could stall
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = values::duration_ms)]
    max_timeout: u64,
    /// How long the program may take to answer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    move_timeout: u64,
    /// Your bot: a Kaggle agent's Python file, or a program that reads a line with the opponent's
    /// last move (or `none`) and prints a line with its own
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

impl BotArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let sender = Arc::new(session.sender()?);
        let key = session.acting_key()?;
        // A node that is not there at the start is more likely mistyped than restarting.
        sender.ledger.status()?;
        let address = key.address();
        let name = session.names().of(&address);

        signals::stop_gracefully()?;
        let program_failure = OnceCell::new();
        let player = match self.program.split_first() {
            None => Player::new(sender, key, Strategist::new(self.strategy)),
            Some((program, arguments)) => {
                let launcher =
                    Launcher::for_command(program, arguments, &mut Interpreters::default())?;
                if let Some(warning) = launcher.warning() {
                    output::warn(warning);
                }
                let move_timeout = Duration::from_millis(self.move_timeout);
                let chooser = ProgramChooser::start(launcher, move_timeout, &program_failure)?;
                Player::new(sender, key, chooser)
            }
        };
        self.announce(session, &name);

        let on_notice = |notice: Notice<'_>| show_notice(session, &name, notice);
        let record = player.seeking(self.seek()).run(signals::is_stop_requested, on_notice);
        let record = record.map_err(|error| session.add_advice(error, address, None))?;
        Ok(final_report(record, program_failure.get()))
    }

    fn announce(&self, session: &Session, name: &str) {
        session.output.hint_if_base_units(self.max_stake);
        let games = match self.room {
            Some(room) => format!("room {room}"),
            None => "open offers".to_owned(),
        };
        session.output.hint(&format!(
            "Playing {games} as {name}, for up to {} a game. Ctrl-C stops.",
            self.max_stake
        ));
    }

    fn seek(&self) -> Seek {
        Seek {
            max_stake: self.max_stake,
            room: self.room,
            max_timeout_ms: self.max_timeout,
            at_once: self.at_once.into(),
            games: self.games,
        }
    }
}

/// `name` is that of the bot's key.
fn show_notice(session: &Session, name: &str, notice: Notice<'_>) {
    let command = |verb, game| session.suggested_command(&format!("{verb} {game} --as {name}"));
    match notice {
        Notice::Ended(game, gain) => {
            let standing = games::standing(session.names(), game);
            // A closed standard output is no reason to stop, and forfeit the other games.
            let _ = session.output.narrate(&format!("{standing} {gain}"));
        }
        Notice::AboveStake(&GameSummary { game, .. }) => output::warn(&format!(
            "game {game} is for more than --max-stake, so its moves are yours to choose: {}",
            command("commit", game)
        )),
        Notice::Unfinished(&GameSummary { game, .. }) => output::warn(&format!(
            "game {game} is not over, and a missed deadline forfeits it. A bot with enough \
             --max-stake resumes it, and so does: {}",
            command("play", game)
        )),
        other => notices::warn_of_ledger_trouble(other),
    }
}

fn final_report(record: Record, program_failure: Option<&String>) -> Report {
    let Record { tally: Tally { wins, losses, draws }, net } = record;
    let games = record.games();
    let json =
        json!({ "games": games, "wins": wins, "losses": losses, "draws": draws, "net": net });
    let summary = format!(
        "Played {}: won {wins}, lost {losses} and drew {draws}, for {net}.",
        counts::count(games, "game")
    );
    let error = program_failure.map(|failure| {
        let message = format!("{failure}\nAny unfinished game was played out with random moves.");
        Error::new(Code::ProgramFailed, message)
    });
    Report::new(json).line(summary).with_failure(error)
}
