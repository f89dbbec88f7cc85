//! Impossible futures: after each weak trace, one side can rule out no more than the other can.
//!
//! Silent steps only lose weak traces, and every silent run comes to rest. So it is enough to look
//! at the classes at rest.

use super::Quotient;
use crate::certificate::verify::{Check, require};
use crate::model::lts::State;
use crate::model::notion::Notion;

impl Quotient<'_> {
    /// `pairs` follow the weak traces. Each class at rest among them must have all the weak traces
    /// of some class of its set, which `traces` prove.
    pub(super) fn futures(
        &mut self,
        sets: &[Vec<State>],
        pairs: &[[u32; 2]],
        traces: &[[u32; 2]],
    ) -> Check {
        self.require_futures()?;
        self.invariant(sets, pairs, &self.starts.clone())?;
        let traces = self.invariant(sets, traces, &[])?;
        for &[state, set] in pairs {
            let (own, others) = (self.reached(vec![state], &traces), &sets[set as usize]);
            self.meter.spend(others.len())?;
            require!(
                !self.is_at_rest(state) || others.iter().any(|&other| traces.covers(other, &own)),
                "set {set} does not rule out as much as class {state}"
            );
        }
        Ok(())
    }

    /// After `labels`, one side can be where it has none of `futures`, and the other side cannot.
    pub(super) fn impossible_future(
        &mut self,
        [own, other]: [State; 2],
        labels: &[String],
        futures: &[Vec<String>],
    ) -> Check {
        self.require_futures()?;
        require!(
            self.can_rule_out(own, labels, futures)?,
            "its own side cannot rule those futures out"
        );
        require!(
            !self.can_rule_out(other, labels, futures)?,
            "the other side can rule those futures out"
        );
        Ok(())
    }

    fn can_rule_out(
        &mut self,
        start: State,
        labels: &[String],
        futures: &[Vec<String>],
    ) -> Check<bool> {
        let mut states = self.after_all(start, labels)?;
        states.retain(|&state| self.is_at_rest(state));
        for future in futures {
            for state in std::mem::take(&mut states) {
                states.extend(self.after_all(state, future)?.is_empty().then_some(state));
            }
        }
        Ok(!states.is_empty())
    }

    fn require_futures(&self) -> Check {
        let notion = self.notion;
        require!(notion == Notion::ImpossibleFutures, "futures do not decide `{notion}`");
        Ok(())
    }
}
