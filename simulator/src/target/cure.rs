//! The usual cure for a violation, chosen by the first step that the contract answered wrongly.

use super::action::{Account, ActionKind, Hand, TargetStep};
use super::history::{CaseHistory, SentStep};
use super::property::Property;
use super::protocol::Hello;
use super::script::HandRank;
use super::shrink::ClosingSummary;
use super::violation::PropertyViolation;

pub(super) fn usual_cure(
    violation: &PropertyViolation,
    hello: &Hello,
    closing: &ClosingSummary,
) -> &'static str {
    if violation.property == Property::ACopyNeverPays {
        return "hash the sender's address into the commitment, so that a copy can never be opened, \
                and give the pot to the one who revealed.";
    }
    if violation.property == Property::PaysNoMoreThanWasStaked {
        return "mark the game as over, and a credit as spent, before any coin leaves; and let every \
                way of paying check that mark.";
    }
    let history = &violation.case.history;
    let steps = violation.steps_before_closing();
    for (index, sent) in steps.iter().enumerate() {
        let cure = if sent.sender() == Some(history.setup.honest) {
            cure_for_honest_step(sent)
        } else {
            cure_for_cheat_step(sent, &steps[..index], hello)
        };
        if let Some(cure) = cure {
            return cure;
        }
    }
    if closing.last_step_paid_nothing {
        return "have that last action return the stakes that it releases. If it credits them, check \
                the adapter's `collect`.";
    }
    cure_for_missing_payout(history)
}

/// The cure, if a sound contract would have accepted this refused step of the honest player.
fn cure_for_honest_step(sent: &SentStep) -> Option<&'static str> {
    let kind = sent.action_kind()?;
    if sent.is_accepted() || kind.takes_a_seat() {
        return None;
    }
    Some(
        "accept a player's commit and reveal until the whole time to act has passed, counted \
         from when each became possible, whatever anyone else has sent.",
    )
}

/// The cure, if a sound contract would have refused this accepted step of a cheat.
fn cure_for_cheat_step(
    sent: &SentStep,
    earlier: &[SentStep],
    hello: &Hello,
) -> Option<&'static str> {
    let TargetStep::Act { sender, action } = sent.step else { return None };
    if !sent.is_accepted() {
        return None;
    }
    let shape = hello.shape;
    let kind = action.kind();
    let someone_joined = last_accepted(earlier, |_, kind| kind == ActionKind::Join).is_some();
    let move_was_shown = last_accepted(earlier, |_, kind| kind.shows_move(shape)).is_some();
    let sender_is_seated =
        last_accepted(earlier, |account, kind| account == sender && kind.takes_a_seat()).is_some();
    let committed_hand =
        last_accepted(earlier, |account, kind| account == sender && kind.commits(shape))
            .and_then(SentStep::hand);
    let is_out_of_range = action.hand().is_some_and(|hand| hand.gesture == Hand::OUT_OF_RANGE);

    let cure = match kind {
        ActionKind::Join if someone_joined => "refuse a join once the second seat is taken.",
        ActionKind::Commit | ActionKind::Reveal if !sender_is_seated => {
            "take a commit or a reveal only from the game's two players."
        }
        ActionKind::Commit if move_was_shown => {
            "refuse every commitment once a move has been shown."
        }
        ActionKind::Reveal if committed_hand != action.hand() => {
            "check that a reveal's move and salt both hash to the sender's own commitment."
        }
        ActionKind::Reveal | ActionKind::Join if kind.shows_move(shape) && is_out_of_range => {
            "refuse to show a move that is out of range, so that its player forfeits."
        }
        ActionKind::Claim | ActionKind::Cancel if is_last_instant_to_act(earlier, hello) => {
            "let a player act in the last instant too: a timeout needs `now > deadline`, not `>=`. \
             If the contract's period is shorter on purpose, give the adapter that time to act."
        }
        ActionKind::Cancel => "let only the creator cancel, and only until someone has joined.",
        ActionKind::Claim => {
            "allow a claim only once the time to act is wholly over, and let it pay whoever acted \
             in time, not whoever claims."
        }
        _ => return None,
    };
    Some(cure)
}

/// The last accepted action whose sender and kind satisfy `is_wanted`.
fn last_accepted(
    steps: &[SentStep],
    is_wanted: impl Fn(Account, ActionKind) -> bool,
) -> Option<&SentStep> {
    steps.iter().rfind(|sent| match sent.step {
        TargetStep::Act { sender, action } => {
            sent.is_accepted() && is_wanted(sender, action.kind())
        }
        TargetStep::Wait { .. } => false,
    })
}

/// Whether the last wait was exactly the time to act. The story has been shrunk, so a wait of that
/// length is in it only if the violation needs it.
fn is_last_instant_to_act(steps: &[SentStep], hello: &Hello) -> bool {
    let last_wait = steps.iter().rfind(|sent| sent.is_wait());
    last_wait.is_some_and(|wait| wait.step == TargetStep::Wait { ms: hello.time_to_act_ms })
}

/// The cure when every step was answered correctly, so a way to end the game is missing or pays
/// the wrong amount.
fn cure_for_missing_payout(history: &CaseHistory) -> &'static str {
    if history.seated_accounts().count() < 2 {
        return "let the creator take back an offer that nobody has joined.";
    }
    if history.seated_accounts().any(|player| player.commitment.is_none()) {
        return "give the commit phase a deadline, after which a claim returns the stakes, or pays the \
                one who committed.";
    }
    let moves_shown = history.seated_accounts().filter(|player| player.has_shown_move).count();
    match moves_shown {
        0 => "when neither player reveals in time, let a claim return both stakes.",
        1 => "give the reveal a deadline, after which the one who showed a move takes the pot.",
        _ if history.best_cheat_hand == Some(HandRank::Draws) => {
            "return both stakes in a draw. If the contract does, check the adapter's \
             commitment hash, `fee` and `collect`."
        }
        _ => {
            "pay both stakes to the winner: paper beats rock, scissors paper, and rock scissors. If \
             the contract does, check the adapter's commitment hash, `bet`, `fee`, `collect` and \
             numbering of moves."
        }
    }
}
