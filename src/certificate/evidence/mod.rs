//! Certificates as data. [`crate::certify`] builds them, and [`crate::verify`] checks them.
//!
//! A stored certificate must open in every later release, so no field here may change its name
//! or its meaning. A state number is that of `Graph::merged`
//! for a protocol, and that of the file's reader for an automaton. The right input's states
//! follow the left one's.

mod conformance;
mod document;
mod interoperation;
mod json;
mod kinds;
mod novelty;
mod spectrum;
mod stored;
mod symbolic;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use conformance::*;
use document::sha256;
pub use document::{Document, Identity};
pub use interoperation::*;
pub use kinds::*;
pub use novelty::*;
pub use spectrum::{Attack, Proof};
pub use stored::Stored;
pub use symbolic::*;

use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::{Judgement, Notion, Verdict};
use crate::model::observed::{Abstraction, Renaming};
use crate::model::time_partition::TimePartition;

/// The latest version of the format. A certificate has the first version that can state it.
pub const FORMAT: u64 = 2;
/// The first version.
pub const FORMAT_1: u64 = 1;

/// Claims about some inputs, with all that is needed to check them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// The version of the format.
    pub format: u64,
    /// The notion of the main claim. This and the next four fields repeat one of `claims`.
    pub notion: Notion,
    /// Its view.
    pub observe: View,
    /// Its verdict.
    pub verdict: Verdict,
    /// Its cut.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<u64>,
    /// Whether it holds up to a pairing of the locutions that only one side declares.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub paired: bool,
    /// How the inputs are compared.
    pub options: Settings,
    /// The left input and the right one.
    pub inputs: Vec<Document>,
    /// At most one for each notion and view.
    pub claims: Vec<Claim>,
}

/// The options that hold for every claim.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// `--partition`.
    pub partition: TimePartition,
    /// `--rename`.
    #[serde(skip_serializing_if = "Renaming::is_empty")]
    pub rename: Renaming,
    /// `--as-is`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub as_is: bool,
    /// `--hide`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hide: Vec<String>,
    /// `--ignore-end`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ignore_end: bool,
    /// Whether the claims are those of `refines`, with the implementation on the left.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_way: bool,
}

impl Settings {
    /// The sides whose behaviour the other must have.
    pub fn sides(&self) -> &'static [Side] {
        if self.one_way { &[Side::Left] } else { &Side::BOTH }
    }

    /// What is not observed.
    pub fn abstraction(&self) -> Abstraction {
        Abstraction { hide: self.hide.clone(), ignore_end: self.ignore_end }
    }
}

/// One verdict, and why it is right.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Claim {
    /// The notion.
    pub notion: Notion,
    /// The view.
    pub observe: View,
    /// `equivalent` or `different`.
    pub verdict: Verdict,
    /// For `equivalent` under the partition `any`, the least cut that works.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut: Option<u64>,
    /// The evidence.
    pub evidence: Evidence,
}

impl Claim {
    /// Whether it holds up to a pairing of the locutions that only one side declares.
    pub fn is_paired(&self) -> bool {
        matches!(self.evidence, Evidence::Paired(_))
    }

    pub(crate) fn judgement(&self) -> Judgement {
        (self.notion, self.observe, self.verdict)
    }

    /// Its evidence, or that of the one of `claims` whose evidence it borrows.
    pub(crate) fn evidence_among<'a>(&'a self, claims: &'a [Claim]) -> &'a Evidence {
        match self.evidence {
            Evidence::AsFor(other) => &claims.get(other).unwrap_or(self).evidence,
            _ => &self.evidence,
        }
    }

    /// The first version of the format that can state it.
    fn format(&self, claims: &[Claim]) -> u64 {
        let is_new = match self.evidence_among(claims) {
            Evidence::Unfollowed(Unfollowed { labels, then_stops, bits, .. }) => {
                let has_end = labels.iter().any(|label| label == "END");
                self.notion != Notion::Bisimulation || has_end || *then_stops || !bits.is_empty()
            }
            Evidence::Quotient { proof, .. } => !proof.is_in_format_1(self.notion),
            Evidence::Paired(_)
            | Evidence::Relation(_)
            | Evidence::SameDeclarations(_)
            | Evidence::TraceInclusion(_)
            | Evidence::Outcomes(_)
            | Evidence::FollowsFrom(_) => true,
            Evidence::Declarations
            | Evidence::Partition(_)
            | Evidence::Formula(_)
            | Evidence::ClosedSet { .. }
            | Evidence::Gap { .. }
            | Evidence::Lengths(_)
            | Evidence::Orbits(_)
            | Evidence::AsFor(_)
            | Evidence::Unchecked(_) => false,
        };
        let has_new_notion = matches!(
            self.notion,
            Notion::DivergencePreservingWeakBisimulation
                | Notion::CoupledSimulation
                | Notion::ReadySimulation
                | Notion::Failures
                | Notion::ImpossibleFutures
                | Notion::Language
        );
        if is_new || has_new_notion { FORMAT } else { FORMAT_1 }
    }
}

impl Certificate {
    /// The certificate whose main claim is `claims[main]`, if there is such a claim.
    pub fn new(
        inputs: Vec<Document>,
        options: Settings,
        claims: Vec<Claim>,
        main: usize,
    ) -> Option<Self> {
        let main @ &Claim { notion, observe, verdict, cut, .. } = claims.get(main)?;
        let paired = main.is_paired();
        let format = claims.iter().map(|claim| claim.format(&claims)).max()?;
        Some(Certificate { format, notion, observe, verdict, cut, paired, options, inputs, claims })
    }
}
