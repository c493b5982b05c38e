use super::*;

fn commit(commitment: Commitment) -> Action {
    Action::CommitMove { game: GAME, round: 1, commitment }
}

fn portable(digest: Hash) -> Action {
    commit(Commitment::Portable { digest })
}

#[test]
fn committing_checks_its_refusals_in_order() {
    let any = portable(CHAIN);
    Table::new().refuses(ALICE, any.clone(), "no_such_game");
    Table::offered(PLAIN).refuses(BOB, any.clone(), "not_a_player");
    Table::offered(PLAIN).refuses(ALICE, any.clone(), "wrong_phase");
    let mut table = Table::joined(PLAIN);
    table.accept(BOB, any.clone());
    table.refuses(ALICE, any.clone(), "duplicate_commitment");
    table.refuses(BOB, any.clone(), "already_committed");
    table.now_ms = 5 * MINUTE + 1;
    table.refuses(BOB, any, "deadline_passed");
}

#[test]
fn a_commitment_for_another_round_is_in_the_wrong_phase() {
    let mut table = Table::joined(Terms { rounds: 3, ..PLAIN });
    let stale = table.bound(ALICE, Rock);
    table.play(Rock, Rock);
    table.now_ms = 6 * MINUTE;
    table.refuses(ALICE, stale, "wrong_phase");
}

#[test]
fn revealing_checks_its_refusals_in_order() {
    Table::new().refuses(ALICE, reveal(Rock), "no_such_game");
    Table::joined(PLAIN).refuses(CAROL, reveal(Rock), "not_a_player");
    Table::joined(PLAIN).refuses(ALICE, reveal(Rock), "wrong_phase");
    let mut table = Table::committed(PLAIN, Rock, Paper);
    table.refuses(ALICE, reveal(Paper), "commitment_mismatch");
    table.refuses(ALICE, reveal(Move::Spock), "bad_move");
    table.accept(ALICE, reveal(Rock));
    table.refuses(ALICE, reveal(Move::Spock), "already_revealed");
    table.now_ms = 5 * MINUTE + 1;
    table.refuses(ALICE, reveal(Move::Spock), "deadline_passed");
}

#[test]
fn a_move_that_the_game_lacks_cannot_be_opened_although_its_hash_is_right() {
    Table::committed(PLAIN, Move::Spock, Rock).refuses(ALICE, reveal(Move::Spock), "bad_move");
    let table = Table::committed(Terms { gestures: 5, ..PLAIN }, Move::Lizard, Rock);
    let sixth = Action::RevealMove { game: GAME, gesture: MoveCode(5), salt: salt() };
    table.refuses(ALICE, sixth, "bad_move");
    table.clone().accept(ALICE, reveal(Move::Lizard));
}

#[test]
fn a_copied_bound_commitment_blocks_nobody_and_never_opens() {
    let mut table = Table::joined(PLAIN);
    let alices = table.bound(ALICE, Rock);
    table.accept(BOB, alices.clone());
    table.accept(ALICE, alices);
    table.refuses(BOB, reveal(Rock), "commitment_mismatch");
    table.accept(ALICE, reveal(Rock));
}

#[test]
fn a_bound_digest_is_tied_to_its_ledger_game_and_round() {
    let round = RoundId { chain_id: CHAIN, game: GAME, round: 1 };
    let digest = round.digest(&ALICE, Rock, &salt());
    let commitment = Commitment::Bound { digest, hint: Hint([0; 16]) };
    assert_eq!(commitment.digest(), digest);
    let elsewhere = [
        RoundId { chain_id: Hash([0; 32]), ..round },
        RoundId { game: GameId(2), ..round },
        RoundId { round: 2, ..round },
    ];
    for other in elsewhere {
        assert!(!commitment.opens(&other, &ALICE, Rock.into(), &salt()));
    }
}

#[test]
fn a_portable_digest_opens_by_either_recipe_to_one_move() {
    let mut table = Table::joined(PLAIN);
    table.accept(ALICE, portable(compute_hash(Rock, &salt())));
    table.accept(BOB, portable(compute_text_hash(Paper, &salt())));
    table.refuses(ALICE, reveal(Paper), "commitment_mismatch");
    table.refuses(BOB, reveal(Rock), "commitment_mismatch");
    table.accept(ALICE, reveal(Rock));
    table.accept(BOB, reveal(Paper));
    assert_eq!(table.ending(), (Some(Outcome::Won), Some(BOB)));
}

#[test]
fn a_bound_copy_of_a_portable_digest_does_not_block_its_maker() {
    let mut table = Table::joined(PLAIN);
    let digest = compute_hash(Rock, &salt());
    table.accept(BOB, commit(Commitment::Bound { digest, hint: Hint([0; 16]) }));
    table.accept(ALICE, portable(digest));
    table.refuses(BOB, reveal(Rock), "commitment_mismatch");
}

#[test]
fn the_status_views_follow_the_round() {
    let status = |table: &Table| {
        let (commits, reveals) =
            (table.first().get_commitment_status(), table.first().get_reveal_status());
        [commits.p1_committed, commits.p2_committed, reveals.p1_revealed, reveals.p2_revealed]
    };
    let mut table = Table::joined(Terms { wins: 1, rounds: 2, ..PLAIN });
    table.commit(BOB, Rock);
    assert_eq!(status(&table), [false, true, false, false]);
    table.commit(ALICE, Rock);
    table.accept(ALICE, reveal(Rock));
    assert_eq!(status(&table), [true, true, true, false]);
    table.accept(BOB, reveal(Rock));
    assert_eq!(status(&table), [false; 4]);
    table.play(Rock, Paper);
    assert_eq!(status(&table), [true; 4]);
}
