//! A game's phase without its data, as refusals and reports name it.

use serde::{Deserialize, Serialize};

/// A phase without its contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum PhaseName {
    /// The game needs a second player.
    Waiting,
    /// The players hide their moves.
    Commit,
    /// The players open their commitments.
    Reveal,
    /// The game is over.
    Complete,
}

impl PhaseName {
    /// Every phase, in the order of play.
    pub const ALL: [Self; 4] = [Self::Waiting, Self::Commit, Self::Reveal, Self::Complete];
}
