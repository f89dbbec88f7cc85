//! One trace view: the controls, the dialogue, the graphs and the quoted lines.

use itertools::Itertools;
use maud::{Markup, html};

use super::sequence_chart::sequence_chart;
use super::text::sentence;
use crate::base::diagnostic::{listed, printable};
use crate::base::error::Result;
use crate::report::trace_view::{Graph, Quotation, TraceView};

/// `closing` is what follows from the dialogue, and stands under it.
pub(super) fn trace_view(view: &TraceView, closing: Markup) -> Result<Markup> {
    let graphs = view.graphs.iter().map(graph).collect::<Result<Vec<_>>>()?;
    let numbers = view
        .sequence_chart
        .as_ref()
        .map(|chart| chart.events.iter().map(|event| event.number).join(" "));
    Ok(html! {
        .exhibit data-moves=[numbers] {
            @if let Some(chart) = &view.sequence_chart {
                .controls role="group" aria-label="Step through the dialogue" hidden {
                    @for (key, word) in [("Home", "Start"), ("ArrowLeft", "← Back"), ("ArrowRight", "Next →"), ("End", "End")] {
                        button type="button" data-key=(key) aria-keyshortcuts=(key) { (word) }
                    }
                    output {}
                }
                (sequence_chart(chart))
            }
            (closing)
            @if let Some(refusal) = &view.refusal { p { (sentence(refusal)) "." } }
            .graphs { @for graph in graphs { (graph) } }
            p.legend {
                "A double outline: the dialogue can end here. A dashed one: some steps are not drawn. "
                "Each line on an arrow is a step of its own. Where other moves have the same effect, it names one. "
                @if view.sequence_chart.is_some() { "The path is thick, with the number of each move in brackets." }
            }
            @if !view.quotations.is_empty() {
                h3 { "The lines involved" }
                @for (file, quotations) in &view.quotations.iter().chunk_by(|it| &it.file) {
                    table.source { caption { (printable(file)) } @for one in quotations { (quotation(one)) } }
                }
            }
        }
    })
}

fn graph(Graph { name, remarks, drawing }: &Graph) -> Result<Markup> {
    let title = format!("The graph of {name}");
    let picture = drawing.as_ref().map(|drawing| drawing.to_element(&title)).transpose()?;
    Ok(html! {
        figure {
            figcaption { b { (printable(name)) } ": " (sentence(&remarks.join(" "))) }
            @if let Some(picture) = picture { .scroll tabindex="0" { (picture) } }
        }
    })
}

fn quotation(quotation: &Quotation) -> Markup {
    let moves = quotation.moves.iter().collect_vec();
    let word = if moves.len() == 1 { "move" } else { "moves" };
    html! {
        tbody data-at=(moves.iter().join(" ")) {
            @for (number, line) in (quotation.first_line..).zip(&quotation.lines) {
                tr {
                    td.number { (number) }
                    td { code { (printable(&line.replace('\t', "    "))) } }
                    td.dim { @if number == quotation.first_line && !moves.is_empty() { (word) " " (listed(&moves, 4)) } }
                }
            }
        }
    }
}
