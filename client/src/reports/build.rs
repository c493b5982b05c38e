//! Making reports from the contract's records.

use std::collections::BTreeMap;
use std::io::Read;

use rps_contract::{
    Account, Address, Amount, Event, Game, GameId, Hash, Phase, Room, RoomId, Seat,
    SignedTransaction, Totals,
};
use rps_simulator::log::Replay;
use rps_simulator::{Head, SealedBlock};

use super::{
    AccountReport, Audit, BalanceChange, DryRun, EventRecord, Gain, GameSummary, RoomReport,
    Status, TxReport,
};
use crate::{Clock, Error};

impl Status {
    /// What to ask the faucet for by default.
    pub fn grant(&self) -> Amount {
        self.faucet_amount.unwrap_or(Self::DEFAULT_GRANT)
    }

    /// What a faucet gives, unless its node's operator chooses another amount.
    pub const DEFAULT_GRANT: Amount = Amount::coins(100);

    /// The status of a ledger whose log ends at `end`, without what only a node adds.
    pub fn new(
        end: &Audit,
        time_ms: u64,
        clock: Clock,
        supply: Amount,
        totals: Totals,
        faucet: Option<Address>,
    ) -> Self {
        let Audit { chain_id, height, head, state_hash, transactions, .. } = *end;
        let Totals { games, escrow, .. } = totals;
        Self {
            chain_id,
            height,
            head,
            state_hash,
            time_ms,
            clock,
            supply,
            escrow,
            games,
            transactions,
            faucet,
            faucet_amount: None,
            trouble: None,
        }
    }
}

impl AccountReport {
    /// `found` is `None` for an address that the ledger has never seen.
    pub fn new(address: Address, found: Option<Account>) -> Self {
        let Account { balance, nonce } = found.unwrap_or_default();
        Self { address, balance, nonce, known: found.is_some() }
    }
}

impl RoomReport {
    /// `offer` is the game that the room last opened.
    pub fn new(id: RoomId, room: Room, offer: Option<&Game>, now_ms: u64) -> Self {
        let is_joinable = offer.is_some_and(|game| game.is_game_joinable(now_ms));
        let waiting_game = if is_joinable { room.offer } else { None };
        let Room { name, owner, terms, closed, .. } = room;
        Self { room: id, name, owner, terms, closed, waiting_game }
    }
}

impl GameSummary {
    /// The game as it stands at `time_ms`.
    pub fn new(id: GameId, game: &Game, time_ms: u64) -> Self {
        let state = game.get_game_state();
        let players = game.get_game_players();
        let commits = game.get_commitment_status();
        let reveals = game.get_reveal_status();
        let play = game.phase.play();
        let commitment = |seat: Seat| match game.phase {
            Phase::Commit { first: Some((committer, commitment)), .. } if committer == seat => {
                Some(commitment)
            }
            Phase::Reveal { commitments, .. } => Some(seat.pick(commitments)),
            _ => None,
        };
        Self {
            game: id,
            phase: state.phase,
            pot: state.pot,
            winner: state.winner,
            outcome: game.phase.outcome(),
            round: play.map_or(1, |play| play.round),
            score: play.map(|play| play.score).unwrap_or_default(),
            deadline_ms: game.phase.deadline_ms(),
            terms: game.terms,
            player1: players.player1,
            player2: players.player2,
            invited: game.invited,
            room: game.host.map(|host| host.room),
            joinable: game.is_game_joinable(time_ms),
            committed: [commits.p1_committed, commits.p2_committed],
            revealed: [reveals.p1_revealed, reveals.p2_revealed],
            commitments: Seat::BOTH.map(commitment),
            time_ms,
        }
    }
}

impl TxReport {
    /// The receipt of `signed`, whose hash is `tx`.
    pub fn new(
        height: u64,
        time_ms: u64,
        signed: SignedTransaction,
        tx: Hash,
        events: Vec<Event>,
    ) -> Self {
        let sent = signed.transaction;
        Self {
            tx,
            height,
            time_ms,
            sender: sent.public_key.address(),
            nonce: sent.nonce,
            action: sent.action,
            events,
        }
    }

    /// The receipts of a block's transactions.
    pub fn all(sealed: SealedBlock) -> impl Iterator<Item = Self> {
        let Head { height, time_ms, .. } = sealed.head;
        sealed.block.transactions.into_iter().zip(sealed.receipts).map(move |(signed, receipt)| {
            let sent = signed.transaction;
            Self {
                tx: receipt.tx,
                height,
                time_ms,
                sender: receipt.sender,
                nonce: sent.nonce,
                action: sent.action,
                events: receipt.events,
            }
        })
    }

    /// The game that it acted on, if any.
    pub fn game(&self) -> Option<GameId> {
        self.events.iter().find_map(Event::game)
    }

    /// Its events, each with the block and transaction that it came from.
    pub fn into_records(self) -> impl Iterator<Item = EventRecord> {
        let Self { height, time_ms, tx, sender, events, .. } = self;
        events.into_iter().map(move |event| EventRecord { event, height, time_ms, tx, sender })
    }
}

impl DryRun {
    /// The report of a dry run that gave these events.
    pub fn new(events: Vec<Event>) -> Self {
        let changes = Gain::by_account(&events).into_iter().filter(|(_, change)| change.0 != 0);
        Self {
            balance_changes: changes
                .map(|(address, change)| BalanceChange { address, change })
                .collect(),
            events,
        }
    }
}

impl Gain {
    /// What `events` did to each balance that they touched.
    pub fn by_account<'a>(events: impl IntoIterator<Item = &'a Event>) -> BTreeMap<Address, Self> {
        let mut gains = BTreeMap::<Address, Self>::new();
        for (address, change) in events.into_iter().flat_map(Event::balance_changes) {
            gains.entry(address).or_default().0 += change;
        }
        gains
    }
}

impl Audit {
    /// The end of a log with this head, and so many transactions.
    pub fn new(head: Head, transactions: u64) -> Self {
        let Head { chain_id, height, hash, state_hash, time_ms } = head;
        Self { chain_id, height, transactions, head: hash, state_hash, time_ms }
    }

    /// Verifies the rest of a log, and hands each block that passes to `each`.
    pub fn of<R: Read>(
        replay: &mut Replay<R>,
        mut each: impl FnMut(&SealedBlock) -> Result<(), Error>,
    ) -> Result<Self, Error> {
        let mut transactions = 0;
        while let Some(sealed) = replay.next_block()? {
            transactions += sealed.receipts.len() as u64;
            each(&sealed)?;
        }
        Ok(Self::new(replay.head(), transactions))
    }

    /// Refuses a replay that ended before the height that was asked for.
    pub fn reaching(self, to_height: Option<u64>) -> Result<Self, Error> {
        match to_height.filter(|&wanted| wanted > self.height) {
            Some(wanted) => Err(Error::no_such_block(wanted, self.height)),
            None => Ok(self),
        }
    }
}
