//! Fits text to a budget: first by a terser form, then by fewer records, and last by cutting lines.
//! Whatever is left out is said, with the way to get it.

use std::borrow::Cow;

use itertools::Itertools;
use minijinja::Value;
use minijinja::value::Serde;

use super::context::Prepared;
use super::style::is_mark;
use crate::answer::{Answer, Explanation, Hit, Part};
use crate::query::Shape;
use crate::record::path;
use crate::util::error::Result;
use crate::util::text::{printable, some_of};

/// Templates are asked for forms from 0, the fullest, up to this.
const TERSEST: u8 = 2;
/// More records than this share one form and one budget.
const MAX_PIECES: usize = 5;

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
    let parts: Vec<Result<Cow<'_, Part>>> = answer.parts.iter().flat_map(pieces).collect();
    let fit = |part: &Result<Cow<'_, Part>>, allowed: usize| match part {
        Ok(part) => fit_part(part, allowed, render),
        Err(error) => Ok(within(&format!("error: {error}\n"), allowed)),
    };
    let needs = parts.iter().filter(|_| parts.len() > 1).map(|part| Ok(cost(&fit(part, left)?)));
    let needs: Vec<usize> = needs.collect::<Result<_>>()?;
    let mut texts = vec![String::new(); parts.len()];
    // The parts that need the least go first, and leave the rest of their share to the others.
    for (done, index) in (0..parts.len()).sorted_by_key(|index| needs.get(*index)).enumerate() {
        let gap = if index > 0 { cost("\n") } else { 0 };
        texts[index] = fit(&parts[index], (left / (parts.len() - done)).saturating_sub(gap))?;
        left = left.saturating_sub(cost(&texts[index]) + gap);
    }
    let text = texts.into_iter().filter(|text| !text.is_empty()).join("\n");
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

/// Splits a part that shows a few records whole, so that each gets the room that it needs.
fn pieces(part: &Result<Part>) -> Vec<Result<Cow<'_, Part>>> {
    let part = match part {
        Ok(part) => part,
        Err(error) => return vec![Err(error.clone())],
    };
    let count = part.results.len();
    if part.view != "full"
        || !(2..=MAX_PIECES).contains(&count)
        || count != part.total
        || part.possible_total > 0
    {
        return vec![Ok(Cow::Borrowed(part))];
    }
    let piece = |(index, hit): (usize, &Hit)| Part {
        title: part.title.clone().filter(|_| index == 0),
        notes: if index + 1 == count { part.notes.clone() } else { Vec::new() },
        results: vec![hit.clone()],
        total: 1,
        ..part.clone()
    };
    part.results.iter().enumerate().map(|each| Ok(Cow::Owned(piece(each)))).collect()
}

fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("! {note}\n")).collect()
}

fn fit_part(part: &Part, allowed: usize, render: &Render<'_>) -> Result<String> {
    if let Some(explanation) = &part.explanation {
        return fit_explanation(explanation, allowed, render);
    }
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
    let text = nested(max_lines.unwrap_or(usize::MAX))?;
    let ends_in_source = |hit: &&Hit| {
        hit.source.as_ref().is_some_and(|source| text.ends_with(&(printable(source) + "\n")))
    };
    let cut = match part
        .results
        .first()
        .filter(ends_in_source)
        .and_then(|hit| Some((hit, hit.shown.last_line?)))
    {
        Some((hit, last)) => cut_lines(&text, left, |count| {
            let first = (last as usize + 1).saturating_sub(count).max(1);
            format!("… {count} more lines: get({:?}) | lines({first}, {last})\n", hit.id.as_str())
        }),
        None => None,
    };
    Ok(cut.unwrap_or_else(|| within(&text, left)) + &after)
}

/// Tells the facts that are worth the most. Only those of high worth may take more than a part of
/// the budget, so that an answer stops when the question is answered.
fn fit_explanation(whole: &Explanation, allowed: usize, render: &Render<'_>) -> Result<String> {
    const USUAL_PERCENT: usize = 68;
    const HIGH_WORTH: f32 = 0.55;
    let worths = whole.worths();
    let text = |count: usize| {
        let least = count.checked_sub(1).map_or(f32::INFINITY, |last| worths[last]);
        render("_explore", Value::from(Serde(&whole.down_to(least))))
    };
    let usual = count_below(worths.len() + 1, allowed / 100 * USUAL_PERCENT, text)?;
    let high = worths.partition_point(|worth| *worth >= HIGH_WORTH);
    let count = if high > usual { count_below(high + 1, allowed, text)? } else { usual };
    Ok(within(&text(count.max(worths.len().min(1)))?, allowed))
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
        // A step of the statement counts from what the statement gave, whatever the page was.
        let how = if part.is_statement && part.offset == 0 {
            format!("| offset({next})")
        } else {
            format!("--offset {next}")
        };
        footer = format!("… {} more{place} ({how})\n", total - next);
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
    let mark = || if allowed >= cost("…\n") { "…\n".into() } else { String::new() };
    cut_lines(text, allowed, |count| format!("… {count} more lines (--budget 0)\n"))
        .unwrap_or_else(mark)
}

/// As [`within`], with the last line from `remark`. Gives nothing if not even that fits.
fn cut_lines(text: &str, allowed: usize, remark: impl Fn(usize) -> String) -> Option<String> {
    if cost(text) <= allowed {
        return Some(text.to_owned());
    }
    // The numbers in a remark may grow by a few digits as its count falls.
    let mut left =
        allowed.checked_sub(cost(&remark(text.len())).max(cost(&remark(1)) + cost("0000")))?;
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
    Some(kept + &remark(lines.count()))
}
