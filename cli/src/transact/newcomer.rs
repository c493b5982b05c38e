//! Setting up a first game, so that `play` and `ui` work without `init`.

use rps_node::LocalLedger;
use rps_simulator::Key;

use crate::Result;
use crate::session::Session;

/// Returns the signer's key, after making whichever of a ledger, a key and coins it lacks.
pub(crate) fn set_up_signer(session: &Session) -> Result<Key> {
    if !session.is_remote() {
        LocalLedger::open_or_create(&session.home)?;
    }
    let ledger = session.ledger()?;
    let grant = ledger.status()?.grant();
    if session.keys.names()?.is_empty() {
        let name = session.chosen_signer().unwrap_or("player".into());
        session.keys.generate_if_absent(&name)?;
        session.output.hint(&format!("Made a key named {name}, in {}.", session.home.display()));
    }
    let key = session.acting_key()?;
    if !ledger.account(key.address())?.known {
        ledger.fund(key.address(), grant)?;
        session.output.hint(&format!("The faucet gave you {grant} of play money."));
    }
    Ok(key)
}
