//! What shows a difference: one dialogue, or a branching argument.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::certificate::evidence::{BitOrder, Unfollowed};
use crate::engine::utterance::Utterance;
use crate::model::dialogue::{Lens, Way, outcome_texts};
use crate::model::lts::Side;
use crate::model::time_partition::Cell;

/// A dialogue that one side has and the other cannot match.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Witness {
    /// Whose dialogue it is.
    pub side: Side,
    /// Its moves in that input's own names, as `replay` reads them; for an automaton, its labels.
    pub dialogue: Vec<String>,
    /// The commitments at its end, if it is terminating and the view shows them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Vec<String>>,
    /// The same moves with their details, and an `END` wherever it matters that the dialogue
    /// could have ended before it went on.
    pub steps: Vec<Utterance>,
    /// What the other side lacks.
    pub gap: Gap,
}

impl Witness {
    /// Makes each step on the reference semantics, which must agree that the dialogue can end at
    /// each `None`, and wherever `gap` says that it ends or is stuck.
    pub(super) fn replayed(
        lens: &Lens<'_>,
        side: Side,
        ways: impl IntoIterator<Item = Option<Way>>,
        gap: Gap,
    ) -> Result<Self> {
        let (protocol, mut steps) = (lens.protocol, Vec::new());
        let confirm = |holds: bool| {
            holds
                .then_some(())
                .ok_or_else(|| Error::internal("the reference semantics ends a dialogue otherwise"))
        };
        let can_end =
            |now: &_| confirm(protocol.status(now).is_ok_and(|status| status.is_terminating()));
        let mut now = protocol.start();
        for way in ways {
            let (step, after) = match way {
                Some((alternative, made)) => Utterance::made(lens, &now, alternative, &made)?,
                None => can_end(&now).map(|()| (Utterance::bare("END", "END"), now))?,
            };
            steps.push(step);
            now = after;
        }
        let ends = matches!(gap, Gap::CannotEnd(_) | Gap::NoOutcome { .. });
        if ends {
            can_end(&now)?;
        } else if matches!(gap, Gap::CannotStop(_)) {
            confirm(protocol.successors(&now).is_ok_and(|next| next.is_empty()))?;
        }
        let outcome =
            (ends && lens.view.holdings.is_some()).then(|| outcome_texts(&lens.outcome(&now)));
        let dialogue =
            steps.iter().filter(|it| !it.is_ending()).map(|it| it.text.clone()).collect();
        Ok(Witness { side, dialogue, outcome, steps, gap })
    }

    /// It as evidence, if it is a distinguishing trace.
    pub(crate) fn unfollowed(&self, bits: BitOrder) -> Option<Unfollowed> {
        let (then_ends, then_stops) =
            (matches!(self.gap, Gap::CannotEnd(_)), matches!(self.gap, Gap::CannotStop(_)));
        let (moves, labels) =
            self.steps.iter().map(|step| (step.text.clone(), step.label.clone())).unzip();
        let is_trace = then_ends || then_stops || matches!(self.gap, Gap::CannotFollow(_));
        is_trace.then_some(Unfollowed {
            side: self.side,
            moves,
            labels,
            then_ends,
            then_stops,
            bits,
        })
    }
}

/// What the other side lacks.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Gap {
    /// It has no step with the same label as the last one.
    CannotFollow(Alternatives),
    /// It cannot end normally here.
    CannotEnd(Alternatives),
    /// It cannot be left here with no step and no way to end, as this side is.
    CannotStop(Alternatives),
    /// It cannot come to rest here and refuse as much as this side does.
    CannotRefuse {
        /// This side offers none of these, and the other offers one wherever it comes to rest.
        refused: Vec<String>,
    },
    /// It cannot step silently for ever here, as this side does.
    CannotDiverge {
        /// How many of the last steps form the cycle.
        cycle: usize,
    },
    /// It cannot rule out as much here as this side does.
    CannotRuleOut {
        /// Weak traces, as their labels. This side can go on with none of them, and the other side
        /// with at least one wherever it is.
        futures: Vec<Vec<String>>,
    },
    /// It cannot follow the dialogue as far as here, where this side can end.
    CannotReachEnd {
        /// How many of the moves it can follow.
        followed: usize,
    },
    /// It does not reach the outcome at any length in the cell.
    NoOutcome {
        /// The lengths in question.
        cell: Cell,
        /// Its least and greatest length for that outcome, if it is known to have it.
        #[serde(skip_serializing_if = "Option::is_none")]
        elsewhere: Option<Cell>,
    },
}

/// What a side could do instead.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Alternatives {
    /// The commitments that stand, if the view shows nothing but them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commitments: Option<Vec<String>>,
    /// Then, the commitments after each of `labels`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reachable: Vec<Vec<String>>,
    /// Then too, where it is known, a move for each of `labels`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<String>,
    /// Some labels of its steps, those most like the missing one first.
    pub labels: Vec<String>,
    /// How many more labels it has.
    pub more: usize,
    /// Whether it could end normally.
    pub can_end: bool,
}

impl Alternatives {
    /// Lists the few of `options` whose labels start most like `missing`, and gives what comes with those.
    pub(super) fn most_like<T>(
        missing: &str,
        options: impl Iterator<Item = (String, T)>,
        can_end: bool,
    ) -> (Self, Vec<T>) {
        const MOST_LISTED: usize = 5;
        let likeness =
            |label: &str| label.chars().zip(missing.chars()).take_while(|(a, b)| a == b).count();
        let mut options = options.sorted_by_key(|(label, _)| std::cmp::Reverse(likeness(label)));
        let (labels, listed) = options.by_ref().take(MOST_LISTED).unzip();
        (Alternatives { labels, more: options.len(), can_end, ..Alternatives::default() }, listed)
    }
}

/// A way to beat every answer of the other side, as a tree that starts at its first challenge.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Argument {
    /// Whether it is known that no single dialogue separates the two.
    pub same_dialogues: bool,
    /// Each challenge comes before those that follow from it.
    pub challenges: Vec<Challenge>,
}

/// One side's step, with every answer of the other.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Challenge {
    /// Who makes it.
    pub side: Side,
    /// The step, or `None` for ending the dialogue or handing over.
    pub step: Option<Utterance>,
    /// The silent steps that lead up to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Utterance>,
    /// The silent steps that follow it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Utterance>,
    /// Whether the step and those after it are a silent cycle, to be repeated for ever.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_endless: bool,
    /// Whether it makes no step, but hands the lead to the other side, which first steps silently.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hands_over: bool,
    /// The answers, one for each class of bisimilar results.
    pub answers: Vec<Answer>,
    /// How many further answers fail too, and are not listed.
    pub more_answers: usize,
    /// If there is no answer, what the other side could do instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instead: Option<Alternatives>,
}

impl Challenge {
    /// Ending the dialogue, with no answer yet.
    pub fn new(side: Side) -> Self {
        let (step, before, after, is_endless, hands_over, answers, more_answers, instead) =
            Default::default();
        Challenge {
            side,
            step,
            before,
            after,
            is_endless,
            hands_over,
            answers,
            more_answers,
            instead,
        }
    }
}

/// One answer to a challenge.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Answer {
    /// The answering step. Its label is empty if the side stays where it is.
    pub step: Utterance,
    /// The silent steps that lead up to it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before: Vec<Utterance>,
    /// The silent steps that follow it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after: Vec<Utterance>,
    /// Whether the steps before it already give something up, so that the argument goes on from
    /// there, with the challenge taken back.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub goes_back: bool,
    /// How many more answers come to the same.
    pub alike: usize,
    /// The position of the challenge that defeats it, unless the argument was cut short there.
    pub defeat: Option<usize>,
}

impl Answer {
    /// One step, not yet defeated.
    pub fn new(step: Utterance) -> Self {
        let (before, after, goes_back, alike, defeat) = Default::default();
        Answer { step, before, after, goes_back, alike, defeat }
    }
}
