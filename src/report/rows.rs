//! A dialogue as the rows of a table.

use itertools::Itertools;

use super::page::{Dim, DimVerbatim, Text, Verbatim};
use super::set;
use crate::base::diagnostic::counted;
use crate::engine::utterance::Utterance;

/// Longer evidence loses its middle. `--json` has all of it.
const MOST_ROWS: usize = 60;

/// The move, what stands after it, and for a deciding move its place.
/// Where silent steps are steps like any other, the commitments beside one show its silence.
pub(super) fn cells(utterance: &Utterance, is_deciding: bool, is_weak: bool) -> [Text; 3] {
    if utterance.is_ending() {
        return ["(it can end here)".into(), Text::default(), Text::default()];
    }
    let is_hidden = utterance.label == "tau" && (is_weak || utterance.commitments.is_none());
    let mark = if is_hidden && (is_weak || utterance.text != "tau") { " (hidden)" } else { "" };
    let after = utterance
        .commitments
        .as_deref()
        .map(set)
        .or_else(|| Some(format!("-> {}", utterance.state.as_ref()?)));
    let place = utterance.location.clone().filter(|_| is_deciding);
    [
        Text(format!("{}{mark}", utterance.text), if is_hidden { DimVerbatim } else { Verbatim }),
        Text(after.unwrap_or_default(), Verbatim),
        Text(place.unwrap_or_default(), Dim),
    ]
}

/// A row for each item, or for the first and the last few of very many.
pub(super) fn abridged<T>(mut items: Vec<T>, row: impl FnMut(T) -> Vec<Text>) -> Vec<Vec<Text>> {
    let left_out = items.len().saturating_sub(MOST_ROWS);
    items.drain((MOST_ROWS / 2).min(items.len())..(MOST_ROWS / 2 + left_out).min(items.len()));
    let mut rows = items.into_iter().map(row).collect_vec();
    if left_out > 0 {
        let notice = format!("... {}, which --json lists", counted(left_out, "more line"));
        rows.insert(MOST_ROWS / 2, vec![Text(notice, Dim)]);
    }
    rows
}

/// A dialogue with its moves numbered, and the place of the last one.
pub(super) fn steps(steps: &[Utterance], is_weak: bool) -> Vec<Vec<Text>> {
    let numbered = steps.iter().scan(0, |number, utterance| {
        *number += usize::from(!utterance.is_ending());
        Some((*number, utterance))
    });
    let numbered = numbered.collect_vec();
    let length = numbered.last().map_or(0, |&(number, _)| number);
    let width = length.to_string().len();
    abridged(numbered, |(number, utterance)| {
        let [Text(text, tone), after, place] = cells(utterance, number == length, is_weak);
        let shown = if utterance.is_ending() { String::new() } else { number.to_string() };
        vec![Text(format!("{shown:>width$}  {text}"), tone), after, place]
    })
}

/// Moves with nothing but their numbers.
pub(super) fn numbered(dialogue: &[String]) -> Vec<Vec<Text>> {
    let width = dialogue.len().to_string().len();
    abridged((1..).zip(dialogue).collect(), |(number, text)| {
        vec![Text(format!("{number:>width$}  {text}"), Verbatim)]
    })
}
