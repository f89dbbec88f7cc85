//! Finds the Mermaid state diagram that is meant among a Markdown file's fenced blocks.

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag, TagEnd};

use super::Diagram;
use super::mermaid::{self, HEADER_HELP};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::fragment;
use crate::model::formats::lines::{Line, lines_in};

pub(in crate::model::formats) fn parse<'a>(
    source: &'a Source,
    budget: &'a Budget,
) -> Result<Diagram<'a>> {
    let (mut found, mut bodies) = (Vec::new(), Vec::new());
    let (headings, blocks) = mermaid_blocks(source, budget)?;
    for (heading, block) in blocks {
        let mut lines = block.into_iter();
        if let Some(header) =
            mermaid::header(&mut lines)?.filter(|&it| mermaid::is_state_diagram(it))
        {
            found.push((header, headings[heading].as_str()));
            bodies.push(lines);
        }
    }
    if found.is_empty() {
        let message = format!("{} has no state diagram in a `mermaid` block", source.name());
        return Err(Diagnostic::new(message).with_help(HEADER_HELP).into());
    }
    let chosen = fragment::choose(source, &found)?;
    let (header, lines) = (found[chosen].0, bodies.swap_remove(chosen));
    mermaid::body(source, header, lines, budget)
}

/// The position of the heading above a block, and its lines without the marks of any list or
/// quotation around it.
type Block<'a> = (usize, Vec<Line<'a>>);

/// The headings, after an empty one, and the blocks.
fn mermaid_blocks<'a>(
    source: &'a Source,
    budget: &Budget,
) -> Result<(Vec<String>, Vec<Block<'a>>)> {
    let (mut headings, mut heading) = (vec![String::new()], None);
    let text = source.text();
    let (mut blocks, mut open) = (Vec::new(), None);
    let (mut counted_to, mut line) = (0, 1);
    let mut meter = budget.meter("reading");
    for (event, range) in Parser::new(text).into_offset_iter() {
        meter.spend(1)?;
        match (event, &mut open) {
            (Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))), _) => {
                let language = info.split(|c: char| !c.is_alphanumeric()).find(|w| !w.is_empty());
                open = language.filter(|name| name.eq_ignore_ascii_case("mermaid")).map(|_| vec![]);
            }
            (Event::Text(_), Some(lines)) => {
                line += text[counted_to..range.start].matches('\n').count() as u32;
                counted_to = range.start;
                lines.extend(lines_in(source, &text[range], line));
            }
            (Event::End(TagEnd::CodeBlock), _) => {
                blocks.extend(open.take().map(|lines| (headings.len() - 1, lines)))
            }
            (Event::Start(Tag::Heading { .. }), _) => heading = Some(String::new()),
            (Event::Text(words) | Event::Code(words), None) => {
                heading.iter_mut().for_each(|it| it.push_str(&words))
            }
            (Event::End(TagEnd::Heading(_)), _) => headings.extend(heading.take()),
            _ => {}
        }
    }
    Ok((headings, blocks))
}
