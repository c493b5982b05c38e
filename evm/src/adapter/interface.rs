//! The functions that an adapter may have.

use alloy_json_abi::JsonAbi;
use rps_simulator::target::Action;

use crate::Error;
use crate::chain::Selector;

const HAND: &str = "address owner, uint8 move, bytes32 salt";
const HAND_AND_STAKE: &str = "address owner, uint8 move, bytes32 salt, uint256 stake";

/// The selector of each function that this adapter has.
#[derive(Clone)]
pub(super) struct Interface {
    pub(super) set_up: Option<Selector>,
    pub(super) prepare: Option<Selector>,
    pub(super) balance_of: Option<Selector>,
    /// Whether `join` has a `stake`. It cannot if the joiner pays in a later action.
    pub(super) join_takes_a_stake: bool,
    create: Option<Selector>,
    join: Option<Selector>,
    commit: Option<Selector>,
    reveal: Option<Selector>,
    claim: Option<Selector>,
    cancel: Option<Selector>,
    collect: Option<Selector>,
}

impl Interface {
    pub(super) fn of(abi: &JsonAbi) -> Result<Self, Error> {
        let join_takes_a_stake =
            !abi.function("join").into_iter().flatten().any(|join| join.inputs.len() == 3);
        Ok(Self {
            set_up: find(abi, "setUp", "")?,
            prepare: find(abi, "prepare", "")?,
            balance_of: find(abi, "balanceOf", "address player")?,
            join_takes_a_stake,
            create: find(abi, "create", HAND)?,
            join: find(abi, "join", if join_takes_a_stake { HAND_AND_STAKE } else { HAND })?,
            commit: find(abi, "commit", HAND)?,
            reveal: find(abi, "reveal", HAND)?,
            claim: find(abi, "claim", "")?,
            cancel: find(abi, "cancel", "")?,
            collect: find(abi, "collect", "")?,
        })
    }

    /// The name of the action's function, and its selector if the adapter has it.
    pub(super) fn function_for(&self, action: Action) -> (&'static str, Option<Selector>) {
        match action {
            Action::Create { .. } => ("create", self.create),
            Action::Join { .. } => ("join", self.join),
            Action::Commit { .. } => ("commit", self.commit),
            Action::Reveal { .. } => ("reveal", self.reveal),
            Action::Claim => ("claim", self.claim),
            Action::Cancel => ("cancel", self.cancel),
            Action::Collect => ("collect", self.collect),
            _ => ("such action", None),
        }
    }
}

/// A function that is nearly right is an error. It would never be called, and that could pass a
/// faulty contract or fail a sound one.
fn find(abi: &JsonAbi, name: &str, parameters: &str) -> Result<Option<Selector>, Error> {
    let types: Vec<&str> =
        parameters.split(", ").filter_map(|text| text.split(' ').next()).collect();
    let signature = format!("{name}({})", types.join(","));
    if let Some(function) = abi.functions().find(|function| function.signature() == signature) {
        return Ok(Some(function.selector()));
    }
    match abi.functions().find(|function| function.name.eq_ignore_ascii_case(name)) {
        Some(similar) => Err(Error(format!(
            "the adapter has `{}`, which would never be called: declare it as `function \
             {name}({parameters}) public`",
            similar.signature()
        ))),
        None => Ok(None),
    }
}
