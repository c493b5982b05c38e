//! Template helpers that fill in forms: their values, their choices and their errors.

use rps_client::reports::Status;
use rps_contract::{Amount, Move, Terms};
use rps_simulator::Strategy;

use crate::page::shared::accounts::owned_coins;
use crate::page::shared::action::FAUCET_THRESHOLD;
use crate::page::shared::form::FormError;
use crate::page::view::context::RenderContext;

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
        let error = self.request.returned_form.as_ref()?.error.as_ref()?;
        if error.field == Some(field) { self.unshown_error() } else { None }
    }

    /// The returned form's error, unless the template has shown it already. Each form ends with
    /// this, and so does `base.html`, so no error goes unshown on a screen that lacks its field.
    pub(crate) fn unshown_error(&self) -> Option<&FormError> {
        let error = self.request.returned_form.as_ref()?.error.as_ref()?;
        let was_shown = self.is_error_shown.replace(true);
        (!was_shown).then_some(error)
    }

    /// All that a refusal can depend on. When this changes, the script removes the refusal.
    pub(crate) fn circumstances(&self) -> String {
        let session = self.request.visitor.session.as_ref();
        let is_busy = session.is_some_and(|session| session.has_running_action());
        let balance = self.me.map(|me| me.balance.0);
        let games: Vec<_> =
            self.my_games.iter().map(|game| (game.game.0, game.player2.is_some())).collect();
        format!("{:?}", (self.is_stalled(), is_busy, balance, games))
    }

    /// The ledger's height. A form carries it, so that a repeat of the form can be recognised.
    pub(crate) fn height(&self) -> u64 {
        self.status.as_ref().map_or(0, |status| status.height)
    }

    /// The terms as a hidden field carries them, so that what is signed is what was shown.
    #[expect(clippy::expect_used, reason = "terms hold only numbers and amounts")]
    pub(crate) fn terms_json(&self, terms: &Terms) -> String {
        serde_json::to_string(terms).expect("terms can always be written as JSON")
    }

    pub(crate) fn can_use_faucet(&self) -> bool {
        self.me.is_some_and(|me| owned_coins(me.balance, &self.my_games) < FAUCET_THRESHOLD)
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
