//! Single actions that the rules would let take effect twice, sent through one weather.

use std::time::Duration;

use rps_contract::{Action, Amount, Terms};

use super::Breach;
use super::chain::landed;
use super::failure_plan::Weather;
use super::opponent::ROOM;
use super::world::{Process, World};
use crate::reports::TxReport;
use crate::timer::Timer;
use crate::{Error, Key, RemoteLedger};

/// No two are alike. Each comes after a refused one, whose signature a liar can show for its nonce.
fn errands(world: &World) -> Vec<Action> {
    let (to, terms) = (world.rival.key.address(), world.rival.terms);
    let transfers = (1..=6).map(|amount| Action::Transfer { to, amount: Amount(amount) });
    let others = [
        Action::CreateGame { terms: Terms::new(Amount(7)), opponent: None },
        Action::CreateRoom { name: "mine".into(), terms },
        Action::EnterRoom { room: ROOM, terms },
    ];
    let overdraft = Action::Transfer { to, amount: Amount::coins(1_000_000) };
    transfers.chain(others).flat_map(|errand| [overdraft.clone(), errand]).collect()
}

/// Sends each errand once with `send`, as a command would, and gives how many landed.
pub(super) fn run(
    weather: &Weather,
    send: impl Fn(&RemoteLedger, &Key, Action) -> Result<TxReport, Error>,
) -> Result<usize, Breach> {
    let process = Process::first(weather);
    let (key, errands) = {
        let world = process.world();
        (world.key.clone(), errands(&world))
    };
    let results = Vec::from_iter(errands.iter().map(|errand| {
        process.sleep(weather.timeout / 8);
        send(&process.connect(), &key, errand.clone())
    }));
    // Whatever is still on its way, or in a liar's hands, lands.
    process.sleep(weather.timeout + Duration::from_secs(30));
    let (world, mut total) = (process.world(), 0);
    for (errand, result) in errands.iter().zip(results) {
        let all = world.chains.iter().flat_map(|chain| landed(chain.latest()));
        let copies =
            all.filter(|(_, sent)| sent.sender == key.address() && sent.action == *errand).count();
        let is_misjudged = match &result {
            Ok(_) => copies == 0,
            Err(why) => copies == 1 && why.is_refused(),
        };
        match (copies, &result) {
            (2.., _) => return Err(Breach::TookEffectTwice(format!("{errand:?}"))),
            // It landed on a chain that is gone, and was rightly refused by the new one.
            (1, Err(why)) if world.chains.len() > 1 && why.code() == "wrong_chain" => {}
            _ if is_misjudged && weather.is_honest() => {
                return Err(Breach::Misjudged(format!(
                    "{copies} of {errand:?} landed, yet: {result:?}"
                )));
            }
            _ => total += copies,
        }
    }
    Ok(total)
}
