//! The ways in which a toy contract can be configured.

use rps_simulator::target::{Shape, Support};

/// A design choice in which contracts differ. Only `UnboundCommitments` can make one unsound.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Variation {
    /// Payouts are credited, and must be collected. Otherwise they are sent, and credited only if
    /// that fails.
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
    /// The house keeps half of a drawn pot.
    KeepsHalfOfADraw,
    /// A smaller stake may join, and the rest of the creator's is returned.
    MatchesTheSmallerStake,
    /// A prize is sent, and the action fails if that does. Refunds are as usual.
    PrizeMustBeAccepted,
    /// A match of so many rounds goes on to the last, even once it is decided.
    PlaysItOut,
    /// A timeout forfeits the round, and not the match.
    TimeoutForfeitsTheRound,
    /// No timeout runs in a round until one of the players has committed.
    FirstCommitStartsTheTimer,
    /// An action that fails says so in a return value, and the adapter calls it accepted.
    ReturnsFalse,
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
    /// A claim on an offer does nothing after one timeout, and burns the stake after a longer one.
    ClaimBurnsAnOffer,
    CancelsAfterTheEnd,
    /// The creator can cancel a joined game once one timeout has passed since the start.
    OldGameCanBeCancelled,
    RevealTimeoutBurnsThePot,
    /// The house keeps a part of each prize, and the adapter does not say so.
    HiddenFee,
    PrizeIsDoubled,
    /// Either player's `collect` pays the game out again.
    CollectSettlesAgain,
    /// A player may reveal before the other has committed, who then cannot commit.
    EarlyRevealBlocksTheCommit,
    /// A join for a game that does not exist takes the stake.
    JoinsBeforeTheGame,
    /// Any further join takes the stake, and gives no seat.
    LateJoinIsKept,

    // These need an account that rejects payments or re-enters.
    DrawMustBeAccepted,
    TimeoutRefundMustBeAccepted,
    RejectedPaymentIsLost,
    CollectPaysBeforeItMarks,
    CancelPaysBeforeItMarks,
    ClaimPaysBeforeItMarks,
    RevealPaysBeforeItMarks,

    // These need a short stake.
    AnyStakeJoins,
    NoStakeJoins,
    HalfAStakeWinsTheWholePot,

    // These need a match.
    DeadlineIsNotReset,
    NoTimeoutInLaterRounds,
    TimeoutPaysTheLeader,
    CancelBetweenRounds,
    LaterCommitmentsAreUnbound,
    LaterRevealsIgnoreTheMove,
    CommitAfterARevealAtMatchPoint,
    DrawResetsTheScore,
    DrawScoresForTheJoiner,
    EndsOneWinEarly,
    NeedsOneMoreWin,
    LastRoundTakesAll,
    TimeoutRefundsADecidedMatch,
    TieGoesToTheCreator,
}

/// How long a game is, as a target's hello gives it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Length {
    pub(crate) wins: Option<u32>,
    pub(crate) rounds: Option<u32>,
}

pub(crate) const ONE_ROUND: Length = Length { wins: None, rounds: None };
pub(crate) const FIRST_TO_TWO: Length = Length { wins: Some(2), rounds: None };
pub(crate) const THREE_ROUNDS: Length = Length { wins: None, rounds: Some(3) };
pub(crate) const BEST_OF_THREE: Length = Length { wins: Some(2), rounds: Some(3) };

/// Everything that can be chosen about a toy contract.
#[derive(Clone, Debug)]
pub(crate) struct ToyDesign {
    pub(crate) shape: Shape,
    pub(crate) length: Length,
    pub(crate) variations: Vec<Variation>,
    pub(crate) bugs: Vec<ToyBug>,
    pub(crate) supports: Vec<Support>,
    pub(crate) bet: i128,
    pub(crate) timeout_ms: u64,
    /// The longer timeout of [`Variation::SlowCancel`] and [`ToyBug::ClaimBurnsAnOffer`].
    pub(crate) long_timeout_ms: u64,
}

impl ToyDesign {
    /// A sound contract for one round, whose target supports every cheat.
    pub(crate) fn new(shape: Shape) -> Self {
        Self {
            shape,
            length: ONE_ROUND,
            variations: Vec::new(),
            bugs: Vec::new(),
            supports: Support::ALL.into(),
            bet: 1_000,
            timeout_ms: 60_000,
            long_timeout_ms: 500_000,
        }
    }

    pub(crate) fn lasting(self, length: Length) -> Self {
        Self { length, ..self }
    }

    pub(crate) fn with(mut self, variations: &[Variation]) -> Self {
        self.variations.extend(variations);
        self
    }

    pub(crate) fn with_bugs(mut self, bugs: &[ToyBug]) -> Self {
        self.bugs.extend(bugs);
        self
    }

    /// The same contract, made sound.
    pub(crate) fn fixed(&self) -> Self {
        let mut fixed = Self { bugs: Vec::new(), ..self.clone() };
        fixed.variations.retain(|&variation| variation != Variation::UnboundCommitments);
        fixed
    }

    pub(crate) fn uses(&self, variation: Variation) -> bool {
        self.variations.contains(&variation)
    }

    pub(crate) fn has_bug(&self, bug: ToyBug) -> bool {
        self.bugs.contains(&bug)
    }

    pub(crate) fn prize_fee(&self) -> i128 {
        if self.uses(Variation::Fee) { self.bet / 20 } else { 0 }
    }

    /// The most that the house keeps from a game.
    pub(crate) fn fee(&self) -> i128 {
        if self.uses(Variation::KeepsHalfOfADraw) { self.bet } else { self.prize_fee() }
    }

    pub(crate) fn timeouts_ms(&self) -> Vec<u64> {
        let has_two = self.uses(Variation::SlowCancel) || self.has_bug(ToyBug::ClaimBurnsAnOffer);
        [self.timeout_ms].into_iter().chain(has_two.then_some(self.long_timeout_ms)).collect()
    }
}
