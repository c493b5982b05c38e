//! Checking that two honest players can play, so that a faulty adapter never passes as sound.

use std::iter;

use super::action::{Account, Shape};
use super::history::SentStep;
use super::plan::{CasePlan, TurnOrder};
use super::protocol::TargetError;
use super::runner::CaseRunner;
use super::story::timeline;

/// How fair play went with the nine pairs of moves, in one order of turns.
pub(super) struct FairPlayCheck {
    pub(super) order: TurnOrder,
    /// Each game in which a step was refused, up to and including that step.
    refused_games: Vec<Vec<SentStep>>,
    /// Whether any game that was played through paid anyone.
    anyone_was_paid: bool,
}

impl FairPlayCheck {
    /// Finds the order of turns in which the contract refuses the fewest games, and fails if no
    /// game pays. That only some moves can be played is not yet an error: it may be the contract's
    /// fault, which the search then reports.
    pub(super) fn run(runner: &mut CaseRunner<'_>) -> Result<Self, TargetError> {
        let [first_order, other_orders @ ..] = TurnOrder::ALL;
        let mut best = Self::run_in_order(runner, first_order)?;
        for order in other_orders {
            if best.refused_games.is_empty() {
                break;
            }
            let check = Self::run_in_order(runner, order)?;
            if check.refused_games.len() < best.refused_games.len() {
                best = check;
            }
        }
        if best.anyone_was_paid {
            return Ok(best);
        }
        best.require_no_refusal(runner.hello.shape)?;
        Err(TargetError::Unplayable(
            "two honest players played a game through, and no coin was ever paid to either: check \
             that `create` and `join` send the stake, that the commitment is hashed as the contract \
             does it, that `collect` withdraws, and what `balances` reads"
                .into(),
        ))
    }

    fn run_in_order(runner: &mut CaseRunner<'_>, order: TurnOrder) -> Result<Self, TargetError> {
        let mut refused_games = Vec::new();
        let mut anyone_was_paid = false;
        for plan in CasePlan::for_all_move_pairs(runner.hello.shape, Account::Alice, order) {
            let mut case = runner.start_case(plan.setup)?;
            // An account has been paid if it ends above its lowest balance.
            let mut lowest_gains = [0; 3];
            for &step in plan.fair_steps.iter().filter(|step| !step.is_collect()) {
                case.execute(step)?;
                for (lowest, gain) in iter::zip(&mut lowest_gains, case.gains()?) {
                    *lowest = gain.min(*lowest);
                }
            }
            let steps = &case.history.steps;
            if let Some(refused) = steps.iter().position(|sent| !sent.is_accepted()) {
                refused_games.push(steps[..=refused].to_vec());
                continue;
            }
            let final_gains = case.close()?.final_reading.gains;
            anyone_was_paid |=
                iter::zip(final_gains, lowest_gains).any(|(gain, lowest)| gain > lowest);
        }
        Ok(Self { order, refused_games, anyone_was_paid })
    }

    /// Fails unless every pair of moves could be played through.
    #[expect(clippy::expect_used, reason = "no answer of a target can reach either `expect`")]
    pub(super) fn require_no_refusal(&self, shape: Shape) -> Result<(), TargetError> {
        let Some(steps) = self.refused_games.first() else { return Ok(()) };
        let refused = steps.last().expect("a refused game ends with the refused step");
        let request = serde_json::to_string(&refused.step).expect("every step has a JSON form");
        let game = timeline(shape, steps, &mut 0).join("\n");
        Err(TargetError::Unplayable(format!(
            "two honest players cannot play a game through:\n{game}\nThe last request was \
             {request}\nCheck the call that the adapter makes for it, with its stake, commitment \
             and numbering of moves, and the `shape` in `hello`."
        )))
    }
}
