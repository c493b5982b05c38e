//! Playing a league's matches: starting both bots, asking them for moves, and keeping their records.

use std::mem;

use parking_lot::Mutex;
use rps_client::{Code, Error};
use rps_contract::{Move, Seat, Terms};
use rps_simulator::league::{
    BuiltInPlayer, MatchTranscript, RoundAction, ScheduledMatch, record_match,
};

use super::entrants::{Entrant, EntrantBot};
use super::hangs::Hangs;
use super::limits::TimeLimits;
use super::running_bot::{Failure, RunningBot};
use crate::Result;
use crate::bots::record::{BotRecord, BotTime, ForfeitCause};
use crate::system::process::CapturedStderr;
use crate::system::signals;

/// Plays the matches of a league. All threads share one.
pub(super) struct MatchRunner<'a> {
    entrants: &'a [Entrant],
    terms: Terms,
    limits: &'a TimeLimits,
    /// One for each entrant.
    histories: Vec<Mutex<History>>,
}

/// What is known of one bot from its matches so far.
#[derive(Default)]
struct History {
    record: BotRecord,
    hangs: Hangs,
}

/// One of the two bots in a match.
enum Contestant<'a> {
    BuiltIn(BuiltInPlayer),
    Running(Box<RunningBot<'a>>),
    /// A program that has failed, and has been killed if it was running.
    Failed(Box<FinishedBot>),
}

#[derive(Default)]
struct FinishedBot {
    failure: Option<Failure>,
    time: BotTime,
    stderr: CapturedStderr,
}

impl<'a> MatchRunner<'a> {
    pub(super) fn new(entrants: &'a [Entrant], terms: Terms, limits: &'a TimeLimits) -> Self {
        let histories = entrants.iter().map(|_| Mutex::default()).collect();
        Self { entrants, terms, limits, histories }
    }

    /// The bots are asked one after the other, so that each one's clock runs only for itself.
    pub(super) fn play(&self, fixture: &ScheduledMatch) -> Result<MatchTranscript> {
        let mut contestants = Seat::BOTH.map(|seat| self.start(fixture, seat));
        let transcript = record_match(&self.terms, |seat, last_round| {
            seat.pick(contestants.each_mut()).next_action(&self.terms, last_round)
        });
        if signals::is_stop_requested() {
            return Err(Error::new(
                Code::Interrupted,
                "the league was stopped before its end, and nothing was written",
            ));
        }
        for (seat, contestant) in Seat::BOTH.into_iter().zip(contestants) {
            self.keep_record(fixture, seat, contestant.finish())?;
        }
        Ok(transcript)
    }

    /// The record of each entrant.
    pub(super) fn into_records(self) -> Vec<BotRecord> {
        self.histories.into_iter().map(|history| history.into_inner().record).collect()
    }

    fn start(&self, fixture: &ScheduledMatch, seat: Seat) -> Contestant<'a> {
        let player = seat.pick(fixture.players);
        let seed = seat.pick(fixture.seeds);
        let program = match &self.entrants[player].bot {
            EntrantBot::BuiltIn(strategy) => {
                return Contestant::BuiltIn(BuiltInPlayer::new(*strategy, seed));
            }
            EntrantBot::Program(program) => program,
        };
        let verdict = self.histories[player].lock().hangs.verdict();
        let started = match verdict {
            Some(failure) => Err(Failure::OfBot(failure)),
            None => RunningBot::start(program, self.limits, &self.terms, seed),
        };
        match started {
            Ok(bot) => Contestant::Running(Box::new(bot)),
            Err(failure) => Contestant::failed(failure, FinishedBot::default()),
        }
    }

    fn keep_record(&self, fixture: &ScheduledMatch, seat: Seat, bot: FinishedBot) -> Result<()> {
        let failure = match bot.failure {
            Some(Failure::OfMachine(error)) => return Err(error),
            Some(Failure::OfBot(failure)) => Some(failure),
            None => None,
        };
        let History { record, hangs } = &mut *self.histories[seat.pick(fixture.players)].lock();
        hangs.count(failure.as_ref(), bot.time);
        if let Some(failure) = failure {
            let cause = ForfeitCause { failure, stderr: bot.stderr.last_lines() };
            record.forfeits.insert(fixture.game, cause);
        }
        record.time.add(bot.time);
        record.add_prints(fixture.game, seat.other().pick(fixture.players), bot.stderr);
        Ok(())
    }
}

impl Contestant<'_> {
    fn failed(failure: Failure, bot: FinishedBot) -> Self {
        Self::Failed(Box::new(FinishedBot { failure: Some(failure), ..bot }))
    }

    /// What it does in the round after `last_round`. A program that fails is killed at once.
    fn next_action(&mut self, terms: &Terms, last_round: Option<[Move; 2]>) -> RoundAction {
        let failure = match self {
            Self::BuiltIn(strategy) => return strategy.next_action(terms, last_round),
            Self::Failed(_) => return RoundAction::Silent,
            Self::Running(bot) => match bot.request_move(terms, last_round) {
                Ok(gesture) => return RoundAction::Shows(gesture),
                Err(failure) => failure,
            },
        };
        let running = mem::replace(self, Self::Failed(Box::default()));
        *self = Self::failed(failure, running.finish());
        RoundAction::Silent
    }

    fn finish(self) -> FinishedBot {
        match self {
            Self::BuiltIn(_) => FinishedBot::default(),
            Self::Failed(bot) => *bot,
            Self::Running(bot) => {
                let (time, stderr) = bot.finish();
                FinishedBot { failure: None, time, stderr }
            }
        }
    }
}
