//! Guesses at the initial state of a drawing that marks none.

use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::sketch::some_of;

pub(super) const UNCLEAR: &str = "cannot tell which state is the initial one";

/// The help for [`UNCLEAR`], in a language whose start arrow begins with `marker`.
pub(super) fn ask_for_initial<'a>(marker: &str, likely: impl Iterator<Item = &'a str>) -> String {
    format!("give `--initial STATE` or add `{marker} STATE`; likely states: {}", some_of(likely))
}

pub(super) fn means_start(text: &str) -> bool {
    let word = text.trim_matches('_');
    ["start", "init", "initial"].iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// The node that only holds the tail of a start arrow, by its name: nothing enters it, and the
/// only arrow with no label leaves it. Each arrow is its two ends, and whether it has a label.
pub(super) fn named_marker<'a>(
    arrows: impl Iterator<Item = (usize, usize, bool)> + Clone,
    id: impl Fn(usize) -> &'a str,
) -> Option<usize> {
    let (tail, ..) = arrows.clone().filter(|&(.., is_labelled)| !is_labelled).exactly_one().ok()?;
    let is_entered = arrows.clone().any(|(_, head, _)| head == tail);
    (means_start(id(tail)) && !is_entered && arrows.count() > 1).then_some(tail)
}

/// Where the runs through a graph can begin.
pub(super) struct Origins {
    /// The states that are reached only from those that they reach, in rising order. A state on no
    /// arrow may be a legend or a title, and counts only if there are no arrows.
    pub likely: Vec<usize>,
    /// Whether each of them reaches every state that is on an arrow.
    pub reach_all: bool,
}

impl Origins {
    pub fn of(
        states: impl Iterator<Item = usize>,
        arrows: impl Iterator<Item = (usize, usize)>,
    ) -> Origins {
        let graph = DiGraph::<(), (), usize>::from_edges(arrows);
        if graph.edge_count() == 0 {
            return Origins { likely: states.collect(), reach_all: true };
        }
        let is_joined = |node: NodeIndex<usize>| graph.neighbors_undirected(node).next().is_some();
        let mut is_reached = vec![false; graph.node_count()];
        let mut sources = Vec::new();
        // In this order, each component comes after all that lead to it.
        for component in kosaraju_scc(&graph).into_iter().rev() {
            let is_source = component.iter().all(|&it| is_joined(it) && !is_reached[it.index()]);
            for next in component.iter().flat_map(|&node| graph.neighbors(node)) {
                is_reached[next.index()] = true;
            }
            sources.extend(is_source.then_some(component));
        }
        let likely = sources.iter().flatten().map(|node| node.index()).sorted().collect();
        Origins { likely, reach_all: sources.len() == 1 }
    }

    /// The one state that no other leads to, if it reaches all the rest.
    pub fn evident(&self) -> Option<usize> {
        self.likely.iter().copied().exactly_one().ok()
    }
}
