//! `demo`: short games on a ledger that is thrown away.

use std::time::Duration;

use rps_client::describe::Names;
use rps_client::reports::Audit;
use rps_contract::{
    Action, Amount, Commitment, Event, GameId, Hash, Move, Salt, Terms, beats, compute_hash,
};
use rps_simulator::log::{Format, Replay, ReplayOptions};
use rps_simulator::{Key, Receipt, Simulator, SimulatorError};
use serde_json::json;

use crate::Result;
use crate::render::counts::blocks_and_transactions;
use crate::render::games::event_sentences;
use crate::terminal::report::Report;

const PLAIN_TERMS: Terms = Terms::new(Amount::coins(1));
const BONDED_TERMS: Terms = Terms { bond: Amount(50_000_000), ..PLAIN_TERMS };
const MOVES: [Move; 3] = [Move::Rock, Move::Paper, Move::Scissors];
/// Just longer than the default timeout.
const PAST_DEADLINE: Duration = Duration::from_secs(301);

type DemoResult<T = ()> = std::result::Result<T, SimulatorError>;

struct DemoGame {
    title: &'static str,
    play: fn(&mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult,
}

const GAMES: [DemoGame; 6] = [
    DemoGame { title: "A win. Both moves are sealed before either is shown.", play: win },
    DemoGame { title: "A draw. Both bets go back.", play: draw },
    DemoGame { title: "A cancel. Until someone joins, an offer can be withdrawn.", play: cancel },
    DemoGame { title: "A forfeit. Bob takes a seat, and never commits.", play: forfeit_at_commit },
    DemoGame {
        title: "Another. Bob sees that he has lost, and will not reveal. That costs his bond too.",
        play: forfeit_at_reveal,
    },
    DemoGame {
        title: "A cheat. Bob copies Alice's commitment, hoping to force a draw.",
        play: copy_commitment,
    },
];

/// Plays the games, replays their log, and reports it all.
pub(super) fn run() -> Result {
    let alice = Key::named("alice");
    let bob = Key::named("bob");
    let NarratedLedger { simulator, lines, .. } = play_games(&alice, &bob)?;
    let unsalted_lines = guess_unsalted_move(&alice, &bob)?;

    let mut log = Vec::new();
    simulator.export(&mut log, Format::Binary)?;
    let mut replay = Replay::new(&log[..], ReplayOptions::default())?;
    let audit = Audit::of(&mut replay, |_| Ok(()))?;
    let outcomes: Vec<_> =
        simulator.state().games().map(|(_, game)| game.phase.outcome()).collect();
    Ok(Report::new(&audit)
        .with_fields(json!({ "outcomes": outcomes }))
        .lines(lines)
        .line(format!(
            "\nalice ends with {}, and bob with {}.",
            simulator.balance(&alice),
            simulator.balance(&bob)
        ))
        .line(format!(
            "Replayed the log's {} from genesis: every signature, rule and hash holds.",
            blocks_and_transactions(&audit)
        ))
        .line(format!("Head {}", audit.head))
        .lines(unsalted_lines)
        .hint("\nNext: `rps play` against the computer, or `rps ui` in a browser."))
}

fn play_games(alice: &Key, bob: &Key) -> DemoResult<NarratedLedger> {
    let title =
        "alice and bob have 100 RPS each, on a ledger that is thrown away. Every step is signed.";
    let mut ledger = NarratedLedger::new(alice, bob, title)?;
    for (number, game) in (1..).zip(GAMES) {
        ledger.lines.push(format!("\n{number}. {}", game.title));
        (game.play)(&mut ledger, alice, bob)?;
    }
    Ok(ledger)
}

fn win(ledger: &mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult {
    ledger.play_game(alice, Move::Rock, bob, Move::Scissors)
}

fn draw(ledger: &mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult {
    ledger.play_game(alice, Move::Paper, bob, Move::Paper)
}

fn cancel(ledger: &mut NarratedLedger, alice: &Key, _bob: &Key) -> DemoResult {
    let game = ledger.create_game(alice, PLAIN_TERMS)?;
    ledger.send(alice, Action::CancelGame { game })?;
    Ok(())
}

fn forfeit_at_commit(ledger: &mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult {
    let game = ledger.start_game(alice, bob, PLAIN_TERMS)?;
    ledger.commit(alice, game, Move::Rock)?;
    ledger.claim_timeout(alice, game)
}

fn forfeit_at_reveal(ledger: &mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult {
    let game = ledger.start_game(bob, alice, BONDED_TERMS)?;
    ledger.commit(alice, game, Move::Paper)?;
    ledger.commit(bob, game, Move::Rock)?;
    ledger.reveal(alice, game)?;
    ledger.claim_timeout(alice, game)
}

fn copy_commitment(ledger: &mut NarratedLedger, alice: &Key, bob: &Key) -> DemoResult {
    let game = ledger.start_game(alice, bob, PLAIN_TERMS)?;
    let committed = ledger.commit(alice, game, Move::Scissors)?;
    if let Some(Event::MoveCommitted { round, commitment, .. }) = committed {
        ledger.send(bob, Action::CommitMove { game, round, commitment })?;
    }
    let revealed = ledger.reveal(alice, game)?;
    if let Some(Event::MoveRevealed { gesture, salt, .. }) = revealed {
        let copied_reveal = Action::RevealMove { game, gesture: gesture.into(), salt };
        let result = match ledger.simulator.send(bob, copied_reveal) {
            Ok(_) => "Accepted.".into(),
            Err(error) => format!("Refused, {}: a commitment is bound to its maker.", error.code()),
        };
        ledger.say(&format!("bob sends her move and salt as his own. {result}"));
    }
    ledger.claim_timeout(alice, game)
}

/// Shows why a commitment has a salt, and returns the narration. It has a ledger of its own, since
/// scripts rely on the log of the six games.
fn guess_unsalted_move(alice: &Key, bob: &Key) -> DemoResult<Vec<String>> {
    let title = "\nAnd a cheat that works, on a fresh ledger. Alice hashes her move with no salt.";
    let mut ledger = NarratedLedger::new(alice, bob, title)?;
    let game = ledger.start_game(alice, bob, PLAIN_TERMS)?;
    let secret_move = Move::Scissors;
    let no_salt = Salt(Vec::new());
    let digest = compute_hash(secret_move, &no_salt);
    let commitment = Commitment::Portable { digest };
    ledger.send(alice, Action::CommitMove { game, round: 1, commitment })?;
    ledger.say(&format!("Anyone can read it: {:.16}…", digest.to_string()));

    let guessed = try_each_move(&mut ledger, digest).ok_or(SimulatorError::Corrupt)?;
    let winning_move = MOVES.into_iter().find(|&gesture| beats(gesture, guessed));
    ledger.commit(bob, game, winning_move.ok_or(SimulatorError::Corrupt)?)?;
    ledger.send(alice, Action::RevealMove { game, gesture: secret_move.into(), salt: no_salt })?;
    ledger.reveal(bob, game)?;
    ledger.say(
        "Three tries always do. So `rps commit` adds a salt of 32 bytes, and refuses a digest with \
         none.",
    );
    Ok(ledger.lines)
}

/// Finds the move whose unsalted hash is `target`, and narrates each try.
fn try_each_move(ledger: &mut NarratedLedger, target: Hash) -> Option<Move> {
    for guess in MOVES {
        let digest = compute_hash(guess, &Salt(Vec::new()));
        let result = if digest == target { "That is hers." } else { "No." };
        ledger.say(&format!("bob hashes {guess}, and gets {:.16}… {result}", digest.to_string()));
        if digest == target {
            return Some(guess);
        }
    }
    None
}

/// A ledger in memory, with the story of what has happened on it. A method that sends one
/// transaction returns its first event.
struct NarratedLedger {
    simulator: Simulator,
    names: Names,
    lines: Vec<String>,
}

impl NarratedLedger {
    fn new(alice: &Key, bob: &Key, title: &str) -> DemoResult<Self> {
        let simulator = Simulator::new([(alice, Amount::coins(100)), (bob, Amount::coins(100))])?;
        let names = [(alice.address(), "alice".into()), (bob.address(), "bob".into())];
        Ok(Self { simulator, names: names.into_iter().collect(), lines: vec![title.into()] })
    }

    fn say(&mut self, line: &str) {
        self.lines.push(format!("   {line}"));
    }

    /// Tells what a transaction did, two sentences to a line, and returns its first event.
    fn narrate(&mut self, receipt: Receipt) -> Option<Event> {
        for pair in event_sentences(&self.names, &receipt.events).chunks(2) {
            self.say(&pair.join(" "));
        }
        receipt.events.into_iter().next()
    }

    fn send(&mut self, key: &Key, action: Action) -> DemoResult<Option<Event>> {
        let receipt = self.simulator.send(key, action)?;
        Ok(self.narrate(receipt))
    }

    fn commit(&mut self, key: &Key, game: GameId, gesture: Move) -> DemoResult<Option<Event>> {
        let receipt = self.simulator.commit(key, game, gesture)?;
        Ok(self.narrate(receipt))
    }

    fn reveal(&mut self, key: &Key, game: GameId) -> DemoResult<Option<Event>> {
        let receipt = self.simulator.reveal(key, game)?;
        Ok(self.narrate(receipt))
    }

    fn create_game(&mut self, creator: &Key, terms: Terms) -> DemoResult<GameId> {
        let created = self.send(creator, Action::CreateGame { terms, opponent: None })?;
        created.and_then(|event| event.game()).ok_or(SimulatorError::Corrupt)
    }

    fn start_game(&mut self, creator: &Key, joiner: &Key, terms: Terms) -> DemoResult<GameId> {
        let game = self.create_game(creator, terms)?;
        let receipt = self.simulator.join(joiner, game)?;
        self.narrate(receipt);
        Ok(game)
    }

    fn play_game(
        &mut self,
        creator: &Key,
        creator_move: Move,
        joiner: &Key,
        joiner_move: Move,
    ) -> DemoResult {
        let game = self.start_game(creator, joiner, PLAIN_TERMS)?;
        self.commit(creator, game, creator_move)?;
        self.commit(joiner, game, joiner_move)?;
        self.reveal(creator, game)?;
        self.reveal(joiner, game)?;
        Ok(())
    }

    /// Lets the deadline pass, and then claims.
    fn claim_timeout(&mut self, claimant: &Key, game: GameId) -> DemoResult {
        self.simulator.advance(PAST_DEADLINE)?;
        let name = self.names.of(&claimant.address());
        self.say(&format!("Five minutes pass, and {name} claims the timeout."));
        self.send(claimant, Action::ClaimTimeout { game })?;
        Ok(())
    }
}
