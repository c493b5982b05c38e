//! A cache of the JSON of responses that are long and can never change.

use std::sync::Arc;

use parking_lot::Mutex;
use quick_cache::Weighter;
use quick_cache::unsync::Cache;
use rps_client::Error;
use rps_contract::GameId;
use serde::Serialize;
use serde_json::value::{RawValue, to_raw_value};

const MAX_BYTES: u64 = 16 << 20;
const ESTIMATED_ENTRIES: usize = 1_000;

/// What a cached piece of JSON describes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum JsonCacheKey {
    /// All the events of a game that is over.
    FinishedStory(GameId),
    /// The block at this height.
    Block(u64),
}

/// Holds up to [`MAX_BYTES`] of JSON.
pub(super) struct JsonCache {
    entries: Mutex<Cache<JsonCacheKey, Arc<RawValue>, WeightByLength>>,
}

struct WeightByLength;

impl Weighter<JsonCacheKey, Arc<RawValue>> for WeightByLength {
    fn weight(&self, _key: &JsonCacheKey, json: &Arc<RawValue>) -> u64 {
        json.get().len() as u64
    }
}

impl JsonCache {
    pub(super) fn new() -> Self {
        let cache = Cache::with_weighter(ESTIMATED_ENTRIES, MAX_BYTES, WeightByLength);
        Self { entries: Mutex::new(cache) }
    }

    /// The JSON cached under `key`, or else that of what `read` returns, which is then cached.
    /// The cache is not locked while `read` runs.
    pub(super) fn get_or_read<T: Serialize>(
        &self,
        key: JsonCacheKey,
        read: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<RawValue>, Error> {
        let cached = self.entries.lock().get(&key).cloned();
        if let Some(json) = cached {
            return Ok(json);
        }
        let json = to_raw_json(&read()?)?;
        self.entries.lock().insert(key, Arc::clone(&json));
        Ok(json)
    }
}

/// Serializes `value` into the form that the cache returns.
pub(super) fn to_raw_json(value: &impl Serialize) -> Result<Arc<RawValue>, Error> {
    to_raw_value(value).map(Arc::from).map_err(Error::storage)
}
