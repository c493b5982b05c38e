//! Writing a finding as a Foundry test.
//!
//! The test makes the story's own calls, and needs neither the adapter nor forge-std. `story`
//! writes those, `calls` each of them, `balance` the way to read a player's coins, and `support`
//! the parts that never vary.

mod balance;
mod calls;
mod story;
mod support;

use revm::primitives::U256;
use rps_simulator::target::{Account, Action, Finding, Property, TargetStep};

use crate::adapter::TakenStep;
use crate::chain::accounts::{SENDERS, STARTING_ETHER, address_of, constant_for};
use crate::chain::{CHAIN_ID, CallKind, START_BLOCK, START_TIME, State};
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
        test.story_function(),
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
    variables.push("bool isOutdated;".into());
    variables.insert(0, "enum Ending { Played, CheatIsRefused, FairStepIsRefused }".into());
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
            let must_succeed = call.kind == CallKind::Creation;
            body.extend(self.calls.statement(
                call,
                None,
                must_succeed.then_some(r#"revert("it cannot be deployed");"#),
            ));
        }
        body.extend(lines_of(support::TRY_STORY));
        block("function setUp() public", body)
    }

    fn test_function(&self) -> Vec<String> {
        let property = self.finding.property;
        let accounts = self.accounts_of_the_property();
        let balances: Vec<String> = accounts
            .iter()
            .map(|&account| format!("balanceOf({})", constant_name(account)))
            .collect();
        let balance = balances.join(" + ");
        let at_first = format!("uint256 atFirst = {balance};");
        let play = "if (playStory() == Ending.CheatIsRefused) return;".to_owned();
        let require = |bound: &str, failure: &str| {
            format!(r#"require({balance} {bound}, "{property}: {failure}");"#)
        };

        let mut body = lines_of(support::SKIP_IF_OUTDATED);
        match (property, self.finding.min_gain) {
            (Property::AMoveStaysHidden, _) => {
                body.extend([
                    play,
                    format!(r#"revert("{property}: a game can be played with these calls");"#),
                ]);
            }
            (_, None) => body.extend([
                at_first,
                play,
                require("<= atFirst", "the contract has paid out more than went in"),
            ]),
            (_, Some(gain)) => {
                let amount = number_literal(U256::from(gain.unsigned_abs()));
                let bound = match gain {
                    ..0 => format!(">= atFirst - {amount}"),
                    0 => ">= atFirst".into(),
                    1.. => format!(">= atFirst + {amount}"),
                };
                let failure = match accounts[..] {
                    [_] => "the honest player has less than is owed",
                    _ => "coins are left in the contract",
                };
                body.extend([at_first, play, "recover();".into(), require(&bound, failure)]);
            }
        }
        block(&format!("function test_{property}() public"), body)
    }

    fn story_function(&mut self) -> Vec<String> {
        let body = [self.story(), vec!["return Ending.Played;".into()]].concat();
        block("function playStory() internal returns (Ending)", body)
    }

    fn accounts_of_the_property(&self) -> Vec<Account> {
        if self.finding.property.is_about_the_honest_player() {
            vec![self.finding.honest]
        } else {
            Account::ALL.into()
        }
    }

    /// The functions by which those who are owed coins try to get them.
    fn recovery(&mut self) -> Result<Vec<String>, Error> {
        if self.finding.min_gain.is_none() {
            return Ok(Vec::new());
        }
        let accounts = self.accounts_of_the_property();
        let mut body = Vec::new();
        for account in Account::ALL.into_iter().filter(|_| accounts.len() > 1) {
            if self.end.code_size(address_of(account)) > 0 {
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
            "Tries every way to get coins out. If a fix adds a function for that, call it below.",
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
