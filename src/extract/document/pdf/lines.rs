//! Groups a page's glyphs into lines.
//!
//! Lines keep the order in which they are drawn, because programs draw one column after the other.
//! Within a line, the position decides.

use itertools::Itertools;
use pdfplumber::{Char, Page, WordExtractor, WordOptions};
use rustc_hash::FxHashMap;

use super::letters::as_typed;

/// A wider gap between two glyphs is a space. Like the next two, it is a share of the font's size.
const SPACE: f64 = 0.15;
/// A glyph that is drawn again this near is made bold or given a shadow. An `i` is twice as wide.
const OVERPRINT: f64 = 0.12;
/// A smaller glyph that stands this much higher is an exponent.
const RAISED: f64 = 0.2;

/// One line of text.
pub struct Line {
    pub text: String,
    /// The height of its baseline above the bottom of the page.
    pub baseline: f64,
    /// Whether it reaches the right edge of the page's text, so that the next line may continue it.
    pub is_full: bool,
}

/// The lines of a page that are not blank.
pub fn of(page: &Page) -> Vec<Line> {
    let glyphs = without_overprint(page.chars());
    let right = |glyphs: &[Char]| glyphs.iter().map(|glyph| glyph.bbox.x1).fold(0.0, f64::max);
    let margin = right(&glyphs);
    let line = |glyphs: &[Char]| Line {
        text: as_typed(&words(glyphs)),
        baseline: baseline(&glyphs[0]),
        is_full: glyphs.len() > 10 && right(glyphs) > margin - 2.0 * glyphs[0].size,
    };
    glyphs.chunk_by(are_in_line).map(line).filter(|line| !line.text.is_empty()).collect()
}

fn baseline(glyph: &Char) -> f64 {
    glyph.ctm[5]
}

fn are_in_line(one: &Char, next: &Char) -> bool {
    let offset =
        if one.upright { baseline(one) - baseline(next) } else { one.ctm[4] - next.ctm[4] };
    let size = |glyph: &Char| glyph.size.max(glyph.bbox.width());
    one.upright == next.upright && offset.abs() < 0.6 * size(one).max(size(next))
}

/// Pdfplumber can do this too, but compares each glyph with all others and ignores their size.
fn without_overprint(glyphs: &[Char]) -> Vec<Char> {
    let mut drawn: FxHashMap<(&str, i64, i64), &Char> = FxHashMap::default();
    let mut kept = Vec::with_capacity(glyphs.len());
    for glyph in glyphs {
        let reach = (OVERPRINT * glyph.size).max(0.01);
        let place = |glyph: &Char| [glyph.bbox.x0 / reach, glyph.bbox.top / reach];
        let [x, y] = place(glyph);
        let cell = |(dx, dy): (f64, f64)| (&*glyph.text, (x + dx) as i64, (y + dy) as i64);
        let around = [-1.0, 0.0, 1.0].into_iter().cartesian_product([-1.0, 0.0, 1.0]);
        let mut near = around.filter_map(|step| drawn.get(&cell(step))).map(|other| place(other));
        // A font without widths draws all its glyphs on one spot.
        if glyph.bbox.width() == 0.0 || !near.any(|[a, b]| (a - x).abs().max((b - y).abs()) <= 1.0)
        {
            drawn.insert(cell((0.0, 0.0)), glyph);
            kept.push(glyph.clone());
        }
    }
    kept
}

fn words(glyphs: &[Char]) -> String {
    let options = WordOptions {
        x_tolerance_ratio: Some(SPACE),
        y_tolerance: f64::MAX,
        use_text_flow: !glyphs[0].upright,
        ..WordOptions::default()
    };
    let spell = |glyphs: &[Char]| {
        let mut text = String::new();
        for (at, glyph) in glyphs.iter().enumerate() {
            let is_exponent = at.checked_sub(1).is_some_and(|before| {
                let base = &glyphs[before];
                glyph.upright
                    && glyph.size < 0.9 * base.size
                    && baseline(glyph) > baseline(base) + RAISED * base.size
                    && glyph.text.starts_with(|c: char| c.is_ascii_digit() || "-−".contains(c))
            });
            text.extend(is_exponent.then_some('^'));
            // This is how pdfplumber writes a glyph that its font gives no letter for.
            text += if glyph.text.starts_with("(cid:") { "\u{FFFD}" } else { &glyph.text };
        }
        text
    };
    WordExtractor::extract(glyphs, &options).iter().map(|word| spell(&word.chars)).join(" ")
}
