//! A protocol as a Boolean transition system, and sets of its states as decision diagrams.
//!
//! The compiled circuit is lowered to a *netlist*: latches, and guarded steps that update them.
//! Questions about one protocol, two protocols or a strategy all become a [`Property`] of a
//! netlist, which says that no run reaches a bad state. Nothing here searches for a proof.

mod conduct;
mod diagrams;
mod encoding;
mod joint;
mod lengths;
mod lockstep;
mod machine;
mod netlist;
mod protocol;
mod relation;
mod subsets;
mod words;

pub use conduct::Agent;
pub use diagrams::{Diagram, Set, manager};
pub use encoding::{Grounded, Label, described};
pub use joint::Joint;
pub use lengths::Lengths;
pub use lockstep::{Lockstep, Matching};
pub use machine::{Machine, Setup};
pub use netlist::{Dimension, Member, Merged, Netlist, Original, Property, Register};
pub use protocol::Observed;
pub use relation::{Reachable, Relation};
pub use subsets::{Lack, Position, Subsets};

#[cfg(test)]
mod tests;
