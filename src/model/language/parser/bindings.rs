//! Bindings, and the selectors with which they read a message.

use super::{Parsed, Parser};
use crate::model::language::Problem;
use crate::model::language::bindings::written::{Action, Binding, Method, Wiring};
use crate::model::language::bindings::{Comparison, MessageKind, Root, Selector, Step};
use crate::model::language::lexer::Kind;
use crate::model::language::syntax::Name;

const KINDS: [&str; 7] =
    ["message", "request", "notification", "result", "error", "response", "batch"];

impl Parser {
    pub(super) fn wiring(&mut self, opener: &Name) -> Parsed<Wiring> {
        Ok(match opener.text.as_str() {
            "on" => {
                let head = self.messages()?;
                self.expect(Kind::DoubleArrow, "`=>`")?;
                Wiring::Binding(Binding { actions: self.list(Self::action)?, ..head })
            }
            "send" => Wiring::Send(Box::new(self.template()?)),
            "header" => self.http_header()?,
            "framing" => self.framing()?,
            "read" => Wiring::Read(self.defined_name()?, self.selector()?),
            "revision" => Wiring::Revision(self.quoted("the revision's name")?.text),
            "session" => Wiring::Session(self.selector()?),
            "conversation" => Wiring::Conversation(self.list(Self::selector)?),
            _ => {
                let value = self.name()?;
                self.expect_word("as")?;
                Wiring::Spell(value, self.list(|parser| parser.quoted("a spelling"))?)
            }
        })
    }

    /// A binding up to its arrow.
    pub(super) fn messages(&mut self) -> Parsed<Binding> {
        let is_other = self.eat_word("other");
        let kind = self.one_of(&KINDS, "a kind of message")?;
        let kinds = match kind.text.as_str() {
            "message" => MessageKind::ALL[..5].to_vec(),
            "request" => vec![MessageKind::Request],
            "notification" => vec![MessageKind::Notification],
            "result" => vec![MessageKind::Result],
            "error" => vec![MessageKind::Error],
            "response" => vec![MessageKind::Result, MessageKind::Error],
            _ => vec![MessageKind::Batch],
        };
        let is_named = self.at(Kind::Quoted)
            || self
                .word()
                .is_some_and(|word| !["each", "where", "breaks", "must", "should"].contains(&word));
        if (is_named || is_other) && ["message", "batch"].contains(&kind.text.as_str()) {
            let problem = Problem::new(kind.span, format!("a {} has no method", kind.text));
            return Err(problem.help("choose it by its content, as in `where $.type == \"hello\"`"));
        }
        let methods = if is_named && !is_other { self.list(Self::method)? } else { Vec::new() };
        let each = self.eat_word("each").then(|| self.selector()).transpose()?;
        let condition = self.eat_word("where").then(|| self.selector()).transpose()?;
        Ok(Binding { kinds, is_other, methods, each, condition, actions: Vec::new() })
    }

    fn method(&mut self) -> Parsed<Method> {
        let is_quoted = self.at(Kind::Quoted);
        let name = self.any_name("a method")?;
        Ok(if is_quoted { Method::One(name.text) } else { Method::ValuesOf(name) })
    }

    fn action(&mut self) -> Parsed<Action> {
        Ok(if self.eat_word("START") {
            Action::Start
        } else if self.eat_word("STREAM") {
            Action::Stream
        } else if self.eat_word("REVISION") {
            Action::Revision(self.selector()?)
        } else if self.eat_word("ONCE") {
            Action::Once(self.selector()?)
        } else if self.eat_word("breaks") {
            Action::Breaks(self.any_name("a rule's name")?)
        } else if self.eat_word("by") {
            Action::Sender(self.selector()?)
        } else {
            let assumed_of = self.eat_word("assume").then(|| {
                let agent = self.name()?;
                self.expect(Kind::Colon, "`:` and a locution").map(|()| agent)
            });
            let assumed_of = assumed_of.transpose()?;
            let locution = self.any_name("a locution")?;
            let arguments = self.parenthesised(Self::selector)?.unwrap_or_default();
            Action::Move { locution, arguments, assumed_of }
        })
    }

    pub(super) fn selector(&mut self) -> Parsed<Selector> {
        self.nested(|parser| {
            if !parser.eat_word("if") {
                return parser.joined("or", Selector::Or, |parser| {
                    parser.joined("and", Selector::And, Self::comparison)
                });
            }
            let condition = parser.selector()?;
            parser.expect_word("then")?;
            let if_so = parser.selector()?;
            parser.expect_word("else")?;
            Ok(Selector::If(Box::new([condition, if_so, parser.selector()?])))
        })
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Selector>) -> Selector,
        part: fn(&mut Self) -> Parsed<Selector>,
    ) -> Parsed<Selector> {
        let mut parts = vec![part(self)?];
        while self.eat_word(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.swap_remove(0) } else { join(parts) })
    }

    fn comparison(&mut self) -> Parsed<Selector> {
        if self.eat_word("not") {
            return Ok(Selector::Not(Box::new(self.nested(Self::comparison)?)));
        }
        let left = self.path()?;
        if self.eat_word("in") {
            self.expect(Kind::OpenBrace, "`{`")?;
            let members = self.list(Self::selector)?;
            self.expect(Kind::CloseBrace, "`}`")?;
            return Ok(Selector::In(Box::new(left), members));
        }
        let comparison = match self.peek().kind {
            Kind::Equal => Comparison::Equal,
            Kind::Unequal => Comparison::Unequal,
            Kind::Less => Comparison::Less,
            Kind::AtMost => Comparison::AtMost,
            Kind::Greater => Comparison::Greater,
            Kind::AtLeast => Comparison::AtLeast,
            _ => return Ok(left),
        };
        self.advance();
        Ok(Selector::Compare(comparison, Box::new([left, self.path()?])))
    }

    fn path(&mut self) -> Parsed<Selector> {
        let (start, mut steps) = (self.selected()?, Vec::new());
        loop {
            if self.eat(Kind::Dot) {
                steps.push(Step::Member(self.any_name("a member's name")?.text));
            } else if self.eat(Kind::OpenBracket) {
                if !self.at(Kind::Integer) {
                    let help = "write `[0]` for the first item, and `.\"a b\"` for a member";
                    return Err(self.expected("a position").help(help));
                }
                steps.push(Step::Item(self.integer()? as usize));
                self.expect(Kind::CloseBracket, "`]`")?;
            } else if steps.is_empty() {
                return Ok(start);
            } else {
                return Ok(Selector::Path(Box::new(start), steps));
            }
        }
    }

    fn selected(&mut self) -> Parsed<Selector> {
        if self.at(Kind::Root) || self.at(Kind::At) {
            let token = self.advance();
            let root = Root::NAMES.iter().find(|(name, _)| *name == token.text);
            return root.map(|&(_, root)| Selector::Root(root)).ok_or_else(|| {
                Problem::new(token.span, format!("a binding cannot read `{}`", token.text))
                    .help("a member of the message is `$.name`; there are also `$request`, `$http`, `$exchange`, `$event` and `$batch`")
            });
        }
        let is_negative = self.eat(Kind::Minus);
        if is_negative && !self.at(Kind::Integer) {
            return Err(self.expected("an integer"));
        } else if self.at(Kind::Integer) {
            return Ok(Selector::Integer(self.integer()? * if is_negative { -1 } else { 1 }));
        } else if self.at(Kind::Quoted) {
            return Ok(Selector::Text(self.advance().text));
        } else if self.eat(Kind::OpenBrace) {
            return Ok(Selector::Object(self.list_until(Kind::CloseBrace, "`}`", Self::member)?));
        } else if self.eat(Kind::OpenBracket) {
            return Ok(Selector::Tuple(self.list_until(
                Kind::CloseBracket,
                "`]`",
                Self::selector,
            )?));
        } else if self.eat(Kind::OpenParen) {
            let mut parts = self.list(Self::selector)?;
            self.expect(Kind::CloseParen, "`)`")?;
            return Ok(if parts.len() == 1 {
                parts.swap_remove(0)
            } else {
                Selector::Tuple(parts)
            });
        }
        let name = self.any_name("something to read, such as `$.id`")?;
        Ok(match name.text.as_str() {
            "true" | "false" => Selector::Truth(name.text == "true"),
            "null" => Selector::Null,
            "none" => Selector::Absent,
            "any" if self.eat(Kind::OpenParen) => {
                let parts = self.list(Self::selector)?;
                self.expect(Kind::CloseParen, "`)`").map(|()| Selector::Any(parts))?
            }
            "count" | "matches" if self.eat(Kind::OpenParen) => {
                let operand = Box::new(self.selector()?);
                let call = match name.text == "count" {
                    true => Selector::Count(operand),
                    false => Selector::Matches(operand, self.regular_expression()?),
                };
                self.expect(Kind::CloseParen, "`)`").map(|()| call)?
            }
            _ => Selector::Name(name),
        })
    }

    fn member(&mut self) -> Parsed<(String, Selector)> {
        let name = self.any_name("a member's name")?;
        self.expect(Kind::Colon, "`:`")?;
        Ok((name.text, self.selector()?))
    }

    fn regular_expression(&mut self) -> Parsed<regex_lite::Regex> {
        self.expect(Kind::Comma, "`,`")?;
        let Name { text, span } = self.quoted("a regular expression")?;
        regex_lite::Regex::new(&text).map_err(|cause| {
            Problem::new(span, "this is not a regular expression").help(cause.to_string())
        })
    }
}
