//! A page of text for one bot's author. It holds nothing that another bot printed.

use std::path::Path;
use std::time::Duration;

use rps_client::describe::printable;
use rps_simulator::league::PlayerRating;
use rps_simulator::league::wording::{
    ONE_MATCH_CAVEAT, RATING_EXPLANATION, rating_with_interval, won_lost_drawn,
};

use super::{BotDetails, LeagueResults, SourceHash};
use crate::bots::record::{BotRecord, BotTime, MAX_PRINTED_BYTES};
use crate::render::tables;

/// How many different failures are described.
const MAX_FAILURES_SHOWN: usize = 20;

impl LeagueResults {
    /// The page for the player with this rank.
    pub(crate) fn feedback(&self, rank: usize, rated: &PlayerRating) -> String {
        let mut lines = self.describe_place(rank, rated);
        lines.push(heading("Against each opponent"));
        lines.extend(self.opponents_table(rated));
        lines.push(heading("Forfeits"));
        lines.push(format!("It forfeited {} of {} matches.", rated.forfeits, rated.tally.games()));
        lines.extend(self.describe_forfeits(rated.player, MAX_FAILURES_SHOWN));
        if let Some(play) = &self.play {
            lines.extend(self.describe_program(&play.bots[rated.player]));
        }
        lines.iter().map(|line| printable(line) + "\n").collect()
    }

    fn describe_place(&self, rank: usize, rated: &PlayerRating) -> Vec<String> {
        let standings = &self.standings;
        let close_names = standings.names_close_to(rated);
        let certainty = if standings.matches_per_pair == 1 {
            ONE_MATCH_CAVEAT.to_owned()
        } else if close_names.is_empty() {
            "Its rating differs from every other by more than chance would explain.".to_owned()
        } else {
            format!("It is too close to rank against: {}.", close_names.join(", "))
        };
        vec![
            format!("{}\n", standings.name(rated)),
            format!("Rank {rank} of {}", standings.names.len()),
            format!("Rating {}", rating_with_interval(rated)),
            format!("Won-lost-drawn {}", won_lost_drawn(rated.tally)),
            self.identity(),
            format!("\n{RATING_EXPLANATION}"),
            certainty,
        ]
    }

    fn opponents_table(&self, rated: &PlayerRating) -> Vec<String> {
        let opponents = self.standings.ranked().filter(|(_, other)| other.player != rated.player);
        let rows = opponents.map(|(rank, other)| {
            let meeting = &rated.against[other.player];
            vec![
                rank.to_string(),
                self.standings.name(other).to_owned(),
                format!("{:+.3}", meeting.margin()),
                won_lost_drawn(meeting.tally),
            ]
        });
        tables::table(&["#", "Opponent", "Margin", "Won-lost-drawn"], rows, "")
    }

    fn describe_program(&self, bot: &BotDetails) -> Vec<String> {
        if !bot.is_program {
            return vec!["\nIt is a built-in strategy.".to_owned()];
        }
        let mut lines = Vec::new();
        if !bot.warnings.is_empty() {
            lines.push(heading("Warnings"));
            lines.extend(bot.warnings.iter().cloned());
        }
        lines.push(heading("Time"));
        lines.extend(describe_time(bot.record.time));
        lines.push(heading("SHA-256 of its source, before play"));
        lines.extend(describe_sources(&bot.sources));
        lines.push(heading("What it printed"));
        lines.extend(self.describe_prints(&bot.record));
        lines
    }

    fn describe_prints(&self, record: &BotRecord) -> Vec<String> {
        let total = record.printed_bytes;
        let mut lines = vec![match total {
            0 => "Nothing, apart from its moves.".to_owned(),
            _ if total <= MAX_PRINTED_BYTES as u64 => format!("All {total} bytes follow."),
            _ => format!("The first {MAX_PRINTED_BYTES} of {total} bytes follow."),
        }];
        for (game, prints) in &record.prints {
            lines
                .push(format!("\nGame {game}, against {}:", self.standings.names[prints.opponent]));
            // The mark keeps a print from passing for a line of the report.
            let text = String::from_utf8_lossy(&prints.bytes);
            lines.extend(text.lines().map(|line| format!("| {line}")));
        }
        lines
    }
}

fn heading(title: &str) -> String {
    format!("\n{title}\n{}", "-".repeat(title.len()))
}

fn describe_time(time: BotTime) -> Vec<String> {
    let milliseconds = |duration: Duration| format!("{:.1} ms", duration.as_secs_f64() * 1e3);
    let total = format!("{:.3} s, for {} moves", time.total.as_secs_f64(), time.answers);
    tables::facts([
        ("In all", total),
        ("Slowest start, with its first move", milliseconds(time.slowest_start)),
        ("Slowest other move", milliseconds(time.slowest_move)),
    ])
}

/// Lines as `sha256sum` prints them, with paths from the deepest folder that holds all the files.
fn describe_sources(sources: &[SourceHash]) -> Vec<String> {
    let Some(first) = sources.first() else { return vec!["Its command names no file.".to_owned()] };
    let holds_all = |folder: &&Path| sources.iter().all(|source| source.path.starts_with(folder));
    let folder = first.path.ancestors().skip(1).find(holds_all).unwrap_or(Path::new(""));
    let describe = |source: &SourceHash| {
        let path = source.path.strip_prefix(folder).unwrap_or(&source.path);
        format!("{}  {}", source.sha256, path.display())
    };
    sources.iter().map(describe).collect()
}
