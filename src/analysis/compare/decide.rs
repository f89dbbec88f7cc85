//! Puts the question of a comparison to the engines.

use super::{Described, Options};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::answer::{Choices, EngineKind};
use crate::engine::generation::{StateSpace, WHOLE};
use crate::engine::relation::{
    Demand, Effort, Finding, Premises, Relation, Sides, StateSpaces, shows_outcomes,
};
use crate::engine::schedule::{Question, answer, state_space};
use crate::engine::smt::check_bound;
use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::Subject;

/// Some notions in one view, asked one way or both.
#[derive(Clone, Copy)]
pub(crate) struct Inquiry<'a> {
    pub view: View,
    pub notions: &'a [Notion],
    /// The sides whose behaviour the other must have.
    pub asked: &'a [Side],
    pub options: &'a Options,
    pub budget: &'a Budget,
    /// The work after which the engines give up on all but the `essential` notion.
    pub most_work: u64,
    pub essential: Option<Notion>,
}

impl Options {
    fn choices(&self) -> Choices {
        let choices = Choices::new(self.engine, self.bound, self.no_symmetry);
        #[cfg(test)]
        let choices = Choices { skips_first_look: self.skips_first_look, ..choices };
        choices
    }

    pub(crate) fn effort(&self) -> Effort {
        Effort { is_unlimited: self.explain_fully }
    }

    /// Fails if the engine asked for cannot work in the main view.
    pub(super) fn check_engine(&self, sides: &[Subject; 2], view: View) -> Result<()> {
        check_bound(self.bound)?;
        let needs_smt = self.engine == Some(EngineKind::Smt) && self.notions != [Notion::Syntactic];
        if needs_smt && !shows_outcomes(sides, view) {
            let message = "the smt engine compares the outcomes of two protocols, and this comparison shows none";
            let help =
                "observe `commitments` or `stores` and termination, or use `--engine explicit`";
            return Err(Diagnostic::new(message).with_help(help).into());
        }
        if let Some(automaton) = sides.iter().find(|side| side.protocol().is_none())
            && self.engine == Some(EngineKind::Symbolic)
        {
            let message = format!(
                "the symbolic engine needs two protocols, and {} is an automaton",
                automaton.file
            );
            return Err(Diagnostic::new(message).with_help("leave `--engine` out").into());
        }
        Ok(())
    }
}

impl<'a> Inquiry<'a> {
    /// With no bound on the work.
    pub fn new(
        view: View,
        notions: &'a [Notion],
        asked: &'a [Side],
        options: &'a Options,
        budget: &'a Budget,
    ) -> Self {
        Inquiry { view, notions, asked, options, budget, most_work: u64::MAX, essential: None }
    }

    /// The findings on two inputs, whose sizes and labels go into `inputs`.
    pub fn of(
        self,
        sides: [Subject; 2],
        inputs: &mut [Described; 2],
        premises: &mut Premises,
    ) -> Result<Vec<Finding>> {
        if sides.iter().all(|side| side.protocol().is_some()) {
            return self.of_protocols(&sides, Some(inputs), premises);
        }
        let ([left, right], Inquiry { view, budget, .. }) = (sides, self);
        left.with_system(view, |left| {
            right.with_system(view, |right| {
                let [left, right] = [left, right].map(|system| state_space(system?, WHOLE, budget));
                if let (Ok(left), Ok(right)) = (&left, &right) {
                    inputs[0].own_labels = own_labels(left, right);
                    inputs[1].own_labels = own_labels(right, left);
                }
                match StateSpaces::of(left, right) {
                    Err(Error::Limit(limit)) => {
                        let undecided = |&notion: &Notion| Finding::undecided(notion, view, &limit);
                        Ok(self.notions.iter().map(undecided).collect())
                    }
                    generated => {
                        self.answered(Sides::Generated(&generated?), Some(inputs), premises)
                    }
                }
            })
        })
    }

    /// The same for two protocols, which can be asked about again.
    pub fn of_protocols(
        self,
        sides: &[Subject; 2],
        inputs: Option<&mut [Described; 2]>,
        premises: &mut Premises,
    ) -> Result<Vec<Finding>> {
        self.answered(Sides::Protocols(sides), inputs, premises)
    }

    fn answered(
        self,
        sides: Sides<'_>,
        inputs: Option<&mut [Described; 2]>,
        premises: &mut Premises,
    ) -> Result<Vec<Finding>> {
        let Inquiry { view, notions, asked, options, budget, most_work, essential } = self;
        let (partition, all, effort) = (&options.partition, options.all, options.effort());
        let is_spectrum = options.is_spectrum && asked == Side::BOTH;
        let demand = Demand { view, asked, partition, all, effort, essential, is_spectrum };
        let mut relation = Relation::new(sides, notions, demand, std::mem::take(premises));
        answer(
            Question::Relation(&mut relation),
            &Choices { most_work, ..options.choices() },
            budget,
        )?;
        for (input, size) in inputs.into_iter().flatten().zip(relation.sizes.into_iter().flatten())
        {
            input.size = Some(size);
        }
        let (mut findings, known) = relation.into_findings();
        *premises = known;
        let open = findings.iter_mut().filter(|it| it.verdict == Verdict::Undecided);
        for finding in open.filter(|_| options.engine == Some(EngineKind::Symbolic)) {
            finding.engine = EngineKind::Symbolic;
            finding.reason.get_or_insert(format!(
                "the two do not keep in step, and no trace refutes {} (--engine)",
                finding.notion
            ));
        }
        Ok(findings)
    }
}

fn own_labels(own: &StateSpace<'_>, other: &StateSpace<'_>) -> Vec<String> {
    let [own, others] = [&own.lts, &other.lts].map(|lts| lts.visible_labels());
    own.iter().filter(|label| others.binary_search(label).is_err()).cloned().collect()
}
