//! The copies of a cast and their queues, as one circuit whose goal is a fault.

mod builder;

use std::collections::BTreeMap;

use itertools::Itertools;

use self::builder::{Builder, Kind, Ways};
use super::encoding::{Description, Grounded};
use crate::base::limits::{Budget, Limit};
use crate::model::compile::circuit::Bit;
use crate::model::compile::{Compiled, compile};
use crate::model::dialogue::{Lens, View, Way};
use crate::model::roles::{Act, Cast};

/// With instant delivery a move is one step of all the copies, so that induction can see them keep
/// in step. If they can take it in more ways than this, they take it in turn.
const MOST_WAYS_AT_ONCE: usize = 64;

/// A ground move is in its speaker's vocabulary, and its `alternative` is a position in `kinds`.
pub struct Joint<'a> {
    cast: &'a Cast<'a>,
    pub compiled: Compiled,
    descriptions: Vec<Description>,
    kinds: Vec<Kind>,
}

impl<'a> Joint<'a> {
    pub fn of(cast: &'a Cast<'a>, in_flight: usize, budget: &Budget) -> Result<Self, Limit> {
        const BYTES_A_PART: usize = 128;
        let (agents, count) = (cast.agents(), cast.parts.len());
        let lenses = cast.protocols.iter().map(|it| Lens::new(it, View::STORES)).collect_vec();
        let compiled: Vec<_> = lenses.iter().map(|it| compile(it, budget)).try_collect()?;
        let parts = |&at: &usize| {
            (compiled[at].size() + count + compiled[at].moves.len()) * (1 + in_flight)
        };
        budget.reserve(cast.parts.iter().map(parts).sum::<usize>().saturating_mul(BYTES_A_PART))?;
        let mut builder = Builder::default();
        let (mut own, mut heard): (Ways<'_>, Ways<'_>) =
            (vec![BTreeMap::new(); count], vec![BTreeMap::new(); count]);
        for (agent, &part) in cast.parts.iter().enumerate() {
            builder.add_copy(&agents[agent], &lenses[part], &compiled[part]);
            for ground in &compiled[part].moves {
                let ways = if cast.is_own(agent, &ground.made) { &mut own } else { &mut heard };
                ways[agent]
                    .entry(lenses[part].names.move_text(&ground.made))
                    .or_default()
                    .push(ground);
            }
            budget.check()?;
        }
        let (surprise, is_surprised) = builder.add_counter("has been surprised".to_owned(), 1);
        let are_few = own.iter().flatten().all(|(text, ways)| {
            let theirs = heard.iter().filter_map(|it| it.get(text)).map(Vec::len);
            theirs.fold(ways.len(), usize::saturating_mul) <= MOST_WAYS_AT_ONCE
        });
        let is_quiet = match in_flight == 0 && are_few {
            true => builder.add_joint_moves(&own, &heard, surprise, budget).map(|()| Bit::TRUE)?,
            false => builder.add_queues(agents, in_flight, [&own, &heard], surprise, budget)?,
        };
        let is_wrong = builder.is_misaligned_or_stuck(&own);
        let is_wrong = builder.circuit.and(is_quiet, is_wrong);
        let is_surprised = builder.circuit.is(is_surprised, 1);
        let sought = builder.circuit.or(is_wrong, is_surprised);
        let (compiled, descriptions, kinds) = builder.finish(sought);
        Ok(Joint { cast, compiled, descriptions, kinds })
    }

    /// It shows nothing, since the steps are of several vocabularies.
    pub fn lens(&self) -> Lens<'a> {
        Lens::new(self.cast.protocols[0], View { moves: false, ..View::MOVES })
    }

    pub fn grounded(&self) -> Grounded<'a> {
        Grounded::of(vec![(self.lens(), self.compiled.clone())], false)
            .describing(self.descriptions.clone())
    }

    /// What an engine's step stands for.
    pub fn acts(&self, (kind, made): &Way) -> Vec<Act> {
        let (speaker, takers) = &self.kinds[*kind];
        let text = self.cast.protocol_of(*speaker).vocabulary.move_text(made);
        takers
            .iter()
            .map(|&(agent, declaration)| self.cast.act(agent, *speaker, &text, declaration))
            .collect()
    }
}
