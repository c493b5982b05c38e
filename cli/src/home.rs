//! The files that a home stores, apart from its ledger.
//!
//! `keys` holds the players' keys, `guests` the keys and the link of `rps ui --guests`, `evidence`
//! the block hashes that nodes have signed, and `offer_notes` the offers made through the page.
//! `send_lock` makes the commands of one home send with a key one at a time. They build on
//! `json_file`, which reads and writes versioned JSON, and on `lock`, which locks a file against
//! other processes. `copy` copies them all, for a backup.

pub(crate) mod copy;
pub(crate) mod evidence;
pub(crate) mod guests;
pub(crate) mod json_file;
pub(crate) mod keys;
mod lock;
pub(crate) mod offer_notes;
pub(crate) mod send_lock;
