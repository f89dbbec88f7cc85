//! For each way in which the checker refuses a certificate, one that is wrong in only that way.
//!
//! No engine takes part: each certificate is written out here. Where a check guards the verdict,
//! its forgery is of a false claim. Each file also has genuine evidence, to show the form.

#![allow(clippy::unwrap_used, clippy::panic)]

mod claims;
mod conformance;
#[allow(dead_code)]
#[path = "../support/desk.rs"]
mod desk;
mod dialogues;
mod formula;
mod futures;
mod interoperation;
mod lengths;
mod novelty;
mod orbits;
mod paired;
mod partition;
mod quotient;
mod refutations;
mod relations;
mod symbolic;
mod unfollowed;

use dialeq::evidence::{Document, Stored, library_digest};
use dialeq::formats::Format;
use dialeq::input::Reading;
use dialeq::limits::Budget;
use dialeq::source::Source;
use dialeq::verify::{Validity, Verified};
use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, from_value, json};

const A: &str = "0 a 1";
const B: &str = "0 b 1";
/// These two have the same traces, but choose between `b` and `c` at different times.
const EARLY: &str = "0 a 1, 0 a 2, 1 b 3, 2 c 3";
const LATE: &str = "0 a 1, 1 b 2, 1 c 2";

fn document(format: Format, text: &str) -> Document {
    Document::new(&Source::new("test", text), format, &Reading::default())
}

fn protocol(declarations: &str) -> Document {
    document(Format::Protocol, &format!("protocol P {declarations}"))
}

/// The source, label and target of each step in a list such as `0 a 1, 1 b 0`.
fn steps(list: &str) -> impl Iterator<Item = (u32, &str, u32)> {
    list.split(", ").map(|step| {
        let (source, label, target) = step.split(' ').collect_tuple().unwrap();
        (source.parse().unwrap(), label, target.parse().unwrap())
    })
}

fn state_count(list: &str) -> u32 {
    steps(list).map(|(source, _, target)| source.max(target) + 1).max().unwrap()
}

fn automaton(list: &str) -> Document {
    let lines = steps(list).map(|(source, label, target)| format!("({source},{label},{target})\n"));
    let header = format!("des (0,{},{})\n", steps(list).count(), state_count(list));
    document(Format::Aut, &(header + &lines.collect::<String>()))
}

/// A protocol in which `x` takes these steps. It can end at a loop `END`, and the locutions `p` and
/// `q` commit to those topics. Its states keep their numbers if those are in breadth-first order.
fn walk(list: &str) -> Document {
    let mut declarations = steps(list).map(|(source, label, target)| match label {
        "END" => format!("may end when n == {source}"),
        "p" | "q" => {
            format!("locution {label} {{ when n == {source}; n := {target}; commit x to {label} }}")
        }
        _ => format!("locution {label} {{ when n == {source}; n := {target} }}"),
    });
    protocol(&format!("agents x topics p, q var n: 0..20 = 0 {}", declarations.join(" ")))
}

/// Takes a notion, a view, a verdict and perhaps a cut, as in `trace moves different`.
fn claim(words: &str) -> Value {
    let words = words.split(' ').collect_vec();
    let claim = json!({ "notion": words[0], "observe": [words[1]], "verdict": words[2] });
    claim.with("/cut", words.get(3).map(|cut| cut.parse::<u64>().unwrap()))
}

/// A certificate with one [`claim`].
fn comparison(inputs: [Document; 2], words: &str, evidence: Value) -> Value {
    let certificate = claim(words).with("/format", 2).with("/options", json!({}));
    let certificate = certificate.with("/paired", evidence.get("paired").is_some());
    certificate.with("/inputs", inputs).with("/claims", [claim(words).with("/evidence", evidence)])
}

/// A certificate about a library of one entry.
fn novelty([new, entry]: [Document; 2], words: &str, proof: Value) -> Value {
    let (notion, view, verdict) = words.split(' ').collect_tuple().unwrap();
    json!({
        "format": 2, "notion": notion, "observe": [view], "verdict": verdict,
        "partition": "doubling", "new": new, "library": library_digest([&entry]),
        "entries": [{ "input": entry, "proof": proof }],
    })
}

trait Edit {
    /// The same with `value` at this JSON pointer, which may name a new field or the next item.
    fn with(&self, pointer: &str, value: impl Serialize) -> Value;

    fn one_way(&self) -> Value {
        self.with("/options/one_way", true)
    }
}

impl Edit for Value {
    fn with(&self, pointer: &str, value: impl Serialize) -> Value {
        let (mut edited, (parent, last)) = (self.clone(), pointer.rsplit_once('/').unwrap());
        match (edited.pointer_mut(parent).unwrap(), last.parse::<usize>()) {
            (Value::Array(items), Ok(at)) if at == items.len() => items.push(json!(value)),
            (items, Ok(at)) => items[at] = json!(value),
            (fields, Err(_)) => fields[last] = json!(value),
        }
        edited
    }
}

/// It bypasses the reader of files, which refuses some forgeries before the checker sees them.
fn verified(certificate: Value) -> Verified {
    let stored = if certificate.get("library").is_some() {
        Stored::Novelty(from_value(certificate).unwrap())
    } else if certificate.get("in_flight").is_some() {
        Stored::Interoperation(from_value(certificate).unwrap())
    } else if certificate.get("observe").is_some() {
        Stored::Comparison(from_value(certificate).unwrap())
    } else {
        Stored::Conformance(from_value(certificate).unwrap())
    };
    Verified::of("test", &stored, &Budget::default())
}

/// Each row has some words that the checker must say, and a certificate.
#[track_caller]
fn assert_all<'a>(expected: Validity, rows: impl IntoIterator<Item = (&'a str, Value)>) {
    let faults = rows.into_iter().enumerate().filter_map(|(row, (words, certificate))| {
        let verified = verified(certificate);
        let said = json!(verified.verification).to_string();
        (verified.validity() != expected || !said.contains(words))
            .then(|| format!("row {row} should be {expected:?} with \"{words}\": {said}"))
    });
    let faults = faults.collect_vec();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[track_caller]
fn assert_valid<'a>(rows: impl IntoIterator<Item = (&'a str, Value)>) {
    assert_all(Validity::Valid, rows);
}

#[track_caller]
fn assert_partly_checked<'a>(rows: impl IntoIterator<Item = (&'a str, Value)>) {
    assert_all(Validity::PartlyChecked, rows);
}

#[track_caller]
fn assert_refused<'a>(rows: impl IntoIterator<Item = (&'a str, Value)>) {
    assert_all(Validity::Invalid, rows);
}
