//! The header and the declarations.

use itertools::Itertools;

use super::{Parsed, Parser};
use crate::base::diagnostic::did_you_mean;
use crate::model::language::lexer::{Kind, NOT_LOCUTIONS};
use crate::model::language::protocol::{Ending, Turns};
use crate::model::language::syntax::{
    Declaration, DeclarationKind, ExprKind, File, Item, Let, Locution, Name, Operator, PlainType,
    Rule, Stack, Type, Var,
};
use crate::model::language::value::Shape;
use crate::model::language::{MAX_PROBLEMS, Problem};

const OPENERS: [&str; 31] = [
    "const",
    "agents",
    "topics",
    "enum",
    "states",
    "var",
    "stack",
    "let",
    "turns",
    "locution",
    "rule",
    "after",
    "end",
    "may",
    "abort",
    "key",
    "number",
    "integer",
    "must",
    "should",
    "restart",
    "drop",
    "on",
    "read",
    "spell",
    "revision",
    "session",
    "conversation",
    "send",
    "header",
    "framing",
];
const DIALOGUE_TYPES: [&str; 5] =
    ["information_seeking", "inquiry", "persuasion", "negotiation", "deliberation"];
const LOCUTION_KINDS: [&str; 7] =
    ["factual", "value", "connection", "request", "promise", "inference", "procedural"];

impl Parser {
    pub(super) fn protocol(mut self) -> Result<(File, Vec<Item>), Vec<Problem>> {
        let mut problems = Vec::new();
        let header = self.header(&mut problems).map_err(|problem| vec![problem])?;
        let items = self.items(&OPENERS, Self::item, &mut problems);
        if problems.is_empty() { Ok((header, items)) } else { Err(problems) }
    }

    /// The file, without its declarations.
    pub(super) fn header(&mut self, problems: &mut Vec<Problem>) -> Parsed<File> {
        if !self.eat_word("protocol") {
            return Err(self
                .expected("`protocol`")
                .help("a `.dgp` file starts with `protocol NAME`"));
        }
        let name = self.any_name("the protocol's name")?;
        let dialogue_type =
            self.eat_word("is").then(|| self.one_of(&DIALOGUE_TYPES, "a type of dialogue"));
        let dialogue_type =
            dialogue_type.and_then(|parsed| parsed.map_err(|p| problems.push(p)).ok());
        let base = self.eat_word("extends").then(|| self.quoted("a file's name")).transpose()?;
        Ok(File { name, dialogue_type, base, declarations: Vec::new() })
    }

    fn item(&mut self) -> Parsed<Item> {
        if self.eat_word("drop") {
            return Ok(Item::Drop(self.list(|parser| parser.any_name("a name"))?));
        }
        if self.word_ahead(0, "enum") && self.ahead(2).kind == Kind::Plus {
            self.advance();
            let name = self.name()?;
            self.advance();
            self.expect(Kind::Define, "`+=`")?;
            return Ok(Item::MoreValues(name, self.list(Self::name)?));
        }
        Ok(Item::Declaration(Box::new(self.declaration()?)))
    }

    /// Items up to the end of the text. After an error, it goes on at the next line that opens one.
    pub(super) fn items<T>(
        &mut self,
        openers: &[&str],
        item: impl Fn(&mut Self) -> Parsed<T>,
        problems: &mut Vec<Problem>,
    ) -> Vec<T> {
        let mut items = Vec::new();
        let mut is_lost = !problems.is_empty();
        while !self.at(Kind::EndOfText) && problems.len() < MAX_PROBLEMS {
            let opens_item = self.peek().starts_line
                && self.word().is_some_and(|word| openers.contains(&word))
                && !matches!(self.ahead(1).kind, Kind::Assign | Kind::OpenBracket);
            if self.at(Kind::Semicolon) || (is_lost && !opens_item) {
                self.advance();
                continue;
            }
            let start = self.position;
            is_lost =
                item(self).map(|item| items.push(item)).map_err(|p| problems.push(p)).is_err();
            self.position = self.position.max(start + 1);
        }
        items
    }

    pub(super) fn one_of(&mut self, words: &[&str], what: &str) -> Parsed<Name> {
        match self.word() {
            Some(word) if words.contains(&word) => self.any_name(what),
            found => {
                let listed = words.iter().map(|word| format!("`{word}`")).join(", ");
                let nearest = found.and_then(|word| did_you_mean(word, words.iter().copied()));
                let problem = self.expected(what);
                let is_item = !self.peek().starts_line && words == OPENERS && found.is_some();
                let usual = match is_item {
                    true => {
                        "a list needs commas, and a name with spaces needs double quotes".to_owned()
                    }
                    false => format!("write one of {listed}"),
                };
                Err(if self.usual_slip().is_some() {
                    problem
                } else {
                    problem.help(nearest.unwrap_or(usual))
                })
            }
        }
    }

    fn declaration(&mut self) -> Parsed<Declaration> {
        let opener = self.one_of(&OPENERS, "a declaration")?;
        let kind = match opener.text.as_str() {
            "const" => DeclarationKind::Const(self.defined_name()?, self.expression()?),
            "agents" => DeclarationKind::Agents(self.list(Self::operand)?),
            "topics" => DeclarationKind::Topics(self.list(Self::expression)?),
            "enum" => DeclarationKind::Enum(self.defined_name()?, self.list(Self::name)?),
            "states" => DeclarationKind::States(self.list(Self::name)?),
            "var" => DeclarationKind::Var(self.variable()?),
            "stack" => DeclarationKind::Stack(self.stack()?),
            "let" => DeclarationKind::Let(self.definition()?),
            "turns" => DeclarationKind::Turns(self.turns()?),
            "locution" => DeclarationKind::Locution(self.locution()?),
            "rule" => DeclarationKind::Rule(self.rule()?),
            "after" => DeclarationKind::After(self.block()?),
            "key" | "number" | "integer" => DeclarationKind::Open(self.open_type(&opener)?),
            "must" | "should" | "restart" => {
                DeclarationKind::Requirement(self.requirement(&opener)?)
            }
            "on" | "read" | "spell" | "revision" | "session" | "conversation" | "send"
            | "header" | "framing" => DeclarationKind::Wiring(self.wiring(&opener)?),
            ending => {
                let ending = match ending {
                    "end" => Ending::End,
                    "abort" => Ending::Abort,
                    _ => self.expect_word("end").map(|()| Ending::MayEnd)?,
                };
                self.expect_word("when")?;
                DeclarationKind::Ending(ending, self.expression()?)
            }
        };
        Ok(Declaration { kind, span: self.since(opener.span) })
    }

    /// `NAME =`.
    pub(super) fn defined_name(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        self.expect(Kind::Define, "`=`")?;
        Ok(name)
    }

    fn turns(&mut self) -> Parsed<Turns> {
        Ok(
            match self
                .one_of(&["free", "alternate", "rotate"], "a way to take turns")?
                .text
                .as_str()
            {
                "free" => Turns::Free,
                "alternate" => Turns::Alternate,
                _ => Turns::Rotate,
            },
        )
    }

    fn variable(&mut self) -> Parsed<Var> {
        let name = self.name()?;
        let indices = self.bracketed(Self::type_)?.unwrap_or_default();
        self.expect(Kind::Colon, "`:` and a type")?;
        let holds = self.type_()?;
        self.expect(Kind::Define, "`=` and a starting value")?;
        Ok(Var { name, indices, holds, initial: self.expression()? })
    }

    fn stack(&mut self) -> Parsed<Stack> {
        let name = self.name()?;
        self.expect(Kind::OpenBracket, "`[` and a capacity")?;
        let capacity = self.expression()?;
        self.expect(Kind::CloseBracket, "`]`")?;
        self.expect_word("of")?;
        Ok(Stack { name, capacity, holds: self.type_()? })
    }

    pub(super) fn definition(&mut self) -> Parsed<Let> {
        let (name, parameters) = (self.name()?, self.parameters()?);
        self.expect(Kind::Define, "`=`")?;
        Ok(Let { name, parameters, body: self.expression()? })
    }

    fn parameters(&mut self) -> Parsed<Vec<(Name, Type)>> {
        let parameters = self.parenthesised(|parser| {
            let name = parser.name()?;
            let help = format!("give each parameter its type, as in `{}: topic`", name.text);
            parser.expect(Kind::Colon, "`:` and a type").map_err(|problem| problem.help(help))?;
            Ok((name, parser.type_()?))
        })?;
        Ok(parameters.unwrap_or_default())
    }

    pub(super) fn type_(&mut self) -> Parsed<Type> {
        let start = self.peek().span;
        let is_set = self.word_ahead(0, "set") && self.word_ahead(1, "of");
        self.position += 2 * usize::from(is_set);
        let is_built_in = matches!(self.word(), Some("bool" | "agent" | "topic"));
        let written = self.range_or_tighter()?;
        let plain = match written.kind {
            ExprKind::Name(name) if is_built_in => PlainType::BuiltIn(name),
            ExprKind::Name(name) => PlainType::Named(name),
            ExprKind::Apply(Operator::Range, ends) => {
                PlainType::Range(ends[0].clone(), ends[1].clone())
            }
            _ => {
                return Err(Problem::new(written.span, "this is not a type").help(
                    "a type is `bool`, `LO..HI`, `agent`, `topic`, a family, an enum, or a `let` that names a constant set",
                ));
            }
        };
        let shape = match (is_set, self.eat(Kind::Question)) {
            (false, false) => Shape::Plain,
            (false, true) => Shape::Optional,
            (true, false) => Shape::Set,
            (true, true) => {
                return Err(Problem::new(self.since(start), "a set type cannot have `?`")
                    .help("use the empty set `{}` for \"nothing\""));
            }
        };
        Ok(Type { plain, shape, span: self.since(start) })
    }

    fn locution(&mut self) -> Parsed<Locution> {
        if let Some(word) = self.word().filter(|word| NOT_LOCUTIONS.contains(word)) {
            return Err(Problem::new(self.peek().span, format!("`{word}` cannot name a locution"))
                .help("it has a meaning of its own in rules; choose another name"));
        }
        let name = self.any_name("the locution's name")?;
        let parameters = self.parameters()?;
        if self.eat_word("is") {
            self.one_of(&LOCUTION_KINDS, "a kind of locution")?;
        }
        let anytime = self.eat_word("anytime");
        let by = if self.eat_word("by") { self.list(Self::expression)? } else { Vec::new() };
        let from = if self.eat_word("from") { self.list(Self::name)? } else { Vec::new() };
        let to = self.eat_word("to").then(|| self.name()).transpose()?;
        let clause = self.clause()?;
        if let Some(word @ ("is" | "anytime" | "by" | "from" | "to" | "when")) = self.word() {
            return Err(Problem::new(self.peek().span, format!("`{word}` is out of place")).help(
                "the order is `locution NAME(...) is KIND anytime by WHO from S to S { when ... }`",
            ));
        }
        let (conditions, effects) =
            if self.at(Kind::OpenBrace) { self.body()? } else { Default::default() };
        let requirements = Vec::new();
        Ok(Locution {
            name,
            parameters,
            anytime,
            by,
            from,
            to,
            clause,
            conditions,
            requirements,
            effects,
        })
    }

    fn rule(&mut self) -> Parsed<Rule> {
        Ok(Rule { trigger: self.pattern()?, replies: self.replies()? })
    }
}
