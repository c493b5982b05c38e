//! Output and prompts.

pub(crate) mod output;
pub(crate) mod prompt;
