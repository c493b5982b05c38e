//! Deciding whether a closed case breaks a property.

use super::closing::{BalanceReading, ClosedCase};
use super::history::SentStep;
use super::property::Property;
use super::protocol::Hello;

/// A case that breaks one property, and the balances that show it.
#[derive(Clone, Debug)]
pub(super) struct PropertyViolation {
    pub(super) property: Property,
    pub(super) case: ClosedCase,
    pub(super) reading: BalanceReading,
}

impl PropertyViolation {
    /// The violation of `property` in `case`, if there is one.
    pub(super) fn find(property: Property, hello: &Hello, case: &ClosedCase) -> Option<Self> {
        let reading = violating_reading(property, hello, case)?;
        Some(Self { property, case: case.clone(), reading })
    }

    pub(super) fn steps_before_closing(&self) -> &[SentStep] {
        &self.case.history.steps[..self.case.closing_start]
    }

    /// The steps of the closing, up to the reading that shows the violation.
    pub(super) fn closing_steps(&self) -> &[SentStep] {
        &self.case.history.steps[self.case.closing_start..self.reading.step_count]
    }
}

/// The first reading of the balances that breaks `property`.
fn violating_reading(
    property: Property,
    hello: &Hello,
    case: &ClosedCase,
) -> Option<BalanceReading> {
    match property {
        Property::PaysNoMoreThanWasStaked => {
            let readings = [case.after_honest_recovery, Some(case.final_reading)];
            readings.into_iter().flatten().find(|reading| reading.total_gain() > 0)
        }
        Property::NothingIsLeftBehind => {
            let reading = case.final_reading;
            (reading.total_gain() < hello.min_total_gain()).then_some(reading)
        }
        _ => {
            let min_gain = property.min_honest_gain(hello, &case.history)?;
            let reading = case.after_honest_recovery?;
            (reading.gain(case.history.setup.honest) < min_gain).then_some(reading)
        }
    }
}
