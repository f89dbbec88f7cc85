//! Bindings: their names are resolved, and they are sorted by the messages that they can match.

use hashbrown::HashMap;

use super::Checker;
use super::names::Entity;
use crate::base::diagnostic::did_you_mean;
use crate::base::source::Span;
use crate::model::language::Problem;
use crate::model::language::bindings::written::{self, Method, Wiring};
use crate::model::language::bindings::{Action, Binding, MessageKind, Root, Selector};
use crate::model::language::limits::{MAX_NESTING, MAX_SELECTOR_PARTS};
use crate::model::language::protocol::Force;
use crate::model::language::syntax::{DeclarationKind, File, Name};
use crate::model::language::value::{Scalar, Sort};

/// What the selectors of one declaration can use, and what they have turned out to read.
pub(super) struct Reach<'a> {
    reads: &'a HashMap<&'a str, &'a Selector>,
    pub span: Span,
    pub has_item: bool,
    /// Whether they build a message, and so may make choices.
    pub may_choose: bool,
    reads_request: bool,
    parts: usize,
}

impl Checker<'_> {
    pub(super) fn check_bindings(&mut self, file: &File) {
        let wirings = file.declarations.iter().filter_map(|it| match &it.kind {
            DeclarationKind::Wiring(wiring) => Some((wiring, it.span)),
            _ => None,
        });
        let mut reads = HashMap::new();
        for (wiring, _) in wirings.clone() {
            if let Wiring::Read(name, selector) = wiring
                && reads.insert(name.text.as_str(), selector).is_some()
            {
                let problem = Problem::new(name.span, format!("`{}` is declared twice", name.text));
                self.report(problem.help("rename one of them"));
            }
        }
        let (mut scopes, mut firsts) = (Vec::new(), [None; 4]);
        for (wiring, span) in wirings {
            let reach = &mut Reach {
                reads: &reads,
                span,
                has_item: false,
                may_choose: false,
                reads_request: false,
                parts: 0,
            };
            match wiring {
                Wiring::Binding(binding) => scopes.push(self.binding(binding, reach)),
                Wiring::Read(_, selector) => {
                    (reach.has_item, reach.may_choose) = (true, true);
                    self.selector(selector, reach);
                }
                Wiring::Send(template) => self.template(template, reach),
                Wiring::Header(name, after, value) => self.header(name, after, value, reach),
                Wiring::Framing(framing) => {
                    self.only_once(&mut firsts[3], span, "framing");
                    self.protocol.bindings.sending.framing = *framing;
                }
                Wiring::Spell(value, texts) => self.spell(value, texts),
                Wiring::Revision(name) => {
                    self.only_once(&mut firsts[0], span, "revision");
                    self.protocol.bindings.revision = Some(name.clone());
                }
                Wiring::Session(selector) => {
                    self.only_once(&mut firsts[1], span, "session");
                    self.protocol.bindings.session = Some(self.selector(selector, reach));
                }
                Wiring::Conversation(names) => {
                    self.only_once(&mut firsts[2], span, "conversation");
                    self.protocol.bindings.conversation =
                        names.iter().map(|it| self.selector(it, reach)).collect();
                }
            }
        }
        if !scopes.is_empty() {
            self.sort_bindings(&scopes);
            self.spell_own_names();
        }
    }

    /// Adds a binding, and gives it back with the numbers of its methods.
    fn binding<'w>(
        &mut self,
        written: &'w written::Binding,
        reach: &mut Reach<'_>,
    ) -> (&'w written::Binding, Vec<usize>) {
        let mut methods = Vec::new();
        for name in written.methods.iter().flat_map(|it| self.methods(it)).collect::<Vec<_>>() {
            let known = &mut self.protocol.bindings.methods;
            let next = known.len();
            methods.push(*known.entry(name).or_insert(next));
        }
        let each = written.each.as_ref().map(|it| self.selector(it, reach));
        reach.has_item = each.is_some();
        let condition = written.condition.as_ref().map(|it| self.selector(it, reach));
        let actions = written.actions.iter().filter_map(|it| self.action(it, reach)).collect();
        let is_any_message = written.kinds.contains(&MessageKind::Plain);
        self.protocol.bindings.all.push(Binding {
            is_telling: !methods.is_empty() || is_any_message,
            reads_request: reach.reads_request,
            each,
            condition,
            actions,
            span: reach.span,
        });
        (written, methods)
    }

    pub(super) fn methods(&mut self, method: &Method) -> Vec<String> {
        let name = match method {
            Method::One(name) => return vec![name.clone()],
            Method::ValuesOf(name) => name,
        };
        if let Some((Entity::Group(Sort::Enum(number), _), _)) = self.names.get(&name.text) {
            return self.protocol.vocabulary.enums[*number].values.clone();
        }
        let problem = Problem::new(name.span, format!("`{}` is not an enum", name.text));
        self.report(problem.help("write a method in double quotes, or name an enum of methods"));
        Vec::new()
    }

    fn action(&mut self, action: &written::Action, reach: &mut Reach<'_>) -> Option<Action> {
        Some(match action {
            written::Action::Start => Action::Start,
            written::Action::Stream => Action::Stream,
            written::Action::Sender(selector) => Action::Sender(self.selector(selector, reach)),
            written::Action::Revision(selector) => Action::Revision(self.selector(selector, reach)),
            written::Action::Once(selector) => Action::Once(self.selector(selector, reach)),
            written::Action::Breaks(name) => Action::Breaks(self.breakable(name)?),
            written::Action::Move { locution: name, arguments, assumed_of } => {
                let locution = self.locution(name)?;
                let parameters = self.protocol.vocabulary.locutions[locution].parameters.clone();
                self.check_arity(&parameters, arguments.len(), name, ["(", ")"]);
                let arguments = arguments.iter().map(|it| self.selector(it, reach)).collect();
                let assumed_of = match assumed_of {
                    Some(agent) => Some(self.member(agent, |sort| sort == Sort::Agent)?.1),
                    None => None,
                };
                Action::Move { locution, arguments, assumed_of }
            }
        })
    }

    /// The number of a `must` or a `should`.
    pub(super) fn breakable(&mut self, name: &Name) -> Option<usize> {
        let rules = self.protocol.requirements.iter().enumerate();
        let mut rules = rules.filter(|(_, it)| it.force != Force::Restart);
        let help = did_you_mean(&name.text, rules.clone().map(|it| it.1.name.as_str()));
        let found = rules.find(|(_, it)| it.name == name.text).map(|it| it.0);
        if found.is_none() {
            let problem = Problem::new(name.span, format!("unknown rule `{}`", name.text));
            self.report(problem.help(help.unwrap_or("declare it with `must`".to_owned())));
        }
        found
    }

    pub(super) fn selector(&mut self, written: &Selector, reach: &mut Reach<'_>) -> Selector {
        let mut selector = written.clone();
        reach.parts = 0;
        if let Err(problem) = self.resolve(&mut selector, reach, 0) {
            self.report(problem);
        }
        selector
    }

    fn resolve(
        &self,
        selector: &mut Selector,
        reach: &mut Reach<'_>,
        depth: usize,
    ) -> Result<(), Problem> {
        reach.parts += 1;
        if reach.parts > MAX_SELECTOR_PARTS || depth > MAX_NESTING {
            let message = format!("this recurses, or has more than {MAX_SELECTOR_PARTS} parts");
            return Err(Problem::new(reach.span, message).help("a `read` cannot use itself"));
        }
        let is_choice = matches!(selector, Selector::Any(_))
            || matches!(selector, Selector::Root(root) if root.is_chosen());
        if is_choice && !reach.may_choose {
            let problem = Problem::new(reach.span, "this reads a message, so it cannot choose");
            return Err(problem.help(
                "`any`, `$id`, `$word`, `$count` and `$given` are for the message of a `send`",
            ));
        }
        match selector {
            Selector::Root(Root::Request) => reach.reads_request = true,
            Selector::Root(Root::Item) if !reach.has_item => {
                let problem = Problem::new(reach.span, "`@` has no meaning here");
                return Err(problem.help("it is the item of an `each`; a member is `$.\"@type\"`"));
            }
            Selector::Name(name) => {
                *selector = self.stood_for(name, reach)?;
                return self.resolve(selector, reach, depth + 1);
            }
            _ => {}
        }
        selector.operands().into_iter().try_for_each(|it| self.resolve(it, reach, depth + 1))?;
        // A path that goes on from a `read` is one path.
        if let Selector::Path(start, steps) = selector
            && let Selector::Path(first, earlier) = &mut **start
        {
            *selector = Selector::Path(first.clone(), [&earlier[..], steps].concat());
        }
        Ok(())
    }

    fn stood_for(&self, name: &Name, reach: &Reach<'_>) -> Result<Selector, Problem> {
        if let Some(&read) = reach.reads.get(name.text.as_str()) {
            return Ok(read.clone());
        }
        match self.names.get(&name.text) {
            Some((Entity::Member(Sort::Int, value), _)) => Ok(Selector::Integer(*value)),
            Some((Entity::Member(..) | Entity::Atom(_), _)) => {
                Ok(Selector::Text(name.text.clone()))
            }
            _ => {
                let help = did_you_mean(&name.text, reach.reads.keys().copied()).unwrap_or(
                    "a binding sees the message, each `read`, and constants; put text in double quotes".to_owned(),
                );
                Err(Problem::new(name.span, format!("a binding cannot read `{}`", name.text))
                    .help(help))
            }
        }
    }

    /// The agent or the enum's value with this name, if its sort is wanted.
    pub(super) fn member(
        &mut self,
        name: &Name,
        is_wanted: fn(Sort) -> bool,
    ) -> Option<(Sort, Scalar)> {
        match self.entity(name)? {
            Entity::Member(sort, member) if is_wanted(sort) => return Some((sort, member)),
            _ => self.report(
                Problem::new(name.span, format!("`{}` cannot stand here", name.text)).help(
                    "`assume` and `by` take an agent, and `spell` an agent or an enum's value",
                ),
            ),
        }
        None
    }

    fn spell(&mut self, value: &Name, texts: &[Name]) {
        let Some(member) = self.member(value, |sort| sort != Sort::Int) else { return };
        for text in texts {
            self.protocol.bindings.spellings.entry_ref(&text.text).or_default().push(member);
        }
    }

    fn spell_own_names(&mut self) {
        let vocabulary = &self.protocol.vocabulary;
        let enums = vocabulary.enums.iter().enumerate();
        let named = enums.map(|(number, it)| (Sort::Enum(number), it.values.clone()));
        let topics = (Sort::Topic, vocabulary.texts(Sort::Topic));
        for (sort, names) in named.chain([(Sort::Agent, vocabulary.agents.clone()), topics]) {
            for (member, name) in (0..).zip(names) {
                self.protocol.bindings.spellings.entry(name).or_default().push((sort, member));
            }
        }
    }

    fn sort_bindings(&mut self, scopes: &[(&written::Binding, Vec<usize>)]) {
        let bindings = &mut self.protocol.bindings;
        bindings.named_as = vec![Vec::new(); bindings.methods.len() + 1];
        bindings.candidates = vec![Default::default(); bindings.methods.len() + 1];
        for (written, methods) in scopes {
            methods.iter().for_each(|&method| bindings.named_as[method].extend(&written.kinds));
        }
        let every: Vec<usize> = (0..bindings.candidates.len()).collect();
        for (number, (written, methods)) in scopes.iter().enumerate() {
            for &method in if methods.is_empty() { &every } else { methods } {
                for kind in &written.kinds {
                    let candidates = &mut bindings.candidates[method][*kind as usize];
                    let is_taken = written.is_other && bindings.named_as[method].contains(kind);
                    if !is_taken && candidates.last() != Some(&number) {
                        candidates.push(number);
                    }
                }
            }
        }
    }
}
