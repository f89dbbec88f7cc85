//! Chains a statechart's arrows, through its forks, joins and points, into whole transitions.

use std::collections::BTreeSet;

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::joins::standing;
use super::{Allowance, Arrow, Chart, Kind, Node, Region, TOP};
use crate::base::error::Result;
use crate::model::formats::lines::Line;

pub(super) struct Transition<'c> {
    pub sources: Vec<Node>,
    pub targets: Vec<Node>,
    pub label: Option<&'c str>,
    /// The part of the label before any guard or action, unless it names no event.
    pub trigger: Option<&'c str>,
    /// Whether the regions of its sources must have finished.
    pub waits: bool,
    /// The innermost region that it stays in. What is active there is left, and entered anew.
    pub scope: Region,
    /// The state that it leaves in that region, after those around that state.
    pub leaves: Vec<Node>,
    /// For a bare arrow to `[*]`, which is no step: the region that it marks as finished.
    pub finishes: Option<Region>,
    pub line: Line<'c>,
}

pub(super) struct Transitions<'c> {
    pub chart: &'c Chart<'c>,
    /// By vertex: those whose first source it is.
    pub from: Vec<Vec<Transition<'c>>>,
    /// Where each start and each history leads at once, if it does.
    pub defaults: HashMap<Node, Vec<Node>>,
    /// By vertex: the positions of the arrows that leave it.
    leaving: Vec<Vec<usize>>,
    /// By vertex: whether a step goes on through it.
    is_passed: Vec<bool>,
}

impl<'c> Transitions<'c> {
    pub fn of(
        chart: &'c Chart<'c>,
        joins: &BTreeSet<Node>,
        allowance: &mut Allowance,
    ) -> Result<Self> {
        let mut all = Transitions {
            chart,
            from: chart.vertices.iter().map(|_| Vec::new()).collect(),
            defaults: HashMap::new(),
            leaving: chart.arrows_by(|arrow| arrow.from),
            is_passed: Vec::new(),
        };
        all.is_passed = (0..chart.vertices.len()).map(|node| all.leads_on(node)).collect();
        for node in 0..chart.vertices.len() {
            if chart.kind(node) == Kind::Start || chart.kind(node).is_history() {
                all.add_default(node, allowance)?;
            }
        }
        for arrow in &chart.arrows {
            if !all.is_passed[arrow.from] && !joins.contains(&arrow.to) {
                all.add_chains(&[arrow.from], arrow, allowance)?;
            }
        }
        let entering = chart.arrows_by(|arrow| arrow.to);
        for &join in joins {
            let sources = entering[join].iter().map(|&at| chart.arrows[at].from).unique();
            all.add_chains(&sources.collect_vec(), &chart.arrows[entering[join][0]], allowance)?;
        }
        Ok(all)
    }

    fn arrows_from(&self, node: Node) -> impl Iterator<Item = &'c Arrow<'c>> + Clone {
        let chart = self.chart;
        self.leaving[node].iter().map(move |&at| &chart.arrows[at])
    }

    /// Whether it is a pseudo-state that must be left before anything else happens.
    pub fn is_transient(&self, node: Node) -> bool {
        !matches!(self.chart.kind(node), Kind::State | Kind::Arrived)
            && !self.leaving[node].is_empty()
    }

    /// Whether it is such a pseudo-state, and a step can end in it.
    pub fn is_stop(&self, node: Node) -> bool {
        self.is_transient(node) && !self.is_passed[node]
    }

    /// Whether it is a pseudo-state with no label to show and no choice to make.
    fn leads_on(&self, node: Node) -> bool {
        let kind = self.chart.kind(node);
        let is_bare = self.arrows_from(node).all(|arrow| arrow.label.is_none());
        let targets = || self.arrows_from(node).map(|arrow| arrow.to).unique().collect_vec();
        let forks =
            || kind.is_bar() || kind == Kind::Entry && self.chart.are_concurrent(&targets());
        self.is_transient(node)
            && kind != Kind::Choice
            && is_bare
            && (targets().len() == 1 || forks())
    }

    /// Where a step that gets to `first` ends, and the vertices that it passes on the way.
    pub fn follow(&self, first: Node, allowance: &mut Allowance) -> Result<[Vec<Node>; 2]> {
        let chart = self.chart;
        let (mut targets, mut passed, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let mut work = vec![first];
        while let Some(node) = work.pop() {
            // Where a history leads depends on what it remembers.
            if !self.is_passed[node] || chart.kind(node).is_history() {
                targets.push(node);
                continue;
            }
            allowance.spend(self.leaving[node].len())?;
            if !seen.insert(node) {
                let message = format!("one step would pass `{}` twice", chart.id(node));
                return Err(chart.vertices[node].line.error(message, "put a state on the way"));
            }
            passed.push(standing(chart, node));
            work.extend(self.arrows_from(node).map(|arrow| arrow.to).unique());
        }
        if !chart.are_concurrent(&targets) {
            let message = format!("`{}` leads to states that are not concurrent", chart.id(first));
            let help = "lead each arrow of a fork to a region or a branch of its own";
            return Err(chart.vertices[first].line.error(message, help));
        }
        Ok([targets, passed])
    }

    fn add_default(&mut self, node: Node, allowance: &mut Allowance) -> Result<()> {
        let (chart, region) = (self.chart, self.chart.region(node));
        if chart.kind(node).is_history() && chart.owners[region].is_none() {
            let help = "write `STATE[H]`, or move it inside that state's block";
            return Err(chart.vertices[node].line.error("this history is in no state", help));
        }
        let Some(arrow) = self.arrows_from(node).next().filter(|_| self.is_passed[node]) else {
            return Ok(());
        };
        let [targets, _] = self.follow(arrow.to, allowance)?;
        let is_inside = |&to: &Node| chart.child_in(region, to).is_some();
        if let Some(&stray) = targets.iter().find(|to| !is_inside(to)) {
            let (from, to) = (chart.id(node), chart.id(stray));
            let message = format!("`{to}` is drawn outside the region of this `{from}`");
            let help = format!(
                "an identifier names one state in the whole diagram; declare `{to}` in this \
                 block, and name it in no other"
            );
            return Err(arrow.line.error(message, help));
        }
        self.defaults.insert(node, targets);
        Ok(())
    }

    /// A bare arrow into a bar or a point takes the label of each arrow out of it.
    fn add_chains(
        &mut self,
        sources: &[Node],
        first: &'c Arrow<'c>,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let kind = self.chart.kind(first.to);
        let is_open = first.label.is_none() && (kind.is_bar() || kind.is_point());
        let onward = self.arrows_from(first.to).take_while(|_| is_open).collect_vec();
        allowance.spend(1 + onward.len() * sources.len())?;
        if onward.is_empty() || onward.iter().any(|arrow| arrow.label.is_none()) {
            return self.add(sources, None, first, allowance);
        }
        onward.into_iter().try_for_each(|arrow| self.add(sources, Some(first.to), arrow, allowance))
    }

    fn add(
        &mut self,
        sources: &[Node],
        through: Option<Node>,
        arrow: &'c Arrow<'c>,
        allowance: &mut Allowance,
    ) -> Result<()> {
        let chart = self.chart;
        let [targets, mut passed] = self.follow(arrow.to, allowance)?;
        passed.extend(through.map(|node| standing(chart, node)));
        let crosses = passed.is_empty() && chart.are_concurrent(&[sources[0], targets[0]]);
        let scope = chart.common_region(&[sources, &passed, &targets].concat());
        let Some(scope) = scope.filter(|_| !crosses) else {
            let help = "give each region its own states; arrows with one label move them together";
            return Err(arrow.line.error("this arrow joins two concurrent regions", help));
        };
        let end = Some(chart.region(targets[0])).filter(|&region| {
            chart.kind(targets[0]) == Kind::Final && targets.len() == 1 && region == scope
        });
        let label = arrow.label.as_deref().filter(|&label| label != "END" || end.is_none());
        // A pseudo-state cannot stay active while the state around it goes on.
        let finishes = end
            .filter(|&region| label.is_none() && (region == TOP || !self.is_transient(sources[0])));
        let trigger = label.and_then(trigger).filter(|&trigger| trigger != "tau");
        let waits = through.is_some() || (trigger.is_none() && label != Some("tau"));
        let left = chart.lineage(sources[0]).skip_while(|&node| chart.region(node) != scope);
        let mut leaves = left.collect_vec();
        leaves.reverse();
        self.from[sources[0]].push(Transition {
            sources: sources.to_vec(),
            targets,
            label,
            trigger,
            waits,
            scope,
            leaves,
            finishes,
            line: arrow.line,
        });
        Ok(())
    }
}

/// The event in `event [guard] / action`. A path such as `/login` is an event and no action.
fn trigger(label: &str) -> Option<&str> {
    let is_action = |text: &str| text.starts_with("/ ");
    let after_guard = label.strip_prefix('[').and_then(|it| Some(it.rsplit_once(']')?.1.trim()));
    if is_action(label) || after_guard.is_some_and(|it| it.is_empty() || it.starts_with('/')) {
        return None;
    }
    let event = label.split(['[', '/']).next().unwrap_or(label).trim();
    Some(if event.is_empty() || event == "tau" { label } else { event })
}
