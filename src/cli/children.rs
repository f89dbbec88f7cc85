//! Ends the processes that a tested program has started outside its process group.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

static HAS_ADOPTED: AtomicBool = AtomicBool::new(false);

/// While this lives, on Linux, a process whose parent has gone becomes a child of this one.
pub struct Adoption;

impl Adoption {
    pub fn begin() -> Adoption {
        #[cfg(target_os = "linux")]
        let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
        HAS_ADOPTED.store(true, SeqCst);
        Adoption
    }
}

impl Drop for Adoption {
    fn drop(&mut self) {
        end_all();
    }
}

/// Kills each child, and then each that this has left an orphan.
pub fn end_all() {
    const MOST_GENERATIONS: usize = 100;
    let (mut system, own) = (System::new(), sysinfo::get_current_pid().ok());
    for _ in (0..MOST_GENERATIONS).filter(|_| HAS_ADOPTED.load(SeqCst)) {
        let nothing_more = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, nothing_more);
        let children = system.processes().values().filter(|it| own.is_some() && it.parent() == own);
        let children = children.collect::<Vec<_>>();
        if children.is_empty() {
            return;
        }
        for child in children {
            // One that cannot be killed is met again in the next round.
            let _ = child.kill_and_wait();
        }
    }
}
