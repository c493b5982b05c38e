//! Events and terms in words, for the command line and the page alike.
//!
//! The sentences are for people, and may change in any release. `names.rs` says what each account
//! is called, and `text.rs` makes users' text safe to show.

use rps_contract::{
    Address, Amount, Commitment, Event, Move, Outcome, PhaseName, Reason, Score, Seat, Terms,
    format_duration, format_time_between,
};

use crate::reports::{EventRecord, GameSummary};

mod names;
mod text;

pub use names::Names;
pub use text::{is_control_or_bidi, printable, printable_json};

impl Names {
    /// One sentence that says what happened.
    pub fn tell(&self, event: &Event) -> String {
        let name = |address| self.of(address);
        match event {
            Event::Transferred { from, to, amount } => {
                format!("{} sent {amount} to {}.", name(from), name(to))
            }
            Event::GameCreated { game, player, invited, room, .. } => {
                let detail = match (invited, room) {
                    (Some(guest), _) => format!(" for {}", name(guest)),
                    (None, Some(room)) => format!(" in room {room}"),
                    (None, None) => String::new(),
                };
                format!("{} created game {game}{detail}.", name(player))
            }
            Event::GameJoined { game, player } => format!("{} joined game {game}.", name(player)),
            Event::Staked { player, bet, bond: Amount::ZERO, .. } => {
                format!("{} bet {bet}.", name(player))
            }
            Event::Staked { player, bet, bond, .. } => {
                format!("{} bet {bet}, with a bond of {bond}.", name(player))
            }
            Event::RoundStarted { round, .. } => format!("Round {round} began."),
            Event::MoveCommitted { player, commitment: Commitment::Bound { .. }, .. } => {
                format!("{} committed to a move.", name(player))
            }
            Event::MoveCommitted { player, .. } => {
                format!("{} committed to a portable digest.", name(player))
            }
            Event::RevealStarted { .. } => "Both moves are sealed.".into(),
            Event::MoveRevealed { player, gesture, .. } => {
                format!("{} revealed {gesture}.", name(player))
            }
            Event::RoundJudged { round, moves, winner, score, .. } => {
                let seat = rps_contract::judge(moves[0], moves[1]).unwrap_or(Seat::One);
                let score = score_of(seat, *score);
                format!("{} ({score}).", self.round_result(*round, *moves, *winner))
            }
            Event::GameEnded { game, outcome, winner } => {
                format!("Game {game} is over: {}.", self.ending(*outcome, *winner))
            }
            Event::Paid { to, amount, reason, .. } => match reason {
                Reason::Winnings => format!("{} wins {amount}.", name(to)),
                _ => format!("{} gets {amount}: {}.", name(to), why_paid(*reason)),
            },
            Event::RoomCreated { room, owner, name: title, .. } => {
                format!("{} opened room {room}, \"{}\".", name(owner), printable(title))
            }
            Event::RoomUpdated { room, terms: new } => {
                format!("Room {room} has new terms: {}.", terms(new))
            }
            Event::RoomClosed { room } => format!("Room {room} is closed."),
            other => format!("{other:?}"),
        }
    }

    /// Who took a round and with which move, as a clause.
    pub fn round_result(&self, round: u16, moves: [Move; 2], winner: Option<Address>) -> String {
        let [one, two] = moves;
        let Some(winner) = winner else {
            return format!("Round {round} is drawn: both played {one}");
        };
        let seat = rps_contract::judge(one, two).unwrap_or(Seat::One);
        let winning = seat.pick(moves);
        let losing = seat.other().pick(moves);
        format!("Round {round} goes to {}: {winning} beats {losing}", self.of(&winner))
    }

    /// Where a game stands, as a clause: who must act and by when, or how it ended.
    pub fn standing(&self, game: &GameSummary) -> String {
        if let Some(outcome) = game.outcome {
            return self.ending(outcome, game.winner);
        }
        if game.is_overdue() {
            return "time is up, and anyone may claim".into();
        }
        let turn = self.turn(game);
        match game.deadline_ms {
            Some(deadline_ms) => {
                format!("{turn} within {}", format_time_between(game.time_ms, deadline_ms))
            }
            None => turn,
        }
    }

    /// If `record` ends a game by a timeout or a withdrawal, a sentence that says which, and who
    /// sent it.
    pub fn why_it_ended(&self, story: &[EventRecord], record: &EventRecord) -> Option<String> {
        let Event::GameEnded { .. } = record.event else { return None };
        let last_deadline = story.iter().rev().find_map(|earlier| match earlier.event {
            Event::GameCreated { deadline_ms, .. } => Some(("join", deadline_ms?)),
            Event::RoundStarted { deadline_ms, .. } => Some(("commit", deadline_ms)),
            Event::RevealStarted { deadline_ms, .. } => Some(("reveal", deadline_ms)),
            _ => None,
        });
        let sender = self.of(&record.sender);
        match last_deadline {
            Some((step, deadline_ms)) if deadline_ms < record.time_ms => {
                let created_ms = story.first()?.time_ms;
                let when = format_time_between(created_ms, deadline_ms);
                Some(format!("The time to {step} ran out at +{when}, and {sender} ended the game."))
            }
            _ => Some(format!("{sender} withdrew the offer.")),
        }
    }

    /// Who must do what next.
    pub fn turn(&self, game: &GameSummary) -> String {
        if game.phase == PhaseName::Waiting {
            let joiner = game.invited.map_or("anyone".into(), |guest| self.of(&guest));
            return format!("{joiner} may join");
        }
        let awaited: Vec<String> = game.awaited().iter().map(|player| self.of(player)).collect();
        format!("{} must {}", awaited.join(" and "), game.phase)
    }

    /// How a game ended, as a clause.
    pub fn ending(&self, outcome: Outcome, winner: Option<Address>) -> String {
        let winner = winner.map(|winner| self.of(&winner)).unwrap_or_default();
        match outcome {
            Outcome::Won => format!("{winner} won"),
            Outcome::Forfeit => {
                format!("{winner} won by forfeit, as the opponent did not act in time")
            }
            Outcome::Draw => "it is a draw".into(),
            Outcome::Abandoned => "it was abandoned, as neither player acted in time".into(),
            Outcome::Cancelled => "it was cancelled before anyone joined".into(),
        }
    }
}

/// A score with the wins of `seat` first, for a sentence that is about that player.
pub fn score_of(seat: Seat, score: Score) -> Score {
    Score([seat.pick(score.0), seat.other().pick(score.0)])
}

/// What a payment is, as a phrase.
pub fn why_paid(reason: Reason) -> &'static str {
    match reason {
        Reason::Winnings => "the pot",
        Reason::Fee => "the room's fee",
        Reason::BetReturned => "their bet back",
        Reason::BondReturned => "their bond back",
        Reason::BondForfeited => "the bond that the opponent forfeited",
    }
}

/// The two ends of an address or a hash: `0x2804db…2981`.
pub fn shorten(value: &impl ToString) -> String {
    let text = value.to_string();
    match (text.get(..8), text.get(text.len().saturating_sub(4)..)) {
        (Some(start), Some(end)) => format!("{start}…{end}"),
        _ => text,
    }
}

/// Every term that matters, in one line.
pub fn terms(terms: &Terms) -> String {
    let parts = [
        Some(format!("bet {}", terms.bet)),
        (terms.bond != Amount::ZERO).then(|| format!("bond {}", terms.bond)),
        Some(length(terms)),
        (terms.gestures == 5).then(|| "with Spock and lizard".into()),
        Some(format!("{} to commit", format_duration(terms.commit_timeout_ms))),
        Some(format!("{} to reveal", format_duration(terms.reveal_timeout_ms))),
        terms.join_timeout_ms.map(|ms| format!("{} to join", format_duration(ms))),
        (terms.fee_bps > 0).then(|| format!("fee {}%", f64::from(terms.fee_bps) / 100.0)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

/// How long a match is: `one round`, `first to 2`.
pub fn length(terms: &Terms) -> String {
    match (terms.wins, terms.rounds) {
        (_, 1) => "one round".into(),
        (wins, rounds) if wins == rounds => format!("{rounds} rounds"),
        (wins, Terms::MAX_ROUNDS) => format!("first to {wins}"),
        (wins, rounds) => format!("first to {wins} in {rounds} rounds"),
    }
}
