//! The evidence for a difference, in words.

use itertools::Itertools;

use super::argument::argument;
use super::page::{Bold, Page, Text};
use super::rows::steps;
use super::set;
use super::syntax::syntax;
use crate::base::diagnostic::{counted, listed};
use crate::engine::relation::{Alternatives, Finding, Gap, Listing, Witness};
use crate::model::notion::Notion;
use crate::model::time_partition::{Cell, TimePartition};

const MOST_FUTURES: usize = 8;

pub(super) fn explain(page: &mut Page, finding: &Finding, names: [&str; 2], is_one_way: bool) {
    if let Some(difference) = &finding.syntax {
        syntax(page, difference, names);
    }
    match (&finding.all, &finding.witness) {
        (Some(all), _) => listing(page, all, finding, names),
        (_, Some(found)) => witness(page, found, finding, names),
        _ => {}
    }
    if let Some(found) = &finding.argument {
        page.line(match (found.same_dialogues, is_one_way) {
            (true, false) => {
                "No single dialogue separates the two: they differ in which choices stay open.".to_owned()
            }
            (true, true) if finding.notion != Notion::Simulation => format!(
                "{} can follow each dialogue of {}, but not with the same choices open.",
                names[1], names[0]
            ),
            (true, true) => format!(
                "{} can follow each dialogue of {}, but must choose before it knows which.",
                names[1], names[0]
            ),
            (false, _) => {
                "The search for a single separating dialogue was cut short, but their choices differ.".to_owned()
            }
        });
        if finding.notion == Notion::CoupledSimulation {
            page.line("Answers that differ from a better one only in silent steps are left out.");
        }
        argument(page, found, names, finding.notion.is_weak());
    }
    if let Some(reason) = &finding.reason {
        page.line(format!("No dialogue is shown: {reason}."));
    }
}

pub(super) fn nth_difference(number: usize, listing: &Listing) -> String {
    let at_least = if listing.is_complete { "" } else { "at least " };
    format!("Difference {number} of {at_least}{}", listing.found)
}

fn listing(page: &mut Page, listing: &Listing, finding: &Finding, names: [&str; 2]) {
    let Listing { witnesses, found, .. } = listing;
    for (number, one) in (1..).zip(witnesses) {
        page.gap();
        page.line(Text(nth_difference(number, listing), Bold));
        witness(page, one, finding, names);
    }
    if witnesses.len() < *found {
        page.gap();
        page.line("--all=N lists up to N.");
    }
}

fn witness(page: &mut Page, witness: &Witness, finding: &Finding, names: [&str; 2]) {
    let (opening, closing) = witness_words(witness, finding, names);
    page.line(opening);
    page.gap();
    page.table(2, steps(&witness.steps, finding.notion.is_weak()));
    page.gap();
    page.line(format!("  {closing}"));
}

/// The sentence before a witness's dialogue, and the one after it.
pub(super) fn witness_words(
    witness: &Witness,
    finding: &Finding,
    names: [&str; 2],
) -> (String, String) {
    let (own, other, length) =
        (names[witness.side], names[witness.side.other()], witness.dialogue.len());
    let when = if witness.steps.is_empty() { "before any step" } else { "after this dialogue" };
    let stop = if witness.steps.is_empty() { '.' } else { ':' };
    match &witness.gap {
        Gap::CannotFollow(instead) => {
            let which = if length == 1 { "it" } else { "its last step" };
            (
                format!("{own} allows this dialogue, and {other} cannot follow {which}:"),
                alternatives(instead, other),
            )
        }
        Gap::CannotEnd(instead) => (
            format!("{own} can end {when}, and {other} cannot{stop}"),
            alternatives(instead, other),
        ),
        Gap::CannotStop(instead) => (
            format!("{own} can be stuck {when}, and {other} cannot{stop}"),
            match instead.labels.is_empty() && !instead.can_end {
                true => format!("There, {other} steps silently for ever."),
                false => alternatives(instead, other),
            },
        ),
        Gap::CannotRefuse { refused } => {
            let quoted = refused.iter().map(|label| format!("`{label}`")).collect_vec();
            let labels = listed(&quoted, 8);
            match refused.len() {
                0 => (
                    format!("{own} can come to rest {when}, and {other} cannot{stop}"),
                    format!("There, {other} always has a silent step."),
                ),
                count => (
                    format!("{own} can refuse {labels} {when}, and {other} cannot{stop}"),
                    format!(
                        "There, {}{other} offers {}.",
                        if finding.notion.is_weak() {
                            "once it has no silent step left, "
                        } else {
                            ""
                        },
                        if count == 1 { "it" } else { "at least one of them" }
                    ),
                ),
            }
        }
        Gap::CannotRuleOut { futures } => {
            let told = |future: &Vec<String>| {
                let labels = future.iter().map(|label| format!("`{label}`")).collect_vec();
                labels.join(" then ")
            };
            let which = if futures.len() == 1 { "" } else { "at least one of: " };
            let mut shown = futures.iter().take(MOST_FUTURES).map(told).collect_vec();
            let more = futures.len() - shown.len();
            shown.extend((more > 0).then(|| counted(more, "other")));
            (
                format!("{own} can rule out a future {when}, and {other} cannot{stop}"),
                format!(
                    "There, {other} can always go on with {which}{}. {own} cannot.",
                    shown.join("; ")
                ),
            )
        }
        Gap::CannotReachEnd { followed } => (
            format!("{own} can end {when}, and {other} cannot{stop}"),
            format!("{other} cannot follow step {}.", followed + 1),
        ),
        Gap::CannotDiverge { cycle } => (
            format!("{own} can step silently for ever in this dialogue, and {other} cannot:"),
            match cycle {
                1 => "The last step can be repeated without end.".to_owned(),
                _ => format!("The last {cycle} steps can be repeated without end."),
            },
        ),
        Gap::NoOutcome { cell, elsewhere } => {
            let outcome = set(witness.outcome.as_deref().unwrap_or_default());
            let opening =
                format!("{own} can end with {outcome} after {}:", counted(length, "utterance"));
            let closing = match elsewhere {
                None if cell.first <= 1 && cell.last.is_none() => {
                    format!("No dialogue of {other} ends with {outcome}.")
                }
                _ if finding.partition == Some(TimePartition::Any) => {
                    format!(
                        "It can also take ever longer, while {other} ends with {outcome} after at most {}.",
                        cell.first - 1
                    )
                }
                _ => format!(
                    "No dialogue of {other} with {} ends with {outcome}{}.",
                    utterances(*cell),
                    elsewhere.map_or(String::new(), lengths)
                ),
            };
            (opening, closing)
        }
    }
}

fn utterances(cell: Cell) -> String {
    match cell.last {
        Some(last) if last == cell.first => counted(last, "utterance"),
        Some(last) => format!("{} to {last} utterances", cell.first),
        None => format!("{} or more utterances", cell.first),
    }
}

fn lengths(span: Cell) -> String {
    match span.last {
        Some(last) if last == span.first => format!("; it takes {last}"),
        Some(last) => format!("; its shortest takes {} and its longest {last}", span.first),
        None => format!("; its shortest takes {}", span.first),
    }
}

/// "From {p}, Do can only keep {p} by `A: do(p)` or reach {p, q} by `A: do(q)`."
pub(super) fn alternatives(instead: &Alternatives, name: &str) -> String {
    let mut options =
        match &instead.commitments {
            Some(now) => instead
                .reachable
                .iter()
                .enumerate()
                .map(|(at, next)| {
                    let by = instead.moves.get(at).map(|made| format!(" by `{made}`"));
                    let verb = if next == now { "keep" } else { "reach" };
                    format!("{verb} {}{}", set(next), by.unwrap_or_default())
                })
                .collect_vec(),
            None => instead
                .labels
                .iter()
                .map(|label| {
                    if label == "tau" {
                        "step silently".to_owned()
                    } else {
                        format!("say `{label}`")
                    }
                })
                .collect(),
        };
    options.extend(
        (instead.more > 0).then(|| format!("take {}", counted(instead.more, "other step"))),
    );
    options.extend(instead.can_end.then(|| "end".to_owned()));
    let place =
        instead.commitments.as_ref().map_or("There".to_owned(), |now| format!("From {}", set(now)));
    match options.split_last() {
        None => format!("{place}, {name} has no move and cannot end."),
        Some((only, [])) => format!("{place}, {name} can only {only}."),
        Some((last, others)) => {
            format!("{place}, {name} can only {} or {last}.", others.join(", "))
        }
    }
}
