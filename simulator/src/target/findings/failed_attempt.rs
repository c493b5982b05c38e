//! Ending a story of stuck coins with a step that shows that they are stuck.

use super::violation::Violation;
use crate::target::play::history::{History, SentStep};
use crate::target::play::property::Property;
use crate::target::play::runner::TargetProfile;
use crate::target::play::score::MatchResult;
use crate::target::protocol::{Account, Action, OnPayment, TargetStep};

/// If coins are stuck and no step shows it, adds the attempt that should have freed them.
pub(super) fn with_failed_attempt(profile: &TargetProfile, violation: &Violation) -> Violation {
    let mut history = History::new(&profile.hello, violation.honest());
    violation.play.iter().chain(&violation.closing).for_each(|sent| history.record(sent));
    let mut added = Vec::new();
    if violation.property() == Property::NothingIsLeftBehind {
        for account in Account::ALL {
            if history.progress(account).on_payment != OnPayment::Accept {
                added.push(TargetStep::OnPayment { account, then: OnPayment::Accept });
            }
        }
    }

    let coins_are_stuck =
        profile.bounds.is_beyond(Property::NothingIsLeftBehind, violation.reading);
    let has_tried = |account| {
        let mut attempts = violation.closing.iter().filter(|sent| sent.step.action().is_some());
        added.is_empty() && attempts.any(|sent| sent.step.account() == Some(account))
    };
    if let Some(sender) = player_who_is_owed(&history, violation)
        && coins_are_stuck
        && !has_tried(sender)
    {
        let action = if history.players().count() < 2 {
            Action::Cancel
        } else if history.is_played_through() {
            Action::Collect
        } else {
            Action::Claim
        };
        if violation.closing.is_empty() {
            added.push(TargetStep::Wait { ms: profile.hello.longest_wait_ms() });
        }
        added.push(TargetStep::Act { sender, action });
    }

    let mut extended = violation.clone();
    extended.closing.extend(added.into_iter().map(SentStep::accepted));
    extended
}

/// The player with the lowest gain who has not been beaten, and of two the honest one.
fn player_who_is_owed(history: &History, violation: &Violation) -> Option<Account> {
    let honest = violation.honest();
    let result = violation.reading.score.result();
    let may_be_owed = |account: Account| {
        if violation.property().is_about_the_honest_player() {
            return account == honest;
        }
        let beaten_at = if account == honest { MatchResult::Beaten } else { MatchResult::Won };
        result != beaten_at
    };
    let accounts = [honest].into_iter().chain(Account::ALL);
    let players = accounts.filter(|&account| history.progress(account).is_seated);
    let owed = players.filter(|&account| may_be_owed(account));
    owed.min_by_key(|&account| violation.reading.gain(account))
}
