//! How long to wait for a program.
//!
//! Only [`Wait::Patience`] bears on a verdict. The shorter waits follow how fast the program has
//! been, and a wrong guess costs only time or coverage.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A program that has never been heard may take this long to start.
const LONGEST_START: Duration = Duration::from_secs(5);

const FIRST_GUESS: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Wait {
    /// For what is already on its way.
    Moment,
    /// For what the program may say.
    Lull,
    /// For what it is likely to say.
    Pause,
    /// For what it must say, where a later dialogue makes sure.
    Hurried,
    /// For what it must say.
    Patience,
}

pub struct Pace {
    patience: Duration,
    /// How long its last few messages took.
    delays: VecDeque<Duration>,
    slowest: Duration,
    /// A guess at how long it takes to start.
    start: Duration,
    /// The longest that it can have taken, if it has ever been heard.
    longest_start: Option<Duration>,
    /// When this dialogue began, until the program is heard in it.
    begun: Option<Instant>,
    last_event: Instant,
}

impl Pace {
    pub fn new(patience: Duration) -> Self {
        let (delays, start, last_event) =
            (VecDeque::new(), (patience / 4).min(FIRST_GUESS), Instant::now());
        Pace {
            patience,
            delays,
            slowest: Duration::ZERO,
            start,
            longest_start: None,
            begun: None,
            last_event,
        }
    }

    pub fn has_heard(&self) -> bool {
        self.longest_start.is_some()
    }

    pub fn begin(&mut self) {
        self.sent();
        self.begun = Some(self.last_event);
    }

    pub fn sent(&mut self) {
        self.last_event = Instant::now();
    }

    pub fn heard(&mut self) {
        const REMEMBERED: usize = 16;
        let delay = self.last_event.elapsed();
        if let Some(taken) = self.begun.take().map(|it| it.elapsed()) {
            // A prompt reply shows only that it had started by then.
            self.start = if delay > self.lull() { taken } else { self.start.min(taken) * 3 / 4 };
            self.longest_start = self.longest_start.max(Some(taken.min(LONGEST_START)));
        } else {
            self.slowest = self.slowest.max(delay);
            self.delays.push_front(delay);
            self.delays.truncate(REMEMBERED);
        }
        self.sent();
    }

    fn lull(&self) -> Duration {
        const LEAST: Duration = Duration::from_millis(3);
        let slowest = self.delays.iter().max().map_or(LEAST * 2, |it| *it * 3 / 2);
        slowest.max(LEAST).min(self.patience)
    }

    /// When a wait that begins now is over.
    pub fn end_of(&self, wait: Wait) -> Instant {
        const LEAST_PAUSE: Duration = Duration::from_millis(60);
        let (start, time) = match wait {
            Wait::Moment => (Duration::ZERO, Duration::from_millis(1)),
            Wait::Lull => (self.start * 5 / 4, self.lull()),
            Wait::Pause => (
                self.longest_start.map_or(FIRST_GUESS * 3, |_| self.start * 2),
                (self.lull() * 4).max(LEAST_PAUSE).min(self.patience),
            ),
            Wait::Hurried => (
                self.longest_start.map_or(FIRST_GUESS * 3, |it| it * 3 / 2),
                (self.slowest * 2 + LEAST_PAUSE).min(self.patience),
            ),
            Wait::Patience => {
                (self.longest_start.map_or(LONGEST_START, |it| it * 2), self.patience)
            }
        };
        let now = Instant::now();
        self.begun.map_or(now, |begun| now.max(begun + start)) + time
    }
}
