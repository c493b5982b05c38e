//! The ways in which a toy contract can be configured.

/// A design choice in which contracts differ. Only `UnboundCommitments` can make one unsound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variation {
    /// Payouts are credited, and must be collected.
    PullPayments,
    /// `collect` is accepted even if nothing is owed.
    EmptyCollect,
    /// The house keeps part of a winner's prize.
    Fee,
    /// A timeout in the commit phase refunds both players, even if one has committed.
    RefundWithoutCommit,
    /// A player may commit again until a move has been shown.
    ReplaceableCommitments,
    /// A deadline stops nobody until it is claimed.
    LazyDeadline,
    JoinerRevealsFirst,
    /// The first claim only starts a second timer.
    TwoClaims,
    /// The creator can cancel only after a second, longer timeout.
    SlowCancel,
    /// A move out of range can be shown, and loses.
    OutOfRangeLoses,
    /// A commitment does not name its sender, so anyone can open a copy.
    UnboundCommitments,
    /// A commitment equal to the opponent's is refused.
    RefusesCopies,
}

/// A bug that the search must find.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ToyBug {
    NoCancel,
    CancelKeepsTheStake,
    NoCommitTimeout,
    NoRevealTimeout,
    SilentPairIsLocked,
    CancelAfterJoin,
    ClaimAtTheDeadline,
    ClaimPaysTheClaimant,
    RevealIgnoresTheMove,
    CommitAfterAReveal,
    OutOfRangeWins,
    ScissorsBeatRock,
    DrawPaysNobody,
    JoinTakesTheSeat,
    CollectsTwice,
    ClaimsAfterTheEnd,
    LoserIsFined,
    RockCountsAsUnrevealed,
    DeadlineRunsFromTheJoin,
    RefusedRevealFreesTheCommitment,
    OnlyTheCreatorCanCopy,
}
