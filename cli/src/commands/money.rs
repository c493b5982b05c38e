//! `fund`, `transfer` and `balance`.

use clap::Args;
use rps_client::{Code, Error};
use rps_contract::{Action, Address, Amount};
use rps_node::{IndexScope, LocalLedger};
use rps_simulator::values;
use serde_json::json;

use crate::Result;
use crate::session::Session;
use crate::terminal::output::Report;
use crate::terminal::prompt;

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
    /// How much [default: 100RPS, or the most that the node gives in one call]
    #[arg(value_parser = values::amount, allow_negative_numbers = true)]
    amount: Option<Amount>,
}

impl Fund {
    pub(super) fn run(self, session: &Session) -> Result {
        let ledger = session.ledger()?;
        let is_amount = |text: &&String| {
            !session.keys.has(text) && text.len() < 32 && values::amount(text).is_ok()
        };
        if let Some(amount) = self.account.as_ref().filter(is_amount) {
            return Err(Error::new(
                Code::BadUsage,
                format!("the account comes first: `rps fund NAME {amount}`"),
            ));
        }
        self.amount.into_iter().for_each(|amount| session.output.mind_the_units(amount));
        let (to, status) = (session.account(self.account.as_deref())?, ledger.status()?);
        let amount = self.amount.unwrap_or(status.grant());
        if session.sends() {
            let receipt = ledger.fund(to, amount)?;
            return session.landed(&receipt, |_, report| with_balance(session, to, report));
        }
        let action = Action::Transfer { to, amount };
        match (session.is_remote(), status.faucet) {
            (_, Some(faucet)) if session.options.dry_run => {
                Ok(session.dry_run_report(&ledger.dry_run(faucet, &action)?))
            }
            (false, _) if session.options.log.is_none() && !session.options.unsigned => {
                let faucet = LocalLedger::open(&session.home)?.faucet()?;
                session.keys.lend(&faucet);
                session.transact(faucet.address(), action, |_, report| Ok(report))
            }
            _ => Err(Error::new(
                Code::NoFaucet,
                "only a ledger's own home or node can sign for its faucet, if it has one",
            )),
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
        let (ledger, sender) = (session.ledger()?, session.actor()?);
        let to = session.account(Some(&self.account))?;
        session.output.mind_the_units(self.amount);
        let vouched =
            session.options.yes || session.options.dry_run || session.key_name(&to).is_some();
        if !vouched && !ledger.account(to)?.known {
            let doubt = "that address is neither a key here nor on the ledger: if it is a pasted hash, the coins are lost for good";
            if !prompt::can_ask() || !prompt::confirm(&format!("Careful: {doubt}. Send them?"))? {
                return Err(Error::new(
                    Code::UnknownAccount,
                    format!("{doubt}. To send them anyway, add --yes"),
                ));
            }
        }
        session.transact(sender, Action::Transfer { to, amount: self.amount }, |_, report| {
            with_balance(session, sender, report)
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
        session.index_only(IndexScope::default());
        with_balance(session, session.account(self.account.as_deref())?, Report::new(json!({})))
    }
}
