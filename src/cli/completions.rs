//! `dialeq completions`.

use clap::builder::PossibleValuesParser;
use clap::{Arg, Args, Command, CommandFactory};
use clap_complete::{Generator, Shell};
use dialeq::Result;
use dialeq::dialogue::View;
use dialeq::notion::Notion;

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
    let mut command = Cli::command().bin_name("dialeq").mut_subcommands(offer_values);
    command.build();
    output::to_stdout(|out| arguments.shell.try_generate(&command, out))?;
    Ok(Status::Yes)
}

/// Notions and views have parsers of their own, so clap does not know what to offer for them.
fn offer_values(command: Command) -> Command {
    let notions: Vec<Notion> = match command.get_name() {
        "refines" => Notion::PREORDERS.into(),
        "export" => Notion::MINIMISABLE.into(),
        _ => Notion::all().collect(),
    };
    let all = (command.get_name() == "compare").then_some("all");
    command.mut_args(|option: Arg| match option.get_long() {
        Some("equivalence" | "preorder") => option.value_parser(PossibleValuesParser::new(
            notions.iter().map(|&it| <&str>::from(it)).chain(all),
        )),
        Some("observe") => option.value_parser(View::WORDS),
        _ => option,
    })
}
