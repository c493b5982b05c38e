//! What every account holds at one moment.

use std::convert::Infallible;
use std::sync::Arc;

use revm::Database;
use revm::bytecode::Bytecode;
use revm::bytecode::opcode::{PUSH0, REVERT, STOP};
use revm::primitives::{Address, B256, Bytes, HashMap, U256, keccak256};
use revm::state::{AccountInfo, EvmState};

use super::accounts::{ADAPTER, DRIVER, SENDERS, STARTING_ETHER};
use crate::solidity::WEI_PER_ETHER;

/// The first block's time and number. After it there is a block each second.
pub(crate) const START_TIME: u64 = 1_800_000_000;
pub(crate) const START_BLOCK: u64 = 1_000_000;

/// A copy is cheap: it shares what was there when the state was last [frozen](Self::frozen), and
/// shares the rest until one of the two changes.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    frozen: Arc<Layer>,
    changes: Arc<Layer>,
    elapsed_seconds: u64,
}

#[derive(Clone, Debug, Default)]
struct Layer {
    accounts: HashMap<Address, AccountInfo>,
    storage: HashMap<(Address, U256), U256>,
    /// Which of the build's programs each contract runs.
    programs: HashMap<Address, usize>,
}

impl State {
    pub(super) fn with_funded_accounts() -> Self {
        let balance = U256::from(STARTING_ETHER) * U256::from(WEI_PER_ETHER);
        let mut layer = Layer::default();
        for address in SENDERS.map(|(address, _)| address).into_iter().chain([DRIVER]) {
            layer.accounts.insert(address, AccountInfo::from_balance(balance));
        }
        Self { frozen: Arc::new(layer), ..Self::default() }
    }

    /// The same state, with nothing left that a change would have to copy.
    pub(crate) fn frozen(&self) -> Self {
        let mut frozen = Layer::clone(&self.frozen);
        let changes = Layer::clone(&self.changes);
        frozen.accounts.extend(changes.accounts);
        frozen.storage.extend(changes.storage);
        frozen.programs.extend(changes.programs);
        Self { frozen: Arc::new(frozen), changes: Arc::default(), ..*self }
    }

    /// Roughly the memory that it does not share.
    pub(crate) fn own_bytes(&self) -> usize {
        let account_bytes = size_of::<(Address, AccountInfo)>();
        let slot_bytes = size_of::<((Address, U256), U256)>();
        self.changes.accounts.capacity() * account_bytes
            + self.changes.storage.capacity() * slot_bytes
    }

    pub(crate) fn after_wait(&self, seconds: u64) -> Self {
        Self { elapsed_seconds: self.elapsed_seconds.saturating_add(seconds), ..self.clone() }
    }

    pub(crate) fn timestamp(&self) -> u64 {
        START_TIME.saturating_add(self.elapsed_seconds)
    }

    pub(crate) fn block_number(&self) -> u64 {
        START_BLOCK.saturating_add(self.elapsed_seconds)
    }

    fn account(&self, address: Address) -> Option<&AccountInfo> {
        self.changes.accounts.get(&address).or_else(|| self.frozen.accounts.get(&address))
    }

    pub(crate) fn balance(&self, address: Address) -> U256 {
        self.account(address).map_or(U256::ZERO, |account| account.balance)
    }

    pub(crate) fn code_size(&self, address: Address) -> usize {
        self.account(address).and_then(|account| account.code.as_ref()).map_or(0, Bytecode::len)
    }

    /// The index of the program at this address.
    pub(crate) fn program_at(&self, address: Address) -> Option<usize> {
        self.changes.programs.get(&address).or_else(|| self.frozen.programs.get(&address)).copied()
    }

    /// The index of each program that is deployed.
    pub(crate) fn deployed_programs(&self) -> impl Iterator<Item = usize> {
        self.frozen.programs.values().chain(self.changes.programs.values()).copied()
    }

    pub(crate) fn with_code(&self, address: Address, code: Bytes) -> Self {
        let account = self.account(address).cloned().unwrap_or_default();
        let account = account.with_code(Bytecode::new_legacy(code));
        let mut state = self.clone();
        Arc::make_mut(&mut state.changes).accounts.insert(address, account);
        state
    }

    /// From now on, this player's account reverts whenever it is paid.
    pub(crate) fn rejecting_payments(&self, player: Address) -> Self {
        self.with_code(player, [PUSH0, PUSH0, REVERT].into())
    }

    /// From now on, this player's account takes a payment, and does nothing else.
    pub(crate) fn accepting_payments(&self, player: Address) -> Self {
        self.with_code(player, [STOP].into())
    }

    /// Takes over what a transaction has written. Returns whether it changed anything outside the
    /// adapter.
    pub(super) fn apply(
        &mut self,
        written: EvmState,
        created: &[(Address, Option<usize>)],
    ) -> bool {
        let mut has_effect = false;
        for (address, account) in written {
            if address == DRIVER || !account.is_touched() {
                continue;
            }
            let mut is_changed = false;
            for (&slot, value) in account.changed_storage_slots() {
                Arc::make_mut(&mut self.changes)
                    .storage
                    .insert((address, slot), value.present_value);
                is_changed = true;
            }
            let info =
                if account.is_selfdestructed() { AccountInfo::default() } else { account.info };
            if self.account(address).map_or(!info.is_empty(), |before| *before != info) {
                Arc::make_mut(&mut self.changes).accounts.insert(address, info);
                is_changed = true;
            }
            has_effect |= is_changed && address != ADAPTER;
        }
        for &(address, program) in created {
            if let Some(index) = program {
                Arc::make_mut(&mut self.changes).programs.insert(address, index);
            }
        }
        has_effect
    }
}

impl Database for State {
    type Error = Infallible;

    fn basic(&mut self, address: Address) -> Result<Option<AccountInfo>, Infallible> {
        Ok(self.account(address).cloned())
    }

    /// An account always comes with its code, so this is asked only for the empty code.
    fn code_by_hash(&mut self, _: B256) -> Result<Bytecode, Infallible> {
        Ok(Bytecode::default())
    }

    fn storage(&mut self, address: Address, slot: U256) -> Result<U256, Infallible> {
        let key = (address, slot);
        let value = self.changes.storage.get(&key).or_else(|| self.frozen.storage.get(&key));
        Ok(value.copied().unwrap_or_default())
    }

    fn block_hash(&mut self, number: u64) -> Result<B256, Infallible> {
        // Foundry's, so that an exported test has the same.
        Ok(keccak256(number.to_string()))
    }
}
