//! The declarations that say how messages are built and sent.

use super::{Parsed, Parser};
use crate::model::language::Problem;
use crate::model::language::bindings::sending::{Expectation, Framing, Purpose};
use crate::model::language::bindings::written::{Binding, Template, Wiring};
use crate::model::language::lexer::Kind;
use crate::model::language::protocol::Force;

impl Parser {
    pub(super) fn template(&mut self) -> Parsed<Template> {
        let name = self.any_name("the message's name")?;
        self.expect_word("by")?;
        let sender = self.name()?;
        let purpose = self.eat_word("is").then(|| self.one_of(&Purpose::NAMES, "a purpose"));
        let purpose = purpose.transpose()?.and_then(|word| {
            Some(Purpose::NAMED[Purpose::NAMES.iter().position(|it| *it == word.text)?])
        });
        let after = self.earlier()?;
        let breaks = self.eat_word("breaks").then(|| self.any_name("a rule's name")).transpose()?;
        let expects = self.expectation()?;
        self.expect(Kind::DoubleArrow, "`=>`")?;
        let message = (!self.eat_word("DELETE")).then(|| self.selector()).transpose()?;
        let purpose = purpose.unwrap_or(Purpose::Ordinary);
        Ok(Template { name, sender, purpose, after, breaks, expects, message })
    }

    fn earlier(&mut self) -> Parsed<Option<Binding>> {
        if self.word_ahead(0, "after") && self.word_ahead(1, "other") {
            let problem = Problem::new(self.ahead(1).span, "only a binding can have `other`");
            return Err(problem.help("leave it out: the first answer that fits is sent"));
        }
        self.eat_word("after").then(|| self.messages()).transpose()
    }

    fn expectation(&mut self) -> Parsed<Option<Expectation>> {
        let forces = [("must", Force::Must), ("should", Force::Should)];
        let Some((_, force)) = forces.into_iter().find(|it| self.eat_word(it.0)) else {
            return Ok(None);
        };
        self.expect_word("get")?;
        let wording = self.quoted("what it gets")?.text;
        let clause = self.eat_word("per").then(|| self.quoted("a clause")).transpose()?;
        self.expect(Kind::Colon, "`:` and a condition on the reply")?;
        let (clause, condition) = (clause.map(|it| it.text), self.selector()?);
        Ok(Some(Expectation { force, wording, clause, condition }))
    }

    pub(super) fn http_header(&mut self) -> Parsed<Wiring> {
        let (name, after) = (self.quoted("the header's name")?, self.earlier()?);
        self.expect(Kind::DoubleArrow, "`=>`")?;
        Ok(Wiring::Header(name, after, self.selector()?))
    }

    pub(super) fn framing(&mut self) -> Parsed<Wiring> {
        let word = self.one_of(&["lines", "lengths"], "a framing")?;
        Ok(Wiring::Framing(if word.text == "lines" { Framing::Lines } else { Framing::Lengths }))
    }
}
