//! The report of `dialeq interoperate`.

use super::page::{Bad, Dim, Good, Page, Plain, Text, Unsure};
use super::rows::abridged;
use crate::analysis::interoperation::{Act, Cooperation, Interoperation, Mismatch};
use crate::base::diagnostic::{counted, listed};

pub(super) fn queues(in_flight: usize) -> String {
    match in_flight {
        0 => "with instant delivery".to_owned(),
        _ => format!("with up to {} in flight", counted(in_flight, "move")),
    }
}

pub(super) fn headline(result: &Interoperation) -> Text {
    let queues = queues(result.in_flight);
    match result.verdict {
        Cooperation::Holds => Text(format!("The agents work together {queues}."), Good),
        Cooperation::Fails => Text(format!("The agents do not work together {queues}."), Bad),
        Cooperation::Undecided => {
            Text(format!("It is undecided whether the agents work together {queues}."), Unsure)
        }
    }
}

pub(super) fn meaning(fault: Mismatch) -> &'static str {
    match fault {
        Mismatch::Unexpected => "A move arrives where it is illegal",
        Mismatch::Misaligned => {
            "Every move has arrived, and the agents disagree about the commitments"
        }
        Mismatch::Deadlock => {
            "Every move has arrived, nobody can move, and the dialogue is not over"
        }
    }
}

/// Who keeps to what, and what holds with smaller queues.
pub(super) fn summary(result: &Interoperation) -> Page {
    let mut page = Page::default();
    if result.verdict != Cooperation::Holds && result.in_flight > 0 {
        page.line(format!("They do {}.", queues(result.in_flight - 1)));
    }
    page.gap();
    let roles = result.roles.iter().map(|it| {
        vec![listed(&it.agents, 6).into(), it.protocol.as_str().into(), Text(it.file.clone(), Dim)]
    });
    page.table(2, roles.collect());
    page
}

pub(super) fn reasons(result: &Interoperation) -> Page {
    let mut page = Page::default();
    let title = result.fault.map_or("because".to_owned(), |it| it.to_string());
    let titles = [title].into_iter().chain(std::iter::repeat(String::new()));
    page.table(
        2,
        titles.zip(&result.reasons).map(|(title, it)| vec![title.into(), it.into()]).collect(),
    );
    page
}

/// A move without its speaker.
pub(super) fn words(act: &Act) -> &str {
    let after_name = act.text.find(&act.speaker).map_or(0, |at| at + act.speaker.len());
    act.text[after_name..].split_once(": ").map_or(&act.text, |it| it.1)
}

pub(super) fn steps(result: &Interoperation) -> Page {
    // With instant delivery, everyone hears each move at once.
    let is_shown =
        |it: &&Act| result.in_flight > 0 || it.agent == it.speaker || it.declaration.is_none();
    let shown = Vec::from_iter((1..).zip(result.run.iter().filter(is_shown)));
    let width = shown.len().to_string().len();
    let mut page = Page::default();
    page.table(
        2,
        abridged(shown, |(number, act): (usize, &Act)| {
            let deed = match act.agent == act.speaker {
                true => format!("says {}", words(act)),
                false => format!("hears {} from {}", words(act), act.speaker),
            };
            vec![
                format!("{number:>width$}  {}", act.agent).into(),
                Text(deed, if act.declaration.is_some() { Plain } else { Bad }),
            ]
        }),
    );
    page
}

/// The verdict, with a run to the fault.
pub fn interoperation(result: &Interoperation) -> Page {
    let mut page = Page::default();
    page.line(headline(result));
    page.blocks.extend(summary(result).blocks);
    if let Some(fault) = result.fault {
        page.gap();
        page.line(format!(
            "{}{}",
            meaning(fault),
            if result.run.is_empty() { ", from the start." } else { ":" }
        ));
        page.append(steps(result));
    }
    page.append(reasons(result));
    page.trimmed()
}
