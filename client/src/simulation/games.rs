//! A bot's run through one weather, and the verdict on it.

use std::sync::Arc;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rps_contract::{Action, Move, Outcome, PhaseName, RoundId};

use super::failure_plan::Weather;
use super::opponent::ROOM;
use super::world::{Process, World};
use super::{Breach, Dice, dice};
use crate::reports::GameSummary;
use crate::timer::Timer;
use crate::{Arena, Chooser, Key, Player, Seek, Simulator, Turn};

/// By so many timeouts every game must be over.
const LATEST_END: u32 = 40;

/// Seeded, and slow enough for time to matter.
struct Ponderer(Process, Dice);

impl Chooser for Ponderer {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.0.sleep(Duration::from_millis(self.1.random_range(0..200)));
        self.choose_at_once(turn)
    }

    fn choose_at_once(&mut self, _: &Turn<'_>) -> Option<Move> {
        [Move::Rock, Move::Paper, Move::Scissors].choose(&mut self.1).copied()
    }
}

/// Runs a bot on what `wrap` makes of the remote ledger, and gives how many games it finished.
pub(super) fn play(
    weather: &Weather,
    wrap: impl Fn(Arc<dyn Arena>, &Key) -> Arc<dyn Arena>,
) -> Result<usize, Breach> {
    let (machine, end) = (Process::first(weather), weather.timeout * LATEST_END);
    let key = machine.world().key.clone();
    let seek = seek(&machine, weather);
    let is_over = || {
        let world = machine.world();
        let has_settled = world.now > weather.timeout * 5 && world.rival.has_offered_all();
        world.now >= end || (has_settled && under_way(&world).is_empty())
    };
    for death in weather.deaths.iter().cloned().chain([end..end]) {
        let process = machine.until(death.start);
        let chooser = Ponderer(process.clone(), dice(weather.seed, death.start.as_secs() + 10));
        let player = Player::new(wrap(Arc::new(process.connect()), &key), key.clone(), chooser);
        let mut player = player.seeking(seek).with_timer(Arc::new(process.clone()));
        let played = player.play(|| process.is_dead() || is_over(), |_| ());
        played.map_err(|why| Breach::Misjudged(format!("the player gave up: {why}")))?;
        if is_over() {
            break;
        }
        machine.sleep(death.end.saturating_sub(machine.now()));
    }
    let world = machine.world();
    check_secrets(&world)?;
    check_seats(&world, &seek)?;
    check_stakes(&world)
}

fn seek(machine: &Process, weather: &Weather) -> Seek {
    let rival = &machine.world().rival;
    let (room, at_once) =
        (rival.uses_room.then_some(ROOM), dice(weather.seed, 4).random_range(1..=4));
    Seek { room, at_once, ..Seek::offers(rival.terms.bet) }
}

fn games_of(world: &World, ledger: &Simulator) -> Vec<GameSummary> {
    let games =
        ledger.state().games().map(|(id, game)| GameSummary::new(id, game, ledger.head().time_ms));
    games.filter(|game| game.seat_of(world.key.address()).is_some()).collect()
}

fn under_way(world: &World) -> Vec<GameSummary> {
    let games = games_of(world, world.chain().latest()).into_iter();
    games.filter(|game| game.player2.is_some() && game.outcome.is_none()).collect()
}

/// No reveal left the process before the true ledger held both commitments of its round.
fn check_secrets(world: &World) -> Result<(), Breach> {
    let rounds = Vec::from_iter(world.sent.iter().filter_map(|(_, signed)| {
        let Action::CommitMove { game, round, commitment } = signed.transaction.action else {
            return None;
        };
        let round = RoundId { chain_id: signed.transaction.chain_id, game, round };
        Some((world.key.open(&round, &commitment)?.1, round))
    }));
    for (at, signed) in &world.sent {
        let Action::RevealMove { salt, .. } = &signed.transaction.action else { continue };
        let Some((_, round)) = rounds.iter().find(|(made_with, _)| made_with == salt) else {
            continue;
        };
        let chain =
            world.chains.iter().find(|chain| chain.latest().head().chain_id == round.chain_id);
        let game =
            GameSummary::new(round.game, chain.unwrap().at(*at).game(round.game).unwrap(), 0);
        if (game.round, game.phase) == (round.round, PhaseName::Commit) {
            return Err(Breach::ShownEarly(format!(
                "game {}, round {}, at {at:?}",
                game.game, game.round
            )));
        }
    }
    Ok(())
}

/// An entry that took effect twice would put the player in more of a room's games than it wanted.
fn check_seats(world: &World, seek: &Seek) -> Result<(), Breach> {
    for chain in world.chains.iter().filter(|_| seek.room.is_some()) {
        for ledger in chain.states() {
            let live = games_of(world, ledger).iter().filter(|game| game.outcome.is_none()).count();
            if live > seek.at_once {
                return Err(Breach::TookEffectTwice(format!(
                    "{live} games at once, at {} ms",
                    ledger.head().time_ms
                )));
            }
        }
    }
    Ok(())
}

/// No deadline was missed, and every timeout of the rival's was claimed.
fn check_stakes(world: &World) -> Result<usize, Breach> {
    let games = world.chains.iter().flat_map(|chain| games_of(world, chain.latest()));
    let ended = Vec::from_iter(games.filter(|game| game.outcome.is_some()));
    let was_missed = |game: &&GameSummary| {
        matches!(game.outcome, Some(Outcome::Forfeit | Outcome::Abandoned))
            && game.winner != Some(world.key.address())
    };
    match (ended.iter().find(was_missed), under_way(world).first()) {
        (Some(game), _) => Err(Breach::Forfeited(format!("{game:?}"))),
        (_, Some(game)) => {
            Err(Breach::Misjudged(format!("game {} was left unfinished", game.game)))
        }
        _ => Ok(ended.len()),
    }
}
