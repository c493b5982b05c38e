//! Deciding what every player of a tournament does in each block.
//!
//! Every random draw comes from one generator, so changing their order changes a seed's log.

use std::collections::{BTreeMap, HashMap};
use std::mem;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rps_contract::{
    Action, Amount, Commitment, Context, Event, Game, GameId, Hash, Move, Phase, RoundId, Salt,
    Seat, beats,
};

use super::options::TournamentOptions;
use super::standings::{FinishedGame, Standings};
use crate::key::FIXED_HINT;
use crate::overlay::Overlay;
use crate::planned::{PlannedBlock, PlannedTransaction};
use crate::{Block, Bot, Genesis, GenesisError, Key, SimulatorError, State, Strategy, winnings};

const BLOCK_MS: u64 = 1_000;
/// A game advances every one to three blocks, so nobody who means to play misses a 10 s timeout.
const MAX_PAUSE_BLOCKS: u64 = 3;
/// One game starts in each block for this many players: about one a minute for each player.
const PLAYERS_PER_NEW_GAME: u64 = 50;
const MAX_LIVE_GAMES_PER_PLAYER: u64 = 4;

/// A game in progress. Each array is indexed by seat.
struct LiveGame {
    id: GameId,
    /// The indexes of the players' keys.
    players: [usize; 2],
    /// The move and salt that each seat last committed to. A copier learns them from the reveal.
    secrets: [Option<(Move, Salt)>; 2],
    /// Set when the game ends.
    gains: [i128; 2],
    last_action_ms: u64,
}

pub(super) struct Planner {
    pub(super) genesis: Genesis,
    pub(super) keys: Vec<Key>,
    pub(super) standings: Standings,
    options: TournamentOptions,
    state: State,
    rng: ChaCha8Rng,
    /// The bots, by the indexes of their player and of the opponent that they study.
    bots: HashMap<[usize; 2], Bot>,
    /// The live games, by the time at which they next advance.
    games_by_due_ms: BTreeMap<u64, Vec<LiveGame>>,
    games_started: u64,
    /// The players create games in turn, each against the player whose index is this much higher.
    /// It is drawn again whenever player 0 has the turn.
    opponent_offset: usize,
    /// The time of the block that is being planned.
    now_ms: u64,
    /// The transactions of that block so far.
    transactions: Vec<PlannedTransaction>,
}

impl Planner {
    pub(super) fn new(
        options: &TournamentOptions,
        player_count: usize,
    ) -> Result<Self, SimulatorError> {
        let keys: Vec<Key> = (0..player_count)
            .into_par_iter()
            .map(|index| Key::named(&format!("player-{index}")))
            .collect();
        let max_games_per_player = 2 * options.games.div_ceil(player_count as u64);
        let stake = options.terms.stake().ok_or(GenesisError::SupplyOverflow)?;
        let balance =
            stake.0.checked_mul(max_games_per_player).ok_or(GenesisError::SupplyOverflow)?;
        let seed = Hash::of(&[b"rps/tournament/v1", &options.seed.to_le_bytes()]);
        let genesis = Genesis::new(seed, keys.iter().map(|key| (key.address(), Amount(balance))))?;
        Ok(Self {
            state: State::new(&genesis),
            genesis,
            keys,
            standings: Standings::new(&options.strategies, options.games),
            options: options.clone(),
            rng: ChaCha8Rng::from_seed(seed.0),
            bots: HashMap::new(),
            games_by_due_ms: BTreeMap::new(),
            games_started: 0,
            opponent_offset: 1,
            now_ms: 0,
            transactions: Vec::new(),
        })
    }

    /// The next block in which anything happens, or `None` once every game has ended.
    pub(super) fn next_block(&mut self) -> Result<Option<PlannedBlock>, SimulatorError> {
        while self.transactions.is_empty() {
            let games_to_start = self.games_to_start();
            if games_to_start > 0 {
                self.now_ms += BLOCK_MS;
            } else if let Some(&due_ms) = self.games_by_due_ms.keys().next() {
                self.now_ms = due_ms;
            } else {
                return Ok(None);
            }
            for live in self.games_by_due_ms.remove(&self.now_ms).unwrap_or_default() {
                self.advance_game(live)?;
            }
            for _ in 0..games_to_start {
                self.start_game()?;
            }
        }
        let transactions = mem::take(&mut self.transactions);
        Ok(Some(PlannedBlock { time_ms: self.now_ms, transactions }))
    }

    /// How many games start in the next block.
    fn games_to_start(&self) -> u64 {
        let player_count = self.keys.len() as u64;
        let max_live =
            (Block::MAX_TRANSACTIONS as u64 / 2).min(player_count * MAX_LIVE_GAMES_PER_PLAYER);
        let live = self.games_started - self.standings.games_finished;
        let not_started = self.options.games - self.games_started;
        player_count.div_ceil(PLAYERS_PER_NEW_GAME).min(max_live - live).min(not_started)
    }

    fn start_game(&mut self) -> Result<(), SimulatorError> {
        let player_count = self.keys.len();
        let creator = (self.games_started % player_count as u64) as usize;
        if creator == 0 {
            self.opponent_offset = self.rng.random_range(1..player_count as u64) as usize;
        }
        let joiner = (creator + self.opponent_offset) % player_count;
        self.games_started += 1;
        let mut live = LiveGame {
            id: GameId(self.games_started),
            players: [creator, joiner],
            secrets: [None, None],
            gains: [0; 2],
            last_action_ms: 0,
        };
        let opponent = Some(self.keys[joiner].address());
        let create = Action::CreateGame { terms: self.options.terms, opponent };
        self.send(&mut live, Seat::One, create)?;
        self.schedule_after_pause(live);
        Ok(())
    }

    /// Lets one of the game's players act. If neither will, the game waits until it can be claimed.
    fn advance_game(&mut self, mut live: LiveGame) -> Result<(), SimulatorError> {
        let first_seat = if self.rng.random() { Seat::One } else { Seat::Two };
        let game = *self.state.game(live.id).ok_or(SimulatorError::Corrupt)?;
        let idle_ms = self.now_ms - live.last_action_ms;
        let deadline_ms = game.phase.deadline_ms().unwrap_or(u64::MAX);
        if self.now_ms > deadline_ms {
            let claim = Action::ClaimTimeout { game: live.id };
            self.send(&mut live, first_seat, claim)?;
        } else {
            let anyone_acted = self.try_to_act(&mut live, &game, first_seat)?
                || self.try_to_act(&mut live, &game, first_seat.other())?;
            if !anyone_acted {
                self.schedule_at(deadline_ms.saturating_add(BLOCK_MS), live);
                return Ok(());
            }
        }

        if let Some(game) = self.state.game(live.id)
            && game.phase.outcome().is_some()
        {
            let strategies = live.players.map(|player| self.strategy_of(player));
            let finished = FinishedGame { game, strategies, gains: live.gains, idle_ms };
            self.standings.record(&finished, self.now_ms);
        } else {
            self.schedule_after_pause(live);
        }
        Ok(())
    }

    fn schedule_after_pause(&mut self, live: LiveGame) {
        let pause_ms = BLOCK_MS * self.rng.random_range(1..=MAX_PAUSE_BLOCKS);
        self.schedule_at(self.now_ms + pause_ms, live);
    }

    fn schedule_at(&mut self, due_ms: u64, live: LiveGame) {
        self.games_by_due_ms.entry(due_ms).or_default().push(live);
    }

    /// Returns whether the player in `seat` wanted to act, and the contract accepted the action.
    fn try_to_act(
        &mut self,
        live: &mut LiveGame,
        game: &Game,
        seat: Seat,
    ) -> Result<bool, SimulatorError> {
        let Some(action) = self.next_action(live, game, seat) else { return Ok(false) };
        match self.send(live, seat, action) {
            Ok(()) => Ok(true),
            Err(SimulatorError::Refused(_)) => Ok(false),
            Err(error) => Err(error),
        }
    }

    /// What the player in `seat` wants to send now, if anything.
    fn next_action(&mut self, live: &mut LiveGame, game: &Game, seat: Seat) -> Option<Action> {
        let strategy = self.strategy_of(seat.pick(live.players));
        match game.phase {
            Phase::Waiting { .. } if seat == Seat::Two => {
                Some(Action::JoinGame { game: live.id, terms: game.terms })
            }
            Phase::Commit { play, first, .. } => {
                let opponent_commitment = match first {
                    Some((committed_seat, _)) if committed_seat == seat => return None,
                    Some((_, commitment)) => Some(commitment),
                    None => None,
                };
                let commitment = match strategy {
                    Strategy::NeverCommits => return None,
                    Strategy::Copies => opponent_commitment?,
                    _ => self.choose_and_commit(live, seat, play.round, game.terms.gestures),
                };
                Some(Action::CommitMove { game: live.id, round: play.round, commitment })
            }
            Phase::Reveal { first, .. } => {
                let opponent_move = match first {
                    Some((revealed_seat, _)) if revealed_seat == seat => return None,
                    Some((_, gesture)) => Some(gesture),
                    None => None,
                };
                reveal_action(live, seat, strategy, opponent_move)
            }
            _ => None,
        }
    }

    /// Chooses the seat's move, keeps it for the reveal, and returns the commitment to it.
    fn choose_and_commit(
        &mut self,
        live: &mut LiveGame,
        seat: Seat,
        round: u16,
        gestures: u32,
    ) -> Commitment {
        let gesture = self.bot(live, seat).choose(gestures);
        let key = &self.keys[seat.pick(live.players)];
        let round_id = RoundId { chain_id: self.genesis.chain_id(), game: live.id, round };
        let salt = round_id.salt(key.secret(), &FIXED_HINT);
        *seat.pick(live.secrets.each_mut()) = Some((gesture, salt));
        key.commit(&round_id, gesture, FIXED_HINT)
    }

    /// Runs the action on the planner's state, and adds it to the block if it is accepted.
    fn send(
        &mut self,
        live: &mut LiveGame,
        seat: Seat,
        action: Action,
    ) -> Result<(), SimulatorError> {
        let player = seat.pick(live.players);
        let sender = self.keys[player].address();
        let context = Context { chain_id: self.genesis.chain_id(), now_ms: self.now_ms };
        let mut overlay = Overlay::default();
        let events = overlay.act(&self.state, &context, &sender, &action)?;
        let nonce = self.state.account(&sender).nonce;
        self.transactions.push(PlannedTransaction { player, nonce, action });
        self.state.commit(&overlay.into_writes());
        live.last_action_ms = self.now_ms;
        self.observe_events(live, &events);
        Ok(())
    }

    /// Notes the gains of a game that has ended, and shows each bot its opponent's moves.
    fn observe_events(&mut self, live: &mut LiveGame, events: &[Event]) {
        if events.iter().any(|event| matches!(event, Event::GameEnded { .. })) {
            live.gains = live
                .players
                .map(|player| winnings(events, self.keys[player].address(), &self.options.terms));
        }
        for event in events {
            if let Event::RoundJudged { moves, .. } = *event {
                for seat in Seat::BOTH {
                    self.bot(live, seat).observe(seat.other().pick(moves));
                }
            }
        }
    }

    fn strategy_of(&self, player: usize) -> Strategy {
        self.options.strategies[player % self.options.strategies.len()]
    }

    /// The bot that plays in `seat`. It is created when first needed.
    fn bot(&mut self, live: &LiveGame, seat: Seat) -> &mut Bot {
        let player = seat.pick(live.players);
        let opponent = seat.other().pick(live.players);
        let strategy = self.strategy_of(player);
        // A strategy that learns nothing needs only one bot, whoever it meets.
        let learns = matches!(strategy, Strategy::Frequency | Strategy::Markov | Strategy::Iocaine);
        let pair = if learns { [player, opponent] } else { [player, player] };
        self.bots.entry(pair).or_insert_with(|| Bot::new(strategy, Hash(self.rng.random())))
    }
}

/// The reveal that `seat` wants to send now. `opponent_move` is known once it has been revealed.
fn reveal_action(
    live: &LiveGame,
    seat: Seat,
    strategy: Strategy,
    opponent_move: Option<Move>,
) -> Option<Action> {
    let waits_for_opponent = matches!(strategy, Strategy::Copies | Strategy::Withholds);
    if waits_for_opponent && opponent_move.is_none() {
        return None;
    }
    let secret_owner = if strategy == Strategy::Copies { seat.other() } else { seat };
    let (gesture, salt) = secret_owner.pick(live.secrets.each_ref()).clone()?;
    let would_lose = opponent_move.is_some_and(|opponent_move| beats(opponent_move, gesture));
    if strategy == Strategy::Withholds && would_lose {
        return None;
    }
    Some(Action::RevealMove { game: live.id, gesture: gesture.into(), salt })
}
