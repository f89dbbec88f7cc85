//! Tests a program that runs, by playing the other agents of a protocol against it.
//!
//! A `Player` holds the dialogues: `text` in dialogue text, and `wire` in a standard's own messages.
//! `campaign` goes on until one shows a fault, and then shrinks that one. A `link` carries the
//! messages, and `pace` says how long to wait for them.

mod campaign;
mod link;
mod pace;
mod result;
mod text;
mod wire;

use std::ffi::OsString;
use std::time::Duration;

pub use self::result::{Speech, Trial};
use super::logs::{self, first_of_revisions, traffic::Model};
use super::monitor::Payloads;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::dialogue::{Level, Terms};
use crate::model::language::Protocol;
use crate::model::language::value::Scalar;

/// What is tested. It has no `Debug`, since it may hold secrets.
#[derive(Clone)]
pub enum Subject {
    /// A program with its arguments. It is started for each dialogue.
    Command(Vec<OsString>),
    /// A server to which each message is posted.
    Url {
        /// Where it is. No other address is tried.
        url: String,
        /// The name and the value of each further header.
        headers: Vec<(String, String)>,
    },
}

/// How a program is tested.
#[derive(Clone, Debug)]
pub struct Options {
    /// The agent that it plays.
    pub role: String,
    /// What is asked of it.
    pub level: Level,
    /// Fixes every choice that is made at random.
    pub seed: u64,
    /// How long it may take to speak.
    pub patience: Duration,
    /// After this long, no further dialogue is begun in search of a fault.
    pub duration: Duration,
    /// The weakest kind of rule whose breach is a fault.
    pub rules: logs::Level,
    /// Whether to speak dialogue text, even if the protocol has bindings.
    pub speaks_text: bool,
    /// In dialogue text, the locution that answers an illegal input.
    pub not_understood: String,
    /// The unsafe messages that may be sent, each with its value of `$given`.
    pub allowed: Vec<(String, serde_json::Value)>,
    /// Whether the result quotes what messages carry.
    pub payloads: Payloads,
}

impl Options {
    /// The defaults, for a program that plays `role`.
    pub fn new(role: impl Into<String>) -> Self {
        Options {
            role: role.into(),
            level: Level::Exhaustive,
            seed: 0,
            patience: Duration::from_secs(5),
            duration: Duration::from_secs(15),
            rules: logs::Level::Must,
            speaks_text: false,
            not_understood: Terms::default().not_understood,
            allowed: Vec::new(),
            payloads: Payloads::Withheld,
        }
    }
}

/// What all parts of a test share.
#[derive(Clone, Copy)]
struct Setting<'a> {
    subject: &'a Subject,
    options: &'a Options,
    role: Scalar,
    budget: &'a Budget,
    is_stopped: &'a dyn Fn() -> bool,
}

impl Setting<'_> {
    fn check(&self) -> Result<()> {
        if (self.is_stopped)() {
            return Err(Diagnostic::new("the test was interrupted").into());
        }
        Ok(self.budget.check()?)
    }
}

/// Looks for a fault in `subject`. Several protocols must be revisions of one standard, and each
/// that it takes up is tried.
///
/// `is_stopped` is asked many times a second. Once it says so, the program is ended, and the result
/// is an error.
pub fn test(
    protocols: &[Protocol],
    subject: &Subject,
    options: &Options,
    budget: &Budget,
    is_stopped: &dyn Fn() -> bool,
) -> Result<Trial> {
    let protocol = first_of_revisions(protocols)?;
    let role = protocol.agent_named(&options.role)?;
    let setting = Setting { subject, options, role, budget, is_stopped };
    if !options.speaks_text && !protocol.bindings.all.is_empty() {
        let models: Vec<_> = protocols.iter().map(Model::of).collect();
        return campaign::run(wire::Wire::new(&models, setting)?, setting);
    }
    let name = protocol.source.name();
    let refusal = match subject {
        _ if protocols.len() > 1 => format!("dialogue text shows no revision, so name one: {name}"),
        Subject::Url { .. } => format!("`--url` needs messages, but {name} is tested in text"),
        _ if !options.allowed.is_empty() => "`--allow` has no meaning in dialogue text".to_owned(),
        _ => return campaign::run(text::Text::new(protocol, setting)?, setting),
    };
    Err(Diagnostic::new(refusal).into())
}
