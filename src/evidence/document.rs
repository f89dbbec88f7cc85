//! An input's whole text, as a certificate holds it.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::Result;
use crate::formats::{Format, ReadOptions};
use crate::input::{Input, Reading};
use crate::language::Overrides;
use crate::limits::Budget;
use crate::source::Source;

/// An input, with the options that it is read with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Document {
    /// The path or other name that it came from. Nothing is ever read from there.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// The SHA-256 of `text` in UTF-8, in lower-case hexadecimal.
    pub sha256: String,
    /// `-D`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, i64>,
    /// `--topics`, in this input's own names.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topics: Option<String>,
    /// `--initial`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub initial: Option<String>,
    /// Its text.
    pub text: String,
}

impl Document {
    /// Text with the options to read it with.
    pub fn new(source: &Source, format: Format, reading: &Reading) -> Document {
        let mut document = Document {
            name: source.name().to_owned(),
            format,
            sha256: String::new(),
            constants: reading.overrides.constants.clone(),
            topics: reading.overrides.topics.clone(),
            initial: reading.automaton.initial.clone(),
            text: source.text().to_owned(),
        };
        document.sha256 = document.digest();
        document
    }

    /// An input that has been read. An automaton does not keep its text, so its file is read again.
    pub fn of(input: &Input) -> Result<Document> {
        let document = |source: &Source| Document::new(source, input.format, &input.reading);
        match input.protocol() {
            Some(protocol) => Ok(document(&protocol.source)),
            None => Ok(document(&Source::read(input.file.as_ref())?)),
        }
    }

    /// What `sha256` should be.
    pub fn digest(&self) -> String {
        sha256(&self.text)
    }

    /// The text under its name.
    pub fn source(&self) -> Source {
        Source::new(&self.name, &self.text)
    }

    /// Parses the text.
    pub fn input(&self, budget: &Budget) -> Result<Input> {
        let reading = Reading {
            overrides: Overrides { constants: self.constants.clone(), topics: self.topics.clone() },
            automaton: ReadOptions { initial: self.initial.clone() },
        };
        Input::parse(self.source(), self.format, &reading, budget)
    }
}

pub(super) fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}
