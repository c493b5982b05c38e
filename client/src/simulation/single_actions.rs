//! Sends actions that the rules would accept twice, one at a time, and checks that none lands
//! twice.

use std::time::Duration;

use rps_contract::{Action, Amount, RefusalCode, Terms};

use super::ClientViolation;
use super::chain::landed_transactions;
use super::failure_plan::FailurePlan;
use super::opponent::ROOM;
use super::process::ClientProcess;
use super::world::World;
use crate::reports::TxReport;
use crate::timer::Timer;
use crate::{Error, Key, RemoteLedger};

/// Sends each action once with `send`, on a new connection as a command would. Gives how many
/// landed.
pub(super) fn run(
    plan: &FailurePlan,
    send: impl Fn(&RemoteLedger, &Key, Action) -> Result<TxReport, Error>,
) -> Result<usize, ClientViolation> {
    let process = ClientProcess::in_new_world(plan);
    let key = process.world().player_key.clone();
    let actions = actions_to_send(&process.world());
    let mut results = Vec::new();
    for action in &actions {
        process.sleep(plan.game_timeout / 8);
        results.push(send(&process.connect(), &key, action.clone()));
    }
    // Whatever is still in flight, or is being kept by a liar, gets time to land.
    process.sleep(plan.game_timeout + Duration::from_secs(30));

    let world = process.world();
    let mut landed = 0;
    for (action, result) in actions.iter().zip(results) {
        let copies = landed_copies(&world, action);
        if copies > 1 {
            return Err(ClientViolation::TookEffectTwice(format!("{action:?}")));
        }
        let is_wrong_chain =
            result.as_ref().is_err_and(|error| error.refusal() == Some(RefusalCode::WrongChain));
        if copies == 1 && world.chains.len() > 1 && is_wrong_chain {
            // It landed on a chain that is gone, and was rightly refused by the new one.
            continue;
        }
        let is_result_wrong = match &result {
            Ok(_) => copies == 0,
            Err(error) => copies == 1 && error.is_refused(),
        };
        if is_result_wrong && plan.has_only_honest_nodes() {
            let details = format!("{copies} of {action:?} landed, yet: {result:?}");
            return Err(ClientViolation::WrongResult(details));
        }
        landed += copies;
    }
    Ok(landed)
}

/// The valid actions all differ, so that copies can be counted. Each follows one that is refused,
/// whose signature a liar can then show as having used the nonce.
fn actions_to_send(world: &World) -> Vec<Action> {
    let to = world.opponent.key.address();
    let terms = world.opponent.terms;
    let transfers = (1..=6).map(|amount| Action::Transfer { to, amount: Amount(amount) });
    let others = [
        Action::CreateGame { terms: Terms::new(Amount(7)), opponent: None },
        Action::CreateRoom { name: "mine".into(), terms },
        Action::EnterRoom { room: ROOM, terms },
    ];
    let overdraft = Action::Transfer { to, amount: Amount::coins(1_000_000) };
    transfers.chain(others).flat_map(|action| [overdraft.clone(), action]).collect()
}

/// How many times the player's `action` has landed, on all chains together.
fn landed_copies(world: &World, action: &Action) -> usize {
    let player = world.player_key.address();
    world
        .chains
        .iter()
        .flat_map(|chain| landed_transactions(chain.latest()))
        .filter(|landed| landed.receipt.sender == player && landed.receipt.action == *action)
        .count()
}
