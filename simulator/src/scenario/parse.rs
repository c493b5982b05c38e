//! The grammar of a scenario. A whole file is parsed before any of it runs.

use std::collections::HashMap;
use std::fmt::Display;

use rps_contract::{
    Amount, GameId, MoveCode, Outcome, PhaseName, Refusal, RoomId, Salt, Score, Terms,
};

use super::accounts::{AccountDeclaration, AccountIndex, ScenarioAccounts};
use super::error::ScenarioError;
use super::expectation::{Expectation, GameField};
use super::lexer::LineTokens;
use super::step::{CommitSource, Intent, RevealSource};
use crate::values::{self, PartialTerms, ValueError, or_none};

/// The largest size of a scenario.
pub const MAX_BYTES: usize = 16 << 20;

const RESERVED_NAMES: [&str; 4] = ["account", "wait", "expect", "none"];
const ACTION_NAMES: &str = "transfer, create, join, commit, reveal, claim, cancel, create-room, \
                            update-room, close-room or enter";

pub(super) struct ParsedScenario {
    pub(super) accounts: ScenarioAccounts,
    /// Every line but `account` lines, comments and blank lines.
    pub(super) lines: Vec<ParsedLine>,
}

pub(super) struct ParsedLine {
    /// Counts from 1.
    pub(super) number: usize,
    pub(super) statement: Statement,
}

pub(super) enum Statement {
    Wait { duration_ms: u64 },
    Act { sender: AccountIndex, intent: Intent, expected_refusal: Option<&'static str> },
    Expect(Expectation),
}

pub(super) fn parse_scenario(bytes: &[u8]) -> Result<ParsedScenario, ScenarioError> {
    if bytes.len() > MAX_BYTES {
        return Err(unreadable(1, "a scenario is at most 16 MiB"));
    }
    // `decode` switches to UTF-16 if it finds that byte-order mark.
    let (decoded, _, _) = encoding_rs::UTF_8.decode(bytes);
    let text = decoded.replace("\r\n", "\n");
    let mut parser = ScenarioParser::default();
    for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
        parser.parse_line(number, line).map_err(|message| unreadable(number, message))?;
    }
    if parser.accounts.is_empty() {
        return Err(unreadable(1, "a scenario starts with a line like `account alice 10RPS`"));
    }
    let accounts = ScenarioAccounts::new(parser.accounts)
        .map_err(|error| unreadable(parser.last_account_line, error.to_string()))?;
    Ok(ParsedScenario { accounts, lines: parser.lines })
}

fn unreadable(line: usize, message: impl Into<String>) -> ScenarioError {
    ScenarioError::Unreadable { line, message: message.into() }
}

#[derive(Default)]
struct ScenarioParser {
    accounts: Vec<AccountDeclaration>,
    index_by_name: HashMap<String, AccountIndex>,
    /// Where an error about the accounts as a whole is reported.
    last_account_line: usize,
    lines: Vec<ParsedLine>,
}

impl ScenarioParser {
    fn parse_line(&mut self, number: usize, text: &str) -> Result<(), String> {
        let mut tokens = LineTokens::split(text)?;
        if tokens.is_empty() {
            return Ok(());
        }
        let first_word = tokens.take_keyword("an account's name")?;
        if first_word == "account" {
            self.last_account_line = number;
            self.declare_account(&mut tokens)?;
        } else {
            let statement = self.parse_statement(&first_word, &mut tokens)?;
            self.lines.push(ParsedLine { number, statement });
        }
        tokens.finish()
    }

    fn declare_account(&mut self, tokens: &mut LineTokens) -> Result<(), String> {
        let name = tokens.take_keyword("the account's name")?;
        if !self.lines.is_empty() {
            return Err("`account` lines must come before every other line".into());
        }
        if RESERVED_NAMES.contains(&name.as_str()) {
            return Err(format!("`{name}` is a keyword: give the account another name"));
        }
        if self.index_by_name.contains_key(&name) {
            return Err(format!("the account `{name}` is declared twice"));
        }
        let balance = tokens.take_value("the balance", values::amount)?;
        self.index_by_name.insert(name.clone(), self.accounts.len());
        self.accounts.push(AccountDeclaration { name, balance });
        Ok(())
    }

    fn find_account(&self, name: &str) -> Result<AccountIndex, ValueError> {
        let index = self.index_by_name.get(&name.to_lowercase()).copied();
        index.ok_or_else(|| ValueError::new("no `account NAME AMOUNT` line declares that name"))
    }

    fn parse_statement(
        &self,
        first_word: &str,
        tokens: &mut LineTokens,
    ) -> Result<Statement, String> {
        match first_word {
            "wait" => {
                let duration_ms = tokens.take_value("the duration", values::duration_ms)?;
                Ok(Statement::Wait { duration_ms })
            }
            "expect" => Ok(Statement::Expect(self.parse_expectation(tokens)?)),
            name => {
                let sender = self.find_account(name).map_err(|error| {
                    format!("`{name}` is not `account`, `wait` or `expect`, and {error}")
                })?;
                let intent = self.parse_intent(sender, tokens)?;
                let expected_refusal = parse_refusal(tokens)?;
                Ok(Statement::Act { sender, intent, expected_refusal })
            }
        }
    }

    fn parse_intent(
        &self,
        sender: AccountIndex,
        tokens: &mut LineTokens,
    ) -> Result<Intent, String> {
        let action_name = tokens.take_keyword("the action")?.replace('_', "-");
        let intent = match action_name.as_str() {
            "transfer" => Intent::Transfer {
                to: tokens.take_value("the recipient", |name| self.find_account(name))?,
                amount: parse_amount(tokens)?,
            },
            "create" => Intent::Create {
                terms: parse_terms(tokens)?,
                opponent: tokens.take_option("opponent", |name| self.find_account(name))?,
            },
            "join" => Intent::Join {
                game: parse_game_id(tokens)?,
                expected_bet: tokens.take_option("saw", values::amount)?,
            },
            "commit" => Intent::Commit {
                game: parse_game_id(tokens)?,
                source: self.parse_commit_source(tokens)?,
                round: tokens.take_option("round", values::number)?,
            },
            "reveal" => Intent::Reveal {
                game: parse_game_id(tokens)?,
                source: self.parse_reveal_source(sender, tokens)?,
            },
            "claim" => Intent::Claim { game: parse_game_id(tokens)? },
            "cancel" => Intent::Cancel { game: parse_game_id(tokens)? },
            "create-room" => Intent::CreateRoom {
                name: tokens.take_word("the room's name")?,
                terms: parse_terms(tokens)?,
            },
            "update-room" => {
                Intent::UpdateRoom { room: parse_room_id(tokens)?, terms: parse_terms(tokens)? }
            }
            "close-room" => Intent::CloseRoom { room: parse_room_id(tokens)? },
            "enter" => Intent::Enter {
                room: parse_room_id(tokens)?,
                expected_bet: tokens.take_option("saw", values::amount)?,
            },
            other => return Err(format!("`{other}` is not an action: write {ACTION_NAMES}")),
        };
        Ok(intent)
    }

    fn parse_commit_source(&self, tokens: &mut LineTokens) -> Result<CommitSource, String> {
        let copied = tokens.take_option("copy", |name| self.find_account(name))?;
        let code = parse_optional_move(tokens)?;
        let digest = tokens.take_option("hash", values::hash)?;
        match (code, digest, copied) {
            (Some(code), None, None) => Ok(CommitSource::Bound(code)),
            (None, Some(digest), None) => Ok(CommitSource::Portable(digest)),
            (None, None, Some(owner)) => Ok(CommitSource::CopyOf(owner)),
            _ => Err("a commit takes exactly one of MOVE, hash=HEX and copy=NAME".into()),
        }
    }

    fn parse_reveal_source(
        &self,
        sender: AccountIndex,
        tokens: &mut LineTokens,
    ) -> Result<RevealSource, String> {
        let copied = tokens.take_option("copy", |name| self.find_account(name))?;
        let code = parse_optional_move(tokens)?;
        let salt = tokens.take_option("salt", values::bytes)?;
        match (code, salt, copied) {
            (None, None, None) => Ok(RevealSource::CommitBy(sender)),
            (None, None, Some(owner)) => Ok(RevealSource::CommitBy(owner)),
            (Some(code), Some(salt), None) => Ok(RevealSource::Explicit(code, Salt(salt))),
            _ => Err("a reveal takes nothing, or copy=NAME, or MOVE salt=HEX".into()),
        }
    }

    fn parse_expectation(&self, tokens: &mut LineTokens) -> Result<Expectation, String> {
        match tokens.take_keyword("`balance`, `escrow` or `game`")?.as_str() {
            "balance" => {
                let account = tokens.take_value("the account", |name| self.find_account(name))?;
                Ok(Expectation::Balance(account, parse_amount(tokens)?))
            }
            "escrow" => Ok(Expectation::Escrow(parse_amount(tokens)?)),
            "game" => {
                let id = parse_game_id(tokens)?;
                Ok(Expectation::Game(id, self.parse_game_fields(tokens)?))
            }
            other => Err(format!("cannot expect `{other}`: write balance, escrow or game")),
        }
    }

    fn parse_game_fields(&self, tokens: &mut LineTokens) -> Result<Vec<GameField>, String> {
        let parse_phase = |text: &str| parse_one_of(text, &PhaseName::ALL);
        let parse_winner = or_none(|name| self.find_account(name));
        let parse_outcome = or_none(|text| parse_one_of(text, &Outcome::ALL));
        let fields = [
            tokens.take_option("phase", parse_phase)?.map(GameField::Phase),
            tokens.take_option("pot", values::amount)?.map(GameField::Pot),
            tokens.take_option("winner", parse_winner)?.map(GameField::Winner),
            tokens.take_option("outcome", parse_outcome)?.map(GameField::Outcome),
            tokens.take_option("round", values::number)?.map(GameField::Round),
            tokens.take_option("score", parse_score)?.map(GameField::Score),
        ];
        Ok(fields.into_iter().flatten().collect())
    }
}

fn parse_game_id(tokens: &mut LineTokens) -> Result<GameId, String> {
    tokens.take_value("the game", values::number).map(GameId)
}

fn parse_room_id(tokens: &mut LineTokens) -> Result<RoomId, String> {
    tokens.take_value("the room", values::number).map(RoomId)
}

fn parse_amount(tokens: &mut LineTokens) -> Result<Amount, String> {
    tokens.take_value("the amount", values::amount)
}

fn parse_terms(tokens: &mut LineTokens) -> Result<Terms, String> {
    let bet = tokens.take_value("the bet", values::amount)?;
    let stated = PartialTerms {
        bond: tokens.take_option("bond", values::amount)?,
        wins: tokens.take_option("wins", values::number)?,
        rounds: tokens.take_option("rounds", values::number)?,
        gestures: tokens.take_option("gestures", values::number)?,
        commit_timeout_ms: tokens.take_option("commit-timeout", values::duration_ms)?,
        reveal_timeout_ms: tokens.take_option("reveal-timeout", values::duration_ms)?,
        join_timeout_ms: tokens.take_option("join-timeout", or_none(values::duration_ms))?,
        fee_bps: tokens.take_option("fee", values::number)?,
    };
    Ok(stated.with_bet(bet))
}

fn parse_optional_move(tokens: &mut LineTokens) -> Result<Option<MoveCode>, String> {
    if !tokens.has_word() {
        return Ok(None);
    }
    tokens.take_value("the move", parse_move_code).map(Some)
}

/// Any byte is allowed as a move, so that a scenario can show the contract refusing it.
fn parse_move_code(text: &str) -> Result<MoveCode, ValueError> {
    if let Ok(byte) = values::number(text) {
        return Ok(MoveCode(byte));
    }
    values::gesture(text).map(MoveCode::from)
}

fn parse_refusal(tokens: &mut LineTokens) -> Result<Option<&'static str>, String> {
    let Some(words) = tokens.take_refusal_words() else { return Ok(None) };
    let [word] = words.as_slice() else {
        return Err("`!` is followed by one refusal code, like `! wrong_phase`".into());
    };
    let code =
        parse_one_of(word, Refusal::CODES).map_err(|error| format!("`! {word}`: {error}"))?;
    Ok(Some(code))
}

/// Takes a hyphen or an en dash between the numbers.
fn parse_score(text: &str) -> Result<Score, ValueError> {
    let Some((player1, player2)) = text.split_once(['-', '–']) else {
        return Err(ValueError::new("write a score like 1-0"));
    };
    Ok(Score([values::number(player1)?, values::number(player2)?]))
}

/// The choice that is displayed as `text`, in any case.
fn parse_one_of<T: Copy + Display>(text: &str, choices: &[T]) -> Result<T, ValueError> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    match names.iter().position(|name| name.eq_ignore_ascii_case(text)) {
        Some(index) => Ok(choices[index]),
        None => Err(ValueError::new(format!("write one of {}", names.join(", ")))),
    }
}
