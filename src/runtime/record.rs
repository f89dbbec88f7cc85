//! Stands between a client and a server on standard input and output, and logs what they say.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Read, Write};
use std::process::ExitStatus;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::program::Program;
use super::stream::{Splitter, record_of};
use crate::base::error::Result;

/// What came of a recording.
#[derive(Debug)]
#[non_exhaustive]
pub struct Recording {
    /// How the server ended, unless it was stopped.
    pub status: Option<ExitStatus>,
    /// Why the log is not whole. The bytes are passed on all the same.
    pub failure: Option<io::Error>,
}

struct Log {
    out: Box<dyn Write + Send>,
    /// Tells this run of the server from others in the same log.
    connection: String,
    failure: Option<io::Error>,
}

/// Runs `command` as the server of a client, until it ends or `is_stopped` says so. Each message is
/// a line of `log`, with the name of its sender: the first of `names` is the client's.
pub fn record(
    command: &[OsString],
    (from_client, to_client): (impl Read + Send + 'static, impl Write + Send + 'static),
    log: impl Write + Send + 'static,
    [client, server]: [String; 2],
    is_stopped: &dyn Fn() -> bool,
) -> Result<Recording> {
    const PAUSE: Duration = Duration::from_millis(20);
    // What the server has started may keep its output open for ever.
    const LAST_WORDS: Duration = Duration::from_secs(5);
    let (mut program, to_server, from_server) = Program::start(command, false)?;
    let connection = format!("process {}", program.child.id());
    let log = Arc::new(Mutex::new(Log { out: Box::new(log), connection, failure: None }));
    let (upward, downward) = (log.clone(), log.clone());
    std::thread::spawn(move || pass(from_client, to_server, &client, &upward));
    let replies = std::thread::spawn(move || pass(from_server, to_client, &server, &downward));
    let mut status = None;
    while status.is_none() && !is_stopped() {
        std::thread::sleep(PAUSE);
        status = program.status_within(Duration::ZERO);
    }
    let ended = Instant::now();
    while !replies.is_finished() && !is_stopped() && ended.elapsed() < LAST_WORDS {
        std::thread::sleep(PAUSE / 10);
    }
    let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
    // No line may be begun that the end of the process could cut off.
    log.out = Box::new(io::sink());
    Ok(Recording { status, failure: log.failure.take() })
}

/// A message is logged before its last byte goes on, so no answer is logged before it.
fn pass(mut from: impl Read, mut to: impl Write, sender: &str, log: &Mutex<Log>) {
    let note = |messages: Vec<String>| {
        let log = &mut *log.lock().unwrap_or_else(PoisonError::into_inner);
        let line = |text: &String| record_of(sender, Some(&log.connection), text) + "\n";
        let lines: String = messages.iter().map(line).collect();
        if log.failure.is_none() {
            log.failure = log.out.write_all(lines.as_bytes()).err();
        }
    };
    let (mut splitter, mut buffer) = (Splitter::default(), vec![0; 1 << 16]);
    loop {
        let bytes = match from.read(&mut buffer) {
            Err(cause) if cause.kind() == ErrorKind::Interrupted => continue,
            Ok(0) | Err(_) => return note(Vec::from_iter(splitter.finish())),
            Ok(count) => &buffer[..count],
        };
        note(splitter.feed(bytes));
        if to.write_all(bytes).and_then(|()| to.flush()).is_err() {
            return;
        }
    }
}
