//! The lines and tables of a text report, as HTML.

use std::borrow::Cow;
use std::sync::LazyLock;

use maud::{Markup, html};
use regex_lite::Regex;

use crate::base::diagnostic::printable;
use crate::report::page::{
    Bad, Block, Bold, Dim, DimVerbatim, Good, Page, Plain, Text, Tone, Unsure, Verbatim,
};

/// What a text report says of options that its reader could give. A page's reader runs nothing.
static ADVICE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(concat!(
        r", which --(html and --)?json lists?$| See --rename, .*$|^--all=N .*$",
        r"| \(--(bound|engine|explain-fully|initial|max-(length|memory|states)|timeout)\)",
    ))
    .ok()
});

pub(super) fn class(tone: Tone) -> &'static str {
    match tone {
        Plain | Verbatim => "plain",
        Bold => "bold",
        Dim | DimVerbatim => "dim",
        Good => "good",
        Bad => "bad",
        Unsure => "unsure",
    }
}

/// A sentence without its advice, and with what stands between backquotes as code.
pub(super) fn sentence(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    let parts = text.splitn(if is_paired { usize::MAX } else { 1 }, '`');
    let prose = |part| ADVICE.as_ref().map_or(Cow::from(part), |it| it.replace_all(part, ""));
    html! {
        @for (position, part) in parts.enumerate() {
            @if position % 2 == 1 { code { (printable(part)) } } @else { (printable(&prose(part))) }
        }
    }
}

fn shown(text: &str, tone: Tone) -> Markup {
    if matches!(tone, Verbatim | DimVerbatim) {
        html! { (printable(text)) }
    } else {
        sentence(text)
    }
}

/// The first line of a page, and the rest.
pub(super) fn titled(mut page: Page) -> (String, Page) {
    match page.blocks.first().cloned() {
        Some(Block::Line(Text(title, _))) => (title, Page { blocks: page.blocks.split_off(1) }),
        _ => (String::new(), page),
    }
}

pub(super) fn page(page: &Page) -> Markup {
    html! {
        @for block in &page.blocks {
            @match block {
                Block::Line(Text(text, tone)) => p.line.(class(*tone)) { (shown(text, *tone)) },
                Block::Gap => {},
                Block::Table { rows, .. } => (table(rows)),
            }
        }
    }
}

fn table(rows: &[Vec<Text>]) -> Markup {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    let is_header =
        |row: &[Text]| row.iter().all(|Text(text, tone)| *tone == Bold || text.is_empty());
    let titles = rows.first().filter(|row| is_header(row));
    // A remark that runs over several columns belongs to none.
    let title = |column: usize, span: Option<usize>| {
        let Text(title, _) = titles.filter(|_| column > 1 && span.is_none())?.get(column - 1)?;
        (!title.is_empty()).then(|| printable(title))
    };
    html! {
        .scroll tabindex="0" { table.text.titled[titles.is_some()] {
            @for row in rows {
                tr.titles[titles.is_some_and(|it| std::ptr::eq(it, row))] {
                    @for (column, Text(text, tone)) in (1..).zip(row) {
                        @let span = (column == row.len() && column < width).then(|| width - column + 1);
                        @if is_header(row) && !text.is_empty() {
                            th scope="col" colspan=[span] { (printable(text)) }
                        } @else {
                            td.(class(*tone)) colspan=[span] data-column=[title(column, span)] { (shown(text, *tone)) }
                        }
                    }
                }
            }
        } }
    }
}
