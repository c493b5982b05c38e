//! The files of a home: keys, guests, evidence and the page's notes.

pub(crate) mod evidence;
pub(crate) mod keys;
pub(crate) mod stored;
