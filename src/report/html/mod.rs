//! Results as one HTML page that needs no other file and no network.
//!
//! Users' text reaches a page only through `maud`, which escapes it, and never reaches the script.

mod chart;
mod classification;
mod comparison;
mod conformance;
mod exhibit;
mod glossary;
mod novelty;
mod sequence;
mod text;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use classification::classification;
pub use comparison::{comparison, refinement};
pub use conformance::conformance;
pub use novelty::novelty;

use super::page::{Page, Text};
use crate::diagnostic::printable;
use crate::drawing;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// The first line of `summary` is the title. `verdict` is what the exit status says.
fn document(verdict: &Text, summary: Page, body: Markup) -> String {
    let (title, summary) = text::titled(summary);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (printable(&title)) }
                style { (PreEscaped(include_str!("page.css"))) (PreEscaped(drawing::STYLE)) }
            }
            body {
                main {
                    h1 { (printable(&title)) }
                    p.verdict.(text::class(verdict.1)) { (printable(&verdict.0)) }
                    .summary { (text::page(&summary)) }
                    (body)
                }
                footer { "Written by dialeq " (env!("CARGO_PKG_VERSION")) "." }
                script { (PreEscaped(include_str!("stepper.js"))) }
            }
        }
    };
    page.into_string() + "\n"
}

fn section(title: &str, body: Markup) -> Markup {
    html! { section { h2 { (text::sentence(title.trim_end_matches([':', '.']))) } (body) } }
}
