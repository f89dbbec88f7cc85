//! `dialeq test`.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use dialeq::diagnostic::Diagnostic;
use dialeq::dialogue::Level;
use dialeq::limits::Budget;
use dialeq::logs::{self, Format};
use dialeq::trial::{self, Options, Subject};
use dialeq::{Result, library, report};

use super::children::Adoption;
use super::interrupts::Held;
use super::options::{Inputs, Results, seconds};
use super::replay::Quoting;
use super::{Status, files, output};

/// Look for faults in a running program, by playing the other agents against it
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq test lib:fipa-request --role participant -- python3 agent.py
  dialeq test lib:mcp --role server --level robust --allow tool=echo -- node server.js
  dialeq test lib:a2a --role server --url http://127.0.0.1:9999/ --allow message=hello

Without bindings, the program reads and writes moves such as `A: inform(p)`, one a line.
Exit status: 0 no fault found, 1 a fault, 2 error, 3 undecided.")]
pub struct Arguments {
    /// A protocol, an automaton, or the revisions of a standard: a folder, or a name such as lib:mcp
    protocol: PathBuf,
    /// The agent that the program plays
    #[arg(long, value_name = "AGENT")]
    role: String,
    /// What is asked of the program
    #[arg(long, ignore_case = true, default_value = "exhaustive")]
    level: Level,
    /// Fixes the choices that are made at random
    #[arg(long, value_name = "N", default_value = "0")]
    seed: u64,
    /// How long the program may take to speak
    #[arg(long, value_name = "SECONDS", default_value = "5", value_parser = time)]
    patience: Duration,
    /// How long to look for a fault
    #[arg(long, value_name = "SECONDS", default_value = "15", value_parser = time)]
    duration: Duration,
    /// Post the messages to this address, in place of starting a program
    #[arg(long, conflicts_with = "command")]
    url: Option<String>,
    /// Send this header too, or each line of @FILE; its value is never shown or saved
    #[arg(long, value_name = "NAME: VALUE", requires = "url")]
    header: Vec<String>,
    /// Send this message too, which may have side effects; VALUE is text or a JSON object
    #[arg(long, value_name = "NAME[=VALUE]", value_parser = allowance)]
    allow: Vec<(String, serde_json::Value)>,
    /// Count a broken SHOULD as a fault
    #[arg(long)]
    should: bool,
    /// Speak dialogue text, even if the protocol has bindings
    #[arg(long)]
    text: bool,
    /// The locution that answers an illegal input in dialogue text
    #[arg(long, value_name = "NAME", default_value = "not_understood")]
    not_understood: String,
    /// Where to save the dialogue that shows a fault [default: a new file dialeq-fault.*]
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    #[command(flatten)]
    results: Results,
    #[command(flatten)]
    quoting: Quoting,
    /// The program and its arguments
    #[arg(last = true, required_unless_present = "url")]
    command: Vec<OsString>,
    #[command(flatten)]
    inputs: Inputs,
}

fn time(text: &str) -> Result<Duration, String> {
    const DAY: Duration = Duration::from_secs(86_400);
    let time = Some(seconds(text)?).filter(|it| !it.is_zero() && *it <= DAY);
    time.ok_or_else(|| "write more than 0 seconds, and at most 86400".to_owned())
}

fn allowance(text: &str) -> Result<(String, serde_json::Value), String> {
    Ok(match text.split_once('=') {
        None => (text.to_owned(), serde_json::Value::Null),
        Some((name, json)) if json.starts_with('{') => (
            name.to_owned(),
            serde_json::from_str(json).map_err(|it| format!("its JSON is malformed: {it}"))?,
        ),
        Some((name, value)) => (name.to_owned(), value.into()),
    })
}

/// These are not read by clap, whose errors would quote them.
fn headers(given: &[String]) -> Result<Vec<(String, String)>> {
    let text = |it: &String| match it.strip_prefix('@') {
        Some(path) => Ok(dialeq::source::Source::read(path.as_ref())?.text().to_owned()),
        None => Ok(it.clone()),
    };
    let texts = given.iter().map(text).collect::<Result<Vec<_>>>()?;
    let lines = texts.iter().flat_map(|it| it.lines()).filter(|it| !it.trim().is_empty());
    let pairs = lines
        .map(|it| it.split_once(':').map(|it| (it.0.trim().to_owned(), it.1.trim().to_owned())));
    let malformed =
        || Diagnostic::new("a `--header` has no `:`").with_help("write 'Name: value'").into();
    pairs.collect::<Option<_>>().ok_or_else(malformed)
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let Arguments { results, inputs, log, command, .. } = &arguments;
    let paths = library::revisions(&arguments.protocol)?;
    let protocols = paths
        .iter()
        .map(|it| inputs.read_as_protocol(it, false, budget))
        .collect::<Result<Vec<_>>>()?;
    let read: Vec<_> = paths.into_iter().chain(command.iter().map(PathBuf::from)).collect();
    results.check(log.as_ref(), &read)?;
    let subject = match arguments.url.clone() {
        Some(url) => Subject::Url { url, headers: headers(&arguments.header)? },
        None => Subject::Command(command.clone()),
    };
    let options = Options {
        role: arguments.role.clone(),
        level: arguments.level,
        seed: arguments.seed,
        patience: arguments.patience,
        duration: arguments.duration,
        rules: if arguments.should { logs::Level::Should } else { logs::Level::Must },
        speaks_text: arguments.text,
        not_understood: arguments.not_understood.clone(),
        allowed: arguments.allow.clone(),
        payloads: arguments.quoting.payloads(),
    };
    let mut trial = {
        // Ctrl-C takes effect once every child has gone.
        let held =
            Held::new().map_err(|it| Diagnostic::new(format!("cannot catch signals: {it}")))?;
        let _adoption = Adoption::begin();
        trial::test(&protocols, &subject, &options, budget, &|| held.check().is_err())?
    };
    let mut saving = Ok(());
    if trial.log.verdict == logs::Legality::Illegal {
        let path = log.clone().unwrap_or_else(|| unused_name(trial.log.format));
        saving = files::write_private(&path, &trial.saved);
        saving.iter().for_each(|()| trial.saved_as(&path.display().to_string()));
    }
    output::show(&trial, results.json, |it| report::trial(it, results.coverage))?;
    results.write(std::slice::from_ref(&trial.log), &protocols)?;
    // The fault stands, even where its dialogue cannot be saved.
    if let Err(error) = saving {
        output::complain(&error);
    }
    Ok(trial.log.verdict.into())
}

fn unused_name(format: Format) -> PathBuf {
    let extension = if format == Format::Dialogue { "txt" } else { "jsonl" };
    let names = (1..).map(|number| match number {
        1 => PathBuf::from(format!("dialeq-fault.{extension}")),
        _ => PathBuf::from(format!("dialeq-fault-{number}.{extension}")),
    });
    names.into_iter().find(|it| it.symlink_metadata().is_err()).unwrap_or_default()
}
