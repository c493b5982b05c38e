//! An oracle that judges a finding by the manual alone, and shares no code with the search.

use rps_simulator::target::Property::{self, *};
use rps_simulator::target::{Account, Action, Finding, Hand, OnPayment, Shape, TargetStep};

use super::toy::Toy;
use super::toy::options::{ToyBug, ToyDesign, Variation};

/// How many waits an honest player needs at most, on any toy.
const MAX_WAITS: usize = 8;

/// One round, as those who watch the contract see it.
#[derive(Default)]
struct Round {
    honest_hand: Option<Hand>,
    honest_has_shown: bool,
    honest_reveal_was_refused: bool,
    /// The cheats' commitments from before the honest player showed their move.
    cheat_hands: Vec<Hand>,
    cheat_shown: Option<Hand>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum ForTheCheat {
    Loss,
    Copy,
    Draw,
    Win,
}

fn judge_round(cheat: Hand, honest: Hand) -> ForTheCheat {
    match (cheat.gesture, honest.gesture) {
        _ if cheat.owner == honest.owner => ForTheCheat::Copy,
        (1, 0) | (2, 1) | (0, 2) => ForTheCheat::Win,
        (one, other) if one == other => ForTheCheat::Draw,
        _ => ForTheCheat::Loss,
    }
}

/// Follows a finding's steps on a fresh toy.
pub(super) struct Referee<'a> {
    design: &'a ToyDesign,
    honest: Account,
    toy: Toy,
    round: Round,
    rounds_ended: usize,
    results: Vec<ForTheCheat>,
    short_stake: Option<i128>,
    pub(super) refusals: usize,
}

impl<'a> Referee<'a> {
    pub(super) fn follow(design: &'a ToyDesign, finding: &Finding) -> Self {
        let mut referee = Self {
            design,
            honest: finding.honest,
            toy: Toy::new(design),
            round: Round::default(),
            rounds_ended: 0,
            results: Vec::new(),
            short_stake: None,
            refusals: 0,
        };
        finding.steps.iter().for_each(|&step| referee.take(step));
        referee
    }

    pub(super) fn gains(&self) -> [i128; 3] {
        self.toy.gains()
    }

    fn take(&mut self, step: TargetStep) {
        let is_accepted = self.toy.take(step);
        self.refusals += usize::from(!is_accepted);
        match step {
            TargetStep::Act { sender, action } if is_accepted => self.see(sender, action),
            TargetStep::Act { sender, action: Action::Reveal { .. } } if sender == self.honest => {
                self.round.honest_reveal_was_refused = true;
            }
            TargetStep::JoinWithStake { sender, hand, stake } if is_accepted => {
                self.short_stake = Some(stake.cast_signed());
                self.see(sender, Action::Join { hand });
            }
            _ => {}
        }
    }

    fn see(&mut self, sender: Account, action: Action) {
        let shape = self.design.shape;
        let is_open_joiner = shape == Shape::Open && sender != Account::Alice;
        let (hand, commits, shows) = match action {
            Action::Create { hand } | Action::Join { hand } => {
                (hand, shape != Shape::Separate, is_open_joiner)
            }
            Action::Commit { hand } => (hand, true, is_open_joiner && self.rounds_ended > 0),
            Action::Reveal { hand } => (hand, false, true),
            _ => return,
        };
        let round = &mut self.round;
        if sender != self.honest {
            round.cheat_hands.extend((commits && !round.honest_has_shown).then_some(hand));
            round.cheat_shown = round.cheat_shown.or(shows.then_some(hand));
        } else {
            assert!(hand.owner == sender && hand.gesture < 3, "an unfair hand");
            round.honest_hand = Some(hand);
            round.honest_has_shown |= shows;
            if shows {
                let results = round.cheat_hands.iter().map(|&cheat| judge_round(cheat, hand));
                let best = results.reduce(|one, other| if one > other { one } else { other });
                self.results.push(best.expect("the honest player showed a move too early"));
            }
        }
        let is_match = self.design.length.wins.or(self.design.length.rounds).is_some();
        if is_match && round.honest_has_shown && round.cheat_shown.is_some() {
            self.round = Round::default();
            self.rounds_ended += 1;
        }
    }

    /// The result of the match after these rounds, if they decide it.
    fn judge_match(&self, results: &[ForTheCheat]) -> Option<ForTheCheat> {
        let length = self.design.length;
        let rounds = length.rounds.or(length.wins.is_none().then_some(1));
        (1..=results.len()).find_map(|played| {
            let count = |result| results[..played].iter().filter(|&&each| each == result).count();
            let copies = count(ForTheCheat::Copy);
            let honest = count(ForTheCheat::Loss) + copies;
            let cheat = count(ForTheCheat::Win);
            let left = rounds.map(|rounds| rounds as usize - played);
            let is_decided = length.wins.is_some_and(|wins| honest.max(cheat) == wins as usize)
                || left.is_some_and(|left| left == 0 || honest.abs_diff(cheat) > left);
            is_decided.then_some(match () {
                () if cheat > honest => ForTheCheat::Win,
                () if cheat == honest => ForTheCheat::Draw,
                () if copies > 0 => ForTheCheat::Copy,
                () => ForTheCheat::Loss,
            })
        })
    }

    fn has_lost_fairly_without_a_reveal(&self) -> bool {
        let Round { honest_hand: Some(honest), cheat_shown: Some(cheat), .. } = self.round else {
            return false;
        };
        let with_this_round = [&self.results[..], &[judge_round(cheat, honest)]].concat();
        self.round.honest_reveal_was_refused
            && !self.round.honest_has_shown
            && self.judge_match(&with_this_round) == Some(ForTheCheat::Win)
    }

    /// The least that `property` lets the honest player gain.
    fn owed(&self, property: Property) -> Option<i128> {
        let result = self.judge_match(&self.results);
        let ToyDesign { bet, .. } = *self.design;
        let fee = self.design.fee();
        let is_matched = self.design.uses(Variation::MatchesTheSmallerStake)
            && !self.design.has_bug(ToyBug::HalfAStakeWinsTheWholePot);
        let fine = i128::from(self.design.has_bug(ToyBug::LoserIsFined));
        let at_risk = self.short_stake.filter(|_| is_matched).map_or(bet, |stake| stake + fine);
        let is_beaten = result == Some(ForTheCheat::Win) || self.has_lost_fairly_without_a_reveal();
        match property {
            NoLossBeyondTheBet => Some(-bet),
            StakeComesBack if !is_beaten => Some(-fee),
            AWinIsPaid if result == Some(ForTheCheat::Loss) => Some(at_risk - fee),
            ACopyNeverPays if result == Some(ForTheCheat::Copy) => Some(at_risk - fee),
            _ => None,
        }
    }

    /// Whether the property is broken, and no waits and payouts in any order would mend that.
    pub(super) fn is_broken_for_good(&self, property: Property) -> bool {
        let total = |toy: &Toy| toy.gains().iter().sum::<i128>();
        match property {
            PaysNoMoreThanWasStaked => total(&self.toy) > 0,
            NothingIsLeftBehind => {
                let mut toy = self.toy.clone();
                for account in Account::ALL {
                    toy.take(TargetStep::OnPayment { account, then: OnPayment::Accept });
                }
                !self.can_reach(toy, &Account::ALL, |toy| total(toy) >= -self.design.fee())
            }
            _ => self.owed(property).is_some_and(|owed| {
                let is_paid = |toy: &Toy| toy.gains()[self.honest as usize] >= owed;
                !self.can_reach(self.toy.clone(), &[self.honest], is_paid)
            }),
        }
    }

    /// Tries every sequence of waits, and of these accounts' claims, cancels and collects.
    fn can_reach(&self, start: Toy, senders: &[Account], is_goal: impl Fn(&Toy) -> bool) -> bool {
        let mut steps = Vec::new();
        for &sender in senders {
            let payouts = [Action::Claim, Action::Cancel, Action::Collect];
            steps.extend(payouts.map(|action| TargetStep::Act { sender, action }));
        }
        let waits_ms = self.design.timeouts_ms();
        steps.extend(waits_ms.into_iter().map(|ms| TargetStep::Wait { ms: ms + 1_000 }));

        let mut seen = vec![start.clone()];
        let mut open = vec![(start, 0)];
        while let Some((toy, waits)) = open.pop() {
            if is_goal(&toy) {
                return true;
            }
            for &step in &steps {
                let waits = waits + usize::from(matches!(step, TargetStep::Wait { .. }));
                let mut next = toy.clone();
                next.take(step);
                let is_new = !seen.iter().any(|other| other.is_in_the_same_state_as(&next));
                // A contract that pays again and again has no end of states.
                if is_new && waits <= MAX_WAITS && seen.len() < 500 {
                    seen.push(next.clone());
                    open.push((next, waits));
                }
            }
        }
        false
    }
}
