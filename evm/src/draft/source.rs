//! Writing a draft as an adapter's source.
//!
//! `actions` has the functions that a search calls, and `notes` the comments: what the draft
//! assumes, and what is left to finish.

mod actions;
mod notes;

use std::collections::BTreeSet;

use alloy_json_abi::InternalType;
use revm::primitives::U256;

use super::expressions::Expressions;
use super::guesses::Guesses;
use super::model::{Argument, Draft, Gap, IdKind, Stage};
use super::moves::MoveCodes;
use super::prober::{ANY_TEXT, STARTING_TOKENS};
use crate::chain::accounts::{SENDERS, constant_for};
use crate::describe::enum_name;
use crate::solidity::{
    block, comment, lines_of, number_literal, period_literal, separated, string_literal,
};
use crate::{Build, Contract, SolcVersion};
use notes::todo;

const TOKEN_SOURCE: &str = include_str!("TestToken.sol");
/// It compiles from 0.7 on, and contracts that need a proxy are as new.
const PROXY_SOURCE: &str = include_str!("TestProxy.sol");
const DEFAULT_TIME_TO_ACT: u64 = 86_400;

pub(super) struct AdapterSource<'a> {
    compiler: SolcVersion,
    game: &'a Contract,
    import_path: &'a str,
}

impl<'a> AdapterSource<'a> {
    pub(super) fn new(build: &Build, game: &'a Contract, import_path: &'a str) -> Self {
        Self { compiler: build.compiler(), game, import_path }
    }

    pub(super) fn adapter_name(&self) -> String {
        format!("{}Adapter", self.game.name)
    }

    fn expressions(&self, draft: &'a Draft) -> Expressions<'a> {
        let has_source_types = !self.game.is_stand_in();
        Expressions {
            draft,
            compiler: self.compiler,
            game_name: &self.game.name,
            has_source_types,
            stake: "bet",
            account: "owner",
        }
    }

    /// A file with the game, and every contract that a draft may deploy beside it.
    pub(super) fn of_helpers(&self) -> String {
        let proxy = if self.compiler.is_at_least(7, 0) { PROXY_SOURCE } else { "" };
        [&self.header(&Draft::default()).join("\n"), TOKEN_SOURCE, proxy].join("\n")
    }

    pub(super) fn assumptions(&self, draft: &Draft) -> Vec<String> {
        notes::assumptions(self.expressions(draft))
    }

    pub(super) fn of(&self, draft: &Draft, guesses: &Guesses) -> String {
        let expressions = self.expressions(draft);
        let actions = actions::functions(expressions, guesses);
        let helpers = self.helper_functions(draft, &actions);
        let functions =
            separated([self.set_up(draft, guesses), token_functions(draft), helpers, actions]);
        let members = separated([terms(draft), self.variables(draft, &functions), functions]);

        let mut parts = vec![
            self.header(draft),
            [
                notes::introduction(expressions, self.game),
                block(&format!("contract {}", self.adapter_name()), members),
            ]
            .concat(),
        ];
        parts.extend(draft.uses(&Argument::Token).then(|| lines_of(TOKEN_SOURCE)));
        parts.extend(draft.is_behind_a_proxy.then(|| lines_of(PROXY_SOURCE)));
        separated(parts).join("\n") + "\n"
    }

    fn header(&self, draft: &Draft) -> Vec<String> {
        let mut names = BTreeSet::from([self.game.name.clone()]);
        for input in draft
            .all_calls()
            .flat_map(|call| &call.function.inputs)
            .filter(|_| !self.game.is_stand_in())
        {
            let type_name = input
                .internal_type()
                .and_then(InternalType::as_contract)
                .map(str::to_owned)
                .or(enum_name(input));
            names.extend(type_name.and_then(|name| name.split('.').next().map(str::to_owned)));
        }
        let names = Vec::from_iter(names).join(", ");
        let import = format!("import {{{names}}} from {};", string_literal(self.import_path));
        separated([lines_of(&self.compiler.file_header()), vec![import]])
    }

    /// The constants and variables that the `functions` mention.
    fn variables(&self, draft: &Draft, functions: &[String]) -> Vec<String> {
        let mut lines = Vec::new();
        for (address, name) in SENDERS {
            lines.extend(
                mentions(functions, &name.to_uppercase()).then(|| constant_for(address, name)),
            );
        }
        lines.extend(
            mentions(functions, "NAME")
                .then(|| format!("string constant NAME = {};", string_literal(ANY_TEXT))),
        );
        lines.push(format!("{} game;", self.game.name));
        lines.extend(draft.uses(&Argument::Token).then(|| "TestToken token;".into()));
        match &draft.id {
            Some(id) => lines.push(format!("{} id;", id.kind.type_name())),
            None => lines.extend((draft.stage < Stage::Committed).then(|| "uint256 id;".into())),
        }
        let optional = [
            ("address", "creator"),
            ("address", "joiner"),
            ("bool", "isJoined"),
            ("mapping(address => uint8)", "moves"),
            ("mapping(address => bytes32)", "salts"),
        ];
        for (ty, name) in optional {
            lines.extend(mentions(functions, name).then(|| format!("{ty} {name};")));
        }
        lines
    }

    fn set_up(&self, draft: &Draft, guesses: &Guesses) -> Vec<String> {
        let expressions = self.expressions(draft);
        let mut body = Vec::from_iter(
            draft.uses(&Argument::Token).then(|| "token = new TestToken();".to_owned()),
        );
        if draft.stage == Stage::Nothing {
            body.extend(todo(
                "deploy the contract. If each game has its own, do that in `create`.",
            ));
            body.extend(comment(&format!(
                "game = {};",
                notes::template(&guesses.constructor, &self.game.name)
            )));
        }
        for call in &draft.set_up {
            let assignment = if call.is_constructor() { "game = " } else { "" };
            body.push(format!("{assignment}{};", expressions.call(call)));
            if call.is_constructor() && draft.is_behind_a_proxy {
                body.push(format!(
                    "game = {}(payable(new TestProxy(address(game))));",
                    self.game.name
                ));
            }
        }
        let Some(id) = &draft.id else {
            return function_unless_empty("function setUp() public", body);
        };
        let set_id = |number: String| match id.kind {
            IdKind::Number => format!("id = {number};"),
            IdKind::Hash => format!("id = bytes32(uint256({number}));"),
            IdKind::Address => "id = address(0);".into(),
        };
        if draft.owners_games > 0 {
            body.extend(comment(
                "The owner's own stakes, so that an overpayment has coins to take.",
            ));
            body.extend(draft.uses(&Argument::Token).then(|| "prepare();".into()));
            let mut each = Vec::from_iter(
                draft.create_chooses_the_id().then(|| set_id(format!("{} + i", id.initial))),
            );
            each.push("create(msg.sender, 0, bytes32(i));".into());
            body.extend(block(
                &format!("for (uint256 i = 1; i <= {}; i++)", draft.owners_games),
                each,
            ));
            body.extend(draft.tracks_the_creator().then(|| "delete creator;".into()));
        }
        body.extend(
            (draft.owners_games > 0 || !id.initial.is_zero())
                .then(|| set_id(id.initial.to_string())),
        );
        function_unless_empty("function setUp() public", body)
    }

    /// The internal functions that the `actions` call.
    fn helper_functions(&self, draft: &Draft, actions: &[String]) -> Vec<String> {
        let is_unfinished = draft.stage < Stage::Revealed;
        let seal =
            if is_unfinished || mentions(actions, "seal") { self.seal(draft) } else { Vec::new() };
        let callers = [actions, &seal].concat();
        let mut functions = vec![code_function(&draft.moves), seal];
        if is_unfinished || mentions(&callers, "text") {
            let body = [
                format!("bytes32 lowBits = 0x{};", "0f".repeat(32)),
                format!("bytes32 digits = 0x{};", "30".repeat(32)),
                "return string(abi.encodePacked((salt & lowBits) | digits));".into(),
            ];
            let header = "function text(bytes32 salt) internal pure returns (string memory)";
            functions
                .push([comment("A salt as printable characters."), block(header, body)].concat());
        }
        if draft.uses(&Argument::Opponent) {
            let header = "function opponent() internal view returns (address)";
            functions
                .push(block(header, ["return msg.sender == creator ? joiner : creator;".into()]));
        }
        if mentions(actions, "pay") {
            let call = match self.compiler {
                compiler if compiler.is_at_least(6, 2) => {
                    r#"(bool paid,) = address(game).call{value: amount}("");"#
                }
                compiler if compiler.is_at_least(5, 0) => {
                    r#"(bool paid,) = address(game).call.value(amount)("");"#
                }
                _ => "bool paid = address(game).call.value(amount)();",
            };
            functions.push(block(
                "function pay(uint256 amount) internal",
                [call.into(), "require(paid);".into()],
            ));
        }
        if mentions(actions, "attempt") {
            let call = if self.compiler.is_at_least(5, 0) { "(accepted,)" } else { "accepted" };
            let header = "function attempt(bytes memory data) internal returns (bool accepted)";
            functions.push(block(header, [format!("{call} = address(game).call(data);")]));
        }
        separated(functions)
    }

    fn seal(&self, draft: &Draft) -> Vec<String> {
        let body = match &draft.recipe {
            Some(recipe) => vec![format!("return {};", self.expressions(draft).hash(recipe))],
            None => {
                let guess = "return keccak256(abi.encodePacked(owner, code(move), salt));".into();
                [
                    todo(
                        "hash a hand as the contract's reveal does. `owner` is who commits to it.",
                    ),
                    vec![guess],
                ]
                .concat()
            }
        };
        let reads_state =
            ["game", "id", "block", "creator"].iter().any(|name| mentions(&body, name));
        let mutability = if reads_state || draft.recipe.is_none() { "view" } else { "pure" };
        let parameters = parameters(&HAND, &body, draft);
        let header = format!("function seal({parameters}) internal {mutability} returns (bytes32)");
        [comment("The commitment to a hand, as its owner would make it."), block(&header, body)]
            .concat()
    }
}

const HAND: [(&str, &str); 3] = [("address", "owner"), ("uint8", "move"), ("bytes32", "salt")];

/// A parameter list. In a finished draft, a name that the body lacks is only a comment, so that the
/// compiler has nothing to warn of.
fn parameters(declared: &[(&str, &str)], body: &[String], draft: &Draft) -> String {
    let parameter = |(ty, name): &(&str, &str)| {
        if draft.stage < Stage::Paid || mentions(body, name) {
            format!("{ty} {name}")
        } else {
            format!("{ty} /* {name} */")
        }
    };
    declared.iter().map(parameter).collect::<Vec<_>>().join(", ")
}

/// Whether the code of these lines has the name, other than as a member.
fn mentions(lines: &[String], name: &str) -> bool {
    let code = lines.iter().filter_map(|line| line.split("//").next());
    let is_in_a_path =
        |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '$' | '.' | '"');
    let mut paths = code.flat_map(|line| line.split(|letter| !is_in_a_path(letter)));
    paths.any(|path| path.split('.').next() == Some(name))
}

fn function_unless_empty(header: &str, body: Vec<String>) -> Vec<String> {
    if body.is_empty() { body } else { block(header, body) }
}

fn terms(draft: &Draft) -> Vec<String> {
    let terms = &draft.terms;
    let number = |name: &str, value: String| format!("uint256 public {name} = {value};");
    let mut lines = vec![
        format!("string public shape = \"{}\";", draft.shape),
        number("bet", number_literal(draft.bet())),
    ];
    for gap in &draft.gaps {
        if let Gap::Loss(loss) = gap {
            let loss = number_literal(*loss);
            lines.extend(todo(&format!(
                "some game leaves {loss} unpaid. If the house is meant to keep that,\nset `fee` to it. If not, leave it at 0, and the search shows the fault."
            )));
            lines.push(number("fee", "0".into()));
        }
    }
    lines.extend((!terms.fee.is_zero()).then(|| number("fee", number_literal(terms.fee))));
    lines.extend(terms.wins.map(|wins| number("wins", wins.to_string())));
    lines.extend(terms.rounds.map(|rounds| number("rounds", rounds.to_string())));
    if draft.gaps.contains(&Gap::NoDeadline) {
        lines.extend(todo("the contract was given a period, and no deadline came of it. Check that\nargument, and say here how long a player has to commit or reveal."));
    } else if draft.stage < Stage::Paid {
        lines.extend(todo("how long a player has to commit or reveal, the last second included. If\nthere are other periods, list all: `uint256[] public timeouts = [1 hours, 7 days];`."));
    }
    let time_to_act =
        terms.time_to_act.or(terms.timeouts.first().copied()).unwrap_or(DEFAULT_TIME_TO_ACT);
    lines.push(number("timeToAct", period_literal(time_to_act)));
    if terms.timeouts.iter().any(|&timeout| timeout != time_to_act) {
        let timeouts: Vec<String> =
            terms.timeouts.iter().map(|&seconds| period_literal(seconds)).collect();
        lines.push(format!("uint256[] public timeouts = [{}];", timeouts.join(", ")));
    }
    lines
}

fn code_function(moves: &MoveCodes) -> Vec<String> {
    let (ty, codes) = match moves {
        MoveCodes::Numbers(numbers) => ("uint8".into(), numbers.map(|number| number.to_string())),
        MoveCodes::Words(words) => ("string memory".into(), words.map(string_literal)),
        MoveCodes::PaddedWords(words, size) => (
            format!("bytes{size}"),
            words.map(|word| format!("bytes{size}({})", string_literal(word))),
        ),
    };
    let header = format!("function code(uint8 move) internal pure returns ({ty})");
    let introduction =
        comment("What the contract takes for rock, paper, scissors, and a move out of range.");
    [introduction, block(&header, [format!("return [{}][move];", codes.join(", "))])].concat()
}

fn token_functions(draft: &Draft) -> Vec<String> {
    if !draft.uses(&Argument::Token) {
        return Vec::new();
    }
    let tokens = number_literal(U256::from(STARTING_TOKENS));
    let prepare = [
        format!("token.mint(msg.sender, {tokens});"),
        format!("token.approve(address(game), {tokens});"),
    ];
    let ether =
        if draft.all_calls().any(|call| !call.value.is_zero()) { " + player.balance" } else { "" };
    let header = "function balanceOf(address player) public view returns (uint256)";
    separated([
        block("function prepare() public", prepare),
        block(header, [format!("return token.balanceOf(player){ether};")]),
    ])
}
