//! The accounts of a scenario: their names, keys and starting balances.

use rps_contract::{Address, Amount, Hash};

use crate::{Genesis, GenesisError, Key};

/// An account, by its position among the `account` lines, from 0.
pub(crate) type AccountIndex = usize;

/// What an `account` line says.
pub(crate) struct AccountDeclaration {
    pub(crate) name: String,
    pub(crate) balance: Amount,
}

/// The declared accounts, and the genesis that funds them.
pub(crate) struct ScenarioAccounts {
    declarations: Vec<AccountDeclaration>,
    keys: Vec<Key>,
    genesis: Genesis,
}

impl ScenarioAccounts {
    pub(crate) fn new(declarations: Vec<AccountDeclaration>) -> Result<Self, GenesisError> {
        let keys: Vec<Key> = declarations.iter().map(|account| Key::named(&account.name)).collect();
        let addresses = keys.iter().map(Key::address);
        let balances = declarations.iter().map(|account| account.balance);
        let genesis = Genesis::new(Hash([0; 32]), addresses.zip(balances))?;
        Ok(Self { declarations, keys, genesis })
    }

    /// For a table of names and base units that is written in the source.
    ///
    /// # Panics
    ///
    /// If a name is repeated, or the balances add up to more than an amount holds.
    #[expect(clippy::expect_used, reason = "the tables are constants, which no input changes")]
    pub(crate) fn from_table(table: &'static [(&str, u64)]) -> Self {
        let declarations = table
            .iter()
            .map(|&(name, units)| AccountDeclaration { name: name.into(), balance: Amount(units) })
            .collect();
        Self::new(declarations).expect("a built-in table of accounts makes a valid genesis")
    }

    pub(crate) fn declarations(&self) -> &[AccountDeclaration] {
        &self.declarations
    }

    pub(crate) fn starting_balances(&self) -> impl Iterator<Item = Amount> {
        self.declarations.iter().map(|account| account.balance)
    }

    pub(crate) fn genesis(&self) -> &Genesis {
        &self.genesis
    }

    pub(crate) fn count(&self) -> usize {
        self.declarations.len()
    }

    pub(crate) fn name(&self, account: AccountIndex) -> &str {
        &self.declarations[account].name
    }

    pub(crate) fn key(&self, account: AccountIndex) -> &Key {
        &self.keys[account]
    }

    pub(crate) fn address(&self, account: AccountIndex) -> Address {
        self.keys[account].address()
    }

    pub(crate) fn index_of(&self, address: Address) -> Option<AccountIndex> {
        self.keys.iter().position(|key| key.address() == address)
    }
}
