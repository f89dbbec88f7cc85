//! The tools for finding out what is wrong with a model.

#![allow(clippy::unwrap_used, clippy::panic)]

mod find;
mod grammar;
mod play;
#[path = "../support/mod.rs"]
mod support;
mod warnings;
