//! Fits text to a budget: first by a terser form, then by fewer records, and last by cutting lines.
//! Whatever is left out is said, with the way to get it.

use minijinja::Value;

use super::context::Prepared;
use super::style::is_mark;
use crate::answer::{Answer, Part};
use crate::query::Shape;
use crate::record::path;
use crate::util::error::Result;
use crate::util::text::some_of;

/// Templates are asked for forms from 0, the fullest, up to this.
const TERSEST: u8 = 2;

const TOO_SMALL: [&str; 3] = ["… over the budget (--budget 0)\n", "… --budget 0\n", "..\n"];

type Render<'a> = dyn Fn(&str, Value) -> Result<String> + 'a;

/// What a text costs, in sevenths of a token so that sums are exact.
fn cost(text: &str) -> usize {
    text.chars()
        .map(|character| {
            if is_mark(character) {
                0
            } else if character.is_ascii() {
                2
            } else {
                7
            }
        })
        .sum()
}

fn allowance(budget_tokens: usize) -> usize {
    // One less, so that a reader who adds up fractions does not come out a hair over.
    if budget_tokens == 0 { usize::MAX } else { budget_tokens.saturating_mul(7) - 1 }
}

/// Renders an answer within a budget, which its parts share.
pub fn fit_answer(answer: &Answer, budget_tokens: usize, render: &Render<'_>) -> Result<String> {
    let notes = within(&notes(&answer.notes), allowance(budget_tokens) / 3);
    let mut left = allowance(budget_tokens) - cost(&notes);
    let mut text = String::new();
    for (index, part) in answer.parts.iter().enumerate() {
        let gap = if index > 0 { "\n" } else { "" };
        let share = (left / (answer.parts.len() - index)).saturating_sub(cost(gap));
        let fitted = match part {
            Ok(part) => fit_part(part, share, render)?,
            Err(error) => within(&format!("error: {error}\n"), share),
        };
        if !fitted.is_empty() {
            left -= cost(&fitted) + cost(gap);
            text.extend([gap, &fitted]);
        }
    }
    // A budget too small for anything must not look like an empty answer.
    let is_mute = !text.contains(char::is_alphanumeric) && budget_tokens > 0;
    Ok(if is_mute {
        TOO_SMALL
            .iter()
            .find(|remark| cost(remark) <= allowance(budget_tokens))
            .unwrap_or(&"")
            .to_string()
    } else {
        text + &notes
    })
}

fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("! {note}\n")).collect()
}

fn fit_part(part: &Part, allowed: usize, render: &Render<'_>) -> Result<String> {
    let title = part.title.as_ref().map(|title| format!("<{title}>\n")).unwrap_or_default();
    if part.shape == Shape::Count {
        return Ok(within(&format!("{title}{}\n{}", part.total, notes(&part.notes)), allowed));
    }
    let prepared = Prepared::new(part, allowed / 7 + 1);
    let shortened = |count: usize, compact: u8, max_lines: usize| {
        render(&part.view, prepared.context(count, compact, max_lines))
    };
    let body = |count: usize, compact: u8| shortened(count, compact, usize::MAX);
    let whole = |count: usize, compact: u8| {
        Ok([title.clone(), body(count, compact)?, footer(part, count), notes(&part.notes)].concat())
    };
    for compact in 0..=TERSEST {
        let text: Result<String> = whole(prepared.len(), compact);
        if text.as_ref().map_or(true, |text| cost(text) <= allowed) {
            return text;
        }
    }
    let fitting = count_below(prepared.len(), allowed, |count| whole(count, TERSEST))?;
    if fitting > 0 {
        return whole(fitting, TERSEST);
    }
    let count = prepared.len().min(1);
    let after = within(&(footer(part, count) + &notes(&part.notes)), allowed / 2);
    let left = allowed - cost(&after);
    // A level's top parts are all named before the budget goes on what is inside one of them.
    let nested = |max_lines| Ok(title.clone() + &shortened(count, TERSEST, max_lines)?);
    let lines =
        part.results.first().map_or(0, |hit| hit.shown.tree.len().max(hit.shown.controls.len()));
    let max_lines = Some(count_below(lines.min(left), left, nested)?).filter(|lines| *lines > 0);
    Ok(within(&nested(max_lines.unwrap_or(usize::MAX))?, left) + &after)
}

/// How many of `count` items fit a budget, or one where none does.
pub fn count_that_fits(
    count: usize,
    budget_tokens: usize,
    text: impl Fn(usize) -> Result<String>,
) -> Result<usize> {
    if budget_tokens == 0 {
        return Ok(count);
    }
    Ok(count_below(count + 1, allowance(budget_tokens), text)?.max(count.min(1)))
}

fn count_below(
    mut too_many: usize,
    allowed: usize,
    text: impl Fn(usize) -> Result<String>,
) -> Result<usize> {
    let mut fitting = 0;
    while too_many - fitting > 1 {
        let middle = fitting.midpoint(too_many);
        if cost(&text(middle)?) <= allowed { fitting = middle } else { too_many = middle }
    }
    Ok(fitting)
}

/// Says what comes after the first `count` records.
fn footer(part: &Part, count: usize) -> String {
    let total = part.total - part.repeats;
    let results = &part.results[..part.results.len().min(total.saturating_sub(part.offset))];
    let shown = count.min(results.len());
    let next = part.offset + shown;
    let mut footer = String::new();
    if next < total {
        let unshown = results[shown..]
            .iter()
            .filter(|hit| !hit.links.is_empty() || part.shape == Shape::Matches)
            .map(|hit| hit.path.as_str());
        let mut files: Vec<&str> = unshown
            .chain(part.later_files.iter().map(|(path, _)| path.as_str()))
            .map(path::file_name)
            .collect();
        files.dedup();
        let place =
            if files.is_empty() { String::new() } else { format!(", in {}", some_of(&files, 30)) };
        footer = format!("… {} more{place} (--offset {next})\n", total - next);
    } else if shown == 0 && part.total > 0 {
        footer = format!("… all {} come before --offset {next}\n", part.total);
    }
    match part.possible_total - (count - shown) {
        0 => footer,
        hidden => format!("{footer}… {hidden} more possible (--limit 0 --budget 0)\n"),
    }
}

/// Cuts a text to the lines that fit a budget.
pub fn cut(text: &str, budget_tokens: usize) -> String {
    within(text, allowance(budget_tokens))
}

/// The first lines of `text` that fit, and a last one that says how many do not.
fn within(text: &str, allowed: usize) -> String {
    if cost(text) <= allowed {
        return text.to_owned();
    }
    let remark = |lines: usize| format!("… {lines} more lines (--budget 0)\n");
    let Some(mut left) = allowed.checked_sub(cost(&remark(text.len()))) else {
        return if allowed >= cost("…\n") { "…\n".into() } else { String::new() };
    };
    let mut kept = String::new();
    let mut lines = text.split_inclusive('\n').peekable();
    while let Some(line) = lines.next_if(|line| cost(line) <= left) {
        left -= cost(line);
        kept.push_str(line);
    }
    // One long line, as a paragraph is, should not waste the whole budget.
    if let Some(long) = lines.peek().filter(|_| left > allowed / 4 + cost("\n")) {
        left -= cost("\n");
        kept.extend(long.chars().take_while(|character| {
            left.checked_sub(cost(character.encode_utf8(&mut [0; 4])))
                .map(|rest| left = rest)
                .is_some()
        }));
        kept.push('\n');
    }
    kept + &remark(lines.count())
}
