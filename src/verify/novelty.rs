//! Checks that a protocol is new to a library, with no renaming missed, or that it is known to it.
//!
//! A renaming that works pairs each name that the left side uses with one that the right side
//! uses. A refutation splits on all such partners, and ends in cases that no renaming can extend.

use std::collections::BTreeMap;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Case, Check, Doubt, MOST_WORK, Validity, Verification, check, invalid, require};
use crate::diagnostic::counted;
use crate::dialogue::{Graph, View, outcome_texts};
use crate::error::{Error, Result};
use crate::evidence::{
    Claim, Document, Entry, EntryProof, Evidence, FORMAT, NoveltyCertificate, Refutation, Settings,
    Standing, library_digest,
};
use crate::input::Input;
use crate::limits::Budget;
use crate::lts::Side;
use crate::notion::{Notion, Verdict};
use crate::observed::{Behaviour, Pairing, Subject};
use crate::time_partition::TimePartition;

/// What became of the proof about one entry.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct CheckedEntry {
    /// The entry's name.
    pub entry: String,
    /// Whether the proof holds.
    pub validity: Validity,
    /// What proves it, what is wrong, or what is left unchecked.
    pub remarks: Vec<String>,
}

/// Checks every proof that the verdict needs.
pub fn verify_novelty(
    certificate: &NoveltyCertificate,
    budget: &Budget,
) -> Verification<CheckedEntry> {
    let new = match open(certificate, budget) {
        Ok(new) => new,
        Err(doubt) => return Verification::unopened(doubt),
    };
    let needed = certificate
        .entries
        .iter()
        .filter(|entry| entry.proof.is_some() || certificate.verdict == Standing::Novel);
    let checked = needed.map(|entry| {
        let (validity, remarks) = check_entry(certificate, &new, entry, budget)
            .map_or_else(Doubt::judged, |by| (Validity::Valid, vec![by]));
        CheckedEntry { entry: entry.input.name.clone(), validity, remarks }
    });
    Verification::of(checked.collect(), |claim| claim.validity)
}

fn open(certificate: &NoveltyCertificate, budget: &Budget) -> Check<Input> {
    let entries = || certificate.entries.iter().map(|entry| &entry.input);
    require!(certificate.format == FORMAT, "the format is not {FORMAT}");
    require!(certificate.verdict != Standing::Undecided, "`undecided` is no claim");
    require!(
        certificate.notion.survives_renaming() && certificate.partition != TimePartition::Any,
        "novelty is not defined for this notion"
    );
    require!(!certificate.observe.states, "novelty is not defined for this view");
    for input in entries().chain([&certificate.new]) {
        require!(
            input.sha256 == input.digest(),
            "the text of {} does not have its SHA-256",
            input.name
        );
    }
    require!(
        certificate.library == library_digest(entries()),
        "the entries do not have the library's SHA-256"
    );
    Ok(certificate.new.input(budget)?)
}

/// Checks the proof about one entry of `certificate`, whose protocol is `new`.
pub fn check_entry(
    certificate: &NoveltyCertificate,
    new: &Input,
    entry: &Entry,
    budget: &Budget,
) -> Check<String> {
    let &NoveltyCertificate { notion, observe, verdict, .. } = certificate;
    let mut settings =
        Settings { partition: certificate.partition.clone(), as_is: true, ..Settings::default() };
    let documents = lined_up([&certificate.new, &entry.input], new, budget)?;
    match (&entry.proof, verdict) {
        (Some(EntryProof::Same { rename, evidence }), Standing::Known) => {
            settings.rename = rename.clone();
            let case = Case::new(&documents, &settings, MOST_WORK, budget)?;
            let claim = Claim {
                notion,
                observe,
                verdict: Verdict::Equivalent,
                cut: None,
                evidence: evidence.clone(),
            };
            let by = check(&case, &claim, &[])?;
            let sides = behaviours(&case, observe, None)?;
            require!(!sides[0].used(notion).is_empty(), "the match is vacuous");
            settings.rename = Default::default();
            let unrenamed =
                behaviours(&Case::new(&documents, &settings, MOST_WORK, budget)?, observe, None)?;
            require!(
                sides[0].used(notion).len() == unrenamed[1].used(notion).len(),
                "the renaming merges names"
            );
            Ok(by)
        }
        (Some(EntryProof::Apart { depth, refutation }), Standing::Novel) => {
            let case = Case::new(&documents, &settings, MOST_WORK, budget)?;
            require!(
                depth.is_none() || case.can_be_cut(notion),
                "short runs do not decide `{notion}`"
            );
            let sides = behaviours(&case, observe, *depth)?;
            let marks = sides.each_ref().map(|side| vec![0; side.symbols.len()]);
            let cases = Auditor { case: &case, notion, observe, sides: &sides, marks, paired: 0 }
                .refute(refutation)?;
            Ok(format!("every renaming fails, in {}", counted(cases, "case")))
        }
        (Some(EntryProof::Unchecked(reason)), _) => {
            Err(Doubt::Unchecked(vec![format!("not checked: {reason}")]))
        }
        _ => Err(invalid(format!("there is no proof for `{verdict}`"))),
    }
}

/// The protocol's and the entry's documents, in the order and with the topics that [`Pairing`] gives.
pub fn lined_up(documents: [&Document; 2], new: &Input, budget: &Budget) -> Result<[Document; 2]> {
    let entry = documents[1].input(budget)?;
    let pairing = Pairing::of(new, &entry)?;
    Ok(Side::BOTH.map(|side| Document {
        topics: pairing.inputs[side].reading.overrides.topics.clone(),
        ..documents[usize::from(side == pairing.entry)].clone()
    }))
}

/// Both sides by the plain interpreter, whole or cut at `depth`.
pub fn behaviours(case: &Case<'_>, view: View, depth: Option<u32>) -> Result<[Behaviour; 2]> {
    const DEEPEST: u32 = 1000;
    let are_protocols = case.sides.iter().all(|side| side.protocol().is_some());
    let depth = depth.map(|depth| depth.min(DEEPEST) as usize);
    let behaviour = |side: &Subject| -> Result<Behaviour> {
        let whole = match side.lens(view) {
            None => Behaviour::of_labels(
                side.clone()
                    .take_automaton(view)
                    .ok_or_else(|| Error::internal("an automaton is too large"))?
                    .reachable_part(),
            ),
            Some(lens) => {
                let graph = Graph::merged_within(lens.protocol, depth, MOST_WORK, case.budget)?;
                let lts = graph.observed(&lens, case.budget)?;
                let mut numbers = BTreeMap::new();
                let number = |(now, can_end): (&std::rc::Rc<_>, &bool)| {
                    let fresh = numbers.len() as u32;
                    (*can_end && view.holdings.is_some())
                        .then(|| *numbers.entry(outcome_texts(&lens.outcome(now))).or_insert(fresh))
                };
                let outcome_of =
                    graph.configurations.iter().zip(&graph.terminating).map(number).collect();
                let outcomes = numbers
                    .into_iter()
                    .sorted_by_key(|(_, number)| *number)
                    .map(|(facts, _)| facts)
                    .collect_vec();
                if are_protocols {
                    Behaviour::of_protocol(lts, outcome_of, &outcomes, lens.names)
                } else {
                    Behaviour::of_labels(lts)
                }
            }
        };
        case.budget.reserve(depth.unwrap_or(0) * 16 * whole.lts.step_count())?;
        Ok(depth.map_or_else(|| whole.clone(), |depth| whole.cut(depth)))
    };
    Ok([behaviour(&case.sides[0])?, behaviour(&case.sides[1])?])
}

struct Auditor<'a> {
    case: &'a Case<'a>,
    notion: Notion,
    observe: View,
    sides: &'a [Behaviour; 2],
    marks: [Vec<u32>; 2],
    paired: u32,
}

impl Auditor<'_> {
    /// Gives the number of cases that it has checked.
    fn refute(&mut self, refutation: &Refutation<Evidence>) -> Check<usize> {
        self.case.budget.check()?;
        let [left, right] = Side::BOTH.map(|side| (&self.sides[side], &self.marks[side][..]));
        let (symbol, cases) = match refutation {
            Refutation::Census => {
                require!(
                    left.0.census(self.notion, left.1) != right.0.census(self.notion, right.1),
                    "a renaming is missed"
                );
                return Ok(1);
            }
            Refutation::Differs(evidence) => {
                return self.confirm([left, right], Verdict::Different, evidence);
            }
            Refutation::Like(..) => return Err(invalid("`like` stands outside a split")),
            Refutation::Split(symbol, cases) => (symbol, cases),
        };
        let free = |side: Side| {
            let used = self.sides[side].used(self.notion).into_iter();
            used.filter(|&free| {
                self.marks[side][free] == 0 && self.sides[side].symbols[free].0 == symbol.0
            })
            .collect_vec()
        };
        let named = |side: Side, name: &str| {
            free(side).into_iter().find(|&free| self.sides[side].symbols[free].1 == name)
        };
        let own = named(Side::Left, &symbol.1)
            .ok_or_else(|| invalid(format!("`{}` needs no partner", symbol.1)))?;
        let partners = free(Side::Right).into_iter().map(|partner| {
            let listed =
                cases.iter().position(|(name, _)| *name == self.sides[1].symbols[partner].1);
            let Some(listed) = listed else { return Ok((partner, &Refutation::Census, None)) };
            let Refutation::Like(model, _) = &cases[listed].1 else {
                return Ok((partner, &cases[listed].1, None));
            };
            let model = named(Side::Right, model)
                .filter(|_| cases[..listed].iter().any(|(earlier, _)| earlier == model));
            Ok((
                partner,
                &cases[listed].1,
                Some(model.ok_or_else(|| invalid("`like` names no earlier partner"))?),
            ))
        });
        let mut checked = 0;
        for (partner, refutation, model) in partners.collect::<Check<Vec<_>>>()? {
            if let (Refutation::Like(_, evidence), Some(model)) = (refutation, model) {
                let (plain, mut swapped) =
                    (self.sides[1].distinct_marks(), self.sides[1].distinct_marks());
                swapped.swap(partner, model);
                checked += self.confirm(
                    [(&self.sides[1], &plain), (&self.sides[1], &swapped)],
                    Verdict::Equivalent,
                    evidence,
                )?;
                continue;
            }
            self.paired += 1;
            (self.marks[0][own], self.marks[1][partner]) = (self.paired, self.paired);
            checked += self.refute(refutation)?;
            (self.marks[0][own], self.marks[1][partner]) = (0, 0);
            self.paired -= 1;
        }
        Ok(checked)
    }

    fn confirm(
        &self,
        sides: [(&Behaviour, &[u32]); 2],
        verdict: Verdict,
        evidence: &Evidence,
    ) -> Check<usize> {
        self.case.assume(self.observe, Behaviour::blurred(sides).into());
        let claim = Claim {
            notion: self.notion,
            observe: self.observe,
            verdict,
            cut: None,
            evidence: evidence.clone(),
        };
        check(self.case, &claim, &[]).map(|_| 1)
    }
}
