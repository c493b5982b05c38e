//! Ledgers, their servers, their errors, and words for people.

use std::fmt::{Debug, Display};
use std::io;
use std::io::Read;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rps_contract::{
    Action, Address, Amount, Event, ExecuteError, GameId, Hash, Move, PhaseName, Refusal, RoomId,
    SignedTransaction, Terms,
};
use rps_node::plot::Series;
use rps_node::reports::{
    AccountReport, Audit, BlockList, BlockReport, DryRun, EventList, GameList, GameReport,
    GameSummary, History, Leaderboard, RoomList, RoomReport, Status, TxReport,
};
use rps_node::words::Names;
use rps_node::{
    Clock, Error, GameFilter, Ledger, LocalLedger, Node, Page, Paging, Player, Problem,
    RemoteLedger, ValidatorSite, configure_validators, plot, words,
};
use rps_simulator::log::{Format, LogError, ReplayOptions};
use rps_simulator::{Key, Strategy};
use utoipa::{IntoParams, ToSchema};

use crate::Json;

const _: fn(Series) -> (String, Vec<(f64, i128)>) = |it| it;

const _: fn(&[Series], &str, (u32, u32)) -> Result<String, Error> = plot::amounts;

implements!(Names: Clone + Debug + Default + Send + Sync + FromIterator<(Address, String)>);
const _: for<'a> fn(&'a Names, &Address) -> Option<&'a str> = Names::name;
const _: fn(&Names, &Address) -> String = Names::of;
const _: fn(&Names, &Event) -> String = Names::tell;
const _: fn(&Names, &GameSummary) -> String = Names::standing;

const _: fn(&Terms) -> String = words::terms;

const _: fn(u64) -> String = words::duration;

implements!(Error: Clone + Eq + std::error::Error + Send + Sync + From<Refusal>);
implements!(Error: From<ExecuteError<Error>> + From<LogError> + From<io::Error>);
const _: fn(Problem) -> Error = Error::Refused;
const _: fn(Problem) -> Error = Error::Wrong;
const _: fn(Problem) -> Error = Error::Usage;
const _: fn(Problem) -> Error = Error::Unavailable;
const _: fn(Error) = |it| match it {
    Error::Refused(..) | Error::Wrong(..) | Error::Usage(..) | Error::Unavailable(..) => {}
};
const _: fn(&Error) -> &Problem = Error::problem;
const _: fn(&Error) -> &str = Error::code;
fn error_reworded<F: FnOnce(&str) -> String>() {
    let _: fn(Error, F) -> Error = Error::reworded;
}

implements!(Problem: Clone + Debug + Eq + Send + Sync + Json + ToSchema);
fields! { Problem {
    code: String,
    message: String,
    height: Option<u64>,
    transaction: Option<usize>,
} }
fn problem_new<D: Display>() {
    let _: fn(&str, D) -> Problem = Problem::new;
}

implements!(GameFilter: Copy + Debug + Default + Send + Sync + Json + IntoParams);
fields! { GameFilter {
    phase: Option<PhaseName>,
    player: Option<Address>,
    room: Option<RoomId>,
    live: bool,
} }
const _: fn(Address) -> GameFilter = GameFilter::live_games_of;
const _: fn(PhaseName) -> GameFilter = GameFilter::in_phase;

type AnyLedger = dyn Ledger;
implements!(AnyLedger: Ledger + Send + Sync);
const _: fn(&AnyLedger) -> Result<Status, Error> = AnyLedger::status;
const _: fn(&AnyLedger, u64) -> Result<Status, Error> = AnyLedger::status_after;
const _: fn(&AnyLedger, Address) -> Result<AccountReport, Error> = AnyLedger::account;
const _: fn(&AnyLedger, GameId) -> Result<GameSummary, Error> = AnyLedger::game_summary;
const _: fn(&AnyLedger, GameId) -> Result<GameReport, Error> = AnyLedger::game;
const _: fn(&AnyLedger, &GameFilter, Paging) -> Result<GameList, Error> = AnyLedger::games;
const _: fn(&AnyLedger, RoomId) -> Result<RoomReport, Error> = AnyLedger::room;
const _: fn(&AnyLedger, Paging) -> Result<RoomList, Error> = AnyLedger::rooms;
const _: fn(&AnyLedger, u64) -> Result<BlockReport, Error> = AnyLedger::block;
const _: fn(&AnyLedger, Hash) -> Result<BlockReport, Error> = AnyLedger::find_block;
const _: fn(&AnyLedger, Paging) -> Result<BlockList, Error> = AnyLedger::blocks;
const _: fn(&AnyLedger, Hash) -> Result<TxReport, Error> = AnyLedger::transaction;
const _: fn(&AnyLedger, Address, Paging) -> Result<History, Error> = AnyLedger::history;
const _: fn(&AnyLedger, Paging) -> Result<Leaderboard, Error> = AnyLedger::leaderboard;
const _: fn(&AnyLedger, u64) -> Result<EventList, Error> = AnyLedger::events;
const _: fn(&AnyLedger, Address, &Action) -> Result<DryRun, Error> = AnyLedger::dry_run;
const _: fn(&AnyLedger, &Key, Action) -> Result<TxReport, Error> = AnyLedger::send;
const _: fn(&AnyLedger, &SignedTransaction) -> Result<TxReport, Error> = AnyLedger::submit;
const _: fn(&AnyLedger, Address, Amount) -> Result<TxReport, Error> = AnyLedger::fund;
const _: fn(&AnyLedger, u64) -> Result<Status, Error> = AnyLedger::advance_time;
const _: fn(&AnyLedger, &mut dyn io::Write, Format) -> Result<Audit, Error> = AnyLedger::export;
const _: fn(&AnyLedger, ReplayOptions, &dyn Fn(u64)) -> Result<Audit, Error> = AnyLedger::audit;

implements!(Paging: Copy + Debug + Default + Send + Sync + Json + IntoParams);
fields! { Paging { cursor: Option<u64>, limit: Option<u32> } }
const _: fn(u32) -> Paging = Paging::first;

implements!(Clock: Copy + Debug + Display + Eq + Send + Sync + Json + ToSchema + FromStr);
implements!(Clock: for<'a> TryFrom<&'a str>);
const _: [Clock; 5] =
    [Clock::System, Clock::Manual, Clock::Served, Clock::Consensus, Clock::Stopped];

implements!(LocalLedger: Send + Sync + Ledger);
const _: Amount = LocalLedger::GRANT;
const _: fn(&Path) -> Result<(), Error> = LocalLedger::check_absent;
const _: fn(&Path) -> Result<LocalLedger, Error> = LocalLedger::open_or_create;
const _: fn(&Path, Clock, &[Address]) -> Result<LocalLedger, Error> = LocalLedger::create;
fn local_ledger_import<R: Read>() {
    let _: fn(&Path, R, Clock) -> Result<LocalLedger, Error> = LocalLedger::import;
}
fn local_ledger_from_log<R: Read>() {
    let _: fn(R, ReplayOptions) -> Result<LocalLedger, Error> = LocalLedger::from_log;
}
const _: fn(&Path) -> Result<LocalLedger, Error> = LocalLedger::open;
const _: fn(&LocalLedger) -> Result<Key, Error> = LocalLedger::faucet;

implements!(Page: Send + Sync);
const _: fn(TcpListener, Arc<dyn Ledger>, Names, Vec<Arc<dyn Player>>) -> Result<Page, Error> =
    Page::new;
const _: fn(&Page) -> &str = Page::url;
const _: fn(Page, &AtomicBool) -> Result<(), Error> = Page::run;

struct OwnPlayer;
impl Player for OwnPlayer {
    fn address(&self) -> Address {
        unimplemented!()
    }
    fn send(&self, _: Action) -> Result<TxReport, Error> {
        unimplemented!()
    }
    fn commit(&self, _: GameId, _: u16, _: Move) -> Result<TxReport, Error> {
        unimplemented!()
    }
    fn hidden_move(&self, _: &GameSummary) -> Option<Move> {
        unimplemented!()
    }
    fn practise(&self, _: Strategy, _: Terms) -> Result<GameId, Error> {
        unimplemented!()
    }
}
implements!(dyn Player: Player + Send + Sync);

implements!(RemoteLedger: Send + Sync + Ledger);
const _: fn(&str) -> Result<RemoteLedger, Error> = RemoteLedger::new;
fn remote_ledger_on_retry<F: Fn(&Error) + Send + Sync + 'static>() {
    let _: fn(RemoteLedger, F) -> RemoteLedger = RemoteLedger::on_retry;
}

implements!(ValidatorSite: Clone + Debug + Send + Sync);
fields! { ValidatorSite {
    dir: PathBuf,
    node_id: String,
    host: String,
    peer_port: u16,
    rpc_port: u16,
    abci_port: u16,
} }
const _: fn(PathBuf, String, String) -> ValidatorSite = ValidatorSite::new;

const _: fn(&[ValidatorSite]) -> Result<(), Error> = configure_validators;

implements!(Node: Send + Sync);
const _: fn(&Path, TcpListener) -> Result<Node, Error> = Node::alone;
const _: fn(&Path, TcpListener) -> Result<Node, Error> = Node::validator;
const _: fn(Node, &AtomicBool) -> Result<(), Error> = Node::run;
