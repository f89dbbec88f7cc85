//! Which notions are decided in which views.

use itertools::Itertools;

use super::{Options, line_up};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::model::dialogue::View;
use crate::model::notion::Notion;
use crate::model::observed::Subject;

pub(super) struct Plan {
    pub main_view: View,
    /// The main view comes first.
    pub views: Vec<(View, Vec<Notion>)>,
    pub not_compared: Vec<View>,
}

impl Plan {
    pub fn new(sides: &[Subject; 2], options: &Options) -> Result<Plan> {
        let protocols = sides.iter().filter_map(Subject::protocol).collect_vec();
        let main_view = options.view.unwrap_or_else(|| main_view(sides));
        sides.iter().try_for_each(|side| side.check_view(main_view))?;
        if let Some(objection) =
            options.notions.iter().find_map(|&notion| objection(notion, main_view, sides, options))
        {
            return Err(objection.into());
        }
        if !options.as_is {
            line_up::check(sides, main_view)?;
        }

        let mut views = vec![main_view];
        if options.is_plain() && protocols.len() == 2 {
            views.extend(
                [View::COMMITMENTS, View::STORES, View::MOVES]
                    .into_iter()
                    .filter(|&view| view != main_view),
            );
        }
        let (views, not_compared): (Vec<View>, Vec<View>) = views
            .into_iter()
            .partition(|&view| options.as_is || line_up::check(sides, view).is_ok());
        let notions_in = |view: View| match options.notions.is_empty() {
            _ if options.is_spectrum => {
                let all = Notion::all().filter(|&it| objection(it, view, sides, options).is_none());
                all.sorted_by_key(|notion| notion.needs_outcomes()).collect()
            }
            false => options.notions.iter().copied().unique().collect(),
            true => (Notion::CHAIN.into_iter())
                .filter(|&notion| objection(notion, view, sides, options).is_none())
                .filter(|&notion| notion != Notion::Syntactic || view == main_view)
                .collect(),
        };
        Ok(Plan {
            main_view,
            views: views.into_iter().map(|view| (view, notions_in(view))).collect(),
            not_compared,
        })
    }
}

/// Remarks on options that change nothing, and on what the readers assumed.
pub(super) fn notes(sides: &[Subject; 2], options: &Options) -> Vec<String> {
    let hidden = options.abstraction.hide.iter();
    let idle = hidden.filter(|name| !sides.iter().any(|side| side.is_hidden_by(name)));
    let idle = idle.map(|name| format!("`--hide {name}` matches nothing in either input"));
    idle.chain(sides.iter().flat_map(|side| side.assumptions.clone()).unique()).collect()
}

/// `commitments`, or `moves` if an input is an automaton or no protocol has a `commit`.
pub(crate) fn main_view(inputs: &[Subject]) -> View {
    let protocols: Option<Vec<_>> = inputs.iter().map(Subject::protocol).collect();
    let commits =
        protocols.is_some_and(|all| all.iter().any(|protocol| protocol.has_commitments()));
    if commits { View::COMMITMENTS } else { View::MOVES }
}

/// Why `notion` does not apply, if it does not.
fn objection(
    notion: Notion,
    view: View,
    sides: &[Subject; 2],
    options: &Options,
) -> Option<Diagnostic> {
    let automaton = sides.iter().find(|side| side.protocol().is_none());
    let (message, help) = match automaton {
        Some(automaton) if notion == Notion::Syntactic || notion.needs_outcomes() => (
            format!("`{notion}` needs two protocols, and {} is an automaton", automaton.file),
            "use a notion about behaviour, such as `bisimulation` or `trace`",
        ),
        _ if notion == Notion::Language && options.abstraction.ignore_end => (
            format!(
                "`{notion}` is about the dialogues that can end, and `--ignore-end` drops the endings"
            ),
            "leave `--ignore-end` out, or use `weak-trace`",
        ),
        _ if !notion.needs_outcomes() => return None,
        _ if options.abstraction.ignore_end => (
            format!("`{notion}` is about outcomes, and `--ignore-end` drops them"),
            "leave `--ignore-end` out",
        ),
        _ if view.holdings.is_some() => return None,
        _ if options.view.is_none() => (
            format!("`{notion}` is about outcomes, and neither protocol has a `commit`"),
            "compare their moves with `-e bisimulation`, or their lengths alone with `--observe commitments`",
        ),
        _ => (
            format!("`{notion}` is about outcomes, which the `{view}` view does not show"),
            "add `commitments` or `stores` to `--observe`",
        ),
    };
    Some(Diagnostic::new(message).with_help(help))
}
