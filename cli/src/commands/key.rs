//! `key`.

use std::path::PathBuf;

use clap::Subcommand;
use rps_simulator::Key;
use serde_json::{Value, json};

use crate::output::{self, Report};
use crate::session::Session;
use crate::{Result, keys, present, usage};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a key
    #[command(after_help = "Example:\n  rps key new carol")]
    New {
        /// What to call it
        name: String,
    },
    /// Keep a key from elsewhere: ed25519-priv-0x…, bare hex, or another home's key file
    #[command(after_help = "Example:\n  rps key import carol carol.txt")]
    Import {
        /// What to call it
        name: String,
        /// The file that holds it, or - for standard input
        #[arg(value_parser = crate::args::path())]
        file: PathBuf,
    },
    /// Print a key's secret
    #[command(after_help = "Example:\n  rps key export carol > carol.txt")]
    Export {
        /// Which key
        name: String,
    },
    /// List this home's keys
    #[command(after_help = "Example:\n  rps key list")]
    List,
}

fn identity(name: &str, key: &Key) -> Value {
    json!({ "name": name, "address": key.address(), "public_key": key.public_key() })
}

impl Command {
    pub(super) fn run(self, session: &Session) -> Result {
        match self {
            Self::New { name } => keep(session, &name, &keys::random()?),
            Self::Import { file, .. }
                if !file.exists()
                    && file.to_string_lossy().len() >= 64
                    && !file.to_string_lossy().contains(['/', '\\', '.']) =>
            {
                Err(usage(
                    "bad_usage",
                    "give the file that holds the key, or - to read it from standard input; an argument would stay in your shell's history",
                ))
            }
            Self::Import { name, file } => keep(session, &name, &keys::read(&file)?),
            Self::Export { name } => {
                let key = session.keys.get(&name)?;
                let secret = key.to_text();
                let report =
                    Report::new(identity(&name, &key)).with(json!({ "secret_key": secret.trim() }));
                Ok(report.line(secret.trim()).hints([
                    "Whoever has this can spend its coins and see its hidden moves.".into(),
                ]))
            }
            Self::List => {
                let (mut named, mut unreadable) = (Vec::new(), Vec::new());
                for name in session.keys.names()? {
                    match session.keys.get(&name) {
                        Ok(key) => named.push((name, key)),
                        Err(why) => {
                            output::warn(&format!("{name} is left out: {why}"));
                            unreadable.push(json!({ "name": name, "error": why.problem() }));
                        }
                    }
                }
                let rows =
                    named.iter().map(|(name, key)| vec![name.clone(), key.address().to_string()]);
                let keys: Vec<Value> =
                    named.iter().map(|(name, key)| identity(name, key)).collect();
                Ok(Report::new(json!({ "keys": keys, "unreadable": unreadable }))
                    .lines(present::table(&[], rows, "No keys yet: `rps key new NAME` makes one.")))
            }
        }
    }
}

fn keep(session: &Session, name: &str, key: &Key) -> Result {
    session.keys.add(name, key)?;
    let hint = format!("For play money: {}", session.command(&format!("fund {name}")));
    Ok(Report::new(identity(name, key)).line(format!("{name} is {}.", key.address())).hints([hint]))
}
