//! Bisimilarity of two systems that leave no choice: Hopcroft and Karp's algorithm.
//!
//! Where each label leads to one state, the only candidate relation pairs the states that the same
//! labels reach. The pairs are met breadth-first, and one that follows from earlier pairs by
//! transitivity is skipped, so there are fewer pairs than states. No partition is needed. Unlike
//! the original, the walk assumes nothing: it gives up at the first choice that it meets.

use crate::base::limits::{Budget, Limit};
use crate::model::lts::{END, Lts, Pair, SILENT, Side, State, Step};

/// What the walk found.
#[derive(Clone, Debug)]
pub enum Search {
    /// A shortest dialogue that only one side has.
    Found(DistinguishingTrace),
    /// The sides are bisimilar.
    Same,
    /// It met a choice first.
    GaveUp,
}

/// A run that the other side follows up to its last step.
#[derive(Clone, Debug)]
pub struct DistinguishingTrace {
    /// Whose run it is.
    pub side: Side,
    /// Its steps. The last may be the loop that marks termination.
    pub steps: Vec<Step>,
    /// Where the other side can be before the last step, up to bisimilarity.
    pub others: Vec<State>,
}

#[derive(Clone, Copy)]
struct Visit {
    states: [State; 2],
    /// The position of the visit that led here.
    origin: u32,
}

/// A step of one side, at a visit where the other side lacks its label. The least is told.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Unmatched {
    /// Ending takes no move, so it makes the shorter dialogue.
    is_move: bool,
    is_shunned: bool,
    side: Side,
    at: usize,
    step: Step,
}

/// With `prefers_visible`, a run ends in a silent step only if none as short ends in a visible one.
pub fn lockstep(pair: &Pair, prefers_visible: bool, budget: &Budget) -> Result<Search, Limit> {
    let lts = pair.lts();
    budget.reserve(lts.state_count() * size_of::<State>())?;
    let mut sets = Sets(vec![0; lts.state_count()]);
    let mut visits = vec![Visit { states: Side::BOTH.map(|side| pair.initial(side)), origin: 0 }];
    sets.join(pair.initial(Side::Left), pair.initial(Side::Right));
    let mut meter = budget.meter("pairing states");
    let mut layer = 0..1;
    while !layer.is_empty() {
        let mut least: Option<Unmatched> = None;
        for at in layer.clone() {
            let states = visits[at].states;
            let [left, right] = states.map(|state| lts.steps(state));
            meter.spend(1 + left.len() + right.len())?;
            if !(is_plain(states[0], left) && is_plain(states[1], right)) {
                return Ok(Search::GaveUp);
            }
            if left.len() != right.len() || left.iter().zip(right).any(|(a, b)| a.label != b.label)
            {
                least = unmatched(lts, states, at, prefers_visible).chain(least).min();
                continue;
            }
            for (a, b) in left.iter().zip(right) {
                if sets.join(a.target, b.target) {
                    visits.push(Visit { states: [a.target, b.target], origin: at as u32 });
                }
            }
        }
        if let Some(least) = least {
            return Ok(Search::Found(run(lts, &visits, least)));
        }
        layer = layer.end..visits.len();
    }
    Ok(Search::Same)
}

/// Whether no label comes twice, and `END` only marks termination.
#[inline]
fn is_plain(state: State, steps: &[Step]) -> bool {
    steps.is_sorted_by(|a, b| a.label < b.label)
        && steps.iter().take(2).all(|step| step.label != END || step.target == state)
}

fn unmatched(
    lts: &Lts,
    states: [State; 2],
    at: usize,
    prefers_visible: bool,
) -> impl Iterator<Item = Unmatched> {
    Side::BOTH.into_iter().flat_map(move |side| {
        let steps = lts.steps(states[side]).iter();
        steps
            .filter(move |step| lts.steps_labelled(states[side.other()], step.label).is_empty())
            .map(move |&step| {
                let is_shunned = prefers_visible && step.label == SILENT;
                Unmatched { is_move: step.label != END, is_shunned, side, at, step }
            })
    })
}

/// The run that ends in `last`.
fn run(lts: &Lts, visits: &[Visit], last: Unmatched) -> DistinguishingTrace {
    let Unmatched { side, mut at, step, .. } = last;
    let (mut steps, others) = (vec![step], vec![visits[at].states[side.other()]]);
    while at > 0 {
        let Visit { states, origin } = visits[at];
        at = origin as usize;
        let [left, right] = visits[at].states.map(|state| lts.steps(state));
        let taken = left.iter().zip(right).find(|(a, b)| [a.target, b.target] == states);
        steps.extend(taken.map(|(&step, _)| Step { target: states[side], ..step }));
    }
    steps.reverse();
    DistinguishingTrace { side, steps, others }
}

/// Disjoint sets. Each state holds its parent XOR itself, so untouched memory means no parent.
struct Sets(Vec<State>);

impl Sets {
    #[inline]
    fn parent(&self, state: State) -> State {
        self.0[state as usize] ^ state
    }

    #[inline]
    fn root(&mut self, mut state: State) -> State {
        while self.parent(state) != state {
            let grandparent = self.parent(self.parent(state));
            self.0[state as usize] = grandparent ^ state;
            state = grandparent;
        }
        state
    }

    /// Makes one set of two, and says whether they were two.
    #[inline]
    fn join(&mut self, a: State, b: State) -> bool {
        if self.parent(a) == b {
            return false;
        }
        let (a, b) = (self.root(a), self.root(b));
        self.0[a as usize] = b ^ a;
        a != b
    }
}
