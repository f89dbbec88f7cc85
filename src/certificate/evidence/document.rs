//! An input's whole text, as a certificate holds it.

use std::collections::BTreeMap;
use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::{Format, ReadOptions, source_of};
use crate::model::input::{Input, Reading};
use crate::model::language::Overrides;

/// An input, with the options that it is read with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Document {
    /// Its file's name, or `lib:NAME`. Nothing is ever read from there.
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
    /// The protocol that it extends, and then the one that that extends, and so on.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Document>,
}

/// All that fixes which input a document is and what it means, with the digest for its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Identity {
    /// Its file's name, or `lib:NAME`.
    pub name: String,
    /// Its format.
    pub format: Format,
    /// The SHA-256 of its text.
    pub sha256: String,
    /// `-D`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, i64>,
    /// `--topics`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<String>,
    /// `--initial`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub initial: Option<String>,
    /// The protocols that it extends, nearest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub bases: Vec<Identity>,
}

impl Document {
    /// Text with the options to read it with.
    pub fn new(source: &Source, format: Format, reading: &Reading) -> Document {
        let bases = source.parts().skip(1).map(|(name, part)| {
            let name = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
            Document::new(&Source::new(name, source.slice(part)), format, &Reading::default())
        });
        let mut document = Document {
            name: source.name().to_owned(),
            format,
            sha256: String::new(),
            constants: reading.overrides.constants.clone(),
            topics: reading.overrides.topics.clone(),
            initial: reading.automaton.initial.clone(),
            text: source.text().to_owned(),
            bases: bases.collect(),
        };
        document.sha256 = document.digest();
        document
    }

    /// An input that has been read. An automaton does not keep its text, so its file is read again.
    pub fn of(input: &Input) -> Result<Document> {
        let document = |source: &Source| Document::new(source, input.format, &input.changes());
        match input.protocol() {
            Some(protocol) => Ok(document(&protocol.source)),
            None => Ok(document(&source_of(input.file.as_ref())?)),
        }
    }

    /// What `sha256` should be.
    pub fn digest(&self) -> String {
        sha256(&self.text)
    }

    /// Everything but its text.
    pub fn identity(&self) -> Identity {
        // No `..`, so that a new field cannot be forgotten here.
        let Document { name, format, sha256: _, constants, topics, initial, text: _, bases } = self;
        let bases = bases.iter().map(Document::identity).collect();
        let (constants, topics, initial) = (constants.clone(), topics.clone(), initial.clone());
        let (name, format, sha256) = (name.clone(), *format, self.digest());
        Identity { name, format, sha256, constants, topics, initial, bases }
    }

    /// The options that it is read with.
    pub fn reading(&self) -> Reading {
        Reading {
            overrides: Overrides { constants: self.constants.clone(), topics: self.topics.clone() },
            automaton: ReadOptions { initial: self.initial.clone() },
        }
    }

    /// The text under its name, with that of its bases.
    pub fn source(&self) -> Source {
        let own = Source::new(&self.name, &self.text);
        self.bases.iter().fold(own, |whole, base| whole.with_base(&base.source()))
    }

    /// Parses the text.
    pub fn input(&self, budget: &Budget) -> Result<Input> {
        Input::parse(self.source(), self.format, &self.reading(), budget)
    }
}

pub(super) fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}
