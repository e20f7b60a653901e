//! Finds the secrets in Markdown tables. The tables of Word documents are read in this form too.

use std::ops::Range;

use super::names::{self, Role};
use super::{Context, REACH_BYTES, head, judge};

/// The cells that are secrets by the name of their column or by the first cell of their row.
pub(super) fn secret_cells(text: &str, context: Context) -> Vec<Range<usize>> {
    let role_of = |cell: &&str| names::may_name_secret(cell).then(|| names::role(cell, context))?;
    let is_divider = |line: &str| {
        line.contains('|') && line.contains('-') && line.chars().all(|c| "|-: \t".contains(c))
    };
    let mut spans = Vec::new();
    let mut header: Option<(&str, Vec<Option<Role>>)> = None;
    let mut lines = text.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        let is_row = line.starts_with('|')
            || line.contains('|')
                && (header.is_some() || lines.peek().is_some_and(|next| is_divider(next)));
        if !is_row {
            header = None;
            continue;
        }
        let cells = line.strip_prefix('|').unwrap_or(line).split('|');
        let cells: Vec<&str> = cells.map(|cell| cell.trim().trim_matches(['`', '*'])).collect();
        let (titles, roles) = header.get_or_insert_default();
        let nearby = || [head(titles, REACH_BYTES), head(line, REACH_BYTES)].join("\n");
        let row_role = role_of(&cells[0]);
        for (index, cell) in cells.iter().enumerate() {
            // The first column may be a list of settings, whose first name was taken for a title.
            let column_role = roles.get(index).copied().flatten();
            let role = column_role.filter(|_| index > 0 || judge::looks_made_up(cell));
            let role = role.or(row_role.filter(|_| index > 0 && judge::looks_random(cell)));
            if cell.contains(char::is_alphanumeric)
                && role.is_some_and(|role| judge::fits(role, cell, context, &nearby))
            {
                let start = cell.as_ptr() as usize - text.as_ptr() as usize;
                spans.push(start..start + cell.len());
            }
        }
        // A row with one filled cell is the table's title, and the names of the columns follow it.
        let is_title =
            |row: &str| row.split('|').filter(|cell| !cell.trim().is_empty()).count() <= 1;
        if !is_divider(line)
            && is_title(head(titles, REACH_BYTES))
            && (roles.iter().all(Option::is_none) || !is_title(line))
        {
            header = Some((line, cells.iter().map(role_of).collect()));
        }
    }
    spans
}
