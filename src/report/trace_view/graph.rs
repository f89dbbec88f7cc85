//! One side's graph, with a path through it.

use itertools::Itertools;

use super::Graph;
use super::generated::Generated;
use super::minimised::Minimised;
use super::script::Cue;
use super::space::{Space, Stride};
use super::surroundings::surroundings;
use super::unfolding::Unfolding;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::model::dialogue::View;
use crate::model::lts::Side;
use crate::model::notion::Notion;
use crate::model::observed::Subject;

/// A protocol with more is drawn as the reference semantics unfolds it.
pub(super) const MOST_STATES_GENERATED: usize = 200_000;

/// The strides of a path, and a remark on it.
pub(super) type Path = (Vec<Stride>, Option<String>);

/// An input minimised for `notion`, or else unfolded.
pub(super) fn space<'a>(
    generated: &'a Result<Generated<'_>>,
    subject: &'a Subject,
    view: View,
    notion: Notion,
    budget: &'a Budget,
) -> Result<Box<dyn Space + 'a>> {
    Ok(match (generated, subject.lens(view)) {
        (Ok(generated @ Generated { depth: None, .. }), _) => {
            Box::new(Minimised::of(generated, &generated.lts, notion, budget)?)
        }
        (Ok(_) | Err(Error::Limit(_)), Some(lens)) => {
            Box::new(Unfolding::new(subject, lens, None, budget))
        }
        (Err(error), _) => return Err(error.clone()),
        (Ok(_), None) => return Err(Error::internal("an automaton is listed in part")),
    })
}

/// The steps that `side` makes among `cues`.
pub(super) fn own_path(space: &mut dyn Space, cues: &[Cue<'_>], side: Side) -> Result<Vec<Stride>> {
    let own = (1..).zip(cues).filter(|(_, cue)| cue.side == side);
    let own =
        own.filter_map(|(number, cue)| Some((number, cue.said, cue.taken.as_ref()?))).collect_vec();
    let targets = space.trace(&own.iter().map(|&(.., taken)| taken).collect_vec())?;
    let ends = [space.start()].into_iter().chain(targets).tuple_windows();
    let strides = own.into_iter().zip(ends).map(|((number, said, _), (source, target))| Stride {
        number,
        source,
        label: Some(said.label.clone()),
        said: Some(said.text.clone()),
        target,
    });
    Ok(strides.collect())
}

/// A space drawn around a path. A limit or a model error leaves the drawing out, and is named.
pub(super) fn graph(
    name: &str,
    space: &mut Result<Box<dyn Space + '_>>,
    length: usize,
    path: impl FnOnce(&mut dyn Space) -> Result<Path>,
) -> Result<Graph> {
    let drawn = space.as_mut().map_err(|error| error.clone()).and_then(|space| {
        let (path, remark) = path(&mut **space)?;
        let (drawing, is_whole) = surroundings(&mut **space, &path, length)?;
        let part = if path.is_empty() {
            "; the part near the start"
        } else {
            "; the part around the path"
        };
        let extent = format!("{}{}.", space.description(), if is_whole { "" } else { part });
        Ok(([extent].into_iter().chain(remark).collect(), Some(drawing)))
    });
    let (remarks, drawing) =
        drawn.or_else(|error| Ok::<_, Error>((vec![left_out(error)?], None)))?;
    Ok(Graph { name: name.to_owned(), remarks, drawing })
}

/// What to say in the place of a part that a limit or a model error kept from being made.
pub fn left_out(error: Error) -> Result<String> {
    match error {
        Error::Limit(limit) => Ok(format!("Left out: it would take {limit}.")),
        Error::Model { .. } => {
            Ok(format!("Left out, since the protocol has an error: {}.", error.summary()))
        }
        Error::Invalid(_) => Err(error),
    }
}
