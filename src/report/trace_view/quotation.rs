//! The lines of the inputs that evidence rests on. A page holds no others.

use std::collections::{BTreeMap, BTreeSet};

use hashbrown::HashMap;

use crate::base::diagnostic::shortened;
use crate::base::source::{Source, Span};
use crate::model::formats::source_of;
use crate::model::language::Protocol;
use crate::model::observed::Subject;

const MOST_LINES: usize = 25;
const MOST_CHARACTERS: usize = 400;

/// One declaration, or one line of an automaton's file.
#[derive(Clone, Debug)]
pub struct Quotation {
    /// The input's path or other name.
    pub file: String,
    /// The number of its first line.
    pub first_line: usize,
    /// Its lines.
    pub lines: Vec<String>,
    /// The numbers of the moves that it bears on.
    pub moves: BTreeSet<usize>,
}

#[derive(Default)]
pub(super) struct Quotations {
    /// By file and first line.
    found: BTreeMap<(String, usize), Quotation>,
    /// An automaton does not keep its text, so its file is read again.
    files: HashMap<String, Option<Source>>,
}

impl Quotations {
    /// The declaration in which `span` lies.
    pub fn declaration(&mut self, protocol: &Protocol, span: Span, number: Option<usize>) {
        self.span(&protocol.source, protocol.declaration_around(span), number);
    }

    /// What starts on the line that `location` names, as `file:line`.
    pub fn location(&mut self, subject: &Subject, location: &str, number: Option<usize>) {
        let (file, line) = location.rsplit_once(':').unwrap_or_default();
        let Ok(line) = line.parse() else { return };
        if let Some(protocol) = subject.protocol() {
            let whole = protocol.source.line_in(file, line);
            let text = protocol.source.slice(whole);
            let start = whole.start + text.len() - text.trim_start().len();
            return self.declaration(protocol, Span { start, ..whole }, number);
        }
        let source = self
            .files
            .remove(&subject.file)
            .unwrap_or_else(|| source_of(subject.file.as_ref()).ok());
        source.iter().for_each(|source| self.span(source, source.line_span(line), number));
        self.files.insert(subject.file.clone(), source);
    }

    pub fn span(&mut self, source: &Source, span: Span, number: Option<usize>) {
        let (first_line, last_line) =
            (source.line(span), source.line(Span { start: span.end, ..span }));
        let text = |line| {
            shortened(source.slice(source.line_span(line)).trim_end(), MOST_CHARACTERS).into_owned()
        };
        let mut lines: Vec<String> = (first_line..=last_line).take(MOST_LINES).map(text).collect();
        lines.extend((last_line - first_line >= MOST_LINES).then(|| "...".to_owned()));
        let (file, first_line) = source.place(span);
        let file = file.to_owned();
        let empty =
            Quotation { file: file.clone(), first_line, lines: Vec::new(), moves: BTreeSet::new() };
        let quotation = self.found.entry((file, first_line)).or_insert(empty);
        if lines.len() > quotation.lines.len() {
            quotation.lines = lines;
        }
        quotation.moves.extend(number);
    }

    pub fn finish(self) -> Vec<Quotation> {
        self.found.into_values().collect()
    }
}
