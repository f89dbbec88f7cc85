//! The meaning of a diagram with only plain states. Certificates rely on its numbering.
//!
//! An arrow with no label takes its target's name. At `[*]` a bare arrow only marks the start or
//! termination, while a labelled one is a step, from a state before the first or to one after the
//! last. Several arrows from `[*]` are all steps, since the choice among them must be made. So is
//! the only one, where the arrows after it take their targets' names too.

use itertools::Itertools;

use super::{Arrow, Chart, FINISH, Kind, Node, TOP, starts};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::formats::Automaton;
use crate::model::formats::labels::named_after;
use crate::model::formats::sketch::{START, Sketch, starts_with_a_name};

pub(super) fn read(chart: &Chart, given: Option<Node>, budget: &Budget) -> Result<Automaton> {
    let mut sketch = Sketch::default();
    let states = chart.vertices.iter().enumerate().map(|(node, vertex)| {
        vertex.id.map(|_| sketch.add_described(chart.name(node), &vertex.description))
    });
    let states = states.collect_vec();
    let marked = if given.is_some() { given } else { marked(chart)? };
    let initial = marked.and_then(|node| states[node]).unwrap_or_else(|| sketch.add_state(START));
    let mut finish = None;
    let mut meter = budget.meter("reading");
    for Arrow { from, to, label, line } in &chart.arrows {
        let Some(from) = states[*from].or(marked.is_none().then_some(initial)) else { continue };
        match (states[*to], label.as_deref()) {
            (Some(target), label) => {
                let name = chart.name(*to);
                let label = label.map_or_else(|| named_after(&name), Into::into);
                meter.spend(1 + label.len())?;
                sketch.add_step(from, &label, target, line.number);
            }
            (None, None | Some("END")) => sketch.terminate(from, line.number),
            (None, Some(label)) => {
                let finish = *finish.get_or_insert_with(|| sketch.add_state(FINISH));
                sketch.add_step(from, label, finish, line.number);
                sketch.terminate(finish, line.number);
            }
        }
    }
    let mut first = initial;
    if let Some(node) = marked.filter(|&node| shows_its_name(chart, node)) {
        let entering = chart.arrows.iter().find(|it| states[it.from].is_none() && it.to == node);
        let line = entering.or(chart.arrows.first()).map_or(1, |arrow| arrow.line.number);
        first = sketch.add_start(&named_after(&chart.name(node)), initial, line);
        sketch.differs_from_format_1 = true;
    }
    sketch.finish(first, budget)
}

/// The initial state, unless the arrows from `[*]` are steps.
fn marked(chart: &Chart) -> Result<Option<Node>> {
    let starts = chart.arrows.iter().filter(|arrow| chart.kind(arrow.from) == Kind::Start);
    match starts.map(|arrow| (arrow.to, &arrow.label)).dedup().at_most_one() {
        Ok(Some((to, None))) if chart.kind(to) != Kind::Final => Ok(Some(to)),
        Ok(Some(_)) | Err(_) => Ok(None),
        Ok(None) => Err(starts::unclear(chart, TOP)),
    }
}

fn shows_its_name(chart: &Chart, first: Node) -> bool {
    let steps = chart.arrows.iter().filter(|arrow| {
        chart.kind(arrow.from) != Kind::Start
            && (chart.kind(arrow.to) != Kind::Final || arrow.label.is_some())
    });
    !chart.name(first).is_empty()
        && starts_with_a_name(first, steps.map(|arrow| (arrow.from, arrow.label.is_some())))
}
