//! The pieces of syntax that Mermaid and PlantUML share.

use crate::base::error::{Error, Result};
use crate::model::formats::chart::Kind;
use crate::model::formats::labels::is_letter;
use crate::model::formats::lines::Line;

/// The identifier that `text` starts with, and the trimmed rest.
pub(super) fn identifier(text: &str) -> Option<(&str, &str)> {
    let is_inside = |c: char| is_letter(c) || c.is_ascii_digit() || c == '.';
    let (id, rest) = text.split_at(text.find(|c| !is_inside(c)).unwrap_or(text.len()));
    (!id.is_empty()).then_some((id, rest.trim_start()))
}

/// The same for an end of an arrow, which may be `[*]`, `[H]` or `a[H*]`.
pub(super) fn endpoint(text: &str) -> Option<(&str, &str)> {
    let name = identifier(text).map_or(0, |(id, _)| id.len());
    let mark = ["[H]", "[H*]", "[*]"].into_iter().find(|mark| text[name..].starts_with(mark));
    let length = name + mark.filter(|&mark| name == 0 || mark != "[*]").map_or(0, str::len);
    (length > 0).then(|| (&text[..length], text[length..].trim_start()))
}

/// The text inside the double quotes that `text` starts with, and the trimmed rest.
pub(super) fn quoted(text: &str) -> Option<(&str, &str)> {
    let (inner, rest) = text.strip_prefix('"')?.split_once('"')?;
    Some((inner, rest.trim_start()))
}

/// The trimmed rest of a text that starts with `keyword`, in any letter case.
pub(super) fn after_keyword<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let (word, rest) = identifier(text)?;
    word.eq_ignore_ascii_case(keyword).then_some(rest)
}

/// Skips the lines of a note or a like block, up to the one that closes it.
pub(super) fn skip_block<'a>(
    opening: Line,
    lines: &mut impl Iterator<Item = Line<'a>>,
    closer: &str,
    mut is_last: impl FnMut(&str) -> bool,
) -> Result<()> {
    lines.find(|line| is_last(line.text)).map(drop).ok_or_else(|| never_closed(opening, closer))
}

pub(super) fn never_closed(opening: Line, closer: &str) -> Error {
    opening.error("this block is never closed", format!("end it with `{closer}`"))
}

/// Whether `text` is `end WHAT` or `endWHAT`.
pub(super) fn is_end_of(text: &str, what: &str) -> bool {
    let parts = text.split_at_checked(3);
    parts.is_some_and(|(end, rest)| {
        end.eq_ignore_ascii_case("end") && rest.trim().eq_ignore_ascii_case(what)
    })
}

/// Whether `text` is two or more of `mark`, as between concurrent regions.
pub(super) fn is_divider(text: &str, mark: char) -> bool {
    text.len() > 1 && text.chars().all(|c| c == mark)
}

/// What a stereotype makes of a state. Any other only styles it.
pub(super) fn kind_of(stereotype: &str) -> Option<Kind> {
    Some(match stereotype.trim().to_ascii_lowercase().as_str() {
        "choice" => Kind::Choice,
        "fork" => Kind::Fork,
        "join" => Kind::Join,
        "history" => Kind::History,
        "history*" => Kind::DeepHistory,
        "entrypoint" | "inputpin" | "expansioninput" => Kind::Entry,
        "exitpoint" | "outputpin" | "expansionoutput" => Kind::Exit,
        "start" => Kind::Start,
        "end" => Kind::Final,
        _ => return None,
    })
}

/// The error for a line that no rule of the language takes.
pub(super) fn unknown(line: Line) -> Error {
    let help = "a transition is like `from --> to : label`; a state's identifier is letters, \
                digits and `_`";
    line.error("this is not a line of a state diagram", help)
}
