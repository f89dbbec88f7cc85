//! The part of a protocol's state space that a test has come near, and what it has tried there.

use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::model::dialogue::{Configuration, Fault, Recall, Run, Standing};
use crate::model::language::value::Scalar;
use crate::model::language::{Move, Protocol};
use crate::model::lts::BreadthFirst;

/// No search looks further once the chart has this many exits. Dialogues still add to it.
const MOST_EXITS: usize = 200_000;

/// Where a dialogue stands.
pub struct Place<'a> {
    pub run: Run<'a>,
    /// The place and the move by which it was first reached.
    origin: Option<(usize, Move)>,
    is_surveyed: bool,
    /// Sorted by their moves.
    pub exits: Vec<Exit>,
    pub is_obliged: bool,
    pub can_end: bool,
    pub visits: u32,
    /// At how many of those the program kept quiet.
    pub silences: u32,
    /// How many illegal inputs it has had here.
    pub provocations: u32,
}

pub struct Exit {
    pub made: Move,
    pub target: usize,
    pub taken: u32,
}

impl Place<'_> {
    pub fn exit(&self, made: &Move) -> Option<usize> {
        self.exits.binary_search_by(|it| it.made.cmp(made)).ok()
    }

    /// Whether the other agents can expect to get a word in.
    pub fn takes_input(&self) -> bool {
        const ENOUGH_TO_TELL: u32 = 3;
        self.silences > 0 || (!self.is_obliged && self.visits < ENOUGH_TO_TELL)
    }
}

pub struct Chart<'a> {
    pub protocol: &'a Protocol,
    pub role: Scalar,
    /// The start is the first.
    pub places: Vec<Place<'a>>,
    recall: Recall<'a>,
    /// By whether the program spoke last, and the configurations without what nothing reads.
    numbers: HashMap<(bool, BTreeSet<Configuration>), usize>,
    exits: usize,
    budget: &'a Budget,
}

impl<'a> Chart<'a> {
    pub fn new(protocol: &'a Protocol, role: Scalar, budget: &'a Budget) -> Result<Self> {
        let (recall, places, numbers) = (Recall::of(protocol), Vec::new(), HashMap::new());
        let mut chart = Chart { protocol, role, places, recall, numbers, exits: 0, budget };
        chart.add(Run::new(protocol), None);
        chart.survey(0).map(|()| chart)
    }

    fn add(&mut self, run: Run<'a>, origin: Option<(usize, Move)>) -> usize {
        let is_own = origin.as_ref().is_some_and(|it| it.1.speaker == self.role);
        let recalled = |now: &Configuration| self.recall.identity(now.clone());
        let (key, next) = (run.configurations().iter().map(recalled).collect(), self.places.len());
        let number = *self.numbers.entry((is_own, key)).or_insert(next);
        if number == next {
            let (is_surveyed, exits, is_obliged, can_end, visits, silences, provocations) =
                Default::default();
            self.places.push(Place {
                run,
                origin,
                is_surveyed,
                exits,
                is_obliged,
                can_end,
                visits,
                silences,
                provocations,
            });
        }
        number
    }

    /// A way from the start to a place.
    pub fn way_to(&self, place: usize) -> Vec<Move> {
        let origin = |place: usize| self.places[place].origin.as_ref();
        let mut moves = Vec::from_iter(std::iter::successors(origin(place), |it| origin(it.0)));
        moves.reverse();
        moves.into_iter().map(|it| it.1.clone()).collect()
    }

    /// Works out what is legal and what is demanded at a place.
    pub fn survey(&mut self, at: usize) -> Result<()> {
        if self.places[at].is_surveyed {
            return Ok(());
        }
        self.budget.check()?;
        let run = &self.places[at].run;
        let facts =
            || Ok::<_, Fault>((run.continuations()?, run.obliges(self.role)?, run.standing()?));
        let (ways, is_obliged, standing) =
            facts().map_err(|fault| fault.reached_by(self.protocol, &self.way_to(at)))?;
        let exit = |(made, run): (Move, _)| Exit {
            target: self.add(run, Some((at, made.clone()))),
            made,
            taken: 0,
        };
        let exits: Vec<_> = ways.into_iter().map(exit).collect();
        self.exits += exits.len();
        let place = &mut self.places[at];
        (place.is_surveyed, place.exits, place.is_obliged) = (true, exits, is_obliged);
        place.can_end = standing.iter().any(|it| !matches!(it, Standing::Open));
        Ok(())
    }

    /// Where a move leads from a place that has been surveyed, if it is legal.
    pub fn after(&mut self, at: usize, made: &Move) -> Result<Option<usize>> {
        let place = &self.places[at];
        let target = place.exit(made).map(|exit| place.exits[exit].target);
        target.map(|it| self.survey(it).map(|()| it)).transpose()
    }

    /// The positions of the other agents' moves among the exits of a place.
    pub fn inputs(&self, at: usize) -> impl Iterator<Item = usize> {
        let exits = self.places[at].exits.iter().enumerate();
        exits.filter(|it| it.1.made.speaker != self.role).map(|it| it.0)
    }

    pub fn may_speak(&self, at: usize) -> bool {
        self.inputs(at).count() < self.places[at].exits.len()
    }

    /// The exits of a shortest way that ends with a wanted input, as far as the program is known to
    /// go along. It starts with an input if `is_quiet`, since the program has then passed.
    pub fn route(
        &mut self,
        from: usize,
        is_quiet: bool,
        is_wanted: impl Fn(usize, &Exit) -> bool,
    ) -> Result<Option<Vec<usize>>> {
        let mut search = BreadthFirst::new(from);
        while let Some((number, at)) = search.pop() {
            if self.exits < MOST_EXITS {
                self.survey(at)?;
            }
            let (place, has_passed) = (&self.places[at], is_quiet && number == 0);
            for (position, exit) in place.exits.iter().enumerate() {
                let is_input = exit.made.speaker != self.role;
                let is_open = match is_input {
                    true => has_passed || place.takes_input(),
                    false => !has_passed && (exit.taken > 0 || place.visits == 0),
                };
                if is_open && is_input && is_wanted(at, exit) {
                    return Ok(Some([search.path_to(number), vec![position]].concat()));
                } else if is_open {
                    search.reach(number, position, exit.target);
                }
            }
        }
        Ok(None)
    }
}
