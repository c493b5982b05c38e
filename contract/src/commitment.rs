//! Hiding a move, and opening it again.

use alloc::format;
use alloc::vec::Vec;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Address, GameId, Hash, Hint, MoveCode, Salt};

/// A hidden move.
///
/// The bound, byte and text preimages differ in their first byte, so a digest binds one move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "scheme", rename_all = "snake_case", deny_unknown_fields)]
pub enum Commitment {
    /// Tied to one ledger, game, round and player, so a copy can never be opened.
    Bound {
        /// The digest of the round, the player, the move and the salt.
        digest: Hash,
        /// Stored and never read, so that the player's key alone can derive the salt again.
        hint: Hint,
    },
    /// Made by another tool, from the move and salt alone.
    Portable {
        /// The digest of the move and the salt, as bytes or as text.
        digest: Hash,
    },
}

impl Commitment {
    /// The digest, whichever the scheme.
    pub fn digest(&self) -> Hash {
        let (Self::Bound { digest, .. } | Self::Portable { digest }) = self;
        *digest
    }

    /// Whether `player` opens this commitment in `round` with that move and salt.
    pub fn opens(&self, round: &RoundId, player: &Address, code: MoveCode, salt: &Salt) -> bool {
        match *self {
            Self::Bound { digest, .. } => digest == round.digest(player, code, salt),
            Self::Portable { digest } => {
                digest == compute_hash(code, salt) || digest == compute_text_hash(code, salt)
            }
        }
    }
}

/// One round of one game on one ledger: what a bound commitment is tied to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoundId {
    /// The ledger.
    pub chain_id: Hash,
    /// The game.
    pub game: GameId,
    /// The round, from 1.
    pub round: u16,
}

impl RoundId {
    /// The digest of a bound commitment.
    pub fn digest(&self, player: &Address, code: impl Into<MoveCode>, salt: &Salt) -> Hash {
        Hash::of(&[b"rps/commitment/v1", &self.context(), &player.0, &[code.into().0], &salt.0])
    }

    /// The salt that clients derive for a bound commitment, so that none is ever stored.
    pub fn salt(&self, secret_key: &[u8; 32], hint: &Hint) -> Salt {
        Salt(Hash::of(&[b"rps/salt/v1", secret_key, &self.context(), &hint.0]).0.to_vec())
    }

    fn context(&self) -> Vec<u8> {
        [&self.chain_id.0[..], &self.game.0.to_le_bytes(), &self.round.to_le_bytes()].concat()
    }
}

/// The portable digest of bytes: `sha3_256(move ‖ salt)`.
pub fn compute_hash(code: impl Into<MoveCode>, salt: &Salt) -> Hash {
    Hash::of(&[&[code.into().0], &salt.0])
}

/// The portable digest of text: `sha3_256(move as a digit ‖ salt as lower-case hex)`.
pub fn compute_text_hash(code: impl Into<MoveCode>, salt: &Salt) -> Hash {
    Hash::of(&[format!("{}{salt}", code.into().0).as_bytes()])
}
