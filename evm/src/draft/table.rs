//! A game that a draft is playing: its state, its players and their turns.

use revm::primitives::{Address, B256};
use rps_simulator::target::Shape;

use super::commitment::Opening;
use super::model::Draft;
use super::player::Player;
use crate::chain::State;
use crate::chain::accounts::{ALICE, BOB};

/// A game in progress, and what its adapter would remember.
#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) state: State,
    pub(super) game: Address,
    pub(super) token: Option<Address>,
    pub(super) id: B256,
    pub(super) creator: Address,
    pub(super) joiner: Address,
    /// The hand with which each player has last sat down or committed.
    pub(super) hands: Vec<Player>,
}

impl Table {
    pub(super) fn after_wait(&self, seconds: u64) -> Self {
        Self { state: self.state.after_wait(seconds), ..self.clone() }
    }

    /// An account as the sender of an exit, with the hand that it has committed to.
    pub(super) fn player(&self, address: Address) -> Player {
        self.hands
            .iter()
            .copied()
            .rfind(|hand| hand.address == address)
            .unwrap_or(Player::at(address))
    }

    pub(super) fn opening<'a>(&self, draft: &'a Draft, player: Player) -> Opening<'a> {
        Opening {
            moves: &draft.moves,
            player,
            game: self.game,
            id: self.id,
            is_the_creators: player.address == self.creator,
            creation: None,
        }
    }

    /// The table as `create` finds it, once it has noted who plays.
    pub(super) fn with_creator(&self, creator: Address) -> Self {
        Self { creator, joiner: if creator == BOB { ALICE } else { BOB }, ..self.clone() }
    }

    pub(super) fn with_hand(&self, player: Player) -> Self {
        Self { hands: [&self.hands[..], &[player]].concat(), ..self.clone() }
    }
}

/// One of the actions of fair play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Create,
    Join,
    Commit,
    Reveal,
}

/// Who does what in one round. `second_goes_first` has the joiner commit and reveal first.
pub(super) fn turns(
    shape: Shape,
    players: [Player; 2],
    round: u8,
    second_goes_first: bool,
) -> Vec<(Player, Turn)> {
    let [creator, joiner] = players;
    let is_open = shape == Shape::Open;
    let in_order = if second_goes_first && !is_open { [joiner, creator] } else { players };
    let mut turns = Vec::new();
    if round == 0 {
        turns.extend([(creator, Turn::Create), (joiner, Turn::Join)]);
    }
    if round > 0 || shape == Shape::Separate {
        turns.extend(in_order.map(|player| (player, Turn::Commit)));
    }
    turns.extend(
        in_order.iter().take(if is_open { 1 } else { 2 }).map(|&player| (player, Turn::Reveal)),
    );
    turns
}
