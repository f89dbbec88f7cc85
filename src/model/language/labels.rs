//! The text of moves in a protocol that stands for an automaton: each is one of its labels.

use hashbrown::HashMap;
use itertools::Itertools;

use super::value::Scalar;
use super::{Move, Problem, Unread};
use crate::base::diagnostic::{did_you_mean, printable};
use crate::base::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Labelling {
    /// By locution: its speaker, and its label as one line that reads back.
    moves: Vec<(Scalar, String)>,
    /// Each way to write a label. One that two labels share has neither.
    locutions: HashMap<String, Option<usize>>,
}

/// Diagrams and their users space a label as they please.
fn loosely(text: &str) -> String {
    text.split('/').map(|part| part.split_whitespace().join(" ")).join("/")
}

impl Labelling {
    pub fn new(labels: &[(Scalar, &str)]) -> Self {
        let line = |label: &str| match printable(label) {
            text if text.is_empty() || text.trim() != text => format!("\"{text}\""),
            text => text.into_owned(),
        };
        let moves = labels.iter().map(|&(speaker, label)| (speaker, line(label))).collect_vec();
        let mut locutions = HashMap::new();
        for (locution, (_, label)) in labels.iter().enumerate() {
            for spelling in [loosely(label), format!("\"{label}\"")] {
                locutions.entry(spelling).and_modify(|it| *it = None).or_insert(Some(locution));
            }
        }
        locutions.extend(moves.iter().enumerate().map(|(at, it)| (it.1.clone(), Some(at))));
        Labelling { moves, locutions }
    }

    pub fn text(&self, made: &Move) -> String {
        self.moves[made.locution].1.clone()
    }

    /// `None` if the line is blank or a comment.
    pub fn read(&self, line: &str) -> Result<Option<Move>, Unread> {
        let line =
            unicode_normalization::UnicodeNormalization::nfc(line.trim()).collect::<String>();
        let bare =
            if line.starts_with("//") { "" } else { line.split(" //").next().unwrap_or_default() };
        let spellings = [line.clone(), loosely(&line), loosely(bare)];
        match spellings.iter().filter(|it| !it.is_empty()).find_map(|it| *self.locutions.get(it)?) {
            Some(locution) => {
                Ok(Some(Move { speaker: self.moves[locution].0, locution, arguments: Vec::new() }))
            }
            None if bare.is_empty() => Ok(None),
            None => Err(Unread::Foreign(Problem {
                help: did_you_mean(bare, self.moves.iter().map(|it| it.1.as_str())),
                ..Problem::new(Span::default(), format!("the protocol has no label `{bare}`"))
            })),
        }
    }
}
