//! `dialeq replay`.

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Args;
use dialeq::language::Protocol;
use dialeq::limits::Budget;
use dialeq::logs::{self, Finding, Format, Level, Lines, Log, Logs};
use dialeq::monitor::Payloads;
use dialeq::{Error, Result, library, report};

use super::options::{Inputs, Results};
use super::{Status, files, output, watchdog};

/// Check recorded dialogues, logs or captured traffic against a protocol
#[derive(Args)]
#[command(after_help = "Examples:
  echo 'A: inform(p)' | dialeq replay continuous-update.dgp -
  dialeq replay lib:mcp server.log capture.har --judge server --junit results.xml

Exit status: 0 legal, 1 illegal, 2 error, 3 undecided.")]
pub struct Arguments {
    /// A protocol, an automaton, or the revisions of a standard: a folder, or a name such as lib:mcp
    protocol: PathBuf,
    /// Dialogues or logs, or - for standard input
    #[arg(required = true)]
    logs: Vec<PathBuf>,
    /// How they are written [default: recognised from the content]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// The weakest kind of rule that a legal log must keep
    #[arg(long, ignore_case = true, default_value = "must")]
    level: Level,
    /// Count only this agent's findings
    #[arg(long, value_name = "AGENT")]
    judge: Option<String>,
    /// Fail a conversation that cannot end where its log does
    #[arg(long)]
    require_end: bool,
    /// Take JSON traffic to hold each conversation from its start, in both directions
    #[arg(long)]
    whole: bool,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    quoting: Quoting,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Args)]
pub struct Quoting {
    /// Quote a faulty message with its arguments, which may hold passwords
    #[arg(long)]
    show_payloads: bool,
}

impl Quoting {
    pub fn payloads(&self) -> Payloads {
        if self.show_payloads { Payloads::Shown } else { Payloads::Withheld }
    }
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let paths = library::revisions(&arguments.protocol)?;
    let read = |path: &PathBuf| arguments.inputs.read_as_protocol(path, true, budget);
    let protocols = paths.iter().map(read).collect::<Result<Vec<_>>>()?;
    arguments.results.check(None, &[&paths[..], &arguments.logs].concat())?;
    // What is still being written is judged as it comes.
    let streams = arguments.logs.iter().any(|path| files::is_stream(path) || !path.is_file());
    let check =
        |path: &PathBuf| watchdog::timed(|| check(path, &protocols, streams, &arguments, budget));
    let mut all = arguments.logs.iter().map(check).collect::<Result<Vec<_>>>()?;
    arguments.results.write(&all, &protocols)?;
    all.iter_mut().filter(|_| !arguments.results.coverage).for_each(|log| log.coverage.clear());
    let verdict = all.iter().map(|log| log.verdict).max();
    match (&all[..], all.first().and_then(Log::as_transcript)) {
        ([_], Some(dialogue)) => {
            output::show(&dialogue, arguments.results.json, report::transcript)?
        }
        ([log], None) if streams && log.format == Format::Traffic => {
            output::show(log, arguments.results.json, report::summary)?
        }
        ([log], None) => output::show(log, arguments.results.json, report::log)?,
        _ => {
            output::show(&Logs::of(all), arguments.results.json, |all| report::logs(all, streams))?
        }
    }
    Ok(verdict.map_or(Status::Undecided, Status::from))
}

fn check(
    path: &Path,
    protocols: &[Protocol],
    streams: bool,
    arguments: &Arguments,
    budget: &Budget,
) -> Result<Log> {
    let options = logs::Options {
        format: arguments.format,
        payloads: arguments.quoting.payloads(),
        level: arguments.level,
        judge: arguments.judge.clone(),
        require_end: arguments.require_end,
        whole: arguments.whole,
    };
    let mut printed = Ok(());
    let mut print = |finding: &Finding| {
        if streams && !arguments.results.json && printed.is_ok() {
            printed = output::print(&report::finding(finding));
        }
    };
    let log = logs::check(protocols, lines(path)?, &options, budget, &mut print)?;
    printed.map(|()| log)
}

/// The lines of a file, or of standard input for `-`.
pub fn lines(path: &Path) -> Result<Lines<'static>> {
    if files::is_stream(path) {
        return Ok(Lines::new("standard input", std::io::stdin()));
    }
    let name = path.display().to_string();
    let file = File::open(path).map_err(|cause| Error::unreadable(&name, &cause))?;
    Ok(Lines::new(name, file))
}
