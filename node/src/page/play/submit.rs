//! Reading a form, and answering it. A form is posted to the page that it is on, so that one which
//! is not done gets that page back, with the cause and with all that was typed.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use rps_client::JOIN_TIMEOUT_MS;
use rps_contract::{Address, Amount, GameId, RoomId, Terms};
use rps_simulator::values::{self, StatedTerms};

use crate::page::shared::site::{Audience, Site, Visit};
use crate::page::play::execute::{Setback, Wish};
use crate::page::play::guest_gate as door;
use crate::page::view::search;
use crate::blocking;

const MAX_FORM_BYTES: usize = 8 << 10;
const TIME_TO_SEND_A_FORM: Duration = Duration::from_secs(10);
/// After this the page comes back, and says that the form is still on its way.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Default)]
pub(crate) struct Fields(HashMap<String, String>);

/// A form that was not done, or with no setback, is not done yet.
pub(crate) struct Rejected {
    pub(crate) fields: Fields,
    pub(crate) setback: Option<Setback>,
}

impl Fields {
    pub(crate) async fn read(body: Body) -> Result<Self, StatusCode> {
        let bytes =
            tokio::time::timeout(TIME_TO_SEND_A_FORM, axum::body::to_bytes(body, MAX_FORM_BYTES))
                .await;
        let bytes = bytes
            .map_err(|_| StatusCode::REQUEST_TIMEOUT)?
            .map_err(|_| StatusCode::PAYLOAD_TOO_LARGE)?;
        serde_urlencoded::from_bytes(&bytes).map(Self).map_err(|_| StatusCode::BAD_REQUEST)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|text| text.trim())
    }

    /// A field that nobody types in.
    fn get<T, E: Display>(
        &self,
        name: &str,
        parse: impl FnOnce(&str) -> Result<T, E>,
    ) -> Result<T, Setback> {
        let damaged = |why| {
            Setback::of_field(
                "",
                format!("This form is damaged, so nothing was sent ({name}: {why})."),
            )
        };
        parse(self.text(name).unwrap_or_default()).map_err(damaged)
    }

    /// An amount in RPS. Many phones offer only a comma for the decimal point.
    fn coins(&self, name: &'static str) -> Result<Amount, Setback> {
        let text = self.text(name).unwrap_or_default().to_lowercase();
        let number = text.trim_end_matches("rps").trim_end();
        if number.split_once(',').is_some_and(|(whole, rest)| rest.len() == 3 && whole != "0") {
            return Err(Setback::of_field(
                name,
                "That comma could mean thousands or decimals: write it like 1500 or 1.5.",
            ));
        }
        let unreadable = |_| {
            Setback::of_field(
                name,
                format!(
                    "Write the {name} as a number of RPS, like 2 or 0.5, with at most 8 decimals."
                ),
            )
        };
        values::amount(&format!("0{}rps", number.replace(',', "."))).map_err(unreadable)
    }

    /// The terms of a new game, or those that the form showed.
    fn terms(&self) -> Result<Terms, Setback> {
        if self.0.contains_key("terms") {
            return self.get("terms", |text| serde_json::from_str(text));
        }
        let (bet, mut stated) = (self.coins("bet")?, StatedTerms::default());
        stated.bond = Some(self.coins("bond")?);
        stated.wins = Some(self.get("wins", values::number)?);
        stated.gestures = Some(self.get("gestures", values::number)?);
        stated.commit_timeout_ms = Some(self.get("timeout", values::duration_ms)?);
        stated.reveal_timeout_ms = stated.commit_timeout_ms;
        stated.join_timeout_ms = Some(JOIN_TIMEOUT_MS);
        Ok(stated.with_bet(bet))
    }

    fn opponent(&self, site: &Site) -> Result<Address, Setback> {
        let unknown = || {
            Setback::of_field(
                "opponent",
                "Nobody here goes by that. Write a player's name or address.",
            )
        };
        match search::account(
            &*site.ledger,
            &site.names(),
            self.text("opponent").unwrap_or_default(),
        ) {
            Ok(Some(found)) if !site.takes_challenges(&found) => Err(Setback::of_field(
                "opponent",
                "Name a person here, or press “Play the computer”.",
            )),
            Ok(found) => found.ok_or_else(unknown),
            Err(why) => Err(Setback::of_error("opponent", &why)),
        }
    }

    fn wish(&self, site: &Site) -> Result<Wish, Setback> {
        let game = || self.get("game", values::number).map(GameId);
        Ok(match self.text("do").unwrap_or_default() {
            "practise" => Wish::Practise(self.get("strategy", str::parse)?, self.terms()?),
            "offer" => Wish::Offer(self.terms()?, None),
            "challenge" => Wish::Offer(self.terms()?, Some(self.opponent(site)?)),
            "rematch" => Wish::Rematch(self.terms()?, self.get("opponent", values::address)?),
            "join" => Wish::Join(game()?, self.terms()?),
            "enter" => Wish::Enter(RoomId(self.get("room", values::number)?), self.terms()?),
            "commit" => Wish::Commit(
                game()?,
                self.get("round", values::number)?,
                self.get("move", values::gesture)?,
            ),
            "cancel" => Wish::Cancel(game()?),
            "fund" => Wish::Fund,
            _ => return Err(Setback::of_field("", "The form does not say what to do.")),
        })
    }
}

/// Does what a POST asks, and goes on to the game. Or else has the page drawn, to say why not.
pub(crate) async fn act(visit: Visit, request: Request, next: Next) -> Response {
    if request.method() != Method::POST {
        return next.run(request).await;
    }
    if matches!(visit.visitor.audience, Audience::Public) {
        return (StatusCode::METHOD_NOT_ALLOWED, "This page only shows.").into_response();
    }
    let (mut head, body) = request.into_parts();
    let fields = match Fields::read(body).await {
        Ok(fields) => fields,
        Err(status) => {
            return (status, "A form is at most 8 KiB, and arrives within 10 s.").into_response();
        }
    };
    let done = match (fields.text("do"), head.extensions.get::<Arc<door::Door>>()) {
        (Some("welcome"), Some(door)) => {
            Arc::clone(door).welcome(&visit, &fields, &head.headers).await.map(Some)
        }
        (_, door) => submit(&visit, &fields, door.cloned()).await,
    };
    let setback = match done {
        Ok(Some(response)) => return response,
        not_yet => not_yet.err(),
    };
    let status = setback.as_ref().map_or(StatusCode::ACCEPTED, |setback| setback.status);
    head.extensions.insert(Arc::new(Rejected { fields, setback }));
    (status, next.run(Request::from_parts(head, Body::empty())).await).into_response()
}

async fn submit(
    visit: &Visit,
    fields: &Fields,
    door: Option<Arc<door::Door>>,
) -> Result<Option<Response>, Setback> {
    let nobody = Setback {
        status: StatusCode::FORBIDDEN,
        ..Setback::of_field("", "Nobody is playing in this browser, so nothing was sent.")
    };
    let seat = visit.visitor.seat.as_ref().ok_or(nobody)?;
    let (site, form, me) = (Arc::clone(&visit.site), fields.clone(), seat.player.address());
    let allowed = blocking(move || {
        Ok(form
            .wish(&site)
            .and_then(|wish| door.map_or(Ok(()), |door| door.allow(me, wish)).map(|()| wish)))
    });
    let wish = allowed.await.map_err(|why| Setback::of_error("", &why))??;
    let errand = seat.undertake(&visit.site, wish, fields.get("height", values::number).ok())?;
    let Some(game) = errand.ending(PATIENCE).await.transpose()? else { return Ok(None) };
    let place = game.map_or(String::new(), |game| format!("games/{game}"));
    Ok(Some(Redirect::to(&format!("{}/{place}", visit.base())).into_response()))
}
