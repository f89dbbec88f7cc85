//! Evidence as one line of steps, each of which can be made again.

use crate::base::error::{Error, Result};
use crate::engine::relation::{Argument, Witness};
use crate::engine::utterance::{Utterance, Via};
use crate::model::dialogue::Way;
use crate::model::lts::{Side, State};
use crate::model::observed::Subject;

/// Of a longer dialogue, the first and the last half of so many moves are shown.
const MOST_SHOWN: usize = 60;

/// Whether the move with this number is shown, in a dialogue of `length`.
pub(super) fn is_shown(number: usize, length: usize) -> bool {
    number <= MOST_SHOWN / 2 || number + MOST_SHOWN / 2 > length
}

/// How a step is made.
#[derive(Clone, Debug)]
pub(super) enum Taken {
    Move(Way),
    Target(State),
}

/// One step of one side.
#[derive(Clone, Debug)]
pub(super) struct Cue<'a> {
    pub side: Side,
    pub said: &'a Utterance,
    /// `None` if the side answers by staying where it is.
    pub taken: Option<Taken>,
    /// Whether the evidence says that the dialogue can end after it.
    pub can_end: bool,
}

pub(super) fn of_witness<'a>(witness: &'a Witness, sides: &[Subject; 2]) -> Result<Vec<Cue<'a>>> {
    let ending = witness.outcome.is_some();
    let mut cues = cues(witness.steps.iter().map(|said| (witness.side, said)), sides)?;
    cues.last_mut().into_iter().for_each(|last| last.can_end |= ending);
    Ok(cues)
}

/// A page steps through so many lines of play of an argument.
const MOST_LINES: usize = 6;

/// The first lines of play, in the order in which a report gives them.
pub(super) fn of_argument<'a>(
    argument: &'a Argument,
    sides: &[Subject; 2],
) -> Result<Vec<Vec<Cue<'a>>>> {
    let (mut lines, mut open) = (Vec::new(), vec![(Vec::new(), argument.challenges.first())]);
    while let Some((mut steps, next)) = open.pop().filter(|_| lines.len() < MOST_LINES) {
        if let Some(challenge) = next {
            let own = challenge.before.iter().chain(&challenge.step).chain(&challenge.after);
            steps.extend(own.map(|said| (challenge.side, said)));
        }
        let Some(challenge) = next.filter(|it| !it.answers.is_empty()) else {
            lines.push(cues(steps.into_iter(), sides)?);
            continue;
        };
        for (position, answer) in challenge.answers.iter().enumerate().take(MOST_LINES).rev() {
            let mut line = if position > 0 { steps.clone() } else { std::mem::take(&mut steps) };
            let other = answer.before.iter().chain([&answer.step]).chain(&answer.after);
            line.extend(other.map(|said| (challenge.side.other(), said)));
            // After an answer that takes the challenge back, the play is no longer one line.
            open.push((
                line,
                answer.defeat.filter(|_| !answer.goes_back).map(|at| &argument.challenges[at]),
            ));
        }
        open.drain(..open.len().saturating_sub(MOST_LINES));
    }
    Ok(lines)
}

fn cues<'a>(
    steps: impl Iterator<Item = (Side, &'a Utterance)>,
    sides: &[Subject; 2],
) -> Result<Vec<Cue<'a>>> {
    let mut cues = Vec::<Cue<'a>>::new();
    for (side, said) in steps {
        if said.is_ending() {
            cues.iter_mut()
                .rfind(|cue| cue.side == side)
                .into_iter()
                .for_each(|last| last.can_end = true);
            continue;
        }
        let taken = said.via.map(|via| match via {
            Via::Target(state) => Ok(Taken::Target(state)),
            Via::Declaration(alternative) => {
                let made = sides[side]
                    .protocol()
                    .and_then(|it| it.vocabulary.read_move(&said.text).ok()?);
                let made = made.ok_or_else(|| Error::internal("a step is not a move"))?;
                Ok::<_, Error>(Taken::Move((alternative, made)))
            }
        });
        cues.push(Cue { side, said, taken: taken.transpose()?, can_end: false });
    }
    Ok(cues)
}
