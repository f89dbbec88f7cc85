//! Escapes for the few characters that a quoted `.aut` label cannot hold.
//!
//! The format has none of its own, and mCRL2 ends a label at its first inner quote. So those
//! characters are written as HTML entities, and `&amp;` is an escape only in front of one of
//! them. Any other text, `a &amp; b` included, stands for itself.

use crate::source::NON_BREAKING;

const ESCAPES: [(char, &str); 8] = [
    ('"', "quot;"),
    ('\n', "#10;"),
    ('\r', "#13;"),
    ('\0', "#0;"),
    (char::REPLACEMENT_CHARACTER, "#65533;"),
    (NON_BREAKING[0], "#160;"),
    (NON_BREAKING[1], "#8199;"),
    (NON_BREAKING[2], "#8239;"),
];

/// After `&`, the visible label `i`. Written plainly, it would read back as silent.
const VISIBLE_I: &str = "#105;";

/// Whether an `&` in front of `rest` is the start of an escape.
fn is_escape(rest: &str) -> bool {
    let code = rest.trim_start_matches("amp;");
    code == VISIBLE_I || ESCAPES.iter().any(|(_, known)| code.starts_with(known))
}

pub(super) fn escape(label: &str) -> String {
    if label == "i" {
        return format!("&{VISIBLE_I}");
    }
    let mut written = String::with_capacity(label.len());
    for (at, c) in label.char_indices() {
        match ESCAPES.iter().find(|(special, _)| *special == c) {
            Some((_, code)) => written.extend(["&", code]),
            None if c == '&' && is_escape(&label[at + 1..]) => written.push_str("&amp;"),
            None => written.push(c),
        }
    }
    written
}

/// Undoes [`escape`], and reads `\"` as a quote.
pub(super) fn unescape(written: &str) -> String {
    if written.strip_prefix('&') == Some(VISIBLE_I) {
        return "i".to_owned();
    }
    let written = written.replace("\\\"", "\"");
    let mut label = String::with_capacity(written.len());
    let mut rest = written.as_str();
    while let Some((before, after)) = rest.split_once('&') {
        let protected = after.strip_prefix("amp;").filter(|_| is_escape(after));
        let decoded = ESCAPES.iter().find_map(|(c, code)| Some((*c, after.strip_prefix(code)?)));
        let (c, remaining) = decoded.unwrap_or(('&', protected.unwrap_or(after)));
        label.push_str(before);
        label.push(c);
        rest = remaining;
    }
    label + rest
}
