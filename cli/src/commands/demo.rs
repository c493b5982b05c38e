//! `demo`: short games on a ledger that is thrown away.

use std::time::Duration;

use rps_client::describe::Names;
use rps_client::reports::Audit;
use rps_contract::{
    Action, Amount, Commitment, Event, GameId, Move, Salt, Terms, beats, compute_hash,
};
use rps_simulator::log::{Format, Replay, ReplayOptions};
use rps_simulator::{Key, Receipt, Simulator, SimulatorError};
use serde_json::json;

use super::logs::extent;
use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;

const PLAIN: Terms = Terms::new(Amount::coins(1));
const BONDED: Terms = Terms { bond: Amount(50_000_000), ..PLAIN };

type Played<T = ()> = std::result::Result<T, SimulatorError>;
type Scene = fn(&mut Stage, &Key, &Key) -> Played;

const SCENES: [(&str, Scene); 6] = [
    ("A win. Both moves are sealed before either is shown.", |stage, alice, bob| {
        stage.round(alice, bob, [Move::Rock, Move::Scissors])
    }),
    ("A draw. Both bets go back.", |stage, alice, bob| {
        stage.round(alice, bob, [Move::Paper, Move::Paper])
    }),
    ("A cancel. Until someone joins, an offer can be withdrawn.", cancel),
    ("A forfeit. Bob takes a seat, and never commits.", silence_at_commit),
    (
        "Another. Bob sees that he has lost, and will not reveal. That costs his bond too.",
        silence_at_reveal,
    ),
    ("A cheat. Bob copies Alice's commitment, hoping to force a draw.", copycat),
];

pub(super) fn run(_: &Session) -> Result {
    let [alice, bob] = ["alice", "bob"].map(Key::named);
    let (stage, encore) = (Stage::perform(&alice, &bob)?, encore(&alice, &bob)?);
    let mut log = Vec::new();
    stage.ledger.export(&mut log, Format::Binary)?;
    let audit = Audit::of(&mut Replay::new(&log[..], ReplayOptions::default())?, |_| Ok(()))?;
    let outcomes: Vec<_> =
        stage.ledger.state().games().map(|(_, game)| game.phase.outcome()).collect();
    let balances = format!(
        "alice ends with {}, and bob with {}.",
        stage.ledger.balance(&alice),
        stage.ledger.balance(&bob)
    );
    Ok(Report::new(&audit)
        .with(json!({ "outcomes": outcomes }))
        .lines(stage.lines)
        .line(format!("\n{balances}\nReplayed the log's {} from genesis: every signature, rule and hash holds.", extent(&audit)))
        .line(format!("Head {}", audit.head))
        .lines(encore)
        .hints(["\nNext: `rps play` against the computer, or `rps ui` in a browser.".into()]))
}

fn cancel(stage: &mut Stage, alice: &Key, _: &Key) -> Played {
    let game = stage.offer(alice, PLAIN)?;
    stage.act(|ledger| ledger.send(alice, Action::CancelGame { game })).map(drop)
}

fn silence_at_commit(stage: &mut Stage, alice: &Key, bob: &Key) -> Played {
    let game = stage.seat(alice, bob, PLAIN)?;
    stage.act(|ledger| ledger.commit(alice, game, Move::Rock))?;
    stage.time_out(alice, game)
}

fn silence_at_reveal(stage: &mut Stage, alice: &Key, bob: &Key) -> Played {
    let game = stage.seat(bob, alice, BONDED)?;
    stage.act(|ledger| ledger.commit(alice, game, Move::Paper))?;
    stage.act(|ledger| ledger.commit(bob, game, Move::Rock))?;
    stage.act(|ledger| ledger.reveal(alice, game))?;
    stage.time_out(alice, game)
}

fn copycat(stage: &mut Stage, alice: &Key, bob: &Key) -> Played {
    let game = stage.seat(alice, bob, PLAIN)?;
    if let Some(Event::MoveCommitted { round, commitment, .. }) =
        stage.act(|ledger| ledger.commit(alice, game, Move::Scissors))?
    {
        stage.act(|ledger| ledger.send(bob, Action::CommitMove { game, round, commitment }))?;
    }
    if let Some(Event::MoveRevealed { gesture, salt, .. }) =
        stage.act(|ledger| ledger.reveal(alice, game))?
    {
        let copied =
            stage.ledger.send(bob, Action::RevealMove { game, gesture: gesture.into(), salt });
        let verdict = copied.map_or_else(
            |why| format!("Refused, {}: a commitment is bound to its maker.", why.code()),
            |_| "Accepted.".into(),
        );
        stage.say(&format!("bob sends her move and salt as his own. {verdict}"));
    }
    stage.time_out(alice, game)
}

/// Why a commitment has a salt. It has a ledger of its own, since scripts know the log of the six.
fn encore(alice: &Key, bob: &Key) -> Played<Vec<String>> {
    let title = "\nAnd a cheat that works, on a fresh ledger. Alice hashes her move with no salt.";
    let (mut stage, no_salt) = (Stage::new(alice, bob, title)?, Salt(Vec::new()));
    let (game, secret) = (stage.seat(alice, bob, PLAIN)?, Move::Scissors);
    let commitment = Commitment::Portable { digest: compute_hash(secret, &no_salt) };
    stage.act(|ledger| ledger.send(alice, Action::CommitMove { game, round: 1, commitment }))?;
    stage.say(&format!("Anyone can read it: {:.16}…", commitment.digest().to_string()));

    let moves = [Move::Rock, Move::Paper, Move::Scissors];
    let hers = moves.into_iter().find(|&guess| {
        let digest = compute_hash(guess, &no_salt);
        let verdict = if digest == commitment.digest() { "That is hers." } else { "No." };
        stage.say(&format!("bob hashes {guess}, and gets {:.16}… {verdict}", digest.to_string()));
        digest == commitment.digest()
    });
    let winning = moves.into_iter().find(|&mine| hers.is_some_and(|hers| beats(mine, hers)));
    stage.act(|ledger| ledger.commit(bob, game, winning.ok_or(SimulatorError::Corrupt)?))?;
    stage.act(|ledger| {
        ledger.send(alice, Action::RevealMove { game, gesture: secret.into(), salt: no_salt })
    })?;
    stage.act(|ledger| ledger.reveal(bob, game))?;
    stage.say("Three tries always do. So `rps commit` adds a salt of 32 bytes, and refuses a digest with none.");
    Ok(stage.lines)
}

struct Stage {
    ledger: Simulator,
    names: Names,
    lines: Vec<String>,
}

impl Stage {
    fn new(alice: &Key, bob: &Key, opening: &str) -> Played<Self> {
        let ledger = Simulator::new([alice, bob].map(|key| (key, Amount::coins(100))))?;
        let names = [(alice.address(), "alice".into()), (bob.address(), "bob".into())]
            .into_iter()
            .collect();
        Ok(Self { ledger, names, lines: vec![opening.into()] })
    }

    fn perform(alice: &Key, bob: &Key) -> Played<Self> {
        let opening = "alice and bob have 100 RPS each, on a ledger that is thrown away. Every step is signed.";
        let mut stage = Self::new(alice, bob, opening)?;
        for (number, (title, scene)) in (1..).zip(SCENES) {
            stage.lines.push(format!("\n{number}. {title}"));
            scene(&mut stage, alice, bob)?;
        }
        Ok(stage)
    }

    fn say(&mut self, line: &str) {
        self.lines.push(format!("   {line}"));
    }

    /// Sends a transaction, tells what it did, and returns its first event.
    fn act(
        &mut self,
        send: impl FnOnce(&mut Simulator) -> Played<Receipt>,
    ) -> Played<Option<Event>> {
        let events = send(&mut self.ledger)?.events;
        present::events(&self.names, &events).chunks(2).for_each(|pair| self.say(&pair.join(" ")));
        Ok(events.into_iter().next())
    }

    fn offer(&mut self, host: &Key, terms: Terms) -> Played<GameId> {
        let created =
            self.act(|ledger| ledger.send(host, Action::CreateGame { terms, opponent: None }))?;
        created.and_then(|event| event.game()).ok_or(SimulatorError::Corrupt)
    }

    fn seat(&mut self, host: &Key, guest: &Key, terms: Terms) -> Played<GameId> {
        let game = self.offer(host, terms)?;
        self.act(|ledger| ledger.join(guest, game)).map(|_| game)
    }

    fn round(&mut self, host: &Key, guest: &Key, moves: [Move; 2]) -> Played {
        let game = self.seat(host, guest, PLAIN)?;
        for (key, gesture) in [host, guest].into_iter().zip(moves) {
            self.act(|ledger| ledger.commit(key, game, gesture))?;
        }
        [host, guest]
            .into_iter()
            .try_for_each(|key| self.act(|ledger| ledger.reveal(key, game)).map(drop))
    }

    fn time_out(&mut self, claimant: &Key, game: GameId) -> Played {
        self.ledger.advance(Duration::from_secs(301))?;
        self.say(&format!(
            "Five minutes pass, and {} claims the timeout.",
            self.names.of(&claimant.address())
        ));
        self.act(|ledger| ledger.send(claimant, Action::ClaimTimeout { game })).map(drop)
    }
}
