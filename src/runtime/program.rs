//! A program that the user has named, which does not outlive its handle.

use std::ffi::OsString;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::base::diagnostic::Diagnostic;
use crate::base::error::{Error, Result};

/// How long a program has to end by itself, once it is asked to.
const GRACE: Duration = Duration::from_millis(500);

pub struct Program {
    pub child: Child,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix has process groups"))]
    is_apart: bool,
}

impl Program {
    /// One that `is_apart` has its standard error piped, and a process group that ends with it.
    pub fn start(command: &[OsString], is_apart: bool) -> Result<(Self, ChildStdin, ChildStdout)> {
        let (name, arguments) =
            command.split_first().ok_or(Diagnostic::new("no command is given"))?;
        let mut command = Command::new(name);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped());
        if is_apart {
            command.stderr(Stdio::piped());
            #[cfg(unix)]
            std::os::unix::process::CommandExt::process_group(&mut command, 0);
        }
        let child = command.spawn().map_err(|cause| {
            Diagnostic::new(format!("cannot start {}: {cause}", Path::new(name).display()))
                .with_help("after `--`, give the program and each of its arguments as a word")
        })?;
        let mut program = Program { child, is_apart };
        let pipes = program.child.stdin.take().zip(program.child.stdout.take());
        let (input, output) = pipes.ok_or_else(|| Error::internal("a program has no pipes"))?;
        Ok((program, input, output))
    }

    /// How it has ended, if it does so within `time`.
    pub fn status_within(&mut self, time: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            match self.child.try_wait() {
                Ok(None) if started.elapsed() < time => {
                    std::thread::sleep(Duration::from_millis(1))
                }
                status => return status.ok().flatten(),
            }
        }
    }
}

#[cfg(unix)]
impl Drop for Program {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process, kill_process_group};
        let pid = Pid::from_child(&self.child);
        if self.status_within(Duration::ZERO).is_none() {
            let signal = if self.is_apart { kill_process_group } else { kill_process };
            let _ = signal(pid, Signal::TERM);
            self.status_within(GRACE);
        }
        if self.is_apart {
            let _ = kill_process_group(pid, Signal::KILL);
        }
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[cfg(not(unix))]
impl Drop for Program {
    fn drop(&mut self) {
        self.status_within(GRACE);
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
