//! The report of `dialeq test`.

use itertools::Itertools;

use super::page::{Bad, Good, Page, Text, Unsure};
use super::replay::{coverage, finding};
use super::rows::numbered;
use crate::base::diagnostic::{counted, listed};
use crate::runtime::logs::{Coverage, Legality};
use crate::runtime::trial::Trial;

/// The fault with its dialogue, or how far the search for one went. `in_full` adds each count.
pub fn trial(trial: &Trial, in_full: bool) -> Page {
    let Trial { log, role, level, seed, .. } = trial;
    let mut page = Page::default();
    let (fault, advice): (Vec<_>, Vec<_>) = log.findings.iter().partition(|it| it.line > 0);
    let models = match fault.first() {
        Some(fault) => fault.conversation.clone(),
        None => log.conversations.iter().map(|it| &it.name).join(", "),
    };
    let (verdict, tone) = match log.verdict {
        Legality::Illegal => ("fault found", Bad),
        Legality::Undecided => ("undecided", Unsure),
        Legality::Legal if trial.heard == 0 => {
            ("no fault found, but the program never spoke", Unsure)
        }
        Legality::Legal => ("no fault found", Good),
    };
    page.line(Text(format!("{verdict}: {role} of {models}, at the level {level}"), tone));
    page.gap();
    page.table(2, numbered(&trial.dialogue.iter().map(|it| it.text.clone()).collect_vec()));
    fault.iter().chain(&advice).for_each(|it| page.append(finding(it)));
    let held = format!(
        "{}, with {}, of which {} by the program{}",
        counted(trial.dialogues, "dialogue"),
        counted(log.messages, "message"),
        trial.heard,
        if trial.out_of_time { "; then the time was up (--duration)" } else { "" }
    );
    let doubt = log.conversations.iter().find_map(|it| it.doubt.as_ref());
    let mut rows = Vec::from_iter(doubt.map(|it| ("because", it.reason.clone())));
    rows.extend([
        ("held", held),
        ("seed", seed.to_string()),
        ("patience", format!("{} s", trial.patience)),
    ]);
    match fault.first() {
        Some(fault) => rows.push(("saved as", fault.file.clone())),
        None => {
            rows.extend(reach(&log.coverage, trial.inputs_tried));
            rows.extend(trial.not_tried.iter().map(|it| ("not tried", it.clone())));
        }
    }
    page.gap();
    page.table(2, rows.into_iter().map(|(title, text)| vec![title.into(), text.into()]).collect());
    page.append(coverage(if in_full { &log.coverage } else { &[] }));
    page.trimmed()
}

/// What was covered under some model, and what under none.
fn reach(all: &[Coverage], inputs: usize) -> Vec<(&'static str, String)> {
    const MOST_LISTED: usize = 12;
    let split = |counts: Vec<(&String, u64)>| {
        let names = counts.iter().map(|it| it.0.clone()).unique().collect_vec();
        let missed = names.iter().filter(|name| !counts.iter().any(|it| it.0 == *name && it.1 > 0));
        (names.len(), missed.cloned().collect_vec())
    };
    let (locutions, unmade) =
        split(all.iter().flat_map(|it| &it.moves).map(|it| (&it.locution, it.made)).collect());
    let (rules, untested) =
        split(all.iter().flat_map(|it| &it.rules).map(|it| (&it.rule, it.tested)).collect());
    let share = |all: usize, missed: &[String], noun| {
        (all > 0).then(|| format!("{} of {}", all - missed.len(), counted(all, noun)))
    };
    let parts = [
        Some(counted(inputs, "input")),
        share(locutions, &unmade, "locution"),
        share(rules, &untested, "rule"),
    ];
    let missed = [("never made", unmade), ("never tested", untested)]
        .into_iter()
        .filter(|it| !it.1.is_empty());
    let covered = ("coverage", parts.into_iter().flatten().join(", "));
    [covered]
        .into_iter()
        .chain(missed.map(|(title, names)| (title, listed(&names, MOST_LISTED))))
        .collect()
}
