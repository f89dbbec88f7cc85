//! Gives each region one start and one end, however the diagram writes them, or leaves them out.

use itertools::Itertools;

use super::{Chart, Kind, Node, Region, TOP};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::model::formats::sketch::some_of;
use crate::model::formats::start::{Origins, UNCLEAR, ask_for_initial, named_marker};

/// Makes each `<<start>>` and `<<end>>` the `[*]` of its region.
pub(super) fn merge_named_ends(chart: &mut Chart) -> Result<()> {
    for at in 0..chart.arrows.len() {
        let (from, to, line) = (chart.arrows[at].from, chart.arrows[at].to, chart.arrows[at].line);
        if chart.kind(from) == Kind::Final || chart.kind(to) == Kind::Start {
            let help = "remove `<<start>>` or `<<end>>`, to make it an ordinary state";
            return Err(line.error("no arrow can enter a start or leave an end", help));
        }
        let [from, to] = [from, to].map(|node| match chart.kind(node) {
            kind @ (Kind::Start | Kind::Final) => chart.mark(chart.region(node), kind, line),
            _ => node,
        });
        (chart.arrows[at].from, chart.arrows[at].to) = (from, to);
    }
    let ends = chart.vertices.iter_mut().filter(|it| matches!(it.kind, Kind::Start | Kind::Final));
    ends.for_each(|vertex| vertex.id = None);
    Ok(())
}

/// Adds an arrow from `[*]` wherever its target is evident, and tells whether it did at the top.
pub(super) fn infer(chart: &mut Chart, is_given: bool, budget: &Budget) -> Result<bool> {
    let is_wanted = |chart: &Chart, region| chart.marked(region, Kind::Start).is_none();
    if is_wanted(chart, TOP) && !is_given {
        take_named_marker(chart)?;
    }
    if !(0..chart.owners.len()).any(|region| is_wanted(chart, region)) {
        return Ok(false);
    }
    let is_inferred = is_wanted(chart, TOP) && !is_given;
    for (region, outline) in Outline::of_each_region(chart, budget)?.into_iter().enumerate() {
        // A region that no arrow touches is only a caption, and is never entered.
        if !is_wanted(chart, region) || (outline.arrows.is_empty() && region != TOP) {
            continue;
        }
        let origins = Origins::of(0..outline.states.len(), outline.arrows.into_iter());
        match origins
            .evident()
            .filter(|at| outline.states.len() == 1 || !outline.entered_from_outside.contains(at))
        {
            Some(at) => {
                let (first, line) = (outline.states[at], chart.vertices[outline.states[at]].line);
                let start = chart.mark(region, Kind::Start, line);
                chart.add_bare_arrow(start, first, line);
            }
            None => {
                let likely = origins.likely.iter().map(|&at| outline.states[at]).collect();
                chart.unclear.insert(region, likely);
            }
        }
    }
    Ok(is_inferred)
}

/// Reads `start --> a` as `[*] --> a`, where DOT's reader would.
fn take_named_marker(chart: &mut Chart) -> Result<()> {
    let steps = chart.arrows.iter().filter(|arrow| {
        arrow.label.is_some() || [arrow.from, arrow.to].iter().all(|&it| chart.id(it) != "[*]")
    });
    let steps = steps.map(|arrow| (arrow.from, arrow.to, arrow.label.is_some()));
    let marker = named_marker(steps, |node| chart.id(node)).filter(|&node| {
        let vertex = &chart.vertices[node];
        vertex.kind == Kind::State && vertex.region == TOP && vertex.inner.is_empty()
    });
    let Some(marker) = marker else { return Ok(()) };
    let leaving = chart.arrows.iter().filter(|arrow| arrow.from == marker).collect_vec();
    if let [first, _, ..] = leaving[..] {
        let likely = [marker].into_iter().chain(leaving.iter().map(|arrow| arrow.to));
        let likely = likely.filter_map(|node| chart.vertices[node].id).unique();
        return Err(first.line.error(UNCLEAR, ask_for_initial("[*] -->", likely)));
    }
    chart.vertices[marker].kind = Kind::Start;
    merge_named_ends(chart)
}

/// The states of one region, and the arrows between them or their parts, by their positions.
#[derive(Clone, Default)]
struct Outline {
    states: Vec<Node>,
    /// A state that any other arrow touches has a loop.
    arrows: Vec<(usize, usize)>,
    entered_from_outside: Vec<usize>,
}

impl Outline {
    fn of_each_region(chart: &Chart, budget: &Budget) -> Result<Vec<Outline>> {
        let mut outlines = vec![Outline::default(); chart.owners.len()];
        let mut positions = vec![None; chart.vertices.len()];
        for (node, vertex) in chart.vertices.iter().enumerate() {
            if !vertex.kind.is_fixture() {
                positions[node] = Some(outlines[vertex.region].states.len());
                outlines[vertex.region].states.push(node);
            }
        }
        let placed = |node| Some((chart.region(node), positions[node]?));
        let mut meter = budget.meter("reading");
        for arrow in &chart.arrows {
            for (region, at) in chart.lineage(arrow.from).filter_map(placed) {
                outlines[region].arrows.push((at, at));
            }
            for (region, to) in chart.lineage(arrow.to).filter_map(placed) {
                meter.spend(1)?;
                let from = chart.child_in(region, arrow.from).and_then(|node| positions[node]);
                outlines[region].arrows.push((from.unwrap_or(to), to));
                // An arrow from the state around, or from its history, points at the first state.
                let is_default =
                    chart.owners[region] == Some(arrow.from) || chart.kind(arrow.from).is_history();
                if from.is_none() && !is_default {
                    outlines[region].entered_from_outside.push(to);
                }
            }
        }
        Ok(outlines)
    }
}

/// The error for a region that is entered, and has no start.
pub(super) fn unclear(chart: &Chart, region: Region) -> Error {
    let likely = chart.unclear.get(&region).map_or(&[][..], Vec::as_slice);
    let ids = likely.iter().map(|&node| chart.id(node));
    match (chart.owners[region], likely.first()) {
        (Some(owner), first) => chart.vertices[*first.unwrap_or(&owner)].line.error(
            format!("cannot tell in which state `{}` starts", chart.id(owner)),
            format!("add `[*] --> STATE` inside it; likely states: {}", some_of(ids)),
        ),
        (None, Some(&first)) => {
            chart.vertices[first].line.error(UNCLEAR, ask_for_initial("[*] -->", ids))
        }
        (None, None) => Diagnostic::new(format!("{} has no states", chart.source.name()))
            .with_help("add an arrow: `[*] --> a`")
            .into(),
    }
}
