//! Times dialeq against MERC and mCRL2, each as a whole process that parses two `.aut` files.
//!
//! `cargo bench --bench peers --features merc -- --help` lists the choices.

mod shapes;
mod table;
mod tools;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use clap::{Parser, Subcommand, ValueEnum};
use itertools::Itertools;

use shapes::{Shape, Variant};
use table::Row;
use tools::{Notion, Tool};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Times dialeq and its peers, checks each verdict, and prints Markdown tables.
#[derive(Parser)]
struct Arguments {
    /// Each system has about 2^SIZE states. At 20 the files take 3.5 GB.
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u8).range(2..=26))]
    size: u8,
    /// The tools to run [default: all that are available]
    #[arg(long, value_delimiter = ',')]
    tools: Vec<Tool>,
    /// The shapes to run them on
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "agents,chain,fibonacci,grid,random,random-silent,stores"
    )]
    shapes: Vec<Shape>,
    /// The equivalences
    #[arg(long, value_delimiter = ',', default_value = "strong,branching")]
    notions: Vec<Notion>,
    /// Seconds after which a run is stopped.
    #[arg(long, default_value_t = 120)]
    timeout: u64,
    /// Where the generated files are kept, in one folder for each size.
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/peers"))]
    folder: PathBuf,
    /// Cargo passes this to a benchmark, unless it is only testing that the benchmark starts.
    #[arg(long, hide = true)]
    bench: bool,
    #[command(subcommand)]
    part: Option<Part>,
}

/// Work for a process of its own, so that its memory counts towards no other measurement.
#[derive(Subcommand)]
enum Part {
    #[command(hide = true)]
    Generate { shape: Shape, size: usize, folder: PathBuf },
    #[cfg(feature = "merc")]
    #[command(hide = true)]
    Merc { notion: Notion, left: PathBuf, right: PathBuf },
}

fn main() -> ExitCode {
    let mut arguments = Arguments::parse();
    let done = match arguments.part.take() {
        Some(Part::Generate { shape, size, folder }) => {
            shape.generate(&folder, size).map_err(Into::into)
        }
        #[cfg(feature = "merc")]
        Some(Part::Merc { notion, left, right }) => {
            tools::merc(notion, left, right).map(|verdict| println!("{verdict}"))
        }
        None if arguments.bench => run(&arguments),
        None => Ok(()),
    };
    done.inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run(arguments: &Arguments) -> Result<()> {
    let (tools, missing): (Vec<_>, Vec<_>) =
        or_all(&arguments.tools).iter().partition(|tool| tool.is_available());
    missing.iter().for_each(|tool| eprintln!("{} is not available; see --help", name(tool)));
    let (shapes, size) = (&arguments.shapes, arguments.size.to_string());
    let folder = arguments.folder.join(&size);
    for shape in shapes {
        let mut generate = Command::new(std::env::current_exe()?);
        if !generate.args(["generate", &name(shape), &size]).arg(&folder).status()?.success() {
            return Err(format!("cannot write the files in {}", folder.display()).into());
        }
    }
    let timeout = Duration::from_secs(arguments.timeout);
    for &notion in &arguments.notions {
        let row = |&shape| measure(shape, notion, &tools, &folder, timeout);
        let rows = shapes.iter().map(row).collect::<Result<Vec<_>>>()?;
        println!("Seconds / peak MiB for `{}` at size {size}:\n", name(&notion));
        println!("{}\n", table::table(&tools, &rows));
    }
    Ok(())
}

fn measure(
    shape: Shape,
    notion: Notion,
    tools: &[Tool],
    folder: &Path,
    timeout: Duration,
) -> Result<Row> {
    let mut runs = Vec::new();
    for &tool in tools.iter().filter(|&&it| it != Tool::Counterexample || !shape.has_other_side()) {
        let other = if tool == Tool::Counterexample { Variant::Changed } else { Variant::Copy };
        let files = [Variant::Original, other].map(|variant| shape.path(folder, variant));
        // No tool should pay for being the first to fetch a file from the disk.
        for path in &files {
            std::io::copy(&mut std::fs::File::open(path)?, &mut std::io::sink())?;
        }
        let run = tool.measure(notion, &files, timeout)?;
        eprintln!("{} {} {}: {}", name(&notion), name(&shape), name(&tool), table::cell(run));
        runs.push((tool, run));
    }
    // A copy must be equivalent. Where the sides differ, the tools must agree.
    let verdicts = runs
        .iter()
        .filter_map(|(tool, run)| Some((*run)?.holds? != (*tool == Tool::Counterexample)));
    match verdicts.chain((!shape.has_other_side()).then_some(true)).all_equal() {
        true => Ok(Row { shape, runs }),
        false => Err(format!("a verdict on {} is wrong", name(&shape)).into()),
    }
}

fn or_all<T: ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}

/// What the command line calls `value`.
fn name(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}
