//! Results as one HTML page that needs no other file and no network.
//!
//! Users' text reaches a page only through `maud`, which escapes it, and never reaches the script.

mod chart;
mod classification;
mod comparison;
mod conformance;
mod glossary;
mod interoperation;
mod novelty;
mod sequence_chart;
mod text;
mod trace_view;

use maud::{DOCTYPE, Markup, PreEscaped, html};

pub use classification::classification;
pub use comparison::{comparison, refinement};
pub use conformance::conformance;
pub use interoperation::interoperation;
pub use novelty::novelty;

use super::page::{Page, Text};
use crate::base::diagnostic::printable;
use crate::base::error::Result;
use crate::base::public_names::PublicNames;
use crate::model::input::Input;
use crate::report::drawing;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Where an input came from, and the options that change it.
struct Origin {
    file: String,
    options: Vec<String>,
    /// The files that it extends.
    bases: Vec<String>,
}

impl Origin {
    fn of(input: &Input) -> Self {
        let parts = input.protocol().into_iter().flat_map(|it| it.source.parts().skip(1));
        let bases = parts.map(|(name, _)| name.to_owned()).collect();
        Origin { file: input.file.clone(), options: input.changes().options(), bases }
    }

    fn named(file: &str) -> Self {
        Origin { file: file.to_owned(), options: Vec::new(), bases: Vec::new() }
    }
}

/// The first line of `summary` is the title. `verdict` is what the exit status says. A page is made
/// to be sent, so wherever it has the path of one of `origins`, the folders are taken out.
fn document(verdict: &Text, mut summary: Page, body: Markup, origins: &[Origin]) -> Result<String> {
    super::read_with(&mut summary, origins.iter().map(|it| (it.file.as_str(), &it.options[..])));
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
    let as_text = |path: &str| html! { (printable(path)) }.into_string();
    let in_sentence = |path: &str| text::sentence(path).into_string();
    PublicNames::of(
        origins.iter().flat_map(|it| [&it.file].into_iter().chain(&it.bases)).map(String::as_str),
    )
    .put_in(&(page.into_string() + "\n"), &[as_text, in_sentence])
}

fn section(title: &str, body: Markup) -> Markup {
    html! { section { h2 { (text::sentence(title.trim_end_matches([':', '.']))) } (body) } }
}
