//! `node`.

use std::io;
use std::net::TcpListener;
use std::path::PathBuf;

use clap::Args;
use rps_client::{Error, Problem};
use rps_node::Node;
use serde_json::json;
use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

use crate::output::Report;
use crate::session::Session;
use crate::{Result, signals, usage};

#[derive(Args)]
pub(crate) struct Serve {
    /// Where to listen; 0.0.0.0:7070 lets other machines in, and port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7070")]
    listen: String,
    /// Be the ABCI application of the CometBFT validator in this folder
    #[arg(long, value_name = "DIR", value_parser = crate::args::path())]
    validator: Option<PathBuf>,
}

pub(super) fn listen(address: &str) -> Result<TcpListener> {
    TcpListener::bind(address).map_err(|why| match why.kind() {
        io::ErrorKind::InvalidInput => {
            usage("bad_usage", "--listen takes a host and a port, like 127.0.0.1:7070")
        }
        _ => Error::Unavailable(Problem::new(
            "network",
            format!("cannot listen on {address}: {why}; choose another with --listen"),
        )),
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
            return Err(usage(
                "bad_usage",
                "--node is for clients: a node takes its address from --listen",
            ));
        }
        let (listener, stop) = (listen(&self.listen)?, signals::listen()?);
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
        node.run(stop).map(|()| Report::default())
    }
}
