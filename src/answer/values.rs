//! What the full view shows of a row, entry, column or table: each value with its meaning and where
//! it leads.

use serde::Serialize;

use crate::link::{Linker, Node, Usage};
use crate::record::{Certainty, EXPORT, FORMULA, Kind};
use crate::util::text::one_line;

const MAX_USERS: usize = 8;
const MAX_TARGETS: usize = 200;
const PREVIEW_ROWS: usize = 5;

/// The values of one record, with the records that use it.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Values {
    pub values: Vec<Shown>,
    pub users: Vec<Neighbour>,
    pub user_count: usize,
    /// Of a table: its first rows.
    pub preview: Vec<Neighbour>,
    pub reasons: Vec<String>,
}

/// One cell of a row, or one column of a table.
#[derive(Clone, Debug, Serialize)]
pub struct Shown {
    name: String,
    /// The type, for a table's column. It is empty for a row's cell.
    detail: String,
    description: String,
    value: String,
    targets: Vec<Neighbour>,
}

/// A record that a value leads to, or that uses the row.
#[derive(Clone, Debug, Serialize)]
pub struct Neighbour {
    label: String,
    title: String,
    place: String,
    is_inferred: bool,
    /// Of a row that a value leads to: the file that it stands for.
    file: Option<Box<Neighbour>>,
}

/// The values of a record, or `None` for a kind of record that has text instead.
pub fn of(node: &Node, with_users: bool, linker: &Linker<'_>) -> Option<Values> {
    let mut values = Values::default();
    match node.kind {
        Kind::Row | Kind::Entry => values.add_own(node, linker),
        Kind::Table => {
            linker.columns(node).iter().for_each(|column| values.add_column(column, linker));
            let row =
                |row: Node| Neighbour { place: row.summary.clone(), ..neighbour(&row, false) };
            values.preview = linker.rows(node).take(PREVIEW_ROWS).map(row).collect();
        }
        Kind::Column => {
            values.add_column(node, linker);
            let table = linker.graph.parent(node)?;
            let cell = |row: Node| {
                Some(Neighbour {
                    place: one_line(&row.fields.get(&node.name)?.to_string(), 200),
                    ..neighbour(&row, false)
                })
            };
            values.preview = linker.rows(&table).filter_map(cell).take(PREVIEW_ROWS).collect();
        }
        _ => return None,
    }
    if node.kind == Kind::Row && with_users {
        let users = linker.used_by(node).certain;
        values.user_count = users.len();
        users.iter().take(MAX_USERS).for_each(|usage| values.add_user(usage, linker));
    }
    Some(values)
}

impl Values {
    fn add_own(&mut self, node: &Node, linker: &Linker<'_>) {
        let table = linker.graph.parent(node).filter(|table| table.kind == Kind::Table);
        let columns = table.as_ref().map(|table| linker.columns(table)).unwrap_or_default();
        let is_in_heading = |name: &str, value: &str| {
            let is = |field: &str| {
                table.as_ref().and_then(|table| table.fields.text(field)) == Some(name)
            };
            node.kind == Kind::Row
                && (is("key") && value == linker.key_of(node)
                    || is("title_column") && node.title.as_deref() == Some(value))
        };
        let uses = linker.uses(node).certain;
        for (name, value) in node.fields.iter() {
            let value = value.to_string();
            if let Some(earlier) = self.values.iter_mut().find(|earlier| earlier.name == name) {
                earlier.value.extend([", ", &value]);
            } else if !is_in_heading(name, &value) && name != "form" && !name.ends_with(FORMULA) {
                let links = uses
                    .iter()
                    .flat_map(|usage| &usage.links)
                    .filter(|link| link.via.as_deref() == Some(name))
                    .take(MAX_TARGETS);
                let targets = links
                    .map(|link| {
                        let target = neighbour(&link.target, link.certainty == Certainty::Inferred);
                        self.note(
                            Neighbour { file: only_file(&link.target, linker), ..target },
                            link.reason.as_deref(),
                        )
                    })
                    .collect();
                let column = columns.iter().find(|column| column.name == name);
                let description = column
                    .and_then(|column| column.fields.text("description"))
                    .filter(|description| !description.eq_ignore_ascii_case(name));
                let description = one_line(description.unwrap_or_default(), 40);
                let formula = column.and_then(|column| column.fields.text("formula_in_names"));
                let formula = node.fields.text(&format!("{name} {FORMULA}")).or(formula);
                let value = formula
                    .map_or(value.clone(), |formula| format!("{value} {}", one_line(formula, 100)));
                self.values.push(Shown {
                    name: name.to_owned(),
                    detail: String::new(),
                    description,
                    value,
                    targets,
                });
            }
        }
    }

    fn add_column(&mut self, column: &Node, linker: &Linker<'_>) {
        let references = linker.references(column);
        let tables = references
            .iter()
            .flat_map(|reference| reference.tables.iter().map(move |table| (table, reference)));
        let targets = tables
            .take(MAX_TARGETS)
            .map(|(table, reference)| {
                self.note(
                    neighbour(table, reference.certainty == Certainty::Inferred),
                    reference.reason,
                )
            })
            .collect();
        let text = |field: &str| one_line(column.fields.text(field).unwrap_or_default(), 300);
        let in_names = Some(text("formula_in_names")).filter(|named| *named != text("formula"));
        let in_names = in_names
            .map(|named| format!("({})", named.trim_start_matches('=')))
            .unwrap_or_default();
        let detail =
            [text("type"), if column.fields.has("key") { "(key)".into() } else { String::new() }]
                .join(" ")
                .trim()
                .to_owned();
        self.values.push(Shown {
            name: column.name.clone(),
            detail,
            description: Some(text("description"))
                .filter(|text| !text.eq_ignore_ascii_case(&column.name))
                .unwrap_or_default(),
            value: [text("formula"), in_names, text("note")].join(" ").trim().to_owned(),
            targets,
        });
    }

    fn add_user(&mut self, usage: &Usage, linker: &Linker<'_>) {
        let link = &usage.links[0];
        let mut user = self.note(
            neighbour(&usage.node, link.certainty == Certainty::Inferred),
            link.reason.as_deref(),
        );
        if !usage.node.is_file() {
            user.label = linker.label(&usage.node);
        }
        user.label.extend(
            link.via
                .iter()
                .filter(|via| !via.is_empty() && ![FORMULA, EXPORT].contains(&via.as_str()))
                .flat_map(|via| [".", via]),
        );
        self.users.push(user);
    }

    fn note(&mut self, neighbour: Neighbour, reason: Option<&str>) -> Neighbour {
        let reason = reason.filter(|reason| !self.reasons.iter().any(|known| known == reason));
        self.reasons.extend(reason.map(String::from));
        neighbour
    }
}

fn only_file(row: &Node, linker: &Linker<'_>) -> Option<Box<Neighbour>> {
    let mut files = if row.kind == Kind::Row { linker.uses(row).certain } else { Vec::new() };
    files.retain(|usage| usage.node.is_file());
    let [only] = files.as_slice() else { return None };
    Some(Box::new(neighbour(&only.node, only.links[0].certainty == Certainty::Inferred)))
}

fn neighbour(node: &Node, is_inferred: bool) -> Neighbour {
    let label = if node.is_file() { node.path.clone() } else { node.label() };
    let title = node.title.clone().filter(|_| node.kind == Kind::Row).unwrap_or_default();
    Neighbour { label, title, place: node.place(), is_inferred, file: None }
}
