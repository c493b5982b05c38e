//! The steps that a scenario can take. The fuzzer and the exhaustive search take the same ones.

use rps_contract::{Amount, GameId, Hash, MoveCode, RoomId, Salt, Terms};

use super::accounts::AccountIndex;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ScenarioStep {
    /// Advances the clock by this many milliseconds.
    Wait(u64),
    /// The account sends an action.
    Act(AccountIndex, Intent),
}

/// An action as a scenario writes it. When it runs, the ledger supplies the rest.
///
/// An `expected_bet` is the option `saw=`: the sender signs that bet in place of the real one.
/// A commit without a `round` is for the current round.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Intent {
    Transfer { to: AccountIndex, amount: Amount },
    Create { terms: Terms, opponent: Option<AccountIndex> },
    Join { game: GameId, expected_bet: Option<Amount> },
    Commit { game: GameId, source: CommitSource, round: Option<u16> },
    Reveal { game: GameId, source: RevealSource },
    Claim { game: GameId },
    Cancel { game: GameId },
    CreateRoom { name: String, terms: Terms },
    UpdateRoom { room: RoomId, terms: Terms },
    CloseRoom { room: RoomId },
    Enter { room: RoomId, expected_bet: Option<Amount> },
}

/// Where a commit gets its commitment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum CommitSource {
    /// `commit GAME MOVE`: the sender's key makes a bound commitment to this move.
    Bound(MoveCode),
    /// `hash=HEX`: a portable commitment with this digest.
    Portable(Hash),
    /// `copy=NAME`: that account's last accepted commitment in the game.
    CopyOf(AccountIndex),
}

/// Where a reveal gets its move and salt.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum RevealSource {
    /// Those of this account's last accepted `commit GAME MOVE`.
    CommitBy(AccountIndex),
    /// `reveal GAME MOVE salt=HEX`.
    Explicit(MoveCode, Salt),
}
