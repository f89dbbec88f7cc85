//! Makes a step into a message that is legal where it is sent, and notes what it is owed.

use serde_json::Value;

use super::Step;
use super::compose::{self, Chooser, Said};
use super::dialogue::{Dialogue, Pending};
use crate::base::error::Result;
use crate::model::dialogue::Level;
use crate::model::language::bindings::MessageKind;
use crate::model::language::bindings::sending::Purpose;
use crate::model::language::protocol::Force;
use crate::runtime::logs::traffic::Judged;
use crate::runtime::trial::link::Outgoing;

/// A message that is ready to be sent.
pub struct Draft {
    pub step: Step,
    value: Option<Value>,
    source: Option<usize>,
    headers: Vec<(String, String)>,
    count: i64,
    pub form: usize,
    /// Unless it is not JSON.
    pub judged: Option<Judged>,
}

impl Dialogue<'_, '_> {
    /// The message for a step, if it can be built and does just what it is meant to here.
    pub fn draft(&mut self, step: Step) -> Result<Option<Draft>> {
        let (template, options) = (self.template(step.template), self.wire.setting.options);
        let mut chooser = Chooser::new(step.seed, self.count, options.level == Level::Robust);
        let sources = compose::sources(step.template, template, &self.past);
        let Some(source) = chooser.among(&sources) else { return Ok(None) };
        let given = Vec::from_iter(options.allowed.iter().filter(|it| it.0 == template.name));
        let given = chooser.among(&given).map(|it| &it.1).filter(|it| !it.is_null());
        let value = match &template.message {
            None => None,
            Some(message) => match chooser.build(message, given, &self.past, source) {
                None => return Ok(None),
                value => value,
            },
        };
        let json = value.as_ref().filter(|it| !it.is_string());
        let judged = json
            .map(|it| self.live.consider(it, template.sender, self.past.len() + 1))
            .transpose()?;
        let meant = template.breaks.map(|it| &self.protocol.requirements[it].name);
        let fits = |it: &Judged| match meant {
            Some(rule) => it.findings.iter().any(|it| it.rule == *rule),
            None => it.findings.is_empty() && !it.has_crossed,
        };
        if judged.as_ref().is_some_and(|it| it.doubt.is_some() || !fits(it)) {
            return Ok(None);
        }
        let declared =
            if self.link.is_http() { &self.protocol.bindings.sending.headers[..] } else { &[] };
        self.past.push(self.said(
            value.clone().unwrap_or_default(),
            MessageKind::Plain,
            template.sender,
        ));
        let headers = compose::headers(declared, &self.past);
        self.past.pop();
        let (source, count, form) = (source.position, chooser.count, chooser.form);
        Ok(headers.map(|headers| Draft { step, value, source, headers, count, form, judged }))
    }

    pub fn send(
        &mut self,
        Draft { mut step, value, source, headers, count, judged, .. }: Draft,
    ) -> Result<()> {
        let (template, role, position) =
            (self.template(step.template), self.wire.setting.role, self.past.len());
        let text =
            value.as_ref().map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        let before = self.live.debts(role);
        let (said, shown) = match value.filter(|_| judged.is_some()) {
            Some(value) => self.judge(value, template.sender, false).map(|it| (it.0, it.1.text))?,
            None => {
                (self.said(Value::Null, MessageKind::Batch, template.sender), template.name.clone())
            }
        };
        let mark = if template.purpose == Purpose::Illegal { " (illegal on purpose)" } else { "" };
        let is_request = said.kind == MessageKind::Request;
        // What is not JSON is left out of the log, where it would be a gap.
        let written = text.as_deref().filter(|_| judged.is_some()).unwrap_or(&template.name);
        self.note(said, written, &format!("{shown}{mark}"));
        let mut debts = self.live.debts(role);
        debts.retain(|it| !before.contains(it));
        self.release_paid();
        let has_debts = self.protocol.families.iter().any(|it| it.is_keyed);
        let is_owed = template.expects.as_ref().is_some_and(|it| it.force == Force::Must)
            || (is_request
                && template.purpose != Purpose::Illegal
                && (!debts.is_empty() || !has_debts));
        let is_unanswered = is_request || template.expects.is_some();
        let is_followed = self.link.is_http() && (is_owed || !is_request);
        self.pending.push(Pending {
            position,
            template,
            debts,
            is_unanswered,
            is_owed,
            is_followed,
            status: None,
        });
        source.iter().for_each(|&at| self.past[at].followers.push(step.template));
        self.count = count;
        self.is_closing |= template.purpose == Purpose::Closing;
        self.wire.revisions[self.model].sent.insert(step.template);
        self.outbox.push(Outgoing { number: position, text, headers });
        // Posts may overtake each other, and a reply without an id must have just one question.
        step.waits |= !matches!(template.purpose, Purpose::Ordinary | Purpose::Unsafe)
            || (!is_request && (self.link.is_http() || is_unanswered));
        if template.purpose == Purpose::Answer {
            return Ok(());
        }
        let waits = step.waits;
        self.ending.played.script.push(step);
        if waits { self.settle() } else { Ok(()) }
    }

    /// Answers the program's requests, and writes all that is ready.
    pub fn flush(&mut self) -> Result<()> {
        let role = self.wire.setting.role;
        let is_asked = |past: &[Said]| {
            past.iter().any(|it| it.sender == role && (it.is_open || it.kind == MessageKind::Plain))
        };
        for (template, _) in
            self.wire.templates(self.model).filter(|it| it.1.purpose == Purpose::Answer)
        {
            while !self.is_over && is_asked(&self.past) {
                let step = Step {
                    model: self.model,
                    template,
                    seed: self.past.len() as u64,
                    waits: false,
                };
                let Some(draft) = self.draft(step)? else { break };
                self.send(draft)?;
            }
        }
        if !self.outbox.is_empty() {
            self.link.send(std::mem::take(&mut self.outbox));
            self.wire.pace.sent();
        }
        Ok(())
    }
}
