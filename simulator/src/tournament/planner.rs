//! Deciding what every player of a tournament does in each block.

use std::collections::{BTreeMap, HashMap};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rps_contract::{
    Action, Amount, Context, Event, Game, GameId, Hash, Move, Phase, RoundId, Salt, Seat, Terms,
    beats,
};

use super::TournamentOptions;
use super::standings::{Ending, Standings};
use crate::key::FIXED_HINT;
use crate::overlay::Overlay;
use crate::planned::{PlannedBlock, Turn};
use crate::{Block, Bot, Genesis, GenesisError, Key, SimulatorError, State, Strategy, winnings};

const BLOCK_MS: u64 = 1_000;
/// A table acts every one to three blocks, so nobody who means to play misses a 10 s timeout.
const MAX_PAUSE_BLOCKS: u64 = 3;

/// A game under way.
struct LiveGame {
    game: GameId,
    players: [usize; 2],
    /// What each seat has committed to in this round. A copier learns it from the reveal.
    secrets: [Option<(Move, Salt)>; 2],
    gains: [i128; 2],
    /// When anyone last moved in it.
    moved_ms: u64,
}

pub(super) struct Planner {
    pub(super) genesis: Genesis,
    pub(super) keys: Vec<Key>,
    pub(super) standings: Standings,
    options: TournamentOptions,
    state: State,
    dice: ChaCha8Rng,
    /// Each player's bot for each opponent.
    bots: HashMap<[usize; 2], Bot>,
    /// The live tables, by the time at which they next act.
    agenda: BTreeMap<u64, Vec<LiveGame>>,
    started: u64,
    /// In each lap, every player hosts the player this many places on.
    offset: usize,
    block: PlannedBlock,
}

impl Planner {
    pub(super) fn new(options: &TournamentOptions, players: usize) -> Result<Self, SimulatorError> {
        let keys: Vec<Key> =
            (0..players).into_par_iter().map(|n| Key::named(&format!("player-{n}"))).collect();
        let seats = 2 * options.games.div_ceil(players as u64);
        let purse = options.terms.stake().and_then(|stake| stake.0.checked_mul(seats));
        let purse = Amount(purse.ok_or(GenesisError::SupplyOverflow)?);
        let seed = Hash::of(&[b"rps/tournament/v1", &options.seed.to_le_bytes()]);
        let genesis = Genesis::new(seed, keys.iter().map(|key| (key.address(), purse)))?;
        Ok(Self {
            state: State::new(&genesis),
            genesis,
            keys,
            standings: Standings::new(&options.strategies, options.games),
            options: options.clone(),
            dice: ChaCha8Rng::from_seed(seed.0),
            bots: HashMap::new(),
            agenda: BTreeMap::new(),
            started: 0,
            offset: 1,
            block: PlannedBlock { time_ms: 0, turns: Vec::new() },
        })
    }

    /// The next block in which anything happens.
    pub(super) fn next_block(&mut self) -> Result<Option<PlannedBlock>, SimulatorError> {
        while self.block.turns.is_empty() {
            let newcomers = self.newcomers();
            let next_due = self.agenda.keys().next().copied();
            let Some(now_ms) =
                (newcomers > 0).then_some(self.block.time_ms + BLOCK_MS).or(next_due)
            else {
                return Ok(None);
            };
            self.block.time_ms = now_ms;
            for table in self.agenda.remove(&now_ms).unwrap_or_default() {
                self.attend(table)?;
            }
            (0..newcomers).try_for_each(|_| self.start_game())?;
        }
        let turns = std::mem::take(&mut self.block.turns);
        Ok(Some(PlannedBlock { time_ms: self.block.time_ms, turns }))
    }

    /// Games arrive steadily, at about one a minute for each player.
    fn newcomers(&self) -> u64 {
        let most_live = (Block::MAX_TRANSACTIONS as u64 / 2).min(self.keys.len() as u64 * 4);
        let room = most_live - (self.started - self.standings.finished);
        (self.keys.len() as u64).div_ceil(50).min(room).min(self.options.games - self.started)
    }

    fn start_game(&mut self) -> Result<(), SimulatorError> {
        let count = self.keys.len();
        let host = (self.started % count as u64) as usize;
        if host == 0 {
            self.offset = self.dice.random_range(1..count as u64) as usize;
        }
        self.started += 1;
        let players = [host, (host + self.offset) % count];
        let mut table = LiveGame {
            game: GameId(self.started),
            players,
            secrets: [None, None],
            gains: [0; 2],
            moved_ms: 0,
        };
        let opponent = Some(self.keys[players[1]].address());
        self.send(
            &mut table,
            Seat::One,
            Action::CreateGame { terms: self.options.terms, opponent },
        )?;
        self.pause(table);
        Ok(())
    }

    /// Lets one player at the table act. If neither will, it sleeps until it can be claimed.
    fn attend(&mut self, mut table: LiveGame) -> Result<(), SimulatorError> {
        let first = if self.dice.random() { Seat::One } else { Seat::Two };
        let game = *self.state.game(table.game).ok_or(SimulatorError::Corrupt)?;
        let silence_ms = self.block.time_ms - table.moved_ms;
        let deadline_ms = game.phase.deadline_ms().unwrap_or(u64::MAX);
        if self.block.time_ms > deadline_ms {
            let claim = Action::ClaimTimeout { game: table.game };
            self.send(&mut table, first, claim)?;
        } else if !self.take_turn(&mut table, &game, first)?
            && !self.take_turn(&mut table, &game, first.other())?
        {
            self.agenda.entry(deadline_ms.saturating_add(BLOCK_MS)).or_default().push(table);
            return Ok(());
        }
        let strategies = table.players.map(|player| self.strategy(player));
        match self.state.game(table.game).filter(|game| game.phase.outcome().is_some()) {
            Some(game) => {
                let ending = Ending { game, strategies, gains: table.gains, silence_ms };
                self.standings.record(&ending, self.block.time_ms);
            }
            None => self.pause(table),
        }
        Ok(())
    }

    fn pause(&mut self, table: LiveGame) {
        let due_ms = self.block.time_ms + BLOCK_MS * self.dice.random_range(1..=MAX_PAUSE_BLOCKS);
        self.agenda.entry(due_ms).or_default().push(table);
    }

    /// Whether the player in `seat` wanted to act, and the contract let them.
    fn take_turn(
        &mut self,
        table: &mut LiveGame,
        game: &Game,
        seat: Seat,
    ) -> Result<bool, SimulatorError> {
        let Some(action) = self.wish(table, game, seat) else { return Ok(false) };
        match self.send(table, seat, action) {
            Err(SimulatorError::Refused(_)) => Ok(false),
            sent => sent.map(|()| true),
        }
    }

    fn wish(&mut self, table: &mut LiveGame, game: &Game, seat: Seat) -> Option<Action> {
        let (id, strategy) = (table.game, self.strategy(seat.pick(table.players)));
        match game.phase {
            Phase::Waiting { .. } if seat == Seat::Two => {
                Some(Action::JoinGame { game: id, terms: game.terms })
            }
            Phase::Commit { play, first, .. } if first.is_none_or(|(acted, _)| acted != seat) => {
                let round =
                    RoundId { chain_id: self.genesis.chain_id(), game: id, round: play.round };
                let commitment = match strategy {
                    Strategy::NeverCommits => return None,
                    Strategy::Copies => first?.1,
                    _ => self.seal(table, seat, &round, &game.terms),
                };
                Some(Action::CommitMove { game: id, round: play.round, commitment })
            }
            Phase::Reveal { first, .. } if first.is_none_or(|(acted, _)| acted != seat) => {
                let owner = if strategy == Strategy::Copies { first?.0 } else { seat };
                let (mine, salt) = owner.pick(table.secrets.each_ref()).clone()?;
                let silent = strategy == Strategy::Withholds
                    && first.is_none_or(|(_, theirs)| beats(theirs, mine));
                (!silent).then_some(Action::RevealMove { game: id, gesture: mine.into(), salt })
            }
            _ => None,
        }
    }

    fn seal(
        &mut self,
        table: &mut LiveGame,
        seat: Seat,
        round: &RoundId,
        terms: &Terms,
    ) -> rps_contract::Commitment {
        let gesture = self.bot(table, seat).choose(terms.gestures);
        let key = &self.keys[seat.pick(table.players)];
        *seat.pick(table.secrets.each_mut()) =
            Some((gesture, round.salt(key.secret(), &FIXED_HINT)));
        key.commit(round, gesture, FIXED_HINT)
    }

    fn send(
        &mut self,
        table: &mut LiveGame,
        seat: Seat,
        action: Action,
    ) -> Result<(), SimulatorError> {
        let player = seat.pick(table.players);
        let sender = self.keys[player].address();
        let context = Context { chain_id: self.genesis.chain_id(), now_ms: self.block.time_ms };
        let mut overlay = Overlay::default();
        let events = overlay.act(&self.state, &context, &sender, &action)?;
        self.block.turns.push(Turn { player, nonce: self.state.account(&sender).nonce, action });
        self.state.commit(&overlay.into_writes());
        table.moved_ms = self.block.time_ms;

        if events.iter().any(|event| matches!(event, Event::GameEnded { .. })) {
            let gain =
                |player: usize| winnings(&events, self.keys[player].address(), &self.options.terms);
            table.gains = table.players.map(gain);
        }
        for event in events {
            if let Event::RoundJudged { moves, .. } = event {
                Seat::BOTH
                    .into_iter()
                    .for_each(|seat| self.bot(table, seat).observe(seat.other().pick(moves)));
            }
        }
        Ok(())
    }

    fn strategy(&self, player: usize) -> Strategy {
        self.options.strategies[player % self.options.strategies.len()]
    }

    fn bot(&mut self, table: &LiveGame, seat: Seat) -> &mut Bot {
        let [player, opponent] = [seat, seat.other()].map(|seat| seat.pick(table.players));
        let strategy = self.strategy(player);
        // A strategy that learns nothing needs only one bot, whoever it meets.
        let learns = matches!(strategy, Strategy::Frequency | Strategy::Markov | Strategy::Iocaine);
        let pair = [player, if learns { opponent } else { player }];
        self.bots.entry(pair).or_insert_with(|| Bot::new(strategy, Hash(self.dice.random())))
    }
}
