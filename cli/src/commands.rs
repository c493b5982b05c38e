//! Every command: its arguments, one call, and a result.
//!
//! This file lists the commands and runs the chosen one. `access.rs` says which global options each
//! takes, and `help.rs` tailors the help and usage errors to that. Every other file holds one
//! command or a few related ones, which its first line names.

mod access;
mod backup;
mod bot;
mod check;
mod demo;
mod devnet;
mod evidence;
mod fuzz;
mod help;
mod key;
mod league;
mod ledger;
mod lists;
mod logs;
mod money;
mod moves;
mod node;
mod offers;
mod play;
mod room;
mod scenarios;
mod show;
mod simulate;
#[cfg(test)]
mod tests;
mod tx;
mod ui;
mod view;
mod watch;

use std::ffi::OsString;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use rps_node::IndexScope;
use strum::{EnumDiscriminants, EnumString};

use crate::Result;
use crate::args::GlobalArgs;
use crate::session::Session;
use crate::terminal::report::Report;
use access::Access;

const FIRST_GAME: &str = "\
A first game:
  rps init alice bob
  rps create 0.1RPS --as alice
  rps join 1 --as bob
  rps commit 1 rock --as alice
  rps commit 1 scissors --as bob
  rps reveal 1 --as alice
  rps reveal 1 --as bob

Or watch one with `rps demo`, or play the computer with `rps play`.";

/// Rock-paper-scissors for a stake, as a smart contract that anyone can play, replay and try to
/// break
#[derive(Parser)]
#[command(name = "rps", version, after_help = FIRST_GAME)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) globals: GlobalArgs,
}

#[derive(Subcommand, EnumDiscriminants)]
#[strum_discriminants(name(CommandName), derive(EnumString), strum(serialize_all = "kebab-case"))]
pub(crate) enum Command {
    /// Watch example games: a win, a draw, timeouts and two cheats
    #[command(after_help = "Example:\n  rps demo")]
    Demo,
    /// Play the computer or a friend in the terminal
    #[command(
        after_help = "A drawn round is played again, unless you give --rounds.\n\nExamples:\n  rps play\n  rps play --bet 1RPS --best-of 3 --node http://127.0.0.1:7070\n  rps play 7 --node http://127.0.0.1:7070"
    )]
    Play(play::PlayArgs),
    /// Play in a browser, and invite friends with a link
    #[command(
        after_help = "Examples:\n  rps ui\n  rps ui --guests 0.0.0.0:7171\n  rps ui --log game.jsonl"
    )]
    Ui(ui::UiArgs),
    /// Create a ledger, and a key with 100 RPS for each name
    #[command(after_help = "Example:\n  rps init alice bob")]
    Init(ledger::InitArgs),
    /// Create, encrypt, import, export, list and remove keys
    #[command(subcommand, after_help = "Example:\n  rps key new carol")]
    Key(key::KeyCommand),
    /// Get play money from the faucet
    #[command(after_help = "Example:\n  rps fund carol 50RPS")]
    Fund(money::FundArgs),
    /// Pay another account
    #[command(after_help = "Example:\n  rps transfer bob 1.5RPS --as alice")]
    Transfer(money::TransferArgs),
    /// Show an account's balance
    #[command(after_help = "Example:\n  rps balance alice")]
    Balance(money::BalanceArgs),
    /// Offer a game, and put your stake in escrow
    #[command(
        alias = "create_game",
        after_help = "Example:\n  rps create 0.1RPS --best-of 3 --as alice"
    )]
    Create(offers::CreateArgs),
    /// Join a game that someone has offered
    #[command(alias = "join_game", after_help = "Example:\n  rps join 1 --max-stake 1RPS --as bob")]
    Join(offers::JoinArgs),
    /// Publish a hash that fixes your move without showing it
    #[command(alias = "commit_move", after_help = "Example:\n  rps commit 1 rock --as alice")]
    Commit(moves::CommitArgs),
    /// Publish your move and salt, once both players have committed
    #[command(alias = "reveal_move", after_help = "Example:\n  rps reveal 1 --as alice")]
    Reveal(moves::RevealArgs),
    /// End a game whose deadline has passed, and pay out its stakes
    #[command(alias = "claim_timeout", after_help = "Example:\n  rps claim 1 --as alice")]
    Claim(offers::ClaimArgs),
    /// Withdraw an offer that nobody has joined
    #[command(alias = "cancel_game", after_help = "Example:\n  rps cancel 1 --as alice")]
    Cancel(offers::CancelArgs),
    /// Hash a move and a salt, to make a commitment by hand
    #[command(after_help = "Example:\n  rps hash rock")]
    Hash(moves::HashArgs),
    /// Manage and enter rooms, which pair players on fixed terms
    #[command(
        subcommand,
        after_help = "Example:\n  rps room create \"Friday night\" 1RPS --as carol"
    )]
    Room(room::RoomCommand),
    /// Move the ledger's clock
    #[command(subcommand, after_help = "Example:\n  rps time advance 5m1s")]
    Time(ledger::TimeCommand),
    /// Let a built-in strategy or your own program play for you
    #[command(
        after_help = "Examples:\n  rps bot --max-stake 1RPS --strategy markov --as bob\n  rps bot --room 1 --max-stake 1RPS --as bob -- python3 bot.py"
    )]
    Bot(bot::BotArgs),
    /// Show a game's state, terms, commitments and moves
    #[command(after_help = "Examples:\n  rps show 1\n  rps show 7 --log season.log")]
    Show(show::ShowArgs),
    /// Call one of the contract's read-only functions
    #[command(after_help = "Example:\n  rps view get_game_state 1")]
    View(view::ViewArgs),
    /// Show the ledger's latest block, clock and totals
    #[command(after_help = "Example:\n  rps status")]
    Status,
    /// Show a block and its transactions
    #[command(after_help = "Example:\n  rps block 1")]
    Block(show::BlockArgs),
    /// List games, the newest first
    #[command(
        after_help = "Examples:\n  rps games --phase waiting\n  rps games --outcome forfeit --all --csv --log season.log"
    )]
    Games(lists::GamesArgs),
    /// List an account's transactions and payments
    #[command(after_help = "Example:\n  rps history alice --limit 5")]
    History(lists::HistoryArgs),
    /// Rank players by their net winnings
    #[command(after_help = "Example:\n  rps leaderboard --limit 10")]
    Leaderboard(lists::LeaderboardArgs),
    /// Follow events as they happen
    #[command(after_help = "Example:\n  rps watch --game 1")]
    Watch(watch::WatchArgs),
    /// Sign, decode, submit and look up transactions
    #[command(
        subcommand,
        after_help = "Example:\n  rps tx submit $(rps transfer bob 1RPS --as alice --sign-only)"
    )]
    Tx(tx::TxCommand),
    /// Write the whole ledger to a log file
    #[command(after_help = "Example:\n  rps export game.jsonl")]
    Export(logs::ExportArgs),
    /// Verify a log or a ledger by running every block again
    #[command(after_help = "Example:\n  rps replay game.jsonl")]
    Replay(logs::ReplayArgs),
    /// Create a ledger from a log file
    #[command(after_help = "Example:\n  rps import game.jsonl --home restored")]
    Import(ledger::ImportArgs),
    /// Find the first difference between two logs
    #[command(after_help = "Example:\n  rps diff mine.log theirs.jsonl")]
    Diff(logs::DiffArgs),
    /// Check that a node has not rewritten its history
    #[command(subcommand, after_help = "Example:\n  rps evidence list")]
    Evidence(evidence::EvidenceCommand),
    /// Run scenario files: scripted games with expected results
    #[command(after_help = "Example:\n  rps run win.rps --out win.jsonl")]
    Run(scenarios::RunArgs),
    /// Rank bots, such as Python scripts and Kaggle agents
    #[command(
        after_help = "Examples:\n  rps league iocaine markov frequency random\n  rps league my_bot.py kaggle_agent.py iocaine\n  rps league class/ iocaine --out class.log --reports feedback\n  rps league --log class.log --csv\n  rps league old=\"node v1.js\" new=\"node v2.js\""
    )]
    League(league::LeagueArgs),
    /// Play many games between built-in strategies and cheats
    #[command(
        after_help = "Example:\n  rps simulate --games 1000 --plot balances.svg",
        mut_args = simulate::with_own_default
    )]
    Simulate(simulate::SimulateArgs),
    /// Search for faults in this contract, or in your own
    #[command(
        after_help = "Examples:\n  rps fuzz Game.sol --out findings\n  rps fuzz Game.sol --replay findings\n  rps fuzz -- python3 adapter.py\n  rps fuzz --cases 500 --seed 1\n  rps fuzz --cases 100 --traces traces --move-game"
    )]
    Fuzz(fuzz::FuzzArgs),
    /// Model-check the contract on every state of a short game
    #[command(after_help = "Example:\n  rps check")]
    Check(check::CheckArgs),
    /// Serve the local ledger over HTTP
    #[command(after_help = "Example:\n  rps node --listen 127.0.0.1:7070")]
    Node(node::NodeArgs),
    /// Copy the ledger and keys, even while a node is running
    #[command(after_help = "Example:\n  rps backup backups/monday")]
    Backup(backup::BackupArgs),
    /// Run a network of CometBFT validators on this machine
    #[command(after_help = "Example:\n  rps devnet net --validators 4")]
    Devnet(devnet::DevnetArgs),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  rps completions bash > rps.bash")]
    Completions {
        /// Which shell
        shell: clap_complete::Shell,
    },
}

impl Cli {
    /// Parses a command line, and finds what its command may do. A request for help is an error.
    pub(crate) fn parse_with_access(
        arguments: &[OsString],
    ) -> std::result::Result<(Self, Access), clap::Error> {
        let matches = Self::command()
            .try_get_matches_from(arguments)
            .map_err(|error| help::improve_error(Self::command(), arguments, error))?;
        let cli = Self::from_arg_matches(&matches)?;
        let nested_name = matches.subcommand().and_then(|(_, nested)| nested.subcommand_name());
        let access = Access::of(CommandName::from(&cli.command), nested_name);
        Ok((cli, access))
    }
}

impl Command {
    /// Runs the command, unless a global option was given that it cannot honour.
    pub(crate) fn run(self, access: Access, session: &Session) -> Result {
        access.check(&session.options)?;
        if access == Access::SendsOne {
            session.limit_index(IndexScope { all_games: true, ..IndexScope::default() });
        }
        match self {
            Self::Demo => demo::run(),
            Self::Play(args) => args.run(session),
            Self::Ui(args) => args.run(session),
            Self::Init(args) => args.run(session),
            Self::Key(command) => command.run(session),
            Self::Fund(args) => args.run(session),
            Self::Transfer(args) => args.run(session),
            Self::Balance(args) => args.run(session),
            Self::Create(args) => args.run(session),
            Self::Join(args) => args.run(session),
            Self::Commit(args) => args.run(session),
            Self::Reveal(args) => args.run(session),
            Self::Claim(args) => args.run(session),
            Self::Cancel(args) => args.run(session),
            Self::Hash(args) => args.run(),
            Self::Room(command) => command.run(session),
            Self::Time(command) => command.run(session),
            Self::Bot(args) => args.run(session),
            Self::Show(args) => args.run(session),
            Self::View(args) => args.run(session),
            Self::Status => show::status(session),
            Self::Block(args) => args.run(session),
            Self::Games(args) => args.run(session),
            Self::History(args) => args.run(session),
            Self::Leaderboard(args) => args.run(session),
            Self::Watch(args) => args.run(session),
            Self::Tx(command) => command.run(session),
            Self::Export(args) => args.run(session),
            Self::Replay(args) => args.run(session),
            Self::Import(args) => args.run(session),
            Self::Diff(args) => args.run(),
            Self::Evidence(command) => command.run(session),
            Self::Run(args) => args.run(session),
            Self::League(args) => args.run(session),
            Self::Simulate(args) => args.run(session),
            Self::Fuzz(args) => args.run(session),
            Self::Check(args) => args.run(session),
            Self::Node(args) => args.run(session),
            Self::Backup(args) => args.run(session),
            Self::Devnet(args) => args.run(session),
            Self::Completions { shell } => Ok(completions(shell)),
        }
    }
}

fn completions(shell: clap_complete::Shell) -> Report {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "rps", &mut script);
    let script = String::from_utf8_lossy(&script);
    Report::new(serde_json::json!({ "script": script })).line(script.trim_end())
}
