//! Certificates of `interoperate` as data. As with the others, no field may change its meaning.

use std::collections::BTreeMap;
use std::io::{self, Write};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Document, Invariant};
use crate::model::roles::{Act, Mismatch};

/// The claim that some agents work together or do not, with all that is needed to check it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct InteroperationCertificate {
    /// The version of the format.
    pub format: u64,
    /// The fault, if there is one. This and `in_flight` repeat the last of `claims`.
    pub fault: Option<Mismatch>,
    /// How many moves a queue holds.
    pub in_flight: usize,
    /// The protocols. An agent keeps to the first, unless `with` names it.
    pub inputs: Vec<Document>,
    /// For an agent, the position of its protocol.
    pub with: BTreeMap<String, usize>,
    /// A fault comes after the claim that smaller queues have none, unless delivery is instant.
    pub claims: Vec<QueueClaim>,
}

/// What holds with queues of one size. No fault there means none with smaller ones.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct QueueClaim {
    /// How many moves a queue holds.
    pub in_flight: usize,
    /// The fault, if there is one.
    pub fault: Option<Mismatch>,
    /// The evidence.
    pub evidence: QueueEvidence,
}

/// Why there is a fault, or none.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum QueueEvidence {
    /// A run that ends in it.
    Run(Vec<Act>),
    /// The checker follows every run.
    EveryRun,
    /// States of the copies and the queues, none of which has a fault.
    Invariant(Box<Invariant>),
    /// There is no evidence, for this reason.
    Unchecked(String),
}

impl InteroperationCertificate {
    /// Writes it as JSON.
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        crate::base::diagnostic::write_json(self, out)
    }
}
