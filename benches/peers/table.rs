//! The measurements for one notion, as a Markdown table.

use itertools::Itertools;

use crate::name;
use crate::shapes::Shape;
use crate::tools::{Measurement, Tool};

/// What each tool did on one shape.
pub struct Row {
    pub shape: Shape,
    pub runs: Vec<(Tool, Option<Measurement>)>,
}

/// A column's title, and its value in a row that has the measurements for it.
type Ratio = (&'static str, fn(&Row) -> Option<f64>);

/// A peer that was stopped counts with the time that it had, so a ratio may be too low.
const RATIOS: [Ratio; 4] = [
    ("mCRL2 ÷ dialeq", |row| {
        Some(row.of(Tool::Ltscompare)?.seconds / row.of(Tool::Dialeq)?.seconds)
    }),
    ("Faster peer ÷ dialeq", |row| {
        let peers = row.runs.iter().filter(|(tool, _)| tool.is_peer());
        let least = peers.filter_map(|(_, run)| run.map(|run| run.seconds)).reduce(f64::min)?;
        Some(least / row.of(Tool::Dialeq)?.seconds)
    }),
    ("Memory ÷ MERC's", |row| {
        Some(
            row.of(Tool::Dialeq)?.mebibytes
                / row.of(Tool::Merc).filter(|run| run.holds.is_some())?.mebibytes,
        )
    }),
    ("Counterexample ÷ verdict", |row| {
        Some(row.of(Tool::Counterexample)?.seconds / row.of(Tool::Dialeq)?.seconds)
    }),
];

impl Row {
    fn of(&self, wanted: Tool) -> Option<Measurement> {
        self.runs.iter().find(|(tool, _)| *tool == wanted)?.1
    }
}

/// Seconds and peak MiB.
pub fn cell(run: Option<Measurement>) -> String {
    match run {
        None => "none".to_owned(),
        Some(Measurement { holds: None, seconds, .. }) => format!("over {seconds:.0}"),
        Some(Measurement { seconds: seconds @ ..0.1, mebibytes, .. }) => {
            format!("{seconds:.3} / {mebibytes:.0}")
        }
        Some(Measurement { seconds, mebibytes, .. }) => format!("{seconds:.2} / {mebibytes:.0}"),
    }
}

pub fn table(tools: &[Tool], rows: &[Row]) -> String {
    let column = |title: String, cells: Vec<String>, last: String| {
        [title, "---".to_owned()].into_iter().chain(cells).chain([last]).collect_vec()
    };
    let shapes = rows.iter().map(|row| name(&row.shape)).collect();
    let mut columns = vec![column("Shape".to_owned(), shapes, "Geometric mean".to_owned())];
    for tool in tools {
        let cells = rows.iter().map(|row| cell(row.of(*tool))).collect();
        columns.push(column(name(tool), cells, String::new()));
    }
    let shown = |ratio: Option<f64>| ratio.map_or(String::new(), |ratio| format!("{ratio:.2}×"));
    for (title, ratio) in RATIOS {
        let logarithms = rows.iter().filter_map(ratio).map(f64::ln).collect_vec();
        if !logarithms.is_empty() {
            let mean = (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp();
            let cells = rows.iter().map(ratio).map(shown).collect();
            columns.push(column(title.to_owned(), cells, shown(Some(mean))));
        }
    }
    let line = |at: usize| format!("| {} |", columns.iter().map(|cells| &cells[at]).join(" | "));
    (0..columns[0].len()).map(line).join("\n")
}
