//! One test for each rule, on a table with three players who hold 1,000 units each.

mod commitments;
mod deadlines;
mod encoding;
mod faults;
mod matches;
mod offers;
mod rooms;
mod terms;
mod transfers;

use std::collections::BTreeMap;
use std::convert::Infallible;

use crate::Move::{Paper, Rock, Scissors};
use crate::*;

const ALICE: Address = Address([1; 32]);
const BOB: Address = Address([2; 32]);
const CAROL: Address = Address([3; 32]);
const PAUPER: Address = Address([4; 32]);
const CHAIN: Hash = Hash([0xc1; 32]);
const GAME: GameId = GameId(1);
const ROOM: RoomId = RoomId(1);
const MINUTE: u64 = 60_000;
const PLAIN: Terms = Terms::new(Amount(100));
const BONDED: Terms = Terms { bond: Amount(25), ..PLAIN };

#[derive(Clone, Default)]
struct Table {
    now_ms: u64,
    accounts: BTreeMap<Address, Account>,
    games: BTreeMap<GameId, Game>,
    rooms: BTreeMap<RoomId, Room>,
    totals: Totals,
}

impl Store for Table {
    type Error = Infallible;

    fn account(&self, address: &Address) -> Result<Account, Infallible> {
        Ok(self.accounts.get(address).copied().unwrap_or_default())
    }
    fn game(&self, id: GameId) -> Result<Option<Game>, Infallible> {
        Ok(self.games.get(&id).copied())
    }
    fn room(&self, id: RoomId) -> Result<Option<Room>, Infallible> {
        Ok(self.rooms.get(&id).cloned())
    }
    fn totals(&self) -> Result<Totals, Infallible> {
        Ok(self.totals)
    }
}

impl Table {
    fn new() -> Self {
        Self::funded(1_000)
    }

    fn funded(units: u64) -> Self {
        let account = Account { balance: Amount(units), nonce: 0 };
        Self { accounts: [ALICE, BOB, CAROL].map(|who| (who, account)).into(), ..Self::default() }
    }

    /// Alice has made game 1.
    fn offered(terms: Terms) -> Self {
        let mut table = Self::new();
        table.accept(ALICE, create(terms));
        table
    }

    /// Bob has joined it.
    fn joined(terms: Terms) -> Self {
        let mut table = Self::offered(terms);
        table.accept(BOB, join(terms));
        table
    }

    /// Both have committed.
    fn committed(terms: Terms, alice: Move, bob: Move) -> Self {
        let mut table = Self::joined(terms);
        table.commit(ALICE, alice);
        table.commit(BOB, bob);
        table
    }

    fn run(&self, sender: Address, action: &Action) -> Result<Effects, ExecuteError<Infallible>> {
        execute(self, &Context { chain_id: CHAIN, now_ms: self.now_ms }, &sender, action)
    }

    #[track_caller]
    fn accept(&mut self, sender: Address, action: Action) -> Vec<Event> {
        let effects = self.run(sender, &action).unwrap();
        for write in effects.writes {
            match write {
                Write::Account(address, account) => drop(self.accounts.insert(address, account)),
                Write::Game(id, game) => drop(self.games.insert(id, *game)),
                Write::Room(id, room) => drop(self.rooms.insert(id, room)),
                Write::Totals(totals) => self.totals = totals,
            }
        }
        effects.events
    }

    #[track_caller]
    fn refusal(&self, sender: Address, action: Action) -> Refusal {
        match self.run(sender, &action) {
            Err(ExecuteError::Refused(refusal)) => refusal,
            other => panic!("expected a refusal, got {other:?}"),
        }
    }

    #[track_caller]
    fn refuses(&self, sender: Address, action: Action, code: &str) {
        assert_eq!(self.refusal(sender, action).code(), code);
    }

    fn bound(&self, player: Address, gesture: Move) -> Action {
        let round = self.first().phase.play().map_or(1, |play| play.round);
        let digest =
            RoundId { chain_id: CHAIN, game: GAME, round }.digest(&player, gesture, &salt());
        let commitment = Commitment::Bound { digest, hint: Hint([0; 16]) };
        Action::CommitMove { game: GAME, round, commitment }
    }

    #[track_caller]
    fn commit(&mut self, player: Address, gesture: Move) -> Vec<Event> {
        self.accept(player, self.bound(player, gesture))
    }

    #[track_caller]
    fn play(&mut self, alice: Move, bob: Move) -> Vec<Event> {
        self.commit(ALICE, alice);
        self.commit(BOB, bob);
        self.accept(ALICE, reveal(alice));
        self.accept(BOB, reveal(bob))
    }

    fn first(&self) -> Game {
        self.games[&GAME]
    }

    fn ending(&self) -> (Option<Outcome>, Option<Address>) {
        (self.first().phase.outcome(), self.first().get_game_state().winner)
    }

    /// What Alice, Bob, Carol and the escrow hold.
    fn money(&self) -> [u64; 4] {
        let [alice, bob, carol] = [ALICE, BOB, CAROL].map(|who| self.accounts[&who].balance.0);
        [alice, bob, carol, self.totals.escrow.0]
    }
}

const CLAIM: Action = Action::ClaimTimeout { game: GAME };
const CANCEL: Action = Action::CancelGame { game: GAME };

fn salt() -> Salt {
    Salt(vec![7; 32])
}

fn create(terms: Terms) -> Action {
    Action::CreateGame { terms, opponent: None }
}

fn join(terms: Terms) -> Action {
    Action::JoinGame { game: GAME, terms }
}

fn reveal(gesture: Move) -> Action {
    Action::RevealMove { game: GAME, gesture: gesture.into(), salt: salt() }
}

fn paid(to: Address, units: u64, reason: Reason) -> Event {
    Event::Paid { game: GAME, to, amount: Amount(units), reason }
}
