//! All the engines against one another, with the certificates of the symbolic one.

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestCaseResult;

use crate::analysis::certify::certificate;
use crate::analysis::compare::{Comparison, Inquiry, Options, compare, refines};
use crate::certificate::evidence::{Certificate, Claim, Document, Evidence};
use crate::certificate::verify::{Validity, verify};
use crate::engine::answer::{EngineKind, Method};
use crate::engine::relation::{Finding, Gap, Premises};
use crate::model::dialogue::View;
use crate::model::language::Protocol;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Abstraction, Subject};
use crate::testing::certificates::json;
use crate::testing::random_protocol::{near_copies, nearly_symmetric};
use crate::testing::{PARTITIONS, budget, model, parse, seeded};
use crate::{Error, Result};

#[derive(Clone, Debug)]
struct Question {
    options: Options,
    is_one_way: bool,
}

fn questions() -> impl Strategy<Value = Question> {
    let with_states = View { states: true, ..View::COMMITMENTS };
    let views = select(vec![
        View::COMMITMENTS,
        View::STORES,
        View::MOVES,
        View::MOVES_AND_STORES,
        with_states,
    ]);
    let hidden = select(vec![vec![], vec![], vec!["say".to_owned(), "first".to_owned()]]);
    let partitions = select([&PARTITIONS[..], &["any"; 3]].concat());
    (views, hidden, prop::bool::weighted(0.15), partitions, prop::bool::weighted(0.4), any::<u64>())
        .prop_map(|(view, hide, ignore_end, partition, is_one_way, chosen)| {
            let applies = |notion: &Notion| {
                let has_outcomes = view.holdings.is_some() && !ignore_end;
                notion.is_behavioural()
                    && (has_outcomes || !notion.needs_outcomes())
                    && !(ignore_end && notion.needs_termination())
                    && (!is_one_way || Notion::PREORDERS.contains(notion))
            };
            let notions = Notion::all()
                .filter(applies)
                .filter(|&it| chosen >> it as u32 & 1 == 1)
                .pad_using(1, |_| Notion::Trace);
            let (abstraction, partition) =
                (Abstraction { hide, ignore_end }, partition.parse().unwrap());
            let options = Options {
                notions: notions.collect(),
                view: Some(view),
                abstraction,
                partition,
                ..Options::default()
            };
            Question { options, is_one_way }
        })
}

impl Question {
    /// Every engine but the explicit one takes very short turns, so that it stops and goes on often.
    fn by(&self, engine: Option<EngineKind>) -> Options {
        let skips_first_look = engine != Some(EngineKind::Explicit);
        Options { engine, skips_first_look, no_symmetry: !skips_first_look, ..self.options.clone() }
    }

    fn answer(
        &self,
        [left, right]: &[Protocol; 2],
        engine: Option<EngineKind>,
        most: u64,
    ) -> Result<Comparison> {
        let (left, right, options, budget) =
            (left.clone().into(), right.clone().into(), &self.by(engine), &budget(most));
        match self.is_one_way {
            true => Ok(refines(left, right, options, budget)?.comparison),
            false => compare(left, right, options, budget),
        }
    }

    fn certified(&self, sides: &[Protocol; 2], found: &Comparison) -> Option<Certificate> {
        let options = &self.by(Some(EngineKind::Symbolic));
        let made =
            certificate(documents(sides), options, found, self.is_one_way, &budget(u64::MAX))
                .unwrap()?;
        assert_eq!(Certificate::parse("test", &json(&made)).unwrap(), made);
        Some(made)
    }
}

fn documents(sides: &[Protocol; 2]) -> [Document; 2] {
    sides.each_ref().map(|side| Document::of(&side.clone().into()).unwrap())
}

/// How long a witness is, as the explicit engine counts that for its notion.
fn length(finding: &Finding) -> Option<usize> {
    let witness = finding.witness.as_ref()?;
    let ends = usize::from(matches!(witness.gap, Gap::CannotEnd(_)));
    Some(if finding.notion == Notion::Bisimulation {
        witness.steps.len() + ends
    } else {
        witness.dialogue.len()
    })
}

fn assert_agrees(expected: &Finding, found: &Finding) {
    use Notion::{Bisimulation, CompletedTrace, Trace, WeakTrace};
    let (notion, view) = (found.notion, found.observe);
    let is_complete =
        notion.needs_outcomes() || [Trace, WeakTrace, CompletedTrace].contains(&notion);
    if found.verdict == Verdict::Undecided {
        return assert!(!is_complete, "{notion} {view}: {:?}", found.reason);
    }
    let summary = |it: &Finding| (it.verdict, it.cut, it.vacuous);
    assert_eq!(summary(found), summary(expected), "{notion} {view}");
    assert!(found.outcomes.is_none() || found.outcomes == expected.outcomes, "{notion} {view}");
    if found.method == Some(Method::DecisionDiagrams) && (is_complete || notion == Bisimulation) {
        assert!(
            expected.witness.is_none() || length(found) <= length(expected),
            "{notion} {view}: {found:?}\n{expected:?}"
        );
        assert_eq!(found.witness.is_some(), found.verdict == Verdict::Different);
    }
}

fn assert_all_agree(texts: &[String; 2], question: &Question) -> TestCaseResult {
    let sides = &texts.each_ref().map(|text| parse(text));
    let expected = question.answer(sides, Some(EngineKind::Explicit), 2000);
    prop_assume!(!matches!(expected, Err(Error::Invalid(_))), "the question does not apply");
    prop_assume!(!expected.as_ref().is_ok_and(|it| it.inputs[0].size.is_none()), "too large");
    for engine in [Some(EngineKind::Symbolic), None] {
        match (&expected, question.answer(sides, engine, u64::MAX)) {
            (Err(Error::Model { .. }), Err(Error::Model { .. })) => {}
            // A difference stands if it comes before the error, but no other verdict does.
            (Err(Error::Model { .. }), Ok(early)) => {
                assert!(
                    early
                        .results
                        .iter()
                        .all(|it| it.verdict != Verdict::Equivalent || !it.notion.is_behavioural())
                );
            }
            (expected, found) => {
                let (expected, found) = (expected.as_ref().unwrap(), found.unwrap());
                expected
                    .results
                    .iter()
                    .zip(&found.results)
                    .for_each(|(expected, found)| assert_agrees(expected, found));
                assert!(
                    found.verdict == expected.verdict
                        || found.verdict == Verdict::Undecided && engine.is_some()
                );
                if let Some(made) = engine.and_then(|_| question.certified(sides, &found)) {
                    let checked = verify(&made, &budget(u64::MAX));
                    assert_eq!(checked.validity, Validity::Valid, "{checked:?}");
                }
            }
        }
    }
    Ok(())
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn on_protocols_with_every_construct(recipes in near_copies(1), question in questions(), is_short: bool) {
        let texts = recipes.map(|recipe| if is_short { recipe.text_of_three_moves() } else { recipe.text() });
        assert_all_agree(&texts, &question)?;
    }

    #[test]
    fn on_nearly_symmetric_protocols(texts in nearly_symmetric(), question in questions()) {
        assert_all_agree(&texts, &question)?;
    }

    #[test]
    fn on_walks_with_cycles_and_choices(texts in walks(), question in questions()) {
        assert_all_agree(&texts, &question)?;
    }

    #[test]
    fn on_the_whole_table(texts in walks()) {
        assert_all_agree(&texts, &Question { options: Options::default(), is_one_way: false })?;
    }

    #[test]
    fn evidence_for_one_pair_proves_nothing_false_of_another(texts in walks(), others in walks(), question in questions()) {
        let [sides, other] = [&texts, &[texts[0].clone(), others[0].clone()]].map(|it| it.each_ref().map(|text| parse(text)));
        let found = question.answer(&sides, Some(EngineKind::Symbolic), u64::MAX).unwrap();
        let Some(made) = question.certified(&sides, &found) else { return Ok(()) };
        for sides in [other, [sides[1].clone(), sides[0].clone()]] {
            let truth = question.answer(&sides, Some(EngineKind::Explicit), u64::MAX).unwrap();
            let checked = verify(&Certificate { inputs: documents(&sides).into(), ..made.clone() }, &budget(u64::MAX));
            for claim in checked.claims.iter().filter(|claim| claim.validity == Validity::Valid) {
                assert_eq!(truth.verdict_on(claim.notion, claim.observe), Some(claim.verdict));
            }
        }
    }
}

/// Two walks through five states that differ in a step or two. The second numbers its states otherwise.
fn walks() -> impl Strategy<Value = [String; 2]> {
    const ACTS: &[(&str, &str)] = &[
        ("say", ""),
        ("say", "commit x to p"),
        ("ask", ""),
        ("ask", "release x from p"),
        ("first", "commit y to q"),
        ("say", "commit y to p"),
    ];
    let step = || (0..5usize, select(ACTS), 0..5usize);
    let text = |steps: &[(usize, (&str, &str), usize)], ends: u8, order: &str| {
        let steps = steps.iter().map(|(from, (name, effect), to)| {
            format!("locution {name} by x from s{from} to s{to} {{ {effect} }}")
        });
        let ends = (0..5)
            .filter(|at| ends >> at & 1 == 1)
            .map(|at| format!("may end when state == s{at}"));
        let unused = "locution say by y { when false } locution ask by y { when false } locution first by y { when false; commit x to p }";
        format!(
            "protocol W agents x, y topics p, q states s0, {order} {unused}\n{}",
            steps.chain(ends).join("\n")
        )
    };
    (
        prop::collection::vec(step(), 3..11),
        prop::collection::vec(step(), 0..2),
        0..2usize,
        0..32u8,
        0..12u32,
    )
        .prop_map(move |(steps, added, dropped, ends, flipped)| {
            let other = [&steps[dropped..], &added].concat();
            [
                text(&steps, ends, "s1, s2, s3, s4"),
                text(&other, ends ^ 1u8.unbounded_shl(flipped), "s4, s2, s1, s3"),
            ]
        })
}

fn large(name: &str, participants: usize) -> Protocol {
    parse(
        &model(&format!("large/{name}"))
            .source
            .text()
            .replace("PARTICIPANTS = 2", &format!("PARTICIPANTS = {participants}")),
    )
}

fn by_default(sides: &[Protocol; 2], options: &Options) -> (Comparison, Certificate) {
    let budget = &budget(u64::MAX);
    let found = compare(sides[0].clone().into(), sides[1].clone().into(), options, budget).unwrap();
    let made = certificate(documents(sides), options, &found, false, budget).unwrap().unwrap();
    assert_eq!(verify(&made, budget).validity, Validity::Valid);
    (found, made)
}

#[test]
fn rewritings_are_proved_by_induction_at_sizes_that_cannot_be_listed() {
    let pairs = [
        ["contract-net", "contract-net-tables"],
        ["english-auction", "english-auction-waiting"],
        ["mackenzie", "mackenzie-reworded"],
    ];
    for names in pairs {
        let (found, _) = by_default(&names.map(|name| large(name, 12)), &Options::default());
        assert_eq!(found.verdict, Verdict::Equivalent);
        assert!(
            found.results[1..].iter().all(|it| it.method == Some(Method::Induction)),
            "{names:?}"
        );
    }
}

#[test]
fn the_same_declarations_settle_all_unless_a_dialogue_reaches_a_model_error() {
    let (found, _) = by_default(&[(); 2].map(|()| large("contract-net", 12)), &Options::default());
    assert!(
        found.results[1..]
            .iter()
            .all(|it| (it.verdict, it.method) == (Verdict::Equivalent, Some(Method::Implication)))
    );

    let faulty = parse(
        "protocol P agents a topics t[30] var n: 0..9 = 0 locution add(x: topic) { when x not in store(a); commit a to x; n := n + 1 }",
    );
    let found =
        compare(faulty.clone().into(), faulty.into(), &Options::default(), &budget(u64::MAX));
    assert!(matches!(found, Err(Error::Model { dialogue, .. }) if dialogue.len() == 10));
}

#[test]
fn an_early_difference_is_found_and_certified_among_many_bidders() {
    let options = Options { notions: vec![Notion::Bisimulation], ..Options::default() };
    let (found, made) =
        by_default(&["contract-net", "contract-net-late"].map(|name| large(name, 8)), &options);
    assert_eq!(found.results[0].witness.as_ref().unwrap().dialogue.len(), 5);
    assert!(matches!(made.claims[..], [Claim { evidence: Evidence::Unfollowed(_), .. }]));
}

#[test]
fn plain_traces_do_not_wait_for_weak_ones_that_are_far_harder() {
    let [left, right] = ["contract-net", "contract-net-late"].map(|name| large(name, 14).into());
    let notions = vec![Notion::WeakTrace, Notion::Trace];
    let sides = Subject::pair([left, right], &Default::default(), &Default::default()).unwrap();
    let (options, roomy) =
        (&Options { engine: Some(EngineKind::Symbolic), ..Options::default() }, &budget(u64::MAX));
    let inquiry = Inquiry::new(View::COMMITMENTS, &notions, &Side::BOTH, options, roomy);
    let found = Inquiry { most_work: 1 << 25, ..inquiry }
        .of_protocols(&sides, None, &mut Premises::default())
        .unwrap();
    assert_eq!(found[1].verdict, Verdict::Different);
}

#[test]
fn a_verdict_from_listing_gets_symbolic_evidence_where_listing_again_would_take_long() {
    let options = Options { notions: vec![Notion::FinalState], ..Options::default() };
    let (found, made) =
        by_default(&["contract-net", "contract-net-late"].map(|name| large(name, 4)), &options);
    assert_eq!(found.results[0].engine, EngineKind::Explicit);
    assert!(matches!(made.claims[..], [Claim { evidence: Evidence::Outcomes(_), .. }]));
}

#[test]
fn moves_with_other_names_are_matched_by_what_they_change() {
    let sides = ["board", "board-toggle"].map(|name| {
        parse(
            &model(&format!("examples/{name}")).source.text().replace("TOPICS = 3", "TOPICS = 30"),
        )
    });
    for view in [View::COMMITMENTS, View::STORES] {
        let (found, _) = by_default(&sides, &Options { view: Some(view), ..Options::default() });
        assert!(found.results[1..].iter().all(|it| it.verdict == Verdict::Equivalent));
        assert_eq!(found.results[1].method, Some(Method::Induction));
    }
}
