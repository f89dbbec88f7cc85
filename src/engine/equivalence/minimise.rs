//! The smallest system that is equivalent to a given one.

use itertools::Itertools;

use super::classes::Classes;
use super::game::{Game, Rules};
use super::subsets::Subsets;
use super::weak::{Detours, weak_bisimulation, without_shortcuts};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit, fits_32_bits};
use crate::model::lts::{Lts, SILENT, Side, Step};
use crate::model::notion::Notion;

/// Fails unless [`minimise`] takes `notion`.
pub fn check_minimisable(notion: Notion) -> Result<()> {
    if Notion::MINIMISABLE.contains(&notion) { Ok(()) } else { Err(not_minimisable(notion)) }
}

fn not_minimisable(notion: Notion) -> Error {
    let refusal = Diagnostic::new(format!("dialeq does not minimise for `{notion}`"));
    refusal.with_help(format!("use {}", Notion::MINIMISABLE.iter().join(", "))).into()
}

/// The smallest system that `notion` cannot tell from `lts`; for traces, the smallest
/// deterministic one. Its states are numbered from the initial one, nearest first.
pub fn minimise(lts: &Lts, notion: Notion, budget: &Budget) -> Result<Lts> {
    check_minimisable(notion)?;
    let reduced = |lts: &Lts, notion| -> Result<Lts, Limit> {
        Ok(Classes::respecting(notion, lts, budget)?.quotient(lts, budget)?.reachable_part())
    };
    let lts = reduced(lts, notion)?;
    Ok(match notion {
        Notion::Trace | Notion::WeakTrace => {
            reduced(&determinised(&lts, notion.is_weak(), budget)?, Notion::Bisimulation)?
        }
        Notion::Simulation => {
            reduced(&without_little_brothers(&lts, Rules::Simulation, budget)?, notion)?
        }
        Notion::ReadySimulation => {
            reduced(&without_little_brothers(&lts, Rules::ReadySimulation, budget)?, notion)?
        }
        Notion::WeakBisimulation | Notion::DivergencePreservingWeakBisimulation => {
            let (blocks, diverges) =
                (weak_bisimulation(&lts, budget)?, |it| lts.has_silent_loop(it));
            let merged = lts.quotient(blocks.numbers(), blocks.count(), diverges, budget)?;
            without_shortcuts(&merged.reachable_part(), Detours::ALL, budget)?.reachable_part()
        }
        Notion::Bisimulation
        | Notion::DivergencePreservingBranchingBisimulation
        | Notion::BranchingBisimulation => lts,
        Notion::Syntactic
        | Notion::EqualLength
        | Notion::SimilarLength
        | Notion::FinalState
        | Notion::CoupledSimulation
        | Notion::Failures
        | Notion::ImpossibleFutures
        | Notion::Language
        | Notion::FailuresDivergence
        | Notion::WeakFailures
        | Notion::CompletedTrace => return Err(not_minimisable(notion)),
    })
}

fn determinised(lts: &Lts, is_weak: bool, budget: &Budget) -> Result<Lts, Limit> {
    let mut subsets = Subsets::new(lts, is_weak, budget);
    subsets.of([lts.initial()])?;
    let (mut result, mut row) = (lts.without_states(), Vec::new());
    while result.state_count() < subsets.count() {
        let members = subsets.members(result.state_count() as u32).iter();
        let steps = members.flat_map(|&state| lts.steps(state));
        let steps = steps.filter(|step| !is_weak || step.label != SILENT).sorted_unstable();
        for alike in steps.as_slice().chunk_by(|a, b| a.label == b.label) {
            let target = subsets.of(alike.iter().map(|step| step.target))?;
            row.push(Step { label: alike[0].label, target });
        }
        budget.allow_states(subsets.count())?;
        fits_32_bits(result.step_count() + row.len(), "transitions")?;
        result.push_state(&mut row);
    }
    Ok(result)
}

/// Drops each step whose target is simulated by that of another with the same source and label.
/// States that simulate each other are then bisimilar. The initial state of `lts` is the first.
fn without_little_brothers(lts: &Lts, rules: Rules<'_>, budget: &Budget) -> Result<Lts, Limit> {
    let (mut game, mut meter) = (Game::new(lts, rules, budget), budget.silent_meter());
    let mut is_simulated = |own: Step, other: Step| {
        meter.spend(1)?;
        game.start([([own.target, other.target], Side::Left)]);
        Ok::<_, Limit>(game.advance(u64::MAX)? == Some(true))
    };
    let (mut result, mut row) = (lts.without_states(), Vec::new());
    for state in lts.states() {
        for alike in lts.steps(state).chunk_by(|a, b| a.label == b.label) {
            let mut kept = Vec::new();
            'brothers: for &step in alike {
                for at in (0..kept.len()).rev() {
                    if is_simulated(step, kept[at])? {
                        continue 'brothers;
                    }
                    if is_simulated(kept[at], step)? {
                        kept.swap_remove(at);
                    }
                }
                kept.push(step);
            }
            row.append(&mut kept);
        }
        result.push_state(&mut row);
    }
    Ok(result.reachable_part())
}
