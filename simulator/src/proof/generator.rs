//! Turning a random number into a step: mostly sensible play, with every kind of mischief.

use rps_contract::{
    Amount, GameId, Hash, MoveCode, PhaseName, RoomId, Salt, Terms, compute_hash, compute_text_hash,
};

use super::reference::{ModelGame, Reference, Sealed};
use crate::scenario::step::{Actor, Intent, Opening, Seal, Step};

const HALF: u64 = u64::MAX / 2;
/// Two who can stake nearly half of all that an amount holds, two of modest means, and one poor.
pub(super) const ACCOUNTS: [(&str, u64); 5] = [
    ("alice", 10_000),
    ("bob", 10_000),
    ("carol", HALF - 20_000),
    ("dave", HALF - 20_000),
    ("eve", 60),
];

const WEEK_MS: u64 = 604_800_000;
const TIMEOUTS_MS: [u64; 4] = [300_000, 300_000, 10_000, WEEK_MS];
const WILD_TIMEOUTS_MS: [u64; 4] = [0, 9_000, 10_001, WEEK_MS + 1_000];
const BETS: [u64; 8] = [100, 100, 100, 1, 7, 50, 999, HALF - 30_000];
const WILD_AMOUNTS: [u64; 5] = [0, 10_001, HALF, u64::MAX - 1, u64::MAX];
const MATCHES: [(u32, u32); 8] =
    [(1, 1), (1, 1), (1, 1), (2, 3), (2, 2), (3, 3), (1, 1_000), (4, 5)];
const WILD_MATCHES: [(u32, u32); 4] = [(0, 1), (2, 1), (1, 0), (1, 1_001)];

/// One random number, spent a digit at a time. Zero gives the plainest step.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: usize) -> usize {
        let sides = sides.max(1) as u64;
        let face = self.0 % sides;
        self.0 /= sides;
        face as usize
    }

    fn one_in(&mut self, sides: usize) -> bool {
        self.roll(sides) == sides - 1
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.roll(choices.len())]
    }

    fn actor(&mut self) -> Actor {
        self.roll(ACCOUNTS.len())
    }
}

pub(super) struct Generator {
    /// Portable digests that players might make, each with its move and salt. The first eight share
    /// one salt, so that they collide; the others are in the Move game's recipe, with a second one.
    portable: Vec<(Hash, MoveCode, Salt)>,
    salt: Salt,
}

impl Generator {
    pub(super) fn new() -> Self {
        let [salt, second] = [0x5a, 0xc3].map(|byte| Salt(vec![byte; 16]));
        let codes = || (0..4).map(MoveCode);
        let both = |code| {
            [compute_hash, compute_text_hash].map(|hash| (hash(code, &salt), code, salt.clone()))
        };
        let others = codes().map(|code| (compute_hash(code, &second), code, second.clone()));
        Self { portable: codes().flat_map(both).chain(others).collect(), salt }
    }

    pub(super) fn step(&self, number: u64, model: &Reference, now_ms: u64) -> Step {
        let dice = &mut Dice(number);
        let live =
            || (1..).map(GameId).zip(&model.games).filter(|(_, game)| game.outcome.is_none());
        let (intent, chosen) = (dice.roll(100), dice.roll(live().count()));
        match (intent, live().nth(chosen)) {
            (0..55, Some((id, game))) => self.sensible(dice, id, game, now_ms),
            (55..57, Some((_, game))) => {
                let deadline_ms = game.deadline.unwrap_or(now_ms);
                Step::Wait((deadline_ms + dice.pick(&[0, 1, 2])).saturating_sub(now_ms + 1).max(1))
            }
            (57..77, Some((id, game))) => {
                let actor = if dice.one_in(3) { dice.actor() } else { dice.pick(&game.players) };
                Step::Act(actor, self.any_play(dice, id, actor))
            }
            (77..82, _) => {
                let (actor, id) = (dice.actor(), GameId(dice.roll(model.games.len() + 2) as u64));
                Step::Act(actor, self.any_play(dice, id, actor))
            }
            (82..91, _) => room_step(dice, model),
            (91..94, _) => {
                let amount =
                    if dice.one_in(2) { dice.pick(&WILD_AMOUNTS) } else { dice.pick(&BETS) };
                Step::Act(
                    dice.actor(),
                    Intent::Transfer { to: dice.actor(), amount: Amount(amount) },
                )
            }
            _ => {
                let opponent = dice.one_in(5).then(|| dice.actor());
                Step::Act(dice.actor(), Intent::Create { terms: terms(dice, 0), opponent })
            }
        }
    }

    /// A step that the Move game could take too. There an account has one game at a time.
    pub(super) fn move_game_step(&self, number: u64, model: &Reference, now_ms: u64) -> Step {
        let dice = &mut Dice(number);
        let (digest, code, salt) =
            self.portable[dice.pick(&[0, 2, 4, 8, 9, 10, 0, 2, 4, 8, 9, 10, 11])].clone();
        let (copies, bet) = (dice.one_in(2), Amount(dice.pick(&BETS)));
        let (actor, intent) = match self.step(dice.0, model, now_ms) {
            Step::Act(actor, intent) => (actor, intent),
            wait @ Step::Wait(_) => return wait,
        };
        let hosted = |game: &ModelGame| game.players[0] == actor && game.outcome.is_none();
        let intent = match (intent, model.games.iter().position(hosted)) {
            (Intent::Join { game, .. }, _) => Intent::Join { game, saw: None },
            (Intent::Commit { game, seal: seal @ Seal::CopyOf(_), .. }, _) if copies => {
                Intent::Commit { game, seal, round: None }
            }
            (Intent::Commit { game, .. }, _) => {
                Intent::Commit { game, seal: Seal::Portable(digest), round: None }
            }
            (Intent::Reveal { game, opening: Opening::Of(_) }, _) => {
                Intent::Reveal { game, opening: Opening::Given(code, salt) }
            }
            (
                intent @ (Intent::Reveal { .. } | Intent::Claim { .. } | Intent::Cancel { .. }),
                _,
            ) => intent,
            (_, Some(index)) => Intent::Cancel { game: GameId(index as u64 + 1) },
            (Intent::Create { terms, .. }, None) => {
                Intent::Create { terms: Terms::new(terms.bet), opponent: None }
            }
            (_, None) => Intent::Create { terms: Terms::new(bet), opponent: None },
        };
        Step::Act(actor, intent)
    }

    /// What a player who wants the game to go on would do.
    fn sensible(&self, dice: &mut Dice, id: GameId, game: &ModelGame, now_ms: u64) -> Step {
        if game.deadline.is_some_and(|deadline_ms| deadline_ms < now_ms) {
            return Step::Act(dice.actor(), Intent::Claim { game: id });
        }
        if game.phase == PhaseName::Waiting {
            if dice.one_in(8) {
                return Step::Act(game.players[0], Intent::Cancel { game: id });
            }
            return Step::Act(
                game.invited.unwrap_or_else(|| dice.actor()),
                Intent::Join { game: id, saw: None },
            );
        }
        let revealing = game.phase == PhaseName::Reveal;
        let acted = |seat: usize| {
            if revealing { game.shown[seat].is_some() } else { game.sealed[seat].is_some() }
        };
        let eager = dice.roll(2);
        let seat = if acted(eager) { 1 - eager } else { eager };
        let actor = game.players[seat];
        let intent = match game.sealed[seat] {
            Some(Sealed::Portable(digest)) => {
                let known = self.portable.iter().find(|(known, ..)| *known == digest);
                let (_, code, salt) = known.unwrap_or(&self.portable[0]).clone();
                Intent::Reveal { game: id, opening: Opening::Given(code, salt) }
            }
            Some(Sealed::Bound { .. }) => Intent::Reveal { game: id, opening: Opening::Of(actor) },
            None if dice.one_in(4) => Intent::Commit {
                game: id,
                seal: Seal::Portable(self.portable[dice.roll(6)].0),
                round: None,
            },
            None => {
                let code = MoveCode(dice.roll(game.terms.gestures as usize) as u8);
                Intent::Commit { game: id, seal: Seal::Bound(code), round: None }
            }
        };
        Step::Act(actor, intent)
    }

    /// Any action on a game, whatever its phase.
    fn any_play(&self, dice: &mut Dice, game: GameId, actor: Actor) -> Intent {
        let code = MoveCode(dice.pick(&[0, 1, 2, 3, 4, 5, 255]));
        let commit = |seal, round| Intent::Commit { game, seal, round };
        match dice.roll(11) {
            0 => Intent::Claim { game },
            1 => Intent::Cancel { game },
            2 => Intent::Join { game, saw: None },
            3 => Intent::Join { game, saw: Some(Amount(dice.pick(&BETS))) },
            4 => commit(Seal::Bound(code), None),
            5 => commit(Seal::Bound(code), Some(dice.pick(&[0, 1, 2, u16::MAX]))),
            6 => commit(Seal::Portable(self.portable[dice.roll(8)].0), None),
            7 => commit(Seal::CopyOf(dice.actor()), None),
            8 => Intent::Reveal { game, opening: Opening::Of(actor) },
            9 => Intent::Reveal { game, opening: Opening::Of(dice.actor()) },
            _ => Intent::Reveal { game, opening: Opening::Given(code, self.salt.clone()) },
        }
    }
}

fn room_step(dice: &mut Dice, model: &Reference) -> Step {
    let index = if dice.one_in(10) { model.rooms.len() } else { dice.roll(model.rooms.len()) };
    let room = RoomId(index as u64 + 1);
    let owner = model.rooms.get(index).filter(|_| !dice.one_in(3)).map(|room| room.owner);
    let fee_bps = dice.pick(&[0, 1, 250, 1_000]);
    match dice.roll(16) {
        0..9 => Step::Act(
            dice.actor(),
            Intent::Enter { room, saw: dice.one_in(8).then_some(Amount(100)) },
        ),
        9..11 => {
            Step::Act(owner.unwrap_or(0), Intent::UpdateRoom { room, terms: terms(dice, fee_bps) })
        }
        11 => Step::Act(owner.unwrap_or(0), Intent::CloseRoom { room }),
        _ => {
            let (text, times) = dice.pick(&[
                ("lunch", 1),
                ("lunch", 1),
                ("\"#\\", 1),
                ("é", 32),
                ("é", 33),
                ("", 1),
                ("a\tb", 1),
            ]);
            Step::Act(
                dice.actor(),
                Intent::CreateRoom { name: text.repeat(times), terms: terms(dice, fee_bps) },
            )
        }
    }
}

/// Allowed terms, or once in four, terms with one wild value.
fn terms(dice: &mut Dice, fee_bps: u32) -> Terms {
    let (wins, rounds) = dice.pick(&MATCHES);
    let mut terms = Terms {
        bet: Amount(dice.pick(&BETS)),
        bond: Amount(dice.pick(&[0, 25, 1])),
        wins,
        rounds,
        gestures: dice.pick(&[3, 3, 5]),
        commit_timeout_ms: dice.pick(&TIMEOUTS_MS),
        reveal_timeout_ms: dice.pick(&TIMEOUTS_MS),
        join_timeout_ms: dice.one_in(3).then(|| dice.pick(&TIMEOUTS_MS)),
        fee_bps,
    };
    match dice.roll(32) {
        24 => terms.bet = Amount(dice.pick(&WILD_AMOUNTS)),
        25 => terms.bond = Amount(dice.pick(&WILD_AMOUNTS)),
        26 => (terms.wins, terms.rounds) = dice.pick(&WILD_MATCHES),
        27 => terms.gestures = dice.pick(&[0, 4, 7]),
        28 => terms.commit_timeout_ms = dice.pick(&WILD_TIMEOUTS_MS),
        29 => terms.reveal_timeout_ms = dice.pick(&WILD_TIMEOUTS_MS),
        30 => terms.join_timeout_ms = Some(dice.pick(&WILD_TIMEOUTS_MS)),
        31 => terms.fee_bps = dice.pick(&[1, 1_001, u32::MAX]),
        _ => {}
    }
    terms
}
