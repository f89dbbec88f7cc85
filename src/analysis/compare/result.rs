//! The result of a comparison, from which every report is made. Its JSON is that of `--json`.

use itertools::Either;
use schemars::JsonSchema;
use serde::Serialize;

use super::Spectrum;
use crate::engine::answer::Method;
use crate::engine::generation::Size;
use crate::engine::relation::Finding;
use crate::model::dialogue::View;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Abstraction, Renaming};

/// Everything that a comparison found.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Comparison {
    /// The verdict that the exit status follows.
    pub verdict: Verdict,
    /// If neither a notion nor a view was named, what holds, in a few words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
    /// Whether no notion was named, so that the whole chain was decided.
    #[serde(skip)]
    pub is_overview: bool,
    /// The left input and the right one.
    pub inputs: [Described; 2],
    /// The main view.
    pub observe: View,
    /// The renaming that was applied to the right input.
    #[serde(skip_serializing_if = "Renaming::is_empty")]
    pub rename: Renaming,
    /// What was not observed.
    #[serde(flatten)]
    pub abstraction: Abstraction,
    /// One for each notion and view: the main view first, in the order asked for.
    pub results: Vec<Finding>,
    /// If every notion was asked for, where the two lie among them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spectrum: Option<Spectrum>,
    /// If the verdict needed it, the answer once the locutions that only one side has are paired off.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paired: Option<Paired>,
    /// The views that need agents' names which do not match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub not_compared: Vec<View>,
    /// Remarks on the inputs and the options.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

impl Comparison {
    /// Each notion that was asked for; or else the first behavioural difference and the weakest
    /// difference in outcomes. Of the whole spectrum, the coarsest that fail.
    pub fn worth_explaining(&self) -> Vec<&Finding> {
        let different = self.results.iter().filter(|finding| finding.verdict == Verdict::Different);
        if !self.is_overview {
            return different.filter(|finding| self.is_telling(finding)).collect();
        }
        let is_implied = |finding: &&Finding| finding.method == Some(Method::Implication);
        let behaviour = match &self.paired {
            Some(Paired { finding, .. }) => {
                Some(finding).filter(|it| it.verdict == Verdict::Different)
            }
            None => different
                .clone()
                .filter(|it| it.notion == Notion::Bisimulation)
                .min_by_key(is_implied),
        };
        let outcome =
            different.filter(|finding| finding.notion.needs_outcomes()).min_by_key(|finding| {
                (
                    is_implied(finding),
                    finding.observe != self.observe,
                    std::cmp::Reverse(finding.notion),
                )
            });
        behaviour.into_iter().chain(outcome).collect()
    }

    /// Whether `finding` says something that the rest of the spectrum does not.
    fn is_telling(&self, finding: &Finding) -> bool {
        finding.verdict == Verdict::Undecided
            || self.spectrum.as_ref().is_none_or(|it| it.is_on_frontier(finding.notion))
    }

    /// The findings that the verdict follows: those asked for; with a view alone, bisimulation in
    /// that view; and with neither, the one that settles bisimulation in `moves,stores`.
    pub fn deciding(&self) -> impl Iterator<Item = &Finding> {
        let mut all = self.results.iter().filter(|it| match self.is_overview {
            true => it.notion == Notion::Bisimulation,
            false => self.is_telling(it),
        });
        if self.summary.is_none() {
            return Either::Left(all);
        }
        // A difference in any view is one in the finest, unless a pairing may do away with it.
        let (paired, finest) = (self.paired.as_ref().map(|it| &it.finding), all.clone());
        let differing = all.find(|it| it.verdict == Verdict::Different && paired.is_none());
        let finest =
            finest.filter(|it| it.observe.moves).max_by_key(|it| it.observe.holdings.is_some());
        Either::Right(differing.or(paired).or(finest).into_iter())
    }

    pub(crate) fn conclude(&mut self) {
        self.verdict = self.deciding().map(|it| it.verdict).max().unwrap_or(Verdict::Undecided);
        self.summary = self.summary.as_ref().map(|_| super::plain::summary(self));
    }

    pub(crate) fn verdict_on(&self, notion: Notion, view: View) -> Option<Verdict> {
        let found = self.results.iter().find(|it| (it.notion, it.observe) == (notion, view));
        found.map(|finding| finding.verdict)
    }

    pub(crate) fn bisimulation(&self, view: View) -> Option<Verdict> {
        self.verdict_on(Notion::Bisimulation, view)
    }
}

/// Bisimulation observing `moves,stores`, under every pairing of the locutions that only one side
/// declares. It is `different` only if none works.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Paired {
    /// The right input's locutions with their partners: a pairing that works, or else a good guess.
    pub locutions: Renaming,
    /// The answer. Its labels are those after that pairing.
    #[serde(flatten)]
    pub finding: Finding,
}

/// One input, after any renaming.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Described {
    /// What the report calls it.
    pub name: String,
    /// The path or other name that it came from.
    pub file: String,
    /// A protocol's agents.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agents: Vec<String>,
    /// A protocol's topics.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// The size of its transition system in the main view, if that was built.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<Size>,
    /// If either input is an automaton: the labels that the other lacks.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub own_labels: Vec<String>,
}
