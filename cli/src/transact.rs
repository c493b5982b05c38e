//! Sending one action, or only trying or signing it, as the global options ask.
//!
//! `request.rs` holds a transaction that is yet to be signed. `advice.rs` adds the fix to a
//! refusal. `consent.rs` gets the user's agreement to terms that someone else wrote. `newcomer.rs`
//! sets up whatever a first game needs.

mod advice;
pub(crate) mod consent;
pub(crate) mod newcomer;
pub(crate) mod request;

use rps_client::reports::{DryRun, GameReport, TxReport};
use rps_contract::{Action, Address, GameId, format_duration};
use rps_simulator::Key;
use serde_json::json;

use crate::Result;
use crate::render::{games, hints};
use crate::session::Session;
use crate::terminal::report::Report;
use request::SigningRequest;

impl Session {
    /// Whether transactions are really sent, and not only tried or printed.
    pub(crate) fn sends_transactions(&self) -> bool {
        !self.options.dry_run && !self.options.sign_only && !self.options.unsigned
    }

    /// Sends, tries or prints `action`. If it was sent, `extend_report` adds to the receipt's
    /// report.
    pub(crate) fn transact(
        &self,
        actor: Address,
        action: Action,
        extend_report: impl FnOnce(&TxReport, Report) -> Result,
    ) -> Result {
        if self.options.sign_only || self.options.unsigned {
            return self.report_unsent(actor, action);
        }
        let ledger = self.ledger()?;
        let add_advice = |error| self.add_advice(error, actor, game_of_action(&action));
        if self.options.dry_run {
            let dry_run = ledger.dry_run(actor, &action).map_err(add_advice)?;
            return Ok(self.report_dry_run(&dry_run));
        }
        let sender = self.sender()?;
        let key = self.secret_key(actor)?;
        let receipt = sender.send(&key, action.clone()).map_err(add_advice)?;
        self.report_receipt(&receipt, extend_report)
    }

    /// As [`Self::transact`], for an action on a game, which is then reported as `show` does.
    pub(crate) fn transact_on_game(&self, actor: Address, action: Action) -> Result {
        self.transact(actor, action, |receipt, report| self.add_game_to_report(receipt, report))
    }

    fn add_game_to_report(&self, receipt: &TxReport, mut report: Report) -> Result {
        let Some(id) = receipt.game() else { return Ok(report) };
        let game = self.read_game_for_report(id)?;
        if game.summary.outcome.is_none() {
            report = report.line(games::standing(self.names(), &game.summary));
        }
        Ok(report.hints(hints::next_steps(self, &game.summary)).with_fields(game))
    }

    /// Reads a game, with its story only under `--json`: nothing else shows it here, and a busy
    /// node may refuse a long one.
    pub(crate) fn read_game_for_report(&self, id: GameId) -> Result<GameReport> {
        let ledger = self.ledger()?;
        if self.options.json {
            return ledger.game(id);
        }
        Ok(GameReport { summary: ledger.game_summary(id)?, story: Vec::new() })
    }

    /// Reports a transaction that has landed. If `extend_report` fails, the error says that it has.
    pub(crate) fn report_receipt(
        &self,
        receipt: &TxReport,
        extend_report: impl FnOnce(&TxReport, Report) -> Result,
    ) -> Result {
        let height = receipt.height;
        let json = json!({ "tx": receipt.tx, "height": height, "events": receipt.events });
        let report = Report::new(json).lines(games::event_lines(self.names(), &receipt.events));
        extend_report(receipt, report).map_err(|error| {
            error.reworded(|cause| {
                format!(
                    "the transaction was accepted in block {height}, so do not repeat it, but then: \
                     {cause}"
                )
            })
        })
    }

    /// Reports the events and balance changes that a transaction would cause.
    pub(crate) fn report_dry_run(&self, dry_run: &DryRun) -> Report {
        let names = self.names();
        let mut report = Report::new(json!({ "dry_run": true }))
            .with_fields(dry_run)
            .line("Dry run: nothing was kept. This would happen:");
        for line in games::event_lines(names, &dry_run.events) {
            report = report.line(format!("  {line}"));
        }
        for balance in &dry_run.balance_changes {
            let name = names.of(&balance.address);
            report = report.line(format!("  Balance of {name}: {}", balance.change));
        }
        report
    }

    /// Reports a transaction that is not sent: signed, or as a request to sign it elsewhere.
    fn report_unsent(&self, actor: Address, action: Action) -> Result {
        // The key comes first, so that typing a passphrase does not use up the lifetime.
        let key = if self.options.sign_only { Some(self.secret_key(actor)?) } else { None };
        let ledger = self.ledger()?;
        let status = ledger.status()?;
        let nonce = match self.options.nonce {
            Some(nonce) => nonce,
            None => ledger.account(actor)?.nonce,
        };
        let lifetime_ms = self.options.expires.unwrap_or(Key::EXPIRY_MS);
        let request = SigningRequest {
            chain_id: status.chain_id,
            sender: actor,
            nonce,
            time_ms: status.time_ms,
            expires_ms: status.time_ms.saturating_add(lifetime_ms),
            action,
        };

        let lifetime = format_duration(lifetime_ms);
        let submit = self.suggested_command("tx submit - < FILE");
        if let Some(key) = key {
            let hint = format!(
                "Signed, but not sent. It expires in {lifetime}. Save it, and send it with: {submit}"
            );
            return Ok(request.report_signed(&key)?.hint(hint));
        }
        let expires_tip =
            if self.options.expires.is_none() { ", unless you give --expires" } else { "" };
        let hint = format!(
            "Not signed. Save it, and run `rps tx sign FILE` on the machine that has the key. \
             It expires in {lifetime}{expires_tip}. To send it: {submit}"
        );
        Ok(request.report_unsigned()?.hint(hint))
    }
}

fn game_of_action(action: &Action) -> Option<GameId> {
    match *action {
        Action::JoinGame { game, .. }
        | Action::CommitMove { game, .. }
        | Action::RevealMove { game, .. }
        | Action::ClaimTimeout { game }
        | Action::CancelGame { game } => Some(game),
        _ => None,
    }
}
