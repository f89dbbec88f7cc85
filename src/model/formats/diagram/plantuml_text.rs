//! The parts of a line of PlantUML: arrows, and texts with their styles.

use super::syntax::{endpoint, identifier};
use crate::model::formats::labels::{decode_entities, entity};

const STYLE_TAGS: [&str; 9] = ["b", "i", "u", "w", "color", "back", "size", "font", "plain"];

/// An arrow such as `->`, `-left->` or `<-[#red]-`.
pub(super) struct Shaft {
    pub is_reversed: bool,
    pub is_hidden: bool,
    pub is_transparent: bool,
}

/// An [`endpoint`], or a bar such as `===b===`.
pub(super) fn endpoint_or_bar(text: &str) -> Option<(&str, &str)> {
    let Some(bar) = text.strip_prefix("==") else { return endpoint(text) };
    let rest =
        identifier(bar.trim_start_matches('='))?.1.strip_prefix("==")?.trim_start_matches('=');
    Some((&text[..text.len() - rest.len()], rest.trim_start()))
}

/// The text after the first colon that is no part of a link, a stereotype or a colour.
pub(super) fn after_colon(mut text: &str) -> Option<&str> {
    const COLOURED: [&str; 5] = ["line", "text", "back", "header", "shadowing"];
    loop {
        let (_, mark) = text.split_at(text.find([':', '[', '<', '#', ';'])?);
        let (first, rest) = mark.split_at(1);
        text = match first {
            ":" => return Some(rest),
            "[" => rest.split_once(']')?.1,
            "<" => rest.split_once('>')?.1,
            _ => {
                let after = rest.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == '.');
                let is_key = COLOURED.iter().any(|key| rest.starts_with(key));
                after.strip_prefix(':').filter(|_| is_key).unwrap_or(after)
            }
        };
    }
}

/// The arrow that `text` starts with, and the trimmed rest.
pub(super) fn shaft(text: &str) -> Option<(Shaft, &str)> {
    const DIRECTIONS: [&str; 11] =
        ["left", "right", "down", "up", "le", "ri", "do", "l", "r", "d", "u"];
    let is_reversed = text.starts_with('<');
    let mut rest = &text[usize::from(is_reversed)..];
    let (mut is_hidden, mut is_transparent, mut has_dash) = (false, false, false);
    loop {
        let word = &rest[..rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len())];
        // In `a <-- up`, the word is a state and not a direction.
        let is_direction = DIRECTIONS.iter().any(|known| word.eq_ignore_ascii_case(known))
            && rest[word.len()..].starts_with(['-', '[', '>']);
        if let Some(after) = rest.strip_prefix('-') {
            (rest, has_dash) = (after, true);
        } else if has_dash && is_direction {
            rest = &rest[word.len()..];
        } else if has_dash && rest.starts_with('[') && !rest.starts_with("[*]") {
            let (style, after) = rest.split_once(']')?;
            is_hidden |= style.contains("hidden");
            is_transparent |= style.contains("#transparent");
            rest = after;
        } else {
            break;
        }
    }
    let rest = if is_reversed { rest } else { rest.strip_prefix('>')? };
    has_dash.then_some((Shaft { is_reversed, is_hidden, is_transparent }, rest.trim_start()))
}

/// A text without its colours and fonts, and with its escapes resolved.
pub(super) fn displayed(written: &str) -> String {
    let mut pieces = written.split('<');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let replaced = piece.split_once('>').and_then(|(tag, rest)| {
            let name = tag.trim_start_matches('/').split([':', ' ']).next()?.to_ascii_lowercase();
            let shown = match tag.strip_prefix("U+") {
                Some(code) => entity(&format!("#x{code}"))?,
                None => STYLE_TAGS.contains(&&*name).then(String::new)?,
            };
            Some(shown + rest)
        });
        text += &replaced.unwrap_or_else(|| format!("<{piece}"));
    }
    let lines: Vec<String> = text.split("\\\\").map(|part| part.replace("\\n", "\n")).collect();
    let numeric = |name: &str| name.starts_with('#').then(|| entity(name))?;
    decode_entities(lines.join("\\").trim(), '&', numeric)
}
