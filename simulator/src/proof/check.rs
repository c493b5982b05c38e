//! The exhaustive search: Stateright over the real contract.

use std::hash::{Hash, Hasher};
use std::num::NonZeroUsize;
use std::thread;

use rps_contract::{Amount, Event, GameId, MoveCode, Outcome, RoomId, Salt, Terms, compute_hash};
use stateright::{Checker, HasDiscoveries, Model, Property};

use super::counterexample::{Counterexample, Failure};
use super::lockstep::{Effect, Trial};
use super::rules::Contract;
use crate::scenario::accounts::{Cast, Memory};
use crate::scenario::step::{Actor, Intent, Opening, Seal, Step};

const ALICE: Actor = 0;
const BOB: Actor = 1;
/// The outsider owns the room, and is too poor to take a seat.
const CAROL: Actor = 2;
const GAME: GameId = GameId(1);
const ROOM: RoomId = RoomId(1);
const SAFETY: &str = "every_property_holds";
const LIVENESS: &str = "no_game_is_deadlocked";

/// The bounds of a search.
#[derive(Clone, Copy, Debug)]
pub struct CheckOptions {
    /// The longest match: 3 by default, and taken as 1 to 5.
    pub rounds: u32,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self { rounds: 3 }
    }
}

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct CheckReport {
    /// What was searched, in words.
    pub bounds: Vec<String>,
    /// Distinct states.
    pub states: usize,
    /// The outcomes that some sequence reaches.
    pub outcomes: Vec<Outcome>,
    /// A sequence that breaks a property or ends in deadlock, if there is one.
    pub counterexample: Option<Counterexample>,
}

impl CheckReport {
    /// Whether every property holds and every outcome is reachable.
    pub fn passed(&self) -> bool {
        self.counterexample.is_none() && self.outcomes == Outcome::ALL
    }
}

/// Tries every action in every reachable state, within the bounds that the report states.
pub fn check(options: &CheckOptions) -> CheckReport {
    let rounds = options.rounds.clamp(1, 5);
    let mut report = CheckReport {
        bounds: bounds(rounds),
        states: 0,
        outcomes: Vec::new(),
        counterexample: None,
    };
    let accounts = [("alice", 1_000), ("bob", 1_000), ("carol", 0)];
    let Ok(cast) = Cast::new(accounts.map(|(name, units)| (name.to_owned(), Amount(units))).into())
    else {
        return report;
    };
    let threads = thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let search = Search { cast, openings: openings(rounds), plays: plays(), asides: asides() };
    let checker = search.checker().threads(threads).finish_when(HasDiscoveries::AnyFailures);
    let checker = checker.spawn_bfs().join();

    let mut found = checker.discoveries();
    report.states = checker.unique_state_count();
    report.outcomes = Outcome::ALL
        .into_iter()
        .zip(REACHABLE)
        .filter_map(|(outcome, (name, _))| found.contains_key(name).then_some(outcome))
        .collect();
    let cast = &checker.model().cast;
    report.counterexample = found.remove(SAFETY).or(found.remove(LIVENESS)).map(|path| {
        let steps = path.into_actions();
        let failure = Failure::find(cast, &[], steps.clone())
            .unwrap_or_else(|| Failure::stuck(LIVENESS, steps));
        failure.shrink(cast, &[])
    });
    report
}

fn bounds(rounds: u32) -> Vec<String> {
    vec![
        "two players, and an outsider who owns the room".into(),
        format!("one game, of every length up to {rounds} rounds and every number of wins"),
        "made directly, by invitation, or in a room with a 10% fee; with and without a bond".into(),
        "three gestures, and five in one-round games; bound, portable, copied and bad moves".into(),
        "every action by everyone: as a phase starts, at its deadline, and 1 ms after".into(),
        "in one-round games, also a transfer, an update and a closing of the room at any time"
            .into(),
    ]
}

/// The ways to start. Each is one step, since the room is made first and entered later.
fn openings(most_rounds: u32) -> Vec<Step> {
    let plain =
        Terms { commit_timeout_ms: 10_000, reveal_timeout_ms: 20_000, ..Terms::new(Amount(107)) };
    let bonded = Terms { bond: Amount(25), join_timeout_ms: Some(10_000), ..plain };
    let direct = |terms, opponent| Step::Act(ALICE, Intent::Create { terms, opponent });
    let matches = (1..=most_rounds).flat_map(|rounds| (1..=rounds).map(move |wins| (wins, rounds)));
    let rooms = matches.map(|(wins, rounds)| {
        let terms = Terms { wins, rounds, fee_bps: 1_000, ..bonded };
        Step::Act(CAROL, Intent::CreateRoom { name: "room".into(), terms })
    });
    rooms.chain([direct(plain, None), direct(Terms { gestures: 5, ..bonded }, Some(BOB))]).collect()
}

/// What anyone may try on the game at any time.
fn plays() -> Vec<Step> {
    let salt = Salt(vec![0x5a; 16]);
    let commit = |seal, round| Intent::Commit { game: GAME, seal, round };
    let reveal = |opening| Intent::Reveal { game: GAME, opening };
    let mut intents = vec![
        Intent::Claim { game: GAME },
        Intent::Cancel { game: GAME },
        Intent::Join { game: GAME, saw: None },
        Intent::Join { game: GAME, saw: Some(Amount(1)) },
        commit(Seal::Portable(compute_hash(MoveCode(0), &salt)), None),
        commit(Seal::Bound(MoveCode(0)), Some(0)),
        reveal(Opening::Given(MoveCode(0), salt.clone())),
        reveal(Opening::Given(MoveCode(1), salt)),
    ];
    intents.extend((0..5).map(|code| commit(Seal::Bound(MoveCode(code)), None)));
    intents.extend(
        [ALICE, BOB]
            .into_iter()
            .flat_map(|other| [commit(Seal::CopyOf(other), None), reveal(Opening::Of(other))]),
    );
    by_everyone(&intents)
}

/// What goes on around a game. It multiplies the states, so only one-round games have it.
fn asides() -> Vec<Step> {
    let update = Intent::UpdateRoom { room: ROOM, terms: Terms::new(Amount(50)) };
    let mut steps = by_everyone(&[update, Intent::CloseRoom { room: ROOM }]);
    steps.push(Step::Act(BOB, Intent::Transfer { to: CAROL, amount: Amount(1) }));
    steps
}

fn by_everyone(intents: &[Intent]) -> Vec<Step> {
    intents
        .iter()
        .flat_map(|intent| [ALICE, BOB, CAROL].map(|actor| Step::Act(actor, intent.clone())))
        .collect()
}

struct Search {
    cast: Cast,
    openings: Vec<Step>,
    plays: Vec<Step>,
    asides: Vec<Step>,
}

#[derive(Clone, PartialEq)]
struct Position {
    trial: Trial,
    transferred: bool,
    broken: bool,
}

/// Nonces are left out: no rule below the envelope reads them, and they only grow.
impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Trial { state, memory, now_ms, .. } = &self.trial;
        state.accounts().for_each(|(_, account)| account.balance.hash(hasher));
        state.games().for_each(|(_, game)| game.hash(hasher));
        state.rooms().for_each(|(_, room)| room.hash(hasher));
        (memory, now_ms, self.transferred, self.broken).hash(hasher);
    }
}

type Condition = fn(&Search, &Position) -> bool;

const REACHABLE: [(&str, Condition); 5] = [
    ("won", reached::<0>),
    ("draw", reached::<1>),
    ("forfeit", reached::<2>),
    ("abandoned", reached::<3>),
    ("cancelled", reached::<4>),
];

fn reached<const OUTCOME: usize>(_: &Search, position: &Position) -> bool {
    position.trial.state.game(GAME).and_then(|game| game.phase.outcome())
        == Some(Outcome::ALL[OUTCOME])
}

/// Whether the game is over, or time or some action on it can still move it on.
fn can_move_on(search: &Search, position: &Position) -> bool {
    let Some(game) = position.trial.state.game(GAME).filter(|_| !position.broken) else {
        return true;
    };
    game.phase.outcome().is_some()
        || game.phase.deadline_ms().is_some_and(|deadline_ms| position.trial.now_ms <= deadline_ms)
        || search.plays.iter().any(|step| search.next_state(position, step.clone()).is_some())
}

impl Model for Search {
    type State = Position;
    type Action = Step;

    fn init_states(&self) -> Vec<Position> {
        vec![Position { trial: Trial::new(&self.cast), transferred: false, broken: false }]
    }

    fn actions(&self, position: &Position, steps: &mut Vec<Step>) {
        let Trial { state, now_ms, .. } = &position.trial;
        let (game, room) = (state.game(GAME), state.room(ROOM));
        let Some(terms) = game.map(|game| game.terms).or(room.map(|room| room.terms)) else {
            return steps.extend_from_slice(&self.openings);
        };
        // Alice takes the first seat: the other way round is the same game under other names.
        let entrants = if game.is_some() { &[ALICE, BOB, CAROL][..] } else { &[ALICE, CAROL] };
        steps.extend(
            entrants.iter().map(|&actor| Step::Act(actor, Intent::Enter { room: ROOM, saw: None })),
        );
        steps.extend_from_slice(&self.plays);
        if terms.rounds == 1 {
            steps.extend_from_slice(
                &self.asides[..self.asides.len() - usize::from(position.transferred)],
            );
        }
        let deadline_ms = game.and_then(|game| game.phase.deadline_ms());
        let left_ms = deadline_ms.and_then(|deadline_ms| deadline_ms.checked_sub(*now_ms));
        steps.extend(left_ms.map(|left_ms| Step::Wait(left_ms.max(1))));
    }

    fn next_state(&self, position: &Position, step: Step) -> Option<Position> {
        let mut next = position.clone();
        match next.trial.step(&Contract, &self.cast, &[], &step) {
            Err(_) => next.broken = true,
            Ok(Effect::Refused(_) | Effect::Impossible) => return None,
            Ok(Effect::Accepted(events)) => {
                next.transferred |= matches!(events[..], [Event::Transferred { .. }]);
                // Forgetting a round's secrets lets the ways to one score meet in one state.
                if events.iter().any(|event| {
                    matches!(event, Event::RoundJudged { .. } | Event::GameEnded { .. })
                }) {
                    next.trial.memory = Memory::default();
                }
            }
        }
        Some(next)
    }

    /// The step that makes a second game is judged, and not followed.
    fn within_boundary(&self, position: &Position) -> bool {
        position.broken || position.trial.state.game(GameId(2)).is_none()
    }

    fn properties(&self) -> Vec<Property<Self>> {
        let always = [
            Property::always(SAFETY, |_, position: &Position| !position.broken),
            Property::always(LIVENESS, can_move_on),
        ];
        always
            .into_iter()
            .chain(REACHABLE.map(|(name, reached)| Property::sometimes(name, reached)))
            .collect()
    }
}
