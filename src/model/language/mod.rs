//! Text to a name-resolved, typed [`Protocol`] or [`Strategy`], or to diagnostics.

mod appendix;
pub(crate) mod bindings;
pub mod canonical;
mod checker;
mod condition;
pub(crate) mod evaluation;
mod extension;
pub mod formula;
pub(crate) mod labels;
mod lexer;
pub mod limits;
mod move_text;
mod parser;
mod places;
pub mod protocol;
pub mod strategy;
pub(crate) mod syntax;
pub mod value;
pub mod vocabulary;
mod walk;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use condition::Condition;
pub(crate) use extension::base_named_in;
pub use extension::{base_file, with_bases};
pub use move_text::Unread;
pub(crate) use move_text::written_formula;
pub use protocol::Protocol;
pub use strategy::Strategy;
pub use vocabulary::{Move, Vocabulary};

use crate::base::diagnostic::{Diagnostic, did_you_mean, listed};
use crate::base::error::{Error, Result};
use crate::base::source::{Source, Span};

/// After this many errors, more would only hide the first.
const MAX_PROBLEMS: usize = 25;

/// Papers use the same signs for formulas and for conditions, and the language does not.
const CONNECTIVES_HELP: &str = "`!`, `&`, `|` and `->` (or `¬ ∧ ∨ →`) build topics; \
    for conditions write `not`, `and`, `or`, and `not A or B`";

/// What the caller changes in a protocol as it is read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Overrides {
    /// New values for `const`s, as with `-D`. Those that the protocol lacks are passed over.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub constants: BTreeMap<String, i64>,
    /// A list to stand in place of the `topics` declarations, as with `--topics`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topics: Option<String>,
}

impl Protocol {
    /// Parses and checks a protocol, reporting as many errors as it can. If it extends another,
    /// `source` must come from [`with_bases`].
    pub fn parse(source: Source, overrides: &Overrides) -> Result<Protocol> {
        refuse_if_too_large(&source)?;
        let mut file = extension::joined(&source).map_err(|problems| invalid(&source, problems))?;
        if let Some(list) = &overrides.topics {
            parser::replace_topics(&mut file, list)
                .map_err(|problems| invalid(&Source::new("--topics", list), problems))?;
        }
        checker::check(&source, &file, &overrides.constants).map_err(|mut problems| {
            if let Some(list) = &overrides.topics {
                problems
                    .iter_mut()
                    .for_each(|problem| problem.note = Some(format!("with --topics {list}")));
            }
            invalid(&source, problems)
        })
    }

    /// Checks the same declarations again, with these overrides in place of any before.
    pub(crate) fn with_constants(&self, constants: &BTreeMap<String, i64>) -> Result<Protocol> {
        checker::check(&self.source, &self.syntax, constants)
            .map_err(|it| invalid(&self.source, it))
    }

    /// The agent that a user has named.
    pub(crate) fn agent_named(&self, name: &str) -> Result<value::Scalar> {
        let agents = &self.vocabulary.agents;
        let found = agents.iter().position(|it| it == name).map(|it| it as value::Scalar);
        found.ok_or_else(|| {
            let help = did_you_mean(name, agents.iter().map(String::as_str))
                .unwrap_or_else(|| format!("its agents are {}", listed(agents, 10)));
            let error = Diagnostic::new(format!("{} has no agent `{name}`", self.source.name()));
            error.with_help(help).into()
        })
    }

    /// The same, or each member of the family with that name.
    pub(crate) fn agents_named(&self, name: &str) -> Result<Vec<value::Scalar>> {
        match self.families.iter().find(|it| it.name == name && it.sort == value::Sort::Agent) {
            Some(family) => Ok(family.members.iter().collect()),
            None => Ok(vec![self.agent_named(name)?]),
        }
    }

    /// The integers in its text, the values of its constants, and the sizes of its families, sorted.
    /// The number of agents counts as a size too, and so does one less.
    pub(crate) fn integers(&self) -> Vec<i64> {
        let tokens = lexer::tokens(self.source.all_text()).unwrap_or_default().into_iter();
        let written = tokens
            .filter(|it| it.kind == lexer::Kind::Integer)
            .filter_map(|it| it.text.parse().ok());
        let sizes = self.families.iter().map(|family| family.members.count() as i64);
        let agents = self.vocabulary.agents.len() as i64;
        let all = written
            .chain(sizes)
            .chain(self.constants.iter().map(|it| it.1))
            .chain([agents - 1, agents]);
        Vec::from_iter(std::collections::BTreeSet::from_iter(all))
    }
}

/// `text` with each name replaced by `new_name`'s answer for it. Text that does not lex is kept.
pub fn respell(text: &str, new_name: impl Fn(&str) -> Option<String>) -> String {
    let (mut out, mut copied) = (String::new(), 0);
    for token in lexer::tokens(text).unwrap_or_default() {
        if matches!(token.kind, lexer::Kind::Word | lexer::Kind::Quoted)
            && let Some(name) = new_name(&token.text)
        {
            out += &text[copied..token.span.start];
            out += &vocabulary::spelled(&name);
            copied = token.span.end;
        }
    }
    out + &text[copied..]
}

/// An error whose place is known only as a span.
#[derive(Clone, Debug)]
pub struct Problem {
    /// Where it is.
    pub span: Span,
    /// What is wrong.
    pub message: String,
    /// A further fact.
    pub note: Option<String>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Problem {
    pub(crate) fn new(span: Span, message: impl Into<String>) -> Self {
        Problem { span, message: message.into(), note: None, help: None }
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// The message to show, given the text that the span points into.
    pub fn diagnostic(self, source: &Source) -> Diagnostic {
        let notes = self.note.into_iter().collect();
        Diagnostic { notes, help: self.help, ..source.error(self.span, self.message) }
    }
}

fn refuse_if_too_large(source: &Source) -> Result<()> {
    if source.all_text().len() > limits::MAX_PROTOCOL_BYTES {
        let (name, most) = (source.name(), limits::MAX_PROTOCOL_BYTES >> 20);
        return Err(
            Diagnostic::new(format!("{name} is larger than the limit of {most} MiB")).into()
        );
    }
    Ok(())
}

fn invalid(source: &Source, mut problems: Vec<Problem>) -> Error {
    problems.sort_by_key(|problem| problem.span.start);
    problems.dedup_by(|a, b| (a.span, &a.message) == (b.span, &b.message));
    problems.truncate(MAX_PROBLEMS);
    Error::Invalid(problems.into_iter().map(|problem| problem.diagnostic(source)).collect())
}

#[cfg(test)]
mod tests;
