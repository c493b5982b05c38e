//! Playing one league match: starting both bots, asking them for moves, and noting forfeits.

use std::io;
use std::path::Path;

use rps_client::{Code, Error};
use rps_contract::{Move, Seat, Terms};
use rps_simulator::league::{
    BuiltInPlayer, MatchTranscript, RoundAction, ScheduledMatch, record_match,
};

use super::entrant::LeagueEntrant;
use super::limits::{MoveRequest, TimeLimits};
use crate::Result;
use crate::bots::BotKind;
use crate::bots::forfeit::{BotFailure, BotForfeit, ForfeitReason};
use crate::bots::launcher::Launcher;
use crate::bots::process::BotProcess;
use crate::system::process::{self, StderrTail};
use crate::system::signals;

/// Plays the matches of a league. All threads share one.
pub(super) struct MatchRunner<'a> {
    pub(super) entrants: &'a [LeagueEntrant],
    pub(super) terms: Terms,
    pub(super) limits: &'a TimeLimits,
}

/// A finished match.
pub(super) struct PlayedMatch {
    pub(super) transcript: MatchTranscript,
    pub(super) forfeits: Vec<BotForfeit>,
}

/// One of the two bots in a match.
enum Contestant<'a> {
    BuiltIn(BuiltInPlayer),
    Running { launcher: &'a Launcher, bot: Box<BotProcess> },
    Failed { failure: BotFailure, stderr: Option<StderrTail> },
}

impl<'a> MatchRunner<'a> {
    /// The bots are asked one after the other, so that each one's clock runs only for itself.
    pub(super) fn play(&self, fixture: &ScheduledMatch) -> Result<PlayedMatch> {
        let mut contestants = [self.start(fixture, Seat::One)?, self.start(fixture, Seat::Two)?];
        let transcript = record_match(&self.terms, |seat, last_round| {
            self.next_play(seat.pick(contestants.each_mut()), last_round)
        });
        if signals::is_stop_requested() {
            return Err(Error::new(
                Code::Interrupted,
                "the league was stopped before its end, and nothing was written",
            ));
        }
        let mut forfeits = Vec::new();
        for (seat, contestant) in Seat::BOTH.into_iter().zip(contestants) {
            if let Some(round) = transcript.missed_round(seat) {
                forfeits.push(contestant.into_forfeit(fixture, seat, round));
            }
        }
        Ok(PlayedMatch { transcript, forfeits })
    }

    /// Starts the bot for a seat. A program that cannot start forfeits, unless the cause is this
    /// machine's lack of resources: that must not cost a bot its match, so it ends the league.
    fn start(&self, fixture: &ScheduledMatch, seat: Seat) -> Result<Contestant<'a>> {
        let entrant = &self.entrants[seat.pick(fixture.players)];
        let seed = seat.pick(fixture.seeds);
        let launcher = match &entrant.kind {
            BotKind::BuiltIn(strategy) => {
                return Ok(Contestant::BuiltIn(BuiltInPlayer::new(*strategy, seed)));
            }
            BotKind::Program(launcher) => launcher,
        };
        match BotProcess::start_for_league(launcher, &self.terms, seed) {
            Ok(bot) => Ok(Contestant::Running { launcher, bot: Box::new(bot) }),
            Err(error) if process::is_out_of_resources(&error) => {
                Err(Error::from(error).reworded(|cause| {
                    format!("this machine cannot start {}: {cause}; lower --threads", entrant.name)
                }))
            }
            Err(error) => {
                Ok(Contestant::Failed { failure: cannot_start(launcher, &error), stderr: None })
            }
        }
    }

    /// What a bot does in the round after `last_round`. A program that fails is killed at once.
    fn next_play(
        &self,
        contestant: &mut Contestant<'_>,
        last_round: Option<[Move; 2]>,
    ) -> RoundAction {
        match contestant {
            Contestant::BuiltIn(strategy) => strategy.next_action(&self.terms, last_round),
            Contestant::Failed { .. } => RoundAction::Silent,
            Contestant::Running { launcher, bot } => {
                let request = MoveRequest { terms: &self.terms, limits: self.limits, last_round };
                match request.send(bot, launcher) {
                    Ok(gesture) => RoundAction::Shows(gesture),
                    Err(failure) => {
                        let stderr = bot.take_stderr_tail();
                        *contestant = Contestant::Failed { failure, stderr };
                        RoundAction::Silent
                    }
                }
            }
        }
    }
}

impl Contestant<'_> {
    /// The forfeit of a bot that missed a deadline in `round`.
    fn into_forfeit(self, fixture: &ScheduledMatch, seat: Seat, round: usize) -> BotForfeit {
        let (failure, stderr) = match self {
            Self::Failed { failure, stderr } => (failure, stderr),
            // A program that is still running has missed no deadline, so this is a built-in cheat.
            Self::BuiltIn(_) | Self::Running { .. } => (cheated(), None),
        };
        BotForfeit {
            game: fixture.game,
            player: seat.pick(fixture.players),
            opponent: seat.other().pick(fixture.players),
            round,
            failure,
            stderr: stderr.map(StderrTail::into_text).unwrap_or_default(),
        }
    }
}

fn cheated() -> BotFailure {
    let message = "let a deadline pass, as this strategy does".to_owned();
    BotFailure { reason: ForfeitReason::Cheated, message }
}

fn cannot_start(launcher: &Launcher, error: &io::Error) -> BotFailure {
    let program = launcher.program().display().to_string();
    let advice = match error.kind() {
        io::ErrorKind::PermissionDenied => {
            "; give it the run bit, or its interpreter as in NAME=\"sh FILE\""
        }
        io::ErrorKind::NotFound if Path::new(&program).is_file() => {
            "; its #! line names no interpreter here, or has a Windows line ending"
        }
        _ => "",
    };
    let message = format!("could not start {program}: {error}{advice}");
    BotFailure { reason: ForfeitReason::CannotStart, message }
}
