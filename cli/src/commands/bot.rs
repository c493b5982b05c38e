//! `bot`: a player that finds its own games.

use std::time::Duration;

use clap::Args;
use rps_contract::{Action, Amount, PhaseName, Refusal, RoomId, Terms};
use rps_node::reports::{Gain, GameReport, GameSummary};
use rps_node::{Error, GameFilter, Paging, Problem, words};
use rps_simulator::{Strategy, values};
use serde_json::json;

use crate::args::room_id;
use crate::automaton::{Automaton, Outage};
use crate::hand::Hand;
use crate::mind::{Mind, Program};
use crate::output::{self, Report};
use crate::session::Session;
use crate::{Result, present, signals};

/// The strategies that misbehave would only lose a real stake.
pub(super) fn fair_strategy(text: &str) -> std::result::Result<Strategy, &'static str> {
    let strategy = text.parse::<Strategy>().ok().filter(|strategy| strategy.plays_fair());
    strategy.ok_or("write random, constant, frequency or markov")
}

#[derive(Args)]
pub(crate) struct Bot {
    /// The most to put at risk in one game, bet and bond together
    #[arg(long, value_name = "AMOUNT", value_parser = values::amount)]
    max_stake: Amount,
    /// Keep entering this room, instead of taking open offers
    #[arg(long, value_parser = room_id)]
    room: Option<RoomId>,
    /// random, constant, frequency or markov
    #[arg(long, default_value = "random", value_parser = fair_strategy, conflicts_with = "program")]
    strategy: Strategy,
    /// Stop after this many games [default: when stopped]
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    games: Option<u64>,
    /// How many games to be in at a time
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u64).range(1..=100))]
    at_once: u64,
    /// Pass over offers whose timeouts would let an opponent stall for longer
    #[arg(long, value_name = "DURATION", default_value = "1h", value_parser = values::duration_ms)]
    max_timeout: u64,
    /// How long the program may take to answer
    #[arg(long, value_name = "DURATION", default_value = "5s", value_parser = values::duration_ms)]
    move_timeout: u64,
    /// A program that reads the opponent's last move (or `none`) and prints its own, a line each
    #[arg(last = true, value_name = "PROGRAM")]
    program: Vec<String>,
}

#[derive(Default)]
struct Record {
    wins: u64,
    losses: u64,
    draws: u64,
    net: i128,
}

impl Record {
    fn games(&self) -> u64 {
        self.wins + self.losses + self.draws
    }

    /// Counts a game that has ended, and returns what it gained.
    fn add(&mut self, me: rps_contract::Address, report: &GameReport) -> Gain {
        match report.summary.winner {
            None => self.draws += u64::from(report.summary.player2.is_some()),
            Some(winner) if winner == me => self.wins += 1,
            Some(_) => self.losses += 1,
        }
        let changes = report.story.iter().flat_map(|record| record.event.balance_changes());
        let gain = changes.filter(|(account, _)| *account == me).map(|(_, change)| change).sum();
        self.net += gain;
        Gain(gain)
    }
}

impl Bot {
    pub(super) fn run(self, session: &Session) -> Result {
        let hand = Hand::new(session.ledger()?, session.signer()?)?;
        let patience = Duration::from_millis(self.move_timeout);
        let program = self
            .program
            .split_first()
            .map(|(name, rest)| Program::start(name, rest, patience))
            .transpose()?;
        let (mut player, mut record) =
            (Automaton::new(hand, Mind::new(self.strategy, program)), Record::default());
        signals::listen()?;
        session.output.mind_the_units(self.max_stake);
        let place = self.room.map_or("open offers".into(), |room| format!("room {room}"));
        session.output.hint(&format!(
            "Playing {place} as {}, for up to {} a game. Ctrl-C stops.",
            session.names().of(&player.hand.key.address()),
            self.max_stake
        ));

        let played = self.play(session, &mut player, &mut record);
        played.and(self.leave(&player.hand))?;
        // Ctrl-C reaches the program too, and that is no fault of its own.
        let breakdown = player.mind.breakdown.filter(|_| !signals::stopped());
        let (Record { wins, losses, draws, .. }, net) = (&record, Gain(record.net));
        Ok(Report::new(json!({ "games": record.games(), "wins": wins, "losses": losses, "draws": draws, "net": net }))
            .line(format!("Played {}: won {wins}, lost {losses} and drew {draws}, for {net}.", present::count(record.games(), "game")))
            .failing(breakdown.map(|why| Problem::new("program_failed", format!("{why}\nAny unfinished game was played out with random moves.")))))
    }

    fn play(&self, session: &Session, player: &mut Automaton, record: &mut Record) -> Result<()> {
        let mut outage = Outage::default();
        // A reason not to go on, which waits until no stake depends on this process.
        let mut obstacle = None;
        while !signals::stopped() {
            match outage.endure(self.turn(session, player, record, obstacle.is_some())) {
                Ok(Some(false)) => break,
                Ok(_) => {}
                Err(error @ Error::Refused(_)) if obstacle.is_none() => obstacle = Some(error),
                Err(error) => return Err(error),
            }
        }
        obstacle.map_or(Ok(()), Err)
    }

    /// Plays its games, and looks for another if it wants one. Returns whether to go on.
    fn turn(
        &self,
        session: &Session,
        player: &mut Automaton,
        record: &mut Record,
        blocked: bool,
    ) -> Result<bool> {
        let (height, me) = (player.hand.ledger.status()?.height, player.hand.key.address());
        player.step(|report| {
            let gain = record.add(me, &report);
            session
                .output
                .narrate(&format!("{} {gain}", present::standing(session.names(), &report.summary)))
        })?;
        player.mind.check_program();
        let live = player.hand.live_games()?;
        let offers = live.iter().filter(|game| game.player2.is_none()).count() as u64;
        // A game that has just ended is still followed, until the next step counts it.
        let under_way = (player.playing().len() as u64).saturating_sub(offers);
        let has_enough = self.games.is_some_and(|games| record.games() + under_way >= games);
        let waits_in_room =
            live.iter().any(|game| game.player2.is_none() && self.is_its_room(game));
        if blocked || has_enough || player.mind.breakdown.is_some() {
            if under_way == 0 {
                return Ok(false);
            }
        } else if under_way < self.at_once && !waits_in_room {
            self.seek(player)?;
        }
        player.hand.ledger.status_after(height).map(|_| true)
    }

    fn is_its_room(&self, game: &GameSummary) -> bool {
        self.room.is_some() && game.room == self.room
    }

    fn seek(&self, player: &mut Automaton) -> Result<()> {
        let Some(action) = self.next_game(&player.hand)? else { return Ok(()) };
        let sent = match player.hand.send_unless_overtaken(action) {
            Err(error) if error.code() == "terms_mismatch" => None,
            sent => sent?,
        };
        sent.and_then(|receipt| receipt.game()).into_iter().for_each(|game| player.follow(game));
        Ok(())
    }

    /// Withdraws its offer in the room, and warns of each game that it leaves unfinished.
    fn leave(&self, hand: &Hand) -> Result<()> {
        for game in hand
            .live_games()?
            .iter()
            .filter(|game| game.player2.is_some() || self.is_its_room(game))
        {
            if hand.withdraw(game.game)?.is_none() {
                output::warn(&format!(
                    "game {} is not over, and a missed deadline forfeits it: start the bot again to finish it",
                    game.game
                ));
            }
        }
        Ok(())
    }

    fn next_game(&self, hand: &Hand) -> Result<Option<Action>> {
        if let Some(id) = self.room {
            let room = hand.ledger.room(id)?;
            if room.closed {
                return Err(Refusal::RoomClosed { room: id }.into());
            }
            if !self.accepts(&room.terms) {
                let why = format!(
                    "room {id} asks more than --max-stake or --max-timeout allows: {}",
                    words::terms(&room.terms)
                );
                return Err(Error::Refused(Problem::new("stake_too_high", why)));
            }
            return Ok(Some(Action::EnterRoom { room: id, terms: room.terms }));
        }
        let (me, offers) = (
            hand.key.address(),
            hand.ledger.games(&GameFilter::in_phase(PhaseName::Waiting), Paging::first(1_000))?,
        );
        let mut offers: Vec<_> = offers
            .games
            .into_iter()
            .filter(|game| game.is_open_to(me) && self.accepts(&game.terms))
            .collect();
        // The oldest that it can pay for, or else any, so that the ledger says what is lacking.
        let balance = Some(hand.ledger.account(me)?.balance);
        offers.sort_by_key(|game| (game.terms.stake() > balance, game.game));
        Ok(offers.first().map(|game| Action::JoinGame { game: game.game, terms: game.terms }))
    }

    fn accepts(&self, terms: &Terms) -> bool {
        terms.stake().is_some_and(|stake| stake <= self.max_stake)
            && terms.commit_timeout_ms.max(terms.reveal_timeout_ms) <= self.max_timeout
    }
}
