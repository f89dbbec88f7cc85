//! A certificate of any kind, as it is found in a file.

use std::path::Path;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{
    Certificate, ConformanceCertificate, Document, InteroperationCertificate, NoveltyCertificate,
    json,
};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::dialogue::Level;

/// A certificate of any kind.
#[derive(Clone, Debug, JsonSchema)]
#[serde(untagged)]
pub enum Stored {
    /// About two protocols.
    Comparison(Box<Certificate>),
    /// About a strategy and a protocol.
    Conformance(Box<ConformanceCertificate>),
    /// About a protocol and a library.
    Novelty(Box<NoveltyCertificate>),
    /// About agents with copies of protocols.
    Interoperation(Box<InteroperationCertificate>),
}

impl Stored {
    /// Its inputs. For novelty they are the new protocol, and then the entries.
    pub fn documents(&self) -> Vec<&Document> {
        match self {
            Stored::Comparison(it) => it.inputs.iter().collect(),
            Stored::Conformance(it) => it.inputs.iter().collect(),
            Stored::Interoperation(it) => it.inputs.iter().collect(),
            Stored::Novelty(it) => {
                [&it.new].into_iter().chain(it.entries.iter().map(|entry| &entry.input)).collect()
            }
        }
    }

    /// Reads a file. It says nothing about whether the claims are right.
    pub fn read(path: &Path, budget: &Budget) -> Result<Stored> {
        Stored::parse(&path.display().to_string(), &json::text_of(path, budget)?)
    }

    /// Reads text that is already in memory, which messages call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Stored> {
        #[derive(Deserialize)]
        struct Outline {
            notion: Option<String>,
            library: Option<IgnoredAny>,
            in_flight: Option<IgnoredAny>,
        }
        let is_level =
            |notion: Option<String>| serde_json::from_value::<Level>(notion.into()).is_ok();
        match serde_json::from_str(text)
            .map(|it: Outline| (is_level(it.notion), it.library, it.in_flight))
        {
            Ok((true, ..)) => json::parse(name, text).map(Stored::Conformance),
            Ok((_, Some(_), _)) => json::parse(name, text).map(Stored::Novelty),
            Ok((.., Some(_))) => json::parse(name, text).map(Stored::Interoperation),
            _ => json::parse(name, text).map(Stored::Comparison),
        }
    }
}
