//! Sorts a set of inputs into classes under each notion.

use hashbrown::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use super::check_question;
use super::fingerprint::{self, bisimulation_classes};
use super::mixed::{Looseness, check_classes, is_mixed};
use crate::analysis::compare::main_view;
use crate::analysis::renaming::{Criterion, Sample, search};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::equivalence::syntactic::{Declarations, difference};
use crate::model::dialogue::View;
use crate::model::input::Input;
use crate::model::notion::Notion;
use crate::model::observed::{Abstraction, Behaviour, Subject, line_up};
use crate::model::time_partition::TimePartition;

/// What counts as the same.
#[derive(Clone, Debug, Default)]
pub struct ClassifyOptions {
    /// The notions. With none, every notion of the chain that applies.
    pub notions: Vec<Notion>,
    /// The view. With none, the main view.
    pub view: Option<View>,
    /// The partition for similar-length.
    pub partition: TimePartition,
    /// Whether classes are up to renaming. With none, they are if the names do not line up.
    pub matches_names: Option<bool>,
    /// What is not observed.
    pub abstraction: Abstraction,
}

/// The classes of a set of inputs.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Classification {
    /// The view.
    pub observe: View,
    /// Whether the classes are up to renaming.
    pub up_to_renaming: bool,
    /// The inputs, smallest first.
    pub inputs: Vec<Member>,
    /// One for each notion.
    pub results: Vec<NotionClasses>,
    /// What a limit left open. Inputs in different classes may then be equivalent after all.
    pub undecided: Vec<String>,
    /// Remarks on the inputs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One input.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Member {
    /// Its path, or `lib:NAME`.
    pub file: String,
    /// How many states it has in the view.
    pub states: usize,
}

/// The classes under one notion.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NotionClasses {
    /// The notion.
    pub notion: Notion,
    /// Its classes, in the order of their smallest members.
    pub classes: Vec<Class>,
}

/// Inputs that are equivalent.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Class {
    /// The member with the fewest states.
    pub smallest: String,
    /// Every member, smallest first.
    pub members: Vec<String>,
    /// Whether they are alike only because none of them shows anything.
    pub vacuous: bool,
}

/// Strong bisimulation takes one refinement over all the inputs. The other notions then compare
/// one member of each of its classes, where their fingerprints agree.
pub fn classify(
    inputs: Vec<Input>,
    options: &ClassifyOptions,
    budget: &Budget,
) -> Result<Classification> {
    let kept = if is_mixed(&inputs) { inputs.clone() } else { Vec::new() };
    let mut subjects: Vec<Subject> = inputs
        .into_iter()
        .map(|input| Subject::new(input, &Default::default(), &options.abstraction))
        .try_collect()?;
    let kept = kept.into_iter().zip(subjects.iter().map(Looseness::of)).collect_vec();
    Subject::align(&mut subjects)?;
    let are_protocols = subjects.iter().all(|subject| subject.protocol().is_some());
    let view = options.view.unwrap_or_else(|| main_view(&subjects));
    subjects.iter().try_for_each(|subject| subject.check_view(view))?;
    let protocols = || subjects.iter().filter(|subject| subject.protocol().is_some());
    let line_up = || {
        protocols()
            .tuple_windows()
            .all(|(a, b)| line_up::check(&[a.clone(), b.clone()], view).is_ok())
    };
    let up_to_renaming = options.matches_names.unwrap_or_else(|| !line_up());
    let notions = notions(options, view, are_protocols, up_to_renaming)?;

    let samples: Vec<_> = subjects
        .par_iter()
        .map(|subject| {
            let capped = super::entry::capped_for_keys(budget, subject.protocol());
            Sample::of(subject.clone(), view, None, capped.as_ref().unwrap_or(budget))
        })
        .collect();
    let (mut members, mut undecided) = (Vec::new(), Vec::new());
    for (subject, sample) in subjects.iter().zip(samples) {
        match sample {
            Err(Error::Limit(limit)) => {
                undecided.push(format!("{} is left out: {limit}", subject.file))
            }
            Ok(sample) if !are_protocols => members.push((
                subject,
                Sample { behaviour: Behaviour::of_labels(sample.behaviour.lts), ..sample },
            )),
            sample => members.push((subject, sample?)),
        }
    }
    members.sort_by_key(|(_, sample)| sample.states);
    let mut numbers = HashMap::new();
    let mut number = |symbol| {
        let fresh = numbers.len() as u32 + 1;
        *numbers.entry(symbol).or_insert(fresh)
    };
    let marks = members
        .iter()
        .map(|(_, sample)| sample.behaviour.symbols.iter().map(&mut number).collect_vec())
        .collect_vec();
    let side = |member: usize| (&members[member].1.behaviour, &marks[member][..]);
    let block = bisimulation_classes((0..members.len()).map(side), budget)?;
    let unmarked = marks.iter().map(|marks| vec![0; marks.len()]).collect_vec();
    let as_compared = || {
        let marks = if up_to_renaming { &unmarked } else { &marks };
        members.iter().zip(marks).map(|((_, sample), marks)| (&sample.behaviour, &marks[..]))
    };

    let mut results = Vec::new();
    for notion in notions {
        let criterion = Criterion { notion, partition: &options.partition, budget };
        let are_alike = |a: usize, b: usize| match notion {
            Notion::Syntactic => {
                Ok(block[a] == block[b] && have_same_declarations([members[a].0, members[b].0]))
            }
            _ if block[a] == block[b] => Ok(true),
            _ if up_to_renaming => {
                Ok(search([side(a).0, side(b).0], criterion, |_, _| Ok(()))?.is_ok())
            }
            Notion::Bisimulation => Ok(false),
            _ => criterion.holds(&Behaviour::abstracted([side(a), side(b)]).into()),
        };
        let widened = |blocks: &[u32]| blocks.iter().copied().map(u64::from).collect_vec();
        let fingerprints = match notion {
            Notion::Bisimulation if up_to_renaming => {
                bisimulation_classes(as_compared(), budget).map(|blocks| widened(&blocks)).ok()
            }
            Notion::Syntactic | Notion::Bisimulation => Some(widened(&block)),
            _ => as_compared().map(|it| fingerprint::of_outcomes(it, criterion)).try_collect().ok(),
        };
        // After a limit all share one, and each comparison that it stops is reported.
        let fingerprints = fingerprints.unwrap_or_else(|| vec![0; members.len()]);
        let mut classes: Vec<Vec<usize>> = Vec::new();
        let (mut class_of_block, mut alike) = (HashMap::new(), HashMap::<u64, Vec<usize>>::new());
        for member in 0..members.len() {
            let joins = |&class: &usize| {
                let first = classes[class][0];
                are_alike(first, member).unwrap_or_else(|error: Error| {
                    let [one, other] = [first, member].map(|it| &members[it].0.file);
                    undecided.push(format!("{notion} of {one} and {other}: {}", error.summary()));
                    false
                })
            };
            let twin = class_of_block.get(&block[member]).filter(|_| notion != Notion::Syntactic);
            let candidates = alike.entry(fingerprints[member]).or_default();
            let class = twin.copied().or_else(|| candidates.iter().copied().find(joins));
            let class = class.unwrap_or_else(|| {
                candidates.push(classes.len());
                classes.push(Vec::new());
                classes.len() - 1
            });
            classes[class].push(member);
            class_of_block.insert(block[member], class);
        }
        let class = |class: Vec<usize>| Class {
            smallest: members[class[0]].0.file.clone(),
            vacuous: class.len() > 1
                && notion != Notion::Syntactic
                && shows_nothing(side(class[0]).0, notion),
            members: class.iter().map(|&member| members[member].0.file.clone()).collect(),
        };
        results.push(NotionClasses { notion, classes: classes.into_iter().map(class).collect() });
    }
    let inputs = members
        .iter()
        .map(|(subject, sample)| Member { file: subject.file.clone(), states: sample.states })
        .collect();
    let notes = subjects.iter().flat_map(|it| it.assumptions.clone()).collect();
    let found = Classification { observe: view, up_to_renaming, inputs, results, undecided, notes };
    check_classes(&found, &kept, options, budget)?;
    Ok(found)
}

fn shows_nothing(behaviour: &Behaviour, notion: Notion) -> bool {
    behaviour.used(notion).is_empty()
        || notion == Notion::Language && !behaviour.lts.can_end(behaviour.lts.states())
}

fn notions(
    options: &ClassifyOptions,
    view: View,
    are_protocols: bool,
    up_to_renaming: bool,
) -> Result<Vec<Notion>> {
    let applies = |notion: &Notion| match notion {
        Notion::Syntactic => are_protocols && !up_to_renaming,
        _ if notion.needs_termination() && options.abstraction.ignore_end => false,
        _ => !notion.needs_outcomes() || (are_protocols && view.holdings.is_some()),
    };
    if let Some(notion) = options.notions.iter().find(|notion| !applies(notion)) {
        let refusal = Diagnostic::new(format!(
            "`{notion}` does not apply to these inputs in the `{view}` view"
        ));
        return Err(refusal.with_help("leave `-e` out to get every notion that does").into());
    }
    if options.partition == TimePartition::Any {
        return Err(Diagnostic::new("`--partition any` is not transitive, so it gives no classes")
            .with_help("give cuts")
            .into());
    }
    let notions = if options.notions.is_empty() {
        Notion::CHAIN.into_iter().filter(applies).collect()
    } else {
        options.notions.iter().copied().unique().collect_vec()
    };
    let checked = notions.iter().filter(|&&notion| {
        up_to_renaming || (view.states && are_protocols && notion != Notion::Syntactic)
    });
    checked.copied().try_for_each(|notion| check_question(notion, view))?;
    Ok(notions)
}

fn have_same_declarations(sides: [&Subject; 2]) -> bool {
    let as_written = |_, name: &str| name.to_owned();
    match sides.map(|side| side.protocol().map(|protocol| Declarations::of(protocol, &as_written)))
    {
        [Some(left), Some(right)] => difference([&left, &right]).is_none(),
        _ => false,
    }
}
