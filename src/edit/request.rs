//! Requests to change a table or an asset, and their JSON form.

use std::borrow::Cow;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::util::error::{Error, Result};

const EXAMPLE: &str = "write it as [{\"row\": \"Cards[1004]\", \"set\": {\"damage\": 11}}, \
    {\"table\": \"Cards\", \"add\": {\"id\": 1020}}, \
    {\"row\": \"Cards[1005]\", \"delete\": true}]";

/// One change to a table or an asset. Each value pairs a column's name or description with a cell's text. An
/// empty text clears the cell.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Edit {
    /// Changes cells of an existing row.
    Set {
        /// The row's handle or id, such as `Cards[1004]`.
        row: String,
        /// Each column and its new text.
        values: Vec<(String, String)>,
    },
    /// Changes the rows or saved objects that meet a condition, with values that may be calculated
    /// from each.
    Update {
        /// The handle of a table or script, or of one row, asset, object or component.
        handle: String,
        /// A condition of the query language, such as `hp > 0`. Without it, every row is changed.
        condition: Option<String>,
        /// Each column and its new text. After a column's name, one of `+ - * /` applies the text
        /// to the old value: `("hp*", "1.1")`. After a list's name, `[]+` adds an item and `[]-` removes one.
        values: Vec<(String, String)>,
        /// As `values`, for lists and maps that are given as JSON. No cell of a sheet takes them.
        structures: Vec<(String, String)>,
        /// The values whose overrides are taken back.
        reverts: Vec<String>,
        /// Each column and the expression that gives its new value, such as `damage * 12`.
        expressions: Vec<(String, String)>,
        /// Whether calculated values are rounded to whole numbers.
        round: bool,
    },
    /// Appends a row to a table.
    Add {
        /// The table's handle or id, such as `Cards`.
        table: String,
        /// Each column and its text in the new row.
        values: Vec<(String, String)>,
    },
    /// Makes a new asset from an existing one. Later edits of the batch can name it.
    Copy {
        /// The handle of the file.
        file: String,
        /// The copy's name, or its path.
        name: String,
    },
    /// Moves a file with its side files, and mends the paths that name it.
    Move {
        /// The handle of the file.
        file: String,
        /// Its new path, or its new folder.
        to: String,
    },
    /// Removes a row.
    Delete {
        /// The row's handle or id, such as `Cards[1004]`.
        row: String,
    },
}

/// One edit as it is written in JSON.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(alias = "table", alias = "handle", alias = "file")]
    row: String,
    set: Option<Map<String, Json>>,
    add: Option<Map<String, Json>>,
    #[serde(default)]
    delete: bool,
    #[serde(rename = "where")]
    condition: Option<String>,
    expr: Option<Map<String, Json>>,
    #[serde(default)]
    round: bool,
    #[serde(default)]
    revert: Vec<String>,
    copy: Option<String>,
    #[serde(rename = "move")]
    to: Option<String>,
}

impl Edit {
    /// The handle by which a batch's later edits can name the file that it last copied or moved.
    pub const NEW_FILE: &str = "(new file)";

    /// Parses a JSON list of `{"row", "set"}`, `{"table", "add"}` and `{"row", "delete": true}`
    /// objects, or one such object alone.
    pub fn batch(json: &str) -> Result<Vec<Edit>> {
        let wrong = |cause: String| {
            Error::new("bad-argument", format!("the batch is not valid: {cause}")).hint(EXAMPLE)
        };
        let parse = |json: &str| {
            serde_json::from_str::<Json>(json).map_err(|error| wrong(error.to_string()))
        };
        let items = |json: &str| {
            parse(json).map(|all| if let Json::Array(items) = all { items } else { vec![all] })
        };
        // The text is first parsed as it is, so that an error names the right column.
        let (plain, quoted) = (items(json)?, items(&with_numbers_quoted(json))?);
        let edits = |(index, (plain, item)): (usize, (&Json, Json))| {
            Edit::of(item, plain).map_err(|cause| wrong(format!("edit {}: {cause}", index + 1)))
        };
        plain.iter().zip(quoted).enumerate().map(edits).flatten_ok().collect()
    }

    /// Reads one object of a batch. `plain` is the same with its numbers as numbers.
    fn of(item: Json, plain: &Json) -> std::result::Result<Vec<Edit>, String> {
        let Written { row, set, add, delete, condition, expr, round, revert, copy, to } =
            serde_json::from_value(item).map_err(|error| error.to_string())?;
        let text = |(name, value): (String, Json)| match value {
            Json::Null => Ok((name, String::new())),
            Json::String(text) => Ok((name, text)),
            Json::Array(_) | Json::Object(_) => {
                Err(format!("`{name}` is one cell, so write it as a text"))
            }
            // Parsing has already rounded a number of this size.
            Json::Number(number)
                if number.is_f64()
                    && number.as_f64().is_some_and(|number| number.abs() >= 1e15) =>
            {
                Err(format!("`{name}` has too many digits for a number, so write it as a text"))
            }
            plain => Ok((name, plain.to_string())),
        };
        let texts = |values: Map<String, Json>| {
            values.into_iter().map(text).collect::<std::result::Result<_, _>>()
        };
        let is_update = set.is_some() || expr.is_some() || !revert.is_empty();
        let first = match (add, delete, copy, to) {
            (None, false, None, None) if is_update => None,
            (None, false, Some(name), None) => Some(Edit::Copy { file: row.clone(), name }),
            (None, false, None, Some(to)) => Some(Edit::Move { file: row.clone(), to }),
            _ if condition.is_some() || expr.is_some() || round => {
                return Err(
                    "`where`, `expr` and `round` go with `set`, not with `add` or `delete`".into(),
                );
            }
            (Some(values), false, None, None) if !is_update => {
                Some(Edit::Add { table: row.clone(), values: texts(values)? })
            }
            (None, true, None, None) if !is_update => Some(Edit::Delete { row: row.clone() }),
            _ => {
                return Err("it needs just one of `set`, `add`, `delete`, `copy` and `move`".into());
            }
        };
        let (nested, values): (Map<_, _>, _) =
            set.into_iter().flatten().partition(|(_, value)| value.is_array() || value.is_object());
        let update = Edit::Update {
            handle: if first.is_some() { Edit::NEW_FILE.into() } else { row },
            condition,
            values: texts(values)?,
            structures: nested
                .into_iter()
                .map(|(name, _)| (name.clone(), plain["set"][&name].to_string()))
                .collect(),
            reverts: revert,
            expressions: texts(expr.unwrap_or_default())?,
            round,
        };
        Ok(first.into_iter().chain(is_update.then_some(update)).collect())
    }
}

/// Turns the numbers in valid JSON into strings, because parsing would round or shorten their
/// digits.
fn with_numbers_quoted(json: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\]|\\.)*"|-?[0-9][0-9.eE+-]*"#).expect("it is valid")
    });
    TOKEN.replace_all(json, |token: &Captures<'_>| match &token[0] {
        token if token.contains(['"', 'e', 'E']) => token.to_owned(),
        number => format!("\"{number}\""),
    })
}
