//! Runs one tool as a process of its own, and measures it.

use std::io::{self, Read};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};
use std::{env, thread};

use clap::ValueEnum;
use wait4::Wait4;

use crate::{Result, name};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Tool {
    /// dialeq, on the copy.
    Dialeq,
    /// MERC, which needs `--features merc`.
    Merc,
    /// mCRL2's ltscompare, from the PATH.
    Ltscompare,
    /// dialeq, on the copy with one edge changed.
    Counterexample,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Notion {
    Strong,
    Branching,
    Weak,
    Trace,
    WeakTrace,
    Simulation,
    ReadySimulation,
}

/// A run that gave a verdict, or was stopped.
#[derive(Clone, Copy)]
pub struct Measurement {
    /// `None` if its time ran out.
    pub holds: Option<bool>,
    pub seconds: f64,
    pub mebibytes: f64,
}

impl Tool {
    pub fn is_peer(self) -> bool {
        matches!(self, Tool::Merc | Tool::Ltscompare)
    }

    pub fn is_available(self) -> bool {
        match self {
            Tool::Merc => cfg!(feature = "merc"),
            Tool::Ltscompare => Command::new("ltscompare").arg("--version").output().is_ok(),
            Tool::Dialeq | Tool::Counterexample => true,
        }
    }

    /// One run, or the fastest of five if that is short. `None` for a peer that crashes or lacks the notion.
    pub fn measure(
        self,
        notion: Notion,
        files: &[PathBuf; 2],
        timeout: Duration,
    ) -> Result<Option<Measurement>> {
        let mut runs = Vec::from_iter(self.run(notion, files, timeout)?);
        if runs.first().is_some_and(|run| run.seconds < 1.0) {
            for _ in 1..5 {
                runs.extend(self.run(notion, files, timeout)?);
            }
        }
        Ok(runs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
    }

    fn run(
        self,
        notion: Notion,
        files: &[PathBuf; 2],
        timeout: Duration,
    ) -> Result<Option<Measurement>> {
        let mut command = self.command(notion)?;
        // mCRL2 follows silent steps by recursion, which overflows a stack of the usual size.
        #[cfg(unix)]
        if self.is_peer() {
            let most = rlimit::Resource::STACK.get_hard()?;
            rlimit::Resource::STACK.set(most.min(1 << 30), most)?;
        }
        command.args(files).stdout(Stdio::piped()).stderr(Stdio::null());
        let started = Instant::now();
        let mut child = command.spawn()?;
        let mut stdout = child.stdout.take().ok_or("the tool has no output")?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            // A child's peak memory starts at its parent's, so long outputs are not kept.
            let mut start = Vec::new();
            let read = stdout.by_ref().take(1 << 12).read_to_end(&mut start);
            sender.send(read.and_then(|_| io::copy(&mut stdout, &mut io::sink())).map(|_| start))
        });
        let output = receiver.recv_timeout(timeout).ok().transpose()?;
        let is_stopped = output.is_none();
        if is_stopped {
            child.kill()?;
        }
        let used = child.wait4()?;
        let seconds = started.elapsed().as_secs_f64();
        let output = String::from_utf8_lossy(output.as_deref().unwrap_or_default());
        let holds = match (self.is_peer(), used.status.code()) {
            (true, _) if is_stopped => None,
            (false, Some(code @ (0 | 1))) => Some(code == 0),
            (true, Some(0)) => Some(output.trim() == "true"),
            (false, _) => {
                return Err(format!("{command:?} gave no verdict ({})", used.status).into());
            }
            _ => {
                eprintln!("{} gave no answer ({})", name(&self), used.status);
                return Ok(None);
            }
        };
        Ok(Some(Measurement {
            holds,
            seconds,
            mebibytes: used.rusage.maxrss as f64 / f64::from(1 << 20),
        }))
    }

    fn command(self, notion: Notion) -> io::Result<Command> {
        let [ours, theirs] = match notion {
            Notion::Strong => ["bisimulation", "bisim"],
            Notion::Branching => ["branching-bisimulation", "branching-bisim"],
            Notion::Weak => ["weak-bisimulation", "weak-bisim"],
            Notion::Trace => ["trace", "trace"],
            Notion::WeakTrace => ["weak-trace", "weak-trace"],
            Notion::Simulation => ["simulation", "sim"],
            Notion::ReadySimulation => ["ready-simulation", "ready-sim"],
        };
        let (program, arguments): (PathBuf, &[&str]) = match self {
            Tool::Merc => (env::current_exe()?, &["merc", &name(&notion)]),
            Tool::Ltscompare => ("ltscompare".into(), &["-e", theirs]),
            _ => (env!("CARGO_BIN_EXE_dialeq").into(), &["compare", "-e", ours]),
        };
        let mut command = Command::new(program);
        command.args(arguments);
        Ok(command)
    }
}

/// MERC's verdict on two files.
#[cfg(feature = "merc")]
pub fn merc(notion: Notion, left: PathBuf, right: PathBuf) -> Result<bool> {
    use merc_reduction::{Equivalence, compare_lts};
    let read = |path| -> Result<_> {
        let file = std::fs::File::open(path)?;
        Ok(merc_lts::read_mcrl2_aut(file).map_err(|error| error.to_string())?)
    };
    let equivalence = match notion {
        Notion::Strong => Equivalence::StrongBisim,
        Notion::Branching => Equivalence::BranchingBisim,
        Notion::Weak => Equivalence::WeakBisim,
        _ => return Err("MERC has no such equivalence".into()),
    };
    let timing = &mut merc_utilities::Timing::new();
    Ok(compare_lts(equivalence, read(left)?, read(right)?, false, timing))
}
