//! Requests to change a table, and their JSON form.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;
use serde_json::{Map, Value as Json};

use crate::util::error::{Error, Result};

const EXAMPLE: &str = "write it as [{\"row\": \"Cards[1004]\", \"set\": {\"damage\": 11}}, \
    {\"table\": \"Cards\", \"add\": {\"id\": 1020}}, \
    {\"row\": \"Cards[1005]\", \"delete\": true}]";

/// One change to a table. Each value pairs a column's name or description with a cell's text. An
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
    /// Changes the rows that meet a condition, with values that may be calculated from each row.
    Update {
        /// The handle of a table, or of one row.
        handle: String,
        /// A condition of the query language, such as `hp > 0`. Without it, every row is changed.
        condition: Option<String>,
        /// Each column and its new text. After a column's name, one of `+ - * /` applies the text
        /// to the old value: `("hp*", "1.1")`.
        values: Vec<(String, String)>,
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
    #[serde(alias = "table", alias = "handle")]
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
}

impl Edit {
    /// Parses a JSON list of `{"row", "set"}`, `{"table", "add"}` and `{"row", "delete": true}`
    /// objects, or one such object alone.
    pub fn batch(json: &str) -> Result<Vec<Edit>> {
        let wrong = |cause: String| {
            Error::new("bad-argument", format!("the batch is not valid: {cause}")).hint(EXAMPLE)
        };
        let parse = |json: &str| {
            serde_json::from_str::<Json>(json).map_err(|error| wrong(error.to_string()))
        };
        // The text is first parsed as it is, so that an error names the right column.
        let items = match parse(json).and_then(|_| parse(&with_numbers_quoted(json)))? {
            Json::Array(items) => items,
            alone => vec![alone],
        };
        let edit = |(index, item): (usize, Json)| {
            Edit::of(item).map_err(|cause| wrong(format!("edit {}: {cause}", index + 1)))
        };
        items.into_iter().enumerate().map(edit).collect()
    }

    fn of(item: Json) -> std::result::Result<Edit, String> {
        let Written { row, set, add, delete, condition, expr, round } =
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
        match (set, add, delete) {
            (set, None, false) if set.is_some() || expr.is_some() => {
                let (values, expressions) =
                    (texts(set.unwrap_or_default())?, texts(expr.unwrap_or_default())?);
                Ok(Edit::Update { handle: row, condition, values, expressions, round })
            }
            _ if condition.is_some() || expr.is_some() || round => {
                Err("`where`, `expr` and `round` go with `set`, not with `add` or `delete`".into())
            }
            (None, Some(values), false) => Ok(Edit::Add { table: row, values: texts(values)? }),
            (None, None, true) => Ok(Edit::Delete { row }),
            _ => Err("it needs just one of `set`, `add` and `delete`".into()),
        }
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
