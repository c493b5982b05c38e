//! A league's results, in words, as JSON and as a plot.

use std::path::Path;

use rps_simulator::Head;
use rps_simulator::league::{PlayerRating, player_key};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::bots::forfeit::BotForfeit;
use crate::render::{counts, plot, tables};
use crate::terminal::output::Output;
use crate::terminal::report::Report;

/// With more players, the columns of the cross-table are headed by rank instead of by name.
const MAX_NAMED_COLUMNS: usize = 8;
/// With more players, no terminal is wide enough for the cross-table.
const MAX_COLUMNS: usize = 40;
/// How many different failures of one player are described.
const MAX_FAILURES_SHOWN: usize = 3;
/// How many names or games a sentence lists.
const MAX_ITEMS_LISTED: usize = 3;

/// A league that has been played.
pub(crate) struct LeagueResults<'a> {
    /// The players' names, into which `standings` and `forfeits` hold indexes.
    pub(crate) names: Vec<String>,
    /// The value of `--seed`.
    pub(crate) seed: u64,
    /// Where the log was written, if it was.
    pub(crate) log_path: Option<&'a Path>,
    /// The ledger's last block.
    pub(crate) head: Head,
    /// The best first.
    pub(crate) standings: Vec<PlayerRating>,
    /// How many matches were played.
    pub(crate) matches: u64,
    /// How many transactions they took.
    pub(crate) transactions: u64,
    /// Sorted by player, and then by game.
    pub(crate) forfeits: Vec<BotForfeit>,
}

impl LeagueResults<'_> {
    /// The results in the one form that `output` shows, since both grow with the square of the
    /// number of players.
    pub(crate) fn report(&self, output: Output) -> Report {
        if output.json {
            return Report::new(self.json());
        }
        let forfeits_by_player = self.forfeits.chunk_by(|a, b| a.player == b.player);
        Report::default()
            .line(self.summary())
            .lines(self.ranking_table())
            .line("\nA rating is the margin for each round played against the field, with its 95% interval.")
            .lines(self.standings.first().map(|best| self.describe_leader(best)))
            .lines(self.cross_table())
            .lines(forfeits_by_player.flat_map(|forfeits| self.describe_forfeits(forfeits)))
            .hints(self.log_path.map(replay_hint))
    }

    /// The cross-table as an SVG.
    pub(crate) fn plot(&self) -> Result<String> {
        let mut rows = Vec::new();
        for rated in &self.standings {
            rows.push((self.name(rated.player), self.margins(rated).collect()));
        }
        plot::cross_table(&rows)
    }

    fn name(&self, player: usize) -> &str {
        &self.names[player]
    }

    /// The standings, each with its rank from 1.
    fn ranked(&self) -> impl Iterator<Item = (usize, &PlayerRating)> {
        (1..).zip(&self.standings)
    }

    fn rounds_played(&self) -> u64 {
        let meetings = self.standings.iter().flat_map(|rated| &rated.against);
        let counted_by_both_players: u64 = meetings.map(|meeting| meeting.rounds).sum();
        counted_by_both_players / 2
    }

    /// A player's margin against each player, itself included, in the order of the standings.
    fn margins(&self, rated: &PlayerRating) -> impl Iterator<Item = f64> {
        self.standings.iter().map(|other| rated.against[other.player].margin())
    }

    /// The names of the players whose ratings cannot be told from this one's.
    fn names_close_to(&self, rated: &PlayerRating) -> Vec<&str> {
        let close = self.standings.iter().filter(|other| rated.is_close_to(other));
        close.map(|other| self.name(other.player)).collect()
    }

    /// The ranks of those players.
    fn ranks_close_to(&self, rated: &PlayerRating) -> Vec<usize> {
        let close = self.ranked().filter(|(_, other)| rated.is_close_to(other));
        close.map(|(rank, _)| rank).collect()
    }

    fn summary(&self) -> String {
        let noun = if self.matches == 1 { "match" } else { "matches" };
        let rounds = counts::count(self.rounds_played(), "round");
        let transactions = counts::count(self.transactions, "signed transaction");
        format!(
            "Played {} {noun}: {rounds}, as {transactions}.\nHead {}\n",
            self.matches, self.head.hash
        )
    }

    fn ranking_table(&self) -> Vec<String> {
        let header = ["#", "Player", "Rating", "Won-lost-drawn", "Cannot be told from"];
        let rows = self.ranked().map(|(rank, rated)| self.ranking_row(rank, rated));
        tables::table(&header, rows, "")
    }

    fn ranking_row(&self, rank: usize, rated: &PlayerRating) -> Vec<String> {
        vec![
            rank.to_string(),
            self.name(rated.player).to_owned(),
            format!("{:+.3} ± {:.3}", rated.rating, rated.uncertainty),
            format!("{}-{}-{}", rated.tally.wins, rated.tally.losses, rated.tally.draws),
            rank_ranges(&self.ranks_close_to(rated)),
        ]
    }

    fn describe_leader(&self, best: &PlayerRating) -> String {
        let name = self.name(best.player);
        let close_names = self.names_close_to(best);
        if close_names.is_empty() {
            return format!("{name} is first, by more than chance would explain.");
        }
        format!(
            "{name} cannot be told from {}. More matches, with --repeat, narrow the intervals.",
            short_list(&close_names)
        )
    }

    fn cross_table(&self) -> Vec<String> {
        if self.standings.len() > MAX_COLUMNS {
            let note =
                "\nThe cross-table is too wide to print: --plot draws it, and --json has it.";
            return vec![note.to_owned()];
        }
        let labels: Vec<String> =
            self.ranked().map(|(rank, rated)| self.column_label(rank, rated)).collect();
        let mut header = vec![""];
        header.extend(labels.iter().map(String::as_str));
        let rows = self.standings.iter().map(|rated| self.cross_table_row(rated));

        let title = "\nMargin of each row over each column, in % of rounds played:\n";
        let mut lines = vec![title.to_owned()];
        lines.extend(tables::table(&header, rows, ""));
        lines
    }

    fn column_label(&self, rank: usize, rated: &PlayerRating) -> String {
        if self.standings.len() > MAX_NAMED_COLUMNS {
            return format!("#{rank}");
        }
        self.name(rated.player).to_owned()
    }

    fn cross_table_row(&self, rated: &PlayerRating) -> Vec<String> {
        let mut row = vec![self.name(rated.player).to_owned()];
        for (other, margin) in self.standings.iter().zip(self.margins(rated)) {
            if other.player == rated.player {
                row.push("·".to_owned());
            } else {
                let percent = (margin * 100.0).round() as i32;
                row.push(format!("{percent:+}"));
            }
        }
        row
    }

    /// Describes one player's forfeits. Those with the same message and standard error are grouped.
    fn describe_forfeits(&self, forfeits: &[BotForfeit]) -> Vec<String> {
        let mut remaining: Vec<&BotForfeit> = forfeits.iter().collect();
        let mut lines = Vec::new();
        for _ in 0..MAX_FAILURES_SHOWN {
            let Some(&first) = remaining.first() else { break };
            let group = remaining.extract_if(.., |other| {
                other.failure.message == first.failure.message && other.stderr == first.stderr
            });
            let games: Vec<String> = group.map(|forfeit| self.describe_game(forfeit)).collect();
            lines.push(format!(
                "\n{} {}\n  It forfeited {}.",
                self.name(first.player),
                first.failure.message,
                short_list(&games)
            ));
            lines.extend(first.stderr.lines().map(|line| format!("  | {line}")));
        }
        if let Some(next) = remaining.first() {
            let name = self.name(next.player);
            lines.push(format!("\n{name} forfeited {} more, which --json lists.", remaining.len()));
        }
        lines
    }

    fn describe_game(&self, forfeit: &BotForfeit) -> String {
        let opponent = self.name(forfeit.opponent);
        format!("game {} against {opponent} in round {}", forfeit.game, forfeit.round)
    }

    fn json(&self) -> Value {
        let standings: Value =
            self.ranked().map(|(rank, rated)| self.standing_json(rank, rated)).collect();
        let forfeits: Value =
            self.forfeits.iter().map(|forfeit| self.forfeit_json(forfeit)).collect();
        json!({
            "head": self.head.hash,
            "height": self.head.height,
            "seed": self.seed,
            "matches": self.matches,
            "rounds_played": self.rounds_played(),
            "transactions": self.transactions,
            "standings": standings,
            "forfeits": forfeits,
        })
    }

    fn standing_json(&self, rank: usize, rated: &PlayerRating) -> Value {
        let name = self.name(rated.player);
        json!({
            "rank": rank,
            "name": name,
            "address": player_key(name).address(),
            "rating": rated.rating,
            "uncertainty": rated.uncertainty,
            "wins": rated.tally.wins,
            "losses": rated.tally.losses,
            "draws": rated.tally.draws,
            "cannot_be_told_from": self.names_close_to(rated),
            "against": self.meetings_json(rated),
        })
    }

    /// How a player did against each of the others, by name.
    fn meetings_json(&self, rated: &PlayerRating) -> Map<String, Value> {
        let mut meetings = Map::new();
        for other in self.standings.iter().filter(|other| other.player != rated.player) {
            let meeting = &rated.against[other.player];
            let entry = json!({
                "margin": meeting.margin(),
                "rounds": meeting.rounds,
                "wins": meeting.tally.wins,
                "losses": meeting.tally.losses,
                "draws": meeting.tally.draws,
            });
            meetings.insert(self.name(other.player).to_owned(), entry);
        }
        meetings
    }

    fn forfeit_json(&self, forfeit: &BotForfeit) -> Value {
        json!({
            "name": self.name(forfeit.player),
            "opponent": self.name(forfeit.opponent),
            "game": forfeit.game,
            "round": forfeit.round,
            "reason": forfeit.failure.reason,
            "message": forfeit.failure.message,
            "stderr": forfeit.stderr,
        })
    }
}

fn replay_hint(log_path: &Path) -> String {
    let log = log_path.display().to_string();
    #[expect(clippy::expect_used, reason = "only a NUL cannot be quoted, and no file is so named")]
    let log = shlex::try_quote(&log).expect("the log was written, so its name has no NUL");
    format!(
        "\nAnyone can check it with `rps replay {log}`, and watch it with `rps ui --log {log}`."
    )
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

/// `a, b, c and 4 more`.
fn short_list(items: &[impl AsRef<str>]) -> String {
    let listed: Vec<&str> = items.iter().take(MAX_ITEMS_LISTED).map(AsRef::as_ref).collect();
    let listed = listed.join(", ");
    match items.len().saturating_sub(MAX_ITEMS_LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}
