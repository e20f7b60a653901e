//! Follows a column's Luban type, through lists, maps and beans, to the references in it.

use super::reference::{Reading, Reference};
use super::schema::{Schema, Type};
use crate::link::{Linker, Node};
use crate::record::declared::reference_in;

/// Deeper types are not followed, which also ends a bean that holds itself.
const MAX_DEPTH: usize = 6;
/// A record of more values than this is not followed.
const MAX_WIDTH: usize = 200;

/// The values that a type is written as, in order.
#[derive(Default)]
struct Layout<'a> {
    /// Each value's name, and the table that it refers to.
    values: Vec<(&'a str, Option<Type<'a>>)>,
    /// The number of values differs from one record to the next.
    varies: bool,
}

impl Linker<'_> {
    /// The references that a column's type declares. Those that lead to no indexed table are left
    /// out, since Luban also reads tables from files that are no workbooks.
    pub(super) fn bean_references(&self, column: &Node) -> Vec<Reference> {
        let (schema, mut layout) = (self.schema(), Layout::default());
        let mut steps = column.name.split('.');
        let top = steps.next().unwrap_or_default();
        let Some(table) = self.graph.parent(column) else { return Vec::new() };
        let columns = self.columns(&table);
        // Under a nested header, only the first column of a group may have the type.
        let mut group = columns.iter().filter(|own| own.name.split('.').next() == Some(top));
        let written = || {
            Some(Type {
                text: group.find_map(|own| own.fields.text("type"))?,
                module: schema.module_of(&table),
            })
        };
        let top = schema.type_of(column).or_else(written);
        let Some(type_) = steps.fold(top, |outer, step| outer?.field(step, &schema)) else {
            return Vec::new();
        };
        layout.add("", type_.innermost_item(), &schema, 0);
        let width = if layout.varies { 0 } else { layout.values.len() };
        let reference = |(offset, (name, table)): (usize, &(&str, Option<Type<'_>>))| {
            let reading = match *name {
                "" if layout.values.len() == 1 => Reading::Items,
                name => Reading::Field { name: name.to_owned(), offset, width },
            };
            let Type { text, module } = (*table)?;
            Some(Reference { reading, ..self.declared_reference(text, module, column) })
        };
        layout
            .values
            .iter()
            .enumerate()
            .filter_map(reference)
            .filter(|own| !own.tables.is_empty())
            .collect()
    }
}

impl<'a> Type<'a> {
    /// The name without options, such as `list` or `item.Reward`.
    fn name(self) -> &'a str {
        self.text
            .trim_start_matches(['(', ' '])
            .split(['#', '&', ',', ';', ')', '?', '!'])
            .next()
            .unwrap_or_default()
            .trim()
    }

    /// What a container holds: one type for a list, and two for a map.
    fn contents(self) -> Vec<Type<'a>> {
        let count = match self.name() {
            "list" | "array" | "set" => 1,
            "map" => 2,
            _ => return Vec::new(),
        };
        let text = self.text.trim();
        let text = text
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|rest| !rest.split('(').next().unwrap_or(rest).contains(')'))
            .unwrap_or(text);
        let mut depth = 0;
        let mut is_cut = |c: char| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth == 0 && ",;".contains(c)
        };
        let cuts =
            text.char_indices().filter(|(at, c)| is_cut(*c) && !text[..*at].ends_with("sep="));
        let starts: Vec<usize> = cuts.map(|(at, _)| at + 1).take(count).collect();
        let end = |index: usize| starts.get(index + 1).map_or(text.len(), |next| next - 1);
        let part = |index: usize| Type { text: &text[starts[index]..end(index)], ..self };
        (0..starts.len()).map(part).collect()
    }

    /// The type itself, or what its lists hold. A list that has the `ref` itself is kept.
    fn innermost_item(self) -> Type<'a> {
        let item = |outer: &Type<'a>| match outer.contents()[..] {
            [item] if reference_in(item.text) == reference_in(outer.text) => Some(item),
            _ => None,
        };
        std::iter::successors(Some(self), item).take(MAX_DEPTH).last().unwrap_or(self)
    }

    /// The type of what a lower row of the header calls `step`.
    fn field(self, step: &str, schema: &'a Schema) -> Option<Type<'a>> {
        let own = self.innermost_item();
        let is_index = step.parse::<usize>().is_ok();
        match own.contents()[..] {
            [key, _] if step == "$key" => Some(key),
            [_, value] => value.field(step, schema).or(Some(value)),
            _ if is_index => Some(own),
            _ => schema
                .fields_of(own.name(), own.module)?
                .into_iter()
                .find(|(name, _)| *name == step)
                .map(|(_, type_)| type_),
        }
    }
}

impl<'a> Layout<'a> {
    fn add(&mut self, name: &'a str, type_: Type<'a>, schema: &'a Schema, depth: usize) {
        if depth > MAX_DEPTH || self.values.len() > MAX_WIDTH {
            self.varies = true;
        } else if let [key, value] = type_.contents()[..] {
            self.varies |= depth > 0;
            self.add("$key", key, schema, depth + 1);
            self.add("$value", value, schema, depth + 1);
        } else if let Some(fields) = schema.fields_of(type_.name(), type_.module) {
            self.varies |= schema.has_subtypes(type_.name(), type_.module);
            fields.into_iter().for_each(|(name, field)| self.add(name, field, schema, depth + 1));
        } else {
            self.varies |= depth > 0 && !type_.contents().is_empty();
            self.values.push((name, reference_in(type_.text).map(|text| Type { text, ..type_ })));
        }
    }
}
