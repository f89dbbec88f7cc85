//! `dialeq conform`.

use std::path::{Path, PathBuf};

use clap::Args;
use dialeq::Result;
use dialeq::certify::certify_conformance;
use dialeq::conformance::{Verdict, conform};
use dialeq::diagnostic::Diagnostic;
use dialeq::dialogue::{Conduct, Level, Terms};
use dialeq::evidence::{ConformanceCertificate, Document, LevelClaim, LevelEvidence};
use dialeq::formats::Format;
use dialeq::input::Reading;
use dialeq::language::Strategy;
use dialeq::limits::Budget;
use dialeq::report::{self, html};
use dialeq::source::Source;
use unicode_normalization::UnicodeNormalization;

use super::Status;
use super::options::{Certified, Inputs, unquoted};

/// Decide whether an agent's strategy conforms to a protocol, whatever the agent knows
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq conform wary.dgs continuous-update.dgp
  dialeq conform wary.dgs continuous-update.dgp --enforced --level exhaustive

Exit status: 0 conforms, 1 does not, 2 error, 3 undecided.")]
pub struct Arguments {
    /// A .dgs strategy
    strategy: PathBuf,
    /// A .dgp protocol
    protocol: PathBuf,
    /// The level that the exit status follows; all three are reported
    #[arg(long, default_value = "weak")]
    level: Level,
    /// Judge the agent with the protocol as its filter, which drops its illegal moves
    #[arg(long)]
    enforced: bool,
    /// The locution that must answer an illegal input
    #[arg(long, value_name = "NAME", default_value = "not_understood")]
    not_understood: String,
    #[command(flatten)]
    outputs: Certified,
    #[command(flatten)]
    inputs: Inputs,
}

pub fn is_strategy(path: &Path) -> bool {
    Format::of(path).is_ok_and(|format| format == Format::Strategy)
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    if !is_strategy(&arguments.strategy) {
        let message = format!("{} is not a strategy", arguments.strategy.display());
        let help = "write `dialeq conform STRATEGY.dgs PROTOCOL.dgp`";
        return Err(Diagnostic::new(message).with_help(help).into());
    }
    let Certified { reports, .. } = &arguments.outputs;
    arguments.outputs.check(&[&arguments.strategy, &arguments.protocol])?;
    let protocol = arguments.inputs.read_protocol(&arguments.protocol, budget)?;
    let strategy = Strategy::parse(Source::read(&arguments.strategy)?, &protocol)?;
    let terms = Terms {
        enforced: arguments.enforced,
        not_understood: unquoted(&arguments.not_understood).nfc().collect(),
    };
    let result = conform(&strategy, &terms, arguments.level, budget)?;
    reports.show(&result, report::conformance)?;
    if arguments.outputs.is_wanted() {
        let reading = Reading { overrides: arguments.inputs.overrides()?, ..Reading::default() };
        let inputs = [
            Document::new(&strategy.source, Format::Strategy, &Reading::default()),
            Document::new(&protocol.source, Format::Protocol, &reading),
        ];
        let certificate = certify_conformance(inputs, &result, budget)?;
        arguments.outputs.save(certificate, ConformanceCertificate::write, gaps)?;
    }
    let conduct = Conduct { strategy: &strategy, terms: &terms };
    reports.write_page(Some(conduct), |conduct| html::conformance(&result, conduct, budget))?;
    let verdict = match result.results[0].verdict {
        Verdict::Conforms => Status::Yes,
        Verdict::Fails => Status::No,
        Verdict::Undecided => Status::Undecided,
    };
    Ok(arguments.outputs.status(verdict, budget))
}

fn gaps(certificate: &ConformanceCertificate) -> Vec<String> {
    let gap = |LevelClaim { notion, evidence, .. }: &LevelClaim| match evidence {
        LevelEvidence::Unchecked(reason) => {
            Some(format!("does not prove the {notion} level: {reason}"))
        }
        _ => None,
    };
    certificate.claims.iter().filter_map(gap).collect()
}
