use super::*;

const TAXED: Terms = Terms { fee_bps: 1_000, ..Terms::new(Amount(7)) };
const CLOSE: Action = Action::CloseRoom { room: ROOM };

fn create_room(name: &str, terms: Terms) -> Action {
    Action::CreateRoom { name: name.into(), terms }
}

fn update(terms: Terms) -> Action {
    Action::UpdateRoom { room: ROOM, terms }
}

fn enter(terms: Terms) -> Action {
    Action::EnterRoom { room: ROOM, terms }
}

/// `owner` has made room 1, and these players have entered it.
fn room(mut table: Table, owner: Address, terms: Terms, players: &[Address]) -> Table {
    table.accept(owner, create_room("lunch", terms));
    for &player in players {
        table.accept(player, enter(terms));
    }
    table
}

fn carols(terms: Terms, players: &[Address]) -> Table {
    room(Table::new(), CAROL, terms, players)
}

#[test]
fn a_name_is_1_to_64_bytes_without_control_characters() {
    let mut table = Table::new();
    table.accept(PAUPER, create_room("x", PLAIN));
    table.accept(PAUPER, create_room(&"é".repeat(32), PLAIN));
    assert_eq!(table.rooms.keys().map(|id| id.0).collect::<Vec<_>>(), [1, 2]);
    for name in ["", &"x".repeat(65), &"é".repeat(33), "a\nb", "\u{1b}[2J", "\u{9b}"] {
        table.refuses(CAROL, create_room(name, PLAIN), "bad_name");
    }
}

#[test]
fn a_room_checks_its_bet_then_its_terms_then_its_name() {
    let greedy = Terms { fee_bps: 1_001, ..PLAIN };
    Table::new().refuses(CAROL, create_room("", Terms { bet: Amount(0), ..greedy }), "zero_amount");
    Table::new().refuses(CAROL, create_room("", greedy), "bad_terms");
}

#[test]
fn entering_opens_a_game_or_joins_the_waiting_one() {
    let table = carols(PLAIN, &[ALICE, BOB, CAROL]);
    assert_eq!(table.first().get_game_players().player2, Some(BOB));
    assert_eq!(table.first().host, Some(Host { room: ROOM, owner: CAROL }));
    assert_eq!(table.games[&GameId(2)].phase.name(), PhaseName::Waiting);
}

#[test]
fn entering_passes_over_an_offer_that_has_ended_or_was_withdrawn() {
    let terms = Terms { join_timeout_ms: Some(MINUTE), ..PLAIN };
    let (mut ended, mut withdrawn) = (carols(terms, &[ALICE]), carols(terms, &[ALICE]));
    ended.now_ms = MINUTE + 1;
    withdrawn.accept(ALICE, CANCEL);
    for mut table in [ended, withdrawn] {
        table.accept(ALICE, enter(terms));
        assert_eq!(table.rooms[&ROOM].offer, Some(GameId(2)));
    }
}

#[test]
fn entering_checks_its_refusals_in_order() {
    Table::new().refuses(ALICE, enter(PLAIN), "no_such_room");
    let mut table = carols(Terms::new(Amount(600)), &[ALICE]);
    table.refuses(PAUPER, enter(Terms::new(Amount(600))), "insufficient_funds");
    table.refuses(ALICE, enter(Terms::new(Amount(600))), "self_play");
    table.refuses(ALICE, enter(PLAIN), "terms_mismatch");
    table.accept(CAROL, CLOSE);
    table.refuses(ALICE, enter(PLAIN), "room_closed");
}

#[test]
fn only_the_owner_changes_a_room_and_only_while_it_is_open() {
    let mut table = carols(PLAIN, &[]);
    table.refuses(CAROL, update(Terms::new(Amount(0))), "zero_amount");
    table.refuses(CAROL, update(Terms { rounds: 0, ..PLAIN }), "bad_terms");
    table.accept(CAROL, CLOSE);
    for action in [update(Terms::new(Amount(0))), CLOSE] {
        Table::new().refuses(CAROL, action.clone(), "no_such_room");
        table.refuses(BOB, action.clone(), "not_owner");
        table.refuses(CAROL, action, "room_closed");
    }
}

#[test]
fn after_an_update_or_closing_the_waiting_game_keeps_its_terms_and_leaves_the_queue() {
    for (action, terms) in [(update(PLAIN), PLAIN), (CLOSE, TAXED)] {
        let mut table = carols(TAXED, &[ALICE]);
        table.accept(CAROL, action);
        assert_eq!((table.rooms[&ROOM].offer, table.rooms[&ROOM].terms), (None, terms));
        table.accept(BOB, join(TAXED));
    }
}

#[test]
fn the_fee_is_rounded_down_and_no_unit_is_lost() {
    let mut table = carols(TAXED, &[ALICE, BOB]);
    let events = table.play(Rock, Scissors);
    assert_eq!(events[3..], [paid(ALICE, 13, Reason::Winnings), paid(CAROL, 1, Reason::Fee)]);
    assert_eq!(table.money(), [1_006, 993, 1_001, 0]);
}

#[test]
fn a_forfeit_pays_the_fee_and_a_draw_does_not() {
    let (mut forfeit, mut draw) = (carols(TAXED, &[ALICE, BOB]), carols(TAXED, &[ALICE, BOB]));
    forfeit.commit(BOB, Rock);
    forfeit.now_ms = 6 * MINUTE;
    forfeit.accept(BOB, CLAIM);
    assert_eq!(forfeit.money(), [993, 1_006, 1_001, 0]);
    draw.play(Rock, Rock);
    assert_eq!(draw.money(), [1_000, 1_000, 1_000, 0]);
}

#[test]
fn an_owner_who_wins_takes_the_winnings_and_the_fee() {
    let mut table = room(Table::new(), ALICE, TAXED, &[ALICE, BOB]);
    table.play(Rock, Scissors);
    assert_eq!(table.money(), [1_007, 993, 1_000, 0]);
}

#[test]
fn the_fee_on_a_huge_pot_does_not_overflow() {
    const E18: u64 = 1_000_000_000_000_000_000;
    let terms = Terms { bet: Amount(5 * E18), ..TAXED };
    let mut table = room(Table::funded(5 * E18), CAROL, terms, &[ALICE, BOB]);
    table.play(Rock, Scissors);
    assert_eq!(table.money(), [9 * E18, 0, 6 * E18, 0]);
}
