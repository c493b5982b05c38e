//! Games, their views, and the state that holds them.

use std::fmt::{Debug, Display};

use borsh::BorshSerialize;
use rps_contract::{
    Account, Address, Amount, Commitment, CommitmentStatus, Game, GameId, GamePlayers, GameState,
    Host, Match, Move, Outcome, Phase, PhaseName, RevealStatus, Room, RoomId, Score, Seat, Store,
    Terms, Totals, Write,
};
use serde::Serialize;
use utoipa::ToSchema;

use crate::{Borsh, Json};

implements!(Game: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Game {
    player1: Address,
    invited: Option<Address>,
    host: Option<Host>,
    terms: Terms,
    phase: Phase,
} }
const _: fn(&Game, Seat) -> Option<Address> = Game::player;
const _: fn(&Game, &Address) -> Option<Seat> = Game::seat_of;
const _: fn(&Game) -> GameState = Game::get_game_state;
const _: fn(&Game) -> GamePlayers = Game::get_game_players;
const _: fn(&Game, u64) -> bool = Game::is_game_joinable;
const _: fn(&Game) -> CommitmentStatus = Game::get_commitment_status;
const _: fn(&Game) -> RevealStatus = Game::get_reveal_status;

implements!(Host: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Host { room: RoomId, owner: Address } }

implements!(Match: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Match { player2: Address, round: u16, score: Score } }

implements!(Outcome: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(Outcome: ToSchema);
const _: fn(Outcome) = |it| match it {
    Outcome::Won | Outcome::Draw | Outcome::Forfeit | Outcome::Abandoned | Outcome::Cancelled => {}
};
const _: [Outcome; 5] = Outcome::ALL;

implements!(Phase: Copy + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Phase::Waiting { deadline_ms: Option<u64> } }
literal! { Phase::Commit { play: Match, deadline_ms: u64, first: Option<(Seat, Commitment)> } }
literal! { Phase::Reveal {
    play: Match,
    deadline_ms: u64,
    commitments: [Commitment; 2],
    first: Option<(Seat, Move)>,
} }
literal! { Phase::Complete {
    outcome: Outcome,
    winner: Option<Seat>,
    play: Option<Match>,
    committed: [bool; 2],
    revealed: [bool; 2],
} }
const _: fn(Phase) = |it| match it {
    Phase::Waiting { .. }
    | Phase::Commit { .. }
    | Phase::Reveal { .. }
    | Phase::Complete { .. } => {}
};
const _: fn(&Phase) -> PhaseName = Phase::name;
const _: fn(&Phase) -> Option<u64> = Phase::deadline_ms;
const _: fn(&Phase) -> Option<Match> = Phase::play;
const _: fn(&Phase) -> Option<Outcome> = Phase::outcome;

implements!(PhaseName: Copy + Debug + Display + Eq + std::hash::Hash + Send + Sync + Json);
implements!(PhaseName: ToSchema);
const _: fn(PhaseName) = |it| match it {
    PhaseName::Waiting | PhaseName::Commit | PhaseName::Reveal | PhaseName::Complete => {}
};
const _: [PhaseName; 4] = PhaseName::ALL;

implements!(Account: Copy + Debug + Default + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Account { balance: Amount, nonce: u64 } }

implements!(GameId: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(GameId: ToSchema);
const _: fn(u64) -> GameId = GameId;

implements!(Room: Clone + Debug + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Room {
    owner: Address,
    name: String,
    terms: Terms,
    closed: bool,
    offer: Option<GameId>,
} }

implements!(RoomId: Copy + Debug + Display + Ord + std::hash::Hash + Send + Sync + Json + Borsh);
implements!(RoomId: ToSchema);
const _: fn(u64) -> RoomId = RoomId;

struct OwnStore;
/// It has no traits, since a store's error needs none.
struct OwnError;
impl Store for OwnStore {
    type Error = OwnError;
    fn account(&self, _: &Address) -> Result<Account, Self::Error> {
        unimplemented!()
    }
    fn game(&self, _: GameId) -> Result<Option<Game>, Self::Error> {
        unimplemented!()
    }
    fn room(&self, _: RoomId) -> Result<Option<Room>, Self::Error> {
        unimplemented!()
    }
    fn totals(&self) -> Result<Totals, Self::Error> {
        unimplemented!()
    }
}
implements!(dyn Store<Error = OwnError>: Store);

implements!(Totals: Copy + Debug + Default + Eq + std::hash::Hash + Send + Sync + Borsh);
literal! { Totals { games: u64, rooms: u64, escrow: Amount } }

implements!(Write: Clone + Debug + Eq + Send + Sync + BorshSerialize);
const _: fn(Address, Account) -> Write = Write::Account;
const _: fn(GameId, Box<Game>) -> Write = Write::Game;
const _: fn(RoomId, Room) -> Write = Write::Room;
const _: fn(Totals) -> Write = Write::Totals;
const _: fn(Write) = |it| match it {
    Write::Account(..) | Write::Game(..) | Write::Room(..) | Write::Totals(..) => {}
};

implements!(CommitmentStatus: Copy + Debug + Eq + Send + Sync + Serialize);
fields! { CommitmentStatus { p1_committed: bool, p2_committed: bool } }

implements!(GamePlayers: Copy + Debug + Eq + Send + Sync + Serialize);
fields! { GamePlayers { player1: Address, player2: Option<Address> } }

implements!(GameState: Copy + Debug + Eq + Send + Sync + Serialize);
fields! { GameState { phase: PhaseName, pot: Amount, winner: Option<Address> } }

implements!(RevealStatus: Copy + Debug + Eq + Send + Sync + Serialize);
fields! { RevealStatus { p1_revealed: bool, p2_revealed: bool } }
