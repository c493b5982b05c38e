//! The records of a log, which both formats share. Each is small, so a reader needs little memory.
//!
//! ```text
//! genesis  balance*  ( block  transaction* )*  end
//! ```

use borsh::{BorshDeserialize, BorshSerialize};
use rps_contract::{
    Action, Address, Amount, Hash, PublicKey, Signature, SignedTransaction, Transaction,
};
use serde::{Deserialize, Serialize};

/// The version of both formats.
pub(super) const VERSION: u32 = 1;
/// The first byte is not text, so that one byte tells the formats apart.
pub(super) const MAGIC: [u8; 8] = *b"\x89RPSLOG\n";

#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum LogRecord {
    Genesis {
        version: u32,
        chain_id: Hash,
        seed: Hash,
        accounts: u32,
    },
    Balance {
        address: Address,
        amount: Amount,
    },
    Block {
        height: u64,
        time_ms: u64,
        parent: Hash,
        transactions_hash: Hash,
        state_hash: Hash,
        hash: Hash,
        transactions: u32,
    },
    Transaction(#[serde(with = "readable")] SignedTransaction),
    End {
        blocks: u64,
        head: Hash,
    },
}

/// A transaction as one flat JSON object that also names its sender.
mod readable {
    use serde::{Deserializer, Serializer, de};

    use super::*;

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Flat<A> {
        sender: Address,
        action: A,
        nonce: u64,
        expires_ms: u64,
        chain_id: Hash,
        public_key: PublicKey,
        signature: Signature,
    }

    pub(super) fn serialize<S: Serializer>(
        signed: &SignedTransaction,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        let Transaction { chain_id, public_key, nonce, expires_ms, ref action } =
            signed.transaction;
        let sender = public_key.address();
        let signature = signed.signature;
        Flat { sender, action, nonce, expires_ms, chain_id, public_key, signature }.serialize(to)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(
        from: D,
    ) -> Result<SignedTransaction, D::Error> {
        let Flat::<Action> { sender, action, nonce, expires_ms, chain_id, public_key, signature } =
            Deserialize::deserialize(from)?;
        // No signature covers this field, and a reader will believe it.
        if sender != public_key.address() {
            return Err(de::Error::custom("the sender is not the address of the public key"));
        }
        let transaction = Transaction { chain_id, public_key, nonce, expires_ms, action };
        Ok(SignedTransaction { transaction, signature })
    }
}
