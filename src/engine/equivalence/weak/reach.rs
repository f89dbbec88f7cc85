//! Which states reach which of some hundreds of goals by silent steps, in one backward search.
//!
//! Silent steps lead to lower numbers, apart from loops. So the states are taken in rising order,
//! and each has all its goals by its turn.

use crate::base::limits::{Limit, Meter};
use crate::model::lts::{Lts, State};

const WORDS: usize = 8;
/// How many goals one search has room for.
pub(super) const MOST_GOALS: usize = 64 * WORDS;

/// A set of goals, at one bit each.
type Goals = [u64; WORDS];

pub(super) struct Reach {
    goals: Vec<Goals>,
    /// The states that have had their turn.
    states: Vec<State>,
    /// A bit for each state that waits for its turn, and one for each word of those that has any.
    waiting: Vec<u64>,
    waiting_words: Vec<u64>,
}

impl Reach {
    pub fn new(state_count: usize) -> Self {
        Reach {
            goals: vec![Goals::default(); state_count],
            states: Vec::new(),
            waiting: vec![0; state_count.div_ceil(64)],
            waiting_words: vec![0; state_count.div_ceil(64 * 64)],
        }
    }

    /// The states that reach some goal.
    pub fn states(&self) -> &[State] {
        &self.states
    }

    #[inline]
    pub fn goals(&self, state: State) -> &Goals {
        &self.goals[state as usize]
    }

    /// Forgets the last search.
    pub fn clear(&mut self) {
        self.states.drain(..).for_each(|state| self.goals[state as usize] = Goals::default());
    }

    /// Makes `states` the goal with this number.
    pub fn add_goal(&mut self, goal: usize, states: &[State]) {
        let mut only = Goals::default();
        only[goal / 64] = 1 << (goal % 64);
        states.iter().for_each(|&state| self.add(state, only));
    }

    /// Notes that `state` reaches `goals`.
    #[inline]
    pub fn add(&mut self, state: State, goals: Goals) {
        let state = state as usize;
        self.goals[state].iter_mut().zip(goals).for_each(|(own, more)| *own |= more);
        self.waiting[state / 64] |= 1 << (state % 64);
        self.waiting_words[state / (64 * 64)] |= 1 << (state / 64 % 64);
    }

    /// Hands the goals on, back along the silent steps.
    pub fn close(&mut self, reversed: &Lts, meter: &mut Meter<'_>) -> Result<(), Limit> {
        for group in 0..self.waiting_words.len() {
            while self.waiting_words[group] != 0 {
                let word = 64 * group + self.waiting_words[group].trailing_zeros() as usize;
                while self.waiting[word] != 0 {
                    let state = 64 * word as State + self.waiting[word].trailing_zeros();
                    let (goals, steps) = (*self.goals(state), reversed.silent_steps(state));
                    steps.iter().for_each(|back| self.add(back.target, goals));
                    self.waiting[word] &= !(1 << (state % 64));
                    self.states.push(state);
                    meter.spend(1 + steps.len())?;
                }
                self.waiting_words[group] &= !(1 << (word % 64));
            }
        }
        Ok(())
    }
}
