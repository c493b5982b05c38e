//! `fund`, `transfer` and `balance`.

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::{Action, Address, Amount};
use rps_node::{IndexScope, LocalLedger};
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::session::Session;
use crate::terminal::prompt;
use crate::terminal::report::Report;

#[derive(Args)]
pub(crate) struct FundArgs {
    /// A key's name or an address [default: your key, or --as]
    account: Option<String>,
    /// How much [default: 100RPS, or the most that the node gives in one call]
    #[arg(value_parser = values::amount, allow_negative_numbers = true)]
    amount: Option<Amount>,
}

impl FundArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        if let Some(text) = &self.account
            && is_meant_as_amount(session, text)
        {
            let message = format!("the account comes first: `rps fund NAME {text}`");
            return Err(Error::new(Code::BadUsage, message));
        }
        if let Some(amount) = self.amount {
            session.output.hint_if_base_units(amount);
        }
        let to = session.resolve_account(self.account.as_deref())?;
        let status = ledger.status()?;
        let amount = self.amount.unwrap_or(status.grant());
        if session.sends_transactions() {
            let receipt = ledger.fund(to, amount)?;
            return session.report_receipt(&receipt, |_, report| add_balance(session, to, report));
        }

        let transfer = Action::Transfer { to, amount };
        if session.options.dry_run
            && let Some(faucet) = status.faucet
        {
            return Ok(session.report_dry_run(&ledger.dry_run(faucet, &transfer)?));
        }
        if session.is_remote() || session.options.log.is_some() || session.options.unsigned {
            let message = "only a ledger's own home or node can sign for its faucet, if it has one";
            return Err(Error::new(Code::NoFaucet, message));
        }
        let faucet_key = LocalLedger::open(&session.home)?.faucet()?;
        session.keys.add_to_cache(&faucet_key);
        session.transact(faucet_key.address(), transfer, |_, report| Ok(report))
    }
}

/// Whether text that was given as an account is an amount. A long run of digits may be an address.
fn is_meant_as_amount(session: &Session, text: &str) -> bool {
    !session.keys.contains(text) && text.len() < 32 && values::amount(text).is_ok()
}

#[derive(Args)]
pub(crate) struct TransferArgs {
    /// Who is paid: a key's name or an address
    account: String,
    /// How much, such as 0.1RPS. A bare number is in base units, 10^8 to 1 RPS
    #[arg(value_parser = values::amount, allow_negative_numbers = true)]
    amount: Amount,
}

impl TransferArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        let actor = session.acting_account()?;
        let to = session.resolve_account(Some(&self.account))?;
        session.output.hint_if_base_units(self.amount);
        let skips_check =
            session.options.yes || session.options.dry_run || session.key_name(&to).is_some();
        if !skips_check && !ledger.account(to)?.known {
            confirm_unknown_recipient()?;
        }
        let transfer = Action::Transfer { to, amount: self.amount };
        session.transact(actor, transfer, |_, report| add_balance(session, actor, report))
    }
}

fn confirm_unknown_recipient() -> Result<()> {
    let risk = "that address is neither a key here nor on the ledger: if it is a pasted hash, the \
                coins are lost for good";
    if prompt::can_ask() && prompt::confirm(&format!("Careful: {risk}. Send them?"))? {
        return Ok(());
    }
    Err(Error::new(Code::UnknownAccount, format!("{risk}. To send them anyway, add --yes")))
}

#[derive(Args)]
pub(crate) struct BalanceArgs {
    /// A key's name or an address [default: your key, or --as]
    account: Option<String>,
}

impl BalanceArgs {
    pub(super) fn run(self, session: &Session) -> Result {
        session.limit_index(IndexScope::default());
        let address = session.resolve_account(self.account.as_deref())?;
        add_balance(session, address, Report::new(json!({})))
    }
}

fn add_balance(session: &Session, address: Address, report: Report) -> Result {
    let account = session.ledger()?.account(address)?;
    let name = session.names().of(&address);
    Ok(report.line(format!("{name} has {}.", account.balance)).with_fields(account))
}
