//! A node's signature on the hash of one block.

use rps_contract::{Hash, PublicKey, Signature};
use rps_simulator::{Key, verify_signatures};
use serde::{Deserialize, Serialize};

/// A block's hash, signed by a node. Two that differ at one height prove that it told two histories.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct SignedHead {
    /// The chain.
    pub chain_id: Hash,
    /// The block.
    pub height: u64,
    /// Its hash, which covers all that came before it.
    pub hash: Hash,
    /// The node's own key.
    pub public_key: PublicKey,
    /// Over the first three.
    pub signature: Signature,
}

impl SignedHead {
    /// Signs that the block at `height` has this hash.
    pub fn new(key: &Key, chain_id: Hash, height: u64, hash: Hash) -> Self {
        Self {
            chain_id,
            height,
            hash,
            public_key: key.public_key(),
            signature: key.sign_head(chain_id, height, hash),
        }
    }

    /// Whether its key did sign it.
    pub fn is_genuine(&self) -> bool {
        let message = Key::head_message(self.chain_id, self.height, self.hash);
        verify_signatures(&[(self.public_key, &message, self.signature)]) == [true]
    }

    /// Whether both are genuine, and one key gives two hashes for one block.
    pub fn contradicts(&self, other: &Self) -> bool {
        let subject = |head: &Self| (head.public_key, head.chain_id, head.height);
        subject(self) == subject(other)
            && self.hash != other.hash
            && self.is_genuine()
            && other.is_genuine()
    }
}
