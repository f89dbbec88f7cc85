//! Which of a protocol's moves and rules some logs have exercised.

use schemars::JsonSchema;
use serde::Serialize;

use super::Level;
use crate::model::language::Protocol;
use crate::model::language::bindings::{Action, MessageKind};
use crate::model::language::protocol::Force;

/// What logs have exercised of one protocol.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    /// The protocol's file.
    pub model: String,
    /// Each locution.
    pub moves: Vec<MoveCount>,
    /// Each `must` and `should`.
    pub rules: Vec<RuleCount>,
}

/// How often a locution was used.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct MoveCount {
    /// Its name.
    pub locution: String,
    /// How many moves used it, legal or not.
    pub made: u64,
}

/// How often a rule came into play.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct RuleCount {
    /// Its name.
    pub rule: String,
    /// How strict it is.
    pub level: Level,
    /// Where the standard has it.
    pub clause: Option<String>,
    /// How many moves or messages it was tested on.
    pub tested: u64,
    /// How many findings it gave.
    pub broken: u64,
}

/// The counts as they are gathered.
#[derive(Clone)]
pub(crate) struct Counts {
    /// By locution.
    pub moves: Vec<u64>,
    /// By the number of the method, and the kind of message.
    pub messages: Vec<[u64; 6]>,
    /// By requirement.
    pub broken: Vec<u64>,
}

impl Counts {
    pub fn new(protocol: &Protocol) -> Self {
        Counts {
            moves: vec![0; protocol.vocabulary.locutions.len()],
            messages: vec![[0; 6]; protocol.bindings.candidates.len()],
            broken: vec![0; protocol.requirements.len()],
        }
    }

    pub fn coverage(&self, protocol: &Protocol) -> Coverage {
        let mut tested = vec![0; protocol.requirements.len()];
        let mut is_counted = vec![false; self.moves.len()];
        for declared in &protocol.alternatives {
            if !std::mem::replace(&mut is_counted[declared.locution], true) {
                declared
                    .requirements
                    .iter()
                    .for_each(|it| tested[it.0] += self.moves[declared.locution]);
            }
        }
        for (method, counts) in self.messages.iter().enumerate() {
            for (kind, count) in MessageKind::ALL.into_iter().zip(counts).filter(|it| *it.1 > 0) {
                for action in protocol.bindings.to_try(kind, method).flat_map(|it| &it.actions) {
                    if let Action::Breaks(number) = action {
                        tested[*number] += count;
                    }
                }
            }
        }
        let moves = protocol.vocabulary.locutions.iter().zip(&self.moves);
        let rules = protocol.requirements.iter().zip(tested).zip(&self.broken);
        let rules = rules.filter(|((it, _), _)| it.force != Force::Restart);
        Coverage {
            model: protocol.source.name().to_owned(),
            moves: moves.map(|(it, &made)| MoveCount { locution: it.name.clone(), made }).collect(),
            rules: Vec::from_iter(rules.map(|((it, tested), &broken)| RuleCount {
                rule: it.name.clone(),
                level: Level::of(it.force),
                clause: it.clause.clone(),
                tested,
                broken,
            })),
        }
    }
}

impl Coverage {
    /// Adds this to the entry for its protocol.
    pub(crate) fn add_to(self, all: &mut Vec<Coverage>) {
        let Some(sum) = all.iter_mut().find(|it| it.model == self.model) else {
            return all.push(self);
        };
        sum.moves.iter_mut().zip(self.moves).for_each(|(sum, more)| sum.made += more.made);
        for (sum, more) in sum.rules.iter_mut().zip(self.rules) {
            (sum.tested, sum.broken) = (sum.tested + more.tested, sum.broken + more.broken);
        }
    }
}
