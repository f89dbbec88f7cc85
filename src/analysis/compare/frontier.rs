//! Where a pair lies in the spectrum: the frontier between the notions that hold and those that fail.

use schemars::JsonSchema;
use serde::Serialize;

use super::{Comparison, Inquiry, Options};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::answer::EngineKind;
use crate::engine::relation::{Direction, Directions, Finding, Premises};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::Subject;

/// What `compare -e all` adds to the verdicts.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Spectrum {
    /// The notions that hold, and have no finer one that is known to.
    pub finest_holding: Vec<Notion>,
    /// The notions that fail, and have no coarser one that is known to.
    pub coarsest_failing: Vec<Notion>,
    /// Which way each preorder goes.
    pub directions: Vec<Direction>,
}

impl Spectrum {
    pub(super) fn of(findings: &[Finding], directions: &Directions) -> Self {
        let outermost = |verdict, is_beyond: fn(Notion, Notion) -> bool| {
            let alike = findings.iter().filter(move |it| it.verdict == verdict).map(|it| it.notion);
            alike.clone().filter(|&own| !alike.clone().any(|other| is_beyond(other, own))).collect()
        };
        Spectrum {
            finest_holding: outermost(Verdict::Equivalent, Notion::is_finer_than),
            coarsest_failing: outermost(Verdict::Different, |other, own| own.is_finer_than(other)),
            directions: directions.list(),
        }
    }

    /// Whether `notion` is one of the finest that hold or the coarsest that fail.
    pub fn is_on_frontier(&self, notion: Notion) -> bool {
        self.finest_holding.contains(&notion) || self.coarsest_failing.contains(&notion)
    }

    /// Which way `notion` goes, if it is a preorder.
    pub fn direction(&self, notion: Notion) -> Option<&Direction> {
        self.directions.iter().find(|direction| direction.notion == notion)
    }
}

/// Which way each preorder goes between two protocols that were not listed, as far as a few seconds'
/// work tells.
pub(super) fn directions(
    mut sides: [Subject; 2],
    comparison: &Comparison,
    options: &Options,
    budget: &Budget,
) -> Result<Directions> {
    let (view, options) = (comparison.observe, &Options { all: None, ..options.clone() });
    let mut directions = Directions::of(&comparison.results, view);
    let most_work = options.effort().allows(options.work_for_the_table(0) / 4);
    // Z3 decides no preorder.
    for side in Side::BOTH.into_iter().filter(|_| options.engine != Some(EngineKind::Smt)) {
        let notions = &directions.open(side);
        let inquiry =
            Inquiry { most_work, ..Inquiry::new(view, notions, &[Side::Left], options, budget) };
        match inquiry.of_protocols(&sides, None, &mut Premises::default()) {
            // The verdicts stand, even if a model error lies beyond where they were reached.
            Err(Error::Model { .. }) => {}
            findings => directions.note(side, &findings?),
        }
        // One way, the symbolic engine asks only about the left side.
        sides.reverse();
    }
    Ok(directions)
}
