//! Evidence for the notions beyond the chain: classes, and a proof about their quotient.

use hashbrown::HashMap;

use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::certificate::evidence::{Attack, Evidence, Proof};
use crate::certificate::verify::Case;
use crate::engine::equivalence::classes::{Classes, Reduced};
use crate::engine::equivalence::game::{Challenger, Rules, Win};
use crate::engine::equivalence::inclusion::{Fault, Goal, Inclusion};
use crate::engine::equivalence::portfolio::{Algorithm, Settled, settle};
use crate::engine::relation::{Effort, Finding};
use crate::model::lts::{Side, State};
use crate::model::notion::Notion;

pub(super) fn evidence(case: &Case<'_>, finding: &Finding, effort: Effort) -> Result<Evidence> {
    let (notion, budget) = (finding.notion, case.budget);
    let pair = &case.systems(finding.observe)?.pair;
    let classes = Classes::respecting(notion, pair.lts(), budget)?;
    let [left, right] = classes.initial(pair);
    if left == right {
        return Ok(Evidence::Quotient { classes: classes.of_state, proof: Proof::SameClass });
    }
    let reduced = Reduced::new(pair, classes, budget)?;
    let proof = proof(&reduced, finding, case.settings.sides(), effort, budget)?;
    Ok(Evidence::Quotient { classes: reduced.classes.of_state, proof })
}

fn proof(
    reduced: &Reduced<'_>,
    &Finding { notion, ref witness, .. }: &Finding,
    sides: &[Side],
    effort: Effort,
    budget: &Budget,
) -> Result<Proof> {
    if witness.is_some() {
        let mut search = Inclusion::new(reduced, notion, Goal::Verdict, budget)?;
        search.search(sides, u64::MAX)?;
        return of_search(reduced, notion, search);
    }
    let lost = || Error::internal(format!("`{notion}` has no proof"));
    // Refinement gave these verdicts, and a strategy can be far larger than that.
    let bounded = &effort.within(8 * Effort::modest(reduced.pair.lts()), budget);
    let bisimulation_game = |rules: Rules<'_>| {
        Ok(strategy(reduced, &Challenger::new(reduced, rules, bounded)?.strategy()?))
    };
    if notion.is_branching() {
        return bisimulation_game(Rules::Branching);
    }
    let Settled { holds, by } = settle(reduced, notion, sides, budget)?;
    match by {
        Algorithm::Search(search) => of_search(reduced, notion, *search),
        Algorithm::Game(game) => Ok(match game.strategy() {
            Some(wins) => strategy(reduced, &wins),
            None => Proof::Simulation(game.held().collect()),
        }),
        Algorithm::Refinement(ref blocks) => match blocks.as_ref().ok_or_else(lost)? {
            blocks if holds => Ok(Proof::WeakBisimulation(blocks.numbers().to_vec())),
            blocks => bisimulation_game(Rules::Weak(blocks)),
        },
        Algorithm::Laws(blocks) => Ok(Proof::WeakBisimulation(blocks.ok_or_else(lost)?.to_vec())),
    }
}

/// What a finished search shows.
fn of_search(reduced: &Reduced<'_>, notion: Notion, mut search: Inclusion<'_>) -> Result<Proof> {
    if let Some(difference) = search.differences(1).pop() {
        let (side, labels) =
            (difference.side, reduced.lts.texts(&difference.trace(notion.is_weak())));
        if difference.fault != Fault::Future {
            return Ok(Proof::Trace { side, labels });
        }
        let futures = search.first_impossible()?.iter().map(|it| reduced.lts.texts(it)).collect();
        return Ok(Proof::ImpossibleFuture { side, labels, futures });
    }
    let (mut sets, mut numbers) = (Vec::new(), HashMap::new());
    let mut numbered = |(state, others): (State, &[State])| {
        // A search holds each set once, so its address names it.
        let number = numbers.entry(others.as_ptr()).or_insert_with(|| {
            sets.push(others.to_vec());
            sets.len() as u32 - 1
        });
        [state, *number]
    };
    let pairs = search.visited().map(&mut numbered).collect();
    Ok(match search.futures().map(|futures| futures.proved().map(numbered).collect()) {
        Some(traces) => Proof::Futures { sets, pairs, traces },
        None => Proof::Inclusion { sets, pairs },
    })
}

fn strategy(reduced: &Reduced<'_>, wins: &[Win]) -> Proof {
    let attack = |&Win { stand: (states, _), side, step, .. }: &Win| Attack {
        classes: [states[side], states[side.other()]],
        label: step.map(|step| reduced.lts.label(step.label).to_owned()),
        target: step.map(|step| step.target),
    };
    Proof::Strategy(wins.iter().rev().map(attack).collect())
}
