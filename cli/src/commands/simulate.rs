//! `simulate`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use rps_client::reports::Gain;
use rps_client::{Code, Error, ErrorKind, describe};
use rps_contract::Amount;
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::tournament::{Standing, Tournament, TournamentError, TournamentOptions};
use rps_simulator::{Strategy, values};
use serde_json::{Value, json};

use crate::Result;
use crate::args::TermsArgs;
use crate::render::plot;
use crate::render::present;
use crate::session::Session;
use crate::session::log_files;
use crate::system::files;
use crate::terminal::output::{self, Report};

#[derive(Args)]
pub(crate) struct Simulate {
    /// How many games
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    games: u64,
    /// How many players [default: two for each strategy]
    #[arg(long, value_name = "N", value_parser = values::number::<usize>)]
    players: Option<usize>,
    /// The same seed gives the same bytes
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::number::<u64>)]
    seed: u64,
    /// Any of random, constant, frequency, markov, iocaine, never-commits, withholds, copies [default: all but iocaine]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<Strategy>,
    /// Write the log
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    out: Option<PathBuf>,
    /// Draw each strategy's net result over time
    #[arg(long, value_name = "SVG", value_parser = crate::args::path())]
    plot: Option<PathBuf>,
    /// The bet of every game; here the bond is a quarter of it unless given
    #[arg(long, value_name = "AMOUNT", default_value = "1RPS", value_parser = values::amount)]
    bet: Amount,
    #[command(flatten)]
    terms: TermsArgs,
}

fn unplayable(error: TournamentError) -> Error {
    match error {
        TournamentError::Ledger(why) => Error::from(why).with_kind(ErrorKind::Usage),
        other => Error::new(Code::BadUsage, other),
    }
}

impl Simulate {
    pub(super) fn run(self, _: &Session) -> Result {
        let (mut options, mut stated) = (TournamentOptions::new(self.games), self.terms.stated());
        stated.bond.get_or_insert(Amount(self.bet.0 / 4));
        (options.players, options.seed, options.terms) =
            (self.players, self.seed, stated.with_bet(self.bet));
        if !self.strategies.is_empty() {
            options.strategies.clone_from(&self.strategies);
        }
        let mut tournament = Tournament::new(&options).map_err(unplayable)?;
        let transactions = match &self.out {
            Some(path) => {
                log_files::write(path, |out, format| self.play(&mut tournament, out, format))?
            }
            None => self.play(&mut tournament, &mut io::sink(), Format::Binary)?,
        };
        let (head, standings) = (tournament.head(), tournament.standings());
        if let Some(path) = &self.plot {
            files::write(path, |out| Ok(out.write_all(drawn(standings)?.as_bytes())?))?;
        }

        let json = json!({
            "games": self.games, "seed": self.seed, "transactions": transactions, "height": head.height,
            "head": head.hash, "state_hash": head.state_hash, "strategies": results(standings),
        });
        let counts = [(self.games, "game"), (transactions, "transaction"), (head.height, "block")]
            .map(|(n, noun)| present::count(n, noun));
        Ok(Report::new(json)
            .line(format!("Played {}, as {} in {}.", counts[0], counts[1], counts[2]))
            .line(format!(
                "Head {}\n\nGames won-lost-drawn by each row against each column:\n",
                head.hash
            ))
            .lines(cross_table(standings))
            .lines(stalling(standings, options.terms.bond)))
    }

    /// Plays to the end, and returns how many transactions that took.
    fn play(
        &self,
        tournament: &mut Tournament,
        out: &mut dyn Write,
        format: Format,
    ) -> Result<u64> {
        let (bar, mut transactions) = (output::progress("playing", Some(self.games)), 0);
        let mut log = LogWriter::new(out, format, tournament.genesis())?;
        loop {
            let blocks = tournament.next_blocks().map_err(unplayable)?;
            if blocks.is_empty() {
                return Ok(log.finish().map(|()| transactions)?);
            }
            for block in &blocks {
                transactions += block.transactions.len() as u64;
                log.block(block)?;
            }
            bar.set_position(tournament.games_finished());
        }
    }
}

fn results(standings: &[Standing]) -> Vec<Value> {
    let result = |row: &Standing| {
        let against = standings
            .iter()
            .zip(&row.against)
            .map(|(other, tally)| (other.strategy.to_string(), json!(tally)));
        json!({
            "strategy": row.strategy, "net": Gain(row.net), "against": against.collect::<serde_json::Map<_, _>>(),
            "net_without_bond": Gain(row.net - row.bonds), "stalled_games": row.stalled_games, "stalled_ms": row.stalled_ms,
        })
    };
    standings.iter().map(result).collect()
}

fn cross_table(standings: &[Standing]) -> Vec<String> {
    let names: Vec<String> = standings.iter().map(|row| row.strategy.to_string()).collect();
    let header: Vec<&str> =
        [""].into_iter().chain(names.iter().map(String::as_str)).chain(["Net"]).collect();
    let rows = standings.iter().map(|row| {
        let cells = row
            .against
            .iter()
            .map(|tally| format!("{}-{}-{}", tally.wins, tally.losses, tally.draws));
        [row.strategy.to_string()]
            .into_iter()
            .chain(cells)
            .chain([Gain(row.net).to_string()])
            .collect()
    });
    present::table(&header, rows, "")
}

/// What going silent costs those who play fair, and what the bond does about it.
fn stalling(standings: &[Standing], bond: Amount) -> Vec<String> {
    let stalls = standings.iter().filter(|row| row.stalled_games > 0).map(|row| {
        let [in_all, each] = [row.stalled_ms, row.stalled_ms / row.stalled_games]
            .map(|ms| describe::duration(ms / 1_000 * 1_000));
        let games = present::count(row.stalled_games, "game");
        format!("{} went silent on fair players in {games}, and locked their stakes for {in_all}: {each} a game.", row.strategy)
    });
    let stalls = Vec::from_iter(stalls);
    if stalls.is_empty() {
        return stalls;
    }
    let mut lines = [vec![String::new()], stalls].concat();
    if bond == Amount::ZERO {
        lines.push("With no bond, silence costs no more than losing, and the wait goes unpaid: try --bond.".into());
        return lines;
    }
    lines.push(format!("\nWhoever goes silent pays the bond of {bond} to whoever waits:\n"));
    let rows = standings.iter().map(|row| {
        let gains = [row.net - row.bonds, row.bonds, row.net].map(|gain| Gain(gain).to_string());
        [&[row.strategy.to_string()][..], &gains].concat()
    });
    [lines, present::table(&["", "With no bond", "Bonds", "Net"], rows, "")].concat()
}

fn drawn(standings: &[Standing]) -> Result<String> {
    let line = |row: &Standing| {
        let points = row.history.iter().map(|&(time_ms, net)| (time_ms as f64 / 60_000.0, net));
        (row.strategy.to_string(), points.collect())
    };
    let series: Vec<plot::Series> = standings.iter().map(line).collect();
    plot::amounts(
        &series,
        "change in each strategy's balances, by minutes of ledger time",
        (900, 520),
    )
}
