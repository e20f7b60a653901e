//! Chooses the lines of a record that matter to a question.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::MIN_WORTH;
use super::draft::{Draft, Drafts};
use super::landing::Landing;
use crate::link::Lines;
use crate::record::{Kind, LinkKind, Target};
use crate::util::text::is_listed;

/// The share of a line that leads to another fact.
const LEADING_SHARE: f32 = 0.55;
/// What a line gains from having the question's rarest word.
const MATCH_GAIN: f32 = 0.38;
/// The ordinary lines of a longer record count for less.
const SHORT_LINES: f32 = 12.0;
/// Each line counts for this much of the next better one, so that no record takes the whole answer.
const DECAY: f32 = 0.955;
/// A record's lines after this many are not looked at.
const MAX_LINES: usize = 1500;
/// An example of up to this many lines is told whole or not at all.
const MAX_WHOLE_LINES: usize = 45;
const CONDITIONS: &str =
    "if elif else elseif case switch match for foreach while when on event function";

/// Adds to each draft the lines that match the question, lead to other facts or do the work.
pub fn choose_lines(landing: &Landing<'_>, drafts: &mut Drafts) {
    let told = drafts
        .all
        .values()
        .filter(|draft| draft.worth >= 2.0 * MIN_WORTH && draft.node.kind != Kind::Type);
    let told: FxHashSet<String> = told.map(|draft| draft.node.name.clone()).collect();
    for draft in drafts.all.values_mut().filter(|draft| draft.worth >= MIN_WORTH) {
        if draft.detail.is_none() && draft.lines.is_empty() {
            continue;
        }
        let lines = landing.linker.graph.lines(draft.node.version());
        let shares = draft.detail.map(|detail| shares(draft, detail, &lines, &told, landing));
        for (line, share) in shares.into_iter().flatten() {
            draft.pin(Some(line), share);
        }
        if draft.detail.is_some() && !draft.is_whole_file {
            add_conditions(draft, &lines);
        }
    }
    // A line is told once, where it is worth the most.
    let mut seen = FxHashSet::default();
    for draft in drafts.all.values_mut().sorted_by(|a, b| b.worth.total_cmp(&a.worth)) {
        draft.lines.retain(|line, _| seen.insert((draft.node.version(), *line)));
    }
}

fn shares(
    draft: &Draft,
    detail: f32,
    lines: &Lines,
    told: &FxHashSet<String>,
    landing: &Landing<'_>,
) -> Vec<(u32, f32)> {
    let node = &draft.node;
    let whole = 0..lines.text().len() as u32;
    let span = node.span.as_ref().filter(|_| !draft.is_whole_file).unwrap_or(&whole);
    let range = lines.around(span);
    if draft.is_whole_file && range.clone().count() <= MAX_WHOLE_LINES {
        let is_told = |text: &str| !text.is_empty() && !is_comment(text);
        return range
            .filter(|line| is_told(lines.get(*line).trim()))
            .map(|line| (line, detail))
            .collect();
    }
    let mut linked: FxHashMap<u32, f32> = FxHashMap::default();
    for mention in landing.linker.graph.mentions(node.version()).iter() {
        let Target::Symbol { name, .. } = &mention.target else { continue };
        let share = match mention.kind {
            _ if told.contains(name) && *name != node.name => LEADING_SHARE,
            LinkKind::Calls | LinkKind::Writes => detail * 1.1,
            _ => continue,
        };
        for line in mention.lines.iter().filter(|line| range.contains(line)) {
            let known = linked.entry(*line).or_default();
            *known = known.max(share);
        }
    }
    let numbers: Vec<u32> =
        range.take(MAX_LINES).filter(|line| has_substance(lines.get(*line))).collect();
    let damping = if draft.is_whole_file {
        1.0
    } else {
        (SHORT_LINES / numbers.len() as f32).sqrt().min(1.0)
    };
    let share = |line: u32| {
        let text = lines.get(line).trim();
        let is_heading =
            !draft.is_whole_file && node.kind == Kind::Function && Some(line) == node.line;
        let has_figure = text
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|word| word.starts_with(|c: char| c.is_ascii_digit()) && word != "0");
        let ordinary = detail * if has_figure || text.starts_with("return ") { 1.15 } else { 0.9 };
        let link = linked.get(&line).map_or(0.0, |share| share * damping.sqrt());
        let strength = landing.strength(text);
        // What stands beside a step in the same block happens with it.
        let indent = |line: u32| lines.get(line).len() - lines.get(line).trim_start().len();
        let is_beside = linked.contains_key(&line)
            && draft
                .lines
                .range(line.saturating_sub(4)..line + 5)
                .any(|(step, share)| *share >= 1.0 && indent(*step) == indent(line));
        let share = (ordinary * damping).max(link).max(if is_beside { 0.5 } else { 0.0 })
            + MATCH_GAIN * strength.min(1.2);
        let factor = match () {
            () if draft.is_whole_file && !is_comment(text) => 1.0,
            () if is_logging(text) => 0.25,
            () if is_heading && numbers.len() > 1 => {
                if text.contains("()") && !text.contains(&format!(":{}", node.name)) {
                    0.0
                } else {
                    0.7
                }
            }
            () if is_comment(text) => 0.5,
            () => 1.0,
        };
        (line, share.min(1.0) * factor)
    };
    let sorted = numbers.iter().map(|line| share(*line)).sorted_by(|a, b| b.1.total_cmp(&a.1));
    let decay = if draft.is_whole_file { DECAY.sqrt() } else { DECAY };
    let mut shares =
        sorted.zip(0..).map(|((line, share), rank)| (line, share * decay.powi(rank))).collect_vec();
    // A function's heading alone says no more than its name.
    if let [(line, first), (_, second), ..] = shares.as_mut_slice()
        && Some(*line) == node.line
        && node.kind == Kind::Function
    {
        *first = *second;
    }
    shares
}

/// A line means little without the condition that it runs under.
fn add_conditions(draft: &mut Draft, lines: &Lines) {
    let indent = |line: u32| lines.get(line).len() - lines.get(line).trim_start().len();
    let first = draft.node.span.as_ref().map_or(1, |span| lines.at(span.start as usize));
    let mut conditions: BTreeMap<u32, f32> = BTreeMap::new();
    for (line, share) in draft.lines.iter().filter(|(_, share)| **share * draft.worth >= MIN_WORTH)
    {
        let (mut inner, mut share) = (indent(*line), *share);
        for above in (first..*line).rev().filter(|above| has_substance(lines.get(*above))) {
            if indent(above) < inner && !is_comment(lines.get(above).trim()) {
                inner = indent(above);
                let opening = lines
                    .get(above)
                    .split(|c: char| !c.is_alphanumeric())
                    .find(|word| !word.is_empty());
                if opening.is_some_and(|word| is_listed(CONDITIONS, word))
                    && Some(above) != draft.node.line
                {
                    let known = conditions.entry(above).or_default();
                    *known = known.max(share);
                    share *= 0.8;
                }
            }
        }
    }
    for (line, share) in conditions {
        draft.pin(Some(line), share);
    }
}

fn has_substance(line: &str) -> bool {
    let bare = line.trim_matches(|c: char| !c.is_alphanumeric());
    !bare.is_empty() && !is_listed("break end pass summary endregion endif try", bare)
}

fn is_comment(text: &str) -> bool {
    ["//", "/*", "* ", "# ", "##", "--"].iter().any(|mark| text.starts_with(mark))
}

fn is_logging(text: &str) -> bool {
    let called = text.split('(').next().unwrap_or_default();
    !called.contains([' ', '='])
        && called.split(['.', '_', ':']).any(|word| {
            is_listed(
                "log print printf printerr console debug assert warn warning",
                &word.to_lowercase(),
            )
        })
}
