//! Whether what a program did in a dialogue is a fault, in whichever order it saw the moves.
//!
//! A program may speak before it has read what was sent to it. So each of its moves may belong
//! before some earlier inputs, but not before one that was held back for the whole patience.

use hashbrown::HashSet;

use super::chart::Chart;
use crate::base::error::Result;
use crate::model::dialogue::Level;
use crate::model::language::Move;
use crate::runtime::trial::link::Departure;

#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Legal(Move),
    /// A move that is illegal where it is made, or else one that the protocol lacks.
    Illegal(Option<Move>),
}

#[derive(Clone, Debug)]
pub enum Output {
    /// A line, with the move that it is or why it is none.
    Line {
        text: String,
        made: Result<Move, String>,
        is_objection: bool,
    },
    Silence,
    Gone(Departure),
}

#[derive(Clone, Debug)]
pub enum Event {
    /// With whether the program had kept quiet for the whole patience.
    In(Input, bool),
    Out(Output),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position {
    pub place: usize,
    /// Whether an illegal input awaits its `not_understood`.
    pub is_provoked: bool,
}

pub enum Ruling {
    Next(Position),
    Fault,
    /// An input has not met the dialogue that it was chosen for, so nothing more is asked.
    Void,
}

pub struct Judge<'c, 'a> {
    pub chart: &'c mut Chart<'a>,
    pub level: Level,
    /// Whether the breach of a `should` is a fault.
    pub counts_advice: bool,
}

impl Judge<'_, '_> {
    pub fn rule(&mut self, now: Position, event: &Event) -> Result<Ruling> {
        let place = &self.chart.places[now.place];
        let next = |place| Ruling::Next(Position { place, is_provoked: false });
        let unless = |is_fault| if is_fault { Ruling::Fault } else { Ruling::Next(now) };
        Ok(match event {
            Event::In(..) if now.is_provoked => Ruling::Void,
            Event::In(Input::Legal(made), _) => {
                self.chart.after(now.place, made)?.map_or(Ruling::Void, next)
            }
            Event::In(Input::Illegal(made), _) => {
                match place.exits.is_empty()
                    || made.as_ref().is_some_and(|it| place.exit(it).is_some())
                {
                    true => Ruling::Void,
                    false => Ruling::Next(Position { is_provoked: true, ..now }),
                }
            }
            Event::Out(Output::Line { is_objection: true, .. }) if now.is_provoked => {
                next(now.place)
            }
            Event::Out(Output::Line { made: Ok(made), .. })
                if !now.is_provoked
                    && made.speaker == self.chart.role
                    && (!self.counts_advice || place.run.advice_ignored_by(made).is_empty()) =>
            {
                self.chart.after(now.place, made)?.map_or(Ruling::Fault, next)
            }
            Event::Out(Output::Line { .. }) => Ruling::Fault,
            Event::Out(Output::Silence) => {
                unless(now.is_provoked || (place.is_obliged && self.level > Level::Weak))
            }
            Event::Out(Output::Gone(departure)) => {
                let may_go = place.exits.is_empty() || (departure.is_clean && place.can_end);
                if may_go && !now.is_provoked { Ruling::Void } else { Ruling::Fault }
            }
        })
    }

    /// Whether some order that the program may have seen has no fault.
    pub fn excuses(&mut self, events: &[Event]) -> Result<bool> {
        let is_input = |at: &usize| matches!(events[*at], Event::In(..));
        let (inputs, outputs): (Vec<_>, Vec<_>) = (0..events.len()).partition(is_input);
        // For each input, where the first from there on stands that no later output can overtake.
        let mut barriers = vec![usize::MAX; inputs.len() + 1];
        for (rank, &at) in inputs.iter().enumerate().rev() {
            barriers[rank] =
                if let Event::In(_, true) = events[at] { at } else { barriers[rank + 1] };
        }
        let (mut open, mut seen) = (vec![(0, 0, Position::default())], HashSet::new());
        while let Some((read, said, now)) = open.pop() {
            let Some(&output) = outputs.get(said) else { return Ok(true) };
            let input = inputs.get(read).filter(|&&input| input < output);
            let is_silence = matches!(events[output], Event::Out(Output::Silence));
            let may_speak = input.is_none() || (!is_silence && barriers[read] > output);
            let ways = [
                input.map(|&at| (at, read + 1, said)),
                may_speak.then_some((output, read, said + 1)),
            ];
            for (at, read, said) in ways.into_iter().flatten() {
                match self.rule(now, &events[at])? {
                    Ruling::Next(next) if seen.insert((read, said, next)) => {
                        open.push((read, said, next))
                    }
                    Ruling::Next(_) | Ruling::Fault => {}
                    Ruling::Void => return Ok(true),
                }
            }
        }
        Ok(false)
    }

    /// The same events with few enough inputs held back, and late ones, that nothing excuses them.
    pub fn with_barriers(&mut self, events: &[Event]) -> Result<Vec<Event>> {
        let hold = |event: &mut Event, is_held| {
            if let Event::In(_, was_held) = event {
                *was_held = is_held;
            }
        };
        let mut events = events.to_vec();
        events.iter_mut().for_each(|it| hold(it, true));
        for at in 0..events.len() {
            if let Event::In(..) = events[at] {
                hold(&mut events[at], false);
                let is_needed = self.excuses(&events)?;
                hold(&mut events[at], is_needed);
            }
        }
        Ok(events)
    }
}
