//! Why the rules say no.

use alloc::format;
use alloc::string::{String, ToString};

use crate::{Address, Amount, GameId, Hash, PhaseName, RoomId, format_time_between};

/// The first rule that a transaction broke. A refused transaction changes nothing.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[derive(strum::IntoStaticStr, strum::VariantNames, strum::EnumDiscriminants)]
#[strum(serialize_all = "snake_case")]
#[strum_discriminants(
    name(RefusalCode),
    non_exhaustive,
    derive(Hash, strum::Display, strum::EnumString)
)]
#[strum_discriminants(strum(serialize_all = "snake_case"))]
#[strum_discriminants(doc = "A [`Refusal`] without its values. As text, it is the refusal's code.")]
#[non_exhaustive]
pub enum Refusal {
    /// The bytes are not a transaction within the limits.
    #[error("this is not a valid transaction: {reason}")]
    Malformed {
        /// What is wrong with them.
        reason: String,
    },
    /// The signature is not the sender's, over this transaction.
    #[error("the signature is not valid for this sender and transaction")]
    BadSignature,
    /// It was signed for another ledger.
    #[error("the transaction is for chain {given}, and this is chain {expected}")]
    WrongChain {
        /// This ledger.
        expected: Hash,
        /// The one that it names.
        given: Hash,
    },
    /// It came too late.
    #[error(
        "the transaction was valid until {} ago, by the ledger's clock: sign a new one",
        format_time_between(*.expires_ms, *.now_ms)
    )]
    Expired {
        /// Its expiry.
        expires_ms: u64,
        /// The block's time.
        now_ms: u64,
    },
    /// It is not the sender's next transaction.
    #[error("the transaction has nonce {given}, and the sender's next is {expected}")]
    BadNonce {
        /// The sender's next nonce.
        expected: u64,
        /// The transaction's.
        given: u64,
    },
    /// A bet or transfer of nothing.
    #[error("the amount must be above 0")]
    ZeroAmount,
    /// The sender cannot pay.
    #[error("this needs {}, and the sender holds {held}", cost(*.needed))]
    InsufficientFunds {
        /// The cost, or `None` if it overflows.
        needed: Option<Amount>,
        /// The sender's balance.
        held: Amount,
    },
    /// A term is out of range.
    #[error("{term} is {given}, and must be {allowed}")]
    BadTerms {
        /// Which term.
        term: &'static str,
        /// Its value.
        given: String,
        /// Its range.
        allowed: &'static str,
    },
    /// One account would take both seats.
    #[error("a player cannot be their own opponent")]
    SelfPlay,
    /// The game does not exist.
    #[error("there is no game {game}")]
    NoSuchGame {
        /// Which game.
        game: GameId,
    },
    /// The game is in another phase or round.
    #[error("game {game} is {}, so this is not allowed", standing(*.phase, *.round))]
    WrongPhase {
        /// Which game.
        game: GameId,
        /// Its phase.
        phase: PhaseName,
        /// Its round, while one is being played.
        round: Option<u16>,
    },
    /// The time to act is over.
    #[error("the deadline was {} ago", format_time_between(*.deadline_ms, *.now_ms))]
    DeadlinePassed {
        /// The last instant to act.
        deadline_ms: u64,
        /// The block's time.
        now_ms: u64,
    },
    /// The game is for someone else.
    #[error("game {game} is open only to {invited}")]
    NotInvited {
        /// Which game.
        game: GameId,
        /// Who may join.
        invited: Address,
    },
    /// The sender signed other terms than those on offer.
    #[error("the terms on offer are not the terms that were signed")]
    TermsMismatch,
    /// The sender has no seat.
    #[error("the sender is not a player of game {game}")]
    NotAPlayer {
        /// Which game.
        game: GameId,
    },
    /// The sender has committed in this round.
    #[error("the sender has already committed in this round")]
    AlreadyCommitted,
    /// The portable digest is the opponent's.
    #[error("the opponent has committed the same digest in this round")]
    DuplicateCommitment,
    /// The sender has revealed in this round.
    #[error("the sender has already revealed in this round")]
    AlreadyRevealed,
    /// The game has no such move.
    #[error("the move is not one of this game's {gestures} gestures")]
    BadMove {
        /// How many moves it has.
        gestures: u32,
    },
    /// The move and salt are not those behind the commitment.
    #[error("that move and salt do not open the commitment")]
    CommitmentMismatch,
    /// A player may still act.
    #[error("the deadline is {}", time_left(*.now_ms, *.deadline_ms))]
    DeadlineNotReached {
        /// The last instant to act.
        deadline_ms: u64,
        /// The block's time.
        now_ms: u64,
    },
    /// Only player one may cancel.
    #[error("only the creator of game {game} can cancel it")]
    NotCreator {
        /// Which game.
        game: GameId,
    },
    /// The room's name is empty, too long or holds a control character.
    #[error(
        "a room's name is 1 to 64 bytes with no control characters; this one has {bytes} bytes"
    )]
    BadName {
        /// Its length.
        bytes: usize,
    },
    /// The room does not exist.
    #[error("there is no room {room}")]
    NoSuchRoom {
        /// Which room.
        room: RoomId,
    },
    /// Only the owner may change a room.
    #[error("only the owner of room {room} can change it")]
    NotOwner {
        /// Which room.
        room: RoomId,
    },
    /// The room is closed.
    #[error("room {room} is closed")]
    RoomClosed {
        /// Which room.
        room: RoomId,
    },
}

impl Refusal {
    /// Every code. A new one is only ever added at the end, so a code's position is stable too.
    pub const CODES: &[&str] = <Self as strum::VariantNames>::VARIANTS;

    /// The stable name of this refusal, such as `wrong_phase`.
    pub fn code(&self) -> &'static str {
        self.into()
    }
}

fn cost(needed: Option<Amount>) -> String {
    needed.map_or("more than any balance can hold".into(), |amount| amount.to_string())
}

fn time_left(now_ms: u64, deadline_ms: u64) -> String {
    if now_ms == deadline_ms {
        return "now, and a claim is allowed only after it".into();
    }
    format!("still {} away", format_time_between(now_ms, deadline_ms))
}

fn standing(phase: PhaseName, round: Option<u16>) -> String {
    match round {
        Some(round) => format!("in the {phase} phase of round {round}"),
        None if phase == PhaseName::Complete => "over".into(),
        None => phase.to_string(),
    }
}
