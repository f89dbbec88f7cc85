//! The messages in a stream of bytes, and the lines of a log that hold them.

use serde_json::value::RawValue;

use super::logs::MAX_MESSAGE_BYTES;
use super::logs::traffic::content_length;

/// Takes bytes as they come. A message is a line, or the body after a `Content-Length` header.
#[derive(Default)]
pub struct Splitter {
    part: Vec<u8>,
    expects: Expects,
}

#[derive(Clone, Copy, Default)]
enum Expects {
    #[default]
    Line,
    /// Headers, up to a blank line. The body has this length.
    Headers(usize),
    /// This many more bytes.
    Body(usize),
}

impl Splitter {
    /// The messages that these bytes complete. One past the limit on length is cut off there.
    pub fn feed(&mut self, mut bytes: &[u8]) -> Vec<String> {
        let mut messages = Vec::new();
        while !bytes.is_empty() {
            let end = match self.expects {
                Expects::Body(left) => {
                    self.expects = Expects::Body(left.saturating_sub(bytes.len()));
                    Some(left).filter(|&left| left <= bytes.len())
                }
                _ => memchr::memchr(b'\n', bytes).map(|at| at + 1),
            };
            let (taken, rest) = bytes.split_at(end.unwrap_or(bytes.len()));
            let room = MAX_MESSAGE_BYTES / 2 - self.part.len();
            self.part.extend(&taken[..taken.len().min(room)]);
            messages.extend(end.and_then(|_| self.finish()));
            bytes = rest;
        }
        messages
    }

    /// The message that has been begun, if any.
    pub fn finish(&mut self) -> Option<String> {
        let bytes = std::mem::take(&mut self.part);
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{FEFF}').trim();
        let before = self.expects;
        self.expects = match (before, content_length(text)) {
            (Expects::Body(_), _) | (Expects::Line, None) => Expects::Line,
            (_, Some(length)) => Expects::Headers(length),
            (Expects::Headers(length), None) if text.is_empty() => Expects::Body(length),
            (headers, None) => headers,
        };
        let is_header = matches!(self.expects, Expects::Headers(_))
            || text.get(..13).is_some_and(|it| it.eq_ignore_ascii_case("content-type:"));
        (!is_header && !text.is_empty()).then(|| text.to_owned())
    }
}

/// A message as a record that `replay` reads, on one line.
pub fn record_of(sender: &str, connection: Option<&str>, text: &str) -> String {
    let string = |text: &str| serde_json::Value::from(text).to_string();
    let content = match (text.starts_with(['{', '[']), serde_json::from_str::<&RawValue>(text)) {
        // In JSON, a line break can only be space between tokens.
        (true, Ok(_)) => format!("\"message\":{}", text.replace(['\r', '\n'], " ")),
        (true, Err(_)) if text.contains("{\"") => format!("\"message\":{}", string(text)),
        _ => format!("\"text\":{}", string(text)),
    };
    let connection = connection.map(|it| format!("\"connection\":{},", string(it)));
    format!("{{{}\"from\":{},{content}}}", connection.unwrap_or_default(), string(sender))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_messages_do_not_depend_on_how_the_bytes_come() {
        let stream = "\u{FEFF}{\"a\":1}\r\n\nready\nContent-Type: x\r\ncontent-length: 11\r\nX: y\r\n\r\n\
            {\"é\":\n\"b\"}Content-Length: 2\r\n\r\n{}last";
        for size in 1..=stream.len() {
            let mut splitter = Splitter::default();
            let chunks = stream.as_bytes().chunks(size);
            let mut all: Vec<_> = chunks.flat_map(|it| splitter.feed(it)).collect();
            all.extend(splitter.finish());
            assert_eq!(all, ["{\"a\":1}", "ready", "{\"é\":\n\"b\"}", "{}", "last"], "{size}");
        }
    }

    #[test]
    fn a_record_keeps_a_broken_message_apart_from_other_output() {
        let of = |text| record_of("server", None, text);
        assert_eq!(of("{\"a\":\n1}"), r#"{"from":"server","message":{"a": 1}}"#);
        assert_eq!(of("{\"a\":"), r#"{"from":"server","message":"{\"a\":"}"#);
        assert_eq!(of("[info] ready"), r#"{"from":"server","text":"[info] ready"}"#);
    }
}
