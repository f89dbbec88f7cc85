//! What is drawn of a space: all of a small one, and of a large one the part around a path.

use hashbrown::HashMap;
use itertools::Itertools;

use super::script::is_shown;
use super::space::{Space, Stride, common};
use crate::base::error::{Error, Result};
use crate::model::lts::{BreadthFirst, State};
use crate::report::drawing::{Arrow, Drawing, MOST_LABELS, Node};

const MOST_STATES_OF_A_WHOLE: usize = 24;
const MOST_ARROWS_OF_A_WHOLE: usize = 36;
/// In a part, the arrows of this many states are drawn: the last of the path, or the nearest.
const MOST_ALONG_A_PATH: usize = 10;
const MOST_WITHOUT_A_PATH: usize = 4;
/// Arrows off the path, from where it ends and from each other state.
const BRANCHES: [usize; 2] = [4, 2];

/// A state with its labels by target, in the order of their first steps.
type Fan = (State, Vec<(State, Vec<String>)>);

/// The picture, and whether it has everything. `length` is the number of the dialogue's moves.
pub(super) fn surroundings(
    space: &mut dyn Space,
    path: &[Stride],
    length: usize,
) -> Result<(Drawing, bool)> {
    let (mut fans, is_whole) = nearest(space, MOST_STATES_OF_A_WHOLE)?;
    let is_whole = is_whole
        && fans.iter().map(|(_, arrows)| arrows.len()).sum::<usize>() <= MOST_ARROWS_OF_A_WHOLE;
    if !is_whole && path.is_empty() {
        fans.truncate(MOST_WITHOUT_A_PATH);
    } else if !is_whole {
        let along = path.iter().rev().flat_map(|stride| [stride.target, stride.source]).unique();
        fans = along.take(MOST_ALONG_A_PATH).map(|state| fan(space, state)).try_collect()?;
    }

    let strides = path.iter().filter(|stride| is_shown(stride.number, length));
    let on_path = strides
        .clone()
        .filter(|it| it.label.is_some())
        .into_group_map_by(|it| (it.source, it.target));
    let mut states = fans.iter().map(|&(state, _)| state).collect_vec();
    let (mut arrows, mut is_cut) = (Vec::new(), HashMap::new());
    for (source, (state, targets)) in fans.into_iter().enumerate() {
        let mut room = if is_whole { usize::MAX } else { BRANCHES[source.min(1)] };
        is_cut.insert(state, false);
        for (target, labels) in targets {
            let taken = on_path.get(&(state, target)).map_or(&[][..], Vec::as_slice);
            if taken.is_empty() && room == 0 {
                is_cut.insert(state, true);
                continue;
            }
            room -= usize::from(taken.is_empty());
            let labels = worded(space, [state, target], labels, taken)?;
            let position = states.iter().position(|&it| it == target).unwrap_or(states.len());
            states.extend((position == states.len()).then_some(target));
            arrows.push(Arrow { ends: [source, position], labels });
        }
    }

    // A side that is left behind stays where it was.
    let stands_after = |number| {
        let reached = path.partition_point(|stride| stride.number <= number).checked_sub(1);
        reached.map_or(space.start(), |last| path[last].target)
    };
    let numbers = (0..=length).filter(|&number| length > 0 && is_shown(number, length));
    let mut visits = numbers.into_group_map_by(|&number| stands_after(number));
    let mut nodes = Vec::new();
    for (&state, caption) in states.iter().zip(distinct_captions(space, &states)?) {
        let has_more = is_cut
            .get(&state)
            .copied()
            .map_or_else(|| space.steps(state).map(|it| !it.is_empty()), Ok)?;
        let (is_start, is_terminating) = (state == space.start(), space.is_terminating(state));
        let visits = visits.remove(&state).unwrap_or_default();
        nodes.push(Node { caption, is_start, is_terminating, has_more, visits });
    }
    for &Stride { source, ref label, target, .. } in strides {
        // A silent step within one class of a branching bisimulation has no arrow.
        if let Some(label) = label.clone().filter(|label| label != "tau" || source != target)
            && !space.steps(source)?.contains(&(label, target))
        {
            return Err(Error::internal("a step of the dialogue is not in its graph"));
        }
    }
    Ok((Drawing { nodes, arrows }, is_whole))
}

/// An arrow's labels, each with a move that makes it and after the numbers of the path's moves that
/// have it. Those come first.
fn worded(
    space: &mut dyn Space,
    [source, target]: [State; 2],
    labels: Vec<String>,
    taken: &[&Stride],
) -> Result<Vec<(Vec<usize>, String)>> {
    let own =
        |label: &String| taken.iter().filter(|it| it.label.as_ref() == Some(label)).collect_vec();
    let mut worded = Vec::new();
    for label in labels.into_iter().sorted_by_key(|it| own(it).is_empty()) {
        let is_drawn = worded.len() < MOST_LABELS;
        let unseen =
            is_drawn.then(|| space.move_behind(source, &label, target)).transpose()?.flatten();
        let strides =
            own(&label).into_iter().map(|it| (unseen.as_ref().and(it.said.clone()), it.number));
        let by_move = strides.into_group_map().into_iter().sorted_by_key(|it| it.1[0]);
        for (said, moves) in by_move.pad_using(1, |_| (None, Vec::new())) {
            worded.push((
                moves,
                match (said.or(unseen.clone()), &label[..]) {
                    (Some(said), "tau") => format!("{said} (silent)"),
                    (Some(said), _) => format!("{said} / {label}"),
                    (None, "tau") => "(silent)".to_owned(),
                    (None, _) => label.clone(),
                },
            ));
        }
    }
    Ok(worded)
}

/// States that would look alike get the variables in which they differ, or else a number.
fn distinct_captions(space: &dyn Space, states: &[State]) -> Result<Vec<String>> {
    const MOST_VARIABLES: usize = 2;
    let mut captions = space.captions(states)?;
    let alike = |captions: &[String]| {
        let groups = captions.iter().zip(0..).into_group_map().into_values();
        groups.filter(|it: &Vec<usize>| it.len() > 1).collect_vec()
    };
    for group in alike(&captions) {
        let all: Vec<_> =
            group.iter().map(|&at| space.variables(&states[at..=at])).try_collect()?;
        let shared = common(all.iter().cloned());
        for (at, own) in group.into_iter().zip(&all) {
            let telling =
                own.iter().filter(|it| !shared.contains(it)).take(MOST_VARIABLES).join(", ");
            captions[at] = format!("{} {telling}", captions[at]).trim().to_owned();
        }
    }
    for (number, at) in alike(&captions).into_iter().flat_map(|group| (1..).zip(group)) {
        captions[at] = format!("{} #{number}", captions[at]).trim().to_owned();
    }
    Ok(captions)
}

fn fan(space: &mut dyn Space, state: State) -> Result<Fan> {
    let steps = space.steps(state)?;
    let order = steps.iter().map(|&(_, target)| target).unique().collect_vec();
    let mut labels = steps.into_iter().map(|(label, target)| (target, label)).into_group_map();
    Ok((
        state,
        order
            .into_iter()
            .map(|target| (target, labels.remove(&target).unwrap_or_default()))
            .collect(),
    ))
}

/// Up to `most` states from the start on, and whether there are no others.
fn nearest(space: &mut dyn Space, most: usize) -> Result<(Vec<Fan>, bool)> {
    let (mut search, mut fans) = (BreadthFirst::new(space.start()), Vec::new());
    while let Some((at, state)) = search.pop().filter(|_| fans.len() < most) {
        let (_, targets) = fan(space, state)?;
        targets.iter().for_each(|&(target, _)| search.reach(at, (), target));
        fans.push((state, targets));
        if search.nodes().len() > most && fans.len() >= MOST_WITHOUT_A_PATH {
            break;
        }
    }
    let is_whole = fans.len() == search.nodes().len();
    Ok((fans, is_whole))
}
