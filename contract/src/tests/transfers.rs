use super::*;

fn transfer(to: Address, units: u64) -> Action {
    Action::Transfer { to, amount: Amount(units) }
}

#[test]
fn a_transfer_moves_up_to_the_whole_balance() {
    let mut table = Table::new();
    let events = table.accept(ALICE, transfer(BOB, 1_000));
    assert_eq!(table.money(), [0, 2_000, 1_000, 0]);
    assert_eq!(events, [Event::Transferred { from: ALICE, to: BOB, amount: Amount(1_000) }]);
    assert_eq!(events[0].balance_changes(), [(ALICE, -1_000), (BOB, 1_000)]);
    assert_eq!(events[0].game(), None);
}

#[test]
fn a_transfer_to_oneself_mints_nothing() {
    let mut table = Table::new();
    table.accept(ALICE, transfer(ALICE, 400));
    assert_eq!(table.money(), [1_000, 1_000, 1_000, 0]);
}

#[test]
fn a_transfer_of_nothing_is_refused() {
    Table::new().refuses(PAUPER, transfer(BOB, 0), "zero_amount");
}

#[test]
fn an_overdraft_is_refused_with_what_is_needed_and_held() {
    let refusal = Table::new().refusal(ALICE, transfer(BOB, 1_001));
    assert_eq!(refusal.code(), "insufficient_funds");
    assert_eq!(refusal.to_string(), "this needs 0.00001001 RPS, and the sender holds 0.00001 RPS");
}

#[test]
fn each_accepted_action_uses_one_nonce_of_its_sender_alone() {
    let mut table = Table::new();
    table.accept(ALICE, transfer(BOB, 1));
    table.accept(ALICE, create(PLAIN));
    assert_eq!([ALICE, BOB].map(|who| table.accounts[&who].nonce), [2, 0]);
}
