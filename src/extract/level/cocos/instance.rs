//! Reads the changes that an instance of Cocos Creator 3 makes to its prefab.

use indexmap::IndexMap;

use super::ids::part_number;
use super::values::{Pointer, Reader, numbers};
use super::writer::Writer;
use crate::extract::data::Data;
use crate::extract::level::{self, Placed};
use crate::record::{Kind, Ordinal};

/// The changes to one part of a prefab.
pub struct Changes<'a> {
    pub name: Option<String>,
    pub placed: Placed,
    pub reader: Reader<'a>,
    line: u32,
}

/// The changes of an instance, by the number of the part that they are for.
pub fn changes<'a>(instance: &'a Data, writer: &Writer<'a>) -> IndexMap<String, Changes<'a>> {
    let (objects, mut all) = (writer.objects, IndexMap::new());
    for change in objects.all(instance, "propertyOverrides") {
        let Some((target, value)) = objects.get(change, "targetInfo").zip(change.get("value"))
        else {
            continue;
        };
        let changes = all.entry(writer.part_in(target)).or_insert_with(|| Changes {
            name: None,
            placed: Placed { is_scripted: true, ..Placed::default() },
            reader: Reader::new(objects),
            line: change.line,
        });
        changes.add(&path_of(objects.all(change, "propertyPath").map(Data::text)), value);
    }
    all
}

/// The number of the prefab's root, from the `PrefabInfo` of an instance.
pub fn root_number(info: &Data) -> String {
    part_number([info.text_of("fileId")])
}

/// Adds an `override` below `instance` for each part that is changed.
pub fn add_overrides(
    all: IndexMap<String, Changes<'_>>,
    instance: Ordinal,
    writer: &mut Writer<'_>,
) {
    for (part, Changes { name, mut placed, reader, line }) in all {
        (placed.form, placed.is_unnamed) = ("override", name.is_none());
        placed.more.push("under", part);
        let ordinal = level::add(
            instance,
            Kind::Component,
            name.as_deref().unwrap_or("override"),
            line,
            writer.builder,
        );
        writer.write(ordinal, placed, reader);
    }
}

impl Changes<'_> {
    fn add(&mut self, path: &str, value: &Data) {
        let placed = &mut self.placed;
        let vector = || Some(level::vector(&numbers(Some(value), ["x", "y", "z"])?));
        match path {
            "_name" | "name" => self.name = Some(value.text()),
            "_lpos" | "position" => placed.position = vector(),
            "_lscale" | "scale" => placed.scale = vector(),
            "_lrot" | "rotation" => {
                placed.rotation =
                    numbers(Some(value), ["x", "y", "z", "w"]).map(|parts| level::vector(&parts))
            }
            "_contentSize" => {
                placed.size = numbers(Some(value), ["width", "height"])
                    .map(|[width, height]| level::size(width, height))
            }
            "_active" | "active" | "_enabled" => placed.active = Some(value.text() == "true"),
            "_euler" | "eulerAngles" | "_layer" => {}
            _ if let Some(event) =
                path.strip_suffix("].handler").map(|event| format!("{event}]")) =>
            {
                placed.properties.push(format!("{event}.method"), value.text());
                let handler =
                    Pointer::Handler { node: None, class: String::new(), method: value.text() };
                self.reader.pointers.push((handler, event, value.line));
            }
            _ => placed.properties.push(
                path.replace("].customEventData", "].argument"),
                self.reader.value(value, path),
            ),
        }
    }
}

/// Writes the steps to a property as Unity's overrides have them, such as `drops[2].count`.
fn path_of(steps: impl Iterator<Item = String>) -> String {
    steps.fold(String::new(), |path, step| match step.parse::<usize>() {
        _ if path.is_empty() => step,
        Ok(index) => format!("{path}[{index}]"),
        Err(_) if step == "length" => path + ".Array.size",
        Err(_) => format!("{path}.{step}"),
    })
}
