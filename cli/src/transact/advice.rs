//! Telling the user what to do about a refusal.

use rps_client::reports::GameSummary;
use rps_client::{Clock, Error};
use rps_contract::{Address, GameId, RefusalCode, format_duration_argument};
use rps_node::LocalLedger;

use crate::Result;
use crate::render::{games, hints};
use crate::session::Session;

impl Session {
    /// Adds the fix to a refusal that has one. Any other error is returned as it is.
    pub(crate) fn add_advice(&self, error: Error, actor: Address, game: Option<GameId>) -> Error {
        use RefusalCode::*;
        let Some(code) = error.refusal() else { return error };
        let advice = match code {
            InsufficientFunds => {
                let fund = self.suggested_command(&format!("fund {}", self.names().of(&actor)));
                format!("get more with `{fund}`")
            }
            SelfPlay | NotAPlayer | NotCreator | NotOwner | NotInvited => {
                format!("it was sent as {}: choose another key with --as", self.names().of(&actor))
            }
            DuplicateCommitment => "commit again with a new salt".into(),
            CommitmentMismatch => {
                "nothing is lost: check the move and salt, and try again before the deadline".into()
            }
            TermsMismatch => "they changed just now: run the command again to see them".into(),
            DeadlineNotReached => {
                return self.add_next_steps(self.add_clock_advice(error, game), game);
            }
            WrongPhase | DeadlinePassed | AlreadyCommitted | AlreadyRevealed => {
                return self.add_next_steps(error, game);
            }
            _ => return error,
        };
        error.reworded(|cause| format!("{cause}; {advice}"))
    }

    /// If waiting would not bring a game's deadline nearer, adds why, and how to move the clock.
    fn add_clock_advice(&self, error: Error, id: Option<GameId>) -> Error {
        let Some(game) = id.and_then(|id| self.game_if_readable(id)) else { return error };
        let Ok(Some(cause)) = self.clock_standstill() else { return error };
        let past_deadline_ms = (game.time_left().as_secs() + 1) * 1_000;
        let duration = format_duration_argument(past_deadline_ms);
        let advance = self.suggested_command(&format!("time advance {duration}"));
        error.reworded(|refusal| {
            format!("{refusal}. The ledger's clock stands still, as {cause}: `{advance}` moves it")
        })
    }

    /// Why the clock of the ledger in use stands still, if it does and the user can move it.
    fn clock_standstill(&self) -> Result<Option<&'static str>> {
        match self.ledger()?.status()?.clock {
            Clock::Manual => Ok(Some("it is a manual one")),
            Clock::System | Clock::Served if !self.is_remote() => {
                LocalLedger::open(&self.home)?.clock_standstill()
            }
            _ => Ok(None),
        }
    }

    /// Adds where the game stands and what to run next, if the game can be read.
    fn add_next_steps(&self, error: Error, id: Option<GameId>) -> Error {
        let Some(game) = id.and_then(|id| self.game_if_readable(id)) else { return error };
        error.reworded(|cause| {
            let mut lines = vec![cause.to_owned(), games::standing(self.names(), &game)];
            lines.extend(hints::next_steps(self, &game));
            lines.join("\n")
        })
    }

    fn game_if_readable(&self, id: GameId) -> Option<GameSummary> {
        self.ledger().ok()?.game_summary(id).ok()
    }
}
