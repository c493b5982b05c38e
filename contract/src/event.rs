//! What an accepted transaction did. A game's events tell its whole story, and every payment.

use alloc::string::String;
use alloc::vec;
use alloc::vec::Vec;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Address, Amount, Commitment, GameId, Move, Outcome, RoomId, Salt, Score, Terms};

/// One thing that happened. The order of the variants is part of the stored format.
#[derive(Clone, Debug, PartialEq, Eq, BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Event {
    /// Coins moved between accounts.
    Transferred {
        /// Who paid.
        from: Address,
        /// Who was paid.
        to: Address,
        /// How much.
        amount: Amount,
    },
    /// An offer was made.
    GameCreated {
        /// Which game.
        game: GameId,
        /// Player one.
        player: Address,
        /// What is offered.
        terms: Terms,
        /// The only account that may join.
        invited: Option<Address>,
        /// The room that opened it.
        room: Option<RoomId>,
        /// The last instant to join.
        deadline_ms: Option<u64>,
    },
    /// An offer was taken.
    GameJoined {
        /// Which game.
        game: GameId,
        /// Player two.
        player: Address,
    },
    /// A player's bet and bond moved into escrow.
    Staked {
        /// Which game.
        game: GameId,
        /// Who paid.
        player: Address,
        /// Their share of the pot.
        bet: Amount,
        /// What they also lose by forfeiting.
        bond: Amount,
    },
    /// The game entered COMMIT.
    RoundStarted {
        /// Which game.
        game: GameId,
        /// Which round.
        round: u16,
        /// The last instant to commit.
        deadline_ms: u64,
    },
    /// A player hid a move.
    MoveCommitted {
        /// Which game.
        game: GameId,
        /// Which round.
        round: u16,
        /// Who.
        player: Address,
        /// The hidden move.
        commitment: Commitment,
    },
    /// Both commitments are in, and the game entered REVEAL.
    RevealStarted {
        /// Which game.
        game: GameId,
        /// Which round.
        round: u16,
        /// The last instant to reveal.
        deadline_ms: u64,
    },
    /// A player opened their commitment.
    MoveRevealed {
        /// Which game.
        game: GameId,
        /// Which round.
        round: u16,
        /// Who.
        player: Address,
        /// The move.
        #[serde(rename = "move")]
        gesture: Move,
        /// The salt that hid it.
        salt: Salt,
    },
    /// Both moves are open.
    RoundJudged {
        /// Which game.
        game: GameId,
        /// Which round.
        round: u16,
        /// Player one's move, then player two's.
        moves: [Move; 2],
        /// Who took the round. Nobody, in a draw.
        winner: Option<Address>,
        /// The score with this round counted.
        score: Score,
    },
    /// The game entered COMPLETE. Its payments follow.
    GameEnded {
        /// Which game.
        game: GameId,
        /// How it ended.
        outcome: Outcome,
        /// Who takes the pot.
        winner: Option<Address>,
    },
    /// Coins left escrow. A payment of nothing has no event.
    Paid {
        /// Which game.
        game: GameId,
        /// Who was paid.
        to: Address,
        /// How much.
        amount: Amount,
        /// Why.
        reason: Reason,
    },
    /// A room was made.
    RoomCreated {
        /// Which room.
        room: RoomId,
        /// Who made it.
        owner: Address,
        /// Its name.
        name: String,
        /// The terms of its games.
        terms: Terms,
    },
    /// A room's terms changed.
    RoomUpdated {
        /// Which room.
        room: RoomId,
        /// The terms of its later games.
        terms: Terms,
    },
    /// A room was closed.
    RoomClosed {
        /// Which room.
        room: RoomId,
    },
}

/// Why coins left escrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// Both bets, less the fee.
    Winnings,
    /// The room owner's share.
    Fee,
    /// A player's own bet.
    BetReturned,
    /// A player's own bond.
    BondReturned,
    /// The bond of an opponent who did not act in time.
    BondForfeited,
}

impl Event {
    /// The game that this is about, if any.
    pub fn game(&self) -> Option<GameId> {
        match *self {
            Self::GameCreated { game, .. }
            | Self::GameJoined { game, .. }
            | Self::Staked { game, .. }
            | Self::RoundStarted { game, .. }
            | Self::MoveCommitted { game, .. }
            | Self::RevealStarted { game, .. }
            | Self::MoveRevealed { game, .. }
            | Self::RoundJudged { game, .. }
            | Self::GameEnded { game, .. }
            | Self::Paid { game, .. } => Some(game),
            Self::Transferred { .. }
            | Self::RoomCreated { .. }
            | Self::RoomUpdated { .. }
            | Self::RoomClosed { .. } => None,
        }
    }

    /// What this event added to each balance that it changed, in base units.
    pub fn balance_changes(&self) -> Vec<(Address, i128)> {
        let units = |amount: Amount| i128::from(amount.0);
        match *self {
            Self::Transferred { from, to, amount } => {
                vec![(from, -units(amount)), (to, units(amount))]
            }
            Self::Staked { player, bet, bond, .. } => vec![(player, -units(bet) - units(bond))],
            Self::Paid { to, amount, .. } => vec![(to, units(amount))],
            _ => Vec::new(),
        }
    }
}
