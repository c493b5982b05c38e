//! The accounts of a scenario, and turning what they do into actions.

use std::collections::BTreeMap;

use rps_contract::{Action, Address, Amount, Commitment, GameId, Hash, MoveCode, RoundId, Terms};

use super::step::{Actor, Intent, Opening, Seal};
use crate::key::FIXED_HINT;
use crate::{Genesis, GenesisError, Key, State};

pub(crate) struct Cast {
    pub(crate) accounts: Vec<(String, Amount)>,
    keys: Vec<Key>,
    pub(crate) genesis: Genesis,
}

/// The accepted commitments that later lines can open or copy.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    commitments: BTreeMap<(GameId, Actor), Commitment>,
    /// The round and move of each `commit GAME MOVE`.
    secrets: BTreeMap<(GameId, Actor), (u16, MoveCode)>,
}

impl Memory {
    /// Notes an action that was accepted.
    pub(crate) fn note(&mut self, actor: Actor, intent: &Intent, action: &Action) {
        if let Action::CommitMove { game, round, commitment } = *action {
            self.commitments.insert((game, actor), commitment);
            if let Intent::Commit { seal: Seal::Bound(code), .. } = *intent {
                self.secrets.insert((game, actor), (round, code));
            }
        }
    }
}

impl Cast {
    pub(crate) fn new(accounts: Vec<(String, Amount)>) -> Result<Self, GenesisError> {
        let keys: Vec<Key> = accounts.iter().map(|(name, _)| Key::named(name)).collect();
        let balances =
            keys.iter().zip(&accounts).map(|(key, (_, amount))| (key.address(), *amount));
        Ok(Self { genesis: Genesis::new(Hash([0; 32]), balances)?, accounts, keys })
    }

    pub(crate) fn name(&self, actor: Actor) -> &str {
        &self.accounts[actor].0
    }

    pub(crate) fn key(&self, actor: Actor) -> &Key {
        &self.keys[actor]
    }

    pub(crate) fn address(&self, actor: Actor) -> Address {
        self.keys[actor].address()
    }

    pub(crate) fn actor(&self, address: Address) -> Option<Actor> {
        self.keys.iter().position(|key| key.address() == address)
    }

    /// The action that `actor` would sign for `intent`. It is the contract's to judge, so a missing
    /// game or room gets stand-in terms. Only a copy or reveal of nothing is an error.
    pub(crate) fn action(
        &self,
        state: &State,
        memory: &Memory,
        actor: Actor,
        intent: &Intent,
    ) -> Result<Action, String> {
        let seen = |terms: Option<Terms>, saw: Option<Amount>| {
            let terms = terms.unwrap_or(Terms::new(Amount(1)));
            Terms { bet: saw.unwrap_or(terms.bet), ..terms }
        };
        Ok(match *intent {
            Intent::Transfer { to, amount } => Action::Transfer { to: self.address(to), amount },
            Intent::Create { terms, opponent } => {
                Action::CreateGame { terms, opponent: opponent.map(|other| self.address(other)) }
            }
            Intent::Join { game, saw } => {
                Action::JoinGame { game, terms: seen(state.game(game).map(|game| game.terms), saw) }
            }
            Intent::Commit { game, seal, round } => {
                let current = state.game(game).and_then(|game| game.phase.play());
                let round = round.or(current.map(|play| play.round)).unwrap_or(1);
                let commitment =
                    self.commitment(memory, actor, self.round_id(game, round), seal)?;
                Action::CommitMove { game, round, commitment }
            }
            Intent::Reveal { game, ref opening } => self.reveal(memory, game, opening)?,
            Intent::Claim { game } => Action::ClaimTimeout { game },
            Intent::Cancel { game } => Action::CancelGame { game },
            Intent::CreateRoom { ref name, terms } => {
                Action::CreateRoom { name: name.clone(), terms }
            }
            Intent::UpdateRoom { room, terms } => Action::UpdateRoom { room, terms },
            Intent::CloseRoom { room } => Action::CloseRoom { room },
            Intent::Enter { room, saw } => Action::EnterRoom {
                room,
                terms: seen(state.room(room).map(|room| room.terms), saw),
            },
        })
    }

    fn commitment(
        &self,
        memory: &Memory,
        actor: Actor,
        round: RoundId,
        seal: Seal,
    ) -> Result<Commitment, String> {
        match seal {
            Seal::Bound(code) => Ok(self.key(actor).commit(&round, code, FIXED_HINT)),
            Seal::Portable(digest) => Ok(Commitment::Portable { digest }),
            Seal::CopyOf(other) => {
                memory.commitments.get(&(round.game, other)).copied().ok_or_else(|| {
                    format!(
                        "{} has no accepted commitment in game {} to copy",
                        self.name(other),
                        round.game
                    )
                })
            }
        }
    }

    fn reveal(&self, memory: &Memory, game: GameId, opening: &Opening) -> Result<Action, String> {
        let (gesture, salt) = match *opening {
            Opening::Given(code, ref salt) => (code, salt.clone()),
            Opening::Of(owner) => {
                let &(round, code) = memory.secrets.get(&(game, owner)).ok_or_else(|| {
                    let name = self.name(owner);
                    format!("nothing to open: {name} has no accepted `commit {game} MOVE` line; write `reveal {game} MOVE salt=HEX`")
                })?;
                (code, self.round_id(game, round).salt(self.key(owner).secret(), &FIXED_HINT))
            }
        };
        Ok(Action::RevealMove { game, gesture, salt })
    }

    fn round_id(&self, game: GameId, round: u16) -> RoundId {
        RoundId { chain_id: self.genesis.chain_id(), game, round }
    }
}
