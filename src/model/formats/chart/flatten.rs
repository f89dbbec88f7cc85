//! Makes a state of each configuration that a statechart can reach.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::configuration::{Configuration, Mover};
use super::selection::Enabled;
use super::transitions::{Transition, Transitions};
use super::{Allowance, Chart, Kind, Node, Region, TOP};
use crate::base::error::Result;
use crate::model::formats::Automaton;
use crate::model::formats::labels::named_after;
use crate::model::formats::sketch::{Sketch, starts_with_a_name};
use crate::model::lts::State;

pub(super) fn read<'c>(
    chart: &'c Chart<'c>,
    joins: &BTreeSet<Node>,
    given: Option<Node>,
    mut allowance: Allowance,
) -> Result<Automaton> {
    let transitions = Transitions::of(chart, joins, &mut allowance)?;
    let [targets, _] = match given {
        Some(node) => transitions.follow(node, &mut allowance)?,
        None => Default::default(),
    };
    let mover = Mover::new(&transitions);
    let first = mover.start(&targets, &mut allowance)?;
    let mut search = Search {
        chart,
        transitions: &transitions,
        mover,
        allowance,
        sketch: Sketch::default(),
        numbers: HashMap::new(),
        queue: VecDeque::new(),
        is_reached: vec![false; chart.vertices.len()],
        sources: HashSet::new(),
        remarks: BTreeMap::new(),
    };
    let mut initial = search.number(first.clone())?;
    while let Some((state, now)) = search.queue.pop_front() {
        search.expand(state, &now)?;
    }
    let Search { mut sketch, is_reached, sources, remarks, allowance, .. } = search;
    // `check` reports these.
    for (node, vertex) in chart.vertices.iter().enumerate() {
        if !is_reached[node] && vertex.kind == Kind::State && vertex.id.is_some() {
            sketch.add_described(chart.name(node), &vertex.description);
        }
    }
    let name = name_of(chart, first.innermost(chart));
    let is_named = first.active.values().any(|&node| chart.vertices[node].id.is_some());
    if is_named && !name.is_empty() && starts_with_a_name(initial, sources.iter().copied()) {
        let entry = given.or(chart.marked(TOP, Kind::Start));
        let line = entry.map_or(1, |node| chart.vertices[node].line.number);
        initial = sketch.add_start(&named_after(&name), initial, line);
    }
    let automaton = sketch.finish(initial, allowance.budget)?;
    Ok(Automaton { remarks: remarks.into_iter().collect(), ..automaton })
}

/// Sorted, so that the order in which regions are drawn does not count.
fn name_of(chart: &Chart, nodes: impl Iterator<Item = Node>) -> String {
    nodes.map(|node| chart.name(node)).sorted().join(", ")
}

struct Search<'c, 'b> {
    chart: &'c Chart<'c>,
    transitions: &'c Transitions<'c>,
    mover: Mover<'c>,
    allowance: Allowance<'b>,
    sketch: Sketch,
    numbers: HashMap<Configuration, State>,
    queue: VecDeque<(State, Configuration)>,
    is_reached: Vec<bool>,
    /// The source of each step, and whether its label is written.
    sources: HashSet<(State, bool)>,
    /// By line.
    remarks: BTreeMap<usize, String>,
}

impl Search<'_, '_> {
    fn number(&mut self, now: Configuration) -> Result<State> {
        if let Some(&state) = self.numbers.get(&now) {
            return Ok(state);
        }
        self.allowance.allow_states(self.numbers.len() + 1)?;
        let chart = self.chart;
        let shown = now.innermost(chart).sorted_by_key(|&node| chart.name(node)).collect_vec();
        let name = name_of(chart, shown.iter().copied());
        let description = shown.iter().map(|&node| &chart.vertices[node].description).join("");
        self.allowance.spend((name.len() + description.len()) / size_of::<Node>())?;
        let state = self.sketch.add_described(name, &description);
        now.active.values().for_each(|&node| self.is_reached[node] = true);
        self.numbers.insert(now.clone(), state);
        self.queue.push_back((state, now));
        Ok(state)
    }

    fn expand(&mut self, state: State, now: &Configuration) -> Result<()> {
        let chart = self.chart;
        let enabled = Enabled::of(self.transitions, now, &mut self.allowance)?;
        self.remark_on(&enabled.transitions, now);
        let top = now.active.keys().filter(|&&region| chart.owners[region].is_none());
        if top.clone().all(|region| enabled.finished.contains(region)) {
            let is_top = |region: Region| chart.owners[region].is_none();
            let arrow = enabled.transitions.iter().find(|it| it.finishes.is_some_and(is_top));
            let end = top.map(|region| chart.vertices[now.active[region]].line).next();
            let line = arrow.map(|it| it.line).or(end);
            self.sketch.terminate(state, line.map_or(1, |line| line.number));
        }
        for firing in enabled.firings(&mut self.allowance)? {
            let Transition { label, scope, line, .. } = *firing[0];
            let next = self.mover.take(now, &firing, &enabled.finished, &mut self.allowance)?;
            self.sources.insert((state, label.is_some()));
            let label = label.map(str::to_owned).unwrap_or_else(|| {
                let entered =
                    next.innermost(chart).filter(|&it| chart.child_in(scope, it).is_some());
                named_after(&name_of(chart, entered)).into_owned()
            });
            for next in self.run_to_completion(next, firing[0])? {
                self.allowance.spend(label.len() / size_of::<Node>())?;
                let target = self.number(next)?;
                self.sketch.add_step(state, &label, target, line.number);
            }
        }
        Ok(())
    }

    /// Where a step can end, after the bare arrows that were waiting for it.
    fn run_to_completion(
        &mut self,
        reached: Configuration,
        cause: &Transition,
    ) -> Result<Vec<Configuration>> {
        let is_arrival =
            |&node: &Node| matches!(self.chart.kind(node), Kind::Final | Kind::Arrived);
        if !reached.active.values().any(is_arrival) {
            return Ok(vec![reached]);
        }
        let (mut work, mut seen, mut ends) = (vec![reached], HashSet::new(), Vec::new());
        while let Some(now) = work.pop() {
            let enabled = Enabled::of(self.transitions, &now, &mut self.allowance)?;
            let immediate = enabled.immediate(&now);
            for &it in &immediate {
                let next = self.mover.take(&now, &[it], &enabled.finished, &mut self.allowance)?;
                work.extend(seen.insert(next.clone()).then_some(next));
            }
            now.active.values().for_each(|&node| self.is_reached[node] = true);
            ends.extend(immediate.is_empty().then_some(now));
        }
        if ends.is_empty() {
            let message = "after this arrow, states finish and start again for ever";
            return Err(cause.line.error(message, "give one of their arrows a label"));
        }
        Ok(ends)
    }

    /// Notes where the reading is not UML's to the letter.
    fn remark_on(&mut self, enabled: &[&Transition], now: &Configuration) {
        let chart = self.chart;
        let is_endless =
            |it: &Region| now.active.contains_key(it) && chart.marked(*it, Kind::Final).is_none();
        for it in enabled.iter().filter(|it| it.waits) {
            for &source in
                it.sources.iter().filter(|&&it| chart.vertices[it].inner.iter().any(is_endless))
            {
                self.remarks.entry(it.line.number as usize).or_insert_with(|| {
                    let id = chart.id(source);
                    format!("the arrow does not wait for a region of `{id}` that has no end")
                });
            }
        }
        let events = enabled.iter().filter(|it| it.trigger.is_some());
        let events = events.sorted_by_key(|it| (it.trigger, it.label)).collect_vec();
        for alike in events.chunk_by(|one, other| one.trigger == other.trigger) {
            let (one, other) = (alike[0], alike[alike.len() - 1]);
            if one.label != other.label && !alike.iter().map(|it| &it.sources).all_equal() {
                self.remarks.entry(one.line.number as usize).or_insert_with(|| {
                    let line = other.line.number;
                    format!("the label differs from that on line {line}, so it is another event")
                });
            }
        }
    }
}
