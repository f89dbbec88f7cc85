//! The connection to a program for one dialogue.

mod http;
mod pipes;

use std::sync::mpsc::{Receiver, sync_channel};
use std::time::{Duration, Instant};

use self::http::Http;
use self::pipes::Pipes;
use super::{Setting, Subject};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::model::language::bindings::sending::Framing;

/// A dialogue is broken off once the program has sent this much.
const MOST_BYTES: usize = 32 << 20;

pub const FLOOD: &str =
    "the program sent more than 32 MiB in one dialogue, and the rest was not read";

pub enum Arrival {
    Message(String),
    /// The status and the headers of the response to the message with this number.
    Head(usize, u16, serde_json::Value),
    /// That response has ended. It may be a stream that can be resumed.
    Tail {
        number: usize,
        can_resume: bool,
    },
    /// The program has gone.
    Gone(Departure),
    /// It has sent more than is read.
    Flood,
}

#[derive(Clone, Debug)]
pub struct Departure {
    /// Whether it exited with the status 0.
    pub is_clean: bool,
    pub how: String,
}

#[derive(Default)]
pub struct Outgoing {
    pub number: usize,
    /// `None` is an HTTP `DELETE`.
    pub text: Option<String>,
    pub headers: Vec<(String, String)>,
}

enum Carrier {
    Pipes(Pipes),
    Http(Http),
}

pub struct Link<'a> {
    setting: Setting<'a>,
    carrier: Carrier,
    /// `None` is the end of a program's output.
    arrivals: Receiver<Option<Arrival>>,
    bytes: usize,
}

impl<'a> Link<'a> {
    pub fn open(setting: Setting<'a>, framing: Framing) -> Result<Self> {
        let (sender, arrivals) = sync_channel(64);
        let carrier = match setting.subject {
            Subject::Command(command) => Carrier::Pipes(Pipes::open(command, framing, sender)?),
            Subject::Url { url, headers } => {
                Carrier::Http(Http::new(url, headers, setting.options.patience, sender)?)
            }
        };
        Ok(Link { setting, carrier, arrivals, bytes: 0 })
    }

    pub fn is_http(&self) -> bool {
        matches!(self.carrier, Carrier::Http(_))
    }

    /// It never waits. On a pipe, the messages are written at once.
    pub fn send(&mut self, messages: Vec<Outgoing>) {
        match &mut self.carrier {
            Carrier::Pipes(pipes) => pipes.send(messages.into_iter().filter_map(|it| it.text)),
            Carrier::Http(http) => messages.into_iter().for_each(|it| http.send(it)),
        }
    }

    /// Ends the program's input.
    pub fn close(&mut self) {
        if let Carrier::Pipes(pipes) = &mut self.carrier {
            pipes.close();
        }
    }

    /// What comes next, unless nothing does by `deadline`.
    pub fn next(&mut self, deadline: Instant) -> Result<Option<Arrival>> {
        const SLICE: Duration = Duration::from_millis(50);
        loop {
            self.setting.check()?;
            let left = deadline.saturating_duration_since(Instant::now());
            match (self.arrivals.recv_timeout(left.min(SLICE)), &mut self.carrier) {
                (Ok(Some(Arrival::Message(text))), _) => {
                    self.bytes += text.len();
                    let has_room = self.bytes <= MOST_BYTES;
                    return Ok(Some(if has_room {
                        Arrival::Message(text)
                    } else {
                        Arrival::Flood
                    }));
                }
                (Ok(Some(Arrival::Head(_, status, _))), _) if http::is_turned_away(status) => {
                    return Err(http::turned_away(status));
                }
                (Ok(Some(arrival)), _) => return Ok(Some(arrival)),
                (Ok(None), Carrier::Pipes(pipes)) => return Ok(Some(Arrival::Gone(pipes.gone()))),
                _ if left <= SLICE => return Ok(None),
                // What it has started may keep its output open.
                (_, Carrier::Pipes(pipes)) => {
                    if pipes.has_failed() {
                        return Ok(Some(Arrival::Gone(pipes.gone())));
                    }
                }
                (_, Carrier::Http(_)) => {}
            }
        }
    }

    /// Fails if the program fails by itself within `time`, before it has been sent anything.
    pub fn check_that_it_starts(mut self, time: Duration) -> Result<()> {
        let Some(Arrival::Gone(Departure { is_clean: false, how })) =
            self.next(Instant::now() + time)?
        else {
            return Ok(());
        };
        let mut error = Diagnostic::new(format!("the program does not start: it {how} at once"));
        if let Carrier::Pipes(pipes) = &mut self.carrier {
            error.notes = pipes.last_complaints();
        }
        Err(error.with_help("run the command by itself to see why").into())
    }
}
