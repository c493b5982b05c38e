//! The names of a league's bots, as further fields in the lists of its log.

use std::collections::{BTreeMap, HashMap};

use rps_client::reports::{GameSummary, Standing};
use rps_contract::{Address, Seat};
use serde::Serialize;

use super::listing::CsvColumns;
use crate::session::Session;

/// It is empty unless the ledger is a league's log, and then adds nothing.
pub(crate) struct BotNames(HashMap<Address, String>);

/// A row, and the names of the bots in it.
#[derive(Serialize)]
pub(crate) struct Named<T> {
    #[serde(flatten)]
    pub(crate) row: T,
    #[serde(flatten)]
    names: BTreeMap<&'static str, String>,
}

impl BotNames {
    pub(crate) fn of(session: &Session) -> Self {
        Self(session.league_bots().into_iter().collect())
    }

    /// The `usual` columns, and after them those `for_names` if there are any names.
    pub(crate) fn columns(&self, usual: &str, for_names: &str) -> CsvColumns {
        if self.0.is_empty() {
            return CsvColumns::of(usual);
        }
        let names: Vec<String> = self.0.values().cloned().collect();
        CsvColumns::of(&format!("{usual} {for_names}")).with_known_text(&names)
    }

    pub(crate) fn name_game(&self, game: GameSummary) -> Named<GameSummary> {
        let fields = [
            ("player1_name", game.player(Seat::One)),
            ("player2_name", game.player(Seat::Two)),
            ("winner_name", game.winner),
        ];
        self.name(game, &fields)
    }

    pub(crate) fn name_standing(&self, standing: Standing) -> Named<Standing> {
        let fields = [("name", Some(standing.address))];
        self.name(standing, &fields)
    }

    fn name<T>(&self, row: T, fields: &[(&'static str, Option<Address>)]) -> Named<T> {
        let named =
            |&(field, address): &(_, Option<_>)| Some((field, self.0.get(&address?)?.clone()));
        Named { row, names: fields.iter().filter_map(named).collect() }
    }
}
