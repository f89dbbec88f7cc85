//! Which JSON messages are which moves.
//!
//! Bindings are how a protocol is spelled on the wire. They read only the message and never the
//! configuration, so they have no part in what the protocol allows, or in any comparison.

pub(crate) mod sending;
pub(crate) mod written;

use hashbrown::HashMap;

use super::syntax::Name;
use super::value::{Scalar, Sort};
use crate::base::source::Span;

/// What JSON-RPC calls a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MessageKind {
    /// JSON that is not JSON-RPC.
    Plain,
    Request,
    Notification,
    Result,
    Error,
    /// An array of messages, taken as a whole before each of them.
    Batch,
}

impl MessageKind {
    pub const ALL: [MessageKind; 6] =
        [Self::Plain, Self::Request, Self::Notification, Self::Result, Self::Error, Self::Batch];

    pub fn is_response(self) -> bool {
        matches!(self, MessageKind::Result | MessageKind::Error)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Bindings {
    pub all: Vec<Binding>,
    /// The methods that bindings name.
    pub methods: HashMap<String, usize>,
    /// For each of those and then for any other, by kind of message: the bindings to try, in order.
    pub candidates: Vec<[Vec<usize>; 6]>,
    /// For each of those methods, the kinds of message for which it is named.
    pub named_as: Vec<Vec<MessageKind>>,
    /// The agents, topics and enum values that a text stands for.
    pub spellings: HashMap<String, Vec<(Sort, Scalar)>>,
    pub revision: Option<String>,
    pub session: Option<Selector>,
    pub conversation: Vec<Selector>,
    pub sending: sending::Sending,
}

impl Bindings {
    /// The number of a method. Those that no binding names share one.
    pub fn method(&self, name: Option<&str>) -> usize {
        name.and_then(|name| self.methods.get(name)).copied().unwrap_or(self.methods.len())
    }

    /// The bindings that a message may match.
    pub fn to_try(&self, kind: MessageKind, method: usize) -> impl Iterator<Item = &Binding> {
        self.candidates[method][kind as usize].iter().map(|&number| &self.all[number])
    }

    pub fn spelled(&self, text: &str, sort: Sort) -> Option<Scalar> {
        self.spellings.get(text)?.iter().find(|it| it.0 == sort).map(|it| it.1)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// Whether it picks out messages of this protocol, by their method or their content.
    pub is_telling: bool,
    pub reads_request: bool,
    pub each: Option<Selector>,
    pub condition: Option<Selector>,
    pub actions: Vec<Action>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// With `assumed_of`, the move is that agent's, and is made only where it is legal.
    Move {
        locution: usize,
        arguments: Vec<Selector>,
        assumed_of: Option<Scalar>,
    },
    /// The message breaks the requirement with this number.
    Breaks(usize),
    Sender(Selector),
    Revision(Selector),
    /// A message with the same value as an earlier one of its conversation is a redelivery.
    Once(Selector),
    /// The log holds the conversation from its start.
    Start,
    /// The request may have any number of results.
    Stream,
}

/// An expression whose value is a part of a message, or is absent.
#[derive(Clone, Debug)]
pub(crate) enum Selector {
    Root(Root),
    Path(Box<Selector>, Vec<Step>),
    Text(String),
    Integer(i64),
    Truth(bool),
    Null,
    Absent,
    /// Checking replaces it by what it stands for.
    Name(Name),
    /// What `test` has put in place of a choice.
    Literal(serde_json::Value),
    Tuple(Vec<Selector>),
    /// A member that is absent is left out.
    Object(Vec<(String, Selector)>),
    /// One of these, as `test` chooses.
    Any(Vec<Selector>),
    /// The first that holds, or else the last.
    Or(Vec<Selector>),
    /// The first that does not hold, or else the last.
    And(Vec<Selector>),
    Not(Box<Selector>),
    If(Box<[Selector; 3]>),
    Compare(Comparison, Box<[Selector; 2]>),
    In(Box<Selector>, Vec<Selector>),
    Count(Box<Selector>),
    Matches(Box<Selector>, regex_lite::Regex),
}

impl Selector {
    pub fn operands(&mut self) -> Vec<&mut Selector> {
        use Selector::*;
        match self {
            Root(_) | Text(_) | Integer(_) | Truth(_) | Null | Absent | Name(_) | Literal(_) => {
                Vec::new()
            }
            Object(members) => members.iter_mut().map(|it| &mut it.1).collect(),
            Path(one, _) | Not(one) | Count(one) | Matches(one, _) => vec![one],
            Tuple(parts) | Any(parts) | Or(parts) | And(parts) => parts.iter_mut().collect(),
            If(parts) => parts.iter_mut().collect(),
            Compare(_, parts) => parts.iter_mut().collect(),
            In(member, parts) => parts.iter_mut().chain([&mut **member]).collect(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Root {
    Message,
    Request,
    Http,
    Exchange,
    Event,
    Batch,
    /// The item of an `each`.
    Item,
    /// An identifier that is new, and a number or a string.
    Id,
    /// A string that is new.
    Word,
    /// A number that is greater each time.
    Count,
    /// What the user gives with `--allow`.
    Given,
}

impl Root {
    pub const NAMES: [(&str, Root); 11] = [
        ("$", Root::Message),
        ("$request", Root::Request),
        ("$http", Root::Http),
        ("$exchange", Root::Exchange),
        ("$event", Root::Event),
        ("$batch", Root::Batch),
        ("@", Root::Item),
        ("$id", Root::Id),
        ("$word", Root::Word),
        ("$count", Root::Count),
        ("$given", Root::Given),
    ];

    /// Whether `test` makes it up, so that no message has it.
    pub fn is_chosen(self) -> bool {
        matches!(self, Root::Id | Root::Word | Root::Count | Root::Given)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Member(String),
    Item(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}
