//! Reading a league's standings from its ledger.
//!
//! A league that has just been played and one that is read from a log both come through here, so
//! they cannot differ.

use std::collections::BTreeSet;

use rps_contract::{Address, GameId, Room, Seat};

use super::ratings::{PlayerRating, rate_players};
use super::result::MatchResult;
use super::{MAX_PLAYERS, player_key, schedule};
use crate::{Genesis, State};

/// All that a league's ledger says about its players.
#[derive(Clone, Debug)]
pub struct Standings {
    /// The players' names, into which the other fields hold indexes.
    pub names: Vec<String>,
    /// How often each pair met.
    pub matches_per_pair: u64,
    /// How many matches were played.
    pub matches: u64,
    /// The best first.
    pub ratings: Vec<PlayerRating>,
    /// Sorted by player, and then by game.
    pub forfeits: Vec<Forfeit>,
}

/// A match in which a player missed a deadline.
#[derive(Clone, Copy, Debug)]
pub struct Forfeit {
    /// The match's number on the ledger.
    pub game: GameId,
    /// Who missed the deadline.
    pub player: usize,
    /// Who they were playing.
    pub opponent: usize,
    /// In which round, from 1.
    pub round: u16,
}

/// Why a ledger has no standings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum StandingsError {
    /// Its accounts, rooms or games are not those of a round robin.
    #[error("it is not the log of a league")]
    NotALeague,
    /// It ends before the league did.
    #[error("it holds only {finished} of the league's {scheduled} matches")]
    Incomplete {
        /// How many matches it has.
        finished: u64,
        /// How many its genesis pays for.
        scheduled: u64,
    },
}

impl Standings {
    /// The standings of the league that began with `genesis` and ended in `state`.
    pub fn of(genesis: &Genesis, state: &State) -> Result<Self, StandingsError> {
        let rooms: Vec<&Room> = state.rooms().map(|(_, room)| room).collect();
        let matches_per_pair =
            matches_per_pair(genesis, &rooms).ok_or(StandingsError::NotALeague)?;
        let pair_count = schedule::pair_count(rooms.len());
        let scheduled = pair_count.saturating_mul(matches_per_pair);

        let mut results = Vec::new();
        let mut forfeits = Vec::new();
        for ((id, game), players) in state.games().zip(schedule::pairs(rooms.len()).cycle()) {
            let Some(result) = MatchResult::of(game, players) else { break };
            let owners = players.map(|player| Some(rooms[player].owner));
            if Seat::BOTH.map(|seat| game.player(seat)) != owners || game.terms != rooms[0].terms {
                return Err(StandingsError::NotALeague);
            }
            forfeits.extend(forfeits_in(id, &result));
            results.push(result);
        }
        let finished = results.len() as u64;
        if finished < scheduled {
            return Err(StandingsError::Incomplete { finished, scheduled });
        }
        if state.games().count() as u64 > scheduled {
            return Err(StandingsError::NotALeague);
        }

        forfeits.sort_by_key(|forfeit| (forfeit.player, forfeit.game));
        Ok(Self {
            names: rooms.iter().map(|room| room.name.clone()).collect(),
            matches_per_pair,
            matches: finished,
            ratings: rate_players(rooms.len(), matches_per_pair, &results),
            forfeits,
        })
    }

    /// How many rounds were completed in all matches.
    pub fn rounds_played(&self) -> u64 {
        let meetings = self.ratings.iter().flat_map(|rated| &rated.against);
        let counted_by_both_players: u64 = meetings.map(|meeting| meeting.rounds).sum();
        counted_by_both_players / 2
    }

    /// The ratings, each with its rank from 1.
    pub fn ranked(&self) -> impl Iterator<Item = (usize, &PlayerRating)> {
        (1..).zip(&self.ratings)
    }

    /// The name of a rated player.
    pub fn name(&self, rated: &PlayerRating) -> &str {
        &self.names[rated.player]
    }

    /// The names of the players whose ratings cannot be told from this one's, the best first.
    pub fn names_close_to(&self, rated: &PlayerRating) -> Vec<&str> {
        let close = self.ratings.iter().filter(|other| rated.is_close_to(other));
        close.map(|other| self.name(other)).collect()
    }
}

/// How often each pair was to meet, or `None` if this is no league's genesis. In a league's, each
/// account owns a room under its name, and has exactly the coins to lose every match.
fn matches_per_pair(genesis: &Genesis, rooms: &[&Room]) -> Option<u64> {
    if !(2..=MAX_PLAYERS).contains(&rooms.len()) || genesis.balances().len() != rooms.len() {
        return None;
    }
    let owners: BTreeSet<Address> = rooms.iter().map(|room| room.owner).collect();
    let are_accounts_owners = genesis.balances().map(|(address, _)| address).eq(owners);
    let are_names_owned = rooms.iter().all(|room| player_key(&room.name).address() == room.owner);

    let opponents = rooms.len() as u64 - 1;
    let stake_against_each = rooms[0].terms.stake()?.0.checked_mul(opponents)?;
    let (_, balance) = genesis.balances().next()?;
    let matches_per_pair = balance.0.checked_div(stake_against_each)?;
    let are_balances_exact =
        genesis.balances().all(|(_, other)| other.0 == matches_per_pair * stake_against_each);

    let is_league = are_accounts_owners && are_names_owned && are_balances_exact;
    (is_league && matches_per_pair > 0).then_some(matches_per_pair)
}

fn forfeits_in(game: GameId, result: &MatchResult) -> impl Iterator<Item = Forfeit> {
    let seats = Seat::BOTH.into_iter().filter(|&seat| result.is_forfeited_by(seat));
    seats.map(move |seat| Forfeit {
        game,
        player: seat.pick(result.players),
        opponent: seat.other().pick(result.players),
        round: result.completed_rounds + 1,
    })
}
