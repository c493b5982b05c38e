//! The changes of one action while it runs, and the reads and checks that actions share.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Context, Effects, ExecuteError, Step};
use crate::{
    Account, Address, Event, Game, GameId, PhaseName, Refusal, Seat, Store, Totals, Write,
};

pub(super) struct Draft<'a, S> {
    pub(super) store: &'a S,
    pub(super) context: Context,
    pub(super) sender: Address,
    accounts: Vec<(Address, Account)>,
    totals: Option<Totals>,
    pub(super) writes: Vec<Write>,
    pub(super) events: Vec<Event>,
}

impl<'a, S: Store> Draft<'a, S> {
    pub(super) fn new(store: &'a S, context: Context, sender: Address) -> Self {
        let (accounts, writes, events) = Default::default();
        Self { store, context, sender, accounts, totals: None, writes, events }
    }

    /// Uses up the sender's nonce, and gives up the changes.
    pub(super) fn finish(mut self) -> Step<S, Effects> {
        let nonce = &mut self.account(self.sender)?.nonce;
        count(nonce)?;
        let accounts = self.accounts.into_iter();
        self.writes.extend(accounts.map(|(address, account)| Write::Account(address, account)));
        self.writes.extend(self.totals.map(Write::Totals));
        Ok(Effects { writes: self.writes, events: self.events })
    }

    /// One copy for each address, because a fee and winnings can go to the same account.
    pub(super) fn account(&mut self, address: Address) -> Step<S, &mut Account> {
        let known = self.accounts.iter().position(|(known, _)| *known == address);
        let index = known.unwrap_or(self.accounts.len());
        if known.is_none() {
            let account = self.store.account(&address).map_err(ExecuteError::Store)?;
            self.accounts.push((address, account));
        }
        Ok(&mut self.accounts[index].1)
    }

    pub(super) fn totals(&mut self) -> Step<S, &mut Totals> {
        let totals = self.totals.map_or_else(|| self.store.totals(), Ok);
        Ok(self.totals.insert(totals.map_err(ExecuteError::Store)?))
    }

    pub(super) fn game(&self, id: GameId) -> Step<S, Game> {
        let game = self.store.game(id).map_err(ExecuteError::Store)?;
        Ok(game.ok_or(Refusal::NoSuchGame { game: id })?)
    }

    pub(super) fn put_game(&mut self, id: GameId, game: Game) {
        self.writes.push(Write::Game(id, Box::new(game)));
    }

    pub(super) fn seat(&self, id: GameId, game: &Game) -> Result<Seat, Refusal> {
        game.seat_of(&self.sender).ok_or(Refusal::NotAPlayer { game: id })
    }

    pub(super) fn deadline_in(&self, timeout_ms: u64) -> u64 {
        self.context.now_ms.saturating_add(timeout_ms)
    }

    pub(super) fn check_in_time(&self, deadline_ms: u64) -> Result<(), Refusal> {
        let now_ms = self.context.now_ms;
        require(now_ms <= deadline_ms, Refusal::DeadlinePassed { deadline_ms, now_ms })
    }
}

pub(super) fn require(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
}

pub(super) fn wrong_phase(id: GameId, game: &Game) -> Refusal {
    let phase = game.phase.name();
    let play = game.phase.play().filter(|_| phase != PhaseName::Complete);
    Refusal::WrongPhase { game: id, phase, round: play.map(|play| play.round) }
}

/// Adds one to `counter`, and returns its new value.
pub(super) fn count<E>(counter: &mut u64) -> Result<u64, ExecuteError<E>> {
    *counter = counter.checked_add(1).ok_or(ExecuteError::Corrupt)?;
    Ok(*counter)
}
