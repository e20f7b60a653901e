//! Where a column's ids lead, and which parts of its cells are those ids.

use std::rc::Rc;

use super::parts::closest;
use crate::link::{Link, Linker, Node};
use crate::record::declared::bracketed_name;
use crate::record::naming::{
    SAMPLE_ROWS, column_words, composite_key, first_key_part, id_text, ids_in, is_id_like,
    is_no_reference, listed_numbers, names_step, table_subject, words_of,
};
use crate::record::{Certainty, LinkKind, Value};

/// Where some ids of a column lead.
pub struct Reference {
    /// Several where one table is split over sheets or files.
    pub tables: Vec<Node>,
    pub certainty: Certainty,
    pub reason: Option<&'static str>,
    /// Whether the column names the table, and does not just share words with its rows.
    pub is_named: bool,
    /// The column of the other table that is meant, where that is not its key.
    pub column: Option<String>,
    pub(super) reading: Reading,
}

/// Which parts of a cell are ids.
#[derive(Clone, Default, PartialEq)]
pub enum Reading {
    /// Each item of the cell, without any amounts.
    #[default]
    Items,
    /// The cell is the first part of a key, and these columns of its row have the other parts.
    WithColumns(Vec<String>),
    /// Each group of so many values is one key, as in `1001,2|1002,1`.
    Groups(usize),
    /// The cell has records of `width` values. The one at `offset`, or after `name`, is the id.
    Field { name: String, offset: usize, width: usize },
}

impl Reference {
    pub(super) fn new(tables: Vec<Node>, certainty: Certainty) -> Reference {
        Reference {
            tables,
            certainty,
            reason: None,
            is_named: true,
            column: None,
            reading: Reading::Items,
        }
    }

    /// The ids in a row's cells of one column, without those that mean "none".
    pub fn ids(&self, row: &Node, column: &Node) -> Vec<String> {
        let mut ids = self.reading.ids(row, column);
        ids.retain(|id| !is_no_reference(first_key_part(id)));
        ids
    }

    /// The link from a column, or from its cell in a row, to a table or row.
    pub(super) fn link(&self, from: &Node, column: &Node, target: &Node) -> Link {
        Link {
            line: from.line,
            reason: self.reason.map(String::from),
            via: Some(column.name.clone()),
            ..Link::new(target, LinkKind::Refers, self.certainty)
        }
    }
}

impl Reading {
    fn ids(&self, row: &Node, column: &Node) -> Vec<String> {
        let cells: Vec<&Value> = cells(row, column).collect();
        let mut ids = self.ids_in(&cells);
        if let (Reading::WithColumns(others), [id]) = (self, ids.as_mut_slice())
            && others.iter().all(|other| row.fields.has(other))
        {
            let others = others.iter().map(|other| row.fields.get(other).map(id_text));
            *id = composite_key([Some(id.clone())].into_iter().chain(others));
        }
        ids
    }

    /// The ids that some cells hold by themselves.
    pub(super) fn ids_in(&self, cells: &[&Value]) -> Vec<String> {
        match self {
            Reading::Items | Reading::WithColumns(_) => {
                cells.iter().flat_map(|cell| ids_in(cell)).collect()
            }
            Reading::Groups(width) => {
                let of_cell = |cell: &&Value| match values(cell) {
                    all if all.len().is_multiple_of(*width) => {
                        all.chunks(*width).map(|key| key.join(",")).collect()
                    }
                    _ => ids_in(cell),
                };
                cells.iter().flat_map(of_cell).collect()
            }
            Reading::Field { name, offset, width } => {
                let all: Vec<String> = cells.iter().flat_map(|cell| values(cell)).collect();
                let named =
                    all.windows(2).filter(|pair| pair[0] == *name).map(|pair| pair[1].clone());
                match named.collect::<Vec<_>>() {
                    // Where a value is missing, nothing tells which of the others is the id.
                    named
                        if !named.is_empty()
                            || *width == 0
                            || !all.len().is_multiple_of(*width) =>
                    {
                        named
                    }
                    _ => all.into_iter().skip(*offset).step_by(*width).collect(),
                }
            }
        }
    }
}

impl Linker<'_> {
    /// Where a column's ids lead: as its header or a schema declares, or else as is inferred. A
    /// column whose cells are records may have several references.
    pub fn references(&self, column: &Node) -> Rc<[Reference]> {
        self.tables.references.get_or(column.key(), || {
            let written = column.fields.text("references");
            // The settings can say that a column refers to nothing.
            if written == Some("") || column.file().format.is_document() {
                return Rc::default();
            }
            let type_ = column.fields.text("type").unwrap_or_default();
            let is_from_type =
                written.is_none_or(|written| type_.contains(&format!("ref={written}")));
            let mut references =
                if is_from_type { self.bean_references(column) } else { Vec::new() };
            let declared = |name: &str| self.declared_reference(name, "", column);
            if references.is_empty() {
                // `int(Pet)` names a table, and `int(time)` a unit.
                let bracketed = || {
                    bracketed_name(type_).map(declared).filter(|own| self.has_some_row(own, column))
                };
                let found = written
                    .map(declared)
                    .or_else(bracketed)
                    .or_else(|| self.inferred_reference(column));
                references.extend(found);
            }
            for reference in references.iter_mut().filter(|own| own.reading == Reading::Items) {
                reference.reading = self.composite_reading(column, reference).unwrap_or_default();
            }
            references.into()
        })
    }

    /// Whether one of a column's first ids leads to a row.
    fn has_some_row(&self, reference: &Reference, column: &Node) -> bool {
        let rows = self.graph.parent(column).into_iter().flat_map(|table| self.rows(&table));
        let mut ids = rows.flat_map(|row| ids_of(&row, column)).take(SAMPLE_ROWS);
        ids.any(|id| !self.referred_rows(reference, &id).is_empty())
    }

    /// `Item`, `Item.id`, `item.TbItem`, `name@item.TbItem`, or several with commas. It may lead to
    /// no table.
    pub(super) fn declared_reference(
        &self,
        written: &str,
        module: &str,
        column: &Node,
    ) -> Reference {
        let mut reference = Reference::new(Vec::new(), Certainty::Declared);
        let named = |name: &str| {
            let mut tables = self.tables_named(name);
            self.retain_whole_or_parts(&mut tables, &table_subject(name));
            tables
        };
        for part in written.split(',') {
            let (field, name) =
                part.split_once('@').map_or((None, part), |(field, name)| (Some(field), name));
            let (before, last) = name.rsplit_once('.').unwrap_or(("", name));
            let mut tables = self.schema().tables_of(name, module);
            let mut field = field.map(String::from);
            if tables.is_empty() {
                let holders = if before.is_empty() {
                    Vec::new()
                } else {
                    named(before.rsplit('.').next().unwrap_or(before))
                };
                let meant = holders
                    .iter()
                    .flat_map(|table| self.columns(table).to_vec())
                    .find(|own| own.name.eq_ignore_ascii_case(last));
                tables = closest(if meant.is_some() { holders } else { named(last) }, column);
                field = field.or(meant.map(|own| own.name.clone()));
            }
            reference.column = field;
            reference.tables.extend(tables);
        }
        reference
    }

    /// How a column gives the further parts of a composite key, if it does.
    fn composite_reading(&self, column: &Node, reference: &Reference) -> Option<Reading> {
        let key = self.key_columns(reference.tables.first()?);
        let (first, others) = key.split_first().filter(|(_, others)| !others.is_empty())?;
        let holder = self
            .graph
            .parent(column)
            .filter(|_| reference.column.as_ref().is_none_or(|own| own == first))?;
        let columns = self.columns(&holder);
        let own = column_words(&column.name);
        let number = |name: &str| {
            name[name.trim_end_matches(|c: char| c.is_ascii_digit()).len()..].to_owned()
        };
        // `skill_lv` stands beside `skill_id`. A bare `level` is the row's own.
        let partner = |part: &String| {
            let is_partner = |other: &&Node| {
                let rest = column_words(&other.name).concat();
                let rest = rest.strip_prefix(&own.concat()).filter(|_| !own.is_empty());
                rest.is_some_and(|rest| {
                    !rest.is_empty()
                        && (column_words(part).concat().ends_with(rest)
                            || others.len() == 1 && names_step(rest) && names_step(part))
                }) && number(&other.name) == number(&column.name)
                    || words_of(&column.name) == words_of(first) && other.name == *part
            };
            Some(columns.iter().find(is_partner)?.name.clone())
        };
        let by_columns =
            others.iter().map(partner).collect::<Option<_>>().map(Reading::WithColumns);
        by_columns.into_iter().chain([Reading::Groups(key.len())]).find(|reading| {
            let rows = self.rows(&holder).take(SAMPLE_ROWS);
            let keys: Vec<String> = rows
                .flat_map(|row| reading.ids(&row, column))
                .filter(|id| id.contains(',') && !id.starts_with("0,"))
                .collect();
            let found = keys.iter().filter(|key| !self.referred_rows(reference, key).is_empty());
            // A column that is named after the key's part needs less proof than a pair of numbers.
            let needed =
                if matches!(reading, Reading::Groups(_)) { keys.len().div_ceil(2) } else { 1 };
            found.count() >= needed.max(1)
        })
    }

    /// The rows that an id of a referring column means.
    pub fn referred_rows(&self, reference: &Reference, id: &str) -> Vec<Node> {
        let in_table = |table: &Node| {
            let is_key = |name: &&String| {
                self.key_columns(table).first().is_some_and(|key| key.eq_ignore_ascii_case(name))
            };
            match reference.column.as_ref().filter(|name| !is_key(name)) {
                Some(name) => self.rows_with_values(table, std::slice::from_ref(name), id),
                None => self.rows_with_id(table, id),
            }
        };
        reference.tables.iter().map(in_table).find(|rows| !rows.is_empty()).unwrap_or_default()
    }

    /// The ids to follow from a row's cells of one column. Unlike [`Reference::ids`] they include
    /// what looks like "none" or an amount but is a key of the other table, so that its row is not
    /// called unused.
    pub(super) fn linked_ids(
        &self,
        row: &Node,
        column: &Node,
        reference: &Reference,
    ) -> Vec<String> {
        if reference.reading != Reading::Items {
            return reference.reading.ids(row, column);
        }
        let of_cell = |value: &Value| {
            let ids = ids_in(value);
            if matches!(value.typed(), Value::Int(_)) {
                return ids;
            }
            let numbers = listed_numbers(value);
            let are_all_keys = numbers.len() > ids.len()
                && (reference.certainty == Certainty::Declared || is_id_like(&column.name))
                && numbers.iter().all(|number| !self.referred_rows(reference, number).is_empty());
            if are_all_keys { numbers } else { ids }
        };
        cells(row, column).flat_map(of_cell).collect()
    }
}

/// The items of a row's cells of one column, without those that mean "none".
pub fn ids_of(row: &Node, column: &Node) -> Vec<String> {
    cells(row, column).flat_map(ids_in).filter(|id| !is_no_reference(id)).collect()
}

/// A row's cells of one column. It has several where they make a list.
pub fn cells<'a>(row: &'a Node, column: &'a Node) -> impl Iterator<Item = &'a Value> {
    row.fields.iter().filter(|(name, _)| *name == column.name).map(|(_, value)| value)
}

/// Every value in a cell, however it is nested or separated.
fn values(cell: &Value) -> Vec<String> {
    let text = cell.to_string();
    let has_words = text.contains(char::is_alphabetic);
    let is_separator =
        |c: char| "|;；,，、:：#*=\n[]{}()".contains(c) || !has_words && "_&/~ ".contains(c);
    let values = text.split(is_separator).map(|value| value.trim().trim_matches(['"', '\'']));
    values.filter(|value| !value.is_empty()).map(String::from).collect()
}
