//! The page of `conform`.

use maud::html;

use super::glossary::terms;
use super::text::page;
use super::trace_view::trace_view;
use super::{Origin, document, section};
use crate::analysis::conformance::Conformance;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::dialogue::Conduct;
use crate::report::conformance::{circumstances, explained, remainder, summary, vacuity, word};
use crate::report::page::{Text, Unsure};
use crate::report::trace_view::violation;

const TERMS: [(&str, &str); 8] = [
    ("weak", "The agent never makes an illegal move, whatever it knows."),
    ("exhaustive", "It also speaks wherever it must."),
    ("robust", "It also answers every illegal input by saying that it does not understand."),
    ("facts", "What the agent knows in private. Each level must hold whatever they are."),
    (
        "fires",
        "A rule of the strategy fires when the last move matches it and its condition holds.",
    ),
    (
        "response space",
        "The replies that the strategy has to each move, if its conditions are left out.",
    ),
    (
        "Theorem 2",
        "A quick test by Endriss, Maudet, Sadri and Toni. If the protocol allows every reply in the \
         response space, the weak level holds. If it does not, the test says nothing.",
    ),
    (
        "Theorem 3",
        "Their result that an agent whose illegal moves are filtered out meets the weak level.",
    ),
];

/// The page of `dialeq conform`. `conduct` is what was judged.
pub fn conformance(result: &Conformance, conduct: Conduct<'_>, budget: &Budget) -> Result<String> {
    let mut sections = Vec::new();
    for (title, witness) in explained(result) {
        let shown = violation(conduct, Some(witness), budget)?;
        sections.push(section(&title, trace_view(&shown, page(&circumstances(witness)))?));
    }
    if sections.is_empty() {
        sections.push(section(
            "The protocol",
            trace_view(&violation(conduct, None, budget)?, html! {})?,
        ));
    }
    let body = html! {
        @for part in sections { (part) }
        (section("The strategy", page(&remainder(result))))
        (terms(TERMS))
    };
    let asked = &result.results[0];
    let Text(verdict, tone) = word(asked.verdict);
    let sources = [&conduct.strategy.source, &conduct.strategy.protocol.source];
    let words = format!("{verdict}: the {} level", asked.level);
    let verdict = match vacuity(asked, result) {
        Some(excuse) => Text(format!("{words}, but {excuse}"), Unsure),
        None => Text(words, tone),
    };
    document(&verdict, summary(result), body, &sources.map(|it| Origin::named(it.name())))
}
