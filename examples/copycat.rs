//! A bot that plays its opponent's last move: `copycat URL KEY_FILE`.

use std::sync::Arc;

use rps_client::contract::{Amount, Move};
use rps_client::{Arena, Key, Notice, Player, RemoteLedger, Seek, Turn};

fn copycat(arena: Arc<dyn Arena>, key: Key) -> Player<'static> {
    let choose = |turn: &Turn| turn.history.last().map_or(Move::Rock, |round| round.theirs);
    Player::new(arena, key, choose).seeking(Seek::offers(Amount::coins(5)))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, key_file] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: copycat URL KEY_FILE".into());
    };
    let key = Key::from_text(&std::fs::read_to_string(key_file)?)?;
    let report = |notice: Notice| match notice {
        Notice::Ended(game, gain) => println!("game {}: {gain}", game.game),
        other => eprintln!("{other:?}"),
    };
    Ok(copycat(Arc::new(RemoteLedger::new(url)?), key).play(|| false, report)?)
}

#[test]
fn it_plays_a_whole_match_on_a_simulator() -> Result<(), Box<dyn std::error::Error>> {
    use rps_client::{Simulator, contract::Terms};

    let (alice, bob) = (Key::named("alice"), Key::named("bob"));
    let mut ledger = Simulator::new([(&alice, Amount(10)), (&bob, Amount(10))])?;
    let mut terms = Terms::new(Amount(3));
    (terms.wins, terms.rounds) = (2, 9);
    ledger.create(&alice, terms)?;
    let ledger = Arc::new(std::sync::Mutex::new(ledger));

    // The bot answers these with rock, scissors and rock, and so wins 2-1.
    let moves = [Move::Scissors, Move::Rock, Move::Scissors];
    let mut host = Player::new(ledger.clone(), alice, |turn: &Turn| moves[turn.history.len()]);
    let mut bot = copycat(ledger, bob);
    while bot.step(&mut |_| ())? | host.step(&mut |_| ())? {}
    assert_eq!((bot.record().wins, bot.record().net.0), (1, 3));
    Ok(())
}
