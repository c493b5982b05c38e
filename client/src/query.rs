//! Choosing which part of a list to read.

use rps_contract::{Address, Outcome, PhaseName, RoomId};
use serde::{Deserialize, Serialize};

use crate::{Code, Error};

const DEFAULT_PAGE_SIZE: u32 = 20;
pub(crate) const MAX_PAGE_SIZE: u32 = 1_000;

/// Which part of a list to return.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct Paging {
    /// The `next` of the page before.
    pub cursor: Option<u64>,
    /// The most items: 20 by default, and at most 1,000.
    pub limit: Option<u32>,
}

impl Paging {
    /// The first page, with as many items as a page can hold.
    pub const LARGEST: Self = Self { cursor: None, limit: Some(MAX_PAGE_SIZE) };

    /// The first page, with this many items.
    pub fn first(limit: u32) -> Self {
        Self { cursor: None, limit: Some(limit) }
    }

    /// A page of the same size that starts at `cursor`, which is the `next` of the page before.
    #[must_use]
    pub fn at(self, cursor: Option<u64>) -> Self {
        Self { cursor, ..self }
    }

    /// The size of the page. One that is out of range is an error.
    pub fn limit(self) -> Result<u32, Error> {
        let limit = self.limit.unwrap_or(DEFAULT_PAGE_SIZE);
        if !(1..=MAX_PAGE_SIZE).contains(&limit) {
            return Err(Error::new(Code::BadRequest, "a page holds 1 to 1000 items"));
        }
        Ok(limit)
    }
}

/// Which games to list. All that is stated must hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
pub struct GameFilter {
    /// In this phase.
    pub phase: Option<PhaseName>,
    /// That ended in this way.
    pub outcome: Option<Outcome>,
    /// With this account in either seat.
    pub player: Option<Address>,
    /// Opened by this room.
    pub room: Option<RoomId>,
    /// If true, only games that are not complete.
    #[serde(default)]
    pub live: bool,
}

impl GameFilter {
    /// The unfinished games of one player.
    pub fn live_games_of(player: Address) -> Self {
        Self { player: Some(player), live: true, ..Self::default() }
    }

    /// The games in one phase.
    pub fn in_phase(phase: PhaseName) -> Self {
        Self { phase: Some(phase), ..Self::default() }
    }
}
