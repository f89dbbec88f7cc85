//! JSON traffic, judged by a protocol's own bindings and rules.
//!
//! `capture` finds the messages, and `message` works out what each is. A `Watch` follows one
//! connection under one model, and `state` makes the moves by the reference semantics.

mod bind;
mod capture;
mod connection;
mod dialogue;
mod keys;
mod live;
mod message;
mod model;
mod rpc;
mod select;
mod state;
mod verdict;
mod watch;
mod wording;

use hashbrown::HashMap;
use serde_json_borrow::Value as Json;

pub(super) use self::capture::is_framing;
pub(in crate::runtime) use self::capture::{Events, content_length};
use self::capture::{Listener, Origin, Record};
use self::connection::Connection;
use self::keys::Keys;
pub(in crate::runtime) use self::live::{Judged, Live};
use self::message::Captured;
pub(in crate::runtime) use self::model::Model;
pub(in crate::runtime) use self::select::Scene;
use self::select::member;
use self::watch::Heard;
use super::findings::Findings;
use super::result::{Read, Tally};
use super::{Conversation, Coverage, Format, Line, Lines, Log, json};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::{Budget, Meter};
use crate::model::dialogue::Violation;
use crate::model::language::Protocol;
use crate::model::language::bindings::MessageKind;
use crate::runtime::monitor::payloads::UNREADABLE;

struct Traffic<'a, 'f> {
    models: &'a [Model<'a>],
    findings: Findings<'f>,
    keys: Keys,
    connections: HashMap<String, Connection<'a>>,
    /// The number under which each session that a record names is shown.
    sessions: HashMap<String, usize>,
    /// The first message that could not be read and names no connection.
    stray_gap: Option<Violation>,
    conversations: Vec<Conversation>,
    coverage: Vec<Coverage>,
    read: Read,
    captured: u64,
    is_recognised: bool,
    budget: &'a Budget,
    meter: Meter<'a>,
}

/// Judges each connection by the one of `protocols` that is its revision.
pub(super) fn check(
    protocols: &[Protocol],
    lines: &mut Lines<'_>,
    skipped: Tally,
    findings: Findings<'_>,
    budget: &Budget,
) -> Result<Log> {
    if let Some(unbound) = protocols.iter().find(|it| it.bindings.all.is_empty()) {
        let message = format!(
            "{} holds JSON messages, but {} has no bindings",
            lines.name(),
            unbound.source.name()
        );
        let help = "say which messages are which moves, as in `on request \"ask\" => ask($.id)`";
        return Err(Diagnostic::new(message).with_help(help).into());
    }
    let models: Vec<_> = protocols.iter().map(Model::of).collect();
    let (keys, connections, sessions, stray_gap, conversations, coverage, captured, is_recognised) =
        Default::default();
    let (read, meter) = (Read { skipped, ..Read::default() }, budget.silent_meter());
    let mut traffic = Traffic {
        models: &models,
        findings,
        keys,
        connections,
        sessions,
        stray_gap,
        conversations,
        coverage,
        read,
        captured,
        is_recognised,
        budget,
        meter,
    };
    capture::read(lines, &mut traffic)?;
    traffic.finish()
}

/// Whether a binding for messages that are not JSON-RPC matches this one.
fn is_bound(protocol: &Protocol, message: &Json<'_>) -> bool {
    let bindings = &protocol.bindings;
    let mut all =
        bindings.candidates.last().into_iter().flat_map(|it| &it[MessageKind::Plain as usize]);
    all.any(|&it| bindings.all[it].condition.as_ref().is_none_or(|it| Scene::of(message).holds(it)))
}

/// Whether one matches the JSON on a line.
pub(super) fn binds(protocol: &Protocol, line: &str) -> bool {
    let objects =
        json::start(line).and_then(|start| json::objects::<Json<'_>>(&line[start..]).ok());
    objects.iter().flatten().any(|it| is_bound(protocol, it))
}

impl Traffic<'_, '_> {
    fn hear(&mut self, value: &Json<'_>, origin: Origin<'_>, is_in_batch: bool) -> Result<()> {
        self.captured += 1;
        let captured = Captured { value, origin, number: self.captured, is_in_batch };
        let mut heard = self.on_connection(captured)?;
        if heard == Heard::Restart {
            let old = self.connections.get(origin.connection);
            let overlaps = old.is_some_and(|it| it.watches[0].wire.requests.any_is_open());
            self.closed(origin.connection)?;
            heard = self.on_connection(captured)?;
            // Its name may stand for two connections at once, and then their messages are mixed.
            let new = self
                .connections
                .get_mut(origin.connection)
                .filter(|_| overlaps || origin.http.is_some());
            new.into_iter().flat_map(|it| &mut it.watches).for_each(|it| it.is_mixed = true);
        }
        self.is_recognised |= heard == Heard::Telling;
        match value.as_array() {
            Some(items) if !is_in_batch => {
                items.iter().try_for_each(|it| self.unwrapped(it, origin, true))?
            }
            _ if heard != Heard::Foreign => self.read.messages += 1,
            _ if value.as_object().is_some_and(|it| it.is_empty()) => {}
            _ => self.read.skipped.add(origin.line),
        }
        Ok(())
    }

    fn on_connection(&mut self, captured: Captured<'_>) -> Result<Heard> {
        let name = captured.origin.connection;
        let connection =
            self.connections.entry_ref(name).or_insert_with(|| Connection::new(self.models, name));
        connection.hear(captured, &mut self.keys, &mut self.findings)
    }

    /// Hears a message, or the one that a record holds.
    fn unwrapped(&mut self, value: &Json<'_>, origin: Origin<'_>, is_in_batch: bool) -> Result<()> {
        let protocol = self.models[0].protocol;
        let record =
            if origin.http.is_some() { Record::default() } else { Record::of(value, protocol) };
        let parsed = record.content.and_then(Json::as_str).map(serde_json::from_str::<Json<'_>>);
        let content = parsed.as_ref().map_or(record.content, |it| it.as_ref().ok());
        let first = content.map(|it| it.as_array().and_then(<[_]>::first).unwrap_or(it));
        let is_wrapper = first.is_some_and(|it| member(it, "jsonrpc").is_some())
            || (record.content.is_some()
                && !self.models.iter().any(|it| is_bound(it.protocol, value)));
        let name = record.connection.filter(|_| is_wrapper).map(|(name, is_session)| {
            let (name, next) = (
                name.as_str().map_or_else(|| name.to_string(), str::to_owned),
                self.sessions.len() + 1,
            );
            if is_session {
                format!("session {}", self.sessions.entry(name).or_insert(next))
            } else {
                name
            }
        });
        let connection = name.as_deref().unwrap_or(origin.connection);
        let origin =
            Origin { direction: record.direction.or(origin.direction), connection, ..origin };
        match content {
            _ if !is_wrapper => self.hear(value, origin, is_in_batch),
            Some(content) => self.hear(content, origin, is_in_batch),
            None => self.unreadable(origin, "its JSON is malformed"),
        }
    }

    fn finish(mut self) -> Result<Log> {
        let mut names: Vec<_> = self.connections.keys().cloned().collect();
        names.sort();
        names.iter().try_for_each(|name| self.closed(name))?;
        if !self.is_recognised {
            let model = self.models[0].protocol.source.name();
            let mut nothing = Format::Traffic.nothing_in(&self.findings.file);
            nothing.notes.push(format!("no binding of {model} picks out any of them"));
            nothing
                .notes
                .extend(self.stray_gap.map(|gap| format!("at line {}, {}", gap.line, gap.reason)));
            return Err(nothing.into());
        }
        self.conversations.sort_by_key(|it| it.first_line);
        for conversation in
            self.conversations.iter_mut().filter(|it| it.verdict == super::Legality::Legal)
        {
            if let Some(gap) = &self.stray_gap {
                (conversation.verdict, conversation.doubt) =
                    (super::Legality::Undecided, Some(gap.clone()));
            }
        }
        Ok(Log::new(Format::Traffic, self.read, self.conversations, self.findings, self.coverage))
    }
}

impl Listener for Traffic<'_, '_> {
    fn protocol(&self) -> &Protocol {
        self.models[0].protocol
    }

    fn pace(&mut self, line: &Line) -> Result<()> {
        line.pace(self.budget, &mut self.meter)
    }

    fn message(&mut self, value: &Json<'_>, origin: Origin<'_>) -> Result<()> {
        self.unwrapped(value, origin, false)
    }

    fn unreadable(&mut self, origin: Origin<'_>, cause: &str) -> Result<()> {
        let reason = format!("the message cannot be read: {cause}");
        let gap = Violation { line: origin.line, text: UNREADABLE.to_owned(), reason };
        self.read.unreadable.add(origin.line);
        let name = origin.connection;
        self.connections.entry_ref(name).or_insert_with(|| Connection::new(self.models, name));
        let struck =
            self.connections.iter_mut().filter(|(other, _)| name.is_empty() || *other == name);
        struck.flat_map(|(_, it)| &mut it.watches).for_each(|watch| watch.lose(&gap));
        if name.is_empty() {
            self.stray_gap.get_or_insert(gap);
        }
        Ok(())
    }

    fn skipped(&mut self, line: usize) {
        self.read.skipped.add(line);
    }

    fn closed(&mut self, connection: &str) -> Result<()> {
        let closing =
            self.connections.remove(connection).and_then(|it| it.close(&mut self.findings));
        let Some((mut watch, void)) = closing else { return Ok(()) };
        if watch.dialogues.is_empty() {
            self.stray_gap = self.stray_gap.take().or(watch.gap);
            return Ok(());
        }
        for at in 0..watch.dialogues.len() {
            self.meter.spend(256)?;
            self.conversations.push(watch.conclude(
                at,
                void.as_ref(),
                &self.keys,
                &mut self.findings,
            ));
        }
        watch.counts.coverage(watch.model.protocol).add_to(&mut self.coverage);
        Ok(())
    }

    fn unrecorded(&mut self, origin: Origin<'_>) {
        let watches =
            self.connections.get_mut(origin.connection).into_iter().flat_map(|it| &mut it.watches);
        watches.for_each(|watch| watch.lacks_requests = true);
    }
}
