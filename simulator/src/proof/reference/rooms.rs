//! The reference model's rules for rooms.

use rps_contract::{Amount, PhaseName, Terms};

use super::ReferenceModel;
use super::checks::{ModelResult, check_room_name, check_terms, refuse_if};
use super::records::ModelRoom;
use crate::scenario::accounts::AccountIndex;

const MAX_FEE_BPS: u32 = 1_000;

impl ReferenceModel {
    pub(super) fn create_room(
        &mut self,
        sender: AccountIndex,
        name: &str,
        terms: Terms,
    ) -> ModelResult {
        check_terms(&terms, MAX_FEE_BPS)?;
        check_room_name(name)?;
        self.rooms.push(ModelRoom { owner: sender, terms, is_open: true, last_offer: None });
        Ok(())
    }

    pub(super) fn update_room(
        &mut self,
        sender: AccountIndex,
        room_index: usize,
        terms: Terms,
    ) -> ModelResult {
        let room = &mut self.rooms[room_index];
        check_may_change(room, sender)?;
        check_terms(&terms, MAX_FEE_BPS)?;
        room.terms = terms;
        room.last_offer = None;
        Ok(())
    }

    pub(super) fn close_room(&mut self, sender: AccountIndex, room_index: usize) -> ModelResult {
        let room = &mut self.rooms[room_index];
        check_may_change(room, sender)?;
        room.is_open = false;
        room.last_offer = None;
        Ok(())
    }

    /// Joins the room's offer if it is still open, and otherwise makes a new one.
    pub(super) fn enter_room(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        room_index: usize,
        expected_bet: Option<Amount>,
    ) -> ModelResult {
        let ModelRoom { owner, terms, is_open, last_offer } = self.rooms[room_index];
        refuse_if(!is_open, "room_closed")?;
        refuse_if(expected_bet.is_some_and(|bet| bet != terms.bet), "terms_mismatch")?;
        if let Some(game_index) = last_offer {
            let game = &self.games[game_index];
            if game.phase == PhaseName::Waiting && !game.is_past_deadline(now_ms) {
                return self.join(now_ms, sender, game_index, None);
            }
        }
        self.open_offer(now_ms, sender, terms, None, Some(owner))?;
        self.rooms[room_index].last_offer = Some(self.games.len() - 1);
        Ok(())
    }
}

fn check_may_change(room: &ModelRoom, sender: AccountIndex) -> ModelResult {
    refuse_if(room.owner != sender, "not_owner")?;
    refuse_if(!room.is_open, "room_closed")
}
