//! A posted form's fields and its error, which a screen shows when the form is returned.

use std::collections::HashMap;
use std::fmt::Display;

use axum::http::StatusCode;
use rps_client::Error;
use rps_contract::GameId;

use crate::http::http_status_of;

/// The values of a posted form, by the names of its fields.
#[derive(Clone)]
pub(crate) struct FormFields(HashMap<String, String>);

impl FormFields {
    pub(crate) fn new(values: HashMap<String, String>) -> Self {
        Self(values)
    }

    /// A field's value, trimmed.
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim())
    }

    /// Like [`Self::get`], but a missing field counts as empty.
    pub(crate) fn text(&self, name: &str) -> &str {
        self.get(name).unwrap_or("")
    }
}

/// A form that is shown again as it was filled in, because it was rejected or is still pending.
pub(crate) struct ReturnedForm {
    pub(crate) fields: FormFields,
    /// `None` while its action is pending.
    pub(crate) error: Option<FormError>,
}

/// Why a form's action was not carried out, in words for the player.
#[derive(Clone, Debug)]
pub(crate) struct FormError {
    /// The field at fault. `None` if the error is about the whole form.
    pub(crate) field: Option<&'static str>,
    pub(crate) message: String,
    /// A game to link to beside the message.
    pub(crate) game: Option<GameId>,
    pub(crate) status: StatusCode,
    /// It is a mistake in what was typed, so it holds until the player types again. Any other error
    /// holds only until their balance, their games or the connection change.
    pub(crate) is_typing_mistake: bool,
}

impl FormError {
    /// An error about the whole form.
    pub(crate) fn new(status: StatusCode, message: impl Display) -> Self {
        Self {
            field: None,
            message: message.to_string(),
            game: None,
            status,
            is_typing_mistake: false,
        }
    }

    /// The value of one field is not acceptable.
    pub(crate) fn invalid_field(field: &'static str, message: impl Display) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message).mistyped_in(field)
    }

    /// Shows the error's own message, as a sentence.
    pub(crate) fn from_error(error: &Error) -> Self {
        let mut message = format!("{error}.");
        if let Some(first_letter) = message.get_mut(..1) {
            first_letter.make_ascii_uppercase();
        }
        Self::new(http_status_of(error), message)
    }

    pub(crate) fn mistyped_in(self, field: &'static str) -> Self {
        Self { is_typing_mistake: true, ..self.at_field(field) }
    }

    pub(crate) fn at_field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }
}
