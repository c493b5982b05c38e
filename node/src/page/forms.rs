//! What a player can do from the page.

use std::collections::HashMap;
use std::sync::Arc;

use axum::Form;
use axum::extract::State;
use axum::response::{IntoResponse, Redirect, Response};
use rps_client::JOIN_TIMEOUT_MS;
use rps_contract::{Action, GameId, RoomId, Terms};
use rps_simulator::values::{self, StatedTerms};

use super::Player;
use super::site::{Frame, Site};
use crate::{Error, LocalLedger};

struct Fields(HashMap<String, String>);

impl Fields {
    fn get<T, E: std::fmt::Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Error> {
        let text = self.0.get(name).map_or("", |text| text.trim());
        parse(text).map_err(|why| Error::usage("bad_request", format!("{name}: {why}")))
    }

    fn game(&self) -> Result<GameId, Error> {
        self.get("game", values::number).map(GameId)
    }

    fn seen_terms(&self) -> Result<Terms, Error> {
        self.get("terms", |text| serde_json::from_str(text))
    }

    /// The terms of a new game. The form's amounts are in RPS.
    fn new_terms(&self) -> Result<Terms, Error> {
        let coins = |text: &str| {
            values::amount(&format!("0{}rps", text.to_lowercase().trim_end_matches("rps")))
        };
        let mut stated = StatedTerms::default();
        stated.bond = Some(self.get("bond", coins)?);
        stated.wins = Some(self.get("wins", values::number)?);
        stated.gestures = Some(self.get("gestures", values::number)?);
        stated.commit_timeout_ms = Some(self.get("timeout", values::duration_ms)?);
        stated.reveal_timeout_ms = stated.commit_timeout_ms;
        stated.join_timeout_ms = Some(JOIN_TIMEOUT_MS);
        Ok(stated.with_bet(self.get("bet", coins)?))
    }
}

pub(super) async fn act(
    State(site): State<Arc<Site>>,
    Form(fields): Form<HashMap<String, String>>,
) -> Response {
    site.respond(move |frame| {
        let player = frame
            .site
            .player
            .as_deref()
            .ok_or_else(|| Error::usage("read_only", "this page only shows"))?;
        let place = perform(frame, player, &Fields(fields))?
            .map_or(String::new(), |game| format!("games/{game}"));
        Ok(Redirect::to(&format!("{}/{place}", frame.base)).into_response())
    })
    .await
}

/// Does what the form asks, and returns the game to show next.
fn perform(
    frame: &Frame<'_>,
    player: &dyn Player,
    fields: &Fields,
) -> Result<Option<GameId>, Error> {
    let receipt = match fields.0.get("do").map_or("", String::as_str) {
        "practise" => {
            return player
                .practise(fields.get("strategy", str::parse)?, fields.new_terms()?)
                .map(Some);
        }
        "offer" => player.send(Action::CreateGame { terms: fields.new_terms()?, opponent: None }),
        "join" => {
            player.send(Action::JoinGame { game: fields.game()?, terms: fields.seen_terms()? })
        }
        "enter" => player.send(Action::EnterRoom {
            room: RoomId(fields.get("room", values::number)?),
            terms: fields.seen_terms()?,
        }),
        "commit" => player.commit(
            fields.game()?,
            fields.get("round", values::number)?,
            fields.get("move", values::gesture)?,
        ),
        "cancel" => player.send(Action::CancelGame { game: fields.game()? }),
        "fund" => frame.ledger().fund(player.address(), LocalLedger::GRANT),
        _ => Err(Error::usage("bad_request", "the form does not say what to do")),
    };
    Ok(receipt?.game())
}
