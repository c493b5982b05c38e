//! Holding a node to its log, and to its signature.

use rps_contract::{Amount, RefusalCode};
use rps_simulator::SealedBlock;
use rps_simulator::log::ReplayOptions;

use super::RemoteLedger;
use super::nodes::FIRST_WAIT;
use super::transport::Call;
use crate::reports::{Audit, SignedHead};
use crate::{Code, Error, ErrorKind, Ledger};

impl RemoteLedger {
    /// The first node's signature on the block at `height`, asked for once.
    pub fn signed_head(&self, height: u64) -> Result<SignedHead, Error> {
        let head: SignedHead = self.nodes.ask_one(
            0,
            &Call::get(&format!("/v1/blocks/{height}/signature"), ()),
            FIRST_WAIT,
        )?;
        let forged = || {
            Error::new(
                RefusalCode::BadSignature,
                format!("its signature for block {height} is not valid"),
            )
            .with_kind(ErrorKind::Failed)
        };
        Some(head).filter(|head| head.height == height && head.is_genuine()).ok_or_else(forged)
    }

    /// What messages call the first node: its address, without any part that may be secret.
    pub fn name(&self) -> &str {
        self.nodes.name(0)
    }

    /// An audit, in which `each` sees every block that passes.
    pub fn audit_each(
        &self,
        options: ReplayOptions,
        mut each: impl FnMut(&SealedBlock),
    ) -> Result<Audit, Error> {
        let claimed = self.status()?;
        let mut replay = self.replay(options)?;
        let mut at_claim = (replay.genesis().head(), Amount::ZERO);
        let audit = Audit::of(&mut replay, |sealed| {
            each(sealed);
            if sealed.head.height <= claimed.height {
                at_claim.0 = sealed.head;
                if let Some(rps_contract::Write::Totals(totals)) = sealed.writes.last() {
                    at_claim.1 = totals.escrow;
                }
            }
            Ok(())
        })?;
        let (head, escrow) = at_claim;
        let replayed = (
            head.chain_id,
            head.height,
            head.hash,
            head.state_hash,
            replay.genesis().supply(),
            escrow,
        );
        let told = (
            claimed.chain_id,
            claimed.height,
            claimed.head,
            claimed.state_hash,
            claimed.supply,
            claimed.escrow,
        );
        if replayed != told && options.to_height.is_none_or(|height| height >= claimed.height) {
            let why = format!(
                "the node's status at height {} does not follow from the log that it serves",
                claimed.height
            );
            return Err(Error::new(Code::StateMismatch, why));
        }
        audit.reaching(options.to_height)
    }
}
