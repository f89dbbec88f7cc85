//! Bindings as they are written.

use super::sending::{Expectation, Framing, Purpose};
use super::{MessageKind, Selector};
use crate::model::language::syntax::Name;

/// A declaration about messages.
#[derive(Clone, Debug)]
pub(crate) enum Wiring {
    Binding(Binding),
    Read(Name, Selector),
    Spell(Name, Vec<Name>),
    Revision(String),
    Session(Selector),
    Conversation(Vec<Selector>),
    Send(Box<Template>),
    /// Its name, the earlier message that it reads, and its value.
    Header(Name, Option<Binding>, Selector),
    Framing(Framing),
}

/// `send NAME by AGENT is PURPOSE after EARLIER breaks RULE must get EXPECTATION => MESSAGE`.
#[derive(Clone, Debug)]
pub(crate) struct Template {
    pub name: Name,
    pub sender: Name,
    pub purpose: Purpose,
    /// It has no actions.
    pub after: Option<Binding>,
    pub breaks: Option<Name>,
    pub expects: Option<Expectation>,
    pub message: Option<Selector>,
}

/// `on KIND METHODS each ITEMS where CONDITION => ACTIONS`.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub kinds: Vec<MessageKind>,
    pub is_other: bool,
    pub methods: Vec<Method>,
    pub each: Option<Selector>,
    pub condition: Option<Selector>,
    pub actions: Vec<Action>,
}

#[derive(Clone, Debug)]
pub(crate) enum Method {
    One(String),
    ValuesOf(Name),
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Move { locution: Name, arguments: Vec<Selector>, assumed_of: Option<Name> },
    Breaks(Name),
    Sender(Selector),
    Revision(Selector),
    Once(Selector),
    Start,
    Stream,
}

impl Action {
    /// The locution or the requirement that it needs.
    pub fn subject(&self) -> Option<&Name> {
        match self {
            Action::Move { locution: name, .. } | Action::Breaks(name) => Some(name),
            Action::Sender(_)
            | Action::Revision(_)
            | Action::Once(_)
            | Action::Start
            | Action::Stream => None,
        }
    }
}
