//! A literal reading of the manual's rules for statecharts.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    State,
    Choice,
    End,
    History { is_deep: bool },
}

pub struct Arrow {
    /// Two sources make a join, and two targets a fork.
    pub sources: Vec<usize>,
    pub targets: Vec<usize>,
    pub label: Option<&'static str>,
    /// A state through whose entry or exit point it goes.
    pub border: Option<usize>,
}

#[derive(Default)]
pub struct Statechart {
    /// The kind and the region of each vertex. A region starts in its first one.
    pub vertices: Vec<(Kind, usize)>,
    pub owners: Vec<Option<usize>>,
    pub arrows: Vec<Arrow>,
}

#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Situation {
    active: BTreeSet<usize>,
    last: BTreeMap<usize, usize>,
}

impl Statechart {
    pub fn kind(&self, vertex: usize) -> Kind {
        self.vertices[vertex].0
    }

    pub fn region(&self, vertex: usize) -> usize {
        self.vertices[vertex].1
    }

    pub fn regions_of(&self, state: usize) -> Vec<usize> {
        self.owners.iter().positions(|&owner| owner == Some(state)).collect()
    }

    pub fn members(&self, region: usize) -> Vec<usize> {
        self.vertices.iter().positions(|vertex| vertex.1 == region).collect()
    }

    /// The vertex and the states around it, innermost first.
    pub fn path(&self, vertex: usize) -> Vec<usize> {
        std::iter::successors(Some(vertex), |&it| self.owners[self.region(it)]).collect()
    }

    pub fn holds(&self, region: usize, vertex: usize) -> bool {
        self.path(vertex).iter().any(|&it| self.region(it) == region)
    }

    pub fn are_concurrent(&self, one: usize, other: usize) -> bool {
        let regions = |it| self.path(it).into_iter().map(|it| self.region(it)).collect_vec();
        let mut pairs = regions(one).into_iter().cartesian_product(regions(other));
        pairs.any(|(one, other)| one != other && self.owners[one] == self.owners[other])
    }

    pub fn scope(&self, arrow: &Arrow) -> usize {
        let ends = arrow.sources.iter().chain(&arrow.targets).chain(&arrow.border);
        // An inner region has a higher number than those around it.
        (0..self.owners.len())
            .rfind(|&region| ends.clone().all(|&it| self.holds(region, it)))
            .unwrap()
    }

    fn is_undecided(&self, vertex: usize) -> bool {
        self.kind(vertex) == Kind::Choice && self.arrows.iter().any(|it| it.sources == [vertex])
    }

    fn waits(arrow: &Arrow) -> bool {
        matches!(arrow.label, None | Some("[guard]")) || arrow.sources.len() > 1
    }

    /// The region that a bare arrow to `[*]` marks as finished.
    fn marks(&self, arrow: &Arrow) -> Option<usize> {
        let (target, region) = (arrow.targets[0], self.region(arrow.targets[0]));
        let is_step = arrow.label.is_some() || (region > 0 && self.is_undecided(arrow.sources[0]));
        (self.kind(target) == Kind::End && !is_step).then_some(region)
    }

    pub fn is_finished(&self, now: &Situation, region: usize) -> bool {
        now.active.iter().any(|&it| self.vertices[it] == (Kind::End, region))
            || self.arrows.iter().any(|it| self.marks(it) == Some(region) && self.allows(now, it))
    }

    fn allows(&self, now: &Situation, arrow: &Arrow) -> bool {
        let mut regions = arrow.sources.iter().flat_map(|&source| self.regions_of(source));
        let has_end = |region| self.vertices.contains(&(Kind::End, region));
        arrow.sources.iter().all(|source| now.active.contains(source))
            && (self.is_undecided(arrow.sources[0])
                || !now.active.iter().any(|&it| self.is_undecided(it)))
            && (!Self::waits(arrow) || regions.all(|it| !has_end(it) || self.is_finished(now, it)))
    }

    fn left_by(&self, now: &Situation, arrow: &Arrow) -> BTreeSet<usize> {
        now.active.iter().copied().filter(|&it| self.holds(self.scope(arrow), it)).collect()
    }

    fn recall(&self, now: &mut Situation, region: usize, is_deep: bool) {
        let Some(&last) = now.last.get(&region) else { return };
        now.active.insert(last);
        if is_deep {
            self.regions_of(last).into_iter().for_each(|it| self.recall(now, it, true));
        }
    }

    pub fn with_defaults(&self, mut now: Situation) -> Situation {
        for (region, owner) in self.owners.iter().enumerate() {
            let is_empty = !now.active.iter().any(|&it| self.region(it) == region);
            if is_empty && owner.is_none_or(|owner| now.active.contains(&owner)) {
                now.active.insert(self.members(region)[0]);
            }
        }
        now
    }

    fn after(&self, before: &Situation, arrows: &[&Arrow]) -> Situation {
        let mut now = before.clone();
        for arrow in arrows {
            for left in self.left_by(before, arrow) {
                let region = self.region(left);
                let is_inside = self.path(left)[1..].iter().any(|it| arrow.sources.contains(it));
                let has_finished =
                    is_inside && Self::waits(arrow) && self.is_finished(before, region);
                now.active.remove(&left);
                if self.is_undecided(left) {
                } else if has_finished || self.kind(left) == Kind::End {
                    now.last.remove(&region);
                } else {
                    now.last.insert(region, left);
                }
            }
        }
        for &target in arrows.iter().flat_map(|arrow| &arrow.targets) {
            now.active.extend(&self.path(target)[1..]);
            match self.kind(target) {
                Kind::History { is_deep } => self.recall(&mut now, self.region(target), is_deep),
                _ => drop(now.active.insert(target)),
            }
        }
        self.with_defaults(now)
    }

    fn completions(&self, now: Situation) -> Vec<Situation> {
        let is_over = |&state: &usize| {
            let is_at_end =
                |&it: &usize| now.active.iter().any(|&v| self.vertices[v] == (Kind::End, it));
            !self.regions_of(state).is_empty() && self.regions_of(state).iter().all(is_at_end)
        };
        let due = self.arrows.iter().filter(|it| {
            Self::waits(it) && it.sources.iter().all(is_over) && self.allows(&now, it)
        });
        let guarded =
            due.clone().filter(|it| it.label.is_some()).flat_map(|it| &it.sources).collect_vec();
        let bare = due.filter(|it| !it.sources.iter().any(|source| guarded.contains(&source)));
        let next = bare.flat_map(|it| self.completions(self.after(&now, &[it]))).collect_vec();
        if next.is_empty() { vec![now] } else { next }
    }

    pub fn name(&self, now: &Situation, region: usize) -> String {
        let shown = now
            .active
            .iter()
            .filter(|&&it| self.holds(region, it) && self.regions_of(it).is_empty());
        let names = shown.map(|&it| match (self.kind(it), self.owners[self.region(it)]) {
            (Kind::End, Some(owner)) => format!("s{owner} (end)"),
            (Kind::End, None) => "(end)".to_owned(),
            _ => format!("s{it}"),
        });
        names.sorted().join(", ")
    }

    pub fn steps(&self, now: &Situation) -> Vec<(String, Situation)> {
        let allowed =
            self.arrows.iter().filter(|it| self.allows(now, it) && self.marks(it).is_none());
        let is_alone = |it: &&Arrow| matches!(it.label, None | Some("tau" | "[guard]"));
        let mut sets = allowed.clone().filter(is_alone).map(|it| vec![it]).collect_vec();
        for event in ["a", "b", "c"] {
            let mut rivals = allowed.clone().filter(|it| it.label == Some(event)).collect_vec();
            let around = rivals
                .iter()
                .flat_map(|it| &it.sources)
                .flat_map(|&it| self.path(it).split_off(1))
                .collect_vec();
            let is_kept = |it: &&Arrow| !it.sources.iter().any(|source| around.contains(source));
            if rivals.iter().any(is_kept) {
                rivals.retain(is_kept);
            }
            let agree = |one, other| self.left_by(now, one).is_disjoint(&self.left_by(now, other));
            sets.extend(rivals.iter().copied().powerset().filter(|set| {
                !set.is_empty()
                    && set.iter().array_combinations().all(|[one, other]| agree(one, other))
                    && rivals.iter().all(|other| set.iter().any(|one| !agree(one, other)))
            }));
        }
        let steps = sets.iter().flat_map(|set| {
            let next = self.after(now, set);
            let label =
                set[0].label.map_or_else(|| self.name(&next, self.scope(set[0])), String::from);
            self.completions(next).into_iter().map(move |next| (label.clone(), next))
        });
        let end = self.is_finished(now, 0).then(|| ("END".to_owned(), now.clone()));
        steps.chain(end).collect()
    }
}
