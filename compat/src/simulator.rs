//! The API of `rps-simulator`.

mod ledger;
mod tools;
mod tournaments;

// The whole contract is also here.
#[allow(unused_imports)]
use rps_simulator::contract::{
    Account, Action, Address, Amount, Commitment, CommitmentStatus, Context, Effects, Event,
    ExecuteError, Game, GameId, GamePlayers, GameState, Hash, Hint, Host, MAX_TIME_MS, Match, Move,
    MoveCode, Outcome, Phase, PhaseName, PublicKey, Reason, Refusal, RevealStatus, Room, RoomId,
    RoundId, Salt, Score, Seat, Signature, SignedTransaction, Store, Terms, Totals, Transaction,
    Write, beats, compute_hash, compute_text_hash, execute, judge, play_match,
};

const _: fn(Action) -> rps_contract::Action = |it| it;
