//! The prompt on a terminal, with history and completion.

use dialeq::diagnostic::Diagnostic;
use dialeq::{Error, Result};
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::history::MemHistory;
use rustyline::validate::Validator;
use rustyline::{CompletionType, Config, Context, Editor, Helper};

use super::console::{COMMANDS, Console, Reply};
use crate::cli::{Status, output};

/// The moves that are legal next.
struct Completions(Vec<String>);

impl Completer for Completions {
    type Candidate = String;

    /// A move is completed from its start, or else from its locution.
    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let squeezed = |text: &str| text.replace([' ', '"'], "");
        let typed = squeezed(&line[..cursor]);
        let fits = |text: &str| squeezed(text).starts_with(&typed);
        let moves = self
            .0
            .iter()
            .filter(|text| fits(text) || text.split_once(": ").is_some_and(|(_, said)| fits(said)));
        let commands = COMMANDS.into_iter().filter(|command| !typed.is_empty() && fits(command));
        Ok((0, moves.cloned().chain(commands.map(str::to_owned)).collect()))
    }
}

impl Hinter for Completions {
    type Hint = String;
}
impl Highlighter for Completions {}
impl Validator for Completions {}
impl Helper for Completions {}

pub fn converse(console: &mut Console<'_>) -> Result<Status> {
    let unusable =
        |cause| Error::from(Diagnostic::new(format!("cannot use the terminal: {cause}")));
    let config =
        Config::builder().auto_add_history(true).completion_type(CompletionType::List).build();
    let mut editor = Editor::with_history(config, MemHistory::new()).map_err(unusable)?;
    output::to_stdout(|out| {
        writeln!(out, "Type a move or its number; Tab completes, and `help` lists the commands.")
    })?;
    loop {
        editor.set_helper(Some(Completions(
            console.play.position().map_or(Vec::new(), |it| it.legal),
        )));
        match editor.readline("> ") {
            Ok(line) if console.answer(&line)? != Reply::Quit => {}
            Ok(_) | Err(ReadlineError::Eof) => return Ok(console.status()),
            Err(ReadlineError::Interrupted) => return Ok(Status::Interrupted),
            Err(cause) => return Err(unusable(cause)),
        }
    }
}
