//! `backup`: copy all that a home stores into a new home.

use std::path::{Path, PathBuf};

use clap::Args;
use rps_client::reports::Status;
use rps_client::{Clock, Code, Error, Ledger};
use rps_node::LocalLedger;
use rps_node::fs::is_vacant;
use serde_json::json;

use crate::Result;
use crate::home::copy::copy_stored_files;
use crate::home::guests::GuestStore;
use crate::home::keys::KeyStore;
use crate::render::counts;
use crate::session::Session;
use crate::session::suggestions::quote_argument;
use crate::system::files;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct BackupArgs {
    /// A new or empty folder, which you can then use as --home. It holds your keys, so keep it
    /// private
    #[arg(value_parser = crate::args::path())]
    dir: PathBuf,
}

impl BackupArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        if !session.options.node.is_empty() {
            let message = "a backup is made on the node's own machine, with --home; from elsewhere, `rps export` gets its log";
            return Err(Error::new(Code::BadUsage, message));
        }
        let dir = self.dir.display().to_string();
        files::finish_interrupted(&self.dir)?;
        if !is_vacant(&self.dir) {
            let message =
                format!("{dir} is taken, and is never overwritten: choose a new or empty folder");
            return Err(Error::new(Code::BadPath, message));
        }

        let draft = files::draft_folder(&self.dir)?;
        let status = copy_home(&session.home, draft.path())?;
        let key_names = KeyStore::new(draft.path()).names()?;
        let has_guests = GuestStore::new(draft.path()).exists();
        draft.finish().map_err(|error| files::unwritable(&self.dir, error))?;

        let mut key_owners = Vec::new();
        if status.as_ref().is_some_and(|status| status.faucet.is_some()) {
            key_owners.push("the faucet");
        }
        key_owners.extend(key_names.iter().map(String::as_str));
        if has_guests {
            key_owners.push("its guests");
        }
        let report = match &status {
            Some(status) => {
                let blocks = counts::count(status.height, "block");
                Report::new(status)
                    .line(format!("Copied the ledger to {dir}, with {blocks}."))
                    .hint(restore_hint(status.clock, &dir))
            }
            None => Report::new(json!({}))
                .line(format!("Copied this home, which has no ledger, to {dir}.")),
        };
        Ok(report
            .with_fields(json!({ "dir": dir, "keys": key_names }))
            .line(describe_keys(&key_owners)))
    }
}

/// Returns the status of the copied ledger, or `None` for a home that has only other files.
fn copy_home(home: &Path, copy: &Path) -> Result<Option<Status>> {
    // The ledger goes first, so that the copy has the key of every account in it.
    let status = LocalLedger::open(home).and_then(|ledger| ledger.backup(copy)?.status());
    let has_no_ledger = status.as_ref().is_err_and(|error| error.typed_code() == Code::NoLedger);
    if has_no_ledger && copy_stored_files(home, copy)? > 0 {
        return Ok(None);
    }
    let status = status?;
    copy_stored_files(home, copy)?;
    Ok(Some(status))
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
    format!("To use this copy, stop the original for good and run: rps node --home {dir}")
}
