//! Which way each preorder goes, as far as that is known.

use schemars::JsonSchema;
use serde::Serialize;

use super::Finding;
use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::{Judgement, Notion, Verdict, implied};

/// One preorder, asked each way. A way that was not decided is `null`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Direction {
    /// The preorder.
    pub notion: Notion,
    /// Whether the right input has the behaviour of the left one.
    pub left_refines_right: Option<bool>,
    /// Whether the left input has the behaviour of the right one.
    pub right_refines_left: Option<bool>,
}

/// The one-way verdicts in one view.
pub struct Directions {
    view: View,
    /// The preorders in question, each with its verdict both ways.
    preorders: Vec<(Notion, Verdict)>,
    /// For each side, whether the other has its behaviour.
    pub(super) known: [Vec<Judgement>; 2],
}

impl Directions {
    /// What the verdicts both ways tell. A dialogue tells which way a preorder fails.
    pub fn of(findings: &[Finding], view: View) -> Self {
        let is_preorder = |finding: &&Finding| Notion::PREORDERS.contains(&finding.notion);
        let known = Side::BOTH.map(|side| {
            let holding = findings.iter().filter(|it| it.verdict == Verdict::Equivalent);
            let has_dialogue =
                |it: &&Finding| it.witness.as_ref().is_some_and(|it| it.side == side);
            let failing = findings.iter().filter(is_preorder).filter(has_dialogue);
            holding.chain(failing).map(Finding::judgement).collect()
        });
        let preorders = findings.iter().filter(is_preorder).map(|it| (it.notion, it.verdict));
        Directions { view, preorders: preorders.collect(), known }
    }

    /// The preorders of which it is not known whether the other side has the behaviour of `side`.
    pub fn open(&self, side: Side) -> Vec<Notion> {
        let open = self.preorders.iter().filter(|&&preorder| self.holds(preorder, side).is_none());
        open.map(|&(notion, _)| notion).collect()
    }

    /// Takes in findings on whether the other side has the behaviour of `side`.
    pub fn note(&mut self, side: Side, findings: &[Finding]) {
        self.known[side].extend(findings.iter().map(Finding::judgement));
    }

    /// One for each preorder.
    pub fn list(&self) -> Vec<Direction> {
        let direction = |&preorder: &(Notion, Verdict)| Direction {
            notion: preorder.0,
            left_refines_right: self.holds(preorder, Side::Left),
            right_refines_left: self.holds(preorder, Side::Right),
        };
        self.preorders.iter().map(direction).collect()
    }

    fn holds(&self, (notion, both_ways): (Notion, Verdict), side: Side) -> Option<bool> {
        let holds = |side: Side| {
            implied(notion, self.view, &self.known[side]).map(|it| it == Verdict::Equivalent)
        };
        let fails_by_elimination =
            both_ways == Verdict::Different && holds(side.other()) == Some(true);
        holds(side).or(fails_by_elimination.then_some(false))
    }
}
