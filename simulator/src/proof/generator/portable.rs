//! The fixed set of portable commitments that generated steps make and reveal.

use rps_contract::{Hash, MoveCode, Salt, compute_hash, compute_text_hash};

use super::random::RandomDigits;
use crate::scenario::step::RevealSource;

/// A portable commitment, with the move and salt that reveal it.
pub(super) struct PortableCommitment {
    pub(super) digest: Hash,
    code: MoveCode,
    salt: Salt,
}

impl PortableCommitment {
    fn new(hash: fn(MoveCode, &Salt) -> Hash, code: MoveCode, salt: &Salt) -> Self {
        Self { digest: hash(code, salt), code, salt: salt.clone() }
    }

    pub(super) fn reveal_source(&self) -> RevealSource {
        RevealSource::Explicit(self.code, self.salt.clone())
    }
}

/// Commitments to the moves 0 to 3. Move 3 is invalid in a game of three gestures.
pub(super) struct PortableCommitments {
    /// Entries 0 to 7 share one salt, so that two players often make the same commitment. They have
    /// each move hashed as bytes, and then as text. Entries 8 to 11 have each move hashed as bytes,
    /// with a second salt.
    entries: Vec<PortableCommitment>,
    shared_salt: Salt,
}

impl PortableCommitments {
    pub(super) fn new() -> Self {
        let shared_salt = Salt(vec![0x5a; 16]);
        let second_salt = Salt(vec![0xc3; 16]);
        let mut entries = Vec::new();
        for code in (0..4).map(MoveCode) {
            entries.push(PortableCommitment::new(compute_hash, code, &shared_salt));
            entries.push(PortableCommitment::new(compute_text_hash, code, &shared_salt));
        }
        for code in (0..4).map(MoveCode) {
            entries.push(PortableCommitment::new(compute_hash, code, &second_salt));
        }
        Self { entries, shared_salt }
    }

    pub(super) fn shared_salt(&self) -> &Salt {
        &self.shared_salt
    }

    /// One with the shared salt, to a move that every game allows.
    pub(super) fn pick_valid(&self, random: &mut RandomDigits) -> &PortableCommitment {
        &self.entries[random.below(6)]
    }

    pub(super) fn pick_with_shared_salt(&self, random: &mut RandomDigits) -> &PortableCommitment {
        &self.entries[random.below(8)]
    }

    /// One that is hashed as bytes, as the Aptos Move game does. One in 13 has an invalid move.
    pub(super) fn pick_for_move_game(&self, random: &mut RandomDigits) -> &PortableCommitment {
        &self.entries[random.pick(&[0, 2, 4, 8, 9, 10, 0, 2, 4, 8, 9, 10, 11])]
    }

    /// The entry with a digest that a generated step committed.
    #[expect(clippy::expect_used, reason = "generated steps take every digest from this set")]
    pub(super) fn find(&self, digest: Hash) -> &PortableCommitment {
        let entry = self.entries.iter().find(|entry| entry.digest == digest);
        entry.expect("a generated portable commitment is one of the fixed set")
    }
}
