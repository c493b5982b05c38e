//! Turning a form's fields into the action that it asks for.

use std::fmt::Display;

use axum::http::StatusCode;
use rps_client::JOIN_TIMEOUT_MS;
use rps_contract::{Address, Amount, GameId, RoomId, Terms};
use rps_simulator::values::{self, PartialTerms};

use crate::page::shared::accounts::find_account;
use crate::page::shared::action::{FormAction, PostedAction};
use crate::page::shared::form::{FormError, FormFields};
use crate::page::shared::site::Site;

/// What the player `me` has posted. It may read the ledger, to find an opponent.
pub(super) fn posted_action(
    fields: &FormFields,
    site: &Site,
    me: Address,
) -> Result<PostedAction, FormError> {
    let action = action(fields, site, me)?;
    let seen_height = values::number(fields.text("height")).ok();
    let submission = values::number(fields.text("submission")).ok();
    Ok(PostedAction { action, seen_height, submission, is_resent: fields.get("resent").is_some() })
}

/// The action that the field `do` names.
fn action(fields: &FormFields, site: &Site, me: Address) -> Result<FormAction, FormError> {
    let action = match fields.text("do") {
        "practise" => FormAction::Practise {
            strategy: generated_field(fields, "strategy", str::parse)?,
            terms: terms(fields)?,
        },
        "offer" => FormAction::Offer { terms: terms(fields)?, opponent: None },
        "challenge" => FormAction::Offer {
            terms: terms(fields)?,
            opponent: Some(typed_opponent(fields, site, me)?),
        },
        "rematch" => FormAction::Rematch {
            terms: terms(fields)?,
            opponent: generated_field(fields, "opponent", values::address)?,
        },
        "join" => FormAction::Join { game: game_id(fields)?, terms: terms(fields)? },
        "enter" => FormAction::Enter {
            room: RoomId(generated_field(fields, "room", values::number)?),
            terms: terms(fields)?,
        },
        "commit" => FormAction::Commit {
            game: game_id(fields)?,
            round: generated_field(fields, "round", values::number)?,
            gesture: generated_field(fields, "move", values::gesture)?,
        },
        "cancel" => FormAction::Cancel { game: game_id(fields)? },
        "decline" => FormAction::Decline { game: game_id(fields)? },
        "fund" => FormAction::Fund,
        _ => {
            let message = "The form does not say what to do.";
            return Err(FormError::new(StatusCode::BAD_REQUEST, message));
        }
    };
    Ok(action)
}

/// Parses a field that the page fills in, such as a hidden one. Nobody types in it, so a bad value
/// is an error of the whole form.
fn generated_field<T, E: Display>(
    fields: &FormFields,
    name: &str,
    parse: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, FormError> {
    parse(fields.text(name)).map_err(|error| {
        let message = format!("This form is damaged, so nothing was sent ({name}: {error}).");
        FormError::new(StatusCode::BAD_REQUEST, message)
    })
}

fn game_id(fields: &FormFields) -> Result<GameId, FormError> {
    generated_field(fields, "game", values::number).map(GameId)
}

/// The terms that the form showed, or else those that were filled in for a new game.
fn terms(fields: &FormFields) -> Result<Terms, FormError> {
    if fields.get("terms").is_some() {
        return generated_field(fields, "terms", |json| serde_json::from_str(json));
    }
    let bet = typed_amount(fields, "bet")?;
    let bond = typed_amount(fields, "bond")?;
    let wins = generated_field(fields, "wins", values::number)?;
    let gestures = generated_field(fields, "gestures", values::number)?;
    let timeout_ms = generated_field(fields, "timeout", values::duration_ms)?;
    let stated = PartialTerms {
        bond: Some(bond),
        wins: Some(wins),
        gestures: Some(gestures),
        commit_timeout_ms: Some(timeout_ms),
        reveal_timeout_ms: Some(timeout_ms),
        join_timeout_ms: Some(Some(JOIN_TIMEOUT_MS)),
        ..PartialTerms::default()
    };
    Ok(stated.with_bet(bet))
}

/// An amount in RPS. A comma can be the decimal point, since many phones offer no other.
fn typed_amount(fields: &FormFields, name: &'static str) -> Result<Amount, FormError> {
    let text = fields.text(name).to_lowercase();
    let number = text.trim_end_matches("rps").trim_end();
    if has_ambiguous_comma(number) {
        let message = "That comma could mean thousands or decimals: write it like 1500 or 1.5.";
        return Err(FormError::invalid_field(name, message));
    }
    // The leading zero makes ".5" and an empty field valid.
    let normalized = format!("0{}rps", number.replace(',', "."));
    values::amount(&normalized).map_err(|_| {
        let message =
            format!("Write the {name} as a number of RPS, like 2 or 0.5, with at most 8 decimals.");
        FormError::invalid_field(name, message)
    })
}

/// True for `1,500`, but not for `1,5` or `0,500`.
fn has_ambiguous_comma(number: &str) -> bool {
    number.split_once(',').is_some_and(|(before, after)| after.len() == 3 && before != "0")
}

fn typed_opponent(fields: &FormFields, site: &Site, me: Address) -> Result<Address, FormError> {
    let found = find_account(&*site.ledger, &site.names_for(Some(me)), fields.text("opponent"))
        .map_err(|error| FormError::from_error(&error).at_field("opponent"))?;
    let Some(opponent) = found else {
        let message = "Nobody here goes by that. Write a player's name or address.";
        return Err(FormError::invalid_field("opponent", message));
    };
    if !site.can_be_challenged(&opponent) {
        let message = "Name a person here, or press “Play the computer”.";
        return Err(FormError::invalid_field("opponent", message));
    }
    Ok(opponent)
}
