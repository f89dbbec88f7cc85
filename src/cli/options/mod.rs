//! The options that several commands share.

mod engines;
mod inputs;
mod observing;
mod pair;
mod reports;
mod resources;
mod results;

pub use engines::Engines;
pub use inputs::Inputs;
pub use observing::{Observing, unquoted};
pub use pair::Pair;
pub use reports::{Certified, Reports};
pub use resources::Resources;
pub use resources::seconds;
pub use results::Results;
