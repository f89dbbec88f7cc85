//! Finds where concurrent regions wait for each other.
//!
//! Forks and joins are drawn alike, so any bar that such regions lead to is a join. In UML, so is
//! an exit point. Afterwards, one arrow with no label enters each join from each of its regions.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Chart, Kind, Node, Region};
use crate::base::error::Result;

pub(super) fn find(chart: &mut Chart) -> Result<BTreeSet<Node>> {
    let mut joins = BTreeSet::new();
    for (node, entering) in chart.arrows_by(|arrow| arrow.to).into_iter().enumerate() {
        if !chart.kind(node).is_bar() && chart.kind(node) != Kind::Exit {
            continue;
        }
        let place = |at: usize| standing(chart, chart.arrows[at].from);
        let by_region = entering.iter().copied().into_group_map_by(|&at| chart.region(place(at)));
        let by_region = by_region.into_iter().sorted().collect_vec();
        let sources = by_region.iter().map(|(_, arrows)| place(arrows[0])).collect_vec();
        let has_one_source = entering.iter().map(|&at| place(at)).all_equal();
        if sources.len() > 1 && chart.are_concurrent(&sources) {
            joins.insert(node);
            by_region.iter().for_each(|(region, arrows)| wait_in(chart, *region, arrows, node));
        } else if !has_one_source && (chart.kind(node) == Kind::Join || spans(chart, &sources)) {
            return Err(chart.vertices[node].line.error(
                format!("`{}` joins states that are not all concurrent", chart.id(node)),
                "lead one arrow to it from each region or branch; to merge paths, write `<<choice>>`",
            ));
        }
    }
    Ok(joins)
}

/// Where a vertex stands: a point is on the border of its state.
pub(super) fn standing(chart: &Chart, node: Node) -> Node {
    chart.parent(node).filter(|_| chart.kind(node).is_point()).unwrap_or(node)
}

/// Whether some two of `nodes` are in different regions of one state.
fn spans(chart: &Chart, nodes: &[Node]) -> bool {
    let regions = nodes.iter().flat_map(|&node| chart.lineage(node)).map(|it| chart.region(it));
    !regions.unique().map(|region| chart.owners[region]).all_unique()
}

/// Where getting to the join is a step of its own, adds a state in which the region waits after it.
fn wait_in(chart: &mut Chart, region: Region, arrows: &[usize], join: Node) {
    let first = &chart.arrows[arrows[0]];
    let (from, line) = (first.from, first.line);
    let is_bare = |&at: &usize| chart.arrows[at].label.is_none() && chart.arrows[at].from == from;
    if chart.kind(from) == Kind::State && arrows.iter().all(is_bare) {
        return;
    }
    let arrived = chart.add(Kind::Arrived, region, line);
    chart.vertices[arrived].title = Some(format!("(at {})", chart.name(join)));
    arrows.iter().for_each(|&at| chart.arrows[at].to = arrived);
    chart.add_bare_arrow(arrived, join, line);
}
