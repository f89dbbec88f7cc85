//! Evidence for the notions beyond the chain. It speaks of classes, which a bisimulation gives.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::lts::Side;
use crate::model::notion::Notion;

/// Why a notion holds or fails between the classes of the two starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Proof {
    /// They are one class.
    SameClass,
    /// A simulation: in each pair, the second class matches the steps of the first. It must be a
    /// ready or a coupled one if the notion needs that.
    Simulation(Vec<[u32; 2]>),
    /// A weak bisimulation, as the number of each class's block.
    WeakBisimulation(Vec<u32>),
    /// Wherever one side gets to, the other can be in classes that allow what it does next.
    Inclusion {
        /// Sets of classes, each in rising order.
        sets: Vec<Vec<u32>>,
        /// Each a class, and the position of a set that covers it.
        pairs: Vec<[u32; 2]>,
    },
    /// An inclusion, in which each class at rest also has all the weak traces of one in its set.
    Futures {
        /// Sets of classes, each in rising order.
        sets: Vec<Vec<u32>>,
        /// Each a class, and the position of a set that covers it.
        pairs: Vec<[u32; 2]>,
        /// More such pairs, which prove those inclusions of weak traces.
        traces: Vec<[u32; 2]>,
    },
    /// A weak trace after which one side has ruled out futures that the other side cannot.
    ImpossibleFuture {
        /// Whose trace it is.
        side: Side,
        /// Its labels.
        labels: Vec<String>,
        /// Weak traces. That side can then be where it has none, and the other side always has one.
        futures: Vec<Vec<String>>,
    },
    /// A trace that the other side lacks, or after which it cannot stop, refuse or diverge alike.
    Trace {
        /// Whose trace it is.
        side: Side,
        /// Its labels.
        labels: Vec<String>,
    },
    /// Challenges, each of whose replies leads to the classes of an earlier one.
    Strategy(Vec<Attack>),
}

impl Proof {
    /// Whether format 1 has it for `notion`.
    pub(super) fn is_in_format_1(&self, notion: Notion) -> bool {
        match self {
            Proof::Simulation(_) => notion == Notion::Simulation,
            Proof::WeakBisimulation(_) => notion == Notion::WeakBisimulation,
            Proof::Futures { .. } | Proof::ImpossibleFuture { .. } => false,
            Proof::SameClass
            | Proof::Inclusion { .. }
            | Proof::Trace { .. }
            | Proof::Strategy(_) => true,
        }
    }
}

/// A step that tells two classes apart. With no label and no target, it hands over the lead.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Attack {
    /// The class that makes the step, and the one that must reply.
    pub classes: [u32; 2],
    /// The step's label.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The class that it leads to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<u32>,
}
