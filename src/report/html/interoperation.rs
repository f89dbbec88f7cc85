//! The page of `interoperate`, with its run as a sequence diagram in which arrows can cross.

use itertools::Itertools;
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use super::glossary::terms;
use super::text::page;
use super::{Origin, document, section};
use crate::analysis::interoperation::{Act, Cooperation, Interoperation};
use crate::base::diagnostic::{counted, printable, shortened};
use crate::base::error::Result;
use crate::model::input::Input;
use crate::report::interoperation::{headline, meaning, reasons, steps, summary, words};
use crate::report::page::{Page, Text};

const TERMS: [(&str, &str); 3] = [
    (
        "copy",
        "Each agent follows the dialogue by its own protocol. It may make any move of its own that is legal there.",
    ),
    (
        "in flight",
        "A move has been made, and another agent has not heard it yet. One agent's moves reach another in the order in which they were made.",
    ),
    (
        "commitments",
        "What each agent is bound to so far. A pair of empty braces means that nobody is bound to anything.",
    ),
];

/// The page of `dialeq interoperate`. `inputs` are its protocols.
pub fn interoperation(result: &Interoperation, inputs: &[Input]) -> Result<String> {
    let Text(title, tone) = headline(result);
    let mut opening = Page::default();
    opening.line(title.trim_end_matches('.'));
    opening.blocks.extend(summary(result).blocks);
    let body = html! {
        @match result.fault {
            Some(fault) => (section(meaning(fault), html! {
                (page(&reasons(result)))
                @if !result.run.is_empty() { (diagram(result)) (page(&steps(result))) }
            })),
            None => (page(&reasons(result))),
        }
        (terms(TERMS))
    };
    let verdict = match result.verdict {
        Cooperation::Holds => "no fault in any run".to_owned(),
        Cooperation::Fails => format!("fault: {}", result.fault.iter().format("")),
        Cooperation::Undecided => "undecided".to_owned(),
    };
    document(&Text(verdict, tone), opening, body, &inputs.iter().map(Origin::of).collect_vec())
}

/// From the step at which a move is made to the one at which an agent hears it, if it does.
struct Arrow<'a> {
    sent: usize,
    hearer: &'a String,
    heard: Option<usize>,
}

fn arrows<'a>(run: &[Act], agents: &[&'a String]) -> Vec<Arrow<'a>> {
    let pairs = agents.iter().cartesian_product(agents).filter(|it| it.0 != it.1);
    let all = pairs.flat_map(|(&speaker, &hearer)| {
        let by = move |agent: &'a String| {
            run.iter().positions(move |it| it.speaker == *speaker && it.agent == *agent)
        };
        let heard = by(hearer).map(Some).chain(std::iter::repeat(None));
        by(speaker).zip(heard).map(move |(sent, heard)| Arrow { sent, hearer, heard })
    });
    all.collect()
}

fn diagram(result: &Interoperation) -> Markup {
    const MOST_STEPS: usize = 200;
    const MOST_CHARACTERS: usize = 40;
    const LETTER: usize = 8;
    let (run, is_instant) = (&result.run, result.in_flight == 0);
    let acts = |agent: &&String| run.iter().any(|it| it.agent == **agent);
    let all = result.roles.iter().flat_map(|it| &it.agents).collect_vec();
    let agents = all.iter().copied().filter(|it| all.len() <= 4 || acts(it)).collect_vec();
    let first = run.len().saturating_sub(MOST_STEPS);
    let text = |text: &str| printable(&shortened(text, MOST_CHARACTERS)).into_owned();
    let widths = run.iter().map(words).chain(agents.iter().map(|it| it.as_str()));
    let widest = widths.map(|it| text(it).width()).max().unwrap_or(0) * LETTER + 44;
    let x = |agent: &String| {
        widest + widest.max(170) * agents.iter().position(|it| *it == agent).unwrap_or(0)
    };
    // With instant delivery, a move is heard in the row in which it is made.
    let rows = run.iter().scan(0, |row, act| {
        *row += usize::from(!is_instant || act.agent == act.speaker);
        Some(*row)
    });
    let rows = rows.collect_vec();
    let y = |step: usize| 64 + 32 * (rows[step.min(run.len() - 1)] - rows[first]);
    let (width, height) = (agents.last().map_or(0, |it| x(it)) + widest, y(run.len()) + 60);
    let line = |Arrow { sent, hearer, heard }: &Arrow<'_>| {
        let (from, to) = (x(&run[*sent].speaker), x(hearer));
        let (x2, y2) = heard.map_or(((from + 2 * to) / 3, height - 12), |at| (to, y(at)));
        let is_unexpected = heard.is_some_and(|at| run[at].declaration.is_none());
        let (colour, head) = if is_unexpected {
            ("var(--bad)", "url(#unexpected)")
        } else {
            ("var(--path)", "url(#heard)")
        };
        html! {
            line x1=(from) y1=(y(*sent)) x2=(x2) y2=(y2) style={ "stroke:" (colour) } stroke-width="2"
                stroke-dasharray=[heard.is_none().then_some("5 5")] marker-end=(head) {}
            @if is_unexpected { text x=(if to > from { to + 6 } else { to - 20 }) y=(y2 + 6) font-size="18" style="fill:var(--bad)" { "✗" } }
        }
    };
    html! {
        figure.scroll tabindex="0" {
            figcaption {
                "Time runs down. Each arrow starts where a move is made, and ends where it is heard. A dashed one is still in flight."
                @if first > 0 { " This leaves out the first " (counted(first, "step")) "." }
            }
            svg role="img" aria-label="The run as a sequence diagram" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
                style={ "--width:" (width) "px" } font-family="ui-monospace, Menlo, Consolas, monospace" font-size="13" {
                @for (id, colour) in [("heard", "var(--path)"), ("unexpected", "var(--bad)")] {
                    marker id=(id) viewBox="0 0 10 10" refX="10" refY="5" markerWidth="6" markerHeight="6" orient="auto" {
                        path d="M0 0L10 5L0 10z" style={ "fill:" (colour) } {}
                    }
                }
                @for agent in &agents {
                    text x=(x(agent)) y="22" text-anchor="middle" font-weight="bold" { (text(agent)) }
                    line x1=(x(agent)) y1="32" x2=(x(agent)) y2=(height) style="stroke:var(--dim)" {}
                }
                @for arrow in arrows(run, &agents).iter().filter(|it| it.sent >= first) { (line(arrow)) }
                @for (step, act) in run.iter().enumerate().skip(first).filter(|it| it.1.agent == it.1.speaker) {
                    @let is_leftmost = x(&act.agent) == widest;
                    circle cx=(x(&act.agent)) cy=(y(step)) r="4" style="fill:var(--path)" {}
                    text x=(if is_leftmost { widest - 10 } else { x(&act.agent) + 10 }) y=(y(step) - 4)
                        text-anchor=[is_leftmost.then_some("end")] stroke="#fff" stroke-width="4" paint-order="stroke" {
                        (rows[step]) " " (text(words(act)))
                    }
                }
            }
        }
    }
}
