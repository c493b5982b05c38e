//! The accounts and steps that bound the exhaustive search.

use rps_contract::{Amount, GameId, MoveCode, RoomId, Salt, Terms, compute_hash};

use crate::scenario::accounts::AccountIndex;
use crate::scenario::step::{CommitSource, Intent, RevealSource, ScenarioStep};

/// Each name, and its balance in base units.
pub(super) const ACCOUNTS: &[(&str, u64)] = &[("alice", 1_000), ("bob", 1_000), ("carol", 0)];
pub(super) const ALICE: AccountIndex = 0;
pub(super) const BOB: AccountIndex = 1;
/// She owns the room, and cannot afford to play.
pub(super) const CAROL: AccountIndex = 2;
pub(super) const EVERYONE: [AccountIndex; 3] = [ALICE, BOB, CAROL];
pub(super) const GAME: GameId = GameId(1);
pub(super) const ROOM: RoomId = RoomId(1);

/// The bounds in words, for the report.
pub(super) fn describe_bounds(max_rounds: u32) -> Vec<String> {
    vec![
        "two players, and an outsider who owns the room".into(),
        format!("one game, with any number of rounds up to {max_rounds}, and any number of wins"),
        "made directly, by invitation, or in a room with a 10% fee; with and without a bond".into(),
        "three gestures, and five in one-round games; bound, portable, copied and bad moves".into(),
        "every action by everyone: as a phase starts, at its deadline, and 1ms after".into(),
        "in one-round games, also a transfer, an update and a closing of the room at any time"
            .into(),
    ]
}

/// The possible first steps. Each creates either the game, or a room that later steps enter.
pub(super) fn first_steps(max_rounds: u32) -> Vec<ScenarioStep> {
    let without_bond =
        Terms { commit_timeout_ms: 10_000, reveal_timeout_ms: 20_000, ..Terms::new(Amount(107)) };
    let with_bond = Terms { bond: Amount(25), join_timeout_ms: Some(10_000), ..without_bond };
    let mut steps = Vec::new();
    for rounds in 1..=max_rounds {
        for wins in 1..=rounds {
            let terms = Terms { wins, rounds, fee_bps: 1_000, ..with_bond };
            steps.push(ScenarioStep::Act(CAROL, Intent::CreateRoom { name: "room".into(), terms }));
        }
    }
    let open_offer = Intent::Create { terms: without_bond, opponent: None };
    steps.push(ScenarioStep::Act(ALICE, open_offer));
    let invitation =
        Intent::Create { terms: Terms { gestures: 5, ..with_bond }, opponent: Some(BOB) };
    steps.push(ScenarioStep::Act(ALICE, invitation));
    steps
}

/// The actions on the game, which every account tries in every state.
pub(super) fn game_steps() -> Vec<ScenarioStep> {
    let salt = Salt(vec![0x5a; 16]);
    let commit = |source, round| Intent::Commit { game: GAME, source, round };
    let reveal = |source| Intent::Reveal { game: GAME, source };
    let mut intents = vec![
        Intent::Claim { game: GAME },
        Intent::Cancel { game: GAME },
        Intent::Join { game: GAME, expected_bet: None },
        Intent::Join { game: GAME, expected_bet: Some(Amount(1)) },
        commit(CommitSource::Portable(compute_hash(MoveCode(0), &salt)), None),
        commit(CommitSource::Bound(MoveCode(0)), Some(0)),
        reveal(RevealSource::Explicit(MoveCode(0), salt.clone())),
        reveal(RevealSource::Explicit(MoveCode(1), salt)),
    ];
    for code in 0..5 {
        intents.push(commit(CommitSource::Bound(MoveCode(code)), None));
    }
    for player in [ALICE, BOB] {
        intents.push(commit(CommitSource::CopyOf(player), None));
        intents.push(reveal(RevealSource::CommitBy(player)));
    }
    sent_by_everyone(&intents)
}

/// Every account's attempts to update the room and to close it.
pub(super) fn room_changes() -> Vec<ScenarioStep> {
    sent_by_everyone(&[
        Intent::UpdateRoom { room: ROOM, terms: Terms::new(Amount(50)) },
        Intent::CloseRoom { room: ROOM },
    ])
}

pub(super) fn transfer() -> ScenarioStep {
    ScenarioStep::Act(BOB, Intent::Transfer { to: CAROL, amount: Amount(1) })
}

fn sent_by_everyone(intents: &[Intent]) -> Vec<ScenarioStep> {
    let mut steps = Vec::new();
    for intent in intents {
        for sender in EVERYONE {
            steps.push(ScenarioStep::Act(sender, intent.clone()));
        }
    }
    steps
}
