//! Template helpers that fill in forms: their values, their choices and their errors.

use rps_client::reports::Status;
use rps_contract::{Amount, Move, Terms};
use rps_simulator::Strategy;

use crate::page::shared::action::FAUCET_THRESHOLD;
use crate::page::shared::form::FormError;
use crate::page::view::context::RenderContext;
use crate::random::random_bytes;

impl RenderContext<'_> {
    /// The value that a returned form had in this field, or else `default`.
    pub(crate) fn field_value<'b>(&'b self, field: &str, default: &'b str) -> &'b str {
        let Some(form) = &self.request.returned_form else { return default };
        form.fields.get(field).unwrap_or(default)
    }

    /// Whether `option` is the one to select in the list named `field`.
    pub(crate) fn is_selected(&self, field: &str, default: &str, option: impl ToString) -> bool {
        option.to_string() == self.field_value(field, default)
    }

    /// The returned form's error, if it is about this field.
    pub(crate) fn field_error(&self, field: &str) -> Option<&FormError> {
        self.returned_error().filter(|error| error.field == Some(field))
    }

    /// The returned form's error, if it is about the whole form.
    pub(crate) fn general_error(&self) -> Option<&FormError> {
        self.returned_error().filter(|error| error.field.is_none())
    }

    fn returned_error(&self) -> Option<&FormError> {
        self.request.returned_form.as_ref()?.error.as_ref()
    }

    /// The ledger's height. A form carries it, so that a repeat of the form can be recognised.
    pub(crate) fn height(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.height)
    }

    /// A random value by which a repeat of the sign-up form is recognised. Without randomness it
    /// is empty, and the form works without that protection.
    pub(crate) fn signup_ticket(&self) -> String {
        random_bytes::<16>().map(const_hex::encode).unwrap_or_default()
    }

    /// The terms as a hidden field carries them, so that what is signed is what was shown.
    #[expect(clippy::expect_used, reason = "terms hold only numbers and amounts")]
    pub(crate) fn terms_json(&self, terms: &Terms) -> String {
        serde_json::to_string(terms).expect("terms can always be written as JSON")
    }

    pub(crate) fn can_use_faucet(&self) -> bool {
        self.me.is_some_and(|me| me.balance < FAUCET_THRESHOLD)
    }

    /// How much the faucet gives.
    pub(crate) fn faucet_grant(&self) -> Amount {
        self.status.as_ref().map_or(Status::DEFAULT_GRANT, Status::grant)
    }

    /// The moves that these terms allow.
    pub(crate) fn gestures(&self, terms: &Terms) -> Vec<Move> {
        Move::ALL.into_iter().take(terms.gestures as usize).collect()
    }

    /// The strategies that the computer can be asked to play.
    pub(crate) fn strategies(&self) -> Vec<Strategy> {
        Strategy::ALL.iter().copied().filter(|strategy| strategy.plays_fair()).collect()
    }
}
