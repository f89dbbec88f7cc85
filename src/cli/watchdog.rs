//! Ends a run that passes a limit in code that does not ask its budget.
//!
//! The budget stops work sooner, and keeps the verdicts so far. This is for when it is not asked.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use dialeq::limits::{Budget, Limit, resident_bytes, time_to_fill};

use super::{Status, children, files, output};

static IS_TIMED: AtomicBool = AtomicBool::new(false);

/// Watches the process from a thread of its own.
pub fn start(budget: &Budget) -> std::io::Result<()> {
    // Under a limit that is passed from the start, the budget still gets to say so.
    const LEAST_ROOM: u64 = 16 << 20;
    const GRACE: Duration = Duration::from_secs(1);
    let (limit, timeout, started) = (budget.max_memory(), budget.limits().timeout, Instant::now());
    let ceiling = limit.max(resident_bytes() + LEAST_ROOM);
    let is_unstoppable = budget.is_unstoppable();
    let is_stuck = move || IS_TIMED.load(SeqCst) || is_unstoppable();
    let watch = move || {
        loop {
            let Some(room) = ceiling.checked_sub(resident_bytes()) else {
                end(&Limit::Memory(limit))
            };
            let is_past = |&timeout: &Duration| started.elapsed().saturating_sub(GRACE) > timeout;
            if let Some(timeout) = timeout.filter(is_past).filter(|_| is_stuck()) {
                end(&Limit::Time(timeout));
            }
            std::thread::sleep(time_to_fill(room).min(GRACE / 10));
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// Runs work that may wait for input without end, and has no verdict to save at a time-out.
pub fn timed<T>(work: impl FnOnce() -> T) -> T {
    IS_TIMED.store(true, SeqCst);
    let outcome = work();
    IS_TIMED.store(false, SeqCst);
    outcome
}

fn end(limit: &Limit) -> ! {
    let _no_new_draft = files::discard_draft();
    children::end_all();
    output::complain(&limit.clone().into());
    // Unlike `std::process::exit`, this does not tear Z3 down under the threads that use it.
    signal_hook::low_level::exit(Status::Undecided as i32)
}
