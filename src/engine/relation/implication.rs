//! Verdicts that follow from others: in another notion, in another view, or both.

use std::sync::Arc;

use super::{Directions, Finding, Relation};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Share};
use crate::certificate::evidence::Evidence;
use crate::engine::answer::{Method, Vacuity};
use crate::engine::symbolic::safety::{Answer, Safety};
use crate::model::boolean::Lockstep;
use crate::model::dialogue::{View, Way};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict, follows};
use crate::model::time_partition::TimePartition;

/// What is known of two protocols, from one question about them to the next.
#[derive(Default)]
pub struct Premises {
    /// A view that shows all that any of the questions asks about, so that one proof may do for all.
    pub finest: Option<View>,
    /// Whether listing them has taken more than a moment. Until then every verdict is found by
    /// itself, with its own dialogue and counts.
    pub(crate) are_large: bool,
    /// The share that each kind of engine has had so far.
    pub(crate) work: u64,
    /// Which way each preorder goes, if the whole spectrum was decided on lists of their states.
    pub directions: Option<Directions>,
    pub(super) findings: Vec<Finding>,
    pub(super) partings: Vec<Parting>,
    /// Once it is known: why the left one's outcomes would make a verdict on them vacuous.
    vacuity: Option<Option<Vacuity>>,
}

/// A shortest way to where the two can no longer keep in step.
pub(super) struct Parting {
    pub view: View,
    pub lockstep: Lockstep,
    /// The left one's moves.
    pub dialogue: Vec<Way>,
    /// Whether they then differ in their legal moves or in ending, and so part there in every view.
    pub is_in_every_view: bool,
}

impl Premises {
    pub fn up_to(finest: Option<View>) -> Self {
        Premises { finest, ..Premises::default() }
    }
}

impl Relation<'_> {
    /// A finding from which a verdict on `notion` follows.
    pub(super) fn premise_for(&self, notion: Notion) -> Option<&Finding> {
        let needs_cut =
            notion == Notion::SimilarLength && *self.demand.partition == TimePartition::Any;
        self.premises.findings.iter().chain(&self.findings).find(|premise| {
            let gives_cut = premise.verdict == Verdict::Different
                || premise.notion.implies(Notion::EqualLength);
            follows((notion, self.demand.view, premise.verdict), premise.judgement())
                && (gives_cut || !needs_cut)
        })
    }

    /// The finding on `notion` that follows from `premise`.
    pub(super) fn implied(&self, notion: Notion, premise: &Finding) -> Finding {
        let &Finding { verdict, engine, method, bisimilar_in, .. } = premise;
        let mut finding = Finding { engine, ..Finding::new(notion, self.demand.view, verdict) };
        if verdict == Verdict::Equivalent && notion.needs_outcomes() {
            finding.cut = self.demand.partition.cells_for(notion).is_none().then_some(2);
        }
        if let Some(Evidence::Relation(_) | Evidence::SameDeclarations(_)) =
            premise.evidence.as_deref()
        {
            (finding.method, finding.evidence) = (method, premise.evidence.clone());
        } else if bisimilar_in.is_some() {
            (finding.method, finding.bisimilar_in) = (method, bisimilar_in);
            finding.interchangeable = premise.interchangeable.clone();
        } else {
            finding.method = Some(Method::Implication);
            finding.reason = (verdict == Verdict::Different).then(|| {
                let reason =
                    format!("it follows from {} observing {}", premise.notion, premise.observe);
                premise
                    .reason
                    .clone()
                    .filter(|_| method == Some(Method::Implication))
                    .unwrap_or(reason)
            });
        }
        finding
    }

    /// Notes that `notion` holds in `view`, by this evidence.
    pub(super) fn prove(
        &mut self,
        notion: Notion,
        view: View,
        method: Method,
        evidence: Arc<Evidence>,
    ) {
        let finding = Finding::by(method, notion, view, Verdict::Equivalent);
        self.premises.findings.push(Finding { evidence: Some(evidence), ..finding });
        self.premises.are_large = true;
    }
}

/// Records each verdict that follows from what is known.
pub fn conclude(relation: &mut Relation<'_>, budget: &Budget) -> Result<()> {
    if !relation.premises.are_large || relation.protocols().is_none() {
        return Ok(());
    }
    for notion in relation.open() {
        let Some(premise) = relation.premise_for(notion).cloned() else { continue };
        if premise.verdict == Verdict::Different && relation.lists_all() {
            continue;
        }
        let mut finding = relation.implied(notion, &premise);
        if premise.verdict == Verdict::Equivalent && notion.needs_outcomes() {
            finding.vacuous = if premise.notion.needs_outcomes() {
                premise.vacuous
            } else {
                vacuity(relation, budget)?
            };
            // One way, the report speaks of the right one's outcomes too.
            if finding.vacuous.is_some() && relation.demand.asked != Side::BOTH {
                continue;
            }
        }
        if (notion, premise.verdict) == (Notion::Language, Verdict::Equivalent) {
            finding.vacuous = vacuity(relation, budget)?.and_then(|it| it.for_notion(notion));
        }
        relation.record([finding]);
    }
    Ok(())
}

/// Whether the left one has no outcome, or only the empty one. No verdict waits long for that.
fn vacuity(relation: &mut Relation<'_>, budget: &Budget) -> Result<Option<Vacuity>> {
    const MOST_WORK: u64 = 1 << 27;
    if relation.premises.vacuity.is_none() {
        let budget = &budget.with_share(&Share::of(MOST_WORK));
        let mut can_end = |with_commitments| {
            let property = relation
                .grounded(relation.demand.view, budget)?
                .never_ends(with_commitments, budget)?;
            Ok(matches!(Safety::new(property, budget)?.advance(false, budget)?, Answer::Fails(_)))
        };
        let found = can_end(true).and_then(|is_telling| match is_telling {
            true => Ok(None),
            false if can_end(false)? => Ok(Some(Vacuity::OnlyEmptyOutcome)),
            false => Ok(Some(Vacuity::NoTerminatingDialogue)),
        });
        relation.premises.vacuity =
            Some(if let Err(Error::Limit(_)) = found { None } else { found? });
    }
    Ok(relation.premises.vacuity.flatten())
}
