//! One key at the table: making its commitments, opening them, and doing what needs no thought.

use std::sync::Arc;

use rps_contract::{
    Action, Address, Commitment, GameId, Hash, Hint, Move, MoveCode, PhaseName, Refusal, RoundId,
    Salt, Seat,
};
use rps_node::reports::{GameSummary, TxReport};
use rps_node::{Clock, Error, GameFilter, Ledger, Paging};
use rps_simulator::{Key, values};

use crate::{Result, usage};

#[derive(Clone)]
pub(crate) struct Hand {
    pub(crate) ledger: Arc<dyn Ledger>,
    pub(crate) key: Key,
    chain_id: Hash,
}

/// Reads something that another command has just made true. A validator may be a block behind the
/// one that took that command, so there a refusal stands only once the next block has come.
pub(crate) fn once_caught_up<T>(ledger: &dyn Ledger, read: impl Fn() -> Result<T>) -> Result<T> {
    let first = read();
    if !matches!(first, Err(Error::Refused(_))) {
        return first;
    }
    let status = ledger.status()?;
    if status.clock != Clock::Consensus {
        return first;
    }
    // Each call waits a second at most, and with a validator down a block can take five.
    for _ in 0..10 {
        if ledger.status_after(status.height)?.height > status.height {
            // One that was further behind takes the rest of its blocks in a burst.
            std::thread::sleep(std::time::Duration::from_millis(500));
            break;
        }
    }
    read()
}

/// Refuses a move and salt that do not open `player`'s commitment in a game that is in REVEAL.
/// They may be those of another game, where they are still secret, so they must not be sent.
pub(crate) fn check_opening(
    game: &GameSummary,
    chain_id: Hash,
    player: Address,
    code: MoveCode,
    salt: &Salt,
) -> Result<()> {
    let seat = seat_in(game, player, PhaseName::Reveal)?;
    let round = RoundId { chain_id, game: game.game, round: game.round };
    if seat.pick(game.commitments).is_some_and(|sealed| sealed.opens(&round, &player, code, salt)) {
        return Ok(());
    }
    let (now_ms, gestures) = (game.time_ms, game.terms.gestures);
    Err(Error::from(match game.deadline_ms.filter(|_| game.is_overdue()) {
        Some(deadline_ms) => Refusal::DeadlinePassed { deadline_ms, now_ms },
        None if seat.pick(game.revealed) => Refusal::AlreadyRevealed,
        None if code.among(gestures).is_none() => Refusal::BadMove { gestures },
        None => Refusal::CommitmentMismatch,
    }))
}

/// The move that `text` names, if a game of so many gestures has it.
pub(crate) fn playable(text: &str, gestures: u32) -> Option<Move> {
    MoveCode::from(values::gesture(text).ok()?).among(gestures)
}

/// Where `player` sits, or the refusal that the contract would give for acting in `phase`.
pub(crate) fn seat_in(game: &GameSummary, player: Address, phase: PhaseName) -> Result<Seat> {
    let seat = game.seat_of(player).ok_or(Refusal::NotAPlayer { game: game.game })?;
    if game.phase != phase {
        let round =
            matches!(game.phase, PhaseName::Commit | PhaseName::Reveal).then_some(game.round);
        return Err(Refusal::WrongPhase { game: game.game, phase: game.phase, round }.into());
    }
    Ok(seat)
}

impl Hand {
    pub(crate) fn new(ledger: &Arc<dyn Ledger>, key: Key) -> Result<Self> {
        Ok(Self { chain_id: ledger.status()?.chain_id, ledger: Arc::clone(ledger), key })
    }

    /// Another key at the same ledger.
    pub(crate) fn with_key(&self, key: Key) -> Self {
        Self { key, ..self.clone() }
    }

    pub(crate) fn send(&self, action: Action) -> Result<TxReport> {
        self.ledger.send(&self.key, action)
    }

    /// Sends a create, join or enter, and returns the game that it led to.
    pub(crate) fn take_seat(&self, action: Action) -> Result<GameId> {
        // Only a false receipt has no game, and no game has the id 0.
        Ok(self.send(action)?.game().unwrap_or(GameId(0)))
    }

    /// This key's unfinished games, the newest first.
    pub(crate) fn live_games(&self) -> Result<Vec<GameSummary>> {
        Ok(self
            .ledger
            .games(&GameFilter::live_games_of(self.key.address()), Paging::first(1_000))?
            .games)
    }

    pub(crate) fn seat_in(&self, game: &GameSummary, phase: PhaseName) -> Result<Seat> {
        seat_in(game, self.key.address(), phase)
    }

    pub(crate) fn must(&self, game: &GameSummary, phase: PhaseName) -> bool {
        game.phase == phase && game.awaited().contains(&self.key.address())
    }

    pub(crate) fn commit(&self, game: &GameSummary, gesture: Move) -> Result<Action> {
        if MoveCode::from(gesture).among(game.terms.gestures).is_none() {
            let why = format!(
                "game {} has only rock, paper and scissors, and another move could never be revealed",
                game.game
            );
            return Err(usage("bad_move", why));
        }
        let commitment = self.key.commit(&self.round(game), gesture, Hint(crate::random_bytes()?));
        Ok(Action::CommitMove { game: game.game, round: game.round, commitment })
    }

    /// The move and salt behind this key's bound commitment in the round being played.
    pub(crate) fn open(&self, game: &GameSummary) -> Option<(Move, Salt)> {
        let commitment = game.seat_of(self.key.address())?.pick(game.commitments)?;
        self.key.open(&self.round(game), &commitment)
    }

    /// A move and salt leave this process only inside this action, and only once both
    /// commitments are on the ledger.
    pub(crate) fn reveal(&self, game: &GameSummary, given: Option<(Move, Salt)>) -> Result<Action> {
        let seat = self.seat_in(game, PhaseName::Reveal)?;
        let id = game.game;
        let (gesture, salt) = given.or_else(|| self.open(game)).ok_or_else(|| match seat.pick(game.commitments) {
            Some(Commitment::Portable { .. }) => usage("needs_salt", format!("this commitment is portable: give its move and salt, as in `rps reveal {id} MOVE SALT`")),
            _ => Refusal::CommitmentMismatch.into(),
        })?;
        check_opening(game, self.chain_id, self.key.address(), gesture.into(), &salt)?;
        Ok(Action::RevealMove { game: id, gesture: gesture.into(), salt })
    }

    /// Reveals or claims, if either is due. Returns whether it tried to.
    pub(crate) fn tend(&self, game: &GameSummary) -> Result<bool> {
        let action = match () {
            () if game.is_overdue() => Action::ClaimTimeout { game: game.game },
            () if self.must(game, PhaseName::Reveal) && self.open(game).is_some() => {
                self.reveal(game, None)?
            }
            () => return Ok(false),
        };
        self.send_unless_overtaken(action).map(|_| true)
    }

    /// Sends an action that the game may have moved past, which is no failure.
    pub(crate) fn send_unless_overtaken(&self, action: Action) -> Result<Option<TxReport>> {
        const OVERTAKEN: [&str; 5] = [
            "wrong_phase",
            "deadline_passed",
            "deadline_not_reached",
            "already_committed",
            "already_revealed",
        ];
        match self.send(action) {
            Err(error) if OVERTAKEN.contains(&error.code()) => Ok(None),
            sent => sent.map(Some),
        }
    }

    /// Cancels the game if it is this key's own offer, and still stands.
    pub(crate) fn withdraw(&self, id: GameId) -> Result<Option<TxReport>> {
        let game = self.ledger.game_summary(id)?;
        if game.phase != PhaseName::Waiting || game.player1 != self.key.address() {
            return Ok(None);
        }
        self.send_unless_overtaken(Action::CancelGame { game: id })
    }

    fn round(&self, game: &GameSummary) -> RoundId {
        RoundId { chain_id: self.chain_id, game: game.game, round: game.round }
    }
}
