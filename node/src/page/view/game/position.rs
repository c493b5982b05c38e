//! Which of a game's steps and rounds are shown.

use std::cmp::Ordering;

use rps_client::reports::EventRecord;

use super::GameScreen;
use super::board::BoardRound;
use crate::page::view::chart::LeadChart;
use crate::page::view::paging::PageLinks;
use crate::page::view::params::{MAX_ROWS, PositionQuery};

/// The step that the query names, or the last step of the round that it names, or else the latest.
/// A number that is out of range means the nearest.
pub(super) fn requested_step(
    query: PositionQuery,
    step_count: usize,
    rounds: &[BoardRound],
) -> usize {
    let round = query.round.and_then(|number| rounds.get(number.saturating_sub(1)));
    let requested = query.step.or(round.and_then(|round| round.judged_at_step));
    requested.map_or(step_count, |step| step.max(1).min(step_count))
}

impl GameScreen<'_> {
    pub(super) fn is_latest_step(&self) -> bool {
        self.step == self.steps.len()
    }

    pub(super) fn shown_step_events(&self) -> &[EventRecord] {
        self.steps[..self.step].last().copied().unwrap_or(&[])
    }

    /// The link to a step. That to the latest names no step, so that it keeps following the game.
    pub(super) fn step_link(&self, step: usize) -> String {
        if step < self.steps.len() { format!("?step={step}") } else { "?".into() }
    }

    /// The steps around the one that is shown, each with its number.
    pub(super) fn timeline(&self) -> impl Iterator<Item = (usize, &&[EventRecord])> {
        let centered_start = self.step.saturating_sub(MAX_ROWS / 2);
        let max_start = self.steps.len().saturating_sub(MAX_ROWS);
        (1..).zip(&self.steps).skip(centered_start.min(max_start)).take(MAX_ROWS)
    }

    /// The number of the round that the list and the chart point at.
    fn shown_round(&self) -> usize {
        let so_far = self.board.rounds.len();
        let has_just_judged =
            so_far > 1 && self.board.rounds[so_far - 2].judged_at_step == Some(self.step);
        if has_just_judged && !self.is_latest_step() { so_far - 1 } else { so_far }
    }

    /// Its link names no round, so that it keeps following the game.
    pub(super) fn is_last_round(&self, round: &BoardRound) -> bool {
        usize::from(round.number) == self.all_rounds.len()
    }

    pub(super) fn compare_to_shown(&self, round: &BoardRound) -> Ordering {
        usize::from(round.number).cmp(&self.shown_round())
    }

    /// The index of the first round on the page of the list that has the shown one. The last
    /// page is always full.
    fn first_listed_round(&self) -> usize {
        let page_start = self.shown_round().saturating_sub(1) / MAX_ROWS * MAX_ROWS;
        page_start.min(self.all_rounds.len().saturating_sub(MAX_ROWS))
    }

    /// A round that had begun at the shown step is listed as it was then.
    pub(super) fn listed_rounds(&self) -> impl Iterator<Item = &BoardRound> {
        let so_far = &self.board.rounds;
        let is_between_rounds = so_far.len() > self.shown_round();
        let so_far = &so_far[..so_far.len() - usize::from(is_between_rounds)];
        let rounds = so_far.iter().chain(&self.all_rounds[so_far.len()..]);
        rounds.skip(self.first_listed_round()).take(MAX_ROWS)
    }

    pub(super) fn round_page_links(&self) -> PageLinks {
        let first = self.first_listed_round();
        let link = |index: usize| format!("?round={}", index + 1);
        PageLinks {
            previous: first.checked_sub(1).map(link),
            next: (first + MAX_ROWS < self.all_rounds.len()).then(|| link(first + MAX_ROWS)),
        }
    }

    pub(super) fn lead_chart(&self) -> Option<LeadChart> {
        let judged = self.all_rounds.iter().filter(|round| round.judged_at_step.is_some());
        let scores: Vec<_> = judged.map(|round| round.score).collect();
        LeadChart::new(&scores, self.shown_round())
    }

    /// The round that is shown large at the top.
    ///
    /// A round starts as soon as the previous one is judged, which would hide every result. So the
    /// previous round stays until the new one has a move and, on the latest step, until the player
    /// has made their own.
    pub(super) fn featured_round(&self) -> BoardRound {
        match &self.board.rounds[..] {
            [] => BoardRound::default(),
            [only] => only.clone(),
            [.., previous, current] => {
                let has_no_move = current.hands.iter().all(|hand| hand.digest.is_none());
                let has_just_started = has_no_move && self.board.end.is_none();
                let awaits_my_move = self.is_latest_step() && self.ctx.is_my_move(self.game);
                if has_just_started || awaits_my_move { previous.clone() } else { current.clone() }
            }
        }
    }

    pub(super) fn has_two_digit_score(&self) -> bool {
        self.board.score.0.iter().any(|&wins| wins > 9)
    }
}
