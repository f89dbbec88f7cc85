//! Verdicts that need neither state space in full: an early difference, or a shared symmetry.

use hashbrown::HashMap;
use itertools::Itertools;

use super::{
    Alternatives, Answer, Argument, Challenge, Demand, Effort, Finding, Gap, Relation, Witness,
};
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::engine::answer::{Choices, Method, Vacuity};
use crate::engine::equivalence::outcomes::{Endings, Mismatch};
use crate::engine::explore::orbits::{self, Game, Orbits, Played, Search};
use crate::engine::utterance::Utterance;
use crate::model::dialogue::{Configuration, Holdings, Lens, View};
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Subject, line_up};
use crate::model::time_partition::{Cell, TimePartition};

const MOST_LISTED: usize = 5;

/// The bisimulation game, with the work so far.
#[derive(Default)]
pub struct Games<'a> {
    /// The views that are left to play in, the first last.
    views: Option<Vec<View>>,
    game: Option<(Orbits<'a>, Option<Search>)>,
}

impl<'a> Games<'a> {
    /// One way, the game is all that there is for the notions about outcomes too.
    pub fn takes(relation: &Relation<'_>) -> bool {
        let is_behavioural = relation.open().iter().any(|notion| !notion.needs_outcomes());
        relation.protocols().is_some() && (is_behavioural || relation.demand.asked != Side::BOTH)
    }

    pub fn decide(
        &mut self,
        relation: &mut Relation<'a>,
        choices: &Choices,
        budget: &Budget,
    ) -> Result<()> {
        let (trial, notions) = (Trial::of(relation, budget)?, relation.open());
        let views = self.views.get_or_insert_with(|| {
            // Equal stores have equal unions, and give the other side far fewer ways to answer.
            let by_agent = View { holdings: Some(Holdings::Stores), ..trial.view };
            let is_finer =
                trial.view.holdings == Some(Holdings::Commitments) && !choices.no_symmetry;
            let finer =
                (is_finer && line_up::check(trial.sides, by_agent).is_ok()).then_some(by_agent);
            [trial.view].into_iter().chain(finer).collect()
        });
        while let Some(&view) = views.last() {
            let (orbits, search) = match &mut self.game {
                Some(game) => game,
                none => none.insert((
                    Orbits::new(trial.lenses(view)?, !choices.no_symmetry, budget)?,
                    None,
                )),
            };
            // Without symmetry it has more positions than the two have states, and can only find a difference sooner.
            let can_refute = view == trial.view
                && notions.contains(&Notion::Bisimulation)
                && trial.demand.all.is_none();
            if can_refute || !orbits.interchangeable().is_empty() {
                let findings = within_limits(trial.game(orbits, search, view, &notions))?;
                if !findings.is_empty() {
                    relation.record(findings);
                    break;
                }
            }
            self.game = None;
            views.pop();
        }
        Ok(())
    }
}

/// Each side up to symmetry, with the work so far.
#[derive(Default)]
pub struct Quotients<'a>(Option<(Orbits<'a>, [Option<Search>; 2])>);

impl<'a> Quotients<'a> {
    pub fn takes(relation: &Relation<'_>) -> bool {
        relation.protocols().is_some()
            && relation.asks_about_outcomes()
            && relation.demand.asked == Side::BOTH
    }

    pub fn decide(&mut self, relation: &mut Relation<'a>, budget: &Budget) -> Result<()> {
        let (trial, mut notions) = (Trial::of(relation, budget)?, relation.open());
        notions.retain(|notion| notion.needs_outcomes());
        let (orbits, searches) = match &mut self.0 {
            Some(kept) => kept,
            none => none.insert((
                Orbits::new(trial.lenses(trial.view)?, true, budget)?,
                Default::default(),
            )),
        };
        relation.record(within_limits(trial.outcomes(orbits, searches, &notions))?);
        Ok(())
    }
}

/// A limit other than the end of a turn leaves the question to the other engines.
fn within_limits(result: Result<Vec<Finding>>) -> Result<Vec<Finding>> {
    match result {
        Err(Error::Limit(limit)) if !matches!(limit, Limit::Work(_)) => Ok(Vec::new()),
        result => result,
    }
}

struct Trial<'a, 'b> {
    sides: &'a [Subject; 2],
    view: View,
    demand: Demand<'a>,
    ignores_end: bool,
    budget: &'b Budget,
}

impl<'a, 'b> Trial<'a, 'b> {
    fn of(relation: &Relation<'a>, budget: &'b Budget) -> Result<Self> {
        let sides =
            relation.protocols().ok_or_else(|| Error::internal("an automaton has no rules"))?;
        let (demand, ignores_end) = (relation.demand, sides[0].abstraction.ignore_end);
        Ok(Trial { sides, view: demand.view, demand, ignores_end, budget })
    }

    fn lenses(&self, view: View) -> Result<[Lens<'a>; 2]> {
        let [Some(left), Some(right)] = self.sides.each_ref().map(|side| side.lens(view)) else {
            return Err(Error::internal("an automaton has no rules"));
        };
        Ok([left, right])
    }

    fn finding(&self, notion: Notion, verdict: Verdict, orbits: &Orbits<'_>) -> Finding {
        Finding {
            interchangeable: orbits.interchangeable(),
            method: Some(Method::OnTheFly),
            ..Finding::new(notion, self.view, verdict)
        }
    }

    /// Bisimilarity in `view`, which is the trial's or a finer one, settles every notion.
    fn game(
        &self,
        orbits: &Orbits<'_>,
        kept: &mut Option<Search>,
        view: View,
        notions: &[Notion],
    ) -> Result<Vec<Finding>> {
        match orbits.play(kept, self.ignores_end, self.budget)? {
            Game::Bisimilar(vacuous) => {
                let holds = |&notion: &Notion| Finding {
                    bisimilar_in: Some(view),
                    vacuous: vacuous.and_then(|it| it.for_notion(notion)),
                    cut: (notion == Notion::SimilarLength
                        && *self.demand.partition == TimePartition::Any)
                        .then_some(2),
                    ..self.finding(notion, Verdict::Equivalent, orbits)
                };
                Ok(notions.iter().map(holds).collect())
            }
            Game::Lost(challenges)
                if view == self.view
                    && notions.contains(&Notion::Bisimulation)
                    && self.demand.all.is_none() =>
            {
                let finding = Finding::different(Notion::Bisimulation, view, |finding| {
                    *finding = self.finding(Notion::Bisimulation, Verdict::Different, orbits);
                    finding.witness = self.first_branch(orbits, &challenges)?;
                    finding.argument = finding
                        .witness
                        .is_none()
                        .then(|| self.argument(&challenges))
                        .transpose()?;
                    Ok(())
                })?;
                Ok(vec![finding])
            }
            Game::Lost(_) => Ok(Vec::new()),
        }
    }

    /// The argument's first branch as a dialogue, if the other side cannot follow it in any way.
    fn first_branch(
        &self,
        orbits: &Orbits<'_>,
        challenges: &[orbits::Challenge],
    ) -> Result<Option<Witness>> {
        let Some((last, earlier)) = challenges
            .split_inclusive(|challenge| challenge.answers.is_empty())
            .next()
            .and_then(<[_]>::split_last)
        else {
            return Ok(None);
        };
        let own_step = |challenge: &orbits::Challenge| {
            if challenge.side == last.side {
                challenge.step.clone()
            } else {
                Some(challenge.answers[0].0.clone())
            }
        };
        let mut run = earlier.iter().filter_map(own_step).collect_vec();
        let Some(instead) = self.instead(orbits, last, &run)? else { return Ok(None) };
        run.extend(last.step.clone());
        let gap =
            if last.step.is_some() { Gap::CannotFollow(instead) } else { Gap::CannotEnd(instead) };
        witness(&self.lenses(self.view)?[last.side], last.side, &run, gap).map(Some)
    }

    /// What the other side can do after the labels of `run`, if that is not to answer `challenge`.
    fn instead(
        &self,
        orbits: &Orbits<'_>,
        challenge: &orbits::Challenge,
        run: &[Played],
    ) -> Result<Option<Alternatives>> {
        let labels = run.iter().map(|played| played.label.as_str()).collect_vec();
        let Some((can_end, mut labels)) =
            orbits.options_after(challenge.side.other(), &labels, self.budget)?
        else {
            return Ok(None);
        };
        let can_answer =
            challenge.step.as_ref().map_or(can_end, |step| labels.contains(&step.label));
        let more = labels.drain(MOST_LISTED.min(labels.len())..).count();
        let can_end = can_end && !self.ignores_end;
        Ok((!can_answer).then_some(Alternatives {
            labels,
            more,
            can_end,
            ..Alternatives::default()
        }))
    }

    fn argument(&self, found: &[orbits::Challenge]) -> Result<Argument> {
        let lenses = self.lenses(self.view)?;
        let mut positions = HashMap::<usize, [Configuration; 2]>::from([(
            0,
            lenses.each_ref().map(|lens| lens.protocol.start()),
        )]);
        let mut challenges = Vec::new();
        for (number, orbits::Challenge { side, step, answers }) in found.iter().enumerate() {
            let mut at = positions
                .remove(&number)
                .ok_or_else(|| Error::internal("a challenge follows from nothing"))?;
            let mut challenge = Challenge::new(*side);
            challenge.step = step
                .as_ref()
                .map(|step| utter(&lenses[*side], &mut at[*side], step))
                .transpose()?;
            for (answer, defeat) in answers {
                let mut next = at.clone();
                challenge.answers.push(Answer {
                    defeat: *defeat,
                    ..Answer::new(utter(&lenses[side.other()], &mut next[side.other()], answer)?)
                });
                positions.extend(defeat.map(|defeat| (defeat, next)));
            }
            challenge.instead = answers
                .is_empty()
                .then(|| alternatives(&lenses[side.other()], &at[side.other()]))
                .transpose()?;
            challenges.push(challenge);
        }
        Ok(Argument { same_dialogues: false, challenges })
    }

    fn outcomes(
        &self,
        orbits: &Orbits<'_>,
        kept: &mut [Option<Search>; 2],
        notions: &[Notion],
    ) -> Result<Vec<Finding>> {
        if orbits.interchangeable().is_empty() {
            return Ok(Vec::new());
        }
        let Some(quotients) = orbits.quotients(kept, self.budget)? else { return Ok(Vec::new()) };
        let mut endings = Endings::new(
            &quotients.pair,
            &quotients.outcome_of,
            quotients.outcome_count,
            self.budget,
        )?;
        let effort = self.demand.effort.within(Effort::modest(quotients.pair.lts()), self.budget);
        let mut findings = Vec::new();
        for &notion in notions {
            let cells = self.demand.partition.cells_for(notion);
            let cut = endings.least_cut().filter(|_| cells.is_none());
            // That no cut works is known without the mismatch.
            let mismatch = cells.map(|cells| endings.similar_length(&cells)).transpose()?;
            if cut.is_some() || mismatch == Some(None) {
                let vacuity = if quotients.outcome_count == 0 {
                    Vacuity::NoTerminatingDialogue
                } else {
                    Vacuity::OnlyEmptyOutcome
                };
                findings.push(Finding {
                    cut,
                    vacuous: (!quotients.has_commitments).then_some(vacuity),
                    ..self.finding(notion, Verdict::Equivalent, orbits)
                });
                continue;
            }
            findings.push(Finding::different(notion, self.view, |finding| {
                *finding = self.finding(notion, Verdict::Different, orbits);
                let lost = || Error::internal("an outcome has no dialogue");
                let (mismatch, steps) = match mismatch.flatten() {
                    Some(mismatch) => (mismatch, endings.run(mismatch)?),
                    None => {
                        let mut endings = endings.within(&effort);
                        let mismatch = endings.against_every_cut()?.ok_or_else(lost)?;
                        (mismatch, endings.run(mismatch)?)
                    }
                };
                let Mismatch { side, outcome, cell, .. } = mismatch;
                let run =
                    orbits.dialogue(&quotients, side, &steps.ok_or_else(lost)?, self.budget)?;
                let elsewhere = endings.span(side.other(), outcome).map(Cell::from);
                let gap = Gap::NoOutcome { cell, elsewhere };
                finding.witness = Some(witness(&self.lenses(self.view)?[side], side, &run, gap)?);
                Ok(())
            })?);
        }
        Ok(findings)
    }
}

/// Makes one step on the reference semantics, which must give it the same label.
fn utter(lens: &Lens<'_>, now: &mut Configuration, played: &Played) -> Result<Utterance> {
    let (utterance, after) = Utterance::made(lens, now, played.alternative, &played.made)?;
    if utterance.label != played.label {
        return Err(Error::internal(format!(
            "the reference semantics does not give a step the label `{}`",
            played.label
        )));
    }
    *now = after;
    Ok(utterance)
}

fn witness(lens: &Lens<'_>, side: Side, run: &[Played], gap: Gap) -> Result<Witness> {
    let mut now = lens.protocol.start();
    let steps: Vec<Utterance> =
        run.iter().map(|played| utter(lens, &mut now, played)).try_collect()?;
    let ends = !matches!(gap, Gap::CannotFollow(_));
    if ends && !lens.protocol.status(&now).is_ok_and(|status| status.is_terminating()) {
        return Err(Error::internal("the reference semantics does not let a dialogue end"));
    }
    let outcome = steps
        .last()
        .and_then(|step| step.commitments.clone())
        .filter(|_| ends && lens.view.holdings.is_some());
    Ok(Witness {
        side,
        dialogue: steps.iter().map(|step| step.text.clone()).collect(),
        outcome,
        steps,
        gap,
    })
}

fn alternatives(lens: &Lens<'_>, now: &Configuration) -> Result<Alternatives> {
    let model_error = |fault: crate::model::dialogue::Fault| fault.reached_by(lens.protocol, &[]);
    let mut labels = lens
        .protocol
        .successors(now)
        .map_err(model_error)?
        .iter()
        .map(|step| lens.label(now, &step.after))
        .sorted()
        .dedup()
        .collect_vec();
    let more = labels.drain(MOST_LISTED.min(labels.len())..).count();
    Ok(Alternatives {
        labels,
        more,
        can_end: lens.protocol.status(now).map_err(model_error)?.is_terminating(),
        ..Alternatives::default()
    })
}
