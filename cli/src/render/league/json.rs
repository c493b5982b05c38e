//! A league's results as JSON, and its standings as CSV.

use rps_simulator::league::{Forfeit, PlayerRating, player_key};
use serde_json::{Map, Value, json};

use super::{LeagueResults, NotEntered};
use crate::Result;
use crate::render::listing::CsvColumns;

const CSV_COLUMNS: &str =
    "rank name rating uncertainty wins losses draws forfeits cannot_be_told_from address";

impl LeagueResults {
    pub(super) fn json(&self) -> Value {
        let standings = &self.standings;
        let mut rows = Vec::new();
        for (rank, rated) in standings.ranked() {
            let mut row = self.standing_json(rank, rated);
            row["against"] = self.meetings_json(rated).into();
            rows.push(row);
        }
        let forfeits: Value =
            standings.forfeits.iter().map(|forfeit| self.forfeit_json(forfeit)).collect();
        let mut json = json!({ "head": self.head.hash, "height": self.head.height });
        if let Some(play) = &self.play {
            json["seed"] = play.seed.into();
            json["helpers"] = play.helpers.iter().map(|path| path.to_string_lossy()).collect();
            json["not_entered"] = play.not_entered.iter().map(not_entered_json).collect();
        }
        json["repeat"] = standings.matches_per_pair.into();
        json["matches"] = standings.matches.into();
        json["rounds_played"] = standings.rounds_played().into();
        json["transactions"] = self.transactions.into();
        json["standings"] = rows.into();
        json["forfeits"] = forfeits;
        json
    }

    pub(super) fn csv(&self) -> Result<String> {
        let columns = CsvColumns::of(CSV_COLUMNS).with_known_text(&self.standings.names);
        let rows = self.standings.ranked().map(|(rank, rated)| self.standing_json(rank, rated));
        Ok(columns.header() + &columns.rows(rows)?)
    }

    fn standing_json(&self, rank: usize, rated: &PlayerRating) -> Value {
        let name = self.standings.name(rated);
        json!({
            "rank": rank,
            "name": name,
            "address": player_key(name).address(),
            "rating": rated.rating,
            "uncertainty": rated.uncertainty,
            "wins": rated.tally.wins,
            "losses": rated.tally.losses,
            "draws": rated.tally.draws,
            "forfeits": rated.forfeits,
            "cannot_be_told_from": self.standings.names_close_to(rated),
        })
    }

    /// How a player did against each of the others, by name.
    fn meetings_json(&self, rated: &PlayerRating) -> Map<String, Value> {
        let mut meetings = Map::new();
        for other in self.standings.ratings.iter().filter(|other| other.player != rated.player) {
            let meeting = &rated.against[other.player];
            let entry = json!({
                "margin": meeting.margin(),
                "rounds": meeting.rounds,
                "wins": meeting.tally.wins,
                "losses": meeting.tally.losses,
                "draws": meeting.tally.draws,
            });
            meetings.insert(self.standings.name(other).to_owned(), entry);
        }
        meetings
    }

    fn forfeit_json(&self, forfeit: &Forfeit) -> Value {
        let mut json = json!({
            "name": self.standings.names[forfeit.player],
            "opponent": self.standings.names[forfeit.opponent],
            "game": forfeit.game,
            "round": forfeit.round,
        });
        if let Some(cause) = self.cause_of(forfeit) {
            json["reason"] = json!(cause.failure.reason);
            json["message"] = json!(cause.failure.message);
            json["stderr"] = json!(cause.stderr);
        }
        json
    }
}

fn not_entered_json(entry: &NotEntered) -> Value {
    json!({ "path": entry.path.to_string_lossy(), "reason": entry.reason })
}
