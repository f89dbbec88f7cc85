//! `dialeq library`.

use clap::Args;
use dialeq::library::{self, Model};
use dialeq::{Result, report};

use super::{Status, output};

/// List the built-in protocols, or print one
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq library
  dialeq library fipa-request > mine.dgp

Any command takes lib:NAME in place of a file.")]
pub struct Arguments {
    /// The protocol to print
    name: Option<String>,
    /// Print the list as JSON
    #[arg(long, conflicts_with = "name")]
    json: bool,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    if let Some(name) = arguments.name {
        let model = Model::named(&name)?;
        output::to_stdout(|out| out.write_all(model.text.as_bytes()))?;
    } else {
        output::show(&library::catalogue(), arguments.json, |_| report::library(library::MODELS))?;
    }
    Ok(Status::Yes)
}
