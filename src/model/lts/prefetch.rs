//! Brings scattered words into the cache together, ahead of the work that needs them.
//!
//! Work that branches on each word waits for memory once a word. A loop that only reads lets the
//! processor fetch dozens at once, and needs no unsafe instruction.

use super::{Lts, State};

/// Few enough states that all they need stays in a core's cache.
pub(crate) const STATES_TO_PREFETCH: usize = 256;

/// Reads `words`, to no other effect.
#[inline]
pub(crate) fn prefetch(words: impl Iterator<Item = u32>) {
    std::hint::black_box(words.fold(0, |all, word| all ^ word));
}

impl Lts {
    /// Whether it stays in the cache, so that prefetching would only cost.
    pub(crate) fn fits_the_cache(&self) -> bool {
        self.step_count() + self.state_count() < 1 << 19
    }

    /// Prefetches the steps of `states`, and what `table` holds for their targets.
    pub(crate) fn prefetch(&self, states: &[State], table: &[u32]) {
        if self.fits_the_cache() {
            return;
        }
        let rows = || states.iter().map(|&state| self.steps(state));
        prefetch(states.iter().map(|&state| self.first_step[state as usize]));
        prefetch(rows().filter_map(|row| Some(row.first()?.target ^ row.last()?.target)));
        prefetch(rows().flatten().map(|step| table[step.target as usize]));
    }
}
