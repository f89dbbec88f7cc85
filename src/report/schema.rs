//! JSON Schemas, derived from the types that results and certificates are written from.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use crate::analysis::{
    chain, compare, conformance, find, interoperation, library, novelty, survey,
};
use crate::certificate::{evidence, verify};
use crate::runtime::{logs, trial};

/// A kind of JSON that dialeq writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
#[allow(missing_docs, reason = "all but the last two are the commands with those names")]
#[non_exhaustive]
pub enum Shape {
    Compare,
    Refines,
    Novelty,
    Classify,
    Conform,
    Interoperate,
    Replay,
    Test,
    Find,
    Check,
    Library,
    Verify,
    Chain,
    Sweep,
    Certificate,
}

/// What `replay` reports: of a dialogue with one move a line, of a log in any other format, or of several.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Replayed {
    Dialogue(logs::Transcript),
    Log(logs::Log),
    Logs(logs::Logs),
}

impl Shape {
    /// Its schema, in draft 2020-12.
    pub fn schema(self) -> Schema {
        fn of<T: JsonSchema>() -> Schema {
            SchemaSettings::draft2020_12()
                .for_serialize()
                .into_generator()
                .into_root_schema_for::<T>()
        }
        match self {
            Shape::Compare => of::<compare::Comparison>(),
            Shape::Refines => of::<compare::Refinement>(),
            Shape::Novelty => of::<novelty::Novelty>(),
            Shape::Classify => of::<novelty::Classification>(),
            Shape::Conform => of::<conformance::Conformance>(),
            Shape::Replay => of::<Replayed>(),
            Shape::Test => of::<trial::Trial>(),
            Shape::Interoperate => of::<interoperation::Interoperation>(),
            Shape::Find => of::<find::Search>(),
            Shape::Check => of::<survey::Surveys>(),
            Shape::Library => of::<library::Catalogue>(),
            Shape::Verify => of::<verify::Verifications>(),
            Shape::Chain => of::<chain::Chain>(),
            Shape::Sweep => of::<compare::Sweep>(),
            Shape::Certificate => of::<evidence::Stored>(),
        }
    }
}
