//! Partitions of time into cells, within which dialogue lengths count as similar.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use num_rational::Ratio;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::model::notion::Notion;

/// A point in time. Its parts are small enough that no sum or product here overflows.
pub type Cut = Ratio<i128>;

/// The argument of `--partition`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum TimePartition {
    /// One partition.
    Fixed(Cells),
    /// Whichever single cut at 2 or later makes the two sides agree, if one does.
    Any,
}

/// One partition of time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Cells {
    /// [0,2), [2,4), [4,8) and so on.
    Doubling,
    /// Cells between cuts, which rise from 0.
    Cuts {
        /// The cuts.
        cuts: Vec<Cut>,
        /// The width of each cell after the last cut. Without one, that cell has no end.
        then_every: Option<Cut>,
    },
}

/// The dialogue lengths in one cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Cell {
    /// The least.
    pub first: u64,
    /// The greatest, if there is one.
    pub last: Option<u64>,
}

impl Cell {
    /// Whether `length` lies in it.
    pub fn contains(self, length: u64) -> bool {
        self.first <= length && self.last.is_none_or(|last| length <= last)
    }
}

impl Default for TimePartition {
    fn default() -> Self {
        TimePartition::Fixed(Cells::Doubling)
    }
}

impl TimePartition {
    /// The cells in each of which `notion` asks for the same outcomes, if they are fixed.
    pub(crate) fn cells_for(&self, notion: Notion) -> Option<Cells> {
        match notion {
            Notion::EqualLength => Some(Cells::singletons()),
            Notion::SimilarLength => match self {
                TimePartition::Fixed(cells) => Some(cells.clone()),
                TimePartition::Any => None,
            },
            Notion::FinalState => Some(Cells::whole()),
            Notion::Syntactic
            | Notion::Bisimulation
            | Notion::DivergencePreservingBranchingBisimulation
            | Notion::BranchingBisimulation
            | Notion::WeakBisimulation
            | Notion::Simulation
            | Notion::Trace
            | Notion::FailuresDivergence
            | Notion::WeakFailures
            | Notion::CompletedTrace
            | Notion::WeakTrace
            | Notion::DivergencePreservingWeakBisimulation
            | Notion::CoupledSimulation
            | Notion::ReadySimulation
            | Notion::Failures
            | Notion::ImpossibleFutures
            | Notion::Language => None,
        }
    }
}

impl Cells {
    /// A cell for each length, which makes similar-length the same as equal-length.
    pub(crate) fn singletons() -> Cells {
        Cells::Cuts { cuts: vec![0.into(), 1.into()], then_every: Some(1.into()) }
    }

    /// One cell for all lengths, which makes similar-length the same as final-state.
    pub fn whole() -> Cells {
        Cells::Cuts { cuts: vec![0.into()], then_every: None }
    }

    /// Two cells: lengths below `cut`, and the rest.
    pub(crate) fn cut_at(cut: u64) -> Cells {
        Cells::Cuts { cuts: vec![0.into(), i128::from(cut).into()], then_every: None }
    }

    /// The cell that holds `length`, which is at least 1.
    pub fn cell_of(&self, length: u64) -> Cell {
        let Cells::Cuts { cuts, then_every } = self else {
            let first = 1 << length.max(1).ilog2();
            return Cell { first, last: Some(first + (first - 1)) };
        };
        let time = Cut::from(i128::from(length));
        let next = cuts.partition_point(|&cut| cut <= time);
        let (start, end) = match (cuts[next - 1], cuts.get(next), then_every) {
            (start, None, Some(width)) => {
                let start = start + ((time - start) / width).floor() * width;
                (start, Some(start + width))
            }
            (start, end, _) => (start, end.copied()),
        };
        let rounded_up = |cut: Cut| cut.ceil().to_integer() as u64;
        Cell { first: rounded_up(start).max(1), last: end.map(|end| rounded_up(end) - 1) }
    }

    /// The cells that hold a length, in order.
    pub fn iter(&self) -> impl Iterator<Item = Cell> + '_ {
        std::iter::successors(Some(self.cell_of(1)), |cell| {
            Some(self.cell_of(cell.last?.checked_add(1)?))
        })
    }

    /// Suppose that from `settled` on, each side's outcomes by length repeat with its period.
    /// Then, if the sides agree on each cell that starts by the length given, they agree on all.
    pub(crate) fn horizon(&self, settled: u64, periods: [u64; 2]) -> u64 {
        let longest = periods[0].max(periods[1]);
        let Cells::Cuts { cuts, then_every } = self else {
            return settled.max(longest).next_power_of_two();
        };
        let regular_from = cuts[cuts.len() - 1].ceil().to_integer();
        let Some(width) = then_every else { return regular_from.max(1) as u64 };
        let first_regular_cell = regular_from.max(settled.into()) + width.ceil().to_integer();
        let rest = if width.to_integer() >= longest.into() {
            0
        } else {
            // Each side's cells repeat in time. By Fine and Wilf's theorem, two periodic sequences
            // that agree for the sum of their periods are the same.
            let cells_repeat = if *width <= 1.into() { 1 } else { *width.numer() };
            periods.iter().map(|&period| num_integer::lcm(cells_repeat, period.into())).sum()
        };
        u64::try_from(first_regular_cell + rest).unwrap_or(u64::MAX)
    }
}

impl JsonSchema for TimePartition {
    fn schema_name() -> Cow<'static, str> {
        "TimePartition".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "pattern": "^(doubling|any|0(,[0-9/]+)*(,\\.\\.\\.)?)$" })
    }
}

impl FromStr for TimePartition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split(',').map(str::trim).collect_vec();
        match words[..] {
            ["doubling"] => return Ok(TimePartition::default()),
            ["any"] => return Ok(TimePartition::Any),
            _ => {}
        }
        let repeats = words.pop_if(|word| matches!(*word, "..." | "…")).is_some();
        let mut cuts: Vec<Cut> = words.into_iter().map(cut).try_collect()?;
        if cuts.first() != Some(&0.into()) {
            cuts.insert(0, 0.into());
        }
        if !cuts.is_sorted_by(|a, b| a < b) {
            return Err("each cut must be greater than the one before".to_owned());
        }
        let then_every = match cuts[..] {
            [.., before, last] if repeats => Some(last - before),
            _ if repeats => {
                return Err(
                    "`...` repeats the last width, so a cut above 0 must come before it".to_owned()
                );
            }
            _ => None,
        };
        Ok(TimePartition::Fixed(Cells::Cuts { cuts, then_every }))
    }
}

/// `5`, `2.5` or `5/2`.
fn cut(word: &str) -> Result<Cut, String> {
    const LARGEST: i128 = 1_000_000_000_000;
    const FINEST: i128 = 1_000_000;
    let number = |digits: &str| digits.parse::<u64>().ok().map(i128::from);
    let parts = match (word.split_once('.'), word.split_once('/')) {
        (Some((whole, decimals)), _) => {
            number(&[whole, decimals].concat()).zip(10i128.checked_pow(decimals.len() as u32))
        }
        (_, Some((above, below))) => number(above).zip(number(below)),
        _ => number(word).zip(Some(1)),
    };
    match parts.filter(|&(_, below)| below > 0).map(Cut::from) {
        None => Err(format!(
            "`{word}` is not a cut; write `doubling`, `any`, or cuts such as `0,5,10` or `0,2.5,...`"
        )),
        Some(cut) if cut > LARGEST.into() || *cut.denom() > FINEST => Err(format!(
            "`{word}` is past the limits for a cut: up to {LARGEST}, with a denominator up to {FINEST}"
        )),
        Some(cut) => Ok(cut),
    }
}

impl TryFrom<String> for TimePartition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<TimePartition> for String {
    fn from(partition: TimePartition) -> String {
        match partition {
            TimePartition::Any => "any".to_owned(),
            TimePartition::Fixed(Cells::Doubling) => "doubling".to_owned(),
            TimePartition::Fixed(Cells::Cuts { cuts, then_every }) => cuts
                .iter()
                .map(Cut::to_string)
                .chain(then_every.map(|_| "...".to_owned()))
                .join(","),
        }
    }
}

/// `3`, `4-7` or `8 or more`.
impl fmt::Display for Cell {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.last {
            Some(last) if last == self.first => write!(out, "{last}"),
            Some(last) => write!(out, "{}-{last}", self.first),
            None => write!(out, "{} or more", self.first),
        }
    }
}

#[cfg(test)]
mod tests;
