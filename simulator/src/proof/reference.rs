//! The reference model: the rules written a second time, to compare the contract with.
//!
//! It must share only plain data with the contract, and no logic. Everything is done another way on
//! purpose: flat records, wide integers, a table of which gesture defeats which, and bound
//! commitments as symbols that are never hashed.
//!
//! This file has the model's state, and dispatches each action. The rules for games are in
//! `games.rs`, and those for rooms in `rooms.rs`. `records.rs` has what is stored of both, and
//! `checks.rs` validates terms and names.

mod checks;
mod games;
mod records;
mod rooms;

use rps_contract::{Amount, GameId, RoomId};

use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::Intent;
use checks::{ModelResult, refuse_if};
use records::ModelRoom;
pub(super) use records::{ModelCommitment, ModelGame};

#[derive(Clone, PartialEq)]
pub(super) struct ReferenceModel {
    /// In base units, by account index.
    pub(super) balances: Vec<u128>,
    /// Game 1 is at index 0.
    pub(super) games: Vec<ModelGame>,
    /// Room 1 is at index 0.
    pub(super) rooms: Vec<ModelRoom>,
}

impl ReferenceModel {
    pub(super) fn new(balances: impl Iterator<Item = Amount>) -> Self {
        Self {
            balances: balances.map(|balance| u128::from(balance.0)).collect(),
            games: Vec::new(),
            rooms: Vec::new(),
        }
    }

    pub(super) fn game(&self, id: GameId) -> Option<&ModelGame> {
        let index = self.game_index(id).ok()?;
        Some(&self.games[index])
    }

    /// Every game, the oldest first.
    pub(super) fn games_with_ids(&self) -> impl Iterator<Item = (GameId, &ModelGame)> {
        (1..).map(GameId).zip(&self.games)
    }

    /// Applies an action, or returns the code of its refusal. Every rule makes all its checks
    /// before it changes anything.
    pub(super) fn act(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        intent: &Intent,
    ) -> ModelResult {
        match *intent {
            Intent::Transfer { to, amount } => self.transfer(sender, to, amount),
            Intent::Create { terms, opponent } => self.create(now_ms, sender, terms, opponent),
            Intent::Join { game, expected_bet } => {
                self.join(now_ms, sender, self.game_index(game)?, expected_bet)
            }
            Intent::Commit { game, source, round } => {
                self.commit(now_ms, sender, self.game_index(game)?, source, round)
            }
            Intent::Reveal { game, ref source } => {
                self.reveal(now_ms, sender, self.game_index(game)?, source)
            }
            Intent::Claim { game } => self.claim(now_ms, self.game_index(game)?),
            Intent::Cancel { game } => self.cancel(sender, self.game_index(game)?),
            Intent::CreateRoom { ref name, terms } => self.create_room(sender, name, terms),
            Intent::UpdateRoom { room, terms } => {
                self.update_room(sender, self.room_index(room)?, terms)
            }
            Intent::CloseRoom { room } => self.close_room(sender, self.room_index(room)?),
            Intent::Enter { room, expected_bet } => {
                self.enter_room(now_ms, sender, self.room_index(room)?, expected_bet)
            }
        }
    }

    fn transfer(&mut self, sender: AccountIndex, to: AccountIndex, amount: Amount) -> ModelResult {
        let units = u128::from(amount.0);
        refuse_if(units == 0, "zero_amount")?;
        self.debit(sender, units)?;
        self.balances[to] += units;
        Ok(())
    }

    fn debit(&mut self, account: AccountIndex, units: u128) -> ModelResult {
        refuse_if(self.balances[account] < units, "insufficient_funds")?;
        self.balances[account] -= units;
        Ok(())
    }

    fn game_index(&self, id: GameId) -> ModelResult<usize> {
        index_of_id(id.0, self.games.len()).ok_or("no_such_game")
    }

    fn room_index(&self, id: RoomId) -> ModelResult<usize> {
        index_of_id(id.0, self.rooms.len()).ok_or("no_such_room")
    }
}

/// Ids count from 1.
fn index_of_id(id: u64, count: usize) -> Option<usize> {
    if id == 0 || id > count as u64 {
        return None;
    }
    Some(id as usize - 1)
}
