//! Limits on time, states and memory. Reaching one is a typed result, never a verdict.

mod cgroup;
mod share;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

pub(crate) use share::{Retries, Share};

use super::diagnostic::counted;

/// A limit that stopped the work. Its text names the flag that raises it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Limit {
    /// Too many states on one side.
    #[error("more than {} (--max-states)", counted(*.0 as usize, "state"))]
    States(u64),
    /// The process would have grown past this many bytes.
    #[error("more than {} MiB of memory (--max-memory)", .0 >> 20)]
    Memory(u64),
    /// The time ran out.
    #[error("more than {} s (--timeout)", .0.as_secs_f64())]
    Time(Duration),
    /// Outcomes by length had not begun to repeat by this length.
    #[error("dialogue lengths do not repeat within {0} utterances (--max-length)")]
    Length(u64),
    /// Z3 answered `unknown`, or used up the work allowed for a rising bound.
    #[error("Z3 gave up: {0} (--bound)")]
    Solver(String),
    /// A search that no exit status depends on used up its steps.
    #[error("more than {0} steps of search (--explain-fully)")]
    Work(u64),
    /// The decision diagrams outgrew this many nodes. They are then tried again with more.
    #[error("more than {0} nodes of decision diagrams (--max-memory)")]
    Nodes(u64),
    /// A size that no flag raises.
    #[error("more than {most} {what}, which is the most that dialeq can hold")]
    Capacity {
        /// What there is too much of, in the plural.
        what: &'static str,
        /// How many fit.
        most: u64,
    },
}

/// What a run may use. `None` is no limit, except where a field says otherwise.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// States of one transition system.
    pub max_states: Option<u64>,
    /// Resident bytes of the whole process. `None` follows the machine.
    pub max_memory: Option<u64>,
    /// Time from the creation of the [`Budget`].
    pub timeout: Option<Duration>,
    /// The longest dialogue that the length analysis unrolls. `None` follows the model's size.
    pub max_length: Option<u64>,
}

/// Hears how long work is going: the activity, and how many items of it are done.
pub type Observer = Arc<dyn Fn(&str, u64) + Send + Sync>;

/// Running [`Limits`]. Long loops call [`Budget::check`] or use a `Meter`.
pub struct Budget {
    limits: Limits,
    max_memory: u64,
    /// What any one [`Meter`] may count.
    max_work: u64,
    /// What an engine may do in its turn.
    share: Share,
    started: Instant,
    /// Microseconds after `started` before which memory is not measured again.
    next_measurement: AtomicU64,
    observer: Option<Observer>,
    /// Whether a library call is under way that nothing can stop.
    is_unheeded: Arc<AtomicBool>,
}

impl Default for Budget {
    fn default() -> Self {
        Budget::new(Limits::default())
    }
}

impl Budget {
    /// Starts the clock.
    pub fn new(limits: Limits) -> Self {
        Budget {
            max_memory: limits.max_memory.unwrap_or_else(machine_allowance),
            limits,
            max_work: u64::MAX,
            share: Share::of(u64::MAX),
            started: Instant::now(),
            next_measurement: AtomicU64::new(0),
            observer: None,
            is_unheeded: Arc::default(),
        }
    }

    /// Sends progress to `observer`.
    pub fn observed_by(mut self, observer: Observer) -> Self {
        self.observer = Some(observer);
        self
    }

    /// The same budget, on the same clock, with at most `most` states.
    pub(crate) fn with_max_states(&self, most: u64) -> Budget {
        let max_states = Some(self.limits.max_states.map_or(most, |given| given.min(most)));
        Budget { limits: Limits { max_states, ..self.limits.clone() }, ..self.copy() }
    }

    /// The same budget, for the turn of an engine with this share.
    pub(crate) fn with_share(&self, share: &Share) -> Budget {
        Budget { share: share.clone(), ..self.copy() }
    }

    pub(crate) fn share(&self) -> &Share {
        &self.share
    }

    /// The same budget, on the same clock.
    pub(crate) fn copy(&self) -> Budget {
        let (limits, observer, share) =
            (self.limits.clone(), self.observer.clone(), self.share.clone());
        let (next_measurement, is_unheeded) = (AtomicU64::new(0), self.is_unheeded.clone());
        Budget { limits, observer, share, next_measurement, is_unheeded, ..*self }
    }

    /// Makes a call that never asks the budget, and may take long.
    pub(crate) fn unheeded<T>(&self, call: impl FnOnce() -> T) -> T {
        self.is_unheeded.store(true, Ordering::Relaxed);
        let result = call();
        self.is_unheeded.store(false, Ordering::Relaxed);
        result
    }

    /// Tells another thread whether the work is inside an operation on decision diagrams. No limit
    /// stops one of those, so a program that must keep to its time-out has to end the process.
    pub fn is_unstoppable(&self) -> impl Fn() -> bool + Send + 'static + use<> {
        let is_unheeded = self.is_unheeded.clone();
        move || is_unheeded.load(Ordering::Relaxed)
    }

    /// The same budget, in which each search may take at most `most` steps. Steps are counted and
    /// not timed, so that the same inputs give the same result.
    pub(crate) fn with_max_work(&self, most: u64) -> Budget {
        Budget { max_work: self.max_work.min(most), ..self.copy() }
    }

    /// The limits as they were given.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The memory limit in force, in bytes.
    pub fn max_memory(&self) -> u64 {
        self.max_memory
    }

    /// Fails once the time or the memory is used up. It costs one reading of the clock.
    pub fn check(&self) -> Result<(), Limit> {
        const LONGEST_PAUSE: Duration = Duration::from_millis(10);
        let elapsed = self.started.elapsed();
        if let Some(timeout) = self.limits.timeout.filter(|&timeout| elapsed > timeout) {
            return Err(Limit::Time(timeout));
        }
        if elapsed.as_micros() as u64 >= self.next_measurement.load(Ordering::Relaxed) {
            let next = elapsed + time_to_fill(self.room()?).min(LONGEST_PAUSE);
            self.next_measurement.store(next.as_micros() as u64, Ordering::Relaxed);
        }
        Ok(())
    }

    /// Fails unless `bytes` more would fit. Call it before a large allocation.
    pub(crate) fn reserve(&self, bytes: usize) -> Result<(), Limit> {
        const WORTH_MEASURING: usize = 1 << 20;
        if bytes >= WORTH_MEASURING && bytes as u64 > self.room()? {
            return Err(Limit::Memory(self.max_memory));
        }
        self.check()
    }

    /// Fails if one transition system may not have `count` states.
    pub fn allow_states(&self, count: usize) -> Result<(), Limit> {
        match self.limits.max_states {
            Some(most) if count as u64 > most => Err(Limit::States(most)),
            _ => fits_32_bits(count, "states"),
        }
    }

    /// Tells the observer that `done` items of `activity` are finished.
    pub(crate) fn report(&self, activity: &str, done: u64) {
        if let Some(observer) = &self.observer {
            observer(activity, done);
        }
    }

    /// A counter for an inner loop.
    pub(crate) fn meter<'a>(&'a self, activity: &'a str) -> Meter<'a> {
        Meter { activity: Some(activity), ..self.silent_meter() }
    }

    /// A counter that reports no progress, for a part of some larger work.
    pub(crate) fn silent_meter(&self) -> Meter<'_> {
        Meter { budget: self, activity: None, done: 0, next_check: 0 }
    }

    /// Work stops short of the limit, since it allocates between checks, and to report.
    fn room(&self) -> Result<u64, Limit> {
        const WIDEST_MARGIN: u64 = 128 << 20;
        let usable = self.max_memory - (self.max_memory / 8).min(WIDEST_MARGIN);
        usable.checked_sub(resident_bytes()).ok_or(Limit::Memory(self.max_memory))
    }
}

/// How much memory the process holds, or 0 if the system does not tell.
pub fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

/// How long it is safe not to measure, with this many bytes to spare.
pub fn time_to_fill(room: u64) -> Duration {
    const BYTES_A_MICROSECOND: u64 = 8 << 10;
    Duration::from_micros((room / BYTES_A_MICROSECOND).max(500))
}

/// Counts small units of work, and checks the budget now and then.
pub(crate) struct Meter<'a> {
    budget: &'a Budget,
    activity: Option<&'a str>,
    done: u64,
    next_check: u64,
}

impl Meter<'_> {
    /// Adds `units` of work, each of about one memory access.
    #[inline]
    pub(crate) fn spend(&mut self, units: usize) -> Result<(), Limit> {
        const UNITS_BETWEEN_CHECKS: u64 = 1 << 14;
        self.done += units as u64;
        if self.done >= self.next_check {
            self.next_check = self.done + UNITS_BETWEEN_CHECKS;
            if let Some(activity) = self.activity {
                self.budget.report(activity, self.done);
            }
            if self.done > self.budget.max_work {
                return Err(Limit::Work(self.budget.max_work));
            }
            self.budget.check()?;
        }
        Ok(())
    }

    /// The units spent so far.
    pub(crate) fn done(&self) -> u64 {
        self.done
    }
}

/// States and transitions are numbered in 32 bits, and a comparison holds two systems.
pub(crate) fn fits_32_bits(count: usize, what: &'static str) -> Result<(), Limit> {
    const MOST: u64 = (1 << 31) - 1;
    if count as u64 > MOST { Err(Limit::Capacity { what, most: MOST }) } else { Ok(()) }
}

/// Three quarters of what the machine has free, or the tightest control group around the process.
fn machine_allowance() -> u64 {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let machine = Some(system.available_memory()).filter(|&bytes| bytes > 0).unwrap_or(u64::MAX);
    let container = cgroup::room("/".as_ref()).unwrap_or(u64::MAX);
    (machine.min(container) / 4 * 3).min(address_space_allowance())
}

/// A growing array reserves up to twice what it uses, and each thread reserves a stack and a heap.
#[cfg(unix)]
fn address_space_allowance() -> u64 {
    rlimit::Resource::AS.get_soft().map_or(u64::MAX, |cap| cap / 3)
}

#[cfg(not(unix))]
fn address_space_allowance() -> u64 {
    u64::MAX
}
