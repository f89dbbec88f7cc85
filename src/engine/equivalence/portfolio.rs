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

const FIRST_TURN: u64 = 1 << 16;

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
    /// The tau laws, with the weak bisimulation that they show.
    Laws(Option<&'a [u32]>),
}

/// How the notion that an algorithm decides stands to the one that is asked about.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Coarser,
    Same,
    Finer,
    /// Finer too, and quick, but it proves weak bisimilarity only in some cases.
    Laws,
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
        // Without silent steps, weak bisimulation is the one that has already parted the two.
        let overlooks_steps =
            notion.is_weak() && lts.states().any(|state| !lts.silent_steps(state).is_empty());
        let has_finer = match notion.is_weak() {
            true => overlooks_steps && (notion.is_linear() || notion == Notion::CoupledSimulation),
            false => notion.is_linear(),
        };
        let search = if notion.is_linear() { Role::Same } else { Role::Coarser };
        let others = [
            (Role::Laws, overlooks_steps),
            (Role::Same, !notion.is_linear()),
            (Role::Finer, has_finer),
        ];
        [search].into_iter().chain(others.into_iter().filter(|it| it.1).map(|it| it.0)).collect()
    }

    /// The work that the search gets before an algorithm in this role starts.
    fn head_start(&self, role: Role) -> u64 {
        let steps = self.reduced.lts.step_count() as u64;
        match role {
            // A search that meets each step only a few times needs no help.
            Role::Finer => FIRST_TURN + 32 * steps,
            Role::Laws => steps,
            Role::Same if self.notion.is_weak() && !self.notion.is_linear() => steps,
            Role::Same | Role::Coarser => 0,
        }
    }

    fn algorithm(&self, role: Role) -> Result<Algorithm<'a>, Limit> {
        let &Contest { reduced, notion, sides, budget } = self;
        if role == Role::Coarser || role == Role::Same && notion.is_linear() {
            let mut search = Box::new(Inclusion::new(reduced, notion, Goal::Verdict, budget)?);
            search.start(sides)?;
            return Ok(Algorithm::Search(search));
        }
        let rules = match (role, notion) {
            (Role::Laws, _) => return Ok(Algorithm::Laws(None)),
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
        let most_for_help = modest_work(self.reduced.pair.lts());
        let mut algorithms: [Option<Algorithm<'a>>; 4] = Default::default();
        let (mut given, mut meter) = (0, self.budget.silent_meter());
        while !roles.is_empty() {
            let turn = FIRST_TURN.max(given / 8);
            meter.spend(turn as usize)?;
            given += turn;
            for role in roles.clone() {
                let wait = self.head_start(role);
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
                    (Some(true), Role::Coarser) | (Some(false), Role::Finer | Role::Laws) => {}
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
        algorithm: &mut Algorithm<'a>,
        given: u64,
        turn: u64,
    ) -> Result<Option<bool>, Limit> {
        let Reduced { lts, initial, weak, .. } = self.reduced;
        match algorithm {
            Algorithm::Search(search) => search.advance(given),
            Algorithm::Game(game) => game.advance(given),
            Algorithm::Laws(blocks) => {
                *blocks = self.reduced.related_by_tau_laws(self.budget)?;
                Ok(Some(blocks.is_some()))
            }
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
