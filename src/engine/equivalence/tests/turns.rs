//! Each algorithm that takes turns, paused after every step, against the definitions.

use proptest::prelude::*;

use crate::base::limits::Limit;
use crate::engine::equivalence::classes::Reductions;
use crate::engine::equivalence::game::Game;
use crate::engine::equivalence::inclusion::{Goal, Inclusion};
use crate::engine::equivalence::portfolio::simulation_rules;
use crate::engine::equivalence::weak::Refinement;
use crate::model::lts::Side;
use crate::testing::definitions::holds;
use crate::testing::random_lts::{borderline_pairs, joined};
use crate::testing::spectrum::behavioural;
use crate::testing::{budget, seeded};

fn stepwise(mut advance: impl FnMut(u64) -> Result<Option<bool>, Limit>) -> bool {
    (0..).find_map(|work| advance(work).unwrap()).unwrap()
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn pauses_change_no_verdict(systems in borderline_pairs(7), is_one_way: bool) {
        let (pair, roomy) = (joined(&systems), &budget(u64::MAX));
        let (mut reductions, sides) = (Reductions::of(&pair, roomy), &Side::BOTH[usize::from(is_one_way)..]);
        for notion in behavioural() {
            let Some(reduced) = reductions.respecting(notion).unwrap() else { continue };
            let verdict = if notion.is_linear() {
                let mut search = Inclusion::new(&reduced, notion, Goal::Verdict, roomy).unwrap();
                search.start(sides).unwrap();
                stepwise(|work| search.advance(work))
            } else if let Some(rules) = simulation_rules(notion) {
                let mut game = Game::new(&reduced.lts, rules, roomy);
                game.start(sides.iter().map(|&leader| (reduced.initial, leader)));
                stepwise(|work| game.advance(work))
            } else if notion.is_weak() && !notion.is_branching() {
                let mut refinement = Refinement::new(&reduced.lts, roomy).unwrap();
                stepwise(|_| refinement.advance(Some(reduced.initial), 0, roomy))
            } else {
                continue;
            };
            prop_assert_eq!(verdict, holds(&pair, notion, sides), "{}", notion);
        }
    }
}
