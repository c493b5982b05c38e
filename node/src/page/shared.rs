pub(super) mod bidi;
pub(super) mod monitor;
pub(super) mod pending;
pub(super) mod site;
