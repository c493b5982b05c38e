//! Telling the player what happens in the game.

use rps_client::reports::{GameReport, GameSummary};
use rps_client::{Next, Notice, describe};
use rps_contract::{Address, PhaseName};

use crate::render::{games, hints, notices};
use crate::session::Session;

/// Prints the notices of one game.
pub(super) struct Narrator<'a> {
    session: &'a Session,
    player: Address,
    has_shown_terms: bool,
    /// The phase and round in which the player was last told to wait.
    last_wait: Option<(PhaseName, u16)>,
    /// Whether play stopped before the game was over.
    pub(super) is_unfinished: bool,
}

impl<'a> Narrator<'a> {
    /// A narrator who speaks to `player`.
    pub(super) fn new(session: &'a Session, player: Address) -> Self {
        Self { session, player, has_shown_terms: false, last_wait: None, is_unfinished: false }
    }

    /// Prints or remembers one notice.
    pub(super) fn handle(&mut self, notice: Notice<'_>) {
        match notice {
            Notice::Story(report) => self.print_story(report),
            Notice::Unfinished(_) => self.is_unfinished = true,
            other => notices::warn_of_ledger_trouble(other),
        }
    }

    fn print_story(&mut self, report: &GameReport) {
        let game = &report.summary;
        if !self.has_shown_terms {
            self.has_shown_terms = true;
            self.print(&format!("Game {}: {}.", game.game, describe::terms(&game.terms)));
        }
        let events = report.story.iter().map(|record| &record.event);
        for sentence in games::event_sentences(self.session.names(), events) {
            self.print(&sentence);
        }
        self.explain_wait(game);
    }

    /// Says what the game is waiting for, once in each phase of each round.
    fn explain_wait(&mut self, game: &GameSummary) {
        let next = Next::of(game, self.player);
        // Only `rps reveal` can take the move and salt of a portable commitment.
        let needs_salt = next == Next::Reveal && hints::has_portable_commitment(game, self.player);
        let is_waiting = next == Next::Wait || needs_salt;
        let wait = Some((game.phase, game.round));
        if !is_waiting || self.last_wait == wait {
            return;
        }
        self.last_wait = wait;

        let session = self.session;
        self.print(&games::standing(session.names(), game));
        if game.phase == PhaseName::Waiting {
            let command = session.suggested_opponent_command(&format!("play {}", game.game));
            let hint = format!("Your opponent runs: {command}\nCtrl-C withdraws the offer.");
            session.output.hint(&hint);
        } else if needs_salt {
            for step in hints::next_steps(session, game) {
                session.output.hint(&step);
            }
        }
    }

    /// A failure to print is ignored: it is no reason to forfeit.
    fn print(&self, line: &str) {
        let _ = self.session.output.narrate(line);
    }
}
