//! The options that say how inputs are read, and the reading itself.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use clap::Args;
use dialeq::diagnostic::Diagnostic;
use dialeq::formats::{Format, ReadOptions};
use dialeq::input::{Input, Reading, check_constants_declared};
use dialeq::language::{Overrides, Protocol};
use dialeq::limits::Budget;
use dialeq::observed::Renaming;
use dialeq::{Error, Result, library};
use unicode_normalization::UnicodeNormalization;

/// How input files are read.
#[derive(Args, Clone)]
#[command(next_help_heading = "Reading")]
pub struct Inputs {
    /// Override a `const` in each protocol that declares it; `compare` and `refines` also take a range, as in N=2..14
    #[arg(short = 'D', value_name = "NAME=N", value_parser = constant)]
    constants: Vec<Constant>,
    /// Use these topics in place of each protocol's own, such as 'p, q, p -> q'
    #[arg(long, value_name = "LIST")]
    topics: Option<String>,
    /// The state in which an automaton starts; give it twice for left and right
    #[arg(long, value_name = "STATE")]
    initial: Vec<String>,
}

/// A name and its value, or with `last` the first of its values.
#[derive(Clone)]
struct Constant {
    name: String,
    value: i64,
    last: Option<i64>,
}

fn constant(text: &str) -> Result<Constant, String> {
    let parsed = text.rsplit_once('=').and_then(|(name, values)| {
        let (value, last) =
            values.split_once("..").map_or((values, None), |(first, last)| (first, Some(last)));
        let (value, last) =
            (value.trim().parse().ok()?, last.map(|it| it.trim().parse()).transpose().ok()?);
        Some(Constant { name: name.trim().nfc().collect(), value, last })
    });
    parsed.ok_or_else(|| "write a name and an integer, such as N=8".to_owned())
}

impl Inputs {
    pub fn overrides(&self) -> Result<Overrides> {
        if let Some(Constant { name, .. }) = self.constants.iter().find(|it| it.last.is_some()) {
            let message =
                format!("`-D {name}` has a range, which only `compare` and `refines` take");
            return Err(Diagnostic::new(message).with_help("give one value").into());
        }
        let constants = self.constants.iter().map(|it| (it.name.clone(), it.value)).collect();
        Ok(Overrides { constants, topics: self.topics.clone() })
    }

    /// The constant that has a range, if one does.
    pub fn range(&self) -> Result<Option<(&str, RangeInclusive<i64>)>> {
        let Some((name, values)) =
            self.constants.iter().find_map(|it| Some((&it.name, it.value..=it.last?)))
        else {
            return Ok(None);
        };
        if self.constants.iter().filter(|it| it.last.is_some() || it.name == *name).count() > 1 {
            return Err(Diagnostic::new(
                "only one `-D` can have a range, and its name only that `-D`",
            )
            .into());
        }
        Ok(Some((name, values)))
    }

    /// The same, with `value` in place of the range.
    pub fn at(&self, value: i64) -> Inputs {
        let mut inputs = self.clone();
        inputs
            .constants
            .iter_mut()
            .filter(|it| it.last.is_some())
            .for_each(|it| (it.value, it.last) = (value, None));
        inputs
    }

    /// One input, with no check that the options apply to it.
    pub fn read_among_others(&self, path: &Path, budget: &Budget) -> Result<Input> {
        library::read(
            path,
            &Reading {
                overrides: self.overrides()?,
                automaton: ReadOptions { initial: self.initial.last().cloned() },
            },
            budget,
        )
    }

    /// An entry of a library, which keeps its own topics and its own start.
    pub fn read_entry(&self, path: &Path, budget: &Budget) -> Result<Input> {
        let overrides = Overrides { topics: None, ..self.overrides()? };
        library::read(path, &Reading { overrides, ..Reading::default() }, budget)
    }

    pub fn read(&self, path: &Path, budget: &Budget) -> Result<Input> {
        let input = self.read_among_others(path, budget)?;
        self.check_used(&[&input])?;
        Ok(input)
    }

    /// A protocol, or an automaton as one. What its reader has assumed goes to standard error.
    pub fn read_as_protocol(
        &self,
        path: &Path,
        shows_silence: bool,
        budget: &Budget,
    ) -> Result<Protocol> {
        let input = self.read(path, budget)?;
        input.assumptions().iter().for_each(|it| crate::cli::output::remark(it));
        input.as_protocol(shows_silence, budget)
    }

    pub fn read_protocol(&self, path: &Path, budget: &Budget) -> Result<Protocol> {
        let not_one = || {
            Diagnostic::new(format!("{} is not a protocol", path.display()))
                .with_help("this command needs a `.dgp` file")
        };
        Ok(self.read(path, budget)?.protocol().ok_or_else(not_one)?.clone())
    }

    /// The two sides of a comparison, with the errors of both.
    pub fn read_pair(
        &self,
        paths: [&PathBuf; 2],
        renaming: &Renaming,
        budget: &Budget,
    ) -> Result<[Input; 2]> {
        let read = |side: usize, initial: Option<&String>| {
            let mut overrides = self.overrides()?;
            overrides.topics =
                overrides.topics.map(|list| if side == 1 { renaming.undo(&list) } else { list });
            library::read(
                paths[side],
                &Reading { overrides, automaton: ReadOptions { initial: initial.cloned() } },
                budget,
            )
        };
        let both = |left, right| rayon::join(|| read(0, left), || read(1, right));
        let are_automata = paths.map(|path| Format::of(path).is_ok_and(Format::is_automaton));
        let (left, right) = match &self.initial[..] {
            [] => both(None, None),
            [left, right] => both(Some(left), Some(right)),
            // A start that one file marks is not overridden for the sake of the other.
            [state] => {
                let (left, right) = both(None, None);
                let is_marked =
                    |it: &Result<Input>| it.as_ref().is_ok_and(|it| !it.has_inferred_start());
                match ([&left, &right].map(is_marked), are_automata, left.is_ok(), right.is_ok()) {
                    ([true, false], [_, true], ..) | (_, [_, true], true, false) => {
                        (left, read(1, Some(state)))
                    }
                    ([false, true], [true, _], ..) | (_, [true, _], false, true) => {
                        (read(0, Some(state)), right)
                    }
                    _ => both(Some(state), Some(state)),
                }
            }
            _ => return Err(Diagnostic::new("`--initial` is given more than twice").into()),
        };
        let inputs = match (left, right) {
            (Err(left), Err(right)) if paths[0] != paths[1] => {
                return Err(Error::Invalid([left.diagnostics(), right.diagnostics()].concat()));
            }
            (left, right) => [left?, right?],
        };
        self.check_used(&inputs.each_ref())?;
        Ok(inputs)
    }

    /// An option that changes nothing is a mistake, and would mislead.
    pub fn check_used(&self, inputs: &[&Input]) -> Result<()> {
        let protocols: Vec<&Protocol> =
            inputs.iter().filter_map(|input| input.protocol()).collect();
        if self.topics.is_some() && protocols.is_empty() {
            return Err(Diagnostic::new(
                "`--topics` needs a protocol, and every input is an automaton",
            )
            .into());
        }
        if !self.initial.is_empty() && protocols.len() == inputs.len() {
            return Err(Diagnostic::new(
                "`--initial` needs an automaton, and every input is a protocol",
            )
            .into());
        }
        check_constants_declared(&self.overrides()?, protocols)
    }
}
