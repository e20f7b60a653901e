//! Parses a file, and tries again if a small part that the grammar rejects has hidden much more.

use std::ops::Range;

use super::language::Language;
use super::prepare::{Prepared, blank, mask};
use super::rules::Rules;
use super::tree::Tree;

/// No more lines of one file are parsed by themselves.
const MAX_LINES_TRIED: usize = 3000;

/// The best tree that can be had of a text.
pub fn parse<'a>(
    prepared: &'a Prepared<'_>,
    language: &Language,
    rules: &Rules,
) -> Option<Tree<'a>> {
    let text = &*prepared.text;
    let input = prepared.disguised.as_deref().unwrap_or(text.as_bytes());
    let tree = Tree::parse(text, input, &rules.grammar)?;
    let steps = &rules.prepare;
    if tree.first_error_byte.is_none() || !steps.join_brackets && steps.line_contexts.is_empty() {
        return Some(tree);
    }
    let (code, comments) = mask(input, &language.manifest.comments);
    let errors = tree.errors();
    let mut repaired = input.to_vec();
    if steps.join_brackets {
        comments.into_iter().for_each(|comment| blank(&mut repaired[comment]));
        join_brackets(&mut repaired, &code);
    }
    let rejected = rejected_lines(text, &code, &errors, rules);
    rejected.iter().for_each(|line| blank(&mut repaired[line.clone()]));
    if repaired == input {
        return Some(tree);
    }
    let lost_bytes = |errors: &[Range<usize>]| errors.iter().map(Range::len).sum::<usize>();
    match Tree::parse(text, &repaired, &rules.grammar) {
        Some(mut better)
            if better.first_error_byte.is_none()
                || lost_bytes(&better.errors()) < lost_bytes(&errors) =>
        {
            let first_rejected = rejected.first().map(|line| line.start);
            better.first_error_byte =
                better.first_error_byte.into_iter().chain(first_rejected).min();
            Some(better)
        }
        _ => Some(tree),
    }
}

/// Overwrites the line ends between matching brackets.
fn join_brackets(input: &mut [u8], code: &[u8]) {
    let (mut depth, mut opened) = (0_usize, 0);
    for (at, byte) in code.iter().enumerate() {
        match byte {
            b'(' | b'[' | b'{' => {
                opened = if depth == 0 { at } else { opened };
                depth += 1;
            }
            b')' | b']' | b'}' if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    let ends = (opened..at).filter(|inner| b"\r\n\\".contains(&code[*inner]));
                    ends.for_each(|inner| input[inner] = b' ');
                }
            }
            _ => {}
        }
    }
}

/// The one-line statements, without their `;`, that parse in none of the language's contexts. Only
/// errors that have swallowed a brace are searched, since the others cost no definition.
fn rejected_lines(
    text: &str,
    code: &[u8],
    errors: &[Range<usize>],
    rules: &Rules,
) -> Vec<Range<usize>> {
    let contexts = &rules.prepare.line_contexts;
    let mut wide = errors.iter().filter(|error| code[(*error).clone()].contains(&b'{'));
    let Some(first) = wide.next().filter(|_| !contexts.is_empty()) else { return Vec::new() };
    let searched = first.start..wide.next_back().unwrap_or(first).end;
    let parses = |line: &Range<usize>| {
        contexts.iter().any(|context| {
            let alone = context.replacen('%', text.get(line.clone()).unwrap_or_default(), 1);
            Tree::parse(&alone, alone.as_bytes(), &rules.grammar)
                .is_some_and(|tree| tree.first_error_byte.is_none())
        })
    };
    let lines = statement_lines(code)
        .filter(|line| line.end > searched.start && line.start <= searched.end);
    lines
        .take(MAX_LINES_TRIED)
        .filter(|line| !parses(line))
        .map(|line| line.start..line.end - 1)
        .collect()
}

/// The lines that hold whole statements and no brace, without the space around them.
fn statement_lines(code: &[u8]) -> impl Iterator<Item = Range<usize>> {
    let (mut at, mut previous, mut depth) = (0, b';', 0_i32);
    code.split_inclusive(|byte| *byte == b'\n').filter_map(move |line| {
        let start = at + line.len() - line.trim_ascii_start().len();
        at += line.len();
        let line = line.trim_ascii();
        let last = *line.last().filter(|_| !line.starts_with(b"#"))?;
        let is_first = b";{}):".contains(&std::mem::replace(&mut previous, last));
        let depth_before = depth;
        depth += line
            .iter()
            .map(|byte| i32::from(*byte == b'(') - i32::from(*byte == b')'))
            .sum::<i32>();
        // A line that begins with one of these goes on from the line before.
        let goes_on = b".?:=&|".contains(&line[0]);
        let has_brace = line.iter().any(|byte| b"{}".contains(byte));
        (is_first && last == b';' && depth == depth_before && !goes_on && !has_brace)
            .then_some(start..start + line.len())
    })
}
