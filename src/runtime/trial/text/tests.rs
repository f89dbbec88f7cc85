//! The search for an excuse, against a twin that lists every order.

use itertools::Itertools;
use proptest::prelude::*;

use super::chart::Chart;
use super::judge::{Event, Input, Judge, Output, Position, Ruling};
use crate::model::dialogue::Level;
use crate::testing::{budget, parse, seeded};

const ORDER: &str = "protocol Order agents A, B states idle, asked, agreed, over
    locution ask by A from idle to asked
    locution nudge by A from asked, agreed
    locution cancel by A from agreed to over
    locution agree by B from asked to agreed
    locution report by B from agreed
    locution deliver by B from agreed to idle
    may end when state == agreed";

/// Whether the program can have seen the events in this order of their positions.
fn is_possible(order: &[usize], events: &[Event]) -> bool {
    order.iter().array_combinations().filter(|[first, second]| first > second).all(
        |[&early, &late]| {
            matches!(
                (&events[early], &events[late]),
                (Event::Out(Output::Line { .. }), Event::In(_, false))
            )
        },
    )
}

fn naive(judge: &mut Judge<'_, '_>, events: &[Event]) -> bool {
    let orders = (0..events.len()).permutations(events.len());
    orders.filter(|it| is_possible(it, events)).any(|order| {
        let mut now = Position::default();
        for at in order {
            match judge.rule(now, &events[at]).unwrap() {
                Ruling::Next(next) => now = next,
                ruling => return matches!(ruling, Ruling::Void),
            }
        }
        true
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn an_excuse_is_found_just_where_some_order_has_no_fault(
        choices in prop::collection::vec((0..7usize, prop::bool::weighted(0.2)), 1..5)
    ) {
        let (protocol, budget) = (parse(ORDER), budget(1000));
        let lines = ["A: ask", "A: nudge", "A: cancel", "B: agree", "B: report", "B: deliver"];
        let event = |(choice, is_held): (usize, bool)| {
            let Some(line) = lines.get(choice) else { return Event::Out(Output::Silence) };
            let made = protocol.vocabulary.read_move(line).unwrap().unwrap();
            match made.speaker {
                0 => Event::In(Input::Legal(made), is_held),
                _ => Event::Out(Output::Line { text: String::new(), made: Ok(made), is_objection: false }),
            }
        };
        let events = [(0, false), (3, false)].into_iter().chain(choices).map(event).collect_vec();
        let mut chart = Chart::new(&protocol, 1, &budget).unwrap();
        let mut judge = Judge { chart: &mut chart, level: Level::Exhaustive, counts_advice: false };
        let is_excused = judge.excuses(&events).unwrap();
        prop_assert_eq!(is_excused, naive(&mut judge, &events));
    }
}
