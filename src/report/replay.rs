//! The reports of `dialeq replay`, on a dialogue file and on a log.

use std::collections::HashSet;

use itertools::Itertools;

use super::page::{Bad, Bold, Dim, Good, Page, Plain, Text, Unsure};
use super::set;
use crate::base::diagnostic::{counted, listed};
use crate::model::dialogue::{Replay, Standing};
use crate::runtime::logs::{
    Conversation, Coverage, Finding, Format, Legality, Level, Log, Logs, Tally, Transcript,
};

/// Whether the dialogue is legal, and where it stands.
pub fn replay(replay: &Replay) -> Page {
    let mut page = Page::default();
    page.line(match &replay.violation {
        Some(it) => Text(format!("illegal at {}:{}: {}", replay.file, it.line, it.text), Bad),
        None => Text(format!("legal: {}", after(replay.moves, &replay.standing)), Good),
    });
    let reason = replay.violation.as_ref().map(|violation| violation.reason.as_str());
    page.table(2, details(reason, &replay.legal_next, &replay.stores));
    page
}

/// A dialogue as [`replay`] gives it, with its other findings.
pub fn transcript(transcript: &Transcript) -> Page {
    let mut page = replay(&transcript.dialogue);
    let first = transcript.dialogue.violation.as_ref();
    let is_first = |it: &Finding| {
        first.is_some_and(|first| (first.line, &first.reason) == (it.line, &it.reason))
    };
    transcript.findings.iter().filter(|it| !is_first(it)).for_each(|it| page.append(finding(it)));
    page.append(coverage(&transcript.coverage));
    page.trimmed()
}

/// One broken rule.
pub fn finding(finding: &Finding) -> Page {
    let Finding { file, line, text, reason, rule, clause, .. } = finding;
    let (level, tone) =
        if finding.level == Level::Must { ("MUST", Bad) } else { ("SHOULD", Unsure) };
    let entry = finding.entry.map(|it| format!(" (entry {it})")).unwrap_or_default();
    let by = finding.by.as_ref().map(|it| format!(" by {it}")).unwrap_or_default();
    let mut page = Page::default();
    let place = if *line == 0 { String::new() } else { format!("{file}:{line}{entry}: ") };
    page.line(Text(format!("{place}{level} broken{by}: {text}"), tone));
    page.table(
        2,
        vec![
            vec![rule.as_str().into(), reason.as_str().into()],
            vec!["clause".into(), clause.as_str().into()],
        ],
    );
    page
}

/// Each log in turn, and the verdict on all. With `has_streamed`, the findings have been shown.
pub fn logs(logs: &Logs, has_streamed: bool) -> Page {
    let mut page = Page::default();
    for one in &logs.logs {
        page.gap();
        page.line(Text(format!("{}:", one.file), Bold));
        page.blocks.extend(if has_streamed { summary(one) } else { log(one) }.blocks);
    }
    page.append(coverage(&logs.coverage));
    page.gap();
    page.line(overall(logs.verdict, logs.logs.iter().map(|it| it.verdict), "log"));
    page
}

/// Which moves and rules were exercised.
pub(super) fn coverage(all: &[Coverage]) -> Page {
    let mut page = Page::default();
    for Coverage { model, moves, rules } in all {
        let made = moves.iter().filter(|it| it.made > 0).count();
        let tested = rules.iter().filter(|it| it.tested > 0).count();
        page.gap();
        page.line(Text(
            format!(
                "Coverage of {model}: {made} of {}, {tested} of {}",
                counted(moves.len(), "locution"),
                counted(rules.len(), "rule")
            ),
            Bold,
        ));
        let count = |count: u64| Text(count.to_string(), if count == 0 { Unsure } else { Plain });
        let rows = moves.iter().map(|it| vec![it.locution.as_str().into(), count(it.made)]);
        page.table(
            2,
            [vec![Text("locution".into(), Dim), Text("made".into(), Dim)]]
                .into_iter()
                .chain(rows)
                .collect(),
        );
        let rows = rules.iter().map(|it| {
            let level = if it.level == Level::Must { "must" } else { "should" };
            vec![
                it.rule.as_str().into(),
                level.into(),
                count(it.tested),
                it.broken.to_string().into(),
                it.clause.clone().unwrap_or_default().into(),
            ]
        });
        let head = ["rule", "level", "tested", "broken", "clause"].map(|it| Text(it.into(), Dim));
        page.gap();
        page.table(2, (!rules.is_empty()).then(|| head.to_vec()).into_iter().chain(rows).collect());
    }
    page.trimmed()
}

fn overall(verdict: Legality, parts: impl ExactSizeIterator<Item = Legality>, noun: &str) -> Text {
    let all = counted(parts.len(), noun);
    let counts =
        parts.counts().into_iter().sorted().map(|(it, count)| format!("{count} {}", word(it).0));
    let Text(verdict, style) = word(verdict);
    Text(format!("{verdict}: {all} ({})", counts.format(", ")), style)
}

/// The findings, the verdict on each conversation, and then that on the log.
pub fn log(log: &Log) -> Page {
    let mut page = Page::default();
    let firsts: HashSet<_> = log
        .conversations
        .iter()
        .flat_map(|it| &it.violation)
        .map(|it| (it.line, &it.reason))
        .collect();
    // The other formats give a conversation's first violation with what was legal there.
    let is_apart =
        |it: &&Finding| log.format == Format::Traffic || !firsts.contains(&(it.line, &it.reason));
    log.findings.iter().filter(is_apart).for_each(|it| page.blocks.extend(finding(it).blocks));
    page.append(summary(log));
    page
}

/// The same, without the findings.
pub fn summary(log: &Log) -> Page {
    let mut page = Page::default();
    for conversation in &log.conversations {
        describe(conversation, &log.file, &mut page);
    }
    page.gap();
    page.line(overall(log.verdict, log.conversations.iter().map(|it| it.verdict), "conversation"));
    let mut rows = vec![
        vec![log.format.messages().into(), log.messages.to_string().into()],
        vec!["lines skipped".into(), tally(&log.skipped).into()],
    ];
    if log.unreadable.count > 0 {
        rows.push(vec!["lines unreadable".into(), tally(&log.unreadable).into()]);
    }
    if log.findings_unlisted > 0 {
        rows.push(vec!["findings not listed".into(), log.findings_unlisted.to_string().into()]);
    }
    page.table(2, rows);
    page.append(coverage(&log.coverage));
    page.trimmed()
}

/// What is known of a conversation of JSON traffic.
fn describe_traffic(conversation: &Conversation, model: &str, head: String, page: &mut Page) {
    let Conversation { moves, outlook, only_from, crossed, owed, doubt, .. } = conversation;
    let mut line = format!("{head} under {model}: {}", counted(*moves, "message"));
    if let Some(agent) = only_from {
        line += &format!(", all from {agent}");
    } else if let (Legality::Legal, [_]) = (conversation.verdict, &outlook.standing[..]) {
        line += &format!(", and the dialogue {}", progress(&outlook.standing));
    }
    page.line(Text(line, word(conversation.verdict).1));
    let because = doubt
        .iter()
        .map(|it| ("because", format!("at line {}, {}: {}", it.line, it.text, it.reason)));
    let owed = (!owed.is_empty()).then(|| ("still owed", listed(owed, 10)));
    let stores =
        outlook.stores.iter().filter(|it| !it.is_empty()).map(|it| ("commitments", set(it)));
    let crossed = (*crossed > 0)
        .then(|| ("crossed", format!("{} may have crossed another", counted(*crossed, "message"))));
    let rows = because.chain(owed).chain(stores).chain(crossed);
    page.table(2, rows.map(|(title, text)| vec![title.into(), text.into()]).collect());
}

fn describe(conversation: &Conversation, file: &str, page: &mut Page) {
    let Conversation { name, first_line, moves, outlook, .. } = conversation;
    let name = if name.is_empty() { "conversation" } else { name };
    let Text(verdict, style) = word(conversation.verdict);
    let head = format!("{name} (from line {first_line}): {verdict}");
    if let Some(model) = &conversation.model {
        return describe_traffic(conversation, model, head, page);
    }
    match conversation.violation.as_ref().or(conversation.doubt.as_ref()) {
        Some(finding) => {
            page.line(Text(format!("{head} at {file}:{}: {}", finding.line, finding.text), style));
            page.table(2, details(Some(&finding.reason), &outlook.legal_next, &outlook.stores));
        }
        None => {
            let mut line = format!("{head}: {}", after(*moves, &outlook.standing));
            if outlook.stores.iter().any(|stores| !stores.is_empty()) {
                line += &format!("; commitments {}", ways(&outlook.stores));
            }
            page.line(Text(line, style));
        }
    }
}

fn word(verdict: Legality) -> Text {
    match verdict {
        Legality::Legal => Text("legal".to_owned(), Good),
        Legality::Undecided => Text("undecided".to_owned(), Unsure),
        Legality::Illegal => Text("illegal".to_owned(), Bad),
    }
}

/// `12 (1, 2, 5, ...)`.
fn tally(Tally { count, first_lines }: &Tally) -> String {
    let more = if *count > first_lines.len() { ", ..." } else { "" };
    match count {
        0 => "0".to_owned(),
        _ => format!("{count} (at {}{more})", first_lines.iter().format(", ")),
    }
}

pub(super) fn after(moves: usize, standing: &[Standing]) -> String {
    let when = if moves == 0 {
        "at the start".to_owned()
    } else {
        format!("after {}", counted(moves, "move"))
    };
    format!("{when} the dialogue {}", progress(standing))
}

/// "has ended", "can go on".
pub(super) fn progress(standing: &[Standing]) -> String {
    let standing = standing.iter().map(|standing| match standing {
        Standing::Ended => "has ended",
        Standing::MayEnd => "can end here or go on",
        Standing::Open => "can go on",
        Standing::Stuck => "is stuck",
        Standing::Aborted => "is aborted",
    });
    standing.format(", or ").to_string()
}

/// Each way in which something may stand.
pub(super) fn ways(ways: &[Vec<String>]) -> String {
    const MOST: usize = 4;
    let more = ways.len().checked_sub(MOST + 1).map(|more| format!("{} more", more + 1));
    ways.iter().take(MOST).map(|way| set(way)).chain(more).join(" or ")
}

fn details(reason: Option<&str>, legal: &[String], stores: &[Vec<String>]) -> Vec<Vec<Text>> {
    const MOST_MOVES: usize = 10;
    let mut rows = Vec::from_iter(reason.map(|reason| vec!["because".into(), reason.into()]));
    if !legal.is_empty() {
        let title = if reason.is_some() { "legal there" } else { "legal next" };
        // Moves that differ only in their arguments must not crowd the others out.
        let mut moves = legal.iter().collect_vec();
        if moves.len() > MOST_MOVES {
            let mut seen = std::collections::HashMap::new();
            let ranked = legal.iter().map(|text| {
                (*seen.entry(text.split('(').next()).and_modify(|n| *n += 1).or_insert(0), text)
            });
            moves = ranked.sorted_by_key(|&(rank, _)| rank).map(|(_, text)| text).collect();
        }
        rows.push(vec![title.into(), listed(&moves, MOST_MOVES).into()]);
    }
    rows.push(vec!["commitments".into(), ways(stores).into()]);
    rows
}
