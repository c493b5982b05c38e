//! The routes that a client uses, answered from a simulator.

use std::sync::Mutex;

use rps_contract::{Address, Amount, GameId, RoomId, SignedTransaction, Totals};
use rps_simulator::Simulator;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::chain::landed;
use crate::bodies::{Batch, Submission};
use crate::remote::transport::{Call, Reply};
use crate::reports::{Audit, GameList, Status, TxReport};
use crate::{Arena, Clock, Code, Error, Paging};

pub(super) type Answer = Result<Value, Error>;

/// A request, understood.
#[derive(Clone, Debug)]
pub(super) enum Request {
    Status { after: Option<u64> },
    Account(Address),
    UserOfNonce(Address, u64),
    Receipt(String),
    GamesOf(Address),
    Offers(Paging),
    Game(GameId, u64),
    Room(RoomId),
    Submit { batch: Vec<SignedTransaction>, is_single: bool },
}

#[derive(Deserialize)]
struct Query {
    after: Option<u64>,
    from: Option<u64>,
    player: Option<Address>,
}

impl Request {
    pub(super) fn of(call: &Call) -> Self {
        let (path, query) = call.path.split_once('?').unwrap_or((&call.path, ""));
        let Query { after, from, player } = serde_urlencoded::from_str(query).unwrap();
        let body = call.body.as_deref().unwrap_or_default();
        match Vec::from_iter(path.split('/').skip(2))[..] {
            ["status"] => Self::Status { after },
            ["accounts", who] => Self::Account(address(who)),
            ["accounts", who, _, nonce] => Self::UserOfNonce(address(who), nonce.parse().unwrap()),
            ["games"] => player.map_or_else(
                || Self::Offers(serde_urlencoded::from_str(query).unwrap()),
                Self::GamesOf,
            ),
            ["games", id] => Self::Game(GameId(id.parse().unwrap()), from.unwrap_or(0)),
            ["rooms", id] => Self::Room(RoomId(id.parse().unwrap())),
            ["transactions"] => {
                let sent: Submission = serde_json::from_str(body).unwrap();
                Self::Submit { batch: vec![sent.decode().unwrap()], is_single: true }
            }
            ["transactions", "batch"] => {
                let Batch { transactions } = serde_json::from_str(body).unwrap();
                let batch = transactions
                    .into_iter()
                    .map(|transaction| Submission { transaction }.decode().unwrap());
                Self::Submit { batch: batch.collect(), is_single: false }
            }
            ["transactions", tx] => Self::Receipt(tx.into()),
            _ => panic!("no such route: {path}"),
        }
    }

    /// An honest answer from `ledger`, in which `submit` decides each transaction.
    pub(super) fn answer(
        &self,
        ledger: Simulator,
        submit: impl FnMut(&SignedTransaction) -> Result<TxReport, Error>,
    ) -> Answer {
        let unknown = || Error::new(Code::NoSuchTx, "there is no such transaction");
        match self {
            Self::Status { .. } => Ok(json(status(&ledger))),
            Self::Account(who) => Ok(json(Mutex::new(ledger).view(*who)?.account)),
            Self::UserOfNonce(who, nonce) => {
                let found =
                    landed(&ledger).find(|(_, sent)| (sent.sender, sent.nonce) == (*who, *nonce));
                found.map(|(signed, _)| json(Submission::of(signed))).ok_or_else(unknown)
            }
            Self::Receipt(tx) => {
                let found = landed(&ledger).find(|(_, sent)| sent.tx.to_string() == *tx);
                found.map(|(_, receipt)| json(receipt)).ok_or_else(unknown)
            }
            Self::GamesOf(who) => {
                Ok(json(GameList { games: Mutex::new(ledger).view(*who)?.games, next: None }))
            }
            Self::Offers(paging) => Mutex::new(ledger).offers(*paging).map(json),
            Self::Game(id, from) => Mutex::new(ledger).game_since(*id, *from).map(json),
            Self::Room(id) => Mutex::new(ledger).find_room(*id).map(json),
            Self::Submit { batch, is_single: true } => batch.first().map(submit).unwrap().map(json),
            Self::Submit { batch, .. } => {
                let results = batch
                    .iter()
                    .map(submit)
                    .map(|result| result.map_or_else(|why| failure(&why), json));
                Ok(json!({ "results": Vec::from_iter(results) }))
            }
        }
    }
}

fn status(ledger: &Simulator) -> Status {
    let head = ledger.head();
    Status::new(
        &Audit::new(head, 0),
        head.time_ms,
        Clock::System,
        Amount::ZERO,
        Totals::default(),
        None,
    )
}

pub(super) fn json(value: impl Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

fn failure(why: &Error) -> Value {
    json!({ "error": why.problem() })
}

pub(super) fn reply(answer: Answer) -> Reply {
    let (status, body) = match answer {
        Ok(value) => (200, value),
        Err(why) if why.is_refused() => (422, failure(&why)),
        Err(why) => (503, failure(&why)),
    };
    Reply { status, retry_after: None, body: body.to_string().into_bytes() }
}

fn address(text: &str) -> Address {
    serde_json::from_value(json!(text)).unwrap()
}
