//! Writing a finding as a Foundry test.
//!
//! The test makes the story's own calls, and needs neither the adapter nor forge-std. `calls` writes
//! one call, `balance` the way to read a player's coins, and `support` the fixed parts.

mod balance;
mod calls;
mod support;

use std::collections::BTreeSet;

use revm::primitives::U256;
use rps_simulator::target::{Account, Action, Finding, OnPayment, Property, TargetStep};

use crate::adapter::TakenStep;
use crate::chain::accounts::{SENDERS, STARTING_ETHER, constant_for};
use crate::chain::{CHAIN_ID, CallKind, START_BLOCK, START_TIME, SentCall, State};
use crate::describe::Describer;
use crate::solidity::{block, comment, lines_of, number_literal, period_literal, separated};
use crate::{Adapter, Error};
use calls::CallWriter;

/// The source of a test that fails while the finding's fault is there.
///
/// `locate` says how the test names one of the build's files: a source by its path from the test,
/// and a build's JSON by its path from where `forge` is run.
pub fn foundry_test(
    adapter: &Adapter,
    finding: &Finding,
    locate: &dyn Fn(&str) -> String,
) -> Result<String, Error> {
    let taken = adapter.target().play(&finding.steps)?;
    let end = taken.last().map_or(&adapter.start, |last| &last.state_after);
    let build = &adapter.chain.build;
    let mut test = TestWriter {
        adapter: adapter.clone(),
        finding,
        taken: &taken,
        end,
        calls: CallWriter::new(Describer { build, state: end }, locate),
    };
    let functions = separated([
        test.set_up(),
        test.test_function(),
        test.recovery()?,
        test.balance_function()?,
    ]);
    let has_payment_cheat =
        taken.iter().any(|taken| matches!(taken.step, TargetStep::OnPayment { .. }));
    let support = support::functions(build.compiler, &functions);

    let mut variables = vec![
        r#"Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));"#
            .to_owned(),
    ];
    variables.extend(SENDERS.map(|(address, name)| constant_for(address, name)));
    variables.extend(test.calls.variables());
    let contract = block(
        &format!("contract {:?}Test", finding.property),
        separated([variables, functions, support]),
    );
    let parts = [
        lines_of(&build.compiler.file_header()),
        test.calls.imports(),
        [
            comment(&format!(
                "Written by `rps fuzz`. It fails while this can happen:\n\n{finding}"
            )),
            contract,
        ]
        .concat(),
        if has_payment_cheat { support::cheating_account(build.compiler) } else { Vec::new() },
        support::vm_interface(build.compiler),
    ];
    Ok(separated(parts).join("\n") + "\n")
}

struct TestWriter<'a> {
    adapter: Adapter,
    finding: &'a Finding,
    taken: &'a [TakenStep],
    /// The state after the last step.
    end: &'a State,
    calls: CallWriter<'a>,
}

/// What it means if a call that the story's contract accepted is now refused.
#[derive(Clone, Copy)]
enum IfRefused {
    /// The balances will tell.
    GoOn,
    /// The fault is cured.
    Pass,
    /// The test no longer fits the contract.
    Skip,
}

fn constant_name(account: Account) -> String {
    account.to_string().to_uppercase()
}

impl TestWriter<'_> {
    fn set_up(&mut self) -> Vec<String> {
        let mut body = vec![
            format!("vm.chainId({CHAIN_ID});"),
            format!("vm.warp({START_TIME});"),
            format!("vm.roll({START_BLOCK});"),
        ];
        body.extend(
            SENDERS.map(|(_, name)| {
                format!("vm.deal({}, {STARTING_ETHER} ether);", name.to_uppercase())
            }),
        );
        for call in self.adapter.set_up_calls.clone().iter().filter(|call| call.has_effect) {
            body.extend(self.calls.statement(
                call,
                None,
                Some(r#"revert("the set-up is refused");"#),
            ));
        }
        block("function setUp() public", body)
    }

    fn test_function(&mut self) -> Vec<String> {
        let property = self.finding.property;
        let accounts = self.accounts_of_the_property();
        let balances: Vec<String> = accounts
            .iter()
            .map(|&account| format!("balanceOf({})", constant_name(account)))
            .collect();
        let balance = balances.join(" + ");

        let mut body = Vec::new();
        if property != Property::AMoveStaysHidden {
            body.push(format!("uint256 atFirst = {balance};"));
        }
        body.extend(self.story());
        let (comparison, failure) = match (property, self.finding.min_gain) {
            (Property::AMoveStaysHidden, _) => {
                body.push(
                    r#"revert("a game can be played with calls that give a move away");"#.into(),
                );
                return block(&format!("function test_{property}() public"), body);
            }
            (_, None) => ("<= atFirst".to_owned(), "the contract has paid out more than went in"),
            (_, Some(gain)) => {
                body.push("recover();".into());
                let amount = number_literal(U256::from(gain.unsigned_abs()));
                let bound = match gain {
                    ..0 => format!(">= atFirst - {amount}"),
                    0 => ">= atFirst".into(),
                    1.. => format!(">= atFirst + {amount}"),
                };
                (
                    bound,
                    if accounts.len() == 1 {
                        "the honest player has less than is owed"
                    } else {
                        "coins are left in the contract"
                    },
                )
            }
        };
        body.push(format!(r#"require({balance} {comparison}, "{property}: {failure}");"#));
        block(&format!("function test_{property}() public"), body)
    }

    fn accounts_of_the_property(&self) -> Vec<Account> {
        if self.finding.property.is_about_the_honest_player() {
            vec![self.finding.honest]
        } else {
            Account::ALL.into()
        }
    }

    /// The steps of the game. What follows them is left to `recover`, unless it is what overpays.
    fn story(&mut self) -> Vec<String> {
        let actions_in =
            |steps: &[TargetStep]| steps.iter().filter(|step| step.action().is_some()).count();
        let fair_actions = self.finding.fair_step_count;
        let game_actions = actions_in(self.finding.game_steps());
        let shows_closing = self.finding.min_gain.is_none();

        let mut lines = Vec::new();
        let mut accounts_with_code = BTreeSet::new();
        let mut action_count = 0;
        for (index, taken) in self.taken.iter().enumerate() {
            match taken.step {
                TargetStep::Wait { ms } if shows_closing || self.is_in_game(index) => {
                    lines.push(format!("wait({});", period_literal(ms.div_ceil(1_000))));
                }
                TargetStep::OnPayment { account, .. } if accounts_with_code.insert(account) => {
                    lines.push(format!("giveCode({});", constant_name(account)));
                }
                TargetStep::OnPayment { account, then }
                    if shows_closing || self.is_in_game(index) =>
                {
                    lines.extend(self.on_payment(account, then, index));
                }
                step if step.action().is_some()
                    && (shows_closing || action_count < game_actions) =>
                {
                    let if_refused = self.if_refused(
                        step,
                        action_count < fair_actions,
                        action_count < game_actions,
                    );
                    lines.extend(self.action(taken, if_refused));
                    action_count += 1;
                }
                _ => {}
            }
        }
        lines
    }

    /// Whether the taken step with this index is one of the game's own.
    fn is_in_game(&self, index: usize) -> bool {
        let closing_length = self.finding.steps.len() - self.finding.game_steps().len();
        index + closing_length < self.taken.len()
    }

    fn if_refused(&self, step: TargetStep, is_fair_so_far: bool, is_in_game: bool) -> IfRefused {
        // These two faults are cured by changing the commitment.
        let is_about_the_commitment = self.finding.property == Property::AMoveStaysHidden
            || self.finding.steps.iter().any(|step| step.is_copy());
        let is_honest = step.account() == Some(self.finding.honest);
        let has_a_hand = step.action().and_then(Action::hand).is_some();
        if !is_in_game || (is_honest && !has_a_hand) {
            IfRefused::GoOn
        } else if is_about_the_commitment || !(is_honest || is_fair_so_far) {
            IfRefused::Pass
        } else {
            IfRefused::Skip
        }
    }

    fn action(&mut self, taken: &TakenStep, if_refused: IfRefused) -> Vec<String> {
        let calls = &taken.result.calls;
        let is_accepted = taken.result.verdict.accepted;
        let otherwise = match if_refused {
            IfRefused::Pass if is_accepted => Some("return;"),
            IfRefused::Skip if is_accepted => Some("return skipOutdatedTest();"),
            _ => None,
        };
        let is_partly_done =
            !is_accepted && calls.iter().any(|call| call.has_effect && !call.is_inside_a_payment);
        if is_partly_done {
            return self.calls.all_or_nothing(calls);
        }
        self.calls.statements(calls, otherwise)
    }

    fn on_payment(&mut self, account: Account, then: OnPayment, index: usize) -> Vec<String> {
        let receiver = format!("cheat({})", constant_name(account));
        let mut lines =
            vec![format!("{receiver}.setRejectsPayments({});", then == OnPayment::Refuse)];
        let is_its_next_change = |taken: &&TakenStep| matches!(taken.step, TargetStep::OnPayment { account: other, .. } if other == account);
        let later_steps =
            self.taken[index + 1..].iter().take_while(|taken| !is_its_next_change(taken));
        let mut calls_back: Vec<&SentCall> = Vec::new();
        for call in later_steps.flat_map(|taken| &taken.result.calls) {
            let is_its_own = call.is_inside_a_payment
                && call.kind == CallKind::Call
                && call.sender == SENDERS[account as usize].0;
            if is_its_own && calls_back.iter().all(|known| known.data != call.data) {
                calls_back.push(call);
            }
        }
        for call in calls_back {
            lines.push(format!(
                "{receiver}.callWhenPaid({});",
                self.calls.target_and_data(call, None)
            ));
        }
        lines
    }

    /// The functions by which those who are owed coins try to get them.
    fn recovery(&mut self) -> Result<Vec<String>, Error> {
        if self.finding.min_gain.is_none() {
            return Ok(Vec::new());
        }
        let accounts = self.accounts_of_the_property();
        let mut body = Vec::new();
        for account in Account::ALL.into_iter().filter(|_| accounts.len() > 1) {
            if self.end.code_size(SENDERS[account as usize].0) > 0 {
                body.push(format!("cheat({}).setRejectsPayments(false);", constant_name(account)));
            }
        }
        body.push("collect();".into());
        let hello = &self.adapter.hello;
        let waits = hello.expiry_waits_ms().into_iter().map(|ms| period_literal(ms / 1_000));
        body.extend(waits.flat_map(|period| {
            [format!("wait({period});"), "claim();".into(), "collect();".into()]
        }));
        // A claim may only start a timer, or forfeit only one round.
        let attempts = 2 + hello.rounds.or(hello.wins.map(|wins| 2 * wins)).unwrap_or(0);
        for payout in ["claim", "cancel"] {
            let attempt = ["wait(365 days);".into(), format!("{payout}();"), "collect();".into()];
            body.extend(block(
                &format!("for (uint256 {payout}s = 0; {payout}s < {attempts}; {payout}s++)"),
                attempt,
            ));
        }

        let introduction = comment(
            "Tries every way to get coins out. If a cure adds a function for that, call it below.",
        );
        let mut functions =
            vec![[introduction, block("function recover() internal", body)].concat()];
        for (name, action, times) in [
            ("claim", Action::Claim, 1),
            ("cancel", Action::Cancel, 1),
            ("collect", Action::Collect, 2),
        ] {
            let mut body = Vec::new();
            for sender in accounts.repeat(times) {
                let (result, _) =
                    self.adapter.run_step(self.end, TargetStep::Act { sender, action })?;
                body.extend(self.calls.statements(&result.calls, None));
            }
            functions.push(block(&format!("function {name}() internal"), body));
        }
        Ok(separated(functions))
    }

    fn balance_function(&mut self) -> Result<Vec<String>, Error> {
        let states: Vec<&State> = self.taken.iter().map(|taken| &taken.state_after).collect();
        let sum = balance::expression(&mut self.adapter, &mut self.calls, &states)?;
        Ok(block(
            "function balanceOf(address player) internal view returns (uint256)",
            [format!("return {sum};")],
        ))
    }
}
