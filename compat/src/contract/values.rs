//! Amounts, bytes, commitments, moves and terms.

use std::fmt::{Debug, Display};

use rps_contract::{
    Address, Amount, Commitment, GameId, Hash, Hint, Move, MoveCode, PublicKey, RoundId, Salt,
    Score, Seat, Signature, Terms, beats, compute_hash, compute_text_hash, judge, play_match,
};
use utoipa::ToSchema;

use crate::{Borsh, Json};

implements!(Amount: Copy + Debug + Default + Display + Ord + std::hash::Hash + Send + Sync + Json);
implements!(Amount: Borsh + ToSchema);
const _: fn(u64) -> Amount = Amount;
const _: Amount = Amount::ZERO;
const _: fn(u32) -> Amount = Amount::coins;
const _: Amount = Amount::coins(1);
const _: fn(Amount, Amount) -> Option<Amount> = Amount::checked_add;
const _: fn(Amount, Amount) -> Option<Amount> = Amount::checked_sub;

implements!(Address: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Address: ToSchema);
const _: fn([u8; 32]) -> Address = Address;

implements!(Hash: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Hash: ToSchema);
const _: fn([u8; 32]) -> Hash = Hash;
const _: fn(&[&[u8]]) -> Hash = Hash::of;

implements!(Hint: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Hint: ToSchema);
const _: fn([u8; 16]) -> Hint = Hint;

implements!(PublicKey: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(PublicKey: ToSchema);
const _: fn([u8; 32]) -> PublicKey = PublicKey;
const _: fn(&PublicKey) -> Address = PublicKey::address;

implements!(Salt: Clone + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Salt: ToSchema);
const _: fn(Vec<u8>) -> Salt = Salt;
const _: usize = Salt::MAX_BYTES;

implements!(Signature: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Signature: ToSchema);
const _: fn([u8; 64]) -> Signature = Signature;

implements!(Commitment: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Commitment: ToSchema);
literal! { Commitment::Bound { digest: Hash, hint: Hint } }
literal! { Commitment::Portable { digest: Hash } }
const _: fn(Commitment) = |it| match it {
    Commitment::Bound { .. } | Commitment::Portable { .. } => {}
};
const _: fn(&Commitment) -> Hash = Commitment::digest;
const _: fn(&Commitment, &RoundId, &Address, MoveCode, &Salt) -> bool = Commitment::opens;

implements!(RoundId: Copy + Debug + Eq + Send + Sync);
literal! { RoundId { chain_id: Hash, game: GameId, round: u16 } }
fn round_id_digest<M: Into<MoveCode>>() {
    let _: fn(&RoundId, &Address, M, &Salt) -> Hash = RoundId::digest;
}
const _: fn(&RoundId, &[u8; 32], &Hint) -> Salt = RoundId::salt;

fn any_compute_hash<M: Into<MoveCode>>() {
    let _: fn(M, &Salt) -> Hash = compute_hash;
}

fn any_compute_text_hash<M: Into<MoveCode>>() {
    let _: fn(M, &Salt) -> Hash = compute_text_hash;
}

implements!(Move: Copy + Debug + Display + Eq + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Move: ToSchema);
const _: fn(Move) = |it| match it {
    Move::Rock | Move::Paper | Move::Scissors | Move::Spock | Move::Lizard => {}
};
const _: [Move; 5] = Move::ALL;

implements!(MoveCode: Copy + Debug + Display + Eq + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(MoveCode: ToSchema + From<Move>);
const _: fn(u8) -> MoveCode = MoveCode;
const _: fn(MoveCode, u32) -> Option<Move> = MoveCode::among;

implements!(Score: Copy + Debug + Default + Display + Eq + std::hash::Hash + Send + Sync + Json);
implements!(Score: Borsh + ToSchema);
const _: fn([u32; 2]) -> Score = Score;
const _: fn(Score) -> Option<Seat> = Score::leader;

implements!(Seat: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
const _: fn(Seat) = |it| match it {
    Seat::One | Seat::Two => {}
};
const _: [Seat; 2] = Seat::BOTH;
const _: fn(Seat) -> Seat = Seat::other;
fn seat_pick<T>() {
    let _: fn(Seat, [T; 2]) -> T = Seat::pick::<T>;
}

const _: fn(Move, Move) -> bool = beats;

const _: fn(Move, Move) -> Option<Seat> = judge;

fn any_play_match<I: IntoIterator<Item = (Move, Move)>>() {
    let _: fn(I) -> (Score, Option<Seat>) = play_match;
}

implements!(Terms: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Json + Borsh + ToSchema);
literal! { Terms {
    bet: Amount,
    bond: Amount,
    wins: u32,
    rounds: u32,
    gestures: u32,
    commit_timeout_ms: u64,
    reveal_timeout_ms: u64,
    join_timeout_ms: Option<u64>,
    fee_bps: u32,
} }
const _: u32 = Terms::MAX_ROUNDS;
const _: fn(Amount) -> Terms = Terms::new;
const _: Terms = Terms::new(Amount::ZERO);
const _: fn(&Terms) -> Option<Amount> = Terms::stake;
