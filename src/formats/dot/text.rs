//! The text that Graphviz displays for a label, plain or HTML.

use itertools::Itertools;

use crate::formats::labels::{decode_entities, entity};
use crate::source::NON_BREAKING;

/// Resolves a plain label's backslashes and entities. `names` has the meanings of `\N` and its kin.
pub(super) fn plain(written: &str, names: &[(char, &str)]) -> String {
    let mut text = String::with_capacity(written.len());
    let mut chars = written.chars();
    while let Some(c) = chars.next() {
        match (c == '\\').then(|| chars.next()).flatten() {
            None => text.push(c),
            Some('n' | 'l' | 'r') => text.push('\n'),
            Some(escaped) => match names.iter().find(|(letter, _)| *letter == escaped) {
                Some((_, name)) => text.push_str(name),
                None => text.push(escaped),
            },
        }
    }
    if text.contains('&') { decode_entities(&text, '&', entity) } else { text }
}

/// The inside of a quoted string that displays `text`, and that [`plain`] turns back into it.
pub(super) fn escape(text: &str) -> String {
    let mut written = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '"' | '\\' => written.extend(['\\', c]),
            '\n' => written.push_str("\\n"),
            '&' => written.push_str("&amp;"),
            // Alone and unescaped, `i` is the silent step.
            _ if c.is_control() || NON_BREAKING.contains(&c) || text == "i" => {
                written += &format!("&#{};", u32::from(c))
            }
            _ => written.push(c),
        }
    }
    written
}

/// An HTML label without its tags. Entities are still encoded, so that `&#124;` groups nothing.
pub(super) struct Html {
    /// Split at each `<br/>` and each table row.
    lines: Vec<String>,
    is_table: bool,
}

impl Html {
    pub fn new(written: &str) -> Self {
        let mut html = Html { lines: Vec::new(), is_table: false };
        let (mut line, mut rest) = (String::new(), written);
        while let Some((before, after)) = rest.split_once('<') {
            line.push_str(before);
            let closer = if after.starts_with("!--") { "-->" } else { ">" };
            let (tag, after_tag) = after.split_once(closer).unwrap_or((after, ""));
            let name = tag.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
            match name.to_ascii_lowercase().as_str() {
                "br" | "tr" => html.lines.push(std::mem::take(&mut line)),
                "td" => line.push(' '),
                "table" => html.is_table = true,
                _ => {}
            }
            rest = after_tag;
        }
        html.lines.push(line + rest);
        html.lines.retain(|line| !line.trim().is_empty());
        html
    }

    pub fn text(&self) -> String {
        self.lines.iter().map(|line| tidy(line)).join("\n")
    }

    /// The transitions that an edge with this label stands for, or `None` if that is unclear.
    pub fn transitions(&self) -> Option<Vec<String>> {
        let is_whole = |line: &String| line.contains('/');
        match self.lines.as_slice() {
            rows if rows.len() < 2 || (self.is_table && rows.iter().all(is_whole)) => {
                Some(rows.iter().map(|row| tidy(row)).collect())
            }
            // `a / x<br/>b / y` could as well be two transitions.
            [inputs, output] if !(self.is_table || (is_whole(inputs) && is_whole(output))) => {
                let output = tidy(output);
                Some(inputs.split('|').map(|input| format!("{}/{output}", tidy(input))).collect())
            }
            _ => None,
        }
    }
}

fn tidy(html: &str) -> String {
    decode_entities(&html.split_whitespace().join(" "), '&', entity)
}
