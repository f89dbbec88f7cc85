//! One conversation of JSON traffic, followed in two ways while the log may lack a part of it.
//!
//! The strict way takes the log as whole. The lenient way allows for whatever came before the log
//! and for whatever an unheard side may have said. A finding of both stands at once. A finding of
//! the strict way alone is held, and stands only once the log has shown the start and both sides.

use hashbrown::HashSet;

use super::message::Message;
use super::model::Model;
use super::state::{Breach, Cause, Knowledge, Outcome};
use crate::model::dialogue::{Fault, Violation};
use crate::model::language::protocol::Force;
use crate::model::language::value::Scalar;
use crate::runtime::logs::Finding;

/// A log that is not whole after this many messages is followed in the lenient way alone.
const PATIENCE: usize = 1000;

/// Whose messages a log has shown.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sides {
    /// At most one agent's, and this one's if that is known.
    One(Option<Scalar>),
    Several,
}

#[derive(Clone)]
pub struct Dialogue {
    pub name: String,
    pub first_line: usize,
    pub last_line: usize,
    pub messages: usize,
    pub crossed: usize,
    strict: Knowledge,
    lenient: Option<Knowledge>,
    /// Whether the log has shown its start.
    has_start: bool,
    pub sides: Sides,
    pub has_unknown_sender: bool,
    /// Whether a response has come for a request from before the log.
    has_earlier_part: bool,
    /// The keys that `ONCE` has read.
    delivered: HashSet<Scalar>,
    pub held: Vec<Finding>,
    pub violation: Option<Violation>,
    pub doubt: Option<Violation>,
}

/// A rule that a message breaks.
pub struct Broken {
    pub breach: Breach,
    pub account: usize,
    pub sender: Option<Scalar>,
    /// Whether it does so whatever the log lacks.
    pub is_firm: bool,
    /// The values that `state` may have had.
    pub states: String,
}

impl Dialogue {
    pub fn new(model: &Model<'_>, name: String, line: usize, is_whole: bool) -> Self {
        let has_all = is_whole || model.protocol.vocabulary.agents.len() == 1;
        Dialogue {
            name,
            first_line: line,
            last_line: line,
            messages: 0,
            crossed: 0,
            strict: Knowledge::start(model.protocol),
            lenient: None,
            has_start: is_whole,
            sides: if has_all { Sides::Several } else { Sides::One(None) },
            has_unknown_sender: false,
            has_earlier_part: false,
            delivered: HashSet::new(),
            held: Vec::new(),
            violation: None,
            doubt: None,
        }
    }

    pub fn is_whole(&self) -> bool {
        self.has_start && self.sides == Sides::Several
    }

    /// What is known, whatever the log lacks.
    pub fn knowledge(&self) -> &Knowledge {
        self.lenient.as_ref().unwrap_or(&self.strict)
    }

    /// Allows for a message that cannot be read.
    pub fn forget(&mut self) {
        self.strict.forget_all();
        self.lenient.iter_mut().for_each(Knowledge::forget_all);
    }

    /// The rules that a message breaks, or `None` if it belongs to a new conversation.
    pub fn hear(
        &mut self,
        model: &Model<'_>,
        message: &Message<'_>,
    ) -> Result<Option<Vec<Broken>>, Fault> {
        let (footprint, accounts, starts) =
            (&model.footprint, &message.accounts[..], message.bound.starts);
        if starts && !self.has_start && self.has_earlier_part {
            return Ok(None);
        }
        if self.messages == PATIENCE
            && let Some(lenient) = self.lenient.take()
        {
            (self.strict, self.has_start, self.has_earlier_part) = (lenient, false, true);
        }
        if let (Sides::One(heard), None, 1..) = (self.sides, &self.lenient, self.messages) {
            model.unseen(heard).allow(&mut self.strict, model.protocol);
        }
        let is_repeated = message.bound.identity.is_some_and(|it| !self.delivered.insert(it));
        let is_judged = message.has_moves() && !is_repeated;
        let mut strict =
            is_judged.then(|| self.strict.judge(footprint, accounts, message.seen)).transpose()?;
        if strict.take_if(|it| it.has(Force::Restart)).is_some() && self.messages > 0 {
            return Ok(None);
        }
        let fits_start =
            !message.is_orphan && strict.as_ref().is_none_or(|it| !it.has(Force::Must));
        let may_open = if model.marks_start { starts } else { fits_start };
        self.has_start |= may_open && (self.messages == 0 || (starts && self.held.is_empty()));
        self.note(message);
        let Some(strict) = strict else { return Ok(Some(Vec::new())) };
        let mut broken = self.hear_leniently(model, message, &strict, may_open)?;
        // A response to no request has been reported as that.
        for breach in strict.breaches.iter().filter(|_| !message.is_orphan) {
            if self.lenient.is_none()
                || !broken.iter().any(|it| it.is_firm && are_alike(&it.breach, breach))
            {
                broken.push(Broken::new(
                    *breach,
                    &strict,
                    self.lenient.is_none(),
                    &self.strict,
                    model,
                ));
            }
        }
        self.crossed += usize::from(strict.has_crossed);
        self.strict.learn(footprint, accounts, strict, message.captured.number);
        Ok(Some(broken))
    }

    /// Takes in what a message shows of how much the log has.
    fn note(&mut self, message: &Message<'_>) {
        self.has_unknown_sender |= message.sender.is_none() || message.is_sender_guessed;
        self.has_earlier_part |= message.is_orphan;
        // A log of one side has that side's responses too, and they may share ids with its requests.
        let is_suspect = message.is_sender_guessed && (message.is_orphan || !self.held.is_empty());
        self.sides = match (self.sides, message.sender.filter(|_| !is_suspect)) {
            (Sides::One(None), sender) => Sides::One(sender),
            (Sides::One(Some(heard)), Some(sender)) if heard != sender => Sides::Several,
            (sides, _) => sides,
        };
        if self.is_whole() {
            self.lenient = None;
        } else if self.messages == 0 {
            let lenient = self.lenient.insert(self.strict.clone());
            if !self.has_start {
                lenient.forget_all();
            }
        }
        (self.messages, self.last_line) = (self.messages + 1, message.captured.origin.line);
    }

    /// What the message breaks in the lenient way too.
    fn hear_leniently(
        &mut self,
        model: &Model<'_>,
        message: &Message<'_>,
        strict: &Outcome,
        may_open: bool,
    ) -> Result<Vec<Broken>, Fault> {
        let Some(known) = &mut self.lenient else { return Ok(Vec::new()) };
        let mut own = None;
        if let Sides::One(heard) = self.sides {
            model.unseen(heard).allow(known, model.protocol);
            // Were it the other side's, the log would be whole, and it is illegal there too.
            let heard = heard.filter(|_| self.has_start && strict.has(Force::Must));
            own = message.accounts.iter().position(|it| Some(it.sender) == heard);
        }
        let accounts = own.map_or(&message.accounts[..], |at| &message.accounts[at..=at]);
        let opens = message.bound.starts
            && !self.has_start
            && !known.allows_midway(&model.footprint, accounts);
        let lenient = known.judge(&model.footprint, accounts, message.seen)?;
        // No log that starts midway is like this one, and a whole log is.
        self.has_start |= opens || (may_open && lenient.has(Force::Must));
        let is_shared = |it: &&Breach| {
            message.is_orphan
                || strict.has(Force::Must)
                || strict.breaches.iter().any(|other| are_alike(it, other))
        };
        let shared =
            lenient.breaches.iter().filter(is_shared).filter(|it| it.force != Force::Restart);
        let account = own.unwrap_or(lenient.account);
        let broken = shared
            .map(|it| Broken { account, ..Broken::new(*it, &lenient, true, known, model) })
            .collect();
        known.learn(&model.footprint, accounts, lenient, message.captured.number);
        Ok(broken)
    }
}

impl Broken {
    fn new(
        breach: Breach,
        outcome: &Outcome,
        is_firm: bool,
        known: &Knowledge,
        model: &Model<'_>,
    ) -> Self {
        let states = known.states(&model.footprint);
        Broken { breach, account: outcome.account, sender: outcome.sender, is_firm, states }
    }
}

fn are_alike(one: &Breach, other: &Breach) -> bool {
    let are_refusals = matches!((one.cause, other.cause), (Cause::Refused(..), Cause::Refused(..)));
    one.position == other.position && (are_refusals || one.cause == other.cause)
}
