//! A league's results in words and tables.

use rps_simulator::league::PlayerRating;

use super::{LeagueResults, rating_with_interval, short_list, won_lost_drawn};
use crate::render::{counts, tables};

/// With more players, the columns of the cross-table are headed by rank instead of by name.
const MAX_NAMED_COLUMNS: usize = 8;
/// With more players, no terminal is wide enough for the cross-table.
const MAX_COLUMNS: usize = 40;
/// How many different failures of one player are described.
const MAX_FAILURES_SHOWN: usize = 3;
pub(super) const RATING_EXPLANATION: &str =
    "A rating is the margin for each round played against the field, with its 95% interval.";
pub(super) const ONE_MATCH_CAVEAT: &str =
    "With one match for each pair, chance cannot be ruled out for any place.";

impl LeagueResults {
    pub(super) fn text(&self) -> Vec<String> {
        let mut lines = vec![self.summary(), self.identity(), String::new()];
        lines.extend(self.ranking_table());
        lines.push(format!("\n{RATING_EXPLANATION}"));
        lines.extend(self.standings.ratings.first().map(|best| self.describe_leader(best)));
        lines.extend(self.cross_table());
        for player in 0..self.standings.names.len() {
            lines.extend(self.describe_forfeits(player, MAX_FAILURES_SHOWN));
        }
        lines
    }

    fn summary(&self) -> String {
        let verb = if self.play.is_some() { "Played" } else { "Verified" };
        let matches = self.standings.matches;
        let noun = if matches == 1 { "match" } else { "matches" };
        let rounds = counts::count(self.standings.rounds_played(), "round");
        let transactions = counts::count(self.transactions, "signed transaction");
        format!("{verb} {matches} {noun}: {rounds}, as {transactions}.")
    }

    fn ranking_table(&self) -> Vec<String> {
        let header = ["#", "Player", "Rating", "Won-lost-drawn", "Cannot be told from"];
        let rows = self.standings.ranked().map(|(rank, rated)| self.ranking_row(rank, rated));
        tables::table(&header, rows, "")
    }

    fn ranking_row(&self, rank: usize, rated: &PlayerRating) -> Vec<String> {
        let close = self.standings.ranked().filter(|(_, other)| rated.is_close_to(other));
        let close_ranks: Vec<usize> = close.map(|(rank, _)| rank).collect();
        vec![
            rank.to_string(),
            self.standings.name(rated).to_owned(),
            rating_with_interval(rated),
            won_lost_drawn(rated.tally),
            rank_ranges(&close_ranks),
        ]
    }

    fn describe_leader(&self, best: &PlayerRating) -> String {
        if self.standings.matches_per_pair == 1 {
            return format!("{ONE_MATCH_CAVEAT} Play more, with --repeat.");
        }
        let name = self.standings.name(best);
        let close_names = self.standings.names_close_to(best);
        if close_names.is_empty() {
            return format!("{name} is first, by more than chance would explain.");
        }
        format!(
            "{name} cannot be told from {}. More matches, with --repeat, narrow the intervals.",
            short_list(&close_names)
        )
    }

    fn cross_table(&self) -> Vec<String> {
        if self.standings.names.len() > MAX_COLUMNS {
            let note =
                "\nThe cross-table is too wide to print: --plot draws it, and --json has it.";
            return vec![note.to_owned()];
        }
        let labels: Vec<String> =
            self.standings.ranked().map(|(rank, rated)| self.column_label(rank, rated)).collect();
        let mut header = vec![""];
        header.extend(labels.iter().map(String::as_str));
        let rows = self.standings.ratings.iter().map(|rated| self.cross_table_row(rated));

        let title = "\nMargin of each row over each column, in % of rounds played:\n";
        let mut lines = vec![title.to_owned()];
        lines.extend(tables::table(&header, rows, ""));
        lines
    }

    fn column_label(&self, rank: usize, rated: &PlayerRating) -> String {
        if self.standings.names.len() > MAX_NAMED_COLUMNS {
            return format!("#{rank}");
        }
        self.standings.name(rated).to_owned()
    }

    fn cross_table_row(&self, rated: &PlayerRating) -> Vec<String> {
        let mut row = vec![self.standings.name(rated).to_owned()];
        for (other, margin) in self.standings.ratings.iter().zip(self.margins(rated)) {
            if other.player == rated.player {
                row.push("·".to_owned());
            } else {
                let percent = (margin * 100.0).round() as i32;
                row.push(format!("{percent:+}"));
            }
        }
        row
    }
}

/// Ascending ranks, with consecutive ones joined: `#1-3, #5`.
fn rank_ranges(ranks: &[usize]) -> String {
    let mut ranges = Vec::new();
    for run in ranks.chunk_by(|rank, next| rank + 1 == *next) {
        match run {
            [first, .., last] => ranges.push(format!("#{first}-{last}")),
            _ => ranges.push(format!("#{}", run[0])),
        }
    }
    ranges.join(", ")
}
