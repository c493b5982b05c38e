//! One key at the table: making its commitments, opening them, and doing what needs no thought.

use std::sync::Arc;

use rps_contract::{
    Action, Commitment, GameId, Hash, Hint, Move, PhaseName, Refusal, RoundId, Salt, Seat,
};
use rps_node::reports::{GameSummary, TxReport};
use rps_node::{Clock, Error, GameFilter, Ledger, Paging};
use rps_simulator::Key;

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
    let mut status = ledger.status()?;
    if status.clock != Clock::Consensus {
        return first;
    }
    for _ in 0..2 {
        status = ledger.status_after(status.height)?;
    }
    read()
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

    /// This key's unfinished games, the newest first.
    pub(crate) fn live_games(&self) -> Result<Vec<GameSummary>> {
        Ok(self
            .ledger
            .games(&GameFilter::live_games_of(self.key.address()), Paging::first(1_000))?
            .games)
    }

    /// Where this key sits, or the refusal that the contract would give for acting in `phase`.
    pub(crate) fn seat_in(&self, game: &GameSummary, phase: PhaseName) -> Result<Seat> {
        let seat =
            game.seat_of(self.key.address()).ok_or(Refusal::NotAPlayer { game: game.game })?;
        if game.phase != phase {
            let round =
                matches!(game.phase, PhaseName::Commit | PhaseName::Reveal).then_some(game.round);
            return Err(Refusal::WrongPhase { game: game.game, phase: game.phase, round }.into());
        }
        Ok(seat)
    }

    pub(crate) fn must(&self, game: &GameSummary, phase: PhaseName) -> bool {
        game.phase == phase && game.awaited().contains(&self.key.address())
    }

    pub(crate) fn commit(&self, game: &GameSummary, gesture: Move) -> Result<Action> {
        if gesture as u32 >= game.terms.gestures {
            let why = format!(
                "game {} has only rock, paper and scissors, and another move could never be revealed",
                game.game
            );
            return Err(usage("bad_move", why));
        }
        let commitment =
            self.key.commit(&self.round(game), gesture, Hint(rps_node::random_bytes()?));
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
