//! A game as it stood after some of its transactions, worked out from its events alone.

use rps_client::describe;
use rps_client::reports::{EventRecord, GameReport};
use rps_contract::{Address, Amount, Event, Hash, Move, Outcome, PhaseName, Score};

pub(crate) struct Board {
    pub(crate) phase: PhaseName,
    /// How it ended, and the phase that it ended in.
    pub(crate) ending: Option<(Outcome, PhaseName)>,
    pub(crate) winner: Option<Address>,
    pub(crate) players: [Option<Address>; 2],
    pub(crate) score: Score,
    pub(crate) rounds: Vec<Round>,
    pub(crate) flows: Vec<Flow>,
    pub(crate) escrow: Amount,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Round {
    pub(crate) number: u16,
    pub(crate) hands: [Side; 2],
    pub(crate) judged: bool,
}

/// One player's side of a round.
#[derive(Clone, Copy, Default)]
pub(crate) struct Side {
    pub(crate) digest: Option<Hash>,
    pub(crate) shown: Option<Move>,
    pub(crate) won: bool,
}

/// Coins that entered or left escrow.
pub(crate) struct Flow {
    pub(crate) account: Address,
    pub(crate) paid_out: bool,
    pub(crate) amount: Amount,
    pub(crate) why: &'static str,
}

/// A game's events, one group for each transaction.
pub(crate) fn steps(game: &GameReport) -> Vec<&[EventRecord]> {
    game.story.chunk_by(|a, b| a.tx == b.tx).collect()
}

impl Board {
    pub(crate) fn after(steps: &[&[EventRecord]]) -> Self {
        let (ending, winner, players, score, rounds, flows, escrow) = Default::default();
        let mut board = Self {
            phase: PhaseName::Waiting,
            ending,
            winner,
            players,
            score,
            rounds,
            flows,
            escrow,
        };
        steps.iter().copied().flatten().for_each(|record| board.apply(&record.event));
        board
    }

    fn apply(&mut self, event: &Event) {
        match *event {
            Event::GameCreated { player, .. } => self.players[0] = Some(player),
            Event::GameJoined { player, .. } => self.players[1] = Some(player),
            Event::Staked { player, bet, bond, .. } => {
                self.flow(player, false, bet, "their bet");
                self.flow(player, false, bond, "their bond");
            }
            Event::RoundStarted { round, .. } => {
                self.phase = PhaseName::Commit;
                self.rounds.push(Round { number: round, ..Round::default() });
            }
            Event::MoveCommitted { player, commitment, .. } => {
                self.hand(player, |hand| hand.digest = Some(commitment.digest()))
            }
            Event::RevealStarted { .. } => self.phase = PhaseName::Reveal,
            Event::MoveRevealed { player, gesture, .. } => {
                self.hand(player, |hand| hand.shown = Some(gesture))
            }
            Event::RoundJudged { winner, score, .. } => {
                self.score = score;
                self.rounds.last_mut().into_iter().for_each(|round| round.judged = true);
                winner.into_iter().for_each(|winner| self.hand(winner, |hand| hand.won = true));
            }
            Event::GameEnded { outcome, winner, .. } => {
                (self.ending, self.winner) = (Some((outcome, self.phase)), winner);
                self.phase = PhaseName::Complete;
            }
            Event::Paid { to, amount, reason, .. } => {
                self.flow(to, true, amount, describe::why_paid(reason))
            }
            _ => {}
        }
    }

    fn hand(&mut self, player: Address, change: impl FnOnce(&mut Side)) {
        if let Some(round) = self.rounds.last_mut() {
            change(&mut round.hands[usize::from(self.players[0] != Some(player))]);
        }
    }

    fn flow(&mut self, account: Address, paid_out: bool, amount: Amount, why: &'static str) {
        if amount != Amount::ZERO {
            let escrow = if paid_out {
                self.escrow.checked_sub(amount)
            } else {
                self.escrow.checked_add(amount)
            };
            self.escrow = escrow.unwrap_or_default();
            self.flows.push(Flow { account, paid_out, amount, why });
        }
    }

    /// Whether the diagram lights `phase`.
    pub(crate) fn is_in(&self, phase: &str) -> bool {
        self.phase.to_string() == phase
    }

    /// Whether the game left `phase` by `outcome`.
    pub(crate) fn left(&self, phase: &str, outcome: &str) -> bool {
        self.ending
            .is_some_and(|(how, from)| from.to_string() == phase && how.to_string() == outcome)
    }
}
