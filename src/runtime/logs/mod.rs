//! Checks logs as they really come: several conversations at once, among other output.
//!
//! JSON traffic is read by the protocol's own bindings. For each other [`Format`] a reader turns
//! messages into moves, and a ledger keeps the verdicts. The log is streamed.

mod acl;
pub(super) mod coverage;
mod findings;
mod format;
mod json;
mod ledger;
mod lines;
mod records;
mod result;
mod text;
pub(super) mod traffic;

pub use coverage::{Coverage, MoveCount, RuleCount};
pub use findings::{Finding, Level, Options};
pub use format::Format;
pub use lines::{Line, Lines, MAX_MESSAGE_BYTES};
pub use result::{Conversation, Legality, Log, Logs, Outlook, Tally, Transcript};

use self::findings::Findings;
use self::ledger::Ledger;
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::language::Protocol;
use crate::runtime::monitor::Payloads;

/// Checks each conversation in a log. Without a `format`, the content shows which it is.
///
/// A log in which no message is recognised is an error.
pub fn replay(
    protocol: &Protocol,
    lines: Lines<'_>,
    format: Option<Format>,
    budget: &Budget,
) -> Result<Log> {
    replay_with(Payloads::Withheld, protocol, lines, format, budget)
}

/// As [`replay`], with a choice of whether the result and errors quote what messages carry.
pub fn replay_with(
    payloads: Payloads,
    protocol: &Protocol,
    lines: Lines<'_>,
    format: Option<Format>,
    budget: &Budget,
) -> Result<Log> {
    let options = Options { format, payloads, ..Options::default() };
    check(std::slice::from_ref(protocol), lines, &options, budget, &mut |_| ())
}

/// As [`replay`], with every option. Each finding goes to `on_finding` as soon as it is certain.
///
/// Several protocols must be revisions of one standard. Each connection is then judged by its own.
pub fn check(
    protocols: &[Protocol],
    mut lines: Lines<'_>,
    options: &Options,
    budget: &Budget,
    on_finding: &mut dyn FnMut(&Finding),
) -> Result<Log> {
    let protocol = first_of_revisions(protocols)?;
    let findings = Findings::new(options, protocol, lines.name(), on_finding)?;
    let mut ledger = Ledger::new(protocol, findings, budget);
    let format = options.format.map_or_else(|| format::recognise(&mut lines, &mut ledger), Ok)?;
    ledger.guessed = options.format.is_none().then_some(format);
    match format {
        Format::Traffic => {
            return traffic::check(
                protocols,
                &mut lines,
                ledger.read.skipped,
                ledger.findings,
                budget,
            );
        }
        _ if protocols.len() > 1 && !lines.has_line_ready() => {
            return Err(Format::Traffic.nothing_in(lines.name()).into());
        }
        _ if protocols.len() > 1 => {
            let message =
                format!("{} holds {}, which show no revision", lines.name(), format.messages());
            let help = format!("name one, such as {}", protocol.source.name());
            return Err(Diagnostic::new(message).with_help(help).into());
        }
        Format::Dialogue => text::read(&mut lines, &mut ledger)?,
        Format::Jsonl => each_line(&mut lines, &mut ledger, records::read)?,
        Format::Fipa => acl::read(&mut lines, &mut ledger)?,
    }
    ledger.finish(format)
}

pub(super) fn first_of_revisions(protocols: &[Protocol]) -> Result<&Protocol> {
    let first =
        protocols.first().ok_or(Diagnostic::new("there is no protocol to check against"))?;
    let mut names = std::collections::HashSet::new();
    let misfit = protocols.iter().find(|it| {
        it.vocabulary.agents != first.vocabulary.agents
            || !it.bindings.revision.as_ref().is_some_and(|name| names.insert(name))
    });
    let Some(misfit) = misfit.filter(|_| protocols.len() > 1) else { return Ok(first) };
    Err(Diagnostic::new(format!(
        "{} is not a revision of the same standard as the others",
        misfit.source.name()
    ))
    .with_help("each needs a `revision` of its own, and the same agents")
    .into())
}

/// Hands each line to `read`, which says whether it held a message, readable or not.
fn each_line<'a>(
    lines: &mut Lines<'_>,
    ledger: &mut Ledger<'a>,
    mut read: impl FnMut(&Line, &mut Ledger<'a>) -> Result<bool>,
) -> Result<()> {
    while let Some(line) = lines.read()? {
        ledger.pace(&line)?;
        if !line.is_blank() && !read(&line, ledger)? {
            ledger.skip(&line, lines.name())?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
