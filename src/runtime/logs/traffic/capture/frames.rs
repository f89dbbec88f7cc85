//! JSON values in a stream of text: one a line or pretty-printed, after a prefix or a
//! `Content-Length` header, as the data of server-sent events, or in one array.

use serde_json::Deserializer;
use serde_json_borrow::Value as Json;

use super::extent::Extent;
use super::{Listener, Origin, har, labels};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::runtime::logs::{Line, Lines, MAX_MESSAGE_BYTES, json};

struct Frames<'l, 'r> {
    lines: &'l mut Lines<'r>,
    /// Whether an array here would be the whole log, and not a batch.
    is_at_start: bool,
    /// From the last `Content-Length` header, until its body is read.
    length: Option<usize>,
    /// Once a log says `from` whom its messages are, JSON without that is other output.
    names_senders: bool,
}

/// Whether a line shows that the log is JSON traffic.
pub fn is_framing(line: &str) -> bool {
    line.starts_with("data:") || content_length(line).is_some() || value_start(line).is_some()
}

pub fn read(lines: &mut Lines<'_>, listener: &mut dyn Listener) -> Result<()> {
    let mut frames = Frames { lines, is_at_start: true, length: None, names_senders: false };
    while let Some(line) = frames.next_line()? {
        listener.pace(&line)?;
        frames.line(&line, listener)?;
    }
    Ok(())
}

pub fn content_length(text: &str) -> Option<usize> {
    let (name, value) = text.split_once(':')?;
    name.trim().eq_ignore_ascii_case("content-length").then(|| value.trim().parse().ok())?
}

/// A comment, or a field of an event other than its data.
fn is_beside_data(line: &str) -> bool {
    [":", "event:", "id:", "retry:"].iter().any(|start| line.starts_with(start))
}

/// As in `Message from server:`, whatever the case of its first letter.
fn names_sender(text: &str) -> bool {
    text.contains("essage from ")
}

fn value_start(text: &str) -> Option<usize> {
    let start = json::start(text).filter(|&start| json::opens_object(&text[start..]));
    start.or_else(|| text.trim_end().strip_suffix('[').filter(|it| !it.contains('"')).map(str::len))
}

/// The value that `text` starts with, and its length.
fn first_value(text: &str) -> Result<(Json<'_>, usize), serde_json::Error> {
    let mut values = Deserializer::from_str(text).into_iter();
    let value = values.next().unwrap_or_else(|| serde_json::from_str(""))?;
    Ok((value, values.byte_offset()))
}

impl Frames<'_, '_> {
    /// A body has no line break after it, so on a pipe its length says when it has come.
    fn next_line(&mut self) -> Result<Option<Line>> {
        let line = self.lines.read_at_most(self.length.unwrap_or(usize::MAX).max(2))?;
        self.length.take_if(|_| line.as_ref().is_some_and(|it| it.text.contains('{')));
        Ok(line)
    }

    fn line(&mut self, line: &Line, listener: &mut dyn Listener) -> Result<()> {
        let data = line.text.strip_prefix("data:");
        if data.is_none() && is_beside_data(&line.text) {
            return Ok(());
        }
        let text = data.unwrap_or(&line.text);
        let Some(start) = value_start(text) else {
            return if data.is_none() { self.other(line, listener) } else { Ok(()) };
        };
        let (prefix, protocol) = (&text[..start], listener.protocol());
        let mut origin =
            Origin { line: line.number, is_event: data.is_some(), ..Origin::default() };
        let is_bare = prefix.trim_matches([' ', '\t', ',', '\u{1E}']).is_empty();
        if !is_bare {
            origin.direction = labels::direction(prefix, protocol);
            origin.connection = labels::connection(prefix, protocol);
            self.names_senders |= origin.direction.is_some() && names_sender(prefix);
        }
        // A log that starts inside a message has its members, as in `"params": {`.
        let is_member = prefix.trim_end().ends_with("\":");
        if is_member || (self.names_senders && !names_sender(prefix)) {
            listener.skipped(line.number);
            return Ok(());
        }
        let is_meant = is_bare || origin.direction.is_some();
        let mut rest = &text[start..];
        while let Some(length) = self.value(rest, origin, is_meant, listener)? {
            rest = &rest[length..];
            match value_start(rest) {
                Some(start) if content_length(&rest[..start]).is_none() => rest = &rest[start..],
                _ => {
                    self.length = content_length(rest);
                    break;
                }
            }
        }
        Ok(())
    }

    fn other(&mut self, line: &Line, listener: &mut dyn Listener) -> Result<()> {
        let text = line.text.trim();
        if let Some(length) = content_length(text) {
            self.length = Some(length);
        } else if self.length.is_none() && !text.trim_matches([']', ',']).is_empty() {
            listener.skipped(line.number);
            let protocol = listener.protocol();
            let connection = labels::connection(text, protocol);
            if names_sender(text) && labels::direction(text, protocol).is_some() {
                let origin = Origin { line: line.number, connection, ..Origin::default() };
                listener.unreadable(origin, "it is not a JSON object")?;
            } else if text.contains("\"jsonrpc\"") && !self.is_at_start && !self.names_senders {
                listener.unreadable(
                    Origin { line: line.number, ..Origin::default() },
                    "its JSON has no start",
                )?;
            } else if text.contains("transport closed") {
                listener.closed(connection)?;
            }
        }
        Ok(())
    }

    /// Reads the value that `text` starts with. Gives its length, if it ends within `text`.
    fn value(
        &mut self,
        text: &str,
        origin: Origin<'_>,
        is_meant: bool,
        listener: &mut dyn Listener,
    ) -> Result<Option<usize>> {
        let is_whole_log = self.is_at_start
            && text.starts_with('[')
            && !origin.is_event
            && origin.direction.is_none();
        if let Ok((value, length)) = first_value(text) {
            let is_whole_log =
                is_whole_log && text[length..].trim().is_empty() && self.is_at_end()?;
            self.deliver(&value, text, is_whole_log, origin, listener)?;
            return Ok(Some(length));
        }
        if is_whole_log {
            self.is_at_start = false;
            self.lines
                .put_back([Line { number: origin.line, text: text[1..].to_owned() }].into_iter());
            return Ok(None);
        }
        let (whole, mut taken) = self.gather(text, origin, listener)?;
        match first_value(&whole) {
            Ok((value, length)) => {
                self.deliver(&value, &whole, false, origin, listener)?;
                let rest =
                    taken.pop().map(|last| Line { text: whole[length..].to_owned(), ..last });
                self.lines.put_back(rest.into_iter());
            }
            Err(cause) => {
                self.lines.put_back(taken.into_iter());
                let is_json =
                    whole.trim_start_matches(['{', '[']).trim_start().starts_with(['"', '{']);
                if (is_meant && (is_json || whole.trim().len() == 1))
                    || text.contains("\"jsonrpc\"")
                {
                    let is_cut_off =
                        cause.is_eof() || first_value(text.trim_end()).is_err_and(|it| it.is_eof());
                    let cause = if is_cut_off {
                        "its JSON is cut off or malformed"
                    } else {
                        "its JSON is malformed"
                    };
                    listener.unreadable(origin, cause)?;
                } else {
                    listener.skipped(origin.line);
                }
            }
        }
        Ok(None)
    }

    /// The text of a value that goes on over more lines, and those lines.
    fn gather(
        &mut self,
        first: &str,
        origin: Origin<'_>,
        listener: &mut dyn Listener,
    ) -> Result<(String, Vec<Line>)> {
        let (mut whole, mut taken, mut extent) = (first.to_owned(), Vec::new(), Extent::default());
        let mut goes_on = extent.goes_on_after(first);
        while goes_on && let Some(line) = self.lines.read_exact()? {
            listener.pace(&line)?;
            let more = match line.text.strip_prefix("data:") {
                _ if !origin.is_event => Some(line.text.as_str()),
                None if is_beside_data(&line.text) => Some(""),
                data => data,
            };
            goes_on = more.is_some_and(|more| extent.goes_on_after(more));
            whole += more.unwrap_or_default();
            taken.push(line);
            if whole.len() > MAX_MESSAGE_BYTES {
                let (name, line, most) = (self.lines.name(), origin.line, MAX_MESSAGE_BYTES >> 20);
                let message =
                    format!("the JSON at {name}:{line} is longer than the limit of {most} MiB");
                return Err(Diagnostic::new(message).into());
            }
        }
        Ok((whole, taken))
    }

    fn is_at_end(&mut self) -> Result<bool> {
        while let Some(line) = self.lines.read_exact()? {
            if !line.is_blank() {
                self.lines.put_back([line].into_iter());
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn deliver(
        &mut self,
        value: &Json<'_>,
        text: &str,
        is_whole_log: bool,
        origin: Origin<'_>,
        listener: &mut dyn Listener,
    ) -> Result<()> {
        let may_be_archive = std::mem::take(&mut self.is_at_start);
        match (
            value.as_array().filter(|_| is_whole_log),
            har::entries(value).filter(|_| may_be_archive),
        ) {
            (Some(items), _) => items.iter().try_for_each(|item| listener.message(item, origin)),
            (_, Some(entries)) => har::read(entries, (text, origin.line), listener),
            _ => listener.message(value, origin),
        }
    }
}
