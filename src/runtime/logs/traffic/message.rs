//! Works out what one message is on its connection: its request, its sender and its moves.

use itertools::Itertools;
use serde_json_borrow::Value as Json;

use super::bind::Bound;
use super::capture::{Direction, Origin};
use super::keys::Keys;
use super::model::{Model, account, only_finds_revision};
use super::rpc::{self, Envelope, Request, Requests};
use super::select::Scene;
use super::state::Account;
use crate::model::language::bindings::{Action, MessageKind};
use crate::model::language::value::Scalar;
use crate::runtime::monitor::payloads::as_name;

/// A message as a capture gives it.
#[derive(Clone, Copy)]
pub struct Captured<'a> {
    pub value: &'a Json<'a>,
    pub origin: Origin<'a>,
    /// Counts all that the log holds.
    pub number: u64,
    pub is_in_batch: bool,
}

pub struct Message<'a> {
    pub captured: Captured<'a>,
    pub kind: MessageKind,
    /// For a response, that of its request.
    pub method: usize,
    method_name: Option<&'a str>,
    id: Option<Scalar>,
    /// Its moves have gone into the accounts.
    pub bound: Bound,
    pub accounts: Vec<Account>,
    /// Unless the log and the model leave it open.
    pub sender: Option<Scalar>,
    /// Whether only a like `id` shows that it answers the other side's request.
    pub is_sender_guessed: bool,
    /// The number of the latest message that its sender is known to have received, or 0.
    pub seen: u64,
    pub is_orphan: bool,
    has_reading: bool,
    /// Whether it has been found to break a MUST, and whether its request was.
    pub is_illegal: bool,
    pub answers_illegal: bool,
    pub broken: Option<rpc::Rule>,
    /// Its value for each selector of `conversation`.
    pub names: Vec<Option<String>>,
}

/// What a connection's messages so far say about its next one.
#[derive(Clone, Default)]
pub struct Wire {
    pub requests: Requests,
    /// Once a message has `jsonrpc`, JSON without it is other output.
    has_version: bool,
    /// The agent whose messages the capture calls outgoing.
    recorder: Option<Scalar>,
    /// The agents that have made requests. `None` is one that the log does not show.
    askers: Vec<Option<Scalar>>,
}

/// Stands for the `id` of an HTTP request that is not JSON-RPC.
fn id_of_entry(entry: usize) -> Scalar {
    -(entry as Scalar)
}

impl Wire {
    /// With `seeks_revision`, responses are asked for the revision too.
    pub fn read<'a>(
        &mut self,
        model: &'a Model<'a>,
        captured: Captured<'a>,
        seeks_revision: bool,
        keys: &mut Keys,
    ) -> Message<'a> {
        let (Captured { value, origin, .. }, bindings) = (captured, &model.protocol.bindings);
        let first = value.as_array().and_then(<[_]>::first);
        let envelope = Envelope::of(first.unwrap_or(value), model.is_rpc && !self.has_version);
        self.has_version |= envelope.has_version;
        let kind = if first.is_some() { MessageKind::Batch } else { envelope.kind };
        let http = origin.http.as_ref();
        let id = match envelope.kind {
            MessageKind::Plain => http.map(|it| id_of_entry(it.entry)),
            _ => envelope.id.map(|id| keys.of(id)),
        };
        let (is_event, is_in_batch) = (origin.is_event, captured.is_in_batch);
        let exchange = http.map(|it| it.entry as u64);
        let scene = Scene {
            exchange,
            http: http.map(|it| it.facts),
            is_event,
            is_in_batch,
            ..Scene::of(value)
        };
        let is_response = kind.is_response()
            || (kind == MessageKind::Plain && http.is_some_and(|it| it.is_response));
        let mut sender = self.labelled_sender(model, &origin, envelope.kind);
        if sender.is_none() && (kind.is_response() || kind == MessageKind::Batch) {
            sender = self.evident_sender(
                model,
                &envelope,
                Scene { message: first.unwrap_or(value), ..scene },
                keys,
            );
        }
        let entry = http.filter(|it| it.is_response == is_response).map(|it| it.entry);
        let requests = id
            .filter(|_| is_response)
            .map(|id| self.requests.answer(id, sender, entry))
            .unwrap_or_default();
        let mut message = Message {
            captured,
            kind,
            method: bindings.method(envelope.method.filter(|_| first.is_none())),
            method_name: envelope.method,
            id,
            bound: Bound::default(),
            accounts: Vec::new(),
            sender,
            is_sender_guessed: sender.is_none() && kind.is_response(),
            seen: if kind == MessageKind::Plain && http.is_some_and(|it| it.is_after_all) {
                u64::MAX
            } else {
                0
            },
            is_orphan: kind.is_response() && requests.is_empty(),
            has_reading: false,
            is_illegal: false,
            answers_illegal: false,
            broken: None,
            names: Vec::new(),
        };
        let is_refusal =
            || http.and_then(|it| it.facts.get("status").as_i64()).is_some_and(|it| it >= 400);
        if message.is_orphan
            && (envelope.is_about_unread_input || (kind == MessageKind::Error && is_refusal()))
        {
            message.is_orphan = false;
            return message;
        }
        message.check_envelope(model, &envelope);
        if requests.is_empty() {
            let exchange =
                scene.exchange.or(Some(captured.number).filter(|_| !is_response && !is_event));
            let asker = self.askers.iter().exactly_one().ok().filter(|_| is_response);
            let answerer = asker.and_then(|&asker| model.other(asker?));
            message.take_as(
                model,
                Scene { exchange, ..scene },
                sender.or(answerer),
                seeks_revision,
                keys,
            );
        }
        for request in &requests {
            let kept = (request.text.as_deref().unwrap_or_default(), std::cell::OnceCell::new());
            let exchange = scene.exchange.or(Some(request.number));
            let scene = Scene { request: Some(&kept), exchange, ..scene };
            message.answers_illegal |= request.is_illegal;
            message.is_sender_guessed |= request.asker.is_none();
            message.method = request.method;
            if kind.is_response() {
                message.seen = request.number;
            }
            message.method_name = model.methods.get(request.method).copied();
            let answerer = sender.or_else(|| model.other(request.asker?));
            message.take_as(model, scene, answerer, seeks_revision, keys);
        }
        if requests.len() > 1 {
            message.seen = 0;
            message.sender =
                message.accounts.iter().map(|it| it.sender).all_equal_value().ok().or(sender);
        }
        if let (Some(Direction::Outgoing(is_outgoing)), Some(sender), None) =
            (origin.direction, message.sender, self.recorder)
        {
            self.recorder = if is_outgoing { Some(sender) } else { model.other(sender) };
        }
        message
    }

    fn labelled_sender(
        &self,
        model: &Model<'_>,
        origin: &Origin<'_>,
        kind: MessageKind,
    ) -> Option<Scalar> {
        // The one who made the capture may have another role in each conversation.
        let has_one_role = model.protocol.bindings.conversation.is_empty();
        match (origin.direction, origin.http) {
            (Some(Direction::From(sender)), _) => Some(sender),
            _ if kind == MessageKind::Plain && !has_one_role => None,
            (Some(Direction::Outgoing(true)), _) if self.recorder.is_some() => self.recorder,
            (Some(Direction::Outgoing(false)), _) if self.recorder.is_some() => {
                model.other(self.recorder?)
            }
            _ if kind == MessageKind::Plain => None,
            // Over HTTP the first agent is the client.
            (_, Some(http)) => model.other(Scalar::from(!http.is_response)),
            (_, None) => model.other(0).filter(|_| origin.is_event),
        }
    }

    /// The sender that a message's own content shows, whatever it may answer.
    fn evident_sender<'a>(
        &self,
        model: &'a Model<'a>,
        envelope: &Envelope<'_>,
        scene: Scene<'a>,
        keys: &mut Keys,
    ) -> Option<Scalar> {
        let bindings = &model.protocol.bindings;
        let all = bindings.to_try(envelope.kind, bindings.method(envelope.method));
        if !envelope.kind.is_response() {
            let bound = Bound::of(model.protocol, all, scene, keys);
            return bound.sender.or_else(|| model.senders(&bound).into_iter().exactly_one().ok());
        }
        let hints = all.filter(|it| it.actions.iter().any(|it| matches!(it, Action::Sender(_))));
        Bound::of(model.protocol, hints, scene, keys)
            .sender
            .or_else(|| model.other(model.only_asker?))
    }

    /// Keeps a request for its responses.
    pub fn remember(&mut self, model: &Model<'_>, message: &Message<'_>, seeks_revision: bool) {
        let Captured { value, origin, number, .. } = message.captured;
        let entry = origin.http.filter(|it| !it.is_response).map(|it| it.entry);
        let is_plain = message.kind == MessageKind::Plain && entry.is_some();
        let Some(id) = message.id.filter(|_| is_plain || message.kind == MessageKind::Request)
        else {
            return;
        };
        let is_read = seeks_revision || model.reads_request[message.method];
        let text = is_read.then(|| serde_json::to_string(value).unwrap_or_default().into());
        let (asker, method, streams) =
            (message.sender, message.method, is_plain || message.bound.streams);
        // An HTTP request that is not JSON-RPC is owed nothing.
        self.requests.add(
            id,
            Request {
                asker,
                method,
                number,
                entry,
                text,
                streams,
                has_had_response: is_plain,
                is_illegal: message.is_illegal,
            },
        );
        if !self.askers.contains(&asker) {
            self.askers.push(asker);
        }
    }
}

impl<'a> Message<'a> {
    fn check_envelope(&mut self, model: &Model<'_>, envelope: &Envelope<'_>) {
        let is_named_as = |kind| model.protocol.bindings.named_as[self.method].contains(&kind);
        let is_only = |kind, other| is_named_as(kind) && !is_named_as(other);
        use MessageKind::{Batch, Notification, Request};
        self.broken = match self.kind {
            Batch => None,
            Request if is_only(Notification, Request) => Some(rpc::NOTIFICATION_HAS_NO_ID),
            Notification if is_only(Request, Notification) => Some(rpc::REQUEST_HAS_AN_ID),
            _ => (!envelope.has_one_outcome).then_some(rpc::ONE_OUTCOME),
        };
    }

    /// Adds the accounts of one reading.
    fn take_as<'s>(
        &mut self,
        model: &'s Model<'s>,
        scene: Scene<'s>,
        sender: Option<Scalar>,
        seeks_revision: bool,
        keys: &mut Keys,
    ) {
        let bindings = &model.protocol.bindings;
        // The receiver will most likely take it for what its method is.
        let kind = if self.broken == Some(rpc::NOTIFICATION_HAS_NO_ID) {
            MessageKind::Notification
        } else {
            self.kind
        };
        let all = bindings.to_try(kind, self.method);
        let all = all.filter(|it| match it.actions[..] {
            [Action::Sender(_)] => sender.is_none(),
            _ => seeks_revision || !kind.is_response() || !only_finds_revision(it),
        });
        let mut bound = Bound::of(model.protocol, all, scene, keys);
        let name = |it: std::borrow::Cow<'_, Json<'_>>| match it.as_ref() {
            Json::Str(text) => Some(text.to_string()),
            Json::Number(_) => serde_json::to_string(&it).ok(),
            _ => None,
        };
        self.names =
            bindings.conversation.iter().map(|it| scene.select(it).and_then(name)).collect();
        self.sender = sender.or(bound.sender);
        if let Some(sender) = self.sender {
            self.accounts.push(account(sender, std::mem::take(&mut bound.moves)));
        } else {
            let senders = model.senders(&bound);
            self.sender = senders.iter().copied().exactly_one().ok();
            self.accounts.extend(senders.into_iter().map(|it| account(it, bound.moves.clone())));
        }
        if std::mem::replace(&mut self.has_reading, true) {
            // Of two readings, a rule is broken only if it is in both.
            bound.breaks.retain(|it| self.bound.breaks.contains(it));
            bound.is_telling |= self.bound.is_telling;
            bound.defect = bound.defect.filter(|_| self.bound.defect.is_some());
        }
        self.bound = bound;
    }

    pub fn has_moves(&self) -> bool {
        self.accounts.iter().any(|it| !it.moves.is_empty())
    }

    /// Its kind, method and identifier, and nothing that it carries.
    pub fn description(&self, keys: &Keys) -> Option<String> {
        let method = self.method_name.map(as_name);
        let head = match (self.kind, method) {
            (MessageKind::Plain, _) => return None,
            (MessageKind::Batch, _) => return Some("a batch".to_owned()),
            (MessageKind::Request, Some(method)) => format!("request {method}"),
            (MessageKind::Notification, Some(method)) => format!("notification {method}"),
            (MessageKind::Error, Some(method)) => format!("error for {method}"),
            (MessageKind::Error, None) => "error".to_owned(),
            (_, Some(method)) => format!("result of {method}"),
            (_, None) => "result".to_owned(),
        };
        Some(self.id.map_or(head.clone(), |id| format!("{head}, id {}", keys.text(id))))
    }
}
