//! Reads and writes values in Godot's syntax, and keeps a file's list of external resources.
//!
//! An external resource is a call whose arguments are its path, its uid and its type, so that it
//! means the same in any file.

use std::cell::RefCell;
use std::ops::Range;

use itertools::Itertools;

use crate::edit::asset::item::{Item, Layout, Splice, Spot, Syntax, line_end};
use crate::edit::asset::literal::Literal;
use crate::edit::asset::syntax::is_plain_number;
use crate::extract::syntaxes::{GodotSection, godot_outline};

pub const EXTERNAL: &str = "ExtResource";

/// One line `[ext_resource …]`.
#[derive(Clone)]
struct External {
    id: String,
    /// The path, the uid and the type.
    parts: Vec<Literal>,
    /// The bytes of the line, unless it is new.
    line: Option<Range<usize>>,
    is_changed: bool,
}

/// The syntax of one file.
pub struct GodotText {
    pub text: String,
    /// Whether the file is from Godot 3, which puts spaces inside brackets.
    pub is_old: bool,
    externals: RefCell<Vec<External>>,
}

impl GodotText {
    pub fn new(text: String, sections: &[GodotSection]) -> GodotText {
        let external = |section: &GodotSection| External {
            id: section.text("id"),
            parts: ["path", "uid", "type"].map(|key| Literal::Text(section.text(key))).into(),
            line: Some(section.byte..line_end(&text, section.byte)),
            is_changed: false,
        };
        let externals: Vec<_> =
            sections.iter().filter(|section| section.tag == "ext_resource").map(external).collect();
        let is_old = sections.iter().any(|section| {
            section.tag.starts_with("gd_") && ["1", "2"].contains(&&*section.text("format"))
        });
        GodotText { text, is_old, externals: externals.into() }
    }

    /// Reads the value that begins at the byte `at` of `text`.
    pub fn item(&self, text: &str, at: usize) -> Option<Item> {
        let outline = godot_outline(text, at)?;
        let (span, head) = (at..outline.end, outline.head);
        let parts: Vec<Item> =
            outline.parts.iter().map(|part| self.item(text, *part)).collect::<Option<_>>()?;
        let written = &text[span.clone()];
        let scalar = match (outline.bracket, outline.string) {
            (Some('['), _) => return Some(Item::list(span, Layout::Commas, parts)),
            (Some('{'), _) => {
                let pairs = parts.into_iter().tuples().map(|(key, value): (Item, Item)| {
                    value.under(&text[key.span.clone()], key.span.start)
                });
                return Some(Item::map(span, Layout::Commas, pairs.collect()));
            }
            (Some(_), _) if head == EXTERNAL => {
                let id = parts.first()?.value.spelling();
                Literal::Call(
                    head.into(),
                    self.externals
                        .borrow()
                        .iter()
                        .find(|own| own.id == id)
                        .map(|own| own.parts.clone())
                        .unwrap_or_default(),
                )
            }
            (Some(_), _) => {
                return Some(Item {
                    value: Literal::Call(head.into(), Vec::new()),
                    ..Item::list(span, Layout::Commas, parts)
                });
            }
            (None, Some(string)) if head.is_empty() => Literal::Text(string),
            (None, Some(string)) => Literal::Call(head.into(), vec![Literal::Text(string)]),
            _ if written == "null" => Literal::Null,
            _ if is_plain_number(written) => Literal::number(written),
            _ => written.parse().map_or_else(|_| Literal::Raw(written.into()), Literal::Bool),
        };
        Some(Item::leaf(span, scalar))
    }

    fn bracketed(&self, [open, close]: [&str; 2], parts: &str) -> String {
        if self.is_old {
            format!("{open} {parts} {close}")
        } else {
            format!("{open}{parts}{close}")
        }
    }

    fn use_of(&self, id: &str) -> String {
        EXTERNAL.to_owned()
            + &self
                .bracketed(["(", ")"], &if self.is_old { id.into() } else { format!("\"{id}\"") })
    }

    /// The id of an external resource, which is listed if it is new. It takes over the line of the
    /// resource that it replaces, if nothing else uses that.
    fn id_of(&self, parts: &[Literal], old: &str) -> String {
        let mut all = self.externals.borrow_mut();
        if let Some(known) = all.iter().find(|own| own.parts.first() == parts.first()) {
            return known.id.clone();
        }
        if let Some(replaced) = all
            .iter_mut()
            .find(|own| self.use_of(&own.id) == old && self.text.matches(old).count() == 1)
        {
            (replaced.parts, replaced.is_changed) = (parts.to_vec(), true);
            return replaced.id.clone();
        }
        let numbers = all.iter().filter_map(|own| own.id.split('_').next()?.parse::<u64>().ok());
        let (number, hash) =
            (numbers.max().unwrap_or(0) + 1, blake3::hash(parts[0].spelling().as_bytes()).to_hex());
        let id = if self.is_old { number.to_string() } else { format!("{number}_{}", &hash[..5]) };
        all.push(External { id: id.clone(), parts: parts.to_vec(), line: None, is_changed: true });
        id
    }

    fn write(&self, value: &Literal, old: &str) -> String {
        let list = |items: &[Literal]| items.iter().map(|item| self.write(item, "")).join(", ");
        match value {
            Literal::Null | Literal::Foreign => "null".into(),
            Literal::Text(text) => {
                format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
            }
            Literal::List(items) => self.bracketed(["[", "]"], &list(items)),
            Literal::Map(pairs) if pairs.is_empty() => {
                if self.is_old { "{\n}" } else { "{}" }.into()
            }
            Literal::Map(pairs) => {
                let key = |key: &str| {
                    if godot_outline(key, 0).is_some_and(|own| {
                        own.string.is_some()
                            || !key.starts_with(char::is_alphabetic)
                            || own.bracket.is_some()
                    }) {
                        key.into()
                    } else {
                        self.write(&Literal::text(key), "")
                    }
                };
                format!(
                    "{{\n{}\n}}",
                    pairs
                        .iter()
                        .map(|(name, value)| format!("{}: {}", key(name), self.write(value, "")))
                        .join(",\n")
                )
            }
            Literal::Call(name, parts) if name == EXTERNAL && !parts.is_empty() => {
                self.use_of(&self.id_of(parts, old))
            }
            Literal::Call(mark, parts) if ["&", "^", "@"].contains(&&**mark) => {
                mark.clone() + &list(parts)
            }
            Literal::Call(name, parts) if name == "NodePath" => format!("{name}({})", list(parts)),
            Literal::Call(name, parts) => name.clone() + &self.bracketed(["(", ")"], &list(parts)),
            other => other.spelling().into(),
        }
    }

    /// The splices that list the resources which the written values need. `header_end` is where
    /// the file's first line ends.
    pub fn external_splices(&self, header_end: usize) -> Vec<Splice> {
        let all = self.externals.borrow();
        let mut last = all.iter().filter_map(|own| Some(own.line.as_ref()?.end)).max();
        let splice = |own: &External| {
            let [path, uid, type_] = [0, 1, 2].map(|index| self.write(&own.parts[index], ""));
            let line = match uid.as_str() {
                _ if self.is_old => {
                    format!("[ext_resource path={path} type={type_} id={}]", own.id)
                }
                "\"\"" => format!("[ext_resource type={type_} path={path} id=\"{}\"]", own.id),
                _ => format!("[ext_resource type={type_} uid={uid} path={path} id=\"{}\"]", own.id),
            };
            let gap = if last.is_some() { "\n" } else { "\n\n" };
            let end = *last.get_or_insert(header_end);
            own.line.clone().map_or((end..end, format!("{gap}{line}")), |bytes| (bytes, line))
        };
        all.iter().filter(|own| own.is_changed).map(splice).collect()
    }

    /// Takes the resources that are no longer used out of `new`, and corrects `load_steps`.
    pub fn without_unused(&self, mut new: String) -> String {
        let count = |text: &str| text.matches("\n[ext_resource ").count();
        for own in self.externals.borrow().iter() {
            let is_dropped =
                self.text.contains(&self.use_of(&own.id)) && !new.contains(&self.use_of(&own.id));
            let line =
                own.line.clone().filter(|_| is_dropped).and_then(|line| new.find(&self.text[line]));
            if let Some(start) = line {
                let from = if count(&new) == 1 { new[..start].trim_end().len() } else { start };
                let end = line_end(&new, start);
                let to = if count(&new) == 1 {
                    end
                } else {
                    new[end..].find('\n').map_or(end, |length| end + length + 1)
                };
                new.replace_range(from..to, "");
            }
        }
        let header = &new[..line_end(&new, 0)];
        let steps = header
            .split_once("load_steps=")
            .and_then(|(_, rest)| rest.split(' ').next()?.parse::<usize>().ok());
        match steps {
            Some(steps) => new.replacen(
                &format!("load_steps={steps}"),
                &format!("load_steps={}", (steps + count(&new)).saturating_sub(count(&self.text))),
                1,
            ),
            None => new,
        }
    }
}

impl Syntax for GodotText {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        match spot.layout {
            // These are all properties of a section.
            Layout::Lines => value
                .pairs()
                .iter()
                .map(|(key, value)| format!("\n{key} = {}", self.write(value, "")))
                .collect(),
            _ => self.write(value, spot.old),
        }
    }

    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String {
        let sign = if spot.outer == Layout::Lines { " = " } else { ": " };
        key.map(|key| [key, sign].concat()).unwrap_or_default() + &self.write(value, "")
    }
}
