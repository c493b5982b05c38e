//! Playing one game to its end.

use std::sync::Arc;

use rps_client::{Clock, Code, Error, Player, Strategist};
use rps_contract::{Action, GameId};
use rps_simulator::{Key, Strategy};

use super::keyboard::KeyboardChooser;
use super::narrator::Narrator;
use crate::Result;
use crate::home::keys::computer_key;
use crate::session::Session;
use crate::system::signals;
use crate::terminal::output;
use crate::terminal::report::Report;

/// Plays until the game ends or the player leaves. An offer is withdrawn even after a failure.
/// If the opponent is the computer, it plays `strategy`.
pub(super) fn play(session: &Session, key: &Key, id: GameId, strategy: Strategy) -> Result {
    let sender = Arc::new(session.sender()?);
    let address = key.address();
    let computer_key = computer_key(key);

    // Play goes on even if these two reads fail, since a stake may depend on it.
    let clock = sender.ledger.status().ok().map(|status| status.clock);
    let chooser = KeyboardChooser { player: address, clock_runs: clock != Some(Clock::Manual) };
    let mut player = Player::new(sender.clone(), key.clone(), chooser).only(id);
    if let Ok(game) = sender.ledger.game_summary(id)
        && game.invited == Some(computer_key.address())
    {
        if game.joinable {
            sender.send(&computer_key, Action::JoinGame { game: id, terms: game.terms })?;
        }
        let computer = Player::new(sender.clone(), computer_key, Strategist::new(strategy));
        player = player.with_partner(computer.only(id));
    }

    let mut narrator = Narrator::new(session, address);
    let result = player.run(signals::is_stop_requested, |notice| narrator.handle(notice));

    let resume =
        session.suggested_command(&format!("play {id} --as {}", session.names().of(&address)));
    let unfinished_message =
        format!("the game is not over, and a missed deadline forfeits it. To resume: {resume}");
    if let Err(error) = result {
        if narrator.is_unfinished {
            output::warn(&unfinished_message);
        }
        return Err(error);
    }
    let game = session.read_game_for_report(id)?;
    let balance = sender.ledger.account(address)?.balance;
    let report = Report::new(&game).line(format!("You have {balance}."));
    if game.summary.outcome.is_none() {
        return Ok(report.with_failure(Some(Error::new(Code::Unfinished, unfinished_message))));
    }
    Ok(report)
}
