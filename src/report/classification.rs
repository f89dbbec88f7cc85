//! The report of `dialeq classify`.

use itertools::Itertools;

use super::page::{Bold, Page, Text};
use crate::analysis::novelty::{Classification, NotionClasses};
use crate::base::diagnostic::{counted, listed};

/// The classes with several members, for each notion.
pub fn classification(found: &Classification) -> Page {
    let mut page = Page::default();
    page.line(heading(found));
    for result in found.results.iter().filter(|_| !found.inputs.is_empty()) {
        let (several, single): (Vec<_>, Vec<_>) =
            result.classes.iter().partition(|class| class.members.len() > 1);
        page.gap();
        page.line(Text(format!("{}: {}", result.notion, class_count(result)), Bold));
        for class in several {
            let vacuous =
                if class.vacuous { "; alike only because none shows anything" } else { "" };
            page.line(format!("  {} (smallest{vacuous})", class.smallest));
            class.members[1..].iter().for_each(|member| page.line(format!("    = {member}")));
        }
        if !single.is_empty() {
            page.line(format!(
                "  alone: {}",
                listed(&single.iter().map(|class| &class.smallest).collect_vec(), 3)
            ));
        }
    }
    page.gap();
    found.undecided.iter().for_each(|reason| page.line(format!("Undecided: {reason}.")));
    found.notes.iter().for_each(|note| page.line(format!("Note: {note}.")));
    page.trimmed()
}

pub(super) fn heading(found: &Classification) -> Text {
    if found.inputs.is_empty() {
        return Text("No input could be classified".to_owned(), Bold);
    }
    let names = if found.up_to_renaming { "up to renaming" } else { "with names as spelt" };
    Text(
        format!("{}, observing {}, {names}", counted(found.inputs.len(), "input"), found.observe),
        Bold,
    )
}

pub(super) fn class_count(result: &NotionClasses) -> String {
    match result.classes.len() {
        1 => "1 class".to_owned(),
        count => format!("{count} classes"),
    }
}
