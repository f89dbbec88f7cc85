//! The page of `compare` and of `refines`, and the part of any page that sets two inputs side by side.

mod spectrum;

use itertools::Itertools;
use maud::{Markup, html};

use super::chart::chart;
use super::glossary::glossary;
use super::text::{page, sentence};
use super::trace_view::trace_view;
use super::{Origin, document, section};
use crate::analysis::compare::{Comparison, Paired, Refinement};
use crate::base::error::Result;
use crate::base::limits::Budget;
use crate::engine::relation::{Finding, Gap};
use crate::model::input::Input;
use crate::model::notion::{Notion, Verdict};
use crate::model::observed::{Subject, locutions};
use crate::model::time_partition::{Cells, TimePartition};
use crate::report::comparison::{excuse, one_way, summary};
use crate::report::evidence::{explain, nth_difference, witness_words};
use crate::report::page::{Page, Text, Unsure};
use crate::report::trace_view::{Stage, left_out};

/// The page of `dialeq compare`. `inputs` are those that were compared.
pub fn comparison(comparison: &Comparison, inputs: [Input; 2], budget: &Budget) -> Result<String> {
    whole_page(comparison, false, inputs, budget)
}

/// The page of `dialeq refines`. `inputs` are those that were compared.
pub fn refinement(refinement: &Refinement, inputs: [Input; 2], budget: &Budget) -> Result<String> {
    whole_page(&refinement.comparison, true, inputs, budget)
}

fn whole_page(
    comparison: &Comparison,
    is_one_way: bool,
    inputs: [Input; 2],
    budget: &Budget,
) -> Result<String> {
    let origins = inputs.each_ref().map(Origin::of);
    let mut sides = Subject::pair(inputs, &comparison.rename, &comparison.abstraction)?;
    let deciding =
        comparison.deciding().filter(|finding| finding.verdict == comparison.verdict).collect_vec();
    let Text(word, mut tone) = Text::verdict(comparison.verdict);
    let mut words = if is_one_way { one_way(comparison.verdict).to_owned() } else { word };
    if let Some(first) = deciding.first() {
        let notions = deciding.iter().map(|finding| finding.notion).join(", ");
        words += &format!(": {notions}, observing {}", first.observe);
    }
    if let Some(vacuity) = deciding.iter().find_map(|finding| finding.vacuous) {
        (words, tone) = (format!("{words}; {}", excuse(vacuity)), Unsure);
    }
    if let Some(Paired { locutions, .. }) = &comparison.paired {
        sides = locutions::paired(&sides, locutions)?;
        words += ", with locutions paired";
    }
    let verdict = Text(words, tone);

    let mut explained = comparison.worth_explaining();
    if explained.is_empty() {
        explained.extend(deciding.first());
    }
    let pair = Pair { sides: &sides, results: &comparison.results, is_one_way, budget };
    let title = |finding: &Finding| match finding.verdict {
        Verdict::Different => {
            format!("How they differ: {}, observing {}", finding.notion, finding.observe)
        }
        _ => format!("Side by side, observing {}", finding.observe),
    };
    let (mut sections, mut charts) = (Vec::from_iter(spectrum::diagram(comparison)), Vec::new());
    for (view, findings) in &explained.into_iter().chunk_by(|finding| finding.observe) {
        let (stage, findings) = (Stage::new(&sides, view, budget), findings.collect_vec());
        for finding in &findings {
            sections.push(section(&title(finding), pair.evidence(&stage, finding)?));
        }
        let title = format!("Outcomes by length, observing {view}");
        charts.extend(pair.outcomes(&stage, &findings)?.map(|body| section(&title, body)));
    }
    let results = comparison.results.iter();
    let terms = glossary(results.clone().map(|it| it.notion), results.map(|it| it.observe));
    let body = html! { @for part in sections.iter().chain(&charts) { (part) } (terms) };
    document(&verdict, summary(comparison, is_one_way), body, &origins)
}

/// Two inputs, and all that was found about them.
pub(super) struct Pair<'a> {
    pub sides: &'a [Subject; 2],
    pub results: &'a [Finding],
    pub is_one_way: bool,
    pub budget: &'a Budget,
}

impl Pair<'_> {
    /// The evidence for one finding, and then the outcomes by length.
    pub fn in_brief(&self, finding: &Finding) -> Result<Markup> {
        let stage = Stage::new(self.sides, finding.observe, self.budget);
        let (evidence, outcomes) =
            (self.evidence(&stage, finding)?, self.outcomes(&stage, &[finding])?);
        Ok(
            html! { (evidence) @if let Some(outcomes) = outcomes { h3 { "Outcomes by length" } (outcomes) } },
        )
    }

    fn names(&self) -> [&str; 2] {
        self.sides.each_ref().map(|side| side.name.as_str())
    }

    fn evidence(&self, stage: &Stage<'_>, finding: &Finding) -> Result<Markup> {
        let mut parts = Vec::new();
        let views = stage.trace_views(finding)?;
        let has_several = views.len() > 1;
        for (number, (witness, shown)) in (1..).zip(views) {
            let Some(witness) = witness else {
                let mut words = Page::default();
                if finding.verdict == Verdict::Different && number == 1 {
                    explain(&mut words, finding, self.names(), self.is_one_way);
                }
                let title = shown.sequence_chart.as_ref().map(|_| match has_several {
                    true => format!("Line of play {number}"),
                    false => "The line of play".to_owned(),
                });
                parts.push(html! { (page(&words)) @if let Some(title) = title { h3 { (title) } } (trace_view(&shown, html! {})?) });
                continue;
            };
            let (opening, closing) = witness_words(witness, finding, self.names());
            parts.push(html! {
                @if let Some(listing) = &finding.all { h3 { (nth_difference(number, listing)) } }
                p { (sentence(&opening)) }
                (trace_view(&shown, html! { p.closing { (sentence(&closing)) } })?)
            });
        }
        Ok(html! { @for part in parts { (part) } })
    }

    /// The chart for the view of `shown`, which are the findings whose evidence is on the page.
    fn outcomes(&self, stage: &Stage<'_>, shown: &[&Finding]) -> Result<Option<Markup>> {
        let witnesses = shown.iter().filter_map(|finding| finding.witness.as_ref());
        let witness = witnesses.into_iter().find(|it| matches!(it.gap, Gap::NoOutcome { .. }));
        let mut results = self.results.iter().filter(|it| it.observe == shown[0].observe);
        let similar = results.find(|it| it.notion == Notion::SimilarLength);
        let cells = similar.map_or(Some(Cells::Doubling), |finding| match &finding.partition {
            Some(TimePartition::Fixed(cells)) => Some(cells.clone()),
            _ => finding.cut.map(Cells::cut_at),
        });
        let drawn = stage.chart(cells.as_ref(), witness).map(|made| match made {
            Ok(made) => Ok(chart(&made, self.names())),
            Err(error) => Ok(html! { p { (sentence(&left_out(error)?)) } }),
        });
        drawn.transpose()
    }
}
