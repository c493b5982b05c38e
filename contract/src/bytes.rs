//! Byte strings with a meaning. All are written as hex, and only an address has the `0x` prefix.

#[cfg(feature = "openapi")]
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use sha3::{Digest, Sha3_256};

macro_rules! hex_type {
    ($(#[$meta:meta])* $name:ident($inner:ty), $prefix:literal) => {
        $(#[$meta])*
        #[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash, BorshSerialize, BorshDeserialize)]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(value_type = String))]
        pub struct $name(pub $inner);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, const_hex::encode(&self.0))
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                const_hex::deserialize(deserializer).map(Self)
            }
        }
    };
}

hex_type! {
    /// An account: `sha3_256(public key ‖ 0x00)`, as `0x` and 64 hex digits.
    #[derive(Copy)]
    Address([u8; 32]), "0x"
}

hex_type! {
    /// A SHA3-256 digest, as 64 hex digits.
    #[derive(Copy)]
    Hash([u8; 32]), ""
}

hex_type! {
    /// An Ed25519 public key, as 64 hex digits.
    #[derive(Copy)]
    PublicKey([u8; 32]), ""
}

hex_type! {
    /// An Ed25519 signature, as 128 hex digits.
    #[derive(Copy)]
    Signature([u8; 64]), ""
}

hex_type! {
    /// Random public bytes from which a player's key derives a salt, as 32 hex digits.
    #[derive(Copy)]
    Hint([u8; 16]), ""
}

hex_type! {
    /// The bytes that hide a move until it is revealed, as at most 128 hex digits.
    Salt(Vec<u8>), ""
}

impl Salt {
    /// A transaction with a longer salt is malformed.
    pub const MAX_BYTES: usize = 64;
}

impl Hash {
    /// The SHA3-256 of `parts`, joined with nothing between them.
    pub fn of(parts: &[&[u8]]) -> Self {
        let mut hasher = Sha3_256::new();
        parts.iter().for_each(|part| hasher.update(part));
        Self(hasher.finalize().into())
    }
}

impl PublicKey {
    /// The account that this key signs for.
    pub fn address(&self) -> Address {
        const ED25519_SCHEME: u8 = 0;
        Address(Hash::of(&[&self.0, &[ED25519_SCHEME]]).0)
    }
}
