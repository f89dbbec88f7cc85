//! Numbers states by their inductive signatures.
//!
//! Invariant: a signature is its state's block and then its sorted members. One that names
//! another has the higher number, so a state can share only the highest one that it names.

use hashbrown::HashTable;
use rayon::prelude::*;

use crate::base::limits::{Limit, Meter};
use crate::base::mix::mix;
use crate::engine::equivalence::bisimulation::{Blocks, member};
use crate::model::lts::{Label, Lts, SILENT, STATES_TO_PREFETCH, State, prefetch};

/// The number of a state that is not being signed.
const UNSIGNED: u32 = u32::MAX;
/// In a member, stands before the number of an inert successor's signature. It sorts last.
const INERT: Label = Label::MAX;
/// In a member, stands for a silent loop.
const DIVERGES: Label = Label::MAX - 1;

/// Signs states of a system whose only silent cycles are loops.
pub(super) struct Signer<'a> {
    pub lts: &'a Lts,
    heights: Vec<u32>,
    keeps_divergence: bool,
    numbers: Vec<u32>,
    /// Signature `n` is `words[bounds[n]..bounds[n + 1]]`.
    words: Vec<u64>,
    bounds: Vec<usize>,
    /// Each signature's hash and number.
    table: HashTable<(u32, u32)>,
    scratch: Vec<u64>,
}

enum Signed {
    /// The signature has this number already.
    Shares(u32),
    Own {
        hash: u32,
        words: std::ops::Range<usize>,
    },
}

impl<'a> Signer<'a> {
    pub fn new(lts: &'a Lts, heights: Vec<u32>, keeps_divergence: bool) -> Self {
        let (words, table, scratch) = Default::default();
        let numbers = vec![UNSIGNED; lts.state_count()];
        Signer { lts, heights, keeps_divergence, numbers, words, bounds: vec![0], table, scratch }
    }

    /// A silent step to another state leads to a lower height.
    pub fn height(&self, state: State) -> u32 {
        self.heights[state as usize]
    }

    pub fn number(&self, state: State) -> u32 {
        self.numbers[state as usize]
    }

    #[inline]
    pub fn is_signed(&self, state: State) -> bool {
        self.number(state) != UNSIGNED
    }

    /// The block of each signature, by number.
    pub fn blocks(&self) -> impl Iterator<Item = u32> {
        self.bounds[..self.bounds.len() - 1].iter().map(|&start| self.words[start] as u32)
    }

    /// Numbers `states`, which rise in height. Any others of their blocks count as one more block.
    pub fn sign(
        &mut self,
        mut states: &[State],
        blocks: &Blocks,
        meter: &mut Meter<'_>,
    ) -> Result<(), Limit> {
        const STATES_FOR_A_TASK: usize = 1 << 9;
        const STATES_AT_A_TIME: usize = 1 << 15;
        while let Some(&first) = states.first() {
            let level = states.iter().take(STATES_AT_A_TIME);
            let count =
                level.take_while(|&&state| self.height(state) == self.height(first)).count();
            let batch;
            (batch, states) = states.split_at(count);
            meter.spend(batch.iter().map(|&state| 1 + self.lts.steps(state).len()).sum())?;
            if count <= STATES_FOR_A_TASK {
                if count > 1 {
                    self.prefetch(batch, blocks);
                }
                let mut words = std::mem::take(&mut self.scratch);
                for &state in batch {
                    let signed = self.signature(state, blocks, &mut words);
                    self.record(state, signed, &words);
                    words.clear();
                }
                self.scratch = words;
                continue;
            }
            let task = |states: &[State]| {
                let (mut signed, mut words) = (Vec::with_capacity(states.len()), Vec::new());
                for states in states.chunks(STATES_TO_PREFETCH) {
                    self.prefetch(states, blocks);
                    signed.extend(states.iter().map(|&s| self.signature(s, blocks, &mut words)));
                }
                self.recognise(&mut signed, &words);
                (signed, words)
            };
            let done: Vec<_> = batch.par_chunks(STATES_FOR_A_TASK).map(task).collect();
            for (states, (signed, words)) in batch.chunks(STATES_FOR_A_TASK).zip(done) {
                states.iter().zip(signed).for_each(|(&state, one)| self.record(state, one, &words));
            }
        }
        Ok(())
    }

    /// Drops the signatures of `states`, which are all that were signed.
    pub fn forget(&mut self, states: &[State]) {
        states.iter().for_each(|&state| self.numbers[state as usize] = UNSIGNED);
        self.words.clear();
        self.bounds.truncate(1);
        // Clearing costs as much as the table once held.
        if self.table.capacity() > 64 + 8 * states.len() {
            (self.table, self.words) = Default::default();
        }
        self.table.clear();
    }

    fn words_of(&self, number: u32) -> &[u64] {
        &self.words[self.bounds[number as usize]..self.bounds[number as usize + 1]]
    }

    fn prefetch(&self, states: &[State], blocks: &Blocks) {
        if self.lts.fits_the_cache() {
            return;
        }
        self.lts.prefetch(states, blocks.numbers());
        prefetch(states.iter().map(|&state| blocks.of(state)));
        let silent = states.iter().flat_map(|&state| self.lts.silent_steps(state));
        prefetch(silent.map(|step| self.number(step.target)));
    }

    /// Finds the signatures that have numbers already, which leaves less for one thread to record.
    fn recognise(&self, signed: &mut [Signed], source: &[u64]) {
        let candidate = |(at, signed): (usize, &Signed)| match *signed {
            Signed::Own { hash, .. } => {
                self.table.find(mix(hash.into()), |old| old.0 == hash).map(|old| (at, old.1))
            }
            Signed::Shares(_) => None,
        };
        let candidates: Vec<_> = signed.iter().enumerate().filter_map(candidate).collect();
        let starts = || candidates.iter().map(|&(_, number)| self.bounds[number as usize]);
        prefetch(starts().map(|start| start as u32));
        prefetch(starts().map(|start| self.words[start] as u32));
        for &(at, number) in &candidates {
            if let Signed::Own { words, .. } = &signed[at]
                && source[words.clone()] == *self.words_of(number)
            {
                signed[at] = Signed::Shares(number);
            }
        }
    }

    /// Appends the signature to `out`, unless the state shares one.
    #[inline]
    fn signature(&self, state: State, blocks: &Blocks, out: &mut Vec<u64>) -> Signed {
        let (start, block) = (out.len(), blocks.of(state));
        let (steps, silent) = (self.lts.steps(state), self.lts.silent_steps(state));
        out.push(block.into());
        out.extend(
            steps[silent.len()..].iter().map(|step| member(step.label, blocks.of(step.target))),
        );
        for step in silent {
            let target_block = blocks.of(step.target);
            if step.target == state {
                out.extend(self.keeps_divergence.then_some(member(DIVERGES, 0)));
            } else if target_block == block && self.is_signed(step.target) {
                out.push(member(INERT, self.number(step.target)));
            } else {
                out.push(member(SILENT, target_block));
            }
        }
        out[start + 1..].sort_unstable();
        let mut end = out.len().min(start + 2);
        for at in start + 2..out.len() {
            out[end] = out[at];
            end += usize::from(out[end] != out[end - 1]);
        }
        out.truncate(end);
        if let Some((&last, others)) = out[start + 1..].split_last()
            && last >= member(INERT, 0)
        {
            let number = last as u32;
            let below = &self.words_of(number)[1..];
            if others.iter().all(|member| below.binary_search(member).is_ok()) {
                out.truncate(start);
                return Signed::Shares(number);
            }
        }
        let hash = out[start..].iter().fold(0u64, |sum, &word| sum.rotate_left(5) ^ mix(!word));
        Signed::Own { hash: mix(hash) as u32, words: start..end }
    }

    #[inline]
    fn record(&mut self, state: State, signed: Signed, source: &[u64]) {
        self.numbers[state as usize] = match signed {
            Signed::Shares(number) => number,
            Signed::Own { hash, words } => {
                let (own, fresh) = (&source[words], self.table.len() as u32);
                let is_own = |&(other_hash, number): &(u32, u32)| {
                    let number = number as usize;
                    other_hash == hash
                        && self.words[self.bounds[number]..self.bounds[number + 1]] == *own
                };
                let entry = self.table.entry(mix(hash.into()), is_own, |old| mix(old.0.into()));
                let number = entry.or_insert((hash, fresh)).get().1;
                if number == fresh {
                    self.words.extend_from_slice(own);
                    self.bounds.push(self.words.len());
                }
                number
            }
        };
    }
}
