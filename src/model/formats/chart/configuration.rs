//! What is active in a statechart and what it remembers, and how a transition changes that.

use std::collections::BTreeMap;

use hashbrown::HashSet;
use itertools::Itertools;

use super::transitions::{Transition, Transitions};
use super::{Allowance, Chart, Kind, Node, Region, starts};
use crate::base::error::Result;

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Configuration {
    pub active: BTreeMap<Region, Node>,
    /// The last state of each region that a history could yet return to.
    remembered: BTreeMap<Region, Node>,
}

impl Configuration {
    pub fn size(&self) -> usize {
        self.active.len() + self.remembered.len()
    }

    pub fn is_active(&self, chart: &Chart, node: Node) -> bool {
        self.active.get(&chart.region(node)) == Some(&node)
    }

    /// The active vertices that have none inside.
    pub fn innermost(&self, chart: &Chart) -> impl Iterator<Item = Node> {
        self.active.values().copied().filter(|&node| {
            !chart.vertices[node].inner.iter().any(|region| self.active.contains_key(region))
        })
    }
}

/// Moves a statechart from one configuration to the next.
pub(super) struct Mover<'c> {
    chart: &'c Chart<'c>,
    transitions: &'c Transitions<'c>,
    histories: HashSet<(Region, Kind)>,
    /// The regions that can be entered and left at a pseudo-state, and so keep what they remember.
    with_stops: HashSet<Region>,
}

impl<'c> Mover<'c> {
    pub fn new(transitions: &'c Transitions<'c>) -> Self {
        let chart = transitions.chart;
        let histories = chart.vertices.iter().filter(|vertex| vertex.kind.is_history());
        let histories = histories.map(|it| (it.region, it.kind)).collect();
        let stops = (0..chart.vertices.len()).filter(|&node| transitions.is_stop(node));
        let with_stops = stops.map(|node| chart.region(node)).collect();
        Mover { chart, transitions, histories, with_stops }
    }

    pub fn start(&self, targets: &[Node], allowance: &mut Allowance) -> Result<Configuration> {
        let mut now = Configuration::default();
        for region in self.chart.owners.iter().positions(Option::is_none) {
            self.enter(&mut now, region, targets, false, allowance)?;
        }
        Ok(now)
    }

    /// Takes transitions that leave different states. A region that is left because it is among the
    /// `finished` starts afresh next time.
    pub fn take(
        &self,
        before: &Configuration,
        taken: &[&Transition],
        finished: &HashSet<Region>,
        allowance: &mut Allowance,
    ) -> Result<Configuration> {
        allowance.spend(before.size())?;
        let mut now = before.clone();
        for &Transition { sources, targets, waits, scope, .. } in taken {
            let is_forgotten = |region: Region| {
                let mut around =
                    self.chart.owners[region].into_iter().flat_map(|it| self.chart.lineage(it));
                *waits && finished.contains(&region) && around.any(|it| sources.contains(&it))
            };
            self.leave(&mut now, *scope, &is_forgotten);
            self.enter(&mut now, *scope, targets, false, allowance)?;
        }
        let regions = now.remembered.keys().copied();
        for region in regions.filter(|&region| !self.is_recalled(&now, region)).collect_vec() {
            now.remembered.remove(&region);
        }
        Ok(now)
    }

    fn leave(
        &self,
        now: &mut Configuration,
        region: Region,
        is_forgotten: &impl Fn(Region) -> bool,
    ) {
        let Some(node) = now.active.remove(&region) else { return };
        let is_state = self.chart.kind(node) != Kind::Final && !self.transitions.is_transient(node);
        if is_state && !self.histories.is_empty() && !is_forgotten(region) {
            now.remembered.insert(region, node);
        }
        self.chart.vertices[node].inner.iter().for_each(|&it| self.leave(now, it, is_forgotten));
    }

    /// Enters `region` on the way to `targets`. If none is in it, it resumes or takes its default.
    fn enter(
        &self,
        now: &mut Configuration,
        region: Region,
        mut targets: &'c [Node],
        mut resumes: bool,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let (chart, last) = (self.chart, now.remembered.get(&region).copied());
        let mut passed = HashSet::new();
        let node = loop {
            allowance.spend(1 + targets.len())?;
            let aim = targets.iter().find_map(|&target| chart.child_in(region, target));
            let aim = aim.or(last.filter(|_| resumes)).or(chart.marked(region, Kind::Start));
            let Some(node) = aim else {
                let is_caption = !chart.unclear.contains_key(&region);
                return if is_caption { Ok(()) } else { Err(starts::unclear(chart, region)) };
            };
            let kind = chart.kind(node);
            if let Some(last) = last.filter(|_| kind.is_history()) {
                (targets, resumes) = (&[], kind == Kind::DeepHistory);
                break last;
            }
            targets = match self.transitions.defaults.get(&node) {
                Some(default) => default,
                None if kind.is_history() && !self.transitions.is_transient(node) => &[],
                None => break node,
            };
            resumes = false;
            if !passed.insert(node) {
                let message = "the first time, this leads to a history with nothing to return to";
                let help = "add an arrow from the history to the first state, as in `[H] --> a`";
                return Err(chart.vertices[node].line.error(message, help));
            }
        };
        now.active.insert(region, node);
        if !self.transitions.is_transient(node) {
            now.remembered.remove(&region);
        }
        let mut inner = chart.vertices[node].inner.iter();
        inner.try_for_each(|&inner| self.enter(now, inner, targets, resumes, allowance))
    }

    /// Whether some history could still ask for the last state of `region`.
    fn is_recalled(&self, now: &Configuration, region: Region) -> bool {
        let chart = self.chart;
        let is_current = |node: Node| {
            now.is_active(chart, node) || now.remembered.get(&chart.region(node)) == Some(&node)
        };
        let (mut region, mut is_renewed) = (region, true);
        if self.histories.contains(&(region, Kind::History)) {
            return true;
        }
        // A deep history returns only to current states. Any other must first be entered again.
        while !self.histories.contains(&(region, Kind::DeepHistory)) {
            is_renewed &= !self.with_stops.contains(&region);
            match chart.owners[region] {
                Some(owner) if is_current(owner) || !is_renewed => region = chart.region(owner),
                _ => return false,
            }
        }
        true
    }
}
