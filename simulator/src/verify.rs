//! Checking signatures by SIMD-0376, whose verdict is the same alone and in any batch.

use std::collections::HashMap;

use rayon::prelude::*;
use rps_contract::{Address, Hash, PublicKey, Refusal, Signature, SignedTransaction};
use solana_ed25519::ed_sigs::{self, VerificationKeyBytes, batch};

/// A batch costs less for each signature the larger it is, because a repeated key is merged.
/// Past this size the gain is small, and memory and the wait for the last batch grow.
pub(crate) const BATCH_SIZE: usize = 8_192;

/// A transaction that is well formed and signed by its sender. Nothing else can enter a block.
#[derive(Clone, Debug)]
pub struct Verified {
    signed: SignedTransaction,
    hash: Hash,
    sender: Address,
}

impl Verified {
    /// Checks one transaction.
    pub fn new(signed: SignedTransaction) -> Result<Self, Refusal> {
        let valid = item(&signed).verify_single().is_ok();
        Self::judge(signed, valid, PublicKey::address)
    }

    /// Checks many, in batches over all threads. The verdicts are in the same order.
    pub fn all(signed: Vec<SignedTransaction>) -> Vec<Result<Self, Refusal>> {
        const SMALLEST_WORTH_A_THREAD: usize = 256;
        if signed.len() <= SMALLEST_WORTH_A_THREAD {
            return Self::batch(signed).collect();
        }
        let share = signed.len().div_ceil(rayon::current_num_threads());
        let batches =
            signed.into_par_iter().chunks(share.clamp(SMALLEST_WORTH_A_THREAD, BATCH_SIZE));
        batches.flat_map_iter(Self::batch).collect()
    }

    /// Checks one batch on this thread. A caller that stops at a bad signature pays for no more.
    pub(crate) fn batch(
        signed: Vec<SignedTransaction>,
    ) -> impl Iterator<Item = Result<Self, Refusal>> {
        let verdicts = verdicts(signed.iter().map(item).collect());
        // An address is a hash, and a batch has few senders for its size.
        let mut addresses = HashMap::new();
        signed.into_iter().zip(verdicts).map(move |(signed, valid)| {
            Self::judge(signed, valid, |key| {
                *addresses.entry(key.0).or_insert_with(|| key.address())
            })
        })
    }

    fn judge(
        signed: SignedTransaction,
        valid: bool,
        address_of: impl FnOnce(&PublicKey) -> Address,
    ) -> Result<Self, Refusal> {
        signed.transaction.check_form()?;
        if !valid {
            return Err(Refusal::BadSignature);
        }
        Ok(Self { hash: signed.hash(), sender: address_of(&signed.transaction.public_key), signed })
    }

    /// The transaction.
    pub fn signed(&self) -> &SignedTransaction {
        &self.signed
    }

    /// Its hash.
    pub fn hash(&self) -> Hash {
        self.hash
    }

    /// Who signed it.
    pub fn sender(&self) -> Address {
        self.sender
    }

    pub(crate) fn into_signed(self) -> SignedTransaction {
        self.signed
    }
}

/// Whether each signature is valid for its key and message, judged as a transaction's is.
pub fn verify_signatures(claims: &[(PublicKey, &[u8], Signature)]) -> Vec<bool> {
    let items = claims.iter().map(|(key, message, signature)| claim(key, message, signature));
    verdicts(items.collect()).collect()
}

fn verdicts(items: Vec<batch::Item>) -> impl Iterator<Item = bool> {
    // A batch of one is slower than a single check, and a failed one does not name its culprit.
    let all_valid = items.len() > 1 && {
        let mut verifier = batch::Verifier::new();
        for item in &items {
            verifier.queue(item.clone());
        }
        verifier.verify().is_ok()
    };
    items.into_iter().map(move |item| all_valid || item.verify_single().is_ok())
}

fn item(signed: &SignedTransaction) -> batch::Item {
    claim(&signed.transaction.public_key, &signed.transaction.signing_message(), &signed.signature)
}

fn claim(key: &PublicKey, message: &[u8], signature: &Signature) -> batch::Item {
    (VerificationKeyBytes::from(key.0), ed_sigs::Signature::from_bytes(&signature.0), message)
        .into()
}
