//! `dialeq find`.

use std::path::PathBuf;

use clap::Args;
use dialeq::compare;
use dialeq::find::{Existence, Options, find};
use dialeq::language::Condition;
use dialeq::limits::Budget;
use dialeq::source::Source;
use dialeq::{Result, report};

use super::options::{Engines, Inputs};
use super::{Status, files, output};

/// Find a shortest dialogue after which a condition holds
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq find offer.dgp 'money in store(buyer)'
  dialeq find offer.dgp 'last is refuse' --terminating -o refusal.txt
  dialeq find board.dgp 'count(store(agents)) == 12' -D TOPICS=40 --engine smt

Exit status: 0 found, 1 no dialogue of any length does it, 2 error, 3 undecided.")]
pub struct Arguments {
    /// A protocol or an automaton
    protocol: PathBuf,
    /// Any expression that could follow `end when` in that protocol
    #[arg(value_name = "EXPR")]
    condition: String,
    /// Find only a dialogue that can end normally there
    #[arg(long)]
    terminating: bool,
    /// Also write the dialogue to this file, for `dialeq play` or `dialeq replay`
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engines: Engines,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let destination = arguments.output.as_deref();
    destination.map_or(Ok(()), |path| files::check(path, None, &[&arguments.protocol]))?;
    let protocol = arguments.inputs.read_as_protocol(&arguments.protocol, true, budget)?;
    let condition = Condition::parse(Source::new("the condition", arguments.condition), &protocol)?;
    let compare::Options { engine, bound, no_symmetry, .. } = arguments.engines.options();
    let options = Options { must_end: arguments.terminating, engine, bound, no_symmetry };
    let search = find(&condition, options, budget)?;
    arguments
        .engines
        .emit(search.queries.iter().map(|query| (format!("find-{}", query.name), query)))?;
    output::show(&search, arguments.json, report::search)?;
    match (destination, &search.witness) {
        (Some(path), Some(found)) => files::write_dialogue(path, &found.dialogue)?,
        (Some(path), None) => {
            output::remark(&format!("no dialogue was found, so {} was not written", path.display()))
        }
        (None, _) => {}
    }
    Ok(match search.verdict {
        Existence::Found => Status::Yes,
        Existence::Unreachable => Status::No,
        Existence::Undecided => Status::Undecided,
    })
}
