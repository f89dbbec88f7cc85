//! `dialeq compare`.

use std::path::PathBuf;
use std::str::FromStr;

use clap::Args;
use dialeq::Result;
use dialeq::certify::certify;
use dialeq::compare::{Options, compare};
use dialeq::input::Input;
use dialeq::limits::Budget;
use dialeq::notion::Notion;
use dialeq::novelty::compare_matching_names;
use dialeq::report::{self, html};
use dialeq::time_partition::TimePartition;

use super::Status;
use super::options::Pair;

/// Decide whether two protocols or automata are equivalent, and show how they differ
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq compare do.dgp do-undo.dgp
  dialeq compare old.dgp new.dgp -e final-state --observe stores
  dialeq compare old.aut new.aut -e all
  dialeq compare old.dgp new.dgp -D BIDDERS=2..14
  dialeq compare server-a.dot server-b.dot --html report.html

Exit status: 0 equivalent, 1 different, 2 error, 3 undecided.
Without -e and --observe, 0 means bisimilar in moves and stores, once the locutions that only one
side has are paired off. With --observe alone, it means bisimilar in that view.")]
pub struct Arguments {
    /// A .dgp protocol or an automaton file
    left: PathBuf,
    /// Another, in any format
    right: PathBuf,
    /// syntactic, bisimulation, equal-length, similar-length or final-state [default: all of these
    /// that apply]; or any preorder of `refines`, weak-bisimulation, branching-bisimulation, or
    /// either with divergence-preserving- before it; or all, to place the two in the whole spectrum
    #[arg(short = 'e', long = "equivalence", value_name = "NOTION", value_delimiter = ',')]
    notions: Vec<Asked>,
    /// The cells for similar-length: doubling, any, or cuts such as 0,5,10 or 0,5,...
    #[arg(long, value_name = "CUTS", default_value = "doubling")]
    partition: TimePartition,
    /// Search for a renaming of the right-hand input that makes the two match, and print it
    #[arg(long, conflicts_with = "rename", help_heading = "Lining up")]
    match_names: bool,
    #[command(flatten)]
    pair: Pair,
}

/// One notion, or all of them.
#[derive(Clone)]
struct Asked(Option<Notion>);

impl FromStr for Asked {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        (name != "all").then(|| name.parse()).transpose().map(Asked)
    }
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let pair = &arguments.pair;
    let named: Option<Vec<Notion>> = arguments.notions.iter().map(|asked| asked.0).collect();
    let options = Options {
        partition: arguments.partition,
        is_spectrum: named.is_none(),
        ..pair.options(named.unwrap_or_default())?
    };
    let decide = |[left, right]: [Input; 2], options: &Options| match arguments.match_names {
        true => compare_matching_names(left, right, options, budget),
        false => Ok((compare(left, right, options, budget)?, options.clone())),
    };
    let paths = [&arguments.left, &arguments.right];
    if let Some(status) = pair.sweep(
        paths,
        (&options, false),
        |inputs, options| Ok(decide(inputs, options)?.0),
        budget,
    )? {
        return Ok(status);
    }
    let (inputs, documents) = pair.read(paths, &options, budget)?;
    let kept = pair.outputs.reports.keep(&inputs);
    let (comparison, options) = decide(inputs, &options)?;
    pair.emit_queries(&comparison)?;
    pair.outputs.reports.show(&comparison, report::comparison)?;
    if let Some(documents) = documents {
        pair.save(certify(documents, &options, &comparison, budget)?)?;
    }
    pair.outputs
        .reports
        .write_page(kept, |inputs| html::comparison(&comparison, inputs, budget))?;
    Ok(pair.outputs.status(comparison.verdict.into(), budget))
}
