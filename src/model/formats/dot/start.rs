//! Finds the initial state of a drawing, which DOT has no word for.

use itertools::Itertools;

use super::drawing::{Arrow, Drawing};
use crate::base::error::Result;
use crate::model::formats::sketch::{find_initial, some_of};
use crate::model::formats::start::{Origins, UNCLEAR, ask_for_initial, means_start, named_marker};

pub(super) struct Start {
    pub initial: usize,
    /// By node: whether it only holds the tail of the start arrow, and so is no state.
    pub is_marker: Vec<bool>,
    pub is_inferred: bool,
}

pub(super) fn find(drawing: &Drawing, wanted: Option<&str>) -> Result<Start> {
    let mut is_marker = markers(drawing);
    let mut is_inferred = false;
    let initial = match wanted {
        Some(wanted) => {
            let states = (0..is_marker.len()).map(|node| (drawing.id(node), drawing.name(node)));
            find_initial(drawing.source.name(), wanted, states)?
        }
        None => match marked(drawing, &is_marker)? {
            Some(node) => node,
            None => {
                is_inferred = true;
                evident(drawing, &is_marker)?
            }
        },
    };
    is_marker[initial] = false;
    Ok(Start { initial, is_marker, is_inferred })
}

/// Whether mCRL2 wrote this. It draws the initial state, not a final one, with two outlines.
pub(super) fn is_from_mcrl2(drawing: &Drawing) -> bool {
    let is_numbered = |id: &str| id.strip_prefix(['s', 'S']).is_some_and(is_numeral);
    drawing.graph.attributes.get("mclimit").is_some()
        && drawing.graph.nodes.iter().all(|node| is_numbered(&node.id.text))
}

fn is_numeral(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `__start0`, as LearnLib and AALpy write it.
fn is_conventional(id: &str) -> bool {
    id.strip_prefix("__start").is_some_and(is_numeral)
}

/// A marker is a node that no arrow enters, and that is named as one or drawn unlike a state.
fn markers(drawing: &Drawing) -> Vec<bool> {
    let nodes = &drawing.graph.nodes;
    let faintness = |node: usize| {
        let shape = drawing.attribute(node, "shape");
        [
            shape == "point",
            matches!(shape, "none" | "plain" | "plaintext"),
            drawing.captions[node].is_empty(),
            nodes[node].attributes.is_invisible(),
        ]
    };
    let arrows = drawing.arrows.iter().map(|arrow| (arrow.from, arrow.to, arrow.label.is_some()));
    let named = named_marker(arrows, |node| drawing.id(node));
    let looks_like_start = |arrow: &Arrow| {
        let mut traits = faintness(arrow.from).into_iter().zip(faintness(arrow.to));
        traits.any(|(tail, head)| tail && !head) || named == Some(arrow.from)
    };
    let mut is_marker = nodes.iter().map(|node| is_conventional(&node.id.text)).collect_vec();
    for arrow in drawing.arrows.iter().filter(|arrow| looks_like_start(arrow)) {
        is_marker[arrow.from] = true;
    }
    for arrow in &drawing.arrows {
        is_marker[arrow.to] = false;
    }
    is_marker
}

/// The state that the file marks as initial, if it marks one.
fn marked(drawing: &Drawing, is_marker: &[bool]) -> Result<Option<usize>> {
    let mut marks = Vec::new();
    for arrow in drawing.arrows.iter().filter(|arrow| is_marker[arrow.from]) {
        let (from, to) = (drawing.id(arrow.from), drawing.id(arrow.to));
        // Some converters leave a stray label on the arrow from `__start0`.
        if !is_conventional(from) && arrow.label.as_ref().is_some_and(|text| !means_start(text)) {
            let message = "this labelled arrow could mark the start or be the first transition";
            let help =
                format!("give `--initial {to}` for a mark, or `--initial {from}` for a step");
            return Err(drawing.error(arrow.span, message, help));
        }
        marks.push((arrow.to, arrow.span));
    }
    let is_from_mcrl2 = is_from_mcrl2(drawing);
    for (number, node) in drawing.graph.nodes.iter().enumerate() {
        if node.attributes.text("initial") == "true"
            || (is_from_mcrl2 && node.attributes.text("peripheries") == "2")
        {
            marks.push((number, node.id.span));
        }
    }
    let marks = marks.into_iter().unique_by(|&(node, _)| node).collect_vec();
    if let Some(&(_, second)) = marks.get(1) {
        let states = some_of(marks.iter().map(|&(node, _)| drawing.id(node)));
        let help = format!("choose one of {states} with `--initial STATE`");
        return Err(drawing.error(second, "more than one state is marked as initial", help));
    }
    Ok(marks.first().map(|&(node, _)| node))
}

/// The initial state of a file that marks none, where only one choice makes sense.
fn evident(drawing: &Drawing, is_marker: &[bool]) -> Result<usize> {
    let states = (0..is_marker.len()).filter(|&node| !is_marker[node]);
    let origins = Origins::of(states.clone(), drawing.arrows.iter().map(|it| (it.from, it.to)));

    // nuScr numbers its states from the initial one, and every label is a send or a receive.
    let is_message = |arrow: &Arrow| arrow.label.as_ref().is_some_and(|l| l.contains(['!', '?']));
    let is_from_nuscr = states.clone().all(|node| is_numeral(drawing.id(node)))
        && drawing.arrows.iter().all(is_message);
    let first = states.clone().next().filter(|&node| is_from_nuscr && drawing.id(node) == "0");
    let found = match first {
        Some(first) => Some(first).filter(|it| origins.reach_all && origins.likely.contains(it)),
        None => origins.evident(),
    };
    if let Some(initial) = found {
        return Ok(initial);
    }
    let (message, help) = match &origins.likely[..] {
        [] => ("this graph has no states", "add an edge: `a -> b`".to_owned()),
        likely => {
            (UNCLEAR, ask_for_initial("__start0 ->", likely.iter().map(|&it| drawing.id(it))))
        }
    };
    Err(drawing.error(drawing.graph.span, message, help))
}
