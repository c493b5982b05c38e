//! The rules, written a second time to judge the contract by. It shares only plain data with it.
//!
//! Everything is done another way on purpose: flat records, wide integers, a table of who beats
//! whom, and bound commitments as symbols that are never hashed.

use rps_contract::{Hash, Outcome, PhaseName, Terms};

use crate::scenario::step::{Actor, Intent, Opening, Seal};

/// Rock, paper, scissors, Spock and lizard, each with the two that it defeats.
const DEFEATS: [[u8; 2]; 5] = [[2, 4], [0, 3], [1, 4], [0, 2], [1, 3]];

type Verdict = Result<(), &'static str>;

fn refuse_if(broken: bool, code: &'static str) -> Verdict {
    if broken { Err(code) } else { Ok(()) }
}

#[derive(Clone, PartialEq)]
pub(super) struct Reference {
    pub(super) balances: Vec<u128>,
    pub(super) games: Vec<ModelGame>,
    pub(super) rooms: Vec<ModelRoom>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Sealed {
    Bound { by: Actor, round: u16, gesture: u8 },
    Portable(Hash),
}

#[derive(Clone, PartialEq)]
pub(super) struct ModelGame {
    pub(super) terms: Terms,
    pub(super) players: Vec<Actor>,
    pub(super) invited: Option<Actor>,
    landlord: Option<Actor>,
    pub(super) phase: PhaseName,
    pub(super) deadline: Option<u64>,
    pub(super) round: u16,
    pub(super) score: [u32; 2],
    pub(super) sealed: [Option<Sealed>; 2],
    pub(super) shown: [Option<u8>; 2],
    /// Each seat's last commitment of any kind, and its last own bound one, in any round.
    last_sealed: [Option<Sealed>; 2],
    last_own: [Option<Sealed>; 2],
    pub(super) outcome: Option<Outcome>,
    pub(super) winner: Option<Actor>,
    pub(super) held: u128,
}

#[derive(Clone, PartialEq)]
pub(super) struct ModelRoom {
    pub(super) owner: Actor,
    terms: Terms,
    open: bool,
    queue: Option<usize>,
}

impl ModelGame {
    fn seat(&self, who: Actor) -> Option<usize> {
        self.players.iter().position(|&player| player == who)
    }

    fn late(&self, now: u64) -> bool {
        self.deadline.is_some_and(|deadline| deadline < now)
    }

    fn enter_phase(&mut self, phase: PhaseName, deadline: u64) {
        (self.phase, self.deadline) = (phase, Some(deadline));
    }
}

impl Reference {
    /// Does what the rules say. Each branch refuses before it changes anything.
    pub(super) fn act(&mut self, now: u64, who: Actor, intent: &Intent) -> Verdict {
        let game = |id: u64| index(id, self.games.len()).ok_or("no_such_game");
        let room = |id: u64| index(id, self.rooms.len()).ok_or("no_such_room");
        match *intent {
            Intent::Transfer { to, amount } => {
                refuse_if(amount.0 == 0, "zero_amount")?;
                self.charge(who, amount.0.into())?;
                self.balances[to] += u128::from(amount.0);
                Ok(())
            }
            Intent::Create { terms, opponent } => {
                judge_terms(&terms, 0)?;
                refuse_if(opponent == Some(who), "self_play")?;
                self.open(now, who, terms, opponent, None)
            }
            Intent::Join { game: id, saw } => {
                self.join(now, who, game(id.0)?, saw.map(|bet| bet.0))
            }
            Intent::Commit { game: id, seal, round } => {
                self.commit(now, who, game(id.0)?, seal, round)
            }
            Intent::Reveal { game: id, ref opening } => self.reveal(now, who, game(id.0)?, opening),
            Intent::Claim { game: id } => self.claim(now, game(id.0)?),
            Intent::Cancel { game: id } => self.cancel(who, game(id.0)?),
            Intent::CreateRoom { ref name, terms } => {
                judge_terms(&terms, 1_000)?;
                let control = name.chars().any(|c| c < ' ' || ('\x7f'..='\u{9f}').contains(&c));
                refuse_if(name.is_empty() || name.len() > 64 || control, "bad_name")?;
                self.rooms.push(ModelRoom { owner: who, terms, open: true, queue: None });
                Ok(())
            }
            Intent::UpdateRoom { room: id, terms } => {
                self.change_room(who, room(id.0)?, Some(terms))
            }
            Intent::CloseRoom { room: id } => self.change_room(who, room(id.0)?, None),
            Intent::Enter { room: id, saw } => {
                self.enter(now, who, room(id.0)?, saw.map(|bet| bet.0))
            }
        }
    }

    fn charge(&mut self, who: Actor, cost: u128) -> Verdict {
        refuse_if(self.balances[who] < cost, "insufficient_funds")?;
        self.balances[who] -= cost;
        Ok(())
    }

    fn open(
        &mut self,
        now: u64,
        who: Actor,
        terms: Terms,
        invited: Option<Actor>,
        landlord: Option<Actor>,
    ) -> Verdict {
        self.charge(who, seat_price(&terms))?;
        self.games.push(ModelGame {
            terms,
            players: vec![who],
            invited,
            landlord,
            phase: PhaseName::Waiting,
            deadline: terms.join_timeout_ms.map(|timeout| now + timeout),
            round: 1,
            score: [0, 0],
            sealed: [None; 2],
            shown: [None; 2],
            last_sealed: [None; 2],
            last_own: [None; 2],
            outcome: None,
            winner: None,
            held: seat_price(&terms),
        });
        Ok(())
    }

    fn join(&mut self, now: u64, who: Actor, id: usize, saw: Option<u64>) -> Verdict {
        let game = &self.games[id];
        refuse_if(game.phase != PhaseName::Waiting, "wrong_phase")?;
        refuse_if(game.late(now), "deadline_passed")?;
        refuse_if(game.players[0] == who, "self_play")?;
        refuse_if(game.invited.is_some_and(|invited| invited != who), "not_invited")?;
        refuse_if(saw.is_some_and(|bet| bet != game.terms.bet.0), "terms_mismatch")?;
        self.charge(who, seat_price(&game.terms))?;
        let game = &mut self.games[id];
        game.players.push(who);
        game.held *= 2;
        game.enter_phase(PhaseName::Commit, now + game.terms.commit_timeout_ms);
        Ok(())
    }

    fn commit(
        &mut self,
        now: u64,
        who: Actor,
        id: usize,
        seal: Seal,
        round: Option<u16>,
    ) -> Verdict {
        let game = &mut self.games[id];
        let seat = game.seat(who).ok_or("not_a_player")?;
        let other_round = round.is_some_and(|round| round != game.round);
        refuse_if(game.phase != PhaseName::Commit || other_round, "wrong_phase")?;
        refuse_if(game.late(now), "deadline_passed")?;
        refuse_if(game.sealed[seat].is_some(), "already_committed")?;
        let sealed = match seal {
            Seal::Bound(code) => {
                Some(Sealed::Bound { by: who, round: game.round, gesture: code.0 })
            }
            Seal::Portable(digest) => Some(Sealed::Portable(digest)),
            Seal::CopyOf(other) => game.seat(other).and_then(|seat| game.last_sealed[seat]),
        };
        let portable = matches!(sealed, Some(Sealed::Portable(_)));
        refuse_if(portable && game.sealed[1 - seat] == sealed, "duplicate_commitment")?;
        (game.sealed[seat], game.last_sealed[seat]) = (sealed, sealed);
        if matches!(seal, Seal::Bound(_)) {
            game.last_own[seat] = sealed;
        }
        if game.sealed[1 - seat].is_some() {
            game.enter_phase(PhaseName::Reveal, now + game.terms.reveal_timeout_ms);
        }
        Ok(())
    }

    fn reveal(&mut self, now: u64, who: Actor, id: usize, opening: &Opening) -> Verdict {
        let game = &mut self.games[id];
        let seat = game.seat(who).ok_or("not_a_player")?;
        refuse_if(game.phase != PhaseName::Reveal, "wrong_phase")?;
        refuse_if(game.late(now), "deadline_passed")?;
        refuse_if(game.shown[seat].is_some(), "already_revealed")?;
        let (gesture, opens) = match opening {
            Opening::Of(owner) => match game.seat(*owner).and_then(|seat| game.last_own[seat]) {
                Some(secret @ Sealed::Bound { by, round, gesture }) => {
                    (gesture, game.sealed[seat] == Some(secret) && by == who && round == game.round)
                }
                _ => (0, false),
            },
            Opening::Given(code, salt) => {
                let as_bytes = || Hash::of(&[&[code.0], &salt.0]);
                let as_text = || {
                    Hash::of(&[&[b'0'.wrapping_add(code.0)], const_hex::encode(&salt.0).as_bytes()])
                };
                let opens = |digest| digest == as_bytes() || digest == as_text();
                (
                    code.0,
                    matches!(game.sealed[seat], Some(Sealed::Portable(digest)) if opens(digest)),
                )
            }
        };
        refuse_if(u32::from(gesture) >= game.terms.gestures, "bad_move")?;
        refuse_if(!opens, "commitment_mismatch")?;
        game.shown[seat] = Some(gesture);
        if let [Some(one), Some(two)] = game.shown {
            self.score_round(now, id, one, two);
        }
        Ok(())
    }

    fn score_round(&mut self, now: u64, id: usize, one: u8, two: u8) {
        let game = &mut self.games[id];
        game.score[0] += u32::from(DEFEATS[usize::from(one)].contains(&two));
        game.score[1] += u32::from(DEFEATS[usize::from(two)].contains(&one));
        let left = game.terms.rounds - u32::from(game.round);
        let has_won = |seat: &usize| {
            let (mine, theirs) = (game.score[*seat], game.score[1 - seat]);
            mine == game.terms.wins || mine > theirs + left
        };
        match (0..2).find(has_won) {
            Some(seat) => self.finish(id, Outcome::Won, Some(seat)),
            None if left == 0 => self.finish(id, Outcome::Draw, None),
            None => {
                (game.round, game.sealed, game.shown) = (game.round + 1, [None; 2], [None; 2]);
                game.enter_phase(PhaseName::Commit, now + game.terms.commit_timeout_ms);
            }
        }
    }

    fn claim(&mut self, now: u64, id: usize) -> Verdict {
        let game = &self.games[id];
        refuse_if(game.deadline.is_none(), "wrong_phase")?;
        refuse_if(!game.late(now), "deadline_not_reached")?;
        let acted = match game.phase {
            PhaseName::Reveal => game.shown.iter().position(Option::is_some),
            _ => game.sealed.iter().position(Option::is_some),
        };
        let outcome = match acted {
            Some(_) => Outcome::Forfeit,
            None if game.players.len() == 1 => Outcome::Cancelled,
            None => Outcome::Abandoned,
        };
        self.finish(id, outcome, acted);
        Ok(())
    }

    fn cancel(&mut self, who: Actor, id: usize) -> Verdict {
        refuse_if(self.games[id].players[0] != who, "not_creator")?;
        refuse_if(self.games[id].phase != PhaseName::Waiting, "wrong_phase")?;
        self.finish(id, Outcome::Cancelled, None);
        Ok(())
    }

    /// Refunds everyone, then moves what the loser lost.
    fn finish(&mut self, id: usize, outcome: Outcome, winning_seat: Option<usize>) {
        let game = &mut self.games[id];
        game.players.iter().for_each(|&player| self.balances[player] += seat_price(&game.terms));
        game.winner = winning_seat.map(|seat| game.players[seat]);
        (game.phase, game.deadline, game.outcome, game.held) =
            (PhaseName::Complete, None, Some(outcome), 0);
        let Some(seat) = winning_seat else { return };
        let bet = u128::from(game.terms.bet.0);
        let lost = if outcome == Outcome::Forfeit { seat_price(&game.terms) } else { bet };
        let fee = bet * u128::from(game.terms.fee_bps) / 5_000;
        self.balances[game.players[1 - seat]] -= lost;
        self.balances[game.players[seat]] += lost - fee;
        game.landlord.into_iter().for_each(|landlord| self.balances[landlord] += fee);
    }

    /// Gives the room new terms, or closes it.
    fn change_room(&mut self, who: Actor, id: usize, terms: Option<Terms>) -> Verdict {
        let room = &mut self.rooms[id];
        refuse_if(room.owner != who, "not_owner")?;
        refuse_if(!room.open, "room_closed")?;
        terms.iter().try_for_each(|terms| judge_terms(terms, 1_000))?;
        (room.terms, room.open, room.queue) = (terms.unwrap_or(room.terms), terms.is_some(), None);
        Ok(())
    }

    fn enter(&mut self, now: u64, who: Actor, id: usize, saw: Option<u64>) -> Verdict {
        let ModelRoom { owner, terms, open, queue } = self.rooms[id];
        refuse_if(!open, "room_closed")?;
        refuse_if(saw.is_some_and(|bet| bet != terms.bet.0), "terms_mismatch")?;
        let stands = |game: &ModelGame| game.phase == PhaseName::Waiting && !game.late(now);
        if let Some(waiting) = queue.filter(|&waiting| stands(&self.games[waiting])) {
            return self.join(now, who, waiting, None);
        }
        self.open(now, who, terms, None, Some(owner))?;
        self.rooms[id].queue = Some(self.games.len() - 1);
        Ok(())
    }
}

fn index(id: u64, count: usize) -> Option<usize> {
    (id >= 1 && id <= count as u64).then(|| id as usize - 1)
}

fn seat_price(terms: &Terms) -> u128 {
    u128::from(terms.bet.0) + u128::from(terms.bond.0)
}

fn judge_terms(terms: &Terms, highest_fee: u32) -> Verdict {
    refuse_if(terms.bet.0 == 0, "zero_amount")?;
    let timeouts =
        [Some(terms.commit_timeout_ms), Some(terms.reveal_timeout_ms), terms.join_timeout_ms];
    let odd_timeout =
        |ms: u64| ms / 1_000 < 10 || ms / 1_000 > 7 * 24 * 3_600 || ms / 1_000 * 1_000 != ms;
    let broken = terms.wins == 0
        || terms.wins > terms.rounds
        || terms.rounds > 1_000
        || (terms.gestures != 3 && terms.gestures != 5)
        || terms.fee_bps > highest_fee
        || timeouts.into_iter().flatten().any(odd_timeout);
    refuse_if(broken, "bad_terms")
}
