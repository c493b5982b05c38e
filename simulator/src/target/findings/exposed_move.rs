//! Judging `a_move_stays_hidden`: what a commitment's calls give away.
//!
//! An adapter may encode a move and a salt in any way, so the calls are not searched for them. The
//! same commit is sent with slightly different salts. A hash then changes wholly, and the bytes
//! that stay must depend on neither the move nor the salt.

use std::iter;

use rps_contract::Hash;

use super::finding::Finding;
use super::story::headline;
use crate::target::plan::case_plan::{CasePlan, TurnOrder};
use crate::target::play::history::{History, SentStep};
use crate::target::play::property::Property;
use crate::target::play::runner::{CaseRunner, TargetProfile};
use crate::target::play::script::{CaseSetup, RoundMoves};
use crate::target::play::timeline::Timeline;
use crate::target::protocol::{Account, ActionKind, Hand, TargetError, TargetStep};

/// With this many other salts, a byte of a hash stays the same once in 2^48 times.
const NEARBY_SALTS: u8 = 6;

/// How a commitment's calls give its move away.
#[derive(Clone, Copy)]
enum Leak {
    NoSalt,
    MoveIsSent,
    SaltIsSent,
}

/// A fair game in which the honest player's commitment gives the move away.
pub(crate) struct ExposedMove {
    honest: Account,
    steps: Vec<SentStep>,
    /// The index of the step that commits.
    commit_index: usize,
    leak: Leak,
}

impl ExposedMove {
    /// Tries each player's commitment, in the first round and the second.
    pub(crate) fn find(
        runner: &mut CaseRunner<'_>,
        order: TurnOrder,
    ) -> Result<Option<Self>, TargetError> {
        if !runner.profile.shows_calls {
            return Ok(None);
        }
        for honest in [Account::Alice, Account::Bob] {
            let steps = play_fairly(runner, order, honest)?;
            let mut history = History::new(&runner.profile.hello, honest);
            for (commit_index, sent) in steps.iter().enumerate() {
                if let TargetStep::Act { sender, action } = sent.step
                    && let Some(hand) = action.hand()
                    && sender == honest
                    && action.kind().commits(runner.profile.hello.shape)
                    && !history.shows_move(sender, action.kind())
                {
                    let earlier = &steps[..commit_index];
                    let mut commit = Commit { runner, earlier, kind: action.kind() };
                    if let Some(leak) = commit.leak(hand)? {
                        return Ok(Some(Self { honest, steps, commit_index, leak }));
                    }
                }
                history.record(sent);
            }
        }
        Ok(None)
    }

    pub(crate) fn finding(&self, fault: u32, profile: &TargetProfile) -> Finding {
        let property = Property::AMoveStaysHidden;
        let explanation = match self.leak {
            Leak::NoSalt => {
                "is the same for every salt, so trying the three moves tells which it is"
            }
            Leak::MoveIsSent => "holds the move itself, and everyone can read a transaction",
            Leak::SaltIsSent => "holds the salt, so trying the three moves tells which it is",
        };
        let mut timeline = Timeline::new(&profile.hello, self.honest);
        let (until_commit, afterwards) = self.steps.split_at(self.commit_index + 1);
        let mut lines = vec![format!("{property}: {}", headline(property, self.honest))];
        lines.extend(timeline.lines(until_commit));
        lines.push(format!("  What {} has just sent {explanation}.", self.honest));
        lines.extend(timeline.lines(afterwards));
        lines.push(
            "  The usual fix: have a player hash the move with a secret salt off the chain, and \
             send only that hash until the reveal."
                .into(),
        );
        Finding::of_fair_game(fault, profile, self.honest, &self.steps, lines.join("\n"))
    }
}

/// The accepted steps of a fair game, up to the end of its second round.
fn play_fairly(
    runner: &mut CaseRunner<'_>,
    order: TurnOrder,
    honest: Account,
) -> Result<Vec<SentStep>, TargetError> {
    let round_count = runner.profile.length.most_rounds().min(2);
    let rounds = vec![RoundMoves { honest: 0, opponent: 1 }; round_count];
    let plan = CasePlan::fair(runner.profile.hello.shape, CaseSetup { honest, rounds }, order);
    let mut case = runner.start_case(&plan.setup)?;
    case.keeps_calls = true;
    plan.play(&mut case, &[])?;
    let is_accepted_move = |sent: &SentStep| sent.is_accepted() && sent.step.hand().is_some();
    Ok(case.steps.into_iter().take_while(is_accepted_move).collect())
}

/// One commit of a game, which is sent again with other hands.
struct Commit<'a, 'target> {
    runner: &'a mut CaseRunner<'target>,
    earlier: &'a [SentStep],
    kind: ActionKind,
}

impl Commit<'_, '_> {
    fn leak(&mut self, hand: Hand) -> Result<Option<Leak>, TargetError> {
        let Some(original) = self.public_bytes(hand)? else { return Ok(None) };
        let other_move = self.public_bytes(Hand { gesture: (hand.gesture + 1) % 3, ..hand })?;
        let inverted_salt = Hash(hand.salt.0.map(|byte| !byte));
        let other_salt = self.public_bytes(Hand { salt: inverted_salt, ..hand })?;
        let (Some(other_move), Some(other_salt)) = (other_move, other_salt) else {
            return Ok(None);
        };
        if other_salt == original {
            // An adapter may hold a hand back, and send it with a later action.
            return Ok((other_move != original).then_some(Leak::NoSalt));
        }

        let Some(stays) = self.bytes_that_stay(hand, &original)? else { return Ok(None) };
        let shows_in_them = |other: &[u8]| {
            let mut positions = iter::zip(&stays, iter::zip(&original, other));
            positions.any(|(&stays, (byte, other_byte))| stays && byte != other_byte)
        };
        if shows_in_them(&other_move) {
            return Ok(Some(Leak::MoveIsSent));
        }
        Ok(shows_in_them(&other_salt).then_some(Leak::SaltIsSent))
    }

    /// For each byte that is sent, whether it stays the same when one byte of the salt changes. An
    /// adapter may use only a part of the salt, so that is the last byte that makes a difference.
    fn bytes_that_stay(
        &mut self,
        hand: Hand,
        original: &[u8],
    ) -> Result<Option<Vec<bool>>, TargetError> {
        for index in (0..hand.salt.0.len()).rev() {
            let mut stays = vec![true; original.len()];
            for change in 1..=NEARBY_SALTS {
                let mut nearby = hand;
                nearby.salt.0[index] ^= change;
                let sent = self.public_bytes(nearby)?;
                // In text of another length, the same byte has another position.
                let Some(sent) = sent.filter(|sent| sent.len() == original.len()) else {
                    return Ok(None);
                };
                for (stays, (byte, other_byte)) in iter::zip(&mut stays, iter::zip(original, &sent))
                {
                    *stays &= byte == other_byte;
                }
            }
            if stays.contains(&false) {
                return Ok(Some(stays));
            }
        }
        Ok(None)
    }

    /// What the commit makes public with this hand, if it is accepted.
    fn public_bytes(&mut self, hand: Hand) -> Result<Option<Vec<u8>>, TargetError> {
        let mut case = self.runner.start_case(&CaseSetup::without_moves(hand.owner))?;
        for sent in self.earlier {
            case.take(sent.step)?;
        }
        case.keeps_calls = true;
        let step = TargetStep::Act { sender: hand.owner, action: self.kind.with_hand(hand) };
        let sent = case.take_step(step, false)?;
        let bytes = sent.calls.iter().flat_map(|call| call.public_bytes.iter().copied());
        Ok(sent.is_accepted().then(|| bytes.collect()))
    }
}
