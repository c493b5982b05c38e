//! Finding how fair play is paid: after how many rounds, through which calls, and with what fee.

use revm::primitives::{Address, U256};
use rps_simulator::target::Shape;

use super::exits::Role;
use super::guesses::{Guesses, Purpose, Situation};
use super::model::{Argument, BySeat, Call, Draft, Gap, Stage};
use super::player::Player;
use super::prober::Prober;
use super::table::{Table, Turn, turns};
use super::{deadlines, exits};
use crate::chain::accounts::{ALICE, BOB, CAROL};

const MAX_ROUNDS: u8 = 12;
/// A contract may pay only once a deadline has passed.
const LONG_WAIT_SECONDS: u64 = 40 * 86_400;
const MOVE_NAMES: [&str; 3] = ["rock", "paper", "scissors"];
const WIN: [u8; 2] = [1, 0];
const DRAW: [u8; 2] = [1, 1];

/// Goes on from a draft in which both players can reveal.
pub(super) fn completed(prober: &mut Prober, guesses: &Guesses, revealed: Draft) -> Draft {
    let Some(start) = prober.set_up(&revealed) else { return revealed };
    let exits = exits::candidates(guesses, &revealed);
    let mut play = FairPlay { prober, start, settling: Vec::new(), draft: revealed.clone() };
    // What can end a game in the middle, such as giving up, would make a match seem shorter.
    let mut only_at_the_end = exits.clone();
    only_at_the_end.retain(|call| {
        !play.is_accepted_in_play(|prober, draft, table| {
            [ALICE, BOB]
                .iter()
                .any(|&player| prober.send(draft, table, table.player(player), call).is_some())
        })
    });
    let named_as_exits = only_at_the_end
        .iter()
        .filter(|call| Role::by_name(&call.function).is_some())
        .cloned()
        .collect();

    let mut attempts = Vec::new();
    for settling in [named_as_exits, only_at_the_end, exits.clone()] {
        play.settling = settling;
        play.draft = revealed.clone();
        if play.find_length(guesses).is_some() {
            play.draft.gaps = play.measure_stakes();
            attempts.extend((!play.draft.terms.bet.is_zero()).then(|| play.draft.clone()));
        }
        if play.draft.gaps.is_empty() {
            break;
        }
    }
    let Some(paid) = attempts.into_iter().min_by_key(|draft| draft.gaps.len()) else {
        return revealed;
    };
    play.draft = paid;
    play.choose_move_out_of_range();
    // Among many games, a join that names none starts another.
    let joins_this_game =
        play.draft.id.is_none() || play.draft.join.iter().any(|call| call.takes(&Argument::Id));
    play.draft.takes_a_third_join = joins_this_game
        && play.is_accepted_in_play(|prober, draft, table| {
            prober.take_turn(draft, table, Player::at(CAROL), Turn::Join).is_some()
        });

    let FairPlay { start, mut draft, .. } = play;
    draft.stage = Stage::Paid;
    exits::place(prober, guesses, &mut draft, &start, &exits);
    deadlines::measure(prober, &mut draft, &start);
    draft
}

struct FairPlay<'a> {
    prober: &'a mut Prober,
    start: Table,
    /// Every call that may settle a game or pay it out, the likeliest first.
    settling: Vec<Call>,
    draft: Draft,
}

impl FairPlay<'_> {
    fn gains(&mut self, table: &Table, seats: [Address; 2]) -> [i128; 2] {
        seats.map(|seat| self.prober.gain(&self.start, table, seat))
    }

    /// Plays rounds with the same moves for as long as the contract takes them, or until it pays.
    /// Returns the gains then, and the number of rounds.
    fn play_out(
        &mut self,
        seats: [Address; 2],
        moves: [u8; 2],
        wait: u64,
    ) -> Option<([i128; 2], u8)> {
        let mut table = self.start.after_wait(wait);
        for round in 0..MAX_ROUNDS {
            let Some(played) = self.prober.play_round(&self.draft, &table, seats, moves, round)
            else {
                // It may pay only after a deadline, or only some time after being asked to.
                let later = self.settled(&table, seats, moves).after_wait(LONG_WAIT_SECONDS);
                let settled = self.settled(&later, seats, moves);
                return (round > 0).then(|| (self.gains(&settled, seats), round));
            };
            table = played;
            let settled = self.settled(&table, seats, moves);
            let gains = self.gains(&settled, seats);
            let has_paid = if moves[0] == moves[1] {
                gains != self.stakes(seats)
            } else {
                gains[0].max(gains[1]) > 0
            };
            if has_paid {
                return Some((gains, round + 1));
            }
        }
        Some((self.gains(&table, seats), MAX_ROUNDS))
    }

    /// The gains once both have paid in, and before anything is paid out.
    fn stakes(&mut self, seats: [Address; 2]) -> [i128; 2] {
        let table = self.prober.both_committed(&self.draft, &self.start, seats.map(Player::at));
        let table = table.unwrap_or_else(|| self.start.clone());
        self.gains(&table, seats)
    }

    /// The table once the players have tried to collect, the winner first. They stop as soon as
    /// all is paid, since a further call may meet a fault.
    fn settled(&mut self, played: &Table, mut seats: [Address; 2], moves: [u8; 2]) -> Table {
        if joiner_wins(moves) {
            seats.reverse();
        }
        let mut table = played.clone();
        for call in [self.settling.clone(), self.settling.clone()].concat() {
            for seat in seats {
                let [first, second] = self.gains(&table, seats);
                if first + second < 0 {
                    table = self
                        .prober
                        .send(&self.draft, &table, table.player(seat), &call)
                        .unwrap_or(table);
                }
            }
        }
        table
    }

    /// Finds out after how many wins and draws the contract pays. `None` if a win is never paid.
    fn find_length(&mut self, guesses: &Guesses) -> Option<()> {
        let seats = [ALICE, BOB];
        self.find_later_rounds(guesses);
        let ([winner, loser], wins) = self.play_out(seats, WIN, 0)?;
        if winner <= 0 || loser >= 0 {
            return None;
        }
        let draws = self.play_out(seats, DRAW, 0).map_or(wins, |(_, rounds)| rounds);
        let terms = &mut self.draft.terms;
        terms.rounds = (draws > 1 && draws < MAX_ROUNDS).then_some(draws.into());
        terms.wins = (wins < draws).then_some(wins.into());
        if wins > draws {
            // A draw ends it, and a win does not. No terms describe that.
            terms.wins = Some(wins.into());
        }
        if !terms.is_match() && self.draft.shape != Shape::Separate {
            self.draft.commit = BySeat::default();
        }
        Some(())
    }

    /// If a first round is not paid, finds the calls that play a second. A draw is tried, since a
    /// contract of one round may play that again.
    fn find_later_rounds(&mut self, guesses: &Guesses) {
        let seats = [ALICE, BOB];
        let Some(drawn) = self.prober.play_round(&self.draft, &self.start, seats, DRAW, 0) else {
            return;
        };
        let stakes = self.stakes(seats);
        if self.gains(&drawn, seats) != stakes {
            return;
        }
        let after_reveal = [None].into_iter().chain(self.settling.clone().into_iter().map(Some));
        for after_reveal in after_reveal {
            for commit in self.later_commits(guesses) {
                let draft =
                    Draft { commit, after_reveal: after_reveal.clone(), ..self.draft.clone() };
                let second = self
                    .prober
                    .play_round(&draft, &self.start, seats, DRAW, 0)
                    .and_then(|drawn| self.prober.play_round(&draft, &drawn, seats, DRAW, 1));
                // If it takes new stakes, it is a new game.
                if second.is_some_and(|second| self.gains(&second, seats) == stakes) {
                    self.settling.retain(|call| Some(call) != after_reveal.as_ref());
                    self.draft = draft;
                    return;
                }
            }
        }
    }

    fn later_commits(&self, guesses: &Guesses) -> Vec<BySeat> {
        if self.draft.shape == Shape::Separate {
            return vec![self.draft.commit.clone()];
        }
        let id_kind = self.draft.id_kind();
        let situation = Situation { purpose: Purpose::Commit, id_kind, amounts: &[] };
        let functions = guesses.functions_for(Purpose::Commit);
        let calls: Vec<Call> = functions
            .iter()
            .flat_map(|function| guesses.calls(function, situation).into_iter().take(2))
            .collect();
        let mut commits = Vec::new();
        for creator in calls.iter().filter(|call| call.takes(&Argument::Commitment)) {
            let mut joiners = vec![creator];
            if self.draft.shape == Shape::Open {
                joiners = calls
                    .iter()
                    .filter(|call| call.takes(&Argument::Move) && !call.takes(&Argument::Salt))
                    .collect();
            }
            commits.extend(joiners.into_iter().map(|joiner| BySeat {
                creator: vec![creator.clone()],
                joiner: vec![joiner.clone()],
            }));
        }
        commits
    }

    /// Plays the nine pairs, and sets the bet and the fee. Returns what is wrong with them.
    fn measure_stakes(&mut self) -> Vec<Gap> {
        let mut problems = Vec::new();
        let mut bet = 0;
        let mut fee = 0;
        for moves in (0..9).map(|pair| [pair / 3, pair % 3]) {
            let [first, second] = moves.map(|gesture| MOVE_NAMES[usize::from(gesture)]);
            let Some((gains, rounds)) = self.play_out([ALICE, BOB], moves, 0) else {
                problems.push(format!("{first} against {second} cannot be played through."));
                continue;
            };
            let [winner, loser] = if joiner_wins(moves) { [gains[1], gains[0]] } else { gains };
            let is_draw = moves[0] == moves[1];
            if is_draw && rounds == MAX_ROUNDS {
                continue;
            }
            if is_draw && gains[0].max(gains[1]) > 0 && gains[0].min(gains[1]) < 0 {
                problems.push(format!("{first} against {second} is not paid as a draw."));
            } else if !is_draw && (winner <= 0 || loser >= 0) {
                problems.push(format!("{first} against {second} does not pay the winner."));
            } else {
                bet = bet.max(if is_draw { 0 } else { -loser });
                fee = fee.max(-(winner + loser));
            }
        }
        problems.extend(self.problem_of_other_players());

        let mut gaps: Vec<Gap> = problems.into_iter().map(Gap::FairPlay).collect();
        let terms = &mut self.draft.terms;
        terms.bet = U256::from(bet.unsigned_abs());
        if !terms.is_a_likely_fee(fee) {
            gaps.push(Gap::Loss(U256::from(fee.unsigned_abs())));
        } else {
            terms.fee = U256::from(fee.unsigned_abs());
        }
        gaps
    }

    /// An id or a commitment may only seem to be constant, and depend on who plays, or when.
    fn problem_of_other_players(&mut self) -> Option<String> {
        let some_seconds = 7;
        for seats in [[ALICE, BOB], [BOB, ALICE], [CAROL, BOB], [ALICE, CAROL]] {
            let seating =
                [(Player::at(seats[0]), Turn::Create), (Player::at(seats[1]), Turn::Join)];
            let later = self.start.after_wait(some_seconds);
            // A contract may choose its players.
            let are_seated = self.prober.take_turns(&self.draft, &later, &seating).is_some();
            let must_be_seated = seats == [ALICE, BOB];
            if (are_seated || must_be_seated) && self.play_out(seats, WIN, some_seconds).is_none() {
                return Some(
                    "a game cannot be played through with other players, or a little later.".into(),
                );
            }
        }
        None
    }

    /// Whether something is accepted at any point between the join and the first round's last
    /// reveal.
    fn is_accepted_in_play(
        &mut self,
        is_accepted: impl Fn(&mut Prober, &Draft, &Table) -> bool,
    ) -> bool {
        let turns = turns(self.draft.shape, [ALICE, BOB].map(Player::at), 0, false);
        (2..turns.len()).any(|taken| {
            let table = self.prober.take_turns(&self.draft, &self.start, &turns[..taken]);
            table.is_some_and(|table| is_accepted(self.prober, &self.draft, &table))
        })
    }

    /// Prefers 0 as the move out of range, if the contract takes that and not the next number.
    fn choose_move_out_of_range(&mut self) {
        let Some(moves) = self.draft.moves.with_zero_out_of_range() else { return };
        let with_zero = Draft { moves, ..self.draft.clone() };
        let mut takes = |draft: &Draft| {
            [[3, 0], [0, 3]].into_iter().any(|moves| {
                self.prober.play_round(draft, &self.start, [ALICE, BOB], moves, 0).is_some()
            })
        };
        if !takes(&self.draft) && takes(&with_zero) {
            self.draft = with_zero;
        }
    }
}

fn joiner_wins([creator, joiner]: [u8; 2]) -> bool {
    (creator + 1) % 3 == joiner
}
