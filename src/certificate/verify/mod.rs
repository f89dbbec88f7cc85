//! Checks a certificate, and trusts none of the engines.
//!
//! Every transition is derived again from the inputs' text: by the reference semantics, or for
//! symbolic evidence by the compiler. Each kind of evidence then *shows* a verdict, or is refused, and the claim must state the verdict shown.
//! A test keeps this module, and all that it uses, from importing an engine.

mod case;
mod conformance;
mod dialogue;
mod formula;
mod identity;
mod inclusion;
mod interoperation;
mod invariant;
mod lengths;
mod novelty;
mod orbits;
mod outcome_sets;
mod outcomes;
mod paired;
mod partition;
mod prior_art;
mod relation;
mod renamings;
mod spectrum;
mod stored;
mod syntactic;
mod trace;
mod unchecked;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

pub use case::{Case, MOST_WORK, Systems};
pub use conformance::{CheckedLevel, MOST_FACTS_LISTED, verify_conformance};
pub(crate) use identity::built_in_library;
pub(crate) use interoperation::every_run;
pub use interoperation::{CheckedQueues, MOST_MOVES_IN_RUNS, verify_interoperation};
pub(crate) use lengths::next_layer;
pub use novelty::{CheckedEntry, verify_novelty};
pub(crate) use novelty::{check_proof, lined_up, unbound_options};
pub(crate) use orbits::spend;
pub(crate) use prior_art::{PriorArt, assume_paired, shown};
pub(crate) use renamings::{Behaviours, behaviours, free_locutions};
pub use stored::{AnyVerification, Verifications, Verified};

use crate::base::error::Error;
use crate::base::limits::{Budget, Limit};
use crate::certificate::evidence::{Certificate, Claim, Evidence, FORMAT, FORMAT_1};
use crate::model::dialogue::View;
use crate::model::notion::{Notion, Verdict};

/// How far something was confirmed. A worse one outranks a better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Validity {
    /// The evidence proves it.
    Valid,
    /// Nothing wrong was found, but it is not proved.
    PartlyChecked,
    /// The evidence does not prove it.
    Invalid,
}

/// What became of one certificate.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verification<Outcome = Checked> {
    /// The worst among its claims.
    pub validity: Validity,
    /// Why no claim was looked at.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Each claim, in order.
    pub claims: Vec<Outcome>,
}

impl<Outcome> Verification<Outcome> {
    /// A certificate whose claims were not looked at.
    fn unopened(doubt: Doubt) -> Self {
        let (validity, remarks) = doubt.judged();
        Verification { validity, reason: Some(remarks.concat()), claims: Vec::new() }
    }

    /// A certificate with no claims proves nothing.
    fn of(claims: Vec<Outcome>, validity: impl Fn(&Outcome) -> Validity) -> Self {
        let validity = claims.iter().map(validity).max().unwrap_or(Validity::Invalid);
        Verification { validity, reason: None, claims }
    }
}

/// What became of one claim.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Checked {
    /// The notion claimed.
    pub notion: Notion,
    /// The view.
    pub observe: View,
    /// The verdict claimed.
    pub verdict: Verdict,
    /// The cut claimed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut: Option<u64>,
    /// Whether it is claimed up to a pairing of the locutions that only one side declares.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub paired: bool,
    /// Whether the claim is proved.
    pub validity: Validity,
    /// What proves it, what is wrong, or what is left unchecked.
    pub remarks: Vec<String>,
}

/// Why a claim is not proved.
#[derive(Clone, Debug)]
pub enum Doubt {
    /// Something is wrong.
    Invalid(String),
    /// What was checked, and what was not.
    Unchecked(Vec<String>),
    /// The check was stopped.
    Limit(Limit),
}

impl From<Limit> for Doubt {
    fn from(limit: Limit) -> Self {
        Doubt::Limit(limit)
    }
}

impl From<Error> for Doubt {
    fn from(error: Error) -> Self {
        match error {
            Error::Limit(limit) => Doubt::Limit(limit),
            error => Doubt::Invalid(error.summary()),
        }
    }
}

impl Doubt {
    fn judged(self) -> (Validity, Vec<String>) {
        match self {
            Doubt::Invalid(fault) => (Validity::Invalid, vec![fault]),
            Doubt::Unchecked(remarks) => (Validity::PartlyChecked, remarks),
            Doubt::Limit(limit) => {
                (Validity::PartlyChecked, vec![format!("not checked: it would take {limit}")])
            }
        }
    }
}

/// The result of any check.
pub type Check<T = ()> = Result<T, Doubt>;

/// What a piece of evidence proves about the claim's notion.
struct Shown {
    verdict: Verdict,
    cut: Option<u64>,
    /// The evidence in a few words.
    by: String,
}

impl Shown {
    fn new(holds: bool, by: impl Into<String>) -> Self {
        Shown { verdict: Verdict::of(holds), cut: None, by: by.into() }
    }
}

fn invalid(fault: impl Into<String>) -> Doubt {
    Doubt::Invalid(fault.into())
}

/// Refuses the evidence with this message, unless the condition holds.
macro_rules! require {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            return Err($crate::certificate::verify::invalid(format!($($fault)+)));
        }
    };
}
use require;

/// Checks every claim of a certificate.
pub fn verify(certificate: &Certificate, budget: &Budget) -> Verification {
    let case = match open(certificate, budget) {
        Ok(case) => case,
        Err(doubt) => return Verification::unopened(doubt),
    };
    let checked = |claim: &Claim| {
        let (validity, remarks) = check(&case, claim, &certificate.claims)
            .map_or_else(Doubt::judged, |by| (Validity::Valid, vec![by]));
        let &Claim { notion, observe, verdict, cut, .. } = claim;
        Checked { notion, observe, verdict, cut, paired: claim.is_paired(), validity, remarks }
    };
    Verification::of(certificate.claims.iter().map(checked).collect(), |claim| claim.validity)
}

fn open<'a>(certificate: &'a Certificate, budget: &'a Budget) -> Check<Case<'a>> {
    let &Certificate { format, notion, observe, verdict, cut, paired, ref claims, .. } =
        certificate;
    check_format(format)?;
    certificate.inputs.iter().try_for_each(identity::check)?;
    require!(
        claims.iter().map(|claim| (claim.notion, claim.observe)).all_unique(),
        "two claims are about the same notion and view"
    );
    let stated =
        |claim: &Claim| (claim.notion, claim.observe, claim.verdict, claim.cut, claim.is_paired());
    require!(
        claims.iter().map(stated).contains(&(notion, observe, verdict, cut, paired)),
        "the claim at the top is not among those with evidence"
    );
    Ok(Case::new(&certificate.inputs, &certificate.options, MOST_WORK, budget)?)
}

fn check_format(format: u64) -> Check {
    require!((FORMAT_1..=FORMAT).contains(&format), "there is no format {format}");
    Ok(())
}

/// Checks one claim, which may borrow the evidence of one of `others`. Says what proves it.
pub fn check(case: &Case<'_>, claim: &Claim, others: &[Claim]) -> Check<String> {
    case.admit(claim)?;
    // Each arm refuses the notions that its evidence says nothing about.
    let shown = match claim.evidence_among(others) {
        Evidence::Declarations => syntactic::check(case, claim)?,
        Evidence::Partition(blocks) => partition::check(case, claim, blocks)?,
        Evidence::Formula(nodes) => formula::check(case, claim, nodes)?,
        Evidence::ClosedSet { dialogue, states } => {
            outcomes::closed_set(case, claim, dialogue, states)?
        }
        Evidence::Gap { dialogue, lengths } => outcomes::gap(case, claim, dialogue, lengths)?,
        Evidence::Lengths(lengths) => outcomes::compare(case, claim, lengths)?,
        Evidence::Quotient { classes, proof } => spectrum::check(case, claim, classes, proof)?,
        Evidence::Orbits(orbits) => orbits::check(case, claim, orbits)?,
        Evidence::Unfollowed(run) => trace::check(case, claim, run)?,
        Evidence::Relation(evidence) => relation::relation(case, claim, evidence)?,
        Evidence::SameDeclarations(evidence) => relation::same(case, claim, evidence)?,
        Evidence::TraceInclusion(evidence) => inclusion::check(case, claim, evidence)?,
        Evidence::Outcomes(orders) => outcome_sets::check(case, claim, orders)?,
        Evidence::FollowsFrom(premise) => relation::implied(case, claim, *premise, others)?,
        Evidence::Paired(proof) if claim.is_paired() => paired::check(case, claim, proof)?,
        Evidence::Paired(_) | Evidence::AsFor(_) => {
            return Err(invalid("`as-for` names no claim with evidence for these names"));
        }
        Evidence::Unchecked(rest) => {
            return Err(Doubt::Unchecked(unchecked::remarks(case, claim, rest)?));
        }
    };
    require!(shown.verdict == claim.verdict, "the evidence shows `{}`", shown.verdict);
    require!(shown.cut == claim.cut, "the cut is not the least that works");
    case.note_proved(claim);
    Ok(shown.by)
}

#[cfg(test)]
mod tests;
