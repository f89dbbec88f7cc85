//! A partition of states that remembers how it was refined.
//!
//! Invariant: a block was split off its parent in a later round than the parent was, and is at
//! most half the size that the parent then had. So a chain of parents is at most log n long.

use rayon::prelude::*;

use crate::model::lts::State;

/// Enough states that sharing out the work on them costs little.
pub(crate) const STATES_FOR_A_TASK: usize = 1 << 14;

/// A partition of a system's states.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub(crate) of_state: Vec<u32>,
    pub(super) sizes: Vec<u32>,
    pub(crate) history: History,
    /// How many rounds have been begun.
    round: u32,
}

/// Where each block came from.
#[derive(Clone, Debug)]
pub struct History(pub(super) Vec<Origin>);

#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    pub parent: u32,
    pub round: u32,
}

impl History {
    /// The round that parted the states of two blocks, unless they are one.
    #[inline]
    pub fn parted_in(&self, mut a: u32, mut b: u32) -> Option<u32> {
        let mut round = None;
        while a != b {
            let younger = if a > b { &mut a } else { &mut b };
            let origin = self.0[*younger as usize];
            (*younger, round) = (origin.parent, Some(origin.round));
        }
        round
    }
}

/// Some states of one block, which stay together.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub block: u32,
    pub size: u32,
}

/// A set of states at one bit each, so that it stays in the cache where their blocks do not.
pub(crate) struct Moved(Vec<u64>);

impl Moved {
    #[inline]
    pub fn contains(&self, state: State) -> bool {
        self.0[state as usize / 64] >> (state % 64) & 1 == 1
    }
}

impl Blocks {
    pub(crate) fn one(state_count: usize) -> Self {
        let history = History(vec![Origin { parent: 0, round: 0 }]);
        Blocks {
            of_state: vec![0; state_count],
            sizes: vec![state_count as u32],
            history,
            round: 0,
        }
    }

    pub(crate) fn begin_round(&mut self) {
        self.round += 1;
    }

    /// Makes a block for `size` states of `parent`. The caller moves them.
    pub(super) fn split_off(&mut self, parent: u32, size: u32) -> u32 {
        self.sizes[parent as usize] -= size;
        self.sizes.push(size);
        self.history.0.push(Origin { parent, round: self.round });
        self.history.0.len() as u32 - 1
    }

    /// Begins a round that splits `parts` off their blocks. The states of a block that are in none
    /// of them make one more part, which is moved here. The largest part keeps the block's number,
    /// and the others get new ones, to which the caller moves them. Gives how many states move.
    pub(crate) fn split_into(&mut self, parts: &mut [Part]) -> usize {
        // For each block, the states in its parts, and the size and number of the largest.
        let mut tallies = vec![[0u32; 3]; self.count()];
        for (number, part) in (0..).zip(parts.iter()) {
            let [total, size, largest] = &mut tallies[part.block as usize];
            *total += part.size;
            (*size, *largest) = (*size, *largest).max((part.size, number));
        }
        self.begin_round();
        let (mut moved, mut renamed) = (0, Vec::new());
        for (number, part) in (0..).zip(parts) {
            let [total, _, largest] = &mut tallies[part.block as usize];
            let rest = self.sizes[part.block as usize] - *total;
            if number != *largest || part.size <= rest {
                *total -= part.size;
                moved += part.size as usize;
                part.block = self.split_off(part.block, part.size);
            } else if rest > 0 {
                renamed.extend(renamed.len() as u32..tallies.len() as u32);
                moved += rest as usize;
                renamed[part.block as usize] = self.split_off(part.block, rest);
            }
        }
        if !renamed.is_empty() {
            let states = self.of_state.par_iter_mut().with_min_len(STATES_FOR_A_TASK);
            states.for_each(|block| *block = renamed[*block as usize]);
        }
        moved
    }

    /// The states that the latest round has moved. Before the first round, that is all of them.
    pub(crate) fn just_moved(&self) -> Moved {
        let first = self.first_of_round() as u32;
        let word = |blocks: &[u32]| {
            blocks.iter().rfold(0, |word, &block| word << 1 | u64::from(block >= first))
        };
        Moved(self.of_state.par_chunks(64).with_min_len(STATES_FOR_A_TASK / 64).map(word).collect())
    }

    /// Whether there are two states to watch, and they are in different blocks.
    pub(crate) fn has_parted(&self, watched: Option<[State; 2]>) -> bool {
        watched.is_some_and(|[a, b]| self.of(a) != self.of(b))
    }

    /// The first block that the present round has made.
    pub(crate) fn first_of_round(&self) -> usize {
        self.history.0.partition_point(|origin| origin.round < self.round)
    }

    /// Whether `state` has a block to itself.
    #[inline]
    pub(crate) fn is_alone(&self, state: State) -> bool {
        self.sizes[self.of(state) as usize] == 1
    }

    /// The number of the block that holds `state`.
    #[inline]
    pub fn of(&self, state: State) -> u32 {
        self.of_state[state as usize]
    }

    /// Each state's block.
    pub fn numbers(&self) -> &[u32] {
        &self.of_state
    }

    /// How many blocks there are.
    pub fn count(&self) -> usize {
        self.history.0.len()
    }

    /// The block that held `state` at the end of `round`.
    pub fn after_round(&self, state: State, round: u32) -> u32 {
        let mut block = self.of(state);
        while self.history.0[block as usize].round > round {
            block = self.history.0[block as usize].parent;
        }
        block
    }

    /// The round that parted two states, which is the fewest steps that tell them apart.
    pub fn parted_in(&self, a: State, b: State) -> Option<u32> {
        self.history.parted_in(self.of(a), self.of(b))
    }
}
