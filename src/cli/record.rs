//! `dialeq record`.

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

use clap::Args;
use dialeq::Result;
use dialeq::diagnostic::Diagnostic;
use dialeq::record::record;

use super::interrupts::Held;
use super::{Status, files, output};

/// Stand between a client and a server on standard input and output, and log their messages
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq record --log traffic.jsonl -- node server.js
  dialeq replay lib:mcp traffic.jsonl

Give the first line to the client as the server's command. The bytes pass unchanged.
Exit status: the server's, or 2 if it cannot be started or the log cannot be written.")]
pub struct Arguments {
    /// The file to add to; only its owner can read it
    #[arg(long, value_name = "FILE")]
    log: PathBuf,
    /// The agent that the client plays
    #[arg(long, value_name = "AGENT", default_value = "client")]
    client: String,
    /// The agent that the server plays
    #[arg(long, value_name = "AGENT", default_value = "server")]
    server: String,
    /// The server and its arguments
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

pub fn run(Arguments { log, client, server, command }: Arguments) -> Result<Status> {
    files::check(&log, None, &command)?;
    let unwritable = |cause| Diagnostic::new(format!("cannot write {}: {cause}", log.display()));
    let file = files::append_private(&log).map_err(unwritable)?;
    // A signal takes effect once the server has gone.
    let held = Held::new().map_err(unwritable)?;
    let is_stopped = || held.check().is_err();
    let recording =
        record(&command, (io::stdin(), io::stdout()), file, [client, server], &is_stopped)?;
    drop(held);
    if let Some(cause) = recording.failure {
        return Ok(output::complain(&unwritable(cause).into()));
    }
    let code = recording.status.and_then(|it| it.code());
    #[cfg(unix)]
    let code = code
        .or_else(|| Some(128 + std::os::unix::process::ExitStatusExt::signal(&recording.status?)?));
    std::process::exit(code.unwrap_or(Status::Error as i32))
}
