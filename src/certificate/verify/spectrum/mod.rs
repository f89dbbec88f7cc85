//! The notions beyond the chain. The evidence is a bisimulation, strong or branching as the notion
//! needs, and then a proof about its quotient.
//!
//! The checker follows silent steps and finds their cycles, as the definitions do. It refines no
//! partition, solves no game and looks for no trace.

mod futures;
mod games;
mod quotient;
mod traces;

use hashbrown::HashSet;
use itertools::Itertools;

use super::{Case, Check, Shown, invalid, require};
use crate::base::diagnostic::counted;
use crate::base::limits::Meter;
use crate::certificate::evidence::{Claim, Proof};
use crate::model::lts::{Label, Lts, SILENT, Side, State};
use crate::model::notion::Notion;

/// A checked quotient, whose only silent cycles are loops if the notion is weak.
struct Quotient<'a> {
    lts: Lts,
    notion: Notion,
    /// For each side that is asked about, its start and the other side's.
    starts: Vec<[State; 2]>,
    meter: Meter<'a>,
}

pub(super) fn check(
    case: &Case<'_>,
    claim: &Claim,
    classes: &[u32],
    proof: &Proof,
) -> Check<Shown> {
    let notion = claim.notion;
    require!(!Notion::CHAIN.contains(&notion), "a quotient does not decide `{notion}`");
    let pair = &case.systems(claim.observe)?.pair;
    let lts = quotient::checked(pair.lts(), classes, notion, case.budget)?;
    let start = |side: Side| [side, side.other()].map(|side| classes[pair.initial(side) as usize]);
    let asked = case.settings.sides();
    let starts = asked.iter().map(|&side| start(side)).collect();
    let start_of_trace = |side: &Side| -> Check<_> {
        require!(asked.contains(side), "the trace is not the implementation's");
        Ok(start(*side))
    };
    let mut quotient =
        Quotient { lts, notion, starts, meter: case.budget.meter("checking a proof") };
    let (holds, by) = match proof {
        Proof::SameClass => {
            require!(
                start(Side::Left) == start(Side::Right),
                "the starts are in different classes"
            );
            (true, "a bisimulation".to_owned())
        }
        Proof::Simulation(pairs) => {
            let kind = quotient.simulation(pairs)?.to_string().replace('-', " ");
            (true, format!("a {kind} of {}", counted(pairs.len(), "pair")))
        }
        Proof::WeakBisimulation(blocks) => {
            quotient.weak_bisimulation(blocks)?;
            (true, "a weak bisimulation".to_owned())
        }
        Proof::Inclusion { sets, pairs } => {
            quotient.inclusion(sets, pairs)?;
            (true, format!("an invariant of {}", counted(pairs.len(), "pair")))
        }
        Proof::Futures { sets, pairs, traces } => {
            quotient.futures(sets, pairs, traces)?;
            (true, format!("two invariants of {}", counted(pairs.len() + traces.len(), "pair")))
        }
        Proof::Trace { side, labels } => {
            quotient.trace(start_of_trace(side)?, labels)?;
            (false, format!("a trace of {}", counted(labels.len(), "label")))
        }
        Proof::ImpossibleFuture { side, labels, futures } => {
            quotient.impossible_future(start_of_trace(side)?, labels, futures)?;
            let [labels, futures] =
                [counted(labels.len(), "label"), counted(futures.len(), "future")];
            (false, format!("a trace of {labels} that rules out {futures}"))
        }
        Proof::Strategy(attacks) => {
            quotient.strategy(attacks)?;
            (false, format!("a strategy of {}", counted(attacks.len(), "challenge")))
        }
    };
    let states = counted(quotient.lts.state_count(), "state");
    Ok(Shown::new(holds, format!("{by}, on a quotient of {states}")))
}

impl Quotient<'_> {
    fn require_classes<'c>(&self, classes: impl IntoIterator<Item = &'c u32>) -> Check {
        for class in classes {
            require!(self.lts.states().contains(class), "there is no class {class}");
        }
        Ok(())
    }

    fn label(&self, text: &String) -> Check<Label> {
        let reserved = self.lts.labels().len() - self.lts.visible_labels().len();
        let number = (self.lts.labels()[..reserved].iter().position(|label| label == text))
            .or_else(|| Some(reserved + self.lts.visible_labels().binary_search(text).ok()?));
        Ok(number.ok_or_else(|| invalid(format!("no step has the label `{text}`")))? as Label)
    }

    /// `states` in rising order; for a weak notion, with all that they reach silently.
    fn closed(&mut self, mut pending: Vec<State>) -> Check<Vec<State>> {
        let mut closed = HashSet::new();
        while let Some(state) = pending.pop() {
            self.meter.spend(1)?;
            if closed.insert(state) && self.notion.is_weak() {
                pending.extend(self.lts.silent_steps(state).iter().map(|step| step.target));
            }
        }
        Ok(closed.into_iter().sorted_unstable().collect())
    }

    /// Where `start` can be after showing `labels`.
    fn after_all(&mut self, start: State, labels: &[String]) -> Check<Vec<State>> {
        let start = self.closed(vec![start])?;
        labels.iter().try_fold(start, |states, text| self.after(&states, self.label(text)?))
    }

    /// Whether `state` has no silent step that the notion looks past.
    fn is_at_rest(&self, state: State) -> bool {
        !self.notion.is_weak() || self.lts.silent_steps(state).is_empty()
    }

    /// Where `states` can be after showing `label`. For a weak notion, a silent step may be skipped.
    fn after(&mut self, states: &[State], label: Label) -> Check<Vec<State>> {
        self.meter.spend(states.len())?;
        if label == SILENT && self.notion.is_weak() {
            return self.closed(states.to_vec());
        }
        let steps = states.iter().flat_map(|&state| self.lts.steps_labelled(state, label));
        self.closed(steps.map(|step| step.target).collect())
    }
}
