//! Checks a certificate of any kind.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{
    CheckedEntry, CheckedLevel, CheckedQueues, Validity, Verification, verify, verify_conformance,
    verify_interoperation, verify_novelty,
};
use crate::base::limits::Budget;
use crate::certificate::evidence::{Document, Identity, Settings, Stored};

/// What `dialeq verify` reports.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verifications {
    /// One for each file that is a certificate.
    pub results: Vec<Verified>,
}

/// What became of one file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Verified {
    /// Its path.
    pub file: String,
    /// The inputs, since a claim is true only of those. For novelty they are the new protocol, and
    /// then the entries.
    pub inputs: Vec<Identity>,
    /// For a comparison, the options.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub options: Option<Settings>,
    /// What the readers of the inputs assumed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// What had to be proved anew, for a certificate of an earlier release.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub migration: Option<String>,
    /// What became of its claims.
    #[serde(flatten)]
    pub verification: AnyVerification,
}

/// What became of a certificate, by its kind.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(untagged)]
#[non_exhaustive]
pub enum AnyVerification {
    /// About two inputs.
    Comparison(Verification),
    /// About a strategy and a protocol.
    Conformance(Verification<CheckedLevel>),
    /// About a protocol and a library.
    Novelty(Verification<CheckedEntry>),
    /// About agents with copies of protocols.
    Interoperation(Verification<CheckedQueues>),
}

impl Verified {
    /// Checks what was read from `file`.
    pub fn of(file: impl Into<String>, stored: &Stored, budget: &Budget) -> Self {
        let verification = match stored {
            Stored::Comparison(it) => AnyVerification::Comparison(verify(it, budget)),
            Stored::Conformance(it) => AnyVerification::Conformance(verify_conformance(it, budget)),
            Stored::Interoperation(it) => {
                AnyVerification::Interoperation(verify_interoperation(it, budget))
            }
            Stored::Novelty(it) => AnyVerification::Novelty(verify_novelty(it, budget)),
        };
        let inputs = stored.documents().into_iter().map(Document::identity).collect();
        let automata = stored.documents().into_iter().filter(|it| it.format.is_automaton());
        let notes = automata.flat_map(|it| it.input(budget)).flat_map(|it| it.assumptions());
        let notes = notes.unique().collect();
        let options = match stored {
            Stored::Comparison(it) => Some(it.options.clone()),
            Stored::Conformance(_) | Stored::Novelty(_) | Stored::Interoperation(_) => None,
        };
        Verified { file: file.into(), inputs, options, notes, migration: None, verification }
    }

    /// The worst among its claims.
    pub fn validity(&self) -> Validity {
        match &self.verification {
            AnyVerification::Comparison(Verification { validity, .. })
            | AnyVerification::Conformance(Verification { validity, .. })
            | AnyVerification::Interoperation(Verification { validity, .. })
            | AnyVerification::Novelty(Verification { validity, .. }) => *validity,
        }
    }
}
