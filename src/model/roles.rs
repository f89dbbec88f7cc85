//! Agents that each keep a copy of a protocol, and hear of each other's moves through queues.
//!
//! This is the reference semantics, and `boolean::Joint` is the same as one circuit for the engines.
//! With instant delivery, the others hear each move in turn before anyone speaks again, though any
//! of them may object first.

use std::collections::VecDeque;
use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::diagnostic::{Diagnostic, listed};
use crate::base::error::Result;
use crate::model::dialogue::{Configuration, Fault, Lens, Outcome, Status, View};
use crate::model::language::{Move, Protocol};

/// The most moves that a queue may hold.
pub const MOST_IN_FLIGHT: usize = 64;

/// How agents fail to work together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mismatch {
    /// A move is illegal in the copy that it is delivered to.
    Unexpected,
    /// Nothing is in flight, and the copies' stores differ.
    Misaligned,
    /// Nothing is in flight, nobody can move, and some copy can neither end nor has aborted.
    Deadlock,
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(["unexpected", "misaligned", "deadlock"][*self as usize])
    }
}

/// One step of a run: an agent makes a move, or hears another's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Act {
    /// The agent whose copy takes the move.
    pub agent: String,
    /// The agent that has made it.
    pub speaker: String,
    /// The move, as `replay` reads it.
    #[serde(rename = "move")]
    pub text: String,
    /// The position of the `locution` declaration that allows it in that copy, unless none does.
    pub declaration: Option<usize>,
}

/// Which protocol each agent keeps to.
#[derive(Clone, Debug)]
pub struct Cast<'a> {
    /// The first has the agents in the order that counts here.
    pub(crate) protocols: Vec<&'a Protocol>,
    /// For each agent, the position of its protocol.
    pub(crate) parts: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct State {
    pub copies: Vec<Configuration>,
    /// By speaker, and then by hearer.
    queues: Vec<VecDeque<String>>,
}

impl<'a> Cast<'a> {
    /// Each agent keeps to `protocol`, unless `others` names it or its family.
    pub fn new(protocol: &'a Protocol, others: &[(&str, &'a Protocol)]) -> Result<Self> {
        let (agents, file) = (&protocol.vocabulary.agents, protocol.source.name());
        let protocols = [protocol].into_iter().chain(others.iter().map(|it| it.1)).collect();
        let mut cast = Cast { protocols, parts: vec![0; agents.len()] };
        if let Some(name) = others.iter().map(|it| it.0).duplicates().next() {
            return Err(Diagnostic::new(format!("`--with` names `{name}` twice")).into());
        }
        // An agent's own name outranks its family's.
        for (part, &(name, other)) in
            (1..).zip(others).sorted_by_key(|(_, it)| agents.iter().any(|agent| agent == it.0))
        {
            let theirs = &other.vocabulary.agents;
            if !itertools::equal(agents.iter().sorted(), theirs.iter().sorted()) {
                let error = Diagnostic::new(format!(
                    "{} and {file} have different agents",
                    other.source.name()
                ));
                let notes = [(other, theirs), (protocol, agents)]
                    .map(|it| format!("{} has {}", it.0.name, listed(it.1, 10)));
                return Err(Diagnostic { notes: notes.into(), ..error }.into());
            }
            for agent in protocol.agents_named(name)? {
                cast.parts[agent as usize] = part;
            }
        }
        Ok(cast)
    }

    pub(crate) fn agents(&self) -> &'a [String] {
        &self.protocols[0].vocabulary.agents
    }

    pub(crate) fn protocol_of(&self, agent: usize) -> &'a Protocol {
        self.protocols[self.parts[agent]]
    }

    pub(crate) fn is_own(&self, agent: usize, made: &Move) -> bool {
        self.protocol_of(agent).vocabulary.agents[made.speaker as usize] == self.agents()[agent]
    }

    pub(crate) fn act(
        &self,
        agent: usize,
        speaker: usize,
        text: &str,
        declaration: Option<usize>,
    ) -> Act {
        let [agent, speaker] = [agent, speaker].map(|it| self.agents()[it].clone());
        Act { agent, speaker, text: text.to_owned(), declaration }
    }

    pub(crate) fn start(&self) -> State {
        let copies = (0..self.parts.len()).map(|it| self.protocol_of(it).start()).collect();
        State { copies, queues: vec![VecDeque::new(); self.parts.len().pow(2)] }
    }

    /// Each step from `now`, with where it leads. An unexpected move leads nowhere.
    pub(crate) fn steps(
        &self,
        now: &State,
        in_flight: usize,
    ) -> Result<Vec<(Act, Option<State>)>, Fault> {
        let (count, mut steps) = (self.parts.len(), Vec::new());
        let heads = now.queues.iter().enumerate().filter_map(|(at, it)| Some((at, it.front()?)));
        for (rank, (queue, text)) in heads.enumerate() {
            let (speaker, hearer) = (queue / count, queue % count);
            let protocol = self.protocol_of(hearer);
            let made = protocol.vocabulary.read_move(text).ok().flatten();
            let ways = made.map(|it| protocol.make(&it, &now.copies[hearer])).transpose()?;
            let ways = ways.and_then(Result::ok).unwrap_or_default();
            steps.extend(ways.is_empty().then(|| (self.act(hearer, speaker, text, None), None)));
            for way in ways.into_iter().filter(|_| in_flight > 0 || rank == 0) {
                let mut next = now.clone();
                next.queues[queue].pop_front();
                next.copies[hearer] = way.after;
                steps.push((self.act(hearer, speaker, text, Some(way.alternative)), Some(next)));
            }
        }
        let may_speak = in_flight > 0 || steps.is_empty();
        for speaker in (0..count).filter(|_| may_speak) {
            let own = || (0..count).filter(|&it| it != speaker).map(|it| speaker * count + it);
            if own().any(|it| now.queues[it].len() >= in_flight.max(1)) {
                continue;
            }
            let protocol = self.protocol_of(speaker);
            for way in protocol.successors(&now.copies[speaker])? {
                if self.is_own(speaker, &way.made) {
                    let (mut next, text) = (now.clone(), protocol.vocabulary.move_text(&way.made));
                    own().for_each(|it| next.queues[it].push_back(text.clone()));
                    next.copies[speaker] = way.after;
                    steps.push((
                        self.act(speaker, speaker, &text, Some(way.alternative)),
                        Some(next),
                    ));
                }
            }
        }
        Ok(steps)
    }

    pub(crate) fn stores(&self, now: &State, agent: usize) -> Outcome {
        Lens::new(self.protocol_of(agent), View::STORES).outcome(&now.copies[agent])
    }

    /// The agents whose copies can neither end nor have aborted.
    pub(crate) fn unfinished(&self, now: &State) -> Result<Vec<usize>, Fault> {
        let statuses =
            now.copies.iter().enumerate().map(|(at, it)| self.protocol_of(at).status(it));
        statuses.process_results(|all| all.positions(|it| it == Status::Open).collect())
    }

    /// What is wrong with `now` itself.
    pub(crate) fn mismatch(&self, now: &State) -> Result<Option<Mismatch>, Fault> {
        let unfinished = self.unfinished(now)?;
        Ok(if now.queues.iter().any(|it| !it.is_empty()) {
            None
        } else if !(0..self.parts.len()).map(|it| self.stores(now, it)).all_equal() {
            Some(Mismatch::Misaligned)
        } else {
            (!unfinished.is_empty() && self.steps(now, 1)?.is_empty()).then_some(Mismatch::Deadlock)
        })
    }

    /// The state that a run reaches, and the fault that it ends in. `None` if it is no run.
    pub(crate) fn follow(
        &self,
        run: &[Act],
        in_flight: usize,
    ) -> Result<Option<(State, Option<Mismatch>)>, Fault> {
        let mut now = self.start();
        for (done, act) in (1..).zip(run) {
            match self.steps(&now, in_flight)?.into_iter().find(|it| it.0 == *act) {
                Some((_, Some(next))) => now = next,
                Some((_, None)) if done == run.len() => {
                    return Ok(Some((now, Some(Mismatch::Unexpected))));
                }
                _ => return Ok(None),
            }
        }
        let mismatch = self.mismatch(&now)?;
        Ok(Some((now, mismatch)))
    }
}
