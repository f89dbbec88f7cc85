//! What PlantUML removes before it reads a diagram: comments, directives and the `@startuml` frame.
//!
//! Nothing is included, fetched or expanded. A directive is skipped only where that cannot change
//! the states or the arrows, or where it includes a [style sheet](super::style_sheet).

use hashbrown::HashSet;

use super::style_sheet::{self, StyleSheet};
use super::syntax::identifier;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::fragment;
use crate::model::formats::labels::is_letter;
use crate::model::formats::lines::{Line, first_word, lines};

/// The names that directives have defined.
#[derive(Default)]
pub(super) struct Macros<'a>(HashSet<&'a str>);

impl Macros<'_> {
    /// Refuses a name or a label that PlantUML would rewrite.
    pub fn check(&self, line: Line, text: &str) -> Result<()> {
        let mut words = text.split(|c: char| !is_letter(c) && !c.is_ascii_digit());
        words.find(|word| self.0.contains(word)).map_or(Ok(()), |word| {
            let message = format!("`{word}` is a macro, and macros are not expanded");
            Err(line.error(message, "write its value here, or run `plantuml -preproc` first"))
        })
    }
}

#[derive(Default)]
pub(super) struct Preprocessed<'a> {
    /// The lines of the diagram itself.
    pub lines: Vec<Line<'a>>,
    pub macros: Macros<'a>,
    pub style_sheets: Vec<StyleSheet>,
}

pub(super) fn run<'a>(source: &'a Source, budget: &Budget) -> Result<Preprocessed<'a>> {
    let mut kept = Preprocessed::default();
    for line in chosen_lines(source, budget)? {
        if line.text.ends_with('\\') && !line.text.ends_with("\\\\") {
            return Err(line.error("continued lines are not supported", "join the two lines"));
        } else if let Some(text) = line.text.strip_prefix('!') {
            directive(line, text.trim_start(), &mut kept)?;
        } else {
            kept.lines.push(line);
        }
    }
    Ok(kept)
}

/// The lines inside the frame of the diagram that is meant. PlantUML ignores what is outside.
fn chosen_lines<'a>(source: &'a Source, budget: &Budget) -> Result<Vec<Line<'a>>> {
    let is_framed = lines(source).any(|line| line.text.starts_with("@start"));
    let (mut openings, mut bodies) = (Vec::new(), Vec::from_iter((!is_framed).then(Vec::new)));
    let mut is_open = !is_framed;
    let mut meter = budget.meter("reading");
    let mut lines = lines(source);
    while let Some(line) = lines.next() {
        meter.spend(1)?;
        let line = without_comments(line, &mut lines)?;
        if line.text.starts_with("@start") {
            if std::mem::replace(&mut is_open, true) {
                break;
            }
            openings.push((line, first_word(line.text).1));
            bodies.push(Vec::new());
        } else if line.text.starts_with("@end") {
            is_open = false;
        } else if let Some(body) = bodies.last_mut().filter(|_| is_open && !line.text.is_empty()) {
            body.push(line);
        }
    }
    if let Some((line, _)) = openings.last().filter(|_| is_open) {
        return Err(line.error("this diagram is never closed", "end it with `@enduml`"));
    }
    Ok(bodies.into_iter().nth(fragment::choose(source, &openings)?).unwrap_or_default())
}

/// `'` comments out a line; `/' ... '/` is a comment where it starts a line or ends one.
fn without_comments<'a>(
    mut line: Line<'a>,
    lines: &mut impl Iterator<Item = Line<'a>>,
) -> Result<Line<'a>> {
    while let Some(comment) = line.text.strip_prefix("/'") {
        let mut rest = std::iter::once(line.with(comment)).chain(&mut *lines);
        let after = rest.find_map(|later| Some(later.with(later.text.split_once("'/")?.1)));
        line =
            after.ok_or_else(|| line.error("this comment is never closed", "end it with `'/`"))?;
    }
    if line.text.starts_with('\'') {
        return Ok(line.with(&line.text[..0]));
    }
    let commented = line.text.strip_suffix("'/").and_then(|text| text.rsplit_once("/'"));
    Ok(commented.map_or(line, |(before, _)| line.with(before)))
}

fn directive<'a>(line: Line<'a>, text: &'a str, kept: &mut Preprocessed<'a>) -> Result<()> {
    let (word, rest) = first_word(text);
    let defined = match word {
        "theme" if rest.contains(" from ") => return include(line, "", kept),
        "pragma" | "theme" | "option" => return Ok(()),
        "include" | "includeurl" | "include_once" | "include_many" => {
            return include(line, rest, kept);
        }
        "define" => identifier(rest),
        _ => identifier(text.trim_start_matches('$'))
            .filter(|(_, rest)| rest.starts_with('=') || rest.starts_with("?=")),
    };
    let (name, _) = defined.ok_or_else(|| {
        line.error(format!("`!{word}` is not supported"), "run `plantuml -preproc` first")
    })?;
    kept.macros.0.insert(name);
    Ok(())
}

fn include(line: Line, path: &str, kept: &mut Preprocessed) -> Result<()> {
    let path = path.trim_matches('"').to_owned();
    if !style_sheet::is_named_as_one(&path) {
        let help = "paste its states and arrows here; if it has only styles, remove the line";
        return Err(line.error("included files are not read, and this one may add arrows", help));
    }
    kept.style_sheets.push(StyleSheet { path, line: line.number as usize });
    Ok(())
}
