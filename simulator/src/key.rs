//! A player's key, and what only it can do: sign, hide a move, and find that move again.

use std::fmt;

use ed25519_dalek::hazmat::{ExpandedSecretKey, raw_sign};
use ed25519_dalek::{Signer, SigningKey};
use rps_contract::{
    Action, Address, Commitment, Context, Hash, Hint, MAX_TIME_MS, Move, MoveCode, PublicKey,
    RoundId, Salt, Signature, SignedTransaction, Transaction,
};
use zeroize::Zeroizing;

use crate::values::{self, ValueError};

const TEXT_PREFIX: &str = "ed25519-priv-";

/// An Ed25519 key. It wipes its secret when dropped, and never prints it.
#[derive(Clone)]
pub struct Key {
    signing: SigningKey,
    address: Address,
}

impl Key {
    /// How long a transaction from [`Key::draft`] lasts. Whoever holds the bytes of a refused
    /// transaction could send it again, so they must soon be worthless.
    pub const EXPIRY_MS: u64 = 60_000;

    /// The key with this 32-byte secret.
    pub fn from_secret(secret: &[u8; 32]) -> Self {
        let signing = SigningKey::from_bytes(secret);
        let address = PublicKey(signing.verifying_key().to_bytes()).address();
        Self { signing, address }
    }

    /// The key that anyone can derive from `name`. It is for tests and scenarios, not for play.
    pub fn named(name: &str) -> Self {
        Self::from_secret(&Hash::of(&[b"rps/named-key/v1", name.as_bytes()]).0)
    }

    /// Reads `ed25519-priv-0x…`, or bare hex. The error never repeats the text.
    pub fn from_text(text: &str) -> Result<Self, ValueError> {
        let text = Zeroizing::new(text.trim().to_lowercase());
        let secret = values::hash(text.strip_prefix(TEXT_PREFIX).unwrap_or(&text));
        let secret = secret.map_err(|_| {
            ValueError::new(
                "not a key: a key is ed25519-priv-0x and 64 hex digits, or the digits alone",
            )
        })?;
        Ok(Self::from_secret(&Zeroizing::new(secret.0)))
    }

    /// The secret as a line of text, as Aptos tools write it: `ed25519-priv-0x…`.
    pub fn to_text(&self) -> impl std::ops::Deref<Target = String> + use<> {
        Zeroizing::new(format!("{TEXT_PREFIX}0x{}\n", const_hex::display(self.secret())))
    }

    /// The 32-byte secret.
    pub fn secret(&self) -> &[u8; 32] {
        self.signing.as_bytes()
    }

    /// The public half.
    pub fn public_key(&self) -> PublicKey {
        PublicKey(self.signing.verifying_key().to_bytes())
    }

    /// The account that it signs for.
    pub fn address(&self) -> Address {
        self.address
    }

    /// A key that only the holder of this one can derive, for the given purpose.
    pub fn derive(&self, purpose: &str) -> Self {
        let parts: [&[u8]; 3] = [b"rps/derived-key/v1", self.secret(), purpose.as_bytes()];
        Self::from_secret(&Zeroizing::new(Hash::of(&parts).0))
    }

    /// Signs a transaction exactly as it is.
    pub fn sign(&self, transaction: Transaction) -> SignedTransaction {
        let signature = Signature(self.signing.sign(&transaction.signing_message()).to_bytes());
        SignedTransaction { transaction, signature }
    }

    /// Signs so that each value of `entropy` gives other bytes, and so another hash. Two commands
    /// that happen to ask for the same thing can then tell their transactions apart.
    pub fn sign_distinctly(
        &self,
        transaction: Transaction,
        entropy: &[u8; 32],
    ) -> SignedTransaction {
        // Ed25519 derives its nonce from a secret prefix, which may be any secret at all.
        let mut expanded = ExpandedSecretKey::from(self.secret());
        expanded.hash_prefix = Hash::of(&[b"rps/nonce-prefix/v1", self.secret(), entropy]).0;
        let message = transaction.signing_message();
        let signature =
            raw_sign::<sha2::Sha512>(&expanded, &message, &self.signing.verifying_key());
        SignedTransaction { transaction, signature: Signature(signature.to_bytes()) }
    }

    /// Signs that the block at `height` of a chain has this hash.
    pub fn sign_head(&self, chain_id: Hash, height: u64, hash: Hash) -> Signature {
        Signature(self.signing.sign(&Self::head_message(chain_id, height, hash)).to_bytes())
    }

    /// Its first byte differs from a transaction's, so neither can pass for the other.
    pub fn head_message(chain_id: Hash, height: u64, hash: Hash) -> Vec<u8> {
        [b"\x0brps/head/v1", &chain_id.0[..], &height.to_le_bytes(), &hash.0].concat()
    }

    /// This key's transaction for `action`, which expires a minute from now.
    pub fn draft(&self, context: &Context, nonce: u64, action: Action) -> Transaction {
        let chain_id = context.chain_id;
        let public_key = self.public_key();
        let expires_ms = context.now_ms.saturating_add(Self::EXPIRY_MS).min(MAX_TIME_MS);
        Transaction { chain_id, public_key, nonce, expires_ms, action }
    }

    /// Drafts and signs.
    pub fn authorize(&self, context: &Context, nonce: u64, action: Action) -> SignedTransaction {
        self.sign(self.draft(context, nonce, action))
    }

    /// A bound commitment to `gesture`. In real play the hint must be random, so that a second
    /// attempt in one round does not show whether its move is the same.
    pub fn commit(&self, round: &RoundId, gesture: impl Into<MoveCode>, hint: Hint) -> Commitment {
        let digest = round.digest(&self.address, gesture, &round.salt(self.secret(), &hint));
        Commitment::Bound { digest, hint }
    }

    /// The move and salt behind a bound commitment, if this key made it for this round.
    pub fn open(&self, round: &RoundId, commitment: &Commitment) -> Option<(Move, Salt)> {
        let Commitment::Bound { hint, .. } = commitment else { return None };
        let salt = round.salt(self.secret(), hint);
        let opens = |&gesture: &Move| commitment.opens(round, &self.address, gesture.into(), &salt);
        Some((Move::ALL.into_iter().find(opens)?, salt))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Key").field(&self.address).finish()
    }
}

/// The hint wherever the same input must give the same bytes.
pub(crate) const FIXED_HINT: Hint = Hint([0; 16]);
