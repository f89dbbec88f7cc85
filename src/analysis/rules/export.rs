//! Any transition system as a shallow protocol.
//!
//! In a shallow protocol a move's name fixes the state that it leads to. So after merging
//! bisimilar states, a move needs one name for each state that it can lead to, and no shallow
//! protocol can do with fewer. The target with most transitions keeps the move's own name.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hashbrown::HashSet;
use itertools::Itertools;

use super::table::moves_of_labels;
use crate::base::diagnostic::{Diagnostic, printable};
use crate::base::error::Result;
use crate::base::limits::{Budget, Limit};
use crate::base::source::Source;
use crate::engine::equivalence::bisimulation::bisimulation;
use crate::model::language::limits::MAX_PROTOCOL_BYTES;
use crate::model::language::value::{Domain, Members, Shape, Sort, Value};
use crate::model::language::vocabulary::{Signature, fresh, spelled, spelled_locution, writable};
use crate::model::language::{Move, Overrides, Protocol, Vocabulary};
use crate::model::lts::{END, Label, Lts, SILENT};

/// A label, and the class of the state that it leads to.
type Arrow = (Label, u32);

/// The text of a `.dgp` file named `name` that is bisimilar to `lts` once its renaming is undone.
/// If the labels are moves of `protocol`, they keep their speakers and arguments.
pub fn as_rules(
    name: &str,
    lts: &Lts,
    protocol: Option<&Protocol>,
    budget: &Budget,
) -> Result<String> {
    if lts.is_terminating(lts.initial()) {
        return Err(Diagnostic::new(format!("{name} can end before any move, and rules cannot"))
            .with_help("`rule START => STOP` is not allowed; `--ignore-end` drops termination")
            .into());
    }
    let blocks = bisimulation(lts, budget)?;
    let mut classes = BTreeMap::<u32, (BTreeSet<Arrow>, bool)>::new();
    for state in lts.reachable() {
        classes.entry(blocks.of(state)).or_insert_with(|| {
            let steps = lts.steps(state).iter().filter(|step| !step.is_termination(state));
            let arrows = steps.map(|step| (step.label, blocks.of(step.target)));
            (arrows.collect(), lts.is_terminating(state))
        });
    }
    let uses = classes.values().flat_map(|(arrows, _)| arrows).copied().counts();
    let arrows = uses.keys().copied().sorted_by_key(|it| (it.0, std::cmp::Reverse(uses[it]), it.1));
    let arrows = arrows.collect_vec();

    let mut writer = Writer::new(lts, protocol, &arrows);
    let patterns: BTreeMap<Arrow, String> = (arrows.chunk_by(|a, b| a.0 == b.0))
        .flat_map(|copies| copies.iter().enumerate())
        .map(|(copy, &arrow)| (arrow, writer.pattern(arrow.0, copy)))
        .collect();
    let mut text = writer.declarations(name);
    let triggers = patterns.iter().map(|(arrow, pattern)| (pattern.as_str(), arrow.1));
    for (trigger, class) in [("START", blocks.of(lts.initial()))].into_iter().chain(triggers) {
        let (arrows, may_stop) = &classes[&class];
        let replies = arrows.iter().map(|arrow| patterns[arrow].as_str());
        // A move with no rule could be followed by anything.
        let stuck = (arrows.is_empty() && !may_stop).then_some("_ by none");
        let replies = replies.chain(may_stop.then_some("STOP")).chain(stuck).join(" | ");
        let _ = writeln!(text, "rule {trigger} => {replies}");
        if text.len() > MAX_PROTOCOL_BYTES {
            return Err(Limit::Capacity {
                what: "bytes of rules",
                most: MAX_PROTOCOL_BYTES as u64,
            }
            .into());
        }
        budget.check()?;
    }
    // The copies can take the protocol past a limit of the language.
    Protocol::parse(Source::new("the rules", text.clone()), &Overrides::default())?;
    Ok(text)
}

struct Writer {
    vocabulary: Vocabulary,
    /// The move that each label stands for.
    moves: BTreeMap<Label, Move>,
    has_speakers: bool,
    /// The name of each copy of each locution.
    copies: BTreeMap<(usize, usize), String>,
    taken: HashSet<String>,
}

impl Writer {
    fn new(lts: &Lts, protocol: Option<&Protocol>, arrows: &[Arrow]) -> Self {
        let are_visible = arrows.iter().all(|&(label, _)| label != SILENT && label != END);
        let known = protocol.filter(|_| are_visible).and_then(|protocol| {
            Some((protocol.vocabulary.clone(), (END + 1..).zip(moves_of_labels(protocol, lts)?)))
        });
        let has_speakers = known.is_some();
        let (vocabulary, moves) = match known {
            Some((vocabulary, moves)) => (vocabulary, moves.collect()),
            None => {
                let mut vocabulary = Vocabulary::default();
                vocabulary.agents.push("A".to_owned());
                let signature =
                    |name: &String| Signature { name: name.clone(), parameters: vec![] };
                vocabulary.locutions.extend(lts.labels().iter().map(signature));
                let made = |locution| Move { speaker: 0, locution, arguments: Vec::new() };
                (vocabulary, (0..).zip((0..lts.labels().len()).map(made)).collect())
            }
        };
        let taken = vocabulary.locutions.iter().map(|it| it.name.clone()).collect();
        Writer { vocabulary, moves, has_speakers, copies: BTreeMap::new(), taken }
    }

    /// The pattern that matches just this copy of the label's move.
    fn pattern(&mut self, label: Label, copy: usize) -> String {
        let made = &self.moves[&label];
        let Signature { name, parameters } = &self.vocabulary.locutions[made.locution];
        let name =
            self.copies.entry((made.locution, copy)).or_insert_with(|| match writable(name) {
                own if copy == 0 && own == *name => own,
                stem => fresh(&stem, copy + 1, &mut self.taken),
            });
        let mut text = spelled_locution(name).into_owned();
        if !parameters.is_empty() {
            let arguments = parameters.iter().zip(&made.arguments);
            let mut arguments =
                arguments.map(|(it, value)| self.vocabulary.value_text(it.sort, value));
            let _ = write!(text, "({})", arguments.join(", "));
        }
        if self.has_speakers {
            let _ = write!(text, " by {}", self.vocabulary.scalar_text(Sort::Agent, made.speaker));
        }
        text
    }

    fn declarations(&self, name: &str) -> String {
        let vocabulary = &self.vocabulary;
        let name = writable(name);
        let mut lines =
            vec![format!("// {name} as shallow rules: its moves, and where it can end.")];
        if !self.has_speakers {
            lines.push("// Each label is a locution of the one agent, A.".to_owned());
        }
        let renamed = self.copies.iter().filter_map(|(&(locution, _), new)| {
            let old = &vocabulary.locutions[locution].name;
            let (new_text, old_text) = (spelled_locution(new), spelled_locution(old));
            (new != old).then(|| format!("// {new_text} stands for {}", printable(&old_text)))
        });
        let renamed = renamed.collect_vec();
        lines.extend(renamed.is_empty().then(|| "// No move is renamed.".to_owned()));
        lines.extend(renamed);
        lines.push(format!("protocol {}\n", spelled(&name)));
        lines.push(format!("agents {}", vocabulary.texts(Sort::Agent).join(", ")));
        if !vocabulary.topics().is_empty() {
            lines.push(format!("topics {}", vocabulary.texts(Sort::Topic).join(", ")));
        }

        let values = vocabulary.enums.iter().flat_map(|it| &it.values);
        let mut taken =
            values.chain(&vocabulary.agents).chain(&vocabulary.atoms).cloned().collect();
        let (mut types, mut locutions) = (Vec::<(Sort, Members, String)>::new(), Vec::new());
        for (&(locution, _), name) in &self.copies {
            let parameters = (1..).zip(&vocabulary.locutions[locution].parameters);
            let parameters = parameters.map(|(number, domain)| {
                let plain = self.plain_type(domain, &mut types, &mut taken, &mut lines);
                match domain.shape {
                    Shape::Plain => format!("x{number}: {plain}"),
                    Shape::Optional => format!("x{number}: {plain}?"),
                    Shape::Set => format!("x{number}: set of {plain}"),
                }
            });
            locutions.push(match parameters.collect_vec().join(", ") {
                list if list.is_empty() => format!("locution {}", spelled_locution(name)),
                list => format!("locution {}({list})", spelled_locution(name)),
            });
        }
        format!("{}\n\n{}\n\n", lines.join("\n"), locutions.join("\n"))
    }

    /// The text of the members of `domain` as a type, declaring in `lines` what that needs.
    fn plain_type(
        &self,
        domain: &Domain,
        types: &mut Vec<(Sort, Members, String)>,
        taken: &mut HashSet<String>,
        lines: &mut Vec<String>,
    ) -> String {
        let (sort, members) = (domain.sort, &domain.members);
        if let Some((.., name)) = types.iter().find(|it| (it.0, &it.1) == (sort, members)) {
            return name.clone();
        }
        let all = Members::from(&self.vocabulary.all(sort));
        let declaration = match (sort, members) {
            (Sort::Int, Members::Range(low, high)) => return format!("{low}..{high}"),
            (Sort::Bool, _) if *members == all => return "bool".to_owned(),
            (Sort::Agent, _) if *members == all => return "agent".to_owned(),
            (Sort::Topic, _) if *members == all => return "topic".to_owned(),
            (Sort::Enum(_), _) if *members == all => {
                ("enum", self.vocabulary.texts(sort).join(", "))
            }
            _ => {
                if let Sort::Enum(_) = sort {
                    self.plain_type(
                        &Domain { members: all, ..domain.clone() },
                        types,
                        taken,
                        lines,
                    );
                }
                ("let", self.vocabulary.value_text(sort, &Value::Set(members.iter().collect())))
            }
        };
        let name = fresh("Type", 1, taken);
        lines.push(format!("{} {name} = {}", declaration.0, declaration.1));
        types.push((sort, members.clone(), name.clone()));
        name
    }
}
