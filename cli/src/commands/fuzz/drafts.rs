//! Drafting an adapter, and refusing a draft that could produce false findings.

use std::path::Path;

use rps_evm::{Contract, DraftRecord, Drafted, UNFINISHED_MARK};

use crate::Result;
use crate::solidity::{self, Compiled, SoliditySource, Toolchain, bad_contract, shown};

/// Drafts an adapter for `game` that would compile at `path`, and does not save it.
pub(super) fn draft(
    toolchain: &Toolchain,
    compiled: &Compiled,
    game: &Contract,
    path: &Path,
) -> Result<Drafted> {
    let game_path = compiled.path_of(&game.file);
    let import_path = solidity::relative_path(path.parent().unwrap_or(path), &game_path);
    let compile = |text: &str| {
        let source = SoliditySource { path, unsaved_text: Some(text) };
        toolchain.compile(source).map(|compiled| compiled.build)
    };
    rps_evm::draft_adapter(&compiled.build, game, &import_path, compile, bad_contract)
}

/// If the game has changed since the adapter at `path` was drafted, a new draft must assume the
/// same. `compiled` is the adapter's build.
pub(super) fn require_up_to_date(compiled: &Compiled, path: &Path) -> Result<()> {
    if solidity::is_build_json(path) {
        return Ok(());
    }
    let Some(old) = DraftRecord::read(&solidity::read_source(path)?) else { return Ok(()) };
    let Some(game) = old.changed_game(&compiled.build) else { return Ok(()) };
    let drafted = draft(&Toolchain::of(path)?, compiled, game, path)?;
    // If fair play has broken, the search shows how.
    let Some(new) = DraftRecord::read(&drafted.source) else { return Ok(()) };

    let before = old.assumptions_not_in(&new).map(|assumption| format!("  Was: {assumption}\n"));
    let after = new.assumptions_not_in(&old).map(|assumption| format!("  Now: {assumption}\n"));
    let differences: String = before.chain(after).collect();
    if differences.is_empty() {
        return Ok(());
    }
    Err(bad_contract(format!(
        "{} has changed, and no longer fits what its adapter assumed:\n{differences}\
         Delete {} to have a new one drafted. To keep your edits, update its code and its list of \
         assumptions.",
        game.name,
        shown(path)
    )))
}

/// A draft with a mark holds a guess, which must not become a finding.
pub(super) fn require_finished(path: &Path) -> Result<()> {
    if solidity::is_build_json(path) {
        return Ok(());
    }
    let file = shown(path);
    let source = solidity::read_source(path)?;
    let mut marks = Vec::new();
    let mut lines = (1..).zip(source.lines()).peekable();
    while let Some((number, line)) = lines.next() {
        let Some((_, task)) = line.split_once(UNFINISHED_MARK) else { continue };
        marks.push(format!("{file}:{number}{task}"));
        let continues = |(_, line): &(u32, &str)| {
            line.trim_start().starts_with("// ") && !line.contains(UNFINISHED_MARK)
        };
        while let Some((_, line)) = lines.next_if(continues) {
            marks.push(format!("   {}", line.trim_start().trim_start_matches('/')));
        }
    }
    if marks.is_empty() {
        return Ok(());
    }
    Err(bad_contract(format!(
        "the adapter {file} is a draft that is not known to play fair games. Finish these lines, delete each \
         {UNFINISHED_MARK}, and run the same command again.\n{}",
        marks.join("\n")
    )))
}
