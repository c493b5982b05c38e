//! The usual fix for a fault, where its story shows what is wrong.

use super::cause::Cause;
use super::diagnosis::Diagnosis;
use super::violation::Violation;
use crate::target::play::history::Phase;
use crate::target::play::property::{Bounds, Property};
use crate::target::protocol::{ActionKind, OnPayment};

pub(super) fn usual_fix(
    violation: &Violation,
    diagnosis: Diagnosis,
    bounds: &Bounds,
) -> Option<&'static str> {
    let fix = match diagnosis.cause {
        Cause::MoveRefused => {
            "accept a player's commit and reveal once each is possible, with any move and whatever \
             anyone else has sent."
        }
        Cause::EarlyPayout(ActionKind::Claim) => {
            "allow a claim only once the time to act is wholly over."
        }
        Cause::EarlyPayout(ActionKind::Cancel) => {
            "let only the creator cancel, and only until someone has joined."
        }
        Cause::EarlyPayout(_) => "settle and pay only once the game is over.",
        Cause::TimeCutShort => {
            "leave a player the whole time to act, counted anew for each commit and reveal, and its \
             last instant too: a timeout needs `now > deadline`, not `>=`. If the contract's period \
             is shorter on purpose, give the adapter that time to act."
        }
        Cause::JoinWithoutGame => "refuse a join for a game that has not been created.",
        Cause::SeatTaken => "refuse a join once the second seat is taken.",
        Cause::OutsiderMoves => "take a commit or a reveal only from the game's two players.",
        Cause::CommitAfterAMove => "refuse every commitment once a move has been shown.",
        Cause::ForgedReveal => {
            "check that a reveal's move and salt both hash to the sender's own commitment."
        }
        Cause::RevealWithoutCommit => "take a reveal only for a commitment of the current round.",
        Cause::EarlyReveal => "refuse a reveal until both players have committed.",
        Cause::SecondReveal => "take only one reveal from each player in a round.",
        Cause::OutOfRangeShown => {
            "refuse to show a move that is out of range, so that its player forfeits."
        }
        Cause::CopyOpened => {
            "hash the sender's address into the commitment, so that a copy can never be opened, \
             and give the pot to the one who revealed."
        }
        Cause::ShortStake => "refuse a join whose stake is not the game's bet.",
        Cause::OnPayment(OnPayment::Accept) | Cause::Delay => return None,
        Cause::OnPayment(OnPayment::Refuse) => {
            "credit each payout, and keep the credit until its owner has received it, so that a \
             rejected payment neither holds up the other player nor is lost."
        }
        Cause::OnPayment(_) => {
            "mark the game as over, and a credit as spent, before any coin leaves."
        }
        Cause::AfterTheEnd(ActionKind::Collect) => "mark a credit as spent when it is paid.",
        Cause::AfterTheEnd(_) => {
            "mark the game as over once it is decided or called off, and let every action check \
             that mark."
        }
        Cause::RefusalHasEffect => "check an action wholly before it changes anything.",
        _ if diagnosis.has_other_departure => return None,
        Cause::PaysTooMuch => "pay out no more than the stakes that this game has taken in.",
        Cause::PartIsKept if violation.property() == Property::NoLossBeyondTheBet => {
            "take no more than the bet, and return any deposit. If more is meant to be at stake, \
             raise the adapter's `bet`."
        }
        Cause::PartIsKept => {
            "pay out the whole pot. If the house is meant to keep this much, raise the adapter's \
             `fee`."
        }
        Cause::TimeoutFavoursTheClaimant => {
            "let a timeout pay whoever acted in time, and not whoever claims it."
        }
        _ => return fix_for_wrong_payout(violation, diagnosis, bounds),
    };
    Some(fix)
}

/// The fix when every step was answered rightly, so a way to end the game is missing or pays the
/// wrong amount.
fn fix_for_wrong_payout(
    violation: &Violation,
    diagnosis: Diagnosis,
    bounds: &Bounds,
) -> Option<&'static str> {
    if diagnosis.timeout_is_accepted {
        return fix_for_accepted_timeout(violation, diagnosis.cause, bounds);
    }
    let fix = match diagnosis.cause {
        Cause::OneStops(Phase::Join) => {
            "let the creator take back an offer that nobody has joined."
        }
        Cause::OneStops(Phase::Commit) | Cause::BothStop(Phase::Commit) => {
            "give the commit phase a deadline, after which a claim returns the stakes, or pays the \
             one who committed."
        }
        Cause::OneStops(Phase::Reveal) => {
            "give the reveal a deadline, after which the one who showed a move takes the pot."
        }
        Cause::BothStop(_) => {
            "when neither player reveals in time, let a claim return both stakes."
        }
        cause => return fix_for_fair_play(cause),
    };
    Some(fix)
}

fn fix_for_accepted_timeout(
    violation: &Violation,
    cause: Cause,
    bounds: &Bounds,
) -> Option<&'static str> {
    let coins_are_stuck = bounds.is_beyond(Property::NothingIsLeftBehind, violation.reading);
    match cause {
        Cause::TimeoutLosesTheStake if violation.property().is_about_the_honest_player() => Some(
            "let a timeout pay whoever acted in time, whatever the score, and keep nothing back.",
        ),
        Cause::OneStops(Phase::Join) | Cause::BothStop(_) | Cause::TimeoutLosesTheStake
            if coins_are_stuck =>
        {
            Some("have the action that ends the game return the stakes that it releases.")
        }
        Cause::OneStops(Phase::Reveal) if violation.property().is_about_the_honest_player() => {
            Some(
                "at the reveal's deadline, see that the one who showed a move takes the pot, \
                 whichever move it was.",
            )
        }
        Cause::TimeoutUndoesTheResult => {
            Some("once the match is decided, let nothing that follows take it from its winner.")
        }
        _ => fix_for_fair_play(cause),
    }
}

fn fix_for_fair_play(cause: Cause) -> Option<&'static str> {
    match cause {
        Cause::FairDraw => Some(
            "return both stakes in a draw. If the contract does, check the adapter's `fee` and \
             `collect`.",
        ),
        Cause::FairWin => Some(
            "pay both stakes to the winner: paper beats rock, scissors paper, and rock scissors. If \
             the contract does, check the adapter's `collect` and numbering of moves.",
        ),
        Cause::FairMatch => Some(
            "count each round for its winner, and pay the match by that score, at the point where \
             it is decided. If the contract does, check the adapter's `wins`, `rounds` and `collect`.",
        ),
        _ => None,
    }
}
