//! Patterns and reply rules.

use super::types::Type;
use super::{Checker, constant};
use crate::base::source::Span;
use crate::model::language::evaluation;
use crate::model::language::protocol::{Argument, Expr, ExprKind, Head, Pattern, Rule};
use crate::model::language::syntax;
use crate::model::language::value::{Sort, Value};
use crate::model::language::{Move, Problem};

/// What a pattern's arguments may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// Any expressions.
    Test,
    /// Any expressions, and new `?x`.
    Binding,
    /// Constants and `?x`.
    Trigger,
}

impl Checker<'_> {
    pub(super) fn last_is(&mut self, pattern: &syntax::Pattern, binds: bool, span: Span) -> Expr {
        self.scope.reads_configuration = true;
        let pattern = self.pattern(pattern, if binds { Role::Binding } else { Role::Test });
        Expr { kind: ExprKind::LastIs(Box::new(pattern)), span }
    }

    pub(super) fn pattern(&mut self, written: &syntax::Pattern, role: Role) -> Pattern {
        let span = written.span;
        let mut misplaced = |message: &str, help: &str| {
            self.report(Problem::new(span, message).help(help));
            None
        };
        let head = match &written.head {
            syntax::Head::Stop => {
                misplaced("`STOP` is not a move", "it stands only among a rule's replies")
            }
            syntax::Head::Illegal => {
                misplaced("`illegal` is not a move", "it stands only after `on`, in a strategy")
            }
            syntax::Head::Start if written.arguments.is_some() || written.by.is_some() => {
                misplaced("`START` has no arguments and no speaker", "write `START` alone")
            }
            syntax::Head::Any if written.arguments.is_some() => misplaced(
                "`_` takes no arguments",
                "it matches any move; name a locution to match its arguments",
            ),
            syntax::Head::Start => Some(Head::Start),
            syntax::Head::Any => Some(Head::Any),
            syntax::Head::Locution(name) => self.locution(name).map(Head::Locution),
        };
        let mut types = Vec::new();
        if let (Some(Head::Locution(number)), syntax::Head::Locution(name), Some(given)) =
            (head, &written.head, &written.arguments)
        {
            let parameters = self.protocol.vocabulary.locutions[number].parameters.clone();
            self.check_arity(&parameters, given.len(), name, ["(", ")"]);
            types.extend(parameters.iter().map(Type::of));
        }
        let arguments = (written.arguments.iter().flatten().enumerate())
            .map(|(position, given)| {
                let type_ = types.get(position).copied().unwrap_or(Type::Any);
                self.place(given.as_ref(), type_, role, |checker, expr| checker.expect(expr, type_))
            })
            .collect();
        let speaker =
            self.place(written.by.as_ref(), Type::One(Sort::Agent), role, |checker, expr| {
                checker.one_or_set(expr, Sort::Agent)
            });
        Pattern { head: head.unwrap_or(Head::Any), arguments, speaker, span }
    }

    pub(super) fn place(
        &mut self,
        given: Option<&syntax::Expr>,
        type_: Type,
        role: Role,
        check: impl Fn(&mut Self, &syntax::Expr) -> Expr,
    ) -> Argument {
        let Some(expr) = given else { return Argument::Any };
        if let syntax::ExprKind::Bound(name) = &expr.kind {
            let name = name.bound();
            if role != Role::Test && self.local(&name, expr.span).is_none() {
                self.scope.locals.push((name, type_));
                return Argument::Bind;
            }
        } else if role == Role::Trigger {
            let value = self.constant_by("an argument on a rule's left", |checker| {
                (check(checker, expr), type_)
            });
            return Argument::Is(constant(
                value.map_or(Value::None, |(value, _)| value),
                expr.span,
            ));
        }
        Argument::Is(check(self, expr))
    }

    pub(super) fn rule(&mut self, written: &syntax::Rule, span: Span) {
        let mut rule = Rule {
            trigger: self.pattern(&written.trigger, Role::Trigger),
            replies: Vec::new(),
            may_stop: false,
            span,
        };
        for reply in &written.replies {
            let problem = |message| Problem::new(reply.span, message);
            match reply.head {
                syntax::Head::Start => self.report(
                    problem("`START` cannot be a reply").help("it stands only on a rule's left"),
                ),
                syntax::Head::Stop if rule.trigger.head == Head::Start => self.report(
                    problem("a dialogue cannot stop before its first move")
                        .help("remove `STOP` from this rule"),
                ),
                syntax::Head::Stop if reply.arguments.is_some() || reply.by.is_some() => {
                    self.report(
                        problem("`STOP` has no arguments and no speaker")
                            .help("write `STOP` alone"),
                    );
                }
                syntax::Head::Stop => rule.may_stop = true,
                _ => rule.replies.push(self.pattern(reply, Role::Test)),
            }
        }
        let position = self.protocol.rules.len();
        self.protocol.rules_by_head.entry(rule.trigger.head).or_default().push(position);
        self.protocol.rules.push(rule);
    }

    pub(super) fn refuse_overlapping_rules(&mut self) {
        let protocol = &self.protocol;
        let overlap = |last: Option<&Move>| {
            let mut matching = protocol
                .rules_for(last.map(|last| last.locution))
                .filter(|rule| evaluation::triggered(protocol, &rule.trigger, last).is_some());
            let (first, second) = (matching.next()?, matching.next()?);
            let what = last.map_or("START".to_owned(), |last| protocol.vocabulary.move_text(last));
            let (second, line) = protocol.source.clash(first.trigger.span, second.trigger.span);
            Some(Problem::new(second, format!("two rules match `{what}`")).help(format!(
                "the other is on {line}; join their replies with `|`, or tell them apart with constants or `by`"
            )))
        };
        let locutions = 0..protocol.vocabulary.locutions.len();
        let contested = locutions.filter(|&it| protocol.rules_for(Some(it)).nth(1).is_some());
        let overlaps = contested.filter_map(|locution| {
            protocol.vocabulary.moves_of(locution).find_map(|last| overlap(Some(&last)))
        });
        let problems: Vec<_> =
            overlap(None).into_iter().chain(overlaps).take(super::MAX_PROBLEMS).collect();
        problems.into_iter().for_each(|problem| self.report(problem));
    }
}
