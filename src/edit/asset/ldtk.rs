//! The values of LDtk's levels and entities.
//!
//! A field is saved twice. Games read `__value`, and the editor reads `realEditorValues`.

use super::dialect::{Change, Dialect, Route, Site, Target, first_route, not_found};
use super::item::{self, Item, Splice};
use super::literal::{Literal, Step, steps};
use super::places::Places;
use super::syntax::json::{self, Json};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::util::error::Result;
use crate::util::text::is_listed;

const FIELDS: &str = "fieldInstances";
const EDITED: &str = "fieldInstances px width height visible __grid __worldX __worldY";
/// The side of a cell in the entity's layer, which is kept beside the entity's own values.
const GRID_SIZE: &str = "(grid size)";

pub struct LdtkFile {
    text: String,
    root: Item,
    places: Places,
}

impl LdtkFile {
    pub fn parse(text: String) -> Result<LdtkFile> {
        let root = json::parse(&text)?;
        let places = Places::of_json(
            &text,
            &root,
            "iid",
            &["worlds", "levels", "layerInstances", "entityInstances"],
        );
        Ok(LdtkFile { text, root, places })
    }

    /// The id of the world that a level is in.
    fn world_of(&self, level: &str) -> Option<&str> {
        let has_level = |world: &&Item| {
            world
                .get("levels")
                .is_some_and(|all| all.children.iter().any(|own| own.text_of("iid") == level))
        };
        let world = self.root.get("worlds").and_then(|all| all.children.iter().find(has_level));
        let named = || self.text.split_once("\"worldIid\":")?.1.split('"').nth(1);
        world
            .map(|world| world.text_of("iid"))
            .or(Some(self.root.text_of("dummyWorldIid")).filter(|id| !id.is_empty()))
            .or_else(named)
    }
}

fn type_named(name: &str) -> Type {
    match name {
        _ if let Some(item) = name.strip_prefix("Array<") => {
            Type::list(type_named(item.trim_end_matches('>')))
        }
        _ if let Some((_, name)) = name.split_once("Enum.") => Type::Named(name.into()),
        "Int" => Type::INTEGER,
        "Float" => Type::Float,
        "Bool" => Type::Bool,
        "String" | "Multilines" => Type::Text,
        "Color" => Type::Colour,
        "FilePath" => Type::File,
        "EntityRef" => Type::Reference("(object)".into()),
        "Point" => Type::Struct(
            (name.into(), ["cx", "cy"].map(|axis| Field::of(axis, Type::INTEGER)).into()).into(),
        ),
        _ => Type::Unknown,
    }
}

/// One value as the editor saves it.
fn editor_value(value: &Literal, type_: &Type) -> Literal {
    let joined = |keys: &[&str]| {
        Literal::Text(keys.iter().map(|key| value.text_of(key)).collect::<Vec<_>>().join(","))
    };
    let (id, parameter) = match type_ {
        _ if *value == Literal::Null => return Literal::Null,
        Type::Integer(..) => ("V_Int", value.clone()),
        Type::Float => ("V_Float", value.clone()),
        Type::Bool => ("V_Bool", value.clone()),
        Type::Colour => (
            "V_Int",
            Literal::number(
                value
                    .spelling()
                    .get(1..7)
                    .and_then(|hex| u32::from_str_radix(hex, 16).ok())
                    .unwrap_or(0),
            ),
        ),
        Type::Reference(_) => ("V_String", joined(&["entityIid"])),
        Type::Struct(_) => ("V_String", joined(&["cx", "cy"])),
        _ if value.is_nested() => ("V_String", joined(&["x", "y", "w", "h"])),
        _ => {
            ("V_String", Literal::Text(value.spelling().replace('\\', "\\\\").replace('\n', "\\n")))
        }
    };
    Literal::map([("id", Literal::text(id)), ("params", Literal::List(vec![parameter]))])
}

impl Dialect for LdtkFile {
    fn pin(&self, site: &mut Site) -> Result<()> {
        self.places.pin(site)
    }

    fn values(&self, site: &Site, _: Option<&Literal>, _: &Type) -> Result<Literal> {
        let own = self
            .root
            .at(&site.steps)
            .ok_or_else(not_found)?
            .children
            .iter()
            .filter(|own| is_listed(EDITED, &own.key));
        let mut values = Literal::Map(own.map(|own| (own.key.clone(), own.literal())).collect());
        let layer = self
            .root
            .at(&site.steps[..site.steps.len().saturating_sub(2)])
            .and_then(|layer| layer.get("__gridSize"));
        layer.into_iter().for_each(|size| values.set(GRID_SIZE, size.literal()));
        Ok(values)
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        let (json, mut all) = (Json::like(&self.text), Vec::new());
        for change in changes {
            for own in &self.root.at(&change.site.steps).ok_or_else(not_found)?.children {
                all.extend(
                    change
                        .new
                        .get(&own.key)
                        .map(|new| item::splices(&self.text, own, new, &json))
                        .transpose()?
                        .into_iter()
                        .flatten(),
                );
            }
        }
        Ok(all)
    }

    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        let Some(fields) = value.get(FIELDS) else {
            return first_route(value, &[&[name]], Type::Unknown);
        };
        let index = fields
            .items()
            .iter()
            .position(|own| own.text_of("__identifier").eq_ignore_ascii_case(name))?;
        first_route(
            value,
            &[&[FIELDS, &index.to_string(), "__value"]],
            type_named(fields.items()[index].text_of("__type")),
        )
    }

    fn alias(&self, value: &Literal, name: &str) -> Option<Route> {
        match name {
            "position.x" => first_route(value, &[&["px", "0"]], Type::INTEGER),
            "position.y" => first_route(value, &[&["px", "1"]], Type::INTEGER),
            "size.width" | "size.height" => {
                first_route(value, &[&[&name["size.".len()..]]], Type::INTEGER)
            }
            "active" => first_route(value, &[&["visible"]], Type::Bool),
            _ => None,
        }
    }

    fn is_loose(&self) -> bool {
        true
    }

    fn reference(&self, target: Option<&Target>, old: &Literal, _: &Site) -> Result<Literal> {
        let Some(target) = target else { return Ok(Literal::Null) };
        let [entity, layer, level, ..] = &target.ids[..] else {
            return Ok(Literal::text(&target.written_path));
        };
        let world = self.world_of(level).or(old.get("worldIid").map(Literal::spelling));
        let world = world.ok_or_else(|| {
            refused("the id of its world is not in this file").hint("make this reference in LDtk")
        })?;
        Ok(Literal::map(
            [
                ("entityIid", &**entity),
                ("layerIid", layer),
                ("levelIid", level),
                ("worldIid", world),
            ]
            .map(|(key, id)| (key, Literal::text(id))),
        ))
    }

    fn settle(&self, old: &Literal, new: &mut Literal) -> Result<()> {
        let fields =
            new.at_mut(&steps(&[FIELDS])).and_then(Literal::items_mut).into_iter().flatten();
        for (field, before) in fields
            .zip(old.get(FIELDS).map_or(&[][..], Literal::items))
            .filter(|(field, before)| *field != *before)
        {
            let (type_, value) = (
                type_named(field.text_of("__type")),
                field.get("__value").cloned().unwrap_or_default(),
            );
            let part = |key| before.get(key).map_or(&[][..], Literal::items);
            // An item that is as it was may stand for the field's default.
            let item = |(index, own): (usize, &Literal)| match part("realEditorValues").get(index) {
                Some(saved) if part("__value").get(index) == Some(own) => saved.clone(),
                _ => editor_value(own, &type_.item()),
            };
            let values = match &value {
                Literal::List(items) => items.iter().enumerate().map(item).collect(),
                Literal::Null if matches!(type_, Type::List(..) | Type::Bool | Type::Colour) => {
                    return Err(refused("LDtk has no empty value of that type"));
                }
                Literal::Null => Vec::new(),
                single => vec![editor_value(single, &type_)],
            };
            field.set("realEditorValues", Literal::List(values));
        }
        let number = |values: &Literal, path: &[Step]| values.at(path).and_then(Literal::as_number);
        for (axis, world) in [("0", "__worldX"), ("1", "__worldY")] {
            let Some((from, to)) = number(old, &steps(&["px", axis]))
                .zip(number(new, &steps(&["px", axis])))
                .filter(|(from, to)| from != to)
            else {
                continue;
            };
            number(old, &steps(&[world]))
                .into_iter()
                .for_each(|place| new.set(world, Literal::number(place + to - from)));
            if let Some((size, cell)) =
                number(old, &steps(&[GRID_SIZE])).zip(new.at_mut(&steps(&["__grid", axis])))
            {
                *cell = Literal::number((to / size.max(1.0)).floor());
            }
        }
        Ok(())
    }
}
