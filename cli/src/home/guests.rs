//! The guests of a home.

pub(crate) mod link;
pub(crate) mod nickname;

pub(crate) const FOLDER: &str = "guests";
