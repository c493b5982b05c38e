//! The warnings of every command that follows a ledger.

use rps_client::Notice;

use crate::terminal::output;

/// Warns of an outage or a replaced chain, and ignores any other notice.
pub(crate) fn warn_of_ledger_trouble(notice: Notice<'_>) {
    match notice {
        Notice::Outage(error) => output::warn(&format!("still trying: {error}")),
        Notice::NewChain(chain_id) => output::warn(&format!(
            "the ledger has been replaced by chain {chain_id}: following that, without the old \
             one's games and coins"
        )),
        _ => {}
    }
}
