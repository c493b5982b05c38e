//! The contract behind a trait, so that a test can put a faulty one in its place.

use std::convert::Infallible;

use rps_contract::{Action, Address, Context, Event, ExecuteError, execute};

use crate::State;
use crate::overlay::Overlay;

pub(super) type CallResult = Result<Vec<Event>, ExecuteError<Infallible>>;

/// An action, with everything that its result depends on.
#[derive(Clone, Copy)]
pub(super) struct ContractCall<'a> {
    pub(super) state: &'a State,
    pub(super) context: Context,
    pub(super) sender: Address,
    pub(super) action: &'a Action,
}

/// An implementation of the contract.
pub(super) trait Rules {
    /// Runs a call, and leaves its writes in `overlay`.
    fn execute(&self, overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult;

    /// The events that a call would have, or `None` if it would be refused.
    fn dry_run(&self, call: ContractCall<'_>) -> Option<Vec<Event>> {
        self.execute(&mut Overlay::default(), call).ok()
    }
}

/// The contract in `rps-contract`.
pub(super) struct RealContract;

impl Rules for RealContract {
    fn execute(&self, overlay: &mut Overlay, call: ContractCall<'_>) -> CallResult {
        overlay.act(call.state, &call.context, &call.sender, call.action)
    }

    /// Most calls in a proof are dry runs, so this skips the overlay for speed.
    fn dry_run(&self, call: ContractCall<'_>) -> Option<Vec<Event>> {
        let effects = execute(call.state, &call.context, &call.sender, call.action).ok()?;
        Some(effects.events)
    }
}
