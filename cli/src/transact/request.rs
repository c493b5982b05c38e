//! A transaction that has yet to be signed, perhaps on another machine.

use rps_client::describe;
use rps_contract::{Action, Address, Commitment, Hash, PublicKey, Transaction};
use rps_simulator::Key;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Result;
use crate::home::stored::{self, Stored};
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;

#[derive(Serialize, Deserialize)]
pub(crate) struct Request {
    pub(crate) chain_id: Hash,
    pub(crate) sender: Address,
    pub(crate) nonce: u64,
    /// The ledger's time when it was made. It is not signed, and only puts the expiry into words.
    pub(crate) time_ms: u64,
    pub(crate) expires_ms: u64,
    pub(crate) action: Action,
}

impl Stored for Request {
    const VERSION: u32 = 1;
    const KIND: &str = "a request from --unsigned";
}

impl Request {
    fn transaction(&self, public_key: PublicKey) -> Result<Transaction> {
        let &Self { chain_id, nonce, expires_ms, .. } = self;
        let transaction =
            Transaction { chain_id, public_key, nonce, expires_ms, action: self.action.clone() };
        Ok(transaction.check_form().map(|()| transaction)?)
    }

    pub(crate) fn unsigned(&self) -> Result {
        self.transaction(PublicKey([0; 32]))?;
        let json = stored::to_json(self);
        Ok(Report::new(&json).line(describe::printable_json(&json.to_string())))
    }

    pub(crate) fn signed_by(&self, key: &Key) -> Result {
        let signed = key.sign(self.transaction(key.public_key())?);
        let hex = const_hex::encode(signed.to_bytes());
        Ok(Report::new(json!({ "transaction": hex, "tx": signed.hash(), "nonce": self.nonce, "expires_ms": self.expires_ms })).line(hex))
    }

    /// Everything that would be signed. Addresses are whole, since their ends can be imitated.
    pub(crate) fn in_words(&self, session: &Session) -> Vec<String> {
        let [lasts, ends] =
            [self.expires_ms.saturating_sub(self.time_ms), self.expires_ms].map(describe::duration);
        present::facts([
            ("Signer", present::account(session, self.sender)),
            ("Action", action_in_words(session, &self.action)),
            ("Nonce", self.nonce.to_string()),
            (
                "Expires",
                format!("{ends} after genesis, which it says is {lasts} after it was made"),
            ),
            ("Chain", self.chain_id.to_string()),
        ])
    }
}

fn action_in_words(session: &Session, action: &Action) -> String {
    let (who, terms) = (|address: &Address| present::account(session, *address), describe::terms);
    match action {
        Action::Transfer { to, amount } => format!("pay {amount} to {}", who(to)),
        Action::CreateGame { terms: offered, opponent } => {
            format!(
                "offer a game to {}: {}",
                opponent.as_ref().map_or("anyone".into(), who),
                terms(offered)
            )
        }
        Action::JoinGame { game, terms: seen } => format!("join game {game}: {}", terms(seen)),
        Action::CommitMove { game, round, commitment } => {
            let kind =
                if matches!(commitment, Commitment::Bound { .. }) { "bound" } else { "portable" };
            format!(
                "commit to the {kind} digest {} in round {round} of game {game}",
                commitment.digest()
            )
        }
        Action::RevealMove { game, gesture, salt } => {
            format!("reveal {gesture}, with the salt {salt}, in game {game}")
        }
        Action::ClaimTimeout { game } => format!("claim the timeout of game {game}"),
        Action::CancelGame { game } => format!("withdraw the offer of game {game}"),
        Action::CreateRoom { name, terms: set } => {
            format!("open a room, \"{}\": {}", name.replace('\n', "\\n"), terms(set))
        }
        Action::UpdateRoom { room, terms: set } => {
            format!("give room {room} new terms: {}", terms(set))
        }
        Action::CloseRoom { room } => format!("close room {room} for good"),
        Action::EnterRoom { room, terms: seen } => format!("enter room {room}: {}", terms(seen)),
        other => json!(other).to_string(),
    }
}
