//! Reads one move, such as `A: inform(p)`, against a vocabulary.

use hashbrown::HashMap;

use super::formula::Formula;
use super::syntax::{Expr, ExprKind, Name, Operator};
use super::value::{Domain, Scalar, Sort, Value};
use super::{Move, Problem, Vocabulary, parser};
use crate::base::diagnostic::{counted, did_you_mean};
use crate::base::source::Span;

/// Why a line gave no move. The span points into that line.
#[derive(Clone, Debug)]
pub enum Unread {
    /// It is not written as a move.
    Malformed(Problem),
    /// It is written as a move, but the protocol has no such speaker, locution or argument.
    Foreign(Problem),
}

impl Unread {
    /// What is wrong and what to do about it, in one line.
    pub fn reason(&self) -> String {
        let (Unread::Malformed(problem) | Unread::Foreign(problem)) = self;
        match &problem.help {
            Some(help) => format!("{}; {help}", problem.message),
            None => problem.message.clone(),
        }
    }
}

impl Vocabulary {
    /// The agent with this name, in either letter case if none has it exactly.
    pub(crate) fn agent_like(&self, name: &str) -> Option<Scalar> {
        position_like(name, self.agents.iter().map(String::as_str)).map(|agent| agent as Scalar)
    }

    /// The locution with this name. If none has it exactly, case is ignored and `_` is `-`.
    pub(crate) fn locution_like(&self, name: &str) -> Option<usize> {
        position_like(name, self.locutions.iter().map(|locution| locution.name.as_str()))
    }

    /// The speaker and the locution that `line` names, each if the protocol has it.
    pub(crate) fn names_on(&self, line: &str) -> (Option<Scalar>, Option<usize>) {
        let (speaker, rest) = line.split_once(':').unwrap_or_default();
        let locution = rest.split('(').next().unwrap_or_default();
        let [speaker, locution] = [speaker, locution].map(|name| name.trim().trim_matches('"'));
        (self.agent_like(speaker), self.locution_like(locution))
    }

    /// The move on `line`, or `None` if the line is blank or a comment.
    pub fn read_move(&self, line: &str) -> Result<Option<Move>, Unread> {
        self.read_move_by(line, |name| self.locutions.iter().position(|it| it.name == name))
    }

    /// The move on each line, if each has one.
    pub(crate) fn read_moves(&self, lines: &[String]) -> Option<Vec<Move>> {
        let numbers: HashMap<&str, usize> =
            self.locutions.iter().map(|it| it.name.as_str()).zip(0..).collect();
        let read =
            |line: &String| self.read_move_by(line, |name| numbers.get(name).copied()).ok()?;
        lines.iter().map(read).collect()
    }

    fn read_move_by(
        &self,
        line: &str,
        locution_named: impl Fn(&str) -> Option<usize>,
    ) -> Result<Option<Move>, Unread> {
        if let Some(labelling) = &self.labelling {
            return labelling.read(line);
        }
        // A comment would otherwise swallow every later move of a file whose lines end in CR alone.
        if let Some(start) = line.trim_end().find('\r') {
            let problem = Problem::new(
                Span { start, end: start + 1 },
                "a line ends in a carriage return alone",
            );
            return Err(Unread::Malformed(problem.help("save the file with LF or CRLF line ends")));
        }
        let parsed = parser::utterance(line).map_err(|problem| {
            Unread::Malformed(
                problem.help("a move is written `A: inform(p)`, `B: ack` or `A: \"call-for\"`"),
            )
        })?;
        let resolve = |(speaker, name, written): (Name, Name, Vec<Expr>)| {
            let speaker = (self.agents.iter().position(|agent| *agent == speaker.text))
                .ok_or_else(|| {
                    unknown(&speaker, "agent", self.agents.iter().map(String::as_str))
                })?;
            let locution = locution_named(&name.text).ok_or_else(|| {
                unknown(&name, "locution", self.locutions.iter().map(|it| it.name.as_str()))
            })?;
            let parameters = &self.locutions[locution].parameters;
            if parameters.len() != written.len() {
                let takes = counted(parameters.len(), "argument");
                return Err(Problem::new(name.span, format!("`{}` takes {takes}", name.text)));
            }
            let arguments = parameters
                .iter()
                .zip(&written)
                .map(|(domain, expr)| self.argument(domain, expr, line));
            Ok(Move {
                speaker: speaker as Scalar,
                locution,
                arguments: arguments.collect::<Result<_, _>>()?,
            })
        };
        parsed.map(resolve).transpose().map_err(Unread::Foreign)
    }

    fn argument(&self, domain: &Domain, written: &Expr, line: &str) -> Result<Value, Problem> {
        let value = match &written.kind {
            ExprKind::Apply(Operator::None, _) => Some(Value::None),
            ExprKind::Apply(Operator::Set, members) => members
                .iter()
                .map(|member| self.scalar(domain.sort, member))
                .collect::<Option<_>>()
                .map(Value::Set),
            _ => self.scalar(domain.sort, written).map(Value::One),
        };
        value.filter(|value| domain.contains(value)).ok_or_else(|| {
            let text = &line[written.span.start..written.span.end];
            Problem::new(
                written.span,
                format!("`{text}` is not a value of the type `{}`", domain.text),
            )
        })
    }

    fn scalar(&self, sort: Sort, written: &Expr) -> Option<Scalar> {
        let among = |names: &[String], name: &Name| {
            Some(names.iter().position(|n| *n == name.text)? as Scalar)
        };
        match (sort, &written.kind) {
            (Sort::Bool, ExprKind::Apply(Operator::False, _)) => Some(0),
            (Sort::Bool, ExprKind::Apply(Operator::True, _)) => Some(1),
            (Sort::Int, ExprKind::Integer(value)) => Some(*value),
            (Sort::Agent, ExprKind::Name(name)) => among(&self.agents, name),
            (Sort::Enum(number), ExprKind::Name(name)) => among(&self.enums[number].values, name),
            (Sort::Topic, _) => {
                let formula = written_formula(written).substitute(&mut |leaf| match &leaf.kind {
                    ExprKind::Name(name) => Some(Formula::Leaf(among(&self.atoms, name)? as usize)),
                    _ => None,
                });
                self.topic_number(&formula?)
            }
            _ => None,
        }
    }
}

/// The connectives at the top of an expression, with whatever lies below them as leaves.
pub(crate) fn written_formula(expr: &Expr) -> Formula<&Expr> {
    match &expr.kind {
        ExprKind::Apply(Operator::Negation, operands) => written_formula(&operands[0]).negated(),
        ExprKind::Apply(Operator::Connective(connective), operands) => {
            Formula::join(*connective, written_formula(&operands[0]), written_formula(&operands[1]))
        }
        _ => Formula::Leaf(expr),
    }
}

fn position_like<'a>(
    name: &str,
    mut known: impl Iterator<Item = &'a str> + Clone,
) -> Option<usize> {
    let folded = |byte: u8| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() };
    let is_like = |other: &str| other.bytes().map(folded).eq(name.bytes().map(folded));
    known.clone().position(|other| other == name).or_else(|| known.position(is_like))
}

fn unknown<'a>(name: &Name, what: &str, known: impl Iterator<Item = &'a str> + Clone) -> Problem {
    Problem {
        help: did_you_mean(&name.text, known),
        ..Problem::new(name.span, format!("the protocol has no {what} `{}`", name.text))
    }
}
