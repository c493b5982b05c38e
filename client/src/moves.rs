//! What a game needs from a player next, and the actions that hide and show a move.

use std::thread;
use std::time::Duration;

use rps_contract::{
    Action, Address, Commitment, GameId, Hash, Hint, Move, MoveCode, PhaseName, Refusal,
    RefusalCode, RoundId, Salt,
};
use rps_simulator::Key;

use crate::random::random_bytes;
use crate::reports::GameSummary;
use crate::{Arena, Code, Error, ErrorKind};

/// What a player does next in one game.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// Choose a move, and commit to it.
    Commit,
    /// Open the commitment, since both are in.
    Reveal,
    /// End the game, whose deadline has passed.
    Claim,
    /// It is someone else's turn.
    Wait,
    /// The game is over.
    Done,
}

impl Next {
    /// It depends on nothing but the summary, so a player can always start afresh.
    pub fn of(game: &GameSummary, player: Address) -> Self {
        match game.phase {
            PhaseName::Complete => Self::Done,
            _ if game.is_overdue() => Self::Claim,
            phase if game.check_turn(player, phase).is_err() => Self::Wait,
            PhaseName::Reveal => Self::Reveal,
            _ => Self::Commit,
        }
    }
}

fn round_of(chain_id: Hash, game: &GameSummary) -> RoundId {
    RoundId { chain_id, game: game.game, round: game.round }
}

fn commitment_of(key: &Key, game: &GameSummary) -> Option<Commitment> {
    game.seat_of(key.address())?.pick(game.commitments)
}

/// A bound commitment to `gesture` in the game's present round.
pub fn commit(
    key: &Key,
    chain_id: Hash,
    game: &GameSummary,
    gesture: Move,
) -> Result<Action, Error> {
    if MoveCode::from(gesture).among(game.terms.gestures).is_none() {
        let why = format!(
            "game {} has only rock, paper and scissors, and another move could never be revealed",
            game.game
        );
        return Err(Error::new(RefusalCode::BadMove, why).with_kind(ErrorKind::Usage));
    }
    let commitment = key.commit(&round_of(chain_id, game), gesture, Hint(random_bytes()?));
    Ok(Action::CommitMove { game: game.game, round: game.round, commitment })
}

/// The move and salt behind the key's bound commitment in the game's present round.
pub fn opening(key: &Key, chain_id: Hash, game: &GameSummary) -> Option<(Move, Salt)> {
    key.open(&round_of(chain_id, game), &commitment_of(key, game)?)
}

/// The reveal of the key's commitment. A portable one needs its move and salt to be `given`.
///
/// It is refused here unless the contract would accept it, so a move and salt never leave this
/// process before both commitments are in, nor if they belong to another game.
pub fn reveal(
    key: &Key,
    chain_id: Hash,
    game: &GameSummary,
    given: Option<(Move, Salt)>,
) -> Result<Action, Error> {
    game.check_turn(key.address(), PhaseName::Reveal)?;
    let id = game.game;
    let opening = given.or_else(|| opening(key, chain_id, game)).ok_or_else(|| match commitment_of(key, game) {
        Some(Commitment::Portable { .. }) => Error::new(Code::NeedsSalt, format!("this commitment is portable: give its move and salt, as in `rps reveal {id} MOVE SALT`")),
        _ => Refusal::CommitmentMismatch.into(),
    })?;
    reveal_given(key.address(), chain_id, game, opening)
}

/// The same with no key, for a move and salt that the player has kept.
pub fn reveal_given(
    player: Address,
    chain_id: Hash,
    game: &GameSummary,
    (gesture, salt): (Move, Salt),
) -> Result<Action, Error> {
    let action = Action::RevealMove { game: game.game, gesture: gesture.into(), salt };
    game.check(chain_id, player, &action)?;
    Ok(action)
}

/// A live game of `player` as enough nodes show it, for a reveal to be judged by; or `None` if
/// they have no such game. With several nodes this waits, and first calls `waiting` if it must.
pub fn confirmed(
    arena: &dyn Arena,
    player: Address,
    id: GameId,
    waiting: impl FnOnce(),
) -> Result<Option<GameSummary>, Error> {
    const PAUSE: Duration = Duration::from_millis(250);
    /// Nodes that are a block apart soon agree, and one that is down is given up within 30 s.
    const MOST_VIEWS: usize = 160;
    let mut waiting = Some(waiting);
    for views in 0..MOST_VIEWS {
        let view = arena.view(player)?;
        if !view.unconfirmed.contains(&id) {
            return Ok(view.games.into_iter().find(|game| game.game == id));
        }
        waiting.take_if(|_| views > 0).into_iter().for_each(|waiting| waiting());
        thread::sleep(PAUSE);
    }
    let why = format!(
        "the nodes disagree on game {id}, so its move was not shown: name more nodes, or only one that you trust"
    );
    Err(Error::new(Code::NodesDisagree, why))
}
