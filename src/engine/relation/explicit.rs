//! The explicit engine: generates both state spaces, and puts each notion to the judge.

use itertools::Itertools;

use super::judge::Judge;
use super::{Demand, Directions, Effort, Finding, Relation, Sides};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit, Share};
use crate::engine::equivalence::bisimulation::distinction;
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

    let demand = relation.demand;
    let mut judge = Judge::new(pair, origins, demand, budget);
    let about_outcomes = relation.open().into_iter().filter(|it| it.needs_outcomes()).collect_vec();
    if demand.is_spectrum {
        judge.frontier(relation)?;
    } else {
        each_about_behaviour(&mut judge, relation)?;
    }
    relation.record(on_outcomes(&mut judge, &about_outcomes, origins)?);
    if demand.is_spectrum {
        judge.beyond_the_frontier(relation);
        // No verdict on equivalence depends on the directions.
        let most_work = demand.effort.allows(8 * Effort::modest(pair.lts()));
        let mut directions = Directions::of(&relation.findings, view);
        judge.directions(&mut directions, most_work)?;
        for side in Side::BOTH {
            let open = directions.open(side).into_iter().filter(|it| it.needs_outcomes());
            let (asked, budget) = (&[side], &budget.with_max_work(most_work));
            let judge =
                &mut Judge::new(pair, origins, Demand { asked, all: None, ..demand }, budget);
            directions.note(side, &on_outcomes(judge, &open.collect_vec(), origins)?);
        }
        relation.premises.directions = Some(directions);
    }
    Ok(())
}

fn each_about_behaviour(judge: &mut Judge<'_>, relation: &mut Relation<'_>) -> Result<()> {
    let open = relation.open();
    let is_asked = open.contains(&Notion::Bisimulation);
    // Bisimilarity is quick to decide, and spares the analysis of lengths when it holds.
    if is_asked || open.iter().any(|&it| it.needs_outcomes() && it != Notion::FinalState) {
        let distinction = distinction(judge.pair, judge.budget);
        judge.are_bisimilar = matches!(distinction, Ok(None));
        if is_asked {
            relation.record([judge.bisimulation(distinction)?]);
        }
    }
    for notion in open.into_iter().filter(|&it| it != Notion::Bisimulation && !it.needs_outcomes())
    {
        relation.record([judge.beyond_the_chain(notion)?]);
    }
    Ok(())
}

fn on_outcomes(
    judge: &mut Judge<'_>,
    notions: &[Notion],
    origins: &[Origin<'_>; 2],
) -> Result<Vec<Finding>> {
    if notions.is_empty() {
        return Ok(Vec::new());
    }
    let explored = origins.iter().filter_map(Origin::explored).collect_vec();
    match judge.all_outcomes(notions, &explored) {
        Err(Error::Limit(limit)) => Ok(notions
            .iter()
            .map(|&it| Finding::undecided(it, judge.demand.view, &limit))
            .collect()),
        found => found,
    }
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
