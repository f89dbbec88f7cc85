//! `find`, on both engines, against a plain breadth-first search.

use dialeq::Error;
use dialeq::compare::Engine;
use dialeq::dialogue::{Evaluator, Graph, Run};
use dialeq::find::{Existence, Options, Search, find};
use dialeq::language::{Condition, Protocol};
use dialeq::source::Source;
use proptest::prelude::*;
use serde_json::json;

use crate::support::desk::Desk;
use crate::support::random_protocol::Recipe;
use crate::support::{budget, parse, seeded};

const CONDITIONS: [&str; 10] = [
    "n == 2",
    "q in store(A) and not flag",
    "count(store(agents)) >= 2",
    "state == done",
    "last is say(q) by b1",
    "depth(pile) == 1 or thesis == p",
    "some t in doubted: holds(b1, t)",
    "answer[A] == yes and z != -1",
    "last is START",
    "store(A) != store(b1)",
];

/// The length of a shortest dialogue, if there is one.
fn naive(graph: &Graph, condition: &Condition<'_>, must_end: bool) -> Option<usize> {
    let holds = |now| {
        Evaluator::new(condition.protocol, None, Vec::new()).truth(&condition.expr, now).unwrap()
    };
    let mut states = graph.configurations.iter().zip(&graph.terminating);
    let first = states.position(|(now, &ends)| (ends || !must_end) && holds(now))?;
    Some(graph.dialogue_to(first as u32).len())
}

fn searched(protocol: &Protocol, condition: &str, options: Options) -> dialeq::Result<Search> {
    find(
        &Condition::parse(Source::new("condition", condition), protocol)?,
        options,
        &budget(100_000),
    )
}

fn assert_agrees(text: &str, condition: &str, options: Options, must_decide: bool) {
    let protocol = parse(text);
    let Ok(graph) = Graph::of(&protocol, &budget(1500)) else { return };
    let parsed = Condition::parse(Source::new("condition", condition), &protocol).unwrap();
    let (expected, found) = (
        naive(&graph, &parsed, options.must_end),
        searched(&protocol, condition, options).unwrap(),
    );
    if found.verdict == Existence::Undecided {
        return assert!(
            !must_decide && expected.is_none_or(|length| length > 3),
            "{text}\n{condition}"
        );
    }
    assert_eq!(found.witness.as_ref().map(|it| it.dialogue.len()), expected, "{text}\n{condition}");
    assert_eq!(found.verdict == Existence::Found, expected.is_some());
    let mut run = Run::new(&protocol);
    for line in found.witness.iter().flat_map(|it| &it.dialogue) {
        run.make(&protocol.vocabulary.read_move(line).unwrap().unwrap()).unwrap().unwrap();
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn listing_finds_a_shortest_dialogue(seed: u64, condition in 0..CONDITIONS.len(), must_end: bool) {
        let options = Options { must_end, engine: Some(Engine::Explicit), ..Options::default() };
        assert_agrees(&Recipe::new(seed).text(), CONDITIONS[condition], options, true);
    }

    #[test]
    fn z3_finds_one_or_proves_that_none_exists(seed: u64, condition in 0..CONDITIONS.len(), must_end: bool, is_short: bool) {
        let options = Options { must_end, engine: Some(Engine::Smt), bound: Some(3), no_symmetry: false };
        let text = if is_short { Recipe::new(seed).text_of_three_moves() } else { Recipe::new(seed).text() };
        assert_agrees(&text, CONDITIONS[condition], options, is_short);
    }
}

const COUNTER: &str =
    "protocol Counter agents a, b topics p, q, r var n: 0..9 = 0 var who: agent? = none
    locution up { when n < 9; n := n + 1 } locution take(t: topic) { commit speaker to t }";

#[test]
fn a_bound_is_no_proof_but_induction_is() {
    let smt = Options { engine: Some(Engine::Smt), bound: Some(4), ..Options::default() };
    let verdict = |condition| searched(&parse(COUNTER), condition, smt).unwrap().verdict;
    assert_eq!(
        ["n == 4", "n == 5", "n == 9", "who == a"].map(verdict),
        [Existence::Found, Existence::Undecided, Existence::Undecided, Existence::Unreachable]
    );
}

#[test]
fn a_name_in_the_condition_breaks_the_symmetry() {
    for engine in [Engine::Explicit, Engine::Smt] {
        let options = Options { engine: Some(engine), ..Options::default() };
        let found =
            searched(&parse(COUNTER), "store(b) == {r} and store(a) == {}", options).unwrap();
        assert_eq!(found.witness.unwrap().dialogue, ["b: take(r)"]);
    }
}

#[test]
fn a_model_error_is_shown_in_the_text_that_has_it() {
    let overflowing = parse(&COUNTER.replace("when n < 9; n := n + 1", "n := n + 5"));
    for engine in [Engine::Explicit, Engine::Smt] {
        let options = Options { engine: Some(engine), ..Options::default() };
        let place = |protocol, condition| match searched(protocol, condition, options) {
            Err(Error::Model { diagnostic, dialogue }) => {
                (diagnostic.excerpt.unwrap().file, dialogue.len())
            }
            other => panic!("{other:?}"),
        };
        assert_eq!(place(&overflowing, "n == 5 and p in store(who)"), ("condition".to_owned(), 1));
        assert_eq!(place(&overflowing, "n == 7"), ("test.dgp".to_owned(), 2));
        assert_eq!(searched(&overflowing, "n == 5", options).unwrap().verdict, Existence::Found);
    }
}

#[test]
fn the_command_saves_what_replay_accepts() {
    let desk = Desk::new();
    let found =
        desk.json("find haggle.dgp 'last is refuse and ¬goods == none' --terminating -o found.txt");
    assert_eq!(found["witness"]["dialogue"], json!(["seller: offer", "buyer: refuse"]));
    assert_eq!(desk.run("replay haggle.dgp found.txt").status, 0);
    for (status, words) in [
        (1, "find haggle.dgp 'money in store(seller)'"),
        (2, "find haggle.dgp mony"),
        (2, "find shop.aut true"),
        (
            3,
            "find board.dgp -D TOPICS=9 'count(store(agents)) == 9' --engine explicit --max-states 50",
        ),
        (0, "find board.dgp -D TOPICS=30 'count(store(agents)) == 6' --max-states 50"),
    ] {
        assert_eq!(desk.run(words).status, status, "{words}");
    }
}
