//! `compare --match-names`: the comparison under a renaming that is searched for.

use itertools::Itertools;

use super::check_question;
use crate::analysis::compare::{Comparison, Options, compare, main_view};
use crate::analysis::renaming::{Criterion, Pairs, Sample, completed, renaming, search};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::relation::Finding;
use crate::model::dialogue::View;
use crate::model::input::Input;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Behaviour, Renaming, Subject};

/// Compares in the main view, under the renaming for which the strongest notion holds. A notion is
/// `different` only if no renaming makes it hold. With neither a notion nor a view, the verdict is
/// that of bisimulation observing `moves,stores`. Also gives the options that were used in the end.
pub fn compare_matching_names(
    left: Input,
    right: Input,
    options: &Options,
    budget: &Budget,
) -> Result<(Comparison, Options)> {
    if left.protocol().is_none() && right.protocol().is_some() {
        let refusal = Diagnostic::new(
            "`--match-names` renames the right-hand input, and cannot give a protocol an automaton's labels",
        );
        return Err(refusal.with_help("put the automaton on the right").into());
    }
    if options.is_spectrum {
        let refusal = Diagnostic::new("`-e all` needs one renaming for every notion");
        return Err(refusal
            .with_help("find it with `--match-names` alone, and give it with `--rename`")
            .into());
    }
    let inputs = [left, right];
    let subjects = Subject::pair(inputs.clone(), &Default::default(), &options.abstraction)?;
    let view = options.view.unwrap_or_else(|| main_view(&subjects));
    let has_outcomes = view.holdings.is_some()
        && inputs[1].protocol().is_some()
        && !options.abstraction.ignore_end;
    let notions =
        if options.notions.is_empty() { &Notion::CHAIN[..] } else { &options.notions[..] };
    let notions = notions.iter().copied().filter(|&notion| {
        notion != Notion::Syntactic && (has_outcomes || !notion.needs_outcomes())
    });
    let notions = notions.sorted().dedup().pad_using(1, |_| Notion::Bisimulation).collect_vec();
    notions.iter().try_for_each(|&notion| check_question(notion, view))?;

    let under = |rename, view, notions: &[Notion]| {
        let options = Options {
            rename,
            view: Some(view),
            as_is: true,
            notions: notions.to_vec(),
            ..options.clone()
        };
        let [left, right] = inputs.clone();
        compare(left, right, &options, budget).map(|comparison| (comparison, options))
    };
    let sides = match behaviours(subjects, view, budget) {
        Err(Error::Limit(limit)) => Err(limit),
        sides => Ok(sides?),
    };
    let sides = sides.as_ref().map(<[Behaviour; 2]>::each_ref);
    let find = |notion| -> Result<Option<Pairs>> {
        let criterion = Criterion { notion, partition: &options.partition, budget };
        Ok(search(sides.map_err(Clone::clone)?, criterion, |_, _| Ok(()))?.ok())
    };
    let renamed = |pairs| {
        sides.map_or(Ok(Default::default()), |sides| {
            renaming(sides.map(|it| &it.symbols[..]), &completed(sides, pairs), &inputs[1])
        })
    };
    let found = notions.iter().map(|&notion| find(notion)).collect_vec();
    let best = found.iter().flatten().flatten().next().cloned();
    let is_ruled_out = found.iter().any(|found| matches!(found, Ok(None)));
    let mut rename = renamed(best.clone().unwrap_or_default())?;
    // A plain comparison goes on to the moves, unless the commitments already rule a match out.
    let mut in_moves = None;
    if options.is_plain() && view != View::MOVES && !is_ruled_out {
        in_moves = Some(match matching_moves(&inputs, best.clone(), options, budget) {
            Ok((closest, works)) => {
                rename = closest;
                Ok(works)
            }
            Err(error) => Err(error),
        });
    }
    let (mut comparison, used) = under(rename.clone(), view, &options.notions)?;
    let mut searched = notions
        .iter()
        .zip(found)
        .map(|(&notion, found)| (notion, view, found.map(|it| it.is_some())))
        .collect_vec();
    if let Some(found) = in_moves {
        let (notion, view) = (Notion::Bisimulation, View::MOVES_AND_STORES);
        comparison.results.extend(under(rename, view, &[notion])?.0.results);
        searched.push((notion, view, found));
    }

    let notes = comparison.notes.len();
    for (notion, view, found) in searched {
        let Some(finding) = comparison.results.iter_mut().find(|finding| {
            (finding.notion, finding.observe, finding.verdict) == (notion, view, Verdict::Different)
        }) else {
            continue;
        };
        match found {
            Ok(false) => comparison
                .notes
                .push(format!("no renaming makes `{notion}` hold, observing {view}")),
            Ok(true) => {
                *finding = Finding::undecided(
                    notion,
                    view,
                    format!("`{notion}` needs another renaming; ask for it alone (-e)"),
                )
            }
            Err(Error::Limit(limit)) => {
                *finding = Finding::undecided(
                    notion,
                    view,
                    format!("the search for a renaming takes {limit}"),
                )
            }
            Err(error) => return Err(error),
        }
    }
    // The search does not look at the text, so another renaming may suit that better.
    let asked = comparison.results.iter_mut().filter(|_| !options.notions.is_empty());
    for finding in asked.filter(|it| it.notion == Notion::Syntactic && !is_ruled_out) {
        if finding.verdict == Verdict::Different {
            let reason =
                "the texts differ under this renaming, and no other was tried for `syntactic`";
            (finding.verdict, finding.reason) = (Verdict::Undecided, Some(reason.to_owned()));
        }
    }
    if comparison.notes.len() == notes && best.is_some() && used.rename.is_empty() {
        comparison.notes.push("the names match as they are".to_owned());
    }
    comparison.summary = options.is_plain().then(String::new);
    comparison.conclude();
    Ok((comparison, used))
}

/// A renaming under which two protocols are bisimilar in moves and stores; or else the closest that
/// keeps the pairs of `so_far`. Also says which it is.
fn matching_moves(
    inputs: &[Input; 2],
    so_far: Option<Pairs>,
    options: &Options,
    budget: &Budget,
) -> Result<(Renaming, bool)> {
    let subjects = Subject::pair(inputs.clone(), &Default::default(), &options.abstraction)?;
    let sides = behaviours(subjects, View::MOVES_AND_STORES, budget)?;
    let (sides, partition) = (sides.each_ref(), &options.partition);
    let criterion = Criterion { notion: Notion::Bisimulation, partition, budget };
    let found = search(sides, criterion, |_, _| Ok(()))?.ok();
    let works = found.is_some();
    let pairs = completed(sides, found.or(so_far).unwrap_or_default());
    Ok((renaming(sides.map(|it| &it.symbols[..]), &pairs, &inputs[1])?, works))
}

fn behaviours([left, right]: [Subject; 2], view: View, budget: &Budget) -> Result<[Behaviour; 2]> {
    let are_protocols = right.protocol().is_some();
    let behaviour = |subject| {
        let Sample { behaviour, .. } = Sample::of(subject, view, None, budget)?;
        Ok(if are_protocols { behaviour } else { Behaviour::of_labels(behaviour.lts) })
    };
    let (left, right): (Result<_>, Result<_>) =
        rayon::join(|| behaviour(left), || behaviour(right));
    Ok([left?, right?])
}
