//! The functions of an adapter that a search calls.

use rps_simulator::target::Shape;

use super::notes::{self, todo};
use super::{HAND, mentions, parameters};
use crate::draft::expressions::Expressions;
use crate::draft::guesses::{Guesses, Purpose};
use crate::draft::model::{Argument, BySeat, Call, Gap, IdSource, Stage};
use crate::draft::names::{self, Words};
use crate::solidity::{block, comment, indented, separated, string_literal};

pub(super) fn functions(expressions: Expressions<'_>, guesses: &Guesses) -> Vec<String> {
    let draft = expressions.draft;
    let actions = Actions { expressions, guesses };
    let with_hand = |name: &str, body: Vec<String>| {
        let mut declared = HAND.to_vec();
        let takes_a_stake =
            name == "join" && (draft.stage < Stage::Joined || mentions(&body, "stake"));
        declared.extend(takes_a_stake.then_some(("uint256", "stake")));
        block(&format!("function {name}({}) public", parameters(&declared, &body, draft)), body)
    };
    let mut functions =
        vec![with_hand("create", actions.create()), with_hand("join", actions.join())];
    if draft.shape == Shape::Separate || draft.terms.is_match() {
        functions.push(with_hand("commit", actions.commit()));
    }
    functions.push(with_hand("reveal", actions.reveal()));
    for (name, body) in actions.exits() {
        functions
            .extend((!body.is_empty()).then(|| block(&format!("function {name}() public"), body)));
    }
    separated(functions)
}

struct Actions<'a> {
    expressions: Expressions<'a>,
    guesses: &'a Guesses,
}

impl Actions<'_> {
    fn statements(&self, calls: &[Call]) -> Vec<String> {
        calls.iter().map(|call| format!("{};", self.expressions.call(call))).collect()
    }

    /// A mark, and the likeliest calls as comments.
    fn unfinished(&self, task: &str, purpose: Purpose) -> Vec<String> {
        let functions = self.guesses.functions_for(purpose).into_iter().take(2);
        let guesses = functions
            .flat_map(|function| notes::guess(self.expressions, self.guesses, function, purpose));
        todo(task).into_iter().chain(guesses).collect()
    }

    fn create(&self) -> Vec<String> {
        let draft = self.expressions.draft;
        if draft.stage < Stage::Created {
            return self.unfinished(
                "start a game, with `bet` as the stake. Keep its id, if it has one.",
                Purpose::Create,
            );
        }
        let mut body =
            Vec::from_iter(draft.tracks_the_creator().then(|| "creator = msg.sender;".to_owned()));
        body.extend(
            draft
                .uses(&Argument::Opponent)
                .then(|| "joiner = msg.sender == BOB ? ALICE : BOB;".into()),
        );
        let id_type = draft.id.as_ref().map_or("", |id| id.kind.type_name());
        let set_id = |argument| format!("id = {};", self.expressions.argument(argument, id_type));
        let source = draft.id.as_ref().map(|id| &id.source);
        if let Some(IdSource::Before(argument)) = source {
            body.push(set_id(argument));
        }
        for call in &draft.create {
            let assignment = match call {
                _ if call.is_constructor() => "game = ",
                _ if draft.returns_the_id(call) => "id = ",
                _ => "",
            };
            body.push(format!("{assignment}{};", self.expressions.call(call)));
        }
        if let Some(IdSource::After(argument)) = source {
            body.push(set_id(argument));
        }
        body
    }

    fn join(&self) -> Vec<String> {
        let draft = self.expressions.draft;
        let joining =
            Actions { expressions: Expressions { stake: "stake", ..self.expressions }, ..*self };
        if draft.stage < Stage::Joined {
            return joining.unfinished(
                "take the second seat, and pay `stake` in place of the bet.",
                Purpose::Join,
            );
        }
        let mut body = Vec::new();
        if draft.join_could_create() {
            body.extend(comment("Without a game to join, the same call would start one."));
            let holds_a_stake = match draft.create.iter().any(|call| !call.value.is_zero()) {
                true => " && address(game).balance > 0",
                false => "",
            };
            body.push(format!(
                r#"require(creator != address(0){holds_a_stake}, "there is no game");"#
            ));
        } else if draft.join.is_empty() {
            body.extend(comment("The creator has named the joiner, who has nothing to send."));
            body.push(r#"require(msg.sender == joiner, "not invited");"#.into());
            return body;
        }
        body.extend(draft.uses(&Argument::Opponent).then(|| "joiner = msg.sender;".into()));
        body.extend(joining.statements(&draft.join));
        body
    }

    fn commit(&self) -> Vec<String> {
        if self.expressions.draft.stage < Stage::Committed {
            return self
                .unfinished("send the commitment `seal(owner, move, salt)`.", Purpose::Commit);
        }
        self.by_seat(&self.expressions.draft.commit)
    }

    fn reveal(&self) -> Vec<String> {
        let draft = self.expressions.draft;
        if draft.stage < Stage::Revealed {
            return self
                .unfinished("open the commitment, with `code(move)` and `salt`.", Purpose::Reveal);
        }
        let mut body = self.by_seat(&draft.reveal);
        if let Some(call) = &draft.after_reveal {
            body.extend(comment("This ends the round, once both have shown their moves."));
            body.push(self.attempt(call));
        }
        body
    }

    fn by_seat(&self, action: &BySeat) -> Vec<String> {
        if action.creator == action.joiner {
            return self.statements(&action.creator);
        }
        let mut lines = vec!["if (msg.sender == creator) {".to_owned()];
        lines.extend(indented(self.statements(&action.creator)));
        lines.push("} else {".into());
        lines.extend(indented(self.statements(&action.joiner)));
        lines.push("}".into());
        lines
    }

    fn exits(&self) -> [(&'static str, Vec<String>); 3] {
        let draft = self.expressions.draft;
        if draft.stage < Stage::Paid {
            return [
                ("claim", self.unfinished_exit("claim any timeout", names::CLAIM)),
                ("cancel", self.unfinished_exit("withdraw from a game", names::CANCEL)),
                (
                    "collect",
                    self.unfinished_exit(
                        "settle a game, and withdraw what it has paid",
                        names::COLLECT,
                    ),
                ),
            ];
        }
        let mut collect = self.try_each(&draft.collect);
        for gap in &draft.gaps {
            if let Gap::UnplacedFunction(function) = gap {
                collect.extend(todo("if a player can get coins out with this, call it here, or in `claim` or\n`cancel`. Its arguments could not be guessed."));
                collect.extend(comment(&format!("{};", notes::template(function, ""))));
            }
        }
        [
            ("claim", self.try_each(&draft.claim)),
            ("cancel", self.try_each(&draft.cancel)),
            ("collect", collect),
        ]
    }

    fn unfinished_exit(&self, task: &str, words: Words) -> Vec<String> {
        let mut functions = self.guesses.functions_for(Purpose::Exit);
        functions.retain(|function| words.are_in(&function.name));
        if functions.is_empty() {
            return Vec::new();
        }
        let guesses = functions.into_iter().flat_map(|function| {
            notes::guess(self.expressions, self.guesses, function, Purpose::Exit)
        });
        todo(&format!("{task}. Delete this function if a player cannot."))
            .into_iter()
            .chain(guesses)
            .collect()
    }

    /// An action is refused if none of its calls changes anything, so failures need no report.
    fn try_each(&self, calls: &[Call]) -> Vec<String> {
        if calls.len() <= 1 {
            return self.statements(calls);
        }
        calls.iter().map(|call| self.attempt(call)).collect()
    }

    /// A statement that makes the call, and goes on if it reverts.
    fn attempt(&self, call: &Call) -> String {
        if self.expressions.compiler.is_at_least(6, 0) {
            return format!("try {} {{}} catch {{}}", self.expressions.call(call));
        }
        let signature = string_literal(&call.function.signature());
        let arguments = [vec![signature], self.expressions.arguments(call)].concat().join(", ");
        format!("attempt(abi.encodeWithSignature({arguments}));")
    }
}
