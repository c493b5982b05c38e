//! Which cases to play.
//!
//! `case_plan` describes one case, as fair play and the departures from it. `games` lists the games
//! of fair play, and `departures` the ways to depart from one. `fair_play` plays some before the
//! search, to see that the target can be played at all.

pub(crate) mod case_plan;
pub(crate) mod departures;
pub(crate) mod fair_play;
pub(crate) mod games;
