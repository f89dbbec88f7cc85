//! How to build a protocol's messages, so that `test` can play an agent.

use super::{MessageKind, Selector};
use crate::base::source::Span;
use crate::model::language::protocol::Force;
use crate::model::language::value::Scalar;

#[derive(Clone, Debug, Default)]
pub(crate) struct Sending {
    pub templates: Vec<Template>,
    pub headers: Vec<Header>,
    pub framing: Framing,
}

/// How messages are told apart on standard input and output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Framing {
    #[default]
    Lines,
    /// Each follows a `Content-Length` header.
    Lengths,
}

/// When a message is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    Ordinary,
    /// At the start of each dialogue, in declared order.
    Opening,
    Closing,
    /// As soon as it can be.
    Answer,
    /// Only if the user names it.
    Unsafe,
    /// Only to test robustness.
    Illegal,
}

impl Purpose {
    pub const NAMES: [&str; 5] = ["opening", "closing", "answer", "unsafe", "illegal"];
    pub const NAMED: [Purpose; 5] =
        [Self::Opening, Self::Closing, Self::Answer, Self::Unsafe, Self::Illegal];
}

/// A `send`.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub name: String,
    pub sender: Scalar,
    pub purpose: Purpose,
    pub after: Option<Earlier>,
    /// The requirement that it is meant to break.
    pub breaks: Option<usize>,
    pub expects: Option<Expectation>,
    /// `None` is an HTTP `DELETE`.
    pub message: Option<Selector>,
    pub span: Span,
}

/// What an earlier message of the dialogue must be like.
#[derive(Clone, Debug)]
pub(crate) struct Earlier {
    pub kinds: Vec<MessageKind>,
    /// Any, if it is empty.
    pub methods: Vec<String>,
    pub each: Option<Selector>,
    pub condition: Option<Selector>,
}

/// What the reply to a message is to be like.
#[derive(Clone, Debug)]
pub(crate) struct Expectation {
    pub force: Force,
    pub wording: String,
    pub clause: Option<String>,
    pub condition: Selector,
}

/// A header of HTTP requests. Without `after`, its value is read from the message that it goes with.
#[derive(Clone, Debug)]
pub(crate) struct Header {
    pub name: String,
    pub after: Option<Earlier>,
    pub value: Selector,
}
