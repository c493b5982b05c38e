//! The query strings of routes under `/v1`, which a node and the guests' link both serve. Their doc
//! comments are published in `/openapi.json`.

use rps_client::reports::{History, RoomList};
use rps_client::{Code, Error, Ledger, Paging};
use rps_contract::Address;
use rps_simulator::log::Format;
use serde::Deserialize;
use utoipa::{IntoParams, ToSchema};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Wait {
    /// Wait up to a second for a block above this height.
    pub(crate) after: Option<u64>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct Since {
    /// Leave out the events of blocks below this height.
    pub(crate) from: Option<u64>,
}

#[derive(Clone, Copy, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct HistoryFilter {
    /// If true, only the reveals that opened a portable commitment, whose salts are now public.
    #[serde(default)]
    portable_reveals: bool,
    /// If true, only the entries that changed the balance.
    #[serde(default)]
    pub(crate) balance_changes: bool,
}

impl HistoryFilter {
    pub(crate) fn read(
        self,
        ledger: &dyn Ledger,
        address: Address,
        paging: Paging,
    ) -> Result<History, Error> {
        match (self.portable_reveals, self.balance_changes) {
            (false, false) => ledger.history(address, paging),
            (true, false) => ledger.portable_reveals(address, paging),
            (false, true) => ledger.balance_changes(address, paging),
            (true, true) => Err(Error::new(
                Code::BadRequest,
                "give portable_reveals or balance_changes, not both",
            )),
        }
    }
}

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct RoomFilter {
    /// If true, the closed rooms in place of the open ones.
    #[serde(default)]
    pub(crate) closed: bool,
}

impl RoomFilter {
    pub(crate) fn read(self, ledger: &dyn Ledger, paging: Paging) -> Result<RoomList, Error> {
        if self.closed { ledger.closed_rooms(paging) } else { ledger.rooms(paging) }
    }
}

#[derive(Clone, Copy, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum LogFormat {
    #[default]
    Binary,
    Jsonl,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(crate) struct LogQuery {
    /// By default, binary.
    #[serde(default)]
    #[param(inline)]
    format: LogFormat,
}

impl LogQuery {
    pub(crate) fn format(&self) -> Format {
        match self.format {
            LogFormat::Binary => Format::Binary,
            LogFormat::Jsonl => Format::JsonLines,
        }
    }

    pub(crate) fn content_type(&self) -> &'static str {
        match self.format {
            LogFormat::Binary => "application/octet-stream",
            LogFormat::Jsonl => "application/jsonl",
        }
    }
}
