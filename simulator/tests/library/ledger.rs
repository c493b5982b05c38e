use std::time::Duration;

use rps_simulator::contract::{Action, Hash, MAX_TIME_MS, Move};
use rps_simulator::{Block, Genesis, GenesisError, PendingBlock, Verified};

use super::*;

#[test]
fn a_refusal_leaves_no_block_and_uses_no_nonce() {
    let (mut ledger, alice, _) = table();
    let before = (ledger.head(), ledger.state().clone());
    let refused = ledger.create(&alice, Terms::new(Amount(1_001)));
    assert_eq!(refused.unwrap_err().code(), "insufficient_funds");
    assert_eq!((ledger.head(), ledger.state().clone()), before);
}

#[test]
fn a_dry_run_gives_the_events_of_the_real_thing_and_keeps_nothing() {
    let (mut ledger, alice, _) = table();
    let action = Action::CreateGame { terms: TERMS, opponent: None };
    let events = ledger.dry_run(&alice, &action).unwrap();
    assert_eq!((ledger.head().height, ledger.balance(&alice)), (0, Amount(1_000)));
    assert_eq!(ledger.send(&alice, action).unwrap().events, events);
}

#[test]
fn a_revert_takes_back_time_nonces_and_blocks_as_often_as_asked() {
    let (mut ledger, alice, _) = table();
    let (start, log) = (ledger.snapshot(), export(&ledger, Format::Binary));
    let first = ledger.sign(&alice, Action::CreateGame { terms: TERMS, opponent: None });
    for _ in 0..2 {
        ledger.submit(first.clone()).unwrap();
        ledger.advance(Duration::from_secs(3_600)).unwrap();
        ledger.revert(&start);
        assert_eq!((ledger.head().time_ms, export(&ledger, Format::Binary)), (0, log.clone()));
    }
}

#[test]
fn a_reveal_with_nothing_to_open_gets_the_contracts_reason() {
    let (mut ledger, alice, bob) = table();
    ledger.create(&alice, TERMS).unwrap();
    assert_eq!(ledger.reveal(&bob, GAME).unwrap_err().code(), "not_a_player");
    ledger.join(&bob, GAME).unwrap();
    ledger.commit(&alice, GAME, Move::Rock).unwrap();
    assert_eq!(ledger.reveal(&alice, GAME).unwrap_err().code(), "wrong_phase");
}

#[test]
fn time_never_goes_back_and_stays_below_two_to_the_53() {
    let (mut ledger, alice, _) = table();
    ledger.advance(Duration::from_millis(MAX_TIME_MS)).unwrap();
    assert_eq!(ledger.advance(Duration::from_millis(1)).unwrap_err().code(), "bad_time");
    assert_eq!(ledger.advance(Duration::MAX).unwrap_err().code(), "bad_time");
    assert!(PendingBlock::new(ledger.head(), MAX_TIME_MS - 1).is_err());
    assert_eq!(ledger.create(&alice, TERMS), Ok(GAME));
}

#[test]
fn a_genesis_refuses_an_overflowing_supply_and_a_repeated_account() {
    let (_, alice, bob) = table();
    let genesis = |second: &Key, units| {
        Genesis::new(
            Hash([0; 32]),
            [(alice.address(), Amount(u64::MAX)), (second.address(), Amount(units))],
        )
    };
    assert_eq!(genesis(&bob, 0).unwrap().supply(), Amount(u64::MAX));
    assert_eq!(genesis(&bob, 1), Err(GenesisError::SupplyOverflow));
    assert_eq!(genesis(&alice, 0), Err(GenesisError::Duplicate(alice.address())));
}

#[test]
fn a_block_holds_ten_thousand_transactions() {
    let (ledger, alice, _) = table();
    let mut pending = PendingBlock::new(ledger.head(), 0).unwrap();
    let action = Action::Transfer { to: alice.address(), amount: Amount(1) };
    let signed =
        (0..=10_000).map(|nonce| alice.authorize(&pending.context(), nonce, action.clone()));
    let verdicts = Verified::all(signed.collect()).into_iter();
    let accepted = verdicts.map(|verdict| pending.push(ledger.state(), verdict.unwrap()).is_ok());
    assert_eq!(accepted.filter(|&accepted| accepted).count(), Block::MAX_TRANSACTIONS);
}

#[test]
fn a_key_never_prints_its_secret() {
    let printed = format!("{:?}", Key::from_secret(&[0xab; 32]));
    assert!(!printed.contains("abababab") && !printed.contains("171"), "{printed}");
}
