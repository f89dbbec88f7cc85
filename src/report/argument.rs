//! A branching argument, in words.

use super::evidence::alternatives;
use super::page::{Dim, Page, Text};
use super::rows::{abridged, cells};
use crate::base::diagnostic::counted;
use crate::engine::relation::{Argument, Challenge};
use crate::engine::utterance::Utterance;

enum Pending<'a> {
    Challenge(Option<usize>),
    Answer(&'a Challenge, usize),
    MoreAnswers(usize),
}

struct Rows<'a> {
    rows: Vec<Vec<Text>>,
    names: [&'a str; 2],
    is_weak: bool,
    /// What stands before each row.
    indent: String,
    /// How many steps this line of play has had.
    steps: usize,
}

pub(super) fn argument(page: &mut Page, argument: &Argument, names: [&str; 2], is_weak: bool) {
    const DEEPEST_INDENT: usize = 12;
    page.line(
        "Each move here is answered in every way open to the other side, and every answer fails:",
    );
    page.gap();
    let (rows, indent, steps) = Default::default();
    let mut out = Rows { rows, names, is_weak, indent, steps };
    let mut pending = vec![(Pending::Challenge(Some(0)), 0, 0)];
    while let Some((item, steps, indent)) = pending.pop() {
        (out.indent, out.steps) = ("   ".repeat(indent.min(DEEPEST_INDENT)), steps);
        match item {
            Pending::Challenge(None) => out.remark("and so on"),
            Pending::Challenge(Some(number)) => {
                let challenge = &argument.challenges[number];
                out.challenge(challenge);
                let answers = (0..challenge.answers.len()).map(|at| Pending::Answer(challenge, at));
                let more = challenge.more_answers;
                let items = answers.chain((more > 0).then_some(Pending::MoreAnswers(more)));
                pending.extend(items.rev().map(|item| (item, out.steps, indent)));
            }
            Pending::Answer(challenge, position) => {
                out.answer(challenge, position);
                let deeper = indent + usize::from(challenge.answers.len() > 1);
                let defeat = challenge.answers[position].defeat;
                pending.push((Pending::Challenge(defeat), out.steps, deeper));
            }
            Pending::MoreAnswers(count) => {
                out.remark(&format!("and so on for {}", counted(count, "more answer")))
            }
        }
    }
    page.table(2, abridged(out.rows, |row| row));
}

impl Rows<'_> {
    fn remark(&mut self, text: &str) {
        self.rows.push(vec![format!("{}   {text}", self.indent).into()]);
    }

    /// One row for each step, the first of them after `lead`. A page gives it the same number.
    fn steps<'u>(
        &mut self,
        lead: String,
        steps: impl Iterator<Item = &'u Utterance>,
        is_deciding: bool,
    ) {
        let leads = [lead].into_iter().chain(std::iter::repeat("  then".to_owned()));
        for (lead, step) in leads.zip(steps) {
            let said = cells(step, is_deciding, self.is_weak);
            self.steps += usize::from(!step.is_ending());
            let number = if step.is_ending() { String::new() } else { self.steps.to_string() };
            let lead = format!("{}{number:<2} {lead}", self.indent);
            self.rows.push([lead.into()].into_iter().chain(said).collect());
        }
    }

    fn challenge(&mut self, challenge: &Challenge) {
        let (own, other) = (self.names[challenge.side], self.names[challenge.side.other()]);
        let steps = challenge.before.iter().chain(&challenge.step).chain(&challenge.after);
        self.steps(format!("{own} says"), steps, challenge.answers.is_empty());
        match (&challenge.step, challenge.before.is_empty()) {
            _ if challenge.hands_over => {
                self.remark(&format!("{own} hands over the lead, and must now answer {other}."))
            }
            (None, true) => self.remark(&format!("{own} ends the dialogue.")),
            (None, false) => self.remark("  and ends the dialogue."),
            _ if challenge.is_endless => self.remark(&match challenge.after.len() {
                0 => "  and repeats that step for ever.".to_owned(),
                more => format!("  and repeats the last {} steps for ever.", more + 1),
            }),
            _ => {}
        }
        if let Some(instead) = &challenge.instead {
            self.remark(&format!("{other} has no answer. {}", alternatives(instead, "it")));
        } else if challenge.answers.is_empty() {
            self.remark(&format!(
                "{other} has no answer. There, it cannot step silently for ever."
            ));
        }
    }

    fn answer(&mut self, challenge: &Challenge, position: usize) {
        let answer = &challenge.answers[position];
        let other = self.names[challenge.side.other()];
        let answers = if challenge.hands_over { "first takes" } else { "answers" };
        let lead = match (challenge.answers.len(), position) {
            (1, _) => format!("{other} {answers}"),
            (_, 0) => format!("if {other} {answers}"),
            _ => format!("or if it {answers}"),
        };
        self.steps(lead, answer.before.iter().chain([&answer.step]).chain(&answer.after), false);
        let last_cell = self.rows.last_mut().and_then(|row| row.last_mut());
        if let Some(cell) = last_cell.filter(|_| answer.alike > 0) {
            *cell = Text(format!("or {} to the same effect", counted(answer.alike, "other")), Dim);
        }
        if answer.goes_back {
            let (own, hidden) = (self.names[challenge.side], answer.before.len());
            let steps =
                if hidden == 1 { "step gives".to_owned() } else { format!("{hidden} steps give") };
            self.remark(&format!(
                "But its first {steps} up a choice. From there, with {own} as it was:"
            ));
        }
    }
}
