//! Graphviz DOT, as LearnLib, AALpy, nuScr, mCRL2 and people write it.
//!
//! The parser is our own. `dot-parser` is GPL, and `graphviz-rust` keeps no source positions,
//! recurses without a limit and leaves defaults, subgraphs and escapes to its caller.

mod drawing;
mod graph;
mod lexer;
mod machine;
mod parser;
mod start;
mod text;

use std::io::{self, BufWriter, Write};

use itertools::Itertools;

use self::drawing::{Arrow, Drawing};
use self::graph::EXACT_LABELS;
use self::machine::Halves;
use self::start::Start;
use super::labels::named_after;
use super::sketch::{Sketch, starts_with_a_name};
use super::{Automaton, ReadOptions, tighten_slashes};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::lts::Lts;

pub(super) fn parse(source: &Source, options: &ReadOptions, budget: &Budget) -> Result<Automaton> {
    let drawing = Drawing::new(source, parser::parse(source, budget)?, budget)?;
    let Start { initial, is_marker, is_inferred } =
        start::find(&drawing, options.initial.as_deref())?;
    let states = (0..is_marker.len()).filter(|&node| !is_marker[node]).collect_vec();
    let arrows = drawing.arrows.iter().filter(|arrow| !is_marker[arrow.from]).collect_vec();
    if !drawing.is_exact {
        refuse_probabilities(&drawing, &arrows)?;
    }
    // A legend or a title is a node too, but it is on no arrow.
    let ends = arrows.iter().flat_map(|arrow| [arrow.from, arrow.to]);
    let joined = ends.chain([initial]).unique().collect_vec();
    machine::check_mealy(&drawing, &joined, &arrows)?;
    let is_moore = machine::is_moore(&drawing, &joined)?;
    let halves = |node| is_moore.then(|| Halves::of(&drawing, node)).flatten();
    let name = |node| halves(node).map_or(drawing.name(node), |halves| halves.name());
    let with_output = |input: &str, target| {
        let label =
            halves(target).map_or(input.to_owned(), |it| format!("{input}/{}", it.output()));
        if drawing.is_exact { label } else { tighten_slashes(&label).into_owned() }
    };

    let mut sketch = Sketch::default();
    sketch.differs_from_format_1 = drawing.differs_from_format_1
        || (!is_moore && joined.iter().all(|&node| Halves::of(&drawing, node).is_some()));
    let mut numbers = vec![0; is_marker.len()];
    let has_marker = states.len() < is_marker.len();
    let is_from_mcrl2 = start::is_from_mcrl2(&drawing);
    for &node in &states {
        numbers[node] = sketch.add_state(name(node));
        if is_final(&drawing, node, has_marker, is_from_mcrl2)? {
            sketch.terminate(numbers[node], drawing.graph.nodes[node].id.line);
        }
    }
    let mut meter = budget.meter("reading");
    for &Arrow { from, to, ref label, line, .. } in arrows.iter().copied() {
        let label = label.as_deref().map_or_else(|| named_after(name(to)), Into::into);
        let label = with_output(&label, to);
        meter.spend(1 + label.len())?;
        sketch.add_step(numbers[from], &label, numbers[to], line);
    }
    let mut first = numbers[initial];
    // A tool that writes a system with no transitions means nothing by its state's number.
    let is_generated = arrows.is_empty() && (drawing.is_exact || is_from_mcrl2);
    let steps = arrows.iter().map(|arrow| (arrow.from, arrow.label.is_some()));
    let shows_name = !is_generated && starts_with_a_name(initial, steps);
    sketch.differs_from_format_1 |= shows_name || (is_moore && drawing.is_exact);
    // No transition would show the name, or the Moore machine's output, that a run starts with.
    if shows_name || is_moore {
        let input = if shows_name { named_after(name(initial)) } else { "".into() };
        let line = drawing.graph.nodes[initial].id.line;
        first = sketch.add_start(&with_output(&input, initial), first, line);
    }
    Ok(Automaton {
        mealy_spacing: !drawing.is_exact,
        has_inferred_start: is_inferred,
        ..sketch.finish(first, budget)?
    })
}

fn is_final(drawing: &Drawing, node: usize, has_marker: bool, is_from_mcrl2: bool) -> Result<bool> {
    if drawing.attribute(node, "shape").eq_ignore_ascii_case("doublecircle") {
        return Ok(true);
    }
    match drawing.graph.nodes[node].attributes.get("peripheries") {
        Some(outlines) if outlines.text == "2" && !is_from_mcrl2 => {
            let message = "a double outline could mark the initial state or a final one";
            let help = "write `shape=doublecircle` for a final state, or add `__start0 -> STATE`";
            if has_marker { Ok(true) } else { Err(drawing.error(outlines.span, message, help)) }
        }
        _ => Ok(false),
    }
}

/// AALpy writes a stochastic machine's edges as `input:0.25`, and a Markov chain's as `0.25`.
fn refuse_probabilities(drawing: &Drawing, arrows: &[&Arrow]) -> Result<()> {
    let has_probability = |arrow: &&Arrow| {
        let last = arrow.label.as_deref().and_then(|label| label.rsplit(':').next());
        let number = last.and_then(|last| last.trim().parse::<f64>().ok());
        number.is_some_and(|number| (0.0..=1.0).contains(&number))
    };
    // Without a decimal point they are more likely the letters 0 and 1.
    match arrows.iter().find(|arrow| arrow.label.as_ref().is_some_and(|l| l.contains('.'))) {
        Some(arrow) if arrows.iter().all(has_probability) => {
            let message = "this file is probabilistic: every label ends in a probability";
            let help = format!("to compare them as text, add the line `{EXACT_LABELS}=exact`");
            Err(drawing.error(arrow.span, message, help))
        }
        _ => Ok(()),
    }
}

/// Writes `lts` as a DOT graph. A terminating state is a double circle, and keeps its `END` loop.
pub fn write_dot(lts: &Lts, out: &mut dyn Write) -> io::Result<()> {
    let labels = lts.labels().iter().map(|label| text::escape(label)).collect_vec();
    let mut out = BufWriter::new(out);
    writeln!(out, "digraph {{\n  {EXACT_LABELS}=exact\n  rankdir=LR\n  node [shape=circle]")?;
    writeln!(out, "  __start0 [shape=none, label=\"\", width=0, height=0]")?;
    for state in lts.states() {
        let shape = if lts.is_terminating(state) { " [shape=doublecircle]" } else { "" };
        writeln!(out, "  {state}{shape}")?;
    }
    writeln!(out, "  __start0 -> {}", lts.initial())?;
    for state in lts.states() {
        for step in lts.steps(state) {
            let label = &labels[step.label as usize];
            writeln!(out, "  {state} -> {} [label=\"{label}\"]", step.target)?;
        }
    }
    writeln!(out, "}}")?;
    out.flush()
}
