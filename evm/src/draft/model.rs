//! The parts of a draft. `prober` plays them, and `source` writes them as Solidity.
//!
//! `call` has one call and its arguments, and `game_id` how the contract names a game.

mod call;
mod game_id;

use std::cmp::Reverse;

use alloy_json_abi::Function;
use revm::primitives::U256;
use rps_simulator::target::Shape;

use super::commitment::{Part, Recipe};
use super::moves::MoveCodes;
use crate::solidity::WEI_PER_ETHER;
pub(super) use call::{Argument, Call, RECEIVE};
pub(super) use game_id::{GameId, IdKind, IdSource};

pub(super) const ONE_ETHER: U256 = U256::from_limbs([WEI_PER_ETHER, 0, 0, 0]);

/// The calls of one action, for the creator and for the joiner.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct BySeat {
    pub(super) creator: Vec<Call>,
    pub(super) joiner: Vec<Call>,
}

/// What play has measured.
#[derive(Clone, Debug, Default)]
pub(super) struct Terms {
    pub(super) bet: U256,
    pub(super) fee: U256,
    pub(super) wins: Option<u32>,
    pub(super) rounds: Option<u32>,
    /// In seconds. There is none if no phase has a deadline.
    pub(super) time_to_act: Option<u64>,
    pub(super) timeouts: Vec<u64>,
}

impl Terms {
    /// A loss of up to a fifth of the pot may be a fee. A larger one may as well be a fault.
    pub(super) fn is_a_likely_fee(&self, loss: i128) -> bool {
        loss <= 2 * self.bet.saturating_to::<i128>() / 5
    }

    pub(super) fn is_match(&self) -> bool {
        self.wins.is_some() || self.rounds.is_some()
    }
}

/// How far play has confirmed a draft.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    #[default]
    Nothing,
    Deployed,
    Created,
    Joined,
    Committed,
    Revealed,
    /// A win is paid.
    Paid,
}

/// Something that a draft which plays may still have wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Gap {
    /// Fair play goes wrong in this way.
    FairPlay(String),
    /// A game loses so much, which is too much for a fee, or the contract names none.
    Loss(U256),
    /// A period was passed to the contract, and no deadline came of it.
    NoDeadline,
    /// The move is revealed with no salt, in an argument that could also hold one.
    NoSalt,
    /// This function may be a way to get coins out, and its arguments are not known.
    UnplacedFunction(Function),
    /// Play did not get beyond the draft's stage.
    Unplayed,
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub(super) stage: Stage,
    pub(super) gaps: Vec<Gap>,
    pub(super) shape: Shape,
    /// The constructor and any initializer, unless `create` deploys the game.
    pub(super) set_up: Vec<Call>,
    pub(super) is_behind_a_proxy: bool,
    /// How many games the owner creates first, so that an overpayment has coins to take.
    pub(super) owners_games: u8,
    pub(super) id: Option<GameId>,
    pub(super) moves: MoveCodes,
    pub(super) recipe: Option<Recipe>,
    pub(super) create: Vec<Call>,
    pub(super) join: Vec<Call>,
    pub(super) commit: BySeat,
    pub(super) reveal: BySeat,
    /// What ends a round of a match. It is tried after each reveal.
    pub(super) after_reveal: Option<Call>,
    /// Each call of these three is tried, whatever became of the others.
    pub(super) claim: Vec<Call>,
    pub(super) cancel: Vec<Call>,
    pub(super) collect: Vec<Call>,
    /// Functions that can only cost their caller coins, such as giving up. They are never called.
    pub(super) self_harming: Vec<Function>,
    /// Whether a third account's join is accepted during a game.
    pub(super) takes_a_third_join: bool,
    pub(super) terms: Terms,
}

impl Default for Draft {
    fn default() -> Self {
        Self {
            stage: Stage::Nothing,
            gaps: vec![Gap::Unplayed],
            shape: Shape::Sealed,
            set_up: Vec::new(),
            is_behind_a_proxy: false,
            owners_games: 0,
            id: None,
            moves: MoveCodes::default(),
            recipe: None,
            create: Vec::new(),
            join: Vec::new(),
            commit: BySeat::default(),
            reveal: BySeat::default(),
            after_reveal: None,
            claim: Vec::new(),
            cancel: Vec::new(),
            collect: Vec::new(),
            self_harming: Vec::new(),
            takes_a_third_join: true,
            terms: Terms::default(),
        }
    }
}

impl Draft {
    /// Leaves it to the user to say whether what was measured as a fee is one.
    pub(super) fn mark_fee_as_a_loss(&mut self) {
        let fee = std::mem::take(&mut self.terms.fee);
        if !fee.is_zero() && !self.has_unexplained_loss() {
            self.gaps.push(Gap::Loss(fee));
        }
    }

    pub(super) fn has_unexplained_loss(&self) -> bool {
        self.gaps.iter().any(|gap| matches!(gap, Gap::Loss(_)))
    }

    pub(super) fn id_kind(&self) -> Option<IdKind> {
        self.id.as_ref().map(|id| id.kind)
    }

    /// Of two drafts, the one with the greater merit leaves less to finish.
    pub(super) fn merit(&self) -> (Stage, Reverse<usize>) {
        (self.stage, Reverse(self.gaps.len()))
    }

    /// The bet as measured, or until then the first amount that a player pays in.
    pub(super) fn bet(&self) -> U256 {
        let entry_calls = self.create.iter().chain(&self.commit.creator);
        let mut amounts = [self.terms.bet]
            .into_iter()
            .chain(entry_calls.chain(&self.set_up).flat_map(Call::amounts));
        amounts.find(|amount| !amount.is_zero()).unwrap_or(ONE_ETHER)
    }

    /// The calls up to and including the reveals.
    pub(super) fn game_calls(&self) -> impl Iterator<Item = &Call> {
        let moves = [&self.commit, &self.reveal].map(|action| [&action.creator, &action.joiner]);
        [&self.set_up, &self.create, &self.join]
            .into_iter()
            .chain(moves.into_iter().flatten())
            .flatten()
    }

    pub(super) fn all_calls(&self) -> impl Iterator<Item = &Call> {
        let exits = [&self.claim, &self.cancel, &self.collect];
        self.game_calls().chain(&self.after_reveal).chain(exits.into_iter().flatten())
    }

    /// Whether the adapter must remember each player's hand, as for a cancel that opens it.
    pub(super) fn remembers_hands(&self) -> bool {
        [&self.claim, &self.cancel, &self.collect].into_iter().flatten().any(Call::opens_a_hand)
    }

    pub(super) fn uses(&self, argument: &Argument) -> bool {
        let is_in_id = match self.id.as_ref().map(|id| &id.source) {
            Some(
                IdSource::Before(Argument::Read(getter)) | IdSource::After(Argument::Read(getter)),
            ) => getter.takes(argument),
            _ => false,
        };
        is_in_id || self.all_calls().any(|call| call.takes(argument))
    }

    /// Whether the game's id is a number that its creator chooses.
    pub(super) fn create_chooses_the_id(&self) -> bool {
        let is_constant = self.id.as_ref().is_some_and(|id| id.source == IdSource::Constant);
        is_constant && self.create.first().is_some_and(|call| call.takes(&Argument::Id))
    }

    /// Whether the adapter must remember who created the game.
    pub(super) fn tracks_the_creator(&self) -> bool {
        let depends_on_the_seat =
            [&self.commit, &self.reveal].iter().any(|action| action.creator != action.joiner);
        let hashes_the_seat = self
            .recipe
            .as_ref()
            .is_some_and(|recipe| recipe.has(|part| matches!(part, Part::Seat { .. })));
        depends_on_the_seat
            || hashes_the_seat
            || self.join_could_create()
            || self.uses(&Argument::Opponent)
            || self.uses(&Argument::Creator)
            || self.uses(&Argument::Seat(0))
            || self.uses(&Argument::Seat(1))
    }

    /// Whether this call of `create` gives the game its id.
    pub(super) fn returns_the_id(&self, call: &Call) -> bool {
        let Some(GameId { kind, source: IdSource::Returned, .. }) = self.id else { return false };
        IdKind::returned_by(&call.function) == Some(kind)
    }

    /// Whether `join` calls a function that would start a game if there were none.
    pub(super) fn join_could_create(&self) -> bool {
        let functions =
            |calls: &[Call]| calls.iter().map(|call| call.function.clone()).collect::<Vec<_>>();
        functions(&self.create) == functions(&self.join)
    }
}
