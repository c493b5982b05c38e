//! `node`.

use std::io;
use std::net::{IpAddr, TcpListener};
use std::path::PathBuf;

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::Amount;
use rps_node::{Limits, Node, Rate};
use rps_simulator::values;
use serde_json::json;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::Result;
use crate::session::Session;
use crate::system::signals;
use crate::terminal::output::Report;

#[derive(Args)]
pub(crate) struct Serve {
    /// Where to listen; 0.0.0.0:7070 lets other machines in, and port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7070")]
    listen: String,
    /// Be the ABCI application of the CometBFT validator in this folder
    #[arg(long, value_name = "DIR", value_parser = crate::args::path())]
    validator: Option<PathBuf>,
    #[command(flatten)]
    limits: LimitOptions,
}

#[derive(Args)]
#[command(next_help_heading = "Limits (a RATE such as 300/5m is 300 at once, back over 5 minutes)")]
struct LimitOptions {
    /// The most that the faucet gives in one call
    #[arg(long, value_name = "AMOUNT", default_value = "100RPS", value_parser = values::amount)]
    faucet_amount: Amount,
    /// Faucet calls from one network address
    #[arg(long, value_name = "RATE", default_value_t = Limits::default().faucet_rate)]
    faucet_rate: Rate,
    /// Give no coins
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
    /// Let only this site's pages call the node, and let them move a manual clock; may be repeated [default: any site, but not the clock]
    #[arg(long, value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
}

/// An address as a browser names it: its origin, and its path without the last slash.
pub(super) fn web_address(text: &str) -> Option<(String, String)> {
    let uri: http::Uri = text.trim().parse().ok()?;
    let (scheme, authority) = (uri.scheme_str()?, uri.authority()?.as_str().to_lowercase());
    let usual_port =
        [("http", ":80"), ("https", ":443")].into_iter().find(|known| known.0 == scheme)?.1;
    let origin = format!("{scheme}://{}", authority.trim_end_matches(usual_port));
    (uri.query().is_none() && !origin.contains(['@', '*']))
        .then(|| (origin, uri.path().trim_end_matches('/').into()))
}

fn origin(text: &str) -> std::result::Result<String, &'static str> {
    let origin = web_address(text).filter(|(_, path)| path.is_empty()).map(|(origin, _)| origin);
    origin
        .or((text == "*").then(|| text.into()))
        .ok_or("write a scheme and a host, like https://example.org or http://localhost:5173")
}

impl LimitOptions {
    fn limits(self, session: &Session) -> Result<Limits> {
        if self.faucet_amount == Amount::ZERO {
            return Err(Error::new(
                Code::BadUsage,
                "a faucet cannot give 0: --no-faucet turns it off",
            ));
        }
        session.output.mind_the_units(self.faucet_amount);
        let mut limits = Limits::default();
        limits.faucet_amount = (!self.no_faucet).then_some(self.faucet_amount);
        limits.faucet_rate = self.faucet_rate;
        limits.rooms_per_key = self.rooms_per_key;
        limits.rooms_per_caller = self.rooms_per_caller;
        limits.transactions_per_key = self.transactions_per_key;
        limits.transactions_per_caller = self.transactions_per_caller;
        limits.trusted_proxies = self.trusted_proxy;
        limits.allowed_origins = self.allow_origin;
        Ok(limits)
    }
}

pub(super) fn listen(address: &str, flag: &str) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|why| match why.kind() {
        io::ErrorKind::InvalidInput => Error::new(
            Code::BadUsage,
            format!("{flag} takes a host and a port, like 127.0.0.1:7070"),
        ),
        _ => Error::new(
            Code::Network,
            format!("cannot listen on {address}: {why}; choose another with {flag}"),
        ),
    })
}

/// Logs to standard error, at the level in `RPS_LOG`.
pub(super) fn start_logging(default: LevelFilter) {
    let level =
        std::env::var("RPS_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(default);
    let targets = Targets::new()
        .with_targets([("rps", level), ("tower_http", level)])
        .with_default(LevelFilter::WARN);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(targets)
        .init();
}

impl Serve {
    pub(super) fn run(self, session: &Session) -> Result {
        if !session.options.node.is_empty() {
            return Err(Error::new(
                Code::BadUsage,
                "--node is for clients: a node takes its address from --listen",
            ));
        }
        let limits = self.limits.limits(session)?;
        let (listener, stop) = (listen(&self.listen, "--listen")?, signals::listen()?);
        let url = format!("http://{}", listener.local_addr()?);
        start_logging(LevelFilter::INFO);
        let node = match &self.validator {
            Some(dir) => Node::validator(dir, listener)?,
            None => Node::alone(&session.home, listener)?,
        };
        let hint = format!(
            "Players run `rps play --node {url}`, and a browser there shows the games. Ctrl-C stops."
        );
        session.output.show(&Report::new(json!({ "url": url })).line(&url).hints([hint]))?;
        node.with_limits(limits).run(stop).map(|()| Report::default())
    }
}
