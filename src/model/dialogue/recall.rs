//! What a protocol can read of the last move.
//!
//! Only `turns`, a rule's left side and `last is` read it. Two moves that agree on all that those
//! mention leave the same future behind them.

use super::Configuration;
use crate::model::language::protocol::{Argument, ExprKind, Head, Pattern, Turns};
use crate::model::language::{Move, Protocol};

/// Everything that looks at the last move.
pub(crate) struct Recall<'a> {
    turns: Turns,
    patterns: Vec<&'a Pattern>,
}

impl<'a> Recall<'a> {
    pub fn of(protocol: &'a Protocol) -> Self {
        let mut patterns = protocol.rules.iter().map(|rule| &rule.trigger).collect::<Vec<_>>();
        // A `let` that nothing calls counts too: stored certificates number their states by this.
        let bodies = protocol.definitions.iter().map(|definition| &definition.body);
        protocol.walk(protocol.expressions().into_iter().chain(bodies).collect(), |expr| {
            if let ExprKind::LastIs(pattern) = &expr.kind {
                patterns.push(pattern);
            }
            true
        });
        Recall { turns: protocol.turns, patterns }
    }

    /// A configuration with only as much of its last move as the protocol reads.
    pub fn identity(&self, now: Configuration) -> Configuration {
        Configuration { last: now.last.as_ref().map(|it| self.of_move(it)), ..now }
    }

    /// `made` with what nothing reads blanked out. It serves only to tell moves apart.
    pub fn of_move(&self, made: &Move) -> Move {
        let readers = || self.patterns.iter().filter(|pattern| pattern.head.admits(made.locution));
        let reads = |place: &Argument| !matches!(place, Argument::Any);
        let speaker = self.turns != Turns::Free || readers().any(|reader| reads(&reader.speaker));
        let locution =
            readers().any(|reader| reader.head != Head::Any || !reader.arguments.is_empty());
        let arguments = (made.arguments.iter().enumerate())
            .filter(|&(at, _)| readers().any(|reader| reader.arguments.get(at).is_some_and(reads)));
        Move {
            speaker: if speaker { made.speaker } else { 0 },
            locution: if locution { made.locution } else { usize::MAX },
            arguments: arguments.map(|(_, value)| value.clone()).collect(),
        }
    }
}
