//! Making reports from the contract's records, and the questions that reports can answer.

use std::collections::BTreeMap;
use std::io::Read;

use rps_contract::{Address, Event, Game, GameId, Phase, Seat};
use rps_simulator::log::Replay;
use rps_simulator::{Head, SealedBlock};

use super::{Audit, BalanceChange, DryRun, EventRecord, Gain, GameSummary, TxReport};
use crate::Error;

impl GameSummary {
    pub(crate) fn new(id: GameId, game: &Game, time_ms: u64) -> Self {
        let (state, players, play) =
            (game.get_game_state(), game.get_game_players(), game.phase.play());
        let (commits, reveals) = (game.get_commitment_status(), game.get_reveal_status());
        let commitment = |seat: Seat| match game.phase {
            Phase::Commit { first, .. } => {
                first.filter(|(by, _)| *by == seat).map(|(_, sealed)| sealed)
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
        self.joinable
            && self.player1 != account
            && self.invited.is_none_or(|guest| guest == account)
    }

    /// Whether the deadline has passed, so that anyone may claim.
    pub fn is_overdue(&self) -> bool {
        self.deadline_ms.is_some_and(|deadline_ms| self.time_ms > deadline_ms)
    }

    /// The players who still have to commit or reveal in this phase, and are in time to.
    pub fn awaited(&self) -> Vec<Address> {
        let acted = match self.phase {
            rps_contract::PhaseName::Commit if !self.is_overdue() => self.committed,
            rps_contract::PhaseName::Reveal if !self.is_overdue() => self.revealed,
            _ => return Vec::new(),
        };
        Seat::BOTH
            .into_iter()
            .filter(|seat| !seat.pick(acted))
            .filter_map(|seat| self.player(seat))
            .collect()
    }
}

impl TxReport {
    /// The receipts of a block's transactions.
    pub(crate) fn all(sealed: SealedBlock) -> impl Iterator<Item = Self> {
        let Head { height, time_ms, .. } = sealed.head;
        sealed.block.transactions.into_iter().zip(sealed.receipts).map(move |(signed, receipt)| {
            Self {
                tx: receipt.tx,
                height,
                time_ms,
                sender: receipt.sender,
                nonce: signed.transaction.nonce,
                action: signed.transaction.action,
                events: receipt.events,
            }
        })
    }

    /// The game that it acted on, if any.
    pub fn game(&self) -> Option<GameId> {
        self.events.iter().find_map(Event::game)
    }

    pub(crate) fn into_records(self) -> impl Iterator<Item = EventRecord> {
        let Self { height, time_ms, tx, sender, events, .. } = self;
        events.into_iter().map(move |event| EventRecord { event, height, time_ms, tx, sender })
    }
}

impl DryRun {
    pub(crate) fn new(events: Vec<Event>) -> Self {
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
    pub(crate) fn by_account<'a>(
        events: impl IntoIterator<Item = &'a Event>,
    ) -> BTreeMap<Address, Self> {
        let mut gains = BTreeMap::<Address, Self>::new();
        for (address, change) in events.into_iter().flat_map(Event::balance_changes) {
            gains.entry(address).or_default().0 += change;
        }
        gains
    }
}

impl Audit {
    pub(crate) fn new(head: Head, transactions: u64) -> Self {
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
