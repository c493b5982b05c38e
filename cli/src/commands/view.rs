//! `view`: the contract's read-only functions, by name.

use clap::{Args, ValueEnum};
use rps_client::{Code, Error};
use rps_contract::compute_hash;
use rps_node::IndexScope;
use rps_simulator::values;
use serde_json::{Value, json};

use super::moves;
use crate::Result;
use crate::args::game_id;
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Function {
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
pub(crate) struct View {
    /// Which view
    function: Function,
    /// A game's id, or for compute_hash a move and a salt
    #[arg(value_name = "ARG")]
    arguments: Vec<String>,
}

impl View {
    pub(super) fn run(self, session: &Session) -> Result {
        let game = || match &self.arguments[..] {
            [id] => {
                let id = game_id(id)
                    .map_err(|why| Error::new(Code::BadUsage, format!("bad game: {why}")))?;
                session.index_only(IndexScope { game: Some(id), ..IndexScope::default() });
                session.ledger()?.game_summary(id)
            }
            _ => Err(Error::new(Code::BadUsage, "this view takes one argument, a game's id")),
        };
        let answer = match (self.function, &self.arguments[..]) {
            (Function::GetGameState, _) => game().map(|game| json!({ "phase": game.phase, "pot": game.pot, "winner": game.winner })),
            (Function::GetGamePlayers, _) => game().map(|game| json!({ "player1": game.player1, "player2": game.player2 })),
            (Function::IsGameJoinable, _) => game().map(|game| json!({ "joinable": game.joinable })),
            (Function::GetCommitmentStatus, _) => game().map(|game| json!({ "p1_committed": game.committed[0], "p2_committed": game.committed[1] })),
            (Function::GetRevealStatus, _) => game().map(|game| json!({ "p1_revealed": game.revealed[0], "p2_revealed": game.revealed[1] })),
            (Function::ComputeHash, [gesture, salt]) => Ok(json!({ "hash": compute_hash(moves::gesture(gesture)?, &moves::salt(salt)?) })),
            (Function::ComputeHash, _) => Err(Error::new(Code::BadUsage, "compute_hash takes two arguments, a move and a salt")),
        }?;
        let rows = answer
            .as_object()
            .into_iter()
            .flatten()
            .map(|(field, value)| vec![field.clone(), in_words(session, field, value)]);
        Ok(Report::new(&answer).lines(present::table(&[], rows, "")))
    }
}

fn in_words(session: &Session, field: &str, value: &Value) -> String {
    let Value::String(text) = value else {
        return value.as_bool().map_or("none".into(), |flag| flag.to_string());
    };
    match field {
        "pot" => values::amount(text).map_or(text.clone(), |pot| pot.to_string()),
        "winner" | "player1" | "player2" => {
            values::address(text).map_or(text.clone(), |address| present::account(session, address))
        }
        _ => text.clone(),
    }
}
