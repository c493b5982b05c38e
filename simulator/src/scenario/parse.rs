//! The grammar of a scenario. A whole file is understood before any of it runs.

use std::collections::HashMap;
use std::fmt::Display;

use rps_contract::{
    Amount, GameId, MoveCode, Outcome, PhaseName, Refusal, RoomId, Salt, Score, Terms,
};

use super::accounts::Cast;
use super::expectation::{Expectation, Fact};
use super::lexer::Words;
use super::step::{Actor, Intent, Opening, Seal, Step};
use super::{MAX_BYTES, ScenarioError};
use crate::values::{self, StatedTerms, ValueError, error};

const RESERVED_NAMES: [&str; 4] = ["account", "wait", "expect", "none"];
const VERBS: &str = "transfer, create, join, commit, reveal, claim, cancel, create-room, \
                     update-room, close-room or enter";

pub(super) struct Script {
    pub(super) cast: Cast,
    pub(super) lines: Vec<(usize, Line)>,
}

pub(super) enum Line {
    /// A step, and the code that it must be refused with.
    Step(Step, Option<&'static str>),
    Expect(Expectation),
}

#[derive(Default)]
struct Parser {
    accounts: Vec<(String, Amount)>,
    actors: HashMap<String, Actor>,
    last_account_line: usize,
    lines: Vec<(usize, Line)>,
}

pub(super) fn script(bytes: &[u8]) -> Result<Script, ScenarioError> {
    let unreadable = |line, message| ScenarioError::Unreadable { line, message };
    if bytes.len() > MAX_BYTES {
        return Err(unreadable(1, "a scenario is at most 16 MiB".into()));
    }
    let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
    let mut parser = Parser::default();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        parser.line(number, line).map_err(|message| unreadable(number, message))?;
    }
    if parser.accounts.is_empty() {
        return Err(unreadable(
            1,
            "a scenario starts with a line like `account alice 1000`".into(),
        ));
    }
    let cast = Cast::new(parser.accounts);
    let cast = cast.map_err(|why| unreadable(parser.last_account_line, why.to_string()))?;
    Ok(Script { cast, lines: parser.lines })
}

impl Parser {
    fn line(&mut self, number: usize, text: &str) -> Result<(), String> {
        let mut words = Words::split(text)?;
        if words.is_empty() {
            return Ok(());
        }
        let line = match words.keyword("an account's name")?.as_str() {
            "account" => {
                self.last_account_line = number;
                return self.account(words);
            }
            "wait" => {
                Line::Step(Step::Wait(words.value("the duration", &values::duration_ms)?), None)
            }
            "expect" => Line::Expect(self.expectation(&mut words)?),
            name => {
                let actor = self.actor(name).map_err(|why| {
                    format!("`{name}` is not `account`, `wait` or `expect`, and {why}")
                })?;
                Line::Step(Step::Act(actor, self.intent(actor, &mut words)?), refusal(&mut words)?)
            }
        };
        self.lines.push((number, line));
        words.finish()
    }

    fn account(&mut self, mut words: Words) -> Result<(), String> {
        let name = words.keyword("the account's name")?;
        if !self.lines.is_empty() {
            return Err("`account` lines must come before every other line".into());
        }
        if RESERVED_NAMES.contains(&name.as_str()) {
            return Err(format!("`{name}` is a keyword: give the account another name"));
        }
        if self.actors.insert(name.clone(), self.accounts.len()).is_some() {
            return Err(format!("the account `{name}` is declared twice"));
        }
        self.accounts.push((name, words.value("the balance", &values::amount)?));
        words.finish()
    }

    fn actor(&self, name: &str) -> Result<Actor, ValueError> {
        let actor = self.actors.get(&name.to_lowercase()).copied();
        actor.ok_or_else(|| error("no `account NAME AMOUNT` line declares that name"))
    }

    fn intent(&self, actor: Actor, words: &mut Words) -> Result<Intent, String> {
        let name = |text: &str| self.actor(text);
        let game = |words: &mut Words| words.value("the game", &values::number).map(GameId);
        let room = |words: &mut Words| words.value("the room", &values::number).map(RoomId);
        let saw = |words: &mut Words| words.option("saw", &values::amount);
        Ok(match words.keyword("the action")?.replace('_', "-").as_str() {
            "transfer" => Intent::Transfer {
                to: words.value("the recipient", &name)?,
                amount: words.value("the amount", &values::amount)?,
            },
            "create" => {
                Intent::Create { terms: terms(words)?, opponent: words.option("opponent", &name)? }
            }
            "join" => Intent::Join { game: game(words)?, saw: saw(words)? },
            "commit" => Intent::Commit {
                game: game(words)?,
                seal: self.seal(words)?,
                round: words.option("round", &values::number)?,
            },
            "reveal" => Intent::Reveal { game: game(words)?, opening: self.opening(actor, words)? },
            "claim" => Intent::Claim { game: game(words)? },
            "cancel" => Intent::Cancel { game: game(words)? },
            "create-room" => {
                Intent::CreateRoom { name: words.text("the room's name")?, terms: terms(words)? }
            }
            "update-room" => Intent::UpdateRoom { room: room(words)?, terms: terms(words)? },
            "close-room" => Intent::CloseRoom { room: room(words)? },
            "enter" => Intent::Enter { room: room(words)?, saw: saw(words)? },
            other => return Err(format!("`{other}` is not an action: write {VERBS}")),
        })
    }

    fn seal(&self, words: &mut Words) -> Result<Seal, String> {
        let copied = words.option("copy", &|name| self.actor(name))?;
        match (given_move(words)?, words.option("hash", &values::hash)?, copied) {
            (Some(code), None, None) => Ok(Seal::Bound(code)),
            (None, Some(digest), None) => Ok(Seal::Portable(digest)),
            (None, None, Some(other)) => Ok(Seal::CopyOf(other)),
            _ => Err("a commit takes exactly one of MOVE, hash=HEX and copy=NAME".into()),
        }
    }

    fn opening(&self, actor: Actor, words: &mut Words) -> Result<Opening, String> {
        let copied = words.option("copy", &|name| self.actor(name))?;
        match (given_move(words)?, words.option("salt", &values::bytes)?, copied) {
            (None, None, owner) => Ok(Opening::Of(owner.unwrap_or(actor))),
            (Some(code), Some(salt), None) => Ok(Opening::Given(code, Salt(salt))),
            _ => Err("a reveal takes nothing, or copy=NAME, or MOVE salt=HEX".into()),
        }
    }

    fn expectation(&self, words: &mut Words) -> Result<Expectation, String> {
        let amount = |words: &mut Words| words.value("the amount", &values::amount);
        Ok(match words.keyword("`balance`, `escrow` or `game`")?.as_str() {
            "balance" => Expectation::Balance(
                words.value("the account", &|name| self.actor(name))?,
                amount(words)?,
            ),
            "escrow" => Expectation::Escrow(amount(words)?),
            "game" => Expectation::Game(
                GameId(words.value("the game", &values::number)?),
                self.facts(words)?,
            ),
            other => return Err(format!("cannot expect `{other}`: write balance, escrow or game")),
        })
    }

    fn facts(&self, words: &mut Words) -> Result<Vec<Fact>, String> {
        let facts = [
            words.option("phase", &|text| one_of(text, &PhaseName::ALL))?.map(Fact::Phase),
            words.option("pot", &values::amount)?.map(Fact::Pot),
            words.option("winner", &or_none(|name| self.actor(name)))?.map(Fact::Winner),
            words
                .option("outcome", &or_none(|text| one_of(text, &Outcome::ALL)))?
                .map(Fact::Outcome),
            words.option("round", &values::number)?.map(Fact::Round),
            words.option("score", &score)?.map(Fact::Score),
        ];
        Ok(facts.into_iter().flatten().collect())
    }
}

fn terms(words: &mut Words) -> Result<Terms, String> {
    let bet = words.value("the bet", &values::amount)?;
    let stated = StatedTerms {
        bond: words.option("bond", &values::amount)?,
        wins: words.option("wins", &values::number)?,
        rounds: words.option("rounds", &values::number)?,
        gestures: words.option("gestures", &values::number)?,
        commit_timeout_ms: words.option("commit-timeout", &values::duration_ms)?,
        reveal_timeout_ms: words.option("reveal-timeout", &values::duration_ms)?,
        join_timeout_ms: words.option("join-timeout", &or_none(values::duration_ms))?.flatten(),
        fee_bps: words.option("fee", &values::number)?,
    };
    Ok(stated.with_bet(bet))
}

/// Any byte is allowed as a move, so that the contract can be seen to refuse it.
fn given_move(words: &mut Words) -> Result<Option<MoveCode>, String> {
    let code = |text: &str| {
        values::number(text).map(MoveCode).or(values::gesture(text).map(MoveCode::from))
    };
    words.has_plain().then(|| words.value("the move", &code)).transpose()
}

fn refusal(words: &mut Words) -> Result<Option<&'static str>, String> {
    match words.refusal.take().as_deref() {
        None => Ok(None),
        Some([code]) => {
            one_of(code, Refusal::CODES).map(Some).map_err(|why| format!("`! {code}`: {why}"))
        }
        Some(_) => Err("`!` is followed by one refusal code, like `! wrong_phase`".into()),
    }
}

fn score(text: &str) -> Result<Score, ValueError> {
    let (one, two) = text.split_once(['-', '–']).ok_or_else(|| error("write a score like 1-0"))?;
    Ok(Score([values::number(one)?, values::number(two)?]))
}

fn one_of<T: Copy + Display>(text: &str, choices: &[T]) -> Result<T, ValueError> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    let index = names.iter().position(|name| name.eq_ignore_ascii_case(text));
    index
        .map(|index| choices[index])
        .ok_or_else(|| error(format!("write one of {}", names.join(", "))))
}

fn or_none<T>(
    parse: impl Fn(&str) -> Result<T, ValueError>,
) -> impl Fn(&str) -> Result<Option<T>, ValueError> {
    move |text| (!text.eq_ignore_ascii_case("none")).then(|| parse(text)).transpose()
}
