//! The contract's one entry point. Each action checks its refusals in the documented order.
//!
//! `offer`, `commit`, `reveal`, `timeout` and `room` each run their actions. `money` moves coins,
//! and `settle` ends a game and pays it out. All of them collect their changes in a `draft`.

mod commit;
mod draft;
mod money;
mod offer;
mod reveal;
mod room;
mod settle;
mod timeout;

use alloc::vec::Vec;

use crate::{Action, Address, Event, Hash, Refusal, Store, Write};
use draft::Draft;

/// Where and when an action runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Context {
    /// The ledger.
    pub chain_id: Hash,
    /// The block's time, in milliseconds since genesis.
    pub now_ms: u64,
}

/// What an accepted action does, once the caller keeps it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effects {
    /// The new value of each record that it touched, each at most once.
    pub writes: Vec<Write>,
    /// What happened, in order.
    pub events: Vec<Event>,
}

/// Why an action has no effects.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ExecuteError<E> {
    /// The rules said no.
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// The store could not be read.
    #[error(transparent)]
    Store(E),
    /// The store holds what no history could lead to, such as more coins than a supply can have.
    #[error("the ledger's balances, escrow and counts do not add up")]
    Corrupt,
}

type Step<S, T = ()> = Result<T, ExecuteError<<S as Store>::Error>>;

/// Runs `action` for `sender`, whose signature and nonce the caller has checked.
pub fn execute<S: Store>(
    store: &S,
    context: &Context,
    sender: &Address,
    action: &Action,
) -> Result<Effects, ExecuteError<S::Error>> {
    let mut draft = Draft::new(store, *context, *sender);
    match action {
        Action::Transfer { to, amount } => draft.transfer(*to, *amount),
        Action::CreateGame { terms, opponent } => draft.create_game(terms, *opponent),
        Action::JoinGame { game, terms } => draft.join_game(*game, terms),
        Action::CommitMove { game, round, commitment } => {
            draft.commit_move(*game, *round, *commitment)
        }
        Action::RevealMove { game, gesture, salt } => draft.reveal_move(*game, *gesture, salt),
        Action::ClaimTimeout { game } => draft.claim_timeout(*game),
        Action::CancelGame { game } => draft.cancel_game(*game),
        Action::CreateRoom { name, terms } => draft.create_room(name, terms),
        Action::UpdateRoom { room, terms } => draft.update_room(*room, terms),
        Action::CloseRoom { room } => draft.close_room(*room),
        Action::EnterRoom { room, terms } => draft.enter_room(*room, terms),
    }?;
    draft.finish()
}
