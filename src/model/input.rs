//! An input of any format, read from a file or from text.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;

use crate::base::diagnostic::{Diagnostic, counted, did_you_mean};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::base::source::Source;
use crate::model::formats::{self, Automaton, Format, ReadOptions, StyleSheet};
use crate::model::language::{Overrides, Protocol, base_file, with_bases};

/// A protocol or an automaton.
#[derive(Clone, Debug)]
pub struct Input {
    /// The path or other name that it came from.
    pub file: String,
    /// The format that it was in.
    pub format: Format,
    /// What it was read with.
    pub reading: Reading,
    /// What it holds.
    pub model: Model,
}

/// What an input holds.
#[derive(Clone, Debug)]
pub enum Model {
    /// A `.dgp` file.
    Protocol(Box<Protocol>),
    /// Any other format.
    Automaton(Box<Automaton>),
    /// An automaton whose reading was stopped. Every question about it is undecided.
    TooLarge(Limit),
}

/// What the caller changes in an input as it is read.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    /// For a protocol.
    pub overrides: Overrides,
    /// For an automaton.
    pub automaton: ReadOptions,
}

impl Reading {
    /// The options that give it, such as `-D N=3`.
    pub fn options(&self) -> Vec<String> {
        let Reading { overrides: Overrides { constants, topics }, automaton } = self;
        let constants = constants.iter().map(|(name, value)| format!("-D {name}={value}"));
        let topics = topics.iter().map(|list| format!("--topics '{list}'"));
        let initial = automaton.initial.iter().map(|state| format!("--initial {state}"));
        constants.chain(topics).chain(initial).collect()
    }
}

impl Input {
    /// Reads a file, in the format that its extension names.
    pub fn read(path: &Path, reading: &Reading, budget: &Budget) -> Result<Input> {
        match Format::of(path)? {
            format if format.is_automaton() => {
                let automaton = formats::read(path, &reading.automaton, budget);
                Input::of_automaton(path.display().to_string(), format, reading, automaton)
            }
            Format::Protocol => {
                let source = with_bases(Source::read(path)?, base_file)?;
                Input::parse(source, Format::Protocol, reading, budget)
            }
            format => Input::parse(Source::read(path)?, format, reading, budget),
        }
    }

    /// Reads text that is already in memory.
    pub fn parse(
        source: Source,
        format: Format,
        reading: &Reading,
        budget: &Budget,
    ) -> Result<Input> {
        let file = source.name().to_owned();
        match format {
            Format::Protocol => Ok(Input {
                reading: reading.clone(),
                ..Protocol::parse(source, &reading.overrides)?.into()
            }),
            Format::Strategy => Err(Diagnostic::new(format!(
                "{file} is a strategy, not a protocol or an automaton"
            ))
            .into()),
            _ => Input::of_automaton(
                file,
                format,
                reading,
                formats::parse(format, &source, &reading.automaton, budget),
            ),
        }
    }

    fn of_automaton(
        file: String,
        format: Format,
        reading: &Reading,
        read: Result<Automaton>,
    ) -> Result<Input> {
        let model = match read {
            Err(Error::Limit(limit)) => Model::TooLarge(limit),
            read => Model::Automaton(Box::new(read?)),
        };
        Ok(Input { file, format, reading: reading.clone(), model })
    }

    /// The same input, with these constants overridden too.
    pub(crate) fn with_constants(&self, constants: &BTreeMap<String, i64>) -> Result<Input> {
        let Some(protocol) = self.protocol().filter(|_| !constants.is_empty()) else {
            return Ok(self.clone());
        };
        let mut reading = self.reading.clone();
        reading.overrides.constants.extend(constants.clone());
        let model =
            Model::Protocol(Box::new(protocol.with_constants(&reading.overrides.constants)?));
        Ok(Input { file: self.file.clone(), format: self.format, reading, model })
    }

    /// The protocol, if it is one.
    pub fn protocol(&self) -> Option<&Protocol> {
        if let Model::Protocol(protocol) = &self.model { Some(protocol) } else { None }
    }

    /// Whether it is an automaton whose file marks no initial state.
    pub fn has_inferred_start(&self) -> bool {
        matches!(&self.model, Model::Automaton(automaton) if automaton.has_inferred_start)
    }

    /// What its reader assumed, which a report must say.
    pub fn assumptions(&self) -> Vec<String> {
        const MOST_REMARKS: usize = 8;
        let Model::Automaton(automaton) = &self.model else { return Vec::new() };
        let file = &self.file;
        let silent =
            automaton.silent_i.then(|| format!("the label `i` in {file} was read as silent"));
        let sheets = automaton.unread_style_sheets.iter().map(|StyleSheet { line, .. }| {
            format!(
                "the file included at {file}:{line} was not read, and is taken to hold only styles"
            )
        });
        let remarks =
            automaton.remarks.iter().map(|(line, text)| format!("at {file}:{line}, {text}"));
        let more = automaton.remarks.get(MOST_REMARKS..).filter(|more| !more.is_empty());
        let more =
            more.map(|more| format!("{file} has {} like these", counted(more.len(), "more line")));
        silent.into_iter().chain(sheets).chain(remarks.take(MOST_REMARKS)).chain(more).collect()
    }

    /// The part of its reading that applies to it.
    pub(crate) fn changes(&self) -> Reading {
        let Some(protocol) = self.protocol() else {
            return Reading { automaton: self.reading.automaton.clone(), ..Reading::default() };
        };
        let mut overrides = self.reading.overrides.clone();
        overrides.constants.retain(|name, _| protocol.constants.iter().any(|(own, _)| own == name));
        Reading { overrides, ..Reading::default() }
    }

    /// The name in a protocol's header, or else the file's name without its folder.
    pub fn name(&self) -> String {
        let file_name =
            || Path::new(&self.file).file_name().unwrap_or_default().to_string_lossy().into_owned();
        self.protocol().map_or_else(file_name, |protocol| protocol.name.clone())
    }
}

impl From<Protocol> for Input {
    fn from(protocol: Protocol) -> Self {
        let file = protocol.source.name().to_owned();
        Input {
            file,
            format: Format::Protocol,
            reading: Reading::default(),
            model: Model::Protocol(Box::new(protocol)),
        }
    }
}

/// Fails if a constant is overridden that none of `protocols` declares.
pub fn check_constants_declared<'a>(
    overrides: &Overrides,
    protocols: impl IntoIterator<Item = &'a Protocol>,
) -> Result<()> {
    let declared = protocols
        .into_iter()
        .flat_map(|protocol| &protocol.constants)
        .map(|(name, _)| name.as_str())
        .collect_vec();
    let Some(name) = overrides.constants.keys().find(|name| !declared.contains(&name.as_str()))
    else {
        return Ok(());
    };
    let help = did_you_mean(name, declared)
        .unwrap_or("`-D` changes only what a protocol declares with `const`".to_owned());
    Err(Diagnostic::new(format!("no input declares the constant `{name}`")).with_help(help).into())
}
