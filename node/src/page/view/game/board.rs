//! The state of a game after some of its transactions, worked out from its events alone.

use rps_client::describe;
use rps_client::reports::EventRecord;
use rps_contract::{Address, Amount, Event, Hash, Move, Outcome, PhaseName, Salt, Score};

pub(super) struct GameBoard {
    phase: PhaseName,
    /// Set once the game is over.
    pub(super) end: Option<BoardEnd>,
    /// By seat: the creator, and then whoever joined.
    pub(super) players: [Option<Address>; 2],
    pub(super) score: Score,
    pub(super) rounds: Vec<BoardRound>,
    pub(super) transfers: Vec<EscrowTransfer>,
    /// What the game still holds.
    pub(super) escrow: Amount,
}

#[derive(Clone, Copy)]
pub(super) struct BoardEnd {
    pub(super) outcome: Outcome,
    pub(super) winner: Option<Address>,
    /// The phase that the game was in when it ended.
    last_phase: PhaseName,
}

#[derive(Clone, Default)]
pub(super) struct BoardRound {
    pub(super) number: u16,
    /// By seat.
    pub(super) hands: [BoardHand; 2],
    /// The step in which both moves were revealed.
    pub(super) judged_at_step: Option<usize>,
    /// The score after this round, once it is judged.
    pub(super) score: Score,
}

/// One player's part in a round.
#[derive(Clone, Default)]
pub(super) struct BoardHand {
    /// The digest of their commitment, once they have committed.
    pub(super) digest: Option<Hash>,
    pub(super) revealed: Option<Move>,
    /// The salt that hid the move, once it is revealed.
    pub(super) salt: Option<Salt>,
    pub(super) won: bool,
}

/// Coins that entered or left escrow.
pub(super) struct EscrowTransfer {
    pub(super) account: Address,
    /// Whether the coins left escrow.
    pub(super) is_payout: bool,
    pub(super) amount: Amount,
    /// What the coins are, such as "their bet".
    pub(super) label: &'static str,
}

impl GameBoard {
    /// The board after `steps`, each of which is the events of one transaction.
    pub(super) fn after(steps: &[&[EventRecord]]) -> Self {
        let mut board = Self {
            phase: PhaseName::Waiting,
            end: None,
            players: [None, None],
            score: Score::default(),
            rounds: Vec::new(),
            transfers: Vec::new(),
            escrow: Amount::ZERO,
        };
        for (step, records) in (1..).zip(steps) {
            for record in *records {
                board.apply(step, &record.event);
            }
        }
        board
    }

    fn apply(&mut self, step: usize, event: &Event) {
        match *event {
            Event::GameCreated { player, .. } => self.players[0] = Some(player),
            Event::GameJoined { player, .. } => self.players[1] = Some(player),
            Event::Staked { player, bet, bond, .. } => {
                self.add_stake(player, bet, "their bet");
                self.add_stake(player, bond, "their bond");
            }
            Event::RoundStarted { round, .. } => {
                self.phase = PhaseName::Commit;
                self.rounds.push(BoardRound { number: round, ..BoardRound::default() });
            }
            Event::MoveCommitted { player, commitment, .. } => {
                if let Some(hand) = self.current_hand(player) {
                    hand.digest = Some(commitment.digest());
                }
            }
            Event::RevealStarted { .. } => self.phase = PhaseName::Reveal,
            Event::MoveRevealed { player, gesture, ref salt, .. } => {
                if let Some(hand) = self.current_hand(player) {
                    hand.revealed = Some(gesture);
                    hand.salt = Some(salt.clone());
                }
            }
            Event::RoundJudged { winner, score, .. } => {
                self.score = score;
                if let Some(round) = self.rounds.last_mut() {
                    round.judged_at_step = Some(step);
                    round.score = score;
                }
                if let Some(hand) = winner.and_then(|winner| self.current_hand(winner)) {
                    hand.won = true;
                }
            }
            Event::GameEnded { outcome, winner, .. } => {
                self.end = Some(BoardEnd { outcome, winner, last_phase: self.phase });
                self.phase = PhaseName::Complete;
            }
            Event::Paid { to, amount, reason, .. } => {
                let label = describe::why_paid(reason);
                self.add_transfer(EscrowTransfer { account: to, is_payout: true, amount, label });
            }
            _ => {}
        }
    }

    /// The player's hand in the latest round, if a round has started.
    fn current_hand(&mut self, player: Address) -> Option<&mut BoardHand> {
        let seat = if self.players[0] == Some(player) { 0 } else { 1 };
        let round = self.rounds.last_mut()?;
        Some(&mut round.hands[seat])
    }

    fn add_stake(&mut self, account: Address, amount: Amount, label: &'static str) {
        self.add_transfer(EscrowTransfer { account, is_payout: false, amount, label });
    }

    fn add_transfer(&mut self, transfer: EscrowTransfer) {
        if transfer.amount == Amount::ZERO {
            return;
        }
        let escrow = if transfer.is_payout {
            self.escrow.checked_sub(transfer.amount)
        } else {
            self.escrow.checked_add(transfer.amount)
        };
        // Only a faulty node sends events that do not add up. The game is shown all the same.
        self.escrow = escrow.unwrap_or(Amount::ZERO);
        self.transfers.push(transfer);
    }

    /// Whether the game is in the phase of this name, which the diagram then highlights.
    pub(super) fn is_in_phase(&self, phase: &str) -> bool {
        self.phase.to_string() == phase
    }

    /// Whether the game ended in the phase, and with the outcome, of these names.
    pub(super) fn ended_with(&self, phase: &str, outcome: &str) -> bool {
        let Some(end) = self.end else { return false };
        end.last_phase.to_string() == phase && end.outcome.to_string() == outcome
    }
}
