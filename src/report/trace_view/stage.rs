//! The two sides of a comparison, generated and minimised once for all its trace views.

use itertools::Itertools;

use super::TraceView;
use super::chart::{Chart, chart};
use super::generated::Generated;
use super::graph::{MOST_STATES_GENERATED, Path, graph, own_path, space};
use super::quotation::Quotations;
use super::script::{self, Cue, Taken};
use super::sequence_chart::SequenceChart;
use super::space::{Space, longest_match};
use crate::base::diagnostic::counted;
use crate::base::error::{Error, Result};
use crate::base::limits::Budget;
use crate::engine::relation::{Finding, Gap, Witness};
use crate::model::dialogue::{Run, View};
use crate::model::language::Unread;
use crate::model::lts::Side;
use crate::model::notion::Notion;
use crate::model::observed::Subject;
use crate::model::time_partition::Cells;

/// Two inputs under one view.
pub struct Stage<'a> {
    sides: &'a [Subject; 2],
    view: View,
    generated: [Result<Generated<'a>>; 2],
    budget: &'a Budget,
}

impl<'a> Stage<'a> {
    /// Generates both state spaces, as far as that is quick.
    pub fn new(sides: &'a [Subject; 2], view: View, budget: &'a Budget) -> Self {
        let generate =
            |side: Side| Generated::of(&sides[side], view, MOST_STATES_GENERATED, budget);
        Stage {
            sides,
            view,
            generated: rayon::join(|| generate(Side::Left), || generate(Side::Right)).into(),
            budget,
        }
    }

    /// One trace view for each witness of `finding`, or for each line of play, or else just one.
    pub fn trace_views<'f>(
        &self,
        finding: &'f Finding,
    ) -> Result<Vec<(Option<&'f Witness>, TraceView)>> {
        let (notion, sides) = (finding.notion, self.sides);
        let mut spaces = Side::BOTH
            .map(|side| space(&self.generated[side], &sides[side], self.view, notion, self.budget));
        let witnesses =
            finding.all.as_ref().map_or(finding.witness.as_slice(), |all| &all.witnesses);
        if witnesses.is_empty() {
            let lines =
                finding.argument.as_ref().map(|argument| script::of_argument(argument, sides));
            let mut quotations = Quotations::default();
            for (change, side) in
                finding.syntax.iter().flat_map(|it| &it.changes).cartesian_product(Side::BOTH)
            {
                [&change.left, &change.right][side]
                    .iter()
                    .for_each(|at| quotations.location(&sides[side], at, None));
            }
            let lines = lines.transpose()?.unwrap_or(vec![Vec::new()]);
            let views = lines.iter().map(|cues| {
                let quotations = std::mem::take(&mut quotations);
                Ok((None, self.trace_view(cues, &Side::BOTH, notion, &mut spaces, quotations)?))
            });
            return views.collect();
        }
        let trace_view = |witness: &'f Witness| {
            let (cues, mut quotations) =
                (script::of_witness(witness, sides)?, Quotations::default());
            let refusal = self.refusal(witness, &cues, &mut quotations);
            let trace_view =
                self.trace_view(&cues, &[witness.side], notion, &mut spaces, quotations)?;
            Ok((Some(witness), TraceView { refusal, ..trace_view }))
        };
        witnesses.iter().map(trace_view).collect()
    }

    /// The outcomes by length, if the view shows them; or what keeps them from being generated.
    pub fn chart(&self, cells: Option<&Cells>, witness: Option<&Witness>) -> Option<Result<Chart>> {
        let shows_outcomes =
            |side: &Subject| side.protocol().is_some() && !side.abstraction.ignore_end;
        (self.view.holdings.is_some() && self.sides.iter().all(shows_outcomes)).then(|| {
            let [left, right] =
                self.generated.each_ref().map(|generated| generated.as_ref().map_err(Error::clone));
            chart([left?, right?], cells, witness, self.budget)
        })
    }

    /// A side that is not among `tellers` follows the dialogue as far as it can.
    fn trace_view(
        &self,
        cues: &[Cue<'_>],
        tellers: &[Side],
        notion: Notion,
        spaces: &mut [Result<Box<dyn Space + '_>>; 2],
        mut quotations: Quotations,
    ) -> Result<TraceView> {
        let subjects = tellers.iter().map(|&side| (side, &self.sides[side])).collect_vec();
        let sequence_chart = (!cues.is_empty())
            .then(|| SequenceChart::of(cues, &subjects, self.view, &mut quotations));
        let graph = |side: Side| {
            graph(&self.sides[side].name, &mut spaces[side], cues.len(), |space| {
                match tellers.contains(&side) {
                    true => Ok((own_path(space, cues, side)?, None)),
                    false => self.matching_path(space, cues, side, notion),
                }
            })
        };
        Ok(TraceView {
            sequence_chart: sequence_chart.transpose()?.map(SequenceChart::with_lifelines),
            refusal: None,
            graphs: Side::BOTH.into_iter().map(graph).try_collect()?,
            quotations: quotations.finish(),
        })
    }

    fn matching_path(
        &self,
        space: &mut dyn Space,
        cues: &[Cue<'_>],
        side: Side,
        notion: Notion,
    ) -> Result<Path> {
        // A step costs the reference semantics a hundred times what it costs to look one up.
        let is_generated =
            self.generated[side].as_ref().is_ok_and(|generated| generated.depth.is_none());
        let most_work = if is_generated { 5_000_000 } else { 50_000 };
        let labels = cues.iter().map(|cue| cue.said.label.as_str()).collect_vec();
        Ok(match longest_match(space, &labels, notion.is_weak(), most_work)? {
            None => {
                (Vec::new(), Some("Its runs are too many to follow the dialogue here.".to_owned()))
            }
            Some((path, followed)) => {
                let extent = match followed {
                    _ if cues.is_empty() => return Ok((path, None)),
                    _ if followed == cues.len() => {
                        "It can follow every step, and differs in what can happen then".to_owned()
                    }
                    0 => "It cannot follow the first step".to_owned(),
                    _ => format!(
                        "It follows {}, and no run of it follows more",
                        counted(followed, "step")
                    ),
                };
                (path, Some(extent + "."))
            }
        })
    }

    /// What the other protocol says to the last move, if it allows those before it word for word.
    fn refusal(
        &self,
        witness: &Witness,
        cues: &[Cue<'_>],
        quotations: &mut Quotations,
    ) -> Option<String> {
        let (own, other) = (
            self.sides[witness.side].lens(self.view)?,
            self.sides[witness.side.other()].lens(self.view)?,
        );
        let translated = |cue: &Cue<'_>| match &cue.taken {
            Some(Taken::Move((_, made))) => other.names.read_move(&own.names.move_text(made)),
            _ => Ok(None),
        };
        let (last, earlier) =
            cues.split_last().filter(|_| matches!(witness.gap, Gap::CannotFollow(_)))?;
        let mut run = Run::new(other.protocol);
        for cue in earlier {
            run.make(&translated(cue).ok()??).ok()?.ok()?;
            self.budget.check().ok()?;
        }
        let reason = match translated(last) {
            Err(Unread::Foreign(problem) | Unread::Malformed(problem)) => problem.message,
            Ok(made) => {
                let (made, protocol) = (made?, other.protocol);
                let refusal = run.after(&made).ok()?.err()?;
                quotations.declaration(protocol, run.place_of(refusal), Some(cues.len()));
                run.explain(refusal, &made)
            }
        };
        Some(format!("{} refuses that move: {reason}", self.sides[witness.side.other()].name))
    }
}
