//! How a ledger's time moves.

use serde::{Deserialize, Serialize};

/// What moves a ledger's time, which is in milliseconds since genesis and never goes back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[derive(strum::Display, strum::EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Clock {
    /// The wall clock.
    System,
    /// Only `time advance`.
    Manual,
    /// The wall clock, but only while a node serves the ledger, so an outage forfeits nobody.
    Served,
    /// The validators' clock, by at most 3 s a block.
    Consensus,
    /// Nothing: it is a log.
    Stopped,
}
