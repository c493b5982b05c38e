//! What a scenario can expect of the ledger.

use rps_contract::{Amount, Game, GameId, Outcome, PhaseName, Score};

use super::Mismatch;
use super::accounts::Cast;
use super::step::Actor;
use crate::State;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Expectation {
    Balance(Actor, Amount),
    Escrow(Amount),
    /// With no facts, only that the game exists.
    Game(GameId, Vec<Fact>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fact {
    Phase(PhaseName),
    Pot(Amount),
    Winner(Option<Actor>),
    Outcome(Option<Outcome>),
    Round(u16),
    Score(Score),
}

impl Expectation {
    pub(crate) fn check(&self, state: &State, cast: &Cast) -> Option<Mismatch> {
        let actual = match self {
            Self::Balance(actor, _) => {
                Self::Balance(*actor, state.account(&cast.address(*actor)).balance)
            }
            Self::Escrow(_) => Self::Escrow(state.escrow()),
            Self::Game(id, facts) => {
                let Some(game) = state.game(*id) else {
                    let happened = format!("there is no game {id}");
                    return Some(Mismatch { expected: self.words(cast), happened });
                };
                Self::Game(*id, facts.iter().map(|fact| fact.of(game, cast)).collect())
            }
        };
        (actual != *self).then(|| Mismatch {
            expected: self.words(cast),
            happened: format!("found {}", actual.words(cast)),
        })
    }

    /// What follows `expect` on its line.
    pub(crate) fn words(&self, cast: &Cast) -> String {
        match self {
            Self::Balance(actor, amount) => format!("balance {} {}", cast.name(*actor), amount.0),
            Self::Escrow(amount) => format!("escrow {}", amount.0),
            Self::Game(id, facts) => facts
                .iter()
                .fold(format!("game {id}"), |line, fact| format!("{line} {}", fact.words(cast))),
        }
    }
}

impl Fact {
    /// The same kind of fact, as it is in `game`.
    fn of(self, game: &Game, cast: &Cast) -> Self {
        let (view, play) = (game.get_game_state(), game.phase.play());
        match self {
            Self::Phase(_) => Self::Phase(view.phase),
            Self::Pot(_) => Self::Pot(view.pot),
            Self::Winner(_) => Self::Winner(view.winner.and_then(|winner| cast.actor(winner))),
            Self::Outcome(_) => Self::Outcome(game.phase.outcome()),
            Self::Round(_) => Self::Round(play.map_or(1, |play| play.round)),
            Self::Score(_) => Self::Score(play.map(|play| play.score).unwrap_or_default()),
        }
    }

    fn words(self, cast: &Cast) -> String {
        match self {
            Self::Phase(phase) => format!("phase={phase}"),
            Self::Pot(pot) => format!("pot={}", pot.0),
            Self::Winner(winner) => {
                format!("winner={}", winner.map_or("none", |actor| cast.name(actor)))
            }
            Self::Outcome(Some(outcome)) => format!("outcome={outcome}"),
            Self::Outcome(None) => "outcome=none".into(),
            Self::Round(round) => format!("round={round}"),
            Self::Score(score) => format!("score={score}"),
        }
    }
}
