//! A checked protocol: every name is resolved to a number, and every expression has a type.
//!
//! Parameters, `?x` and the variables of `all`, `some` and `for` are *locals*. They are numbered
//! from 0 within a declaration, in the order in which they come into scope.

use hashbrown::HashMap;
use itertools::Itertools;

use super::bindings::Bindings;
use super::formula::Formula;
use super::syntax;
use super::value::{Domain, Members, Scalar, Sort, Value, tuple_count};
use super::vocabulary::Vocabulary;
use crate::base::source::{Source, Span};

/// A dialogue-game protocol.
#[derive(Clone, Debug)]
pub struct Protocol {
    /// The name in the header.
    pub name: String,
    /// The Walton and Krabbe type in the header.
    pub(crate) dialogue_type: Option<String>,
    /// The text that every span points into.
    pub source: Source,
    /// Its agents, topics, enums and locutions.
    pub vocabulary: Vocabulary,
    /// The families of agents and of topics.
    pub(crate) families: Vec<Family>,
    /// Each `const` with the value in force.
    pub constants: Vec<(String, i64)>,
    /// The control variables, `state` among them.
    pub(crate) variables: Vec<Variable>,
    /// Which variable is `state`.
    pub(crate) state: Option<usize>,
    /// The `let`s.
    pub(crate) definitions: Vec<Definition>,
    /// Who may speak when.
    pub(crate) turns: Turns,
    /// The `locution` declarations.
    pub(crate) alternatives: Vec<Alternative>,
    /// The reply rules. At most one matches any move.
    pub(crate) rules: Vec<Rule>,
    /// The effects of `after`.
    pub(crate) after: Vec<Effect>,
    /// The `end when`, `may end when` and `abort when` conditions.
    pub(crate) endings: Vec<(Ending, Expr)>,
    /// The `must`s, `should`s and `restart`s.
    pub(crate) requirements: Vec<Requirement>,
    /// Which messages are which moves.
    pub(crate) bindings: Bindings,
    /// The positions in `rules` of those with each name on the left.
    pub(super) rules_by_head: HashMap<Head, Vec<usize>>,
    /// The positions in `alternatives` of those with each state in `from`, and of those with no `from`.
    pub(super) alternatives_by_state: HashMap<Option<Scalar>, Vec<usize>>,
    pub(super) has_commitments: bool,
    pub(crate) syntax: syntax::File,
}

/// `bidder[3]`.
#[derive(Clone, Debug)]
pub struct Family {
    /// The name of the whole.
    pub name: String,
    /// Agents or topics.
    pub sort: Sort,
    /// Which of them belong to it.
    pub members: Members,
    /// The sort of its indices, and the index of each member in turn.
    pub indices: (Sort, Members),
    /// Whether an expression such as `pay[price]` picks a member.
    pub is_indexed: bool,
    /// Whether its index is a `key`, so that traffic has a member for each value.
    pub is_keyed: bool,
}

/// A control variable, or a table of them.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its declared name.
    pub name: String,
    /// The types of a table's indices.
    pub indices: Vec<Domain>,
    /// The type of each cell.
    pub domain: Domain,
    /// Each cell's starting value.
    pub initial: Value,
    /// Whether it counts the entries of the stack `name`, so that leaving its type is an overflow.
    pub is_stack_depth: bool,
}

impl Variable {
    /// How many cells it has: 1, unless it is a table.
    pub fn cell_count(&self) -> usize {
        tuple_count(&self.indices) as usize
    }
}

/// A `let`.
#[derive(Clone, Debug)]
pub struct Definition {
    /// Its declared name.
    pub name: String,
    /// The types of its parameters.
    pub parameters: Vec<Domain>,
    /// What it stands for.
    pub body: Expr,
    /// The family with a `key` for its index, if this picks one of its topics.
    pub keyed_family: Option<usize>,
}

/// What follows when a requirement's condition is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Force {
    /// The move is illegal.
    Must,
    /// The move is legal, but advised against.
    Should,
    /// In traffic, the move belongs to a new conversation. The condition is the written one's negation.
    Restart,
}

/// A rule of a standard, under a name.
#[derive(Clone, Debug)]
pub struct Requirement {
    /// Its declared name.
    pub name: String,
    /// How strict it is.
    pub force: Force,
    /// What it asks, in a sentence.
    pub wording: String,
    /// Where the standard says so.
    pub clause: Option<String>,
    /// The whole declaration.
    pub span: Span,
}

/// The `turns` declaration.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Turns {
    /// Anyone may speak.
    #[default]
    Free,
    /// Nobody speaks twice in a row.
    Alternate,
    /// Agents speak in declared order.
    Rotate,
}

/// How a condition ends a dialogue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// `end when`.
    End,
    /// `may end when`.
    MayEnd,
    /// `abort when`.
    Abort,
}

/// One `locution` declaration: one way to make the moves of its locution.
#[derive(Clone, Debug)]
pub struct Alternative {
    /// Its position in [`Vocabulary::locutions`].
    pub locution: usize,
    /// Whether turns and reply rules do not bind it.
    pub anytime: bool,
    /// That `state` is one of the `from` states.
    pub from: Option<Expr>,
    /// Who may utter it; anyone, if this is empty.
    pub by: Vec<Expr>,
    /// The `when`s, and then the `must`s. A `when` that is just [`ExprKind::LastIs`] may bind locals.
    pub conditions: Vec<Expr>,
    /// The number and the condition of each requirement on it.
    pub requirements: Vec<(usize, Expr)>,
    /// Where a standard gives its `by`, `from` and `when`s.
    pub clause: Option<String>,
    /// The body's effects, and then the assignment that `to` stands for.
    pub effects: Vec<Effect>,
    /// The locution's name in this declaration.
    pub span: Span,
}

/// `rule TRIGGER => REPLY | ...`.
#[derive(Clone, Debug)]
pub struct Rule {
    /// The left side.
    pub trigger: Pattern,
    /// The replies other than `STOP`.
    pub replies: Vec<Pattern>,
    /// Whether `STOP` is among the replies.
    pub may_stop: bool,
    /// The whole declaration.
    pub span: Span,
}

/// A set of moves, or the start.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Which locutions it matches.
    pub head: Head,
    /// One for each parameter, or none at all to match any arguments.
    pub arguments: Vec<Argument>,
    /// The speaker. [`Argument::Is`] may give a set of agents here.
    pub speaker: Argument,
    /// The whole pattern.
    pub span: Span,
}

/// The name in a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// `START`.
    Start,
    /// `_`.
    Any,
    /// The locution with this number.
    Locution(usize),
}

impl Head {
    /// Whether a move with this locution can match.
    pub fn admits(self, locution: usize) -> bool {
        self == Head::Any || self == Head::Locution(locution)
    }
}

/// A place in a pattern.
#[derive(Clone, Debug)]
pub enum Argument {
    /// `_`.
    Any,
    /// A new `?x`, which becomes the next local.
    Bind,
    /// An expression that the place must equal.
    Is(Expr),
}

/// A statement of a body.
#[derive(Clone, Debug)]
pub enum Effect {
    /// `commit WHO to WHAT`.
    Commit(Expr, Expr),
    /// `release WHO from WHAT`.
    Release(Expr, Expr),
    /// A variable's number, its indices, and the new value.
    Assign(usize, Vec<Expr>, Expr),
    /// Runs the first branch whose condition holds, or else the last list.
    If(Vec<(Expr, Vec<Effect>)>, Vec<Effect>),
    /// Runs the effects with each member of a set of this sort as the next local, which has this number.
    For(Sort, usize, Expr, Vec<Effect>),
}

/// An expression with its place.
#[derive(Clone, Debug)]
pub struct Expr {
    /// Its form.
    pub kind: ExprKind,
    /// Its place.
    pub span: Span,
}

/// The forms of expression that remain after checking.
#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A literal, or a name with a fixed value.
    Constant(Value),
    /// The local with this number.
    Local(usize),
    /// A variable's number, with indices if it is a table.
    Variable(usize, Vec<Expr>),
    /// A definition's number and its arguments.
    Call(usize, Vec<Expr>),
    /// `speaker`.
    Speaker,
    /// `last is PATTERN`.
    LastIs(Box<Pattern>),
    /// An operator with one operand.
    Unary(Unary, Box<Expr>),
    /// An operator that evaluates both operands.
    Binary(Binary, Box<Expr>, Box<Expr>),
    /// `x in LOW..HIGH`, which never lists the range.
    Between(Box<[Expr; 3]>),
    /// `and`, which stops at the first that is false.
    And(Vec<Expr>),
    /// `or`, which stops at the first that is true.
    Or(Vec<Expr>),
    /// The condition and the two branches.
    If(Box<[Expr; 3]>),
    /// The set, and a condition on each member as the next local.
    Quantified(Quantifier, Box<Expr>, Box<Expr>),
    /// `{a, b}`.
    Set(Vec<Expr>),
    /// The topic with this structure, or `none`.
    Formula(Box<Formula<Operand>>),
}

/// A leaf of a formula under construction.
#[derive(Clone, Debug)]
pub enum Operand {
    /// An atom, which need not be a topic itself.
    Atom(usize),
    /// An expression that gives a topic or `none`.
    Topic(Expr),
}

/// The operators with one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// `not`.
    Not,
    /// `store(WHO)`.
    Store,
    /// `count(S)`.
    Count,
    /// `consistent(S)`.
    Consistent,
}

/// The operators with two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    /// `==`.
    Equal,
    /// `<` on integers.
    Less,
    /// `<=` on sets.
    Subset,
    /// `<` on sets.
    ProperSubset,
    /// `in`.
    In,
    /// `..`.
    Range,
    /// `+` on integers.
    Add,
    /// `-` on integers.
    Subtract,
    /// `+` on sets and members.
    Union,
    /// `-` on sets and members.
    Difference,
    /// `entails(S, t)`.
    Entails,
}

/// What is made of a condition on each member of a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantifier {
    /// `all x in S: E`.
    All,
    /// `some x in S: E`.
    Some,
    /// `{x in S: E}`.
    Filter,
}

impl Protocol {
    /// Whether any body has a `commit`.
    pub fn has_commitments(&self) -> bool {
        self.has_commitments
    }

    /// Whether it declares a `key`, a `number` or an `integer`.
    pub(crate) fn has_keys(&self) -> bool {
        self.syntax
            .declarations
            .iter()
            .any(|it| matches!(it.kind, syntax::DeclarationKind::Open(_)))
    }

    /// What it says after `revision`.
    pub fn revision(&self) -> Option<&str> {
        self.bindings.revision.as_deref()
    }

    /// The name of each `must` and `should`.
    pub fn rule_names(&self) -> Vec<&str> {
        let rules = self.requirements.iter().filter(|it| it.force != Force::Restart);
        rules.map(|it| it.name.as_str()).collect()
    }

    /// The rules whose left side may match a move with this locution, or else the start, in order.
    pub(crate) fn rules_for(&self, locution: Option<usize>) -> impl Iterator<Item = &Rule> {
        let with = |head| self.rules_by_head.get(&head).into_iter().flatten();
        let for_any = with(Head::Any).filter(move |_| locution.is_some());
        with(locution.map_or(Head::Start, Head::Locution)).merge(for_any).map(|&at| &self.rules[at])
    }

    /// The declarations whose `from` allows this value of `state`, in order, with their positions.
    pub(crate) fn alternatives_in(
        &self,
        state: Option<Scalar>,
    ) -> impl Iterator<Item = (usize, &Alternative)> {
        let with = |state| self.alternatives_by_state.get(&state).into_iter().flatten();
        let named = with(state).filter(move |_| state.is_some());
        named.merge(with(None)).map(|&at| (at, &self.alternatives[at]))
    }

    /// Whether `test` holds of any effect, at any depth.
    pub(crate) fn any_effect(&self, test: &mut impl FnMut(&Effect) -> bool) -> bool {
        fn search(effects: &[Effect], test: &mut impl FnMut(&Effect) -> bool) -> bool {
            effects.iter().any(|effect| {
                test(effect)
                    || match effect {
                        Effect::If(branches, otherwise) => {
                            branches.iter().any(|(_, body)| search(body, test))
                                || search(otherwise, test)
                        }
                        Effect::For(.., body) => search(body, test),
                        _ => false,
                    }
            })
        }
        self.alternatives.iter().any(|alternative| search(&alternative.effects, test))
            || search(&self.after, test)
    }

    /// The number that traffic gives to one topic of a keyed family. It is past every declared one.
    pub(crate) fn keyed_topic(&self, family: usize, key: Scalar) -> Scalar {
        (self.vocabulary.topics().len() + family) as Scalar + key * self.families.len() as Scalar
    }

    /// The family and the key of such a topic.
    pub(crate) fn key_of_topic(&self, topic: Scalar) -> Option<(&Family, Scalar)> {
        let rank = usize::try_from(topic).ok()?.checked_sub(self.vocabulary.topics().len())?;
        let count = self.families.len();
        Some((&self.families[rank.checked_rem(count)?], (rank / count) as Scalar))
    }

    /// The requirement whose declaration holds `span`.
    pub(crate) fn requirement_at(&self, span: Span) -> Option<&Requirement> {
        self.requirements.iter().find(|it| (it.span.start..it.span.end).contains(&span.start))
    }

    /// The conditions of one kind of ending, in declared order.
    pub(crate) fn endings(&self, kind: Ending) -> impl Iterator<Item = &Expr> {
        self.endings
            .iter()
            .filter(move |(ending, _)| *ending == kind)
            .map(|(_, condition)| condition)
    }
}
