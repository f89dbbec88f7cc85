//! The evidence for the verdicts of `interoperate`.

use crate::analysis::interoperation::{Cooperation, Interoperation, Outcome, search};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::certificate::evidence::{
    Document, FORMAT, InteroperationCertificate, QueueClaim, QueueEvidence,
};
use crate::certificate::verify::{
    Doubt, MOST_MOVES_IN_RUNS, Validity, every_run, verify_interoperation,
};
use crate::engine::answer::{Choices, EngineKind};
use crate::model::roles::Cast;

/// The certificate for `result`, or `None` if it is undecided. `inputs` are the protocols of `cast`,
/// in the order in which it was given them.
pub fn certify_interoperation(
    mut inputs: Vec<Document>,
    cast: &Cast<'_>,
    result: &Interoperation,
    budget: &Budget,
) -> Result<Option<InteroperationCertificate>> {
    let &Interoperation { verdict, fault, in_flight, ref run, .. } = result;
    if verdict == Cooperation::Undecided {
        return Ok(None);
    }
    let mut claims = Vec::new();
    if let Some(in_flight) = in_flight.checked_sub(fault.is_some().into()) {
        claims.push(QueueClaim {
            in_flight,
            fault: None,
            evidence: no_fault(cast, in_flight, budget)?,
        });
    }
    claims.extend(fault.map(|_| QueueClaim {
        in_flight,
        fault,
        evidence: QueueEvidence::Run(run.clone()),
    }));
    super::publish(&mut inputs);
    let with = cast
        .agents()
        .iter()
        .cloned()
        .zip(cast.parts.iter().copied())
        .filter(|it| it.1 > 0)
        .collect();
    let certificate =
        InteroperationCertificate { format: FORMAT, fault, in_flight, inputs, with, claims };
    let verification = verify_interoperation(&certificate, budget);
    if verification.validity == Validity::Invalid {
        let faults =
            verification.claims.into_iter().flat_map(|it| it.remarks).chain(verification.reason);
        return Err(Error::internal(format!(
            "the checker refuses: {}",
            Vec::from_iter(faults).join("; ")
        )));
    }
    Ok(Some(certificate))
}

/// Following every run trusts least, and an invariant is quicker to check once there are many.
fn no_fault(cast: &Cast<'_>, in_flight: usize, budget: &Budget) -> Result<QueueEvidence> {
    const FEW_MOVES: u64 = 1 << 20;
    const SYMBOLIC_WORK: u64 = 1 << 29;
    let listing = |most| match every_run(cast, in_flight, most, budget) {
        Err(Doubt::Limit(limit)) => QueueEvidence::Unchecked(format!("a proof would take {limit}")),
        _ => QueueEvidence::EveryRun,
    };
    if listing(FEW_MOVES) == QueueEvidence::EveryRun {
        return Ok(QueueEvidence::EveryRun);
    }
    let choices = Choices {
        most_work: SYMBOLIC_WORK,
        ..Choices::new(Some(EngineKind::Symbolic), None, false)
    };
    match search(cast, in_flight, &choices, budget)?.0 {
        Outcome::Holds(Some(states)) => Ok(QueueEvidence::Invariant(Box::new(states))),
        Outcome::Halts(_) => {
            Err(Error::internal("two engines disagree on whether there is a fault"))
        }
        Outcome::Holds(None) | Outcome::Open(_) => Ok(listing(MOST_MOVES_IN_RUNS)),
    }
}
