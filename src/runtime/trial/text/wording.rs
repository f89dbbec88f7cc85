//! The lines of a dialogue in text: those that are sent, heard, shown and saved.

use super::Text;
use super::judge::{Event, Input, Output, Position};
use crate::base::diagnostic::{Diagnostic, printable};
use crate::base::error::Result;
use crate::model::language::value::Sort;
use crate::model::language::{Move, Unread};
use crate::runtime::logs::{Finding, Level};
use crate::runtime::monitor::payloads::quoted;
use crate::runtime::trial::Speech;

/// Each line as it is shown and as it is saved, and the fault.
type Words = (Vec<(Speech, String)>, Option<Finding>);

impl Text<'_> {
    pub(super) fn line_of(&self, input: &Input) -> String {
        let vocabulary = &self.chart.protocol.vocabulary;
        let (Input::Legal(made) | Input::Illegal(Some(made))) = input else {
            let sender = vocabulary.scalar_text(Sort::Agent, (self.chart.role == 0).into());
            let names = (0..).map(|length| format!("nonsense{}", "_".repeat(length)));
            let mut unused = names.filter(|it| vocabulary.locution_like(it).is_none());
            return format!("{sender}: {}", unused.next().unwrap_or_default());
        };
        vocabulary.move_text(made)
    }

    /// `None` for a comment.
    pub(super) fn output_of(&self, text: String) -> Result<Option<Output>> {
        let (vocabulary, options) = (&self.chart.protocol.vocabulary, self.setting.options);
        let read = vocabulary.read_move(&text);
        if text.contains("\"jsonrpc\"") && !self.pace.has_heard() {
            let name = self.chart.protocol.source.name();
            let message =
                format!("the program speaks JSON-RPC, but {name} is tested in dialogue text");
            return Err(Diagnostic::new(message).with_help("use a model with bindings").into());
        }
        let folded = |name: &str| name.trim().trim_matches('"').replace('-', "_");
        let locution = text.split(['(', '/']).next().and_then(|it| it.rsplit(':').next());
        let is_objection = !matches!(read, Err(Unread::Malformed(_)))
            && (vocabulary.has_labels() || vocabulary.names_on(&text).0 == Some(self.chart.role))
            && locution.map(folded) == Some(folded(&options.not_understood));
        let made = read.map_err(|unread| options.payloads.reason(&unread)).transpose();
        Ok(made.map(|made| Output::Line { text, made, is_objection }))
    }

    /// What is no move of the dialogue is saved as a comment, so that `replay` reads the rest.
    pub(super) fn words_for(&self, events: &[(Position, Event)], is_faulty: bool) -> Result<Words> {
        let (vocabulary, options) = (&self.chart.protocol.vocabulary, self.setting.options);
        let line = |(now, event): &(Position, Event)| {
            let (shown, saved) = match event {
                Event::In(input @ Input::Legal(_), _) => {
                    (self.line_of(input), Some(self.line_of(input)))
                }
                Event::In(input, _) => (self.line_of(input) + " (illegal on purpose)", None),
                Event::Out(Output::Silence) => (format!("{}: (nothing)", options.role), None),
                Event::Out(Output::Gone(it)) => (format!("{}: ({})", options.role, it.how), None),
                Event::Out(Output::Line { text, .. }) => {
                    let is_move = !matches!(vocabulary.read_move(text), Err(Unread::Malformed(_)));
                    let mark = if is_move && !now.is_provoked { "" } else { "// " };
                    let saved = format!("{mark}{}", printable(&quoted(text)));
                    (options.payloads.of_move(text, vocabulary), Some(saved))
                }
            };
            let saved = saved.unwrap_or_else(|| format!("// {}", printable(&shown)));
            (Speech { by_program: matches!(event, Event::Out(_)), text: shown }, saved)
        };
        let lines: Vec<_> = events.iter().map(line).collect();
        let fault = match (events.last(), lines.last()) {
            (Some((now, Event::Out(output))), Some((Speech { text, .. }, _))) if is_faulty => {
                Some(self.finding(*now, output, lines.len(), text.clone())?)
            }
            _ => None,
        };
        let conversation = self.chart.protocol.source.name().to_owned();
        Ok((lines, fault.map(|it| Finding { conversation, ..it })))
    }

    fn finding(
        &self,
        now: Position,
        output: &Output,
        line: usize,
        text: String,
    ) -> Result<Finding> {
        let (setting, answer) = (&self.setting, &self.setting.options.not_understood);
        let own = |rule, reason| setting.finding(line, rule, text.clone(), reason);
        Ok(match output {
            Output::Gone(departure) => setting.departure(line, departure),
            Output::Silence if now.is_provoked => Finding {
                rule: "objects".to_owned(),
                ..setting.silence(line, text, &format!("an illegal input got no `{answer}`"))
            },
            Output::Silence => setting.silence(line, text, "it must speak here, and said nothing"),
            _ if now.is_provoked => {
                own("objects", format!("an illegal input gets `{answer}` and nothing else"))
            }
            Output::Line { made: Err(reason), .. } => own("makes_moves", reason.clone()),
            Output::Line { made: Ok(made), .. } if made.speaker != self.chart.role => {
                own("keeps_its_role", "it speaks in the name of another agent".to_owned())
            }
            Output::Line { made: Ok(made), .. } => {
                self.breach(now.place, made, own("", String::new()))?
            }
        })
    }

    /// Says which rule of the model a move breaks.
    fn breach(&self, place: usize, made: &Move, finding: Finding) -> Result<Finding> {
        let (protocol, run) = (self.chart.protocol, &self.chart.places[place].run);
        let after =
            run.after(made).map_err(|it| it.reached_by(protocol, &self.chart.way_to(place)))?;
        let (level, span, reason) = match (after, run.advice_ignored_by(made).first()) {
            (Err(refusal), _) => (Level::Must, run.place_of(refusal), run.explain(refusal, made)),
            (_, Some(advice)) => (Level::Should, advice.span, advice.wording.clone()),
            _ => return Ok(finding),
        };
        let (rule, clause) = protocol.rule_behind(span, made.locution);
        Ok(Finding { level, rule: rule.to_owned(), clause, reason, ..finding })
    }
}
