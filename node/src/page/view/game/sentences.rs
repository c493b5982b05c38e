//! The sentences that describe a game.

use rps_client::reports::EventRecord;
use rps_contract::{Address, Event, Outcome, PhaseName, Reason};

use super::GameScreen;
use super::board::BoardEnd;

impl GameScreen<'_> {
    /// The one sentence at the top of the screen.
    pub(super) fn headline(&self) -> String {
        if let Some(invited) =
            self.game.invited.filter(|_| self.is_declined() && self.is_latest_step())
        {
            return format!("{} declined the challenge", self.name_or_pronoun(invited, "You"));
        }
        if let Some(end) = self.board.end {
            return self.result_headline(end);
        }
        if self.is_latest_step() { self.live_headline() } else { self.past_headline() }
    }

    /// The round that the shown step decides, or else the first thing that happened in it.
    fn past_headline(&self) -> String {
        let records = self.shown_step_events();
        for record in records {
            if let Event::RoundJudged { round, .. } = record.event {
                return format!("Round {round}");
            }
        }
        records.first().map(|record| self.ctx.describe_event(&record.event)).unwrap_or_default()
    }

    fn live_headline(&self) -> String {
        let ctx = self.ctx;
        let game = self.game;
        if game.is_overdue() && game.player2.is_none() {
            "This offer has ended".into()
        } else if game.is_overdue() {
            "Time is up".into()
        } else if let Some(room) = &self.former_room {
            let change = if room.closed { "has closed" } else { "has new terms" };
            format!("Room {} {change}", room.room)
        } else if ctx.is_my_move(game) {
            "Your move".into()
        } else if ctx.pending_move(game).is_some() {
            "Sending your move".into()
        } else if game.phase == PhaseName::Reveal {
            "Revealing both moves".into()
        } else if let Some(opponent) = self.opponent() {
            format!("Waiting for {}", ctx.name(&opponent))
        } else if self.is_my_game() {
            "Waiting for an opponent".into()
        } else if self.is_challenge_to_me() {
            format!("{} challenges you", ctx.name(&game.player1))
        } else if game.player2.is_none() && game.invited.is_none() {
            format!("{} offers a game", ctx.name(&game.player1))
        } else {
            ctx.names.turn(game)
        }
    }

    fn result_headline(&self, end: BoardEnd) -> String {
        let loser = end.winner.and_then(|winner| self.other_player(winner));
        let (Some(winner), Some(loser)) = (end.winner, loser) else {
            return match end.outcome {
                Outcome::Cancelled => "Nobody took this offer".into(),
                Outcome::Draw => "It is a draw".into(),
                _ => "Both ran out of time, so the stakes went back".into(),
            };
        };
        if end.outcome == Outcome::Forfeit {
            let loser = self.name_or_pronoun(loser, "You");
            let winner = self.name_or_pronoun(winner, "you");
            return format!("{loser} ran out of time, so {winner} won by forfeit");
        }
        format!("{} won", self.name_or_pronoun(winner, "You"))
    }

    /// By seat.
    pub(super) fn player_names(&self) -> [String; 2] {
        let players = [Some(self.game.player1), self.game.player2];
        players.map(|player| player.map_or("nobody".into(), |player| self.ctx.name(&player)))
    }

    /// `pronoun` if the account is the visitor's own, and otherwise its name.
    fn name_or_pronoun(&self, address: Address, pronoun: &str) -> String {
        if self.ctx.is_me(&address) { pronoun.into() } else { self.ctx.name(&address) }
    }

    /// The sentences under the headline: why the game ended if no move ended it, or else the latest
    /// round's result, and then any payment of the winnings.
    pub(super) fn recap(&self) -> Vec<String> {
        let records = self.shown_step_events();
        let mut sentences = Vec::new();
        if let Some(sentence) = self.end_reason(records).or_else(|| self.latest_round_result()) {
            sentences.push(sentence);
        }
        sentences.extend(self.early_end());
        let winnings = records
            .iter()
            .find(|record| matches!(record.event, Event::Paid { reason: Reason::Winnings, .. }));
        if let Some(record) = winnings {
            sentences.push(self.ctx.describe_event(&record.event));
        }
        sentences
    }

    /// Why a match was won before anyone had the wins that it asks for, with rounds still to play.
    fn early_end(&self) -> Option<String> {
        let terms = &self.game.terms;
        let is_won = self.board.end?.outcome == Outcome::Won;
        let is_early = is_won
            && u32::from(self.game.round) < terms.rounds
            && self.board.score.0.iter().all(|&wins| wins < terms.wins);
        is_early.then(|| "The lead could no longer be caught.".into())
    }

    /// Why the game ended, if the step with these events ended it other than by a move.
    fn end_reason(&self, records: &[EventRecord]) -> Option<String> {
        // The page withdraws a declined challenge, and its challenger did nothing.
        if self.is_declined() {
            return None;
        }
        self.ctx.names.why_it_ended(self.events, records.first()?)
    }

    fn latest_round_result(&self) -> Option<String> {
        let mut newest_first = self.steps[..self.step].iter().copied().flatten().rev();
        let record =
            newest_first.find(|record| matches!(record.event, Event::RoundJudged { .. }))?;
        Some(self.ctx.describe_event(&record.event))
    }

    pub(super) fn describe_step(&self, records: &[EventRecord]) -> String {
        let mut sentences = Vec::new();
        if let Some(reason) = self.end_reason(records) {
            sentences.push(reason);
        }
        for record in records {
            sentences.push(self.ctx.describe_event(&record.event));
        }
        sentences.join(" ")
    }

    pub(super) fn time_since_start(&self, record: &EventRecord) -> String {
        let start_ms = self.events.first().map_or(0, |first| first.time_ms);
        self.ctx.time_between(start_ms, record.time_ms)
    }
}
