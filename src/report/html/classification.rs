//! The page of `classify`.

use itertools::Itertools;
use maud::{Markup, html};

use super::comparison::Pair;
use super::glossary::glossary;
use super::text::{page, sentence};
use super::{Origin, document, section};
use crate::analysis::compare::{Options, compare};
use crate::analysis::novelty::{
    Classification, ClassifyOptions, NotionClasses, compare_matching_names,
};
use crate::base::diagnostic::counted;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::model::input::Input;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::Subject;
use crate::report::page::{Bold, Good, Page, Text, Unsure};

/// So many inputs are set beside the smallest one.
const MOST_PAIRS: usize = 6;

/// The page of `dialeq classify`. `inputs` and `options` are those that gave the classes.
pub fn classification(
    found: &Classification,
    inputs: &[Input],
    options: &ClassifyOptions,
    budget: &Budget,
) -> Result<String> {
    let pairs = pairs(found);
    let mut sections = Vec::new();
    for &(files, notion) in pairs.iter().take(MOST_PAIRS) {
        let options = Options {
            notions: vec![notion],
            view: Some(found.observe),
            partition: options.partition.clone(),
            abstraction: options.abstraction.clone(),
            as_is: true,
            ..Options::default()
        };
        sections.push(side_by_side(files, inputs, &options, found.up_to_renaming, budget)?);
    }
    let body = html! {
        @for part in sections { (part) }
        @if let more @ 1.. = pairs.len().saturating_sub(MOST_PAIRS) {
            p { (sentence(&format!("Not shown: {}.", counted(more, "more pair")))) }
        }
        (glossary(found.results.iter().map(|result| result.notion), [found.observe].into_iter()))
    };
    let verdict = match found.undecided.is_empty() {
        true => Text("all decided".to_owned(), Good),
        false => Text("undecided in part".to_owned(), Unsure),
    };
    document(&verdict, summary(found), body, &inputs.iter().map(Origin::of).collect_vec())
}

fn class_of(result: &NotionClasses, file: &str) -> Option<usize> {
    result.classes.iter().position(|class| class.members.iter().any(|member| member == file))
}

/// The classes under each notion. Notions that give the same classes share a list.
fn summary(found: &Classification) -> Page {
    let mut summary = Page::default();
    summary.line(crate::report::classification::heading(found));
    summary.line("The inputs in one class are equivalent to each other, and to no other input.");
    let classes = |result: &NotionClasses| {
        result.classes.iter().map(|it| (it.members.clone(), it.vacuous)).collect_vec()
    };
    for alike in found.results.chunk_by(|one, other| classes(one) == classes(other)) {
        let (several, single): (Vec<_>, Vec<_>) =
            alike[0].classes.iter().partition(|it| it.members.len() > 1);
        let count = crate::report::classification::class_count(&alike[0]);
        summary.line(Text(
            format!("Under {}: {count}", alike.iter().map(|it| it.notion).join(", ")),
            Bold,
        ));
        let rows = several.iter().map(|class| {
            let vacuous =
                if class.vacuous { " (alike only because none shows anything)" } else { "" };
            vec![
                format!("a class of {}", class.members.len()).into(),
                (class.members.join(", ") + vacuous).into(),
            ]
        });
        let alone = (!single.is_empty()).then(|| {
            vec!["each alone".into(), single.iter().map(|it| &it.smallest).join(", ").into()]
        });
        summary.table(2, rows.chain(alone).collect());
    }
    found.undecided.iter().for_each(|reason| summary.line(format!("Undecided: {reason}.")));
    found.notes.iter().for_each(|note| summary.line(format!("Note: {note}.")));
    summary
}

/// The smallest input with one of each other kind, and the loosest notion that parts the two.
/// If all behave alike, the first two.
fn pairs(found: &Classification) -> Vec<([&str; 2], Notion)> {
    let results = found
        .results
        .iter()
        .filter(|it| it.notion.is_behavioural())
        .sorted_by_key(|it| it.notion)
        .collect_vec();
    let classes = |file: &&str| results.iter().map(|result| class_of(result, file)).collect_vec();
    let files = found.inputs.iter().map(|input| input.file.as_str()).collect_vec();
    let [first, second, ..] = files[..] else { return Vec::new() };
    let parted = files.iter().copied().unique_by(classes).skip(1).filter_map(|other| {
        let parting =
            results.iter().rfind(|result| class_of(result, first) != class_of(result, other));
        Some(([first, other], parting?.notion))
    });
    let alike = ([first, second], results.first().map_or(Notion::Bisimulation, |it| it.notion));
    parted.pad_using(1, |_| alike).collect()
}

fn side_by_side(
    files: [&str; 2],
    inputs: &[Input],
    options: &Options,
    matches_names: bool,
    budget: &Budget,
) -> Result<Markup> {
    let [Some(left), Some(right)] =
        files.map(|file| inputs.iter().find(|input| input.file == file))
    else {
        return Err(Error::internal("a class has a member that is no input"));
    };
    // Only a protocol's names can be changed to suit another protocol's.
    let [left, right] = if left.protocol().is_none() && right.protocol().is_some() {
        [right, left]
    } else {
        [left, right]
    };
    let comparison = match matches_names {
        true => compare_matching_names(left.clone(), right.clone(), options, budget)?.0,
        false => compare(left.clone(), right.clone(), options, budget)?,
    };
    let sides =
        &Subject::pair([left.clone(), right.clone()], &comparison.rename, &options.abstraction)?;
    let pair = Pair { sides, results: &comparison.results, is_one_way: false, budget };
    let (finding, mut remarks) = (&comparison.results[0], Page::default());
    if !comparison.rename.is_empty() {
        remarks.line(format!("Renamed in {}: {}", sides[1].name, comparison.rename));
    }
    let mut title = format!("{} and {}", left.file, right.file);
    // The classes stand, even if a limit stops this second look.
    match finding.reason.as_ref().filter(|_| finding.verdict == Verdict::Undecided) {
        Some(reason) => remarks.line(format!("Their comparison is left out: {reason}.")),
        None => title += &format!(": {} by {}", finding.verdict, finding.notion),
    }
    Ok(section(&title, html! { (page(&remarks)) (pair.in_brief(finding)?) }))
}
