//! One connection that is judged as it happens, from its start and with every sender known.

use serde_json::Value;
use serde_json_borrow::Value as Json;

use super::capture::{Direction, Origin};
use super::keys::Keys;
use super::message::Captured;
use super::model::Model;
use super::watch::{Heard, Watch};
use super::wording::Wording;
use crate::base::error::Result;
use crate::model::language::Move;
use crate::model::language::bindings::MessageKind;
use crate::model::language::value::Scalar;
use crate::runtime::logs::findings::Findings;
use crate::runtime::logs::{Coverage, Finding, Options};

pub struct Live<'a> {
    watch: Watch<'a>,
    keys: Keys,
    options: Options,
}

/// What the monitor makes of a message.
pub struct Judged {
    pub kind: MessageKind,
    /// The message as a report may give it.
    pub text: String,
    pub moves: Vec<Move>,
    /// For a response, the number of its request.
    pub request: Option<usize>,
    /// The revision that it settles on.
    pub revision: Option<String>,
    pub findings: Vec<Finding>,
    /// Whether it is legal only if it has crossed another.
    pub has_crossed: bool,
    /// Why the model cannot follow it.
    pub doubt: Option<String>,
}

impl<'a> Live<'a> {
    pub fn new(model: &'a Model<'a>, options: Options) -> Self {
        let options = Options { whole: true, judge: None, ..options };
        Live { watch: Watch::new(model, ""), keys: Keys::default(), options }
    }

    /// What [`Live::hear`] would say. It changes nothing.
    pub fn consider(&mut self, message: &Value, sender: Scalar, number: usize) -> Result<Judged> {
        let before = self.watch.clone();
        let judged = self.hear(message, sender, number, false);
        self.watch = before;
        judged
    }

    /// `number` counts from 1, and is a finding's line.
    pub fn hear(
        &mut self,
        message: &Value,
        sender: Scalar,
        number: usize,
        is_in_batch: bool,
    ) -> Result<Judged> {
        let Live { watch, keys, options } = self;
        let (model, value, mut unheeded) = (watch.model, Json::from(message), |_: &Finding| ());
        let findings = Findings::new(options, model.protocol, "the dialogue", &mut unheeded)?;
        let direction = Some(Direction::From(sender));
        let origin = Origin { line: number, direction, ..Origin::default() };
        let captured = Captured { value: &value, origin, number: number as u64, is_in_batch };
        let mut message = watch.wire.read(model, captured, true, keys);
        let crossed =
            |watch: &Watch<'_>| watch.dialogues.iter().map(|it| it.crossed).sum::<usize>();
        let crossed_before = crossed(watch);
        let restarts = watch.hear(&mut message, keys, &findings)? == Heard::Restart;
        watch.wire.remember(model, &message, true);
        let found = std::mem::take(&mut watch.outbox);
        found.iter().for_each(|(at, finding)| watch.count(*at, finding, &findings));
        let wording =
            Wording { model, message: &message, keys, findings: &findings, conversation: "" };
        let moves = message.accounts.iter().take(1).flat_map(|it| &it.moves);
        let is_final = !matches!(message.kind, MessageKind::Request | MessageKind::Notification);
        Ok(Judged {
            kind: message.kind,
            text: wording.text(),
            moves: moves.map(|it| it.0.clone()).collect(),
            request: Some(message.seen as usize).filter(|&it| it > 0),
            revision: message.bound.revision.clone().filter(|_| is_final),
            findings: found.into_iter().map(|it| it.1).collect(),
            has_crossed: crossed(watch) > crossed_before,
            doubt: (message.bound.defect.clone())
                .or(restarts.then(|| "it starts the conversation again".to_owned())),
        })
    }

    /// The topics with a key that an agent is committed to.
    pub fn debts(&self, agent: Scalar) -> Vec<Scalar> {
        let all = self.watch.dialogues.iter().flat_map(|it| it.knowledge().commitments());
        let is_keyed = |topic| self.watch.model.protocol.key_of_topic(topic).is_some();
        all.filter(|it| it.0 == agent && is_keyed(it.1)).map(|it| it.1).collect()
    }

    pub fn coverage(&self) -> Coverage {
        self.watch.counts.coverage(self.watch.model.protocol)
    }
}
