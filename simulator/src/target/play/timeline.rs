//! Putting steps and amounts into words.

use rps_contract::format_duration;

use super::history::{History, SentStep};
use crate::target::protocol::{
    Account, Action, ActionKind, Hello, OnPayment, TargetStep, Verdict, decode_move,
};

/// A contract's reason for a refusal is its own text, of any length, so it is cut to this.
const MAX_REASON_CHARS: usize = 120;
const WEI_PER_ETHER: u128 = 10_u128.pow(18);
/// A bet of a millionth of an ether. One as large in a chain's coin of 6 to 9 decimals is rare.
const MIN_BET_SHOWN_IN_ETHER: u128 = 10_u128.pow(12);

/// Tells the steps of one case, a part at a time.
pub(crate) struct Timeline<'a> {
    hello: &'a Hello,
    history: History,
    now_ms: u64,
    /// The round in which the latest line was told.
    told_round: usize,
}

impl<'a> Timeline<'a> {
    pub(crate) fn new(hello: &'a Hello, honest: Account) -> Self {
        Self { hello, history: History::new(hello, honest), now_ms: 0, told_round: 0 }
    }

    /// A line for each of the next steps, with its time, and one for each call and each new round.
    pub(crate) fn lines(&mut self, steps: &[SentStep]) -> Vec<String> {
        let mut lines = Vec::new();
        for sent in steps {
            if let TargetStep::Wait { ms } = sent.step {
                self.now_ms = self.now_ms.saturating_add(ms);
            }
            let is_move = sent.step.hand().is_some();
            if is_move && self.told_round != self.history.round {
                self.told_round = self.history.round;
                lines.push(self.describe_round());
            }
            if let Some(description) = self.describe_step(sent.step) {
                let time = format_duration(self.now_ms);
                let refusal = refusal_suffix(&sent.verdict);
                lines.push(format!("  {time:>10}  {description}{refusal}"));
                lines.extend(sent.calls.iter().map(|call| format!("{:16}{}", "", call.text)));
            }
            self.history.record(sent);
        }
        lines
    }

    fn describe_round(&self) -> String {
        let score = self.history.score();
        let state = if score.is_decided() { "was decided" } else { "stands" };
        format!(
            "  Round {}. For {}, the match {state} at {}-{}.",
            self.history.round + 1,
            self.history.honest,
            score.won,
            score.lost
        )
    }

    /// One step, without its time. A wait has no line of its own.
    pub(crate) fn describe_step(&self, step: TargetStep) -> Option<String> {
        match step {
            TargetStep::Wait { .. } => None,
            TargetStep::Act { sender, action } => {
                Some(format!("{sender} {}", self.describe_action(sender, action)))
            }
            TargetStep::JoinWithStake { sender, hand, stake } => {
                let join = self.describe_action(sender, Action::Join { hand });
                let [stake, bet] =
                    [stake, self.hello.bet].map(|amount| format_amount(self.hello, amount));
                Some(format!("{sender} {join}, but stakes {stake} in place of {bet}"))
            }
            TargetStep::OnPayment { account, then } => {
                Some(format!("{account}'s account {}", describe_on_payment(then)))
            }
        }
    }

    fn describe_action(&self, sender: Account, action: Action) -> String {
        let kind = action.kind();
        let verb = describe_kind(kind);
        let Some(hand) = action.hand() else { return verb.into() };
        let owner = hand.owner;
        let is_copy = owner != sender;
        let gesture = describe_move(hand.gesture);
        if kind == ActionKind::Reveal && is_copy {
            format!("{verb} {owner}'s {gesture} and salt")
        } else if kind == ActionKind::Reveal {
            format!("{verb} {gesture}")
        } else if self.history.shows_move(sender, kind) {
            format!("{verb}, and shows {gesture}")
        } else if !kind.commits(self.hello.shape) {
            verb.into()
        } else if is_copy {
            format!("{verb} with a copy of {owner}'s commitment")
        } else if kind == ActionKind::Commit {
            format!("{verb} to {gesture}")
        } else {
            format!("{verb}, committed to {gesture}")
        }
    }
}

pub(crate) fn describe_move(gesture: u8) -> String {
    match decode_move(gesture) {
        Some(gesture) => gesture.to_string(),
        None => "a move out of range".into(),
    }
}

fn describe_kind(kind: ActionKind) -> &'static str {
    match kind {
        ActionKind::Create => "creates the game",
        ActionKind::Join => "joins",
        ActionKind::Commit => "commits",
        ActionKind::Reveal => "reveals",
        ActionKind::Claim => "claims a timeout",
        ActionKind::Cancel => "cancels",
        ActionKind::Collect => "collects",
    }
}

fn describe_on_payment(then: OnPayment) -> String {
    match then.action() {
        Some(action) => format!("now {} from inside each payment", describe_kind(action.kind())),
        None if then == OnPayment::Refuse => "now rejects every payment".into(),
        None => "now simply accepts payments".into(),
    }
}

fn refusal_suffix(verdict: &Verdict) -> String {
    if verdict.accepted {
        return String::new();
    }
    let Some(reason) = &verdict.reason else { return ": refused".into() };
    let reason: String = reason.chars().take(MAX_REASON_CHARS).collect();
    format!(": refused, {reason:?}")
}

/// An exact amount: in ether if the bet is at least 10^12, and otherwise as a plain number.
pub(crate) fn format_amount(hello: &Hello, amount: u128) -> String {
    if amount == 0 || hello.bet < MIN_BET_SHOWN_IN_ETHER {
        return amount.to_string();
    }
    let decimal = format!("{}.{:018}", amount / WEI_PER_ETHER, amount % WEI_PER_ETHER);
    format!("{} ether", decimal.trim_end_matches('0').trim_end_matches('.'))
}

/// An amount with its sign.
pub(crate) fn format_gain(hello: &Hello, gain: i128) -> String {
    let sign = match gain {
        ..0 => "-",
        0 => "",
        1.. => "+",
    };
    format!("{sign}{}", format_amount(hello, gain.unsigned_abs()))
}
