//! Signing many transactions with keys that anyone can derive, in half the time of [`Key::sign`].
//!
//! The signatures are the same bytes, by RFC 8032. The time is saved in two places: the base point
//! is multiplied by looking up a table, and many points are compressed with one inversion. A
//! lookup's time depends on the secret, so this must never sign with a secret key.

use std::iter;
use std::sync::LazyLock;

use curve25519_dalek::constants::ED25519_BASEPOINT_POINT;
use curve25519_dalek::traits::Identity;
use curve25519_dalek::{EdwardsPoint, Scalar};
use ed25519_dalek::hazmat::ExpandedSecretKey;
use rps_contract::{Signature, SignedTransaction, Transaction};
use sha2::{Digest, Sha512};

use crate::Key;

/// A scalar is read in digits of this many bits. With more, the table outgrows the cache.
const DIGIT_BITS: usize = 11;
const DIGIT_VALUES: usize = 1 << DIGIT_BITS;
/// Every reduced scalar is below 2^253.
const DIGITS: usize = 253_usize.div_ceil(DIGIT_BITS);

/// For each place in a scalar, the base point times each digit in that place.
static BASE_MULTIPLES: LazyLock<Vec<Vec<EdwardsPoint>>> = LazyLock::new(|| {
    let mut rows = Vec::new();
    let mut unit = ED25519_BASEPOINT_POINT;
    for _ in 0..DIGITS {
        let multiples = iter::successors(Some(EdwardsPoint::identity()), |last| Some(last + unit));
        let row: Vec<EdwardsPoint> = multiples.take(DIGIT_VALUES).collect();
        unit += row[DIGIT_VALUES - 1];
        rows.push(row);
    }
    rows
});

/// The keys of a league or a tournament, ready to sign.
pub(super) struct BulkSigner {
    secrets: Vec<ExpandedSecretKey>,
}

impl BulkSigner {
    pub(super) fn new(keys: &[Key]) -> Self {
        Self { secrets: keys.iter().map(|key| ExpandedSecretKey::from(key.secret())).collect() }
    }

    /// Signs each transaction with the key at the index beside it.
    pub(super) fn sign(&self, drafts: Vec<(usize, Transaction)>) -> Vec<SignedTransaction> {
        let mut messages = Vec::with_capacity(drafts.len());
        let mut nonces = Vec::with_capacity(drafts.len());
        for (player, transaction) in &drafts {
            let message = transaction.signing_message();
            nonces.push(hash_to_scalar(&[&self.secrets[*player].hash_prefix, &message]));
            messages.push(message);
        }
        let points: Vec<EdwardsPoint> = nonces.iter().map(multiply_base).collect();
        let points = EdwardsPoint::compress_batch_alloc(&points);

        let mut signed = Vec::with_capacity(drafts.len());
        for (index, (player, transaction)) in drafts.into_iter().enumerate() {
            let point = points[index].as_bytes();
            let challenge = hash_to_scalar(&[point, &transaction.public_key.0, &messages[index]]);
            let response = challenge * self.secrets[player].scalar + nonces[index];
            let mut signature = Signature([0; 64]);
            signature.0[..32].copy_from_slice(point);
            signature.0[32..].copy_from_slice(response.as_bytes());
            signed.push(SignedTransaction { transaction, signature });
        }
        signed
    }
}

fn hash_to_scalar(parts: &[&[u8]]) -> Scalar {
    let hasher = parts.iter().fold(Sha512::new(), Sha512::chain_update);
    Scalar::from_bytes_mod_order_wide(&hasher.finalize().into())
}

fn multiply_base(scalar: &Scalar) -> EdwardsPoint {
    // Gathered first, so that the loads from memory overlap.
    let terms: [EdwardsPoint; DIGITS] =
        std::array::from_fn(|place| BASE_MULTIPLES[place][digit(scalar, place)]);
    terms[1..].iter().fold(terms[0], |sum, term| sum + term)
}

/// The digit in a place, counted from the least significant.
fn digit(scalar: &Scalar, place: usize) -> usize {
    let first_bit = place * DIGIT_BITS;
    let bytes = scalar.as_bytes()[first_bit / 8..].iter().take(3);
    let bits = bytes.rev().fold(0, |bits, &byte| (bits << 8) | usize::from(byte));
    (bits >> (first_bit % 8)) % DIGIT_VALUES
}

#[cfg(test)]
mod tests {
    use rps_contract::{Action, Context, GameId, Hash};

    use super::*;

    #[test]
    fn it_signs_the_same_bytes_as_a_key() {
        let keys = ["alice", "bob", "carol"].map(Key::named);
        let context = Context { chain_id: Hash([7; 32]), now_ms: 0 };
        let mut drafts = Vec::new();
        let mut expected = Vec::new();
        for (nonce, player) in (0..1_000).zip((0..keys.len()).cycle()) {
            let action = Action::ClaimTimeout { game: GameId(nonce) };
            let transaction = keys[player].draft(&context, nonce, action);
            expected.push(keys[player].sign(transaction.clone()));
            drafts.push((player, transaction));
        }
        assert!(BulkSigner::new(&keys).sign(drafts) == expected);
    }

    #[test]
    fn the_least_and_the_greatest_scalars_are_multiplied_rightly() {
        for scalar in [Scalar::ZERO, Scalar::ONE, -Scalar::ONE] {
            assert_eq!(multiply_base(&scalar), EdwardsPoint::mul_base(&scalar));
        }
    }
}
