//! How many planted faults `dialeq test` finds in agents of the built-in protocols.
//!
//! `cargo bench --bench planted -- [PART OF A NAME]`

#![allow(clippy::unwrap_used)]

#[path = "../tests/programs/agent.rs"]
mod agent;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use dialeq::language::{Protocol, Sort};
use dialeq::library::MODELS;
use dialeq::limits::Budget;
use dialeq::logs::Legality;
use dialeq::play::Play;
use dialeq::trial::{self, Options, Subject};
use itertools::Itertools;

use self::agent::{Agent, Lapse, Occasion, fingerprint};

/// The tests mostly wait, so there are more of them than cores.
const AT_ONCE: usize = 4;
/// A fault is planted at most this many inputs into a dialogue.
const DEEPEST: usize = 8;

/// Each input of a random dialogue with the agent, with where it leads and whether that obliges.
fn walk(
    agent: &Agent,
    protocol: &Protocol,
    random: &mut fastrand::Rng,
) -> Vec<(String, u64, bool)> {
    const MOST_MOVES: usize = 40;
    let (mut play, role, mut inputs) = (Play::new(protocol), agent.number(protocol), Vec::new());
    let mut has_spoken = false;
    for _ in 0..MOST_MOVES {
        let others = || {
            play.legal_moves().unwrap().into_iter().filter(|it| it.speaker != role).collect_vec()
        };
        let Some(made) = agent.choice(&play, has_spoken).or_else(|| random.choice(others())) else {
            break;
        };
        let text = protocol.vocabulary.move_text(&made);
        has_spoken = made.speaker == role;
        play.make(made).unwrap().unwrap();
        if !has_spoken && inputs.len() < DEEPEST {
            inputs.push((text, fingerprint(&play), play.obliges(role).unwrap()));
        }
    }
    inputs
}

/// The agent as it is, and with each kind of fault that a dialogue can reach.
fn variants(agent: Agent, protocol: &Protocol) -> Vec<(&'static str, Agent)> {
    let random = &mut fastrand::Rng::with_seed(1);
    let walks = (0..20).map(|_| walk(&agent, protocol, random)).collect_vec();
    let longest = walks.iter().max_by_key(|it| it.len()).unwrap();
    let obliging = walks.iter().flatten().filter(|it| it.2).map(|it| &it.0).unique().collect_vec();
    let faults = [
        (
            "an illegal move after the deepest input",
            longest.last().map(|_| (Occasion::Count(longest.len()), Lapse::IllegalMove)),
        ),
        (
            "an illegal move in one deep configuration",
            longest.last().map(|it| (Occasion::Situation(it.1), Lapse::IllegalMove)),
        ),
        (
            "a silence on one input",
            random.choice(obliging).map(|it| (Occasion::Input(it.clone()), Lapse::Silence)),
        ),
    ];
    let faulty = faults
        .into_iter()
        .filter(|it| it.1.is_some())
        .map(|(kind, fault)| (kind, Agent { fault, ..agent.clone() }));
    faulty.chain([("no fault", Agent { is_fickle: true, ..agent.clone() })]).collect()
}

fn is_blamed(agent: &Agent) -> bool {
    let command = [
        std::env::current_exe().unwrap().into(),
        "--as-agent".into(),
        serde_json::to_string(agent).unwrap().into(),
    ];
    let options = Options {
        patience: Duration::from_secs(1),
        speaks_text: true,
        ..Options::new(&agent.role)
    };
    let (protocols, subject) = ([agent::read(&agent.protocol)], Subject::Command(command.into()));
    let trial = trial::test(&protocols, &subject, &options, &Budget::default(), &|| false).unwrap();
    trial.log.verdict == Legality::Illegal
}

fn main() {
    let words = std::env::args().skip(1).filter(|it| it != "--bench").collect_vec();
    if let [flag, how] = &words[..]
        && flag == "--as-agent"
    {
        return serde_json::from_str::<Agent>(how).unwrap().run();
    }
    // A model with keys stands for a standard's messages, and is not spoken as text.
    let models =
        MODELS.iter().filter(|it| !it.text.contains("\nkey ") && !it.text.contains("\nrevision "));
    let models = models.filter(|it| words.iter().all(|word| it.name.contains(word)));
    let agents = models.enumerate().flat_map(|(number, model)| {
        let name = format!("lib:{}", model.name);
        let protocol = agent::read(&name);
        let role = protocol.vocabulary.texts(Sort::Agent).swap_remove(1 - number % 2);
        variants(Agent { protocol: name, role, ..Agent::default() }, &protocol)
    });
    let (agents, tally) =
        (Mutex::new(agents.collect_vec()), Mutex::new(BTreeMap::<_, Vec<_>>::new()));
    let next = || agents.lock().unwrap().pop();
    let work = || {
        while let Some((kind, agent)) = next() {
            let (started, is_blamed) = (Instant::now(), is_blamed(&agent));
            if is_blamed != agent.fault.is_some() {
                println!("wrong: {} as {}, with {kind}", agent.protocol, agent.role);
            }
            tally.lock().unwrap().entry(kind).or_default().push((is_blamed, started.elapsed()));
        }
    };
    std::thread::scope(|scope| (0..AT_ONCE).for_each(|_| drop(scope.spawn(work))));
    println!("\n| The agent has | Agents | Blamed | Median time |\n|---|---|---|---|");
    for (kind, runs) in tally.into_inner().unwrap() {
        let median = runs.iter().map(|it| it.1).sorted().nth(runs.len() / 2).unwrap().as_secs_f64();
        println!(
            "| {kind} | {} | {} | {median:.1} s |",
            runs.len(),
            runs.iter().filter(|it| it.0).count()
        );
    }
}
