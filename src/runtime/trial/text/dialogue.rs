//! One dialogue in text with a program that has just been started.

use std::time::Instant;

use super::judge::{Event, Input, Judge, Output, Position, Ruling};
use super::steering::Novelty;
use super::{Step, Text};
use crate::base::error::Result;
use crate::model::dialogue::Level;
use crate::runtime::logs;
use crate::runtime::trial::campaign::{Care, Played};
use crate::runtime::trial::link::{Arrival, Link, Outgoing};
use crate::runtime::trial::pace::Wait;

const MOST_EVENTS: usize = 2000;
/// A dialogue that seeks nothing new is this long at most.
const LONGEST_ROAM: usize = 400;

/// How the inputs are chosen.
#[derive(Clone, Copy)]
pub enum Aim<'s> {
    /// Without a `novelty` it roams: at random, or lingering too, or also repeating its last input.
    Explore {
        novelty: Option<Novelty>,
        habit: u8,
        deadline: Instant,
    },
    Repeat(&'s [Step]),
    Approach(&'s [Step]),
}

struct Dialogue<'d, 'a> {
    text: &'d mut Text<'a>,
    link: Link<'a>,
    aim: Aim<'d>,
    care: Care,
    /// Each with where it happened.
    events: Vec<(Position, Event)>,
    now: Position,
    /// Whether the last event is a fault, unless messages have crossed.
    is_faulty: bool,
    is_over: bool,
}

impl<'a> Text<'a> {
    pub(super) fn hold(&mut self, aim: Aim<'_>, care: Care) -> Result<Played<Step>> {
        let link = Link::open(self.setting, Default::default())?;
        self.pace.begin();
        self.chart.places[0].visits += 1;
        let (events, now, is_faulty, is_over) = Default::default();
        let mut dialogue =
            Dialogue { text: self, link, aim, care, events, now, is_faulty, is_over };
        dialogue.converse()?;
        let Dialogue { events, is_faulty, link, .. } = dialogue;
        drop(link);
        let (lines, fault) = self.words_for(&events, is_faulty)?;
        let (positions, mut events): (Vec<_>, Vec<_>) = events.into_iter().unzip();
        let is_hurried =
            care == Care::Hasty && matches!(events.last(), Some(Event::Out(Output::Silence)));
        let is_excused = is_faulty && self.judge().excuses(&events)?;
        if is_excused {
            events = self.judge().with_barriers(&events)?;
        }
        let steps = positions.into_iter().zip(events).filter_map(|(now, event)| match event {
            Event::In(input, is_held) => Some(Step { place: now.place, input, is_held }),
            Event::Out(_) => None,
        });
        Ok(Played {
            script: steps.collect(),
            lines,
            fault,
            about: None,
            is_certain: !is_hurried && !is_excused,
        })
    }

    fn judge(&mut self) -> Judge<'_, 'a> {
        let options = self.setting.options;
        let counts_advice = options.rules == logs::Level::Should;
        Judge { chart: &mut self.chart, level: options.level, counts_advice }
    }
}

impl Dialogue<'_, '_> {
    fn converse(&mut self) -> Result<()> {
        while !self.is_over && self.events.len() < MOST_EVENTS {
            let (chart, Position { place, is_provoked }) = (&self.text.chart, self.now);
            let is_obliged = chart.places[place].is_obliged;
            let is_owed =
                is_provoked || (is_obliged && self.text.setting.options.level > Level::Weak);
            let wait = match () {
                _ if is_owed && self.care == Care::Full => Wait::Patience,
                _ if is_owed => Wait::Hurried,
                _ if is_obliged && chart.places[place].silences < 2 => Wait::Pause,
                _ if chart.may_speak(place) || self.care == Care::Hasty => Wait::Lull,
                _ => Wait::Moment,
            };
            if self.listen(wait)? {
                if self.is_out_of_time() {
                    break;
                }
                continue;
            } else if is_owed {
                return self.happen(Event::Out(Output::Silence));
            }
            self.text.chart.places[place].silences += 1;
            let before = self.aim;
            let Some((input, is_held)) = self.choose()? else { break };
            let is_held = is_held && self.care == Care::Full;
            if is_held && self.listen(Wait::Patience)? {
                self.aim = before;
                continue;
            }
            let text = Some(self.text.line_of(&input));
            self.link.send(vec![Outgoing { text, ..Outgoing::default() }]);
            self.text.pace.sent();
            self.happen(Event::In(input, is_held))?;
        }
        self.part()
    }

    /// Hears what it still has to say. A program may end as it likes once its input has.
    fn part(&mut self) -> Result<()> {
        let deadline = self.text.pace.end_of(Wait::Pause);
        self.link.close();
        while !self.is_over && self.events.len() < 2 * MOST_EVENTS {
            let Some(Arrival::Message(line)) = self.link.next(deadline)? else { break };
            self.hear(line)?;
        }
        Ok(())
    }

    fn is_out_of_time(&self) -> bool {
        matches!(self.aim, Aim::Explore { deadline, .. } if Instant::now() >= deadline)
            && self.events.len() > 1
    }

    /// Whether the program does something in time.
    fn listen(&mut self, wait: Wait) -> Result<bool> {
        let deadline = self.text.pace.end_of(wait);
        loop {
            match self.link.next(deadline)? {
                None => return Ok(false),
                Some(Arrival::Message(line)) => {
                    if self.hear(line)? {
                        return Ok(true);
                    } else if Instant::now() > deadline {
                        return Ok(false);
                    }
                }
                Some(Arrival::Gone(departure)) => {
                    return self.happen(Event::Out(Output::Gone(departure))).map(|()| true);
                }
                Some(_) => {
                    (self.text.is_flooded, self.is_over) = (true, true);
                    return Ok(true);
                }
            }
        }
    }

    /// Whether the line is more than a comment.
    fn hear(&mut self, line: String) -> Result<bool> {
        let Some(output) = self.text.output_of(line)? else { return Ok(false) };
        self.text.pace.heard();
        self.happen(Event::Out(output)).map(|()| true)
    }

    fn happen(&mut self, event: Event) -> Result<()> {
        let (text, before) = (&mut *self.text, self.now);
        let made = match &event {
            Event::In(Input::Legal(made), _) | Event::Out(Output::Line { made: Ok(made), .. }) => {
                Some(made)
            }
            _ => None,
        };
        match text.judge().rule(before, &event)? {
            Ruling::Next(next) => self.now = next,
            ruling => (self.is_over, self.is_faulty) = (true, matches!(ruling, Ruling::Fault)),
        }
        let place = &mut text.chart.places[before.place];
        if self.now.is_provoked && !before.is_provoked {
            place.provocations += 1;
            text.progress += usize::from(place.provocations == 1);
        }
        if let Some(made) = made.filter(|_| !before.is_provoked && !self.is_over)
            && let Some(exit) = place.exit(made)
        {
            place.exits[exit].taken += 1;
            text.progress += usize::from(place.exits[exit].taken == 1);
            text.chart.places[self.now.place].visits += 1;
            text.counts.moves[made.locution] += 1;
            text.steering.note(made);
        }
        text.messages += usize::from(made.is_some() && matches!(self.aim, Aim::Explore { .. }));
        self.events.push((before, event));
        Ok(())
    }

    /// The next input, and whether to hold it back. `None` ends the dialogue.
    fn choose(&mut self) -> Result<Option<(Input, bool)>> {
        let at = self.now.place;
        let place = &self.text.chart.places[at];
        let fits = |step: &Step| match &step.input {
            Input::Legal(made) => place.exit(made).is_some(),
            Input::Illegal(made) => made.as_ref().is_none_or(|it| place.exit(it).is_none()),
        };
        if place.exits.is_empty() || self.is_out_of_time() {
            return Ok(None);
        }
        Ok(match self.aim {
            Aim::Explore { novelty, habit, .. } => {
                self.explore(novelty, habit)?.map(|it| (it, false))
            }
            Aim::Repeat(script) => script.iter().position(fits).map(|next| {
                self.aim = Aim::Repeat(&script[next + 1..]);
                (script[next].input.clone(), script[next].is_held)
            }),
            Aim::Approach([.., last]) if last.place == at => {
                self.aim = Aim::Repeat(&[]);
                Some((last.input.clone(), last.is_held))
            }
            Aim::Approach(script @ [.., last]) if self.events.len() < LONGEST_ROAM => {
                let chart = &mut self.text.chart;
                let route = chart.route(at, true, |place, _| place == last.place)?;
                let is_held = script.iter().any(|it| it.place == at && it.is_held);
                route.map(|it| (Input::Legal(chart.places[at].exits[it[0]].made.clone()), is_held))
            }
            Aim::Approach(_) => None,
        })
    }

    fn explore(&mut self, novelty: Option<Novelty>, habit: u8) -> Result<Option<Input>> {
        let (Text { chart, steering, setting, .. }, at) = (&mut *self.text, self.now.place);
        let has_others = chart.protocol.vocabulary.agents.len() > 1;
        let is_due = chart.places[at].provocations == 0 || steering.random.u8(..4) == 0;
        if setting.options.level == Level::Robust && has_others && is_due {
            return Ok(Some(steering.provocation(chart, at)));
        }
        let mut exit = None;
        if let Some(novelty) = novelty {
            exit = steering.towards(novelty, chart, at)?;
            if exit.is_none() && novelty != Novelty::Exit {
                if let Aim::Explore { novelty, .. } = &mut self.aim {
                    *novelty = Some(Novelty::Exit);
                }
                exit = steering.towards(Novelty::Exit, chart, at)?;
            }
        } else if self.events.len() < LONGEST_ROAM {
            let mut inputs = self.events.iter().rev().filter_map(|it| match &it.1 {
                Event::In(Input::Legal(made), _) => Some(made),
                _ => None,
            });
            let again = inputs.next().filter(|_| habit == 2 && steering.random.u8(..32) > 0);
            exit = match again.and_then(|made| chart.places[at].exit(made)) {
                None => steering.at_random(chart, at, habit > 0)?,
                again => again,
            };
        }
        Ok(exit.map(|it| Input::Legal(chart.places[at].exits[it].made.clone())))
    }
}
