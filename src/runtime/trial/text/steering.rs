//! Chooses the next input, so that the dialogues reach what has not been tried.

use fastrand::Rng;
use hashbrown::HashMap;
use itertools::Itertools;

use super::chart::{Chart, Exit};
use super::judge::Input;
use crate::base::error::Result;
use crate::model::language::Move;

/// The inputs that a search is for, from the most telling to the least.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Novelty {
    Locution,
    Move,
    /// A move that has not been made in this place.
    Exit,
}

pub struct Steering {
    pub random: Rng,
    pub by_locution: HashMap<usize, u32>,
    pub by_move: HashMap<Move, u32>,
    /// How often each illegal input was given, by its locution.
    provoked: HashMap<Option<usize>, u32>,
}

impl Steering {
    pub fn new(seed: u64) -> Self {
        let (by_locution, by_move, provoked) = Default::default();
        Steering { random: Rng::with_seed(seed), by_locution, by_move, provoked }
    }

    pub fn note(&mut self, made: &Move) {
        *self.by_locution.entry(made.locution).or_default() += 1;
        *self.by_move.entry(made.clone()).or_default() += 1;
    }

    pub fn is_new(&self, novelty: Novelty, exit: &Exit) -> bool {
        match novelty {
            Novelty::Locution => !self.by_locution.contains_key(&exit.made.locution),
            Novelty::Move => !self.by_move.contains_key(&exit.made),
            Novelty::Exit => exit.taken == 0,
        }
    }

    /// The first exit on the way to a new input. Of those that are here, one that ends the dialogue
    /// comes last, and otherwise the rarest comes first.
    pub fn towards(
        &mut self,
        novelty: Novelty,
        chart: &mut Chart<'_>,
        at: usize,
    ) -> Result<Option<usize>> {
        const MOST_COMPARED: usize = 16;
        let exits = &chart.places[at].exits;
        let mut new = chart.inputs(at).filter(|&it| self.is_new(novelty, &exits[it])).collect_vec();
        self.random.shuffle(&mut new);
        new.sort_by_key(|&it| {
            let made = &exits[it].made;
            (self.by_locution.get(&made.locution).copied(), self.by_move.get(made).copied())
        });
        for &exit in new.iter().take(MOST_COMPARED) {
            if goes_on(chart, at, exit)? {
                return Ok(Some(exit));
            }
        }
        if let Some(&exit) = new.first() {
            return Ok(Some(exit));
        }
        Ok(chart.route(at, true, |_, exit| self.is_new(novelty, exit))?.map(|route| route[0]))
    }

    /// Any input, and with `lingers` seldom one that ends the dialogue.
    pub fn at_random(
        &mut self,
        chart: &mut Chart<'_>,
        at: usize,
        lingers: bool,
    ) -> Result<Option<usize>> {
        // A locution with many arguments must not crowd the others out.
        let exits = &chart.places[at].exits;
        let kinds =
            chart.inputs(at).chunk_by(|&it| (exits[it].made.speaker, exits[it].made.locution));
        let mut inputs =
            kinds.into_iter().filter_map(|it| self.random.choice(it.1.collect_vec())).collect_vec();
        drop(kinds);
        self.random.shuffle(&mut inputs);
        for &exit in inputs.iter().filter(|_| lingers) {
            if goes_on(chart, at, exit)? {
                return Ok(Some(exit));
            }
        }
        Ok(inputs.first().copied())
    }

    /// An illegal input of the kind that has been given least.
    pub fn provocation(&mut self, chart: &Chart<'_>, at: usize) -> Input {
        const MOST_TRIED: usize = 200;
        let (vocabulary, place) = (&chart.protocol.vocabulary, &chart.places[at]);
        let mut kinds = (0..vocabulary.locutions.len()).map(Some).chain([None]).collect_vec();
        self.random.shuffle(&mut kinds);
        kinds.sort_by_key(|it| self.provoked.get(it).copied());
        let mut illegal = |locution| {
            let moves = vocabulary.moves_of(locution).filter(|it| it.speaker != chart.role);
            // An automaton's label has just one speaker.
            let moves = moves.filter(|it| {
                !vocabulary.has_labels()
                    || vocabulary
                        .read_move(&vocabulary.move_text(it))
                        .is_ok_and(|read| read.as_ref() == Some(it))
            });
            let moves = moves.take(MOST_TRIED).filter(|it| place.exit(it).is_none());
            self.random.choice(moves.collect_vec())
        };
        let made = kinds.into_iter().map_while(|it| it).find_map(&mut illegal);
        *self.provoked.entry(made.as_ref().map(|it| it.locution)).or_default() += 1;
        Input::Illegal(made)
    }
}

fn goes_on(chart: &mut Chart<'_>, at: usize, exit: usize) -> Result<bool> {
    let target = chart.places[at].exits[exit].target;
    chart.survey(target).map(|()| !chart.places[target].exits.is_empty())
}
