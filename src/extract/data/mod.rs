//! Data files. Each syntax is read into one sort of tree, in which a list of like objects becomes a table and
//! anything else entries.

mod dialogue;
mod gettext;
mod ini;
mod markup;
mod records;
mod syntaxes;
mod table_schema;
#[cfg(test)]
mod tests;
mod tree;

use super::builder::Builder;
use super::level::{ldtk, tiled};
use super::lines::Lines;
use super::{text, xml};
use crate::config::TableRule;
use crate::record::{Engine, Format, Severity, path};

pub use tree::{Data, Shape};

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
    pub fn of(extension: &str, head: &[u8]) -> Option<Syntax> {
        let start = head.strip_prefix("\u{feff}".as_bytes()).unwrap_or(head).trim_ascii_start();
        let is_json = start.starts_with(b"{") && start[1..].trim_ascii_start().starts_with(b"\"");
        Some(match extension {
            "svg" | "html" | "htm" | "xhtml" => return None,
            _ if start.starts_with(b"<?xml") => Syntax::Xml,
            "json" | "ldtk" | "ldtkl" | "tmj" | "tsj" | "tj" | "jsonc" | "json5" | "jsonl"
            | "ndjson" => Syntax::Json,
            "yaml" | "yml" => Syntax::Yaml,
            "toml" => Syntax::Toml,
            _ if is_json => Syntax::Json,
            "xml" | "tmx" | "tx" | "uxml" | "resx" | "xaml" => Syntax::Xml,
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

/// Gives the name of the format that the file was read as. One that does not parse is still searchable as text.
pub fn extract(syntax: Syntax, source: &str, rule: &TableRule, builder: &mut Builder) -> Format {
    let lines = Lines::of(source);
    let parsed = match syntax {
        _ if source.trim().is_empty() => return syntax.format(),
        Syntax::Json => syntaxes::json(source, &lines),
        Syntax::Yaml => syntaxes::yaml(source),
        Syntax::Toml => syntaxes::toml(source, &lines),
        Syntax::Xml => match xml::parse(source) {
            Ok(root) if table_schema::extract(&root, &lines, builder) => {
                return Format::LubanSchema;
            }
            Ok(root) if tiled::is_tiled_xml(&root) => {
                tiled::xml(root, &lines, builder);
                return Engine::Tiled.into();
            }
            Ok(root) => Ok(markup::tree(&root, &lines)),
            Err(error) => Err(tree::Invalid { cause: error.cause, line: lines.at(error.byte) }),
        },
        Syntax::Ini => ini::parse(source),
        Syntax::Gettext => Ok(gettext::parse(source)),
        Syntax::Yarn | Syntax::Ink => {
            dialogue::extract(syntax, source, builder);
            return syntax.format();
        }
    };
    match parsed {
        Ok(tree) if ldtk::is_ldtk(&tree) => {
            ldtk::extract(&tree, builder);
            Engine::Ldtk.into()
        }
        Ok(tree) if let Some(sort) = tiled::sort_of_json(builder.path(), &tree) => {
            tiled::json(sort, &tree, builder);
            Engine::Tiled.into()
        }
        Ok(tree) => {
            records::write(tree, source, rule, builder);
            syntax.format()
        }
        Err(invalid) => {
            // `.cfg` is used for any syntax at all, and a file of an unknown extension may only begin like JSON.
            let is_claimed =
                Syntax::of(&path::extension(builder.path()).to_ascii_lowercase(), b"").is_some();
            if syntax != Syntax::Ini && (is_claimed || syntax == Syntax::Xml) {
                let message = format!(
                    "not valid {}: {}",
                    syntax.format().to_string().to_uppercase(),
                    invalid.cause
                );
                builder.problem(Severity::Warning, "bad-syntax", Some(invalid.line), message);
            }
            text::plain(source, builder);
            Format::Text
        }
    }
}
