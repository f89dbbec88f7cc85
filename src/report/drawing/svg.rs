//! A drawing as SVG.

use graphlay::{Point, Rect, Size};
use itertools::Itertools;
use maud::{Markup, PreEscaped, html};
use unicode_width::UnicodeWidthStr;

use super::layout::{Course, Placed};
use super::{Arrow, Drawing, Node};
use crate::base::diagnostic::{printable, shortened};
use crate::base::error::Result;

/// The style sheet that a page needs once for all its drawings.
pub const STYLE: &str = include_str!("drawing.css");

/// The text is monospaced, so that its size is known without the font.
const COLUMN: f64 = 7.3;
const LINE: f64 = 15.0;
const MOST_CHARACTERS: usize = 56;
/// The most labels that an arrow shows.
pub const MOST_LABELS: usize = 8;

impl Drawing {
    /// A whole SVG file.
    pub fn to_svg(&self, title: &str) -> Result<String> {
        Ok(self.render(title, html! { style { (PreEscaped(STYLE)) } })?.into_string() + "\n")
    }

    /// An `svg` element for a page that has [`STYLE`].
    pub(crate) fn to_element(&self, title: &str) -> Result<Markup> {
        self.render(title, html! {})
    }

    fn render(&self, title: &str, style: Markup) -> Result<Markup> {
        const MARGIN: f64 = 10.0;
        let labels = self.arrows.iter().map(lines_of).collect_vec();
        let states = self.nodes.iter().map(|node| size_of(&[shown(&node.caption)]).width + 16.0);
        let states = states.map(|width| Size::new(width.max(30.0), 30.0)).collect_vec();
        let Placed { bounds, states, arrows, start } =
            self.place(&states, &labels.iter().map(|lines| size_of(lines)).collect_vec())?;
        let (width, height) =
            (rounded(bounds.width() + 2.0 * MARGIN), rounded(bounds.height() + 2.0 * MARGIN));
        let (x, y) = (rounded(bounds.min.x - MARGIN), rounded(bounds.min.y - MARGIN));
        Ok(html! {
            svg.drawing xmlns="http://www.w3.org/2000/svg" role="img" width=(width) height=(height)
                viewBox={ (x) " " (y) " " (width) " " (height) } style={ "--width:" (width) "px" } {
                title { (printable(title)) }
                (style)
                rect x=(x) y=(y) width=(width) height=(height) fill="#fff" {}
                @for (arrow, course) in self.arrows.iter().zip(&arrows) {
                    @let moves = arrow.labels.iter().flat_map(|(moves, _)| moves).join(" ");
                    g.on-path[!moves.is_empty()] data-at=[nonempty(&moves)] { (line(&course.points)) }
                }
                @if let Some(Course { points, label: marker }) = &start {
                    (line(points))
                    circle.start cx=(rounded(marker.center().x)) cy=(rounded(marker.center().y)) r="5" {}
                }
                @for ((arrow, lines), course) in self.arrows.iter().zip(&labels).zip(&arrows) {
                    (label(arrow, lines, course.label))
                }
                @for (node, &place) in self.nodes.iter().zip(&states) { (state(node, place)) }
            }
        })
    }
}

fn shown(text: &str) -> String {
    printable(&shortened(text, MOST_CHARACTERS)).into_owned()
}

fn lines_of(arrow: &Arrow) -> Vec<String> {
    let mut lines =
        Vec::from_iter(arrow.labels.iter().take(MOST_LABELS).map(
            |(moves, text)| match moves.len() {
                0 => shown(text),
                count => format!(
                    "[{}{}] {}",
                    moves.iter().take(3).join(","),
                    if count > 3 { ",…" } else { "" },
                    shown(text)
                ),
            },
        ));
    // Each line is a step of its own.
    lines.iter_mut().skip(1).for_each(|line| line.insert_str(0, "or "));
    if arrow.labels.len() > MOST_LABELS {
        lines[MOST_LABELS - 1] = format!("or {} more", arrow.labels.len() - MOST_LABELS + 1);
    }
    lines
}

fn size_of(lines: &[String]) -> Size {
    let columns = lines.iter().map(|line| line.width()).max().unwrap_or(0);
    Size::new(columns as f64 * COLUMN + 6.0, lines.len() as f64 * LINE + 2.0)
}

fn rounded(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}

fn nonempty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}

fn points(points: &[Point]) -> String {
    points.iter().map(|point| format!("{},{}", rounded(point.x), rounded(point.y))).join(" ")
}

/// A route with its arrowhead. The line stops short, so that a thick one does not blunt the tip.
fn line(route: &[Point]) -> Markup {
    let mut course = route.iter().copied().dedup().collect_vec();
    let [.., before, tip] = course[..] else { return html! {} };
    let length = (tip.x - before.x).hypot(tip.y - before.y);
    let (dx, dy) = ((tip.x - before.x) / length, (tip.y - before.y) / length);
    let back = |along: f64, across: f64| {
        Point::new(tip.x - along * dx - across * dy, tip.y - along * dy + across * dx)
    };
    course.pop();
    course.push(back(length.min(6.0), 0.0));
    html! {
        polyline.line points=(points(&course)) {}
        polygon.head points=(points(&[tip, back(9.0, 4.5), back(9.0, -4.5)])) {}
    }
}

fn outline(place: Rect, inset: f64, radius: f64) -> Markup {
    html! {
        rect x=(rounded(place.min.x + inset)) y=(rounded(place.min.y + inset)) rx=(radius - inset)
            width=(rounded(place.width() - 2.0 * inset)) height=(rounded(place.height() - 2.0 * inset)) {}
    }
}

fn label(arrow: &Arrow, lines: &[String], place: Rect) -> Markup {
    const MOST_IN_A_TOOLTIP: usize = 100;
    html! {
        g.label {
            title { (arrow.labels.iter().take(MOST_IN_A_TOOLTIP).map(|(_, text)| printable(text)).join("\n")) }
            (outline(place, 0.0, 3.0))
            @for (row, (text, (moves, _))) in (1..).zip(lines.iter().zip(&arrow.labels)) {
                text.on-path[!moves.is_empty()] x=(rounded(place.center().x))
                    y=(rounded(place.min.y + f64::from(row) * LINE - 3.0)) { (text) }
            }
        }
    }
}

fn state(node: &Node, place: Rect) -> Markup {
    let visits = node.visits.iter().join(" ");
    html! {
        g.state.more[node.has_more].on-path[!visits.is_empty()] data-at=[nonempty(&visits)] {
            title { (printable(&node.caption)) }
            (outline(place, 0.0, 10.0))
            @if node.is_terminating { (outline(place, 4.0, 10.0)) }
            text x=(rounded(place.center().x)) y=(rounded(place.center().y + 4.0)) { (shown(&node.caption)) }
        }
    }
}
