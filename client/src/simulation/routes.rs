//! The node's routes that a client uses, answered honestly from a simulator.

use std::sync::Mutex;

use rps_contract::{Address, Amount, GameId, RoomId, SignedTransaction, Totals};
use rps_simulator::Simulator;
use serde::Deserialize;
use serde_json::{Value, json};

use super::chain::landed_transactions;
use crate::bodies::{Batch, Submission};
use crate::remote::transport::{NodeRequest, NodeResponse};
use crate::reports::{Audit, GameList, Status, TxReport};
use crate::{Arena, Clock, Code, Error, Paging};

/// A route, with its arguments.
#[derive(Clone, Debug)]
pub(super) enum ParsedRequest {
    Status { after: Option<u64> },
    Account(Address),
    TransactionAtNonce { sender: Address, nonce: u64 },
    Receipt { tx: String },
    GamesOf(Address),
    Offers(Paging),
    Game { id: GameId, from_height: u64 },
    Room(RoomId),
    Submit(Box<SignedTransaction>),
    SubmitBatch(Vec<SignedTransaction>),
}

#[derive(Deserialize)]
struct QueryParameters {
    after: Option<u64>,
    from: Option<u64>,
    player: Option<Address>,
}

impl ParsedRequest {
    /// Panics on a request that is malformed, or that neither a player nor a sender needs.
    pub(super) fn parse(request: &NodeRequest) -> Self {
        let (path, query) = request.path.split_once('?').unwrap_or((&request.path, ""));
        let QueryParameters { after, from, player } = serde_urlencoded::from_str(query).unwrap();
        let body = request.body.as_deref().unwrap_or_default();
        let segments: Vec<&str> = path.strip_prefix("/v1/").unwrap().split('/').collect();
        match segments[..] {
            ["status"] => Self::Status { after },
            ["accounts", address] => Self::Account(parse_address(address)),
            ["accounts", address, "transactions", nonce] => Self::TransactionAtNonce {
                sender: parse_address(address),
                nonce: nonce.parse().unwrap(),
            },
            ["games"] => match player {
                Some(player) => Self::GamesOf(player),
                None => Self::Offers(serde_urlencoded::from_str(query).unwrap()),
            },
            ["games", id] => {
                Self::Game { id: GameId(id.parse().unwrap()), from_height: from.unwrap_or(0) }
            }
            ["rooms", id] => Self::Room(RoomId(id.parse().unwrap())),
            ["transactions"] => {
                let submission: Submission = serde_json::from_str(body).unwrap();
                Self::Submit(Box::new(submission.decode().unwrap()))
            }
            ["transactions", "batch"] => {
                let Batch { transactions } = serde_json::from_str(body).unwrap();
                let decode = |transaction| Submission { transaction }.decode().unwrap();
                Self::SubmitBatch(transactions.into_iter().map(decode).collect())
            }
            ["transactions", tx] => Self::Receipt { tx: tx.into() },
            _ => panic!("no such route: {path}"),
        }
    }

    /// The transactions that this request submits, if any.
    pub(super) fn transactions(&self) -> &[SignedTransaction] {
        match self {
            Self::Submit(signed) => std::slice::from_ref(signed),
            Self::SubmitBatch(batch) => batch,
            _ => &[],
        }
    }

    /// Answers a read from `ledger`, and passes each submitted transaction to `submit`.
    pub(super) fn answer(
        &self,
        ledger: Simulator,
        mut submit: impl FnMut(&SignedTransaction) -> Result<TxReport, Error>,
    ) -> Result<Value, Error> {
        let not_found = || Error::new(Code::NoSuchTx, "there is no such transaction");
        let body = match self {
            Self::Status { .. } => json!(status(&ledger)),
            Self::Account(address) => json!(Mutex::new(ledger).view(*address)?.account),
            Self::TransactionAtNonce { sender, nonce } => {
                let landed = landed_transactions(&ledger)
                    .find(|landed| {
                        landed.receipt.sender == *sender && landed.receipt.nonce == *nonce
                    })
                    .ok_or_else(not_found)?;
                json!(Submission::new(landed.signed))
            }
            Self::Receipt { tx } => {
                let landed = landed_transactions(&ledger)
                    .find(|landed| landed.receipt.tx.to_string() == *tx)
                    .ok_or_else(not_found)?;
                json!(landed.receipt)
            }
            Self::GamesOf(player) => {
                let games = Mutex::new(ledger).view(*player)?.games;
                json!(GameList { games, next: None })
            }
            Self::Offers(paging) => json!(Mutex::new(ledger).offers(*paging)?),
            Self::Game { id, from_height } => {
                json!(Mutex::new(ledger).game_since(*id, *from_height)?)
            }
            Self::Room(id) => json!(Mutex::new(ledger).find_room(*id)?),
            Self::Submit(signed) => json!(submit(signed)?),
            Self::SubmitBatch(batch) => {
                let results: Vec<Value> = batch
                    .iter()
                    .map(|signed| match submit(signed) {
                        Ok(receipt) => json!(receipt),
                        Err(error) => error_body(&error),
                    })
                    .collect();
                json!({ "results": results })
            }
        };
        Ok(body)
    }
}

/// The HTTP response that carries an answer.
pub(super) fn to_response(answer: Result<Value, Error>) -> NodeResponse {
    let (status, body) = match answer {
        Ok(value) => (200, value),
        Err(error) if error.is_refused() => (422, error_body(&error)),
        Err(error) => (503, error_body(&error)),
    };
    NodeResponse { status, retry_after: None, body: body.to_string().into_bytes() }
}

/// Only the head and the time are real, since a player reads nothing else.
fn status(ledger: &Simulator) -> Status {
    let head = ledger.head();
    let audit = Audit::new(head, 0);
    Status::new(&audit, head.time_ms, Clock::System, Amount::ZERO, Totals::default(), None)
}

fn error_body(error: &Error) -> Value {
    json!({ "error": error.problem() })
}

fn parse_address(text: &str) -> Address {
    serde_json::from_value(json!(text)).unwrap()
}
