//! Extracts data files. Every syntax is parsed into the same kind of tree. In that tree, a list of
//! similar objects becomes a table, and anything else becomes entries.

mod dialogue;
mod gettext;
mod ini;
mod json;
mod lua;
mod markup;
mod records;
mod syntaxes;
mod table_schema;
#[cfg(test)]
mod tests;
mod tree;

use std::ops::Range;

use super::builder::Builder;
use super::limits::Density;
use super::lines::Lines;
use super::{text, xml};
use crate::config::TableRule;
use crate::record::code::BAD_SYNTAX;
use crate::record::{Engine, Format, Unread};

pub use json::json;
pub use records::{KEY_COLUMN, table, write};
pub use tree::{Data, Shape};

/// A parsed file, as it is offered to the engines' readers.
#[derive(Clone, Copy)]
pub enum Parsed<'a> {
    /// The root element of an XML file.
    Xml(&'a xml::Element),
    /// The values of a file in any syntax.
    Tree(&'a Data),
}

/// A general syntax that data is written in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Syntax {
    Json,
    Yaml,
    Toml,
    Xml,
    Ini,
    Gettext,
    Yarn,
    Ink,
}

impl Syntax {
    /// The syntax of a file with this extension whose text begins with `start`.
    pub fn of(extension: &str, start: &str) -> Option<Syntax> {
        let is_json =
            start.strip_prefix('{').is_some_and(|rest| rest.trim_ascii_start().starts_with('"'));
        Some(match extension {
            "svg" | "html" | "htm" | "xhtml" => return None,
            _ if start.starts_with("<?xml") => Syntax::Xml,
            "json" | "jsonc" | "json5" | "jsonl" | "ndjson" => Syntax::Json,
            "yaml" | "yml" => Syntax::Yaml,
            "toml" => Syntax::Toml,
            _ if is_json => Syntax::Json,
            "xml" | "uxml" | "resx" | "xaml" => Syntax::Xml,
            "ini" | "cfg" | "properties" => Syntax::Ini,
            "po" | "pot" => Syntax::Gettext,
            "yarn" => Syntax::Yarn,
            "ink" => Syntax::Ink,
            _ => return None,
        })
    }

    fn format(self) -> Format {
        match self {
            Syntax::Json => Format::Json,
            Syntax::Yaml => Format::Yaml,
            Syntax::Toml => Format::Toml,
            Syntax::Xml => Format::Xml,
            Syntax::Ini => Format::Ini,
            Syntax::Gettext => Format::Gettext,
            Syntax::Yarn => Format::Yarn,
            Syntax::Ink => Format::Ink,
        }
    }
}

/// The data of a Lua file that is nothing but rows, or has a literal that is too large to parse as
/// code. It comes with the span that the reader of code must leave out.
pub fn in_lua(source: &str) -> Option<(Data, Range<usize>)> {
    // In a smaller file, the reader of code also looks for ids and paths among the texts.
    const MAX_PARSED_BYTES: usize = 1 << 20;
    Density::DATA.check(source).ok()?;
    let is_too_dense = Density::CODE.check(source).is_err();
    let (data, inside) = lua::literal(source, is_too_dense)?;
    let is_numbered =
        |pairs: &[(String, Data)]| pairs.iter().all(|(key, _)| key.parse::<i64>().is_ok());
    let is_rows = source.matches('{').nth(2).is_some()
        && data.pairs().is_none_or(is_numbered)
        && records::is_table(&data);
    let hole = if source.len() > MAX_PARSED_BYTES { inside } else { 0..0 };
    (is_rows || is_too_dense).then_some((data, hole))
}

/// Extracts a data file, and returns the format that it was read as.
///
/// The parsed file is first offered to `read_level`. A file that does not parse is kept as
/// searchable text, and gets a warning if it `is_named` as a data file by its extension.
pub fn extract(
    syntax: Syntax,
    is_named: bool,
    source: &str,
    rules: &[&TableRule],
    read_level: fn(Parsed<'_>, &mut Builder) -> Option<Engine>,
    builder: &mut Builder,
) -> Result<Format, Unread> {
    match syntax {
        Syntax::Xml => Density::XML.check(source)?,
        Syntax::Toml => Density::TOML.check(source)?,
        Syntax::Json => Density::DATA.check(source)?,
        _ => Density::LINES.check(source)?,
    }
    let lines = Lines::of(source);
    let parsed = match syntax {
        _ if source.trim().is_empty() => return Ok(syntax.format()),
        Syntax::Json => json(source, &lines),
        Syntax::Yaml => syntaxes::yaml(source),
        Syntax::Toml => syntaxes::toml(source, &lines),
        Syntax::Xml => match xml::parse(source) {
            Ok(root) if table_schema::extract(&root, &lines, builder) => {
                return Ok(Format::LubanSchema);
            }
            Ok(root) if let Some(engine) = read_level(Parsed::Xml(&root), builder) => {
                return Ok(engine.into());
            }
            Ok(root) => Ok(markup::tree(root)),
            Err(error) => Err(tree::Invalid { cause: error.cause, line: lines.at(error.byte) }),
        },
        Syntax::Ini => ini::parse(source),
        Syntax::Gettext => Ok(gettext::parse(source)),
        Syntax::Yarn | Syntax::Ink => {
            dialogue::extract(syntax, source, builder);
            return Ok(syntax.format());
        }
    };
    Ok(match parsed {
        Ok(tree) if let Some(engine) = read_level(Parsed::Tree(&tree), builder) => engine.into(),
        Ok(tree) => {
            write(tree, source, rules, builder)?;
            syntax.format()
        }
        Err(invalid) => {
            // `.cfg` is used for any syntax at all, and a file with an unknown extension may only
            // begin like JSON.
            if syntax != Syntax::Ini && (is_named || syntax == Syntax::Xml) {
                let message = format!(
                    "not valid {}: {}",
                    syntax.format().to_string().to_uppercase(),
                    invalid.cause
                );
                builder.problem(BAD_SYNTAX, invalid.line, message);
            }
            text::plain(source, builder);
            Format::Text
        }
    })
}
