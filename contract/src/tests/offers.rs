use super::*;

const BRIEF: Terms = Terms { join_timeout_ms: Some(MINUTE), ..BONDED };

fn invite(terms: Terms, opponent: Address) -> Action {
    Action::CreateGame { terms, opponent: Some(opponent) }
}

#[test]
fn creating_escrows_the_bet_and_the_bond() {
    let mut table = Table::new();
    let events = table.accept(ALICE, create(BONDED));
    assert_eq!(table.money(), [875, 1_000, 1_000, 125]);
    assert_eq!(events[1].balance_changes(), [(ALICE, -125)]);
    assert!(events.iter().all(|event| event.game() == Some(GAME)));
    let expected = GameState { phase: PhaseName::Waiting, pot: Amount(100), winner: None };
    assert_eq!(table.first().get_game_state(), expected);
    assert_eq!(table.first().get_game_players(), GamePlayers { player1: ALICE, player2: None });
}

#[test]
fn game_ids_count_from_one_and_are_never_reused() {
    let mut table = Table::offered(PLAIN);
    table.accept(ALICE, CANCEL);
    table.accept(ALICE, create(PLAIN));
    table.accept(ALICE, create(PLAIN));
    assert_eq!(table.games.keys().map(|id| id.0).collect::<Vec<_>>(), [1, 2, 3]);
}

#[test]
fn creating_checks_terms_then_self_play_then_funds() {
    let table = Table::new();
    table.refuses(PAUPER, invite(Terms { rounds: 0, ..PLAIN }, PAUPER), "bad_terms");
    table.refuses(PAUPER, invite(PLAIN, PAUPER), "self_play");
    table.refuses(PAUPER, invite(PLAIN, BOB), "insufficient_funds");
}

#[test]
fn joining_escrows_an_equal_stake_and_starts_round_one() {
    let mut table = Table::offered(BONDED);
    table.now_ms = 60 * MINUTE;
    let events = table.accept(BOB, join(BONDED));
    assert_eq!(table.money(), [875, 875, 1_000, 250]);
    assert_eq!(events[2], Event::RoundStarted { game: GAME, round: 1, deadline_ms: 65 * MINUTE });
    assert_eq!(table.first().get_game_state().pot, Amount(200));
    assert_eq!(table.first().get_game_players().player2, Some(BOB));
    assert!(!table.first().is_game_joinable(table.now_ms));
}

#[test]
fn joining_checks_its_refusals_in_order() {
    let mut table = Table::new();
    table.refuses(ALICE, join(PLAIN), "no_such_game");
    table.accept(ALICE, invite(BRIEF, PAUPER));
    table.refuses(PAUPER, join(BRIEF), "insufficient_funds");
    table.refuses(PAUPER, join(PLAIN), "terms_mismatch");
    table.refuses(BOB, join(PLAIN), "not_invited");
    table.refuses(ALICE, join(PLAIN), "self_play");
    table.now_ms = MINUTE + 1;
    table.refuses(ALICE, join(PLAIN), "deadline_passed");
    table.accept(ALICE, CANCEL);
    table.refuses(ALICE, join(PLAIN), "wrong_phase");
}

#[test]
fn a_seat_is_taken_once() {
    let refusal = Table::joined(PLAIN).refusal(CAROL, join(PLAIN));
    assert_eq!(
        refusal.to_string(),
        "game 1 is in the commit phase of round 1, so this is not allowed"
    );
}

#[test]
fn an_offer_is_joinable_up_to_its_deadline_and_claimable_after_it() {
    let mut table = Table::offered(BRIEF);
    table.now_ms = MINUTE;
    assert!(table.first().is_game_joinable(MINUTE));
    table.refuses(CAROL, CLAIM, "deadline_not_reached");
    table.clone().accept(BOB, join(BRIEF));

    table.now_ms += 1;
    assert!(!table.first().is_game_joinable(MINUTE + 1));
    table.accept(CAROL, CLAIM);
    assert_eq!(table.ending(), (Some(Outcome::Cancelled), None));
    assert_eq!(table.money(), [1_000, 1_000, 1_000, 0]);
}

#[test]
fn an_offer_without_a_join_timeout_never_ends() {
    let mut table = Table::offered(PLAIN);
    table.now_ms = MAX_TIME_MS;
    assert!(table.first().is_game_joinable(MAX_TIME_MS));
    table.refuses(ALICE, CLAIM, "wrong_phase");
}

#[test]
fn cancelling_returns_the_bet_and_the_bond() {
    let mut table = Table::offered(BONDED);
    let events = table.accept(ALICE, CANCEL);
    let refunds = [paid(ALICE, 100, Reason::BetReturned), paid(ALICE, 25, Reason::BondReturned)];
    assert_eq!(events[1..], refunds);
    assert_eq!(events[1].balance_changes(), [(ALICE, 100)]);
    assert_eq!(table.first().phase.committed(), [false; 2]);
    assert_eq!(table.first().phase.revealed(), [false; 2]);
}

#[test]
fn only_the_creator_cancels_and_only_while_waiting() {
    Table::new().refuses(ALICE, CANCEL, "no_such_game");
    let table = Table::joined(PLAIN);
    table.refuses(BOB, CANCEL, "not_creator");
    table.refuses(ALICE, CANCEL, "wrong_phase");
}
