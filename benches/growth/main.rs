//! Times each command on an input, and on one that is ten times as large.
//!
//! `cargo bench --bench growth -- [TEXT]` runs the jobs whose command or unit contains TEXT.

mod inputs;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use inputs::*;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The input, its unit and smaller size, the exit status, and commands of which the last is timed.
type Job = (fn(usize) -> Files, &'static str, usize, i32, &'static [&'static str]);

const JOBS: &[Job] = &[
    (locutions, "locutions with a rule each", 500, 0, &["check a.dgp"]),
    (named_states, "named states", 500, 0, &["check a.dgp"]),
    (dead_locutions, "locutions that are never legal", 500, 0, &["check a.dgp"]),
    (topics, "topics", 400, 0, &["check a.dgp"]),
    (counter, "configurations", 20_000, 0, &["check a.dgp"]),
    (locutions, "locutions with a rule each", 500, 1, &["compare a.dgp b.dgp"]),
    (named_states, "named states", 500, 1, &["compare a.dgp b.dgp"]),
    (topics, "topics", 400, 1, &["compare a.dgp b.dgp"]),
    (counter, "configurations", 20_000, 1, &["compare a.dgp b.dgp"]),
    (counter, "configurations", 10_000, 1, &["compare a.dgp b.dgp --html page.html"]),
    (automata, "transitions", 30_000, 1, &["compare a.dot b.mmd --html page.html"]),
    (automata, "transitions", 30_000, 0, &["compare a.puml a.fsm"]),
    (automata, "transitions", 30_000, 0, &["refines a.aut a.dot"]),
    (
        counter,
        "configurations",
        20_000,
        1,
        &["compare a.dgp b.dgp -e bisimulation --certificate proof.json"],
    ),
    (
        counter,
        "configurations",
        5_000,
        0,
        &["compare a.dgp a.dgp --engine explicit --certificate proof.json", "verify proof.json"],
    ),
    (library, "entries", 100, 0, &["novelty a.dgp --against library"]),
    (counter, "configurations", 5_000, 1, &["novelty a.dgp --against b.dgp"]),
    (library, "inputs", 30, 0, &["classify library"]),
    (locutions, "locutions with a rule each", 100, 0, &["conform a.dgs a.dgp"]),
    (counter, "moves to the goal", 20_000, 0, &["find a.dgp n==N"]),
    (counter, "moves", 20_000, 0, &["play a.dgp moves.txt"]),
    (counter, "moves", 20_000, 0, &["replay a.dgp moves.txt"]),
    (counter, "moves", 20_000, 0, &["enforce a.dgp moves.txt"]),
    (conversations, "conversations", 10_000, 0, &["replay lib:fipa-request log.jsonl"]),
    (calls, "calls, one open at a time", 50_000, 0, &["replay lib:mcp one.jsonl"]),
    (calls, "calls, 10,000 open at a time", 50_000, 0, &["replay lib:mcp many.jsonl"]),
    (calls, "calls of revision 2026-07-28", 50_000, 0, &["replay lib:mcp stateless.jsonl"]),
    (counter, "configurations", 20_000, 0, &["interoperate a.dgp --in-flight 2"]),
    (counter, "configurations", 2_000, 1, &["interoperate a.dgp --with B=b.dgp --html page.html"]),
    (counter, "configurations", 1_000, 0, &["interoperate a.dgp --certificate proof.json"]),
    (named_states, "named states", 100, 0, &["test a.dgp --role A --log fault.txt -- sh agent.sh"]),
    (calls, "calls, one open at a time", 50_000, 0, &["record --log log.jsonl -- cat one.jsonl"]),
    (automata, "transitions", 10_000, 0, &["replay a.aut labels.txt"]),
    (automata, "transitions", 10_000, 1, &["compare a.dot b.mmd -e all"]),
    (statechart, "nested states", 2_000, 0, &["check a.mmd"]),
    (counter, "configurations", 50_000, 0, &["export a.dgp --to dot -e bisimulation"]),
    (named_states, "named states", 100, 0, &["export a.dgp --to rules"]),
    (named_states, "named states", 10, 0, &["export a.dgp --to svg"]),
];

fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    match &words[..] {
        [job, size] => write(JOBS[job.parse::<usize>()?].0(size.parse()?)),
        words => tabulate(words.first().map_or("", String::as_str)),
    }
}

fn write(files: Files) -> Result<()> {
    std::fs::create_dir("library")?;
    Ok(files.into_iter().try_for_each(|(name, text)| std::fs::write(name, text))?)
}

fn tabulate(wanted: &str) -> Result<()> {
    println!(
        "| Command | Input | Seconds / MiB | Ten times the input | Time ratio |\n|---|---|---|---|---|"
    );
    for (job, &(_, unit, size, _, commands)) in JOBS.iter().enumerate() {
        let timed = commands[commands.len() - 1];
        if timed.contains(wanted) || unit.contains(wanted) {
            let ((small, small_memory), (large, large_memory)) =
                (measure(job, size)?, measure(job, 10 * size)?);
            let ratio = large / small;
            println!(
                "| `{timed}` | {size} {unit} | {small:.2} / {small_memory} | {large:.2} / {large_memory} | {ratio:.0}× |"
            );
        }
    }
    Ok(())
}

/// The seconds and the peak MiB of the job's last command.
fn measure(job: usize, size: usize) -> Result<(f64, u64)> {
    let (folder, (.., status, commands)) = (tempfile::tempdir()?, JOBS[job]);
    // A child inherits its parent's peak memory, so the inputs are made in a process of their own.
    let mut writer = Command::new(std::env::current_exe()?);
    writer.args([job, size].map(|it| it.to_string())).current_dir(&folder);
    if !writer.status()?.success() {
        return Err("the inputs cannot be written".into());
    }
    commands.iter().try_fold((0.0, 0), |_, words| run(folder.path(), words, status))
}

fn run(folder: &Path, words: &str, status: i32) -> Result<(f64, u64)> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_dialeq"));
    command.args(["--timeout", "30"]).args(words.split(' ')).current_dir(folder);
    let started = Instant::now();
    let usage = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?.wait4()?;
    match usage.status.code() {
        Some(found) if found == status => {
            Ok((started.elapsed().as_secs_f64(), usage.rusage.maxrss >> 20))
        }
        _ => Err(format!("`{words}` ended with {}", usage.status).into()),
    }
}
