//! The families of transition systems that the tools are timed on.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::ValueEnum;
use fastrand::Rng;

const SEED: u64 = 1;

/// A family of systems.
#[derive(Clone, Copy, ValueEnum)]
pub enum Shape {
    /// Independent agents in pairs, each going round four moves, one of them silent.
    Agents,
    /// One long run, with every other step silent.
    Chain,
    /// A cycle that spells a Fibonacci word: the worst case for smaller-half refinement.
    Fibonacci,
    /// Two bounded counters, which take as many rounds as a side is long.
    Grid,
    /// Five random steps a state, a tenth of them silent.
    Random,
    /// Three random steps a state, most of them silent.
    RandomSilent,
    /// Independent topics, each asserted and retracted.
    Stores,
    /// A band of mostly silent steps. The other side has shortcuts past some of them.
    Shortcuts,
    /// Independent workers that decide silently. On the other side, one can also finish at once.
    Workers,
    /// The same workers, of which one decides late on one side and early on the other.
    Decided,
}

/// One of a shape's three files.
#[derive(Clone, Copy, PartialEq)]
pub enum Variant {
    Original,
    /// The same system or its other side, with its states shuffled.
    Copy,
    /// The copy, with a new label on one random transition.
    Changed,
}

/// A state's steps, each as the number of a label and a target.
type Steps = Vec<(usize, usize)>;

struct System {
    states: usize,
    labels: Vec<String>,
    steps: Box<dyn Fn(usize) -> Steps>,
}

impl Shape {
    /// Whether the two sides are alike but not isomorphic, so that the weaker notions have work to do.
    pub fn has_other_side(self) -> bool {
        matches!(self, Shape::Shortcuts | Shape::Workers | Shape::Decided)
    }

    pub fn path(self, folder: &Path, variant: Variant) -> PathBuf {
        let suffix = match variant {
            Variant::Original => "",
            Variant::Copy => "-copy",
            Variant::Changed => "-changed",
        };
        folder.join(format!("{}{suffix}.aut", crate::name(&self)))
    }

    /// Writes those of the three files that are missing, with about 2^`bits` states each.
    pub fn generate(self, folder: &Path, bits: usize) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        for variant in [Variant::Original, Variant::Copy, Variant::Changed] {
            let path = self.path(folder, variant);
            if !path.exists() {
                let draft = path.with_extension("draft");
                self.system(bits, variant != Variant::Original).write(&draft, variant)?;
                fs::rename(draft, path)?;
            }
        }
        Ok(())
    }

    fn system(self, bits: usize, is_other: bool) -> System {
        let states = 1 << bits;
        match self {
            Shape::Agents => interleaved(bits / 2, 4, |agent, at| match at {
                1 => "tau".to_owned(),
                _ => format!("{}({})", ["ask", "", "offer", "accept"][at], agent / 2),
            }),
            Shape::Chain => System::new(2 * states, ["a", "tau"], move |state| {
                Vec::from_iter((state + 1 < 2 * states).then_some((state % 2, state + 1)))
            }),
            Shape::Fibonacci => fibonacci(2 * states),
            Shape::Grid => grid(1 << (bits / 2)),
            Shape::Random => scattered(states, 5, 8, 0.1),
            Shape::RandomSilent => scattered(states, 3, 4, 0.6),
            Shape::Shortcuts => shortcuts(states, is_other),
            Shape::Workers => workers(bits / 2, 0, if is_other { HASTY } else { WORKER }),
            Shape::Decided => workers(bits / 2, bits / 2 - 1, if is_other { EARLY } else { LATE }),
            Shape::Stores => {
                interleaved(bits, 2, |topic, at| format!("{}({topic})", ["assert", "retract"][at]))
            }
        }
    }
}

/// Random steps over a binary tree that keeps every state reachable.
fn scattered(states: usize, degree: usize, visible: usize, silent: f64) -> System {
    let mut random = Rng::with_seed(SEED);
    let mut step = |state: usize, k: usize| {
        let label = if random.f64() < silent { visible } else { random.usize(..visible) };
        let child = Some(2 * state + 1 + k).filter(|&child| k < 2 && child < states);
        (label, child.unwrap_or_else(|| random.usize(..states)))
    };
    let all: Steps = (0..states * degree).map(|at| step(at / degree, at % degree)).collect();
    let labels = (0..visible).map(|label| format!("a{label}")).chain(["tau".to_owned()]);
    System::new(states, labels, move |state| all[state * degree..][..degree].to_vec())
}

/// Independent cycles of one length.
fn interleaved(cycles: usize, length: usize, label: fn(usize, usize) -> String) -> System {
    let labels = (0..cycles * length).map(|at| label(at / length, at % length));
    System::new(length.pow(cycles as u32), labels, move |state| {
        let step = |cycle: usize| {
            let stride = length.pow(cycle as u32);
            let at = state / stride % length;
            (cycle * length + at, state - at * stride + (at + 1) % length * stride)
        };
        (0..cycles).map(step).collect()
    })
}

fn shortcuts(states: usize, has_shortcuts: bool) -> System {
    const SILENT: usize = 0;
    let mut random = Rng::with_seed(SEED);
    let mut step = |state: usize| match random.usize(..6).saturating_sub(2) {
        SILENT => (SILENT, (state + random.usize(1..=30)).min(states - 1)),
        label => (label, (state + 20 * states - 20 + random.usize(..=50)) % states),
    };
    let plain: Vec<Steps> =
        (0..states).map(|state| (0..3).map(|_| step(state)).collect()).collect();
    let mut all = plain.clone();
    for _ in 0..if has_shortcuts { states / 10 } else { 0 } {
        let source = random.usize(..states);
        let (label, target) = plain[source][random.usize(..3)];
        let onward = plain[target].iter().filter(|it| label != SILENT && it.0 == SILENT);
        all[source].extend(onward.map(|it| (label, it.1)));
    }
    System::new(states, ["tau", "a", "b", "c"], move |state| all[state].clone())
}

/// For each of four states, its steps: an action of `ACTIONS`, and a target.
type Worker = [&'static [(usize, usize)]; 4];

const ACTIONS: [&str; 4] = ["tau", "ask", "done", "fail"];
const WORKER: Worker = [&[(1, 1)], &[(0, 2), (0, 3)], &[(2, 0)], &[(3, 0)]];
const HASTY: Worker = [&[(1, 1)], &[(0, 2), (0, 3), (2, 0)], &[(2, 0)], &[(3, 0)]];
const LATE: Worker = [&[(1, 1)], &[(2, 0), (3, 0)], &[], &[]];
const EARLY: Worker = [&[(1, 2), (1, 3)], &[], &[(2, 0)], &[(3, 0)]];

/// Independent workers, with `odd` at one position. Neighbours share their labels.
fn workers(count: usize, position: usize, odd: Worker) -> System {
    let label = |at: usize| match at % 4 {
        0 => ACTIONS[0].to_owned(),
        action => format!("{}({})", ACTIONS[action], at / 8),
    };
    System::new(1 << (2 * count), (0..4 * count).map(label), move |state| {
        let steps = |worker: usize| {
            let (at, kind) =
                (state >> (2 * worker) & 3, if worker == position { odd } else { WORKER });
            kind[at]
                .iter()
                .map(move |&(action, to)| (4 * worker + action, state ^ (at ^ to) << (2 * worker)))
        };
        (0..count).flat_map(steps).collect()
    })
}

fn grid(side: usize) -> System {
    System::new(side * side, ["right", "left", "up", "down"], move |state| {
        let targets = [
            (state % side < side - 1).then(|| state + 1),
            (state % side > 0).then(|| state - 1),
            (state / side < side - 1).then(|| state + side),
            state.checked_sub(side),
        ];
        (0..).zip(targets).filter_map(|(label, target)| Some((label, target?))).collect()
    })
}

fn fibonacci(at_least: usize) -> System {
    let (mut shorter, mut word) = (1, vec![0, 1]);
    while word.len() < at_least {
        let prefix = std::mem::replace(&mut shorter, word.len());
        word.extend_from_within(..prefix);
    }
    System::new(word.len(), ["a", "b"], move |state| vec![(word[state], (state + 1) % word.len())])
}

impl System {
    fn new(
        states: usize,
        labels: impl IntoIterator<Item = impl Into<String>>,
        steps: impl Fn(usize) -> Steps + 'static,
    ) -> Self {
        System {
            states,
            labels: labels.into_iter().map(Into::into).collect(),
            steps: Box::new(steps),
        }
    }

    fn write(&self, path: &Path, variant: Variant) -> io::Result<()> {
        let mut random = Rng::with_seed(SEED);
        let mut order: Vec<usize> = (0..self.states).collect();
        if variant != Variant::Original {
            random.shuffle(&mut order);
        }
        let mut number = vec![0; self.states];
        (0..).zip(&order).for_each(|(new, &state)| number[state] = new);
        let count: usize = (0..self.states).map(|state| (self.steps)(state).len()).sum();
        let changed = (variant == Variant::Changed).then(|| random.usize(..count));

        let mut out = BufWriter::with_capacity(1 << 20, File::create(path)?);
        writeln!(out, "des ({},{count},{})", number[0], self.states)?;
        let steps = order.iter().enumerate().flat_map(|(source, &state)| {
            (self.steps)(state).into_iter().map(move |step| (source, step))
        });
        for (at, (source, (label, target))) in steps.enumerate() {
            let label = if changed == Some(at) { "changed" } else { &self.labels[label] };
            writeln!(out, "({source},\"{label}\",{})", number[target])?;
        }
        out.flush()
    }
}
