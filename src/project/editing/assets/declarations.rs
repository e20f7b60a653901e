//! What scripts, tables and level editors declare about the values that are saved for them.

use std::cell::RefCell;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;
use rustc_hash::FxHashMap;

use crate::edit::asset::{Enum, Field, Type};
use crate::link::{Linker, Node, NodeKey, Occurrence, former_names, packed_width};
use crate::record::{Engine, Key, Kind, Value, path};
use crate::util::text::is_listed;

/// Matches the bounds in `[Range(0, 1)]`, `@export_range(0, 1)` and `export(int, 0, 9)`.
static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?:\bRange\(|export_range\(|export ?\((?:int|float),)\s*(-?[\d.]+)f?,\s*(-?[\d.]+)",
    )
    .expect("it is valid")
});
/// Matches a list's type, and the type of its items.
static LIST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(.+)\[\]|(?:[\w.]*\.)?(?:List|Array)[<\[](.+)[>\]]|\[(.+)\])$")
        .expect("it is valid")
});
/// Matches the choices of `@export_enum("A", "B")` and `export(int, "A", "B")`.
static CHOICES: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:export_enum\(|export ?\((?:int|String),\s*)((?:"[^"]*",?\s*)+)\)"#)
        .expect("it is valid")
});

/// Works out types, and keeps those of classes.
pub struct Declarations<'a> {
    pub linker: &'a Linker<'a>,
    by_record: RefCell<FxHashMap<NodeKey, Type>>,
}

impl<'a> Declarations<'a> {
    pub fn new(linker: &'a Linker<'a>) -> Declarations<'a> {
        Declarations { linker, by_record: RefCell::default() }
    }

    /// The type of all values of an occurrence.
    pub fn of(&self, occurrence: &Occurrence) -> Type {
        let (linker, node) = (self.linker, &occurrence.anchor);
        let found = match node.file().format.engine() {
            None => linker.graph.parent(node).filter(|_| node.kind == Kind::Row).map(|table| {
                let columns = || {
                    linker
                        .columns(&table)
                        .iter()
                        .filter(|column| !column.name.starts_with('('))
                        .map(|column| Field::of(&column.name, Type::Unknown))
                        .collect()
                };
                self.kept(&table, columns)
            }),
            Some(Engine::Tiled) => {
                let class = occurrence
                    .layers
                    .iter()
                    .find_map(|layer| self.tiled_type(layer.fields.text("type")?, node));
                class.map(|class| {
                    self.kept(&class, || {
                        class.fields.list("members").iter().filter_map(tiled_member).collect()
                    })
                })
            }
            Some(engine) => {
                linker.script_of(&occurrence.layers).map(|script| self.class(&script, engine))
            }
        };
        found.unwrap_or_default()
    }

    /// A level editor's enum, as the file of `from` means it.
    pub fn enum_named(&self, name: &str, from: &Node) -> Option<Enum> {
        let is_enum = |own: &&Node| own.form() == "enum" && own.file().format == from.file().format;
        let definition = match from.file().format.engine()? {
            Engine::Tiled => self.tiled_type(name, from)?,
            Engine::Ldtk => self
                .linker
                .graph
                .answering(&Key::name(name))
                .iter()
                .filter(is_enum)
                .max_by_key(|own| {
                    (own.version() == from.version(), path::shared_depth(&own.path, &from.path))
                })?
                .clone(),
            _ => return None,
        };
        let is_flags = definition.fields.get("valuesAsFlags") == Some(&Value::Bool(true));
        let number = |index: usize| {
            (definition.fields.text("storageType") == Some("int"))
                .then(|| if is_flags { 1 << index.min(62) } else { index as i64 })
        };
        let members = definition
            .fields
            .list("values")
            .iter()
            .enumerate()
            .map(|(index, name)| (name.to_string(), number(index)));
        Some(Enum { members: members.collect(), is_flags })
    }

    /// A class or enum of the nearest `.tiled-project`.
    fn tiled_type(&self, name: &str, from: &Node) -> Option<Node> {
        let all = self.linker.graph.answering(&Key::name(name)).into_iter();
        let own = all.filter(|own| {
            path::extension(&own.path) == "tiled-project" && own.fields.text("name") == Some(name)
        });
        own.max_by_key(|own| path::shared_depth(&own.path, &from.path))
    }

    fn kept(&self, record: &Node, fields: impl FnOnce() -> Vec<Field>) -> Type {
        if let Some(known) = self.by_record.borrow().get(&record.key()) {
            return known.clone();
        }
        // A class may hold itself.
        self.by_record.borrow_mut().insert(record.key(), Type::Unknown);
        let type_ = Type::Struct((record.name.clone(), fields()).into());
        self.by_record.borrow_mut().insert(record.key(), type_.clone());
        type_
    }

    fn class(&self, class: &Node, engine: Engine) -> Type {
        self.kept(class, || {
            let members = self
                .linker
                .with_bases(class.clone())
                .into_iter()
                .rev()
                .flat_map(|own| self.linker.members(&own));
            let saved =
                members.filter(|member| member.kind == Kind::Field && is_saved(member, engine));
            saved
                .unique_by(|member| member.name.clone())
                .map(|member| self.field(class, &member, engine))
                .collect()
        })
    }

    fn field(&self, class: &Node, member: &Node, engine: Engine) -> Field {
        let held = self.linker.saved_field(class, &member.name).and_then(|(_, held)| held);
        let marks = marks(member);
        let written = member.fields.text("type").unwrap_or_default();
        let mut type_ = self.written_type(written, held.as_ref(), engine);
        if let Some(choices) = CHOICES.captures(&marks) {
            let member = |(index, choice): (usize, &str)| {
                let (name, number) = choice
                    .split_once(':')
                    .map_or((choice, None), |(name, number)| (name, number.parse().ok()));
                (name.to_owned(), (written != "String").then(|| number.unwrap_or(index as i64)))
            };
            let choices = Type::Enum(
                Enum {
                    members: choices[1]
                        .split('"')
                        .skip(1)
                        .step_by(2)
                        .enumerate()
                        .map(member)
                        .collect(),
                    is_flags: false,
                }
                .into(),
            );
            type_ = if matches!(type_, Type::List(..)) { Type::list(choices) } else { choices };
        } else if let Type::List(_, packed) = &mut type_ {
            *packed = packed_width(member, held.as_ref()).filter(|_| engine == Engine::Unity);
        }
        let is_backed = engine == Engine::Unity && member.form() == "property";
        let saved = if is_backed {
            format!("<{}>k__BackingField", member.name)
        } else {
            member.name.clone()
        };
        let bounds = RANGE
            .captures(&marks)
            .filter(|_| !marks.contains("or_greater") && !marks.contains("or_less"));
        Field {
            name: member.name.clone(),
            saved_names: [saved].into_iter().chain(former_names(member)).collect(),
            // What `[SerializeReference]` saves is an id.
            type_: if marks.contains("SerializeReference") { Type::Unknown } else { type_ },
            default: member.fields.text("value").map(String::from),
            range: bounds.and_then(|bounds| bounds[1].parse().ok().zip(bounds[2].parse().ok())),
        }
    }

    /// The type that a script writes so. `held` is the project's own type in it.
    fn written_type(&self, written: &str, held: Option<&Node>, engine: Engine) -> Type {
        let written = written.split('|').next().unwrap_or(written).trim().trim_end_matches('?');
        if let Some(list) = LIST.captures(written) {
            return Type::list(self.written_type(list.extract::<1>().1[0], held, engine));
        }
        let whole = |bits: u32, is_signed: bool| {
            if is_signed {
                Type::Integer(-(1 << (bits - 1)), (1 << (bits - 1)) - 1)
            } else {
                Type::Integer(0, (1 << bits) - 1)
            }
        };
        let name = written.rsplit('.').next().unwrap_or(written);
        match (name, held) {
            _ if name.is_empty()
                || written.contains(['<', '['])
                || is_listed("Array Variant any", name) =>
            {
                Type::Unknown
            }
            (_, Some(held)) if held.form() == "enum" => {
                let members = self
                    .linker
                    .enum_members(held)
                    .iter()
                    .map(|(number, member)| (member.name.clone(), Some(*number)))
                    .collect_vec();
                // A member whose number cannot be worked out is still a choice.
                let is_whole = members.len() == self.linker.graph.children(held).len();
                if members.is_empty() {
                    Type::Unknown
                } else {
                    Type::Enum(
                        Enum { members, is_flags: !is_whole || marks(held).contains("Flags") }
                            .into(),
                    )
                }
            }
            (_, Some(held)) if self.is_saved_in_place(held, engine) => self.class(held, engine),
            (_, Some(held)) if is_listed("class interface", held.form()) || held.is_file() => {
                Type::Reference(held.name.clone())
            }
            ("bool" | "boolean" | "Boolean", _) => Type::Bool,
            ("string" | "String", _) => Type::Text,
            ("float" | "double" | "Float" | "CCFloat" | "number" | "Number", _) => Type::Float,
            ("int", _) if engine == Engine::Unity => whole(32, true),
            ("int" | "long" | "Integer" | "CCInteger", _) => Type::INTEGER,
            ("byte" | "sbyte", _) => whole(8, name == "sbyte"),
            ("short" | "ushort", _) => whole(16, name == "short"),
            ("uint", _) => whole(32, false),
            ("ulong", _) => whole(64, false),
            _ => Type::Named(name.into()),
        }
    }

    /// Whether a field of this class holds the class's values, and not a reference.
    fn is_saved_in_place(&self, class: &Node, engine: Engine) -> bool {
        let is_interface = |base: &String| {
            base.strip_prefix('I').is_some_and(|rest| rest.starts_with(char::is_uppercase))
        };
        let top = self.linker.with_bases(class.clone()).pop().unwrap_or(class.clone());
        engine != Engine::Godot
            && is_listed("class struct", class.form())
            && top.fields.list("bases").iter().all(|base| is_interface(&base.to_string()))
    }
}

/// A member's attributes and signature, in which its engine's marks stand.
fn marks(member: &Node) -> String {
    member.fields.list("attributes").iter().chain(member.fields.get("signature")).join(" ")
}

fn is_saved(member: &Node, engine: Engine) -> bool {
    let marks = marks(member);
    let has = |words: &str| {
        marks.split(|c: char| !c.is_alphanumeric()).any(|word| is_listed(words, word))
    };
    let modifiers = member
        .fields
        .text("signature")
        .unwrap_or_default()
        .split(['=', '{'])
        .next()
        .unwrap_or_default();
    let is = |words: &str| modifiers.split_whitespace().any(|word| is_listed(words, word));
    match engine {
        Engine::Unity => {
            (has("SerializeField SerializeReference") || is("public") && member.form() == "field")
                && !is("static const readonly")
                && !has("NonSerialized")
        }
        Engine::Godot => has("export Export"),
        // A script of Cocos Creator 2 lists its properties with no mark, and assigns its other fields.
        _ => {
            has("property type serializable integer float")
                || member.fields.text("language") == Some("javascript")
                    && !marks.starts_with("this.")
        }
    }
}

fn tiled_member(member: &Value) -> Option<Field> {
    let member = member.as_map()?;
    let type_ = match member.text("type")? {
        _ if member.has("propertyType") => return None,
        "bool" => Type::Bool,
        "int" => Type::INTEGER,
        "float" => Type::Float,
        "string" => Type::Text,
        "color" => Type::Colour,
        "file" => Type::File,
        _ => return None,
    };
    let default = member
        .get("value")
        .map(|value| value.as_text().map_or(value.to_string(), |text| format!("\"{text}\"")));
    Some(Field { default, ..Field::of(member.text("name")?, type_) })
}
