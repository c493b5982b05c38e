//! Checking a node's claims: its status against its log, and its signatures on blocks.

use rps_contract::{Amount, RefusalCode, Write};
use rps_simulator::SealedBlock;
use rps_simulator::log::ReplayOptions;

use super::RemoteLedger;
use super::nodes::INITIAL_TIMEOUT;
use super::transport::NodeRequest;
use crate::reports::{Audit, SignedHead};
use crate::{Code, Error, ErrorKind, Ledger};

impl RemoteLedger {
    /// The first node's signature on the block at `height`, verified. The request is not retried.
    pub fn signed_head(&self, height: u64) -> Result<SignedHead, Error> {
        let request = NodeRequest::get(&format!("/v1/blocks/{height}/signature"), ());
        let head: SignedHead = self.nodes.request_one(0, &request, INITIAL_TIMEOUT)?;
        if head.height != height || !head.is_genuine() {
            let message = format!("its signature for block {height} is not valid");
            return Err(Error::new(RefusalCode::BadSignature, message).with_kind(ErrorKind::Failed));
        }
        Ok(head)
    }

    /// What messages call the first node: its address, without any part that may be secret.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Replays the node's log, and checks that its status follows from it. Calls `on_block` with
    /// every block that passes.
    pub fn audit_with(
        &self,
        options: ReplayOptions,
        mut on_block: impl FnMut(&SealedBlock),
    ) -> Result<Audit, Error> {
        let claimed = self.status()?;
        let mut replay = self.replay(options)?;

        // The log may have grown since the status was read, so these stop at the claimed height.
        let mut head = replay.genesis().head();
        let mut escrow = Amount::ZERO;
        let audit = Audit::of(&mut replay, |sealed| {
            on_block(sealed);
            if sealed.head.height <= claimed.height {
                head = sealed.head;
                if let Some(Write::Totals(totals)) = sealed.writes.last() {
                    escrow = totals.escrow;
                }
            }
            Ok(())
        })?;

        let matches_claim = head.chain_id == claimed.chain_id
            && head.height == claimed.height
            && head.hash == claimed.head
            && head.state_hash == claimed.state_hash
            && replay.genesis().supply() == claimed.supply
            && escrow == claimed.escrow;
        let stopped_early = options.to_height.is_some_and(|height| height < claimed.height);
        if !matches_claim && !stopped_early {
            let message = format!(
                "the node's status at height {} does not follow from the log that it serves",
                claimed.height
            );
            return Err(Error::new(Code::StateMismatch, message));
        }
        audit.reaching(options.to_height)
    }
}
