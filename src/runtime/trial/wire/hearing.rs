//! What a program sends in a dialogue of messages, and what is wrong with it.

use serde_json::Value;

use super::compose;
use super::dialogue::{Dialogue, Pending};
use crate::base::error::Result;
use crate::model::dialogue::Level;
use crate::model::language::bindings::MessageKind;
use crate::model::language::bindings::sending::{Purpose, Template};
use crate::runtime::logs::{self, Finding};
use crate::runtime::monitor::Payloads;
use crate::runtime::monitor::payloads::{UNREADABLE, as_name, quoted};
use crate::runtime::trial::campaign::Care;
use crate::runtime::trial::link::{Arrival, Departure, FLOOD};
use crate::runtime::trial::pace::Wait;

/// What JSON-RPC 2.0 asks of a message's form, beyond what the monitor checks.
fn misshapen(message: &Value) -> Option<&'static str> {
    let error = &message["error"];
    if message["jsonrpc"] != "2.0" {
        Some("a message has the member `jsonrpc`, which is \"2.0\"")
    } else if !(error.is_null() || error["code"].is_i64() && error["message"].is_string()) {
        Some("an error has a `code` that is an integer, and a `message` that is a string")
    } else {
        None
    }
}

impl Dialogue<'_, '_> {
    pub fn arrive(&mut self, arrival: Arrival) -> Result<()> {
        match arrival {
            Arrival::Message(text) => self.hear(&text)?,
            Arrival::Gone(departure) => self.lose(&departure),
            Arrival::Flood => self.break_off(FLOOD.to_owned()),
            Arrival::Head(position, status, headers) => {
                self.wire.pace.heard();
                self.http = headers;
                let pending = self.pending.iter_mut().filter(|it| it.position == position);
                pending.for_each(|it| it.status = Some(status));
            }
            Arrival::Tail { number, can_resume } => self.end_exchange(number, can_resume),
        }
        Ok(())
    }

    fn hear(&mut self, text: &str) -> Result<()> {
        self.wire.pace.heard();
        let setting = self.wire.setting;
        let value =
            serde_json::from_str(text).ok().filter(|it: &Value| it.is_object() || it.is_array());
        let Some(value) = value else {
            let is_shown = setting.options.payloads == Payloads::Shown;
            let shown = if is_shown { quoted(text) } else { UNREADABLE.to_owned() };
            self.note(
                self.said(Value::Null, MessageKind::Batch, setting.role),
                &quoted(text),
                &shown,
            );
            let reason =
                "it wrote what is not a JSON message; other output belongs on standard error";
            self.find(setting.finding(self.past.len(), "sends_messages", shown, reason.to_owned()));
            return Ok(());
        };
        let items = value.as_array().cloned().unwrap_or_default();
        self.take(value, text, false)?;
        // The log has them in the batch, so these lines only keep the numbers in step.
        items.into_iter().try_for_each(|it| self.take(it, "a message of that batch", true))
    }

    fn take(&mut self, value: Value, written: &str, is_in_batch: bool) -> Result<()> {
        let (setting, position) = (self.wire.setting, self.past.len());
        let is_rpc = self.wire.models[self.model].is_rpc && !value.is_array();
        let flaw = misshapen(&value).filter(|_| is_rpc);
        let (mut said, judged) = self.judge(value, setting.role, is_in_batch)?;
        if said.request.is_none() && (said.kind.is_response() || said.kind == MessageKind::Plain) {
            let is_last_word = |it: &&Pending<'_>| {
                it.is_unanswered && self.past[it.position].kind != MessageKind::Request
            };
            said.request = self.pending.iter().rfind(is_last_word).map(|it| it.position);
        }
        let request = said.request;
        self.note(said, written, &judged.text);
        let own = self.protocol.revision();
        if let Some(other) = judged.revision.filter(|it| own.is_some_and(|own| own != it)) {
            self.refuse(format!("the program answers in revision {}", as_name(&other)));
        } else if let Some(reason) = flaw {
            let finding = setting.finding(
                position + 1,
                "has_rpc_form",
                judged.text.clone(),
                reason.to_owned(),
            );
            self.find(Finding { clause: "JSON-RPC 2.0, sections 4 and 5".to_owned(), ..finding });
        }
        judged.findings.into_iter().for_each(|it| self.find(it));
        if let Some(doubt) = judged.doubt {
            self.break_off(format!("the model cannot follow {}: {doubt}", judged.text));
        }
        let asked =
            self.pending.iter_mut().find(|it| Some(it.position) == request && it.is_unanswered);
        if let Some(pending) = asked {
            pending.is_unanswered = false;
            let (template, was_owed) =
                (pending.template, pending.is_owed || pending.debts.is_empty());
            let unmet = template
                .expects
                .as_ref()
                .filter(|it| !compose::holds(&it.condition, &self.past, position));
            match unmet.filter(|_| was_owed) {
                Some(it) if template.purpose == Purpose::Opening => {
                    self.refuse(format!("`{}` did not get {}", template.name, it.wording))
                }
                Some(_) => self.disappoint(template, position + 1, judged.text),
                None => {}
            }
        }
        self.release_paid();
        Ok(())
    }

    fn disappoint(&mut self, template: &Template, line: usize, text: String) {
        let Some(expected) = &template.expects else { return };
        let reason = format!("the message `{}` gets {}", template.name, expected.wording);
        let clause =
            expected.clause.clone().unwrap_or_else(|| self.protocol.source.location(template.span));
        let finding = self.wire.setting.finding(line, &template.name, text, reason);
        self.find(Finding { level: logs::Level::of(expected.force), clause, ..finding });
    }

    fn find(&mut self, finding: Finding) {
        if self.is_over {
            return;
        } else if finding.level > self.wire.setting.options.rules {
            return self.ending.advice.push(finding);
        }
        (self.ending.played.fault, self.is_over) = (Some(finding), true);
    }

    fn refuse(&mut self, why: String) {
        if !std::mem::replace(&mut self.is_over, true) {
            self.ending.refusal = Some(why);
        }
    }

    pub fn break_off(&mut self, why: String) {
        if !std::mem::replace(&mut self.is_over, true) {
            self.ending.doubt = Some(why);
        }
    }

    /// Blames the program for the first answer that it owes, or for the one at a position.
    pub fn silence(&mut self, about: Option<(usize, u16)>) {
        let owed = self.pending.iter().find(|it| it.is_owed && it.is_unanswered);
        let at = about.map(|it| it.0).or(owed.map(|it| it.position));
        if !self.is_over {
            self.ending.played.about = at.map(|at| self.past[at].value["method"].to_string());
        }
        let (setting, lines) = (self.wire.setting, &self.ending.played.lines);
        let mut finding = match at {
            Some(at) => {
                let asked = lines[at].0.text.split_once(": ").unwrap_or_default().1;
                setting.silence(
                    at + 1,
                    format!("no answer to {asked}"),
                    "it owes an answer, and gave none",
                )
            }
            None => setting.silence(
                lines.len(),
                "silence".to_owned(),
                "it must speak here, and said nothing",
            ),
        };
        if let Some((_, status)) = about {
            finding.reason =
                format!("it owes an answer, and its HTTP response ({status}) has none");
        }
        self.ending.played.is_certain &= self.care == Care::Full || about.is_some() || self.is_over;
        match setting.options.level {
            Level::Weak if self.ending.is_open => {}
            Level::Weak => self.refuse(finding.reason),
            _ if !self.ending.is_open && about.is_some_and(|it| it.1 < 500) => {
                self.refuse(finding.reason)
            }
            _ => self.find(finding),
        }
    }

    fn end_exchange(&mut self, position: usize, can_resume: bool) {
        let Some(at) = self.pending.iter().position(|it| it.position == position) else { return };
        let Pending { template, is_unanswered, is_owed, status, .. } = self.pending.remove(at);
        let status = status.unwrap_or_default();
        // Over HTTP, a status is an answer to what is illegal.
        if !is_unanswered || (template.purpose == Purpose::Illegal && (400..500).contains(&status))
        {
            return;
        }
        if is_owed && can_resume {
            self.break_off(
                "a stream ended before its answer, and streams are not resumed".to_owned(),
            );
        } else if is_owed {
            self.silence(Some((position, status)));
        }
    }

    fn lose(&mut self, departure: &Departure) {
        let is_owing = self.pending.iter().any(|it| it.is_owed && it.is_unanswered);
        // Whoever opens a dialogue may leave it.
        let may_leave = self.wire.opener(self.model).is_none()
            && departure.is_clean
            && self.wire.pace.has_heard()
            && self.past.first().is_some_and(|it| it.sender == self.wire.setting.role);
        let has_ended =
            self.run.as_ref().is_some_and(|it| it.legal_moves().is_ok_and(|it| it.is_empty()));
        if !may_leave && !((self.is_closing || has_ended) && !is_owing) {
            self.find(self.wire.setting.departure(self.past.len().max(1), departure));
        }
        self.is_over = true;
    }

    /// Hears what the program still has to say, once its input has ended.
    pub fn part(&mut self) -> Result<()> {
        let deadline =
            self.wire.pace.end_of(if self.link.is_http() { Wait::Moment } else { Wait::Pause });
        self.link.close();
        for _ in 0..1000 {
            match if self.is_over { None } else { self.link.next(deadline)? } {
                Some(Arrival::Message(text)) => self.hear(&text)?,
                _ => break,
            }
        }
        // What a `should` asks for has had the whole dialogue in which to come.
        self.is_over = self.ending.played.fault.is_some()
            || self.ending.refusal.is_some()
            || self.ending.doubt.is_some();
        for pending in std::mem::take(&mut self.pending) {
            if pending.is_unanswered
                && !pending.is_owed
                && pending.template.purpose == Purpose::Illegal
            {
                self.disappoint(pending.template, pending.position + 1, "no answer".to_owned());
            }
        }
        Ok(())
    }
}
