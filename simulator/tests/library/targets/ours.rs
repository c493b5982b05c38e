//! The contract of rps as a `Target`: all that it takes to test a Rust contract from a `#[test]`.

use std::convert::Infallible;

use rps_simulator::contract::{
    self, Address, Amount, Commitment, Context, Game, GameId, Hash, Hint, MoveCode, Room, RoomId,
    RoundId, Salt, Store, Terms, Totals, Write, compute_hash, execute,
};
use rps_simulator::target::{
    Account, Action, Hand, Hello, SearchOptions, Shape, Support, Target, TargetError, Verdict,
    search,
};

const CHAIN_ID: Hash = Hash([7; 32]);
const GAME: GameId = GameId(1);
const ROOM: RoomId = RoomId(1);
/// The owner of the room, who takes the fee.
const HOUSE: Address = Address([3; 32]);

fn address(account: Account) -> Address {
    Address([account as u8; 32])
}

#[derive(Default)]
struct Chain {
    now_ms: u64,
    accounts: [contract::Account; 4],
    game: Option<Game>,
    room: Option<Room>,
    totals: Totals,
}

impl Chain {
    fn send(&mut self, sender: Address, action: &contract::Action) -> Verdict {
        let context = Context { chain_id: CHAIN_ID, now_ms: self.now_ms };
        let effects = match execute(self, &context, &sender, action) {
            Ok(effects) => effects,
            Err(refusal) => return Verdict::refused(refusal),
        };
        for write in effects.writes {
            match write {
                Write::Account(address, account) => {
                    self.accounts[usize::from(address.0[0])] = account
                }
                Write::Game(_, game) => self.game = Some(*game),
                Write::Room(_, room) => self.room = Some(room),
                Write::Totals(totals) => self.totals = totals,
            }
        }
        Verdict::ACCEPTED
    }
}

impl Store for Chain {
    type Error = Infallible;

    fn account(&self, address: &Address) -> Result<contract::Account, Infallible> {
        Ok(self.accounts[usize::from(address.0[0])])
    }

    fn game(&self, _: GameId) -> Result<Option<Game>, Infallible> {
        Ok(self.game)
    }

    fn room(&self, _: RoomId) -> Result<Option<Room>, Infallible> {
        Ok(self.room.clone())
    }

    fn totals(&self) -> Result<Totals, Infallible> {
        Ok(self.totals)
    }
}

struct Ours {
    terms: Terms,
    portable: bool,
    chain: Chain,
}

impl Ours {
    fn round(&self) -> u16 {
        self.chain.game.and_then(|game| game.phase.play()).map_or(1, |play| play.round)
    }

    fn commitment(&self, hand: Hand) -> Commitment {
        let (code, salt) = (MoveCode(hand.gesture), Salt(hand.salt.0.into()));
        if self.portable {
            return Commitment::Portable { digest: compute_hash(code, &salt) };
        }
        let round = RoundId { chain_id: CHAIN_ID, game: GAME, round: self.round() };
        Commitment::Bound {
            digest: round.digest(&address(hand.owner), code, &salt),
            hint: Hint([0; 16]),
        }
    }
}

impl Target for Ours {
    fn hello(&mut self) -> Result<Hello, TargetError> {
        let Terms { bet, fee_bps, commit_timeout_ms, reveal_timeout_ms, join_timeout_ms, .. } =
            self.terms;
        let mut hello =
            Hello::new(Shape::Separate, bet.0.into(), commit_timeout_ms.min(reveal_timeout_ms));
        hello.fee = 2 * hello.bet * u128::from(fee_bps) / 10_000;
        hello.timeouts_ms =
            [commit_timeout_ms, reveal_timeout_ms].into_iter().chain(join_timeout_ms).collect();
        hello.wins = Some(self.terms.wins);
        hello.rounds = Some(self.terms.rounds);
        hello.supports = vec![Support::Stake];
        Ok(hello)
    }

    fn reset(&mut self) -> Result<(), TargetError> {
        self.chain = Chain::default();
        self.chain.accounts.iter_mut().for_each(|account| account.balance = Amount(10_000));
        self.chain
            .send(HOUSE, &contract::Action::CreateRoom { name: "room".into(), terms: self.terms });
        Ok(())
    }

    fn wait(&mut self, ms: u64) -> Result<(), TargetError> {
        self.chain.now_ms += ms;
        Ok(())
    }

    fn act(&mut self, sender: Account, action: Action) -> Result<Verdict, TargetError> {
        let (game, terms) = (GAME, self.terms);
        let action = match action {
            Action::Create { .. } => contract::Action::EnterRoom { room: ROOM, terms },
            Action::Join { .. } => contract::Action::JoinGame { game, terms },
            Action::Commit { hand } => contract::Action::CommitMove {
                game,
                round: self.round(),
                commitment: self.commitment(hand),
            },
            Action::Reveal { hand } => contract::Action::RevealMove {
                game,
                gesture: MoveCode(hand.gesture),
                salt: Salt(hand.salt.0.into()),
            },
            Action::Claim => contract::Action::ClaimTimeout { game },
            Action::Cancel => contract::Action::CancelGame { game },
            _ => return Ok(Verdict::refused("a game pays as it ends")),
        };
        Ok(self.chain.send(address(sender), &action))
    }

    fn balances(&mut self) -> Result<[u128; 3], TargetError> {
        Ok(Account::ALL.map(|account| self.chain.accounts[account as usize].balance.0.into()))
    }

    fn join_with_stake(
        &mut self,
        sender: Account,
        _: Hand,
        stake: u128,
    ) -> Result<Verdict, TargetError> {
        let terms = Terms { bet: Amount(stake.try_into().unwrap()), ..self.terms };
        Ok(self.chain.send(address(sender), &contract::Action::JoinGame { game: GAME, terms }))
    }
}

#[test]
fn our_own_contract_raises_no_alarm() {
    let plain = Terms::new(Amount(1_000));
    let hurried = Terms { reveal_timeout_ms: 20_000, join_timeout_ms: Some(10_000), ..plain };
    let best_of_three = Terms { wins: 2, rounds: 3, ..plain };
    for (terms, bond, fee_bps) in [
        (plain, 0, 0),
        (plain, 1_500, 0),
        (plain, 0, 250),
        (hurried, 500, 1_000),
        (best_of_three, 500, 250),
    ] {
        for portable in [false, true] {
            let terms = Terms { bond: Amount(bond), fee_bps, ..terms };
            let mut ours = Ours { terms, portable, chain: Chain::default() };
            let report = search(&mut ours, &SearchOptions::new(1)).unwrap();
            assert!(report.plan_complete && report.findings.is_empty(), "{terms:?}: {report:#?}");
        }
    }
}
