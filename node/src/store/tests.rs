use rps_client::{Arena, Code, Error, GameFilter, Ledger, Paging};
use rps_contract::{Action, Amount, GameId, Move, Terms};
use rps_simulator::log::{Format, ReplayOptions};
use rps_simulator::{Key, Simulator};
use serde::Serialize;
use serde_json::{Value, json};

use super::{IndexScope, LocalLedger};

/// Game 1 is played out, game 2 is cancelled, and game 3 waits for an opponent.
fn log(alice: &Key, bob: &Key) -> Vec<u8> {
    let mut ledger = Simulator::new([(alice, Amount(100)), (bob, Amount(100))]).unwrap();
    let terms = Terms::new(Amount(10));
    let game = ledger.create(alice, terms).unwrap();
    ledger.join(bob, game).unwrap();
    ledger.commit(alice, game, Move::Rock).unwrap();
    ledger.commit(bob, game, Move::Paper).unwrap();
    ledger.reveal(alice, game).unwrap();
    ledger.reveal(bob, game).unwrap();
    let game = ledger.create(bob, terms).unwrap();
    ledger.send(bob, Action::CancelGame { game }).unwrap();
    ledger.create(alice, terms).unwrap();
    let mut log = Vec::new();
    ledger.export(&mut log, Format::Binary).unwrap();
    log
}

type Answer = Result<Value, Error>;

fn answer(result: Result<impl Serialize, Error>) -> Answer {
    result.map(|value| json!(value))
}

/// Every kind of read, with a name. `whole` supplies the hashes to look up.
fn read_everything(
    ledger: &LocalLedger,
    whole: &LocalLedger,
    alice: &Key,
) -> Vec<(&'static str, Answer)> {
    let alice = alice.address();
    let block = whole.block(2).unwrap();
    let tx = block.transactions[0].tx;
    let page = Paging::LARGEST;
    let games_of_alice = GameFilter { player: Some(alice), ..GameFilter::default() };
    let claim = Action::ClaimTimeout { game: GameId(1) };
    vec![
        ("status", answer(ledger.status())),
        ("account", answer(ledger.account(alice))),
        ("accounts by prefix", answer(ledger.accounts_starting_with(&alice.0[..4]))),
        ("live games", answer(ledger.games(&GameFilter::live_games_of(alice), page))),
        ("offers", answer(ledger.offers(page))),
        ("rooms", answer(ledger.rooms(page))),
        ("summary", answer(ledger.game_summary(GameId(1)))),
        ("game", answer(ledger.game(GameId(1)))),
        ("other game", answer(ledger.game(GameId(2)))),
        ("games", answer(ledger.games(&GameFilter::default(), page))),
        ("games by player", answer(ledger.games(&games_of_alice, page))),
        ("dry run", answer(ledger.dry_run(alice, &claim))),
        ("block", answer(ledger.block(2))),
        ("other block", answer(ledger.block(3))),
        ("block by hash", answer(ledger.find_block(block.hash))),
        ("blocks", answer(ledger.blocks(page))),
        ("transaction", answer(ledger.transaction(tx))),
        ("transactions by prefix", answer(ledger.transactions_starting_with(&tx.0[..4]))),
        ("search", answer(ledger.starting_with(&block.hash.0[..4]))),
        ("history", answer(ledger.history(alice, page))),
        ("leaderboard", answer(ledger.leaderboard(page))),
        ("events", answer(ledger.events(0))),
        ("export", answer(ledger.export(&mut Vec::new(), Format::Binary))),
        ("audit", answer(ledger.audit(ReplayOptions::default(), &|_| ()))),
    ]
}

#[test]
fn a_partly_indexed_log_answers_as_the_whole_does_or_refuses() {
    const ALWAYS: [&str; 6] =
        ["status", "account", "accounts by prefix", "live games", "offers", "rooms"];
    let alice = Key::named("alice");
    let log = log(&alice, &Key::named("bob"));
    let open = |scope| LocalLedger::from_log(&log[..], ReplayOptions::default(), scope).unwrap();
    let whole = open(None);
    let tx = whole.block(2).unwrap().transactions[0].tx;
    let none = IndexScope::default;
    let cases: [(IndexScope, &[&str]); 8] = [
        (none(), &[]),
        (IndexScope { all_games: true, ..none() }, &["summary", "games", "dry run"]),
        (
            IndexScope { all_games: true, games_by_player: true, ..none() },
            &["summary", "games", "games by player", "dry run"],
        ),
        (IndexScope { game: Some(GameId(1)), ..none() }, &["summary", "game"]),
        (IndexScope { block: Some(2), ..none() }, &["block"]),
        (
            IndexScope { transaction_prefix: Some(tx.0[..3].into()), ..none() },
            &["transaction", "transactions by prefix"],
        ),
        (
            IndexScope { history_prefixes: vec![alice.address().0[..3].into()], ..none() },
            &["history"],
        ),
        (IndexScope { leaderboard: true, ..none() }, &["leaderboard"]),
    ];

    let expected = read_everything(&whole, &whole, &alice);
    for (scope, answered) in cases {
        let found = read_everything(&open(Some(scope.clone())), &whole, &alice);
        for ((name, found), (_, expected)) in found.into_iter().zip(&expected) {
            if ALWAYS.contains(&name) || answered.contains(&name) {
                assert_eq!(&found, expected, "{name} under {scope:?}");
            } else {
                let code = found.map_err(|error| error.typed_code());
                assert_eq!(code, Err(Code::NotIndexed), "{name} under {scope:?}");
            }
        }
    }
}
