//! Operators and built-in functions: their types, and the few forms that they reduce to.

use super::expressions::{Typed, binary};
use super::names::Entity;
use super::open_types::only_stands_in;
use super::types::{BOOL, INT, TOPIC, TOPICS, Type};
use super::{Checker, constant};
use crate::base::source::Span;
use crate::model::language::Problem;
use crate::model::language::formula::Formula;
use crate::model::language::move_text::written_formula;
use crate::model::language::protocol::{Binary, Expr, ExprKind, Operand, Unary};
use crate::model::language::syntax::{self, Operator};
use crate::model::language::value::{Sort, Value};

impl Checker<'_> {
    pub(super) fn apply(
        &mut self,
        operator: Operator,
        operands: &[syntax::Expr],
        whole: &syntax::Expr,
    ) -> Typed {
        let span = whole.span;
        let at = |kind| Expr { kind, span };
        let unary = |operator, operand| at(ExprKind::Unary(operator, Box::new(operand)));
        match operator {
            Operator::True | Operator::False => {
                (constant((operator == Operator::True).into(), span), BOOL)
            }
            Operator::None => (constant(Value::None, span), Type::Any),
            Operator::Speaker => (self.speaker(span), Type::One(Sort::Agent)),
            Operator::Hearers => {
                let (agents, type_) = self.whole_sort(Sort::Agent, span);
                (binary(Binary::Difference, agents, self.speaker(span), span), type_)
            }
            Operator::Agents => self.whole_sort(Sort::Agent, span),
            Operator::Topics => self.whole_sort(Sort::Topic, span),
            Operator::State => self.state(span),
            Operator::Store => {
                self.scope.reads_configuration = true;
                (unary(Unary::Store, self.one_or_set(&operands[0], Sort::Agent)), TOPICS)
            }
            Operator::Count => (unary(Unary::Count, self.set(&operands[0]).0), INT),
            Operator::Consistent => {
                self.refuse_with_keyed_topics(span);
                (unary(Unary::Consistent, self.expect(&operands[0], TOPICS)), BOOL)
            }
            Operator::Entails => {
                self.refuse_with_keyed_topics(span);
                let (premises, conclusion) =
                    (self.expect(&operands[0], TOPICS), self.expect(&operands[1], TOPIC));
                (binary(Binary::Entails, premises, conclusion, span), BOOL)
            }
            Operator::If => {
                let condition = self.condition(&operands[0]);
                let (if_so, otherwise, type_) = self.alike(&operands[1], &operands[2]);
                (at(ExprKind::If(Box::new([condition, if_so, otherwise]))), type_)
            }
            Operator::Or | Operator::And => {
                let conditions = operands.iter().map(|operand| self.condition(operand)).collect();
                (
                    at(if operator == Operator::Or {
                        ExprKind::Or(conditions)
                    } else {
                        ExprKind::And(conditions)
                    }),
                    BOOL,
                )
            }
            Operator::Not => (not(self.condition(&operands[0]), span), BOOL),
            Operator::Equal | Operator::Unequal => {
                let (left, right, _) = self.alike(&operands[0], &operands[1]);
                let equal = binary(Binary::Equal, left, right, span);
                (if operator == Operator::Equal { equal } else { not(equal, span) }, BOOL)
            }
            Operator::Less | Operator::AtMost | Operator::Greater | Operator::AtLeast => {
                (self.ordering(operator, operands, span), BOOL)
            }
            Operator::In => (self.membership(operands, span), BOOL),
            Operator::NotIn => (not(self.membership(operands, span), span), BOOL),
            Operator::Range => {
                let (low, high) = (self.expect(&operands[0], INT), self.expect(&operands[1], INT));
                (binary(Binary::Range, low, high, span), INT.as_set())
            }
            Operator::Plus | Operator::Minus => {
                self.sum(operator == Operator::Plus, operands, span)
            }
            Operator::Negative => (
                binary(
                    Binary::Subtract,
                    constant(Value::One(0), span),
                    self.expect(&operands[0], INT),
                    span,
                ),
                INT,
            ),
            Operator::Connective(_) | Operator::Negation => self.formula(whole),
            Operator::Set => self.set_literal(operands, span),
        }
    }

    fn whole_sort(&mut self, sort: Sort, span: Span) -> Typed {
        let members = self.everyone(sort, span).iter().flat_map(|members| members.iter()).collect();
        (constant(Value::Set(members), span), Type::Set(Some(sort)))
    }

    pub(super) fn state(&mut self, span: Span) -> Typed {
        let Some(number) = self.protocol.state else {
            let problem = Problem::new(span, "this protocol has no states");
            return self.fail(problem.help("declare them, as in `states idle, open, done`"));
        };
        self.scope.reads_configuration = true;
        (
            Expr { kind: ExprKind::Variable(number, Vec::new()), span },
            Type::of(&self.protocol.variables[number].domain),
        )
    }

    /// Two expressions of one type.
    fn alike(&mut self, left: &syntax::Expr, right: &syntax::Expr) -> (Expr, Expr, Type) {
        let ((left, left_type), (right, right_type)) =
            (self.expression(left), self.expression(right));
        let type_ = self.unify(left_type, right_type, right.span);
        (left, right, type_)
    }

    fn ordering(&mut self, operator: Operator, operands: &[syntax::Expr], span: Span) -> Expr {
        let (left, right, type_) = self.alike(&operands[0], &operands[1]);
        let rises = matches!(operator, Operator::Less | Operator::AtMost);
        let (lesser, greater) = if rises { (left, right) } else { (right, left) };
        let is_number = matches!(type_, Type::One(sort) if self.ordered.contains(&sort));
        match (
            if is_number { INT } else { type_ },
            matches!(operator, Operator::Less | Operator::Greater),
        ) {
            (Type::Set(_), true) => binary(Binary::ProperSubset, lesser, greater, span),
            (Type::Set(_), false) => binary(Binary::Subset, lesser, greater, span),
            (INT | Type::Any, true) => binary(Binary::Less, lesser, greater, span),
            (INT | Type::Any, false) => not(binary(Binary::Less, greater, lesser, span), span),
            _ => {
                let problem = Problem::new(span, format!("{} has no order", self.describe(type_)));
                self.fail(
                    problem.help(
                        "only integers and sets are ordered; compare others with `==` or `in`",
                    ),
                )
                .0
            }
        }
    }

    fn membership(&mut self, operands: &[syntax::Expr], span: Span) -> Expr {
        let (member, member_type) = self.expression(&operands[0]);
        let (set, set_type) = self.set(&operands[1]);
        self.refuse_set_as_member(member_type, member.span, "for \"is a subset of\", write `<=`");
        if !matches!(member_type, Type::Set(_)) {
            self.unify(set_type.member(), member_type, member.span);
        }
        match set.kind {
            ExprKind::Binary(Binary::Range, low, high) => {
                Expr { kind: ExprKind::Between(Box::new([member, *low, *high])), span }
            }
            _ => binary(Binary::In, member, set, span),
        }
    }

    fn refuse_set_as_member(&mut self, type_: Type, span: Span, help: &str) {
        if matches!(type_, Type::Set(_)) {
            self.report(Problem::new(span, "a set cannot be a member of a set").help(help));
        }
    }

    fn set_literal(&mut self, operands: &[syntax::Expr], span: Span) -> Typed {
        let mut member_type = Type::Any;
        let members = operands.iter().map(|operand| {
            let (member, type_) = self.expression(operand);
            self.refuse_set_as_member(type_, member.span, "join sets with `+`");
            member_type = self.unify(member_type, type_.as_set().member(), member.span);
            member
        });
        let members: Vec<_> = members.collect();
        let known = members.iter().map(|member| match member.kind {
            ExprKind::Constant(Value::One(value)) => Some(value),
            _ => None,
        });
        // A list of states can be long, and is tested at every move.
        let kind = match (member_type, known.collect()) {
            (Type::One(Sort::Enum(_)), Some(values)) => ExprKind::Constant(Value::Set(values)),
            _ => ExprKind::Set(members),
        };
        (Expr { kind, span }, member_type.as_set())
    }

    fn sum(&mut self, adds: bool, operands: &[syntax::Expr], span: Span) -> Typed {
        let ((left, left_type), (right, right_type)) =
            (self.expression(&operands[0]), self.expression(&operands[1]));
        let on_sets = match (left_type, right_type) {
            (Type::Set(_), _) | (Type::Any, Type::Set(_)) => true,
            (Type::One(_), Type::Set(_)) if adds => true,
            (INT | Type::Any, INT | Type::Any) => false,
            (Type::Any, Type::One(_)) => true,
            (INT, _) => {
                self.unify(INT, right_type, right.span);
                false
            }
            _ => {
                self.unify(left_type.as_set(), left_type, left.span);
                true
            }
        };
        let (operator, type_) = match (on_sets, adds) {
            (false, _) if (left_type, right_type) == (Type::Any, Type::Any) => {
                (if adds { Binary::Add } else { Binary::Subtract }, Type::Any)
            }
            (false, _) => (if adds { Binary::Add } else { Binary::Subtract }, INT),
            (true, _) => {
                let type_ = self.unify(left_type.as_set(), right_type.as_set(), right.span);
                (if adds { Binary::Union } else { Binary::Difference }, type_)
            }
        };
        (binary(operator, left, right, span), type_)
    }

    pub(super) fn atom_as_topic(&mut self, atom: usize, span: Span) -> Typed {
        self.members_of(Sort::Topic, span);
        let topic = self.protocol.vocabulary.topic_number(&Formula::Leaf(atom));
        let mut keyed = self.protocol.families.iter().filter(|it| it.is_keyed);
        if keyed.any(|family| topic.and_then(|it| family.members.position(it)).is_some()) {
            return self.fail(only_stands_in(&self.protocol.vocabulary.atoms[atom], span));
        }
        (constant(topic.map_or(Value::None, Value::One), span), TOPIC)
    }

    fn formula(&mut self, whole: &syntax::Expr) -> Typed {
        self.everyone(Sort::Topic, whole.span);
        let failures = self.failures;
        let formula = written_formula(whole).substitute(&mut |leaf| {
            if let syntax::ExprKind::Name(name) = &leaf.kind
                && self.local(&name.text, name.span).is_none()
                && let Some(&(Entity::Atom(atom), _)) = self.names.get(&name.text)
            {
                return Some(Formula::Leaf(Operand::Atom(atom)));
            }
            let (operand, found) = self.expression(leaf);
            if TOPIC.join(found).is_none() {
                let message = format!("expected a topic, found {}", self.describe(found));
                self.report(
                    Problem::new(leaf.span, message).help(crate::model::language::CONNECTIVES_HELP),
                );
            }
            Some(Formula::Leaf(Operand::Topic(operand)))
        });
        let kind = formula.map_or(ExprKind::Constant(Value::None), |formula| {
            ExprKind::Formula(Box::new(formula))
        });
        (Expr { kind, span: whole.span }, if self.failures == failures { TOPIC } else { Type::Any })
    }
}

fn not(operand: Expr, span: Span) -> Expr {
    Expr { kind: ExprKind::Unary(Unary::Not, Box::new(operand)), span }
}
