//! Writing how a test reads a player's coins. It does not have the adapter's `balanceOf`, so the
//! sum that gives the same is found from what that function reads.

use revm::primitives::U256;
use rps_simulator::target::Account;

use super::calls::CallWriter;
use crate::chain::accounts::{ALICE, address_of};
use crate::chain::{SentCall, State};
use crate::{Adapter, Error};

/// Every subset of the terms is tried.
const MAX_TERMS: usize = 10;

/// An expression in `player` that gives the adapter's balances in all these states.
pub(super) fn expression(
    adapter: &mut Adapter,
    writer: &mut CallWriter<'_>,
    states: &[&State],
) -> Result<String, Error> {
    let start = adapter.start.clone();
    let mut samples = Vec::new();
    for &state in [&start].iter().chain(states) {
        for account in Account::ALL {
            let (balance, reads) = adapter.balance(state, account)?;
            let terms = [state.balance(address_of(account))]
                .into_iter()
                .chain(reads.iter().map(first_word));
            samples.push((balance, terms.collect::<Vec<U256>>()));
        }
    }

    let (_, reads) = adapter.balance(states.last().unwrap_or(&&start), Account::Alice)?;
    writer.player = Some(ALICE);
    let mut terms = vec!["player.balance".to_owned()];
    terms.extend(reads.iter().map(|read| format!("read({})", writer.target_and_data(read, None))));
    writer.player = None;

    // A term that is zero throughout may not be so once the fault is fixed, so more are better.
    let has = |subset: u32, index: usize| index < MAX_TERMS && subset & (1 << index) != 0;
    let gives_every_balance = |&subset: &u32| {
        samples.iter().all(|(balance, values)| {
            let chosen = values.iter().enumerate().filter(|(index, _)| has(subset, *index));
            chosen.fold(U256::ZERO, |sum, (_, value)| sum.saturating_add(*value)) == *balance
        })
    };
    let subset = (1..1 << terms.len().min(MAX_TERMS)).rev().find(gives_every_balance).ok_or_else(|| {
        Error("the adapter's `balanceOf` is not a sum of a player's ether and of getters that return one number".into())
    })?;
    let chosen = terms.into_iter().enumerate().filter(|(index, _)| has(subset, *index));
    Ok(chosen.map(|(_, term)| term).collect::<Vec<_>>().join(" + "))
}

fn first_word(read: &SentCall) -> U256 {
    let output = read.result.as_ref().ok().and_then(|output| output.first_chunk::<32>());
    output.map_or(U256::ZERO, |word| U256::from_be_bytes(*word))
}
