//! Reads and writes transition systems in other tools' formats.
//!
//! In every format `tau` is silent, and termination is a self-loop labelled `END`.
//! Whatever is written reads back with the same labels. What could mean two things is refused.

mod aut;
mod chart;
mod diagram;
mod dot;
mod fragment;
mod fsm;
mod labels;
mod lines;
mod names;
mod numbered;
mod sketch;
mod start;

use std::fs::File;
use std::path::Path;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use aut::write_aut;
pub use diagram::style_sheet::StyleSheet;
pub use diagram::write_mermaid;
pub use dot::write_dot;
pub use fragment::file_of;
pub(crate) use fragment::source_of;
pub use labels::tighten_slashes;
pub use names::StateNames;
pub(crate) use sketch::START;

use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::source::{Source, plain_spaces};
use crate::model::lts::Lts;

/// A kind of input file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Format {
    /// A dialogue-game protocol.
    Protocol,
    /// One agent's strategy.
    Strategy,
    /// Aldebaran, as CADP and mCRL2 write it.
    Aut,
    /// Graphviz DOT.
    Dot,
    /// mCRL2's finite state machines.
    Fsm,
    /// A Mermaid state diagram.
    Mermaid,
    /// Markdown with one Mermaid state diagram in a fenced block.
    Markdown,
    /// A PlantUML state diagram.
    PlantUml,
}

const EXTENSIONS: &[(&str, Format)] = &[
    ("dgp", Format::Protocol),
    ("dgs", Format::Strategy),
    ("aut", Format::Aut),
    ("dot", Format::Dot),
    ("gv", Format::Dot),
    ("fsm", Format::Fsm),
    ("mmd", Format::Mermaid),
    ("mermaid", Format::Mermaid),
    ("md", Format::Markdown),
    ("puml", Format::PlantUml),
    ("plantuml", Format::PlantUml),
    ("pu", Format::PlantUml),
    ("iuml", Format::PlantUml),
];

impl Format {
    fn by_extension(path: &Path) -> Option<Format> {
        let extension = path.extension()?;
        EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|it| it.1)
    }

    /// The format that a path's extension names, in any letter case.
    pub fn of(path: &Path) -> Result<Format> {
        Format::by_extension(&file_of(path)).ok_or_else(|| {
            let known = EXTENSIONS.iter().map(|(known, _)| format!(".{known}")).join(", ");
            Diagnostic::new(format!("cannot tell the format of {} from its name", path.display()))
                .with_help(format!("the known extensions are {known}"))
                .into()
        })
    }

    /// Whether [`read`] and [`parse`] take this format.
    pub fn is_automaton(self) -> bool {
        !matches!(self, Format::Protocol | Format::Strategy)
    }
}

/// Choices that a file leaves to its reader.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The state to start in (`--initial`), whatever the file says. It must be in the file.
    pub initial: Option<String>,
}

/// A transition system with what its file says about it.
#[derive(Clone, Debug)]
pub struct Automaton {
    /// The states and transitions.
    pub lts: Lts,
    /// What the file calls the states, and where its transitions are.
    pub names: StateNames,
    /// The labels went through [`tighten_slashes`], so those compared with them must too.
    pub mealy_spacing: bool,
    /// Whether a label `i` was read as silent, which only happens in an `.aut` file.
    pub silent_i: bool,
    /// Whether the file holds something that the readers of certificate format 1 took otherwise.
    pub differs_from_format_1: bool,
    /// The files that a diagram includes, and that only their names show to be style sheets.
    pub unread_style_sheets: Vec<StyleSheet>,
    /// Lines whose author may have meant something else, by number, and how each was read.
    pub remarks: Vec<(usize, String)>,
    /// Whether the file marks no initial state, and only its arrows show which one it is.
    pub has_inferred_start: bool,
}

impl Automaton {
    fn new(lts: Lts, names: StateNames) -> Self {
        Automaton {
            lts,
            names,
            mealy_spacing: false,
            silent_i: false,
            differs_from_format_1: false,
            unread_style_sheets: Vec::new(),
            remarks: Vec::new(),
            has_inferred_start: false,
        }
    }
}

/// Reads the automaton in a file, in the format that its extension names. `FILE#2` and
/// `FILE#heading` choose one of several diagrams in a Markdown or PlantUML file.
pub fn read(path: &Path, options: &ReadOptions, budget: &Budget) -> Result<Automaton> {
    match Format::of(path)? {
        Format::Aut => {
            let name = path.display().to_string();
            let file = File::open(path).map_err(|cause| Error::unreadable(&name, &cause))?;
            aut::read(&name, file, plain_spaces, options, budget)
        }
        format => {
            let source = source_of(path)?;
            let mut automaton = parse(format, &source, options, budget)?;
            diagram::style_sheet::check_on_disk(path, &source, &mut automaton, options, budget)?;
            Ok(automaton)
        }
    }
}

/// Reads an automaton from text in memory. Its states have the numbers that [`read`] gives them.
pub fn parse(
    format: Format,
    source: &Source,
    options: &ReadOptions,
    budget: &Budget,
) -> Result<Automaton> {
    match format {
        Format::Aut => {
            aut::read(source.name(), source.text().as_bytes(), |text| text, options, budget)
        }
        Format::Dot => dot::parse(source, options, budget),
        Format::Fsm => fsm::parse(source, options, budget),
        Format::Mermaid => diagram::mermaid::parse(source, budget)?.finish(options),
        Format::Markdown => diagram::markdown::parse(source, budget)?.finish(options),
        Format::PlantUml => diagram::plantuml::parse(source, budget)?.finish(options),
        Format::Protocol | Format::Strategy => {
            Err(Diagnostic::new(format!("{} is not an automaton file", source.name()))
                .with_help("`dialeq export` turns a protocol into one")
                .into())
        }
    }
}
