//! Flattening agrees with its naive twin, in both languages.

use std::collections::{BTreeMap, BTreeSet};

use dialeq::formats::Format::{Mermaid, PlantUml};
use fastrand::Rng;

use super::naive_statechart::{Arrow, Kind, Situation, Statechart};
use super::*;

fn add_region(chart: &mut Statechart, owner: Option<usize>, depth: u8, random: &mut Rng) {
    let region = chart.owners.len();
    chart.owners.push(owner);
    for _ in 0..random.usize(1..4) {
        let state = chart.vertices.len();
        chart.vertices.push((Kind::State, region));
        if depth > 0 && random.u8(..5) < 2 {
            (0..random.usize(1..3)).for_each(|_| add_region(chart, Some(state), depth - 1, random));
        }
    }
    if random.u8(..5) == 0 {
        chart.vertices.push((Kind::Choice, region));
    }
    if owner.is_some() && random.bool() {
        chart.vertices.push((Kind::History { is_deep: random.bool() }, region));
    }
}

fn add_arrow(chart: &mut Statechart, random: &mut Rng) -> Option<()> {
    let all = 0..chart.vertices.len();
    let states = all.clone().filter(|&it| matches!(chart.kind(it), Kind::State | Kind::Choice));
    let states = states.collect_vec();
    let source = *random.choice(&states)?;
    let around = *random.choice(&chart.path(source))?;
    let label = *random.choice(&[
        None,
        None,
        Some("[guard]"),
        Some("tau"),
        Some("a"),
        Some("a"),
        Some("b"),
        Some("c"),
    ])?;
    let near =
        all.filter(|&it| chart.kind(it) != Kind::End && chart.holds(chart.region(around), it));
    let target =
        random.choice(near.filter(|&it| !chart.are_concurrent(source, it)).collect_vec())?;
    let mut arrow = Arrow { sources: vec![source], targets: vec![target], label, border: None };
    let beside = |one| {
        let plain = states.iter().copied().filter(|&it| chart.kind(it) == Kind::State);
        plain
            .filter(|&it| chart.kind(one) != Kind::Choice && chart.are_concurrent(one, it))
            .collect_vec()
    };
    match random.u8(..10) {
        0 => arrow.sources.extend(random.choice(beside(source))),
        1 => arrow.targets.extend(random.choice(beside(target))),
        2 => arrow.border = random.choice(chart.path(source).split_off(1)),
        3 => arrow.border = random.choice(chart.path(target).split_off(1)),
        4 | 5 => {
            let end = (Kind::End, chart.region(around));
            arrow.targets[0] =
                chart.vertices.iter().position(|&it| it == end).unwrap_or_else(|| {
                    chart.vertices.push(end);
                    chart.vertices.len() - 1
                });
        }
        _ => {}
    }
    chart.arrows.push(arrow);
    Some(())
}

fn colon(label: Option<&str>) -> String {
    label.map_or(String::new(), |label| format!(" : {label}"))
}

/// Mermaid draws a state in the last block that names it, so the declarations come last.
fn region_text(chart: &Statechart, region: usize, format: Format) -> String {
    let members = chart.members(region);
    // A labelled first arrow keeps the first state's name from being a step.
    let mut lines =
        vec![format!("[*] --> s{}{}", members[0], colon((region == 0).then_some("go")))];
    for (at, arrow) in chart.arrows.iter().enumerate() {
        let is_on = |border: usize| chart.regions_of(border)[0] == region;
        let stereotype = match arrow.border {
            _ if chart.vertices[arrow.targets[0]] == (Kind::End, region) => {
                lines.push(format!("s{} --> [*]{}", arrow.sources[0], colon(arrow.label)));
                continue;
            }
            Some(it) if is_on(it) && chart.path(arrow.sources[0]).contains(&it) => "exitPoint",
            Some(it) if is_on(it) => "entryPoint",
            None if arrow.sources.len() > 1 && chart.scope(arrow) == region => "join",
            None if arrow.targets.len() > 1 && chart.scope(arrow) == region => "fork",
            _ => continue,
        };
        lines.push(format!("state p{at} <<{stereotype}>>"));
    }
    for vertex in members {
        let inner = chart.regions_of(vertex).into_iter().map(|it| region_text(chart, it, format));
        lines.push(match (chart.kind(vertex), inner.format("\n--\n").to_string()) {
            (Kind::End, _) => continue,
            (Kind::Choice, _) => format!("state s{vertex} <<choice>>"),
            (Kind::History { is_deep: false }, _) => format!("state s{vertex} <<history>>"),
            (Kind::History { is_deep: true }, _) => format!("state s{vertex} <<history*>>"),
            (_, inner) if !inner.is_empty() => format!("state s{vertex} {{\n{inner}\n}}"),
            _ if format == Mermaid => format!("s{vertex}"),
            _ => format!("state s{vertex}"),
        });
    }
    lines.join("\n")
}

fn text(chart: &Statechart, format: Format) -> String {
    let mut lines = vec![region_text(chart, 0, format)];
    for (at, Arrow { sources, targets, label, border }) in chart.arrows.iter().enumerate() {
        if sources.len() + targets.len() > 2 || border.is_some() {
            let (first, second) = if sources.len() > 1 { (None, *label) } else { (*label, None) };
            lines.extend(sources.iter().map(|it| format!("s{it} --> p{at}{}", colon(first))));
            lines.extend(targets.iter().map(|it| format!("p{at} --> s{it}{}", colon(second))));
        } else if chart.kind(targets[0]) != Kind::End {
            lines.push(format!("s{} --> s{}{}", sources[0], targets[0], colon(*label)));
        }
    }
    framed(format, &lines.join("\n"))
}

/// Each state's name and steps.
type Graph = Vec<(String, Vec<(String, usize)>)>;

/// The twin's automaton from state 0, unless it is large.
fn naive(chart: &Statechart) -> Option<Graph> {
    let mut situations = vec![chart.with_defaults(Situation::default())];
    let mut graph = vec![("(start)".to_owned(), vec![("go".to_owned(), 1)])];
    while let Some(now) = situations.get(graph.len() - 1).cloned() {
        let steps = chart.steps(&now).into_iter().map(|(label, next)| {
            let known = situations.iter().position(|it| *it == next);
            situations.extend(known.is_none().then_some(next));
            (label, known.unwrap_or(situations.len() - 1) + 1)
        });
        graph.push((chart.name(&now, 0), steps.collect()));
        if situations.len() > 150 {
            return None;
        }
    }
    Some(graph)
}

/// Whether the two are bisimilar, with the states' names observed.
fn are_alike(mut graph: Graph, Automaton { lts, names, .. }: &Automaton) -> bool {
    let offset = graph.len();
    graph.extend(lts.states().map(|state| {
        let steps = lts.steps(state).iter();
        let steps = steps.map(|it| (lts.label(it.label).to_owned(), offset + it.target as usize));
        (names.name(state).into_owned(), steps.collect())
    }));
    let mut blocks = vec![0; graph.len()];
    loop {
        let mut numbers = BTreeMap::new();
        let refined = graph.iter().map(|(name, steps)| {
            let steps: BTreeSet<_> = steps.iter().map(|(label, to)| (label, blocks[*to])).collect();
            let next = numbers.len();
            *numbers.entry((name, steps)).or_insert(next)
        });
        let refined = refined.collect_vec();
        if refined == blocks {
            return blocks[0] == blocks[offset + lts.initial() as usize];
        }
        blocks = refined;
    }
}

/// The arrows grow in number with the seed, so that the first failure is a small one.
#[test]
fn flattening_agrees_with_its_naive_twin() {
    let cases = std::env::var("PROPTEST_CASES").map_or(1000, |cases| cases.parse().unwrap());
    let mut too_large = 0;
    for seed in 0..cases {
        let (mut chart, mut random) = (Statechart::default(), Rng::with_seed(seed));
        add_region(&mut chart, None, 2 + u8::from(seed % 4 == 0), &mut random);
        for _ in 0..chart.vertices.len() as u64 * (cases + 2 * seed) / cases {
            add_arrow(&mut chart, &mut random);
        }
        let Some(expected) = naive(&chart) else {
            too_large += 1;
            continue;
        };
        for format in [Mermaid, PlantUml] {
            let text = text(&chart, format);
            let read = parse(format, &text).unwrap_or_else(|error| panic!("{text}\n{error}"));
            assert!(are_alike(expected.clone(), &read), "{text}\n{}\n{expected:?}", summary(&read));
        }
    }
    assert!(too_large < cases / 4, "{too_large} were too large");
}
