//! The reference model's rules for games, from the offer to the payout.

use rps_contract::{Amount, Hash, Outcome, PhaseName, Salt, Terms};

use super::ReferenceModel;
use super::checks::{ModelResult, check_terms, refuse_if};
use super::records::{ModelCommitment, ModelGame, stake_per_player};
use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::{CommitSource, RevealSource};

/// For rock, paper, scissors, Spock and lizard, the two gestures that each defeats.
const DEFEATS: [[u8; 2]; 5] = [[2, 4], [0, 3], [1, 4], [0, 2], [1, 3]];

impl ReferenceModel {
    pub(super) fn create(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        terms: Terms,
        opponent: Option<AccountIndex>,
    ) -> ModelResult {
        // Only a room may charge a fee.
        check_terms(&terms, 0)?;
        refuse_if(opponent == Some(sender), "self_play")?;
        self.open_offer(now_ms, sender, terms, opponent, None)
    }

    pub(super) fn open_offer(
        &mut self,
        now_ms: u64,
        creator: AccountIndex,
        terms: Terms,
        invited: Option<AccountIndex>,
        room_owner: Option<AccountIndex>,
    ) -> ModelResult {
        self.debit(creator, stake_per_player(&terms))?;
        self.games.push(ModelGame::offer(now_ms, creator, terms, invited, room_owner));
        Ok(())
    }

    pub(super) fn join(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        game_index: usize,
        expected_bet: Option<Amount>,
    ) -> ModelResult {
        let game = &self.games[game_index];
        refuse_if(game.phase != PhaseName::Waiting, "wrong_phase")?;
        refuse_if(game.is_past_deadline(now_ms), "deadline_passed")?;
        refuse_if(game.players[0] == sender, "self_play")?;
        refuse_if(game.invited.is_some_and(|invited| invited != sender), "not_invited")?;
        refuse_if(expected_bet.is_some_and(|bet| bet != game.terms.bet), "terms_mismatch")?;
        self.debit(sender, stake_per_player(&game.terms))?;
        let game = &mut self.games[game_index];
        game.players.push(sender);
        game.escrow *= 2;
        game.start_commit_phase(now_ms);
        Ok(())
    }

    pub(super) fn commit(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        game_index: usize,
        source: CommitSource,
        round: Option<u16>,
    ) -> ModelResult {
        let game = &mut self.games[game_index];
        let seat = game.seat_of(sender).ok_or("not_a_player")?;
        let is_for_another_round = round.is_some_and(|round| round != game.round);
        refuse_if(game.phase != PhaseName::Commit || is_for_another_round, "wrong_phase")?;
        refuse_if(game.is_past_deadline(now_ms), "deadline_passed")?;
        refuse_if(game.commitments[seat].is_some(), "already_committed")?;
        let commitment = match source {
            CommitSource::Bound(code) => {
                Some(ModelCommitment::Bound { author: sender, round: game.round, gesture: code.0 })
            }
            CommitSource::Portable(digest) => Some(ModelCommitment::Portable(digest)),
            CommitSource::CopyOf(owner) => {
                game.seat_of(owner).and_then(|owner_seat| game.last_commitments[owner_seat])
            }
        };
        let opponent_commitment = game.commitments[1 - seat];
        let is_portable = matches!(commitment, Some(ModelCommitment::Portable(_)));
        refuse_if(is_portable && commitment == opponent_commitment, "duplicate_commitment")?;
        game.commitments[seat] = commitment;
        game.last_commitments[seat] = commitment;
        if matches!(source, CommitSource::Bound(_)) {
            game.last_own_commitments[seat] = commitment;
        }
        if opponent_commitment.is_some() {
            game.start_reveal_phase(now_ms);
        }
        Ok(())
    }

    pub(super) fn reveal(
        &mut self,
        now_ms: u64,
        sender: AccountIndex,
        game_index: usize,
        source: &RevealSource,
    ) -> ModelResult {
        let game = &mut self.games[game_index];
        let seat = game.seat_of(sender).ok_or("not_a_player")?;
        refuse_if(game.phase != PhaseName::Reveal, "wrong_phase")?;
        refuse_if(game.is_past_deadline(now_ms), "deadline_passed")?;
        refuse_if(game.revealed[seat].is_some(), "already_revealed")?;
        let gesture = match source {
            RevealSource::CommitBy(owner) => reveal_bound(game, seat, *owner)?,
            RevealSource::Explicit(code, salt) => reveal_portable(game, seat, code.0, salt)?,
        };
        game.revealed[seat] = Some(gesture);
        if let [Some(gesture1), Some(gesture2)] = game.revealed {
            self.score_round(now_ms, game_index, gesture1, gesture2);
        }
        Ok(())
    }

    fn score_round(&mut self, now_ms: u64, game_index: usize, gesture1: u8, gesture2: u8) {
        let game = &mut self.games[game_index];
        if defeats(gesture1, gesture2) {
            game.score[0] += 1;
        }
        if defeats(gesture2, gesture1) {
            game.score[1] += 1;
        }
        let rounds_left = game.terms.rounds - u32::from(game.round);
        let winning_seat = (0..2).find(|&seat| {
            let wins = game.score[seat];
            let opponent_wins = game.score[1 - seat];
            wins == game.terms.wins || wins > opponent_wins + rounds_left
        });
        if winning_seat.is_some() {
            self.finish(game_index, Outcome::Won, winning_seat);
        } else if rounds_left == 0 {
            self.finish(game_index, Outcome::Draw, None);
        } else {
            game.round += 1;
            game.commitments = [None; 2];
            game.revealed = [None; 2];
            game.start_commit_phase(now_ms);
        }
    }

    pub(super) fn claim(&mut self, now_ms: u64, game_index: usize) -> ModelResult {
        let game = &self.games[game_index];
        refuse_if(game.deadline_ms.is_none(), "wrong_phase")?;
        refuse_if(!game.is_past_deadline(now_ms), "deadline_not_reached")?;
        let seat_that_acted = match game.phase {
            PhaseName::Reveal => game.revealed.iter().position(Option::is_some),
            _ => game.commitments.iter().position(Option::is_some),
        };
        let outcome = match seat_that_acted {
            Some(_) => Outcome::Forfeit,
            None if game.players.len() == 1 => Outcome::Cancelled,
            None => Outcome::Abandoned,
        };
        self.finish(game_index, outcome, seat_that_acted);
        Ok(())
    }

    pub(super) fn cancel(&mut self, sender: AccountIndex, game_index: usize) -> ModelResult {
        let game = &self.games[game_index];
        refuse_if(game.players[0] != sender, "not_creator")?;
        refuse_if(game.phase != PhaseName::Waiting, "wrong_phase")?;
        self.finish(game_index, Outcome::Cancelled, None);
        Ok(())
    }

    /// Refunds every stake, and then moves the loser's loss to the winner and the room's owner.
    fn finish(&mut self, game_index: usize, outcome: Outcome, winning_seat: Option<usize>) {
        let game = &mut self.games[game_index];
        let stake = stake_per_player(&game.terms);
        for &player in &game.players {
            self.balances[player] += stake;
        }
        game.winner = winning_seat.map(|seat| game.players[seat]);
        game.phase = PhaseName::Complete;
        game.deadline_ms = None;
        game.outcome = Some(outcome);
        game.escrow = 0;

        let Some(seat) = winning_seat else { return };
        let winner = game.players[seat];
        let loser = game.players[1 - seat];
        let bet = u128::from(game.terms.bet.0);
        let loss = if outcome == Outcome::Forfeit { stake } else { bet };
        // The fee is a share of both bets: 2 * bet * fee_bps / 10,000.
        let fee = bet * u128::from(game.terms.fee_bps) / 5_000;
        self.balances[loser] -= loss;
        self.balances[winner] += loss - fee;
        if let Some(room_owner) = game.room_owner {
            self.balances[room_owner] += fee;
        }
    }
}

fn defeats(gesture: u8, other: u8) -> bool {
    DEFEATS[usize::from(gesture)].contains(&other)
}

/// The gesture that `seat` reveals with the move and salt of `owner`'s last bound commitment.
/// That matches only if `seat` holds this commitment, and made it itself, in this round.
fn reveal_bound(game: &ModelGame, seat: usize, owner: AccountIndex) -> ModelResult<u8> {
    let commitment =
        game.seat_of(owner).and_then(|owner_seat| game.last_own_commitments[owner_seat]);
    let Some(ModelCommitment::Bound { author, round, gesture }) = commitment else {
        return Err("commitment_mismatch");
    };
    check_gesture(game, gesture)?;
    let is_match =
        game.commitments[seat] == commitment && author == game.players[seat] && round == game.round;
    refuse_if(!is_match, "commitment_mismatch")?;
    Ok(gesture)
}

/// Returns `gesture` if it and `salt` match the portable commitment of `seat`.
fn reveal_portable(game: &ModelGame, seat: usize, gesture: u8, salt: &Salt) -> ModelResult<u8> {
    check_gesture(game, gesture)?;
    let Some(ModelCommitment::Portable(digest)) = game.commitments[seat] else {
        return Err("commitment_mismatch");
    };
    let is_match = digest == hash_as_bytes(gesture, salt) || digest == hash_as_text(gesture, salt);
    refuse_if(!is_match, "commitment_mismatch")?;
    Ok(gesture)
}

fn check_gesture(game: &ModelGame, gesture: u8) -> ModelResult {
    refuse_if(u32::from(gesture) >= game.terms.gestures, "bad_move")
}

fn hash_as_bytes(gesture: u8, salt: &Salt) -> Hash {
    Hash::of(&[&[gesture], &salt.0])
}

/// Hashes the gesture as a digit, followed by the salt in hex.
fn hash_as_text(gesture: u8, salt: &Salt) -> Hash {
    let digit = b'0'.wrapping_add(gesture);
    Hash::of(&[&[digit], const_hex::encode(&salt.0).as_bytes()])
}
