//! `dialeq export`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use dialeq::diagnostic::Diagnostic;
use dialeq::dialogue::View;
use dialeq::equivalence::minimise::{check_minimisable, minimise};
use dialeq::exhibit::picture;
use dialeq::formats::Format;
use dialeq::limits::Budget;
use dialeq::lts::Lts;
use dialeq::notion::Notion;
use dialeq::rules::as_rules;
use dialeq::survey::transition_system;
use dialeq::{Result, formats};

use super::options::{Inputs, Observing};
use super::{Status, files, output};

/// Write a protocol's or an automaton's transition system in another format
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq export tender.dgp -o tender.svg
  dialeq export tender.dgp --to aut --observe commitments
  dialeq export server.aut --to mermaid --hide log -e branching-bisimulation")]
pub struct Arguments {
    /// A .dgp protocol or an automaton file
    file: PathBuf,
    /// The format to write [default: the one that the name after -o shows]
    #[arg(long, value_name = "FORMAT", required_unless_present = "output")]
    to: Option<Target>,
    /// Write the smallest equivalent system: bisimulation, branching-bisimulation,
    /// divergence-preserving-branching-bisimulation, weak-bisimulation,
    /// divergence-preserving-weak-bisimulation, simulation, ready-simulation, trace or weak-trace
    #[arg(short = 'e', long = "equivalence", value_name = "NOTION")]
    notion: Option<Notion>,
    /// The file to write [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    observing: Observing,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Aut,
    Dot,
    Mermaid,
    /// A picture, which needs no Graphviz
    Svg,
    /// A .dgp protocol in which the last move fixes what may follow
    Rules,
}

impl Target {
    /// The format that dialeq reads it back in.
    fn format(self) -> Option<Format> {
        match self {
            Target::Aut => Some(Format::Aut),
            Target::Dot => Some(Format::Dot),
            Target::Mermaid => Some(Format::Mermaid),
            Target::Rules => Some(Format::Protocol),
            Target::Svg => None,
        }
    }

    /// A `.dgp` file is written only when `--to rules` asks for it.
    fn of(path: Option<&PathBuf>) -> Result<Target> {
        let is_svg =
            path.and_then(|path| path.extension()).is_some_and(|it| it.eq_ignore_ascii_case("svg"));
        let named = path.and_then(|path| Format::of(path).ok());
        let automaton =
            [Target::Aut, Target::Dot, Target::Mermaid].into_iter().find(|it| it.format() == named);
        automaton.or(is_svg.then_some(Target::Svg)).ok_or_else(|| {
            Diagnostic::new("the output's name does not show its format")
                .with_help("give `--to`, or a name that ends in .aut, .dot, .mmd or .svg")
                .into()
        })
    }
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let destination = arguments.output.as_ref().filter(|path| !files::is_stream(path));
    let target = arguments.to.map_or_else(|| Target::of(destination), Ok)?;
    destination.map_or(Ok(()), |path| files::check(path, target.format(), &[&arguments.file]))?;
    arguments.notion.map_or(Ok(()), check_minimisable)?;
    let input = arguments.inputs.read(&arguments.file, budget)?;
    input.assumptions().iter().for_each(|note| output::remark(note));
    let (view, abstraction) =
        (arguments.observing.observe.unwrap_or(View::MOVES), arguments.observing.abstraction());
    let (name, protocol) = (input.name(), input.protocol().cloned());
    let system = |input| -> Result<Lts> {
        let lts = transition_system(input, view, &abstraction, budget)?;
        if let Some(notion) = arguments.notion { minimise(&lts, notion, budget) } else { Ok(lts) }
    };
    let streamed = |lts: Lts, write: fn(&Lts, &mut dyn Write) -> io::Result<()>| {
        files::write_or_print(destination, |out| write(&lts, out))
    };
    let whole =
        |text: String| files::write_or_print(destination, |out| out.write_all(text.as_bytes()));
    match target {
        Target::Aut => streamed(system(input)?, formats::write_aut),
        Target::Dot => streamed(system(input)?, formats::write_dot),
        Target::Mermaid => streamed(system(input)?, formats::write_mermaid),
        Target::Svg => {
            whole(picture(input, view, &abstraction, arguments.notion, budget)?.to_svg(&name)?)
        }
        Target::Rules => whole(as_rules(&name, &system(input)?, protocol.as_ref(), budget)?),
    }?;
    Ok(Status::Yes)
}
