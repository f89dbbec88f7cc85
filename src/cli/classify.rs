//! `dialeq classify`.

use std::path::PathBuf;

use clap::Args;
use dialeq::diagnostic::Diagnostic;
use dialeq::limits::Budget;
use dialeq::notion::Notion;
use dialeq::novelty::{ClassifyOptions, classify};
use dialeq::report::{self, html};
use dialeq::time_partition::TimePartition;
use dialeq::{Error, Result, library};
use itertools::Itertools;

use super::Status;
use super::options::{Inputs, Observing, Reports};

/// Sort protocols or automata into classes under each notion
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq classify drafts/
  dialeq classify brokers/*.dot -e bisimulation

If the protocols' topics or agents do not line up, the classes are up to renaming.
Exit status: 0 all decided, 2 error, 3 undecided.")]
pub struct Arguments {
    /// Files, folders, lib:NAME, or lib: for the built-in library
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// What counts as the same [default: every notion of the chain that applies]
    #[arg(short = 'e', long = "equivalence", value_name = "NOTION", value_delimiter = ',')]
    notions: Vec<Notion>,
    /// The cells for similar-length: doubling, or cuts such as 0,5,10 or 0,5,...
    #[arg(long, value_name = "CUTS", default_value = "doubling")]
    partition: TimePartition,
    /// Classify up to renaming, even if the names line up
    #[arg(long)]
    match_names: bool,
    /// Take names as they are spelt, even if they do not line up
    #[arg(long, conflicts_with = "match_names")]
    as_is: bool,
    #[command(flatten)]
    reports: Reports,
    #[command(flatten)]
    observing: Observing,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let paths = library::expand(&arguments.paths)?;
    arguments.reports.check(&paths)?;
    let (inputs, errors): (Vec<_>, Vec<Error>) = paths
        .iter()
        .map(|path| arguments.inputs.read_among_others(path, budget))
        .partition_result();
    if !errors.is_empty() {
        return Err(Error::Invalid(errors.iter().flat_map(Error::diagnostics).collect()));
    }
    if inputs.is_empty() {
        return Err(Diagnostic::new("there is no protocol or automaton to classify").into());
    }
    arguments.inputs.check_used(&inputs.iter().collect_vec())?;
    let options = ClassifyOptions {
        notions: arguments.notions,
        view: arguments.observing.observe,
        partition: arguments.partition,
        matches_names: (arguments.match_names || arguments.as_is).then_some(arguments.match_names),
        abstraction: arguments.observing.abstraction(),
    };
    let kept = arguments.reports.keep(&inputs);
    let classification = classify(inputs, &options, budget)?;
    arguments.reports.show(&classification, report::classification)?;
    arguments.reports.write_page(kept, |inputs| {
        html::classification(&classification, &inputs, &options, budget)
    })?;
    let verdict = if classification.undecided.is_empty() { Status::Yes } else { Status::Undecided };
    Ok(arguments.reports.status(verdict, budget))
}
