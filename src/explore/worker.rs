//! One thread's share of a round: the steps of some configurations.

use std::ops::Range;

use super::Space;
use super::interner::Interner;
use super::labeller::Labeller;
use super::lanes::{LANES, Lanes};
use crate::compile::GroundMove;
use crate::limits::{Budget, Limit};
use crate::lts::{END, State, Step};

/// Its buffers are used again in every round, so that a step allocates nothing.
pub(super) struct Worker<'a> {
    space: &'a Space<'a>,
    lanes: Lanes<'a>,
    labeller: Labeller<'a>,
    /// The moves that are legal in some lane, with those lanes.
    legal: Vec<(usize, u64)>,
    /// The steps found. Their targets are filled in batch by batch.
    pub steps: Vec<Step>,
    /// Where each configuration's steps end.
    pub row_ends: Vec<usize>,
    /// Where the steps of the present batch lead.
    targets: Vec<u64>,
    /// The positions of the steps whose targets have no number yet.
    pub unnumbered: Vec<usize>,
    /// Those targets, end to end.
    pub unnumbered_targets: Vec<u64>,
    /// The first configuration that is sought, or has a model error.
    pub halt: Option<State>,
}

impl<'a> Worker<'a> {
    pub fn new(
        space: &'a Space<'a>,
        labeller: Labeller<'a>,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (legal, steps, row_ends, targets, unnumbered, unnumbered_targets, halt) =
            Default::default();
        let lanes = space.lanes(budget)?;
        Ok(Worker {
            space,
            lanes,
            labeller,
            legal,
            steps,
            row_ends,
            targets,
            unnumbered,
            unnumbered_targets,
            halt,
        })
    }

    /// Finds the steps of the configurations `sources`, up to the first halt.
    pub fn expand(
        &mut self,
        sources: Range<usize>,
        known: &Interner,
        budget: &Budget,
    ) -> Result<(), Limit> {
        let (compiled, width) = (&self.space.compiled, self.space.packing.width());
        let mut meter = budget.silent_meter();
        self.steps.clear();
        self.row_ends.clear();
        self.unnumbered.clear();
        self.unnumbered_targets.clear();
        for first in sources.clone().step_by(LANES) {
            let batch = known.rows.range(first..sources.end.min(first + LANES));
            self.lanes.evaluate(batch);
            meter.spend(compiled.circuit.gates().len())?;
            let halts = [compiled.sought, compiled.ending_fault, compiled.move_fault];
            let halting = halts.into_iter().fold(0, |any, bit| any | self.lanes.lanes(bit));
            if halting != 0 {
                self.halt = Some(first as State + halting.trailing_zeros());
                return Ok(());
            }
            let guards =
                compiled.moves.iter().map(|ground| self.lanes.lanes(ground.guard)).enumerate();
            self.legal.clear();
            self.legal.extend(guards.filter(|&(_, lanes)| lanes != 0));
            for (lane, source) in batch.chunks_exact(width).enumerate() {
                self.expand_lane(lane, source);
                if self.targets.len() >= 1 << 10 {
                    meter.spend(self.targets.len())?;
                    self.look_up_targets(known, width);
                }
            }
        }
        self.look_up_targets(known, width);
        Ok(())
    }

    #[inline]
    fn expand_lane(&mut self, lane: usize, source: &[u64]) {
        let compiled = &self.space.compiled;
        for &(position, _) in self.legal.iter().filter(|(_, lanes)| lanes >> lane & 1 == 1) {
            self.space.push_target(
                &compiled.moves[position],
                &self.lanes,
                lane,
                source,
                &mut self.targets,
            );
            self.steps
                .push(Step { label: self.labeller.label(position, &self.lanes, lane), target: 0 });
        }
        if self.lanes.bit(compiled.terminating, lane) {
            self.targets.extend_from_slice(source);
            self.steps.push(Step { label: END, target: 0 });
        }
        self.row_ends.push(self.steps.len());
    }

    /// Many look-ups in one tight loop let the processor wait for their cache misses together.
    fn look_up_targets(&mut self, known: &Interner, width: usize) {
        let first = self.steps.len() - self.targets.len() / width;
        for (position, target) in (first..).zip(self.targets.chunks_exact(width)) {
            match known.find(target) {
                Some(number) => self.steps[position].target = number,
                None => {
                    self.unnumbered.push(position);
                    self.unnumbered_targets.extend_from_slice(target);
                }
            }
        }
        self.targets.clear();
    }
}

impl Space<'_> {
    /// Appends the configuration that a move leads to from `source`, which is in `lane`.
    #[inline]
    pub(super) fn push_target(
        &self,
        ground: &GroundMove,
        lanes: &Lanes<'_>,
        lane: usize,
        source: &[u64],
        out: &mut Vec<u64>,
    ) {
        let start = out.len();
        match *source {
            [word] => out.push(word),
            _ => out.extend_from_slice(source),
        }
        for &(slot, term) in &ground.updates {
            self.packing.fields[slot].write(&mut out[start..], lanes.value(term, lane));
        }
    }
}
