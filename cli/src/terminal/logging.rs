//! The log of a command that serves HTTP.

use std::{env, io};

use tracing_subscriber::filter::{LevelFilter, Targets};
use tracing_subscriber::prelude::*;

/// Logs to standard error, at the level in `RPS_LOG`, or else at `default_level`.
pub(crate) fn start_logging(default_level: LevelFilter) {
    let chosen_level = env::var("RPS_LOG").ok().and_then(|level| level.parse().ok());
    let level = chosen_level.unwrap_or(default_level);
    let targets = Targets::new()
        .with_targets([("rps", level), ("tower_http", level)])
        .with_default(LevelFilter::WARN);
    tracing_subscriber::registry()
        .with(tracing_subscriber::fmt::layer().with_writer(io::stderr))
        .with(targets)
        .init();
}
