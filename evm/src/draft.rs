//! Drafting an adapter for a game.
//!
//! Names and types suggest what each function is for, and only playing decides. A guess that play
//! has not confirmed is marked in the draft, and a draft with a mark is never searched.
//!
//! `model` has a draft's parts, and `prober` has each `player` use one at a `table`. `names` and
//! `guesses` suggest calls, and `moves` how moves are numbered. `search` finds the calls that
//! seat both players, and `reveal` those that show a move, with the `commitment` that it sees
//! the contract hash. `payouts` finds how a fair game is paid, `exits` places the calls that
//! `ways_out` shows to be needed, and `deadlines` measures the periods. `source` writes the result,
//! with its `expressions` and a `record` of what it assumed.

mod commitment;
mod deadlines;
mod exits;
mod expressions;
mod guesses;
mod model;
mod moves;
mod names;
mod payouts;
mod player;
mod prober;
mod record;
mod reveal;
mod search;
mod source;
mod table;
mod ways_out;

use rps_simulator::target::{Property, check_fair_play};

use crate::{Adapter, Build, Contract, Error};
use guesses::Guesses;
use model::{Draft, Gap};
use prober::Prober;
pub use record::DraftRecord;
use source::AdapterSource;

/// A draft has this in a comment above each line that is left to finish.
pub const UNFINISHED_MARK: &str = "TODO(rps)";

/// An adapter's source, which compiles.
pub struct Drafted {
    /// The whole file.
    pub source: String,
    /// What it takes the contract to be, in a sentence each.
    pub assumptions: Vec<String>,
}

/// Whether some function of the contract could take a commitment, and another could reveal a move.
pub fn looks_like_a_game(contract: &Contract) -> bool {
    contract.can_be_deployed() && guesses::has_a_reveal(contract.real_abi())
}

/// Drafts an adapter for one of a build's contracts.
///
/// The adapter imports the game from `import_path`. `compile` builds a source as if it were the
/// adapter's file. If the draft is not known to play fair games, it has an [`UNFINISHED_MARK`].
pub fn draft_adapter<E>(
    build: &Build,
    game: &Contract,
    import_path: &str,
    mut compile: impl FnMut(&str) -> Result<Build, E>,
    as_error: fn(Error) -> E,
) -> Result<Drafted, E> {
    let source = AdapterSource::new(build, game, import_path);
    let with_helpers;
    let mut build = build;
    if guesses::may_need_helpers(game.real_abi()) {
        with_helpers = compile(&source.of_helpers())?;
        build = &with_helpers;
    }
    let mut prober = Prober::new(build, game).map_err(as_error)?;
    let guesses = Guesses::new(&prober);
    let mut draft = search::best_draft(&mut prober, &guesses).map_err(as_error)?;

    guesses.fill_in(&mut draft);
    if !guesses::names_a_fee(game) || draft.has_unexplained_loss() {
        draft.mark_fee_as_a_loss();
    }

    match compile(&source.of(&draft, &guesses)) {
        Ok(compiled) if draft.gaps.is_empty() => {
            draft.gaps.extend(gap_in_fair_play(&compiled, &source, &draft))
        }
        Ok(_) => {}
        // Some type that the draft names may be out of an adapter's reach.
        Err(_) => {
            draft = Draft::default();
            compile(&source.of(&draft, &guesses))?;
        }
    }
    Ok(Drafted { source: source.of(&draft, &guesses), assumptions: source.assumptions(&draft) })
}

/// Plays fair games through the compiled adapter, as a search would.
fn gap_in_fair_play(build: &Build, source: &AdapterSource<'_>, draft: &Draft) -> Option<Gap> {
    let contract =
        build.contracts().iter().find(|contract| contract.name == source.adapter_name())?;
    let findings = Adapter::deploy(build, contract)
        .map_err(Into::into)
        .and_then(|adapter| check_fair_play(&mut adapter.target()));
    let findings = match findings {
        Ok(findings) => findings,
        Err(error) => return Some(Gap::FairPlay(error.to_string())),
    };
    // The nine pairs have confirmed a single round, but not how a match is scored. No wrong guess
    // makes a contract pay more than it took.
    let mut findings = findings.iter().filter(|_| draft.terms.is_match());
    let finding = findings.find(|finding| finding.property != Property::PaysNoMoreThanWasStaked)?;
    Some(Gap::FairPlay(finding.to_string()))
}
