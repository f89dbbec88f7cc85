//! Builds the evidence for verdicts that have been reached.
//!
//! It works on the checker's own transition systems, so that state numbers mean the same to both,
//! and may run any algorithm on them. The checker sees each claim before it is handed out, so an
//! engine that disagrees with the reference semantics is an error, and never a certificate.

mod conformance;
mod formula;
mod interoperation;
mod lengths;
pub(crate) mod novelty;
mod on_the_fly;
mod renamings;
mod spectrum;
mod symbolic;

pub use conformance::certify_conformance;
pub use interoperation::certify_interoperation;
pub use novelty::certify_novelty;

use itertools::Itertools;

use crate::analysis::compare::{Comparison, Options, Paired, Refinement};
use crate::base::diagnostic::{Diagnostic, printable};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::base::public_names::PublicNames;
use crate::certificate::evidence::{
    Certificate, Claim, Dialogue, Document, EntryProof, Evidence, FORMAT, Script, Settings,
    Unchecked,
};
use crate::certificate::verify::{self, Case, Doubt, MOST_WORK, free_locutions};
use crate::engine::answer::{EngineKind, Method};
use crate::engine::equivalence::bisimulation::bisimulation;
use crate::engine::relation::{Effort, Finding};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict, follows};
use crate::model::observed::Renaming;

/// What is spent on listing a protocol when no engine has listed it, since it may be far too large.
const MOST_WORK_IF_ON_THE_FLY: u64 = 2_000_000;

/// The certificate for every decided verdict of `comparison`, which `inputs` and `options` gave.
/// `None` if nothing was decided. Evidence that is past a limit is left [`Evidence::Unchecked`].
pub fn certify(
    inputs: [Document; 2],
    options: &Options,
    comparison: &Comparison,
    budget: &Budget,
) -> Result<Option<Certificate>> {
    certificate(inputs, options, comparison, false, budget)
}

/// The same for the verdicts of `refines`.
pub fn certify_refinement(
    inputs: [Document; 2],
    options: &Options,
    refinement: &Refinement,
    budget: &Budget,
) -> Result<Option<Certificate>> {
    certificate(inputs, options, &refinement.comparison, true, budget)
}

pub(crate) fn certificate(
    mut inputs: [Document; 2],
    options: &Options,
    comparison: &Comparison,
    one_way: bool,
    budget: &Budget,
) -> Result<Option<Certificate>> {
    let settings = Settings {
        partition: options.partition.clone(),
        rename: comparison.rename.clone(),
        as_is: options.as_is,
        hide: comparison.abstraction.hide.clone(),
        ignore_end: comparison.abstraction.ignore_end,
        one_way,
    };
    let decided = || comparison.results.iter().filter(|found| found.verdict != Verdict::Undecided);
    if decided().next().is_none() {
        return Ok(None);
    }
    let were_listed = decided().any(|finding| {
        finding.engine == EngineKind::Explicit
            && finding.method.is_none()
            && finding.notion != Notion::Syntactic
    });
    let most_work = if were_listed { MOST_WORK } else { MOST_WORK_IF_ON_THE_FLY };
    let names = publish(&mut inputs);
    let case = Case::new(&inputs, &settings, most_work, budget)?;
    let mut claims = claims(&case, comparison, options)?;
    let mut findings = decided().collect_vec();
    if let Some(paired) = &comparison.paired
        && paired.finding.verdict != Verdict::Undecided
    {
        claims.push(paired_claim(&case, paired)?);
        findings.push(&paired.finding);
    }
    // An engine calls an input by its path, if the other has the same name.
    for claim in &mut claims {
        if let Evidence::Unchecked(Unchecked { queries, .. }) = &mut claim.evidence {
            for text in queries.iter_mut().flat_map(|it| [&mut it.claim, &mut it.script]) {
                *text =
                    names.put_in(text, &[str::to_owned, |path| printable(path).into_owned()])?;
            }
        }
    }
    let deciding = comparison.deciding().find(|finding| finding.verdict == comparison.verdict);
    let main = deciding.and_then(|main| findings.iter().position(|&it| std::ptr::eq(it, main)));
    let mut readings = case.sides.iter().cartesian_product(&claims);
    let needs_format_2 = readings.any(|(side, claim)| side.differs_from_format_1_in(claim.observe));
    let certificate = Certificate::new(inputs.into(), settings, claims, main.unwrap_or(0));
    Ok(certificate.map(|it| if needs_format_2 { Certificate { format: FORMAT, ..it } } else { it }))
}

/// One for each decided verdict in the table, in its order.
fn claims(case: &Case<'_>, comparison: &Comparison, options: &Options) -> Result<Vec<Claim>> {
    let decided = comparison.results.iter().filter(|found| found.verdict != Verdict::Undecided);
    let mut findings = decided.cloned().collect_vec();
    let cost = symbolic::cost_of_listing(case, comparison, options);
    cost.map_or(Ok(()), |cost| symbolic::add_evidence(case, &mut findings, options, cost))?;
    let with = |&Finding { notion, observe, verdict, cut, .. }: &Finding, evidence| Claim {
        notion,
        observe,
        verdict,
        cut,
        evidence,
    };
    let mut claims =
        findings.iter().map(|it| with(it, unchecked(case, it, String::new()))).collect_vec();
    let waits = |it: &Finding| {
        it.evidence.is_none() && (cost.is_some() || it.method == Some(Method::Implication))
    };
    let is_last = |it: &Finding| (waits(it), it.method == Some(Method::Implication));
    for (position, finding) in findings.iter().enumerate().sorted_by_key(|(_, it)| is_last(it)) {
        let is_premise = |claim: &Claim| {
            let gives_cut = finding.cut.is_none() || claim.notion.implies(Notion::EqualLength);
            let has_own =
                !matches!(claim.evidence, Evidence::Unchecked(_) | Evidence::FollowsFrom(_));
            has_own && gives_cut && follows(finding.judgement(), claim.judgement())
        };
        claims[position] = match claims.iter().position(is_premise).filter(|_| waits(finding)) {
            Some(premise) => checked(case, with(finding, Evidence::FollowsFrom(premise)), &claims)?,
            None => claim(case, finding, &claims, options.effort())?,
        };
    }
    Ok(claims)
}

/// A certificate is made to be sent, so its inputs get names without folders.
fn publish(documents: &mut [Document]) -> PublicNames {
    let names = PublicNames::of(documents.iter().map(|document| document.name.as_str()));
    documents.iter_mut().for_each(|it| it.name = names.name(&it.name).to_owned());
    names
}

/// `claim`, once the checker has found nothing wrong with it.
fn checked(case: &Case<'_>, claim: Claim, earlier: &[Claim]) -> Result<Claim> {
    let &Claim { notion, observe, verdict, .. } = &claim;
    match verify::check(case, &claim, earlier) {
        Ok(_) | Err(Doubt::Unchecked(_)) => Ok(claim),
        Err(Doubt::Limit(_)) if matches!(claim.evidence, Evidence::Unchecked(_)) => Ok(claim),
        Err(Doubt::Limit(limit)) => Err(limit.into()),
        Err(Doubt::Invalid(fault)) => Err(Error::internal(format!(
            "the checker refuses `{verdict}` for {notion} in the {observe} view: {fault}"
        ))),
    }
}

fn paired_claim(case: &Case<'_>, Paired { locutions, finding }: &Paired) -> Result<Claim> {
    let &Finding { notion, observe, verdict, cut, .. } = finding;
    let with = |proof| {
        let evidence = Evidence::Paired(Box::new(proof));
        checked(case, Claim { notion, observe, verdict, cut, evidence }, &[])
    };
    let proof = match verdict {
        Verdict::Equivalent => {
            evidence(&case.with_paired(locutions)?, finding, &[], Effort::DEFAULT)
                .map(|evidence| EntryProof::Same { rename: locutions.clone(), evidence })
        }
        Verdict::Different | Verdict::Undecided => {
            let own = case.with_paired(&Renaming::default())?;
            renamings::apart(&own, (notion, observe), &free_locutions)
        }
    };
    match proof.and_then(with) {
        Err(Error::Limit(limit)) => with(EntryProof::Unchecked(too_large(&limit))),
        Err(Error::Model { diagnostic, .. }) if verdict == Verdict::Different => {
            with(EntryProof::Unchecked(model_error_beyond(&diagnostic)))
        }
        claim => claim,
    }
}

fn model_error_beyond(diagnostic: &Diagnostic) -> String {
    format!("a longer dialogue reaches a {}", diagnostic.message)
}

fn claim(case: &Case<'_>, finding: &Finding, earlier: &[Claim], effort: Effort) -> Result<Claim> {
    let &Finding { notion, observe, verdict, cut, .. } = finding;
    let checked =
        |evidence| checked(case, Claim { notion, observe, verdict, cut, evidence }, earlier);
    match evidence(case, finding, earlier, effort).and_then(checked) {
        Err(Error::Limit(limit)) => checked(unchecked(case, finding, too_large(&limit))),
        // A difference stands, even if a model error lies beyond where it was found.
        Err(Error::Model { diagnostic, .. })
            if (finding.engine == EngineKind::Smt || finding.method.is_some())
                && verdict == Verdict::Different =>
        {
            checked(unchecked(case, finding, model_error_beyond(&diagnostic)))
        }
        claim => claim,
    }
}

fn too_large(limit: &Limit) -> String {
    match limit {
        Limit::Capacity { what, most } => format!("a proof would take more than {most} {what}"),
        limit => format!("a proof would take {limit}"),
    }
}

fn evidence(
    case: &Case<'_>,
    finding: &Finding,
    earlier: &[Claim],
    effort: Effort,
) -> Result<Evidence> {
    if let Some(evidence) = finding.evidence.as_deref() {
        let same = earlier.iter().position(|claim| claim.evidence == *evidence);
        return Ok(same.map_or_else(|| evidence.clone(), Evidence::AsFor));
    }
    let holds = finding.verdict == Verdict::Equivalent;
    let has_orbits = |claim: &Claim| matches!(&claim.evidence, Evidence::Orbits(orbits) if Some(orbits.observe) == finding.bisimilar_in);
    if let Some(position) = earlier.iter().position(has_orbits) {
        return Ok(Evidence::AsFor(position));
    }
    if finding.method == Some(Method::OnTheFly)
        && let Some(evidence) = on_the_fly::evidence(case, finding)?
    {
        return Ok(evidence);
    }
    match finding.notion {
        Notion::Syntactic => Ok(Evidence::Declarations),
        Notion::Bisimulation => bisimilarity(case, finding),
        Notion::EqualLength | Notion::SimilarLength | Notion::FinalState => {
            let is_partition = |claim: &Claim| {
                claim.observe == finding.observe && matches!(claim.evidence, Evidence::Partition(_))
            };
            if let Some(position) = earlier.iter().position(is_partition) {
                return Ok(Evidence::AsFor(position));
            }
            // Layers can take exponentially long to repeat, and a bisimulation needs none.
            if holds && let Some(partition) = partition(case, finding)? {
                return Ok(partition);
            }
            lengths::evidence(case, finding, dialogue(case, finding))
        }
        Notion::DivergencePreservingBranchingBisimulation
        | Notion::BranchingBisimulation
        | Notion::WeakBisimulation
        | Notion::Simulation
        | Notion::Trace
        | Notion::FailuresDivergence
        | Notion::WeakFailures
        | Notion::CompletedTrace
        | Notion::WeakTrace
        | Notion::DivergencePreservingWeakBisimulation
        | Notion::CoupledSimulation
        | Notion::ReadySimulation
        | Notion::Failures
        | Notion::ImpossibleFutures
        | Notion::Language => spectrum::evidence(case, finding, effort),
    }
}

fn bisimilarity(case: &Case<'_>, finding: &Finding) -> Result<Evidence> {
    if let Some(partition) = partition(case, finding)? {
        return Ok(partition);
    }
    let pair = &case.systems(finding.observe)?.pair;
    let blocks = bisimulation(pair.lts(), case.budget)?;
    Ok(Evidence::Formula(formula::distinguishing(pair, &blocks, case.budget)?))
}

/// A bisimulation that relates the two starts, if the verdict allows one and there is one.
fn partition(case: &Case<'_>, finding: &Finding) -> Result<Option<Evidence>> {
    if finding.verdict != Verdict::Equivalent {
        return Ok(None);
    }
    let pair = &case.systems(finding.observe)?.pair;
    let blocks = bisimulation(pair.lts(), case.budget)?;
    let [left, right] = Side::BOTH.map(|side| blocks.of(pair.initial(side)));
    // Numbered as they are met, so that the file does not depend on how they were found.
    let mut numbers = hashbrown::HashMap::new();
    let renumbered = blocks.numbers().iter().map(|block| {
        let fresh = numbers.len() as u32;
        *numbers.entry(block).or_insert(fresh)
    });
    Ok((left == right).then(|| Evidence::Partition(renumbered.collect())))
}

/// The finding's witness, if it is a dialogue of a protocol.
fn dialogue(case: &Case<'_>, finding: &Finding) -> Option<Dialogue> {
    let witness = finding.witness.as_ref()?;
    case.sides[witness.side].protocol()?;
    let (moves, outcome) = (witness.dialogue.clone(), witness.outcome.clone());
    Some(Dialogue { side: witness.side, moves, outcome })
}

fn unchecked(case: &Case<'_>, finding: &Finding, reason: String) -> Evidence {
    let queries = finding.queries.iter().map(|query| Script {
        name: finding.query_stem(query),
        claim: query.claim.clone(),
        is_satisfiable: query.is_satisfiable,
        script: query.script.clone(),
    });
    let (dialogue, queries) = (dialogue(case, finding), queries.collect());
    Evidence::Unchecked(Unchecked { reason, dialogue, bound: finding.bound, queries })
}

#[cfg(test)]
mod tests;
