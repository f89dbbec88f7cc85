//! The shared namespace: what each declared name stands for.

use super::stacks::Stack;
use super::types::Type;
use super::{Checker, Progress, Stage};
use crate::base::diagnostic::did_you_mean;
use crate::base::source::Span;
use crate::model::language::Problem;
use crate::model::language::formula::Formula;
use crate::model::language::limits::{MAX_AGENTS, MAX_TOPICS};
use crate::model::language::move_text::written_formula;
use crate::model::language::protocol::Variable;
use crate::model::language::syntax::{self, DeclarationKind, ExprKind, Name};
use crate::model::language::value::{Domain, Members, Scalar, Sort, Value};
use crate::model::language::vocabulary::{Enumeration, Signature};

#[derive(Clone)]
pub(super) enum Entity<'a> {
    /// A `const`, `var`, `stack` or `let` that has no meaning yet.
    Unchecked(Progress<&'a DeclarationKind>),
    /// A `const`, an agent or an enum's value.
    Member(Sort, Scalar),
    /// A family or an enum, which is both a set and a type.
    Group(Sort, Members),
    /// A `key`, a `number` or an `integer`.
    Open(Domain),
    /// One of the members that stand in for a key's values.
    StandIn,
    Atom(usize),
    Variable(usize),
    Stack(Stack),
    Definition {
        number: usize,
        gives: Type,
        reads_configuration: bool,
        height: usize,
    },
}

impl<'a> Checker<'a> {
    pub(super) fn declare_names(&mut self, file: &'a syntax::File) {
        let mut states = None;
        for declaration in &file.declarations {
            match &declaration.kind {
                DeclarationKind::Enum(name, values) => {
                    let sort = self.declare_enum(&name.text, values);
                    self.declare(name, Entity::Group(sort, Members::first(values.len())));
                }
                DeclarationKind::States(values) => {
                    self.only_once(&mut states, declaration.span, "states");
                    self.declare_states(values);
                }
                DeclarationKind::Locution(locution) => self.declare_locution(locution),
                kind => {
                    if let Some(name) = kind.defined_name() {
                        self.declare(name, Entity::Unchecked(Progress::Pending(kind)));
                    }
                }
            }
        }
        let failures = self.failures;
        for declaration in &file.declarations {
            if let DeclarationKind::Agents(items) = &declaration.kind {
                items.iter().for_each(|item| self.declare_agents(item));
            }
        }
        if self.protocol.vocabulary.agents.is_empty() && self.failures == failures {
            let problem = Problem::new(file.name.span, "this protocol has no agents");
            self.report(problem.help("declare them, as in `agents A, B`"));
        }
        self.stage = Stage::AgentsKnown;
        for declaration in &file.declarations {
            if let DeclarationKind::Topics(items) = &declaration.kind {
                items.iter().for_each(|item| self.declare_topics(item));
            }
        }
        self.stage = Stage::TopicsKnown;
        let vocabulary = &self.protocol.vocabulary;
        let store_parts = vocabulary.agents.len() * vocabulary.topics().len();
        self.add_configuration_parts(store_parts as u64, file.name.span);
    }

    pub(super) fn declare(&mut self, name: &Name, entity: Entity<'a>) {
        let Some(&(_, other)) = self.names.get(&name.text) else {
            self.names.insert(name.text.clone(), (entity, name.span));
            return;
        };
        let (second, line) = self.protocol.source.clash(other, name.span);
        let help =
            format!("it is also declared on {line}; only locutions have a namespace of their own");
        self.report(Problem::new(second, format!("`{}` is declared twice", name.text)).help(help));
    }

    fn declare_enum(&mut self, name: &str, values: &[Name]) -> Sort {
        let enums = &mut self.protocol.vocabulary.enums;
        let sort = Sort::Enum(enums.len());
        enums.push(Enumeration {
            name: name.to_owned(),
            values: values.iter().map(|v| v.text.clone()).collect(),
        });
        (0..)
            .zip(values)
            .for_each(|(position, value)| self.declare(value, Entity::Member(sort, position)));
        sort
    }

    fn declare_states(&mut self, values: &[Name]) {
        let sort = self.declare_enum("state", values);
        let members = Members::first(values.len());
        self.protocol.state = Some(self.protocol.variables.len());
        self.protocol.variables.push(Variable {
            name: "state".to_owned(),
            indices: Vec::new(),
            domain: Domain::plain(sort, members, "states".to_owned()),
            initial: Value::One(0),
            is_stack_depth: false,
        });
    }

    fn declare_locution(&mut self, locution: &'a syntax::Locution) {
        let signatures = &mut self.protocol.vocabulary.locutions;
        self.locutions.entry_ref(&locution.name.text).or_insert_with(|| {
            signatures.push(Signature { name: locution.name.text.clone(), parameters: Vec::new() });
            (signatures.len() - 1, Progress::Pending(locution))
        });
    }

    fn declare_agents(&mut self, item: &syntax::Expr) {
        let first = self.protocol.vocabulary.agents.len();
        let names = match &item.kind {
            ExprKind::Name(name) if self.fits(first + 1, MAX_AGENTS, "agents", item.span) => {
                vec![name.clone()]
            }
            ExprKind::Name(_) => return,
            ExprKind::Index(family, size) => self.family(family, size, Sort::Agent, first),
            _ => {
                return self.report(Problem::new(item.span, "this is not an agent's name")
                    .help("write a name or a family, as in `agents manager, bidder[3]`; a reserved word needs double quotes"));
            }
        };
        for (position, name) in (first..).zip(names) {
            self.declare(&name, Entity::Member(Sort::Agent, position as Scalar));
            self.protocol.vocabulary.agents.push(name.text);
        }
    }

    fn declare_topics(&mut self, item: &syntax::Expr) {
        let first = self.protocol.vocabulary.topics().len();
        let formulas = match &item.kind {
            ExprKind::Index(family, size) => {
                let names = self.family(family, size, Sort::Topic, first);
                names.iter().filter_map(|name| self.atom(name)).collect()
            }
            _ if !self.fits(first + 1, MAX_TOPICS, "topics", item.span) => return,
            _ => Vec::from_iter(written_formula(item).substitute(&mut |leaf| match &leaf.kind {
                ExprKind::Name(name) => self.atom(name),
                _ => {
                    self.report(Problem::new(leaf.span, "this is not an atom")
                        .help("a topic is built from names with `!`, `&`, `|` and `->`; a reserved word needs double quotes"));
                    None
                }
            })),
        };
        for formula in formulas {
            if self.protocol.vocabulary.add_topic(formula).is_none() {
                let problem = Problem::new(item.span, "this topic is declared twice");
                self.report(problem.help("remove one of them; `!!p` is `p`"));
            }
        }
    }

    fn atom(&mut self, name: &Name) -> Option<Formula> {
        if let Some(&(Entity::Atom(atom), _)) = self.names.get(&name.text) {
            return Some(Formula::Leaf(atom));
        }
        let atom = self.protocol.vocabulary.atoms.len();
        self.fits(atom + 1, MAX_TOPICS, "atoms", name.span).then(|| {
            self.protocol.vocabulary.atoms.push(name.text.clone());
            self.declare(name, Entity::Atom(atom));
            Formula::Leaf(atom)
        })
    }

    pub(super) fn fits(&mut self, count: usize, most: usize, what: &str, span: Span) -> bool {
        if count > most {
            let problem =
                Problem::new(span, format!("{count} {what} are more than the limit of {most}"));
            self.report(problem.help(format!("model fewer {what}")));
        }
        count <= most
    }

    /// What `name` stands for, checking its declaration first if need be. `None` after a problem.
    pub(super) fn entity(&mut self, name: &Name) -> Option<Entity<'a>> {
        match self.names.get(&name.text).map(|(entity, _)| entity.clone()) {
            None => self.report(self.unknown(name)),
            Some(Entity::Unchecked(Progress::Pending(declaration))) => {
                self.set_entity(name, Entity::Unchecked(Progress::Underway));
                let (entity, _) =
                    self.in_own_scope(|checker| checker.attempt(|c| c.definition(declaration)));
                self.set_entity(
                    name,
                    entity.clone().unwrap_or(Entity::Unchecked(Progress::Faulty)),
                );
                return entity;
            }
            Some(Entity::Unchecked(Progress::Underway)) => self.report(circular(name)),
            Some(Entity::Unchecked(_)) => self.failures += 1,
            Some(entity) => return Some(entity),
        }
        None
    }

    pub(super) fn set_entity(&mut self, name: &Name, entity: Entity<'a>) {
        self.names.entry_ref(&name.text).and_modify(|(old, _)| *old = entity);
    }

    fn unknown(&self, name: &Name) -> Problem {
        let problem = Problem::new(name.span, format!("unknown name `{}`", name.text));
        if !self.keeps_problems() {
            return problem;
        }
        if self.local(&name.bound(), name.span).is_some() {
            return problem.help(format!("did you mean `?{}`?", name.text));
        }
        if self.locutions.contains_key(&name.text) {
            return problem
                .help(format!("it is a locution; to test for it, write `last is {}`", name.text));
        }
        let locals = self.scope.locals.iter().map(|(local, _)| local.trim_end());
        let built_in = [
            "speaker",
            "hearers",
            "agents",
            "topics",
            "state",
            "store",
            "count",
            "consistent",
            "entails",
            "true",
            "false",
            "none",
        ];
        let known = self.names.keys().map(String::as_str).chain(locals).chain(built_in);
        problem.help(did_you_mean(&name.text, known).unwrap_or_else(|| {
            "declare it as an agent, a topic, a state, an enum's value, a `const`, a `var` or a `let`".to_owned()
        }))
    }
}

pub(super) fn circular(name: &Name) -> Problem {
    Problem::new(name.span, format!("`{}` is defined in terms of itself", name.text))
        .help("a declaration cannot recurse, directly or through others")
}
