//! Shortens finished pseudo-code without changing what it says.

use rustc_hash::FxHashMap;

/// Puts a result that only the next line needs into that line: `let a = F()` and `if a:` become
/// `if F():`. Each line is its depth and its text.
pub fn fold_results(lines: Vec<(usize, String)>) -> Vec<(usize, String)> {
    let mut counts: FxHashMap<String, usize> = FxHashMap::default();
    let code = lines.iter().filter(|(_, text)| !is_comment(text));
    for word in code.flat_map(|(_, text)| text.split(|own| !is_of_name(own))) {
        *counts.entry(word.to_owned()).or_default() += 1;
    }
    let mut folded: Vec<(usize, String)> = Vec::new();
    // The place of the latest line that is no comment.
    let mut latest: Option<usize> = None;
    for (depth, mut text) in lines {
        if !is_comment(&text) {
            let before = latest.filter(|at| folded[*at].0 == depth);
            if let Some(at) = before
                && let Some(merged) = merge(&folded[at].1, &text, &counts)
            {
                folded.remove(at);
                text = merged;
            }
            latest = Some(folded.len());
        }
        folded.push((depth, text));
    }
    folded
}

fn merge(first: &str, second: &str, counts: &FxHashMap<String, usize>) -> Option<String> {
    let (name, value) = first.strip_prefix("let ")?.split_once(" = ")?;
    if counts.get(name) != Some(&2) || value.contains("= ") {
        return None;
    }
    let (code, colon) = second.strip_suffix(':').map_or((second, ""), |code| (code, ":"));
    let start = code.strip_suffix(name)?;
    // Anything else in the line would be worked out after the call, and might depend on it.
    let is_set = start.strip_suffix(" = ").is_some_and(|variable| variable.chars().all(is_of_name));
    let is_alone = ["if ", "if not ", "switch ", "return "].contains(&start);
    (is_set || is_alone).then(|| format!("{start}{value}{colon}"))
}

fn is_comment(line: &str) -> bool {
    line.starts_with('#')
}

fn is_of_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
