//! Restricting this process's files, with Landlock.

use std::error::Error;
use std::path::PathBuf;

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus,
    path_beneath_rules,
};

/// An older kernel enforces the rights that it knows, and `system_calls` refuses the rest.
const LANDLOCK_VERSION: ABI = ABI::V5;

/// After this, the process can change only its working folder, and read only that and `readable`.
/// Landlock also keeps it from tracing other processes, or reading their memory.
pub(super) fn restrict(readable: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    let everything = AccessFs::from_all(LANDLOCK_VERSION);
    let reading = AccessFs::from_read(LANDLOCK_VERSION);
    let devices = AccessFs::MakeBlock | AccessFs::MakeChar | AccessFs::IoctlDev;
    let status = Ruleset::default()
        .handle_access(everything)?
        .create()?
        .add_rules(path_beneath_rules(readable, reading))?
        .add_rules(path_beneath_rules(["/dev/null"], AccessFs::ReadFile | AccessFs::WriteFile))?
        .add_rules(path_beneath_rules(["."], everything & !devices))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err("Landlock is missing or turned off; it needs Linux 5.13".into());
    }
    Ok(())
}
