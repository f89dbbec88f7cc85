//! Syntax to a [`Protocol`]: resolves names, checks types and evaluates constants.
//!
//! Declarations come in any order, so each is checked when it is first needed. A faulty part
//! gets the type of `none`, which fits anywhere, so that one mistake gives one message.

mod bindings;
mod bodies;
mod declarations;
mod expressions;
mod families;
mod names;
mod open_types;
mod operators;
mod patterns;
mod reactions;
mod sending;
mod stacks;
mod strategy;
mod types;

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::limits::MAX_NESTING;
use super::protocol::{Expr, ExprKind, Protocol, Turns};
use super::syntax::{self, DeclarationKind};
use super::value::Value;
use super::{MAX_PROBLEMS, Problem, Vocabulary, parser};
use crate::base::source::{Source, Span};
use crate::model::language::evaluation;
use names::Entity;
pub(super) use strategy::check_strategy;
use types::Type;

pub(super) fn check(
    source: &Source,
    file: &syntax::File,
    constants: &BTreeMap<String, i64>,
) -> Result<Protocol, Vec<Problem>> {
    let mut checker = Checker::new(source, file, constants);
    checker.check_protocol(file);
    if checker.problems.is_empty() { Ok(checker.protocol) } else { Err(checker.problems) }
}

/// `shifted` is the text that the spans of `written` point into.
pub(super) fn check_condition(
    written: &syntax::Expr,
    shifted: Source,
    protocol: &Protocol,
) -> Result<Expr, Vec<Problem>> {
    let constants = protocol.constants.iter().cloned().collect();
    let mut checker = Checker::after(protocol, &constants, shifted);
    let condition = checker.condition(written);
    if checker.problems.is_empty() { Ok(condition) } else { Err(checker.problems) }
}

struct Checker<'a> {
    protocol: Protocol,
    constants: &'a BTreeMap<String, i64>,
    names: HashMap<String, (Entity<'a>, Span)>,
    locutions: HashMap<String, (usize, Progress<&'a syntax::Locution>)>,
    /// For each family of topics, the definition that picks a member by its index.
    pickers: HashMap<String, usize>,
    /// The sorts of the `number` types.
    ordered: Vec<super::value::Sort>,
    stage: Stage,
    scope: Scope,
    /// How many calls of [`Checker::nested`] are under way, and the most there have been.
    nesting: (usize, usize),
    problems: Vec<Problem>,
    /// Counts problems, and uses of parts that had one.
    failures: usize,
    configuration_parts: u64,
}

/// How far the checking of a declaration has come.
#[derive(Clone, Copy)]
enum Progress<T> {
    Pending(T),
    Underway,
    Done,
    Faulty,
}

/// Family sizes are computed before the agents and the topics are all known.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Constants,
    AgentsKnown,
    TopicsKnown,
}

/// What the expression being checked can see, and what it has turned out to read.
#[derive(Default)]
struct Scope {
    /// A `?x` is kept under [`syntax::Name::bound`].
    locals: Vec<(String, Type)>,
    has_speaker: bool,
    reads_configuration: bool,
}

impl<'a> Checker<'a> {
    fn new(source: &Source, file: &syntax::File, constants: &'a BTreeMap<String, i64>) -> Self {
        let protocol = Protocol {
            name: file.name.text.clone(),
            dialogue_type: file.dialogue_type.as_ref().map(|name| name.text.clone()),
            source: source.clone(),
            vocabulary: Vocabulary::default(),
            families: Vec::new(),
            constants: Vec::new(),
            variables: Vec::new(),
            state: None,
            definitions: Vec::new(),
            turns: Turns::Free,
            alternatives: Vec::new(),
            rules: Vec::new(),
            after: Vec::new(),
            endings: Vec::new(),
            requirements: Vec::new(),
            bindings: Default::default(),
            rules_by_head: HashMap::new(),
            alternatives_by_state: HashMap::new(),
            has_commitments: false,
            syntax: file.clone(),
        };
        Checker {
            protocol,
            constants,
            names: HashMap::new(),
            locutions: HashMap::new(),
            pickers: HashMap::new(),
            ordered: Vec::new(),
            stage: Stage::Constants,
            scope: Scope::default(),
            nesting: (0, 0),
            problems: Vec::new(),
            failures: 0,
            configuration_parts: 0,
        }
    }

    /// With every name of `protocol` declared, and ready for the text `shifted`.
    fn after(
        protocol: &'a Protocol,
        constants: &'a BTreeMap<String, i64>,
        shifted: Source,
    ) -> Self {
        let mut checker = Checker::new(&protocol.source, &protocol.syntax, constants);
        checker.check_protocol(&protocol.syntax);
        (checker.protocol.source, checker.scope) = (shifted, Scope::default());
        checker
    }

    fn check_protocol(&mut self, file: &'a syntax::File) {
        self.declare_names(file);
        self.check_definitions(file);
        self.check_behaviour(file);
        self.check_bindings(file);
    }

    fn check_behaviour(&mut self, file: &'a syntax::File) {
        let (mut turns, mut after) = (None, None);
        for declaration in &file.declarations {
            self.scope = Scope::default();
            match &declaration.kind {
                DeclarationKind::Turns(kind) => {
                    self.only_once(&mut turns, declaration.span, "turns");
                    self.protocol.turns = *kind;
                }
                DeclarationKind::Locution(locution) => self.alternative(locution),
                DeclarationKind::Requirement(it) => self.requirement(it, declaration.span),
                DeclarationKind::Rule(rule) => self.rule(rule, declaration.span),
                DeclarationKind::After(statements) => {
                    self.only_once(&mut after, declaration.span, "after");
                    self.scope.has_speaker = true;
                    self.protocol.after = self.effects(statements);
                }
                DeclarationKind::Ending(kind, condition) => {
                    let condition = self.condition(condition);
                    self.protocol.endings.push((*kind, condition));
                }
                _ => {}
            }
        }
        if self.failures == 0 && self.ground_moves_fit() {
            self.refuse_overlapping_rules();
        }
    }

    fn only_once(&mut self, first: &mut Option<Span>, span: Span, keyword: &str) {
        if let Some(first) = first.replace(span) {
            let (span, line) = self.protocol.source.clash(first, span);
            let help = format!("the first is on {line}; join the two");
            self.report(
                Problem::new(span, format!("a protocol has at most one `{keyword}`")).help(help),
            );
        }
    }

    fn keeps_problems(&self) -> bool {
        self.problems.len() < 2 * MAX_PROBLEMS
    }

    fn report(&mut self, problem: Problem) {
        self.failures += 1;
        if self.keeps_problems() {
            self.problems.push(problem);
        }
    }

    /// Reports a problem, and gives an expression to stand in for the faulty one.
    fn fail(&mut self, problem: Problem) -> (Expr, Type) {
        let span = problem.span;
        self.report(problem);
        self.stand_in(span)
    }

    fn stand_in(&mut self, span: Span) -> (Expr, Type) {
        self.failures += 1;
        (constant(Value::None, span), Type::Any)
    }

    /// The result of `check`, unless it met a problem.
    fn attempt<T>(&mut self, check: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.failures;
        check(self).filter(|_| self.failures == before)
    }

    /// Runs `check` with no locals and no speaker. Also says whether it read the configuration.
    fn in_own_scope<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> (T, bool) {
        let outer = std::mem::take(&mut self.scope);
        let result = check(self);
        (result, std::mem::replace(&mut self.scope, outer).reads_configuration)
    }

    /// Runs `check` with one more local.
    fn with_local<T>(&mut self, name: &str, type_: Type, check: impl FnOnce(&mut Self) -> T) -> T {
        self.scope.locals.push((name.to_owned(), type_));
        let result = check(self);
        self.scope.locals.pop();
        result
    }

    /// Runs `check` some levels deeper, unless that passes the limit.
    fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        check: impl FnOnce(&mut Self) -> T,
    ) -> Option<T> {
        let level = self.nesting.0 + levels;
        if level > MAX_NESTING {
            self.report(parser::too_deep(span));
            return None;
        }
        self.nesting = (level, self.nesting.1.max(level));
        let result = check(self);
        self.nesting.0 -= levels;
        Some(result)
    }

    /// The value of an expression that must be the same in every configuration.
    fn constant_by(
        &mut self,
        what: &str,
        check: impl FnOnce(&mut Self) -> (Expr, Type),
    ) -> Option<(Value, Type)> {
        let ((expr, type_), varies) = self.attempt(|checker| Some(checker.in_own_scope(check)))?;
        let value = match varies {
            true => Err(Problem::new(expr.span, format!("{what} must be constant"))
                .help("it cannot read variables, stores or the last move")),
            false => evaluation::constant(&self.protocol, &expr).map_err(|fault| {
                Problem::new(fault.span, fault.message)
                    .help(format!("{what} is computed as the protocol is read"))
            }),
        };
        value.map(|value| (value, type_)).map_err(|problem| self.report(problem)).ok()
    }

    fn constant(&mut self, what: &str, expr: &syntax::Expr, wanted: Type) -> Option<Value> {
        Some(self.constant_by(what, |checker| (checker.expect(expr, wanted), wanted))?.0)
    }
}

fn constant(value: Value, span: Span) -> Expr {
    Expr { kind: ExprKind::Constant(value), span }
}
