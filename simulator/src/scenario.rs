//! Games written down as text: the one format for examples, regression tests and counterexamples.
//!
//! ```
//! let ledger = rps_simulator::scenario::run(
//!     "account alice 1000
//!      alice create 100
//!      alice join 1 ! self_play
//!      expect escrow 100",
//! )?;
//! assert_eq!(ledger.head().height, 1);
//! # Ok::<(), rps_simulator::scenario::ScenarioError>(())
//! ```

pub(crate) mod accounts;
pub(crate) mod expectation;
mod lexer;
mod parse;
pub(crate) mod step;

use std::time::Duration;

use crate::Simulator;
use accounts::{Cast, Memory};
use parse::{Line, Script};
use step::Step;

/// The largest scenario.
pub const MAX_BYTES: usize = 16 << 20;

/// Why a scenario did not pass. Lines count from 1.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ScenarioError {
    /// A line cannot be understood, or cannot be turned into a transaction.
    #[error("line {line}: {message}")]
    Unreadable {
        /// Which line.
        line: usize,
        /// What is wrong with it.
        message: String,
    },
    /// The contract did something other than what a line expects.
    #[error("line {line}: expected {expected}, but {happened}")]
    Failed {
        /// Which line.
        line: usize,
        /// What the line says.
        expected: String,
        /// What the contract did.
        happened: String,
        /// The ledger as that line left it.
        ledger: Box<Simulator>,
    },
}

/// Runs a scenario, as signed transactions on a fresh ledger, and returns that ledger.
///
/// The text is UTF-8, or UTF-16 with a byte-order mark. Account `alice` is `Key::named("alice")`.
pub fn run(text: impl AsRef<[u8]>) -> Result<Simulator, ScenarioError> {
    let Script { cast, lines } = parse::script(text.as_ref())?;
    let mut runner = Runner {
        ledger: Simulator::from_genesis(cast.genesis.clone()),
        cast,
        memory: Memory::default(),
    };
    for (line, content) in lines {
        let unreadable = |message| ScenarioError::Unreadable { line, message };
        if let Some(Mismatch { expected, happened }) = runner.run(&content).map_err(unreadable)? {
            return Err(ScenarioError::Failed {
                line,
                expected,
                happened,
                ledger: Box::new(runner.ledger),
            });
        }
    }
    Ok(runner.ledger)
}

pub(crate) struct Mismatch {
    expected: String,
    happened: String,
}

struct Runner {
    ledger: Simulator,
    cast: Cast,
    memory: Memory,
}

impl Runner {
    fn run(&mut self, line: &Line) -> Result<Option<Mismatch>, String> {
        let (actor, intent, refusal) = match line {
            Line::Expect(expectation) => {
                return Ok(expectation.check(self.ledger.state(), &self.cast));
            }
            Line::Step(Step::Wait(ms), _) => {
                let advanced = self.ledger.advance(Duration::from_millis(*ms));
                return advanced.map(|()| None).map_err(|why| why.to_string());
            }
            Line::Step(Step::Act(actor, intent), refusal) => (*actor, intent, *refusal),
        };
        let action = self.cast.action(self.ledger.state(), &self.memory, actor, intent)?;
        let result = self.ledger.send(self.cast.key(actor), action.clone());
        if result.is_ok() {
            self.memory.note(actor, intent, &action);
        }
        if result.as_ref().err().map(|why| why.code()) == refusal {
            return Ok(None);
        }
        Ok(Some(Mismatch {
            expected: refusal
                .map_or("it to be accepted".into(), |code| format!("the refusal {code}")),
            happened: match result {
                Ok(_) => "it was accepted".into(),
                Err(why) => format!("it was refused with {}: {why}", why.code()),
            },
        }))
    }
}
