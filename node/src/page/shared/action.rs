//! What a player can ask for with a form.

use rps_contract::{Address, Amount, GameId, Move, RoomId, Terms};
use rps_simulator::Strategy;

/// The page offers the faucet only to a player who owns less than this, stakes included.
pub(crate) const FAUCET_THRESHOLD: Amount = Amount::coins(10);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum FormAction {
    /// Start a game against the computer.
    Practise { strategy: Strategy, terms: Terms },
    /// Offer a game to one opponent, or to anyone.
    Offer { terms: Terms, opponent: Option<Address> },
    /// Offer a game to the last opponent, or join theirs if they have made the same offer.
    Rematch { terms: Terms, opponent: Address },
    /// Take an offer.
    Join { game: GameId, terms: Terms },
    /// Enter a room.
    Enter { room: RoomId, terms: Terms },
    /// Play a move.
    Commit { game: GameId, round: u16, gesture: Move },
    /// Withdraw an offer.
    Cancel { game: GameId },
    /// Turn down a challenge.
    Decline { game: GameId },
    /// Get coins from the faucet.
    Fund,
}

/// An action as a form posted it.
#[derive(Clone, Copy)]
pub(crate) struct PostedAction {
    pub(crate) action: FormAction,
    /// The ledger's height as the player saw it, if the form says. The same action from the same
    /// height is a repeat.
    pub(crate) seen_height: Option<u64>,
    /// A random number that the script gives each tap of a button, and repeats if it posts again.
    pub(crate) submission: Option<u64>,
    /// The tab has posted this form before, and got no result.
    pub(crate) is_resent: bool,
}

impl PostedAction {
    /// Whether it only asks what became of its action, which is then not sent. The player may have
    /// left since. A resent move is still sent, because a late move can only help them.
    pub(crate) fn only_asks(self) -> bool {
        self.is_resent && !self.action.is_move()
    }
}

impl FormAction {
    /// A move is the only action that is kept through an outage, and sent when the ledger is back.
    pub(crate) fn is_move(self) -> bool {
        matches!(self, Self::Commit { .. })
    }

    /// What to call it at the start of a sentence to the player.
    pub(crate) fn description(self) -> String {
        match self {
            Self::Commit { game, round, .. } => {
                format!("Your move for round {round} of game {game}")
            }
            Self::Cancel { game } => format!("Your withdrawal from game {game}"),
            Self::Fund => "Your request for coins".into(),
            Self::Decline { game } => format!("Your refusal of game {game}"),
            Self::Practise { .. } => "Your game against the computer".into(),
            Self::Offer { .. } | Self::Rematch { .. } => "Your offer".into(),
            Self::Join { .. } | Self::Enter { .. } => "Your stake".into(),
        }
    }
}
