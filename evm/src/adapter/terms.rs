//! Reading an adapter's getters: its shape, bet, fee, periods and number of rounds.

use alloy_dyn_abi::{DynSolValue, FunctionExt, JsonAbiExt};
use alloy_json_abi::{Function, JsonAbi};
use revm::primitives::U256;
use rps_simulator::target::{Hello, Shape, Support};

use super::interface::Interface;
use super::steps::require_success;
use crate::Error;
use crate::chain::accounts::{ADAPTER, OWNER};
use crate::chain::{Chain, Outcome, State, Transaction};

const MAX_PERIOD_SECONDS: u64 = 10 * 366 * 86_400;
/// One more than a search takes, so that it can say so.
const MAX_TIMEOUTS_READ: usize = 9;

pub(super) fn read_hello(
    chain: &mut Chain,
    state: &State,
    abi: &JsonAbi,
    interface: &Interface,
) -> Result<Hello, Error> {
    let mut getters = Getters { chain, state, abi };
    let missing = |declaration| Error(format!("the adapter needs a line such as `{declaration}`"));
    let shape = match getters.value("shape")?.as_ref().and_then(DynSolValue::as_str) {
        Some("separate") => Shape::Separate,
        Some("sealed") => Shape::Sealed,
        Some("open") => Shape::Open,
        _ => {
            return Err(Error(
                r#"the adapter's `shape` must be "separate", "sealed" or "open""#.into(),
            ));
        }
    };
    let bet = getters.number("bet")?.ok_or_else(|| missing("uint256 public bet = 1 ether;"))?;
    let time_to_act = getters.number("timeToAct")?;
    let time_to_act =
        time_to_act.ok_or_else(|| missing("uint256 public timeToAct = 5 minutes;"))?;

    let mut hello = Hello::new(shape, bet.saturating_to(), period_ms("timeToAct", time_to_act)?);
    hello.fee = getters.number("fee")?.unwrap_or_default().saturating_to();
    hello.wins = getters.number("wins")?.map(|wins| wins.saturating_to());
    hello.rounds = getters.number("rounds")?.map(|rounds| rounds.saturating_to());
    for timeout in getters.timeouts()? {
        hello.timeouts_ms.push(period_ms("timeouts", timeout)?);
    }
    if hello.timeouts_ms.len() > 1 {
        // The first is the default, which the adapter's own replace.
        hello.timeouts_ms.remove(0);
    }
    hello.supports.extend(interface.join_takes_a_stake.then_some(Support::Stake));
    hello.supports.push(Support::OnPayment);
    Ok(hello)
}

fn period_ms(name: &str, seconds: U256) -> Result<u64, Error> {
    match seconds.saturating_to() {
        seconds @ 1..=MAX_PERIOD_SECONDS => Ok(seconds * 1_000),
        _ => Err(Error(format!(
            "the adapter's `{name}` gives {seconds}: a period is 1 second to 10 years, in seconds"
        ))),
    }
}

struct Getters<'a> {
    chain: &'a mut Chain,
    state: &'a State,
    abi: &'a JsonAbi,
}

impl<'a> Getters<'a> {
    fn function(&self, name: &str) -> Option<&'a Function> {
        self.abi.function(name)?.first()
    }

    fn call(&mut self, getter: &Function, arguments: &[DynSolValue]) -> Result<Outcome, Error> {
        let data = getter.abi_encode_input(arguments).map_err(|_| wrong_type(&getter.name))?;
        self.chain.run(self.state, &Transaction::call(OWNER, ADAPTER, data))
    }

    /// `None` if the adapter has no such getter.
    fn value(&mut self, name: &str) -> Result<Option<DynSolValue>, Error> {
        let Some(getter) = self.function(name) else { return Ok(None) };
        let outcome = self.call(getter, &[])?;
        let output = require_success(self.chain, &outcome, &format!("`{name}`"))?;
        only_value(getter, &output).map(Some)
    }

    fn number(&mut self, name: &str) -> Result<Option<U256>, Error> {
        self.value(name)?.map(|value| as_number(name, &value)).transpose()
    }

    /// They are what a function returns, or a public array, whose getter takes an index.
    fn timeouts(&mut self) -> Result<Vec<U256>, Error> {
        let name = "timeouts";
        let Some(getter) = self.function(name) else { return Ok(Vec::new()) };
        let mut values = Vec::new();
        if getter.inputs.is_empty() {
            match self.value(name)? {
                Some(DynSolValue::Array(items) | DynSolValue::FixedArray(items)) => values = items,
                other => values.extend(other),
            }
        } else {
            for index in 0..MAX_TIMEOUTS_READ {
                let Ok(output) = self.call(getter, &[U256::from(index).into()])?.result else {
                    break;
                };
                values.push(only_value(getter, &output)?);
            }
        }
        values.iter().map(|value| as_number(name, value)).collect()
    }
}

fn only_value(getter: &Function, output: &[u8]) -> Result<DynSolValue, Error> {
    match getter.abi_decode_output(output).as_deref() {
        Ok([value]) => Ok(value.clone()),
        _ => Err(wrong_type(&getter.name)),
    }
}

fn as_number(name: &str, value: &DynSolValue) -> Result<U256, Error> {
    value.as_uint().map(|(number, _)| number).ok_or_else(|| wrong_type(name))
}

fn wrong_type(name: &str) -> Error {
    let declaration = match name {
        "shape" => "string",
        "timeouts" => "uint256[]",
        _ => "uint256",
    };
    Error(format!(
        "the adapter's `{name}` has another type: declare it as `{declaration} public {name}`"
    ))
}
