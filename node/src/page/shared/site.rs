//! The state that all visitors share.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rps_client::describe::Names;
use rps_client::{Error, Ledger};
use rps_contract::Address;

use super::bidi;
use super::monitor::{LastStatus, LedgerMonitor};

pub(crate) struct Site {
    pub(crate) ledger: Arc<dyn Ledger>,
    /// Each name has been through [`bidi::isolate`], so it is safe inside a sentence.
    names: Mutex<Arc<Names>>,
    /// `None` for a node's explorer, which is up exactly when its ledger is.
    pub(crate) monitor: Option<Arc<LedgerMonitor>>,
    /// Set if guests are served.
    pub(crate) guest_link: OnceLock<String>,
    /// Held while a rematch is arranged, since both players may ask for it at once.
    pub(crate) rematch_lock: Mutex<()>,
}

impl Site {
    pub(crate) fn new(
        ledger: Arc<dyn Ledger>,
        names: &Names,
        monitor: Option<Arc<LedgerMonitor>>,
    ) -> Self {
        let names = names.all().map(|(address, name)| (address, bidi::isolate(name))).collect();
        Self {
            ledger,
            names: Mutex::new(Arc::new(names)),
            monitor,
            guest_link: OnceLock::new(),
            rematch_lock: Mutex::new(()),
        }
    }

    pub(crate) fn names(&self) -> Arc<Names> {
        Arc::clone(&self.names.lock())
    }

    /// Names more accounts. An account that already has a name keeps it.
    pub(crate) fn add_names(&self, new_names: &[(Address, String)]) {
        let mut names = self.names.lock();
        let added = new_names.iter().map(|(address, name)| (*address, bidi::isolate(name)));
        let existing = names.all().map(|(address, name)| (address, name.to_owned()));
        // Of two entries for one address, the later is kept.
        *names = Arc::new(added.chain(existing).collect());
    }

    /// Neither the faucet nor anyone's computer opponent answers an offer.
    pub(crate) fn can_be_challenged(&self, address: &Address) -> bool {
        !matches!(self.names().name(address), Some("computer" | "faucet"))
    }

    /// Why the ledger cannot be read, if there is a monitor and it has seen an outage.
    pub(crate) fn outage(&self) -> Option<Error> {
        self.monitor.as_ref()?.outage()
    }

    pub(crate) fn last_status(&self) -> Option<LastStatus> {
        self.monitor.as_ref()?.last_status()
    }
}
