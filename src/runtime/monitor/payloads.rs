//! What a report may repeat of a message. Its arguments may hold passwords, and reports get shared.

use crate::base::diagnostic::shortened;
use crate::model::language::value::Sort;
use crate::model::language::{Unread, Vocabulary};

/// Whether reports and errors quote what messages carry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Payloads {
    /// They give only names, identifiers, and values that the protocol declares.
    #[default]
    Withheld,
    /// They quote the message.
    Shown,
}

/// What stands for a message of which nothing can be told apart from its payload.
pub(crate) const UNREADABLE: &str = "an unreadable message";

impl Payloads {
    /// A line of dialogue text, as a report may give it.
    pub fn of_move(self, line: &str, vocabulary: &Vocabulary) -> String {
        if self == Payloads::Shown {
            return quoted(line);
        }
        let is_well_formed = match vocabulary.read_move(line) {
            Ok(Some(made)) => return vocabulary.move_text(&made),
            _ if vocabulary.has_labels() => return as_name(line).to_owned(),
            read => matches!(read, Err(Unread::Foreign(_))),
        };
        let line = line.split("//").next().unwrap_or_default();
        let (head, arguments) = line.split_once('(').map_or((line, ""), |it| (it.0, "(...)"));
        let (speaker, locution) = head.split_once(':').unwrap_or_default();
        match vocabulary.names_on(head) {
            // A stray line such as `password: x` is written like a move.
            (None, None) if is_well_formed => format!("{}: ...", as_name(speaker)),
            (None, _) if !is_well_formed => UNREADABLE.to_owned(),
            (Some(agent), None) if !is_well_formed => {
                format!("{}: ...", vocabulary.scalar_text(Sort::Agent, agent))
            }
            _ => format!("{}: {}{arguments}", as_name(speaker), as_name(locution)),
        }
    }

    /// Why a line gave no move.
    pub(crate) fn reason(self, unread: &Unread) -> String {
        let mut unread = unread.clone();
        let (Unread::Malformed(problem) | Unread::Foreign(problem)) = &mut unread;
        if self == Payloads::Withheld {
            problem.message = without_quotation(&problem.message);
        }
        unread.reason()
    }
}

/// The trimmed text, cut short if it is long.
pub(crate) fn quoted(text: &str) -> String {
    const MOST_CHARACTERS: usize = 2000;
    shortened(text.trim(), MOST_CHARACTERS).into_owned()
}

/// `text` if it is one word. A field that should hold a name may hold a sentence instead.
pub(crate) fn as_name(text: &str) -> &str {
    const MOST_BYTES: usize = 100;
    let text = text.trim();
    let is_name = !text.contains(|c: char| c.is_whitespace() || "={".contains(c));
    if is_name && text.len() <= MOST_BYTES { text } else { "..." }
}

/// A complaint about a move, less the input that it quotes. One of an unknown form ends where its
/// first quotation would start.
pub(crate) fn without_quotation(message: &str) -> String {
    let Some((before, after)) = message.split_once('`') else { return message.to_owned() };
    if before.starts_with("expected ") {
        message.split(", found ").next().unwrap_or_default().to_owned()
    } else if before.starts_with("the protocol has no ") {
        format!("{before}`{}`", as_name(after.trim_end_matches('`')))
    } else if let Some((_, sort)) = after.rsplit_once("` is not a value of the type ") {
        format!("an argument is not a value of the type {sort}")
    } else if after.contains("` takes ") {
        // The locution is one of the protocol's own.
        message.to_owned()
    } else if before.is_empty() {
        "it is not written as a move".to_owned()
    } else {
        before.trim_end().to_owned()
    }
}
