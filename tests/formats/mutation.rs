//! A damaged file gives an automaton or a message, and never a panic.

use super::*;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "\"", "\\", "\n", "\r", "\t", " ", "{", "}", "[", "]", "<", ">", "(", ")", ",", ":", ";", "#",
    "&", "-", "->", "-->", "<-", "---", "/", "|", "'", "/'", "'/", "/*", "%%", "[*]", "!", "é", "→",
    "\u{A0}", "0", "4294967296", "1999999999", "state ", "note ", " as ", "subgraph", "```",
    "\n--\n", "\n}\n", "[H]", "[H*]", " <<fork>>", " <<join>>", " <<exitPoint>>", "==",
];

fn mutate(text: &mut Vec<char>, random: &mut fastrand::Rng) {
    let start = random.usize(..=text.len());
    let end = text.len().min(start + random.usize(..12));
    match random.u8(..8) {
        0 => text.truncate(start),
        1 | 2 => drop(text.drain(start..end)),
        3 => {
            let (copy, at) = (text[start..end].to_vec(), random.usize(..=text.len()));
            text.splice(at..at, copy);
        }
        _ => drop(text.splice(start..start, FRAGMENTS[random.usize(..FRAGMENTS.len())].chars())),
    }
}

/// `DIALEQ_MUTATIONS` sets the number of files made from each sample, for a longer search.
#[test]
fn no_damage_to_a_sample_causes_a_panic() {
    let rounds = std::env::var("DIALEQ_MUTATIONS").map_or(2000, |count| count.parse().unwrap());
    for entry in sample("").read_dir().unwrap() {
        let path = entry.unwrap().path();
        let format = Format::of(&path).unwrap();
        let original = std::fs::read_to_string(&path).unwrap().chars().collect_vec();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..rounds {
            let mut text = original.clone();
            (0..random.usize(1..5)).for_each(|_| mutate(&mut text, &mut random));
            let text = String::from_iter(text);
            let outcome = std::panic::catch_unwind(|| match parse(format, &text) {
                Ok(automaton) => !summary(&automaton).is_empty(),
                Err(error) => error.to_string().contains("help: "),
            });
            assert!(outcome.is_ok_and(|is_sound| is_sound), "{text:?}");
        }
    }
}
