//! Applies a protocol's bindings to a message.

use std::borrow::Cow;

use serde_json_borrow::Value as Json;

use super::keys::{Keys, ordered, whole};
use super::select::Scene;
use crate::model::language::bindings::{Action, Binding, Selector};
use crate::model::language::value::{Domain, Openness, Scalar, Shape, Sort, Value};
use crate::model::language::{Move, Protocol};

/// What the bindings say of a message.
#[derive(Clone, Debug, Default)]
pub struct Bound {
    /// Each with whether it is only assumed. The others have no speaker yet.
    pub moves: Vec<(Move, bool)>,
    pub breaks: Vec<usize>,
    pub sender: Option<Scalar>,
    pub revision: Option<String>,
    /// What `ONCE` has read.
    pub identity: Option<Scalar>,
    pub starts: bool,
    pub streams: bool,
    /// Whether it is a message of this protocol, and not just any JSON-RPC.
    pub is_telling: bool,
    /// Why a binding that matches it gives no move.
    pub defect: Option<String>,
}

impl Bound {
    pub fn of<'a>(
        protocol: &'a Protocol,
        bindings: impl Iterator<Item = &'a Binding>,
        scene: Scene<'a>,
        keys: &mut Keys,
    ) -> Bound {
        let mut bound = Bound::default();
        for binding in bindings {
            let Some(each) = &binding.each else {
                bound.apply(protocol, binding, scene, keys);
                continue;
            };
            for item in scene.items(each) {
                bound.apply(protocol, binding, Scene { item: Some(item), ..scene }, keys);
            }
        }
        bound
    }

    fn apply<'a>(
        &mut self,
        protocol: &Protocol,
        binding: &'a Binding,
        scene: Scene<'a>,
        keys: &mut Keys,
    ) {
        if binding.condition.as_ref().is_some_and(|it| !scene.holds(it)) {
            return;
        }
        self.is_telling |= binding.is_telling;
        for action in &binding.actions {
            match action {
                Action::Start => self.starts = true,
                Action::Stream => self.streams = true,
                Action::Once(selector) => {
                    self.identity = scene.select(selector).map(|it| keys.of(&it))
                }
                Action::Breaks(requirement) => self.breaks.push(*requirement),
                Action::Revision(selector) => {
                    let named =
                        scene.select(selector).and_then(|it| it.as_str().map(str::to_owned));
                    self.revision = named.or(self.revision.take());
                }
                Action::Sender(selector) => {
                    let agent = |it: Cow<'_, Json<'_>>| {
                        protocol.bindings.spelled(it.as_str()?, Sort::Agent)
                    };
                    self.sender = scene.select(selector).and_then(agent).or(self.sender);
                }
                Action::Move { locution, arguments, assumed_of } => {
                    let parameters = &protocol.vocabulary.locutions[*locution].parameters;
                    let read = parameters.iter().zip(arguments).map(|(domain, selector)| {
                        argument(protocol, domain, selector, scene, keys).ok_or(domain)
                    });
                    match read.collect() {
                        Ok(arguments) => {
                            let speaker = assumed_of.unwrap_or_default();
                            let made = Move { speaker, locution: *locution, arguments };
                            self.moves.push((made, assumed_of.is_some()));
                        }
                        Err(Domain { text, .. }) => {
                            let name = protocol.vocabulary.locution_text(*locution);
                            let place = protocol.source.location(binding.span);
                            self.defect = Some(format!(
                                "it has no value of the type `{text}` for `{name}` ({place})"
                            ));
                        }
                    }
                }
            }
        }
    }
}

fn argument<'a>(
    protocol: &Protocol,
    domain: &Domain,
    selector: &'a Selector,
    scene: Scene<'a>,
    keys: &mut Keys,
) -> Option<Value> {
    if (domain.sort, domain.shape) == (Sort::Bool, Shape::Plain) {
        return Some(scene.holds(selector).into()).filter(|it| domain.contains(it));
    }
    let mut scalar = |value: &Json<'_>| {
        let member = match (domain.openness, domain.sort) {
            _ if value.is_null() => return None,
            (Some(Openness::Key | Openness::Secret), _) => return Some(keys.of(value)),
            (Some(Openness::Number), _) => return ordered(value),
            (Some(Openness::Integer), _) => return whole(value),
            (None, Sort::Int) => whole(value),
            (None, Sort::Bool) => value.as_bool().map(Scalar::from),
            (None, sort) => protocol.bindings.spelled(value.as_str()?, sort),
        };
        member.filter(|&it| domain.members.position(it).is_some())
    };
    let selected = scene.select(selector);
    match domain.shape {
        Shape::Plain => scalar(selected.as_deref()?).map(Value::One),
        Shape::Optional => {
            Some(selected.as_deref().and_then(scalar).map_or(Value::None, Value::One))
        }
        Shape::Set => {
            let items = selected.as_deref().and_then(Json::as_array).unwrap_or_default();
            Some(Value::Set(items.iter().filter_map(scalar).collect()))
        }
    }
}
