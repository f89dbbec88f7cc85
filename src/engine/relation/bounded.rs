//! The SMT engine's part of a comparison: which bounds are tried, and what each answer settles.

use super::{Finding, Gap, Relation, Witness};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::answer::{Choices, EngineKind};
use crate::engine::smt::{Answer, Lack, Prover, rising_bounds};
use crate::model::dialogue::{Lens, View};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::Subject;
use crate::model::time_partition::{Cells, TimePartition};

/// Whether both are protocols whose outcomes `view` shows, which is all that Z3 compares.
pub fn shows_outcomes(sides: &[Subject; 2], view: View) -> bool {
    view.holdings.is_some()
        && sides.iter().all(|side| side.protocol().is_some() && !side.abstraction.ignore_end)
}

/// If the user has chosen this engine, it also takes a view in which it can only say why not.
pub fn takes(relation: &Relation<'_>, choices: &Choices) -> bool {
    let is_chosen = choices.engine == Some(EngineKind::Smt);
    relation.demand.asked == Side::BOTH
        && relation
            .protocols()
            .is_some_and(|it| is_chosen || shows_outcomes(it, relation.demand.view))
}

/// Goes on after the first `done` of the rising bounds.
pub fn decide(
    relation: &mut Relation<'_>,
    done: &mut usize,
    choices: &Choices,
    budget: &Budget,
) -> Result<()> {
    let is_alone = choices.engine.is_some();
    let Some(sides) = relation.protocols().filter(|_| is_alone || budget.check().is_ok()) else {
        return Ok(());
    };
    let (view, partition) = (relation.demand.view, relation.demand.partition);
    let unknown = "Z3 needs a view with commitments, and termination (--engine)";
    let open = |notion| {
        let earlier = relation.within_bound.iter().find(|it| it.notion == notion).cloned();
        earlier.unwrap_or(Finding {
            engine: EngineKind::Smt,
            ..Finding::undecided(notion, view, unknown)
        })
    };
    // Another engine will show a behavioural difference better, unless none is left to ask about.
    let mut notions = relation.open();
    let keeps_all = is_alone || !relation.asks_about_outcomes();
    notions.retain(|notion| keeps_all || notion.needs_outcomes());
    let mut findings: Vec<Finding> = notions.into_iter().map(open).collect();
    let result = match shows_outcomes(sides, view) {
        true => improve(&mut findings, (sides, view, partition), done, choices, budget),
        false => Ok(()),
    };
    relation.within_bound.clear();
    for mut finding in findings {
        if let (Err(Error::Limit(limit)), Verdict::Undecided) = (&result, finding.verdict)
            && !matches!(limit, Limit::Work(_))
        {
            let so_far = finding.reason.take().filter(|_| finding.bound.is_some());
            finding.reason =
                Some(so_far.map_or(limit.to_string(), |it| format!("{it}; after that, {limit}")));
        }
        if is_alone || finding.verdict != Verdict::Undecided {
            relation.record([finding]);
        } else if finding.notion.needs_outcomes() && finding.reason.as_deref() != Some(unknown) {
            relation.within_bound.push(finding);
        }
    }
    match result {
        Err(Error::Limit(limit)) if !matches!(limit, Limit::Work(_)) => Ok(()),
        result => result,
    }
}

fn improve(
    findings: &mut [Finding],
    (sides, view, partition): (&[Subject; 2], View, &TimePartition),
    done: &mut usize,
    choices: &Choices,
    budget: &Budget,
) -> Result<()> {
    let outcomes_only = View { moves: false, states: false, ..view };
    let [Some(left), Some(right)] =
        sides.each_ref().map(|side| Some((side.name.as_str(), side.lens(outcomes_only)?)))
    else {
        return Ok(());
    };
    let prover = Prover::new([left, right], !choices.no_symmetry, budget)?;
    let (bounds, effort) = rising_bounds(choices.bound, choices.bound_rises());
    for bound in bounds.into_iter().skip(*done) {
        let problem = prover.at_bound(bound, effort)?;
        let mut is_open = false;
        for finding in findings.iter_mut().filter(|finding| finding.verdict == Verdict::Undecided) {
            let Some(partition) = refuting_partition(finding.notion, partition) else {
                finding.reason = Some(format!("Z3 cannot decide {} (--engine)", finding.notion));
                continue;
            };
            let (answer, queries) = problem.decide(&partition)?;
            let found = Finding {
                engine: EngineKind::Smt,
                bound: Some(bound),
                queries,
                ..Finding::new(finding.notion, view, Verdict::Undecided)
            };
            is_open |= matches!(answer, Answer::Open(_));
            *finding = match answer {
                Answer::Different(lack) => Finding {
                    verdict: Verdict::Different,
                    witness: Some(witness(&sides[lack.side], view, lack)?),
                    ..found
                },
                Answer::Same { cut, vacuous } if finding.notion.needs_outcomes() => {
                    Finding { verdict: Verdict::Equivalent, cut, vacuous, ..found }
                }
                Answer::Open(reason) if finding.notion.needs_outcomes() => {
                    Finding { reason: Some(reason), ..found }
                }
                _ => Finding {
                    reason: Some(format!(
                        "Z3 finds no difference in outcomes, and cannot prove {} (--engine)",
                        finding.notion
                    )),
                    ..found
                },
            };
        }
        *done += 1;
        if !is_open {
            break;
        }
    }
    Ok(())
}

/// The partition whose similar-length is `notion`, or else follows from it. Labels add up to the
/// outcome, so every notion that keeps the language implies final-state.
fn refuting_partition(notion: Notion, partition: &TimePartition) -> Option<TimePartition> {
    Some(match notion {
        Notion::SimilarLength => partition.clone(),
        Notion::Bisimulation | Notion::EqualLength => TimePartition::Fixed(Cells::singletons()),
        Notion::Syntactic
        | Notion::FinalState
        | Notion::DivergencePreservingBranchingBisimulation
        | Notion::BranchingBisimulation
        | Notion::WeakBisimulation
        | Notion::Simulation
        | Notion::Trace
        | Notion::WeakFailures
        | Notion::CompletedTrace
        | Notion::WeakTrace
        | Notion::DivergencePreservingWeakBisimulation
        | Notion::CoupledSimulation
        | Notion::ReadySimulation
        | Notion::Failures
        | Notion::ImpossibleFutures
        | Notion::Language => TimePartition::Fixed(Cells::whole()),
        // It allows anything after a divergence, so outcomes do not refute it.
        Notion::FailuresDivergence => return None,
    })
}

fn witness(subject: &Subject, view: View, lack: Lack) -> Result<Witness> {
    let lens: Lens<'_> =
        subject.lens(view).ok_or_else(|| Error::internal("an automaton was unrolled"))?;
    let gap = Gap::NoOutcome { cell: lack.cell, elsewhere: None };
    Witness::replayed(&lens, lack.side, lack.dialogue.into_iter().map(Some), gap)
}
