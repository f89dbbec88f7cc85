//! Reading and writing other tools' formats, through the public interface.

mod aut;
mod diagrams;
mod dot;
mod fsm;
mod mutation;
mod naive_statechart;
mod observed;
mod random_statecharts;
mod round_trip;
mod several;
mod statecharts;

use std::path::{Path, PathBuf};

use dialeq::Result;
use dialeq::formats::{self, Automaton, Format, ReadOptions};
use dialeq::limits::Budget;
use dialeq::source::Source;
use itertools::Itertools;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)
}

fn read(path: &Path) -> Result<Automaton> {
    formats::read(path, &ReadOptions::default(), &Budget::default())
}

fn parse_from(format: Format, text: &str, initial: Option<&str>) -> Result<Automaton> {
    thread_local!(static BUDGET: Budget = Budget::default());
    let options = ReadOptions { initial: initial.map(str::to_owned) };
    BUDGET.with(|budget| formats::parse(format, &Source::new("input", text), &options, budget))
}

fn parse(format: Format, text: &str) -> Result<Automaton> {
    parse_from(format, text, None)
}

fn framed(format: Format, body: &str) -> String {
    match format {
        Format::Mermaid => format!("stateDiagram-v2\n{body}"),
        _ => format!("@startuml\n{body}\n@enduml"),
    }
}

/// `initial: from -label-> to; ...`, by the states' names and sorted.
fn summary(Automaton { lts, names, .. }: &Automaton) -> String {
    let steps = lts.states().flat_map(|state| lts.steps(state).iter().map(move |to| (state, to)));
    let shown = steps.map(|(state, step)| {
        format!("{} -{}-> {}", names.name(state), lts.label(step.label), names.name(step.target))
    });
    format!("{}: {}", names.name(lts.initial()), shown.sorted().join("; "))
}

#[track_caller]
fn assert_means(format: Format, text: &str, expected: &str) {
    assert_eq!(summary(&parse(format, text).unwrap()), expected, "{text}");
}

/// The error must have `words` in its message, a help line, and underline `marked` on `line`.
#[track_caller]
fn assert_refused(format: Format, text: &str, words: &str, line: usize, marked: &str) {
    let error = parse(format, text).map(|automaton| summary(&automaton)).unwrap_err();
    let diagnostic = &error.diagnostics()[0];
    assert!(diagnostic.message.contains(words) && diagnostic.help.is_some(), "{error}");
    let excerpt = diagnostic.excerpt.as_ref().unwrap();
    assert_eq!((excerpt.line, &excerpt.text[excerpt.marked.clone()]), (line, marked), "{error}");
}

#[test]
fn the_extension_names_the_format() {
    assert_eq!(Format::of(Path::new("a.b/MODEL.Gv")).unwrap(), Format::Dot);
    assert_eq!(serde_json::to_string(&Format::Aut).unwrap(), "\"aut\"");
    let error = Format::of(Path::new("model.lts")).unwrap_err().to_string();
    assert!(error.contains("model.lts") && error.contains(".dgp, .dgs, .aut, .dot"), "{error}");
}

#[test]
fn every_sample_reads_the_same_however_it_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    for entry in sample("").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap().replace('\r', "");
        let clean = parse(Format::of(&path).unwrap(), &text).unwrap();
        let windows = format!("\u{FEFF}{}", text.trim_end().replace('\n', "\r\n"));
        let little = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = windows.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let copy = folder.path().join(path.file_name().unwrap().to_ascii_uppercase());
        for bytes in [text.into_bytes(), windows.into_bytes(), little, big] {
            std::fs::write(&copy, bytes).unwrap();
            let saved = read(&copy).unwrap();
            assert_eq!((&saved.lts, summary(&saved)), (&clean.lts, summary(&clean)));
        }
    }
}
