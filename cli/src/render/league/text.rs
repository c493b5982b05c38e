//! A league's results in words and tables.

use rps_simulator::league::PlayerRating;
use rps_simulator::league::wording::{self, CROSS_TABLE_TITLE, RATING_EXPLANATION};

use super::LeagueResults;
use crate::render::{counts, tables};

/// With more players, the columns of the cross-table are headed by rank instead of by name.
const MAX_NAMED_COLUMNS: usize = 8;
/// With more players, no terminal is wide enough for the cross-table.
const MAX_COLUMNS: usize = 40;
/// How many different failures of one player are described.
const MAX_FAILURES_SHOWN: usize = 3;

impl LeagueResults {
    pub(super) fn text(&self) -> Vec<String> {
        let mut lines = vec![self.summary(), self.identity(), String::new()];
        lines.extend(self.ranking_table());
        lines.push(format!("\n{RATING_EXPLANATION}"));
        lines.extend(wording::describe_leader(&self.standings));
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
        let header = ["#", "Player", "Rating", "Won-lost-drawn", "Too close to rank against"];
        let rows = self.standings.ranked().map(|(rank, rated)| self.ranking_row(rank, rated));
        tables::table(&header, rows, "")
    }

    fn ranking_row(&self, rank: usize, rated: &PlayerRating) -> Vec<String> {
        vec![
            rank.to_string(),
            self.standings.name(rated).to_owned(),
            wording::rating_with_interval(rated),
            wording::won_lost_drawn(rated.tally),
            wording::close_ranks(&self.standings, rated),
        ]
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

        let mut lines = vec![format!("\n{CROSS_TABLE_TITLE}:\n")];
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
        for other in &self.standings.ratings {
            if other.player == rated.player {
                row.push("·".to_owned());
            } else {
                row.push(format!("{:+}", wording::margin_percent(rated, other)));
            }
        }
        row
    }
}
