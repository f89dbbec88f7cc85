//! The verdicts on logs for other tools: JUnit XML and SARIF 2.1.0.

use std::path::{Component, Path};

use itertools::Itertools;
use maud::{PreEscaped, html};
use serde_json::{Value, json};

use crate::base::diagnostic::printable;
use crate::base::error::Result;
use crate::base::public_names::PublicNames;
use crate::model::language::Protocol;
use crate::runtime::logs::{Conversation, Finding, Legality, Level, Log};

/// Puts files' own names in place of their paths.
struct Names(PublicNames);

impl Names {
    fn of(logs: &[Log], protocols: &[Protocol]) -> Self {
        let models = protocols.iter().flat_map(|it| it.source.parts().map(|part| part.0));
        Names(PublicNames::of(logs.iter().map(|log| log.file.as_str()).chain(models)))
    }

    fn text(&self, text: &str) -> Result<String> {
        let text = self.0.put_in(text, &[str::to_owned])?;
        // XML allows neither of these two.
        Ok(printable(&text).replace(['\u{FFFE}', '\u{FFFF}'], "\u{FFFD}"))
    }
}

fn sentence(finding: &Finding) -> String {
    let Finding { line, text, reason, clause, .. } = finding;
    let by = finding.by.as_deref().unwrap_or("a sender that the log does not show");
    let level = if finding.level == Level::Must { "MUST" } else { "SHOULD" };
    format!("{}{level} broken by {by}: {text}: {reason} ({clause})", place(*line))
}

/// What a test has not saved has no line.
fn place(line: usize) -> String {
    if line == 0 { String::new() } else { format!("line {line}: ") }
}

/// A test suite for each log, and a test case for each conversation. An illegal one is a failure, and
/// an undecided one an error.
pub fn junit(logs: &[Log], protocols: &[Protocol]) -> Result<String> {
    let names = Names::of(logs, protocols);
    let suites = logs.iter().map(|log| {
        let (file, count) = (names.text(&log.file)?, |verdict| log.conversations.iter().filter(|it| it.verdict == verdict).count());
        let mut findings = log.findings.iter().into_group_map_by(|it| &it.conversation);
        // A name may be used again after a restart, so the later conversations take their findings first.
        let cases = log.conversations.iter().rev().map(|conversation| {
            let namesakes = findings.entry(&conversation.name).or_default();
            let own = namesakes.split_off(namesakes.partition_point(|it| it.line < conversation.first_line));
            test_case(conversation, &own, &file, &names)
        });
        let cases: Vec<_> = cases.try_collect()?;
        Ok(html! {
            testsuite name=(file) tests=(cases.len()) failures=(count(Legality::Illegal)) errors=(count(Legality::Undecided)) {
                "\n" @for case in cases.iter().rev() { (case) "\n" }
            }
        })
    });
    let suites = suites.collect::<Result<Vec<_>>>()?;
    let all =
        html! { testsuites name="dialeq replay" { "\n" @for suite in suites { (suite) "\n" } } };
    Ok(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n{}\n", all.into_string()))
}

fn test_case(
    conversation: &Conversation,
    findings: &[&Finding],
    file: &str,
    names: &Names,
) -> Result<PreEscaped<String>> {
    let name = if conversation.name.is_empty() { "conversation" } else { &conversation.name };
    let name = match conversation.first_line {
        0 => names.text(name)?,
        line => names.text(&format!("{name} (from line {line})"))?,
    };
    let first = conversation.violation.as_ref().or(conversation.doubt.as_ref());
    let message = first
        .map(|it| names.text(&format!("{}{}: {}", place(it.line), it.text, it.reason)))
        .transpose()?;
    let lines: Vec<_> = findings.iter().map(|it| names.text(&sentence(it))).try_collect()?;
    let lines = lines.join("\n");
    Ok(html! {
        testcase name=(name) classname=(file) {
            @match conversation.verdict {
                Legality::Illegal => failure message=[message] { (lines) },
                Legality::Undecided => error message=[message] { (lines) },
                Legality::Legal => @if !lines.is_empty() { system-out { (lines) } },
            }
        }
    })
}

/// A result for each finding, and one for each conversation that is undecided.
pub fn sarif(logs: &[Log], protocols: &[Protocol]) -> Result<Value> {
    let (names, mut results) = (Names::of(logs, protocols), Vec::new());
    // Braces in a message are placeholders unless they are doubled.
    let message = |text: &str| {
        names.text(text).map(|it| json!({"text": it.replace('{', "{{").replace('}', "}}")}))
    };
    for log in logs {
        let at = |line: usize| match line {
            0 => json!([]),
            _ => {
                json!([{"physicalLocation": {"artifactLocation": {"uri": uri(&log.file, &names)}, "region": {"startLine": line}}}])
            }
        };
        for finding in &log.findings {
            results.push(json!({
                "ruleId": finding.rule,
                "level": if finding.level == Level::Must { "error" } else { "warning" },
                "message": message(&sentence(finding))?,
                "locations": at(finding.line),
                "properties": {"by": finding.by, "clause": names.text(&finding.clause)?},
            }));
        }
        for doubt in log.conversations.iter().flat_map(|it| &it.doubt) {
            let message = message(&format!("{}: {}", doubt.text, doubt.reason))?;
            results.push(json!({"ruleId": "undecided", "kind": "open", "level": "none", "message": message, "locations": at(doubt.line)}));
        }
    }
    let rules =
        results.iter().map(|it| &it["ruleId"]).unique().map(|id| json!({"id": id})).collect_vec();
    let driver = json!({"name": "dialeq", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    Ok(json!({"version": "2.1.0", "runs": [{"tool": {"driver": driver}, "results": results}]}))
}

/// A tool finds a file by its path within the project. Any other path gives only its file's name.
fn uri(path: &str, names: &Names) -> String {
    let is_within = Path::new(path)
        .components()
        .all(|it| matches!(it, Component::Normal(_) | Component::CurDir));
    let shown =
        if is_within { path } else { names.0.name(path) }.replace(std::path::MAIN_SEPARATOR, "/");
    let escaped = |byte: u8| match byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    shown.bytes().map(escaped).collect()
}
