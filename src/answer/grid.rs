//! A page of a table's rows, each cell with where it leads.

use std::ops::Range;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::Serialize;

use super::Hit;
use super::named::Named;
use crate::link::{Linker, Node, NodeKey};
use crate::query::sort_order;
use crate::record::{RecordId, Value};

/// A page of a table. `schemas/grid.json` describes what it serializes to.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Grid {
    table: Named,
    /// How many rows there are, on all pages.
    total: usize,
    columns: Vec<Hit>,
    rows: Vec<Row>,
}

/// The column to sort by. Rows that have no value in it come last.
#[derive(Clone, Copy, Debug)]
pub enum Order<'a> {
    /// By the column of this name, lowest first.
    Rising(&'a str),
    /// By the column of this name, highest first.
    Falling(&'a str),
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Row {
    id: RecordId,
    /// One for each column.
    cells: Vec<Cell>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
struct Cell {
    /// As it is written.
    text: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<Named>,
}

impl Grid {
    /// A page of a table, or just the rows `only`.
    pub(crate) fn of(
        table: &Node,
        only: Option<&[Node]>,
        order: Option<Order<'_>>,
        page: Range<usize>,
        linker: &Linker<'_>,
    ) -> Grid {
        let rows: Vec<Node> = match (only, order) {
            (Some(rows), _) => rows.to_vec(),
            (_, None) => linker.rows_from(table, page.start).take(page.len()).collect(),
            (_, Some(order)) => {
                let keys = sorted(table, order, linker).into_iter().take(page.end).skip(page.start);
                keys.filter_map(|key| linker.graph.node(key)).collect()
            }
        };
        let columns = linker.columns(table);
        let row = |row: &Node| {
            let links: Vec<_> = linker.cell_links(row);
            let cell = |column: &Node| {
                let values = row.fields.iter().filter(|(name, _)| *name == column.name);
                let own = links.iter().filter(|link| link.via.as_ref() == Some(&column.name));
                Cell {
                    text: values.map(|(_, value)| value.to_string()).join(", "),
                    links: own.map(|link| Named::of(&link.target, linker)).collect(),
                }
            };
            Row { id: row.id.clone(), cells: columns.iter().map(cell).collect() }
        };
        Grid {
            table: Named::of(table, linker),
            total: table.fields.get("rows").and_then(Value::as_number).unwrap_or(0.0) as usize,
            columns: columns.iter().map(|column| Hit::of(column, linker)).collect(),
            rows: rows.iter().map(row).collect(),
        }
    }
}

/// The rows in order. Only the sorted cell of each is held in memory.
fn sorted(table: &Node, order: Order<'_>, linker: &Linker<'_>) -> Vec<NodeKey> {
    let (Order::Rising(column) | Order::Falling(column)) = order;
    let mut keyed: Vec<_> =
        linker.rows(table).map(|row| (row.fields.get(column).cloned(), row.key())).collect();
    keyed.sort_by(|(a, _), (b, _)| match (a, b, order) {
        (Some(a), Some(b), Order::Rising(_)) => sort_order(a, b),
        (Some(a), Some(b), Order::Falling(_)) => sort_order(b, a),
        _ => b.is_some().cmp(&a.is_some()),
    });
    keyed.into_iter().map(|(_, key)| key).collect()
}
