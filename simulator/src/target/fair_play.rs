//! Making sure that two honest players can play, so that a faulty adapter never passes as sound.

use super::case::{Entry, Played};
use super::plan::{Game, ORDERS, Order};
use super::protocol::{Account, TargetError, Verb};
use super::runner::Referee;
use super::story::timeline;

/// How fair play went with the nine pairs of moves, in one order of turns.
pub(super) struct FairPlay {
    pub(super) order: Order,
    /// Each game in which a step was refused, up to that step.
    stopped: Vec<Vec<Entry>>,
    /// Whether any game that was played through paid anyone.
    pays: bool,
}

impl FairPlay {
    /// Finds the order of turns that the contract takes best. That only some moves can be played
    /// is no error yet: it may be the contract's fault, and then the search tells it.
    pub(super) fn find(referee: &mut Referee<'_>) -> Played<Self> {
        let mut best = Self::play(referee, ORDERS[0])?;
        for order in &ORDERS[1..] {
            if !best.stopped.is_empty() {
                let next = Self::play(referee, *order)?;
                best = if next.stopped.len() < best.stopped.len() { next } else { best };
            }
        }
        if best.pays {
            return Ok(best);
        }
        best.require_every_pair(referee)?;
        Err(TargetError::Unplayable(
            "two honest players played a game through, and no coin was ever paid to either: check \
             that `create` and `join` send the stake, that the commitment is hashed as the contract \
             does it, that `collect` withdraws, and what `balances` reads"
                .into(),
        ))
    }

    fn play(referee: &mut Referee<'_>, order: Order) -> Played<Self> {
        let mut result = Self { order, stopped: Vec::new(), pays: false };
        for game in Game::all_pairs(referee.hello.shape, Account::Alice, order) {
            let (mut case, mut lowest) = (referee.start(game.setting)?, [0; 3]);
            for cue in game.fair.iter().filter(|cue| cue.verb() != Some(Verb::Collect)) {
                case.follow(*cue)?;
                let gains = case.gains()?;
                lowest = std::array::from_fn(|account| gains[account].min(lowest[account]));
            }
            let entries = &case.record.entries;
            if let Some(refused) = entries.iter().position(|entry| !entry.verdict.accepted) {
                result.stopped.push(entries[..=refused].to_vec());
                continue;
            }
            let gains = case.close(usize::MAX)?.last.gains;
            result.pays |= std::iter::zip(gains, lowest).any(|(last, lowest)| last > lowest);
        }
        Ok(result)
    }

    pub(super) fn require_every_pair(&self, referee: &Referee<'_>) -> Played {
        let Some(entries) = self.stopped.first() else { return Ok(()) };
        let request = entries.last().and_then(|entry| serde_json::to_string(&entry.step).ok());
        Err(TargetError::Unplayable(format!(
            "two honest players cannot play a game through:\n{}\nThe last request was {}\nCheck the \
             call that the adapter makes for it, with its stake, commitment and numbering of moves, \
             and the `shape` in `hello`.",
            timeline(referee.hello.shape, entries, &mut 0).join("\n"),
            request.unwrap_or_default()
        )))
    }
}
