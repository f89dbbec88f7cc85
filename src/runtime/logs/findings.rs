//! Broken rules, and which of them count.

use schemars::JsonSchema;
use serde::Serialize;

use super::Format;
use crate::base::diagnostic::listed;
use crate::base::error::Result;
use crate::model::dialogue::Violation;
use crate::model::language::Protocol;
use crate::model::language::protocol::Force;
use crate::runtime::monitor::Payloads;

/// Further findings of one log are counted, and not listed.
pub const MOST_FINDINGS: usize = 10_000;

/// How strict a rule is.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    /// A MUST or a MUST NOT
    #[default]
    Must,
    /// A SHOULD or a SHOULD NOT
    Should,
}

impl Level {
    pub(crate) fn of(force: Force) -> Level {
        if force == Force::Should { Level::Should } else { Level::Must }
    }
}

/// How a log is read and judged.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Without one, the content shows which it is.
    pub format: Option<Format>,
    /// Whether the result and errors quote what messages carry.
    pub payloads: Payloads,
    /// The weakest level whose findings make a log illegal.
    pub level: Level,
    /// The one agent whose findings count.
    pub judge: Option<String>,
    /// Whether a conversation must be able to end where the log does.
    pub require_end: bool,
    /// Whether JSON traffic is known to hold each conversation from its start, in both directions.
    pub whole: bool,
}

/// One message that breaks one rule.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The log's name.
    pub file: String,
    /// The line on which the message starts. In a test, it is 0 for a dialogue that was not saved.
    pub line: usize,
    /// In an HTTP archive, the number of its entry, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entry: Option<usize>,
    /// The agent that sent it, if the log shows that.
    pub by: Option<String>,
    /// How strict the rule is.
    pub level: Level,
    /// The rule's name, or that of the locution whose declaration does not allow the move.
    pub rule: String,
    /// Where the standard has the rule. If the model does not say, it is the rule's place in the model.
    pub clause: String,
    /// The message, without its payload.
    pub text: String,
    /// What is wrong with it.
    pub reason: String,
    /// The name of its conversation.
    pub conversation: String,
}

impl Finding {
    pub(crate) fn violation(&self) -> Violation {
        Violation { line: self.line, text: self.text.clone(), reason: self.reason.clone() }
    }
}

/// What a finding does to its conversation's verdict.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Weight {
    None,
    /// It would count if it were known to be the judged agent's.
    Doubtful,
    Counts,
}

/// The findings of one log.
pub(super) struct Findings<'a> {
    pub options: &'a Options,
    pub file: String,
    pub listed: Vec<Finding>,
    pub unlisted: usize,
    on_finding: &'a mut dyn FnMut(&Finding),
}

impl<'a> Findings<'a> {
    pub fn new(
        options: &'a Options,
        protocol: &Protocol,
        file: &str,
        on_finding: &'a mut dyn FnMut(&Finding),
    ) -> Result<Self> {
        options.judge.as_deref().map(|name| protocol.agent_named(name)).transpose()?;
        Ok(Findings { options, file: file.to_owned(), listed: Vec::new(), unlisted: 0, on_finding })
    }

    /// A finding of this log, with nothing yet said of the message or the rule.
    pub fn at(&self, line: usize) -> Finding {
        Finding { file: self.file.clone(), line, ..Finding::default() }
    }

    /// What `require_end` finds.
    pub fn unfinished(&self, line: usize, owed: &[String]) -> Finding {
        let reason = match owed {
            [] => "the dialogue cannot end here".to_owned(),
            _ => format!("this is still owed: {}", listed(owed, 10)),
        };
        let [rule, clause, text] =
            ["ends", "--require-end", "the end of the conversation"].map(str::to_owned);
        Finding { rule, clause, text, reason, ..self.at(line) }
    }

    pub fn weight(&self, finding: &Finding) -> Weight {
        match (&self.options.judge, &finding.by) {
            _ if finding.level > self.options.level => Weight::None,
            (Some(_), None) => Weight::Doubtful,
            (Some(judged), Some(by)) if judged != by => Weight::None,
            _ => Weight::Counts,
        }
    }

    /// Reports it, unless it is not the judged agent's.
    pub fn add(&mut self, finding: Finding) {
        if self.options.judge.is_some() && finding.by.is_some() && finding.by != self.options.judge
        {
            return;
        }
        (self.on_finding)(&finding);
        // Advice must not crowd out what decides the verdict.
        let room = MOST_FINDINGS / if self.weight(&finding) == Weight::None { 2 } else { 1 };
        match self.listed.len() < room {
            true => self.listed.push(finding),
            false => self.unlisted += 1,
        }
    }
}
