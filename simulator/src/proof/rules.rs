//! The contract as the proofs see it, so that a test can put a faulty one in its place.

use std::convert::Infallible;

use rps_contract::{Action, Address, Context, Event, ExecuteError, execute};

use crate::State;
use crate::overlay::Overlay;

pub(super) type Verdict = Result<Vec<Event>, ExecuteError<Infallible>>;

/// An action, and all that it meets.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) state: &'a State,
    pub(super) context: Context,
    pub(super) sender: Address,
    pub(super) action: &'a Action,
}

pub(super) trait Rules {
    /// Runs a call, and leaves what it changes in `overlay`.
    fn act(&self, overlay: &mut Overlay, call: Call<'_>) -> Verdict;

    /// The events that a call would have, if it would be accepted.
    fn foresee(&self, call: Call<'_>) -> Option<Vec<Event>> {
        self.act(&mut Overlay::default(), call).ok()
    }
}

pub(super) struct Contract;

impl Rules for Contract {
    fn act(&self, overlay: &mut Overlay, call: Call<'_>) -> Verdict {
        overlay.act(call.state, &call.context, &call.sender, call.action)
    }

    /// Most of a proof's calls are these, so they skip the overlay.
    fn foresee(&self, call: Call<'_>) -> Option<Vec<Event>> {
        let effects = execute(call.state, &call.context, &call.sender, call.action);
        effects.ok().map(|effects| effects.events)
    }
}
