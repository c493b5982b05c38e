//! Following a client's transaction until it is committed, or refused for sure.

use rps_simulator::Verified;

use super::application::Application;
use super::engine::Engine;
use super::watchlist::{Refused, Watchlist};
use crate::Error;
use crate::reports::TxReport;

/// One transaction on its way through consensus.
pub(super) struct Wait {
    verified: Verified,
    watchlist: Watchlist,
    pub(super) result: Option<Result<TxReport, Error>>,
}

impl Wait {
    pub(super) fn new(verified: Verified, application: &Application) -> Self {
        let watchlist = application.watchlist();
        watchlist.watch(verified.hash());
        Self { verified, watchlist, result: None }
    }

    /// Offers the transaction to the engine again, unless it has landed, and looks for its end.
    pub(super) fn poll(&mut self, application: &Application, engine: &Engine) {
        let tx = self.verified.hash();
        let refused = || self.watchlist.refusal(tx);
        self.result = application.receipt(tx).transpose();
        if self.result.is_some() {
            return;
        }
        match refused() {
            None => return engine.broadcast(self.verified.signed()),
            // Waiting for the new verdict saves the client a block.
            Some(_) => engine.broadcast_and_check(self.verified.signed()),
        }
        let is_final = |refused: &Refused| {
            refused.latest.is_transient() || (refused.is_settled && engine.is_in_step())
        };
        // It may have been refused because it has just landed.
        let refusal = refused().filter(is_final).map(|refused| Err(refused.latest));
        self.result = application.receipt(tx).transpose().or(refusal);
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        self.watchlist.unwatch(self.verified.hash());
    }
}
