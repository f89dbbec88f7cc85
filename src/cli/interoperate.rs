//! `dialeq interoperate`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use dialeq::Result;
use dialeq::certify::certify_interoperation;
use dialeq::compare::Engine;
use dialeq::diagnostic::Diagnostic;
use dialeq::evidence::{Document, InteroperationCertificate, QueueEvidence};
use dialeq::input::Input;
use dialeq::interoperation::{Cast, Cooperation, interoperate};
use dialeq::limits::Budget;
use dialeq::report::{self, html};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::Status;
use super::options::{Certified, Inputs, unquoted};

/// Decide whether agents work together when their protocols differ, or their moves cross
#[derive(Args)]
#[command(after_help = "Examples:
  dialeq interoperate lib:dataspace-negotiation-figure --html race.html
  dialeq interoperate order.dgp --with seller=order-v2.dgp --in-flight 2

Exit status: 0 they do, 1 a fault, 2 error, 3 undecided.")]
pub struct Arguments {
    /// The .dgp protocol that each agent keeps to, unless --with gives it another
    protocol: PathBuf,
    /// Give an agent, or a family of agents, a protocol of its own
    #[arg(long, value_name = "AGENT=PROTOCOL", value_parser = role)]
    with: Vec<(String, PathBuf)>,
    /// How many moves can be on their way from one agent to another; 0 is instant delivery
    #[arg(long, value_name = "K", default_value = "1")]
    in_flight: usize,
    /// What decides [default: each in turn]
    #[arg(long)]
    engine: Option<Choice>,
    #[command(flatten)]
    outputs: Certified,
    #[command(flatten)]
    inputs: Inputs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Choice {
    Explicit,
    Symbolic,
}

fn role(text: &str) -> Result<(String, PathBuf), String> {
    let (agent, path) =
        text.split_once('=').ok_or("write an agent and a protocol, such as seller=v2.dgp")?;
    Ok((unquoted(agent).nfc().collect(), path.into()))
}

pub fn run(arguments: Arguments, budget: &Budget) -> Result<Status> {
    let Arguments { protocol, with, in_flight, engine, outputs, inputs: reading } = arguments;
    let paths = [&protocol].into_iter().chain(with.iter().map(|it| &it.1)).collect_vec();
    outputs.check(&paths)?;
    let inputs: Vec<Input> =
        paths.iter().map(|it| reading.read_among_others(it, budget)).try_collect()?;
    let protocols = inputs.iter().map(|input| {
        let not_one = || {
            Diagnostic::new(format!("{} is not a protocol", input.file))
                .with_help("this command needs `.dgp` files")
        };
        input.protocol().ok_or_else(not_one)
    });
    let protocols: Vec<_> = protocols.try_collect()?;
    reading.check_used(&inputs.iter().collect_vec())?;
    let others =
        with.iter().map(|it| it.0.as_str()).zip(protocols[1..].iter().copied()).collect_vec();
    let cast = Cast::new(protocols[0], &others)?;
    let engine = engine.map(|it| [Engine::Explicit, Engine::Symbolic][it as usize]);
    let result = interoperate(&cast, in_flight, engine, budget)?;
    outputs.reports.show(&result, report::interoperation)?;
    if outputs.is_wanted() {
        let documents = inputs.iter().map(Document::of).try_collect()?;
        let certificate = certify_interoperation(documents, &cast, &result, budget)?;
        outputs.save(certificate, InteroperationCertificate::write, gaps)?;
    }
    outputs.reports.write_page(Some(&inputs), |inputs| html::interoperation(&result, inputs))?;
    let verdict = match result.verdict {
        Cooperation::Holds => Status::Yes,
        Cooperation::Fails => Status::No,
        Cooperation::Undecided => Status::Undecided,
    };
    Ok(outputs.status(verdict, budget))
}

fn gaps(certificate: &InteroperationCertificate) -> Vec<String> {
    let gaps = certificate.claims.iter().filter_map(|claim| match &claim.evidence {
        QueueEvidence::Unchecked(reason) => Some(format!(
            "does not prove that {} in flight has no fault: {reason}",
            claim.in_flight
        )),
        _ => None,
    });
    gaps.collect()
}
