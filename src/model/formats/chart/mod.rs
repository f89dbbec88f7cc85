//! A state diagram in either language, and the automaton that it means.
//!
//! A diagram with nested states, regions, forks or history is a statechart. It is first brought
//! into UML's form (`starts`, `branches`, `joins`). Its arrows are then chained into `transitions`,
//! and `flatten` follows those from one `configuration` to the next.

mod allowance;
mod branches;
mod configuration;
mod flat;
mod flatten;
mod joins;
mod selection;
mod starts;
mod transitions;

use std::borrow::Cow;

use hashbrown::HashMap;
use itertools::Itertools;

use self::allowance::Allowance;
use super::lines::Line;
use super::sketch::{START, find_initial};
use super::{Automaton, ReadOptions};
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::base::source::Source;

/// The name of the state that a labelled arrow to `[*]` leads to.
const FINISH: &str = "(end)";
pub(super) const DEEPEST_NESTING: usize = 100;

/// The number of a vertex.
pub(super) type Node = usize;
/// The number of a region: the inside of a state, or one of its concurrent parts.
pub(super) type Region = usize;
/// The region that is the diagram itself.
pub(super) const TOP: Region = 0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    State,
    Choice,
    Start,
    Final,
    Fork,
    Join,
    Entry,
    Exit,
    History,
    DeepHistory,
    /// Added, for a region that waits at a join for the others.
    Arrived,
}

impl Kind {
    fn is_bar(self) -> bool {
        matches!(self, Kind::Fork | Kind::Join)
    }

    fn is_point(self) -> bool {
        matches!(self, Kind::Entry | Kind::Exit)
    }

    fn is_history(self) -> bool {
        matches!(self, Kind::History | Kind::DeepHistory)
    }

    /// Whether it belongs to the frame of its region, and not among the states in it.
    fn is_fixture(self) -> bool {
        matches!(self, Kind::Start | Kind::Final) || self.is_point() || self.is_history()
    }
}

/// Anything that an arrow can join.
pub(super) struct Vertex<'a> {
    /// `None` for what the file gives no identifier, such as `[*]`.
    pub id: Option<&'a str>,
    /// The name that is displayed in place of the identifier.
    pub title: Option<String>,
    /// The lines below its name, each after a line break.
    pub description: String,
    pub kind: Kind,
    pub region: Region,
    pub inner: Vec<Region>,
    /// Its first mention.
    pub line: Line<'a>,
}

pub(super) struct Arrow<'a> {
    pub from: Node,
    pub to: Node,
    pub label: Option<String>,
    pub line: Line<'a>,
}

/// The vertices and arrows of a diagram, in the order of their first mention.
pub(super) struct Chart<'a> {
    source: &'a Source,
    pub vertices: Vec<Vertex<'a>>,
    /// By region: the state that it is in, unless it is at the top.
    pub owners: Vec<Option<Node>>,
    pub arrows: Vec<Arrow<'a>>,
    marks: HashMap<(Region, Kind), Node>,
    /// The likely first states of each region whose start is neither marked nor evident.
    unclear: HashMap<Region, Vec<Node>>,
    remarks: Vec<(usize, String)>,
}

impl<'a> Chart<'a> {
    pub fn new(source: &'a Source) -> Self {
        Chart {
            source,
            vertices: Vec::new(),
            owners: vec![None],
            arrows: Vec::new(),
            marks: HashMap::new(),
            unclear: HashMap::new(),
            remarks: Vec::new(),
        }
    }

    pub fn add(&mut self, kind: Kind, region: Region, line: Line<'a>) -> Node {
        let (description, inner) = (String::new(), Vec::new());
        self.vertices.push(Vertex {
            id: None,
            title: None,
            description,
            kind,
            region,
            inner,
            line,
        });
        self.vertices.len() - 1
    }

    pub fn add_region(&mut self, owner: Option<Node>) -> Region {
        let region = self.owners.len();
        self.owners.push(owner);
        owner.into_iter().for_each(|owner| self.vertices[owner].inner.push(region));
        region
    }

    pub fn add_bare_arrow(&mut self, from: Node, to: Node, line: Line<'a>) {
        self.arrows.push(Arrow { from, to, label: None, line });
    }

    /// A region's own `[*]` or `[H]`, which is added at its first use.
    pub fn mark(&mut self, region: Region, kind: Kind, line: Line<'a>) -> Node {
        self.marked(region, kind).unwrap_or_else(|| {
            let node = self.add(kind, region, line);
            self.marks.insert((region, kind), node);
            node
        })
    }

    pub fn marked(&self, region: Region, kind: Kind) -> Option<Node> {
        self.marks.get(&(region, kind)).copied()
    }

    /// Has the report say how a line was read, where its author may have meant something else.
    pub fn remark(&mut self, line: Line, text: String) {
        self.remarks.push((line.number as usize, text));
    }

    fn kind(&self, node: Node) -> Kind {
        self.vertices[node].kind
    }

    fn region(&self, node: Node) -> Region {
        self.vertices[node].region
    }

    fn parent(&self, node: Node) -> Option<Node> {
        self.owners[self.region(node)]
    }

    /// What a message calls it.
    pub fn id(&self, node: Node) -> &'a str {
        let Vertex { id, kind, .. } = self.vertices[node];
        id.unwrap_or(if kind.is_history() { "[H]" } else { "[*]" })
    }

    /// What the diagram displays for it.
    fn name(&self, node: Node) -> Cow<'_, str> {
        let Vertex { id, title, kind, .. } = &self.vertices[node];
        match (title.as_deref().or(*id), kind, self.parent(node)) {
            (Some(name), ..) => name.into(),
            (None, Kind::Final, Some(parent)) => format!("{} {FINISH}", self.name(parent)).into(),
            (None, Kind::Final, None) => FINISH.into(),
            (None, _, Some(parent)) => self.name(parent),
            (None, _, None) => START.into(),
        }
    }

    /// A vertex, and then the states around it.
    fn lineage(&self, node: Node) -> impl Iterator<Item = Node> + Clone {
        std::iter::successors(Some(node), |&node| self.parent(node))
    }

    /// The vertex of `region` that is `node` or holds it.
    fn child_in(&self, region: Region, node: Node) -> Option<Node> {
        self.lineage(node).find(|&it| self.region(it) == region)
    }

    /// The innermost region that holds all of `nodes`.
    fn common_region(&self, nodes: &[Node]) -> Option<Region> {
        let mut around = self.lineage(*nodes.first()?).map(|node| self.region(node));
        around.find(|&region| nodes.iter().all(|&node| self.child_in(region, node).is_some()))
    }

    /// Whether each two of `nodes` are in different regions of one state.
    fn are_concurrent(&self, nodes: &[Node]) -> bool {
        let mut taken = HashMap::new();
        nodes.iter().all(|&node| {
            self.lineage(node).all(|it| {
                let earlier = taken.insert(self.region(it), (it, it == node));
                earlier.is_none_or(|earlier| it != node && earlier == (it, false))
            })
        })
    }

    /// By vertex: the positions of the arrows at whose `end` it is.
    fn arrows_by(&self, end: impl Fn(&Arrow) -> Node) -> Vec<Vec<usize>> {
        let mut arrows = vec![Vec::new(); self.vertices.len()];
        self.arrows.iter().enumerate().for_each(|(at, arrow)| arrows[end(arrow)].push(at));
        arrows
    }

    /// Until this has passed, a [`Chart::lineage`] may never end.
    pub fn check_nesting(&self) -> Result<()> {
        let is_too_deep = |&node: &Node| self.lineage(node).nth(DEEPEST_NESTING + 1).is_some();
        let Some(node) = (0..self.vertices.len()).find(is_too_deep) else { return Ok(()) };
        Err(match self.lineage(node).take(2 * DEEPEST_NESTING).duplicates().next() {
            Some(node) => self.vertices[node].line.error(
                format!("`{}` is inside a state that is inside it", self.id(node)),
                "write the arrows between the two outside their blocks",
            ),
            None => too_deep(self.vertices[node].line),
        })
    }

    pub fn finish(mut self, options: &ReadOptions, budget: &Budget) -> Result<Automaton> {
        starts::merge_named_ends(&mut self)?;
        let given = options.initial.as_deref().map(|wanted| self.find(wanted)).transpose()?;
        let has_inferred_start = starts::infer(&mut self, given.is_some(), budget)?;
        let is_plain =
            |it: &Vertex| matches!(it.kind, Kind::State | Kind::Choice | Kind::Start | Kind::Final);
        let mut automaton = if self.owners.len() == 1 && self.vertices.iter().all(is_plain) {
            flat::read(&self, given, budget)?
        } else {
            let mut allowance = Allowance::new(&self, budget);
            branches::enclose(&mut self, &mut allowance)?;
            let joins = joins::find(&mut self)?;
            flatten::read(&self, &joins, given, allowance)?
        };
        automaton.remarks.extend(self.remarks);
        automaton.remarks.sort();
        automaton.remarks.dedup();
        Ok(Automaton { has_inferred_start, ..automaton })
    }

    /// The state that `--initial` asks for.
    fn find(&self, wanted: &str) -> Result<Node> {
        let named = self.vertices.iter().enumerate().filter_map(|(node, vertex)| {
            Some((node, (vertex.id?, vertex.title.as_deref().or(vertex.id)?)))
        });
        let (nodes, names): (Vec<_>, Vec<_>) = named.unzip();
        Ok(nodes[find_initial(self.source.name(), wanted, names.iter().copied())?])
    }
}

pub(super) fn too_deep(line: Line) -> Error {
    let message = format!("states are nested past the limit of {DEEPEST_NESTING}");
    line.error(message, "draw the inner states in a diagram of their own")
}
