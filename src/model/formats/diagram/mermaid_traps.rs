//! Identifiers and lines that Mermaid reads otherwise than people do.

use super::Diagram;
use super::syntax::{endpoint, identifier, unknown};
use crate::base::error::{Error, Result};
use crate::model::formats::chart::Kind;
use crate::model::formats::labels::is_letter;
use crate::model::formats::lines::{Line, first_word};

/// An [`endpoint`] with any `:::class` after it. Mermaid's identifiers can hold punctuation.
pub(super) fn styled_endpoint(text: &str) -> Option<(&str, &str)> {
    let (mut id, mut rest) = endpoint(text)?;
    if !id.ends_with(']') {
        let is_inside = |c: char| is_letter(c) || c.is_ascii_digit() || ".&?!/()'+,@$".contains(c);
        rest = text.trim_start_matches(is_inside);
        (id, rest) = (&text[..text.len() - rest.len()], rest.trim_start());
    }
    match rest.strip_prefix(":::") {
        Some(class) => Some((id, identifier(class.trim_start())?.1)),
        None => Some((id, rest)),
    }
}

/// The same, unless Mermaid would draw another state than the one that seems meant.
pub(super) fn checked_endpoint<'a>(line: Line<'a>, text: &'a str) -> Result<(&'a str, &'a str)> {
    let (id, rest) = styled_endpoint(text).ok_or_else(|| unknown(line))?;
    if id != "[*]" && text[id.len()..].starts_with(';') {
        return Err(joined_semicolon(line.with(&text[id.len()..=id.len()])));
    }
    if matches!(id, "root_start" | "root_end") {
        return Err(own_name(line, id));
    }
    Ok((id, rest))
}

pub(super) fn joined_semicolon(semicolon: Line) -> Error {
    let help = "remove it, and put each statement on a line of its own";
    semicolon.error("Mermaid takes this `;` for part of a state's identifier", help)
}

/// Mermaid calls the `[*]` inside `a` by the names `a_start` and `a_end`.
pub(super) fn check_own_names(diagram: &Diagram) -> Result<()> {
    let chart = &diagram.chart;
    for vertex in &chart.vertices {
        let (owner, kind) = match vertex.id.and_then(|id| id.rsplit_once('_')) {
            Some((owner, "start")) => (owner, Kind::Start),
            Some((owner, "end")) => (owner, Kind::Final),
            _ => continue,
        };
        let inner = diagram.numbers.get(owner).map(|&owner| &chart.vertices[owner].inner[..]);
        if matches!(inner, Some(&[only]) if chart.marked(only, kind).is_some()) {
            return Err(own_name(vertex.line, vertex.id.unwrap_or_default()));
        }
    }
    Ok(())
}

fn own_name<'a>(line: Line<'a>, id: &'a str) -> Error {
    let help = "write `[*]`, or give the state another identifier";
    line.with(id).error(format!("`{id}` is Mermaid's own name for `[*]`"), help)
}

/// Refuses a line of which Mermaid, without a word, draws less than is written.
pub(super) fn check_not_dropped(previous: Line, line: Line) -> Result<()> {
    let text = line.text.to_ascii_lowercase();
    let names_a_way = |text: &str| ["tb", "bt", "lr", "rl"].iter().any(|way| text.starts_with(way));
    let mut later = text.split("direction").skip(1);
    let is_within = first_word(&text).0 != "direction"
        && later.any(|it| it.starts_with(char::is_whitespace) && names_a_way(it.trim_start()));
    if is_within || names_a_way(&text) && previous.text.to_ascii_lowercase().ends_with("direction")
    {
        let message = "Mermaid drops a line in which `direction` comes before TB, BT, LR or RL";
        return Err(if is_within { line } else { previous }.error(message, "write `directio#110;`"));
    }
    if text.contains("%%{") {
        let help = "give a directive its own line, and write `#37;` for a per cent sign";
        return Err(line.error("Mermaid takes `%%{` for a directive, even in a text", help));
    }
    Ok(())
}
