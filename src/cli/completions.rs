//! `dialeq completions`.

use clap::{Args, CommandFactory};
use clap_complete::{Generator, Shell};
use dialeq::Result;

use super::{Cli, Status, output};

/// Print a script that completes dialeq's commands and options in a shell
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq completions bash > ~/.local/share/bash-completion/completions/dialeq
  dialeq completions zsh > ~/.zfunc/_dialeq
  dialeq completions fish > ~/.config/fish/completions/dialeq.fish")]
pub struct Arguments {
    /// The shell
    shell: Shell,
}

pub fn run(arguments: Arguments) -> Result<Status> {
    let mut command = Cli::command().bin_name("dialeq");
    command.build();
    output::to_stdout(|out| arguments.shell.try_generate(&command, out))?;
    Ok(Status::Yes)
}
