//! The JSON of what is long and can never change, kept to be served again.

use std::sync::Arc;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use rps_client::Error;
use rps_contract::GameId;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

const MAX_BYTES: u64 = 16 << 20;
const USUAL_ITEMS: usize = 1_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// The whole story of a game that is over.
    Story(GameId),
    Block(u64),
}

pub(super) struct Archive(Mutex<Cache<Item, Arc<RawValue>, ByLength>>);

struct ByLength;

impl Weighter<Item, Arc<RawValue>> for ByLength {
    fn weight(&self, _: &Item, json: &Arc<RawValue>) -> u64 {
        json.get().len() as u64
    }
}

impl Archive {
    pub(super) fn new() -> Self {
        Self(Mutex::new(Cache::with_weighter(USUAL_ITEMS, MAX_BYTES, ByLength)))
    }

    /// What `read` gives, as JSON. With an `item` to name it by, it is read only once.
    pub(super) fn json<T: Serialize>(
        &self,
        item: Option<Item>,
        read: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<RawValue>, Error> {
        if let Some(json) = item.and_then(|item| self.0.lock().get(&item).cloned()) {
            return Ok(json);
        }
        let json = Arc::from(to_raw_value(&read()?).map_err(Error::storage)?);
        item.into_iter().for_each(|item| self.0.lock().insert(item, Arc::clone(&json)));
        Ok(json)
    }
}
