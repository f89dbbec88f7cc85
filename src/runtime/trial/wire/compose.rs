//! Builds a message from a `send`, and from what has been said so far.

use fastrand::Rng;
use serde_json::Value;
use serde_json_borrow::Value as Json;

use crate::model::language::bindings::sending::{Earlier, Header, Purpose, Template};
use crate::model::language::bindings::{MessageKind, Root, Selector, Step};
use crate::model::language::value::Scalar;
use crate::runtime::logs::traffic::Scene;

/// A message of the dialogue. Its number is 1 more than its position.
pub struct Said {
    pub value: Value,
    pub kind: MessageKind,
    pub sender: Scalar,
    /// The position of the message that it replies to.
    pub request: Option<usize>,
    /// What `$http` gives, or `null`.
    pub http: Value,
    /// Whether it is a request that is still to be answered.
    pub is_open: bool,
    /// The templates that have followed it.
    pub followers: Vec<usize>,
}

/// An earlier message by its position, with the item of an `each`.
#[derive(Clone, Default)]
pub struct Source {
    pub position: Option<usize>,
    item: Option<Value>,
}

/// Runs `read` on the message at a position, or else on `null`.
fn within<T>(
    past: &[Said],
    position: Option<usize>,
    item: Option<&Value>,
    read: impl FnOnce(Scene<'_>) -> T,
) -> T {
    let said = position.map(|at| &past[at]);
    let message = said.map(|it| Json::from(&it.value)).unwrap_or_default();
    let request = said.and_then(|it| it.request).map(|at| Json::from(&past[at].value));
    let http = said.filter(|it| !it.http.is_null()).map(|it| Json::from(&it.http));
    let item = item.map(Json::from);
    let request = request.as_ref().map(|it| it as _);
    read(Scene { request, http: http.as_ref(), item: item.as_ref(), ..Scene::of(&message) })
}

pub fn holds(condition: &Selector, past: &[Said], position: usize) -> bool {
    within(past, Some(position), None, |scene| scene.holds(condition))
}

fn value_of(selector: &Selector, past: &[Said], source: &Source) -> Option<Value> {
    within(past, source.position, source.item.as_ref(), |scene| {
        Some(scene.select(selector)?.as_ref().into())
    })
}

/// The first string that a selector reads in any message.
pub fn first_text(selector: &Selector, past: &[Said]) -> Option<String> {
    let mut sources = (0..past.len()).map(|at| Source { position: Some(at), item: None });
    sources.find_map(|it| Some(value_of(selector, past, &it)?.as_str()?.to_owned()))
}

/// What in the message at a position is like `earlier`.
fn sources_at(earlier: &Earlier, past: &[Said], at: usize) -> Vec<Source> {
    const MOST_ITEMS: usize = 50;
    let said = &past[at];
    let method = said.request.map_or(said, |it| &past[it]).value["method"].as_str();
    let is_named =
        earlier.methods.is_empty() || earlier.methods.iter().any(|it| Some(&it[..]) == method);
    if !is_named || !earlier.kinds.contains(&said.kind) {
        return Vec::new();
    }
    within(past, Some(at), None, |scene| {
        let items = match &earlier.each {
            Some(each) => scene.items(each).map(Some).collect(),
            None => vec![None],
        };
        let fits = |&item: &Option<_>| {
            earlier.condition.as_ref().is_none_or(|it| Scene { item, ..scene }.holds(it))
        };
        let source =
            |item: Option<&Json<'_>>| Source { position: Some(at), item: item.map(Value::from) };
        items.into_iter().filter(fits).take(MOST_ITEMS).map(source).collect()
    })
}

/// What the template with this number can follow, the latest first.
pub fn sources(number: usize, template: &Template, past: &[Said]) -> Vec<Source> {
    const MOST_MESSAGES: usize = 8;
    let Some(earlier) = &template.after else { return vec![Source::default()] };
    let is_answer = template.purpose == Purpose::Answer;
    let is_free = |it: &Said| match it.kind {
        MessageKind::Request => it.is_open && !it.followers.contains(&number),
        _ => !is_answer || !it.followers.contains(&number),
    };
    // An answer follows the other side's request, and anything else one of its sender's own.
    let is_apt = |it: &Said| {
        (!is_answer && it.kind != MessageKind::Request)
            || is_answer != (it.sender == template.sender)
    };
    let free = (0..past.len()).rev().filter(|&at| is_free(&past[at]) && is_apt(&past[at]));
    let found = free.map(|at| sources_at(earlier, past, at)).filter(|it| !it.is_empty());
    found.take(MOST_MESSAGES).flatten().collect()
}

/// The headers for the last message, or `None` if HTTP cannot carry one of their values.
pub fn headers(declared: &[Header], past: &[Said]) -> Option<Vec<(String, String)>> {
    let last = past.len() - 1;
    let valued = declared.iter().filter_map(|Header { name, after, value }| {
        let source = match after {
            Some(earlier) => (0..last).rev().find_map(|at| sources_at(earlier, past, at).pop())?,
            None => Source { position: Some(last), item: None },
        };
        Some((name.clone(), value_of(value, past, &source)?.as_str()?.to_owned()))
    });
    let is_plain =
        |text: &str| text.bytes().all(|it| matches!(it, b' '..=b'~')) && text.trim() == text;
    valued.map(|it| Some(it).filter(|it| is_plain(&it.1))).collect()
}

/// Makes a message's choices. The seed 0 takes the first and plainest of each.
pub struct Chooser<'a> {
    random: Option<Rng>,
    /// Rises with each value that is made up.
    pub count: i64,
    given: Option<&'a Value>,
    /// Whether `"7"` may be used while the request `7` is in flight. JSON tells them apart, but no
    /// standard says in so many words that a program must.
    has_twins: bool,
    /// The form that its last identifier has taken.
    pub form: usize,
}

impl<'a> Chooser<'a> {
    pub fn new(seed: u64, count: i64, has_twins: bool) -> Self {
        Chooser {
            random: (seed != 0).then(|| Rng::with_seed(seed)),
            count,
            given: None,
            has_twins,
            form: 0,
        }
    }

    pub fn among<'t, T>(&mut self, all: &'t [T]) -> Option<&'t T> {
        all.get(self.random.as_mut().map_or(0, |it| it.usize(..all.len().max(1))))
    }

    pub fn build(
        &mut self,
        message: &Selector,
        given: Option<&'a Value>,
        past: &[Said],
        source: &Source,
    ) -> Option<Value> {
        let mut message = message.clone();
        self.given = given;
        self.settle(&mut message, past);
        value_of(&message, past, source)
    }

    fn settle(&mut self, selector: &mut Selector, past: &[Said]) {
        let literal =
            |value: Option<&Value>| value.cloned().map_or(Selector::Absent, Selector::Literal);
        match selector {
            Selector::Any(parts) => {
                *selector = self.among(parts).cloned().unwrap_or(Selector::Absent);
                self.settle(selector, past);
            }
            Selector::Path(start, steps) if matches!(**start, Selector::Root(Root::Given)) => {
                let part = steps.iter().fold(self.given, |value, step| match step {
                    Step::Member(name) => value?.get(name),
                    Step::Item(at) => value?.get(at),
                });
                *selector = literal(part);
            }
            Selector::Root(Root::Given) => *selector = literal(self.given),
            Selector::Root(root) if root.is_chosen() => {
                *selector = Selector::Literal(self.fresh(*root, past))
            }
            _ => selector.operands().into_iter().for_each(|it| self.settle(it, past)),
        }
    }

    fn fresh(&mut self, root: Root, past: &[Said]) -> Value {
        self.count += 1;
        let count = self.count;
        if root == Root::Count {
            return count.into();
        } else if root == Root::Word {
            // A server at a URL remembers earlier dialogues, so this cannot come from the seed.
            return format!("dialeq-{:016x}", fastrand::u64(..)).into();
        }
        let is_spare = |it: &&Said| it.kind.is_response() || (self.has_twins && it.is_open);
        let last = past.iter().rev().filter(is_spare).find_map(|it| it.value["id"].as_i64());
        let forms: [Value; 10] = [
            count.into(),
            count.into(),
            count.into(),
            0.into(),
            (-count).into(),
            (i64::from(i32::MAX) - count).into(),
            last.unwrap_or(count).to_string().into(),
            format!("id-{count}").into(),
            format!("é \"{count}\" \\ 😀").into(),
            format!("{count:0>64}").into(),
        ];
        self.form = self.random.as_mut().map_or(0, |it| it.usize(..forms.len()));
        let chosen = &forms[self.form];
        // Two of the forms are not new by their making.
        let is_used =
            matches!(self.form, 3 | 6) && past.iter().any(|it| has_part(&it.value, chosen));
        if is_used { count.into() } else { chosen.clone() }
    }
}

/// Whether an identifier is that of a message, or stands among its parameters.
fn has_part(value: &Value, id: &Value) -> bool {
    value.as_object().is_some_and(|all| {
        all.iter().any(|(name, it)| it == id || (name != "result" && has_part(it, id)))
    })
}
