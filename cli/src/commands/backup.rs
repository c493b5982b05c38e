//! `backup`.

use std::path::{Path, PathBuf};
use std::{fs, io};

use clap::Args;
use rps_client::{Clock, Code, Error, Ledger};
use rps_node::LocalLedger;
use rps_node::fs::IfExists;
use serde_json::json;

use crate::home::guests::FOLDER as GUESTS_FOLDER;
use crate::Result;
use crate::home::keys::Keys;
use crate::render::present;
use crate::session::Session;
use crate::system::{files, signals};
use crate::terminal::output::Report;

#[derive(Args)]
pub(crate) struct Backup {
    /// A new or empty folder, which becomes a home. It gets the keys too, so keep it private
    #[arg(value_parser = crate::args::path())]
    dir: PathBuf,
}

impl Backup {
    pub(super) fn run(self, session: &Session) -> Result {
        if !session.options.node.is_empty() {
            let why = "a backup is made on the node's own machine, with --home; from elsewhere, `rps export` gets its log";
            return Err(Error::new(Code::BadUsage, why));
        }
        let (ledger, dir) = (LocalLedger::open(&session.home)?, self.dir.display().to_string());
        if !files::is_vacant(&self.dir) {
            let why =
                format!("{dir} is taken, and is never overwritten: choose a new or empty folder");
            return Err(Error::new(Code::BadPath, why));
        }
        signals::remove_drafts_on_exit(&self.dir)?;
        let status = ledger.backup(&self.dir)?.status()?;
        let keys = session.keys.copy_to(&Keys::new(&self.dir)).map_err(|why| {
            why.reworded(|why| format!("{dir} has the ledger, but not all the keys: {why}"))
        })?;

        let guests = copy_guests(&session.home, &self.dir).map_err(|why| {
            Error::from(why).reworded(|why| {
                format!("{dir} has the ledger and the keys, but not all the guests: {why}")
            })
        })?;

        let secrets = status.faucet.map(|_| "the faucet").into_iter();
        let secrets = Vec::from_iter(
            secrets.chain(keys.iter().map(String::as_str)).chain(guests.then_some("its guests")),
        );
        let about_keys = match secrets[..] {
            [] => "It holds no keys.".into(),
            _ => format!("It holds the keys of {}: keep it private.", secrets.join(", ")),
        };
        let hint = match status.clock {
            Clock::Consensus => {
                "A validator's replica can only be read. Its `config` folder is what to keep."
                    .into()
            }
            _ => format!(
                "To restore, stop the original for good and run: rps node --home {}",
                shlex::try_quote(&dir).unwrap_or_default()
            ),
        };
        Ok(Report::new(&status)
            .with(json!({ "dir": dir, "keys": keys }))
            .line(format!(
                "Copied the ledger to {dir}, with {}.",
                present::count(status.height, "block")
            ))
            .line(about_keys)
            .hints([hint]))
    }
}

/// Returns whether there were any.
fn copy_guests(home: &Path, copy: &Path) -> io::Result<bool> {
    let folder = home.join(GUESTS_FOLDER);
    if !folder.is_dir() {
        return Ok(false);
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.path().extension().is_some_and(|kind| kind == "json") {
            files::write_private(
                &copy.join(GUESTS_FOLDER).join(entry.file_name()),
                &fs::read(entry.path())?,
                IfExists::Fail,
            )?;
        }
    }
    Ok(true)
}
