//! References that are declared apart from the workbook, in Luban's XML schema or its `__tables__`
//! and `__beans__`.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Reference;
use crate::link::{Linker, Node, NodeKey};
use crate::record::declared::reference_in;
use crate::record::{Key, Kind, path};

/// No real bean has more parents.
const MAX_PARENTS: usize = 16;

/// The tables and references that a project's Luban schemas declare. All names include their
/// module.
#[derive(Default)]
pub struct Schema {
    tables: BTreeMap<String, TableDefinition>,
    groups: BTreeMap<String, String>,
    /// By column: the reference as written, and the module that it is written in.
    references: BTreeMap<NodeKey, (String, String)>,
}

struct TableDefinition {
    sheets: Vec<Node>,
    bean: String,
    index: Option<String>,
}

#[derive(Default)]
struct Bean {
    parent: String,
    /// Each field's name, and the table that it refers to.
    references: Vec<(String, String)>,
}

impl Schema {
    /// The sheets of a table, or of all tables in a group, as the name is meant in `module`.
    pub fn tables_of(&self, name: &str, module: &str) -> Vec<Node> {
        let members = look_up(&self.groups, name, module).map_or(name, |(_, members)| members);
        members
            .split(',')
            .filter_map(|member| look_up(&self.tables, member.trim(), module))
            .flat_map(|(_, table)| table.sheets.clone())
            .collect()
    }

    /// The column that is a table's key.
    pub fn index_of(&self, name: &str, module: &str) -> Option<String> {
        look_up(&self.tables, name, module)?.1.index.clone()
    }

    /// The columns that the schemas give a reference.
    pub fn referring_columns(&self) -> impl Iterator<Item = NodeKey> {
        self.references.keys().copied()
    }
}

impl Linker<'_> {
    /// Where a schema says that a column's ids lead.
    pub(super) fn schema_reference(&self, column: &Node) -> Option<Reference> {
        let schema = self.schema();
        let (written, module) = schema.references.get(&column.key())?;
        // Its table may be kept in files that are no workbooks, and is then not missing.
        Some(self.declared_reference(written, module, column))
            .filter(|reference| !reference.tables.is_empty())
    }

    /// Reads all schemas, once for a request.
    pub(super) fn schema(&self) -> Rc<Schema> {
        self.tables.schema.get_or((), || {
            let (mut schema, mut beans) = (Schema::default(), BTreeMap::new());
            for holder in self.graph.answering(&Key::table_schema()) {
                let definitions: Vec<Node> = if holder.kind == Kind::Table {
                    self.rows(&holder).collect()
                } else {
                    self.graph.descendants(&holder)
                };
                definitions.iter().for_each(|definition| {
                    self.read_definition(definition, &mut schema, &mut beans)
                });
            }
            for (name, table) in &schema.tables {
                let first = look_up(&beans, &table.bean, module_of(name));
                let line = std::iter::successors(first, |(own, bean): &(&String, &Bean)| {
                    look_up(&beans, &bean.parent, module_of(own))
                });
                for (own, bean) in line.take(MAX_PARENTS) {
                    for column in table.sheets.iter().flat_map(|sheet| self.columns(sheet).to_vec())
                    {
                        let written =
                            bean.references.iter().find(|(field, _)| *field == column.name);
                        schema.references.extend(written.map(|(_, written)| {
                            (column.key(), (written.clone(), module_of(own).to_owned()))
                        }));
                    }
                }
            }
            Rc::new(schema)
        })
    }

    fn read_definition(
        &self,
        node: &Node,
        schema: &mut Schema,
        beans: &mut BTreeMap<String, Bean>,
    ) {
        let text = |name: &str| node.fields.text(name);
        let name = text("full_name").map_or_else(
            || {
                [text("module").unwrap_or_default(), &node.name]
                    .join(".")
                    .trim_start_matches('.')
                    .to_owned()
            },
            String::from,
        );
        let all = |field: &'static str| {
            node.fields
                .iter()
                .filter(move |(own, _)| *own == field)
                .map(|(_, value)| value.to_string())
        };
        match (node.form(), text("input")) {
            (_, Some(inputs)) => {
                let sheets = inputs
                    .split(',')
                    .flat_map(|input| self.input_sheets(input.trim(), node))
                    .collect();
                let index = text("index")
                    .and_then(|index| index.split(',').next())
                    .filter(|index| !index.contains('+'))
                    .map(String::from);
                schema.tables.insert(
                    name,
                    TableDefinition {
                        sheets,
                        bean: text("value").or(text("value_type")).unwrap_or_default().to_owned(),
                        index,
                    },
                );
            }
            ("refgroup", _) => {
                drop(schema.groups.insert(name, text("ref").unwrap_or_default().to_owned()))
            }
            ("bean" | "row", _) => {
                let own = self.graph.children(node).into_iter().map(|var| {
                    (
                        var.name.clone(),
                        var.fields.text("ref").map_or_else(
                            || var.fields.text("type").unwrap_or_default().to_owned(),
                            |table| format!("ref={table}"),
                        ),
                    )
                });
                let fields = own.chain(all("fields.name").zip(all("fields.type")));
                // In a map, only some of the values are ids.
                let references = fields
                    .filter(|(_, type_)| !type_.contains("map"))
                    .filter_map(|(field, type_)| Some((field, reference_in(&type_)?.to_owned())));
                beans.insert(
                    name,
                    Bean {
                        parent: text("parent").unwrap_or_default().to_owned(),
                        references: references.collect(),
                    },
                );
            }
            _ => {}
        }
    }

    /// `sheet@folder/book.xlsx`, or a whole workbook, below whichever data folder is nearest.
    fn input_sheets(&self, input: &str, from: &Node) -> Vec<Node> {
        let (sheet, file) = match input.split_once('@') {
            Some((before, after)) => {
                (Some(path::file_name(before)), [path::folder(before), after].join("/"))
            }
            None => (None, input.to_owned()),
        };
        let files =
            self.graph.answering(&Key::file(&file)).into_iter().filter(|found| {
                path::strip_tail(&found.path, file.trim_start_matches('/')).is_some()
            });
        let nearest = files
            .filter(|found| found.is_file() && found.kind != Kind::Folder)
            .max_by_key(|found| path::shared_depth(&found.path, &from.path));
        let tables = nearest.map(|book| self.graph.children(&book)).unwrap_or_default().into_iter();
        tables
            .filter(|table| {
                table.kind == Kind::Table && sheet.is_none_or(|sheet| table.name == sheet)
            })
            .collect()
    }
}

fn module_of(full_name: &str) -> &str {
    full_name.rsplit_once('.').map_or("", |(module, _)| module)
}

/// A name as seen from a module: its own first, then from the top.
fn look_up<'a, T>(
    known: &'a BTreeMap<String, T>,
    name: &str,
    module: &str,
) -> Option<(&'a String, &'a T)> {
    known.get_key_value(&format!("{module}.{name}")).or_else(|| known.get_key_value(name))
}
