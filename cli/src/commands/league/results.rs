//! A league's result, for people and for scripts.

use rps_simulator::Head;
use rps_simulator::league::{Rated, key};
use serde_json::{Map, Value, json};

use super::LeagueOptions;
use super::entrant::Entrant;
use super::matches::Forfeit;
use crate::Result;
use crate::render::plot;
use crate::render::present;
use crate::terminal::output::{Output, Report};

/// With more players, the columns of the cross-table go by rank.
const MOST_NAMED_COLUMNS: usize = 8;
/// With more, no terminal is wide enough for it.
const MOST_COLUMNS: usize = 40;
/// Of each player's different faults, and of the games with each, people are shown so many.
const MOST_SHOWN: usize = 3;

pub(super) struct Results<'a> {
    pub(super) options: &'a LeagueOptions,
    pub(super) entrants: Vec<Entrant>,
    pub(super) head: Head,
    /// The best first.
    pub(super) standings: Vec<Rated>,
    pub(super) matches: u64,
    pub(super) transactions: u64,
    /// By player, and then by game.
    pub(super) forfeits: Vec<Forfeit>,
}

impl Results<'_> {
    pub(super) fn report(&self, output: Output) -> Report {
        if output.json {
            return Report::new(self.json());
        }
        let matches =
            format!("{} {}", self.matches, if self.matches == 1 { "match" } else { "matches" });
        let [rounds, transactions] =
            [(self.rounds_played(), "round"), (self.transactions, "signed transaction")]
                .map(|(count, noun)| present::count(count, noun));
        let proof = self.options.out.iter().map(|log| {
            let log = log.display().to_string();
            let log = shlex::try_quote(&log).unwrap_or_default();
            format!("\nAnyone can check it with `rps replay {log}`, and watch it with `rps ui --log {log}`.")
        });
        Report::default()
            .line(format!("Played {matches}: {rounds}, as {transactions}.\nHead {}\n", self.head.hash))
            .lines(self.ranking())
            .line("\nA rating is the margin for each round played against the field, with its 95% interval.")
            .line(self.verdict())
            .lines(self.cross_table())
            .lines(self.forfeits.chunk_by(|a, b| a.player == b.player).flat_map(|own| self.faults(own)))
            .hints(proof)
    }

    pub(super) fn drawn(&self) -> Result<String> {
        let row = |rated: &Rated| (self.name(rated.player), self.margins(rated).collect());
        plot::cross_table(&Vec::from_iter(self.standings.iter().map(row)))
    }

    fn name(&self, player: usize) -> &str {
        &self.entrants[player].name
    }

    fn rounds_played(&self) -> u64 {
        self.standings
            .iter()
            .flat_map(|rated| &rated.against)
            .map(|meeting| meeting.rounds)
            .sum::<u64>()
            / 2
    }

    fn margins(&self, rated: &Rated) -> impl Iterator<Item = f64> {
        self.standings.iter().map(|other| rated.against[other.player].margin())
    }

    /// The players that it cannot be told from, with their ranks.
    fn rivals(&self, rated: &Rated) -> impl Iterator<Item = (usize, &str)> {
        let close = (1..).zip(&self.standings).filter(|(_, other)| rated.is_close_to(other));
        close.map(|(rank, other)| (rank, self.name(other.player)))
    }

    fn ranking(&self) -> Vec<String> {
        let row = |(rank, rated): (usize, &Rated)| {
            let ranks = Vec::from_iter(self.rivals(rated).map(|(rank, _)| rank));
            let runs = ranks.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
                [first, .., last] => format!("#{first}-{last}"),
                _ => format!("#{}", run[0]),
            });
            vec![
                rank.to_string(),
                self.name(rated.player).into(),
                format!("{:+.3} ± {:.3}", rated.rating, rated.uncertainty),
                format!("{}-{}-{}", rated.tally.wins, rated.tally.losses, rated.tally.draws),
                Vec::from_iter(runs).join(", "),
            ]
        };
        let header = ["#", "Player", "Rating", "Won-lost-drawn", "Cannot be told from"];
        present::table(&header, (1..).zip(&self.standings).map(row), "")
    }

    fn verdict(&self) -> String {
        let Some(best) = self.standings.first() else { return String::new() };
        let (name, rivals) =
            (self.name(best.player), Vec::from_iter(self.rivals(best).map(|(_, name)| name)));
        match &rivals[..] {
            [] => format!("{name} is first, by more than chance would explain."),
            _ => format!(
                "{name} cannot be told from {}. More matches, with --repeat, narrow the intervals.",
                some_of(&rivals)
            ),
        }
    }

    fn cross_table(&self) -> Vec<String> {
        if self.standings.len() > MOST_COLUMNS {
            return vec![
                "\nThe cross-table is too wide to print: --plot draws it, and --json has it."
                    .into(),
            ];
        }
        let labels = (1..).zip(&self.standings).map(|(rank, rated)| match self.standings.len() {
            ..=MOST_NAMED_COLUMNS => self.name(rated.player).into(),
            _ => format!("#{rank}"),
        });
        let labels = Vec::from_iter(labels);
        let header = Vec::from_iter([""].into_iter().chain(labels.iter().map(String::as_str)));
        let row = |(place, rated): (usize, &Rated)| {
            let cell = |(column, margin): (usize, f64)| match column == place {
                true => "·".into(),
                false => format!("{:+}", (margin * 100.0).round() as i32),
            };
            [self.name(rated.player).into()]
                .into_iter()
                .chain(self.margins(rated).enumerate().map(cell))
                .collect()
        };
        let title = "\nMargin of each row over each column, in % of rounds played:\n".to_owned();
        [title]
            .into_iter()
            .chain(present::table(&header, self.standings.iter().enumerate().map(row), ""))
            .collect()
    }

    /// One player's forfeits, with those that failed in the same way told together.
    fn faults(&self, own: &[Forfeit]) -> Vec<String> {
        let (mut rest, mut lines) = (Vec::from_iter(own), Vec::new());
        for _ in 0..MOST_SHOWN {
            let Some(&first) = rest.first() else { break };
            let alike = rest.extract_if(.., |other| {
                (&other.message, &other.stderr) == (&first.message, &first.stderr)
            });
            let games = alike.map(|each| {
                format!(
                    "game {} against {} in round {}",
                    each.game,
                    self.name(each.opponent),
                    each.round
                )
            });
            let (name, games) = (self.name(first.player), some_of(&Vec::from_iter(games)));
            lines.push(format!("\n{name} {}\n  It forfeited {games}.", first.message));
            lines.extend(first.stderr.lines().map(|line| format!("  | {line}")));
        }
        let more = rest.first().map(|next| {
            format!(
                "\n{} forfeited {} more, which --json lists.",
                self.name(next.player),
                rest.len()
            )
        });
        lines.into_iter().chain(more).collect()
    }

    fn json(&self) -> Value {
        let standing = |(rank, rated): (usize, &Rated)| {
            let others = self.standings.iter().filter(|other| other.player != rated.player);
            let against = others.map(|other| {
                let (meeting, name) = (&rated.against[other.player], self.name(other.player));
                let tally = meeting.tally;
                let cell = json!({
                    "margin": meeting.margin(), "rounds": meeting.rounds,
                    "wins": tally.wins, "losses": tally.losses, "draws": tally.draws,
                });
                (name.to_owned(), cell)
            });
            let name = self.name(rated.player);
            json!({
                "rank": rank, "name": name, "address": key(name).address(),
                "rating": rated.rating, "uncertainty": rated.uncertainty,
                "wins": rated.tally.wins, "losses": rated.tally.losses, "draws": rated.tally.draws,
                "cannot_be_told_from": Vec::from_iter(self.rivals(rated).map(|(_, name)| name)),
                "against": Map::from_iter(against),
            })
        };
        let forfeit = |each: &Forfeit| {
            json!({
                "name": self.name(each.player), "opponent": self.name(each.opponent), "game": each.game,
                "round": each.round, "reason": each.reason, "message": each.message, "stderr": each.stderr,
            })
        };
        json!({
            "head": self.head.hash, "height": self.head.height, "seed": self.options.seed,
            "matches": self.matches, "rounds_played": self.rounds_played(), "transactions": self.transactions,
            "standings": Value::from_iter((1..).zip(&self.standings).map(standing)),
            "forfeits": Value::from_iter(self.forfeits.iter().map(forfeit)),
        })
    }
}

/// `a, b, c and 4 more`.
fn some_of(items: &[impl AsRef<str>]) -> String {
    let shown = Vec::from_iter(items.iter().take(MOST_SHOWN).map(AsRef::as_ref)).join(", ");
    match items.len().saturating_sub(MOST_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
