//! UML's fork leads into concurrent regions, but people draw its branches side by side with no
//! state around them. This adds that state, with one region for each branch.

use hashbrown::{HashMap, HashSet};
use itertools::Itertools;

use super::{Allowance, Chart, Kind, Node, Region};
use crate::base::error::Result;

const DRAW_REGIONS: &str = "draw the branches as regions of one state, with `--` between them";

pub(super) fn enclose(chart: &mut Chart, allowance: &mut Allowance) -> Result<()> {
    for (fork, leaving) in chart.arrows_by(|arrow| arrow.from).into_iter().enumerate() {
        let leaving = leaving.iter().map(|&at| &chart.arrows[at]);
        if !chart.kind(fork).is_bar() || leaving.clone().map(|arrow| arrow.to).all_equal() {
            continue;
        }
        match leaving.clone().find(|arrow| arrow.label.is_some()) {
            Some(arrow) if chart.kind(fork) == Kind::Fork => {
                let message = "a fork takes all its arrows at once, so they can have no label";
                let help = "label the arrow into the fork; for alternatives, write `<<choice>>`";
                return Err(arrow.line.error(message, help));
            }
            Some(_) => continue,
            None => {}
        }
        let targets = leaving.map(|arrow| arrow.to).collect_vec();
        let Some(region) = chart.common_region(&targets) else { continue };
        let heads = targets.iter().filter_map(|&to| Some((chart.child_in(region, to)?, to)));
        let heads = heads.unique_by(|&(head, _)| head).collect_vec();
        if heads.len() > 1 {
            allowance.spend(chart.arrows.len() + chart.vertices.len())?;
            add_state_around(chart, fork, region, &heads)?;
            chart.check_nesting()?;
        }
    }
    Ok(())
}

/// Each head is a vertex of `region`, with the fork's target in it.
fn add_state_around(
    chart: &mut Chart,
    fork: Node,
    region: Region,
    heads: &[(Node, Node)],
) -> Result<()> {
    let (id, line) = (chart.id(fork), chart.vertices[fork].line);
    let members = members(chart, fork, region, heads);
    if let Some(&(head, _)) = heads.iter().find(|(head, _)| !members.contains_key(head)) {
        let head = chart.id(head);
        let message =
            format!("`{head}` starts a branch of `{id}`, and is reached in other ways too");
        return Err(line.error(message, DRAW_REGIONS));
    }
    if let Some(it) = chart.vertices.iter().find(|it| it.region == region && it.kind.is_history()) {
        let message = format!("this history is beside the branches of `{id}`");
        return Err(it.line.error(message, DRAW_REGIONS));
    }
    let around = chart.add(Kind::State, region, line);
    chart.vertices[around].title = Some(chart.name(fork).into_owned());
    let branches = heads.iter().map(|_| chart.add_region(Some(around))).collect_vec();
    for (node, branch) in members {
        chart.vertices[node].region = branches[branch];
    }
    for (&branch, &(_, target)) in branches.iter().zip(heads) {
        let start = chart.mark(branch, Kind::Start, line);
        chart.add_bare_arrow(start, target, line);
    }
    settle_ways_out(chart, fork, around)
}

/// The vertices of `region` that can be reached through only one of the heads, with its position.
fn members(
    chart: &Chart,
    fork: Node,
    region: Region,
    heads: &[(Node, Node)],
) -> HashMap<Node, usize> {
    let mut successors = HashMap::<Node, Vec<Node>>::new();
    // `None` stands for any way but a single branch.
    let mut work = heads.iter().enumerate().map(|(at, &(head, _))| (head, Some(at))).collect_vec();
    let mut entered: HashSet<Node> = heads.iter().map(|&(head, _)| head).collect();
    for arrow in chart.arrows.iter().filter(|arrow| arrow.from != fork) {
        match [arrow.from, arrow.to].map(|node| chart.child_in(region, node)) {
            [Some(from), Some(to)] if from != to => {
                successors.entry(from).or_default().push(to);
                entered.insert(to);
            }
            [None, Some(to)] => work.push((to, None)),
            _ => {}
        }
    }
    let outside = (0..chart.vertices.len()).filter(|&node| {
        chart.region(node) == region && (chart.kind(node).is_fixture() || !entered.contains(&node))
    });
    work.extend(outside.chain(chart.child_in(region, fork)).map(|node| (node, None)));
    let mut ways = HashMap::new();
    while let Some((node, way)) = work.pop() {
        let way = way.filter(|_| ways.get(&node).is_none_or(|&known| known == way));
        if ways.insert(node, way) != Some(way) {
            work.extend(successors.get(&node).into_iter().flatten().map(|&next| (next, way)));
        }
    }
    ways.into_iter().filter_map(|(node, way)| Some((node, way?))).collect()
}

/// Branches either all meet at a join, or each runs to an end of its own.
fn settle_ways_out(chart: &mut Chart, fork: Node, around: Node) -> Result<()> {
    let (id, branches) = (chart.id(fork), chart.vertices[around].inner.clone());
    let branch_of = |node| {
        let top = chart.lineage(node).find(|&it| chart.parent(it) == Some(around));
        top.map(|top| chart.region(top))
    };
    let ways_out = chart.arrows.iter().enumerate().filter(|(_, it)| branch_of(it.to).is_none());
    let ways_out = ways_out.filter_map(|(at, it)| Some((at, branch_of(it.from)?, it.to)));
    let ways_out = ways_out.collect_vec();
    let arrivals = ways_out.iter().map(|&(_, branch, to)| (to, branch)).unique();
    let arrivals = arrivals.counts_by(|(to, _)| to);
    let is_join = |chart: &Chart, to| match chart.kind(to) {
        Kind::Fork => to != fork && arrivals[&to] > 1,
        kind => kind == Kind::Join,
    };
    let has_join = arrivals.keys().any(|&to| is_join(chart, to));
    let end = chart.marked(chart.region(around), Kind::Final);
    for &(at, branch, to) in &ways_out {
        let line = chart.arrows[at].line;
        if is_join(chart, to) {
            if arrivals[&to] < branches.len() {
                let message = format!("`{}` joins only some branches of `{id}`", chart.id(to));
                return Err(line.error(message, "give those branches a fork of their own"));
            }
        } else if has_join {
            chart.remark(line, format!("the arrow out of a branch of `{id}` ends the others too"));
        } else if Some(to) == end {
            chart.arrows[at].to = chart.mark(branch, Kind::Final, line);
        } else {
            let message = format!("this arrow leaves a branch of `{id}`, which has no join");
            let help = format!("lead it to a `<<join>>` to wait for the others; or {DRAW_REGIONS}");
            return Err(line.error(message, help));
        }
    }
    if let Some(end) = end.filter(|end| !has_join && arrivals.contains_key(end)) {
        let line = chart.vertices[end].line;
        for branch in branches {
            chart.mark(branch, Kind::Final, line);
        }
        chart.add_bare_arrow(around, end, line);
    }
    Ok(())
}
