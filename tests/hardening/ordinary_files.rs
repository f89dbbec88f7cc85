//! Files as people save them read like clean ones, or get a message that names the cause.

use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use crate::support::desk::Desk;

const PROTOCOL: &str = "// Accents.\nprotocol P\n  agents A, B\n  topics été\n  locution \"très bien\"(t: topic) { commit A to t }\n  rule \"très bien\" => STOP\n";

/// An extension, a file, and a command that succeeds only if `FILE` means the same as `clean.*`.
const SAMPLES: [(&str, &str, &str); 10] = [
    ("dgp", PROTOCOL, "compare clean.dgp FILE -e syntactic"),
    (
        "dgs",
        "strategy S for B\n  // Accents.\n  on START => \"très bien\"(été)\n",
        "conform FILE clean.dgp",
    ),
    ("aut", "des (0, 1, 2)\n  (0, \"très bien\", 1)\n", "compare clean.aut FILE"),
    ("fsm", "---\n---\n  1 2 \"très bien\"\n", "compare clean.aut FILE"),
    (
        "dot",
        "digraph {\n  // Accents.\n  __start0 -> é\n  é -> b [label=\"très bien\"]\n}\n",
        "compare clean.aut FILE",
    ),
    (
        "mmd",
        "stateDiagram-v2\n  %% Accents.\n  [*] --> é\n  é --> b : très bien\n",
        "compare clean.aut FILE",
    ),
    (
        "md",
        "# Title\n\n``` mermaid\nstateDiagram-v2\n  [*] --> a\n  a --> b : très bien\n```\n",
        "compare clean.aut FILE",
    ),
    (
        "puml",
        "@startuml\n  state \"A b\" as a\n  [*] --> a\n  a --> b : très bien\n@enduml\n",
        "compare clean.aut FILE",
    ),
    ("txt", "// Accents.\n  A: \"très bien\"(été)\n", "replay clean.dgp FILE"),
    (
        "jsonl",
        "  {\"speaker\": \"A\", \"locution\": \"très bien\", \"args\": [\"été\"]}\n",
        "replay clean.dgp FILE",
    ),
];

fn desk() -> Desk {
    let desk = Desk::new();
    SAMPLES.iter().for_each(|(extension, text, _)| desk.write(&format!("clean.{extension}"), text));
    desk
}

fn resaved(text: &str) -> [(&'static str, Vec<u8>); 9] {
    let wide = format!("\u{FEFF}{text}").encode_utf16().collect_vec();
    let retyped = text.replace('\n', "\r\n\r\n").replace(' ', "\u{A0}");
    [
        ("BOM", format!("\u{FEFF}{text}").into()),
        ("UTF-16LE", wide.iter().flat_map(|unit| unit.to_le_bytes()).collect()),
        ("UTF-16BE", wide.iter().flat_map(|unit| unit.to_be_bytes()).collect()),
        ("CRLF", text.replace('\n', "\r\n\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("NBSP", text.replace(' ', "\u{A0}").into()),
        ("NFD", text.nfd().collect::<String>().into()),
        ("four at once", format!("\u{FEFF}{}", retyped.nfd()).into()),
    ]
}

#[test]
fn each_format_reads_alike_however_it_is_saved() {
    let desk = desk();
    for (extension, text, words) in SAMPLES {
        for (change, bytes) in resaved(text) {
            let name = format!("saved.{}", extension.to_uppercase());
            desk.write(&name, bytes);
            let ran = desk.run(&words.replace("FILE", &name));
            let is_named =
                (extension, change) == ("aut", "CR") && ran.err.contains("carriage return");
            assert!(ran.status == 0 || is_named, "{extension} {change}\n{}{}", ran.out, ran.err);
        }
    }
}

#[test]
fn another_encoding_is_named_and_gives_no_verdict() {
    let desk = desk();
    for (extension, text, words) in SAMPLES {
        desk.write(&format!("latin.{extension}"), text.chars().map(|c| c as u8).collect_vec());
        let ran = desk.run(&words.replace("FILE", &format!("latin.{extension}")));
        assert!(ran.status >= 2 && (ran.out + &ran.err).contains("not UTF-8 text"), "{extension}");
    }
}

#[test]
fn pasted_signs_work_or_get_their_spelling() {
    let desk = desk();
    for (extension, text, words) in SAMPLES.into_iter().filter(|sample| sample.0 != "jsonl") {
        let quotes = text
            .split('"')
            .map(str::to_owned)
            .interleave_shortest(["“", "”"].map(str::to_owned).into_iter().cycle());
        let quoted = quotes.take(2 * text.matches('"').count() + 1).join("");
        let arrows = text.replace("-->", "→").replace("->", "→").replace("=>", "⇒");
        for (pasted, spelling) in [(quoted, "\""), (arrows, "->")] {
            desk.write(&format!("pasted.{extension}"), pasted);
            let ran = desk.run(&words.replace("FILE", &format!("pasted.{extension}")));
            let mut advice =
                ran.err.lines().filter(|line| line.contains("= help") || line.contains("= note"));
            assert!(
                ran.status == 0 || (ran.status == 2 && advice.any(|line| line.contains(spelling))),
                "{extension}\n{}",
                ran.err
            );
        }
    }
}

#[test]
fn a_log_keeps_every_message_however_it_is_saved() {
    let desk = Desk::new();
    for (file, protocol) in [
        ("requests.acl", "fipa-request"),
        ("requests.jsonl", "fipa-request"),
        ("tasks.sse", "a2a-task-0-3"),
        ("mcp-sdk.jsonl", "mcp-2025-11-25"),
    ] {
        let verdicts = |name: &str| {
            let log = desk.json(&format!("replay lib:{protocol} {name}"));
            let conversations = log["conversations"].as_array().unwrap().iter();
            (
                log["messages"].clone(),
                conversations
                    .map(|it| format!("{} {}", it["verdict"], it["moves"]))
                    .sorted()
                    .collect_vec(),
            )
        };
        for (change, bytes) in resaved(&desk.read(file).replace("a)) (b", "a))_(b")) {
            desk.write("saved", bytes);
            assert_eq!(verdicts("saved"), verdicts(file), "{file} {change}");
        }
    }
}
