//! One game at a prompt: asking for each move, and telling what happens.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rps_client::reports::{GameReport, GameSummary};
use rps_client::{Chooser, Clock, Code, Error, Next, Notice, Player, Strategist, Turn, describe};
use rps_contract::{Action, Address, Commitment, GameId, Move, PhaseName};
use rps_simulator::{Key, Strategy};

use crate::Result;
use crate::args::playable;
use crate::render::present;
use crate::session::Session;
use crate::session::computer;
use crate::system::signals;
use crate::terminal::output::{self, Report};
use crate::terminal::prompt::{self, Typed};

/// Plays until the game ends or the player leaves. An offer is withdrawn even after a failure.
pub(super) fn play(session: &Session, key: &Key, id: GameId, strategy: Strategy) -> Result {
    let (sender, me, rival) = (Arc::new(session.sender()?), key.address(), computer::key(key));
    // If a read fails here the player still sits down, since a stake may depend on it.
    let is_manual = sender.ledger.status().is_ok_and(|status| status.clock == Clock::Manual);
    let keyboard = Keyboard { me, clock_runs: !is_manual };
    let mut player = Player::new(sender.clone(), key.clone(), keyboard).only(id);
    if let Some(game) =
        sender.ledger.game_summary(id).ok().filter(|game| game.invited == Some(rival.address()))
    {
        if game.joinable {
            sender.send(&rival, Action::JoinGame { game: id, terms: game.terms })?;
        }
        player = player
            .with_partner(Player::new(sender.clone(), rival, Strategist::new(strategy)).only(id));
    }
    let mut narrator =
        Narrator { session, me, has_begun: false, is_unfinished: false, awaited: None };
    let played = player.run(signals::stopped, |notice| narrator.tell(notice));

    let resume = session.command(&format!("play {id} --as {}", session.names().of(&me)));
    let why =
        format!("the game is not over, and a missed deadline forfeits it. To resume: {resume}");
    if played.is_err() && narrator.is_unfinished {
        output::warn(&why);
    }
    let report = played.and_then(|_| session.game_to_report(id))?;
    let unfinished = report.summary.outcome.is_none().then(|| Error::new(Code::Unfinished, why));
    let balance = sender.ledger.account(me)?.balance;
    Ok(Report::new(report).line(format!("You have {balance}.")).failing(unfinished))
}

struct Narrator<'a> {
    session: &'a Session,
    me: Address,
    has_begun: bool,
    is_unfinished: bool,
    /// What the player was last told to wait for.
    awaited: Option<(PhaseName, u16)>,
}

impl Narrator<'_> {
    fn tell(&mut self, notice: Notice<'_>) {
        match notice {
            Notice::Story(report) => self.tell_story(report),
            Notice::Unfinished(_) => self.is_unfinished = true,
            other => present::warn_of(other),
        }
    }

    /// A reader who has gone is no reason to forfeit.
    fn say(&self, line: &str) {
        let _ = self.session.output.narrate(line);
    }

    fn tell_story(&mut self, GameReport { summary: game, story, .. }: &GameReport) {
        let (session, id) = (self.session, game.game);
        if !std::mem::replace(&mut self.has_begun, true) {
            self.say(&format!("Game {id}: {}.", describe::terms(&game.terms)));
        }
        present::events(session.names(), story.iter().map(|record| &record.event))
            .iter()
            .for_each(|line| self.say(line));
        let mine = game.seat_of(self.me).and_then(|seat| seat.pick(game.commitments));
        let needs_salt = Next::of(game, self.me) == Next::Reveal
            && matches!(mine, Some(Commitment::Portable { .. }));
        let waits = needs_salt || Next::of(game, self.me) == Next::Wait;
        if !waits
            || self.awaited.replace((game.phase, game.round)) == Some((game.phase, game.round))
        {
            return;
        }
        self.say(&present::standing(session.names(), game));
        if game.phase == PhaseName::Waiting {
            let command = session.opponents_command(&format!("play {id}"));
            session
                .output
                .hint(&format!("Your opponent runs: {command}\nCtrl-C withdraws the offer."));
        } else if needs_salt {
            present::next_steps(session, game).iter().for_each(|step| session.output.hint(step));
        }
    }
}

struct Keyboard {
    me: Address,
    clock_runs: bool,
}

impl Keyboard {
    fn ask(&self, game: &GameSummary, since: Instant) -> Result<Typed> {
        let Some(seat) = game.seat_of(self.me).filter(|_| prompt::can_ask()) else {
            return Ok(prompt::read_line()?.map_or(Typed::Interrupted, Typed::Line));
        };
        let (round, score, choices) =
            (game.round, describe::score_of(seat, game.score), choices(game));
        prompt::hidden(|| {
            let left = game.time_left().checked_sub(if self.clock_runs {
                since.elapsed()
            } else {
                Duration::ZERO
            })?;
            let left = describe::duration(left.as_secs() * 1_000);
            Some(format!("Round {round}, {score}, {left} left. Your move ({choices}; hidden): "))
        })
    }
}

impl Chooser for Keyboard {
    fn choose(&mut self, turn: &Turn<'_>) -> Option<Move> {
        let since = Instant::now();
        loop {
            match self
                .ask(turn.game, since)
                .inspect_err(|why| output::warn(&format!("cannot read a move: {why}")))
            {
                Ok(Typed::Line(line)) => match playable(&line, turn.game.terms.gestures) {
                    None => output::warn(&format!(
                        "that is not a move: type {}, or Ctrl-C to leave",
                        choices(turn.game)
                    )),
                    chosen => return chosen,
                },
                Ok(Typed::Withdrawn) => return None,
                Ok(Typed::Interrupted) | Err(_) => break,
            }
        }
        signals::stop();
        None
    }

    /// A person's move is never made for them.
    fn choose_at_once(&mut self, turn: &Turn<'_>) -> Option<Move> {
        self.choose(turn)
    }
}

fn choices(game: &GameSummary) -> &'static str {
    if game.terms.gestures == 5 { "r, p, s, spock, lizard" } else { "rock, paper, scissors" }
}
