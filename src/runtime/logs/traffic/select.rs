//! What a selector reads in a message.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Ordering;

use serde_json_borrow::Value as Json;

use crate::model::language::bindings::{Comparison, Root, Selector, Step};

/// A value, or `None` for what is absent.
pub type Selected<'a> = Option<Cow<'a, Json<'a>>>;

/// A message with all that a binding can read beside it.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub message: &'a Json<'a>,
    pub request: Option<&'a dyn Kept>,
    pub http: Option<&'a Json<'a>>,
    pub item: Option<&'a Json<'a>>,
    /// What a request shares with its responses, or all messages of one entry of an archive.
    pub exchange: Option<u64>,
    pub is_event: bool,
    pub is_in_batch: bool,
}

/// A request's text, which is parsed only if a binding reads it.
pub trait Kept {
    fn json(&self) -> Option<&Json<'_>>;
}

impl Kept for Json<'_> {
    fn json(&self) -> Option<&Json<'_>> {
        Some(self)
    }
}

impl<'t> Kept for (&'t str, OnceCell<Option<Json<'t>>>) {
    fn json(&self) -> Option<&Json<'_>> {
        self.1.get_or_init(|| serde_json::from_str(self.0).ok()).as_ref()
    }
}

/// The member of an object.
pub fn member<'a>(object: &'a Json<'a>, name: &str) -> Option<&'a Json<'a>> {
    // Names are short and most differ in length, so a call to compare them would cost more.
    let is_it = |other: &str| other.len() == name.len() && other.bytes().eq(name.bytes());
    object.as_object()?.iter().find(|it| is_it(it.0)).map(|it| it.1)
}

fn holds(selected: &Selected<'_>) -> bool {
    !matches!(selected.as_deref(), None | Some(Json::Null | Json::Bool(false)))
}

fn follow<'a>(start: &'a Json<'a>, steps: &[Step]) -> Option<&'a Json<'a>> {
    steps.iter().try_fold(start, |value, step| match step {
        Step::Member(name) => member(value, name),
        Step::Item(position) => value.as_array()?.get(*position),
    })
}

/// Only numbers have an order.
fn order(left: &Selected<'_>, right: &Selected<'_>) -> Option<Ordering> {
    order_of(left.as_deref()?, right.as_deref()?)
}

fn order_of(left: &Json<'_>, right: &Json<'_>) -> Option<Ordering> {
    let exactly = left.as_i64().zip(right.as_i64()).map(|(left, right)| left.cmp(&right));
    exactly.or_else(|| left.as_f64()?.partial_cmp(&right.as_f64()?))
}

fn are_equal<'a>(left: &Selected<'a>, right: &Selected<'a>) -> bool {
    match left.as_deref().zip(right.as_deref()) {
        Some((left, right)) => are_alike(left, right),
        None => left.is_none() && right.is_none(),
    }
}

/// `1` and `1.0` are one number.
fn are_alike<'a>(left: &Json<'a>, right: &Json<'a>) -> bool {
    match (left, right) {
        (Json::Number(_), Json::Number(_)) => order_of(left, right).is_some_and(Ordering::is_eq),
        (Json::Array(these), Json::Array(those)) => {
            these.len() == those.len() && these.iter().zip(those).all(|(a, b)| are_alike(a, b))
        }
        _ => left == right,
    }
}

impl<'a> Scene<'a> {
    pub fn of(message: &'a Json<'a>) -> Self {
        let (request, http, item, exchange) = Default::default();
        Scene { message, request, http, item, exchange, is_event: false, is_in_batch: false }
    }

    /// Whether it is there, and is neither `null` nor `false`.
    pub fn holds(&self, selector: &'a Selector) -> bool {
        match selector {
            Selector::Or(parts) => parts.iter().any(|it| self.holds(it)),
            Selector::And(parts) => parts.iter().all(|it| self.holds(it)),
            Selector::Not(operand) => !self.holds(operand),
            Selector::Compare(comparison, sides) => self.compare(*comparison, sides),
            _ => holds(&self.select(selector)),
        }
    }

    #[inline(always)]
    pub fn select(&self, selector: &'a Selector) -> Selected<'a> {
        match selector {
            Selector::Path(start, steps) if matches!(**start, Selector::Root(Root::Message)) => {
                follow(self.message, steps).map(Cow::Borrowed)
            }
            _ => self.compute(selector),
        }
    }

    fn compute(&self, selector: &'a Selector) -> Selected<'a> {
        Some(Cow::Owned(match selector {
            Selector::Root(Root::Message) => return Some(Cow::Borrowed(self.message)),
            Selector::Root(Root::Request) => return self.request?.json().map(Cow::Borrowed),
            Selector::Root(Root::Http) => return self.http.map(Cow::Borrowed),
            Selector::Root(Root::Item) => return self.item.map(Cow::Borrowed),
            Selector::Root(Root::Exchange) => self.exchange?.into(),
            Selector::Root(Root::Event) => self.is_event.into(),
            Selector::Root(Root::Batch) => self.is_in_batch.into(),
            Selector::Path(start, steps) => match self.select(start)? {
                Cow::Borrowed(start) => return follow(start, steps).map(Cow::Borrowed),
                // What a selector has built is not a part of the message.
                Cow::Owned(_) => return None,
            },
            Selector::Text(text) => text.as_str().into(),
            Selector::Integer(number) => (*number).into(),
            Selector::Truth(truth) => (*truth).into(),
            Selector::Null => Json::Null,
            Selector::Absent | Selector::Name(_) | Selector::Any(_) => return None,
            Selector::Root(Root::Id | Root::Word | Root::Count | Root::Given) => return None,
            Selector::Literal(value) => value.into(),
            Selector::Object(members) => {
                let present = members.iter().filter_map(|(name, selector)| {
                    Some((name.as_str(), self.select(selector)?.into_owned()))
                });
                Json::Object(Vec::from_iter(present).into())
            }
            Selector::Tuple(parts) => {
                let part = |it| self.select(it).map(Cow::into_owned).unwrap_or_default();
                Json::Array(parts.iter().map(part).collect())
            }
            Selector::Or(parts) => return self.first_with(true, parts),
            Selector::And(parts) => return self.first_with(false, parts),
            Selector::Not(_) | Selector::Compare(..) => self.holds(selector).into(),
            Selector::If(parts) => {
                return self.select(&parts[if self.holds(&parts[0]) { 1 } else { 2 }]);
            }

            Selector::In(sought, members) => {
                let sought = self.select(sought);
                members.iter().any(|it| are_equal(&sought, &self.select(it))).into()
            }
            Selector::Count(operand) => match self.select(operand)?.as_ref() {
                Json::Array(items) => (items.len() as u64).into(),
                Json::Object(members) => (members.len() as u64).into(),
                _ => return None,
            },
            Selector::Matches(operand, pattern) => {
                let text = self.select(operand)?;
                let found = pattern.captures(text.as_str()?)?;
                found.get(1).or(found.get(0))?.as_str().to_owned().into()
            }
        }))
    }

    /// The items of an array, or the members of an object.
    pub fn items(&self, selector: &'a Selector) -> impl Iterator<Item = &'a Json<'a>> + use<'a> {
        let all =
            if let Some(Cow::Borrowed(all)) = self.select(selector) { Some(all) } else { None };
        all.into_iter().flat_map(|all| {
            let members = all.as_object().into_iter().flat_map(|it| it.values());
            all.as_array().into_iter().flatten().chain(members)
        })
    }

    fn first_with(&self, truth: bool, parts: &'a [Selector]) -> Selected<'a> {
        let (last, others) = parts.split_last()?;
        let mut others = others.iter().map(|it| self.select(it));
        others.find(|it| holds(it) == truth).unwrap_or_else(|| self.select(last))
    }

    fn compare(&self, comparison: Comparison, sides: &'a [Selector; 2]) -> bool {
        let (left, right) = (self.select(&sides[0]), self.select(&sides[1]));
        match comparison {
            Comparison::Equal => are_equal(&left, &right),
            Comparison::Unequal => !are_equal(&left, &right),
            Comparison::Less => order(&left, &right).is_some_and(Ordering::is_lt),
            Comparison::AtMost => order(&left, &right).is_some_and(Ordering::is_le),
            Comparison::Greater => order(&left, &right).is_some_and(Ordering::is_gt),
            Comparison::AtLeast => order(&left, &right).is_some_and(Ordering::is_ge),
        }
    }
}
