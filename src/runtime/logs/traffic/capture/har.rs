//! HTTP archives (HAR 1.2): the bodies of their entries, in the order in which they can have come.
//!
//! An archive has the time at which each request was made and its response ended, but not the time
//! of each event on a stream. A stream's first event is put at its start, and the rest at its end,
//! unless the client answers one of them sooner.

use std::borrow::Cow;
use std::collections::VecDeque;

use base64::Engine;
use hashbrown::{HashMap, HashSet};
use itertools::Itertools;
use serde_json::json;
use serde_json_borrow::Value as Json;

use super::{Events, Http, Listener, Origin};
use crate::base::error::Result;
use crate::runtime::logs::Line;
use crate::runtime::logs::traffic::select::{Scene, member};

/// A response that ends within this many milliseconds of a later request may have caused it.
const SLACK: f64 = 50.0;

pub fn entries<'a>(value: &'a Json<'a>) -> Option<&'a [Json<'a>]> {
    member(member(value, "log")?, "entries")?.as_array()
}

fn at<'a>(value: &'a Json<'a>, path: &[&str]) -> Option<&'a Json<'a>> {
    path.iter().try_fold(value, |value, name| member(value, name))
}

fn text_at<'a>(value: &'a Json<'a>, path: &[&str]) -> Option<&'a str> {
    at(value, path)?.as_str()
}

/// One body or one event.
struct Part {
    text: String,
    /// If it is JSON-RPC: the identifier of each message in it, with whether that is a request.
    ids: Option<Vec<(String, bool)>>,
}

impl Part {
    fn of(text: &str) -> Part {
        let value = serde_json::from_str::<Json<'_>>(text).unwrap_or_default();
        let messages = value.as_array().unwrap_or(std::slice::from_ref(&value));
        let is_rpc = messages.iter().any(|it| member(it, "jsonrpc").is_some());
        let id = |it| {
            Some((serde_json::to_string(member(it, "id")?).ok()?, member(it, "method").is_some()))
        };
        Part {
            text: text.to_owned(),
            ids: is_rpc.then(|| messages.iter().filter_map(id).collect()),
        }
    }

    fn ids(&self, of_requests: bool) -> impl Iterator<Item = &String> {
        self.ids.iter().flatten().filter(move |it| it.1 == of_requests).map(|it| &it.0)
    }
}

/// The start of the next request, if there is one and the archive gives its time.
type Next = Option<Option<f64>>;

struct Exchange {
    number: usize,
    line: usize,
    connection: String,
    /// For the request, and for the response.
    facts: [serde_json::Value; 2],
    request: Part,
    response: VecDeque<Part>,
    is_stream: bool,
    is_unrecorded: bool,
    is_after_all: bool,
    start: Option<f64>,
    end: Option<f64>,
}

impl Exchange {
    fn of(entry: &Json<'_>, number: usize, line: usize) -> Exchange {
        let body = |path: [&str; 2]| {
            let text = text_at(entry, &[path[0], path[1], "text"])?;
            if text_at(entry, &[path[0], path[1], "encoding"]) != Some("base64") {
                return Some(Cow::Borrowed(text));
            }
            let bytes = base64::prelude::BASE64_STANDARD.decode(text).ok()?;
            Some(Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()))
        };
        let headers = |side| {
            let all = at(entry, &[side, "headers"]).and_then(Json::as_array).unwrap_or_default();
            all.iter().filter_map(|it| {
                Some((text_at(it, &["name"])?.to_ascii_lowercase(), text_at(it, &["value"])?))
            })
        };
        let header: HashMap<_, _> = headers("request").chain(headers("response")).collect();
        let (asked, answered) = (body(["request", "postData"]), body(["response", "content"]));
        let kind = text_at(entry, &["response", "content", "mimeType"]).filter(|it| !it.is_empty());
        let kind = kind
            .or_else(|| headers("response").find(|it| it.0 == "content-type").map(|it| it.1))
            .unwrap_or_default();
        let answer = answered.as_deref().unwrap_or_default();
        let is_stream = kind.contains("event-stream")
            || ["data:", "event:"].iter().any(|it| answer.starts_with(it));
        let status = at(entry, &["response", "status"]).and_then(Json::as_i64);
        let url = text_at(entry, &["request", "url"]).unwrap_or_default();
        let url = url.split_once("://").map_or(url, |it| it.1);
        let (host, mut target) = url.split_at(url.find('/').unwrap_or(url.len()));
        let events = if is_stream {
            Events::all_in(answer)
        } else {
            vec![(String::new(), answer.to_owned())]
        };
        // A stream that names an endpoint belongs with what is posted there.
        if let Some((_, endpoint)) = events.first().filter(|it| it.0 == "endpoint") {
            target = endpoint.trim();
        }
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let header =
            serde_json::Map::from_iter(header.into_iter().map(|(name, it)| (name, it.into())));
        let facts = json!({"method": text_at(entry, &["request", "method"]), "path": path, "query": query, "header": header});
        let mut facts = [facts.clone(), facts];
        facts[1]["status"] = status.into();
        let start =
            text_at(entry, &["startedDateTime"]).and_then(|it| it.parse::<jiff::Timestamp>().ok());
        let start = start.map(|it| it.as_microsecond() as f64 / 1000.0);
        let is_json = |text: &&str| text.trim_start().starts_with(['{', '[']);
        let part = |text| Part::of(Some(text).filter(is_json).unwrap_or("{}"));
        let response = events.iter().map(|it| it.1.as_str()).filter(|it| !is_stream || is_json(it));
        Exchange {
            number,
            line,
            connection: host.to_owned(),
            request: part(asked.as_deref().unwrap_or_default()),
            response: response.map(part).collect(),
            is_stream,
            is_unrecorded: answer.is_empty()
                && status.is_none_or(|it| it == 200 || it == 0)
                && (is_stream || answered.is_none()),
            is_after_all: true,
            facts,
            start,
            end: start
                .zip(at(entry, &["time"]).and_then(Json::as_f64))
                .map(|(start, time)| start + time),
        }
    }

    /// A redirect or a demand to log in: the message never reached the other side.
    fn is_turned_away(&self) -> bool {
        let is_refused = self.facts[1]["status"].as_i64().is_some_and(|status| status >= 300);
        is_refused && self.request.ids.is_some() && self.response.iter().all(|it| it.ids.is_none())
    }

    /// A stream that answers no message of its own, and so may run beside all others.
    fn is_loose(&self) -> bool {
        self.is_stream
            && self.request.ids.is_none()
            && self.response.iter().any(|it| it.ids.is_some())
    }

    fn origin(&self) -> Origin<'_> {
        Origin { line: self.line, connection: &self.connection, ..Origin::default() }
    }

    fn send(&self, part: &Part, is_response: bool, listener: &mut dyn Listener) -> Result<()> {
        let facts = Json::from(&self.facts[usize::from(is_response)]);
        let is_event = is_response && self.is_stream;
        let is_loose = is_event && self.request.ids.is_none() && part.ids.is_some();
        let http = Some(Http {
            entry: self.number,
            facts: &facts,
            is_response,
            is_after_all: self.is_after_all,
            is_loose,
        });
        let origin = Origin { http, is_event, ..self.origin() };
        match serde_json::from_str(&part.text) {
            Ok(value) => listener.message(&value, origin),
            Err(_) => listener.unreadable(origin, "its JSON is malformed"),
        }
    }

    /// Gives out the next parts of the response, before a request that starts at `next`.
    fn release(&mut self, count: usize, next: Next, listener: &mut dyn Listener) -> Result<()> {
        let has_ended =
            |start| self.end.zip(start).map_or(!self.is_stream, |(end, start)| end <= start);
        self.facts[1]["is_in_order"] = next.is_none_or(has_ended).into();
        let parts = self.response.drain(..count.min(self.response.len())).collect_vec();
        parts.iter().try_for_each(|part| self.send(part, true, listener))
    }
}

/// `place` is the archive's text, and the line on which that starts.
pub fn read(entries: &[Json<'_>], place: (&str, usize), listener: &mut dyn Listener) -> Result<()> {
    let (mut waiting, mut asked) = (Vec::<Exchange>::new(), HashSet::new());
    let mut all = exchanges(entries, place, listener)?.into_iter().peekable();
    while let Some(mut exchange) = all.next() {
        let next = all.peek().map(|it| it.start);
        let answered = exchange.request.ids(false).collect_vec();
        waiting.sort_by(|a, b| a.end.partial_cmp(&b.end).unwrap_or(std::cmp::Ordering::Equal));
        for earlier in &mut waiting {
            let has_ended =
                earlier.end.zip(exchange.start).is_none_or(|(end, now)| end <= now + SLACK);
            let is_answered = |part: &Part| part.ids(true).any(|id| answered.contains(&id));
            let count = match has_ended && !earlier.is_loose() {
                true => usize::MAX,
                false if answered.is_empty() || earlier.connection != exchange.connection => 0,
                false => earlier.response.iter().position(is_answered).map_or(0, |at| at + 1),
            };
            earlier.release(count, Some(exchange.start), listener)?;
        }
        exchange.send(&exchange.request, false, listener)?;
        asked
            .extend(exchange.request.ids(true).map(|id| (exchange.connection.clone(), id.clone())));
        if exchange.is_unrecorded && exchange.request.ids(true).next().is_some() {
            listener.unreadable(exchange.origin(), "the archive has left out the response")?;
        } else if exchange.is_unrecorded && exchange.is_stream {
            listener.unrecorded(exchange.origin());
        }
        // Without JSON-RPC, a callback may overtake the response to the request that it answers.
        let is_early =
            if exchange.is_stream { !exchange.is_loose() } else { exchange.request.ids.is_none() };
        exchange.release(usize::from(is_early), next, listener)?;
        for stream in
            waiting.iter_mut().filter(|it| it.connection == exchange.connection && it.is_loose())
        {
            // Where results come on a stream of their own, each follows its request.
            while let Some(at) =
                stream.response.iter().position(|it| it.ids(false).next().is_some())
                && stream.response[at]
                    .ids(false)
                    .all(|id| asked.contains(&(stream.connection.clone(), id.clone())))
            {
                stream.release(at + 1, next, listener)?;
            }
        }
        waiting.push(exchange);
        waiting.retain(|it| !it.response.is_empty());
    }
    waiting.sort_by_key(Exchange::is_loose);
    waiting.iter_mut().try_for_each(|it| it.release(usize::MAX, None, listener))
}

/// In the order of their requests, each with the name of its connection.
fn exchanges(
    entries: &[Json<'_>],
    (text, mut line): (&str, usize),
    listener: &mut dyn Listener,
) -> Result<Vec<Exchange>> {
    let (mut all, mut sessions, mut counted) = (Vec::new(), HashMap::new(), 0);
    for (number, entry) in (1..).zip(entries) {
        let first_name = entry.as_object().and_then(|it| it.keys().next()).unwrap_or_default();
        let offset = first_name.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        if let Some(passed) = text.get(counted..offset) {
            (line, counted) = (line + passed.matches('\n').count(), offset);
        }
        listener.pace(&Line { number: line, text: String::new() })?;
        let mut exchange = Exchange::of(entry, number, line);
        if exchange.is_turned_away() {
            listener.skipped(line);
            continue;
        }
        let (bindings, facts) = (&listener.protocol().bindings, Json::from(&exchange.facts[1]));
        let scene = Scene { http: Some(&facts), ..Scene::of(&Json::Null) };
        let session =
            bindings.session.as_ref().and_then(|it| scene.select(it)).map(|it| it.to_string());
        // Where messages name their conversation, each side may have a host of its own.
        let host = Some(std::mem::take(&mut exchange.connection))
            .filter(|_| bindings.conversation.is_empty());
        // A session's identifier may let its holder in, so it is only numbered.
        let next = sessions.len() + 1;
        exchange.connection =
            format!("session {}", sessions.entry((host, session)).or_insert(next));
        all.push(exchange);
    }
    if all.iter().all(|it| it.start.is_some()) {
        all.sort_by(|a, b| a.start.partial_cmp(&b.start).unwrap_or(std::cmp::Ordering::Equal));
    }
    let mut latest_end = f64::MIN;
    for exchange in &mut all {
        exchange.is_after_all = exchange.start.is_none_or(|start| start >= latest_end);
        latest_end = latest_end.max(exchange.end.unwrap_or(f64::MIN));
    }
    Ok(all)
}
