//! Playing a draft's calls directly, as its adapter would make them. That takes microseconds, where
//! compiling the adapter takes a second. `encoding` turns a call into a transaction.

mod encoding;

use revm::primitives::{Address, Bytes, I256, U256, keccak256};

use super::model::{Argument, BySeat, Call, Draft, IdSource};
use super::player::Player;
use super::table::{Table, Turn, turns};
use crate::chain::accounts::{ALICE, BOB, CAROL, OWNER};
use crate::chain::{Chain, Hashed, Outcome, State, Transaction};
use crate::compiled::{LinkedBuild, Program};
use crate::{Build, Contract, Error};

/// The search for a draft ends after this many transactions, which take a few seconds.
const MAX_TRANSACTIONS: u32 = 400_000;
/// One wrong guess must not use them all.
const MAX_TRANSACTIONS_PER_ATTEMPT: u32 = 20_000;
pub(super) const TOKEN_CONTRACT: &str = "TestToken";
pub(super) const PROXY_CONTRACT: &str = "TestProxy";
pub(super) const STARTING_TOKENS: u128 = 10_u128.pow(24);
pub(super) const ANY_TEXT: &str = "game";

/// Runs calls to one game.
pub(super) struct Prober {
    chain: Chain,
    game_index: usize,
    genesis: State,
    transactions: u32,
    transactions_before_attempt: u32,
    /// Set once the game has turned out to be too large to deploy.
    pub(super) error: Option<Error>,
}

impl Prober {
    pub(super) fn new(build: &Build, game: &Contract) -> Result<Self, Error> {
        let mut chain = Chain::new(LinkedBuild::new(build)?);
        let game_index = chain.build.index_of(game)?;
        Ok(Self {
            genesis: chain.genesis()?,
            chain,
            game_index,
            transactions: 0,
            transactions_before_attempt: 0,
            error: None,
        })
    }

    pub(super) fn build(&self) -> &LinkedBuild {
        &self.chain.build
    }

    pub(super) fn game(&self) -> &Program {
        &self.chain.build.programs[self.game_index]
    }

    pub(super) fn must_give_up(&self) -> bool {
        self.transactions > MAX_TRANSACTIONS || self.error.is_some()
    }

    pub(super) fn start_attempt(&mut self) {
        self.transactions_before_attempt = self.transactions;
    }

    pub(super) fn must_end_attempt(&self) -> bool {
        self.must_give_up()
            || self.transactions - self.transactions_before_attempt > MAX_TRANSACTIONS_PER_ATTEMPT
    }

    fn run(&mut self, state: &State, transaction: &Transaction) -> Option<Outcome> {
        self.transactions = self.transactions.saturating_add(1);
        self.chain.run(state, transaction).map_err(|error| self.error = Some(error)).ok()
    }

    /// The table as the adapter's `setUp` and `prepare` leave it.
    pub(super) fn set_up(&mut self, draft: &Draft) -> Option<Table> {
        let owner = Player::at(OWNER);
        let mut table = Table { state: self.genesis.clone(), ..Table::default() };
        if draft.uses(&Argument::Token) {
            table.token = Some(self.deploy_helper(&mut table, TOKEN_CONTRACT, &[])?);
        }
        for call in &draft.set_up {
            table = self.send(draft, &table, owner, call)?;
            if call.is_constructor() && draft.is_behind_a_proxy {
                let implementation = table.game.into_word();
                table.game = self.deploy_helper(&mut table, PROXY_CONTRACT, &implementation[..])?;
            }
        }
        if let Some(token) = table.token {
            for player in [OWNER, ALICE, BOB, CAROL] {
                let mint =
                    helper_call("mint(address,uint256)", player, Some(U256::from(STARTING_TOKENS)));
                let approve = helper_call(
                    "approve(address,uint256)",
                    table.game,
                    Some(U256::from(STARTING_TOKENS)),
                );
                for data in [mint, approve] {
                    table.state =
                        self.run(&table.state, &Transaction::call(player, token, data))?.state;
                }
            }
        }
        let initial_id = draft.id.as_ref().map_or(U256::ZERO, |id| id.initial);
        for number in 1..=draft.owners_games {
            table.id = (initial_id + U256::from(number)).into();
            let owner = Player { salt: U256::from(number).into(), ..owner };
            table = self.take_turn(draft, &table, owner, Turn::Create)?;
        }
        Some(Table { state: table.state.frozen(), id: initial_id.into(), ..table })
    }

    fn deploy_helper(
        &mut self,
        table: &mut Table,
        name: &str,
        arguments: &[u8],
    ) -> Option<Address> {
        let helper = self.chain.build.programs.iter().rfind(|program| program.name == name)?;
        let data = [&helper.creation_code, arguments].concat().into();
        let outcome =
            self.run(&table.state, &Transaction { sender: OWNER, data, ..Transaction::default() })?;
        table.state = outcome.state;
        Some(outcome.calls.first()?.to)
    }

    /// Plays one round in whichever order the contract takes, with these moves of creator and
    /// joiner.
    pub(super) fn play_round(
        &mut self,
        draft: &Draft,
        table: &Table,
        seats: [Address; 2],
        moves: [u8; 2],
        round: u8,
    ) -> Option<Table> {
        let players = [0, 1].map(|seat| Player::new(seats[seat], moves[seat], round));
        [false, true].into_iter().find_map(|second_goes_first| {
            self.take_turns(draft, table, &turns(draft.shape, players, round, second_goes_first))
        })
    }

    /// Takes the turns, unless one of them is refused.
    pub(super) fn take_turns(
        &mut self,
        draft: &Draft,
        table: &Table,
        turns: &[(Player, Turn)],
    ) -> Option<Table> {
        turns.iter().try_fold(table.clone(), |table, &(player, turn)| {
            self.take_turn(draft, &table, player, turn)
        })
    }

    pub(super) fn take_turn(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        turn: Turn,
    ) -> Option<Table> {
        let of_seat = |action: &BySeat| {
            if player.address == table.creator {
                action.creator.clone()
            } else {
                action.joiner.clone()
            }
        };
        let table = &table.with_hand(player);
        match turn {
            Turn::Create => self.create(draft, table, player, &draft.create),
            Turn::Join => self.join(draft, table, player, &draft.join),
            Turn::Commit => self.send_all(draft, table, player, &of_seat(&draft.commit)),
            Turn::Reveal => {
                let revealed = self.send_all(draft, table, player, &of_seat(&draft.reveal))?;
                Some(self.try_each(draft, &revealed, player, draft.after_reveal.as_slice()))
            }
        }
    }

    /// The table on which both players have committed, or the joiner has shown a move.
    pub(super) fn both_committed(
        &mut self,
        draft: &Draft,
        start: &Table,
        players: [Player; 2],
    ) -> Option<Table> {
        let mut turns = turns(draft.shape, players, 0, false);
        turns.retain(|(_, turn)| *turn != Turn::Reveal);
        self.take_turns(draft, start, &turns)
    }

    pub(super) fn create(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        calls: &[Call],
    ) -> Option<Table> {
        let mut table = table.with_creator(player.address);
        let source = draft.id.as_ref().map(|id| &id.source);
        if let Some(IdSource::Before(argument)) = source {
            table.id = self.word(draft, &table, player, argument)?;
        }
        for call in calls {
            let (after, output) = self.send_for_output(draft, &table, player, call)?;
            table = after;
            if draft.returns_the_id(call) {
                table.id = output.first_chunk::<32>()?.into();
            }
        }
        if let Some(IdSource::After(argument)) = source {
            table.id = self.word(draft, &table, player, argument)?;
        }
        Some(table)
    }

    pub(super) fn join(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        calls: &[Call],
    ) -> Option<Table> {
        self.send_all(draft, &Table { joiner: player.address, ..table.clone() }, player, calls)
    }

    pub(super) fn send_all(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        calls: &[Call],
    ) -> Option<Table> {
        calls.iter().try_fold(table.clone(), |table, call| self.send(draft, &table, player, call))
    }

    /// Sends each call, whatever becomes of the others.
    pub(super) fn try_each(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        calls: &[Call],
    ) -> Table {
        calls.iter().fold(table.clone(), |table, call| {
            self.send(draft, &table, player, call).unwrap_or(table)
        })
    }

    /// The table after the call, if it is accepted and changes something.
    pub(super) fn send(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<Table> {
        Some(self.send_for_output(draft, table, player, call)?.0)
    }

    fn send_for_output(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<(Table, Bytes)> {
        let outcome =
            self.outcome(draft, table, player, call).filter(|outcome| outcome.has_effect)?;
        let game = if call.is_constructor() { outcome.calls.first()?.to } else { table.game };
        Some((Table { state: outcome.state, game, ..table.clone() }, outcome.result.ok()?))
    }

    pub(super) fn outcome(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<Outcome> {
        let transaction = self.transaction(draft, table, player, call)?;
        self.run(&table.state, &transaction)
    }

    /// All that the call hashes, whether or not it is accepted.
    pub(super) fn hashes(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<Vec<Hashed>> {
        let transaction =
            Transaction { records_hashes: true, ..self.transaction(draft, table, player, call)? };
        Some(self.run(&table.state, &transaction)?.hashes)
    }

    /// What the account has gained, in ether and in tokens, since `before`.
    pub(super) fn gain(&mut self, before: &Table, after: &Table, account: Address) -> i128 {
        let gain = I256::from_raw(
            self.holdings(after, account).wrapping_sub(self.holdings(before, account)),
        );
        // No sum of a few of these overflows.
        let limit = 1 << 120;
        i128::try_from(gain).unwrap_or(limit).clamp(-limit, limit)
    }

    fn holdings(&mut self, table: &Table, account: Address) -> U256 {
        let tokens = table.token.and_then(|token| {
            let transaction =
                Transaction::call(account, token, helper_call("balanceOf(address)", account, None));
            U256::try_from_be_slice(&self.run(&table.state, &transaction)?.result.ok()?)
        });
        table.state.balance(account).saturating_add(tokens.unwrap_or_default())
    }
}

fn helper_call(signature: &str, account: Address, amount: Option<U256>) -> Vec<u8> {
    let mut data = [&keccak256(signature)[..4], &account.into_word()[..]].concat();
    data.extend(amount.iter().flat_map(U256::to_be_bytes::<32>));
    data
}
