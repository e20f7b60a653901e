//! Finds and rewrites the cell references in a formula, and leaves the rest of its text alone.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::area::{Area, Position};

/// Matches a string, a reference, a table column in brackets, or any other word. The other tokens
/// are matched so that no reference is found inside them.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x) "(?:[^"]|"")*"
        | (?: (?<sheet> '(?:[^']|'')+' | (?:\[\d+\])? [\w.]+ (?::[\w.]+)? ) ! )?
        (?<area> \$?[A-Z]{1,3}\$?[0-9]+ (?::\$?[A-Z]{1,3}\$?[0-9]+)?
            | \$?[A-Z]{1,3}:\$?[A-Z]{1,3} | \$?[0-9]+:\$?[0-9]+ )
          (?<tail> [\w.(\[]? )
        | \[ (?:[^\[\]] | \[[^\]]*\])* \] | '(?:[^']|'')*' | [\w.]+"#;
    Regex::new(pattern).expect("the pattern is valid")
});

/// One reference in a formula.
pub struct Reference {
    /// The sheet's name, or `First:Last` for several sheets. It is `None` for the formula's own.
    pub sheet: Option<String>,
    pub area: Area,
    /// Where the area, without the sheet's name, is written.
    pub span: Range<usize>,
}

/// Returns the references in a formula, in order.
pub fn references(formula: &str) -> impl Iterator<Item = Reference> {
    TOKEN.captures_iter(formula).filter_map(|token| {
        // `LOG10(` and `Q1_sales` only begin like a cell.
        let written = token.name("area").filter(|_| token["tail"].is_empty())?;
        let sheet =
            token.name("sheet").map(|name| name.as_str().trim_matches('\'').replace("''", "'"));
        Some(Reference { sheet, area: Area::parse(written.as_str())?, span: written.range() })
    })
}

/// Adjusts a formula as copying it to another cell does. Returns `None` if a reference would leave
/// the sheet.
pub fn copied(formula: &str, from: Position, to: Position) -> Option<String> {
    rewrite(formula, |_, area| area.copied(from, to).ok_or(())).ok()
}

/// Replaces each area in a formula with what `change` gives for its sheet and itself.
pub fn rewrite<T: ToString, E>(
    formula: &str,
    change: impl Fn(Option<&str>, Area) -> Result<T, E>,
) -> Result<String, E> {
    let (mut text, mut done) = (String::new(), 0);
    for Reference { sheet, area, span } in references(formula) {
        text.extend([&formula[done..span.start], &change(sheet.as_deref(), area)?.to_string()]);
        done = span.end;
    }
    Ok(text + &formula[done..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_moves_what_is_not_fixed() {
        let formula =
            r#"LOG10(A2)*$B$1+SUM(C$2:C2,'It''s A1'!D2,A:A)&"A2"&T[[#This Row],[A2]]&Q1_sales&1E5"#;
        let expected =
            r#"LOG10(A3)*$B$1+SUM(C$2:C3,'It''s A1'!D3,A:A)&"A2"&T[[#This Row],[A2]]&Q1_sales&1E5"#;
        assert_eq!(copied(formula, (1, 4), (2, 4)).as_deref(), Some(expected));
        assert_eq!(copied("A1", (1, 0), (0, 0)), None);
    }
}
