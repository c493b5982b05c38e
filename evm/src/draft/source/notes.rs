//! A draft's comments: what it assumes, and what is left to finish.

use alloy_json_abi::Function;
use rps_simulator::target::Shape;

use crate::Contract;
use crate::draft::expressions::Expressions;
use crate::draft::guesses::{Guesses, Purpose, Situation};
use crate::draft::model::{Argument, Call, Draft, Gap, IdKind, RECEIVE, Stage};
use crate::draft::moves::MoveCodes;
use crate::draft::{DraftRecord, UNFINISHED_MARK};
use crate::solidity::{comment, number_literal, period_literal};

/// The comment above a line that is left to finish.
pub(super) fn todo(task: &str) -> Vec<String> {
    comment(&format!("{UNFINISHED_MARK}: {task}"))
}

/// The comment above the adapter.
pub(super) fn introduction(expressions: Expressions<'_>, game: &Contract) -> Vec<String> {
    let draft = expressions.draft;
    let mut text = format!(
        "Lets `rps fuzz` play {}. This is a draft, which rps never overwrites.\n\
         Each call in an action comes from the player, and an action that reverts is refused.",
        expressions.game_name
    );
    if draft.stage == Stage::Paid {
        text += "\n\n";
        text += &DraftRecord::text(game, &assumptions(expressions));
    }
    let mut lines = comment(&text);
    let mut problems = Vec::new();
    for gap in &draft.gaps {
        if let Gap::FairPlay(problem) = gap {
            problems.push(problem.as_str());
        }
    }
    if draft.stage == Stage::Revealed {
        problems.push("a win is not paid. Check the stakes, `code` and `collect`.");
    }
    if !problems.is_empty() {
        lines.push("//".into());
        lines.extend(todo(&format!(
            "fair play goes wrong. If the adapter is right, that is the contract's fault, and the\n\
             search shows it once this mark is deleted.\n{}",
            problems.join("\n")
        )));
    }
    lines
}

pub(super) fn assumptions(expressions: Expressions<'_>) -> Vec<String> {
    let draft = expressions.draft;
    let mut assumptions = vec![describe_seating(draft), describe_stakes(draft)];
    let codes = match &draft.moves {
        MoveCodes::Numbers(numbers) => numbers.map(|number| number.to_string()),
        MoveCodes::Words(words) | MoveCodes::PaddedWords(words, _) => {
            words.map(|word| format!("{word:?}"))
        }
    };
    let [rock, paper, scissors, _] = codes;
    assumptions.push(format!("Rock is {rock}, paper {paper} and scissors {scissors}."));
    if let Some(recipe) = &draft.recipe {
        let hash =
            expressions.hash(recipe).replace("code(move)", "move").replace("owner", "player");
        assumptions.push(format!("A commitment is {hash}."));
    }
    assumptions.push(match draft.terms.time_to_act {
        Some(seconds) => format!("A player has {} to commit or reveal.", period_in_words(seconds)),
        None => "No commit or reveal has a deadline.".into(),
    });
    assumptions.extend(describe_other_periods(draft));
    for (task, calls) in
        [("claim a timeout", &draft.claim), ("cancel", &draft.cancel), ("collect", &draft.collect)]
    {
        assumptions.push(match &calls[..] {
            [] => format!("No separate function was found to {task}."),
            calls => format!("To {task}, a player calls {}.", names_of(calls)),
        });
    }
    for function in &draft.self_harming {
        assumptions.push(format!(
            "{} can only cost its caller coins, so it is never called.",
            function.name
        ));
    }
    assumptions
}

fn names_of(calls: &[Call]) -> String {
    let name = |call: &Call| {
        if call.is_constructor() { "the constructor".into() } else { call.function.name.clone() }
    };
    if calls.is_empty() {
        return "nothing".into();
    }
    calls.iter().map(name).collect::<Vec<_>>().join(" and ")
}

fn describe_seating(draft: &Draft) -> String {
    let create = names_of(&draft.create);
    let join = names_of(&draft.join);
    match draft.shape {
        Shape::Separate => format!(
            "The players enter with {create} and {join}, and commit with {}.",
            names_of(&draft.commit.creator)
        ),
        Shape::Open => {
            format!("The creator commits with {create}, and the joiner shows a move with {join}.")
        }
        _ => format!("The creator commits with {create}, and the joiner with {join}."),
    }
}

fn describe_stakes(draft: &Draft) -> String {
    let terms = &draft.terms;
    let length = match (terms.wins, terms.rounds) {
        (None, None) => "one round".into(),
        (Some(wins), None) => format!("first to {wins}"),
        (None, Some(rounds)) => format!("{rounds} rounds"),
        (Some(wins), Some(rounds)) => format!("first to {wins} in at most {rounds} rounds"),
    };
    let coin = if draft.uses(&Argument::Token) { " in a test token" } else { "" };
    let fee = if terms.fee.is_zero() {
        "no fee".into()
    } else {
        format!("a fee of {}", number_literal(terms.fee))
    };
    format!("A game is {length} for {}{coin}, with {fee}.", number_literal(terms.bet))
}

fn describe_other_periods(draft: &Draft) -> Option<String> {
    let terms = &draft.terms;
    let others = terms.timeouts.iter().filter(|&&seconds| Some(seconds) != terms.time_to_act);
    let periods: Vec<String> = others.map(|&seconds| period_in_words(seconds)).collect();
    (!periods.is_empty()).then(|| format!("Other timeouts: {}.", periods.join(", ")))
}

/// The likeliest way to call the function, if that needs nothing that the draft may not declare.
pub(super) fn plain_guess(
    draft: &Draft,
    guesses: &Guesses,
    function: &Function,
    purpose: Purpose,
) -> Option<Call> {
    // A draft that has deployed nothing must compile, whatever the contract's types are.
    if draft.stage == Stage::Nothing {
        return None;
    }
    let id_kind = draft.id_kind().or((draft.stage < Stage::Committed).then_some(IdKind::Number));
    let situation = Situation { purpose, id_kind, amounts: &[draft.bet()] };
    let is_plain = |argument: &Argument| match argument {
        Argument::Opponent | Argument::Creator | Argument::Token | Argument::Account(_) => false,
        // Which getter gives an amount shows only in play.
        Argument::Read(_) => false,
        Argument::Move | Argument::Salt => purpose != Purpose::Exit,
        _ => true,
    };
    guesses
        .calls(function, situation)
        .into_iter()
        .next()
        .filter(|call| call.arguments.iter().all(is_plain))
}

/// A call with its parameters in place of arguments. `contract` is named if it is the constructor.
pub(super) fn template(function: &Function, contract: &str) -> String {
    if function.name == RECEIVE {
        return "a plain transfer".into();
    }
    let parameters: Vec<String> =
        function.inputs.iter().map(|input| format!("{} {}", input.ty, input.name)).collect();
    let callee = if function.name.is_empty() {
        format!("new {contract}")
    } else {
        format!("game.{}", function.name)
    };
    format!("{callee}({})", parameters.join(", "))
}

fn period_in_words(seconds: u64) -> String {
    let literal = period_literal(seconds);
    if literal.starts_with("1 ") { literal.trim_end_matches('s').to_owned() } else { literal }
}
