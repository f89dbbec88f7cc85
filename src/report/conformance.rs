//! The report of `dialeq conform`.

use itertools::Itertools;

use super::page::{Bad, Bold, Dim, Good, Page, Text, Unsure};
use super::rows::abridged;
use crate::analysis::conformance::{
    Conformance, Finding, Habits, QuickTest, RuleText, Verdict, Witness,
};
use crate::base::diagnostic::{counted, listed};
use crate::model::dialogue::Level;

const MOST_LISTED: usize = 10;

/// The verdicts, each distinct failure, and what else is known of the strategy.
pub fn conformance(result: &Conformance) -> Page {
    let mut page = summary(result);
    for (title, witness) in explained(result) {
        page.gap();
        page.line(title);
        page.gap();
        page.table(2, dialogue(witness, result));
        page.append(circumstances(witness));
    }
    page.append(remainder(result));
    page
}

/// The heading and the verdicts.
pub(super) fn summary(result: &Conformance) -> Page {
    let Conformance { strategy, protocol, agent, .. } = result;
    let mut page = Page::default();
    let filter = if result.enforced { ", with the protocol as its filter" } else { "" };
    let facts = counted(result.facts, "fact");
    page.line(Text(format!("{strategy}, as {agent} in {protocol} ({facts}){filter}"), Bold));
    page.gap();
    let findings = result.results.iter().sorted_by_key(|finding| finding.level);
    page.table(2, findings.map(|finding| verdict(finding, result)).collect());
    if let Some(method) = result.method {
        page.gap();
        page.line(format!("Method: {method}."));
    }
    page
}

/// Each distinct failure and each distinct silence, after a sentence that names it.
pub(super) fn explained(result: &Conformance) -> Vec<(String, &Witness)> {
    let findings = result.results.iter().sorted_by_key(|finding| finding.level);
    let witnesses = findings.filter_map(|finding| finding.witness.as_ref());
    let failures = witnesses.unique_by(|witness| witness.breaks);
    let mut all =
        failures.map(|witness| (format!("Not {}", witness.breaks), witness)).collect_vec();
    for silence in result.habits.iter().flat_map(|habits| &habits.silenced) {
        if !all.iter().any(|(_, it)| it.breaks == Level::Exhaustive && it.fired == silence.fired) {
            all.push(("Silenced".to_owned(), silence));
        }
    }
    all.into_iter().map(|(title, it)| (format!("{title}: {}.", lapse(it, result)), it)).collect()
}

/// What else is known of the strategy.
pub(super) fn remainder(result: &Conformance) -> Page {
    let mut page = Page::default();
    let responses = result.response_space.iter();
    let responses =
        responses.map(|line| format!("{} => {}", line.trigger, line.replies.join(" | ")));
    let mut rows = titled("response space", responses.collect());
    rows.extend(titled("Theorem 2", vec![quick_test(&result.theorem_2)]));
    rows.extend(result.habits.iter().flat_map(habits));
    page.table(2, rows);
    page
}

/// Why a level that holds says little.
pub(super) fn vacuity(
    finding: &Finding,
    Conformance { agent, .. }: &Conformance,
) -> Option<String> {
    let lack =
        if finding.level == Level::Weak { "never speaks" } else { "is never obliged to speak" };
    finding.vacuous.then(|| format!("only because {agent} {lack}"))
}

fn verdict(finding: &Finding, result: &Conformance) -> Vec<Text> {
    let remark = match (&finding.witness, &finding.reason) {
        (Some(witness), _) => lapse(witness, result),
        (_, Some(reason)) => reason.clone(),
        _ if finding.vacuous => vacuity(finding, result).unwrap_or_default(),
        _ if result.enforced && finding.level == Level::Weak => "by Theorem 3".to_owned(),
        _ => String::new(),
    };
    let Text(word, tone) = word(finding.verdict);
    vec![
        finding.level.to_string().into(),
        Text(word, if finding.vacuous { Unsure } else { tone }),
        remark.into(),
    ]
}

pub(super) fn word(verdict: Verdict) -> Text {
    match verdict {
        Verdict::Conforms => Text("conforms".to_owned(), Good),
        Verdict::Fails => Text("fails".to_owned(), Bad),
        Verdict::Undecided => Text("undecided".to_owned(), Unsure),
    }
}

fn lapse(witness: &Witness, Conformance { agent, not_understood, .. }: &Conformance) -> String {
    match (witness.breaks, &witness.offered) {
        (Level::Weak, _) => format!("{agent} can make an illegal move"),
        (Level::Exhaustive, _) if witness.obliged => {
            format!("{agent} must speak, and says nothing")
        }
        (Level::Exhaustive, _) => format!("{agent} says nothing, and need not speak"),
        (Level::Robust, None) => format!("an illegal input gets no `{not_understood}`"),
        (Level::Robust, _) => {
            format!("an illegal input gets a reply other than `{not_understood}`")
        }
    }
}

fn dialogue(witness: &Witness, result: &Conformance) -> Vec<Vec<Text>> {
    let fault = witness.fault(&result.agent).map(|(_, text)| text);
    let mut moves = witness.dialogue.iter().cloned().chain(fault).map(Text::from).collect_vec();
    if let Some(Text(_, tone)) = moves.last_mut() {
        *tone = Bad;
    }
    abridged((1..).zip(moves).collect(), |(at, it)| vec![format!("{at}").into(), it])
}

/// The facts, the rules that fire, and what the protocol allows there.
pub(super) fn circumstances(witness: &Witness) -> Page {
    let mut page = Page::default();
    let mut rows = titled("facts", Vec::from_iter(facts(witness)));
    let fired = witness.fired.iter().map(rule).collect_vec();
    rows.extend(match (fired.is_empty(), &witness.offered) {
        (true, _) => titled("fired", vec!["no rule".to_owned()]),
        (false, None) => titled("filtered out", fired),
        (false, _) => titled("fired", fired),
    });
    rows.extend(titled("illegal because", Vec::from_iter(witness.because.clone())));
    if witness.illegal_input_from.is_none() {
        rows.extend(titled("legal there", vec![moves_or_nothing(&witness.legal)]));
    }
    page.table(2, rows);
    page
}

fn facts(witness: &Witness) -> Option<String> {
    let mut all = witness.facts.iter();
    let held = all.clone().filter(|(_, holds)| *holds).map(|(name, _)| name).join(", ");
    Some(match witness.facts.len() {
        0 => return None,
        1..=MOST_LISTED => (all
            .by_ref()
            .map(|(name, holds)| if *holds { name.clone() } else { format!("not {name}") }))
        .join(", "),
        _ if held.is_empty() => "all are false".to_owned(),
        _ if all.all(|(_, holds)| *holds) => "all are true".to_owned(),
        _ => format!("{held}; the others are false"),
    })
}

fn quick_test(test: &QuickTest) -> String {
    match test {
        QuickTest::Passes => "passes: the response space entails the protocol".to_owned(),
        QuickTest::Fails { input, reply } => {
            format!("proves nothing: `{reply}` is no correct response to `{input}`")
        }
        QuickTest::NotApplied { reason } => format!("not applied: {reason}"),
    }
}

fn habits(habits: &Habits) -> Vec<Vec<Text>> {
    let pairs = habits.fire_together.iter();
    let pairs = pairs.map(|[one, other]| format!("{} and {}", one.location, other.location));
    let competence = &habits.competence;
    let mut never = moves_or_nothing(&competence.never_makes);
    if !competence.complete {
        never += ", of the moves that its own dialogues allow";
    }
    [
        titled("fire together", pairs.collect()),
        titled("never fires", habits.never_fire.iter().map(rule).collect()),
        titled("can make", vec![moves_or_nothing(&competence.makes)]),
        titled("never makes", vec![never]),
    ]
    .concat()
}

fn rule(rule: &RuleText) -> String {
    format!("`{}` ({})", rule.text, rule.location)
}

fn moves_or_nothing(moves: &[String]) -> String {
    if moves.is_empty() { "no move".to_owned() } else { listed(moves, MOST_LISTED) }
}

/// A row for each line, with the title beside the first.
pub(super) fn titled(title: &str, lines: Vec<String>) -> Vec<Vec<Text>> {
    let more = lines.len().saturating_sub(MOST_LISTED);
    let more = (more > 0).then(|| Text(format!("and {more} more, which --json lists"), Dim));
    let lines = lines.into_iter().take(MOST_LISTED).map(Text::from).chain(more);
    let titles = [title].into_iter().chain(std::iter::repeat(""));
    titles.zip(lines).map(|(title, line)| vec![title.into(), line]).collect()
}
