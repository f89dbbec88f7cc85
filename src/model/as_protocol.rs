//! An automaton as a protocol, for the commands that follow one dialogue.
//!
//! Its states are the values of `state`, and each label is a locution. A move may start with silent
//! steps, since a log does not show those.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use hashbrown::HashSet;
use itertools::Itertools;

use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;
use crate::model::formats::Automaton;
use crate::model::input::{Input, Model};
use crate::model::language::labels::Labelling;
use crate::model::language::limits::MAX_PROTOCOL_BYTES;
use crate::model::language::vocabulary::{fresh, spelled, writable};
use crate::model::language::{Overrides, Protocol};
use crate::model::lts::{BreadthFirst, END, Label, Lts, SILENT, State};

/// The most transitions, counting each again for every state that reaches it silently.
const MOST_STEPS: usize = 200_000;

impl Input {
    /// The protocol that it is, or that its automaton stands for. There `tau` is a move too, if it
    /// `shows_silence`.
    pub fn as_protocol(&self, shows_silence: bool, budget: &Budget) -> Result<Protocol> {
        match &self.model {
            Model::Protocol(protocol) => Ok(Protocol::clone(protocol)),
            Model::TooLarge(limit) => Err(limit.clone().into()),
            Model::Automaton(automaton) => self.protocol_of(automaton, shows_silence, budget),
        }
    }

    fn protocol_of(
        &self,
        automaton: &Automaton,
        shows_silence: bool,
        budget: &Budget,
    ) -> Result<Protocol> {
        let lts = &automaton.lts;
        let too_large = || {
            let message = format!("{} is too large to follow move by move", self.file);
            Diagnostic::new(message).with_help("minimise it first, with `dialeq export -e`")
        };
        let mut sources = weak_steps(lts, budget)?.ok_or_else(too_large)?;
        let endings = sources.extract_if(.., |it, _| it.0 == END).flat_map(|it| it.1).collect();
        sources.retain(|it, _| shows_silence || it.0 != SILENT);
        let labels = sources.keys().map(|it| it.0).dedup().collect_vec();
        let texts = labels.iter().map(|&it| lts.label(it)).collect_vec();
        let (agents, speakers) = speakers(&texts);

        let order =
            [lts.initial()].into_iter().chain(lts.states().filter(|&it| it != lts.initial()));
        let mut taken = HashSet::from_iter(agents.iter().cloned());
        let names: BTreeMap<_, _> =
            order.clone().map(|it| (it, unique(&automaton.names.name(it), &mut taken))).collect();
        let list = |states: &BTreeSet<State>| states.iter().map(|it| &names[it]).join(", ");
        let mut text = format!(
            "protocol {}\nagents {}\nstates {}\n",
            spelled(&writable(&self.name())),
            agents.iter().map(|it| spelled(it)).join(", "),
            order.map(|it| &names[&it]).join(", ")
        );
        let mut taken = HashSet::new();
        let locutions = texts.iter().map(|it| unique(it, &mut taken)).collect_vec();
        for ((label, target), from) in &sources {
            let at = labels.partition_point(|it| it < label);
            let (by, from, to) = (spelled(&agents[speakers[at]]), list(from), &names[target]);
            let _ = writeln!(text, "locution {} by {by} from {from} to {to}", locutions[at]);
        }
        if endings != BTreeSet::new() {
            let _ = writeln!(text, "may end when state in {{{}}}", list(&endings));
        }
        if text.len() > MAX_PROTOCOL_BYTES {
            return Err(too_large().into());
        }
        let mut protocol =
            Protocol::parse(Source::derived(&self.file, text), &Overrides::default())?;
        let moves = speakers.iter().map(|&it| it as i64).zip(texts).collect_vec();
        protocol.vocabulary.labelling = Some(Labelling::new(&moves));
        Ok(protocol)
    }
}

/// A name in quotes that is not yet taken.
fn unique(wanted: &str, taken: &mut HashSet<String>) -> String {
    let name = writable(&wanted.split_whitespace().join(" ")).replace(['“', '”'], "_");
    let is_new = !name.is_empty() && taken.insert(name.clone());
    format!("\"{}\"", if is_new { name } else { fresh(&name, taken.len(), taken) })
}

type Sources = BTreeMap<(Label, State), BTreeSet<State>>;

/// For each label and target, the states that can take that step after silent ones. `None` if
/// there are too many.
fn weak_steps(lts: &Lts, budget: &Budget) -> Result<Option<Sources>> {
    let (mut sources, mut count) = (Sources::new(), lts.state_count());
    for source in lts.states() {
        let mut silent = BreadthFirst::new(source);
        while let Some((number, state)) = silent.pop() {
            count += lts.steps(state).len();
            if count > MOST_STEPS {
                return Ok(None);
            }
            for step in lts.steps(state) {
                if step.label == SILENT {
                    silent.reach(number, (), step.target);
                }
                if step.label != SILENT || state == source {
                    sources.entry((step.label, step.target)).or_default().insert(source);
                }
            }
        }
        budget.check()?;
    }
    Ok(Some(sources))
}

/// The agents, and the position among them of each label's speaker.
fn speakers(labels: &[&str]) -> (Vec<String>, Vec<usize>) {
    let named = |label: &str| {
        let name = label.split_once(": ")?.0.trim_matches('"');
        (!name.is_empty() && !name.contains(['(', '[', '/'])).then(|| writable(name))
    };
    let directed = |label: &str| match (label.contains('!'), label.contains('?')) {
        (true, false) => Some("system".to_owned()),
        (false, true) => Some("environment".to_owned()),
        _ => None,
    };
    let visible = || labels.iter().filter(|&&it| it != "tau");
    let ways = [&named as &dyn Fn(&str) -> Option<String>, &directed];
    let way = ways.into_iter().find(|way| visible().all(|it| way(it).is_some()));
    let names = labels.iter().map(|it| way.and_then(|way| way(it)).unwrap_or("system".to_owned()));
    let names = names.collect_vec();
    let mut agents = names.iter().cloned().sorted().dedup().collect_vec();
    agents.extend(agents.is_empty().then(|| "system".to_owned()));
    let speakers = names.iter().map(|name| agents.partition_point(|it| it < name)).collect();
    (agents, speakers)
}
