//! What each line typed into `dialeq play` does.

use std::path::{Path, PathBuf};

use dialeq::diagnostic::{Diagnostic, counted, did_you_mean};
use dialeq::language::{Move, Unread};
use dialeq::play::Play;
use dialeq::report::play as report;
use dialeq::{Error, Result};

use crate::cli::options::unquoted;
use crate::cli::{Status, files, output};

pub const COMMANDS: [&str; 8] = ["undo", "restart", "moves", "why", "show", "save", "help", "quit"];

pub const HELP: &str = "  A: inform(p)   make this move; Tab completes it
  3              make the move with this number
  undo [N]       take back the last move, or the last N
  restart        take back every move
  moves [TEXT]   list every legal move, or those that contain TEXT
  why [MOVE]     say what forbids a move, or each locution that has no legal move
  show           show the dialogue so far
  save FILE      write the dialogue, one move a line
  help           show this
  quit           leave; so does Ctrl-D
";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reply {
    Done,
    Refused,
    NotUnderstood,
    Quit,
}

pub struct Console<'a> {
    pub play: Play<'a>,
    /// The files that `save` must not replace.
    inputs: Vec<PathBuf>,
    has_met_model_error: bool,
    has_failed_to_save: bool,
}

impl<'a> Console<'a> {
    pub fn new(play: Play<'a>, inputs: Vec<PathBuf>) -> Self {
        Console { play, inputs, has_met_model_error: false, has_failed_to_save: false }
    }

    pub fn status(&self) -> Status {
        if self.has_met_model_error || self.has_failed_to_save {
            Status::Error
        } else {
            Status::Yes
        }
    }

    /// A move has a colon after its first word, so no locution is mistaken for a command. An
    /// automaton's label outranks a command that is spelled alike.
    pub fn answer(&mut self, line: &str) -> Result<Reply> {
        let vocabulary = &self.play.protocol().vocabulary;
        let reply = match vocabulary.read_move(line) {
            Err(Unread::Malformed(problem)) => self.command(line.trim(), problem.help),
            Err(Unread::Foreign(it)) if vocabulary.has_labels() => {
                self.command(line.trim(), it.help)
            }
            Ok(None) => Ok(Reply::Done),
            read => self.offer_and_show(line, read),
        };
        self.survive(reply, Reply::Done)
    }

    /// A model error is shown, and the play goes on, since the move that led to it can be undone.
    fn survive<T>(&mut self, result: Result<T>, instead: T) -> Result<T> {
        let Err(error @ Error::Model { .. }) = &result else { return result };
        output::complain(error);
        self.has_met_model_error = true;
        Ok(instead)
    }

    fn command(&mut self, line: &str, hint: Option<String>) -> Result<Reply> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (word, rest.trim()) {
            ("quit" | "exit", "") => return Ok(Reply::Quit),
            ("help" | "?", "") => output::to_stdout(|out| out.write_all(HELP.as_bytes()))?,
            ("show", "") => self.show_dialogue().and_then(|()| self.show_position())?,
            ("moves", text) => {
                output::print(&report::position(&self.play.position()?, Some(text)))?
            }
            ("restart", "") => self.undo(usize::MAX)?,
            ("undo", "") => self.undo(1)?,
            ("undo", count) => match count.parse() {
                Ok(count) => self.undo(count)?,
                Err(_) => return Ok(not_understood("`undo` takes a number of moves", None)),
            },
            ("why", "") => output::print(&report::refusals(&self.play.obstacles()?))?,
            ("why", text) => return self.why(text),
            ("save", "") => return Ok(not_understood("`save` needs the name of a file", None)),
            ("save", path) => self.save(Path::new(unquoted(path)))?,
            _ => return self.choose(line, hint),
        }
        Ok(Reply::Done)
    }

    /// A legal move by its number.
    fn choose(&mut self, line: &str, hint: Option<String>) -> Result<Reply> {
        let Ok(number) = line.parse::<usize>() else {
            return Ok(unknown(line, hint));
        };
        let legal = self.play.legal_moves()?;
        match number.checked_sub(1).and_then(|position| legal.get(position)) {
            Some(made) => self.offer_and_show(line, Ok(Some(made.clone()))),
            None => Ok(not_understood(
                &format!("there is no move {number} among {}", counted(legal.len(), "legal move")),
                None,
            )),
        }
    }

    /// Makes the move that was read from `text`, or says why not.
    pub fn offer(&mut self, text: &str, read: Result<Option<Move>, Unread>) -> Result<Reply> {
        let made = match read {
            Ok(made) => made.map_or(Ok(Ok(())), |made| self.play.make(made))?,
            Err(unread) => Err(unread.reason()),
        };
        let Err(reason) = made else { return Ok(Reply::Done) };
        output::print(&report::refusals(&[(text.trim().to_owned(), reason)]))?;
        Ok(Reply::Refused)
    }

    fn offer_and_show(&mut self, text: &str, read: Result<Option<Move>, Unread>) -> Result<Reply> {
        let reply = self.offer(text, read)?;
        if reply == Reply::Done {
            self.show_position()?;
        }
        Ok(reply)
    }

    fn why(&mut self, text: &str) -> Result<Reply> {
        let read = self.play.protocol().vocabulary.read_move(text);
        if let Err(Unread::Malformed(problem)) = read {
            return Ok(not_understood("`why` takes a whole move, or nothing", problem.help));
        }
        let is_move = matches!(read, Ok(Some(_)));
        if self.offer(text, read)? == Reply::Done && is_move {
            self.play.undo(1);
            output::to_stdout(|out| writeln!(out, "that move is legal"))?;
        }
        Ok(Reply::Done)
    }

    fn undo(&mut self, count: usize) -> Result<()> {
        self.play.undo(count);
        self.show_position()
    }

    fn save(&mut self, path: &Path) -> Result<()> {
        let moves = self.play.dialogue();
        let saved = files::check(path, None, &self.inputs)
            .and_then(|()| files::write_dialogue(path, &moves));
        self.has_failed_to_save = saved.is_err();
        if let Err(error) = saved {
            output::complain(&error);
            return Ok(());
        }
        output::to_stdout(|out| writeln!(out, "saved {}", counted(moves.len(), "move")))
    }

    pub fn show_dialogue(&self) -> Result<()> {
        output::print(&report::dialogue(&self.play.dialogue()))
    }

    pub fn show_position(&mut self) -> Result<()> {
        let shown = self.play.position().and_then(|it| output::print(&report::position(&it, None)));
        self.survive(shown, ())
    }
}

fn unknown(line: &str, hint: Option<String>) -> Reply {
    let usual = "`help` lists the commands";
    let help = match (did_you_mean(line, COMMANDS), hint) {
        (Some(near), _) => near,
        (None, Some(hint)) => format!("{hint}; {usual}"),
        (None, None) => usual.to_owned(),
    };
    not_understood(&format!("`{line}` is neither a move nor a command"), Some(help))
}

fn not_understood(message: &str, help: Option<String>) -> Reply {
    output::complain(&Diagnostic { help, ..Diagnostic::new(message) }.into());
    Reply::NotUnderstood
}
