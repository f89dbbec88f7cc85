//! JSON messages out of captures as people have them. Nothing here knows any protocol.

mod events;
mod extent;
mod frames;
mod har;
mod labels;

use serde_json_borrow::Value as Json;

pub use self::events::Events;
pub use self::frames::{content_length, is_framing, read};
pub use self::labels::{Direction, Record};
use crate::base::error::Result;
use crate::model::language::Protocol;
use crate::runtime::logs::Line;

/// What a capture says of a message.
#[derive(Clone, Copy, Default)]
pub struct Origin<'a> {
    pub line: usize,
    pub connection: &'a str,
    pub direction: Option<Direction>,
    /// Whether it is the data of a server-sent event.
    pub is_event: bool,
    pub http: Option<Http<'a>>,
}

/// A message's place in an HTTP archive.
#[derive(Clone, Copy)]
pub struct Http<'a> {
    /// The number of its entry, from 1.
    pub entry: usize,
    /// What `$http` gives.
    pub facts: &'a Json<'a>,
    pub is_response: bool,
    /// Whether each earlier entry had ended when this one began.
    pub is_after_all: bool,
    /// Whether it came on a stream that the archive does not place in time.
    pub is_loose: bool,
}

/// Takes what a capture holds, in order.
pub trait Listener {
    /// The protocol whose agents and `session` the capture is read with.
    fn protocol(&self) -> &Protocol;
    /// Is called for each line, to check the limits.
    fn pace(&mut self, line: &Line) -> Result<()>;
    /// A message, or an array of them that was sent as one.
    fn message(&mut self, value: &Json<'_>, origin: Origin<'_>) -> Result<()>;
    fn unreadable(&mut self, origin: Origin<'_>, cause: &str) -> Result<()>;
    /// A line that holds no message.
    fn skipped(&mut self, line: usize);
    /// The capture says that a connection has closed.
    fn closed(&mut self, connection: &str) -> Result<()>;
    /// The capture has left out what came on one of a connection's streams.
    fn unrecorded(&mut self, origin: Origin<'_>);
}
