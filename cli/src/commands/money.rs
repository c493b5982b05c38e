//! `fund`, `transfer` and `balance`.

use clap::Args;
use rps_contract::{Action, Address, Amount};
use rps_node::LocalLedger;
use rps_simulator::values;
use serde_json::json;

use crate::output::Report;
use crate::session::Session;
use crate::{Result, prompt, usage};

fn with_balance(session: &Session, address: Address, report: Report) -> Result {
    let account = session.ledger()?.account(address)?;
    Ok(report
        .line(format!("{} has {}.", session.names().of(&address), account.balance))
        .with(account))
}

#[derive(Args)]
pub(crate) struct Fund {
    /// A key's name or an address [default: the signer]
    account: Option<String>,
    /// How much; a node gives at most 100 RPS a call
    #[arg(default_value = "100RPS", value_parser = values::amount, allow_negative_numbers = true)]
    amount: Amount,
}

impl Fund {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        let is_amount = |text: &&String| {
            !session.keys.has(text) && text.len() < 32 && values::amount(text).is_ok()
        };
        if let Some(amount) = self.account.as_ref().filter(is_amount) {
            return Err(usage(
                "bad_usage",
                format!("the account comes first: `rps fund NAME {amount}`"),
            ));
        }
        session.output.mind_the_units(self.amount);
        let (to, amount) = (session.account(self.account.as_deref())?, self.amount);
        if session.sends() {
            let receipt = ledger.fund(to, amount)?;
            return session.landed(&receipt, |_, report| with_balance(session, to, report));
        }
        let action = Action::Transfer { to, amount };
        match (session.is_remote(), ledger.status()?.faucet) {
            (false, _) => session.transact(
                &LocalLedger::open(&session.home)?.faucet()?,
                action,
                |_, report| Ok(report),
            ),
            (true, Some(faucet)) if session.options.dry_run => {
                Ok(session.dry_run_report(&ledger.dry_run(faucet, &action)?))
            }
            (true, _) => {
                Err(usage("no_faucet", "only the node can sign for its faucet, if it has one"))
            }
        }
    }
}

#[derive(Args)]
pub(crate) struct Transfer {
    /// Who is paid: a key's name or an address
    account: String,
    /// How much: 0.1RPS, or 10000000 in base units
    #[arg(value_parser = values::amount, allow_negative_numbers = true)]
    amount: Amount,
}

impl Transfer {
    pub(super) fn run(self, session: &Session) -> Result {
        let (ledger, key) = (session.ledger()?, session.signer()?);
        let to = session.account(Some(&self.account))?;
        session.output.mind_the_units(self.amount);
        let vouched =
            session.options.yes || session.options.dry_run || session.key_name(&to).is_some();
        if !vouched && !ledger.account(to)?.known {
            let doubt = "that address is neither a key here nor on the ledger: if it is a pasted hash, the coins are lost for good";
            if !prompt::can_ask() || !prompt::confirm(&format!("Careful: {doubt}. Send them?"))? {
                return Err(usage(
                    "unknown_account",
                    format!("{doubt}. To send them anyway, add --yes"),
                ));
            }
        }
        session.transact(&key, Action::Transfer { to, amount: self.amount }, |_, report| {
            with_balance(session, key.address(), report)
        })
    }
}

#[derive(Args)]
pub(crate) struct Balance {
    /// A key's name or an address [default: the signer]
    account: Option<String>,
}

impl Balance {
    pub(super) fn run(self, session: &Session) -> Result {
        with_balance(session, session.account(self.account.as_deref())?, Report::new(json!({})))
    }
}
