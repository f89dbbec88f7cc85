//! One-way comparison: whether an implementation does only what its standard allows.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::decide::Inquiry;
use super::plan::Plan;
use super::{Comparison, Options, described};
use crate::base::diagnostic::Diagnostic;
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::engine::answer::EngineKind;
use crate::engine::relation::Premises;
use crate::model::dialogue::View;
use crate::model::input::Input;
use crate::model::lts::Side;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::Subject;

/// Everything that a one-way comparison found. The implementation is the left input.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Refinement {
    /// Whether the implementation refines the standard, if that was decided.
    pub refines: Option<bool>,
    /// The details, in which `equivalent` means that a preorder holds and `different` that it fails.
    #[serde(flatten)]
    pub comparison: Comparison,
}

/// Decides whether `implementation` refines `standard`. With no notion, by `completed-trace`;
/// with no view, in `moves,stores` between two protocols and otherwise in `moves`.
pub fn refines(
    implementation: Input,
    standard: Input,
    options: &Options,
    budget: &Budget,
) -> Result<Refinement> {
    if let Some(notion) = options.notions.iter().find(|one| !Notion::PREORDERS.contains(one)) {
        let help =
            format!("use {}; or `dialeq compare -e {notion}`", Notion::PREORDERS.iter().join(", "));
        return Err(Diagnostic::new(format!("`{notion}` has no one-way form"))
            .with_help(help)
            .into());
    }
    let sides = Subject::pair([implementation, standard], &options.rename, &options.abstraction)?;
    let are_protocols = sides.iter().all(|side| side.protocol().is_some());
    let usual = if are_protocols { View::MOVES_AND_STORES } else { View::MOVES };
    let view = options.view.unwrap_or(usual);
    let mut notions = options.notions.iter().copied().unique().collect_vec();
    notions.extend(notions.is_empty().then_some(Notion::CompletedTrace));
    let mut options =
        Options { notions, view: Some(view), bound: None, is_spectrum: false, ..options.clone() };
    // The plan itself is just this view and these notions, but making it checks that they apply.
    Plan::new(&sides, &options)?;

    let (mut inputs, mut notes) =
        (sides.each_ref().map(described), super::plan::notes(&sides, &options));
    if options.engine.take_if(|engine| *engine == EngineKind::Smt).is_some() {
        notes.push("the smt engine decides no preorder, so another answered".to_owned());
    }
    options.check_engine(&sides, view)?;
    let (notions, asked) = (&options.notions, &[Side::Left]);
    let results = Inquiry::new(view, notions, asked, &options, budget).of(
        sides,
        &mut inputs,
        &mut Premises::default(),
    )?;
    let verdict = results.iter().map(|finding| finding.verdict).max().unwrap_or(Verdict::Undecided);
    let comparison = Comparison {
        verdict,
        summary: None,
        is_overview: false,
        inputs,
        observe: view,
        rename: options.rename.clone(),
        abstraction: options.abstraction.clone(),
        results,
        spectrum: None,
        paired: None,
        not_compared: Vec::new(),
        notes,
    };
    let refines = (verdict != Verdict::Undecided).then_some(verdict == Verdict::Equivalent);
    Ok(Refinement { refines, comparison })
}
