//! The symbolic engine's part in the behavioural notions.
//!
//! The two protocols first run in lockstep, which proves them alike or gives a shortest way to where
//! they part. That way is then tried as a distinguishing trace. If it is none, all traces are searched.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashSet;
use itertools::Itertools;

use super::implication::Parting;
use super::{Alternatives, Finding, Gap, Listing, Relation, Witness};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Share};
use crate::certificate::evidence::{self, Evidence, Invariant, SameDeclarations};
use crate::engine::answer::Method;
use crate::engine::symbolic::room::Attempts;
use crate::engine::symbolic::safety::{Answer, Safety};
use crate::engine::symbolic::traces::{self, Difference, Traces};
use crate::model::boolean::{Grounded, Label, Lack, Lockstep, Matching};
use crate::model::dialogue::{View, Way};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::same_declarations;

/// The work so far.
#[derive(Default)]
pub struct InStep<'a> {
    has_same_declarations: Option<bool>,
    trials: Option<VecDeque<(View, Lockstep)>>,
    /// The first of those.
    trial: Option<(Rc<Grounded<'a>>, Safety)>,
    /// By the notion that each decides, with how many partings it has tried.
    searches: BTreeMap<Notion, (Attempts<Traces>, usize)>,
    exhausted: Vec<Notion>,
    tried: HashSet<Pairing>,
}

/// A view, what is asked, and the steps that may answer each other.
type Pairing = (View, [bool; 2], Vec<[Vec<usize>; 2]>);

impl<'a> InStep<'a> {
    pub fn decide(&mut self, relation: &mut Relation<'a>, budget: &Budget) -> Result<()> {
        let (view, Some(sides)) = (relation.demand.view, relation.protocols()) else {
            return Ok(());
        };
        relation.premises.are_large = true;
        if relation.unimplied().is_empty() {
            return Ok(());
        }
        if *self.has_same_declarations.get_or_insert_with(|| same_declarations(sides)) {
            let invariants = [
                relation.without_errors(Side::Left, budget)?,
                relation.without_errors(Side::Right, budget)?,
            ];
            let evidence = Evidence::SameDeclarations(Box::new(SameDeclarations {
                observe: view,
                invariants,
            }));
            relation.prove(
                Notion::Bisimulation,
                View::EVERYTHING,
                Method::Implication,
                Arc::new(evidence),
            );
            return Ok(());
        }
        loop {
            let due = self.due(relation);
            due.iter().try_for_each(|&goal| self.try_partings(goal, relation, budget))?;
            if let Some(&trial) = self.trials.get_or_insert_with(|| relation.trials()).front() {
                self.run(trial, relation, budget)?;
                self.trial = None;
                self.trials.iter_mut().for_each(|trials| _ = trials.pop_front());
            } else if due == self.due(relation) {
                let Some(&goal) = due.first() else { return Ok(()) };
                self.search(goal, relation, budget)?;
                self.searches.remove(&goal);
                self.exhausted.push(goal);
            }
        }
    }

    /// The goals to work on. Plain traces go first: they need no closure under silent steps, which
    /// can take far longer, and they differ no later than weak ones do.
    fn due(&self, relation: &Relation<'_>) -> Vec<Notion> {
        let mut goals = relation.goals();
        goals.retain(|goal| !self.exhausted.contains(goal));
        if goals.contains(&Notion::Trace) { vec![Notion::Trace] } else { goals }
    }

    /// Runs the two in lockstep, unless that could show nothing new.
    fn run(
        &mut self,
        (view, lockstep): (View, Lockstep),
        relation: &mut Relation<'a>,
        budget: &Budget,
    ) -> Result<()> {
        let is_known = |parting: &Parting| {
            let asks_as_much = parting.lockstep.one_way >= lockstep.one_way
                && (parting.lockstep.stops <= lockstep.stops || !lockstep.one_way);
            parting.lockstep.matching == lockstep.matching
                && asks_as_much
                && (parting.view == view
                    || parting.is_in_every_view && parting.view.shows_all_of(view))
        };
        if relation.premises.partings.iter().any(is_known)
            || !relation.unimplied().iter().any(|&it| lockstep.proves(it))
        {
            return Ok(());
        }
        let (grounded, safety) = match &mut self.trial {
            Some(trial) => trial,
            None => {
                let grounded = relation.grounded(view, budget)?;
                if !self.is_worth_trying(&grounded, (view, lockstep)) {
                    return Ok(());
                }
                let safety = Safety::new(lockstep.property(&grounded, budget)?, budget)?;
                self.trial.insert((grounded, safety))
            }
        };
        let needs_run = lockstep.matching == Matching::Moves && !relation.goals().is_empty();
        match safety.advance(needs_run, budget)? {
            Answer::Holds(method, pairs) => {
                let right = lockstep
                    .one_way
                    .then(|| relation.without_errors(Side::Right, budget))
                    .transpose()?;
                let evidence = Arc::new(Evidence::Relation(Box::new(evidence::Relation {
                    observe: view,
                    lockstep,
                    pairs,
                    right,
                })));
                let strongest = [Notion::Bisimulation, Notion::Simulation, Notion::CompletedTrace];
                for notion in strongest.into_iter().filter(|&it| lockstep.proves(it)) {
                    relation.prove(notion, view, method, evidence.clone());
                }
            }
            Answer::Fails(run) if needs_run => {
                let ways =
                    [0, 1].map(|side| grounded.ways(side, run.iter().map(|moves| moves[side])));
                let is_in_every_view = menu(grounded, 0, &ways[0])? != menu(grounded, 1, &ways[1])?
                    && !lockstep.one_way;
                let [dialogue, _] = ways;
                relation.premises.partings.push(Parting {
                    view,
                    lockstep,
                    dialogue,
                    is_in_every_view,
                });
            }
            Answer::Fails(_) => {}
        }
        Ok(())
    }

    /// Matching moves is always tried. Another matching must differ from that and from those
    /// tried, and must not pair nearly everything.
    fn is_worth_trying(
        &mut self,
        grounded: &Grounded<'_>,
        (view, lockstep): (View, Lockstep),
    ) -> bool {
        const MOST_ANSWERS: usize = 8;
        let (groups, by_moves) =
            (lockstep.groups(grounded), Lockstep { matching: Matching::Moves, ..lockstep });
        let steps: usize = groups.iter().flatten().map(Vec::len).sum();
        let pairs: usize = groups.iter().map(|[left, right]| left.len() * right.len()).sum();
        lockstep == by_moves
            || pairs <= MOST_ANSWERS * steps
                && groups != by_moves.groups(grounded)
                && self.tried.insert((view, [lockstep.one_way, lockstep.stops], groups))
    }

    /// Up to a parting each side copies the other, so a difference there is a shortest one.
    fn try_partings(
        &mut self,
        goal: Notion,
        relation: &mut Relation<'a>,
        budget: &Budget,
    ) -> Result<()> {
        let (view, asked) = (relation.demand.view, relation.demand.asked);
        let (attempts, tried) = self.searches.entry(goal).or_default();
        while let Some(Parting { view: seen, lockstep, dialogue, .. }) =
            relation.premises.partings.get(*tried)
        {
            if seen.shows_all_of(view) && (goal != Notion::CompletedTrace || lockstep.stops) {
                let (dialogue, grounded) = (dialogue.clone(), relation.grounded(view, budget)?);
                let trace = labels(&grounded, &dialogue)?;
                let found = attempts.advance(
                    budget,
                    |room| Traces::new(&grounded, goal, room),
                    |it| it.after(&trace, asked, &grounded),
                )?;
                if let Some(difference) = found {
                    return relation.refute(goal, difference, &grounded);
                }
            }
            *tried += 1;
        }
        Ok(())
    }

    fn search(&mut self, goal: Notion, relation: &mut Relation<'a>, budget: &Budget) -> Result<()> {
        let (view, asked) = (relation.demand.view, relation.demand.asked);
        let (grounded, (attempts, _)) =
            (relation.grounded(view, budget)?, self.searches.entry(goal).or_default());
        match attempts.advance(
            budget,
            |room| Traces::new(&grounded, goal, room),
            |it| it.search(asked, &grounded),
        )? {
            traces::Answer::Different(difference) => {
                relation.refute(goal, difference, &grounded)?
            }
            traces::Answer::Faulty(side) => return Err(relation.model_error(side, budget)),
            traces::Answer::Same(mut inclusion) => {
                let right =
                    (asked != Side::BOTH).then(|| relation.without_errors(Side::Right, budget));
                inclusion.right = right.transpose()?;
                let evidence = Some(Arc::new(Evidence::TraceInclusion(Box::new(inclusion))));
                let finding =
                    Finding::by(Method::DecisionDiagrams, goal, view, Verdict::Equivalent);
                relation.record([Finding { evidence, ..finding }]);
            }
        }
        Ok(())
    }
}

impl Relation<'_> {
    /// The notion about traces whose failure refutes `notion`, with a dialogue that is as short as any.
    fn goal(&self, notion: Notion) -> Option<Notion> {
        notion.refuted_by(self.has_silent_steps())
    }

    fn has_silent_steps(&self) -> bool {
        self.protocols()
            .is_some_and(|sides| sides[0].abstraction.has_silent_steps(self.demand.view))
    }

    fn goals(&self) -> Vec<Notion> {
        let open = self.open().into_iter();
        let unproved = open
            .filter(|&it| self.premise_for(it).is_none_or(|it| it.verdict == Verdict::Different));
        unproved.filter_map(|notion| self.goal(notion)).unique().collect()
    }

    /// The ways to run the two together that are worth trying, those that prove most first.
    fn trials(&self) -> VecDeque<(View, Lockstep)> {
        let (open, stops) = (self.open(), self.goals().contains(&Notion::CompletedTrace));
        let kind = |one_way, stops| Lockstep { matching: Matching::Moves, one_way, stops };
        let mut kinds = vec![kind(false, stops)];
        if self.demand.asked != Side::BOTH {
            kinds.retain(|_| open.iter().any(|&notion| !kind(true, true).proves(notion)));
            kinds.extend([kind(true, stops), kind(true, false)]);
        }
        let hides = self.protocols().is_some_and(|sides| !sides[0].abstraction.hide.is_empty());
        let views = self.premises.finest.into_iter().chain([self.demand.view]).unique();
        let trials = views.cartesian_product(kinds.into_iter().dedup()).flat_map(|(view, kind)| {
            use Matching::{Arguments, Declarations, Effects, Moves, Places};
            let shows_every_move = view.moves && !hides;
            let matchings = [Declarations, Moves, Places, Arguments, Effects]
                .into_iter()
                .take(if shows_every_move { 2 } else { 5 });
            matchings.map(move |matching| (view, Lockstep { matching, ..kind }))
        });
        trials.collect()
    }

    /// Records that each open notion with this goal fails.
    fn refute(
        &mut self,
        goal: Notion,
        difference: Difference,
        grounded: &Grounded<'_>,
    ) -> Result<()> {
        let (side, view) = (difference.side, self.demand.view);
        let instead = alternatives(&difference, grounded);
        let gap = match difference.lack {
            Lack::Step(_) => Gap::CannotFollow(instead),
            Lack::Ending => Gap::CannotEnd(instead),
            Lack::Stop => Gap::CannotStop(instead),
        };
        let steps = difference
            .steps
            .iter()
            .map(|step| step.map(|at| grounded.ground(side as usize, at).way()));
        let witness = Witness::replayed(&grounded.sides[side as usize].0, side, steps, gap)?;
        // Where every move shows, the other side is in few places, and the reference semantics will do.
        let bits =
            if view.moves && !self.has_silent_steps() { Vec::new() } else { difference.bits };
        let evidence = witness.unfollowed(bits).map(|run| Arc::new(Evidence::Unfollowed(run)));
        for notion in
            self.open().into_iter().filter(|&it| self.goal(it) == Some(goal)).collect_vec()
        {
            self.record([Finding {
                all: self.demand.all.map(|_| Listing::of(&witness)),
                witness: Some(witness.clone()),
                evidence: evidence.clone(),
                ..Finding::by(Method::DecisionDiagrams, notion, view, Verdict::Different)
            }]);
        }
        Ok(())
    }

    /// States of one side that include the reachable ones, and have no model error; or else that error.
    pub(super) fn without_errors(&mut self, side: Side, budget: &Budget) -> Result<Invariant> {
        let (grounded, at) = (self.grounded(self.demand.view, budget)?, side as usize);
        let safety = match &mut self.soundness[side] {
            Some(safety) => safety,
            none => none.insert(Safety::new(grounded.never_halts(at, budget)?.0, budget)?),
        };
        match safety.advance(true, budget)? {
            Answer::Holds(_, invariant) => Ok(invariant),
            Answer::Fails(run) => Err(grounded.sides[at]
                .0
                .protocol
                .fault_after(&grounded.ways(at, run.iter().map(|it| it[0])))),
        }
    }

    /// The model error that one side is known to have, with a shortest dialogue.
    pub(super) fn model_error(&mut self, side: Side, budget: &Budget) -> Error {
        self.soundness[side] = None;
        let found = self.without_errors(side, &budget.with_share(&Share::of(u64::MAX)));
        found.err().unwrap_or_else(|| Error::internal("a model error was lost"))
    }
}

/// The moves that are legal after a dialogue, by the reference semantics; or the model error there.
fn menu(grounded: &Grounded<'_>, side: usize, dialogue: &[Way]) -> Result<Vec<String>> {
    let lens = &grounded.sides[side].0;
    let next = lens.protocol.successors(&lens.protocol.follow_all(dialogue)?);
    let next = next.map_err(|_| lens.protocol.fault_after(dialogue))?;
    Ok(next.iter().map(|it| lens.names.move_text(&it.made)).sorted().dedup().collect())
}

/// The labels of a dialogue of the left side.
fn labels(grounded: &Grounded<'_>, dialogue: &[Way]) -> Result<Vec<Label>> {
    let protocol = grounded.sides[0].0.protocol;
    let mut now = protocol.start();
    let label = |(alternative, made): &Way| {
        now = protocol.follow(&now, *alternative, made)?;
        Ok(grounded.label(0, &now))
    };
    dialogue.iter().map(label).collect()
}

fn alternatives(
    Difference { lack, signals, instead, can_end, .. }: &Difference,
    grounded: &Grounded<'_>,
) -> Alternatives {
    let missing =
        if let Lack::Step(label) = lack { grounded.text(signals, label) } else { String::new() };
    let standing = |signals: &[bool]| {
        grounded
            .facts
            .iter()
            .zip(signals)
            .filter(|it| *it.1)
            .map(|it| it.0.to_string())
            .collect_vec()
    };
    let view = grounded.sides[0].0.view;
    let options = instead.iter().map(|label| (grounded.text(signals, label), label)).sorted();
    let (mut alternatives, listed) = Alternatives::most_like(&missing, options, *can_end);
    if !view.moves && !view.states {
        alternatives.commitments = Some(standing(signals));
        alternatives.reachable = listed.iter().map(|label| standing(&label.signals)).collect();
    }
    alternatives
}
