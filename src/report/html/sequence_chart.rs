//! A dialogue as a sequence chart, beside what stands after the move in view.

use itertools::Itertools;
use maud::{Markup, html};

use crate::base::diagnostic::{counted, printable};
use crate::report::trace_view::{Event, Holding, SequenceChart};

pub(super) fn sequence_chart(chart: &SequenceChart) -> Markup {
    html! {
        .story {
            .sequence style={ "--lines:" (chart.lifelines.len().max(1)) } {
                .lifelines { @for who in &chart.lifelines { span { b { (printable(who)) } } } }
                ol {
                    @for (before, event) in chart.events.iter().tuple_windows() {
                        @if let skipped @ 1.. = event.number - before.number - 1 {
                            li.skipped { (counted(skipped, "more move")) }
                        }
                        (row(event, &chart.lifelines))
                    }
                }
            }
            .holdings {
                @for (position, event) in (1..).zip(&chart.events) {
                    .standing.now[position == chart.events.len()] data-at=(event.number) { (standing(event)) }
                }
            }
        }
    }
}

fn row(event: &Event, lifelines: &[String]) -> Markup {
    let moved = event.holdings.iter().flat_map(|(_, all)| all).filter(|holding| holding.is_store);
    html! {
        li.beat.fault[event.is_fault].hidden[event.is_hidden] data-at=(event.number) {
            button.number type="button" aria-label={ "Show move " (event.number) } { (event.number) }
            .lane {
                @for (speaker, words) in &event.messages {
                    .words {
                        span {
                            @if let Some(teller) = &event.teller { i { (printable(teller)) } " " }
                            code { (printable(words)) }
                            @if event.is_hidden { " (hidden)" }
                            @if event.is_fault { b { " ✗" } }
                        }
                    }
                    @if !speaker.is_empty() {
                        (arrow(lifelines.iter().position(|who| who == speaker), lifelines.len()))
                    }
                }
                .changes {
                    @for who in lifelines {
                        span { @for holding in moved.clone().filter(|it| it.holder == *who) { (changes(holding)) } }
                    }
                }
                @if event.can_end { .words { span.ending { "it can end here" } } }
            }
        }
    }
}

/// Everyone hears a move, so the arrow has a head on each lifeline but the speaker's.
/// A speaker with no lifeline is among the others, who have the last.
fn arrow(speaker: Option<usize>, lifelines: usize) -> Markup {
    let speaker = speaker.unwrap_or(lifelines.saturating_sub(1));
    html! {
        .arrow aria-hidden="true" {
            @for line in 0..lifelines {
                span.(["to-left", "speaker", "to-right"][(line.cmp(&speaker) as i8 + 1) as usize]) {}
            }
        }
    }
}

fn changes(holding: &Holding) -> Markup {
    html! {
        @for item in &holding.gained { ins { @if holding.is_store { "+" } (printable(item)) } " " }
        @for item in &holding.lost { del { "−" (printable(item)) } " " }
    }
}

fn standing(event: &Event) -> Markup {
    html! {
        h3 { @if event.number == 0 { "At the start" } @else { "After move " (event.number) } }
        @for (name, holdings) in &event.holdings {
            table {
                caption { (printable(name)) }
                @for holding in holdings {
                    tr {
                        th scope="row" { (printable(&holding.holder)) }
                        td {
                            @for item in &holding.kept { span.item { (printable(item)) } " " }
                            (changes(holding))
                            @if holding.kept.is_empty() && holding.gained.is_empty() { span.dim { "empty" } }
                        }
                    }
                }
                @if holdings.is_empty() { tr { td.dim { "It has no commitments and no variables." } } }
            }
        }
    }
}
