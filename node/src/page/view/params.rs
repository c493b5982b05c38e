//! Reading a screen's parameters from its path and query string.

use rps_client::{Code, Error};
use rps_simulator::values::ValueError;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::context::RenderContext;

/// The most rounds or steps of a game, or transactions of a block, that one screen lists.
pub(super) const MAX_ROWS: usize = 50;

/// The query parameters that say which part of something to show.
#[derive(Default, Deserialize)]
pub(super) struct PositionQuery {
    /// How many of a game's transactions to show, or the index of the first of a block's.
    pub(super) step: Option<usize>,
    /// The round of a game to show, in place of a step.
    pub(super) round: Option<usize>,
}

impl RenderContext<'_> {
    /// Parses the id, address or hash that ends the path. If it is invalid, there is no such page.
    pub(super) fn path_param<T>(
        &self,
        parse: impl FnOnce(&str) -> Result<T, ValueError>,
    ) -> Result<T, Error> {
        let path = self.request.uri.path();
        let last_segment = path.rsplit_once('/').map_or(path, |(_, segment)| segment);
        parse(last_segment).map_err(|_| no_such_page())
    }

    /// Parses the query string. One that is invalid counts as empty.
    pub(super) fn query<T: DeserializeOwned + Default>(&self) -> T {
        let query = self.request.uri.query().unwrap_or("");
        serde_urlencoded::from_str(query).unwrap_or_default()
    }
}

pub(super) fn no_such_page() -> Error {
    Error::new(Code::NoSuchPage, "there is no such page")
}
