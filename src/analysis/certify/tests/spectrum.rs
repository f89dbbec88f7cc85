//! Both answers of each notion have certificates that verify, and no false claim has one.

use std::cell::RefCell;
use std::collections::HashSet;

use fastrand::Rng;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

use crate::analysis::certify::{certify, certify_refinement};
use crate::analysis::compare::{Options, compare, refines};
use crate::certificate::evidence::{Certificate, Claim, Document, Evidence, Proof};
use crate::certificate::verify::{Validity, verify};
use crate::model::formats::{Format, write_aut};
use crate::model::lts::{Lts, Pair};
use crate::model::notion::{Notion, Verdict};
use crate::testing::certificates::document;
use crate::testing::definitions::holds;
use crate::testing::random_lts::{Sketch, borderline_pairs};
use crate::testing::spectrum::behavioural;
use crate::testing::{budget, exactly, model};

fn automaton(lts: &Lts) -> Document {
    let mut text = Vec::new();
    write_aut(lts, &mut text).unwrap();
    document(Format::Aut, str::from_utf8(&text).unwrap())
}

fn certified(inputs: [Document; 2], notions: &[Notion], is_one_way: bool) -> Certificate {
    let roomy = &budget(u64::MAX);
    let notions =
        notions.iter().copied().filter(|one| !is_one_way || Notion::PREORDERS.contains(one));
    let options = &Options { notions: notions.collect(), ..Options::default() };
    let [left, right] = inputs.each_ref().map(|input| input.input(roomy).unwrap());
    let certificate = match is_one_way {
        true => certify_refinement(
            inputs,
            options,
            &refines(left, right, options, roomy).unwrap(),
            roomy,
        ),
        false => certify(inputs, options, &compare(left, right, options, roomy).unwrap(), roomy),
    };
    let mut json = Vec::new();
    certificate.unwrap().unwrap().write(&mut json).unwrap();
    Certificate::parse("test", str::from_utf8(&json).unwrap()).unwrap()
}

fn is_valid(certificate: &Certificate) -> bool {
    verify(certificate, &budget(u64::MAX)).validity == Validity::Valid
}

fn with_only(certificate: &Certificate, claim: Claim) -> Certificate {
    Certificate::new(certificate.inputs.clone(), certificate.options.clone(), vec![claim], 0)
        .unwrap()
}

fn false_verdict(pair: &Pair, notion: Notion, certificate: &Certificate) -> Verdict {
    match holds(pair, notion, certificate.options.sides()) {
        true => Verdict::Different,
        false => Verdict::Equivalent,
    }
}

/// Each proof is offered for false claims: under another notion, direction or input.
#[test]
fn true_claims_verify_and_their_evidence_proves_nothing_false() {
    let kinds = RefCell::new(HashSet::new());
    let cases = (borderline_pairs(6), any::<bool>(), any::<u64>().no_shrink());
    let outcome = TestRunner::new(exactly(300)).run(&cases, |(sketches, is_one_way, forgery)| {
        let (systems, mut rng) = (sketches.each_ref().map(Sketch::lts), Rng::with_seed(forgery));
        let certificate = certified(systems.each_ref().map(automaton), &behavioural(), is_one_way);
        assert!(is_valid(&certificate));

        let mut relabelled = systems.clone();
        let lts = &systems[rng.usize(..2)];
        let state = rng.u32(lts.states());
        let label = ["a", "tau"][rng.usize(..2)];
        relabelled[usize::from(*lts != systems[0])] = lts.map_steps(|source, step| {
            Some(if source == state { label } else { lts.label(step.label) })
        });
        for (systems, is_one_way) in [(&systems, !is_one_way), (&relabelled, is_one_way)] {
            let pair = Pair::new(systems[0].clone(), systems[1].clone());
            let mut forged = certificate.clone();
            (forged.inputs, forged.options.one_way) =
                (systems.iter().map(automaton).collect(), is_one_way);
            for claim in &certificate.claims {
                for notion in [claim.notion, rng.choice(behavioural()).unwrap()] {
                    let verdict = false_verdict(&pair, notion, &forged);
                    let claim = Claim { notion, verdict, ..claim.clone() };
                    assert!(!is_valid(&with_only(&forged, claim)), "{notion}");
                }
            }
        }
        kinds.borrow_mut().extend(certificate.claims.iter().filter_map(
            |claim| match &claim.evidence {
                Evidence::Quotient { proof, .. } => Some(std::mem::discriminant(proof)),
                _ => None,
            },
        ));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(kinds.borrow().len() >= 7);
}

/// A `left` and a `right` system, in the lines of an `.aut` file with six states.
fn small(systems: [&[&str]; 2]) -> [Document; 2] {
    systems.map(|lines| {
        document(Format::Aut, &format!("des (0,{},6)\n({})\n", lines.len(), lines.join(")\n(")))
    })
}

#[test]
fn a_proof_with_a_part_missing_is_refused() {
    let late: &[&str] = &["0,a,1", "1,b,2", "1,c,2"];
    let early: &[&str] = &["0,a,1", "0,a,3", "1,b,2", "3,c,2"];
    let direct: &[&str] = &["0,a,1", "1,tau,2", "1,c,3", "2,b,3", "0,a,2"];
    for (systems, notion, is_one_way) in [
        ([early, late], Notion::Simulation, true),
        ([late, early], Notion::Simulation, true),
        ([late, early], Notion::Trace, false),
        ([late, early], Notion::CoupledSimulation, true),
        ([late, early], Notion::ImpossibleFutures, true),
        ([early, late], Notion::ImpossibleFutures, true),
        ([late, early], Notion::CompletedTrace, false),
        ([early, late], Notion::WeakFailures, true),
        ([late, early], Notion::WeakBisimulation, false),
        ([direct, &direct[..4]], Notion::WeakBisimulation, false),
        ([direct, &direct[..4]], Notion::BranchingBisimulation, false),
    ] {
        let certificate = certified(small(systems), &[notion], is_one_way);
        assert!(is_valid(&certificate));
        let Evidence::Quotient { classes, proof } = certificate.claims[0].evidence.clone() else {
            panic!("no quotient");
        };
        let mut shorter = proof.clone();
        match &mut shorter {
            Proof::Simulation(pairs) | Proof::Inclusion { pairs, .. } => drop(pairs.pop()),
            Proof::Strategy(attacks) => drop(attacks.remove(0)),
            Proof::Trace { labels, .. } => labels.clear(),
            Proof::Futures { traces, .. } => traces.clear(),
            Proof::ImpossibleFuture { futures, .. } => futures.clear(),
            Proof::WeakBisimulation(blocks) => blocks.fill(0),
            Proof::SameClass => panic!("the systems are too alike"),
        }
        for (classes, proof) in [
            (classes.clone(), shorter),
            (classes.clone(), Proof::SameClass),
            (vec![0; classes.len()], Proof::SameClass),
            (vec![u32::MAX; classes.len()], proof.clone()),
            (classes[1..].to_vec(), proof),
        ] {
            let mut forged = certificate.clone();
            forged.claims[0].evidence = Evidence::Quotient { classes, proof };
            assert!(!is_valid(&forged), "{notion}");
        }
    }
}

#[test]
fn a_certificate_about_protocols_keeps_its_direction() {
    let paper = |name| document(Format::Protocol, model(&format!("paper/{name}")).source.text());
    for (lesser, greater, notion) in [
        ("settle-stuck", "settle", Notion::FinalState),
        ("settle", "stall-settle", Notion::EqualLength),
        ("do", "do-undo", Notion::CompletedTrace),
    ] {
        let mut holding = certified([lesser, greater].map(paper), &[notion], true);
        let failing = certified([greater, lesser].map(paper), &[notion], true);
        assert_eq!((holding.verdict, failing.verdict), (Verdict::Equivalent, Verdict::Different));
        assert!(is_valid(&holding) && is_valid(&failing));
        holding.options.one_way = false;
        assert!(!is_valid(&holding));

        let options = holding.options.clone();
        let mut both_ways = certified([lesser, greater].map(paper), &[notion], false);
        assert!(is_valid(&both_ways) && both_ways.options == options);
        both_ways.options.one_way = true;
        assert!(!is_valid(&both_ways));
    }
}
