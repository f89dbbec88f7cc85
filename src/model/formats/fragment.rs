//! `FILE#2` and `FILE#heading`, which choose one of the diagrams in a file.
//!
//! The choice stays in the input's name, so reports and certificates tell the diagrams apart.

use std::path::{Path, PathBuf};

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::Format;
use super::lines::Line;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::source::Source;

/// The file that `path` names, and what it says after `#`.
pub(super) fn split(path: &Path) -> Option<(PathBuf, &str)> {
    let name = path.file_name()?.to_str().filter(|_| Format::by_extension(path).is_none())?;
    name.match_indices('#').find_map(|(at, _)| {
        let (file, choice) = (path.with_file_name(&name[..at]), &name[at + 1..]);
        let can_hold_several =
            matches!(Format::by_extension(&file), Some(Format::Markdown | Format::PlantUml));
        (can_hold_several && !choice.is_empty()).then_some((file, choice))
    })
}

/// The file that holds an input: its path without any `#` that chooses a diagram.
pub fn file_of(path: &Path) -> PathBuf {
    split(path).map_or_else(|| path.to_owned(), |(file, _)| file)
}

/// The text of the file that holds an input, under the input's name.
pub(crate) fn source_of(path: &Path) -> Result<Source> {
    match split(path) {
        Some((file, _)) => Ok(Source::new(path.display().to_string(), Source::read(&file)?.text())),
        None => Source::read(path),
    }
}

/// The position of the diagram that the name of `source` chooses, or of the only one. Each is
/// given by its first line and its heading, which may be empty.
pub(super) fn choose(source: &Source, diagrams: &[(Line, &str)]) -> Result<usize> {
    const MOST_LISTED: usize = 20;
    let path = Path::new(source.name());
    let anchors = diagrams.iter().map(|(_, heading)| anchor(heading)).collect_vec();
    let choice = split(path).map(|(_, choice)| choice);
    let chosen = match choice.map(|choice| (choice.parse::<usize>(), anchor(choice))) {
        None if diagrams.is_empty() => return Ok(0),
        None => (0..diagrams.len()).collect_vec(),
        Some((Ok(number), _)) => (0..diagrams.len()).filter(|at| at + 1 == number).collect(),
        // A dot would pass for the extension where files of one name are numbered.
        Some(_) if choice.is_some_and(|choice| choice.contains('.')) => Vec::new(),
        Some((_, wanted)) => {
            anchors.iter().positions(|it| *it == wanted && !it.is_empty()).collect()
        }
    };
    let file = file_of(path).display().to_string();
    let (message, listed) = match (&chosen[..], choice) {
        (&[only], _) => return Ok(only),
        ([], Some(choice)) => {
            (format!("{file} has no diagram `#{choice}`"), (0..diagrams.len()).collect())
        }
        (_, Some(choice)) => (format!("{file} has {} diagrams `#{choice}`", chosen.len()), chosen),
        (_, None) => (format!("{file} has {} diagrams", chosen.len()), chosen),
    };
    let mut error = Diagnostic::new(message);
    for &at in listed.iter().take(MOST_LISTED) {
        let is_unique = anchors.iter().filter(|it| **it == anchors[at]).count() == 1;
        let is_usable = is_unique && anchors[at].contains(|c: char| !c.is_ascii_digit());
        let by_name = if is_usable { format!(" or `#{}`", anchors[at]) } else { String::new() };
        let line = diagrams[at].0.number;
        error = error.with_note(format!("`#{}`{by_name} is on line {line}", at + 1));
    }
    if listed.len() > MOST_LISTED {
        error = error.with_note(format!("and {} more", listed.len() - MOST_LISTED));
    }
    let help = match listed.first() {
        Some(at) => format!("choose one after the file's name, as in `{file}#{}`", at + 1),
        None => format!("write `{file}` alone"),
    };
    Err(error.with_help(help).into())
}

/// A heading as a link to it is spelled on GitHub.
fn anchor(heading: &str) -> String {
    let kept = heading.trim().nfc().filter(|&c| c.is_alphanumeric() || "-_ ".contains(c));
    kept.collect::<String>().to_lowercase().replace(' ', "-")
}
