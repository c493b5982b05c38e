//! The properties that a finished run of the player must have, checked against the true ledger.

use std::collections::HashMap;

use rps_contract::{Action, Outcome, PhaseName, RoundId, Salt};

use super::ClientViolation;
use super::world::World;
use crate::Seek;
use crate::reports::GameSummary;

pub(super) fn check_all(world: &World, seek: &Seek) -> Result<(), ClientViolation> {
    check_no_early_reveal(world)?;
    check_no_double_entry(world, seek)?;
    check_no_forfeit(world)?;
    check_all_finished(world)
}

/// No reveal left the process before the true ledger held both commitments of its round.
fn check_no_early_reveal(world: &World) -> Result<(), ClientViolation> {
    let rounds = rounds_by_salt(world);
    for sent in &world.sent {
        let Action::RevealMove { salt, .. } = &sent.signed.transaction.action else { continue };
        let Some(round) = rounds.get(salt) else { continue };
        let chain = world.chains.iter().find(|chain| chain.id() == round.chain_id).unwrap();
        let ledger = chain.ledger_at(sent.at);
        let game = GameSummary::new(round.game, ledger.game(round.game).unwrap(), 0);
        if game.round == round.round && game.phase == PhaseName::Commit {
            let details = format!("game {}, round {}, at {:?}", game.game, game.round, sent.at);
            return Err(ClientViolation::RevealedEarly(details));
        }
    }
    Ok(())
}

/// The round of each commitment that the player sent. A reveal names no round, only its salt.
fn rounds_by_salt(world: &World) -> HashMap<Salt, RoundId> {
    let mut rounds = HashMap::new();
    for sent in &world.sent {
        let transaction = &sent.signed.transaction;
        let Action::CommitMove { game, round, commitment } = transaction.action else { continue };
        let round = RoundId { chain_id: transaction.chain_id, game, round };
        if let Some((_, salt)) = world.player_key.open(&round, &commitment) {
            rounds.insert(salt, round);
        }
    }
    rounds
}

/// An entry that took effect twice would put the player in more of a room's games than it wanted.
fn check_no_double_entry(world: &World, seek: &Seek) -> Result<(), ClientViolation> {
    if seek.room.is_none() {
        return Ok(());
    }
    for ledger in world.chains.iter().flat_map(|chain| chain.states()) {
        let games = world.player_games(ledger);
        let live = games.iter().filter(|game| game.outcome.is_none()).count();
        if live > seek.at_once {
            let details = format!("{live} games at once, at {} ms", ledger.head().time_ms);
            return Err(ClientViolation::TookEffectTwice(details));
        }
    }
    Ok(())
}

/// The player missed no deadline.
fn check_no_forfeit(world: &World) -> Result<(), ClientViolation> {
    for game in world.finished_games() {
        let timed_out = matches!(game.outcome, Some(Outcome::Forfeit | Outcome::Abandoned));
        if timed_out && game.winner != Some(world.player_key.address()) {
            return Err(ClientViolation::Forfeited(format!("{game:?}")));
        }
    }
    Ok(())
}

/// Every game has ended, so the player claimed every timeout of the opponent's.
fn check_all_finished(world: &World) -> Result<(), ClientViolation> {
    if let Some(game) = world.games_in_progress().first() {
        let details = format!("game {} was left unfinished", game.game);
        return Err(ClientViolation::WrongResult(details));
    }
    Ok(())
}
