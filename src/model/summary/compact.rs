//! Takes out of an input what costs tokens and tells a model nothing.
//!
//! A summary's key is made from the input before this step, so a change here costs no request.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

static COMMENT_TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?(summary|remarks|para)>|</(param|typeparam|returns)>"));

/// A saved value that is empty, an id, or one of the many switches that engines keep.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mx) (^|[;,]\ |(?<open>\{))
          (\w+:\ (\[\]|\[?(guid:)?[0-9a-f]{32}\]?|\(built\ in\)|\{(\w+:\ [01](,\ )?)+\})?
          | m_\w+:\ [01] | active:\ true | transform:\ -?\d+ | type:\ GameObject)
          (?<next>$|[;,]\ |\})",
    )
});

/// Words of C#, Java and TypeScript that say who may use a member, and not what it does.
static MODIFIER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?m)^\s*(\[SerializeField\]\s*)?((public|private|protected|internal|sealed|readonly) )+",
    )
});

/// An accessor that only passes a field on.
static PLAIN_ACCESSOR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b([gs]et)\s*\{\s*(return \w+|\w+ = value);\s*\}"));

static LONG_ID: LazyLock<Regex> = LazyLock::new(|| pattern(r"\b([0-9a-f]{6})[0-9a-f]{26}\b"));

static MEMBER_PREFIX: LazyLock<Regex> = LazyLock::new(|| pattern(r"\bm_(\w+:)"));

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// Removes indentation and the line breaks that punctuation makes needless. Code without braces
/// keeps one space for each step of its indentation.
pub fn code(text: &str) -> String {
    let text = COMMENT_TAG.replace_all(text, "");
    let text = PLAIN_ACCESSOR.replace_all(&text, "$1;");
    let text = MODIFIER.replace_all(&text, "");
    let is_blank = |line: &&str| line.trim().trim_matches(['/', '*']).is_empty();
    let lines: Vec<&str> = text.lines().filter(|line| !is_blank(line)).collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let has_blocks = lines.iter().any(|line| line.trim_end().ends_with(':'))
        && !lines.iter().any(|line| line.trim_end().ends_with(';'));
    if has_blocks {
        let steps: Vec<usize> = lines.iter().map(|line| indent(line)).sorted().dedup().collect();
        let depth = |line: &str| steps.partition_point(|step| *step < indent(line));
        return lines.iter().map(|line| " ".repeat(depth(line)) + line.trim()).join("\n");
    }
    let mut joined = String::new();
    for (line, next) in lines.iter().map(|line| line.trim()).chain([""]).tuple_windows() {
        let may_end_in_comment = ["//", "--", "#"].iter().any(|mark| line.contains(mark));
        let is_closed = line.ends_with([';', '{', '}', ',']) || next.starts_with('{');
        joined += line;
        joined += if next.is_empty() || is_closed && !may_end_in_comment { "" } else { "\n" };
    }
    joined
}

/// Cuts each GUID down to its beginning.
pub fn ids(text: &str) -> String {
    LONG_ID.replace_all(text, "$1").into_owned()
}

/// Removes the noise from the values of something in a level or an asset.
pub fn saved_values(values: &str) -> String {
    let mut text = values.to_owned();
    // A match takes the separator that the next one needs, so one pass is not enough.
    while NOISE.is_match(&text) {
        text = NOISE
            .replace_all(&text, |found: &regex::Captures<'_>| match (&found[1], &found["next"]) {
                ("{", "}") => "{}".to_owned(),
                (before @ ("" | "{"), _) => before.to_owned(),
                (_, next) => next.to_owned(),
            })
            .into_owned();
    }
    let text = text.lines().filter(|line| !line.is_empty()).join("\n");
    MEMBER_PREFIX.replace_all(&text, "$1").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_keeps_the_line_breaks_and_indentation_that_mean_something() {
        let braces = "/// <summary>\n/// Hurts.\n/// </summary>\nvoid Hit()\n{\n    hp--; // once\n    Die();\n}";
        assert_eq!(code(braces), "/// Hurts.\nvoid Hit(){hp--; // once\nDie();}");
        assert_eq!(code("public int Hp\n{\n    get { return hp; }\n}"), "int Hp{get;}");
        assert_eq!(
            code("func hit():\n    if a:\n        b()\n    c()"),
            "func hit():\n if a:\n  b()\n c()"
        );
    }

    #[test]
    fn saved_values_keep_what_a_designer_set() {
        let saved = "active: true; m_Material: ; m_Color: {r: 1, g: 1}; m_Font: {m_Fit: 0, m_Size: 28}; hp: 0";
        assert_eq!(saved_values(saved), "Font: {Size: 28}; hp: 0");
        assert_eq!(saved_values("type: GameObject\nactive: false\ntransform: 4"), "active: false");
    }
}
