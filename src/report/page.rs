//! Lines and aligned tables, in which users' text stays text.

use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

pub(super) use self::Tone::*;
use crate::base::diagnostic::printable;
use crate::model::notion::Verdict;

/// How a piece of text stands out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Tone {
    #[default]
    Plain,
    Bold,
    Dim,
    Good,
    Bad,
    Unsure,
    /// Plain, and all of it the user's own, so that no part is taken for markup or advice.
    Verbatim,
    /// The same, but dim.
    DimVerbatim,
}

/// A piece of text in one tone.
#[derive(Clone, Debug, Default)]
pub(super) struct Text(pub String, pub Tone);

impl<T: Into<String>> From<T> for Text {
    fn from(text: T) -> Self {
        Text(text.into(), Plain)
    }
}

impl Text {
    pub fn verdict(verdict: Verdict) -> Self {
        Text(verdict.to_string(), [Good, Unsure, Bad][verdict as usize])
    }

    fn width(&self) -> usize {
        printable(&self.0).width()
    }

    fn render(&self, coloured: bool) -> String {
        let plain = anstyle::Style::new();
        let style = match if coloured { self.1 } else { Plain } {
            Plain | Verbatim => plain,
            Bold => plain.bold(),
            Dim | DimVerbatim => plain.dimmed(),
            Good => AnsiColor::Green.on_default(),
            Bad => AnsiColor::Red.on_default(),
            Unsure => AnsiColor::Yellow.on_default(),
        };
        format!("{style}{}{style:#}", printable(&self.0))
    }
}

#[derive(Clone, Debug)]
pub(super) enum Block {
    Line(Text),
    Gap,
    Table { indent: usize, rows: Vec<Vec<Text>> },
}

/// A report, ready to be shown with or without colours.
#[derive(Clone, Debug, Default)]
pub struct Page {
    pub(super) blocks: Vec<Block>,
}

impl Page {
    pub(super) fn line(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Line(text.into()));
    }

    /// One blank line, unless the page is empty or ends with one.
    pub(super) fn gap(&mut self) {
        if self.blocks.last().is_some_and(|block| !matches!(block, Block::Gap)) {
            self.blocks.push(Block::Gap);
        }
    }

    /// Rows with their cells aligned. A row's last cell may run on over the columns after it.
    pub(super) fn table(&mut self, indent: usize, rows: Vec<Vec<Text>>) {
        self.blocks.extend((!rows.is_empty()).then_some(Block::Table { indent, rows }));
    }

    pub(super) fn trimmed(mut self) -> Page {
        self.blocks.pop_if(|block| matches!(block, Block::Gap));
        self
    }

    /// Adds another page below this one.
    pub fn append(&mut self, other: Page) {
        self.gap();
        self.blocks.extend(other.blocks);
    }

    /// The text, with ANSI colours if `coloured`.
    pub fn render(&self, coloured: bool) -> String {
        let render = |block: &Block| match block {
            Block::Line(text) => text.render(coloured) + "\n",
            Block::Gap => "\n".to_owned(),
            Block::Table { indent, rows } => aligned(*indent, rows, coloured),
        };
        self.blocks.iter().map(render).collect()
    }
}

fn aligned(indent: usize, rows: &[Vec<Text>], coloured: bool) -> String {
    const GUTTER: usize = 3;
    const WIDEST: usize = 60;
    let mut widths = Vec::new();
    for (column, cell) in
        rows.iter().flat_map(|row| row[..row.len().saturating_sub(1)].iter().enumerate())
    {
        widths.resize(widths.len().max(column + 1), 0);
        widths[column] = cell.width().min(WIDEST).max(widths[column]);
    }
    let mut out = String::new();
    for row in rows {
        let filled = row.iter().rposition(|cell| !cell.0.is_empty()).map_or(0, |last| last + 1);
        let mut padding = indent;
        for (column, cell) in row[..filled].iter().enumerate() {
            out += &(" ".repeat(padding) + &cell.render(coloured));
            let widest = widths.get(column).filter(|&&widest| widest > 0);
            padding = widest.map_or(0, |widest| widest.saturating_sub(cell.width()) + GUTTER);
        }
        out.push('\n');
    }
    out
}

impl std::fmt::Display for Page {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.render(false))
    }
}
