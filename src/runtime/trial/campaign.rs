//! Holds dialogues until one shows a fault, and then makes that one short and certain.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;

use super::link::{Departure, Link};
use super::{Setting, Speech, Subject, Trial};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};
use crate::model::dialogue::Violation;
use crate::runtime::logs::{Conversation, Coverage, Finding, Format, Legality, Log, Tally};

/// How long shrinking may go on.
const SHRINKING: Duration = Duration::from_secs(15);

/// The rule that a program breaks by ending too soon.
pub const KEEPS_RUNNING: &str = "keeps_running";

/// Plays the other agents.
pub trait Player {
    /// What it does next in a dialogue.
    type Step: Clone + PartialEq;

    /// A dialogue that tries what is new, and ends soon after `deadline`. `None` once all is tried.
    fn explore(&mut self, deadline: Instant) -> Result<Option<Played<Self::Step>>>;
    /// A dialogue with those of these steps that can be taken.
    fn repeat(&mut self, script: &[Self::Step], care: Care) -> Result<Played<Self::Step>>;
    /// One that heads for the last of them, whichever way the program goes.
    fn approach(&mut self, script: &[Self::Step], care: Care) -> Result<Played<Self::Step>> {
        self.repeat(script, care)
    }
    /// The same step, made plainer.
    fn simpler(&self, _step: &Self::Step) -> Option<Self::Step> {
        None
    }
    fn has_heard(&self) -> bool;
    fn summary(&self) -> Summary;
}

/// Whether the program gets all of its patience.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Care {
    Hasty,
    Full,
}

#[derive(Clone)]
pub struct Played<Step> {
    /// What would make it happen again, and leave no doubt.
    pub script: Vec<Step>,
    /// Each line as it is shown, and as it is saved.
    pub lines: Vec<(Speech, String)>,
    pub fault: Option<Finding>,
    /// Which kind of message the fault is about, where its rule does not say.
    pub about: Option<String>,
    /// Whether neither haste nor messages that cross can explain the fault.
    pub is_certain: bool,
}

/// What the dialogues so far have reached.
#[derive(Default)]
pub struct Summary {
    /// Each model that was tried, with its number of messages.
    pub models: Vec<(String, usize)>,
    pub is_text: bool,
    pub coverage: Vec<Coverage>,
    /// The first breach of each rule that does not count as a fault.
    pub advice: Vec<Finding>,
    pub inputs_tried: usize,
    pub not_tried: Vec<String>,
    /// Why the lack of a fault says nothing.
    pub doubt: Option<String>,
}

impl Setting<'_> {
    /// A finding about the program that no rule of the model gives.
    pub fn finding(&self, line: usize, rule: &str, text: String, reason: String) -> Finding {
        let (by, clause) =
            (Some(self.options.role.clone()), format!("--level {}", self.options.level));
        Finding { line, by, rule: rule.to_owned(), clause, text, reason, ..Finding::default() }
    }

    pub fn silence(&self, line: usize, text: String, what: &str) -> Finding {
        let seconds = self.options.patience.as_secs_f64();
        self.finding(line, "speaks", text, format!("{what} within {seconds} s (--patience)"))
    }

    pub fn departure(&self, line: usize, departure: &Departure) -> Finding {
        let reason = format!("it {} in the middle of the dialogue", departure.how);
        self.finding(line, KEEPS_RUNNING, "the end of the program".to_owned(), reason)
    }
}

pub fn run<P: Player>(mut player: P, setting: Setting<'_>) -> Result<Trial> {
    let options = setting.options;
    let deadline = Instant::now() + options.duration;
    let (mut dialogues, mut heard, mut unconfirmed) = (0, 0, 0);
    let (mut found, mut doubt, mut out_of_time) = (None, None, false);
    while found.is_none() {
        let begun = Instant::now();
        let played = match player.explore(deadline) {
            Ok(Some(played)) => played,
            Ok(None) => {
                out_of_time = begun >= deadline;
                break;
            }
            Err(Error::Limit(limit)) => {
                doubt = Some(limit.to_string());
                break;
            }
            Err(error) => return Err(error),
        };
        dialogues += 1;
        heard +=
            played.lines.iter().filter(|it| it.0.by_program && !it.1.starts_with("//")).count();
        setting.budget.report("dialogues", dialogues as u64);
        let Some(fault) = &played.fault else { continue };
        if fault.rule == KEEPS_RUNNING && !player.has_heard() {
            check_that_it_starts(setting, fault, begun.elapsed())?;
        }
        found = match confirmed(&mut player, &played) {
            Err(Error::Limit(_)) => Some(played).filter(|it| it.is_certain),
            confirmed => confirmed?,
        };
        unconfirmed += usize::from(found.is_none());
    }
    let mut summary = player.summary();
    if unconfirmed > 0 {
        let note = format!(
            "what follows messages that may have crossed, in {unconfirmed} of the dialogues"
        );
        summary.not_tried.push(note);
    }
    let (fault, lines) = found.map(|it| (it.fault, it.lines)).unwrap_or_default();
    let (dialogue, saved) = lines.into_iter().unzip();
    summary.doubt = doubt.or(summary.doubt);
    let mut trial = Trial {
        inputs_tried: summary.inputs_tried,
        not_tried: std::mem::take(&mut summary.not_tried),
        log: log_of(summary, fault),
        role: options.role.clone(),
        level: options.level,
        seed: options.seed,
        patience: options.patience.as_secs_f64(),
        dialogues,
        heard,
        out_of_time,
        dialogue,
        saved,
    };
    trial.saved_as("test");
    Ok(trial)
}

fn check_that_it_starts(setting: Setting<'_>, fault: &Finding, lived: Duration) -> Result<()> {
    if let Subject::Url { .. } = setting.subject {
        let cause = fault.reason.split_once('(').and_then(|it| it.1.rsplit_once(')'));
        let message = format!("the URL cannot be reached: {}", cause.unwrap_or_default().0);
        return Err(Diagnostic::new(message).into());
    }
    Link::open(setting, Default::default())?
        .check_that_it_starts(lived * 2 + lived.max(Duration::from_millis(300)))
}

/// The shortest dialogue found that certainly shows a fault.
fn confirmed<P: Player>(
    player: &mut P,
    first: &Played<P::Step>,
) -> Result<Option<Played<P::Step>>> {
    const ATTEMPTS: usize = 6;
    let (shortest, mut certain) = shrunk(player, first)?;
    let is_shorter = |it: &Played<_>| shortest.lines.len() < it.lines.len();
    let mut suspects = vec![&shortest.script];
    suspects.extend((certain.is_none() && is_shorter(first)).then_some(&first.script));
    let started = Instant::now();
    for mut script in suspects.into_iter().cloned() {
        for attempt in 0..ATTEMPTS {
            if certain.as_ref().is_some_and(|it| !is_shorter(it)) {
                return Ok(certain);
            } else if attempt > 0 && started.elapsed() > SHRINKING {
                break;
            }
            let again = match attempt % 2 {
                0 => player.repeat(&script, Care::Full)?,
                _ => player.approach(&script, Care::Full)?,
            };
            match (&again.fault, again.is_certain) {
                (Some(_), true) => {
                    certain = certain.into_iter().chain([again]).min_by_key(|it| it.lines.len());
                    return Ok(certain);
                }
                (Some(_), false) => script = again.script,
                (None, _) => {}
            }
        }
    }
    Ok(certain)
}

/// The shortest dialogue that seems to break the same rule, and the shortest that certainly does.
type Shrunk<Step> = (Played<Step>, Option<Played<Step>>);

fn shrunk<P: Player>(player: &mut P, first: &Played<P::Step>) -> Result<Shrunk<P::Step>> {
    let started = Instant::now();
    let rule =
        |it: &Played<_>| it.fault.as_ref().map(|fault| (fault.rule.clone(), it.about.clone()));
    let mut found: Shrunk<_> = (first.clone(), Some(first.clone()).filter(|it| it.is_certain));
    let keep = |played: Played<_>, (best, certain): &mut Shrunk<_>| {
        let size = |it: &Played<_>| (it.script.len(), it.lines.len());
        let is_kept = rule(&played) == rule(first) && size(&played) <= size(best);
        if is_kept {
            *certain = Some(played.clone()).filter(|it| it.is_certain).or(certain.take());
            *best = played;
        }
        is_kept
    };
    // Most faults need only the last few steps.
    for size in [1, 2, 4, 8, 16].into_iter().take_while(|_| started.elapsed() < SHRINKING) {
        let Some(start @ 1..) = first.script.len().checked_sub(size) else { break };
        if keep(player.approach(&first.script[start..], Care::Hasty)?, &mut found) {
            break;
        }
    }
    // Runs of steps are left out, in ever smaller sizes.
    let mut size = found.0.script.len();
    while size > 0 {
        let mut at = 0;
        while at < found.0.script.len() && started.elapsed() < SHRINKING {
            let (mut script, before) = (found.0.script.clone(), found.0.script.len());
            script.drain(at..before.min(at + size));
            keep(player.repeat(&script, Care::Hasty)?, &mut found);
            at += if found.0.script.len() < before { 0 } else { size };
        }
        size = (size / 2).max(usize::from(size == 3) * 2).min(found.0.script.len());
    }
    for at in (0..found.0.script.len()).take_while(|_| started.elapsed() < SHRINKING) {
        let mut script = found.0.script.clone();
        if let Some(step) = script.get(at).and_then(|it| player.simpler(it)) {
            script[at] = step;
            keep(player.repeat(&script, Care::Hasty)?, &mut found);
        }
    }
    Ok(found)
}

/// A finding names its model as its conversation.
fn log_of(summary: Summary, fault: Option<Finding>) -> Log {
    let blamed = fault.iter().map(|it| (it.conversation.clone(), it.line));
    let models = summary.models.into_iter().chain(blamed).unique_by(|it| it.0.clone());
    let doubt = summary.doubt.filter(|_| fault.is_none());
    let doubt = doubt.map(|reason| Violation { line: 0, text: "the test".to_owned(), reason });
    let conversation = |(model, messages): (String, usize)| {
        let violation = fault.iter().find(|it| it.conversation == model).map(Finding::violation);
        let verdict = match (&violation, &doubt) {
            (Some(_), _) => Legality::Illegal,
            (_, Some(_)) => Legality::Undecided,
            _ => Legality::Legal,
        };
        Conversation {
            name: model.clone(),
            first_line: 0,
            verdict,
            moves: messages,
            violation,
            doubt: doubt.clone(),
            model: Some(model),
            only_from: None,
            crossed: 0,
            owed: Vec::new(),
            outlook: Arc::default(),
        }
    };
    let conversations: Vec<_> = models.map(conversation).collect();
    let verdict = conversations.iter().map(|it| it.verdict).max().unwrap_or(Legality::Undecided);
    // Advice is from dialogues that are not saved, so it has no line.
    let advice =
        summary.advice.into_iter().map(|it| Finding { line: 0, file: String::new(), ..it });
    Log {
        file: String::new(),
        format: if summary.is_text { Format::Dialogue } else { Format::Traffic },
        verdict,
        legal: verdict == Legality::Legal,
        messages: conversations.iter().map(|it| it.moves).sum(),
        skipped: Tally::default(),
        unreadable: Tally::default(),
        conversations,
        findings: advice.chain(fault).collect(),
        findings_unlisted: 0,
        coverage: summary.coverage,
    }
}
