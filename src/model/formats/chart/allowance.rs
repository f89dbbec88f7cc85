//! The limits on a statechart, of which a few lines can mean more states than any machine holds.

use super::Chart;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Meter};
use crate::model::formats::lines::Line;

const MOST_STATES: usize = 100_000;
/// A step costs one unit for each state that is active or remembered.
const MOST_WORK: u64 = 20_000_000;

pub(super) struct Allowance<'a> {
    pub budget: &'a Budget,
    meter: Meter<'a>,
    /// The state with the most regions, which is the likeliest cause.
    widest: Option<Line<'a>>,
}

impl<'a> Allowance<'a> {
    pub fn new(chart: &Chart<'a>, budget: &'a Budget) -> Self {
        let widest = chart.vertices.iter().rev().max_by_key(|vertex| vertex.inner.len());
        Allowance { budget, meter: budget.meter("reading"), widest: widest.map(|it| it.line) }
    }

    pub fn spend(&mut self, units: usize) -> Result<()> {
        self.meter.spend(units)?;
        if self.meter.done() > MOST_WORK {
            return Err(self.refusal("20 million operations"));
        }
        Ok(())
    }

    pub fn allow_states(&self, count: usize) -> Result<()> {
        self.budget.allow_states(count)?;
        if count > MOST_STATES { Err(self.refusal("100,000 states")) } else { Ok(()) }
    }

    fn refusal(&self, limit: &str) -> Error {
        let message = format!("flattening this statechart passes the limit of {limit}");
        let help = "each region, fork and history multiplies the states; compare the parts apart";
        match self.widest {
            Some(line) => line.error(message, help),
            None => Diagnostic::new(message).with_help(help).into(),
        }
    }
}
