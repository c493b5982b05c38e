pub(super) mod board;
pub(super) mod chart;
pub(super) mod context;
pub(super) mod game;
pub(super) mod search;
