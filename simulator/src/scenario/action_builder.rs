//! Turning an [`Intent`] into the contract action that its sender signs.

use std::collections::BTreeMap;

use rps_contract::{Action, Amount, Commitment, GameId, MoveCode, RoundId, Terms};

use super::accounts::{AccountIndex, ScenarioAccounts};
use super::step::{CommitSource, Intent, RevealSource};
use crate::State;
use crate::key::FIXED_HINT;

/// Each account's last accepted commits in each game, which later steps can copy or reveal.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct CommitHistory {
    /// The last commitment of any kind.
    commitments: BTreeMap<(GameId, AccountIndex), Commitment>,
    /// The last `commit GAME MOVE`.
    moves: BTreeMap<(GameId, AccountIndex), CommittedMove>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CommittedMove {
    round: u16,
    code: MoveCode,
}

impl CommitHistory {
    /// Records an accepted action, if it is a commit.
    pub(crate) fn record_accepted(
        &mut self,
        sender: AccountIndex,
        intent: &Intent,
        action: &Action,
    ) {
        let Action::CommitMove { game, round, commitment } = *action else { return };
        self.commitments.insert((game, sender), commitment);
        if let Intent::Commit { source: CommitSource::Bound(code), .. } = *intent {
            self.moves.insert((game, sender), CommittedMove { round, code });
        }
    }
}

/// What is needed to fill in the parts of an action that an intent leaves out.
pub(crate) struct ActionBuilder<'a> {
    pub(crate) accounts: &'a ScenarioAccounts,
    pub(crate) state: &'a State,
    pub(crate) commits: &'a CommitHistory,
}

impl ActionBuilder<'_> {
    /// The action that `sender` would sign for `intent`. Validating it is left to the contract, so
    /// the only error is to copy or reveal a commitment that does not exist.
    pub(crate) fn build(&self, sender: AccountIndex, intent: &Intent) -> Result<Action, String> {
        let action = match *intent {
            Intent::Transfer { to, amount } => {
                Action::Transfer { to: self.accounts.address(to), amount }
            }
            Intent::Create { terms, opponent } => {
                let opponent = opponent.map(|account| self.accounts.address(account));
                Action::CreateGame { terms, opponent }
            }
            Intent::Join { game, expected_bet } => {
                let offered = self.state.game(game).map(|game| game.terms);
                Action::JoinGame { game, terms: terms_to_sign(offered, expected_bet) }
            }
            Intent::Commit { game, source, round } => {
                let round = round.unwrap_or_else(|| self.current_round(game));
                let commitment = self.commitment(sender, self.round_id(game, round), source)?;
                Action::CommitMove { game, round, commitment }
            }
            Intent::Reveal { game, source: RevealSource::Explicit(gesture, ref salt) } => {
                Action::RevealMove { game, gesture, salt: salt.clone() }
            }
            Intent::Reveal { game, source: RevealSource::CommitBy(owner) } => {
                self.reveal_last_commit(game, owner)?
            }
            Intent::Claim { game } => Action::ClaimTimeout { game },
            Intent::Cancel { game } => Action::CancelGame { game },
            Intent::CreateRoom { ref name, terms } => {
                Action::CreateRoom { name: name.clone(), terms }
            }
            Intent::UpdateRoom { room, terms } => Action::UpdateRoom { room, terms },
            Intent::CloseRoom { room } => Action::CloseRoom { room },
            Intent::Enter { room, expected_bet } => {
                let offered = self.state.room(room).map(|room| room.terms);
                Action::EnterRoom { room, terms: terms_to_sign(offered, expected_bet) }
            }
        };
        Ok(action)
    }

    /// Round 1 if the game has not started, or does not exist.
    fn current_round(&self, game: GameId) -> u16 {
        let play = self.state.game(game).and_then(|game| game.phase.play());
        play.map_or(1, |play| play.round)
    }

    fn commitment(
        &self,
        sender: AccountIndex,
        round: RoundId,
        source: CommitSource,
    ) -> Result<Commitment, String> {
        match source {
            CommitSource::Bound(code) => {
                Ok(self.accounts.key(sender).commit(&round, code, FIXED_HINT))
            }
            CommitSource::Portable(digest) => Ok(Commitment::Portable { digest }),
            CommitSource::CopyOf(owner) => self.last_commitment(round.game, owner),
        }
    }

    fn last_commitment(&self, game: GameId, owner: AccountIndex) -> Result<Commitment, String> {
        let Some(&commitment) = self.commits.commitments.get(&(game, owner)) else {
            let name = self.accounts.name(owner);
            return Err(format!("{name} has no accepted commitment in game {game} to copy"));
        };
        Ok(commitment)
    }

    fn reveal_last_commit(&self, game: GameId, owner: AccountIndex) -> Result<Action, String> {
        let Some(committed) = self.commits.moves.get(&(game, owner)) else {
            let name = self.accounts.name(owner);
            return Err(format!(
                "nothing to open: {name} has no accepted `commit {game} MOVE` line; \
                 write `reveal {game} MOVE salt=HEX`"
            ));
        };
        let round = self.round_id(game, committed.round);
        let salt = round.salt(self.accounts.key(owner).secret(), &FIXED_HINT);
        Ok(Action::RevealMove { game, gesture: committed.code, salt })
    }

    fn round_id(&self, game: GameId, round: u16) -> RoundId {
        RoundId { chain_id: self.accounts.genesis().chain_id(), game, round }
    }
}

/// A missing game or room gets placeholder terms, so that the contract is the one to refuse it.
fn terms_to_sign(offered: Option<Terms>, expected_bet: Option<Amount>) -> Terms {
    let terms = offered.unwrap_or(Terms::new(Amount(1)));
    Terms { bet: expected_bet.unwrap_or(terms.bet), ..terms }
}
