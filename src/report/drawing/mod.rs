//! Transition systems as pictures.

mod layout;
mod svg;

use itertools::Itertools;

pub use svg::{MOST_LABELS, STYLE};

use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::model::lts::{Lts, State};

/// The most states that one picture has.
pub const MAX_STATES: usize = 300;
/// The most arrows that one picture has. Steps between the same two states share one.
pub const MAX_ARROWS: usize = 1000;

/// States and arrows, perhaps with the path of a dialogue through them.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    /// The states.
    pub(crate) nodes: Vec<Node>,
    /// At most one from each state to each.
    pub(crate) arrows: Vec<Arrow>,
}

/// A state in a picture.
#[derive(Clone, Debug, Default)]
pub struct Node {
    /// Its text, which may be empty.
    pub caption: String,
    /// Whether every run starts here.
    pub is_start: bool,
    /// Whether a dialogue can end normally here.
    pub is_terminating: bool,
    /// Whether it has steps that are not drawn.
    pub has_more: bool,
    /// After how many moves the path stands here.
    pub visits: Vec<usize>,
}

/// The steps from one state to another.
#[derive(Clone, Debug)]
pub struct Arrow {
    /// The positions in [`Drawing::nodes`] of its two ends.
    pub ends: [usize; 2],
    /// Each label, after the numbers of the path's moves that have it.
    pub labels: Vec<(Vec<usize>, String)>,
}

impl Drawing {
    /// The reachable part of `lts`, with the captions that `captions` gives those states.
    pub(crate) fn of(
        lts: &Lts,
        captions: impl FnOnce(&[State]) -> Result<Vec<String>>,
    ) -> Result<Self> {
        let order = lts.reachable();
        if order.len() > MAX_STATES {
            return Err(too_many_states());
        }
        let mut drawing = Drawing::default();
        for (source, (&state, caption)) in order.iter().zip(captions(&order)?).enumerate() {
            let (is_start, is_terminating) = (source == 0, lts.is_terminating(state));
            drawing.nodes.push(Node { caption, is_start, is_terminating, ..Node::default() });
            let steps = lts.steps(state).iter().filter(|step| !step.is_termination(state));
            let by_target = steps.into_group_map_by(|step| step.target);
            drawing.arrows.extend(order.iter().enumerate().filter_map(|(target, state)| {
                let labels = by_target
                    .get(state)?
                    .iter()
                    .map(|step| (Vec::new(), lts.label(step.label).to_owned()));
                Some(Arrow { ends: [source, target], labels: labels.collect() })
            }));
        }
        if drawing.arrows.len() > MAX_ARROWS {
            Err(past_limit(format!("{MAX_ARROWS} arrows")))
        } else {
            Ok(drawing)
        }
    }
}

/// The refusal to draw more than [`MAX_STATES`].
pub fn too_many_states() -> Error {
    past_limit(format!("{MAX_STATES} states"))
}

fn past_limit(limit: String) -> Error {
    Diagnostic::new(format!("this picture is past the limit of {limit}"))
        .with_help(
            "minimise it with `-e bisimulation`, hide moves with `--hide`, or write `--to dot`",
        )
        .into()
}
