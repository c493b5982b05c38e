use super::*;
use crate::Move::{Lizard, Spock};

const WIN: (Move, Move) = (Rock, Scissors);
const LOSS: (Move, Move) = (Rock, Paper);
const TIE: (Move, Move) = (Rock, Rock);

/// Plays `played`, and checks that the match lasts exactly that long.
#[track_caller]
fn ending(wins: u32, rounds: u32, played: &[(Move, Move)]) -> (Option<Outcome>, Option<Address>) {
    let mut table = Table::joined(Terms { wins, rounds, ..PLAIN });
    for &(alice, bob) in played {
        table.play(alice, bob);
    }
    let play = table.first().phase.play().unwrap();
    assert_eq!(usize::from(play.round), played.len());
    assert_eq!(play.score, play_match(played.iter().copied()).0);
    table.ending()
}

#[test]
fn each_gesture_beats_the_two_that_the_playground_says() {
    let victories = [
        (Rock, [Scissors, Lizard]),
        (Paper, [Rock, Spock]),
        (Scissors, [Paper, Lizard]),
        (Spock, [Rock, Scissors]),
        (Lizard, [Paper, Spock]),
    ];
    for (a, beaten) in victories {
        for b in Move::ALL {
            assert_eq!(beats(a, b), beaten.contains(&b), "{a} against {b}");
            let winner = if beaten.contains(&b) { Seat::One } else { Seat::Two };
            assert_eq!(judge(a, b), Some(winner).filter(|_| a != b), "{a} against {b}");
        }
    }
}

#[test]
fn play_match_gives_both_tallies_and_the_winner() {
    assert_eq!(play_match([]), (Score([0, 0]), None));
    assert_eq!(play_match([WIN, TIE, LOSS]), (Score([1, 1]), None));
    assert_eq!(play_match([LOSS, WIN, LOSS]), (Score([1, 2]), Some(Seat::Two)));
    assert_eq!([Seat::One.other(), Seat::Two.other()], [Seat::Two, Seat::One]);
}

#[test]
fn the_winner_takes_both_bets_and_the_bonds_go_home() {
    let mut table = Table::joined(BONDED);
    let events = table.play(Rock, Paper);
    let moves = [Rock, Paper];
    let expected = [
        Event::MoveRevealed { game: GAME, round: 1, player: BOB, gesture: Paper, salt: salt() },
        Event::RoundJudged { game: GAME, round: 1, moves, winner: Some(BOB), score: Score([0, 1]) },
        Event::GameEnded { game: GAME, outcome: Outcome::Won, winner: Some(BOB) },
        paid(BOB, 200, Reason::Winnings),
        paid(ALICE, 25, Reason::BondReturned),
        paid(BOB, 25, Reason::BondReturned),
    ];
    assert_eq!(events, expected);
    assert_eq!(table.money(), [900, 1_100, 1_000, 0]);
    assert_eq!(table.first().get_game_state().pot, Amount::ZERO);
}

#[test]
fn the_order_of_commits_and_reveals_does_not_change_the_winner() {
    let mut table = Table::joined(PLAIN);
    table.commit(BOB, Scissors);
    table.commit(ALICE, Rock);
    table.accept(BOB, reveal(Scissors));
    table.accept(ALICE, reveal(Rock));
    assert_eq!(table.ending(), (Some(Outcome::Won), Some(ALICE)));
}

#[test]
fn a_draw_returns_everything() {
    let mut table = Table::joined(BONDED);
    table.play(Paper, Paper);
    assert_eq!(table.ending(), (Some(Outcome::Draw), None));
    assert_eq!(table.money(), [1_000, 1_000, 1_000, 0]);
}

#[test]
fn a_match_ends_when_a_score_reaches_the_wins() {
    assert_eq!(ending(2, 1_000, &[LOSS, TIE, WIN, LOSS]), (Some(Outcome::Won), Some(BOB)));
}

#[test]
fn a_match_ends_when_no_round_is_left() {
    assert_eq!(ending(2, 3, &[TIE, TIE, WIN]), (Some(Outcome::Won), Some(ALICE)));
    assert_eq!(ending(2, 3, &[WIN, TIE, LOSS]), (Some(Outcome::Draw), None));
}

#[test]
fn a_match_ends_when_the_lead_is_greater_than_the_rounds_left() {
    assert_eq!(ending(5, 5, &[WIN, WIN, TIE, TIE]), (Some(Outcome::Won), Some(ALICE)));
}

#[test]
fn each_round_has_a_fresh_deadline() {
    let mut table = Table::joined(Terms { rounds: 2, ..PLAIN });
    table.now_ms = 4 * MINUTE;
    table.play(Rock, Rock);
    assert_eq!(table.first().phase.deadline_ms(), Some(9 * MINUTE));
}

#[test]
fn a_finished_game_takes_no_action() {
    let mut table = Table::joined(PLAIN);
    table.play(Rock, Scissors);
    table.now_ms = 60 * MINUTE;
    for action in [join(PLAIN), table.bound(ALICE, Rock), reveal(Rock), CLAIM, CANCEL] {
        let refusal = table.refusal(ALICE, action);
        assert_eq!(refusal.to_string(), "game 1 is over, so this is not allowed");
    }
}
