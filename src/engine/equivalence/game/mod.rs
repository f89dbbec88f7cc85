//! The games of the simulations, solved on the fly.
//!
//! The challenger makes one step, and the defender replies. Each challenge waits on one reply at
//! a time, and goes on to the next only when that one is beaten, so only the positions that
//! matter are met. The games of the bisimulations need no search; see [`Challenger`].

mod challenger;
mod rules;

use std::collections::VecDeque;
use std::rc::Rc;

use hashbrown::HashMap;
use itertools::Itertools;

pub use challenger::Challenger;
use rules::Call;
pub use rules::{Reply, Rules};

use super::subsets::Subsets;
use crate::base::limits::{Budget, Limit};
use crate::model::lts::{Lts, SILENT, Side, State, Step};

/// Where the two sides stand, and which of them leads. In a bisimulation game both do.
pub type Stand = ([State; 2], Side);

/// A winning challenge.
#[derive(Clone, Debug)]
pub struct Win {
    /// Where it is made.
    pub stand: Stand,
    /// Who makes the step.
    pub side: Side,
    /// The step, or `None` if it hands over the lead.
    pub step: Option<Step>,
    /// Every reply, and where the challenger goes on from it.
    pub replies: Vec<(Reply, Stand)>,
}

struct Position {
    stand: Stand,
    is_start: bool,
    is_queued: bool,
    is_expanded: bool,
    /// How many positions were won before it, and the challenge that wins it.
    won: Option<(usize, usize)>,
    /// The challenges that wait for it to be won, each with the reply that leads here.
    waiting: Vec<(usize, usize)>,
}

#[derive(Clone)]
struct Challenge {
    position: usize,
    side: Side,
    step: Option<Step>,
    replies: Rc<[Reply]>,
    /// How many of the replies are beaten.
    beaten: usize,
}

/// One game, with the positions met so far.
pub struct Game<'a> {
    lts: &'a Lts,
    /// The rules.
    pub rules: Rules<'a>,
    subsets: Subsets<'a>,
    /// By the defender's state.
    replies: HashMap<(State, Call), Rc<[Reply]>>,
    numbers: HashMap<Stand, usize>,
    positions: Vec<Position>,
    challenges: Vec<Challenge>,
    queue: VecDeque<usize>,
    wins: usize,
    starts: Vec<usize>,
}

impl<'a> Game<'a> {
    /// The game of a simulation, with no position yet.
    pub fn new(lts: &'a Lts, rules: Rules<'a>, budget: &'a Budget) -> Self {
        let (replies, numbers, positions, challenges, queue, wins, starts) = Default::default();
        let subsets = Subsets::new(lts, true, budget);
        Game { lts, rules, subsets, replies, numbers, positions, challenges, queue, wins, starts }
    }

    /// Lets the challenger choose among these starts, whose states are not alike. What is known
    /// from earlier starts stays.
    pub fn start(&mut self, stands: impl IntoIterator<Item = Stand>) {
        self.starts = stands.into_iter().map(|stand| self.queued(stand)).collect();
        self.starts.iter().for_each(|&at| self.positions[at].is_start = true);
    }

    /// Plays until about `most_work` steps are done in all. Says whether the defender wins, once
    /// that is known.
    pub fn advance(&mut self, most_work: u64) -> Result<Option<bool>, Limit> {
        while self.won_start().is_none() {
            if self.subsets.meter.done() > most_work {
                return Ok(None);
            }
            let Some(at) = self.queue.pop_front() else { return Ok(Some(true)) };
            self.positions[at].is_queued = false;
            let is_open = |&(challenge, _): &(usize, usize)| {
                self.positions[self.challenges[challenge].position].won.is_none()
            };
            if self.positions[at].is_start || self.positions[at].waiting.iter().any(is_open) {
                self.expand(at)?;
            } else {
                self.positions[at].waiting.clear();
            }
        }
        Ok(Some(false))
    }

    /// A defender who has won keeps to these pairs, each with the leader's state first, and to
    /// those whose states are alike.
    pub fn held(&self) -> impl Iterator<Item = [State; 2]> {
        let held = self.positions.iter().filter(|at| at.is_expanded && at.won.is_none());
        held.map(|&Position { stand: (states, leader), .. }| {
            [states[leader], states[leader.other()]]
        })
    }

    fn won_start(&self) -> Option<usize> {
        self.starts.iter().copied().find(|&at| self.positions[at].won.is_some())
    }

    fn queued(&mut self, stand: Stand) -> usize {
        let at = *self.numbers.entry(stand).or_insert(self.positions.len());
        if at == self.positions.len() {
            let (is_start, is_queued, is_expanded, won, waiting) = Default::default();
            self.positions.push(Position { stand, is_start, is_queued, is_expanded, won, waiting });
        }
        let position = &mut self.positions[at];
        if !position.is_expanded && !std::mem::replace(&mut position.is_queued, true) {
            self.queue.push_back(at);
        }
        at
    }

    /// The position after `reply`, unless its states are alike.
    fn after(&self, challenge: &Challenge, reply: Reply) -> Option<Stand> {
        let (side, (mut states, leader)) =
            (challenge.side, self.positions[challenge.position].stand);
        states[side] = challenge.step.map_or(states[side], |step| step.target);
        states[side.other()] = reply.target;
        let differ = states[0] != states[1];
        differ.then_some((states, if challenge.step.is_some() { leader } else { leader.other() }))
    }

    /// That position, if it is won.
    fn defeat(&self, challenge: &Challenge, reply: Reply) -> Option<usize> {
        let at = *self.numbers.get(&self.after(challenge, reply)?)?;
        self.positions[at].won.map(|_| at)
    }

    fn expand(&mut self, position: usize) -> Result<(), Limit> {
        /// About what the tables cost for one challenge.
        const WORK_FOR_A_CHALLENGE: usize = 16;
        self.positions[position].is_expanded = true;
        let (lts, rules, first) = (self.lts, self.rules, self.challenges.len());
        let (states, leader) = self.positions[position].stand;
        for side in Side::BOTH {
            let (own, other) = (states[side], states[side.other()]);
            let may_challenge = |step: &Step| match rules {
                _ if side == leader => true,
                Rules::ReadySimulation => lts.steps_labelled(other, step.label).is_empty(),
                _ => false,
            };
            let hands_over = side == leader && matches!(rules, Rules::CoupledSimulation);
            let steps = lts.steps(own).iter().copied().filter(may_challenge);
            for step in steps.map(Some).chain(hands_over.then_some(None)) {
                let call = step.map_or(Call::Handover, |step| rules.call(own, step));
                let replies = self.replies(other, call)?;
                self.subsets.meter.spend(WORK_FOR_A_CHALLENGE + replies.len())?;
                let challenge = Challenge { position, side, step, replies, beaten: 0 };
                let is_open = |&reply: &Reply| self.after(&challenge, reply).is_some();
                if challenge.replies.iter().all(is_open) {
                    self.challenges.push(challenge);
                }
            }
        }
        // The challenge with the fewest replies is tried first, and a visible one before others.
        let is_silent = |one: &Challenge| one.step.is_none_or(|step| step.label == SILENT);
        self.challenges[first..].sort_by_key(|one| (one.replies.len(), is_silent(one)));
        let mut ready: VecDeque<_> = (first..self.challenges.len()).map(|new| (new, 0)).collect();
        while let Some((number, reply)) = ready.pop_front() {
            let mut challenge = self.challenges[number].clone();
            if challenge.beaten != reply || self.positions[challenge.position].won.is_some() {
                continue;
            }
            let rest = challenge.replies[reply..].iter();
            let beaten =
                rest.take_while(|&&reply| self.defeat(&challenge, reply).is_some()).count();
            self.subsets.meter.spend(1 + beaten)?;
            challenge.beaten += beaten;
            self.challenges[number].beaten = challenge.beaten;
            if let Some(&reply) = challenge.replies.get(challenge.beaten) {
                if let Some(stand) = self.after(&challenge, reply) {
                    let at = self.queued(stand);
                    self.positions[at].waiting.push((number, challenge.beaten));
                }
            } else {
                let position = &mut self.positions[challenge.position];
                position.won = Some((self.wins, number));
                self.wins += 1;
                ready.extend(std::mem::take(&mut position.waiting));
            }
        }
        Ok(())
    }

    fn replies(&mut self, from: State, call: Call) -> Result<Rc<[Reply]>, Limit> {
        if let Some(known) = self.replies.get(&(from, call)) {
            return Ok(known.clone());
        }
        let replies = self.rules.replies(self.lts, from, call, &mut self.subsets)?;
        self.replies.insert((from, call), replies.clone());
        Ok(replies)
    }

    /// If the challenger has won, the wins that its start needs: that one first, and the latest next.
    pub fn strategy(&self) -> Option<Vec<Win>> {
        let won = self.positions.iter().enumerate().filter_map(|(at, one)| Some((one.won?, at)));
        let mut is_needed = vec![false; self.positions.len()];
        is_needed[self.won_start()?] = true;
        let mut wins = Vec::new();
        for ((_, challenge), at) in won.sorted_unstable().rev() {
            if is_needed[at] {
                let challenge = &self.challenges[challenge];
                let beaten = |&reply: &Reply| {
                    let next = self.defeat(challenge, reply)?;
                    is_needed[next] = true;
                    Some((reply, self.positions[next].stand))
                };
                let replies = challenge.replies.iter().filter_map(beaten).collect();
                let Challenge { side, step, .. } = *challenge;
                wins.push(Win { stand: self.positions[at].stand, side, step, replies });
            }
        }
        Some(wins)
    }
}
