//! Measuring a contract's periods: the moments at which an answer changes.

use std::collections::BTreeSet;

use revm::primitives::Address;

use super::model::{Argument, Call, Draft, Gap};
use super::player::Player;
use super::prober::Prober;
use super::table::{Table, Turn, turns};
use crate::chain::accounts::{ALICE, BOB};

/// Waits are tried up to 2 to this power in seconds, which is over eight years.
const MAX_WAIT_POWER: u32 = 28;
const MAX_TIMEOUTS: usize = 8;
/// If slow play leaves less than this, it has left no time, which the search is to report.
const MIN_SECONDS_LEFT: u64 = 5;

/// Sets the draft's time to act and its timeouts.
///
/// A deadline may be counted from the start of the game. So a game is also played with each step
/// at its last moment, and the time to act is the least that any player is left.
pub(super) fn measure(prober: &mut Prober, draft: &mut Draft, start: &Table) {
    let mut clock =
        Clock { prober, draft, timeouts: BTreeSet::new(), times_to_act: BTreeSet::new() };
    for second_goes_first in [false, true] {
        clock.play(start, second_goes_first, false);
        clock.play(start, second_goes_first, true);
    }
    let Clock { mut timeouts, times_to_act, .. } = clock;
    while timeouts.len() > MAX_TIMEOUTS {
        timeouts.pop_first();
    }
    let is_a_period =
        |argument: &Argument| matches!(argument, Argument::Period(_) | Argument::Deadline(_));
    if timeouts.is_empty() && draft.game_calls().any(|call| call.arguments.iter().any(is_a_period))
    {
        draft.gaps.push(Gap::NoDeadline);
    }
    draft.terms.time_to_act = times_to_act.first().copied();
    draft.terms.timeouts = timeouts.into_iter().collect();
}

struct Clock<'a> {
    prober: &'a mut Prober,
    draft: &'a Draft,
    timeouts: BTreeSet<u64>,
    times_to_act: BTreeSet<u64>,
}

impl Clock<'_> {
    fn play(&mut self, start: &Table, second_goes_first: bool, is_slow: bool) {
        let draft = self.draft;
        let mut table = start.clone();
        let rounds = if draft.terms.is_match() { 2 } else { 1 };
        for round in 0..rounds {
            let players = [ALICE, BOB].map(|address| Player::new(address, 1, round));
            for (player, turn) in turns(draft.shape, players, round, second_goes_first) {
                if turn != Turn::Create {
                    let mut changes = self.changes(&table, player, turn);
                    changes.extend(self.changes_after_a_claim(&table, player, turn, &changes));
                    changes
                        .retain(|&seconds| seconds >= if is_slow { MIN_SECONDS_LEFT } else { 1 });
                    let time_left = changes.first().copied();
                    self.times_to_act.extend(time_left.filter(|_| turn != Turn::Join));
                    if is_slow {
                        table = table.after_wait(time_left.unwrap_or(0));
                    } else {
                        self.timeouts.extend(changes);
                    }
                }
                let Some(after) = self.prober.take_turn(draft, &table, player, turn) else {
                    return;
                };
                table = after;
            }
        }
        if !is_slow {
            let changes = self.changes_of_exits(&table);
            self.timeouts.extend(changes.into_iter().filter(|&seconds| seconds > 0));
        }
    }

    /// The waits that change the answer to an exit, or to the turn that is due.
    fn changes(&mut self, table: &Table, player: Player, turn: Turn) -> BTreeSet<u64> {
        let mut changes = self.changes_of_exits(table);
        changes.extend(changes_of(|seconds| {
            self.prober.take_turn(self.draft, &table.after_wait(seconds), player, turn).is_some()
        }));
        changes
    }

    /// A claim may only start a timer, at once or after one of the `earlier` periods.
    fn changes_after_a_claim(
        &mut self,
        table: &Table,
        player: Player,
        turn: Turn,
        earlier: &BTreeSet<u64>,
    ) -> BTreeSet<u64> {
        let waiting = if player.address == ALICE { BOB } else { ALICE };
        let mut changes = BTreeSet::new();
        for seconds in [0].into_iter().chain(earlier.iter().map(|last| last + 1)) {
            for call in &self.draft.claim {
                if let Some(claimed) = self.prober.send(
                    self.draft,
                    &table.after_wait(seconds),
                    table.player(waiting),
                    call,
                ) {
                    changes.extend(self.changes(&claimed, player, turn));
                }
            }
        }
        changes
    }

    fn changes_of_exits(&mut self, table: &Table) -> BTreeSet<u64> {
        let draft = self.draft;
        let mut changes = BTreeSet::new();
        for call in [&draft.claim, &draft.cancel, &draft.collect].into_iter().flatten() {
            for sender in [ALICE, BOB] {
                changes.extend(changes_of(|seconds| {
                    self.answer(&table.after_wait(seconds), sender, call)
                }));
            }
        }
        changes
    }

    /// Whom the call pays, if it is accepted.
    fn answer(&mut self, table: &Table, sender: Address, call: &Call) -> Option<[bool; 2]> {
        let after = self.prober.send(self.draft, table, table.player(sender), call)?;
        Some([ALICE, BOB].map(|player| self.prober.gain(table, &after, player) > 0))
    }
}

/// Each wait that is the last to get some answer.
fn changes_of<T: PartialEq>(mut answer_after: impl FnMut(u64) -> T) -> Vec<u64> {
    let mut changes = Vec::new();
    let mut earlier = 0;
    let mut earlier_answer = answer_after(0);
    for later in (0..=MAX_WAIT_POWER).map(|power| 1 << power) {
        let later_answer = answer_after(later);
        if later_answer != earlier_answer {
            let mut first_changed = later;
            while earlier + 1 < first_changed {
                let middle = earlier.midpoint(first_changed);
                if answer_after(middle) == earlier_answer {
                    earlier = middle;
                } else {
                    first_changed = middle;
                }
            }
            changes.push(earlier);
        }
        earlier = later;
        earlier_answer = later_answer;
    }
    changes
}
