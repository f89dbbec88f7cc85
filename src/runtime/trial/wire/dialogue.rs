//! One dialogue in a standard's messages, from its opening to its end.

use std::time::Instant;

use serde_json::{Value, json};

use super::compose::{self, Said};
use super::{Step, Wire};
use crate::base::error::Result;
use crate::model::dialogue::{Level, Run};
use crate::model::language::Protocol;
use crate::model::language::bindings::MessageKind;
use crate::model::language::bindings::sending::{Purpose, Template};
use crate::model::language::value::Scalar;
use crate::runtime::logs::traffic::{Judged, Live};
use crate::runtime::logs::{self, Coverage, Finding};
use crate::runtime::stream::record_of;
use crate::runtime::trial::campaign::{Care, Played};
use crate::runtime::trial::link::{Link, Outgoing};
use crate::runtime::trial::pace::Wait;
use crate::runtime::trial::{Speech, Subject};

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
    pub outbox: Vec<Outgoing>,
    /// How many values have been made up.
    pub count: i64,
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
                if self.past.len() > MOST_MESSAGES {
                    self.break_off(format!("a dialogue grew past {MOST_MESSAGES} messages"));
                }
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
        let findings = ending.played.fault.iter_mut().chain(&mut ending.advice);
        findings.for_each(|it| it.conversation = protocol.source.name().to_owned());
        let session =
            protocol.bindings.session.as_ref().and_then(|it| compose::first_text(it, &past));
        if let Subject::Url { headers, .. } = wire.setting.subject {
            ending.conceal(headers.iter().map(|it| &it.1).chain(&session));
        }
        Ok(ending)
    }
}

impl Ending {
    /// A server may repeat what a header has told it: its whole value, or the token at its end.
    fn conceal<'v>(&mut self, values: impl Iterator<Item = &'v String>) {
        const SHORTEST_SECRET: usize = 4;
        let secrets = values.flat_map(|it| {
            [&it[..], it.trim_end_matches('=').rsplit([' ', '=']).next().unwrap_or(it)]
        });
        let secrets = secrets.filter(|it| it.len() >= SHORTEST_SECRET);
        let in_json = Vec::from_iter(secrets.map(|it| Value::from(it).to_string()));
        let findings = self.played.fault.iter_mut().chain(&mut self.advice);
        let findings = findings.flat_map(|it| [&mut it.text, &mut it.reason]);
        let lines = self.played.lines.iter_mut().flat_map(|it| [&mut it.0.text, &mut it.1]);
        for text in findings.chain(lines).chain(&mut self.refusal).chain(&mut self.doubt) {
            in_json.iter().for_each(|it| *text = text.replace(&it[1..it.len() - 1], "..."));
        }
    }
}
