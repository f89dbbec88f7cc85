//! `dialeq play`.

mod console;
mod prompt;

use std::io::IsTerminal;
use std::path::PathBuf;

use clap::Args;
use dialeq::Result;
use dialeq::diagnostic::printable;
use dialeq::language::Unread;
use dialeq::limits::Budget;
use dialeq::logs::Lines;
use dialeq::play::Play;

use super::options::Inputs;
use super::{Status, output, replay};
use console::{Console, HELP, Reply};

/// Step through a dialogue by hand, and see which rule forbids a move
#[derive(Args)]
#[command(after_help = format!("Examples:
  dialeq play offer.dgp
  dialeq play offer.dgp second-offer.txt
  printf '1\\nwhy\\n' | dialeq play offer.dgp

At the prompt:
{HELP}
Exit status: 0; 2 after a model error or if the last save failed; 130 after Ctrl-C.
With piped input, also 1 if a move was refused, and 2 if a line was not understood."))]
pub struct Arguments {
    /// A protocol or an automaton
    protocol: PathBuf,
    /// A dialogue to go on from. It is played up to its first illegal move
    dialogue: Option<PathBuf>,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let protocol = arguments.inputs.read_as_protocol(&arguments.protocol, true, budget)?;
    let inputs = [arguments.protocol].into_iter().chain(arguments.dialogue.clone()).collect();
    let mut console = Console::new(Play::new(&protocol), inputs);
    let mut replies = Vec::new();
    if let Some(path) = &arguments.dialogue {
        replies.push(load(&mut console, replay::lines(path)?, budget)?);
    }
    console.show_position()?;
    if std::io::stdin().is_terminal() {
        return prompt::converse(&mut console);
    }
    let mut lines = Lines::new("standard input", std::io::stdin());
    while let Some(line) = lines.read()? {
        budget.check()?;
        if !line.text.trim().is_empty() {
            output::to_stdout(|out| writeln!(out, "> {}", printable(line.text.trim())))?;
        }
        match console.answer(&line.text)? {
            Reply::Quit => break,
            reply => replies.push(reply),
        }
    }
    let statuses = replies.into_iter().map(|reply| match reply {
        Reply::Refused => Status::No,
        Reply::NotUnderstood => Status::Error,
        Reply::Done | Reply::Quit => Status::Yes,
    });
    Ok(Status::worst(&statuses.chain([console.status()]).collect::<Vec<_>>()))
}

/// Makes the moves of a file, up to the first that is refused.
fn load(console: &mut Console<'_>, mut lines: Lines<'_>, budget: &Budget) -> Result<Reply> {
    let (mut reply, vocabulary) = (Reply::Done, &console.play.protocol().vocabulary);
    while reply == Reply::Done
        && let Some(line) = lines.read()?
    {
        budget.check()?;
        reply = match vocabulary.read_move(&line.text) {
            Err(Unread::Malformed(problem)) => return Err(line.malformed(lines.name(), problem)),
            read => console.offer(&line.text, read)?,
        };
    }
    console.show_dialogue().map(|()| reply)
}
