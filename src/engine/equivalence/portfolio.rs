//! Decides a notion on a quotient by whichever algorithm tells first.
//!
//! A notion's own algorithm takes turns with that of a coarser notion, whose failure refutes it, and
//! that of a finer one, which proves it. Each keeps its work from one turn to the next. Work is
//! counted and not timed, so the same inputs give the same evidence.

use super::bisimulation::Blocks;
use super::classes::Reduced;
use super::game::{Game, Rules};
use super::inclusion::{Goal, Inclusion};
use super::weak::Refinement;
use crate::base::error::{Error, Result};
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, Side};
use crate::model::notion::Notion;

/// A verdict, with the algorithm that reached it.
pub struct Settled<'a> {
    /// Whether the notion holds.
    pub holds: bool,
    /// What shows that.
    pub by: Algorithm<'a>,
}

/// An algorithm, with its work so far.
pub enum Algorithm<'a> {
    /// A search for a run that separates the two.
    Search(Box<Inclusion<'a>>),
    /// The game of a simulation.
    Game(Box<Game<'a>>),
    /// Weak bisimulation, with its blocks once it has a verdict.
    Refinement(Option<Blocks>),
}

/// How the notion that an algorithm decides stands to the one that is asked about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Coarser,
    Same,
    Finer,
}

/// What a search gets on `lts` by default, and always if there is another to fall back on.
pub fn modest_work(lts: &Lts) -> u64 {
    (1 << 25) + 32 * lts.step_count() as u64
}

/// The rules of a notion that is a simulation.
pub fn simulation_rules(notion: Notion) -> Option<Rules<'static>> {
    match notion {
        Notion::Simulation => Some(Rules::Simulation),
        Notion::ReadySimulation => Some(Rules::ReadySimulation),
        Notion::CoupledSimulation => Some(Rules::CoupledSimulation),
        _ => None,
    }
}

/// Whether the other side has the behaviour of each of `sides`. `reduced` must respect `notion`,
/// and keep the two initial states apart.
pub fn settle<'a>(
    reduced: &'a Reduced<'a>,
    notion: Notion,
    sides: &[Side],
    budget: &'a Budget,
) -> Result<Settled<'a>> {
    let contest = Contest { reduced, notion, sides, budget };
    let mut roles = contest.roles();
    let settled = match contest.run(&mut roles) {
        // One of them may have crowded the others out.
        Err(crowded @ Limit::Memory(_)) if roles.len() > 1 => {
            let alone = |&role: &Role| contest.run(&mut vec![role]).ok().flatten();
            Some(roles.iter().rev().find_map(alone).ok_or(crowded)?)
        }
        settled => settled?,
    };
    settled.ok_or_else(|| Error::internal(format!("no algorithm decides `{notion}`")))
}

struct Contest<'a, 'b> {
    reduced: &'a Reduced<'a>,
    notion: Notion,
    sides: &'b [Side],
    budget: &'a Budget,
}

impl<'a> Contest<'a, '_> {
    /// In the order of their turns. A short run often shows a difference long before a game would.
    fn roles(&self) -> Vec<Role> {
        let (notion, lts) = (self.notion, &self.reduced.lts);
        let has_finer = match notion.is_weak() {
            // Without silent steps, weak bisimulation is the one that has already parted the two.
            true => {
                (notion.is_linear() || notion == Notion::CoupledSimulation)
                    && lts.states().any(|state| !lts.silent_steps(state).is_empty())
            }
            false => notion.is_linear(),
        };
        let coarser = (!notion.is_linear()).then_some(Role::Coarser);
        coarser.into_iter().chain([Role::Same]).chain(has_finer.then_some(Role::Finer)).collect()
    }

    fn algorithm(&self, role: Role) -> Result<Algorithm<'a>, Limit> {
        let &Contest { reduced, notion, sides, budget } = self;
        if role == Role::Coarser || role == Role::Same && notion.is_linear() {
            let mut search = Box::new(Inclusion::new(reduced, notion, Goal::Verdict, budget)?);
            search.start(sides)?;
            return Ok(Algorithm::Search(search));
        }
        let rules = match (role, notion) {
            (Role::Finer, Notion::Trace) => Some(Rules::Simulation),
            (Role::Finer, Notion::Failures) => Some(Rules::ReadySimulation),
            _ => simulation_rules(notion).filter(|_| role == Role::Same),
        };
        Ok(rules.map_or(Algorithm::Refinement(None), |rules| {
            let mut game = Box::new(Game::new(&reduced.lts, rules, budget));
            game.start(sides.iter().map(|&leader| (reduced.initial, leader)));
            Algorithm::Game(game)
        }))
    }

    /// Gives turns until one settles the notion. Those that can tell nothing leave `roles`.
    fn run(&self, roles: &mut Vec<Role>) -> Result<Option<Settled<'a>>, Limit> {
        const FIRST_TURN: u64 = 1 << 16;
        // A search that meets each step only a few times needs no help.
        let head_start = FIRST_TURN + 32 * self.reduced.lts.step_count() as u64;
        let most_for_help = modest_work(self.reduced.pair.lts());
        let mut algorithms: [Option<Algorithm<'a>>; 3] = Default::default();
        let (mut given, mut meter) = (0, self.budget.silent_meter());
        while !roles.is_empty() {
            let turn = FIRST_TURN.max(given / 8);
            meter.spend(turn as usize)?;
            given += turn;
            for role in roles.clone() {
                let wait = if role == Role::Finer { head_start } else { 0 };
                if given <= wait {
                    continue;
                }
                let kept = algorithms[role as usize].take();
                let mut by = kept.map_or_else(|| self.algorithm(role), Ok)?;
                let verdict = self.advance(&mut by, given - wait, turn)?;
                // Only the refinement stays within linear memory.
                let is_spent = role != Role::Same
                    && given - wait > most_for_help
                    && !matches!(by, Algorithm::Refinement(_));
                match (verdict, role) {
                    (Some(true), Role::Coarser) | (Some(false), Role::Finer) => {}
                    (Some(holds), _) => return Ok(Some(Settled { holds, by })),
                    (None, _) if is_spent => {}
                    (None, _) => {
                        algorithms[role as usize] = Some(by);
                        continue;
                    }
                }
                roles.retain(|&other| other != role);
            }
        }
        Ok(None)
    }

    /// One turn, which brings the algorithm's work up to `given`.
    fn advance(
        &self,
        algorithm: &mut Algorithm<'_>,
        given: u64,
        turn: u64,
    ) -> Result<Option<bool>, Limit> {
        let Reduced { lts, initial, weak, .. } = self.reduced;
        match algorithm {
            Algorithm::Search(search) => search.advance(given),
            Algorithm::Game(game) => game.advance(given),
            Algorithm::Refinement(blocks) => {
                let mut refinement =
                    weak.take().map_or_else(|| Refinement::new(lts, self.budget), Ok)?;
                let verdict = refinement.advance(Some(*initial), turn, self.budget)?;
                *blocks = verdict.map(|_| refinement.blocks());
                weak.set(Some(refinement));
                Ok(verdict)
            }
        }
    }
}
