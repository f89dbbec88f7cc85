//! Locution declarations and their effects.

use std::collections::BTreeSet;

use super::expressions::binary;
use super::types::Type;
use super::{Checker, constant};
use crate::base::diagnostic::did_you_mean;
use crate::base::source::Span;
use crate::model::language::Problem;
use crate::model::language::protocol::{Alternative, Binary, Effect, Expr, ExprKind, Requirement};
use crate::model::language::syntax::{self, Name, Operator, Statement};
use crate::model::language::value::{Scalar, Sort, Value};

impl Checker<'_> {
    pub(super) fn alternative(&mut self, declared: &syntax::Locution) {
        let span = declared.name.span;
        let locution = self.locution(&declared.name);
        if let (Some(parameters), Some(locution)) =
            (self.bind_parameters(&declared.parameters), locution)
            && parameters != self.protocol.vocabulary.locutions[locution].parameters
        {
            let message =
                format!("`{}` is declared earlier with other parameter types", declared.name.text);
            self.report(
                Problem::new(span, message)
                    .help("alternatives share their parameter types; or use two names"),
            );
        }
        self.scope.has_speaker = true;
        let states: BTreeSet<_> =
            declared.from.iter().filter_map(|name| self.state_named(name)).collect();
        let from = declared.from.first().map(|first| {
            binary(
                Binary::In,
                self.state(first.span).0,
                constant(Value::Set(states.clone()), first.span),
                first.span,
            )
        });
        let by = declared.by.iter().map(|who| self.one_or_set(who, Sort::Agent)).collect();
        let conditions = declared.conditions.iter().map(|condition| match &condition.kind {
            syntax::ExprKind::LastIs(pattern) => self.last_is(pattern, true, condition.span),
            _ => self.condition(condition),
        });
        let conditions = conditions.collect();
        let requirements = declared.requirements.iter();
        let requirements = requirements.map(|(at, it)| (*at, self.condition(it))).collect();
        let mut effects = self.effects(&declared.effects);
        if let Some(name) = &declared.to {
            let (state, _) = self.state(name.span);
            let target =
                constant(self.state_named(name).map_or(Value::None, Value::One), name.span);
            effects.extend(assignment(state, target));
        }
        if let Some(locution) = locution {
            let (anytime, position) = (declared.anytime, self.protocol.alternatives.len());
            for state in states.into_iter().map(Some).chain(from.is_none().then_some(None)) {
                self.protocol.alternatives_by_state.entry(state).or_default().push(position);
            }
            self.protocol.alternatives.push(Alternative {
                locution,
                anytime,
                from,
                by,
                conditions,
                requirements,
                clause: declared.clause.clone(),
                effects,
                span,
            });
        }
    }

    /// Its condition is checked with each locution that it is on.
    pub(super) fn requirement(&mut self, declared: &syntax::Requirement, span: Span) {
        let syntax::Requirement { name, force, wording, clause, .. } = declared.clone();
        if self.protocol.requirements.iter().any(|it| it.name == name.text) {
            let problem = Problem::new(name.span, format!("two rules are named `{}`", name.text));
            self.report(problem.help("rename one of them"));
        }
        let requirement = Requirement { name: name.text, force, wording, clause, span };
        self.protocol.requirements.push(requirement);
    }

    fn state_named(&mut self, name: &Name) -> Option<Scalar> {
        let Sort::Enum(number) = self.protocol.variables[self.protocol.state?].domain.sort else {
            return None;
        };
        match self.names.get(&name.text) {
            Some(&(super::Entity::Member(sort, position), _)) if sort == Sort::Enum(number) => {
                Some(position)
            }
            _ => {
                let states =
                    self.protocol.vocabulary.enums[number].values.iter().map(String::as_str);
                let nearest =
                    self.keeps_problems().then(|| did_you_mean(&name.text, states)).flatten();
                let help = nearest.unwrap_or("add it to `states`".to_owned());
                self.report(
                    Problem::new(name.span, format!("unknown state `{}`", name.text)).help(help),
                );
                None
            }
        }
    }

    pub(super) fn effects(&mut self, statements: &[Statement]) -> Vec<Effect> {
        statements.iter().flat_map(|statement| self.effect(statement)).collect()
    }

    fn effect(&mut self, statement: &Statement) -> Vec<Effect> {
        match statement {
            Statement::Commit(who, what) => {
                self.protocol.has_commitments = true;
                vec![Effect::Commit(
                    self.one_or_set(who, Sort::Agent),
                    self.one_or_set(what, Sort::Topic),
                )]
            }
            Statement::Release(who, what) => {
                vec![Effect::Release(
                    self.one_or_set(who, Sort::Agent),
                    self.one_or_set(what, Sort::Topic),
                )]
            }
            Statement::Assign(target, value) => {
                let (cell, type_) = self.target(target);
                Vec::from_iter(assignment(cell, self.expect(value, type_)))
            }
            Statement::Call(name, arguments) => self.change_stack(name, arguments),
            Statement::If(branches, otherwise) => {
                let branches = branches
                    .iter()
                    .map(|(condition, body)| (self.condition(condition), self.effects(body)));
                vec![Effect::If(branches.collect(), self.effects(otherwise))]
            }
            Statement::For(member, set, body) => {
                let (set, type_) = self.set(set);
                let sort = if let Type::Set(Some(sort)) = type_ { sort } else { Sort::Int };
                vec![Effect::For(
                    sort,
                    self.scope.locals.len(),
                    set,
                    self.with_local(&member.text, type_.member(), |checker| checker.effects(body)),
                )]
            }
        }
    }

    fn target(&mut self, target: &syntax::Expr) -> (Expr, Type) {
        match &target.kind {
            syntax::ExprKind::Name(name) => self.cell(name, &[], target.span),
            syntax::ExprKind::Index(name, indices) => self.cell(name, indices, target.span),
            syntax::ExprKind::Apply(Operator::State, _) => self.state(target.span),
            _ => self.fail(
                Problem::new(target.span, "this cannot be assigned to")
                    .help("only a `var` can; stores change with `commit` and `release`"),
            ),
        }
    }
}

/// `None` if `cell` only stands in for a faulty target.
pub(super) fn assignment(cell: Expr, value: Expr) -> Option<Effect> {
    let ExprKind::Variable(number, indices) = cell.kind else { return None };
    Some(Effect::Assign(number, indices, value))
}
