//! `dialeq enforce`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use dialeq::Result;
use dialeq::diagnostic::printable;
use dialeq::language::Sort;
use dialeq::language::spelled_locution;
use dialeq::limits::Budget;
use dialeq::logs::{Line, Lines};
use dialeq::monitor::{Monitor, Payloads, Ruling};

use super::options::Inputs;
use super::{Status, output, replay, watchdog};

/// Filter moves as they come: pass the legal ones on, and refuse the others
#[derive(Args)]
#[command(after_help = "Example:
  agent | dialeq enforce continuous-update.dgp --not-understood

Exit status: 0 at the end of the input, whatever was refused; 2 error; 3 a limit was reached.")]
pub struct Arguments {
    /// A protocol or an automaton
    protocol: PathBuf,
    /// A file with one move a line, or - for standard input
    #[arg(default_value = "-")]
    moves: PathBuf,
    /// Answer each refused line on standard output, with this locution [default: not_understood]
    #[arg(long, value_name = "NAME", num_args = 0..=1, require_equals = true, default_missing_value = "not_understood")]
    not_understood: Option<String>,
    #[command(flatten)]
    quoting: replay::Quoting,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let protocol = arguments.inputs.read_as_protocol(&arguments.protocol, true, budget)?;
    let payloads = arguments.quoting.payloads();
    let mut filter = Filter {
        lines: watchdog::timed(|| replay::lines(&arguments.moves))?,
        monitor: Monitor::new(&protocol).with_payloads(payloads),
        payloads,
        answer: arguments.not_understood.as_deref(),
        budget,
    };
    let mut outcome = Ok(());
    output::to_stdout(|out| {
        loop {
            match watchdog::timed(|| filter.next_ruling()) {
                Ok(Some((line, ruling))) => filter.publish(&line, ruling, out)?,
                end => {
                    outcome = end.map(drop);
                    return Ok(());
                }
            }
        }
    })?;
    outcome.map(|()| Status::Yes)
}

struct Filter<'a> {
    lines: Lines<'static>,
    monitor: Monitor<'a>,
    payloads: Payloads,
    answer: Option<&'a str>,
    budget: &'a Budget,
}

impl Filter<'_> {
    fn next_ruling(&mut self) -> Result<Option<(Line, Ruling)>> {
        let Some(line) = self.lines.read()? else { return Ok(None) };
        self.budget.allow_states(self.monitor.run().configurations().len())?;
        self.budget.check()?;
        let ruling = self.monitor.offer(&line.text)?;
        Ok(Some((line, ruling)))
    }

    fn publish(&self, line: &Line, ruling: Ruling, out: &mut dyn Write) -> io::Result<()> {
        let vocabulary = &self.monitor.run().protocol().vocabulary;
        match ruling {
            Ruling::Blank => {}
            // The move is written afresh, so that nothing unchecked passes with it.
            Ruling::Passed(made) => writeln!(out, "{}", vocabulary.move_text(&made))?,
            Ruling::Refused { reason, hearer } => {
                out.flush()?;
                let said = self.payloads.of_move(&line.text, vocabulary);
                let refusal = format!("refused line {}: {said}: {reason}", line.number);
                let _ = io::stderr().write_all([&printable(&refusal), "\n"].concat().as_bytes());
                if let Some(answer) = self.answer {
                    let hearer = vocabulary.scalar_text(Sort::Agent, hearer);
                    writeln!(out, "{hearer}: {}", printable(&spelled_locution(answer)))?;
                }
            }
        }
        // Nothing is held back while waiting for input; lines that came together go out together.
        if self.lines.has_line_ready() { Ok(()) } else { out.flush() }
    }
}
