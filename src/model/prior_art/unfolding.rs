//! A protocol's steps by the reference semantics, made only when they are asked for.
//!
//! Threads may share one. The numbers of its states and labels then depend on timing, so they serve
//! only to tell those apart.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use hashbrown::HashMap;
use itertools::Itertools;

use crate::model::dialogue::{Configuration, Lens, Recall, Successor, View};
use crate::model::language::value::Scalar;
use crate::model::language::{Move, Protocol};
use crate::model::lts::State;
use crate::model::observed::shapes::{Grain, Reader, Shape, Symbol, symbols_of};
use crate::model::symmetry::{Classes, Permutation};

/// The states so far. The start is number 0.
pub struct Unfolding<'a> {
    pub protocol: &'a Protocol,
    /// The names that its labels can show.
    pub symbols: Vec<Symbol>,
    reader: Reader,
    recall: Recall<'a>,
    classes: OnceLock<Classes>,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    numbers: HashMap<Configuration, State>,
    /// Each state's configuration, and its steps once they are made.
    states: Vec<(Configuration, Option<Steps>)>,
    labels: HashMap<Deed, [Arc<Label>; 2]>,
    by_text: HashMap<String, Arc<Label>>,
    representatives: HashMap<State, State>,
    prospects: HashMap<State, Arc<[u64]>>,
}

/// An agent, a topic, and whether the one has gained the other.
type Change = (usize, Scalar, bool);

/// A move, those of its changes that show in the pooled commitments, and all of them.
type Deed = (Move, [Vec<Change>; 2]);

/// `None` at a model error.
pub type Steps = Option<Arc<[Step]>>;

/// A move, or a normal ending.
pub struct Step {
    /// `None` for an ending, which leads back to its own state.
    pub made: Option<Move>,
    /// The move and the changes to the stores.
    pub in_full: Arc<Label>,
    /// The changes to the pooled commitments. If the protocol has none, the move without its locution.
    pub in_brief: Arc<Label>,
    pub target: State,
}

/// What a step shows.
pub struct Label {
    /// Two labels of one view are the same just if their numbers are.
    pub number: usize,
    pub shape: Shape,
    /// Those of the shape, each once.
    pub symbols: Vec<usize>,
    /// A digest that no renaming changes.
    pub class: u64,
}

impl Label {
    /// One that shows no name.
    pub fn plain(text: &str) -> Arc<Label> {
        let shape = Shape::Text(text.to_owned());
        Arc::new(Label { number: 0, class: shape.digest(&|_| 0), shape, symbols: Vec::new() })
    }
}

impl<'a> Unfolding<'a> {
    pub fn of(protocol: &'a Protocol) -> Self {
        let symbols = symbols_of(&protocol.vocabulary, Grain::Topics);
        let known = Known { states: vec![(protocol.start(), None)], ..Known::default() };
        let (reader, recall) = (Reader::new(&symbols, Grain::Topics), Recall::of(protocol));
        Unfolding {
            protocol,
            symbols,
            reader,
            recall,
            classes: OnceLock::new(),
            known: Mutex::new(known),
        }
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The moves in the order of [`Protocol::successors`], and then the ending if there is one.
    pub fn steps(&self, state: State) -> Steps {
        let now = match &self.known().states[state as usize] {
            (_, Some(steps)) => return steps.clone(),
            (now, None) => now.clone(),
        };
        let found = self.protocol.successors(&now).ok().zip(self.protocol.status(&now).ok());
        let known = &mut *self.known();
        let steps =
            found.map(|(successors, status)| {
                let ending = status.is_terminating().then(|| Label::plain("END")).map(|label| {
                    Step { made: None, in_full: label.clone(), in_brief: label, target: state }
                });
                successors.into_iter().map(|it| self.step(&now, it, known)).chain(ending).collect()
            });
        known.states[state as usize].1 = Some(steps.clone());
        steps
    }

    fn step(
        &self,
        now: &Configuration,
        Successor { made, after, .. }: Successor,
        known: &mut Known,
    ) -> Step {
        let Known { labels, by_text, .. } = known;
        let stores = now.stores.iter().zip(&after.stores).enumerate();
        let changes = stores.flat_map(|(agent, (old, new))| {
            old.symmetric_difference(new).map(move |topic| (agent, *topic, new.contains(topic)))
        });
        let changes = changes.collect_vec();
        let stands = |at: &Configuration, topic| at.stores.iter().any(|it| it.contains(&topic));
        let pooled = changes.iter().filter(|it| stands(now, it.1) != stands(&after, it.1));
        let key = (made.clone(), [pooled.copied().collect(), changes]);
        let both = labels.entry(key).or_insert_with(|| {
            let seen = |view| match Lens::new(self.protocol, view).label(now, &after) {
                text if text == "tau" => Shape::Text(text),
                text => self.reader.label(&text),
            };
            let in_full = seen(View::MOVES_AND_STORES);
            let in_brief = match self.protocol.has_commitments() {
                true => seen(View::COMMITMENTS),
                false => in_full.clone().anonymous(),
            };
            [in_full, in_brief].map(|shape| {
                let (number, text) = (1 + by_text.len(), shape.text(&|it| format!("<{it}>")));
                let class = shape.digest(&|symbol| self.symbols[symbol].0 as u64);
                let symbols = shape.symbols().into_iter().unique().collect();
                by_text
                    .entry(text)
                    .or_insert_with(|| Arc::new(Label { number, shape, symbols, class }))
                    .clone()
            })
        });
        let [in_full, in_brief] = both.clone();
        Step { target: self.number(after, known), made: Some(made), in_full, in_brief }
    }

    /// The classes of a state's labels, sorted.
    pub fn prospects(&self, state: State) -> Arc<[u64]> {
        let state = self.representative(state);
        if let Some(known) = self.known().prospects.get(&state) {
            return known.clone();
        }
        let steps = self.steps(state);
        let classes = steps.iter().flat_map(|it| it.iter()).map(|step| step.in_full.class);
        let classes = classes.sorted_unstable().collect();
        self.known().prospects.entry(state).or_insert(classes).clone()
    }

    fn number(&self, now: Configuration, Known { numbers, states, .. }: &mut Known) -> State {
        *numbers.entry(self.recall.identity(now.clone())).or_insert_with(|| {
            states.push((now, None));
            states.len() as State - 1
        })
    }

    /// A state that differs from `state` only by a permutation of interchangeable names. Most
    /// states of one orbit give the same one.
    pub fn representative(&self, state: State) -> State {
        let Classes(classes) = self.classes.get_or_init(|| Classes::of(self.protocol));
        if state == 0 || classes.is_empty() {
            return state;
        }
        let mut now = match &*self.known() {
            Known { representatives, .. } if representatives.contains_key(&state) => {
                return representatives[&state];
            }
            known => known.states[state as usize].0.clone(),
        };
        let mut least = self.recall.identity(now.clone());
        // One sweep each way sorts in the names that one move has touched.
        let neighbours = classes.iter().flat_map(|class| class.windows(2));
        for pair in neighbours.clone().chain(neighbours.rev()) {
            let swap = Permutation::new(self.protocol, [(pair[0], pair[1]), (pair[1], pair[0])]);
            let image = swap.configuration(&now);
            let identity = self.recall.identity(image.clone());
            if identity < least {
                (now, least) = (image, identity);
            }
        }
        let known = &mut *self.known();
        let number = self.number(now, known);
        *known.representatives.entry(state).or_insert(number)
    }
}
