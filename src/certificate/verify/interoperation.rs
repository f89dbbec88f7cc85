//! Checks claims about agents with copies of protocols, on the plain meaning of their queues.

use hashbrown::HashSet;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::invariant::{self, TRUSTING};
use super::{Check, Doubt, Validity, Verification, check_format, identity, invalid, require};
use crate::base::diagnostic::counted;
use crate::base::limits::{Budget, Limit};
use crate::certificate::evidence::{
    FORMAT_1, InteroperationCertificate, QueueClaim, QueueEvidence,
};
use crate::model::boolean::Joint;
use crate::model::compile::circuit::Bit;
use crate::model::dialogue::{Fault, Recall};
use crate::model::input::{Input, check_constants_declared};
use crate::model::roles::{Cast, MOST_IN_FLIGHT, Mismatch};

/// The most moves that are tried in following every run. It may rise in a later release, but never fall.
pub const MOST_MOVES_IN_RUNS: u64 = 50_000_000;

/// What became of the claim about one size of queue.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CheckedQueues {
    /// The size claimed.
    pub in_flight: usize,
    /// The fault claimed.
    pub fault: Option<Mismatch>,
    /// Whether the claim is proved.
    pub validity: Validity,
    /// What proves it, what is wrong, or what is left unchecked.
    pub remarks: Vec<String>,
}

/// Checks every claim of a certificate of `interoperate`.
pub fn verify_interoperation(
    certificate: &InteroperationCertificate,
    budget: &Budget,
) -> Verification<CheckedQueues> {
    let claims = || {
        let inputs = open(certificate, budget)?;
        let protocols: Option<Vec<_>> = inputs.iter().map(Input::protocol).collect();
        let protocols = protocols.ok_or_else(|| invalid("an input is not a protocol"))?;
        let others =
            certificate.with.iter().map(|(agent, &at)| Some((&agent[..], *protocols.get(at)?)));
        let (first, others) = protocols
            .first()
            .zip(others.collect::<Option<Vec<_>>>())
            .ok_or_else(|| invalid("an input is missing"))?;
        let cast = Cast::new(first, &others)?;
        let checked = |claim: &QueueClaim| {
            let (validity, remarks) = check(&cast, claim, budget)
                .map_or_else(Doubt::judged, |by| (Validity::Valid, vec![by]));
            CheckedQueues { in_flight: claim.in_flight, fault: claim.fault, validity, remarks }
        };
        Ok(certificate.claims.iter().map(checked).collect())
    };
    claims().map_or_else(Verification::unopened, |all| Verification::of(all, |it| it.validity))
}

fn open(certificate: &InteroperationCertificate, budget: &Budget) -> Check<Vec<Input>> {
    let &InteroperationCertificate { format, fault, in_flight, ref inputs, ref claims, .. } =
        certificate;
    check_format(format)?;
    require!(format > FORMAT_1, "format 1 has no such certificate");
    require!(in_flight <= MOST_IN_FLIGHT, "at most {MOST_IN_FLIGHT} moves can be in flight");
    let smaller = in_flight.checked_sub(1).filter(|_| fault.is_some()).map(|it| (it, None));
    require!(
        claims
            .iter()
            .map(|it| (it.in_flight, it.fault))
            .eq(smaller.into_iter().chain([(in_flight, fault)])),
        "the claims with evidence are not those that the claim at the top needs"
    );
    let read = inputs.iter().map(|document| {
        identity::check(document)?;
        require!(document.initial.is_none(), "an input has an option that does not apply to it");
        let input = document.input(budget)?;
        check_constants_declared(&input.reading.overrides, input.protocol())?;
        Ok(input)
    });
    read.collect()
}

fn model_error(fault: Fault) -> Doubt {
    invalid(format!("a run reaches a model error: {}", fault.message))
}

fn check(cast: &Cast<'_>, claim: &QueueClaim, budget: &Budget) -> Check<String> {
    let is_run = matches!(claim.evidence, QueueEvidence::Run(_));
    require!(is_run == claim.fault.is_some(), "a run, and only a run, shows a fault");
    match &claim.evidence {
        QueueEvidence::Run(run) => {
            let end = cast.follow(run, claim.in_flight).map_err(model_error)?;
            let (_, fault) = end.ok_or_else(|| invalid("the steps are not a run"))?;
            require!(fault == claim.fault, "the run does not end in that fault");
            Ok(format!("a run of {}", counted(run.len(), "step")))
        }
        QueueEvidence::EveryRun => {
            let states = every_run(cast, claim.in_flight, MOST_MOVES_IN_RUNS, budget)?;
            Ok(format!("every run, through {}", counted(states, "state")))
        }
        QueueEvidence::Invariant(states) => {
            let (property, _) =
                Joint::of(cast, claim.in_flight, budget)?.grounded().never_halts(0, budget)?;
            invariant::check(property, Bit::TRUE, states, budget)?;
            Ok(format!("an invariant, {TRUSTING}"))
        }
        QueueEvidence::Unchecked(reason) => {
            Err(Doubt::Unchecked(vec![format!("not checked: {reason}")]))
        }
    }
}

/// How many states the runs reach, if none has a fault.
pub(crate) fn every_run(
    cast: &Cast<'_>,
    in_flight: usize,
    most_moves: u64,
    budget: &Budget,
) -> Check<usize> {
    let protocols = (0..cast.parts.len()).map(|it| cast.protocol_of(it)).collect_vec();
    let recalls = protocols.iter().map(|it| Recall::of(it)).collect_vec();
    let tried = protocols.iter().flat_map(|it| {
        it.alternatives.iter().map(|way| it.vocabulary.moves_of(way.locution).count())
    });
    let (tried, mut work) = (tried.sum::<usize>(), 0);
    let (mut open, mut seen) = (vec![cast.start()], HashSet::new());
    while let Some(now) = open.pop() {
        if let Some(fault) = cast.mismatch(&now).map_err(model_error)? {
            return Err(invalid(format!("a run ends in a fault: {fault}")));
        }
        for (_, next) in cast.steps(&now, in_flight).map_err(model_error)? {
            let next = next.ok_or_else(|| invalid("a run ends in a fault: unexpected"))?;
            let mut key = next.clone();
            let copies = key.copies.into_iter().zip(&recalls);
            key.copies = copies.map(|(copy, recall)| recall.identity(copy)).collect();
            open.extend(seen.insert(key).then_some(next));
            work += 16 * protocols.len() as u64;
        }
        work += tried as u64;
        if work > most_moves {
            return Err(Limit::Capacity { what: "moves to try", most: most_moves }.into());
        }
        budget.check()?;
    }
    Ok(1 + seen.len())
}
