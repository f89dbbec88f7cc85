//! The options that say where the findings of `replay` and `test` go.

use std::path::PathBuf;

use clap::Args;
use dialeq::diagnostic::{Diagnostic, write_json};
use dialeq::language::Protocol;
use dialeq::logs::Log;
use dialeq::{Result, report};
use itertools::Itertools;

use crate::cli::files;

#[derive(Args)]
pub struct Results {
    /// Also say how often each move and rule was exercised
    #[arg(long)]
    pub coverage: bool,
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
    /// Also write the result as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write the findings as SARIF
    #[arg(long, value_name = "FILE")]
    sarif: Option<PathBuf>,
}

impl Results {
    /// Fails if one of these files or `log` could not be written. Call it before the work.
    pub fn check(&self, log: Option<&PathBuf>, inputs: &[PathBuf]) -> Result<()> {
        let all = [("junit", self.junit.as_ref()), ("sarif", self.sarif.as_ref()), ("log", log)];
        let mut given = all.into_iter().filter_map(|(option, path)| Some((option, path?)));
        let mut pairs = given.clone().array_combinations();
        if let Some([(one, _), (other, _)]) = pairs.find(|[a, b]| files::is_same_place(a.1, b.1)) {
            return Err(
                Diagnostic::new(format!("`--{one}` and `--{other}` name the same file")).into()
            );
        }
        given.try_for_each(|(_, path)| files::check(path, None, inputs))
    }

    pub fn write(&self, logs: &[Log], protocols: &[Protocol]) -> Result<()> {
        if let Some(path) = &self.junit {
            let text = report::junit(logs, protocols)?;
            files::write(path, |out| out.write_all(text.as_bytes()))?;
        }
        let Some(path) = &self.sarif else { return Ok(()) };
        let results = report::sarif(logs, protocols)?;
        files::write(path, |out| write_json(&results, out))
    }
}
