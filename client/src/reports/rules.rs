//! The questions that a game's summary can answer. The contract is asked, so no rule is restated.

use std::convert::Infallible;
use std::time::Duration;

use rps_contract::{
    Account, Action, Address, Amount, Commitment, Context, ExecuteError, Game, GameId, Hash, Hint,
    Match, Move, MoveCode, Phase, PhaseName, Refusal, Room, RoomId, Salt, Seat, Store, Totals,
    execute,
};

use super::GameSummary;

/// A placeholder for a commitment whose value does not matter.
const BLANK: Commitment = Commitment::Bound { digest: Hash([0; 32]), hint: Hint([0; 16]) };
/// Only opening a bound commitment depends on the chain.
const ANY_CHAIN: Hash = Hash([0; 32]);

/// How far a game has come. Values compare field by field, so each transaction makes it greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Progress {
    is_over: bool,
    is_joined: bool,
    round: u16,
    /// The commits and reveals so far in that round.
    actions: usize,
}

impl GameSummary {
    /// Who sits in `seat`.
    pub fn player(&self, seat: Seat) -> Option<Address> {
        seat.pick([Some(self.player1), self.player2])
    }

    /// Where `account` sits, if it plays.
    pub fn seat_of(&self, account: Address) -> Option<Seat> {
        Seat::BOTH.into_iter().find(|&seat| self.player(seat) == Some(account))
    }

    /// Whether `account` could take this offer, if it can pay.
    pub fn is_open_to(&self, account: Address) -> bool {
        self.check(ANY_CHAIN, account, &Action::JoinGame { game: self.game, terms: self.terms })
            .is_ok()
    }

    /// Whether the deadline has passed, so that anyone may claim.
    pub fn is_overdue(&self) -> bool {
        self.check(ANY_CHAIN, self.player1, &Action::ClaimTimeout { game: self.game }).is_ok()
    }

    /// The players who still have to commit or reveal in this phase, and are in time to.
    pub fn awaited(&self) -> Vec<Address> {
        let players = Seat::BOTH.into_iter().filter_map(|seat| self.player(seat));
        players.filter(|&player| self.check_turn(player, self.phase).is_ok()).collect()
    }

    /// The time to its deadline. With no deadline, it is very long.
    pub fn time_left(&self) -> Duration {
        Duration::from_millis(self.deadline_ms.unwrap_or(u64::MAX).saturating_sub(self.time_ms))
    }

    pub(crate) fn progress(&self) -> Progress {
        let actions = self.committed.iter().chain(&self.revealed).filter(|&&done| done).count();
        Progress {
            is_over: self.outcome.is_some(),
            is_joined: self.player2.is_some(),
            round: self.round,
            actions,
        }
    }

    /// Whether it is `player`'s turn to commit, or to reveal, whatever their move.
    pub fn check_turn(&self, player: Address, phase: PhaseName) -> Result<(), Refusal> {
        let action = match phase {
            PhaseName::Reveal => {
                Action::RevealMove { game: self.game, gesture: MoveCode(0), salt: Salt(Vec::new()) }
            }
            _ => Action::CommitMove { game: self.game, round: self.round, commitment: BLANK },
        };
        match self.check(ANY_CHAIN, player, &action) {
            // The placeholder move opens nothing, and that is the last rule to be checked.
            Err(Refusal::CommitmentMismatch) => Ok(()),
            result => result,
        }
    }

    /// What the contract would say to an action on this game from a sender who can pay. It is run
    /// in this process, so a move and salt stay secret.
    pub fn check(&self, chain_id: Hash, sender: Address, action: &Action) -> Result<(), Refusal> {
        let context = Context { chain_id, now_ms: self.time_ms };
        match execute(&OneGame(self), &context, &sender, action) {
            Err(ExecuteError::Refused(refusal)) => Err(refusal),
            // `OneGame` has no escrow, so a payout fails as corrupt, but only after every rule has
            // passed.
            Ok(_) | Err(ExecuteError::Corrupt) => Ok(()),
        }
    }

    /// The game as the contract holds it, with placeholders for what no refusal depends on.
    fn to_game(&self) -> Option<Game> {
        let play =
            self.player2.map(|player2| Match { player2, round: self.round, score: self.score });
        let first = |acted: [bool; 2]| Seat::BOTH.into_iter().find(|seat| seat.pick(acted));
        let commitments = self.commitments.map(|commitment| commitment.unwrap_or(BLANK));
        let phase = match self.phase {
            PhaseName::Waiting => Phase::Waiting { deadline_ms: self.deadline_ms },
            PhaseName::Commit => {
                let first = first(self.committed).map(|seat| (seat, seat.pick(commitments)));
                Phase::Commit { play: play?, deadline_ms: self.deadline_ms?, first }
            }
            PhaseName::Reveal => {
                let first = first(self.revealed).map(|seat| (seat, Move::Rock));
                Phase::Reveal { play: play?, deadline_ms: self.deadline_ms?, commitments, first }
            }
            PhaseName::Complete => {
                let Self { committed, revealed, .. } = *self;
                Phase::Complete { outcome: self.outcome?, winner: None, play, committed, revealed }
            }
        };
        Some(Game {
            player1: self.player1,
            invited: self.invited,
            host: None,
            terms: self.terms,
            phase,
        })
    }
}

/// A ledger with one game, on which every account can pay.
struct OneGame<'a>(&'a GameSummary);

impl Store for OneGame<'_> {
    type Error = Infallible;

    fn account(&self, _: &Address) -> Result<Account, Infallible> {
        Ok(Account { balance: Amount(u64::MAX), nonce: 0 })
    }

    fn game(&self, id: GameId) -> Result<Option<Game>, Infallible> {
        Ok(self.0.to_game().filter(|_| id == self.0.game))
    }

    fn room(&self, _: RoomId) -> Result<Option<Room>, Infallible> {
        Ok(None)
    }

    fn totals(&self) -> Result<Totals, Infallible> {
        Ok(Totals::default())
    }
}
