//! The text of an input file, and places in it.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::OnceLock;

use itertools::Itertools;

use crate::base::diagnostic::{Diagnostic, Excerpt};
use crate::base::error::{Error, Result};

/// The largest file that is read into memory whole. `.aut` files are streamed and may be larger.
pub const MAX_TEXT_BYTES: u64 = 256 << 20;

/// The spaces that a file is read without.
pub(crate) const NON_BREAKING: [char; 3] = ['\u{A0}', '\u{2007}', '\u{202F}'];

/// A range of bytes in a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    /// The first byte.
    pub start: usize,
    /// One past the last byte.
    pub end: usize,
}

impl Span {
    /// From the start of this span to the end of `later`.
    pub fn to(self, later: Span) -> Span {
        Span { start: self.start, end: later.end.max(self.start) }
    }
}

impl From<Range<usize>> for Span {
    fn from(range: Range<usize>) -> Self {
        Span { start: range.start, end: range.end }
    }
}

/// Decoded text with the name that messages give it.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    /// Its own text, and then that of each base on a new line. Spans point into this.
    text: String,
    /// The name and the start of each protocol that it extends, nearest first.
    bases: Vec<(String, usize)>,
    /// Whether dialeq has made it from the file of that name, whose lines are other ones.
    is_derived: bool,
    /// Where each line break is, once a line has been asked for.
    breaks: OnceLock<Vec<usize>>,
}

impl Source {
    /// Text that is already in memory.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Self {
        let (bases, is_derived, breaks) = Default::default();
        Source { name: name.into(), text: text.into(), bases, is_derived, breaks }
    }

    /// Text that has been made from the file `name`.
    pub(crate) fn derived(name: &str, text: String) -> Self {
        Source { is_derived: true, ..Source::new(name, text) }
    }

    /// Adds the protocol that the last text extends.
    pub fn with_base(mut self, base: &Source) -> Self {
        for (name, part) in base.parts() {
            self.text.push('\n');
            self.bases.push((name.to_owned(), self.text.len()));
            self.text += base.slice(part);
        }
        Source { breaks: OnceLock::new(), ..self }
    }

    /// The name and the extent of its own text, and then of each base.
    pub(crate) fn parts(&self) -> impl Iterator<Item = (&str, Span)> {
        let bases = self.bases.iter().map(|(name, start)| (name.as_str(), *start));
        let ends = self.bases.iter().map(|base| base.1 - 1).chain([self.text.len()]);
        let starts = [(self.name.as_str(), 0)].into_iter().chain(bases);
        starts.zip(ends).map(|((name, start), end)| (name, Span { start, end }))
    }

    /// The part in which `span` starts, and the number of its line there.
    pub(crate) fn place(&self, span: Span) -> (&str, usize) {
        let part = self.parts().take_while(|(_, part)| part.start <= span.start).last();
        let (name, part) = part.unwrap_or_default();
        (name, self.line(span) - self.line(part) + 1)
    }

    /// Of two places that clash, the one that was written later, and the other's line as seen from there.
    pub(crate) fn clash(&self, a: Span, b: Span) -> (Span, String) {
        let (first, second) = (a.min(b), a.max(b));
        match [first, second].map(|span| self.place(span)) {
            [(own, line), (other, _)] if own == other => (second, format!("line {line}")),
            // A base comes after the text that extends it.
            [_, (base, line)] => (first, format!("line {line} of {base}")),
        }
    }

    /// The line with this number in the part with this name.
    pub(crate) fn line_in(&self, name: &str, line: usize) -> Span {
        let part = self.parts().find(|part| part.0 == name).unwrap_or_default().1;
        self.line_span(self.line(part) - 1 + line)
    }

    /// Reads a file saved as UTF-8, or as UTF-16 with a byte-order mark.
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path).map_err(|cause| Error::unreadable(&name, &cause))?;
        if file.metadata().is_ok_and(|about| about.len() > MAX_TEXT_BYTES) {
            return Err(too_large(&name));
        }
        Self::from_reader(name, file)
    }

    /// Reads a stream to its end, decoding it as [`Source::read`] does.
    pub fn from_reader(name: String, reader: impl Read) -> Result<Self> {
        let mut bytes = Vec::new();
        reader
            .take(MAX_TEXT_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| Error::unreadable(&name, &cause))?;
        if bytes.len() as u64 > MAX_TEXT_BYTES {
            return Err(too_large(&name));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        // A carriage return alone ends a line, as it does in an editor.
        let text = text.split("\r\n").map(|part| part.replace('\r', "\n")).join("\r\n");
        let source = Source::new(name, plain_spaces(text));
        match source.text.find(|c| c == '\0' || (malformed && c == char::REPLACEMENT_CHARACTER)) {
            None => Ok(source),
            Some(start) => Err(source
                .error((start..start).into(), "this file is not UTF-8 text")
                .with_help("save it as UTF-8, or as UTF-16 with a byte-order mark")
                .into()),
        }
    }

    /// The path or other name that this text came from.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its own text, without that of the protocols that it extends.
    pub fn text(&self) -> &str {
        &self.text[..self.bases.first().map_or(self.text.len(), |base| base.1 - 1)]
    }

    /// Its text with that of the protocols that it extends.
    pub(crate) fn all_text(&self) -> &str {
        &self.text
    }

    /// The text that `span` covers.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.start..span.end).unwrap_or_default()
    }

    /// The line, counted from 1, on which `span` starts.
    pub fn line(&self, span: Span) -> usize {
        1 + self.breaks().partition_point(|&at| at < span.start)
    }

    /// The line with this number, without its line break. Past the end it is empty.
    pub(crate) fn line_span(&self, line: usize) -> Span {
        let end_of = |line: usize| self.breaks().get(line - 1).copied().unwrap_or(self.text.len());
        let end = end_of(line.max(1));
        Span { start: if line > 1 { end.min(end_of(line - 1) + 1) } else { 0 }, end }
    }

    fn breaks(&self) -> &[usize] {
        self.breaks.get_or_init(|| memchr::memchr_iter(b'\n', self.text.as_bytes()).collect())
    }

    /// `name:line`.
    pub(crate) fn location(&self, span: Span) -> String {
        let (name, line) = self.place(span);
        if self.is_derived { name.to_owned() } else { format!("{name}:{line}") }
    }

    /// The first line of `span`, for a message to quote.
    pub fn excerpt(&self, span: Span) -> Excerpt {
        let (before, after) = self.text.split_at_checked(span.start).unwrap_or((&self.text, ""));
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = before.len() + after.find(['\r', '\n']).unwrap_or(after.len());
        let (file, line) = self.place(span);
        Excerpt {
            file: file.to_owned(),
            line,
            text: self.text[line_start..line_end].to_owned(),
            marked: before.len() - line_start..span.end.clamp(before.len(), line_end) - line_start,
        }
    }

    /// An error that points at `span`.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.excerpt(span))
    }
}

/// `text` with a space for each non-breaking one. Those come with pasted text and cannot be seen,
/// so they must not tell two names apart.
pub(crate) fn plain_spaces(text: String) -> String {
    if text.is_ascii() { text } else { text.replace(NON_BREAKING, " ") }
}

fn too_large(name: &str) -> Error {
    Diagnostic::new(format!("{name} is larger than the limit of {} MiB", MAX_TEXT_BYTES >> 20))
        .into()
}
