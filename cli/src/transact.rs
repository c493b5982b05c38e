//! Sending one action, or trying it, or only signing it, as the options ask.

pub(crate) mod request;

use rps_client::reports::{DryRun, GameReport, TxReport};
use rps_client::{Code, Error, describe};
use rps_contract::{Action, Address, Amount, GameId, Terms};
use rps_simulator::Key;
use serde_json::json;

use crate::Result;
use crate::render::present;
use crate::session::Session;
use crate::terminal::output::Report;
use crate::terminal::prompt;
use crate::transact::request::Request;

impl Session {
    /// Whether transactions are really sent.
    pub(crate) fn sends(&self) -> bool {
        !self.options.dry_run && !self.options.sign_only && !self.options.unsigned
    }

    /// Sends `action`, and adds its receipt to what `then` reports of the ledger afterwards.
    pub(crate) fn transact(
        &self,
        sender: Address,
        action: Action,
        then: impl FnOnce(&TxReport, Report) -> Result,
    ) -> Result {
        if self.options.sign_only || self.options.unsigned {
            return self.hand_over(sender, action);
        }
        let (ledger, advised) =
            (self.ledger()?, |error| self.advised(error, sender, game_of(&action)));
        if self.options.dry_run {
            return Ok(self.dry_run_report(&ledger.dry_run(sender, &action).map_err(advised)?));
        }
        self.landed(
            &self.sender()?.send(&self.key(sender)?, action.clone()).map_err(advised)?,
            then,
        )
    }

    /// Sends an action on a game, and reports as `show` does.
    pub(crate) fn transact_on_game(&self, sender: Address, action: Action) -> Result {
        self.transact(sender, action, |receipt, report| self.and_its_game(receipt, report))
    }

    fn and_its_game(&self, receipt: &TxReport, report: Report) -> Result {
        let Some(id) = receipt.game() else { return Ok(report) };
        let game = self.game_to_report(id)?;
        let standing =
            game.summary.outcome.is_none().then(|| present::standing(self.names(), &game.summary));
        Ok(report.lines(standing).hints(present::next_steps(self, &game.summary)).with(game))
    }

    /// Only JSON shows the story here, and a crowded node may refuse a long one.
    pub(crate) fn game_to_report(&self, id: GameId) -> Result<GameReport> {
        match self.options.json {
            true => self.ledger()?.game(id),
            false => {
                Ok(GameReport { summary: self.ledger()?.game_summary(id)?, story: Vec::new() })
            }
        }
    }

    pub(crate) fn landed(
        &self,
        receipt: &TxReport,
        then: impl FnOnce(&TxReport, Report) -> Result,
    ) -> Result {
        let report = Report::new(
            json!({ "tx": receipt.tx, "height": receipt.height, "events": receipt.events }),
        );
        then(receipt, report.lines(present::events(self.names(), &receipt.events))).map_err(
            |error| {
                error.reworded(|why| {
                    format!(
                        "the transaction landed in block {}, so do not repeat it, but then: {why}",
                        receipt.height
                    )
                })
            },
        )
    }

    pub(crate) fn dry_run_report(&self, dry_run: &DryRun) -> Report {
        let changes = dry_run.balance_changes.iter();
        Report::new(json!({ "dry_run": true }))
            .with(dry_run)
            .line("Dry run: nothing was kept. This would happen:")
            .lines(
                present::events(self.names(), &dry_run.events)
                    .into_iter()
                    .map(|line| format!("  {line}")),
            )
            .lines(changes.map(|change| {
                format!("  Balance of {}: {}", self.names().of(&change.address), change.change)
            }))
    }

    /// Prints a transaction that is not sent: signed, or as a request to sign it elsewhere.
    fn hand_over(&self, sender: Address, action: Action) -> Result {
        // The minute that it lasts must not be spent on typing a passphrase.
        let key = self.options.sign_only.then(|| self.key(sender)).transpose()?;
        let (ledger, options) = (self.ledger()?, &self.options);
        let (status, lifetime_ms) = (ledger.status()?, options.expires.unwrap_or(Key::EXPIRY_MS));
        let nonce = options
            .nonce
            .map_or_else(|| ledger.account(sender).map(|account| account.nonce), Ok)?;
        let request = Request {
            chain_id: status.chain_id,
            sender,
            nonce,
            time_ms: status.time_ms,
            expires_ms: status.time_ms.saturating_add(lifetime_ms),
            action,
        };
        let (within, submit) = (describe::duration(lifetime_ms), self.command("tx submit HEX"));
        match key {
            Some(key) => Ok(request
                .signed_by(&key)?
                .hints([format!("Signed, and not sent. Within {within}: {submit}")])),
            None => {
                let more = if options.expires.is_none() { "; --expires gives longer" } else { "" };
                Ok(request.unsigned()?.hints([format!("Not signed. Where the key is: rps tx sign FILE. Then, within {within} of now{more}: {submit}")]))
            }
        }
    }

    /// Adds the fix to a refusal that has one.
    pub(crate) fn advised(&self, error: Error, sender: Address, game: Option<GameId>) -> Error {
        use rps_contract::RefusalCode::*;
        let Some(code) = error.refusal() else { return error };
        let advice = match code {
            InsufficientFunds => format!(
                "get more with `{}`",
                self.command(&format!("fund {}", self.names().of(&sender)))
            ),
            SelfPlay | NotAPlayer | NotCreator | NotOwner | NotInvited => {
                format!("it was sent as {}: choose another key with --as", self.names().of(&sender))
            }
            DuplicateCommitment => "commit again with a new salt".into(),
            CommitmentMismatch => {
                "nothing is lost: check the move and salt, and try again before the deadline".into()
            }
            TermsMismatch => "they changed just now: run the command again to see them".into(),
            WrongPhase | DeadlinePassed | DeadlineNotReached | AlreadyCommitted
            | AlreadyRevealed => {
                let game = game.and_then(|game| self.ledger().ok()?.game_summary(game).ok());
                let Some(game) = game else { return error };
                let steps = present::next_steps(self, &game);
                return error.reworded(|why| {
                    [vec![why.into(), present::standing(self.names(), &game)], steps]
                        .concat()
                        .join("\n")
                });
            }
            _ => return error,
        };
        error.reworded(|why| format!("{why}; {advice}"))
    }

    /// Shows terms that someone else wrote, and on a terminal asks whether to take them.
    pub(crate) fn agree_to(
        &self,
        what: &str,
        terms: &Terms,
        max_stake: Option<Amount>,
    ) -> Result<()> {
        let stake = terms.stake().unwrap_or(Amount(u64::MAX));
        if let Some(most) = max_stake.filter(|&most| stake > most) {
            let why = format!(
                "the bet and bond of {what} come to {stake}, which is more than --max-stake, {most}"
            );
            return Err(Error::new(Code::StakeTooHigh, why));
        }
        let shown = format!("Terms of {what}: {}.", describe::terms(terms));
        if self.options.yes || !self.sends() || !prompt::can_ask() {
            self.output.hint(&shown);
            return Ok(());
        }
        if !prompt::confirm(&format!("{shown}\nYou can lose up to {stake}. Go ahead?"))? {
            return Err(Error::new(Code::Declined, "nothing was sent"));
        }
        Ok(())
    }
}

fn game_of(action: &Action) -> Option<GameId> {
    match *action {
        Action::JoinGame { game, .. }
        | Action::CommitMove { game, .. }
        | Action::RevealMove { game, .. }
        | Action::ClaimTimeout { game }
        | Action::CancelGame { game } => Some(game),
        _ => None,
    }
}
