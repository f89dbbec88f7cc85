//! `dialeq schema`.

use clap::Args;
use dialeq::Result;
use dialeq::schema::Shape;

use super::{Status, output};

/// Print the JSON Schema of a command's --json, or of certificates
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq schema compare > compare.schema.json
  dialeq schema certificate")]
pub struct Arguments {
    /// A command that takes --json, or `certificate`
    name: Shape,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    output::print_json(&arguments.name.schema())?;
    Ok(Status::Yes)
}
