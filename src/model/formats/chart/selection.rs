//! Which transitions a statechart can take in a configuration, and which of them go together.

use std::cmp::Reverse;

use hashbrown::HashSet;
use itertools::Itertools;

use super::configuration::Configuration;
use super::transitions::{Transition, Transitions};
use super::{Allowance, Chart, Kind, Node, Region};
use crate::base::error::Result;

/// Transitions that are taken in one step.
pub(super) type Firing<'c> = Vec<&'c Transition<'c>>;

pub(super) struct Enabled<'c> {
    chart: &'c Chart<'c>,
    pub transitions: Vec<&'c Transition<'c>>,
    /// The regions that are at their end, or in a state with a bare arrow to it.
    pub finished: HashSet<Region>,
}

impl<'c> Enabled<'c> {
    pub fn of(
        all: &'c Transitions<'c>,
        now: &Configuration,
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let (chart, active) = (all.chart, now.active.values().copied());
        let is_midway = active.clone().any(|node| all.is_transient(node));
        let movers = active.clone().filter(|&node| !is_midway || all.is_transient(node));
        let mut transitions = movers.flat_map(|node| &all.from[node]).collect_vec();
        allowance.spend(transitions.len())?;
        let ends = active.filter(|&node| chart.kind(node) == Kind::Final);
        let mut finished: HashSet<Region> = ends.map(|node| chart.region(node)).collect();
        // Inner regions must be known to have finished before the arrows that wait for them.
        transitions.sort_by_key(|it| (it.finishes.is_none(), Reverse(it.leaves.len())));
        transitions.retain(|it| {
            let mut regions = it.sources.iter().flat_map(|&node| &chart.vertices[node].inner);
            let is_awaited = |region: &Region| {
                !finished.contains(region) && chart.marked(*region, Kind::Final).is_some()
            };
            let is_enabled = it.sources.iter().all(|&node| now.is_active(chart, node))
                && !(it.waits && regions.any(is_awaited));
            finished.extend(it.finishes.filter(|_| is_enabled));
            is_enabled
        });
        Ok(Enabled { chart, transitions, finished })
    }

    /// The bare arrows that are taken at once, because all that they wait for has arrived.
    /// One with a guard beside them leaves a choice, which is a step.
    pub fn immediate(&self, now: &Configuration) -> Firing<'c> {
        let chart = self.chart;
        let has_arrived = |&node: &Node| {
            let inner = chart.vertices[node].inner.iter().filter_map(|it| now.active.get(it));
            chart.kind(node) == Kind::Arrived
                || inner.map(|&it| chart.kind(it)).dedup().eq([Kind::Final])
        };
        let due = self.transitions.iter().copied().filter(|it| it.waits);
        let due = due.filter(|it| it.sources.iter().all(has_arrived)).collect_vec();
        let choosing = due.iter().filter(|it| it.label.is_some()).flat_map(|it| &it.sources);
        let choosing: HashSet<&Node> = choosing.collect();
        due.into_iter().filter(|it| !it.sources.iter().any(|it| choosing.contains(it))).collect()
    }

    /// The steps: each arrow with no event by itself, and for each event all that can answer it.
    pub fn firings(&self, allowance: &mut Allowance) -> Result<Vec<Firing<'c>>> {
        let steps = self.transitions.iter().copied().filter(|it| it.finishes.is_none());
        let (mut events, alone): (Vec<_>, Vec<_>) = steps.partition(|it| it.trigger.is_some());
        let mut firings = alone.into_iter().map(|it| vec![it]).collect_vec();
        events.sort_by_key(|&it| (it.label, &it.leaves));
        for rivals in events.chunk_by(|one, other| one.label == other.label) {
            match rivals {
                [only] => firings.push(vec![only]),
                _ => firings.extend(combinations(&self.innermost(rivals), allowance)?),
            }
        }
        Ok(firings)
    }

    /// An arrow from an inner state takes the event away from the states around it.
    fn innermost(&self, rivals: &[&'c Transition<'c>]) -> Firing<'c> {
        let sources = rivals.iter().flat_map(|it| &it.sources);
        let around: HashSet<Node> =
            sources.flat_map(|&it| self.chart.lineage(it).skip(1)).collect();
        let is_overridden = |it: &Transition| it.sources.iter().any(|node| around.contains(node));
        let kept = rivals.iter().copied().filter(|it| !is_overridden(it)).collect_vec();
        // Joins can override each other.
        if kept.is_empty() { rivals.to_vec() } else { kept }
    }
}

/// Each largest set of `rivals` in which no two leave the same state. They are sorted by `leaves`.
fn combinations<'c>(
    mut rivals: &[&'c Transition<'c>],
    allowance: &mut Allowance,
) -> Result<Vec<Firing<'c>>> {
    let mut sets = vec![Vec::new()];
    while let Some(outer) = rivals.first().map(|it| &it.leaves) {
        let (within, rest) =
            rivals.split_at(rivals.partition_point(|it| it.leaves.starts_with(outer)));
        let (whole, inner) = within.split_at(within.partition_point(|it| it.leaves == *outer));
        let mut options = whole.iter().map(|&it| vec![it]).collect_vec();
        if !inner.is_empty() {
            options.extend(combinations(inner, allowance)?);
        }
        let size = |sets: &[Firing]| sets.iter().map(|set| set.len() + 1).sum::<usize>();
        allowance.spend(size(&sets).saturating_mul(size(&options)) / 2)?;
        let pairs = sets.iter().cartesian_product(&options);
        sets = pairs.map(|(set, option)| [&set[..], option].concat()).collect();
        rivals = rest;
    }
    Ok(sets)
}
