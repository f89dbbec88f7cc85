//! A program's standard input and output. A thread serves each pipe, so that none can block the test.

use std::ffi::OsString;
use std::io::{Read, Write};
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel};
use std::time::Duration;

use super::{Arrival, Departure, MOST_BYTES};
use crate::base::diagnostic::shortened;
use crate::base::error::Result;
use crate::model::language::bindings::sending::Framing;
use crate::runtime::program::Program;
use crate::runtime::stream::Splitter;

const LAST_BREATH: Duration = Duration::from_millis(500);

pub struct Pipes {
    input: Option<Sender<String>>,
    program: Program,
    framing: Framing,
    /// The end of its standard error.
    complaints: Receiver<Vec<u8>>,
}

/// Gives each piece of a stream to `take`, for as long as that wants more.
fn read_all(mut stream: impl Read, mut take: impl FnMut(&[u8]) -> bool) {
    let mut buffer = vec![0; 1 << 16];
    while stream.read(&mut buffer).is_ok_and(|count| count > 0 && take(&buffer[..count])) {}
}

impl Pipes {
    pub fn open(
        command: &[OsString],
        framing: Framing,
        arrivals: SyncSender<Option<Arrival>>,
    ) -> Result<Self> {
        const KEPT_OF_COMPLAINTS: usize = 2000;
        let (mut program, mut to_program, mut from_program) = Program::start(command, true)?;
        let ((input, to_write), (complain, complaints)) = (channel::<String>(), channel());
        std::thread::spawn(move || {
            to_write.iter().try_for_each(|it| to_program.write_all(it.as_bytes()))
        });
        std::thread::spawn(move || {
            let (mut splitter, mut total) = (Splitter::default(), 0);
            let deliver = |text| arrivals.send(Some(Arrival::Message(text))).is_ok();
            // It stays open until a flood has been told of, or the program would seem to die of that.
            read_all(&mut from_program, |bytes| {
                total += bytes.len();
                total <= MOST_BYTES && splitter.feed(bytes).into_iter().all(deliver)
            });
            let is_flood = total > MOST_BYTES;
            splitter.finish().filter(|_| !is_flood).map(deliver);
            arrivals.send(is_flood.then_some(Arrival::Flood)).is_ok()
        });
        let errors = program.child.stderr.take();
        std::thread::spawn(move || {
            let mut kept = Vec::new();
            read_all(errors?, |bytes| {
                kept.extend(bytes);
                kept.drain(..kept.len().saturating_sub(KEPT_OF_COMPLAINTS));
                true
            });
            complain.send(kept).ok()
        });
        Ok(Pipes { input: Some(input), program, framing, complaints })
    }

    pub fn send(&self, messages: impl Iterator<Item = String>) {
        let framed = messages.map(|text| match self.framing {
            Framing::Lines => text + "\n",
            Framing::Lengths => format!("Content-Length: {}\r\n\r\n{text}", text.len()),
        });
        // A program that reads no more shows that by its silence or its end.
        self.input.as_ref().map(|input| input.send(framed.collect()));
    }

    pub fn close(&mut self) {
        self.input = None;
    }

    pub fn has_failed(&mut self) -> bool {
        self.program.status_within(Duration::ZERO).is_some_and(|it| !it.success())
    }

    /// Call it once the output has ended.
    pub fn gone(&mut self) -> Departure {
        let status = self.program.status_within(LAST_BREATH);
        let how = match status.map(|it| (it, it.code())) {
            None => "closed its output".to_owned(),
            Some((_, Some(code))) => format!("exited with status {code}"),
            Some((status, None)) => format!("was ended by {status}"),
        };
        Departure { is_clean: status.is_none_or(|it| it.success()), how }
    }

    pub fn last_complaints(&mut self) -> Vec<String> {
        const MOST_LINES: usize = 5;
        let bytes = self.complaints.recv_timeout(LAST_BREATH).unwrap_or_default();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<_> = text.lines().filter(|it| !it.trim().is_empty()).collect();
        let last = &lines[lines.len().saturating_sub(MOST_LINES)..];
        last.iter().map(|it| format!("it said: {}", shortened(it, 200))).collect()
    }
}
