//! `simulate`: a tournament of the built-in strategies and cheats.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Arg, Args};
use rps_client::reports::Gain;
use rps_client::{Code, Error, ErrorKind};
use rps_contract::{Amount, format_whole_seconds};
use rps_simulator::league::wording::won_lost_drawn;
use rps_simulator::log::{Format, LogWriter};
use rps_simulator::tournament::{StrategyStanding, Tournament, TournamentError, TournamentOptions};
use rps_simulator::{Strategy, values};
use serde_json::{Map, Value, json};

use crate::Result;
use crate::args::{TermsArgs, replace_default_in_help};
use crate::render::counts::count;
use crate::render::plot::{self, PlotFile, Series};
use crate::render::tables;
use crate::session::{Session, log_files};
use crate::terminal::progress::progress_bar;
use crate::terminal::report::Report;

const MS_PER_MINUTE: f64 = 60_000.0;

#[derive(Args)]
pub(crate) struct SimulateArgs {
    /// How many games
    #[arg(long, value_name = "N", value_parser = values::number::<u64>)]
    games: u64,
    /// How many players [default: two for each strategy]
    #[arg(long, value_name = "N", value_parser = values::number::<usize>)]
    players: Option<usize>,
    /// The random seed. The same seed gives the same log
    #[arg(long, value_name = "N", default_value = "0", value_parser = values::number::<u64>)]
    seed: u64,
    /// Any of random, constant, frequency, markov, iocaine, never-commits, withholds, copies
    /// [default: all but iocaine]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    strategies: Vec<Strategy>,
    /// Write every game to this log file
    #[arg(long, value_name = "LOG", value_parser = crate::args::path())]
    out: Option<PathBuf>,
    /// Draw each strategy's net result over time into this SVG file
    #[arg(long, value_name = "SVG", value_parser = crate::args::path())]
    plot: Option<PathBuf>,
    /// The bet of every game
    #[arg(long, value_name = "AMOUNT", default_value = "1RPS", value_parser = values::amount)]
    bet: Amount,
    #[command(flatten)]
    terms: TermsArgs,
}

/// Corrects the help of the two terms whose defaults differ in a simulation.
pub(super) fn with_own_default(term: Arg) -> Arg {
    match term.get_id().as_str() {
        "bond" => replace_default_in_help(term, Some("a quarter of the bet")),
        "join_timeout" => replace_default_in_help(term, Some("none")),
        _ => term,
    }
}

impl SimulateArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.output.hint_if_base_units(self.bet);
        let options = self.tournament_options();
        let mut tournament = Tournament::new(&options).map_err(usage_error)?;
        let plot_file = match &self.plot {
            Some(path) => Some(PlotFile::check(session, path, self.out.as_deref())?),
            None => None,
        };
        let chain_id = tournament.head().chain_id;
        let transactions = match &self.out {
            Some(path) => log_files::write(session, path, chain_id, |file, format| {
                self.play(&mut tournament, file, format)
            })?,
            None => self.play(&mut tournament, &mut io::sink(), Format::Binary)?,
        };
        let head = tournament.head();
        let standings = tournament.standings();
        // The standings are shown even if the plot cannot be written.
        let plotted = plot_file.map(|file| file.write(&plot_balances(standings)?)).transpose();

        let strategies: Vec<Value> =
            standings.iter().map(|standing| standing_json(standing, standings)).collect();
        let json = json!({
            "games": self.games,
            "seed": self.seed,
            "transactions": transactions,
            "height": head.height,
            "head": head.hash,
            "state_hash": head.state_hash,
            "strategies": strategies,
        });
        Ok(Report::new(json)
            .line(format!(
                "Played {}, as {} in {}.",
                count(self.games, "game"),
                count(transactions, "transaction"),
                count(head.height, "block")
            ))
            .line(format!("Head {}", head.hash))
            .line("\nGames won-lost-drawn by each row against each column:\n")
            .lines(cross_table(standings))
            .lines(stalling_section(standings, options.terms.bond))
            .with_failure(plotted.err()))
    }

    fn tournament_options(&self) -> TournamentOptions {
        let mut stated = self.terms.stated();
        stated.bond.get_or_insert(Amount(self.bet.0 / 4));
        let mut options = TournamentOptions {
            players: self.players,
            seed: self.seed,
            terms: stated.with_bet(self.bet),
            ..TournamentOptions::new(self.games)
        };
        if !self.strategies.is_empty() {
            options.strategies.clone_from(&self.strategies);
        }
        options
    }

    /// Plays to the end while writing the log, and returns how many transactions that took.
    fn play(
        &self,
        tournament: &mut Tournament,
        writer: &mut dyn Write,
        format: Format,
    ) -> Result<u64> {
        let bar = progress_bar("playing", Some(self.games));
        let mut log = LogWriter::new(writer, format, tournament.genesis())?;
        let mut transactions = 0;
        loop {
            let blocks = tournament.next_blocks().map_err(usage_error)?;
            if blocks.is_empty() {
                break;
            }
            for block in &blocks {
                transactions += block.transactions.len() as u64;
                log.block(block)?;
            }
            bar.set_position(tournament.games_finished());
        }
        log.finish()?;
        Ok(transactions)
    }
}

/// A tournament that cannot be played is bad usage, even if it is the ledger that refuses.
fn usage_error(error: TournamentError) -> Error {
    match error {
        TournamentError::Ledger(error) => Error::from(error).with_kind(ErrorKind::Usage),
        other => Error::new(Code::BadUsage, other),
    }
}

fn net_without_bond(standing: &StrategyStanding) -> Gain {
    Gain(standing.net - standing.bonds)
}

fn standing_json(standing: &StrategyStanding, opponents: &[StrategyStanding]) -> Value {
    let mut against = Map::new();
    for (opponent, tally) in opponents.iter().zip(&standing.against) {
        against.insert(opponent.strategy.to_string(), json!(tally));
    }
    json!({
        "strategy": standing.strategy,
        "net": Gain(standing.net),
        "against": against,
        "net_without_bond": net_without_bond(standing),
        "stalled_games": standing.stalled_games,
        "stalled_ms": standing.stalled_ms,
    })
}

fn cross_table(standings: &[StrategyStanding]) -> Vec<String> {
    let names: Vec<String> =
        standings.iter().map(|standing| standing.strategy.to_string()).collect();
    let mut header = vec![""];
    header.extend(names.iter().map(String::as_str));
    header.push("Net");
    tables::table(&header, standings.iter().map(cross_table_row), "")
}

fn cross_table_row(standing: &StrategyStanding) -> Vec<String> {
    let mut row = vec![standing.strategy.to_string()];
    for tally in &standing.against {
        row.push(won_lost_drawn(*tally));
    }
    row.push(Gain(standing.net).to_string());
    row
}

/// What going silent costs those who play fair, and what the bond does about it. Empty if nobody
/// went silent.
fn stalling_section(standings: &[StrategyStanding], bond: Amount) -> Vec<String> {
    let sentences: Vec<String> = standings.iter().filter_map(stalling_sentence).collect();
    if sentences.is_empty() {
        return Vec::new();
    }
    let mut lines = vec![String::new()];
    lines.extend(sentences);
    if bond == Amount::ZERO {
        let advice = "With no bond, silence costs no more than losing, and the wait goes unpaid: try --bond.";
        lines.push(advice.into());
    } else {
        lines.push(format!("\nWhoever goes silent pays the bond of {bond} to whoever waits:\n"));
        let header = ["", "With no bond", "Bonds", "Net"];
        lines.extend(tables::table(&header, standings.iter().map(bond_row), ""));
    }
    lines
}

fn stalling_sentence(standing: &StrategyStanding) -> Option<String> {
    if standing.stalled_games == 0 {
        return None;
    }
    Some(format!(
        "{} went silent on fair players in {}, and locked their stakes for {}: {} a game.",
        standing.strategy,
        count(standing.stalled_games, "game"),
        format_whole_seconds(standing.stalled_ms),
        format_whole_seconds(standing.stalled_ms / standing.stalled_games)
    ))
}

fn bond_row(standing: &StrategyStanding) -> Vec<String> {
    vec![
        standing.strategy.to_string(),
        net_without_bond(standing).to_string(),
        Gain(standing.bonds).to_string(),
        Gain(standing.net).to_string(),
    ]
}

fn plot_balances(standings: &[StrategyStanding]) -> Result<String> {
    let series: Vec<Series> = standings.iter().map(balance_series).collect();
    plot::line_chart(&series, "change in each strategy's balances, by minutes of ledger time")
}

fn balance_series(standing: &StrategyStanding) -> Series {
    let points =
        standing.history.iter().map(|&(time_ms, net)| (time_ms as f64 / MS_PER_MINUTE, net));
    Series { name: standing.strategy.to_string(), points: points.collect() }
}
