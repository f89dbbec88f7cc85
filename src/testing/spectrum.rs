//! Every behavioural notion, asked of two transition systems.

use crate::analysis::compare::{Options, compare, refines};
use crate::engine::relation::Finding;
use crate::model::formats::write_aut;
use crate::model::input::{Input, Reading};
use crate::model::lts::Side;
use crate::model::notion::Notion;
use crate::testing::budget;
use crate::testing::random_lts::Sketch;

/// The notions that apply to transition systems.
pub fn behavioural() -> Vec<Notion> {
    Notion::all().filter(|notion| notion.is_behavioural() && !notion.needs_outcomes()).collect()
}

pub fn input(system: &Sketch) -> Input {
    let mut file = tempfile::Builder::new().suffix(".aut").tempfile().unwrap();
    write_aut(&system.lts(), &mut file).unwrap();
    Input::read(file.path(), &Reading::default(), &budget(u64::MAX)).unwrap()
}

/// Every behavioural equivalence and then every preorder, each with the sides that it asks about.
pub fn findings(systems: &[Sketch; 2], all: Option<usize>) -> Vec<(Finding, &'static [Side])> {
    let ([left, right], roomy) = (systems.each_ref().map(input), budget(u64::MAX));
    let mut options = Options { notions: behavioural(), all, ..Options::default() };
    let both = compare(left.clone(), right.clone(), &options, &roomy).unwrap().results;
    options.notions.retain(|notion| Notion::PREORDERS.contains(notion));
    let one = refines(left, right, &options, &roomy).unwrap().comparison.results;
    let both = both.into_iter().map(|finding| (finding, &Side::BOTH[..]));
    both.chain(one.into_iter().map(|finding| (finding, &[Side::Left][..]))).collect()
}
