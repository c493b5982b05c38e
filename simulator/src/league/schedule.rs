//! The order of a league's matches, and the seeds of each.

use rps_contract::{GameId, Hash};

/// With fewer, the intervals too often miss the rating of a bot that is rarely upset.
const DEFAULT_MATCHES_PER_PLAYER: usize = 30;

/// One match of the schedule.
#[derive(Clone, Copy, Debug)]
pub struct ScheduledMatch {
    /// Its number on the ledger.
    pub game: GameId,
    /// Who sits in each seat, as an index into the league's names.
    pub players: [usize; 2],
    /// The seed of each seat's randomness. Adding or removing other players does not change it.
    pub seeds: [Hash; 2],
}

/// Every pair of players once, and then again, until each pair has met `matches_per_pair` times.
pub(super) fn round_robin(
    names: &[String],
    matches_per_pair: u32,
    league_seed: Hash,
) -> impl Iterator<Item = ScheduledMatch> + Send {
    let matches = (0..matches_per_pair)
        .flat_map(|repetition| pairs(names.len()).map(move |players| (repetition, players)));
    (1..).zip(matches).map(move |(game, (repetition, [one, two]))| {
        let seeds = [
            player_seed(league_seed, repetition, &names[one], &names[two]),
            player_seed(league_seed, repetition, &names[two], &names[one]),
        ];
        ScheduledMatch { game: GameId(game), players: [one, two], seeds }
    })
}

/// How often each pair meets unless the user says: at least twice, so that chance can be measured,
/// and often enough in a small field to give each player 30 matches.
pub fn default_matches_per_pair(player_count: usize) -> u32 {
    let opponents = player_count.saturating_sub(1).max(1);
    DEFAULT_MATCHES_PER_PLAYER.div_ceil(opponents).max(2) as u32
}

/// How many pairs there are among so many players.
pub fn pair_count(player_count: usize) -> u64 {
    let players = player_count as u64;
    players * players.saturating_sub(1) / 2
}

/// Every pair of indexes below `count`, the lower first.
pub(super) fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> + Clone {
    (0..count).flat_map(move |one| (one + 1..count).map(move |two| [one, two]))
}

fn player_seed(league_seed: Hash, repetition: u32, name: &str, opponent_name: &str) -> Hash {
    Hash::of(&[
        &league_seed.0,
        &repetition.to_le_bytes(),
        name.as_bytes(),
        b"\n",
        opponent_name.as_bytes(),
    ])
}
