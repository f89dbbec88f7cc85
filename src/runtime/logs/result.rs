//! What became of a log.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::findings::Findings;
use super::{Coverage, Finding, Format};
use crate::model::dialogue::{Replay, Standing, Violation};

/// The verdict on a conversation or a log. A later one outranks an earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Legality {
    /// Every message is legal.
    Legal,
    /// No violation was found, but not every message could be checked.
    Undecided,
    /// A message is illegal.
    Illegal,
}

/// A verdict on each conversation of a log.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Log {
    /// The log's name.
    pub file: String,
    /// The format that it was read in.
    pub format: Format,
    /// The worst verdict on any conversation.
    pub verdict: Legality,
    /// Whether that is [`Legality::Legal`].
    pub legal: bool,
    /// How many messages were recognised.
    pub messages: usize,
    /// The lines that are not blank and hold no message.
    pub skipped: Tally,
    /// The lines where a message is cut off or malformed.
    pub unreadable: Tally,
    /// In the order of their first lines.
    pub conversations: Vec<Conversation>,
    /// Each broken rule, in the order of the log.
    pub findings: Vec<Finding>,
    /// How many more findings there are.
    #[serde(skip_serializing_if = "is_zero")]
    pub findings_unlisted: usize,
    /// What it has exercised of each model that it was judged by.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Coverage>,
}

/// The verdicts on several logs.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Logs {
    /// The worst verdict on any of them.
    pub verdict: Legality,
    /// Whether that is [`Legality::Legal`].
    pub legal: bool,
    /// The findings of each log in turn.
    pub findings: Vec<Finding>,
    /// What they have exercised together.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Coverage>,
    /// In the order given.
    pub logs: Vec<Log>,
}

/// A log of dialogue text, in the shape of one dialogue.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Transcript {
    /// Where it stands at its first violation, or else at its end.
    #[serde(flatten)]
    pub dialogue: Replay,
    /// Each broken rule, in the order of the log.
    pub findings: Vec<Finding>,
    /// What it has exercised.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub coverage: Vec<Coverage>,
}

/// What was made of a log's lines.
#[derive(Default)]
pub(super) struct Read {
    pub messages: usize,
    pub skipped: Tally,
    pub unreadable: Tally,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// A count of lines.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Tally {
    /// How many there are.
    pub count: usize,
    /// The numbers of the first ten.
    pub first_lines: Vec<usize>,
}

impl Tally {
    pub(super) fn add(&mut self, line: usize) {
        const MOST_KEPT: usize = 10;
        self.count += 1;
        let place = self.first_lines.partition_point(|&earlier| earlier < line);
        self.first_lines.insert(place, line);
        self.first_lines.truncate(MOST_KEPT);
    }
}

/// The verdict on one conversation.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Conversation {
    /// What the log calls it. This may be empty, and need not be unique.
    pub name: String,
    /// The line of its first message, or 0 in a test.
    pub first_line: usize,
    /// Whether it is legal.
    pub verdict: Legality,
    /// How many moves were legal, before the violation or the doubt. In JSON traffic, it is how
    /// many messages there are.
    pub moves: usize,
    /// The first message that is not legal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub violation: Option<Violation>,
    /// The line that leaves it undecided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub doubt: Option<Violation>,
    /// In JSON traffic, the model that it was judged by.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The agent, if the log has only that one's messages.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub only_from: Option<String>,
    /// How many messages are legal only because they may have crossed another.
    #[serde(skip_serializing_if = "is_zero")]
    pub crossed: usize,
    /// The commitments with a key that still stand, such as to answer a request.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owed: Vec<String>,
    /// Where it stands after those moves.
    #[serde(flatten, serialize_with = "shared")]
    pub outlook: Arc<Outlook>,
}

/// Where a conversation stands.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Outlook {
    /// Whether it is over, or can go on.
    pub standing: Vec<Standing>,
    /// Each way in which the stores may stand.
    pub stores: Vec<Vec<String>>,
    /// The moves that are legal next.
    pub legal_next: Vec<String>,
}

fn shared<S: Serializer>(outlook: &Arc<Outlook>, serializer: S) -> Result<S::Ok, S::Error> {
    outlook.as_ref().serialize(serializer)
}

impl Logs {
    /// Each log's coverage goes into the sum.
    pub fn of(mut logs: Vec<Log>) -> Logs {
        let verdict = logs.iter().map(|log| log.verdict).max().unwrap_or(Legality::Undecided);
        let findings = logs.iter().flat_map(|log| log.findings.clone()).collect();
        let mut coverage = Vec::new();
        logs.iter_mut()
            .flat_map(|log| log.coverage.drain(..))
            .for_each(|it| it.add_to(&mut coverage));
        Logs { verdict, legal: verdict == Legality::Legal, findings, coverage, logs }
    }
}

impl Log {
    pub(super) fn new(
        format: Format,
        read: Read,
        conversations: Vec<Conversation>,
        found: Findings<'_>,
        coverage: Vec<Coverage>,
    ) -> Log {
        let verdict =
            conversations.iter().map(|it| it.verdict).max().unwrap_or(Legality::Undecided);
        let Read { messages, skipped, unreadable } = read;
        let Findings { file, listed: mut findings, unlisted: findings_unlisted, .. } = found;
        findings.sort_by_key(|it| (it.line, it.entry, it.level));
        let legal = verdict == Legality::Legal;
        Log {
            file,
            format,
            verdict,
            legal,
            messages,
            skipped,
            unreadable,
            conversations,
            findings,
            findings_unlisted,
            coverage,
        }
    }

    /// The result as [`crate::model::dialogue::replay`] gives it, if the log is dialogue text.
    pub fn as_dialogue(&self) -> Option<Replay> {
        let only = self.conversations.first().filter(|_| self.format == Format::Dialogue)?;
        let Outlook { standing, stores, legal_next } = only.outlook.as_ref().clone();
        Some(Replay {
            file: self.file.clone(),
            legal: self.legal,
            moves: only.moves,
            violation: only.violation.clone(),
            standing,
            stores,
            legal_next,
        })
    }

    /// The same with its findings, unless it is undecided.
    pub fn as_transcript(&self) -> Option<Transcript> {
        let dialogue = self.as_dialogue().filter(|_| self.verdict != Legality::Undecided)?;
        Some(Transcript {
            dialogue,
            findings: self.findings.clone(),
            coverage: self.coverage.clone(),
        })
    }
}
