//! The shortcuts of taking a step, against trying everything.

use std::collections::BTreeSet;

use itertools::Itertools;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::engine::equivalence::bisimulation::bisimulation;
use crate::model::dialogue::{Fault, Graph, Lens, Run, View};
use crate::model::lts::{Pair, Side};
use crate::testing::random_protocol::recipes;
use crate::testing::{budget, parse, seeded, small_graph};

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn the_successors_are_what_trying_every_move_gives(recipe in recipes(), choices: [Index; 6]) {
        let protocol = parse(&recipe.text());
        let mut now = protocol.start();
        for choice in choices {
            let tried = protocol.alternatives.iter().enumerate().flat_map(|(alternative, declared)| {
                protocol.vocabulary.moves_of(declared.locution).map(move |made| (alternative, made))
            });
            let tried = tried.map(|(alternative, made)| protocol.make_by(alternative, &made, &now));
            let expected: Result<Vec<_>, _> = tried.filter_map_ok(Result::ok).collect();
            let found = protocol.successors(&now).map(|all| all.into_iter().map(|it| it.after).collect());
            prop_assert_eq!(&found, &expected);
            for made in protocol.alternatives.iter().flat_map(|it| protocol.vocabulary.moves_of(it.locution)) {
                if let Ok(Err(refusal)) = protocol.make(&made, &now) {
                    let own = protocol.alternatives.iter().positions(|it| it.locution == made.locution);
                    let refusals = own.map(|at| protocol.make_by(at, &made, &now).unwrap().unwrap_err());
                    prop_assert_eq!(Some(refusal), refusals.max());
                }
            }
            let Some(mut all) = expected.ok().filter(|all| !all.is_empty()) else { break };
            now = all.swap_remove(choice.index(all.len()));
        }
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn after_gaps_a_run_goes_on_as_its_configurations_would_one_by_one(recipe in recipes()) {
        let protocol = parse(&recipe.text());
        let ways = |run: &Run<'_>| {
            let successors = run.successors()?.into_iter().map(|next| (next.made, next.after));
            Ok::<_, Fault>((successors.collect::<BTreeSet<_>>(), BTreeSet::from_iter(run.standing()?)))
        };
        let gaps = std::iter::successors(Some(Run::new(&protocol)), |run| run.after_gap().ok());
        for run in gaps.take(4).take_while(|run| run.configurations().len() <= 60) {
            let mut alone = run.configurations().iter().map(|now| Run::at(&protocol, now.clone()));
            let naive = alone.try_fold((BTreeSet::new(), BTreeSet::new()), |mut all, one| {
                let (successors, standing) = ways(&one)?;
                all.0.extend(successors);
                all.1.extend(standing);
                Ok(all)
            });
            prop_assert_eq!(ways(&run), naive);
        }
    }
}

proptest! {
    #![proptest_config(seeded(130))]

    #[test]
    fn forgetting_unread_parts_of_the_last_move_changes_nothing(recipe in recipes()) {
        let (protocol, budget) = (parse(&recipe.text()), &budget(400));
        let whole = small_graph(&protocol, 400)?;
        let merged = Graph::merged(&protocol, u64::MAX, budget).unwrap();
        let lens = Lens::new(&protocol, View { moves: true, ..View::STORES });
        let [whole, merged] = [whole, merged].map(|graph| graph.observed(&lens, budget).unwrap());
        let pair = Pair::new(whole, merged);
        let blocks = bisimulation(pair.lts(), budget).unwrap();
        prop_assert_eq!(blocks.parted_in(pair.initial(Side::Left), pair.initial(Side::Right)), None);
    }
}
