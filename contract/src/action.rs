//! What a transaction can ask for.

use alloc::string::String;

use borsh::{BorshDeserialize, BorshSerialize};
use serde::{Deserialize, Serialize};

use crate::{Address, Amount, Commitment, GameId, MoveCode, RoomId, Salt, Terms};

/// One request to the contract. The order of the variants is part of the byte format.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[derive(BorshSerialize, BorshDeserialize, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
#[non_exhaustive]
pub enum Action {
    /// Anyone signs. The amount moves from the sender to `to`.
    Transfer {
        /// Who is paid.
        to: Address,
        /// How much.
        amount: Amount,
    },
    /// Player one signs. Their bet and bond move into escrow.
    CreateGame {
        /// What is offered.
        terms: Terms,
        /// The only account that may join.
        opponent: Option<Address>,
    },
    /// Player two signs. Their bet and bond move into escrow, and round 1 starts.
    JoinGame {
        /// Which game.
        game: GameId,
        /// The terms that the sender saw.
        terms: Terms,
    },
    /// A player signs. Nothing moves.
    CommitMove {
        /// Which game.
        game: GameId,
        /// The round that it is meant for.
        round: u16,
        /// The hidden move.
        commitment: Commitment,
    },
    /// A player signs. The reveal that decides the match pays out the escrow.
    RevealMove {
        /// Which game.
        game: GameId,
        /// The move behind the commitment.
        #[serde(rename = "move")]
        gesture: MoveCode,
        /// The salt behind it.
        salt: Salt,
    },
    /// Anyone signs, after the deadline. The escrow goes to the players, never to the sender.
    ClaimTimeout {
        /// Which game.
        game: GameId,
    },
    /// Player one signs, before anyone has joined. Their stake is returned.
    CancelGame {
        /// Which game.
        game: GameId,
    },
    /// The owner-to-be signs. Nothing moves.
    CreateRoom {
        /// What to call it.
        name: String,
        /// The terms of its games.
        terms: Terms,
    },
    /// The owner signs. Nothing moves, and no game that exists is touched.
    UpdateRoom {
        /// Which room.
        room: RoomId,
        /// The terms of its later games.
        terms: Terms,
    },
    /// The owner signs. Nothing moves, and no game that exists is touched.
    CloseRoom {
        /// Which room.
        room: RoomId,
    },
    /// A player signs. Their stake moves into the room's waiting game, or into a new one.
    EnterRoom {
        /// Which room.
        room: RoomId,
        /// The terms that the sender saw.
        terms: Terms,
    },
}
