//! Reads what Luban's XML schema, or its `__tables__` and `__beans__`, declare about workbooks.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::link::{Linker, Node, NodeKey};
use crate::record::{Format, Key, Kind, path};

/// No real bean has more parents.
const MAX_PARENTS: usize = 16;

/// The tables and beans that a project's Luban schemas declare. All names include their module.
#[derive(Default)]
pub struct Schema {
    tables: BTreeMap<String, TableDefinition>,
    groups: BTreeMap<String, String>,
    beans: BTreeMap<String, Bean>,
    /// By sheet: the name of its table, and the columns of its key where those are known.
    sheets: BTreeMap<NodeKey, (String, Option<Vec<String>>)>,
    /// By column: its type, and the module that the type is written in.
    types: BTreeMap<NodeKey, (String, String)>,
}

/// A type as it is written, with the module that it is written in.
#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub text: &'a str,
    pub module: &'a str,
}

struct TableDefinition {
    sheets: Vec<Node>,
    /// The files with further records that are no rows, such as a JSON file for each. `None` if
    /// an input was not found.
    other_files: Option<Vec<Node>>,
    /// The further columns whose values must each be unique.
    unique: Vec<String>,
    bean: String,
    /// The columns of the key. `None` leaves it to the first field.
    index: Option<Vec<String>>,
}

/// What one of a table's inputs holds.
#[derive(Default)]
struct Input {
    sheets: Vec<Node>,
    other_files: Vec<Node>,
}

struct Bean {
    parent: String,
    /// Each field's name and type.
    fields: Vec<(String, String)>,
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

    /// The definition of the table that a sheet belongs to.
    fn table_of(&self, sheet: &Node) -> Option<&TableDefinition> {
        self.sheets.get(&sheet.key()).map(|(name, _)| &self.tables[name])
    }

    /// The columns of a sheet's key. There are none for a list or a single record.
    pub fn key_of(&self, sheet: &Node) -> Option<Vec<String>> {
        self.sheets.get(&sheet.key())?.1.clone()
    }

    /// The full names of the table that a sheet belongs to, and of the bean of its rows.
    pub fn names_of(&self, sheet: &Node) -> Option<(&str, &str)> {
        self.sheets
            .get(&sheet.key())
            .map(|(name, _)| (name.as_str(), self.tables[name].bean.as_str()))
    }

    /// The sheets of the tables whose full name passes a test.
    pub fn sheets_named(&self, test: impl Fn(&str) -> bool) -> Vec<Node> {
        self.tables
            .iter()
            .filter(|(name, _)| test(name))
            .flat_map(|(_, table)| table.sheets.clone())
            .collect()
    }

    /// Whether the table of a sheet also has records that are not read as rows.
    pub fn has_other_inputs(&self, sheet: &Node) -> bool {
        self.table_of(sheet)
            .is_some_and(|table| table.other_files.as_ref().is_none_or(|files| !files.is_empty()))
    }

    /// The module of the table that a sheet belongs to.
    pub fn module_of(&self, sheet: &Node) -> &str {
        self.sheets.get(&sheet.key()).map_or("", |(name, _)| module_of(name))
    }

    /// The type of the field that a column's top name stands for.
    pub fn type_of(&self, column: &Node) -> Option<Type<'_>> {
        self.types.get(&column.key()).map(|(text, module)| Type { text, module })
    }

    /// The columns that the schemas give a type.
    pub fn typed_columns(&self) -> impl Iterator<Item = NodeKey> {
        self.types.keys().copied()
    }

    /// The fields of a bean, beginning with those of its parents.
    pub fn fields_of(&self, bean: &str, module: &str) -> Option<Vec<(&str, Type<'_>)>> {
        let parent =
            |(own, bean): &(&String, &Bean)| look_up(&self.beans, &bean.parent, module_of(own));
        let line = std::iter::successors(Some(look_up(&self.beans, bean, module)?), parent);
        let mut fields = Vec::new();
        for (own, bean) in line.take(MAX_PARENTS).collect::<Vec<_>>().into_iter().rev() {
            let module = module_of(own);
            fields.extend(
                bean.fields.iter().map(|(name, text)| (name.as_str(), Type { text, module })),
            );
        }
        Some(fields)
    }

    /// Whether other beans derive from a bean. A cell then begins with the name of one of them.
    pub fn has_subtypes(&self, bean: &str, module: &str) -> bool {
        let full_name =
            |name: &str, module: &str| look_up(&self.beans, name, module).map(|(own, _)| own);
        self.beans
            .iter()
            .any(|(own, other)| full_name(&other.parent, module_of(own)) == full_name(bean, module))
    }
}

impl Linker<'_> {
    /// All sheets of the table that a schema makes this sheet a part of.
    pub fn declared_parts(&self, sheet: &Node) -> Vec<Node> {
        self.schema().table_of(sheet).map(|table| table.sheets.clone()).unwrap_or_default()
    }

    /// The columns besides its key that a schema gives a sheet as indexes.
    pub fn further_indexes(&self, sheet: &Node) -> Vec<String> {
        self.schema().table_of(sheet).map(|table| table.unique.clone()).unwrap_or_default()
    }

    /// Whether an id that has no row may be that of a record which is not read as a row.
    pub fn may_be_elsewhere(&self, sheets: &[Node], id: &str) -> bool {
        let has_id = |file: &Node| {
            self.graph
                .source(file)
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .any(|word| word == id)
                || path::stem(&file.path) == id
        };
        let schema = self.schema();
        let table = sheets.first().and_then(|sheet| schema.table_of(sheet));
        table.is_some_and(|table| {
            table.other_files.as_ref().is_none_or(|files| files.iter().any(has_id))
        })
    }

    /// Reads all schemas, once for a request.
    pub(super) fn schema(&self) -> Rc<Schema> {
        self.tables.schema.get_or((), || {
            let mut schema = Schema::default();
            for holder in self.graph.answering(&Key::table_schema()) {
                let definitions: Vec<Node> = if holder.kind == Kind::Table {
                    self.rows(&holder).collect()
                } else {
                    self.graph.descendants(&holder)
                };
                definitions
                    .iter()
                    .for_each(|definition| self.read_definition(definition, &mut schema));
            }
            let (mut sheets, mut types) = (BTreeMap::new(), BTreeMap::new());
            for (name, table) in &schema.tables {
                let fields = schema.fields_of(&table.bean, module_of(name)).unwrap_or_default();
                for sheet in &table.sheets {
                    let columns = self.columns(sheet);
                    for column in columns.iter() {
                        let field = fields
                            .iter()
                            .find(|(name, _)| column.name.split('.').next() == Some(name));
                        types.extend(field.map(|(_, type_)| {
                            (column.key(), (type_.text.into(), type_.module.into()))
                        }));
                    }
                    let typed = || {
                        Some(columns.iter().find(|column| column.fields.has("type"))?.name.as_str())
                    };
                    let first = fields.first().map(|(name, _)| *name).or_else(typed);
                    let key = table.index.clone().or(first.map(|name| vec![name.to_owned()]));
                    let key = key.filter(|key| {
                        key.iter().all(|name| columns.iter().any(|own| own.name == *name))
                    });
                    sheets.entry(sheet.key()).or_insert((name.clone(), key));
                }
            }
            Rc::new(Schema { sheets, types, ..schema })
        })
    }

    fn read_definition(&self, node: &Node, schema: &mut Schema) {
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
                let found: Vec<Input> =
                    inputs.split(',').map(|input| self.input(input.trim(), node)).collect();
                let is_whole = found.iter().all(|input| !input.sheets.is_empty());
                let other_files = is_whole
                    .then(|| found.iter().flat_map(|input| input.other_files.clone()).collect());
                let indexes = text("index").unwrap_or_default().split(',');
                let unique = indexes.skip(1).map(|name| name.trim().to_owned()).collect();
                let sheets = found.into_iter().flat_map(|input| input.sheets).collect();
                // `a+b` is one key of two columns, and `a,b` are two keys.
                let index = text("index").and_then(|index| index.split(',').next());
                let index = index
                    .map(|index| index.split('+').map(|name| name.trim().to_owned()).collect());
                let has_no_key =
                    text("mode").is_some_and(|mode| ["list", "one", "singleton"].contains(&mode));
                let index = index.or(has_no_key.then(Vec::new));
                schema.tables.insert(
                    name,
                    TableDefinition {
                        sheets,
                        other_files,
                        unique,
                        bean: text("value").or(text("value_type")).unwrap_or_default().to_owned(),
                        index,
                    },
                );
            }
            ("refgroup", _) => {
                drop(schema.groups.insert(name, text("ref").unwrap_or_default().to_owned()))
            }
            ("bean" | "row", _) => {
                let field = |var: &Node| {
                    let type_ = var.fields.text("type").unwrap_or_default();
                    let reference = var.fields.text("ref").map(|table| format!("#ref={table}"));
                    (var.name.clone(), [type_, &reference.unwrap_or_default()].concat())
                };
                let children = self.graph.children(node);
                let own = children.iter().filter(|child| child.form() == "var").map(field);
                let fields = own.chain(all("fields.name").zip(all("fields.type"))).collect();
                // A bean that is written inside another derives from it.
                let outer = self.graph.parent(node).filter(|outer| outer.form() == "bean");
                let parent =
                    text("parent").map(String::from).or(outer.map(|outer| outer.name.clone()));
                schema.beans.insert(name, Bean { parent: parent.unwrap_or_default(), fields });
            }
            _ => {}
        }
    }

    /// `sheet@folder/book.xlsx`, a whole workbook or a whole folder, below whichever data folder is nearest.
    fn input(&self, input: &str, from: &Node) -> Input {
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
        // A folder of code is often named like the folder of data.
        let inputs = files.filter(Node::is_file).map(|found| (self.sheets_in(&found), found));
        let inputs = inputs.filter(|(input, _)| !input.sheets.is_empty());
        let nearest = inputs.max_by_key(|(_, found)| path::shared_depth(&found.path, &from.path));
        let mut input = nearest.map(|(input, _)| input).unwrap_or_default();
        input.sheets.retain(|table| sheet.is_none_or(|sheet| table.name == sheet));
        input
    }

    /// The tables of a file, or the sheets of all workbooks in a folder at any depth. Luban passes
    /// over the files whose names begin with `_`, `.` or `~`.
    fn sheets_in(&self, input: &Node) -> Input {
        let tables = |file: &Node| {
            self.graph.children(file).into_iter().filter(|table| table.kind == Kind::Table)
        };
        if input.kind != Kind::Folder {
            return Input { sheets: tables(input).collect(), other_files: Vec::new() };
        }
        let listing = self.graph.listing();
        let inside = listing.iter().filter(|(file, _)| {
            path::is_inside(file, &input.path)
                && !path::file_name(file).starts_with(['_', '.', '~'])
        });
        let mut found = Input::default();
        for file in inside.filter_map(|(_, version)| self.graph.node((*version, 0))) {
            match file.file().format {
                Format::Workbook | Format::Csv => found.sheets.extend(tables(&file)),
                Format::Folder | Format::Sidecar | Format::Markdown => {}
                _ => found.other_files.push(file),
            }
        }
        found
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
