//! The only three ways that coins move: between accounts, into escrow, and out of it.

use super::draft::{Draft, require};
use super::{ExecuteError::Corrupt, Step};
use crate::{Address, Amount, Event, GameId, Reason, Refusal, Store, Terms};

impl<S: Store> Draft<'_, S> {
    pub(super) fn transfer(&mut self, to: Address, amount: Amount) -> Step<S> {
        require(amount != Amount::ZERO, Refusal::ZeroAmount)?;
        self.debit_sender(Some(amount))?;
        self.credit(to, amount)?;
        self.events.push(Event::Transferred { from: self.sender, to, amount });
        Ok(())
    }

    /// Moves the sender's bet and bond into escrow.
    pub(super) fn stake(&mut self, game: GameId, terms: &Terms) -> Step<S> {
        let stake = self.debit_sender(terms.stake())?;
        let totals = self.totals()?;
        totals.escrow = totals.escrow.checked_add(stake).ok_or(Corrupt)?;
        let Terms { bet, bond, .. } = *terms;
        self.events.push(Event::Staked { game, player: self.sender, bet, bond });
        Ok(())
    }

    /// Moves `amount` out of escrow.
    pub(super) fn pay(
        &mut self,
        game: GameId,
        to: Address,
        amount: Amount,
        reason: Reason,
    ) -> Step<S> {
        if amount == Amount::ZERO {
            return Ok(());
        }
        let totals = self.totals()?;
        totals.escrow = totals.escrow.checked_sub(amount).ok_or(Corrupt)?;
        self.credit(to, amount)?;
        self.events.push(Event::Paid { game, to, amount, reason });
        Ok(())
    }

    /// `needed` is `None` for a cost that overflows, which nobody can pay.
    fn debit_sender(&mut self, needed: Option<Amount>) -> Step<S, Amount> {
        let account = self.account(self.sender)?;
        let held = account.balance;
        let left = needed.and_then(|needed| held.checked_sub(needed));
        let (paid, left) = needed.zip(left).ok_or(Refusal::InsufficientFunds { needed, held })?;
        account.balance = left;
        Ok(paid)
    }

    fn credit(&mut self, to: Address, amount: Amount) -> Step<S> {
        let account = self.account(to)?;
        account.balance = account.balance.checked_add(amount).ok_or(Corrupt)?;
        Ok(())
    }
}
