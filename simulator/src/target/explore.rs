//! Playing the plan, and then random games.
//!
//! Nearly every added action is refused, so one run tries many of them in turn, and stops adding
//! at the first that is accepted. That run is a case of its own, and the next goes on from there.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::strategy::ValueTree;

use super::case::Cue;
use super::plan::{Change, Departure, Game, Order, SlotFacts, other};
use super::property::Property;
use super::protocol::{Account, Shape, TargetError};
use super::runner::Referee;
use crate::proof::random_source;

/// How many departures a random game has. Half of them are known to take effect somewhere.
const RANDOM_DEPARTURES: std::ops::RangeInclusive<usize> = 3..=12;

pub(super) enum Halt {
    /// As many cases have been played as were asked for.
    Spent,
    Failed(TargetError),
}

impl From<TargetError> for Halt {
    fn from(error: TargetError) -> Self {
        Self::Failed(error)
    }
}

/// A game that has been played, and the first slot at which it can be changed further.
struct Explored {
    game: Game,
    facts: Vec<SlotFacts>,
    from_slot: usize,
}

pub(super) struct Explorer<'a, 'b> {
    pub(super) referee: &'a mut Referee<'b>,
    pub(super) cases: u32,
    pub(super) most_cases: u32,
    pub(super) progress: &'a dyn Fn(u32, usize),
    /// Departures that took effect in some planned game.
    pub(super) effective: BTreeSet<Departure>,
}

/// Fair play from both seats, and for each game the first slot from which two departures are tried.
///
/// A contract sees no move until one is shown. So before that it is enough to try two departures
/// in a win, a draw and a loss, which are played in `order` and in the opposite order, each time
/// with another move. The other pairs of moves get one departure anywhere, and two after that.
pub(super) fn fair_games(shape: Shape, order: Order) -> Vec<(Game, usize)> {
    let orders =
        [order, order.map(other)].into_iter().take(if shape == Shape::Open { 1 } else { 2 });
    let tables = orders.flat_map(|order| [Account::Alice, Account::Bob].map(|seat| (seat, order)));
    let (mut games, mut other_pairs) = (Vec::new(), Vec::new());
    for (chosen, (seat, turns)) in (0..3).cycle().zip(tables) {
        for game in Game::all_pairs(shape, seat, turns) {
            if game.setting.honest_move == chosen {
                games.push((game, 0));
            } else if turns == order {
                let deep_from = game.first_open_slot(shape);
                other_pairs.push((game, deep_from));
            }
        }
    }
    [games, other_pairs].concat()
}

impl Explorer<'_, '_> {
    /// Plays fair, then with one departure, then with two.
    pub(super) fn follow_plan(&mut self, games: &[(Game, usize)]) -> Result<(), Halt> {
        let fair = games.iter().map(|(game, _)| self.play(game.clone(), 0));
        let fair: Vec<Explored> = fair.collect::<Result<_, _>>()?;
        let mut parents = Vec::new();
        for (explored, &(_, deep_from)) in fair.iter().zip(games) {
            let (mut children, refused) = self.depart(explored)?;
            children.retain(|child| child.game.departures[0].slot >= deep_from);
            parents.extend(children);
            // A refusal should change nothing. In case one does, those of a slot are a departure too.
            if deep_from == 0 && explored.game.setting.honest_wins() {
                for together in refused.chunk_by(|a, b| a.slot == b.slot) {
                    parents
                        .push(self.play(explored.game.with(together.to_vec()), together[0].slot)?);
                }
            }
        }
        parents.iter().try_for_each(|parent| self.depart(parent).map(drop))
    }

    /// Plays every game with one more departure. Returns those games, and the additions that were
    /// refused.
    fn depart(&mut self, parent: &Explored) -> Result<(Vec<Explored>, Vec<Departure>), Halt> {
        let (game, hello) = (&parent.game, self.referee.hello);
        let slots = || game.slots().skip(parent.from_slot);
        let pauses = slots().flat_map(|slot| game.pauses(slot, &parent.facts, &hello.waits_ms()));
        let mut children: Vec<_> =
            pauses.map(|pause| self.play_with(game, pause)).collect::<Result<_, _>>()?;

        // If the opponent has nothing to collect, the slot after that is the slot before it.
        let slots =
            slots().filter(|&slot| slot < game.fair.len() || parent.facts[slot - 1].effective);
        let additions: Vec<_> = slots.flat_map(|slot| game.additions(slot, hello.shape)).collect();
        let (mut untried, mut refused) = (&additions[..], Vec::new());
        while !untried.is_empty() {
            let (accepted, facts) = self.run(game, untried)?;
            refused.extend(&untried[..accepted.unwrap_or(untried.len())]);
            let Some(place) = accepted else { break };
            let addition = untried[place];
            untried = &untried[place + 1..];
            // If the fair step was then refused, the addition has replaced it already.
            if let Some(replacement) =
                game.replacement(addition).filter(|_| facts[addition.slot].effective)
            {
                children.push(self.play_with(game, replacement)?);
            }
            self.effective.insert(addition);
            children.push(Explored {
                game: game.with([addition]),
                facts,
                from_slot: addition.next_slot(),
            });
        }
        Ok((children, refused))
    }

    fn play_with(&mut self, game: &Game, departure: Departure) -> Result<Explored, Halt> {
        self.effective.insert(departure);
        self.play(game.with([departure]), departure.next_slot())
    }

    fn play(&mut self, game: Game, from_slot: usize) -> Result<Explored, Halt> {
        Ok(Explored { facts: self.run(&game, &[])?.1, game, from_slot })
    }

    /// Plays `game`, adding each of `additions` until one is accepted, and says which that was.
    fn run(
        &mut self,
        game: &Game,
        additions: &[Departure],
    ) -> Result<(Option<usize>, Vec<SlotFacts>), Halt> {
        if self.cases == self.most_cases {
            return Err(Halt::Spent);
        }
        let left_behind = self.referee.breaches.get(&Property::NothingIsLeftBehind);
        let length_to_beat = left_behind.map_or(usize::MAX, |breach| breach.ending.length);
        let mut case = self.referee.start(game.setting)?;
        let (mut accepted, mut facts) = (None, Vec::new());
        for slot in game.slots() {
            let (added, step) = game.at(slot);
            added.into_iter().try_for_each(|cue| case.follow(cue).map(drop))?;
            for (place, addition) in additions.iter().enumerate() {
                if let (None, Change::Add(cue)) = (accepted, addition.change)
                    && addition.slot == slot
                    && case.follow(cue)?
                {
                    accepted = Some(place);
                }
            }
            let patience_ms = case.patience_ms();
            let effective = step.map_or(Ok(false), |cue| case.follow(cue))?;
            facts.push(SlotFacts { patience_ms, effective });
        }
        let ending = case.close(length_to_beat)?;
        self.referee.judge(&ending);
        self.cases += 1;
        (self.progress)(self.cases, self.referee.breaches.len());
        Ok((accepted, facts))
    }

    /// Plays games with many departures, until the cases are spent.
    pub(super) fn play_at_random(
        &mut self,
        games: &[(Game, usize)],
        seed: u64,
    ) -> Result<(), Halt> {
        let (hello, effective) =
            (self.referee.hello, Vec::from_iter(self.effective.iter().copied()));
        let choices = (
            any::<Index>(),
            prop::collection::vec(any::<(bool, Index, Index)>(), RANDOM_DEPARTURES),
        );
        loop {
            let tree = choices.new_tree(&mut random_source(seed, self.cases));
            let (which, picks) =
                tree.map_err(|why| TargetError::Failed(why.to_string()))?.current();
            let game = &which.get(games).0;
            let departures = picks.into_iter().map(|(is_known, slot, pick)| {
                if is_known && !effective.is_empty() {
                    return *pick.get(&effective);
                }
                let slot = slot.index(game.slots().len());
                let waits = hello
                    .waits_ms()
                    .into_iter()
                    .map(|ms| Departure { slot, change: Change::Add(Cue::Wait(ms)) });
                *pick.get(&Vec::from_iter(waits.chain(game.additions(slot, hello.shape))))
            });
            self.run(&game.with(departures), &[])?;
        }
    }
}
