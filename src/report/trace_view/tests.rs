//! What an exhibit draws, against the reference semantics and the naive twins.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::test_runner::TestCaseResult;

use crate::Error;
use crate::analysis::compare::{Options, compare, refines};
use crate::base::source::Source;
use crate::engine::relation::Finding;
use crate::model::dialogue::{Graph, Lens, View, outcome_texts};
use crate::model::formats::{Format, write_aut};
use crate::model::input::Input;
use crate::model::language::Protocol;
use crate::model::notion::Notion::{self, *};
use crate::model::notion::Verdict;
use crate::model::observed::Subject;
use crate::report::trace_view::{Stage, TraceView};
use crate::testing::random_lts::alike_pairs;
use crate::testing::random_protocol::near_copies;
use crate::testing::{budget, parse, seeded, small_graph};

const NOTIONS: [Notion; 11] = [
    Bisimulation,
    BranchingBisimulation,
    DivergencePreservingBranchingBisimulation,
    WeakBisimulation,
    Simulation,
    Trace,
    WeakTrace,
    CompletedTrace,
    WeakFailures,
    FailuresDivergence,
    EqualLength,
];

/// Each step of a witness is on an arrow from where the path stood to where it then stands.
fn assert_paths_are_drawn(inputs: [Input; 2], notion: Notion, view: View) -> TestCaseResult {
    let (options, budget) = (
        Options { notions: vec![notion], view: Some(view), as_is: true, ..Options::default() },
        &budget(3000),
    );
    let has_locutions = inputs[0].protocol().is_some();
    let [left, right] = inputs.clone();
    let compared = match Notion::PREORDERS.contains(&notion) {
        true => refines(left, right, &options, budget).map(|it| it.comparison),
        false => compare(
            left,
            right,
            &Options { engine: Some(crate::engine::answer::EngineKind::Explicit), ..options },
            budget,
        ),
    };
    prop_assume!(
        !matches!(compared, Err(Error::Limit(_) | Error::Model { .. })),
        "too large, or a model error"
    );
    let [finding] = <[Finding; 1]>::try_from(compared.unwrap().results).unwrap();
    let sides = Subject::pair(inputs, &Default::default(), &Default::default()).unwrap();
    for (witness, TraceView { graphs, sequence_chart, .. }) in
        Stage::new(&sides, view, budget).trace_views(&finding).unwrap()
    {
        graphs
            .iter()
            .flat_map(|graph| &graph.drawing)
            .for_each(|drawing| drop(drawing.to_svg("").unwrap()));
        let Some((witness, drawing)) =
            witness.and_then(|it| Some((it, graphs[it.side as usize].drawing.as_ref()?)))
        else {
            continue;
        };
        let steps = witness.steps.iter().filter(|step| !step.is_ending()).collect_vec();
        assert_eq!(
            sequence_chart.map_or(0, |sequence_chart| sequence_chart.events.len() - 1),
            steps.len()
        );
        assert!(drawing.nodes.iter().map(|node| &node.caption).all_unique());
        let stands = |number| drawing.nodes.iter().position(|node| node.visits.contains(&number));
        for (number, step) in (1..).zip(&steps).skip(steps.len().saturating_sub(8)) {
            let ends = [stands(number - 1).unwrap(), stands(number).unwrap()];
            let labels = drawing
                .arrows
                .iter()
                .filter(|arrow| arrow.ends == ends)
                .flat_map(|arrow| &arrow.labels);
            let is_its_label = |label: &str| match (has_locutions, &step.label[..]) {
                (true, "tau") => label == format!("{} (silent)", step.text),
                (false, "tau") => label == "(silent)",
                (true, _) if !view.moves => label == format!("{} / {}", step.text, step.label),
                _ => label == step.label,
            };
            let is_drawn = labels
                .into_iter()
                .any(|(moves, label)| moves.contains(&number) && is_its_label(label));
            assert!(is_drawn || (notion.is_weak() && step.label == "tau" && ends[0] == ends[1]));
        }
    }
    prop_assume!(finding.verdict != Verdict::Undecided, "too large");
    Ok(())
}

/// The outcomes of the dialogues with exactly 0, 1, 2 ... moves.
fn naive_outcomes(
    protocol: &Protocol,
    graph: &Graph,
) -> impl Iterator<Item = BTreeSet<Vec<String>>> {
    let next = |layer: &BTreeSet<u32>| {
        Some(layer.iter().flat_map(|&it| graph.successors[it as usize].clone()).collect())
    };
    std::iter::successors(Some(BTreeSet::from([0])), next).map(|layer| {
        let ending = layer.into_iter().filter(|&state| graph.terminating[state as usize]);
        ending
            .map(|it| {
                outcome_texts(
                    &Lens::new(protocol, View::COMMITMENTS)
                        .outcome(&graph.configurations[it as usize]),
                )
            })
            .collect()
    })
}

proptest! {
    #![proptest_config(seeded(125))]

    #[test]
    fn a_protocols_path_is_in_its_graph(recipes in near_copies(2), notion in 0..NOTIONS.len(), view in "commitments|stores|moves,stores") {
        let inputs = recipes.map(|recipe| parse(&recipe.text()).into());
        assert_paths_are_drawn(inputs, NOTIONS[notion], view.parse().unwrap())?;
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn an_automatons_path_is_in_its_graph(systems in alike_pairs(59), notion in 0..NOTIONS.len() - 1) {
        let inputs = systems.map(|sketch| {
            let mut text = Vec::new();
            write_aut(&sketch.lts(), &mut text).unwrap();
            let source = Source::new("random.aut", String::from_utf8(text).unwrap());
            Input::parse(source, Format::Aut, &Default::default(), &budget(u64::MAX)).unwrap()
        });
        assert_paths_are_drawn(inputs, NOTIONS[notion], View::MOVES)?;
    }
}

proptest! {
    #![proptest_config(seeded(90))]

    #[test]
    fn the_chart_has_each_outcome_at_each_length(recipes in near_copies(1)) {
        let protocols = recipes.map(|recipe| parse(&recipe.text()));
        let (left, right) = (small_graph(&protocols[0], 200)?, small_graph(&protocols[1], 200)?);
        let sides = Subject::pair(protocols.clone().map(Input::from), &Default::default(), &Default::default()).unwrap();
        let chart = Stage::new(&sides, View::COMMITMENTS, &budget(u64::MAX)).chart(None, None).unwrap().unwrap();
        let by_length = [(&protocols[0], &left), (&protocols[1], &right)].map(|(it, graph)| naive_outcomes(it, graph).take(220).collect_vec());
        prop_assert_eq!(chart.rows.len() + chart.more_rows, by_length.iter().flatten().flatten().unique().count());
        for (row, (position, column)) in chart.rows.iter().cartesian_product(chart.columns.iter().enumerate()) {
            let has = |side: &Vec<BTreeSet<_>>| (0..).zip(side).any(|(length, all)| column.contains(length) && all.contains(&row.outcome));
            prop_assert_eq!(row.marks[position], by_length.each_ref().map(has));
        }
    }
}
