//! Equivalence up to renaming: whether a protocol is new to a library, which names make two
//! inputs match, and which inputs of a set are the same.

mod classify;
mod difference;
mod entry;
mod fingerprint;
mod matching;
mod mixed;
mod relation;
mod versions;

use std::borrow::Cow;
use std::collections::BTreeMap;

use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use classify::{Class, Classification, ClassifyOptions, Member, NotionClasses, classify};
pub use matching::compare_matching_names;

pub use crate::model::prior_art::Relation;

use crate::analysis::library::Provenance;
use crate::analysis::renaming::Criterion;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::certificate::evidence::Standing;
use crate::engine::answer::EngineKind;
use crate::engine::relation::{Argument, Finding, Witness};
use crate::model::dialogue::View;
use crate::model::input::Input;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::shapes::Symbol;
use crate::model::observed::{Pairing, Renaming};
use crate::model::prior_art::{Likeness, Version};
use crate::model::time_partition::TimePartition;
use entry::Trial;

/// How many of the entries that differ get a dialogue.
const NEAREST: usize = 3;

/// What counts as the same. With neither a notion nor a view, each entry gets its [`Relation`].
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The one notion to ask about. With none but a view, bisimulation.
    pub notion: Option<Notion>,
    /// The view. With none but a notion, `commitments` if the new protocol has a `commit` and no
    /// input is an automaton, and otherwise `moves`.
    pub view: Option<View>,
    /// The partition for similar-length.
    pub partition: TimePartition,
}

/// Whether a protocol is new.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Novelty {
    /// The answer.
    pub verdict: Standing,
    /// The closest relation to any entry, unless one notion was asked about or the answer is undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    /// The values that were tried for the entries' constants.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values_tried: Vec<i64>,
    /// What the report calls the protocol.
    pub name: String,
    /// The options that change the protocol, such as `-D N=3`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_with: Vec<String>,
    /// The notion.
    pub notion: Notion,
    /// The view.
    pub observe: View,
    /// The partition for similar-length.
    pub partition: TimePartition,
    /// One for each entry: the matches first, and then the nearest.
    pub results: Vec<EntryResult>,
    /// Remarks on the inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Whether one notion was asked about, and not relations.
    #[serde(skip)]
    pub(crate) is_one_notion: bool,
}

/// How the protocol stands to one entry.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EntryResult {
    /// The entry's path, or `lib:NAME`.
    pub file: String,
    /// Its protocol's name.
    pub name: String,
    /// Where it comes from.
    #[serde(flatten)]
    pub provenance: Provenance,
    /// How the new protocol is related to it, unless one notion was asked about or that is undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub relation: Option<Relation>,
    /// The values of its constants at which this result holds, where they are not its own.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, i64>,
    /// For a variant, whose locutions are hidden, and which. The new protocol is on the left.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hidden: Option<(Side, Vec<String>)>,
    /// From 0 to 1, how much behaviour the two share under the best renaming found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<f64>,
    /// The smallest difference, such as "NetBill, plus `thanks` after `send_receipt`".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub difference: Option<String>,
    /// How many versions of it were tried, with other constants or topics.
    pub versions_tried: usize,
    /// What holds, and the partner on the right of each name that this needs.
    #[serde(skip)]
    pub(crate) found: Option<(Likeness, Vec<(Symbol, String)>)>,
    /// The notion.
    pub notion: Notion,
    /// The view.
    pub observe: View,
    /// `equivalent` under some renaming, or `different` under every one.
    pub verdict: Verdict,
    /// What gave the verdict.
    pub engine: EngineKind,
    /// Why it is undecided, or why a closer relation was not ruled out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The strongest notion that is known to hold under some renaming, and not vacuously.
    pub strongest: Option<Notion>,
    /// The options that change the entry, such as `-D N=3`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub read_with: Vec<String>,
    /// If the entry took the new protocol's topics, that protocol's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics_of: Option<String>,
    /// The renaming that the fields below speak of: one that works, or else a good guess.
    pub rename: Renaming,
    /// Whose names it changes.
    pub renamed: String,
    /// Whether both were listed in full. If not, the next three fields speak of their first moves.
    pub is_whole: bool,
    /// From 0, for bisimilar, to 1.
    pub distance: Option<f64>,
    /// The outcomes that both have, and that either has.
    pub shared_outcomes: Option<[usize; 2]>,
    /// The fewest steps that tell the two apart.
    pub first_difference: Option<u32>,
    /// For the nearest entries, a dialogue that separates the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub witness: Option<Witness>,
    /// Or else a branching argument.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument: Option<Argument>,
    /// The comparison that those came from, with the names of its sides.
    #[serde(skip)]
    pub explanation: Option<(Finding, [String; 2])>,
}

impl EntryResult {
    fn blank((file, entry): &(String, Result<Input>), notion: Notion, observe: View) -> Self {
        let protocol = entry.as_ref().ok().and_then(Input::protocol);
        EntryResult {
            file: file.clone(),
            name: protocol.map_or_else(|| file.clone(), |it| it.name.clone()),
            provenance: protocol.map(|it| Provenance::of(it.source.text())).unwrap_or_default(),
            relation: None,
            constants: BTreeMap::new(),
            hidden: None,
            shared: None,
            difference: None,
            versions_tried: 0,
            found: None,
            notion,
            observe,
            verdict: Verdict::Undecided,
            engine: EngineKind::Explicit,
            reason: None,
            strongest: None,
            read_with: entry.iter().flat_map(|entry| entry.changes().options()).collect(),
            topics_of: None,
            rename: Renaming::default(),
            renamed: String::new(),
            is_whole: false,
            distance: None,
            shared_outcomes: None,
            first_difference: None,
            witness: None,
            argument: None,
            explanation: None,
        }
    }

    fn explained_by(&mut self, (finding, names): (Finding, [String; 2])) {
        (self.witness, self.argument) = (finding.witness.clone(), finding.argument.clone());
        self.explanation = Some((finding, names));
    }

    pub(crate) fn version(&self) -> Version {
        Version { constants: self.constants.clone(), on_new_topics: self.topics_of.is_some() }
    }

    fn stopped_by(self, error: &Error) -> Self {
        EntryResult { verdict: Verdict::Undecided, reason: Some(error.summary()), ..self }
    }

    /// The nearer to the new protocol, the less.
    fn farness(&self) -> impl Ord + use<> {
        (self.strongest.is_none(), self.strongest, self.distance.map(f64::to_bits))
    }

    /// The two inputs as this result speaks of them.
    pub(crate) fn pairing<'a>(&self, new: &'a Input, entry: &'a Input) -> Result<Pairing<'a>> {
        let mut pairing = Pairing::as_written(new, entry);
        pairing.instantiated = self.topics_of.as_ref().map(|_| Side::Right);
        if self.version() != Version::default() {
            pairing.inputs[pairing.entry] = Cow::Owned(self.version().of(new, entry)?);
        }
        Ok(pairing)
    }
}

/// Fails unless a search over renamings can answer for this notion and view.
fn check_question(notion: Notion, view: View) -> Result<()> {
    let (message, help) = if !notion.survives_renaming() {
        (
            format!("`{notion}` cannot be decided up to renaming"),
            "use another notion, such as `bisimulation` or `weak-trace`",
        )
    } else if view.states {
        ("the names of states cannot be matched".to_owned(), "leave `states` out of `--observe`")
    } else if notion.needs_outcomes() && view.holdings.is_none() {
        (
            format!("`{notion}` is about outcomes, which the `{view}` view does not show"),
            "use `--observe commitments`, or `-e bisimulation`",
        )
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(message).with_help(help).into())
}

/// Compares `new` with every entry of `library`: its name, and what came of reading it.
/// An entry that could not be read is undecided.
pub fn novelty(
    new: &Input,
    library: &[(String, Result<Input>)],
    options: &Options,
    budget: &Budget,
) -> Result<Novelty> {
    if options.partition == TimePartition::Any {
        let refusal = Diagnostic::new(
            "`--partition any` cannot certify novelty: it is not transitive, and lets 5 utterances pass for 500",
        );
        return Err(refusal.with_help("give cuts, or leave `--partition` out").into());
    }
    if library.is_empty() {
        return Err(Diagnostic::new("the library has no entries")
            .with_help("give `--against` a protocol, or a folder that has some")
            .into());
    }
    let is_one_notion = options.notion.is_some() || options.view.is_some();
    let notion = options.notion.unwrap_or(Notion::Bisimulation);
    let has_automaton = library
        .iter()
        .any(|(_, entry)| entry.as_ref().is_ok_and(|entry| entry.protocol().is_none()));
    let observe = options.view.unwrap_or(match new.protocol() {
        Some(_) if !is_one_notion => View::MOVES_AND_STORES,
        Some(it) if it.has_commitments() && (notion.needs_outcomes() || !has_automaton) => {
            View::COMMITMENTS
        }
        _ => View::MOVES,
    });
    check_question(notion, observe)?;
    let (results, values_tried) = match is_one_notion {
        true => (
            by_one_notion(new, library, (notion, observe), &options.partition, budget)?,
            Vec::new(),
        ),
        false => relation::relations(new, library, budget)?,
    };
    let has = |verdict| results.iter().any(|result| result.verdict == verdict);
    let verdict = match (has(Verdict::Equivalent), has(Verdict::Undecided)) {
        (true, _) => Standing::Known,
        (false, true) => Standing::Undecided,
        (false, false) => Standing::Novel,
    };
    let relation = results.iter().filter_map(|result| result.relation).min();
    let inputs = [new].into_iter().chain(library.iter().flat_map(|(_, entry)| entry));
    Ok(Novelty {
        verdict,
        relation: relation.filter(|_| verdict != Standing::Undecided),
        values_tried,
        name: new.name(),
        read_with: new.changes().options(),
        notion,
        observe,
        partition: options.partition.clone(),
        results,
        notes: inputs.flat_map(Input::assumptions).unique().collect(),
        is_one_notion,
    })
}

/// The results for one notion and view, ranked.
fn by_one_notion<'l>(
    new: &Input,
    library: impl IntoIterator<Item = &'l (String, Result<Input>)>,
    (notion, view): (Notion, View),
    partition: &TimePartition,
    budget: &Budget,
) -> Result<Vec<EntryResult>> {
    let sample = match entry::sample_of_new(new, view, budget) {
        Err(Error::Limit(limit)) => Err(Error::Limit(limit)),
        sample => Ok(sample?),
    };
    let criterion = Criterion { notion, partition, budget };
    let trial = sample.as_ref().map(|sample| Trial { new, sample, view, criterion });
    let result = |listed: &'l (String, Result<Input>)| {
        let blank = EntryResult::blank(listed, notion, view);
        let result = match (&trial, &listed.1) {
            (Ok(trial), Ok(entry)) => trial.nearest(entry, blank),
            (_, Err(error)) | (&Err(error), _) => blank.stopped_by(error),
        };
        (result, &listed.1)
    };
    let mut ranked = Vec::from_iter(library).into_par_iter().map(result).collect::<Vec<_>>();
    ranked.sort_by_key(|(result, _)| ([0, 2, 1][result.verdict as usize], result.farness()));

    // The ordinary comparison confirms each match, and explains the nearest differences.
    let is_listed = |result: &EntryResult| result.is_whole && result.verdict != Verdict::Undecided;
    let (matches, others): (Vec<_>, Vec<_>) = ranked
        .iter_mut()
        .filter(|(result, _)| is_listed(result))
        .partition(|(result, _)| result.verdict == Verdict::Equivalent);
    let examined = matches.into_iter().chain(others.into_iter().take(NEAREST)).collect_vec();
    examined.into_par_iter().try_for_each(|(result, entry)| {
        let (Ok(trial), Ok(entry)) = (&trial, entry) else { return Ok(()) };
        let explanation = trial.compare(entry, result)?;
        if ![result.verdict, Verdict::Undecided].contains(&explanation.0.verdict) {
            return Err(disagreement(&result.file));
        }
        result.explained_by(explanation);
        Ok(())
    })?;
    Ok(ranked.into_iter().map(|(result, _)| result).collect())
}

fn disagreement(file: &str) -> Error {
    Error::internal(format!("`compare` and the search for a renaming disagree about {file}"))
}

#[cfg(test)]
mod tests;
