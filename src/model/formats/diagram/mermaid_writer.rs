//! Writes Mermaid's `stateDiagram`.

use std::io::{self, BufWriter, Write};

use itertools::Itertools;

use super::mermaid_text::{EMPTY, escape};
use crate::model::lts::{END, Lts};

/// Writes `lts` as a Mermaid state diagram. A terminating state has an arrow to `[*]`.
pub fn write_mermaid(lts: &Lts, out: &mut dyn Write) -> io::Result<()> {
    let labels = lts.labels().iter().map(|label| escape(label)).collect_vec();
    let mut out = BufWriter::new(out);
    writeln!(out, "stateDiagram-v2")?;
    // Listed first, so that they read back with the same numbers.
    for state in lts.states() {
        writeln!(out, "    s{state}")?;
    }
    // In a diagram with no labels, the first state's name would read back as a step.
    if lts.states().all(|state| lts.steps(state).iter().all(|step| step.is_termination(state))) {
        writeln!(out, "    s{} : {EMPTY}", lts.initial())?;
    }
    writeln!(out, "    [*] --> s{}", lts.initial())?;
    for state in lts.states() {
        for step in lts.steps(state) {
            if step.label == END && step.target == state {
                writeln!(out, "    s{state} --> [*]")?;
            } else {
                let label = &labels[step.label as usize];
                writeln!(out, "    s{state} --> s{} : {label}", step.target)?;
            }
        }
    }
    out.flush()
}
