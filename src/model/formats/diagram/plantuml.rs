//! PlantUML's state diagrams.

use super::Diagram;
use super::blocks::{Language, Mention};
use super::plantuml_text::{Shaft, after_colon, displayed, endpoint_or_bar, shaft};
use super::preprocessor::{self, Macros, Preprocessed};
use super::syntax::{
    after_keyword, identifier, is_divider, is_end_of, kind_of, quoted, skip_block, unknown,
};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::chart::{Kind, Node};
use crate::model::formats::lines::{Line, first_word};

/// The statements that only affect the drawing, and take one line.
const STYLING: [&str; 7] = ["hide", "show", "scale", "skin", "mainframe", "url", "page"];
/// Texts around the drawing. Each takes one line, or opens a block that `end WORD` closes.
const CAPTIONS: [&str; 5] = ["title", "header", "footer", "caption", "legend"];
const ALIGNMENTS: [&str; 5] = ["left", "right", "center", "top", "bottom"];

pub(in crate::model::formats) fn parse<'a>(
    source: &'a Source,
    budget: &'a Budget,
) -> Result<Diagram<'a>> {
    let Preprocessed { lines, macros, style_sheets } = preprocessor::run(source, budget)?;
    let mut reader = Reader {
        diagram: Diagram { style_sheets, ..Diagram::new(source, Language::PlantUml, budget) },
        lines: lines.into_iter(),
        macros,
        notes: hashbrown::HashSet::new(),
        has_paths: true,
    };
    let mut meter = budget.meter("reading");
    while let Some(line) = reader.lines.next() {
        meter.spend(1)?;
        reader.statement(line)?;
    }
    Ok(reader.diagram)
}

struct Reader<'a> {
    diagram: Diagram<'a>,
    lines: std::vec::IntoIter<Line<'a>>,
    macros: Macros<'a>,
    /// The identifiers of floating notes. An arrow to one is no transition.
    notes: hashbrown::HashSet<&'a str>,
    /// Whether `a.b` is the state `b` inside `a`.
    has_paths: bool,
}

impl<'a> Reader<'a> {
    fn statement(&mut self, line: Line<'a>) -> Result<()> {
        if line.text.starts_with("<style>") {
            let is_last = |text: &str| text.ends_with("</style>");
            let mut lines = std::iter::once(line).chain(&mut self.lines);
            return skip_block(line, &mut lines, "</style>", is_last);
        }
        match (line.text, self.diagram.just_declared.take()) {
            ("{", Some(id)) => return self.diagram.open(id, line),
            (text, _) if text == "}" || is_end_of(text, "state") => {
                return self.diagram.blocks.close(line);
            }
            (text, _) if is_divider(text, '-') || is_divider(text, '|') => {
                return self.diagram.divide(line);
            }
            _ => {}
        }
        let (first, rest) = endpoint_or_bar(line.text).ok_or_else(|| unknown(line))?;
        if let Some((shaft, rest)) = shaft(rest) {
            return self.transition(line, first, shaft, rest);
        }
        let word = first.to_ascii_lowercase();
        match word.as_str() {
            _ if first.ends_with([']', '=']) => Err(unknown(line)),
            // A description is drawn below the state's name, and does not replace it.
            _ if rest.starts_with(':') && !CAPTIONS.contains(&&*word) => {
                self.declare(line, first, "", &rest[1..]).map(drop)
            }
            "state" => self.declaration(line, rest),
            "note" => self.note(line, rest),
            "set" if matches!(after_keyword(rest, "separator"), Some("none" | ".")) => {
                self.has_paths = rest.ends_with('.');
                Ok(())
            }
            "skinparam" => self.skinparam(line),
            "left" | "top" if rest.ends_with(" direction") => Ok(()),
            "hide" if !rest.split_whitespace().any(is_ornament) => {
                let help = "remove this line, or the states and arrows that it hides";
                Err(line.error("hiding states is not supported", help))
            }
            word if STYLING.contains(&word) && !rest.contains("->") => Ok(()),
            word if ALIGNMENTS.contains(&word) => {
                let (word, rest) = first_word(rest);
                self.caption(line, word, rest)
            }
            word => self.caption(line, word, rest),
        }
    }

    fn transition(
        &mut self,
        line: Line<'a>,
        first: &'a str,
        shaft: Shaft,
        rest: &'a str,
    ) -> Result<()> {
        let (second, rest) = endpoint_or_bar(rest).ok_or_else(|| unknown(line))?;
        let written = rest.strip_prefix(':').or(rest.is_empty().then_some(""));
        let label = displayed(written.ok_or_else(|| unknown(line))?);
        for id in [first, second] {
            self.check_id(line, id)?;
        }
        self.macros.check(line, &label)?;
        if shaft.is_transparent && !shaft.is_hidden {
            let help = "give it a colour, or write `-[hidden]->` if it is not a transition";
            return Err(line.error("this arrow is drawn in no colour", help));
        }
        if self.notes.contains(first) || self.notes.contains(second) {
            return Ok(());
        }
        let written = if shaft.is_reversed { [second, first] } else { [first, second] };
        let [from, to] = written.map(|end| end.trim_matches('=').trim());
        if shaft.is_hidden {
            // It still decides which block its states are drawn in.
            [from, to]
                .iter()
                .for_each(|id| self.diagram.blocks.mention(id, Mention::Passing, line));
            return Ok(());
        }
        self.diagram.arrow(from, to, (!label.is_empty()).then_some(label), line);
        for (id, written) in [from, to].into_iter().zip(written) {
            if written.starts_with('=') {
                let bar = self.diagram.vertex(id, line);
                self.diagram.set_kind(bar, Kind::Fork, line)?;
            }
        }
        Ok(())
    }

    /// What follows `state`: `id`, `"name" as id` or `id as "name"`; styles; `: text` or `{`.
    fn declaration(&mut self, line: Line<'a>, text: &'a str) -> Result<()> {
        let names = || {
            let (first, rest) = quoted(text).or(identifier(text))?;
            let Some(alias) = after_keyword(rest, "as") else { return Some((first, "", rest)) };
            match quoted(alias) {
                Some((name, rest)) => Some((first, name, rest)),
                None => identifier(alias).map(|(id, rest)| (id, first, rest)),
            }
        };
        let (id, name, rest) = names().ok_or_else(|| unknown(line))?;
        let description = after_colon(rest);
        let styles = &rest[..rest.len() - description.map_or(0, |text| text.len() + 1)];
        let empty = styles.strip_suffix('}').filter(|it| it.trim_end().ends_with('{'));
        let styles = empty.unwrap_or(styles).trim_end();
        let begun = styles.strip_suffix("begin").filter(|it| it.is_empty() || it.ends_with(' '));
        let opened = styles.strip_suffix('{').or(begun).filter(|_| description.is_none());
        let styles = opened.unwrap_or(styles).trim_end();
        // A colour with a colon of its own could pass for a description, and hide the `{`.
        let hides_block = !styles.is_empty() && description.is_some_and(|it| it.ends_with('{'));
        let is_styles = styles.is_empty() || styles.starts_with(['<', '#', '$', '[']);
        if !is_styles || hides_block || styles.split("[[").next().is_some_and(|it| it.contains('{'))
        {
            return Err(unknown(line));
        }
        let state = self.declare(line, id, name, description.unwrap_or_default())?;
        let stereotypes = styles.split("<<").skip(1).filter_map(|text| text.split_once(">>"));
        for kind in stereotypes.filter_map(|(stereotype, _)| kind_of(stereotype)) {
            self.diagram.set_kind(state, kind, line)?;
        }
        match opened {
            Some(_) if empty.is_none() => self.diagram.open(id, line)?,
            None if description.is_none() => self.diagram.just_declared = Some(id),
            _ => {}
        }
        Ok(())
    }

    fn declare(&mut self, line: Line<'a>, id: &'a str, name: &str, text: &str) -> Result<Node> {
        let (name, description) = (displayed(name), displayed(text));
        self.check_id(line, id)?;
        self.macros.check(line, &name)?;
        self.macros.check(line, &description)?;
        let state = self.diagram.state(id, Mention::Declaration, line);
        // The last name that a state is given is the one drawn.
        if !name.is_empty() {
            let earlier = self.diagram.title(state).replace(name);
            self.diagram.differs_from_format_1 |= earlier.is_some();
        }
        self.diagram.describe(state, &description);
        Ok(state)
    }

    fn check_id(&self, line: Line, id: &str) -> Result<()> {
        if self.has_paths && id.contains('.') {
            let message = "a dot in an identifier makes a path, in some versions of PlantUML";
            return Err(line
                .error(message, "write the identifier with no dot, or add `set separator none`"));
        }
        self.macros.check(line, id)
    }

    fn note(&mut self, line: Line<'a>, rest: &'a str) -> Result<()> {
        let text = quoted(rest);
        let alias = after_keyword(text.map_or(rest, |(_, rest)| rest), "as").and_then(identifier);
        self.notes.extend(alias.map(|(id, _)| id));
        if text.is_some() || after_colon(rest).is_some() {
            return Ok(());
        }
        self.diagram.differs_from_format_1 |= rest.contains(':');
        if rest.ends_with('{') {
            skip_block(line, &mut self.lines, "}", |text| text == "}")
        } else {
            skip_block(line, &mut self.lines, "end note", |text| is_end_of(text, "note"))
        }
    }

    fn skinparam(&mut self, opening: Line<'a>) -> Result<()> {
        let mut depth = 0;
        let mut lines = std::iter::once(opening).chain(&mut self.lines);
        skip_block(opening, &mut lines, "}", |text| {
            depth += text.matches('{').count() as i64 - text.matches('}').count() as i64;
            depth <= 0
        })
    }

    fn caption(&mut self, line: Line<'a>, word: &str, rest: &str) -> Result<()> {
        if !CAPTIONS.contains(&word) {
            return Err(unknown(line));
        }
        let is_placement = |word| ALIGNMENTS.contains(&word);
        if rest.is_empty() || (word == "legend" && rest.split_whitespace().all(is_placement)) {
            let closer = format!("end {word}");
            skip_block(line, &mut self.lines, &closer, |text| is_end_of(text, word))?;
        }
        Ok(())
    }
}

/// Whether `hide WORD` leaves every state and arrow in the drawing.
fn is_ornament(word: &str) -> bool {
    const ORNAMENTS: [&str; 9] = [
        "empty",
        "circle",
        "stereotype",
        "member",
        "field",
        "attribute",
        "method",
        "footbox",
        "unlinked",
    ];
    ORNAMENTS.contains(&word.to_ascii_lowercase().trim_start_matches('@').trim_end_matches('s'))
}
