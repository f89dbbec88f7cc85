//! Each fast algorithm against its naive twin.

mod bisimulation;
mod branching;
mod lengths;
mod turns;
