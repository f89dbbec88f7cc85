//! The algorithms that decide each notion, and find the evidence for a difference.
//!
//! They work on transition systems and state numbers. [`crate::engine::relation`] turns their answers
//! into dialogues.

pub mod attacker_strategy;
pub mod bisimulation;
pub mod branching;
pub mod classes;
pub mod closure;
pub mod game;
pub mod guided;
pub mod inclusion;
pub mod minimise;
pub mod outcomes;
pub mod portfolio;
pub mod routes;
pub mod silence;
pub mod subsets;
pub mod syntactic;
pub mod weak;

#[cfg(test)]
mod tests;
