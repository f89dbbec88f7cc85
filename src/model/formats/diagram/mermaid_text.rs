//! Text in a Mermaid diagram, where `#59;` and `#quot;` stand for characters.

use itertools::Itertools;

use crate::base::error::Result;
use crate::model::formats::labels::{decode_entities, entity};
use crate::model::formats::lines::Line;

/// A label or a name with no text. Nothing at all would mean the target's name, or the identifier.
pub(super) const EMPTY: &str = "<span></span>";

/// What Mermaid displays for a label or a name, if one is written.
pub(super) fn displayed(written: &str) -> Option<String> {
    if written == EMPTY {
        return Some(String::new());
    }
    let mut pieces = written.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        text.extend(after_break(piece).map_or(["<", piece], |rest| ["\n", rest]));
    }
    let text = decode_entities(text.replace("\\n", "\n").trim(), '#', |name| {
        let is_number = name.bytes().all(|byte| byte.is_ascii_digit());
        if is_number { entity(&format!("#{name}")) } else { entity(name) }
    });
    Some(text).filter(|text| !text.is_empty())
}

/// What follows the tag, if `piece` is what follows the `<` of a line break.
fn after_break(piece: &str) -> Option<&str> {
    let (_, rest) = piece.split_at_checked(2).filter(|(tag, _)| tag.eq_ignore_ascii_case("br"))?;
    let rest = rest.trim_start();
    rest.strip_prefix('/').unwrap_or(rest).strip_prefix('>')
}

/// Whether certificate format 1 took part of `written` for a comment, or a line break for text.
pub(super) fn differs_from_format_1(written: &str) -> bool {
    let is_usual = |piece: &str| ["br>", "br/>", "br />"].iter().any(|tag| piece.starts_with(tag));
    written.contains("%%")
        || written.split('<').skip(1).any(|piece| after_break(piece).is_some() && !is_usual(piece))
}

/// The text after a colon, and the rest of the line from the `;` at which Mermaid ends it.
pub(super) fn split_text(text: &str) -> (&str, &str) {
    let ends_entity = |at: usize| {
        let before = text[..at].trim_end_matches(|c: char| c.is_ascii_alphanumeric());
        before.len() < at && before.ends_with('#')
    };
    let end = text.match_indices(';').map(|(at, _)| at).find(|&at| !ends_entity(at));
    text.split_at(end.unwrap_or(text.len()))
}

/// `text` up to a comment. Where a label or a name stands, `%%` starts none.
pub(super) fn uncommented(text: &str) -> &str {
    text[..text.find("%%").unwrap_or(text.len())].trim_end()
}

/// The text after a colon, which must be the last thing on its line.
pub(super) fn description(text: Line<'_>) -> Result<&str> {
    match split_text(text.text) {
        (written, rest) if matches!(uncommented(rest), "" | ";") => Ok(written.trim_end()),
        (_, rest) => Err(text.with(&rest[..1]).error(
            "Mermaid ends a text at `;`",
            "write `#59;` for a semicolon, and put each transition on a line of its own",
        )),
    }
}

/// Writes as an entity all that Mermaid could take for syntax, HTML or Markdown.
pub(super) fn escape(label: &str) -> String {
    if label.is_empty() {
        return EMPTY.to_owned();
    }
    let escaped = label.char_indices().map(|(at, c)| {
        let (before, after) = (&label[..at], &label[at + c.len_utf8()..]);
        let is_plain = match c {
            // A leading digit or sign could open a Markdown list.
            _ if before.is_empty() => c.is_alphabetic(),
            // Mermaid takes any line with `direction LR` in it for that statement.
            ' ' => {
                let word = before.get(at.saturating_sub("direction".len())..).unwrap_or_default();
                !after.is_empty() && !word.eq_ignore_ascii_case("direction")
            }
            '_' => {
                before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
            }
            _ => c.is_alphanumeric() || ",./()+-=?!'".contains(c),
        };
        if is_plain { c.to_string() } else { format!("#{};", u32::from(c)) }
    });
    escaped.format("").to_string()
}
