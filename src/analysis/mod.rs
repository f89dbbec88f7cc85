//! The user's questions about models, and the certificates of their answers.

pub mod certify;
pub mod chain;
pub mod compare;
pub mod conformance;
pub mod find;
pub mod interoperation;
pub mod library;
pub mod lint;
pub mod migrate;
pub mod novelty;
mod renaming;
pub mod rules;
pub mod survey;
