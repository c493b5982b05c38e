//! Turning a random number into a step: mostly valid play, mixed with every kind of invalid action.
//!
//! The order of the random draws decides which cases a seed gives, and so does every table.
//!
//! This file chooses the kind of step, and generates those on games. `rooms.rs` and `terms.rs`
//! generate room actions and terms, and `move_game.rs` restricts a step to the Aptos Move game.
//! `random.rs` makes many draws from one number. They choose among the values in `tables.rs` and
//! the commitments in `portable.rs`.

mod move_game;
mod portable;
mod random;
mod rooms;
mod tables;
mod terms;

use rps_contract::{Amount, GameId, MoveCode, PhaseName};

use super::reference::{ModelCommitment, ModelGame, ReferenceModel};
use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::{CommitSource, Intent, RevealSource, ScenarioStep};
use portable::PortableCommitments;
use random::RandomDigits;
use rooms::random_room_step;
pub(super) use tables::ACCOUNTS;
use tables::{BETS, EXTREME_AMOUNTS};
use terms::random_terms;

pub(super) struct StepGenerator {
    portable: PortableCommitments,
}

impl StepGenerator {
    pub(super) fn new() -> Self {
        Self { portable: PortableCommitments::new() }
    }

    /// The step that `number` stands for, in the state that `model` is in.
    pub(super) fn step(&self, number: u64, model: &ReferenceModel, now_ms: u64) -> ScenarioStep {
        let random = &mut RandomDigits::new(number);
        let percentile = random.below(100);
        let live_game = pick_live_game(random, model);
        match (percentile, live_game) {
            (0..55, Some((id, game))) => self.advance_game(random, id, game, now_ms),
            (55..57, Some((_, game))) => wait_until_near_deadline(random, game, now_ms),
            (57..77, Some((id, game))) => {
                let sender =
                    if random.one_in(3) { random.account() } else { random.pick(&game.players) };
                ScenarioStep::Act(sender, self.any_game_action(random, id, sender))
            }
            (77..82, _) => {
                let sender = random.account();
                // Any game, or one of the two nearest ids that do not exist.
                let id = GameId(random.below(model.games.len() + 2) as u64);
                ScenarioStep::Act(sender, self.any_game_action(random, id, sender))
            }
            (82..91, _) => random_room_step(random, model),
            (91..94, _) => random_transfer(random),
            // Also in place of a step that needs a live game, if there is none.
            _ => random_create(random),
        }
    }

    /// A step that could also be taken in the Aptos Move game.
    pub(super) fn move_game_step(
        &self,
        number: u64,
        model: &ReferenceModel,
        now_ms: u64,
    ) -> ScenarioStep {
        let mut random = RandomDigits::new(number);
        let replacements = move_game::Replacements::draw(&mut random, &self.portable);
        match self.step(random.remainder(), model, now_ms) {
            ScenarioStep::Wait(ms) => ScenarioStep::Wait(ms),
            ScenarioStep::Act(sender, intent) => {
                ScenarioStep::Act(sender, replacements.restrict(sender, intent, model))
            }
        }
    }

    /// A step that takes the game towards its end.
    fn advance_game(
        &self,
        random: &mut RandomDigits,
        id: GameId,
        game: &ModelGame,
        now_ms: u64,
    ) -> ScenarioStep {
        if game.is_past_deadline(now_ms) {
            return ScenarioStep::Act(random.account(), Intent::Claim { game: id });
        }
        if game.phase == PhaseName::Waiting {
            if random.one_in(8) {
                return ScenarioStep::Act(game.players[0], Intent::Cancel { game: id });
            }
            let sender = game.invited.unwrap_or_else(|| random.account());
            return ScenarioStep::Act(sender, Intent::Join { game: id, expected_bet: None });
        }
        let seat = pick_seat_to_act(random, game);
        let player = game.players[seat];
        let intent = match game.commitments[seat] {
            Some(ModelCommitment::Portable(digest)) => {
                Intent::Reveal { game: id, source: self.portable.find(digest).reveal_source() }
            }
            Some(ModelCommitment::Bound { .. }) => {
                Intent::Reveal { game: id, source: RevealSource::CommitBy(player) }
            }
            None => {
                let source = if random.one_in(4) {
                    CommitSource::Portable(self.portable.pick_valid(random).digest)
                } else {
                    let code = random.below(game.terms.gestures as usize);
                    CommitSource::Bound(MoveCode(code as u8))
                };
                Intent::Commit { game: id, source, round: None }
            }
        };
        ScenarioStep::Act(player, intent)
    }

    /// Any action on a game, whatever its phase.
    fn any_game_action(
        &self,
        random: &mut RandomDigits,
        game: GameId,
        sender: AccountIndex,
    ) -> Intent {
        let code = MoveCode(random.pick(&[0, 1, 2, 3, 4, 5, 255]));
        let commit = |source, round| Intent::Commit { game, source, round };
        let reveal = |source| Intent::Reveal { game, source };
        match random.below(11) {
            0 => Intent::Claim { game },
            1 => Intent::Cancel { game },
            2 => Intent::Join { game, expected_bet: None },
            3 => Intent::Join { game, expected_bet: Some(Amount(random.pick(&BETS))) },
            4 => commit(CommitSource::Bound(code), None),
            5 => commit(CommitSource::Bound(code), Some(random.pick(&[0, 1, 2, u16::MAX]))),
            6 => {
                let digest = self.portable.pick_with_shared_salt(random).digest;
                commit(CommitSource::Portable(digest), None)
            }
            7 => commit(CommitSource::CopyOf(random.account()), None),
            8 => reveal(RevealSource::CommitBy(sender)),
            9 => reveal(RevealSource::CommitBy(random.account())),
            _ => reveal(RevealSource::Explicit(code, self.portable.shared_salt().clone())),
        }
    }
}

fn pick_live_game<'a>(
    random: &mut RandomDigits,
    model: &'a ReferenceModel,
) -> Option<(GameId, &'a ModelGame)> {
    let live_games = || model.games_with_ids().filter(|(_, game)| game.outcome.is_none());
    let index = random.below(live_games().count());
    live_games().nth(index)
}

/// A seat that has not yet acted in this phase.
fn pick_seat_to_act(random: &mut RandomDigits, game: &ModelGame) -> usize {
    let seat = random.below(2);
    let has_acted = match game.phase {
        PhaseName::Reveal => game.revealed[seat].is_some(),
        _ => game.commitments[seat].is_some(),
    };
    if has_acted { 1 - seat } else { seat }
}

/// Waits until 1 ms before the deadline, the deadline, or 1 ms after it, but for at least 1 ms.
fn wait_until_near_deadline(
    random: &mut RandomDigits,
    game: &ModelGame,
    now_ms: u64,
) -> ScenarioStep {
    let deadline_ms = game.deadline_ms.unwrap_or(now_ms);
    let target_ms = deadline_ms.saturating_add_signed(random.pick(&[-1, 0, 1]));
    ScenarioStep::Wait(target_ms.saturating_sub(now_ms).max(1))
}

fn random_transfer(random: &mut RandomDigits) -> ScenarioStep {
    let units = if random.one_in(2) { random.pick(&EXTREME_AMOUNTS) } else { random.pick(&BETS) };
    let sender = random.account();
    let to = random.account();
    ScenarioStep::Act(sender, Intent::Transfer { to, amount: Amount(units) })
}

fn random_create(random: &mut RandomDigits) -> ScenarioStep {
    let opponent = if random.one_in(5) { Some(random.account()) } else { None };
    let sender = random.account();
    let terms = random_terms(random, 0);
    ScenarioStep::Act(sender, Intent::Create { terms, opponent })
}
