//! The command line: one file for each command, over the library.

mod chain;
mod check;
mod children;
mod classify;
mod compare;
mod completions;
mod conform;
mod enforce;
mod export;
mod files;
mod find;
mod interoperate;
mod interrupts;
mod library;
mod man;
mod novelty;
mod options;
mod output;
mod play;
mod progress;
mod record;
mod refines;
mod replay;
mod schema;
mod test;
mod verify;
mod watchdog;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use dialeq::diagnostic::Diagnostic;
use dialeq::limits::Budget;
use dialeq::logs::Legality;
use dialeq::notion::Verdict;
use dialeq::{Error, Result};

/// An equivalence and conformance checker for agent dialogue protocols
#[derive(Parser)]
#[command(
    version,
    after_help = "Examples:
  dialeq library fipa-request > mine.dgp
  dialeq check mine.dgp
  dialeq play mine.dgp
  dialeq compare mine.dgp lib:jade-request --html report.html
  dialeq novelty mine.dgp

`dialeq COMMAND --help` has each command's options and examples.
Exit status: 0 yes, 1 no, 2 an error in the input or the call, 3 undecided."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    resources: options::Resources,
}

#[derive(Subcommand)]
enum Command {
    Compare(Box<compare::Arguments>),
    Refines(Box<refines::Arguments>),
    Novelty(novelty::Arguments),
    Classify(classify::Arguments),
    Conform(conform::Arguments),
    Interoperate(interoperate::Arguments),
    Replay(replay::Arguments),
    Test(Box<test::Arguments>),
    Record(record::Arguments),
    Enforce(enforce::Arguments),
    Check(check::Arguments),
    Play(play::Arguments),
    Find(find::Arguments),
    Export(export::Arguments),
    Library(library::Arguments),
    Verify(verify::Arguments),
    Chain(chain::Arguments),
    Schema(schema::Arguments),
    Completions(completions::Arguments),
    Man(man::Arguments),
}

/// The exit status.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    Yes = 0,
    No = 1,
    Error = 2,
    Undecided = 3,
    /// As a shell reports Ctrl-C.
    Interrupted = 130,
}

impl Status {
    /// An error outranks a no, and a no outranks a doubt.
    fn worst(statuses: &[Status]) -> Status {
        let worst_first = [Status::Error, Status::No, Status::Undecided];
        worst_first.into_iter().find(|status| statuses.contains(status)).unwrap_or(Status::Yes)
    }
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Equivalent => Status::Yes,
            Verdict::Different => Status::No,
            Verdict::Undecided => Status::Undecided,
        }
    }
}

impl From<Legality> for Status {
    fn from(verdict: Legality) -> Self {
        match verdict {
            Legality::Legal => Status::Yes,
            Legality::Illegal => Status::No,
            Legality::Undecided => Status::Undecided,
        }
    }
}

pub fn main() -> ExitCode {
    interrupts::note_ignored();
    let status = Cli::try_parse_from(words()).map_or_else(
        |usage| {
            let status = if usage.use_stderr() { Status::Error } else { Status::Yes };
            output::usage(&usage).map(|()| status)
        },
        run,
    );
    ExitCode::from(status.unwrap_or_else(|error| output::complain(&error)) as u8)
}

/// The command line, with `--all 5` as `--all=5`. A word of digits names no input, since it has
/// no extension; any other word after `--all` does.
fn words() -> impl Iterator<Item = std::ffi::OsString> {
    // What follows `--` may be another program's.
    let mut is_own = true;
    itertools::Itertools::coalesce(std::env::args_os(), move |word, next| {
        is_own &= word != "--";
        match next.to_str() {
            Some(count) if is_own && word == "--all" && count.parse::<usize>().is_ok() => {
                Ok(format!("--all={count}").into())
            }
            _ => Err((word, next)),
        }
    })
}

fn run(Cli { command, resources }: Cli) -> Result<Status> {
    // The deepest nesting that the language allows needs far more than a default stack.
    const STACK_BYTES: usize = 16 << 20;
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(resources.threads())
        .stack_size(STACK_BYTES)
        .build();
    let budget = &progress::shown(Budget::new(resources.limits()));
    let pool = pool.map_err(std::io::Error::other);
    let pool = pool.and_then(|pool| watchdog::start(budget).map(|()| pool)).map_err(|cause| {
        Error::from(
            Diagnostic::new(format!("cannot start threads: {cause}"))
                .with_help("try `--threads 1`"),
        )
    })?;
    pool.install(|| match command {
        Command::Compare(arguments) => compare::run(*arguments, budget),
        Command::Refines(arguments) => refines::run(*arguments, budget),
        Command::Novelty(arguments) => novelty::run(arguments, budget),
        Command::Classify(arguments) => classify::run(arguments, budget),
        Command::Conform(arguments) => conform::run(arguments, budget),
        Command::Interoperate(arguments) => interoperate::run(arguments, budget),
        Command::Replay(arguments) => replay::run(arguments, budget),
        Command::Test(arguments) => test::run(*arguments, budget),
        Command::Record(arguments) => record::run(arguments),
        Command::Enforce(arguments) => enforce::run(arguments, budget),
        Command::Check(arguments) => check::run(arguments, budget),
        Command::Play(arguments) => play::run(arguments, budget),
        Command::Find(arguments) => find::run(arguments, budget),
        Command::Export(arguments) => export::run(arguments, budget),
        Command::Library(arguments) => library::run(arguments),
        Command::Verify(arguments) => verify::run(arguments, budget),
        Command::Chain(arguments) => chain::run(arguments, budget),
        Command::Schema(arguments) => schema::run(arguments),
        Command::Completions(arguments) => completions::run(arguments),
        Command::Man(arguments) => man::run(arguments),
    })
}
