//! The notions and views of a page, for a reader who has not met them.

use itertools::Itertools;
use maud::{Markup, Render, html};

use super::section;
use crate::model::dialogue::{Holdings, View};
use crate::model::notion::Notion;

pub(super) fn glossary(
    notions: impl Iterator<Item = Notion>,
    views: impl Iterator<Item = View>,
) -> Markup {
    let notions = notions.sorted().dedup().map(|notion| (notion.to_string(), demand(notion)));
    let views = views.flat_map(|view| {
        let holdings = view.holdings.map(|holdings| match holdings {
            Holdings::Commitments => {
                ("commitments", "A step shows which commitments come (+) or go (-), but not whose.")
            }
            Holdings::Stores => {
                ("stores", "A step shows which commitments of each agent come (+) or go (-).")
            }
        });
        let moves = view.moves.then_some(("moves", "A step shows who speaks, and what is said."));
        [
            holdings,
            moves,
            view.states.then_some(("states", "A step shows the state that it leads to.")),
        ]
    });
    let views = views.flatten().unique().map(|(word, meaning)| (word.to_owned(), meaning));
    let others = [
        (
            "silent step".to_owned(),
            "A move that shows nothing in the chosen view. Other tools call it tau.",
        ),
        (
            "commitment".to_owned(),
            "Something that an agent is bound to. Braces list those that stand, so {} means none.",
        ),
        (
            "cell".to_owned(),
            "A range of lengths of dialogue that count as similar, such as 4 to 7 moves.",
        ),
        ("outcome".to_owned(), "The commitments that stand when a dialogue ends normally."),
    ];
    terms(notions.chain(views).chain(others))
}

/// The section that explains a page's words.
pub(super) fn terms(all: impl IntoIterator<Item = (impl Render, &'static str)>) -> Markup {
    section(
        "Terms",
        html! { dl { @for (term, meaning) in all { dt { (term) } dd { (meaning) } } } },
    )
}

/// What one side must have of the other's behaviour.
fn demand(notion: Notion) -> &'static str {
    match notion {
        Notion::Syntactic => {
            "The declarations are the same, apart from layout, order and bound names."
        }
        Notion::Bisimulation => {
            "Each side can answer every step of the other with a like one, and go on doing so."
        }
        Notion::EqualLength => "Each outcome is matched by a dialogue of the same length.",
        Notion::SimilarLength => {
            "Each outcome is matched by a dialogue whose length is in the same cell."
        }
        Notion::FinalState => "Each outcome is matched by a dialogue of any length.",
        Notion::DivergencePreservingBranchingBisimulation => {
            "Branching bisimulation in which endless silent runs are matched too."
        }
        Notion::BranchingBisimulation => {
            "Bisimulation that passes over silent steps which give up no choice."
        }
        Notion::WeakBisimulation => "Bisimulation that passes over silent steps.",
        Notion::Simulation => {
            "Every step is answered with a like one, after which the same holds again."
        }
        Notion::DivergencePreservingWeakBisimulation => {
            "Weak bisimulation in which endless silent runs are matched too."
        }
        Notion::CoupledSimulation => {
            "Simulation that passes over silent steps, in which the two can always change roles."
        }
        Notion::ReadySimulation => "Simulation in which both sides always offer the same steps.",
        Notion::Failures => {
            "Each sequence of steps is matched, silent ones included, and so is what can be refused after it."
        }
        Notion::ImpossibleFutures => {
            "Each sequence of visible steps is matched, and so are the ways to go on that it can rule out."
        }
        Notion::Language => {
            "Each sequence of visible steps after which the dialogue can end is matched."
        }
        Notion::Trace => "Each sequence of steps is matched, silent ones included.",
        Notion::FailuresDivergence => {
            "Weak failures in which anything may follow an endless silent run."
        }
        Notion::WeakFailures => {
            "Each sequence of visible steps is matched, and so is what can be refused after it."
        }
        Notion::CompletedTrace => {
            "Each sequence of visible steps is matched, and so is getting stuck after it."
        }
        Notion::WeakTrace => "Each sequence of visible steps is matched.",
    }
}
