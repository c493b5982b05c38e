//! `node`: serving a ledger over HTTP.

use std::env;
use std::net::IpAddr;
use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::Amount;
use rps_node::{Limits, Node, Rate};
use rps_simulator::values;
use serde_json::json;
use tracing_subscriber::filter::LevelFilter;

use crate::Result;
use crate::session::Session;
use crate::system::network::WebAddress;
use crate::system::network::listen;
use crate::system::signals;
use crate::terminal::logging::start_logging;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct NodeArgs {
    /// The address to listen on. Use 0.0.0.0:7070 for other machines. Port 0 picks a free port
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7070")]
    listen: String,
    /// Run as the ABCI application of the CometBFT validator in this folder
    #[arg(long, value_name = "DIR", value_parser = crate::args::path())]
    validator: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitArgs,
}

impl NodeArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if !session.options.node.is_empty() {
            let message = "--node is for clients: a node takes its address from --listen";
            return Err(Error::new(Code::BadUsage, message));
        }
        let limits = self.limits.into_limits(session)?;
        let listener = listen(&self.listen, "--listen")?;
        let stop_flag = signals::stop_gracefully()?;
        let url = format!("http://{}", listener.local_addr()?);
        start_logging(LevelFilter::INFO);
        let node = match &self.validator {
            Some(dir) => Node::validator(&enter_validator_folder(dir)?, listener)?,
            None => Node::alone(&session.home, listener)?,
        };
        let hint = format!(
            "Players run `rps play --node {url}`, and a browser there shows the games. Ctrl-C stops."
        );
        session.output.print_report(&Report::new(json!({ "url": url })).line(&url).hint(hint))?;
        node.with_limits(limits).run(stop_flag)?;
        Ok(Report::default())
    }
}

/// Makes `dir` the working directory, where the paths of its sockets are short enough whatever its
/// own is. Returns its whole path.
fn enter_validator_folder(dir: &Path) -> Result<PathBuf> {
    env::set_current_dir(dir).and_then(|()| env::current_dir()).map_err(|error| {
        let message =
            format!("{}: {error}; `rps devnet` makes a validator's folder", dir.display());
        Error::new(Code::BadValidator, message)
    })
}

#[derive(Args)]
#[command(
    next_help_heading = "Limits (a RATE of 300/5m allows a burst of 300, and refills in 5 minutes)"
)]
struct LimitArgs {
    /// The most that the faucet gives in one call
    #[arg(long, value_name = "AMOUNT", default_value = "100RPS", value_parser = values::amount)]
    faucet_amount: Amount,
    /// Faucet calls from one network address
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().faucet_rate)]
    faucet_rate: Rate,
    /// Turn the faucet off
    #[arg(long, conflicts_with_all = ["faucet_amount", "faucet_rate"])]
    no_faucet: bool,
    /// New rooms of one key
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().rooms_per_key)]
    rooms_per_key: Rate,
    /// New rooms from one network address
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().rooms_per_caller)]
    rooms_per_caller: Rate,
    /// Other transactions of one key, apart from commits, reveals, claims and cancels
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().transactions_per_key)]
    transactions_per_key: Rate,
    /// The same from one network address
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().transactions_per_caller)]
    transactions_per_caller: Rate,
    /// Take the caller's address from this proxy's X-Forwarded-For; may be repeated
    #[arg(long, value_name = "IP", value_delimiter = ',')]
    trusted_proxy: Vec<IpAddr>,
    /// Let only this site's pages call the node, and let them move a manual clock; may be repeated
    /// [default: any site, but not the clock]
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = parse_origin)]
    allow_origin: Vec<String>,
}

impl LimitArgs {
    fn into_limits(self, session: &Session) -> Result<Limits> {
        if self.faucet_amount == Amount::ZERO {
            let message = "a faucet cannot give 0: --no-faucet turns it off";
            return Err(Error::new(Code::BadUsage, message));
        }
        session.output.hint_if_base_units(self.faucet_amount);
        Ok(Limits {
            faucet_amount: if self.no_faucet { None } else { Some(self.faucet_amount) },
            faucet_rate: self.faucet_rate,
            rooms_per_key: self.rooms_per_key,
            rooms_per_caller: self.rooms_per_caller,
            transactions_per_key: self.transactions_per_key,
            transactions_per_caller: self.transactions_per_caller,
            trusted_proxies: self.trusted_proxy,
            allowed_origins: self.allow_origin,
        })
    }
}

/// Parses a URL with no path, or `*` for any site.
fn parse_origin(text: &str) -> std::result::Result<String, &'static str> {
    if text == "*" {
        return Ok(text.into());
    }
    match WebAddress::parse(text) {
        Some(address) if address.path.is_empty() => Ok(address.origin),
        _ => Err("write a scheme and a host, like https://example.org or http://localhost:5173"),
    }
}
