//! One connection, judged by one model.

use hashbrown::HashMap;

use super::dialogue::{Broken, Dialogue, Sides};
use super::keys::Keys;
use super::message::{Message, Wire};
use super::model::Model;
use super::rpc;
use super::state::Cause;
use super::wording::Wording;
use crate::base::error::{Error, Result};
use crate::model::dialogue::{Fault, Refusal, Violation};
use crate::model::language::bindings::MessageKind;
use crate::model::language::protocol::Force;
use crate::runtime::logs::Finding;
use crate::runtime::logs::coverage::Counts;
use crate::runtime::logs::findings::{Findings, MOST_FINDINGS, Weight};

/// What became of a message.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heard {
    /// No binding matches it.
    Foreign,
    /// It is JSON-RPC, or a binding matches it, but nothing shows that it is of this protocol.
    Plausible,
    Telling,
    /// It belongs to a new connection.
    Restart,
}

#[derive(Clone)]
pub struct Watch<'a> {
    pub model: &'a Model<'a>,
    pub name: String,
    pub wire: Wire,
    pub dialogues: Vec<Dialogue>,
    /// By the position of the selector in `conversation`, and its value.
    by_name: HashMap<(usize, String), usize>,
    /// Findings that stand under this model, each with its conversation.
    pub outbox: Vec<(usize, Finding)>,
    pub counts: Counts,
    /// The first message that could not be read. Any conversation may have lost it.
    pub gap: Option<Violation>,
    /// Whether responses may be to requests that the capture has left out.
    pub lacks_requests: bool,
    /// Whether its messages may be those of two connections.
    pub is_mixed: bool,
}

impl<'a> Watch<'a> {
    pub fn new(model: &'a Model<'a>, name: &str) -> Self {
        let (wire, dialogues, by_name, outbox, gap, lacks_requests, is_mixed) = Default::default();
        let (name, counts) = (name.to_owned(), Counts::new(model.protocol));
        Watch {
            model,
            name,
            wire,
            dialogues,
            by_name,
            outbox,
            counts,
            gap,
            lacks_requests,
            is_mixed,
        }
    }

    /// Allows for a message that cannot be read.
    pub fn lose(&mut self, gap: &Violation) {
        self.lacks_requests = true;
        self.gap.get_or_insert_with(|| gap.clone());
        self.dialogues.iter_mut().for_each(Dialogue::forget);
    }

    pub fn hear(
        &mut self,
        message: &mut Message<'_>,
        keys: &Keys,
        findings: &Findings<'_>,
    ) -> Result<Heard> {
        let bound = &message.bound;
        let says_something = message.has_moves()
            || bound.starts
            || bound.defect.is_some()
            || !bound.breaks.is_empty();
        let is_rpc =
            self.model.is_rpc && !matches!(message.kind, MessageKind::Plain | MessageKind::Batch);
        if !says_something && !is_rpc {
            return Ok(Heard::Foreign);
        }
        let mut at = self.dialogue_of(message, false, findings);
        let broken = loop {
            let heard = self.dialogues[at].hear(self.model, message);
            match heard.map_err(|fault| self.model_error(fault, message, findings))? {
                Some(broken) => break broken,
                None if self.model.protocol.bindings.conversation.is_empty() => {
                    return Ok(Heard::Restart);
                }
                None => at = self.dialogue_of(message, true, findings),
            }
        };
        if self.dialogues[at].is_whole() {
            self.outbox.extend(self.dialogues[at].held.drain(..).map(|finding| (at, finding)));
        }
        self.counts.messages[message.method][message.kind as usize] += 1;
        let moves = message.accounts.iter().take(1).flat_map(|it| &it.moves);
        moves.filter(|it| !it.1).for_each(|(made, _)| self.counts.moves[made.locution] += 1);
        if !broken.is_empty()
            || message.is_orphan
            || message.broken.is_some()
            || bound.defect.is_some()
            || !bound.breaks.is_empty()
        {
            let is_must = |it: &Broken| it.breach.force == Force::Must;
            message.is_illegal = message.broken.is_some() || broken.iter().any(is_must);
            self.report(at, broken, message, keys, findings);
        }
        Ok(if message.bound.is_telling { Heard::Telling } else { Heard::Plausible })
    }

    /// The conversation that has one of the message's names, which then has the others too.
    fn dialogue_of(
        &mut self,
        message: &Message<'_>,
        is_new: bool,
        findings: &Findings<'_>,
    ) -> usize {
        if message.names.is_empty() && !self.dialogues.is_empty() && self.by_name.is_empty() {
            return 0;
        }
        let named = message.names.iter().enumerate().filter_map(|(at, it)| Some((at, it.clone()?)));
        let mut names: Vec<_> = named.collect();
        if names.is_empty() && !self.model.protocol.bindings.conversation.is_empty() {
            names.push((usize::MAX, String::new()));
        }
        let known = names.iter().find_map(|name| self.by_name.get(name).copied());
        let at = known.filter(|_| !is_new).unwrap_or_else(|| {
            let name = names.first().map_or(&self.name, |it| &it.1).clone();
            let line = message.captured.origin.line;
            let mut dialogue = Dialogue::new(self.model, name, line, findings.options.whole);
            if self.gap.is_some() && !message.bound.starts {
                dialogue.forget();
            }
            self.dialogues.push(dialogue);
            self.dialogues.len() - 1
        });
        self.by_name.extend(names.into_iter().map(|name| (name, at)));
        at
    }

    fn report(
        &mut self,
        at: usize,
        broken: Vec<Broken>,
        message: &Message<'_>,
        keys: &Keys,
        findings: &Findings<'_>,
    ) {
        let (model, name) = (self.model, self.dialogues[at].name.clone());
        let wording = Wording { model, message, keys, findings, conversation: &name };
        let (dialogue, origin) = (&mut self.dialogues[at], message.captured.origin);
        let mut found =
            Vec::from_iter(message.broken.map(|rule| (wording.of_envelope(rule), true)));
        let is_whole = dialogue.is_whole();
        let doubt = |reason| Violation { line: origin.line, text: wording.text(), reason };
        if message.is_orphan && self.lacks_requests {
            dialogue.doubt.get_or_insert_with(|| {
                doubt("the capture may have left out its request".to_owned())
            });
        } else if message.is_orphan {
            // An archive shows what each response is for, unless it came on a stream of its own.
            let is_paired = origin.http.is_some_and(|it| it.is_response && !it.is_loose);
            found.push((wording.of_envelope(rpc::ANSWERS_A_REQUEST), is_whole || is_paired));
        }
        let is_sure = !message.is_sender_guessed || dialogue.sides == Sides::Several;
        found.extend(
            message
                .bound
                .breaks
                .iter()
                .map(|&it| (wording.of_requirement(it, message.sender), is_sure)),
        );
        let is_loose = origin.http.is_some_and(|it| it.is_loose);
        for broken in broken.into_iter().filter(|it| !is_loose || is_timeless(it, message, model)) {
            // A model has no place for an illegal request, so it has none for the response either.
            if message.answers_illegal && matches!(broken.breach.cause, Cause::Refused(_)) {
                continue;
            }
            let is_firm = broken.is_firm && is_sure;
            found.push((wording.of_broken(broken), is_firm));
        }
        if let Some(defect) = &message.bound.defect {
            dialogue.doubt.get_or_insert_with(|| doubt(defect.clone()));
            dialogue.forget();
        }
        for (finding, is_firm) in found {
            if self.is_mixed && findings.weight(&finding) != Weight::None {
                let reason = format!(
                    "two connections may be mixed here; if not, this breaks a rule: {}",
                    finding.reason
                );
                dialogue.doubt.get_or_insert(Violation { reason, ..finding.violation() });
            } else if self.is_mixed {
                continue;
            } else if is_firm {
                self.outbox.push((at, finding));
            } else if dialogue.held.len() < MOST_FINDINGS {
                dialogue.held.push(finding);
            }
        }
    }

    fn model_error(&self, fault: Fault, message: &Message<'_>, findings: &Findings<'_>) -> Error {
        let mut error = fault.reached_by(self.model.protocol, &[]);
        if let Error::Model { diagnostic, .. } = &mut error {
            let (file, line) = (&findings.file, message.captured.origin.line);
            diagnostic.notes = vec![format!("it is reached by the message at {file}:{line}")];
        }
        error
    }
}

/// Whether a breach does not depend on just when its message came: its rule reads nothing by key.
fn is_timeless(broken: &Broken, message: &Message<'_>, model: &Model<'_>) -> bool {
    let protocol = model.protocol;
    let locution = message.accounts[broken.account].moves[broken.breach.position].0.locution;
    let declared = model.footprint.declarations[locution][0].alternative;
    let condition = match broken.breach.cause {
        Cause::Refused(refusal) => return matches!(refusal, Refusal::By(_)),
        Cause::Requirement(number) => declared.requirements.iter().find(|it| it.0 == number),
    };
    let mut reads_keys = false;
    protocol.walk(Vec::from_iter(condition.map(|it| &it.1)), |expr| {
        use crate::model::language::protocol::{ExprKind, Unary};
        reads_keys |= match &expr.kind {
            ExprKind::Variable(number, _) => {
                protocol.variables[*number].indices.iter().any(|it| it.openness.is_some())
            }
            kind => matches!(kind, ExprKind::Unary(Unary::Store, _)),
        };
        true
    });
    !reads_keys
}
