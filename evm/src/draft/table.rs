//! Playing a draft's calls directly, as its adapter would make them. That takes microseconds, where
//! compiling the adapter takes a second.

use std::iter;

use alloy_dyn_abi::{DynSolType, DynSolValue, JsonAbiExt, Specifier};
use revm::primitives::{Address, B256, Bytes, I256, U256, keccak256};
use rps_simulator::target::Shape;

use super::commitment::{Creation, Opening};
use super::model::{Argument, BySeat, Call, Draft, IdSource};
use super::moves::MoveCodes;
use crate::chain::accounts::{ALICE, BOB, CAROL, OWNER};
use crate::chain::{Chain, Destination, Hashed, Outcome, State, Transaction};
use crate::compiled::{LinkedBuild, Program};
use crate::{Build, Contract, Error};

/// The search for a draft ends after this many transactions, which take a few seconds.
const MAX_TRANSACTIONS: u32 = 400_000;
pub(super) const TOKEN_CONTRACT: &str = "TestToken";
pub(super) const PROXY_CONTRACT: &str = "TestProxy";
pub(super) const STARTING_TOKENS: u128 = 10_u128.pow(24);
pub(super) const ANY_TEXT: &str = "game";

/// A game in progress, and what its adapter would remember.
#[derive(Clone, Default)]
pub(super) struct Table {
    pub(super) state: State,
    pub(super) game: Address,
    token: Option<Address>,
    pub(super) id: B256,
    creator: Address,
    joiner: Address,
    /// The hand with which each player has last sat down or committed.
    hands: Vec<Player>,
}

impl Table {
    pub(super) fn after_wait(&self, seconds: u64) -> Self {
        Self { state: self.state.after_wait(seconds), ..self.clone() }
    }

    /// An account as the sender of an exit, with the hand that it has committed to.
    pub(super) fn player(&self, address: Address) -> Player {
        self.hands
            .iter()
            .copied()
            .rfind(|hand| hand.address == address)
            .unwrap_or(Player::at(address))
    }

    pub(super) fn opening<'a>(&self, draft: &'a Draft, player: Player) -> Opening<'a> {
        Opening {
            moves: &draft.moves,
            player,
            game: self.game,
            id: self.id,
            is_the_creators: player.address == self.creator,
            creation: None,
        }
    }

    /// The table as `create` finds it, once it has noted who plays.
    pub(super) fn with_creator(&self, creator: Address) -> Self {
        Self { creator, joiner: if creator == BOB { ALICE } else { BOB }, ..self.clone() }
    }

    fn with_hand(&self, player: Player) -> Self {
        Self { hands: [&self.hands[..], &[player]].concat(), ..self.clone() }
    }
}

/// A player, and their hand in one round.
#[derive(Clone, Copy)]
pub(super) struct Player {
    pub(super) address: Address,
    pub(super) gesture: u8,
    pub(super) salt: B256,
}

impl Player {
    pub(super) fn new(address: Address, gesture: u8, round: u8) -> Self {
        Self { address, gesture, salt: keccak256([&address[..], &[round]].concat()) }
    }

    /// One who sends no hand.
    pub(super) fn at(address: Address) -> Self {
        Self::new(address, 0, 0)
    }
}

/// One of the actions of fair play.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    Create,
    Join,
    Commit,
    Reveal,
}

/// Who does what in one round. `second_goes_first` has the joiner commit and reveal first.
pub(super) fn turns(
    shape: Shape,
    players: [Player; 2],
    round: u8,
    second_goes_first: bool,
) -> Vec<(Player, Turn)> {
    let [creator, joiner] = players;
    let is_open = shape == Shape::Open;
    let in_order = if second_goes_first && !is_open { [joiner, creator] } else { players };
    let mut turns = Vec::new();
    if round == 0 {
        turns.extend([(creator, Turn::Create), (joiner, Turn::Join)]);
    }
    if round > 0 || shape == Shape::Separate {
        turns.extend(in_order.map(|player| (player, Turn::Commit)));
    }
    turns.extend(
        in_order.iter().take(if is_open { 1 } else { 2 }).map(|&player| (player, Turn::Reveal)),
    );
    turns
}

/// Runs calls to one game.
pub(super) struct Prober {
    chain: Chain,
    game_index: usize,
    genesis: State,
    transactions: u32,
    /// Set once the game has turned out to be too large to deploy.
    pub(super) error: Option<Error>,
}

impl Prober {
    pub(super) fn new(build: &Build, game: &Contract) -> Result<Self, Error> {
        let mut chain = Chain::new(LinkedBuild::new(build)?);
        let game_index = chain.build.index_of(game)?;
        Ok(Self { genesis: chain.genesis()?, chain, game_index, transactions: 0, error: None })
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

    /// Plays one round in whichever order the contract takes, with these moves of creator and joiner.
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

    fn transaction(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        call: &Call,
    ) -> Option<Transaction> {
        let mut values = Vec::new();
        for (parameter, argument) in iter::zip(&call.function.inputs, &call.arguments) {
            values.push(self.value(draft, table, player, argument, &parameter.resolve().ok()?)?);
        }
        let arguments = call.function.abi_encode_input_raw(&values).ok()?;
        let (destination, prefix) = if call.is_constructor() {
            (Destination::Create, self.game().creation_code.to_vec())
        } else if call.is_a_transfer() {
            (Destination::Call(table.game), Vec::new())
        } else {
            (Destination::Call(table.game), call.function.selector().to_vec())
        };
        let data = [prefix, arguments].concat().into();
        Some(Transaction {
            sender: player.address,
            destination,
            value: call.value,
            data,
            ..Transaction::default()
        })
    }

    fn value(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        argument: &Argument,
        ty: &DynSolType,
    ) -> Option<DynSolValue> {
        let opening = table.opening(draft, player);
        match (argument, ty) {
            (Argument::Move, _) => opening.move_value(ty),
            (Argument::Salt, _) => opening.salt_value(ty),
            (Argument::MoveAndSalt, _) => {
                let MoveCodes::Words(words) = draft.moves else { return None };
                Some(
                    format!("{}-{}", words[usize::from(player.gesture)], opening.salt_text())
                        .into(),
                )
            }
            (Argument::Text, _) => Some(ANY_TEXT.to_owned().into()),
            (Argument::Flag(flag), _) => Some((*flag).into()),
            (Argument::Commitment, DynSolType::Bytes) => {
                Some(self.word(draft, table, player, argument)?.to_vec().into())
            }
            (_, DynSolType::Address) => {
                Some(Address::from_word(self.word(draft, table, player, argument)?).into())
            }
            (_, &DynSolType::FixedBytes(32)) => {
                Some(DynSolValue::FixedBytes(self.word(draft, table, player, argument)?, 32))
            }
            (Argument::Seat(_), &DynSolType::Int(bits)) => Some(DynSolValue::Int(
                I256::from_raw(self.word(draft, table, player, argument)?.into()),
                bits,
            )),
            (_, &DynSolType::Uint(bits)) => {
                let number: U256 = self.word(draft, table, player, argument)?.into();
                (number.bit_len() <= bits).then_some(DynSolValue::Uint(number, bits))
            }
            _ => None,
        }
    }

    /// All that the id of a game which the player creates now may depend on.
    pub(super) fn creation<'a>(
        &mut self,
        draft: &'a Draft,
        table: &Table,
        player: Player,
    ) -> Option<Opening<'a>> {
        let creation = Creation {
            timestamp: table.state.timestamp(),
            block_number: table.state.block_number(),
            opponent: table.joiner,
            commitment: self.word(draft, table, player, &Argument::Commitment)?,
        };
        Some(Opening { creation: Some(creation), ..table.opening(draft, player) })
    }

    /// An argument that fits in one word.
    pub(super) fn word(
        &mut self,
        draft: &Draft,
        table: &Table,
        player: Player,
        argument: &Argument,
    ) -> Option<B256> {
        let is_creator = player.address == table.creator;
        Some(match argument {
            Argument::Id => table.id,
            Argument::Commitment => {
                let opening = table.opening(draft, player);
                match &draft.recipe {
                    Some(recipe) => recipe.digest(&opening)?,
                    None => keccak256(player.salt),
                }
            }
            Argument::Amount(number) | Argument::Number(number) => (*number).into(),
            Argument::Period(seconds) => U256::from(*seconds).into(),
            Argument::Deadline(seconds) => U256::from(table.state.timestamp() + seconds).into(),
            Argument::Seat(first) => U256::from(first + u8::from(!is_creator)).into(),
            Argument::Hash(recipe) => recipe.digest(&self.creation(draft, table, player)?)?,
            Argument::Sender => player.address.into_word(),
            Argument::Opponent => if is_creator { table.joiner } else { table.creator }.into_word(),
            Argument::Creator => table.creator.into_word(),
            Argument::Account(address) => address.into_word(),
            Argument::Token => table.token?.into_word(),
            Argument::Read(getter) => {
                self.outcome(draft, table, player, getter)?.result.ok()?.first_chunk::<32>()?.into()
            }
            _ => return None,
        })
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
