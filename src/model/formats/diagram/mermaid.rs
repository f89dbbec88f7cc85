//! Mermaid's `stateDiagram`.

use super::Diagram;
use super::blocks::{Language, Mention};
use super::mermaid_text::{
    EMPTY, description, differs_from_format_1, displayed, split_text, uncommented,
};
use super::mermaid_traps::{
    check_not_dropped, check_own_names, checked_endpoint, joined_semicolon, styled_endpoint,
};
use super::syntax::{
    after_keyword, identifier, is_divider, is_end_of, kind_of, never_closed, quoted, skip_block,
    unknown,
};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::chart::Node;
use crate::model::formats::lines::{Line, first_word, lines};

pub(super) const HEADER_HELP: &str = "a Mermaid state diagram starts with `stateDiagram-v2`";

/// The statements that only affect the drawing, and take one line.
const STYLING: [&str; 7] = ["direction", "classdef", "class", "style", "click", "scale", "hide"];

pub(in crate::model::formats) fn parse<'a>(
    source: &'a Source,
    budget: &'a Budget,
) -> Result<Diagram<'a>> {
    let mut lines = lines(source);
    match header(&mut lines)? {
        Some(header) if is_state_diagram(header) => body(source, header, lines, budget),
        Some(other) => Err(other.error("this is not a state diagram", HEADER_HELP)),
        None => {
            let message = format!("{} has no diagram", source.name());
            Err(Diagnostic::new(message).with_help(HEADER_HELP).into())
        }
    }
}

/// The line that names the kind of diagram, after any front matter and comments.
pub(super) fn header<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Option<Line<'a>>> {
    while let Some(line) = next_statement(lines)? {
        if line.text != "---" {
            return Ok(Some(line));
        }
        skip_block(line, lines, "---", |text| text == "---")?;
    }
    Ok(None)
}

pub(super) fn is_state_diagram(header: Line) -> bool {
    let kind = first_word(header.text).0.trim_end_matches(';').to_ascii_lowercase();
    matches!(kind.as_str(), "statediagram" | "statediagram-v2")
}

pub(super) fn body<'a>(
    source: &'a Source,
    header: Line<'a>,
    mut lines: impl Iterator<Item = Line<'a>>,
    budget: &'a Budget,
) -> Result<Diagram<'a>> {
    let mut diagram = Diagram::new(source, Language::Mermaid, budget);
    let mut meter = budget.meter("reading");
    let mut rest = Some(header.with(first_word(header.text).1));
    let mut previous = header;
    loop {
        while let Some(part) = rest.filter(|part| !part.text.is_empty() && !is_comment(part.text)) {
            meter.spend(1)?;
            rest = statement(&mut diagram, part, &mut lines)?;
        }
        let Some(line) = next_statement(&mut lines)? else {
            return check_own_names(&diagram).map(|()| diagram);
        };
        check_not_dropped(std::mem::replace(&mut previous, line), line)?;
        rest = Some(line);
    }
}

fn is_comment(text: &str) -> bool {
    text.starts_with("%%") || text.starts_with('#')
}

/// The next line that is not a comment or a `%%{ directive }%%`.
fn next_statement<'a>(lines: &mut impl Iterator<Item = Line<'a>>) -> Result<Option<Line<'a>>> {
    while let Some(line) = lines.next() {
        if let Some(directive) = line.text.strip_prefix("%%{") {
            let mut lines = std::iter::once(line.with(directive)).chain(&mut *lines);
            let rest = after_block(line, &mut lines, "}%%", |it| Some(it.split_once("}%%")?.1))?;
            if !rest.text.is_empty() {
                return Err(rest.error("there is more after a directive", "give it its own line"));
            }
        } else if !is_comment(line.text) {
            return Ok(Some(line));
        }
    }
    Ok(None)
}

/// Skips a block, and gives what follows its closer on the same line.
fn after_block<'a>(
    opening: Line,
    lines: &mut impl Iterator<Item = Line<'a>>,
    closer: &str,
    after_closer: impl Fn(&'a str) -> Option<&'a str>,
) -> Result<Line<'a>> {
    let rest = lines.find_map(|line| Some(line.with(after_closer(line.text)?)));
    rest.ok_or_else(|| never_closed(opening, closer))
}

/// Reads one statement, and gives the rest of its line if another can stand there.
fn statement<'a>(
    diagram: &mut Diagram<'a>,
    line: Line<'a>,
    lines: &mut impl Iterator<Item = Line<'a>>,
) -> Result<Option<Line<'a>>> {
    let declared = diagram.just_declared.take();
    match (line.text.split_at_checked(1), declared) {
        (Some(("{", rest)), Some(id)) => {
            return diagram.open(id, line).map(|()| Some(line.with(rest)));
        }
        (Some(("}", rest)), _) => {
            diagram.blocks.close(line)?;
            return Ok(Some(line.with(rest)).filter(|rest| rest.text != ";"));
        }
        (Some(("%", rest)), _) if rest.starts_with(char::is_whitespace) => {
            let rest = remainder(diagram, line.with(rest))?;
            if rest.is_some() {
                let text = "one `%` starts no comment, so the line counts, as it does in Mermaid";
                diagram.chart.remark(line, text.to_owned());
            }
            return Ok(rest);
        }
        _ if is_divider(uncommented(line.text), '-') => return diagram.divide(line).map(|()| None),
        _ => {}
    }
    let (first, rest) = styled_endpoint(line.text).ok_or_else(|| unknown(line))?;
    let closer = |rest: &'a str| rest.starts_with('}').then(|| line.with(rest));
    let text_in = |rest: &'a str| match rest.strip_prefix(':') {
        Some(text) => description(line.with(text)),
        None if matches!(uncommented(rest), "" | ";") || closer(rest).is_some() => Ok(""),
        None => Err(unknown(line)),
    };
    if let Some(rest) = rest.strip_prefix("-->") {
        let (second, rest) = checked_endpoint(line, rest.trim_start())?;
        checked_endpoint(line, line.text)?;
        let written = text_in(rest)?;
        diagram.differs_from_format_1 |= differs_from_format_1(written);
        diagram.arrow(first, second, displayed(written), line);
        return Ok(closer(rest));
    }
    let is_bare = rest.is_empty() || rest.starts_with([':', ';', '}']) || rest.starts_with("%%");
    match first.to_ascii_lowercase().as_str() {
        "acctitle" | "accdescr" if rest == ":" => return Err(takes_next(line)),
        "acctitle" | "accdescr" if is_bare => {}
        "accdescr" if rest.starts_with('{') => {
            let mut lines = std::iter::once(line).chain(lines);
            let rest = after_block(line, &mut lines, "}", |it| Some(it.split_once('}')?.1))?;
            return remainder(diagram, rest);
        }
        _ if first.ends_with(']') => return Err(unknown(line)),
        _ if is_bare => {
            let state = diagram.state(first, Mention::Declaration, line);
            name_or_describe(diagram, state, text_in(rest)?);
            return Ok(closer(rest));
        }
        "state" => return declaration(diagram, line, rest),
        "note" if rest.starts_with('"') => {}
        "note" => {
            let rest = note(diagram, line, rest, lines)?;
            return remainder(diagram, rest);
        }
        "style" | "classdef" if first_word(rest).1.is_empty() => return Err(takes_next(line)),
        word if STYLING.contains(&word) && !uncommented(rest).contains("->") => {}
        _ => return Err(unknown(line)),
    }
    Ok(None)
}

/// Skips a note beside a state, and gives the rest of the line that it ends on.
fn note<'a>(
    diagram: &mut Diagram<'a>,
    line: Line<'a>,
    text: &'a str,
    lines: &mut impl Iterator<Item = Line<'a>>,
) -> Result<Line<'a>> {
    let side = after_keyword(text, "left").or(after_keyword(text, "right"));
    if let Some((id, _)) = side.and_then(|rest| identifier(after_keyword(rest, "of")?)) {
        diagram.blocks.mention(id, Mention::Passing, line);
    }
    if let Some((_, text)) = text.split_once(':').filter(|(place, _)| !place.contains("%%")) {
        return Ok(line.with(split_text(text).1));
    }
    let after_closer = |text: &'a str| {
        let (words, rest) = text.split_at_checked("end note".len())?;
        let goes_on = rest.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_');
        (words.eq_ignore_ascii_case("end note") && !goes_on).then_some(rest)
    };
    let mut lines = lines.inspect(|line| {
        // Certificate format 1 ended a note at `endnote` too.
        diagram.differs_from_format_1 |=
            is_end_of(uncommented(line.text), "note") != after_closer(line.text).is_some();
    });
    after_block(line, &mut lines, "end note", after_closer)
}

/// What Mermaid reads as a statement after a note or a like text. Mere words would only be states
/// that no arrow joins.
fn remainder<'a>(diagram: &mut Diagram<'a>, rest: Line<'a>) -> Result<Option<Line<'a>>> {
    let is_syntax = |word: &str| {
        ["-->", ":", "{", "\"", "<<"].iter().any(|mark| word.contains(mark))
            || word.eq_ignore_ascii_case("note")
    };
    if !rest.text.split_whitespace().any(is_syntax) {
        return Ok(None);
    }
    diagram.differs_from_format_1 = true;
    match rest.text.strip_prefix(';') {
        Some(after) if after.starts_with(char::is_whitespace) => Ok(Some(rest.with(after))),
        Some(_) => Err(joined_semicolon(rest.with(&rest.text[..1]))),
        None => Ok(Some(rest)),
    }
}

fn takes_next(line: Line) -> Error {
    line.error("Mermaid takes the next line for the rest of this one", "finish it, or remove it")
}

/// A state's first text is its name, and the later ones are drawn below that.
fn name_or_describe(diagram: &mut Diagram, state: Node, written: &str) {
    diagram.differs_from_format_1 |= written == EMPTY || differs_from_format_1(written);
    match (diagram.title(state), displayed(written)) {
        (title @ None, text) => *title = text,
        (Some(_), text) => diagram.describe(state, &text.unwrap_or_default()),
    }
}

/// What follows `state`: `id` or `"name" as id`, and then `: text`, `<<kind>>` or `{`.
fn declaration<'a>(
    diagram: &mut Diagram<'a>,
    line: Line<'a>,
    text: &'a str,
) -> Result<Option<Line<'a>>> {
    let (name, text) = match quoted(text) {
        Some((name, rest)) => (name, after_keyword(rest, "as").ok_or_else(|| unknown(line))?),
        None => ("", text),
    };
    let (id, rest) = checked_endpoint(line, uncommented(text))?;
    let between = |open, close| rest.strip_prefix(open)?.strip_suffix(close);
    let stereotype = between("<<", ">>").or(between("[[", "]]"));
    let (description, block) = (rest.strip_prefix(':'), rest.strip_prefix('{'));
    // Mermaid takes `"name" as id` before a stereotype, and `id:::class`, for one identifier.
    let is_known = if name.is_empty() { stereotype.is_some() } else { description.is_some() };
    let opens = block.is_some() && !text[id.len()..].trim_start().starts_with(':');
    if !(rest.is_empty() || is_known || opens) || id.ends_with(']') {
        return Err(unknown(line));
    }
    let (state, kind) = (diagram.vertex(id, line), stereotype.and_then(kind_of));
    name_or_describe(diagram, state, name);
    name_or_describe(diagram, state, description.unwrap_or_default());
    kind.map_or(Ok(()), |kind| diagram.set_kind(state, kind, line))?;
    if name.is_empty() && kind.is_none() && !opens {
        diagram.blocks.claim(id, line);
    } else {
        diagram.blocks.mention(id, Mention::Declaration, line);
    }
    diagram.just_declared = rest.is_empty().then_some(id);
    let Some((_, inside)) = text.split_once('{').filter(|_| opens) else { return Ok(None) };
    diagram.open(id, line).map(|()| Some(line.with(inside)))
}
