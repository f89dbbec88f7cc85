//! The explicit engine: generates both state spaces, and puts each notion to the judge.

use itertools::Itertools;

use super::concretiser::Concretiser;
use super::judge::Judge;
use super::{Finding, Relation, Sides};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit, Share};
use crate::engine::equivalence::bisimulation::distinction;
use crate::engine::equivalence::classes::Reductions;
use crate::engine::explore::Exploration;
use crate::engine::generation::{Origin, Size, StateSpace, WHOLE};
use crate::model::dialogue::View;
use crate::model::lts::{Pair, Side};
use crate::model::notion::Notion;
use crate::model::observed::Subject;

/// Two state spaces side by side.
pub struct StateSpaces<'a> {
    pair: Pair,
    origins: [Origin<'a>; 2],
    sizes: [Size; 2],
}

impl<'a> StateSpaces<'a> {
    /// Joins what came of generating each side. A model error outranks a limit on the other side.
    pub fn of(left: Result<StateSpace<'a>>, right: Result<StateSpace<'a>>) -> Result<Self> {
        match (left, right) {
            (Ok(left), Ok(right)) => {
                let sizes = [&left.lts, &right.lts].map(Size::of);
                let pair = Pair::new(left.lts, right.lts);
                Ok(StateSpaces { pair, origins: [left.origin, right.origin], sizes })
            }
            (Err(limit @ Error::Limit(_)), Err(Error::Limit(_))) => Err(limit),
            (Err(Error::Limit(_)) | Ok(_), Err(error)) | (Err(error), _) => Err(error),
        }
    }
}

/// `kept` has the states so far of each side.
pub fn decide<'a>(
    relation: &mut Relation<'a>,
    kept: &mut [Option<Exploration<'a>>; 2],
    budget: &Budget,
) -> Result<()> {
    let view = relation.demand.view;
    let generated = match relation.sides {
        Sides::Generated(generated) => generated,
        Sides::Protocols(sides) => {
            Exploration::could_hold(relation.least_states, budget)?;
            &generate_both(sides, view, kept, budget)?
        }
    };
    // No verdict on these states waits for another turn.
    let budget = &budget.with_share(&Share::of(u64::MAX));
    let StateSpaces { pair, origins, sizes } = generated;
    relation.sizes = Some(*sizes);

    let (demand, concretiser) = (relation.demand, Concretiser::new(origins, pair, view, budget));
    let reductions = Reductions::of(pair, budget);
    let mut judge = Judge { pair, reductions, demand, concretiser, are_bisimilar: false, budget };
    let undecided = |notions: &[Notion], limit: Limit| {
        notions.iter().map(|&notion| Finding::undecided(notion, view, &limit)).collect_vec()
    };
    let (about_outcomes, behavioural): (Vec<Notion>, Vec<Notion>) =
        relation.open().iter().partition(|notion| notion.needs_outcomes());
    let (strong, beyond): (Vec<Notion>, Vec<Notion>) =
        behavioural.iter().partition(|&&notion| notion == Notion::Bisimulation);
    // Bisimilarity is quick to decide, and spares the analysis of lengths when it holds.
    if !strong.is_empty() || about_outcomes.iter().any(|&notion| notion != Notion::FinalState) {
        match distinction(pair, budget) {
            Ok(distinction) => {
                judge.are_bisimilar = distinction.is_none();
                for _ in strong {
                    relation.record([judge.bisimulation(distinction.as_ref())?]);
                }
            }
            Err(limit) => relation.record(undecided(&strong, limit)),
        }
    }
    for notion in beyond {
        relation.record([judge.beyond_the_chain(notion)?]);
    }
    if !about_outcomes.is_empty() {
        let explored = origins.iter().filter_map(Origin::explored).collect_vec();
        match judge.all_outcomes(&about_outcomes, &explored) {
            Err(Error::Limit(limit)) => relation.record(undecided(&about_outcomes, limit)),
            found => relation.record(found?),
        }
    }
    Ok(())
}

/// Each side gets half of the share, so that neither depends on how fast the other goes.
fn generate_both<'a>(
    sides: &'a [Subject; 2],
    view: View,
    kept: &mut [Option<Exploration<'a>>; 2],
    budget: &Budget,
) -> Result<StateSpaces<'a>> {
    let halves = Side::BOTH.map(|_| Share::of(budget.share().left() / 2));
    let advance = |side: Side, kept: &mut Option<Exploration<'a>>| {
        let lens =
            sides[side].lens(view).ok_or_else(|| Error::internal("an automaton has no rules"))?;
        Exploration::advance(kept, (&lens, None), WHOLE, &budget.with_share(&halves[side]))
    };
    let [left, right] = &mut *kept;
    let results =
        <[_; 2]>::from(rayon::join(|| advance(Side::Left, left), || advance(Side::Right, right)));
    halves.iter().for_each(|half| budget.share().charge(half.done()));
    let [left, right] = results;
    let is_paused = |result: &Result<()>| matches!(result, Err(Error::Limit(Limit::Work(_))));
    if is_paused(&left) || is_paused(&right) {
        kept.iter().flatten().try_for_each(|side| side.check_for_errors(budget))?;
        let (paused, other) = if is_paused(&left) { (left, right) } else { (right, left) };
        return other.and(paused).and(Err(Error::internal("a pause was lost")));
    }
    let space = |side: Side, result: Result<()>, kept: Option<Exploration<'a>>| {
        result?;
        StateSpace::of(
            &sides[side],
            kept.ok_or_else(|| Error::internal("a side was not explored"))?,
            budget,
        )
    };
    let [own, other] = std::mem::take(kept);
    let (left, right) =
        rayon::join(|| space(Side::Left, left, own), || space(Side::Right, right, other));
    StateSpaces::of(left, right)
}
