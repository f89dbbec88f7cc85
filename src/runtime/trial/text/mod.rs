//! Tests a program in dialogue text, one move a line.

mod chart;
mod dialogue;
mod judge;
mod steering;
mod wording;

use std::time::Instant;

use itertools::Itertools;

use self::chart::Chart;
use self::dialogue::Aim;
use self::judge::Input;
use self::steering::{Novelty, Steering};
use super::Setting;
use super::campaign::{Care, Played, Player, Summary};
use super::pace::Pace;
use crate::base::diagnostic::{counted, listed};
use crate::base::error::Result;
use crate::model::language::Protocol;
use crate::runtime::logs::coverage::Counts;

/// The test ends after this many dialogues in a row that show nothing new.
const IDLE_DIALOGUES: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    place: usize,
    input: Input,
    /// Whether the program is first given its whole patience to speak.
    is_held: bool,
}

pub struct Text<'a> {
    setting: Setting<'a>,
    chart: Chart<'a>,
    steering: Steering,
    pace: Pace,
    counts: Counts,
    messages: usize,
    /// How many exits have been taken, and how many places have had an illegal input.
    progress: usize,
    /// How many dialogues in a row have added nothing to that.
    idle: usize,
    is_flooded: bool,
}

impl<'a> Text<'a> {
    pub fn new(protocol: &'a Protocol, setting: Setting<'a>) -> Result<Self> {
        Ok(Text {
            setting,
            chart: Chart::new(protocol, setting.role, setting.budget)?,
            steering: Steering::new(setting.options.seed),
            pace: Pace::new(setting.options.patience),
            counts: Counts::new(protocol),
            messages: 0,
            progress: 0,
            idle: 0,
            is_flooded: false,
        })
    }

    /// The most telling kind of new input that a dialogue can still reach.
    fn novelty(&mut self) -> Result<Option<Novelty>> {
        for novelty in [Novelty::Locution, Novelty::Move, Novelty::Exit] {
            if self.chart.route(0, false, |_, exit| self.steering.is_new(novelty, exit))?.is_some()
            {
                return Ok(Some(novelty));
            }
        }
        Ok(None)
    }
}

impl Player for Text<'_> {
    type Step = Step;

    fn explore(&mut self, deadline: Instant) -> Result<Option<Played<Step>>> {
        let has_begun = self.chart.places[0].visits > 0;
        if has_begun && (self.idle >= IDLE_DIALOGUES || Instant::now() >= deadline) {
            return Ok(None);
        }
        // The program may count what the model does not, so some dialogues are just long.
        let roams = has_begun && (self.idle % 2 == 1 || self.steering.random.u8(..16) == 0);
        let novelty = if roams { None } else { self.novelty()? };
        let (before, habit) = (self.progress, self.steering.random.u8(..3));
        let played = self.hold(Aim::Explore { novelty, habit, deadline }, Care::Full)?;
        self.idle = if self.progress > before { 0 } else { self.idle + 1 };
        Ok(Some(played))
    }

    fn repeat(&mut self, script: &[Step], care: Care) -> Result<Played<Step>> {
        self.hold(Aim::Repeat(script), care)
    }

    fn approach(&mut self, script: &[Step], care: Care) -> Result<Played<Step>> {
        self.hold(Aim::Approach(script), care)
    }

    fn has_heard(&self) -> bool {
        self.pace.has_heard()
    }

    fn summary(&self) -> Summary {
        const MOST_LISTED: usize = 5;
        let Chart { protocol, places, .. } = &self.chart;
        let visited = places.iter().enumerate().filter(|it| it.1.visits > 0);
        let inputs = visited.flat_map(|(at, place)| {
            self.chart.inputs(at).map(move |exit| (at, place, &place.exits[exit]))
        });
        let (tried, left): (Vec<_>, Vec<_>) = inputs.partition(|it| it.2.taken > 0);
        let (open, shut): (Vec<_>, Vec<_>) = left.into_iter().partition(|it| it.1.takes_input());
        let groups = [(open, "no dialogue came to them"), (shut, "the program always spoke first")];
        let not_tried = groups.into_iter().filter(|it| !it.0.is_empty()).map(|(inputs, why)| {
            let moves = inputs.iter().map(|it| protocol.vocabulary.move_text(&it.2.made)).unique();
            let moves = listed(&moves.collect_vec(), MOST_LISTED);
            format!("{}, since {why}: {moves}", counted(inputs.len(), "input"))
        });
        Summary {
            models: vec![(protocol.source.name().to_owned(), self.messages)],
            is_text: true,
            coverage: vec![self.counts.coverage(protocol)],
            advice: Vec::new(),
            inputs_tried: tried.len(),
            not_tried: not_tried.collect(),
            doubt: self.is_flooded.then(|| super::link::FLOOD.to_owned()),
        }
    }
}

#[cfg(test)]
mod tests;
