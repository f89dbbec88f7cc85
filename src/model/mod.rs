//! What a protocol is and means: its text, the reference semantics, the circuit, transition systems
//! and their files, what is observed, and the notions.

mod as_protocol;
pub mod boolean;
pub mod compile;
pub mod dialogue;
pub mod formats;
pub mod input;
pub mod language;
pub mod lts;
pub mod notion;
pub mod observed;
pub mod prior_art;
pub mod roles;
pub mod symmetry;
pub mod time_partition;
