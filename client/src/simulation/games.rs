//! Runs a player under one failure plan, and restarts it whenever the plan kills it.

use std::sync::Arc;
use std::time::Duration;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rps_contract::Move;

use super::failure_plan::FailurePlan;
use super::opponent::ROOM;
use super::process::ClientProcess;
use super::transcript::RunTranscript;
use super::world::World;
use super::{ClientViolation, RngStream, properties};
use crate::timer::Timer;
use crate::{Arena, Chooser, Key, Player, Seek, Turn};

/// A run lasts at least this many game timeouts, so that every offer can be taken.
const MIN_RUN_TIMEOUTS: u32 = 5;
/// After this many game timeouts, every game must be over.
const MAX_RUN_TIMEOUTS: u32 = 40;

/// Chooses seeded moves, slowly enough for time to matter.
struct SlowChooser {
    process: ClientProcess,
    rng: ChaCha8Rng,
}

impl Chooser for SlowChooser {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.process.sleep(Duration::from_millis(self.rng.random_range(0..200)));
        self.choose_at_once(turn)
    }

    /// The default would draw from the operating system, and not from the seed.
    fn choose_at_once(&mut self, _: &Turn<'_>) -> Option<Move> {
        [Move::Rock, Move::Paper, Move::Scissors].choose(&mut self.rng).copied()
    }
}

/// Runs a player on the arena that `wrap` makes of the remote ledger, and checks the properties.
pub(super) fn play(
    plan: &FailurePlan,
    wrap: impl Fn(Arc<dyn Arena>, &Key) -> Arc<dyn Arena>,
) -> Result<RunTranscript, ClientViolation> {
    // This process is never killed, so time can pass in it while the player is down.
    let supervisor = ClientProcess::in_new_world(plan);
    let key = supervisor.world().player_key.clone();
    let seek = choose_seek(&supervisor.world(), plan);
    let end = plan.game_timeout * MAX_RUN_TIMEOUTS;
    let is_over = || {
        let world = supervisor.world();
        world.now >= end || has_nothing_left_to_play(&world, plan)
    };

    // The last process lives until the end of the run.
    let last_downtime = end..end;
    for downtime in plan.player_downtimes.iter().chain([&last_downtime]) {
        let killed_at = downtime.start;
        let process = supervisor.spawn_until(killed_at);
        let rng = RngStream::Chooser { killed_at }.rng(plan.seed);
        let chooser = SlowChooser { process: process.clone(), rng };
        let arena = wrap(Arc::new(process.connect()), &key);
        let mut player = Player::new(arena, key.clone(), chooser)
            .seeking(seek)
            .with_timer(Arc::new(process.clone()));
        if let Err(error) = player.play(|| process.is_killed() || is_over(), |_| ()) {
            return Err(ClientViolation::WrongResult(format!("the player gave up: {error}")));
        }
        if is_over() {
            break;
        }
        supervisor.sleep(downtime.end.saturating_sub(supervisor.now()));
    }

    let world = supervisor.world();
    properties::check_all(&world, &seek)?;
    Ok(RunTranscript::of(&world))
}

/// Seeks the opponent's games, one to four at a time.
fn choose_seek(world: &World, plan: &FailurePlan) -> Seek {
    Seek {
        room: world.opponent.uses_room.then_some(ROOM),
        at_once: RngStream::Seek.rng(plan.seed).random_range(1..=4),
        ..Seek::offers(world.opponent.terms.bet)
    }
}

fn has_nothing_left_to_play(world: &World, plan: &FailurePlan) -> bool {
    world.now > plan.game_timeout * MIN_RUN_TIMEOUTS
        && world.opponent.has_made_all_offers()
        && world.games_in_progress().is_empty()
}
