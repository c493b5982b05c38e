//! The start of a ledger, which fixes its supply and its chain id.

use std::collections::BTreeMap;

use borsh::BorshSerialize;
use rps_contract::{Address, Amount, Hash};

use crate::Head;
use crate::block::{hash_of, state_hash};

/// The first balances of a ledger, and the bytes that make it unique.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Genesis {
    seed: Hash,
    balances: BTreeMap<Address, Amount>,
    supply: Amount,
    chain_id: Hash,
}

/// Why some balances cannot start a ledger.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GenesisError {
    /// An account is listed twice.
    #[error("the account {0} is listed twice")]
    Duplicate(Address),
    /// The balances add up to more than an amount can hold.
    #[error("the balances add up to more than {}", Amount(u64::MAX))]
    SupplyOverflow,
    /// There are more than [`Genesis::MAX_ACCOUNTS`].
    #[error("a genesis holds at most {} accounts", Genesis::MAX_ACCOUNTS)]
    TooManyAccounts,
}

#[derive(BorshSerialize)]
struct Layout<'a> {
    version: u32,
    seed: Hash,
    balances: &'a BTreeMap<Address, Amount>,
}

impl Genesis {
    /// The version of the rules, which every chain id commits to. Each stored format has its own.
    pub const VERSION: u32 = 1;
    /// The most accounts in a genesis.
    pub const MAX_ACCOUNTS: usize = 250_000;

    /// A genesis with these balances. Two ledgers with the same seed and balances are one chain.
    pub fn new(
        seed: Hash,
        accounts: impl IntoIterator<Item = (Address, Amount)>,
    ) -> Result<Self, GenesisError> {
        let mut balances = BTreeMap::new();
        let mut supply = Amount::ZERO;
        for (address, amount) in accounts {
            supply = supply.checked_add(amount).ok_or(GenesisError::SupplyOverflow)?;
            if balances.insert(address, amount).is_some() {
                return Err(GenesisError::Duplicate(address));
            }
            if balances.len() > Self::MAX_ACCOUNTS {
                return Err(GenesisError::TooManyAccounts);
            }
        }
        let layout = Layout { version: Self::VERSION, seed, balances: &balances };
        let chain_id = hash_of(b"rps/genesis/v1", &layout);
        Ok(Self { seed, balances, supply, chain_id })
    }

    /// The bytes that make the ledger unique.
    pub fn seed(&self) -> Hash {
        self.seed
    }

    /// The balances, in the order of their addresses.
    pub fn balances(&self) -> impl ExactSizeIterator<Item = (Address, Amount)> {
        self.balances.iter().map(|(address, amount)| (*address, *amount))
    }

    /// All the coins that there will ever be.
    pub fn supply(&self) -> Amount {
        self.supply
    }

    /// The hash of this genesis.
    pub fn chain_id(&self) -> Hash {
        self.chain_id
    }

    /// The head before any block: height 0, time 0, and the chain id as its hash.
    pub fn head(&self) -> Head {
        let chain_id = self.chain_id;
        let state_hash = state_hash(chain_id, &[]);
        Head { chain_id, height: 0, hash: chain_id, state_hash, time_ms: 0 }
    }
}
