//! The readers of Mermaid's and PlantUML's state diagrams, and the statements that they share.
//!
//! They refuse each line that they do not know, so that none can hide a transition.

mod blocks;
pub(super) mod markdown;
pub(super) mod mermaid;
mod mermaid_text;
mod mermaid_traps;
mod mermaid_writer;
pub(super) mod plantuml;
mod plantuml_text;
mod preprocessor;
pub(super) mod style_sheet;
mod syntax;

use hashbrown::HashMap;

use self::blocks::{Blocks, Language, Mention};
pub use self::mermaid_writer::write_mermaid;
use super::chart::{Arrow, Chart, Kind, Node};
use super::lines::Line;
use super::{Automaton, ReadOptions};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::base::source::Source;

/// A diagram as it is being read.
pub(super) struct Diagram<'a> {
    budget: &'a Budget,
    chart: Chart<'a>,
    blocks: Blocks<'a>,
    numbers: HashMap<&'a str, Node>,
    /// Each arrow to a history such as `a[H]`, by its position, and the state `a`.
    resumptions: Vec<(usize, Node)>,
    /// The state that the last statement declared, which a `{` on the next line opens.
    just_declared: Option<&'a str>,
    differs_from_format_1: bool,
    style_sheets: Vec<style_sheet::StyleSheet>,
}

impl<'a> Diagram<'a> {
    fn new(source: &'a Source, language: Language, budget: &'a Budget) -> Self {
        Diagram {
            budget,
            chart: Chart::new(source),
            blocks: Blocks::new(language),
            numbers: HashMap::new(),
            resumptions: Vec::new(),
            just_declared: None,
            differs_from_format_1: false,
            style_sheets: Vec::new(),
        }
    }

    /// The vertex for `id`, whose region is settled only at the end.
    fn vertex(&mut self, id: &'a str, line: Line<'a>) -> Node {
        *self.numbers.entry(id).or_insert_with(|| {
            let node = self.chart.add(Kind::State, self.blocks.region, line);
            self.chart.vertices[node].id = Some(id);
            node
        })
    }

    fn state(&mut self, id: &'a str, mention: Mention, line: Line<'a>) -> Node {
        self.blocks.mention(id, mention, line);
        self.vertex(id, line)
    }

    /// The name that is displayed in place of a state's identifier, once one is given.
    fn title(&mut self, state: Node) -> &mut Option<String> {
        &mut self.chart.vertices[state].title
    }

    /// Adds a line below a state's title.
    fn describe(&mut self, state: Node, line: &str) {
        if !line.is_empty() {
            self.chart.vertices[state].description.extend(["\n", line]);
            self.differs_from_format_1 = true;
        }
    }

    fn set_kind(&mut self, state: Node, kind: Kind, line: Line) -> Result<()> {
        let earlier = std::mem::replace(&mut self.chart.vertices[state].kind, kind);
        if earlier != Kind::State && earlier != kind {
            let message = format!("`{}` is declared as two kinds of state", self.chart.id(state));
            return Err(line.error(message, "give each its own identifier"));
        }
        Ok(())
    }

    fn open(&mut self, id: &'a str, line: Line<'a>) -> Result<()> {
        let state = self.state(id, Mention::Declaration, line);
        self.blocks.open(&mut self.chart, state, line)
    }

    fn divide(&mut self, line: Line) -> Result<()> {
        self.blocks.divide(&mut self.chart, line)
    }

    /// Its ends are as [`syntax::endpoint`] gives them.
    fn arrow(&mut self, from: &'a str, to: &'a str, label: Option<String>, line: Line<'a>) {
        self.differs_from_format_1 |= label.as_deref() == Some("i");
        let mention = if from == "[*]" { Mention::First } else { Mention::Passing };
        let from = self.end(from, Kind::Start, Mention::Passing, line).0;
        let (to, resumed) = self.end(to, Kind::Final, mention, line);
        self.resumptions.extend(resumed.map(|state| (self.chart.arrows.len(), state)));
        self.chart.arrows.push(Arrow { from, to, label, line });
    }

    /// The vertex at one end of an arrow, where `[*]` is a `star`; and for `a[H]`, the state `a`.
    fn end(
        &mut self,
        text: &'a str,
        star: Kind,
        mention: Mention,
        line: Line<'a>,
    ) -> (Node, Option<Node>) {
        let (id, kind) = match text.split_once('[') {
            None => return (self.state(text, mention, line), None),
            Some((id, "H]")) => (id, Kind::History),
            Some((id, "H*]")) => (id, Kind::DeepHistory),
            Some((id, _)) => (id, star),
        };
        if id.is_empty() {
            return (self.chart.mark(self.blocks.region, kind, line), None);
        }
        let state = self.vertex(id, line);
        let first = self.chart.vertices[state].inner.first().copied();
        let region = first.unwrap_or_else(|| self.chart.add_region(Some(state)));
        (self.chart.mark(region, kind, line), Some(state))
    }

    pub fn finish(mut self, options: &ReadOptions) -> Result<Automaton> {
        self.blocks.finish(&mut self.chart)?;
        let mut vertices = self.chart.vertices.iter();
        if let Some(it) = vertices.find(|it| it.kind != Kind::State && !it.inner.is_empty()) {
            let help = "remove its stereotype, or its block";
            return Err(it.line.error("only a plain state can hold other states", help));
        }
        resume_every_region(&mut self.chart, self.resumptions);
        let mut automaton = self.chart.finish(options, self.budget)?;
        automaton.differs_from_format_1 |= self.differs_from_format_1;
        Ok(Automaton { unread_style_sheets: self.style_sheets, ..automaton })
    }
}

/// Makes each arrow to `a[H]` fork into the history of every region of `a`.
fn resume_every_region(chart: &mut Chart, resumptions: Vec<(usize, Node)>) {
    let mut forks = HashMap::new();
    for (at, state) in resumptions {
        let Arrow { to, line, .. } = chart.arrows[at];
        if chart.vertices[state].inner.len() > 1 {
            chart.arrows[at].to = *forks.entry(to).or_insert_with(|| {
                let entry = chart.add(Kind::Entry, chart.vertices[to].region, line);
                for region in chart.vertices[state].inner.clone() {
                    let history = chart.mark(region, chart.vertices[to].kind, line);
                    chart.add_bare_arrow(entry, history, line);
                }
                entry
            });
        }
    }
}
