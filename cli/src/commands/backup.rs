//! `backup`: copy a home's ledger, keys and guests into a new home.

use std::path::PathBuf;

use clap::Args;
use rps_client::{Clock, Code, Error, Ledger};
use rps_node::LocalLedger;
use serde_json::json;

use crate::Result;
use crate::home::guests::GuestStore;
use crate::home::keys::KeyStore;
use crate::render::counts;
use crate::session::Session;
use crate::session::suggestions::quote_argument;
use crate::system::{files, signals};
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct BackupArgs {
    /// A new or empty folder, which becomes a home. It gets the keys too, so keep it private
    #[arg(value_parser = crate::args::path())]
    dir: PathBuf,
}

impl BackupArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if !session.options.node.is_empty() {
            let message = "a backup is made on the node's own machine, with --home; from elsewhere, `rps export` gets its log";
            return Err(Error::new(Code::BadUsage, message));
        }
        let ledger = LocalLedger::open(&session.home)?;
        let dir = self.dir.display().to_string();
        if !files::is_vacant(&self.dir) {
            let message =
                format!("{dir} is taken, and is never overwritten: choose a new or empty folder");
            return Err(Error::new(Code::BadPath, message));
        }

        signals::remove_drafts_on_exit(&self.dir)?;
        let status = ledger.backup(&self.dir)?.status()?;
        let key_names = session.keys.copy_to(&KeyStore::new(&self.dir)).map_err(|error| {
            error.reworded(|cause| format!("{dir} has the ledger, but not all the keys: {cause}"))
        })?;
        let guests = GuestStore::new(&session.home);
        let has_guests = guests.copy_to(&GuestStore::new(&self.dir)).map_err(|error| {
            Error::from(error).reworded(|cause| {
                format!("{dir} has the ledger and the keys, but not all the guests: {cause}")
            })
        })?;

        let mut key_owners = Vec::new();
        if status.faucet.is_some() {
            key_owners.push("the faucet");
        }
        key_owners.extend(key_names.iter().map(String::as_str));
        if has_guests {
            key_owners.push("its guests");
        }
        let blocks = counts::count(status.height, "block");
        Ok(Report::new(&status)
            .with_fields(json!({ "dir": dir, "keys": key_names }))
            .line(format!("Copied the ledger to {dir}, with {blocks}."))
            .line(describe_keys(&key_owners))
            .hints([restore_hint(status.clock, &dir)]))
    }
}

fn describe_keys(owners: &[&str]) -> String {
    if owners.is_empty() {
        return "It holds no keys.".into();
    }
    format!("It holds the keys of {}: keep it private.", owners.join(", "))
}

fn restore_hint(clock: Clock, dir: &str) -> String {
    if clock == Clock::Consensus {
        return "A validator's replica can only be read. Its `config` folder is what to keep."
            .into();
    }
    let dir = quote_argument(dir);
    format!("To restore, stop the original for good and run: rps node --home {dir}")
}
