//! Evidence that two protocols keep in step, and verdicts that follow from other verdicts.

use super::invariant::{self, TRUSTING};
use super::{Case, Check, Shown, invalid, require};
use crate::base::diagnostic::counted;
use crate::certificate::evidence::{Claim, Evidence, Invariant, Relation, SameDeclarations};
use crate::model::boolean::Grounded;
use crate::model::compile::circuit::Bit;
use crate::model::notion::{Notion, Verdict, follows};
use crate::model::observed::same_declarations;

/// A relation that has the two starts, and in which each step has an answer that stays within it.
pub(super) fn relation(case: &Case<'_>, claim: &Claim, evidence: &Relation) -> Check<Shown> {
    let Relation { observe, lockstep, pairs, right } = evidence;
    require!(lockstep.proves(claim.notion), "this relation does not decide `{}`", claim.notion);
    require!(case.settings.one_way || !lockstep.one_way, "the relation answers only the left side");
    let is_finer = !lockstep.one_way && observe.shows_all_of(claim.observe);
    require!(*observe == claim.observe || is_finer, "the relation is in another view");
    case.once(Evidence::Relation(Box::new(evidence.clone())), || {
        let both = case.grounded(*observe)?;
        invariant::check(lockstep.property(&both, case.budget)?, Bit::TRUE, pairs, case.budget)?;
        if lockstep.one_way { right_has_no_errors(case, &both, right.as_ref()) } else { Ok(()) }
    })?;
    let (copies, nodes) =
        (counted(pairs.copies.len(), "equation"), counted(pairs.states.nodes.len(), "node"));
    Ok(case.holds(claim, format!("a relation of {copies} and {nodes}, {TRUSTING}")))
}

/// The right side may have runs that the left never leads it into.
pub(super) fn right_has_no_errors(
    case: &Case<'_>,
    both: &Grounded<'_>,
    states: Option<&Invariant>,
) -> Check {
    without_errors(
        case,
        both,
        1,
        states.ok_or_else(|| invalid("nothing rules out a model error on the right"))?,
    )
}

fn without_errors(case: &Case<'_>, both: &Grounded<'_>, side: usize, states: &Invariant) -> Check {
    invariant::check(both.never_halts(side, case.budget)?.0, Bit::TRUE, states, case.budget)
}

/// The same declarations give the same behaviour, in every view.
pub(super) fn same(case: &Case<'_>, claim: &Claim, evidence: &SameDeclarations) -> Check<Shown> {
    case.once(Evidence::SameDeclarations(Box::new(evidence.clone())), || {
        require!(same_declarations(&case.sides), "the declarations differ");
        let both = case.grounded(evidence.observe)?;
        (0..2).try_for_each(|side| without_errors(case, &both, side, &evidence.invariants[side]))
    })?;
    Ok(case.holds(claim, format!("the same declarations and no model error, {TRUSTING}")))
}

/// The claim follows from the one at `position`, which has evidence of its own.
pub(super) fn implied(
    case: &Case<'_>,
    claim: &Claim,
    position: usize,
    others: &[Claim],
) -> Check<Shown> {
    let premise = others.get(position).ok_or_else(|| invalid("`follows-from` names no claim"))?;
    let has_own =
        !matches!(premise.evidence_among(others), Evidence::FollowsFrom(_) | Evidence::Paired(_));
    require!(has_own, "`follows-from` names no claim with evidence for these names");
    let are_protocols = case.sides.iter().all(|side| side.protocol().is_some());
    require!(
        are_protocols || claim.observe == premise.observe,
        "a change of view needs two protocols"
    );
    require!(follows(claim.judgement(), premise.judgement()), "it does not follow from that claim");
    if !case.has_proved(premise) {
        super::check(case, premise, others)?;
    }
    let by = format!("it follows from {} observing {}", premise.notion, premise.observe);
    if claim.verdict == Verdict::Different {
        return Ok(Shown::new(false, by));
    }
    let gives_cut = premise.notion.implies(Notion::EqualLength);
    require!(
        gives_cut || !case.asks_for_cut(claim.notion),
        "the least cut does not follow from that claim"
    );
    Ok(case.holds(claim, by))
}
