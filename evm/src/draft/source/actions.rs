//! The functions of an adapter that a search calls.

use rps_simulator::target::Shape;

use super::notes::{self, todo};
use super::{HAND, mentions, parameters};
use crate::draft::exits::{Role, exit_functions, is_other_business};
use crate::draft::expressions::Expressions;
use crate::draft::guesses::{Guesses, Purpose};
use crate::draft::model::{Argument, BySeat, Call, Gap, IdSource, Stage};
use crate::solidity::{block, comment, indented, separated, string_literal};

pub(super) fn functions(expressions: Expressions<'_>, guesses: &Guesses) -> Vec<String> {
    let draft = expressions.draft;
    let actions = Actions { expressions, guesses };
    let with_hand = |name: &str, mut body: Vec<String>| {
        if draft.remembers_hands() && name != "reveal" {
            body.extend(["moves[msg.sender] = move;".into(), "salts[msg.sender] = salt;".into()]);
        }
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

    /// A mark, and the likeliest call.
    fn unfinished(&self, task: &str, purpose: Purpose) -> Vec<String> {
        let mut lines = todo(task);
        if let Some(function) = self.guesses.functions_for(purpose).first() {
            lines.extend(
                match notes::plain_guess(self.expressions.draft, self.guesses, function, purpose) {
                    Some(call) => self.statements(&[call]),
                    None => comment(&format!("{};", notes::template(function, ""))),
                },
            );
        }
        lines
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
            body.extend(self.guard_against_a_new_game());
        } else if draft.join.is_empty() {
            body.extend(comment("The creator has named the joiner, who has nothing to send."));
            body.push(r#"require(msg.sender == joiner, "not invited");"#.into());
            body.push("isJoined = true;".into());
            return body;
        }
        body.extend(draft.uses(&Argument::Opponent).then(|| "joiner = msg.sender;".into()));
        body.extend(joining.statements(&draft.join));
        body
    }

    /// A search follows one game, so a join must not start another.
    fn guard_against_a_new_game(&self) -> Vec<String> {
        let draft = self.expressions.draft;
        let mut conditions = vec!["creator != address(0)"];
        if draft.create.iter().any(|call| !call.value.is_zero()) {
            conditions.push("address(game).balance > 0");
        } else if draft.uses(&Argument::Token) && draft.shape != Shape::Separate {
            conditions.push("token.balanceOf(address(game)) > 0");
        }
        let mut lines = comment("With no game to join, the same call would start another.");
        conditions.extend((!draft.takes_a_third_join).then_some("!isJoined"));
        lines.push(format!(r#"require({}, "no game is open");"#, conditions.join(" && ")));
        lines.extend((!draft.takes_a_third_join).then(|| "isJoined = true;".into()));
        lines
    }

    fn commit(&self) -> Vec<String> {
        if self.expressions.draft.stage < Stage::Committed {
            return self
                .unfinished("send the commitment `seal(owner, move, salt)`.", Purpose::Commit);
        }
        let draft = self.expressions.draft;
        let guard =
            draft.join.is_empty().then(|| r#"require(isJoined, "nobody has joined");"#.to_owned());
        guard.into_iter().chain(self.by_seat(&draft.commit)).collect()
    }

    fn reveal(&self) -> Vec<String> {
        let draft = self.expressions.draft;
        if draft.stage < Stage::Revealed {
            return self
                .unfinished("open the commitment, with `code(move)` and `salt`. A contract that takes a\nreveal only after a wait cannot be searched.", Purpose::Reveal);
        }
        let mut body = Vec::new();
        if draft.gaps.contains(&Gap::NoSalt) {
            body = todo(
                "no salt was found. If the move's argument is meant to hold one, add it here\nand in `seal`.",
            );
        }
        body.extend(self.by_seat(&draft.reveal));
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
                ("claim", self.unfinished_exit("claim any timeout", Role::Claim)),
                ("cancel", self.unfinished_exit("withdraw from a game", Role::Cancel)),
                (
                    "collect",
                    self.unfinished_exit(
                        "settle a game, or withdraw what it has paid",
                        Role::Collect,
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

    /// The calls that their names suggest, under one mark.
    fn unfinished_exit(&self, task: &str, role: Role) -> Vec<String> {
        let mut calls = Vec::new();
        let mut unknown = Vec::new();
        for function in exit_functions(self.guesses, self.expressions.draft) {
            if Role::by_name(function) == Some(role) && !is_other_business(function) {
                match notes::plain_guess(
                    self.expressions.draft,
                    self.guesses,
                    function,
                    Purpose::Exit,
                ) {
                    Some(call) => calls.push(call),
                    None => unknown.extend(comment(&format!("{};", notes::template(function, "")))),
                }
            }
        }
        if calls.is_empty() && unknown.is_empty() {
            return Vec::new();
        }
        [todo(&format!("check that this is how to {task}.")), unknown, self.try_each(&calls)]
            .concat()
    }

    /// An action is refused if none of its calls changes anything, so failures need no report.
    fn try_each(&self, calls: &[Call]) -> Vec<String> {
        let mut lines = match calls {
            [_] => self.statements(calls),
            _ => calls.iter().map(|call| self.attempt(call)).collect(),
        };
        for (name, declaration) in [
            ("salt", "bytes32 salt = salts[msg.sender];"),
            ("move", "uint8 move = moves[msg.sender];"),
        ] {
            if mentions(&lines, name) {
                lines.insert(0, declaration.into());
            }
        }
        lines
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
