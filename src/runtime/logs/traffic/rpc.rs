//! JSON-RPC 2.0: the kinds of message, which request a response answers, and the envelope's rules.

use std::collections::VecDeque;

use hashbrown::HashMap;
use hashbrown::hash_map::Entry;
use serde_json_borrow::Value as Json;

use crate::model::language::bindings::MessageKind;
use crate::model::language::value::Scalar;

/// A rule of JSON-RPC itself: its name, its clause and what it asks.
pub type Rule = [&'static str; 3];

const RESPONSES: &str = "JSON-RPC 2.0, section 5";
pub const ONE_OUTCOME: Rule =
    ["result_or_error", RESPONSES, "a response has a result or an error, and not both"];
pub const ANSWERS_A_REQUEST: Rule = [
    "answers_a_request",
    RESPONSES,
    "a response has the id of a request from the other side that has had no response",
];
const NOTIFICATIONS: &str = "JSON-RPC 2.0, section 4.1";
pub const NOTIFICATION_HAS_NO_ID: Rule =
    ["notification_has_no_id", NOTIFICATIONS, "this method is a notification, which has no id"];
pub const REQUEST_HAS_AN_ID: Rule =
    ["request_has_an_id", NOTIFICATIONS, "this method is a request, which has an id"];

/// Whether an error can be about input whose `id` was never read: a parse error, an invalid request,
/// or one of the server's own, with which a transport turns a message away.
fn may_precede_reading(code: i64) -> bool {
    matches!(code, -32700 | -32600 | -32099..=-32000)
}

pub struct Envelope<'a> {
    pub kind: MessageKind,
    pub method: Option<&'a str>,
    pub id: Option<&'a Json<'a>>,
    pub has_version: bool,
    pub has_one_outcome: bool,
    /// Whether it is an error that need not name a request.
    pub is_about_unread_input: bool,
}

impl<'a> Envelope<'a> {
    /// Without `jsonrpc`, a message is taken for JSON-RPC only where that `is_expected`.
    pub fn of(message: &'a Json<'a>, is_expected: bool) -> Self {
        let [mut version, mut method, mut id, mut result, mut error] = [None; 5];
        for (name, value) in message.iter_object().into_iter().flatten() {
            match name {
                "jsonrpc" => version = Some(value),
                "method" => method = Some(value),
                "id" => id = Some(value),
                "result" => result = Some(value),
                "error" => error = Some(value).filter(|it| !it.is_null()),
                _ => {}
            }
        }
        let method = method.and_then(Json::as_str);
        let is_answer = id.is_some() && result.or(error).is_some();
        let kind = match (method, id) {
            _ if version.is_none() && !(is_expected && (method.is_some() || is_answer)) => {
                MessageKind::Plain
            }
            (Some(_), Some(_)) => MessageKind::Request,
            (Some(_), None) => MessageKind::Notification,
            (None, _) if error.is_some() => MessageKind::Error,
            (None, _) => MessageKind::Result,
        };
        let code = error.and_then(|it| it.as_object()?.get("code")?.as_i64());
        Envelope {
            kind,
            method: method.filter(|_| kind != MessageKind::Plain),
            id,
            has_version: version.is_some(),
            has_one_outcome: !kind.is_response() || result.is_some() != error.is_some(),
            is_about_unread_input: id.is_none_or(Json::is_null)
                && code.is_some_and(may_precede_reading),
        }
    }
}

/// A request that can still be answered.
#[derive(Clone, Debug)]
pub struct Request {
    /// Unless the log does not show who it is.
    pub asker: Option<Scalar>,
    pub method: usize,
    /// The number of its message.
    pub number: u64,
    /// In an HTTP archive, the entry that has it as its request.
    pub entry: Option<usize>,
    /// Its JSON, if a binding reads that.
    pub text: Option<std::rc::Rc<str>>,
    pub streams: bool,
    pub is_illegal: bool,
    /// Whether a response has come that may have been for it.
    pub has_had_response: bool,
}

/// By the key of their `id`, oldest first. Each side has identifiers of its own.
#[derive(Clone, Default)]
pub struct Requests {
    open: HashMap<Scalar, VecDeque<Request>>,
}

/// More open requests than this with one `id` are not told apart.
const MOST_SEARCHED: usize = 1024;

impl Requests {
    pub fn add(&mut self, id: Scalar, request: Request) {
        let namesakes = self.open.entry(id).or_insert_with(|| VecDeque::with_capacity(1));
        let is_replaced = |old: &Request| {
            old.has_had_response && old.entry.is_none() && old.asker == request.asker
        };
        if namesakes.front().is_some_and(is_replaced) {
            namesakes.pop_front();
        }
        namesakes.push_back(request);
    }

    pub fn any_is_open(&self) -> bool {
        self.open.iter().any(|(&id, all)| id >= 0 && !all.is_empty())
    }

    /// The requests that a response may be for: one, or two that it cannot tell apart.
    /// They are closed, unless they stream or it is unclear which was meant.
    pub fn answer(
        &mut self,
        id: Scalar,
        sender: Option<Scalar>,
        entry: Option<usize>,
    ) -> Vec<Request> {
        let Entry::Occupied(mut slot) = self.open.entry(id) else { return Vec::new() };
        let namesakes = slot.get_mut();
        let is_for = |it: &Request| sender.is_none() || it.asker != sender;
        let mut newest = namesakes.iter().enumerate().rev().take(MOST_SEARCHED);
        let in_entry = entry.and_then(|_| newest.find(|(_, it)| it.entry == entry));
        let oldest = || namesakes.iter().enumerate().take(MOST_SEARCHED);
        let Some((first, request)) = in_entry.or_else(|| oldest().find(|it| is_for(it.1))) else {
            return Vec::new();
        };
        let others = oldest().filter(|&(at, it)| in_entry.is_none() && at != first && is_for(it));
        let rival = others.min_by_key(|(_, it)| it.asker == request.asker).map(|it| it.0);
        let mut answered = Vec::with_capacity(1);
        for at in rival.into_iter().chain([first]) {
            let request = &mut namesakes[at];
            let had_response = std::mem::replace(&mut request.has_had_response, true);
            match !request.streams && (rival.is_none() || had_response) {
                true => answered.extend(namesakes.remove(at)),
                false => answered.push(request.clone()),
            }
        }
        if namesakes.is_empty() {
            slot.remove();
        }
        answered
    }
}
