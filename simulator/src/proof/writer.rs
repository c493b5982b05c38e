//! Writing steps as a scenario, with the results that the reference model gives them.

use rps_contract::{Amount, GameId, Score};

use super::lockstep::Trial;
use super::reference::Reference;
use crate::scenario::accounts::Cast;
use crate::scenario::expectation::{Expectation, Fact};
use crate::scenario::step::{Intent, Step};

pub(super) struct ScenarioWriter<'a> {
    cast: &'a Cast,
    reference: Reference,
    now_ms: u64,
    steps: String,
}

impl<'a> ScenarioWriter<'a> {
    pub(super) fn new(cast: &'a Cast) -> Self {
        Self { cast, reference: Trial::new(cast).reference, now_ms: 0, steps: String::new() }
    }

    pub(super) fn step(&mut self, step: &Step) {
        self.steps += &step.line(self.cast);
        match step {
            Step::Wait(ms) => self.now_ms += ms,
            Step::Act(actor, intent) => {
                if let Err(code) = self.reference.act(self.now_ms, *actor, intent) {
                    self.steps += &format!(" ! {code}");
                }
            }
        }
        self.steps.push('\n');
    }

    pub(super) fn text(&self, title: &str) -> String {
        let accounts = self
            .cast
            .accounts
            .iter()
            .map(|(name, amount)| format!("account {name} {}\n", amount.0));
        let expected = expectations(&self.reference)
            .map(|expected| format!("expect {}\n", expected.words(self.cast)));
        format!(
            "# {title}\n{}{}{}",
            String::from_iter(accounts),
            self.steps,
            String::from_iter(expected)
        )
    }

    /// No `expect` line states a deadline, so a claim on each side of the last one pins it down.
    pub(super) fn deadline_check(&self) -> String {
        let live =
            (1..).zip(&self.reference.games).filter_map(|(id, game)| Some((id, game.deadline?)));
        let Some((id, deadline_ms)) =
            live.filter(|&(_, deadline_ms)| deadline_ms > self.now_ms).last()
        else {
            return String::new();
        };
        let claim = Step::Act(0, Intent::Claim { game: GameId(id) }).line(self.cast);
        let [to_deadline, past_it] =
            [deadline_ms - self.now_ms, 1].map(|ms| Step::Wait(ms).line(self.cast));
        format!("{to_deadline}\n{claim} ! deadline_not_reached\n{past_it}\n{claim}\n")
    }
}

fn expectations(reference: &Reference) -> impl Iterator<Item = Expectation> {
    let amount = |units: u128| Amount(u64::try_from(units).unwrap_or(u64::MAX));
    let games = (1..).map(GameId).zip(&reference.games).map(|(id, game)| {
        let standing =
            [Fact::Phase(game.phase), Fact::Round(game.round), Fact::Score(Score(game.score))];
        let ending =
            game.outcome.map(|outcome| [Fact::Outcome(Some(outcome)), Fact::Winner(game.winner)]);
        Expectation::Game(id, standing.into_iter().chain(ending.into_iter().flatten()).collect())
    });
    let balances = reference.balances.iter().enumerate();
    let balances = balances.map(move |(actor, &units)| Expectation::Balance(actor, amount(units)));
    let escrow = amount(reference.games.iter().map(|game| game.held).sum());
    games.chain(balances).chain([Expectation::Escrow(escrow)])
}
