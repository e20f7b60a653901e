//! Extracts Luban's XML schema files, which say what a workbook's columns refer to. The linker
//! reads the entries that are made here.

use crate::extract::builder::{Builder, FILE};
use crate::extract::lines::Lines;
use crate::extract::xml::Element;
use crate::record::{Key, Kind, Ordinal};
use crate::util::text::{one_line, some_of};

/// Extracts the document if it is such a schema, and returns whether it was.
pub fn extract(root: &Element, lines: &Lines, builder: &mut Builder) -> bool {
    let is_table =
        |table: &&Element| table.attribute("value").is_some() && table.attribute("input").is_some();
    let is_schema = root.name == "module"
        && (root.find("table").iter().any(is_table)
            || ["bean", "enum"]
                .iter()
                .any(|name| root.find(name).iter().any(|found| found.child("var").is_some())));
    if is_schema {
        builder.add_key(Key::table_schema(), FILE);
        add_children(root, FILE, root.attribute("name").unwrap_or_default(), lines, builder);
        let tables: Vec<&str> =
            root.find("table").iter().filter_map(|table| table.attribute("name")).collect();
        builder.file().summary = format!("Table schema: {}", some_of(&tables, 8));
    }
    is_schema
}

fn add_children(
    holder: &Element,
    parent: Ordinal,
    module: &str,
    lines: &Lines,
    builder: &mut Builder,
) {
    for element in &holder.children {
        let name = element.attribute("name").unwrap_or(&element.name);
        let ordinal = builder.add(parent, Kind::Entry, name);
        let record = builder.record(ordinal);
        record.line = Some(element.line);
        record.end_line = Some(lines.at(element.span.end - 1));
        record.fields.push(
            "form",
            if element.name == "table" { "table definition" } else { element.name.as_str() },
        );
        record.fields.push_filled("module", if element.name == "var" { "" } else { module });
        for (own, value) in &element.attributes {
            if own != "name" {
                record.fields.push(own.as_str(), value.as_str());
            }
        }
        let about =
            ["comment", "alias", "type", "input"].iter().find_map(|own| element.attribute(own));
        record.summary = one_line(about.unwrap_or(&element.text), 200);
        let inner = if element.name == "module" {
            [module, name].join(".").trim_matches('.').to_owned()
        } else {
            module.to_owned()
        };
        add_children(element, ordinal, &inner, lines, builder);
    }
}
