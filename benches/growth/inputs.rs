//! Inputs of a given size. `b` differs from `a` at the far end.

use itertools::Itertools;

pub type Files = Vec<(String, String)>;

fn files<const N: usize>(files: [(&str, String); N]) -> Files {
    files.into_iter().map(|(name, text)| (name.to_owned(), text)).collect()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).join("\n") + "\n"
}

fn pair(size: usize, protocol: impl Fn(usize) -> String) -> Files {
    files([("a.dgp", protocol(size)), ("b.dgp", protocol(size + 1))])
}

pub fn locutions(size: usize) -> Files {
    let speaker = |at: usize| ["A", "B"][at % 2];
    let mut all = pair(size, |size| {
        let rules = lines(size, |at| {
            format!("locution l{at} by {} rule l{at} => l{}", speaker(at), at + 1)
        });
        format!(
            "protocol P agents A, B topics p rule START => l0\n{rules}locution l{size} by A {{ commit A to p }} rule l{size} => STOP"
        )
    });
    let replies = lines(size / 2, |at| format!("on l{} => l{}", 2 * at, 2 * at + 1));
    all.extend(files([("a.dgs", format!("strategy S for B\n{replies}"))]));
    all
}

pub fn named_states(size: usize) -> Files {
    let mut all = pair(size, |size| {
        let moves = lines(size, |at| {
            format!("locution go from s{at} to s{} locution back from s{at} to s{}", at + 1, at / 2)
        });
        format!(
            "protocol P agents A states {}\n{moves}end when state == s{size}",
            (0..=size).map(|at| format!("s{at}")).join(", ")
        )
    });
    all.extend(files([("agent.sh", format!("yes 'A: go' | head -n {size}"))]));
    all
}

/// A ring of blocks, with two states in each.
pub fn statechart(size: usize) -> Files {
    let block = |at: usize| {
        format!(
            "state b{at} {{\n[*] --> x{at}\nx{at} --> y{at} : step\n}}\nb{at} --> b{} : next",
            (at + 1) % (size / 2)
        )
    };
    files([("a.mmd", format!("stateDiagram-v2\n[*] --> b0\n{}", lines(size / 2, block)))])
}

pub fn dead_locutions(size: usize) -> Files {
    pair(size, |size| {
        let dead = lines(size, |at| format!("locution l{at} {{ when n > 99 }}"));
        format!(
            "protocol P agents A, B var n: 0..99 = 0 locution up {{ when n < 99; n := n + 1 }}\n{dead}"
        )
    })
}

pub fn topics(size: usize) -> Files {
    let protocol = |also: &str| {
        format!(
            "protocol P agents A, B topics t[{size}] locution say(x: topic) {{ {also} commit speaker to x }} rule say => STOP"
        )
    };
    files([("a.dgp", protocol("")), ("b.dgp", protocol(&format!("when x != t{size};")))])
}

pub fn counter(size: usize) -> Files {
    let mut all = pair(size, |size| {
        format!(
            "protocol P agents A, B topics p const N = {size} var n: 0..N = 0 turns rotate
            locution up {{ commit speaker to p; n := n + 1 }} end when n == N"
        )
    });
    all.extend(files([("moves.txt", lines(size, |at| format!("{}: up", ["A", "B"][at % 2])))]));
    all
}

pub fn automata(size: usize) -> Files {
    let states = size / 2;
    let edges = |edge: fn(usize, usize, usize) -> String| {
        lines(size, |at| {
            edge(at / 2, [at / 2 + 1, at * 7][at % 2] % states, at % 2 + 2 * (at / 2 % 5))
        })
    };
    let arrows = edges(|from, to, label| format!("s{from} --> s{to} : l{label}"));
    files([
        (
            "a.aut",
            format!(
                "des (0,{size},{states})\n{}",
                edges(|from, to, label| format!("({from},l{label},{to})"))
            ),
        ),
        (
            "a.fsm",
            format!(
                "---\n---\n{}",
                edges(|from, to, label| format!("{} {} \"l{label}\"", from + 1, to + 1))
            ),
        ),
        (
            "a.dot",
            format!(
                "digraph {{ __start0 -> s0\n{}}}",
                edges(|from, to, label| format!("s{from} -> s{to} [label=l{label}]"))
            ),
        ),
        ("labels.txt", lines(size, |at| format!("l{}", 2 * (at % 5)))),
        ("a.puml", format!("@startuml\n[*] --> s0\n{arrows}@enduml")),
        ("b.mmd", format!("stateDiagram-v2\n[*] --> s0\n{arrows}s{} --> s0 : more", states - 1)),
    ])
}

/// Small protocols, of 400 kinds that differ in their lengths.
pub fn library(size: usize) -> Files {
    let protocol = |at: usize| {
        format!("protocol P{at} agents A, B topics p, q var n: 0..40 = 0
            locution say(x: topic) {{ when n < 40; commit speaker to x; n := n + 1 }} may end when n in {{{}, {}}}", 1 + at % 20, 21 + at / 20 % 20)
    };
    let entries = (0..size).map(|at| (format!("library/p{at}.dgp"), protocol(at)));
    entries.chain([("a.dgp".to_owned(), protocol(0).replace("{1,", "{1, 2,"))]).collect()
}

pub fn conversations(size: usize) -> Files {
    let moves = ["initiator: request", "participant: refuse"];
    let line = |at| {
        format!("{{\"conversation\": \"c{}\", \"move\": \"{}\"}}", at % size, moves[at / size])
    };
    files([("log.jsonl", lines(2 * size, line))])
}

/// Tool calls of the Model Context Protocol, each with its result.
pub fn calls(size: usize) -> Files {
    let message = |members: &str| format!("{{\"jsonrpc\":\"2.0\",{members}}}\n");
    let log = |opening: String, meta: &str, open: usize| {
        let call = |id| {
            format!(
                r#""id":{id},"method":"tools/call","params":{{"name":"find","arguments":{{"q":"x"}}{meta}}}"#
            )
        };
        let result = |id| {
            format!(
                r#""id":{id},"result":{{"resultType":"complete","content":[{{"type":"text","text":"ok"}}]}}"#
            )
        };
        let pair = |at: usize| {
            [(at <= size).then(|| call(at)), (at >= open).then(|| result(at + 1 - open))]
        };
        opening + &(1..size + open).flat_map(pair).flatten().map(|it| message(&it)).join("")
    };
    let agreed = r#"{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}"#;
    let handshake = message(&format!(r#""id":0,"method":"initialize","params":{agreed}"#))
        + &message(&format!(r#""id":0,"result":{agreed}"#))
        + &message(r#""method":"notifications/initialized""#);
    let meta = r#","_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}"#;
    let discovery =
        message(&format!(r#""id":0,"method":"server/discover","params":{{{}}}"#, &meta[1..]));
    files([
        ("one.jsonl", log(handshake.clone(), "", 1)),
        ("many.jsonl", log(handshake, "", 10_000)),
        ("stateless.jsonl", log(discovery, meta, 1)),
    ])
}
