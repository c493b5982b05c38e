//! A league's standings in words, for the command and the page alike.

use super::{PlayerRating, Standings};
use crate::Tally;

/// What the figure beside each player means.
pub const RATING_EXPLANATION: &str = "A rating is the average lead per round against all players, from -1 to 1, with its 95% interval.";
/// What the cross-table shows.
pub const CROSS_TABLE_TITLE: &str = "Margin of each row over each column, in % of rounds played";
/// What a league with `--repeat 1` cannot show.
pub const ONE_MATCH_CAVEAT: &str =
    "With one match for each pair, chance cannot be ruled out for any place.";
/// How many names or games a sentence lists.
const MAX_ITEMS_LISTED: usize = 3;

/// Such as `+0.125 ± 0.030`.
pub fn rating_with_interval(rated: &PlayerRating) -> String {
    // A rating that rounds to nothing has no minus sign.
    let rating = if rated.rating.abs() < 0.0005 { 0.0 } else { rated.rating };
    format!("{rating:+.3} ± {:.3}", rated.uncertainty)
}

/// Such as `5-2-1`.
pub fn won_lost_drawn(tally: Tally) -> String {
    format!("{}-{}-{}", tally.wins, tally.losses, tally.draws)
}

/// A cell of the cross-table: the margin of one player over another, in whole percent.
pub fn margin_percent(rated: &PlayerRating, other: &PlayerRating) -> i32 {
    (rated.against[other.player].margin() * 100.0).round() as i32
}

/// The ranks of the players who cannot be told from this one, such as `#1-3, #5`.
pub fn close_ranks(standings: &Standings, rated: &PlayerRating) -> String {
    let close = standings.ranked().filter(|(_, other)| rated.is_close_to(other));
    let ranks: Vec<usize> = close.map(|(rank, _)| rank).collect();
    let mut ranges = Vec::new();
    for run in ranks.chunk_by(|rank, next| rank + 1 == *next) {
        match run {
            [first, .., last] => ranges.push(format!("#{first}-{last}")),
            _ => ranges.push(format!("#{}", run[0])),
        }
    }
    ranges.join(", ")
}

/// Whether the first place is more than chance, and what to do if it is not.
pub fn describe_leader(standings: &Standings) -> Option<String> {
    if standings.matches_per_pair == 1 {
        return Some(format!("{ONE_MATCH_CAVEAT} Play more, with --repeat."));
    }
    let best = standings.ratings.first()?;
    let name = standings.name(best);
    let close_names = standings.names_close_to(best);
    if close_names.is_empty() {
        return Some(format!("{name} is first, by more than chance would explain."));
    }
    Some(format!(
        "The lead of {name} over {} could be chance. Play more matches, with --repeat.",
        short_list(&close_names)
    ))
}

/// `a, b, c and 4 more`.
pub fn short_list(items: &[impl AsRef<str>]) -> String {
    let listed: Vec<&str> = items.iter().take(MAX_ITEMS_LISTED).map(AsRef::as_ref).collect();
    let listed = listed.join(", ");
    match items.len().saturating_sub(MAX_ITEMS_LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
