//! The files of a home: keys, guests, evidence and the page's notes.

pub(crate) mod evidence;
pub(crate) mod guests;
pub(crate) mod keys;
pub(crate) mod offer_notes;
pub(crate) mod stored;
