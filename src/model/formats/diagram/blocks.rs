//! The `state a { ... }` blocks of a diagram, and which of them each state is drawn in.
//!
//! An identifier names one state wherever it stands, so a state can be named in several blocks.

use hashbrown::HashMap;

use super::syntax::never_closed;
use crate::base::error::Result;
use crate::model::formats::chart::{Chart, DEEPEST_NESTING, Node, Region, TOP, too_deep};
use crate::model::formats::lines::Line;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Language {
    /// Draws a state in the last block that names it.
    Mermaid,
    /// Draws a state where it is first declared, or else where it is first named.
    PlantUml,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mention {
    /// In an arrow or a note.
    Passing,
    /// As the target of an arrow from `[*]`.
    First,
    Declaration,
}

struct Home<'a> {
    region: Region,
    is_declared: bool,
    /// A line which suggests that the state was meant to be elsewhere.
    dispute: Option<Line<'a>>,
}

struct Block<'a> {
    id: &'a str,
    line: Line<'a>,
    /// The region that was being read before it.
    outer: Region,
}

pub(super) struct Blocks<'a> {
    language: Language,
    /// The region that is being read.
    pub region: Region,
    open: Vec<Block<'a>>,
    homes: HashMap<&'a str, Home<'a>>,
    /// Each `state a` by itself in a Mermaid block, which Mermaid ignores.
    claims: Vec<(&'a str, Region, Line<'a>)>,
}

impl<'a> Blocks<'a> {
    pub fn new(language: Language) -> Self {
        let (open, homes, claims) = Default::default();
        Blocks { language, region: TOP, open, homes, claims }
    }

    pub fn mention(&mut self, id: &'a str, mention: Mention, line: Line<'a>) {
        let (region, is_declared) = (self.region, mention == Mention::Declaration);
        if self.open.iter().any(|block| block.id == id) {
            return;
        }
        let home = self.homes.entry(id).or_insert(Home { region, is_declared, dispute: None });
        let is_around = self.open.iter().any(|block| block.outer == home.region);
        let (moves, is_disputed) = match self.language {
            Language::Mermaid => {
                (region != TOP, region != TOP && (mention == Mention::Passing || !is_around))
            }
            // Its earlier versions left a state in the block that first named it.
            Language::PlantUml => (
                is_declared && !home.is_declared,
                is_declared && if home.is_declared { region != TOP } else { !is_around },
            ),
        };
        if is_disputed && home.region != region {
            home.dispute = Some(line);
        }
        if moves {
            (home.region, home.is_declared) = (region, is_declared);
        }
    }

    pub fn claim(&mut self, id: &'a str, line: Line<'a>) {
        self.claims.extend((self.region != TOP).then_some((id, self.region, line)));
    }

    pub fn open(&mut self, chart: &mut Chart<'a>, state: Node, line: Line<'a>) -> Result<()> {
        if self.open.len() == DEEPEST_NESTING {
            return Err(too_deep(line));
        }
        let inner = match chart.vertices[state].inner[..] {
            [] => chart.add_region(Some(state)),
            [only] => only,
            _ => {
                let message = "this state has regions already, and is opened again";
                return Err(line.error(message, "write all its regions in one block"));
            }
        };
        let outer = std::mem::replace(&mut self.region, inner);
        self.open.push(Block { id: chart.id(state), line, outer });
        Ok(())
    }

    pub fn divide(&mut self, chart: &mut Chart<'a>, line: Line) -> Result<()> {
        if self.open.is_empty() && self.language == Language::Mermaid {
            let help = "put `state NAME { ... }` around the regions";
            return Err(line.error("Mermaid has concurrent regions only inside a state", help));
        }
        self.region = chart.add_region(chart.owners[self.region]);
        Ok(())
    }

    pub fn close(&mut self, line: Line) -> Result<()> {
        let unopened = || line.error("no state is open here", "remove it, or add `state NAME {`");
        self.region = self.open.pop().ok_or_else(unopened)?.outer;
        Ok(())
    }

    /// Puts each state of `chart` in its region.
    pub fn finish(mut self, chart: &mut Chart<'a>) -> Result<()> {
        if let Some(block) = self.open.last() {
            return Err(never_closed(block.line, "}"));
        }
        for (id, region, line) in self.claims {
            let home = Home { region, is_declared: true, dispute: None };
            if self.homes.entry(id).or_insert(home).region != region {
                let message = format!("Mermaid ignores this line, and draws `{id}` elsewhere");
                return Err(line.error(message, format!("write `{id}` without `state`")));
            }
        }
        for node in 0..chart.vertices.len() {
            let Some(home) = chart.vertices[node].id.and_then(|id| self.homes.get(id)) else {
                continue;
            };
            chart.vertices[node].region = home.region;
            if let Some(line) = home.dispute {
                let place = chart.owners[home.region]
                    .map_or("at the top".to_owned(), |owner| format!("in `{}`", chart.id(owner)));
                let id = chart.id(node);
                let text = format!("`{id}` is named elsewhere too; it is one state, drawn {place}");
                chart.remark(line, text);
            }
        }
        chart.check_nesting()
    }
}
