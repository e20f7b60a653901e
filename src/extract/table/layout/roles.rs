//! Assigns a role to each row of a header, in whatever order the rows stand.

use super::shape::{are_flags, are_options, are_types, is_datum, is_identifier, share};
use crate::extract::table::grid::{Row, Sheet};
use crate::record::declared::type_of;

/// What one row of a header holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Title,
    /// The column names. Several such rows are the levels of a nested header.
    Names,
    Types,
    Descriptions,
    /// Anything else about the columns, such as export flags and defaults.
    Flags,
}

impl Role {
    /// Returns the role's name in the description of a layout.
    pub fn word(self) -> &'static str {
        match self {
            Role::Title => "title",
            Role::Names => "names",
            Role::Types => "types",
            Role::Descriptions => "descriptions",
            Role::Flags => "flags",
        }
    }
}

/// Returns the role that a cell of the marker column gives its row.
pub fn of_label(label: &str) -> Option<Role> {
    let mut words = label.split(['#', '=']).map(|word| word.trim().to_lowercase());
    words.find_map(|word| match word.as_str() {
        "var" | "+" | "field" | "fields" | "字段" | "字段名" | "变量名" => {
            Some(Role::Names)
        }
        "type" | "types" | "类型" | "字段类型" | "数据类型" => Some(Role::Types),
        "comment" | "desc" | "description" | "描述" | "注释" | "说明" => {
            Some(Role::Descriptions)
        }
        "group" | "flag" | "flags" | "export" | "rule" | "ref" | "check" | "default" | "range"
        | "client" | "server" | "导出" | "默认值" | "客户端" | "服务器" => {
            Some(Role::Flags)
        }
        _ => None,
    })
}

/// Returns the role of each header row. `labels` are the rows' cells in the marker column.
pub fn assign(rows: &[Row], labels: &[Option<String>], sheet: &Sheet) -> Vec<Role> {
    let width = rows.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let mut roles: Vec<Option<Role>> =
        labels[..rows.len()].iter().map(|label| label.as_deref().and_then(of_label)).collect();
    // After `##`, the first row names the columns unless it says otherwise.
    if let (Some(first @ None), Some(Some(label))) = (roles.first_mut(), labels.first())
        && label.starts_with("##")
    {
        let plain = if rows[0].cells.is_empty() { Role::Title } else { Role::Flags };
        *first = Some(if are_options(&rows[0]) { plain } else { Role::Names });
    }
    let open = |roles: &[Option<Role>]| {
        (0..rows.len()).filter(|at| roles[*at].is_none()).collect::<Vec<_>>()
    };
    let may_be_spared =
        |roles: &[Option<Role>]| roles.contains(&Some(Role::Names)) || open(roles).len() > 1;
    if !roles.contains(&Some(Role::Types)) && may_be_spared(&roles) {
        // Names such as `Vec3` and `BoolArr` pass for types too, though fewer of them do.
        let likeness =
            |at: &usize| (share(rows[*at].texts(), |text| type_of(text).is_some()) * 100.0) as u32;
        let candidates = open(&roles).into_iter().rev().filter(|at| are_types(rows[*at].texts()));
        if let Some(types) = candidates.max_by_key(likeness) {
            roles[types] = Some(Role::Types);
        }
    }
    if !roles.contains(&Some(Role::Names)) {
        let is_wide = |at: &usize| {
            rows[*at].cells.len() * 2 >= width && (rows[*at].cells.len() > 1 || width <= 2)
        };
        let naming = |at: &usize| {
            let row = &rows[*at];
            (
                !holds_flags(row),
                (share(row.texts(), is_identifier) * 3.0).round() as u32,
                row.cells.len() * 4 / width.max(1) >= 3 || row.cells.len() + 1 >= width,
                std::cmp::Reverse(*at),
            )
        };
        let under_title = |at: &usize| {
            rows[*at].cells.len() > 1
                || !rows[at + 1..].iter().any(|row| {
                    row.cells.len() > 1
                        && !are_types(row.texts())
                        && row.texts().all(|text| is_identifier(&text))
                })
        };
        let candidates = open(&roles).into_iter().filter(is_wide).filter(under_title);
        if let Some(names) = candidates.max_by_key(naming) {
            roles[names] = Some(Role::Names);
            nest(rows, names, &mut roles, sheet);
        }
    }
    let first_names =
        roles.iter().position(|role| *role == Some(Role::Names)).unwrap_or(rows.len());
    let rest = |(at, row): (usize, &Row)| match roles[at] {
        Some(role) => role,
        None if at < first_names
            && (row.cells.len() <= 1
                || row.cells.len() * 3 <= width
                || at == 0 && row.cells.len() == 2 && row.starts_with(names_a_table)
                || row.cells.len() == 2
                    && row.texts().skip(1).all(|text| are_flags([text].iter()))) =>
        {
            Role::Title
        }
        None if holds_flags(row) => Role::Flags,
        None => Role::Descriptions,
    };
    rows.iter().enumerate().map(rest).collect()
}

fn holds_flags(row: &Row) -> bool {
    are_flags(row.texts()) || row.cells.iter().all(|(_, value)| is_datum(value))
}

fn names_a_table(text: &str) -> bool {
    ["表", "Table", " table"].iter().any(|ending| text.ends_with(ending))
}

/// Marks the rows next to the names as further levels of names, where a cell of one row spans
/// several cells of the other.
fn nest(rows: &[Row], names: usize, roles: &mut [Option<Role>], sheet: &Sheet) {
    let spans = |upper: &Row, lower: &Row| {
        let merged = sheet.merges.iter().filter(|merge| {
            *merge.rows.end() + 1 == lower.index && merge.rows.contains(&upper.index)
        });
        let mut groups = merged.filter(|merge| {
            lower.columns().filter(|column| merge.columns.contains(column)).count() > 1
        });
        // In a text file a group shows only as names that the other row lacks, on both sides.
        let lacks =
            |one: &Row, other: &Row| one.columns().any(|column| other.get(column).is_none());
        let is_same_script =
            upper.texts().all(|text| text.is_ascii()) == lower.texts().all(|text| text.is_ascii());
        upper.cells.len() > 1
            && (groups.next().is_some()
                || sheet.merges.is_empty()
                    && is_same_script
                    && lacks(upper, lower)
                    && lacks(lower, upper)
                    && !are_flags(lower.texts())
                    && !are_flags(upper.texts()))
    };
    for upper in (0..names).rev() {
        if roles[upper].is_some() || !spans(&rows[upper], &rows[upper + 1]) {
            break;
        }
        roles[upper] = Some(Role::Names);
    }
    for lower in names + 1..rows.len() {
        if roles[lower].is_some() || !spans(&rows[lower - 1], &rows[lower]) {
            break;
        }
        roles[lower] = Some(Role::Names);
    }
}
