//! One dialogue in a standard's messages: what is sent, and what is then awaited.

use std::time::Instant;

use serde_json::{Value, json};

use super::compose::{self, Chooser, Said};
use super::{Step, Wire};
use crate::base::error::Result;
use crate::model::dialogue::{Level, Run};
use crate::model::language::Protocol;
use crate::model::language::bindings::MessageKind;
use crate::model::language::bindings::sending::{Purpose, Template};
use crate::model::language::protocol::Force;
use crate::model::language::value::Scalar;
use crate::runtime::logs::traffic::{Judged, Live};
use crate::runtime::logs::{self, Coverage, Finding};
use crate::runtime::stream::record_of;
use crate::runtime::trial::campaign::{Care, Played};
use crate::runtime::trial::link::{Link, Outgoing};
use crate::runtime::trial::pace::Wait;
use crate::runtime::trial::{Speech, Subject};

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

/// A message of ours that something is still to come of.
pub struct Pending<'a> {
    pub position: usize,
    pub template: &'a Template,
    /// The commitments that it has laid on the program.
    pub debts: Vec<Scalar>,
    /// Whether no reply has come, and whether one must.
    pub is_unanswered: bool,
    pub is_owed: bool,
    /// Over HTTP: whether the response is to be read to its end, and its status.
    pub is_followed: bool,
    pub status: Option<u16>,
}

pub struct Dialogue<'d, 'a> {
    pub wire: &'d mut Wire<'a>,
    pub model: usize,
    pub protocol: &'a Protocol,
    pub link: Link<'a>,
    pub live: Live<'a>,
    /// Where it stands, if the protocol has no keys and no messages have crossed.
    pub run: Option<Run<'a>>,
    pub care: Care,
    pub past: Vec<Said>,
    pub pending: Vec<Pending<'a>>,
    /// The messages that are to be written together.
    outbox: Vec<Outgoing>,
    count: i64,
    pub is_closing: bool,
    pub is_over: bool,
    /// The headers of the last HTTP response.
    pub http: Value,
    pub ending: Ending,
}

/// What has come of a dialogue.
pub struct Ending {
    pub played: Played<Step>,
    /// Whether the program has taken it up.
    pub is_open: bool,
    pub refusal: Option<String>,
    pub doubt: Option<String>,
    pub coverage: Coverage,
    pub advice: Vec<Finding>,
}

impl<'d, 'a> Dialogue<'d, 'a> {
    pub fn begin(wire: &'d mut Wire<'a>, model: usize, care: Care) -> Result<Self> {
        let (protocol, payloads) = (wire.models[model].protocol, wire.setting.options.payloads);
        let link = Link::open(wire.setting, protocol.bindings.sending.framing)?;
        let live = Live::new(&wire.models[model], logs::Options { payloads, ..Default::default() });
        let played = Played {
            script: Vec::new(),
            lines: Vec::new(),
            fault: None,
            about: None,
            is_certain: true,
        };
        let (is_open, refusal, doubt, advice) = Default::default();
        let ending = Ending { played, is_open, refusal, doubt, coverage: live.coverage(), advice };
        let (past, pending, outbox, count, is_closing, is_over, http) = Default::default();
        let run = (!protocol.has_keys()).then(|| Run::new(protocol));
        wire.pace.begin();
        Ok(Dialogue {
            wire,
            model,
            protocol,
            link,
            live,
            run,
            care,
            past,
            pending,
            outbox,
            count,
            is_closing,
            is_over,
            http,
            ending,
        })
    }

    pub fn template(&self, number: usize) -> &'a Template {
        &self.protocol.bindings.sending.templates[number]
    }

    /// The message for a step, if it can be built and does just what it is meant to here.
    pub fn draft(&mut self, step: Step) -> Result<Option<Draft>> {
        let (template, options) = (self.template(step.template), self.wire.setting.options);
        let mut chooser = Chooser::new(step.seed, self.count);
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

    pub fn said(&self, value: Value, kind: MessageKind, sender: Scalar) -> Said {
        let http = if self.link.is_http() { json!({"header": self.http}) } else { Value::Null };
        let is_open = kind == MessageKind::Request;
        Said { value, kind, sender, request: None, http, is_open, followers: Vec::new() }
    }

    /// Adds a message to the dialogue, as it was written and as a report may give it.
    pub fn note(&mut self, said: Said, written: &str, shown: &str) {
        let sender = &self.protocol.vocabulary.agents[said.sender as usize];
        let by_program = said.sender == self.wire.setting.role;
        let speech = Speech { by_program, text: format!("{sender}: {shown}") };
        self.ending.played.lines.push((speech, record_of(sender, None, written)));
        said.request.iter().for_each(|&at| self.past[at].is_open = false);
        self.past.push(said);
    }

    /// Judges a message, and follows its moves.
    pub fn judge(
        &mut self,
        value: Value,
        sender: Scalar,
        is_in_batch: bool,
    ) -> Result<(Said, Judged)> {
        let judged = self.live.hear(&value, sender, self.past.len() + 1, is_in_batch)?;
        for made in &judged.moves {
            self.run = self.run.take().and_then(|run| run.after(made).ok()?.ok());
        }
        let request = judged.request.map(|number| number - 1);
        Ok((Said { request, ..self.said(value, judged.kind, sender) }, judged))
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

    /// A request whose commitments have gone, as by a cancellation, is owed nothing more.
    pub fn release_paid(&mut self) {
        let standing = self.live.debts(self.wire.setting.role);
        for pending in &mut self.pending {
            if !pending.debts.is_empty() && !pending.debts.iter().any(|it| standing.contains(it)) {
                pending.is_followed &= !pending.is_unanswered;
                (pending.is_owed, self.past[pending.position].is_open) = (false, false);
            }
        }
        self.pending.retain(|it| it.is_unanswered || it.is_followed);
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

    /// Waits for all that the program owes, and then for a lull.
    pub fn settle(&mut self) -> Result<()> {
        const MOST_MESSAGES: usize = 10_000;
        let level = self.wire.setting.options.level;
        let (mut awaited, mut deadline) = (None, Instant::now());
        while !self.is_over {
            self.flush()?;
            let owed = self.pending.iter().filter(|it| it.is_owed && it.is_unanswered).count();
            let is_obliged =
                self.run.as_ref().is_some_and(|it| it.obliges(self.wire.setting.role) == Ok(true));
            let is_demanded =
                (owed > 0 || is_obliged) && (level > Level::Weak || !self.ending.is_open);
            let is_expected = |it: &Pending<'_>| it.is_owed || it.template.expects.is_some();
            let followed = self.pending.iter().filter(|it| it.is_followed).count();
            let wait = match () {
                _ if (is_demanded || self.past.is_empty()) && self.care == Care::Full => {
                    Wait::Patience
                }
                _ if followed > 0 && self.care == Care::Full && owed == 0 => Wait::Patience,
                _ if is_demanded => Wait::Hurried,
                _ if is_obliged || followed > 0 || self.past.is_empty() => Wait::Pause,
                _ if self
                    .pending
                    .iter()
                    .any(|it| it.position + 1 == self.past.len() && is_expected(it))
                    || owed > 0 =>
                {
                    Wait::Pause
                }
                _ => Wait::Lull,
            };
            // Only an answer earns more time, so that chatter cannot put it off for ever.
            let progress = Some((wait, owed, followed, self.past.len() * usize::from(is_obliged)));
            if std::mem::replace(&mut awaited, progress) != progress {
                deadline = self.wire.pace.end_of(wait);
            }
            let arrival = self.link.next(deadline)?;
            let is_late = arrival.is_none() || self.past.len() > MOST_MESSAGES;
            arrival.map(|it| self.arrive(it)).transpose()?;
            if is_late {
                self.pending.iter_mut().for_each(|it| it.is_followed = false);
                self.is_over |= self.past.len() > MOST_MESSAGES;
                if is_demanded && !self.is_over {
                    self.silence(None);
                }
                break;
            }
        }
        Ok(())
    }

    /// Plays the openings, with this seed for each of their numbers.
    pub fn open(&mut self, mut seed_of: impl FnMut(&mut Self, usize) -> Result<u64>) -> Result<()> {
        let openings =
            self.wire.templates(self.model).filter(|it| it.1.purpose == Purpose::Opening);
        for (template, _) in openings {
            let seed = seed_of(self, template)?;
            if !self.is_over
                && let Some(draft) =
                    self.draft(Step { model: self.model, template, seed, waits: true })?
            {
                self.send(draft)?;
            }
            self.ending.is_open |= !self.is_over;
        }
        if self.wire.opener(self.model).is_none() {
            // It is the program that opens, unless there is something that can be said at once.
            let mut all = self.wire.templates(self.model);
            if !all.any(|it| it.1.purpose == Purpose::Ordinary && it.1.after.is_none()) {
                self.settle()?;
            }
            self.ending.is_open |=
                self.ending.refusal.is_none() && self.ending.played.fault.is_none();
        }
        Ok(())
    }

    /// The openings are played whether or not the script has them.
    pub fn repeat(&mut self, script: &[Step]) -> Result<()> {
        let is_early = |it: &&Step| self.template(it.template).breaks.is_some();
        let (early, late) = script.split_at(script.iter().take_while(is_early).count());
        self.take_each(early)?;
        self.open(|_, template| {
            Ok(script.iter().find(|it| it.template == template).map_or(0, |it| it.seed))
        })?;
        self.take_each(late)
    }

    fn take_each(&mut self, steps: &[Step]) -> Result<()> {
        for step in steps {
            let is_due = !self.is_over && self.template(step.template).purpose != Purpose::Opening;
            if is_due && let Some(draft) = self.draft(step.clone())? {
                self.send(draft)?;
            }
        }
        Ok(())
    }

    pub fn end(mut self) -> Result<Ending> {
        self.settle()?;
        self.part()?;
        let Dialogue { mut ending, live, wire, protocol, past, .. } = self;
        ending.coverage = live.coverage();
        // A server may repeat what a header has told it.
        let given = if let Subject::Url { headers, .. } = wire.setting.subject {
            &headers[..]
        } else {
            &[]
        };
        let session =
            protocol.bindings.session.as_ref().and_then(|it| compose::first_text(it, &past));
        let secrets = given.iter().map(|it| &it.1).chain(&session);
        let secrets = secrets.flat_map(|it| [&it[..], it.rsplit([' ', '=']).next().unwrap_or(it)]);
        let secrets = Vec::from_iter(
            secrets.filter(|it| it.len() >= 4).map(|it| Value::from(it).to_string()),
        );
        let findings = ending.played.fault.iter_mut().chain(&mut ending.advice);
        let findings = findings.flat_map(|it| {
            it.conversation = protocol.source.name().to_owned();
            [&mut it.text, &mut it.reason]
        });
        let lines = ending.played.lines.iter_mut().flat_map(|it| [&mut it.0.text, &mut it.1]);
        for text in findings.chain(lines).chain(&mut ending.refusal).chain(&mut ending.doubt) {
            secrets.iter().for_each(|it| *text = text.replace(&it[1..it.len() - 1], "..."));
        }
        Ok(ending)
    }
}
