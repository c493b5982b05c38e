//! The comment in which a draft records what it assumed, and of which code.
//!
//! An adapter with an old timeout or commitment would produce false findings. This record lets a
//! later run see that the contract no longer fits it.

use crate::{Build, Contract};

const HEADING: &str = "The draft assumed, for ";
const BEFORE_HASH: &str = " with code hash ";

/// What a draft's comment says that it assumed.
pub struct DraftRecord {
    game_name: String,
    code_hash: String,
    assumptions: Vec<String>,
}

impl DraftRecord {
    /// The text of the comment.
    pub(super) fn text(game: &Contract, assumptions: &[String]) -> String {
        let mut text = format!("{HEADING}{}{BEFORE_HASH}{}:", game.name, game.short_code_hash());
        for assumption in assumptions {
            text += &format!("\n- {assumption}");
        }
        text
    }

    /// Finds the record in an adapter's source. One that was written by hand has none, and nor has
    /// a draft that could not play a game to its end.
    pub fn read(source: &str) -> Option<Self> {
        let mut comments = source.lines().map(comment_in);
        let heading = comments.find_map(|comment| comment.strip_prefix(HEADING))?;
        let (game_name, code_hash) = heading.strip_suffix(':')?.split_once(BEFORE_HASH)?;
        let assumptions = comments.map_while(|comment| comment.strip_prefix("- "));
        Some(Self {
            game_name: game_name.to_owned(),
            code_hash: code_hash.to_owned(),
            assumptions: assumptions.map(str::to_owned).collect(),
        })
    }

    /// The game in the adapter's build, if its code is not the one that was drafted for.
    pub fn changed_game<'a>(&self, build: &'a Build) -> Option<&'a Contract> {
        let mut namesakes = build.contracts().iter().filter(|game| game.name == self.game_name);
        let is_unchanged = namesakes.clone().any(|game| game.short_code_hash() == self.code_hash);
        if is_unchanged { None } else { namesakes.next() }
    }

    /// The assumptions that `other` lacks.
    pub fn assumptions_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a String> {
        self.assumptions.iter().filter(|assumption| !other.assumptions.contains(assumption))
    }
}

/// The text of a comment line, or nothing for any other line.
fn comment_in(line: &str) -> &str {
    line.trim().strip_prefix("// ").unwrap_or_default()
}
