//! `dialeq man`.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use clap_mangen::Man;
use dialeq::Result;
use dialeq::diagnostic::Diagnostic;

use super::{Cli, Status, files, output};

/// Print a man page, or write them all into a folder
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq man compare | man -l -
  dialeq man --out ~/.local/share/man/man1")]
pub struct Arguments {
    /// The command whose page is printed [default: the program's own]
    command: Option<String>,
    /// Write the program's page, and one for each command, into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "command")]
    out: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let mut program = Cli::command().disable_help_subcommand(true);
    program.build();
    let page = |command: &clap::Command| {
        let (man, mut roff) =
            (Man::new(command.clone()).source(program.render_version().trim()), Vec::new());
        output::written("a man page".as_ref(), man.render(&mut roff))?;
        Ok((man.get_filename(), String::from_utf8_lossy(&roff).into_owned()))
    };
    if let Some(folder) = &arguments.out {
        let pages = [&program]
            .into_iter()
            .chain(program.get_subcommands())
            .map(page)
            .collect::<Result<Vec<_>>>()?;
        files::write_all(folder, pages.iter().map(|(name, roff)| (name.clone(), roff.as_str())))?;
        return Ok(Status::Yes);
    }
    let command = arguments.command.map_or(Ok(&program), |name| {
        let unknown = Diagnostic::new(format!("there is no command `{name}`"));
        program.find_subcommand(&name).ok_or(unknown.with_help("`dialeq --help` lists them"))
    });
    let (_, roff) = page(command?)?;
    output::to_stdout(|out| out.write_all(roff.as_bytes()))?;
    Ok(Status::Yes)
}
