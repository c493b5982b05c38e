//! A transaction that has yet to be signed, perhaps on another machine.

use rps_client::describe;
use rps_contract::{
    Action, Address, Hash, PublicKey, Transaction, format_duration, format_whole_seconds,
};
use rps_simulator::Key;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::Result;
use crate::home::json_file::{self, JsonFile};
use crate::render::actions::describe_action;
use crate::render::games::name_and_address;
use crate::render::tables;
use crate::session::Session;
use crate::terminal::report::Report;

/// What `--unsigned` prints and `tx sign` reads: a transaction with an address for its public key.
#[derive(Serialize, Deserialize)]
pub(crate) struct SigningRequest {
    pub(super) chain_id: Hash,
    /// Who must sign it.
    pub(crate) sender: Address,
    pub(super) nonce: u64,
    /// The ledger's time when it was made. It is not signed, and only puts the expiry into words.
    pub(super) time_ms: u64,
    pub(super) expires_ms: u64,
    pub(super) action: Action,
}

impl JsonFile for SigningRequest {
    const VERSION: u32 = 1;
    const KIND: &str = "a request from --unsigned";
}

impl SigningRequest {
    /// Fails if the transaction would be malformed.
    fn to_transaction(&self, public_key: PublicKey) -> Result<Transaction> {
        let transaction = Transaction {
            chain_id: self.chain_id,
            public_key,
            nonce: self.nonce,
            expires_ms: self.expires_ms,
            action: self.action.clone(),
        };
        transaction.check_form()?;
        Ok(transaction)
    }

    /// Reports the request itself, as JSON with or without `--json`.
    pub(super) fn report_unsigned(&self) -> Result {
        // Any public key will do to check the form.
        self.to_transaction(PublicKey([0; 32]))?;
        let json = json_file::to_json(self);
        Ok(Report::new(&json).line(describe::printable_json(&json.to_string())))
    }

    /// Signs the request, and reports the transaction as hex.
    pub(crate) fn report_signed(&self, key: &Key) -> Result {
        let signed = key.sign(self.to_transaction(key.public_key())?);
        let hex = const_hex::encode(signed.to_bytes());
        let json = json!({
            "transaction": hex,
            "tx": signed.hash(),
            "nonce": self.nonce,
            "expires_ms": self.expires_ms,
        });
        Ok(Report::new(json).line(hex))
    }

    /// Everything that would be signed.
    pub(crate) fn describe(&self, session: &Session) -> Vec<String> {
        let lifetime = format_duration(self.expires_ms.saturating_sub(self.time_ms));
        let expiry = format_whole_seconds(self.expires_ms);
        let expires =
            format!("{expiry} after genesis. The request says it was made {lifetime} before that");
        tables::facts([
            ("Signer", name_and_address(session.names(), self.sender)),
            ("Action", describe_action(session.names(), &self.action)),
            ("Nonce", self.nonce.to_string()),
            ("Expires", expires),
            ("Chain", self.chain_id.to_string()),
        ])
    }
}
