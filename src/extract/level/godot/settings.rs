//! Reads `project.godot`. Each section, autoload and input action becomes an entry.

use super::syntax::{Section, Variant};
use super::values::{Pointer, Reader, address};
use crate::extract::builder::{Builder, FILE};
use crate::extract::level;
use crate::extract::lines::Lines;
use crate::record::{Kind, LinkKind, Value};
use crate::util::text::{one_line, some_of};

/// Adds the entries of a parsed `project.godot`.
pub fn extract(sections: &[Section], lines: &Lines, builder: &mut Builder) {
    let mut reader = Reader::new(builder.path(), sections);
    builder.file().summary = "Godot project".into();
    for section in &sections[1..] {
        let holder = builder.add(FILE, Kind::Entry, &section.tag);
        let keys: Vec<&str> = section.properties.iter().map(|pair| pair.key.as_str()).collect();
        (builder.record(holder).line, builder.record(holder).summary) =
            (Some(lines.at(section.byte)), some_of(&keys, 8));
        for pair in &section.properties {
            let line = Some(lines.at(pair.byte));
            let (form, value): (&str, Value) = match section.tag.as_str() {
                // A leading star says that the autoload is also a global name.
                "autoload" => ("autoload", pair.value.text().trim_start_matches('*').into()),
                "input" => (
                    "action",
                    pair.value
                        .get("events")
                        .unwrap_or(&pair.value)
                        .items()
                        .iter()
                        .map(event)
                        .collect::<Vec<_>>()
                        .into(),
                ),
                _ => {
                    let mut value = reader.value(&pair.value, &pair.key, pair.byte);
                    level::take_digest(&mut value);
                    builder.record(holder).fields.push(pair.key.as_str(), value);
                    continue;
                }
            };
            let ordinal = builder.add(holder, Kind::Entry, &pair.key);
            if let Some(written) = value.as_text() {
                builder.link(
                    ordinal,
                    LinkKind::Instances,
                    address(builder.path(), written, ""),
                    "",
                    line,
                );
            }
            let record = builder.record(ordinal);
            record.line = line;
            record.summary = one_line(&format!("{form}: {value}"), 160);
            record.fields.push("form", form);
            record.fields.push("value", value);
        }
        for (pointer, via, byte) in std::mem::take(&mut reader.pointers) {
            if let Pointer::File(address) = pointer {
                builder.link(holder, LinkKind::Refers, address, &via, lines.at(byte));
            }
        }
        if let Some(name) = section.property("config/name") {
            builder.file().summary =
                one_line(&format!("Godot project: {}", name.value.text()), 200);
        }
    }
}

/// Describes an input event. `Object(InputEventKey, "keycode": 32, …)` gives `Key Space`.
fn event(event: &Variant) -> String {
    let settings = event.items().get(1..).unwrap_or_default().chunks_exact(2);
    let codes = settings.filter(|pair| {
        pair[0].text().ends_with("code") && pair[0].text() != "unicode"
            || ["button_index", "axis"].contains(&&*pair[0].text())
    });
    let code =
        codes.filter_map(|pair| pair[1].numbers().first().copied()).fold(0.0, f64::max) as u32;
    let sort = event.text().replace("InputEvent", "");
    match char::from_u32(code).filter(|_| sort == "Key") {
        Some(' ') => "Key Space".into(),
        Some(letter) if letter.is_ascii_graphic() => format!("Key {letter}"),
        _ => format!("{sort} {code}"),
    }
}
