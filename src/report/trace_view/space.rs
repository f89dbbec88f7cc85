//! States and steps to draw from, and the path of a dialogue through them.

use super::script::Taken;
use crate::base::error::Result;
use crate::model::lts::{BreadthFirst, Lts, State};

/// A transition system that may be worked out only as far as it is asked for.
pub(super) trait Space {
    fn start(&self) -> State;

    /// Each label with its target. The loop that marks termination is not among them.
    fn steps(&mut self, state: State) -> Result<Vec<(String, State)>>;

    /// For a protocol, one move that makes this step, unless the label shows it.
    fn move_behind(&mut self, source: State, label: &str, target: State) -> Result<Option<String>>;

    fn is_terminating(&self, state: State) -> bool;

    /// What to write on each of `states`.
    fn captions(&self, states: &[State]) -> Result<Vec<String>>;

    /// What holds of the variables in all of `states`.
    fn variables(&self, states: &[State]) -> Result<Vec<String>>;

    /// The state after each of a dialogue's steps.
    fn trace(&mut self, dialogue: &[&Taken]) -> Result<Vec<State>>;

    /// Its size, and whether it is minimised.
    fn description(&self) -> String;
}

pub(super) fn steps_of(lts: &Lts, state: State) -> Vec<(String, State)> {
    let steps = lts.steps(state).iter().filter(|step| !step.is_termination(state));
    steps.map(|step| (lts.label(step.label).to_owned(), step.target)).collect()
}

/// The items that are in each list.
pub(super) fn common(lists: impl Iterator<Item = Vec<String>>) -> Vec<String> {
    let shared =
        |these: Vec<_>, those: Vec<_>| these.into_iter().filter(|it| those.contains(it)).collect();
    lists.reduce(shared).unwrap_or_default()
}

/// One step of a path, or a move of the dialogue during which this side stands still.
#[derive(Clone, Debug, Default)]
pub(super) struct Stride {
    /// The number of the dialogue's move that it belongs to. Silent steps may share one.
    pub number: usize,
    pub source: State,
    pub label: Option<String>,
    /// The move that makes it, where that is known.
    pub said: Option<String>,
    pub target: State,
}

/// A run that follows as many of `labels` as any does, and how many that is. If `is_weak`, silent
/// steps are free on either side. `None` if the search would take long.
pub(super) fn longest_match(
    space: &mut dyn Space,
    labels: &[&str],
    is_weak: bool,
    most_work: usize,
) -> Result<Option<(Vec<Stride>, usize)>> {
    // Each state is met once for each number of labels that have been followed.
    let mut search = BreadthFirst::new((space.start(), 0));
    let (mut work, mut best) = (0, 0);
    while let Some((at, (source, followed))) = search.pop() {
        best = if followed > search[best].1 { at } else { best };
        let Some(&wanted) = labels.get(followed) else { break };
        let mut ways = vec![(None, source, followed + 1)];
        if !(is_weak && wanted == "tau") {
            let steps = space.steps(source)?;
            work += steps.len();
            ways = Vec::from_iter(steps.into_iter().filter_map(|(label, target)| {
                let followed = followed + usize::from(label == wanted);
                (label == wanted || (is_weak && label == "tau")).then_some((
                    Some(label),
                    target,
                    followed,
                ))
            }));
        }
        if work > most_work {
            return Ok(None);
        }
        for (label, target, now) in ways {
            search.reach(
                at,
                Stride { number: followed + 1, source, label, said: None, target },
                (target, now),
            );
        }
    }
    Ok(Some((search.path_to(best), search[best].1)))
}
