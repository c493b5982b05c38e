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

/// How [`confirmed`] waits for nodes to agree. Those that are a block apart soon do, and one that
/// is down is given up within 30 s.
const CONFIRMATION_PAUSE: Duration = Duration::from_millis(250);
const MAX_CONFIRMATION_READS: usize = 160;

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

/// Whether the game has this move. Spock and lizard need a game of five gestures.
pub(crate) fn is_allowed(game: &GameSummary, gesture: Move) -> bool {
    MoveCode::from(gesture).among(game.terms.gestures).is_some()
}

/// A bound commitment to `gesture` in the game's present round.
pub fn commit(
    key: &Key,
    chain_id: Hash,
    game: &GameSummary,
    gesture: Move,
) -> Result<Action, Error> {
    if !is_allowed(game, gesture) {
        let message = format!(
            "game {} has only rock, paper and scissors, and another move could never be revealed",
            game.game
        );
        return Err(Error::new(RefusalCode::BadMove, message).with_kind(ErrorKind::Usage));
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
    if let Some(opening) = given.or_else(|| opening(key, chain_id, game)) {
        return reveal_given(key.address(), chain_id, game, opening);
    }
    let Some(Commitment::Portable { .. }) = commitment_of(key, game) else {
        return Err(Refusal::CommitmentMismatch.into());
    };
    let message = format!(
        "this commitment is portable: give its move and salt, as in `rps reveal {} MOVE SALT`",
        game.game
    );
    Err(Error::new(Code::NeedsSalt, message))
}

/// Like [`reveal`], but with no key: for a move and salt that the player has kept.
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

/// A live game of `player` once enough nodes agree on it for a reveal to be safe, or `None` if they
/// have no such game. `on_wait` is called once, if agreement takes more than a moment.
pub fn confirmed(
    arena: &dyn Arena,
    player: Address,
    id: GameId,
    on_wait: impl FnOnce(),
) -> Result<Option<GameSummary>, Error> {
    let mut on_wait = Some(on_wait);
    for attempt in 0..MAX_CONFIRMATION_READS {
        let view = arena.view(player)?;
        if !view.unconfirmed.contains(&id) {
            return Ok(view.games.into_iter().find(|game| game.game == id));
        }
        if attempt > 0
            && let Some(on_wait) = on_wait.take()
        {
            on_wait();
        }
        thread::sleep(CONFIRMATION_PAUSE);
    }
    let message = format!(
        "the nodes disagree on game {id}, so your move was not revealed: \
         name more nodes, or only one that you trust"
    );
    Err(Error::new(Code::NodesDisagree, message))
}
