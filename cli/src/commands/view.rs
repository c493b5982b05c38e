//! `view`: the contract's read-only functions, by name.

use clap::{Args, ValueEnum};
use rps_client::reports::GameSummary;
use rps_client::{Code, Error};
use rps_contract::{Hash, compute_hash};
use rps_node::IndexScope;
use rps_simulator::values;
use serde_json::{Value, json};

use crate::Result;
use crate::args::{game_id, parse_move, parse_salt};
use crate::render::{games, tables};
use crate::session::Session;
use crate::terminal::report::Report;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum ViewFunction {
    /// GAME: phase, pot, winner
    GetGameState,
    /// GAME: player1, player2
    GetGamePlayers,
    /// GAME: joinable
    IsGameJoinable,
    /// GAME: p1_committed, p2_committed
    GetCommitmentStatus,
    /// GAME: p1_revealed, p2_revealed
    GetRevealStatus,
    /// MOVE SALT: hash, computed on this machine
    ComputeHash,
}

#[derive(Args)]
pub(crate) struct ViewArgs {
    /// Which view
    function: ViewFunction,
    /// A game's id, or for compute_hash a move and a salt
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
}

impl ViewArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let result = self.call(session)?;
        let mut facts = Vec::new();
        if let Value::Object(fields) = &result {
            for (field, value) in fields {
                facts.push((field.as_str(), describe_field(session, field, value)));
            }
        }
        Ok(Report::new(&result).lines(tables::facts(facts)))
    }

    /// The function's result, as a JSON object.
    fn call(&self, session: &Session) -> Result<Value> {
        Ok(match self.function {
            ViewFunction::GetGameState => {
                let game = self.read_game(session)?;
                json!({ "phase": game.phase, "pot": game.pot, "winner": game.winner })
            }
            ViewFunction::GetGamePlayers => {
                let game = self.read_game(session)?;
                json!({ "player1": game.player1, "player2": game.player2 })
            }
            ViewFunction::IsGameJoinable => {
                let game = self.read_game(session)?;
                json!({ "joinable": game.joinable })
            }
            ViewFunction::GetCommitmentStatus => {
                let game = self.read_game(session)?;
                json!({ "p1_committed": game.committed[0], "p2_committed": game.committed[1] })
            }
            ViewFunction::GetRevealStatus => {
                let game = self.read_game(session)?;
                json!({ "p1_revealed": game.revealed[0], "p2_revealed": game.revealed[1] })
            }
            ViewFunction::ComputeHash => json!({ "hash": self.hash()? }),
        })
    }

    fn read_game(&self, session: &Session) -> Result<GameSummary> {
        let [id] = self.arguments.as_slice() else {
            return Err(Error::new(Code::BadUsage, "this view takes one argument, a game's id"));
        };
        let id = game_id(id).map_err(|error| {
            Error::new(Code::BadUsage, format!("cannot read the game's number: {error}"))
        })?;
        session.limit_index(IndexScope { game: Some(id), ..IndexScope::default() });
        session.ledger()?.game_summary(id)
    }

    fn hash(&self) -> Result<Hash> {
        let [gesture, salt] = self.arguments.as_slice() else {
            let message = "compute_hash takes two arguments, a move and a salt";
            return Err(Error::new(Code::BadUsage, message));
        };
        Ok(compute_hash(parse_move(gesture)?, &parse_salt(salt)?))
    }
}

/// A field of a result for people: an amount in coins, and an address with its name.
fn describe_field(session: &Session, field: &str, value: &Value) -> String {
    let text = match value {
        Value::String(text) => text,
        Value::Bool(flag) => return flag.to_string(),
        _ => return "none".into(),
    };
    if field == "pot"
        && let Ok(pot) = values::amount(text)
    {
        return pot.to_string();
    }
    if matches!(field, "winner" | "player1" | "player2")
        && let Ok(address) = values::address(text)
    {
        return games::name_and_address(session.names(), address);
    }
    text.clone()
}
