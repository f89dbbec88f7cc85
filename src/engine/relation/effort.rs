//! How much work goes into the reason for a verdict, so that no verdict waits long for one.

use super::Finding;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::equivalence::portfolio::modest_work;
use crate::model::dialogue::View;
use crate::model::lts::Lts;
use crate::model::notion::{Notion, Verdict};

/// The steps allowed to one search that no verdict depends on.
#[derive(Clone, Copy)]
pub struct Effort {
    /// Whether the user has lifted the allowance.
    pub is_unlimited: bool,
}

impl Effort {
    pub const DEFAULT: Effort = Effort { is_unlimited: false };

    /// What a search gets on `lts` by default.
    pub fn modest(lts: &Lts) -> u64 {
        modest_work(lts)
    }

    /// `budget` with at most `steps` for each search, unless the user has lifted that.
    pub fn within(self, steps: u64, budget: &Budget) -> Budget {
        budget.with_max_work(self.allows(steps))
    }

    /// `steps`, unless the user has lifted that.
    pub fn allows(self, steps: u64) -> u64 {
        if self.is_unlimited { u64::MAX } else { steps }
    }
}

impl Finding {
    /// A difference, which stands even if a limit stops its explanation.
    pub(super) fn different(
        notion: Notion,
        view: View,
        explain: impl FnOnce(&mut Finding) -> Result<()>,
    ) -> Result<Finding> {
        let mut finding = Finding::new(notion, view, Verdict::Different);
        match explain(&mut finding) {
            Err(Error::Limit(_)) if finding.witness.is_some() => {}
            Err(Error::Limit(limit)) => {
                finding.reason = Some(format!("an explanation would take {limit}"))
            }
            explained => explained?,
        }
        Ok(finding)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::limits::Limit;

    #[test]
    fn a_verdict_stands_when_a_limit_stops_its_explanation() {
        let stopped = |_: &mut Finding| Err(Limit::Work(9).into());
        let found = Finding::different(Notion::Simulation, View::MOVES, stopped).unwrap();
        assert_eq!(found.verdict, Verdict::Different);
        assert!(found.reason.unwrap().ends_with("more than 9 steps of search (--explain-fully)"));
    }
}
