//! One game at a prompt, from wherever it stands to its end.

use std::time::{Duration, Instant};

use rps_contract::{Action, GameId, Move, PhaseName};
use rps_node::reports::{GameReport, GameSummary};
use rps_node::{Clock, Problem, words};

use crate::automaton::{Automaton, Outage};
use crate::hand::{Hand, playable};
use crate::output::{self, Report};
use crate::prompt::{self, Typed};
use crate::session::Session;
use crate::{Result, present, signals};

pub(super) struct Table<'a> {
    session: &'a Session,
    hand: Hand,
    id: GameId,
    computer: Automaton,
    /// How many of the game's events have been told.
    told: usize,
    /// The round and move last typed, which an outage must not make the player type again.
    chosen: Option<(u16, Move)>,
    /// The phase, the round, and who had committed and revealed, when they were.
    progress: Option<(PhaseName, u16, [bool; 2], [bool; 2])>,
    /// What the player was last told to wait for.
    awaited: Option<(PhaseName, u16)>,
}

impl<'a> Table<'a> {
    pub(super) fn new(session: &'a Session, hand: Hand, id: GameId, computer: Automaton) -> Self {
        Self { session, hand, id, computer, told: 0, chosen: None, progress: None, awaited: None }
    }

    /// Plays until the game ends or the player leaves. An offer is withdrawn even after a failure.
    pub(super) fn sit(mut self) -> Result {
        let played = self.play();
        played.and(self.leave())
    }

    fn play(&mut self) -> Result<()> {
        let mut outage = Outage::default();
        while !signals::stopped() && outage.endure(self.turn())? != Some(false) {}
        Ok(())
    }

    /// Does the next thing, or waits a moment for it. Returns whether to go on.
    fn turn(&mut self) -> Result<bool> {
        let status = self.hand.ledger.status()?;
        let mut game = self.hand.ledger.game_summary(self.id)?;
        // On a busy ledger most blocks are about other games, and a story can be long.
        let progress = (game.phase, game.round, game.committed, game.revealed);
        if self.progress != Some(progress) {
            game = self.tell()?.summary;
            self.progress = Some(progress);
        }
        if game.outcome.is_some() {
            return Ok(false);
        }
        let rival = &self.computer.hand;
        let computer_is_due = game.awaited().contains(&rival.key.address());
        if game.joinable && game.invited == Some(rival.key.address()) {
            rival.send_unless_overtaken(Action::JoinGame { game: self.id, terms: game.terms })?;
        } else if self.hand.must(&game, PhaseName::Commit) {
            if computer_is_due {
                return self.computer.step(|_| Ok(())).map(|()| true);
            }
            return self.commit(&game, status.clock != Clock::Manual);
        } else if !self.hand.tend(&game)? {
            if computer_is_due {
                self.computer.step(|_| Ok(()))?;
            } else {
                self.wait(&game, status.height)?;
            }
        }
        Ok(true)
    }

    /// Tells whatever has happened since the last time.
    fn tell(&mut self) -> Result<GameReport> {
        let (report, output) = (self.hand.ledger.game(self.id)?, self.session.output);
        let news = report.story.iter().skip(self.told).map(|record| &record.event);
        let terms = (self.told == 0)
            .then(|| format!("Game {}: {}.", self.id, words::terms(&report.summary.terms)));
        let lines: Vec<String> =
            terms.into_iter().chain(present::events(self.session.names(), news)).collect();
        self.told = self.told.max(report.story.len());
        lines.iter().try_for_each(|line| output.narrate(line))?;
        Ok(report)
    }

    fn wait(&mut self, game: &GameSummary, height: u64) -> Result<()> {
        let awaited = (game.phase, game.round);
        if self.awaited.replace(awaited) != Some(awaited) {
            self.session.output.narrate(&present::standing(self.session.names(), game))?;
            if game.phase == PhaseName::Waiting {
                let command = self.session.opponents_command(&format!("play {}", self.id));
                self.session
                    .output
                    .hint(&format!("Your opponent runs: {command}\nCtrl-C withdraws the offer."));
            } else if self.hand.must(game, PhaseName::Reveal) {
                present::next_steps(self.session, game)
                    .iter()
                    .for_each(|step| self.session.output.hint(step));
            }
        }
        self.hand.ledger.status_after(height).map(drop)
    }

    /// Asks for a move, or commits to the one that was given. Returns whether to go on.
    fn commit(&mut self, game: &GameSummary, clock_runs: bool) -> Result<bool> {
        if let Some((_, gesture)) = self.chosen.filter(|&(round, _)| round == game.round) {
            return self.hand.send_unless_overtaken(self.hand.commit(game, gesture)?).map(|_| true);
        }
        let line = match self.ask(game, clock_runs)? {
            Typed::Line(line) => line,
            Typed::Withdrawn => return Ok(true),
            Typed::Interrupted => return Ok(false),
        };
        match playable(&line, game.terms.gestures) {
            Some(gesture) => self.chosen = Some((game.round, gesture)),
            None => output::warn(&format!(
                "that is not a move: type {}, or Ctrl-C to leave",
                choices(game)
            )),
        }
        Ok(true)
    }

    fn ask(&self, game: &GameSummary, clock_runs: bool) -> Result<Typed> {
        if !prompt::can_ask() {
            return Ok(prompt::read_line()?.map_or(Typed::Interrupted, Typed::Line));
        }
        let [mine, theirs] = self
            .hand
            .seat_in(game, PhaseName::Commit)
            .map(|seat| [seat, seat.other()].map(|seat| seat.pick(game.score.0)))?;
        let (asked, allowed) = (
            Instant::now(),
            Duration::from_millis(game.deadline_ms.unwrap_or(0).saturating_sub(game.time_ms)),
        );
        prompt::hidden(|| {
            let left =
                allowed.checked_sub(if clock_runs { asked.elapsed() } else { Duration::ZERO })?;
            let left = words::duration(left.as_secs() * 1_000);
            Some(format!(
                "Round {}, {mine}-{theirs}, {left} left. Your move ({}; hidden): ",
                game.round,
                choices(game)
            ))
        })
    }

    /// Withdraws an offer that nobody took, and says how things stand.
    fn leave(&mut self) -> Result {
        self.hand.withdraw(self.id)?;
        let report = self.tell()?;
        let resume = self.session.command(&format!(
            "play {} --as {}",
            self.id,
            self.session.names().of(&self.hand.key.address())
        ));
        let why =
            format!("the game is not over, and a missed deadline forfeits it. To resume: {resume}");
        let unfinished = report.summary.outcome.is_none().then(|| Problem::new("unfinished", why));
        let balance = self.hand.ledger.account(self.hand.key.address())?.balance;
        Ok(Report::new(report).line(format!("You have {balance}.")).failing(unfinished))
    }
}

fn choices(game: &GameSummary) -> &'static str {
    if game.terms.gestures == 5 { "r, p, s, spock, lizard" } else { "rock, paper, scissors" }
}
