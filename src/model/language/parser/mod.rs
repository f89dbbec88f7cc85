//! Tokens to syntax, by recursive descent. This file is the cursor that the rules share.

mod bindings;
mod declarations;
mod expressions;
mod requirements;
mod sending;
mod statements;
mod strategy;

use super::Problem;
use super::lexer::{self, Kind, Token};
use super::limits::MAX_NESTING;
use super::syntax::{Declaration, DeclarationKind, Expr, File, Item, Name, StrategyFile};
use crate::base::source::Span;

type Parsed<T> = Result<T, Problem>;

/// Parses a `.dgp` file that starts at `offset` in its source: its header, and what follows that.
pub(super) fn protocol(offset: usize, text: &str) -> Result<(File, Vec<Item>), Vec<Problem>> {
    Parser::new(lexer::tokens_from(offset, text)?).protocol()
}

/// What the header of a `.dgp` file says that it extends.
pub(super) fn base(text: &str) -> Option<Name> {
    let tokens = text.contains("extends").then(|| lexer::tokens(text).ok())??;
    Parser::new(tokens).header(&mut Vec::new()).ok()?.base
}

/// Parses a `.dgs` file.
pub(super) fn strategy(text: &str) -> Result<StrategyFile, Vec<Problem>> {
    Parser::new(lexer::tokens(text)?).strategy()
}

/// Parses one expression.
pub(super) fn expression(text: &str) -> Result<Expr, Vec<Problem>> {
    Parser::new(lexer::tokens(text)?).whole(Parser::expression).map_err(|problem| vec![problem])
}

/// Puts `list` in place of the file's `topics`. The problems' spans point into `list`.
pub(super) fn replace_topics(file: &mut File, list: &str) -> Result<(), Vec<Problem>> {
    let parse = |tokens| {
        let mut parser = Parser::new(tokens);
        parser.whole(|parser| parser.list(Parser::expression)).map_err(|problem| vec![problem])
    };
    let mut tokens = lexer::tokens(list)?;
    parse(tokens.clone())?;
    // Later messages can quote only the file, so they point at the declaration that was replaced.
    let is_topics =
        |declaration: &Declaration| matches!(declaration.kind, DeclarationKind::Topics(_));
    let span = file.declarations.iter().find(|d| is_topics(d)).map_or(file.name.span, |d| d.span);
    tokens.iter_mut().for_each(|token| token.span = span);
    file.declarations.retain(|declaration| !is_topics(declaration));
    file.declarations.push(Declaration { kind: DeclarationKind::Topics(parse(tokens)?), span });
    Ok(())
}

/// Parses `speaker: locution(arguments)`. A blank line or a comment gives `None`.
pub(super) fn utterance(line: &str) -> Parsed<Option<(Name, Name, Vec<Expr>)>> {
    let tokens = lexer::tokens(line).map_err(|mut problems| problems.swap_remove(0))?;
    let mut parser = Parser::new(tokens);
    if parser.at(Kind::EndOfText) {
        return Ok(None);
    }
    parser.whole(|parser| {
        let speaker = parser.any_name("a speaker")?;
        parser.expect(Kind::Colon, "`:`")?;
        let locution = parser.any_name("a locution")?;
        let arguments = parser.parenthesised(Parser::expression)?.unwrap_or_default();
        Ok(Some((speaker, locution, arguments)))
    })
}

struct Parser {
    tokens: Vec<Token>,
    position: usize,
    nesting: usize,
    /// The level of the deepest leaf in the part being parsed.
    deepest: usize,
}

impl Parser {
    fn new(tokens: Vec<Token>) -> Self {
        Parser { tokens, position: 0, nesting: 0, deepest: 0 }
    }

    fn peek(&self) -> &Token {
        self.ahead(0)
    }

    fn ahead(&self, distance: usize) -> &Token {
        &self.tokens[(self.position + distance).min(self.tokens.len() - 1)]
    }

    fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        self.position = (self.position + 1).min(self.tokens.len() - 1);
        token
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek().kind == kind
    }

    /// The next token, if it is an unquoted word.
    fn word(&self) -> Option<&str> {
        self.at(Kind::Word).then_some(self.peek().text.as_str())
    }

    fn word_ahead(&self, distance: usize, word: &str) -> bool {
        let token = self.ahead(distance);
        token.kind == Kind::Word && token.text == word
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        self.position += usize::from(found);
        found
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.word_ahead(0, word) && self.eat(Kind::Word)
    }

    fn expect(&mut self, kind: Kind, what: &str) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        }
        let problem = self.expected(what);
        Err(match (kind, self.peek().kind) {
            (Kind::DoubleArrow, Kind::Arrow) => problem.help("a rule's arrow is `=>`"),
            (Kind::Assign, Kind::Define) => problem.help("assignment is `:=`"),
            _ => problem,
        })
    }

    fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// What was probably meant by the next token, wherever it is unexpected.
    fn usual_slip(&self) -> Option<&'static str> {
        let is_doubled =
            self.position > 0 && self.tokens[self.position - 1].kind == self.peek().kind;
        Some(match self.peek().kind {
            Kind::Define => "comparison is `==`, and assignment is `:=`",
            Kind::Minus => "a name with a hyphen needs double quotes",
            Kind::Dot | Kind::At | Kind::Root => {
                "only a binding can read a message; a name with this character needs double quotes"
            }
            Kind::Ampersand if is_doubled => "for `&&` write `and`",
            Kind::Bar if is_doubled => "for `||` write `or`",
            Kind::DoubleArrow => {
                "`=>` stands only before a rule's replies; between topics write `->`, and between conditions `not A or B`"
            }
            _ => return None,
        })
    }

    fn expected(&self, what: &str) -> Problem {
        let token = self.peek();
        let found = match token.kind {
            Kind::EndOfText => "nothing more".to_owned(),
            _ => format!("`{}`", token.text),
        };
        let help = match self.usual_slip() {
            Some(help) => help.to_owned(),
            None if token.starts_line && self.position > 0 => {
                format!("{what} is missing after `{}`", self.tokens[self.position - 1].text)
            }
            None => format!("write {what} here"),
        };
        Problem::new(token.span, format!("expected {what}, found {found}")).help(help)
    }

    /// A quoted name or any word, reserved or not.
    fn any_name(&mut self, what: &str) -> Parsed<Name> {
        if !self.at(Kind::Word) && !self.at(Kind::Quoted) {
            return Err(self.expected(what));
        }
        let Token { text, span, .. } = self.advance();
        Ok(Name { text, span })
    }

    /// A quoted name, or a word that is not reserved.
    fn name(&mut self) -> Parsed<Name> {
        match self.word() {
            Some(word) if lexer::is_reserved(word) => Err(Problem::new(
                self.peek().span,
                format!("expected a name, found the reserved word `{word}`"),
            )
            .help(format!("to use it as a name, write \"{word}\" in double quotes"))),
            _ => self.any_name("a name"),
        }
    }

    /// One or more items with commas between them.
    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// `(item, ...)` or `()`, if an opening parenthesis is next.
    fn parenthesised<T>(
        &mut self,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Option<Vec<T>>> {
        if !self.eat(Kind::OpenParen) {
            return Ok(None);
        }
        self.list_until(Kind::CloseParen, "`)`", item).map(Some)
    }

    /// Any number of items, and then the token that closes them.
    fn list_until<T>(
        &mut self,
        close: Kind,
        what: &str,
        item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let items = if self.at(close) { Vec::new() } else { self.list(item)? };
        self.expect(close, what).map(|()| items)
    }

    /// `[item, ...]`, if an opening bracket is next.
    fn bracketed<T>(&mut self, item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Option<Vec<T>>> {
        if !self.eat(Kind::OpenBracket) {
            return Ok(None);
        }
        let items = self.list(item)?;
        self.expect(Kind::CloseBracket, "`]`")?;
        Ok(Some(items))
    }

    fn whole<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let parsed = rule(self)?;
        if self.at(Kind::EndOfText) { Ok(parsed) } else { Err(self.expected("nothing more")) }
    }

    /// Runs `rule` one level deeper. Every later pass recurses, so depth is bounded here.
    fn nested<T>(&mut self, rule: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let deepest_outside = std::mem::replace(&mut self.deepest, self.nesting);
        self.nesting += 1;
        let parsed = self.deepen().and_then(|()| rule(self));
        self.nesting -= 1;
        self.deepest = self.deepest.max(deepest_outside);
        parsed
    }

    /// Puts a node above all that the current `nested` call has parsed.
    fn deepen(&mut self) -> Parsed<()> {
        self.deepest += 1;
        if self.deepest > MAX_NESTING { Err(too_deep(self.peek().span)) } else { Ok(()) }
    }
}

pub(super) fn too_deep(span: Span) -> Problem {
    Problem::new(span, format!("this is nested deeper than the limit of {MAX_NESTING} levels"))
        .help("flatten it, for example with `all`, `some`, `count` or a table")
}
