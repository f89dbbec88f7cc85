//! A stream as numbered lines of text.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::diagnostic::{Diagnostic, Excerpt, shortened};
use crate::dialogue::Violation;
use crate::error::{Error, Result};
use crate::source::Span;

/// The longest line, and the longest message of several lines.
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;

/// One line of a stream.
#[derive(Clone, Debug)]
pub struct Line {
    /// Its number, counted from 1.
    pub number: usize,
    /// Its text with the line break. Bytes that are not UTF-8 have become U+FFFD.
    pub text: String,
}

impl Line {
    pub(super) fn is_blank(&self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub(super) fn is_garbled(&self) -> bool {
        self.text.contains(['\0', char::REPLACEMENT_CHARACTER])
    }

    /// The line as a report quotes it: trimmed, and cut short if it is long.
    pub fn quoted(&self) -> String {
        const MOST_CHARACTERS: usize = 200;
        shortened(self.text.trim(), MOST_CHARACTERS).into_owned()
    }

    pub(super) fn finding(&self, reason: impl Into<String>) -> Violation {
        Violation { line: self.number, text: self.quoted(), reason: reason.into() }
    }

    /// The line for a message to quote, with `span` marked.
    pub fn excerpt(&self, file: &str, span: Span) -> Excerpt {
        let text = self.text.trim_end_matches(['\r', '\n']).to_owned();
        let marked = span.start.min(text.len())..span.end.min(text.len());
        Excerpt { file: file.to_owned(), line: self.number, text, marked }
    }
}

/// Reads UTF-8, or UTF-16 with a byte-order mark, and never waits for more than one line.
pub struct Lines<'r> {
    name: String,
    reader: BufReader<Box<dyn Read + 'r>>,
    unread: VecDeque<Line>,
    count: usize,
}

impl<'r> Lines<'r> {
    /// `name` is what messages call the stream.
    pub fn new(name: impl Into<String>, bytes: impl Read + 'r) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let reader = BufReader::with_capacity(1 << 16, Box::new(text) as Box<dyn Read>);
        Lines { name: name.into(), reader, unread: VecDeque::new(), count: 0 }
    }

    /// What messages call the stream.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the next line has already arrived, so that reading it will not wait.
    pub fn has_line_ready(&self) -> bool {
        !self.unread.is_empty() || self.reader.buffer().contains(&b'\n')
    }

    /// The next line, or `None` at the end.
    pub fn read(&mut self) -> Result<Option<Line>> {
        if let Some(line) = self.unread.pop_front() {
            return Ok(Some(line));
        }
        let mut bytes = Vec::new();
        let read =
            (&mut self.reader).take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut bytes);
        if read.map_err(|cause| Error::unreadable(&self.name, &cause))? == 0 {
            return Ok(None);
        }
        self.count += 1;
        if bytes.len() > MAX_MESSAGE_BYTES {
            let (name, line, most) = (&self.name, self.count, MAX_MESSAGE_BYTES >> 20);
            let message = format!("{name}:{line} is longer than the limit of {most} MiB");
            return Err(Diagnostic::new(message).into());
        }
        let text = String::from_utf8_lossy(&bytes).into_owned();
        Ok(Some(Line { number: self.count, text }))
    }

    /// Puts lines back, to be read next.
    pub(super) fn put_back(&mut self, lines: impl DoubleEndedIterator<Item = Line>) {
        lines.rev().for_each(|line| self.unread.push_front(line));
    }
}
