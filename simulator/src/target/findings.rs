//! From a case that breaks a property to what the user is told.
//!
//! `violation` closes and judges a case. `confirm` cuts a violation to the steps that matter, with
//! `ignored_moves`, `minimize` and `failed_attempt`, and plays exactly those again. `diagnosis` and
//! `experiments` find their `cause`, `fix` names the usual fix, and `story` puts it all
//! into words. `faults` keeps the best story for each fault and property, and `finding` and
//! `saved_case` are what the user gets. `exposed_move` judges the one property that is not about
//! coins.

pub(crate) mod cause;
pub(crate) mod confirm;
pub(crate) mod diagnosis;
mod experiments;
pub(crate) mod exposed_move;
mod failed_attempt;
pub(crate) mod faults;
pub(crate) mod finding;
mod fix;
mod ignored_moves;
pub(crate) mod minimize;
pub(crate) mod saved_case;
mod story;
pub(crate) mod violation;
