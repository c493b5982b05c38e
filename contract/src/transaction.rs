//! The signed envelope around an action, and its bytes.

use alloc::format;
use alloc::string::ToString;
use alloc::vec::Vec;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Action, Context, Hash, PublicKey, Refusal, Salt, Signature};

/// The latest time of a block or an expiry: 2^53 - 1, the last integer that JSON holds exactly.
pub const MAX_TIME_MS: u64 = (1 << 53) - 1;

const SIGNING_PREFIX: &[u8] = b"\x09rps/tx/v1";
/// What surrounds an action: chain id, public key, nonce, expiry and signature.
const ENVELOPE_BYTES: usize = 144;

/// An action with what ties it to one ledger, one sender and one turn.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct Transaction {
    /// The ledger that it is for.
    pub chain_id: Hash,
    /// Who sends it.
    pub public_key: PublicKey,
    /// How many of the sender's transactions came before it.
    pub nonce: u64,
    /// The last instant at which it is accepted.
    pub expires_ms: u64,
    /// What it does.
    pub action: Action,
}

impl Transaction {
    /// The bytes that the sender signs.
    pub fn signing_message(&self) -> Vec<u8> {
        encode(SIGNING_PREFIX, self)
    }

    /// Refuses, as `malformed`, a transaction that is past a limit of the format.
    pub fn check_form(&self) -> Result<(), Refusal> {
        if self.expires_ms > MAX_TIME_MS {
            return Err(malformed(format!(
                "its `expires_ms`, {}, is 2^53 or more",
                self.expires_ms
            )));
        }
        self.action.check_form()
    }

    /// Refuses a transaction that is for another ledger, late, or not the sender's next.
    pub fn check_chain_expiry_and_nonce(
        &self,
        context: &Context,
        next_nonce: u64,
    ) -> Result<(), Refusal> {
        if self.chain_id != context.chain_id {
            return Err(Refusal::WrongChain { expected: context.chain_id, given: self.chain_id });
        }
        if context.now_ms > self.expires_ms {
            return Err(Refusal::Expired { expires_ms: self.expires_ms, now_ms: context.now_ms });
        }
        if self.nonce != next_nonce {
            return Err(Refusal::BadNonce { expected: next_nonce, given: self.nonce });
        }
        Ok(())
    }
}

impl Action {
    /// Refuses, as `malformed`, an action that no transaction could carry.
    pub fn check_form(&self) -> Result<(), Refusal> {
        match self {
            Self::RevealMove { salt, .. } if salt.0.len() > Salt::MAX_BYTES => {
                Err(malformed(format!("its salt has {} bytes, and the limit is 64", salt.0.len())))
            }
            _ => check_length(borsh::object_length(self).map_err(malformed)? + ENVELOPE_BYTES),
        }
    }
}

/// A transaction and a signature that nobody has checked yet.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize)]
pub struct SignedTransaction {
    /// What was signed.
    pub transaction: Transaction,
    /// Ed25519, over [`Transaction::signing_message`].
    pub signature: Signature,
}

impl SignedTransaction {
    /// The limit on a transaction's bytes, signature included.
    pub const MAX_BYTES: usize = 1_024;

    /// Reads the bytes of exactly one transaction.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Refusal> {
        check_length(bytes.len())?;
        let signed: Self = borsh::from_slice(bytes).map_err(malformed)?;
        signed.transaction.check_form()?;
        Ok(signed)
    }

    /// The bytes that are sent and stored.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(&[], self)
    }

    /// The name of this transaction on a ledger.
    pub fn hash(&self) -> Hash {
        Hash::of(&[&encode(b"rps/tx-hash/v1", self)])
    }
}

fn check_length(bytes: usize) -> Result<(), Refusal> {
    if bytes > SignedTransaction::MAX_BYTES {
        return Err(malformed(format!("it has {bytes} bytes, and the limit is 1024")));
    }
    Ok(())
}

fn malformed(reason: impl ToString) -> Refusal {
    Refusal::Malformed { reason: reason.to_string() }
}

fn encode(prefix: &[u8], value: &impl BorshSerialize) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(256);
    bytes.extend_from_slice(prefix);
    // Writing to memory fails only for a field of 4 GiB, which `check_form` refuses.
    let _ = value.serialize(&mut bytes);
    bytes
}
