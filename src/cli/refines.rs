//! `dialeq refines`.

use std::path::PathBuf;

use clap::Args;
use dialeq::Result;
use dialeq::certify::certify_refinement;
use dialeq::compare::{Options, refines};
use dialeq::input::Input;
use dialeq::limits::Budget;
use dialeq::notion::Notion;
use dialeq::report::{self, html};

use super::Status;
use super::options::Pair;

/// Decide whether an implementation does only what a standard allows
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq refines tender.dgp tender-early.dgp
  dialeq refines server.aut standard.mmd --hide log,retry --all
  dialeq refines server.aut standard.aut -p failures-divergence

Exit status: 0 refines, 1 does not, 2 error, 3 undecided.
Between two protocols it observes moves,stores unless told otherwise.")]
pub struct Arguments {
    /// A .dgp protocol or an automaton file
    implementation: PathBuf,
    /// Another, in any format
    standard: PathBuf,
    /// completed-trace, trace, weak-trace, language, simulation, ready-simulation,
    /// coupled-simulation, failures, weak-failures, failures-divergence, impossible-futures,
    /// equal-length or final-state [default: completed-trace]
    #[arg(short = 'p', long = "preorder", value_name = "NOTION", value_delimiter = ',')]
    notions: Vec<Notion>,
    #[command(flatten)]
    pair: Pair,
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let pair = &arguments.pair;
    let options = pair.options(arguments.notions)?;
    let paths = [&arguments.implementation, &arguments.standard];
    let decide = |[left, right]: [Input; 2], options: &Options| {
        Ok(refines(left, right, options, budget)?.comparison)
    };
    if let Some(status) = pair.sweep(paths, (&options, true), decide, budget)? {
        return Ok(status);
    }
    let (inputs, documents) = pair.read(paths, &options, budget)?;
    let (kept, [implementation, standard]) = (pair.outputs.reports.keep(&inputs), inputs);
    let refinement = refines(implementation, standard, &options, budget)?;
    pair.emit_queries(&refinement.comparison)?;
    pair.outputs.reports.show(&refinement, report::refinement)?;
    if let Some(documents) = documents {
        pair.save(certify_refinement(documents, &options, &refinement, budget)?)?;
    }
    pair.outputs
        .reports
        .write_page(kept, |inputs| html::refinement(&refinement, inputs, budget))?;
    Ok(pair.outputs.status(refinement.comparison.verdict.into(), budget))
}
