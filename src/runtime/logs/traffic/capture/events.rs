//! Server-sent events, put together from the lines of a body.

#[derive(Default)]
pub struct Events {
    kind: String,
    data: String,
    /// Whether an event has had an id, so that the stream can be resumed.
    pub has_ids: bool,
}

impl Events {
    /// The type and the data of each event in a whole body.
    pub fn all_in(body: &str) -> Vec<(String, String)> {
        let mut events = Events::default();
        let lines = body.split("\r\n").flat_map(|it| it.split(['\r', '\n'])).chain([""]);
        lines.filter_map(|line| events.after(line)).collect()
    }

    /// The type and the data of the event that `line` ends, if it ends one.
    pub fn after(&mut self, line: &str) -> Option<(String, String)> {
        if let Some(more) = line.strip_prefix("data:") {
            self.data += more;
            self.data.push('\n');
        } else if let Some(named) = line.strip_prefix("event:") {
            named.trim().clone_into(&mut self.kind);
        }
        self.has_ids |= line.starts_with("id:");
        (line.is_empty() && !self.data.is_empty())
            .then(|| (std::mem::take(&mut self.kind), std::mem::take(&mut self.data)))
    }
}
