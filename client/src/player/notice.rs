//! What a player reports while it plays.

use rps_contract::{GameId, Hash, Move};

use crate::Error;
use crate::reports::{Gain, GameReport, GameSummary};

/// The caller's function that receives each [`Notice`].
pub(super) type Notify<'a> = &'a mut dyn FnMut(Notice<'_>);

/// Something that a [`Player`](super::Player) reports to its caller.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Notice<'a> {
    /// In a player of [one game](super::Player::only): where it stands, and its events since the
    /// last time.
    Story(&'a GameReport),
    /// A game has ended, with this gain.
    Ended(&'a GameSummary, Gain),
    /// The ledger cannot be reached, and the player goes on trying. It is reported once for each
    /// outage.
    Outage(&'a Error),
    /// The ledger is now this other chain. The games of the old one are gone.
    NewChain(Hash),
    /// The chooser gave a move that the game lacks, so another was played at random.
    BadMove(&'a GameSummary, Move),
    /// This game is for more than [`Seek::max_stake`](super::Seek::max_stake), so the player
    /// chooses no move in it. It is reported once for each game.
    AboveStake(&'a GameSummary),
    /// On leaving: this offer was withdrawn.
    Withdrew(GameId),
    /// On leaving: this game goes on, and a missed deadline forfeits it.
    Unfinished(&'a GameSummary),
}
