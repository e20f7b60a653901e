//! The values in Tiled's maps, tilesets and templates, as XML or JSON.
//!
//! Each custom property is a value of its own, under `property:` and its name.

mod xml;

use super::dialect::{
    Change, Dialect, Route, Site, Target, first_route, laid_over, member_by, not_found,
    plain_initial,
};
use super::item::{self, Item, Splice};
use super::literal::{Literal, Step};
use super::places::Places;
use super::syntax::json::{self, Json};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::extract::sheets::{Element, parse_xml};
use crate::record::Kind;
use crate::util::error::Result;
use crate::util::text::is_listed;

const PROPERTY: &str = "property:";
/// The attributes that can be edited, in Tiled's order. A map's or layer's size goes with its tiles.
const OF_OBJECT: &str = "x y width height rotation visible";
const OF_LAYER: &str = "visible offsetx offsety";

enum Tree {
    Xml(Element),
    Json(Item),
}

pub struct TiledFile {
    text: String,
    tree: Tree,
    places: Places,
}

/// The children of an element that count as steps, which adding properties does not shift.
fn parts(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| child.name != "properties")
}

fn add_places(element: &Element, steps: &mut Vec<Step>, places: &mut Places) {
    for (index, child) in parts(element).enumerate().filter(|(_, child)| child.name != "data") {
        steps.push(Step::Index(index));
        places.add(child.line, child.attribute("id").unwrap_or_default(), steps);
        add_places(child, steps, places);
        steps.pop();
    }
}

impl TiledFile {
    pub fn parse(text: String) -> Result<TiledFile> {
        let mut places = Places::default();
        let tree = if text.trim_start().starts_with('<') {
            let root = parse_xml(&text)
                .map_err(|error| refused(format!("it is not valid XML: {}", error.cause)))?;
            add_places(&root, &mut Vec::new(), &mut places);
            Tree::Xml(root)
        } else {
            let root = json::parse(&text)?;
            places = Places::of_json(
                &text,
                &root,
                "id",
                &["layers", "objects", "object", "tilesets", "tiles"],
            );
            Tree::Json(root)
        };
        Ok(TiledFile { text, tree, places })
    }

    fn element<'a>(root: &'a Element, site: &Site) -> Result<&'a Element> {
        let step = |outer: &'a Element, step: &Step| {
            if let Step::Index(index) = step { parts(outer).nth(*index) } else { None }
        };
        site.steps.iter().try_fold(root, step).ok_or_else(not_found)
    }

    /// What a site saves, with its properties as a list under `properties`.
    fn saved(&self, site: &Site) -> Result<Literal> {
        match &self.tree {
            Tree::Json(root) => root.at(&site.steps).map(Item::literal).ok_or_else(not_found),
            Tree::Xml(root) => {
                let element = TiledFile::element(root, site)?;
                let mut values = xml::attributes(&self.text, element).literal();
                xml::properties(&self.text, element)
                    .into_iter()
                    .for_each(|list| values.set("properties", list.literal()));
                element.child("text").into_iter().for_each(|own| {
                    values.set("text", Literal::map([("text", Literal::text(&own.text))]))
                });
                Ok(values)
            }
        }
    }

    /// Gives each property a key of its own. Old JSON has a map of bare values.
    fn spread(saved: &Literal) -> Literal {
        let list = saved.get("properties").cloned().unwrap_or_default();
        let listed = list.items().iter().map(|own| (own.text_of("name"), own.clone()));
        let bare = list
            .pairs()
            .iter()
            .map(|(name, value)| (name.as_str(), Literal::map([("value", value.clone())])));
        let properties = listed.chain(bare).map(|(name, own)| (format!("{PROPERTY}{name}"), own));
        Literal::Map(saved.pairs().iter().cloned().chain(properties).collect())
    }

    /// Puts the properties back under `properties`.
    fn gathered(mut values: Literal) -> Literal {
        let properties =
            values.pairs().iter().filter_map(|(key, own)| Some((key.strip_prefix(PROPERTY)?, own)));
        let list = match values.get("properties") {
            Some(Literal::Map(_)) => Literal::Map(
                properties
                    .map(|(name, own)| (name.into(), own.get("value").cloned().unwrap_or_default()))
                    .collect(),
            ),
            _ => Literal::List(properties.map(|(_, own)| own.clone()).collect()),
        };
        let is_empty = |list: &Literal| list.items().is_empty() && list.pairs().is_empty();
        let was_empty = values.get("properties").is_some_and(is_empty);
        values.retain(|key| {
            !key.starts_with(PROPERTY) && (key != "properties" || was_empty || !is_empty(&list))
        });
        if !is_empty(&list) {
            values.set("properties", list);
        }
        values
    }
}

impl Dialect for TiledFile {
    fn pin(&self, site: &mut Site) -> Result<()> {
        self.places.pin(site)
    }

    fn values(&self, site: &Site, inherited: Option<&Literal>, _: &Type) -> Result<Literal> {
        let names = match site.kind {
            Kind::Object => OF_OBJECT,
            Kind::Layer => OF_LAYER,
            _ => "",
        };
        let default = |name: &str| {
            (
                name.to_owned(),
                match (name, &self.tree) {
                    ("visible", Tree::Json(_)) => Literal::Bool(true),
                    _ => Literal::number(u8::from(name == "visible")),
                },
            )
        };
        let defaults = Literal::Map(names.split_whitespace().map(default).collect());
        let mut values = laid_over(
            TiledFile::spread(&self.saved(site)?),
            Some(&laid_over(inherited.cloned().unwrap_or_default(), Some(&defaults))),
        );
        values.retain(|key| key.starts_with(PROPERTY) || is_listed(names, key) || key == "text");
        // XML does not say that a property is a string, and JSON does.
        if let Literal::Map(pairs) = &mut values {
            pairs
                .iter_mut()
                .filter(|(_, own)| {
                    own.text_of("type") == "string" && matches!(self.tree, Tree::Xml(_))
                })
                .for_each(|(_, own)| own.retain(|key| key != "type"));
        }
        Ok(values)
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        // Tiled saves properties in the order of their names.
        let place =
            |own: &[(String, Literal)], key: &str, usual: usize| match key.starts_with(PROPERTY) {
                true => own
                    .iter()
                    .position(|(own, _)| own.starts_with(PROPERTY) && own.as_str() > key)
                    .unwrap_or(own.len()),
                false => usual.max(1),
            };
        let mut all = Vec::new();
        for change in changes {
            let mut new = TiledFile::gathered(
                change.applied_to(TiledFile::spread(&self.saved(&change.site)?), place),
            );
            all.extend(match &self.tree {
                Tree::Json(root) => item::splices(
                    &self.text,
                    root.at(&change.site.steps).ok_or_else(not_found)?,
                    &new,
                    &Json::like(&self.text),
                )?,
                Tree::Xml(root) => {
                    // XML leaves out what is usual, unless a template says otherwise.
                    for (key, usual) in [("visible", "1"), ("rotation", "0")] {
                        let is_usual = new.text_of(key) == usual
                            && change.old.text_of(key) != usual
                            && change.inherited.is_none();
                        new.retain(|own| own != key || !is_usual);
                    }
                    xml::splices(&self.text, TiledFile::element(root, &change.site)?, &new)?
                }
            });
        }
        Ok(all)
    }

    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        let Some((mut steps, _)) = member_by(value, &format!("{PROPERTY}{name}"), |key| key.into())
        else {
            let is_class = value.get("visible").is_none()
                && !value.pairs().iter().any(|(key, _)| key.starts_with(PROPERTY));
            return member_by(value, name, |key| key.into()).filter(|_| is_class);
        };
        let property = value.at(&steps)?;
        let type_ = match (property.text_of("type"), property.text_of("propertytype")) {
            ("class", _) => Type::Unknown,
            (_, name) if !name.is_empty() => Type::Named(name.into()),
            ("int", _) => Type::INTEGER,
            ("float", _) => Type::Float,
            ("color", _) => Type::Colour,
            ("file", _) => Type::File,
            ("object", _) => Type::Reference("(object)".into()),
            _ => Type::Unknown,
        };
        steps.push(Step::Key("value".into()));
        value.at(&steps).map(|_| (steps, type_))
    }

    fn alias(&self, value: &Literal, name: &str) -> Option<Route> {
        match name.split_once('.').unwrap_or((name, "")) {
            ("active", "") => first_route(value, &[&["visible"]], Type::Bool),
            ("text", "") => first_route(value, &[&["text", "text"]], Type::Text),
            ("rotation", "") => first_route(value, &[&["rotation"]], Type::Float),
            ("position", axis @ ("x" | "y")) => {
                first_route(value, &[&[axis], &[&format!("offset{axis}")]], Type::Float)
            }
            ("size", axis @ ("width" | "height")) => first_route(value, &[&[axis]], Type::Float),
            _ => None,
        }
    }

    /// An item of a list has its type beside its value.
    fn contents(&self, value: &Literal) -> Vec<Step> {
        let is_item =
            value.pairs().len() == 2 && value.get("type").and(value.get("value")).is_some();
        is_item.then(|| Step::Key("value".into())).into_iter().collect()
    }

    fn initial(&self, field: &Field) -> Option<(String, Literal)> {
        let type_ = match field.type_ {
            Type::Bool => "bool",
            Type::Integer(..) => "int",
            Type::Float => "float",
            Type::Text => "string",
            Type::Colour => "color",
            Type::File => "file",
            _ => return None,
        };
        let mut property = Literal::map([
            ("name", Literal::text(&field.name)),
            ("type", Literal::text(type_)),
            ("value", plain_initial(field, &|_| None)?),
        ]);
        property
            .retain(|key| key != "type" || type_ != "string" || matches!(self.tree, Tree::Json(_)));
        Some((format!("{PROPERTY}{}", field.name), property))
    }

    fn reference(&self, target: Option<&Target>, old: &Literal, _: &Site) -> Result<Literal> {
        match (target, old) {
            (None, Literal::Number(_)) => Ok(Literal::number(0)),
            (Some(Target { site: Some(site), is_in_same_file: true, .. }), Literal::Number(_)) => {
                Ok(Literal::number(&site.id))
            }
            (_, Literal::Number(_)) => Err(refused("it takes an object of the same map")),
            _ => Ok(Literal::text(target.map_or("", |target| &target.written_path))),
        }
    }

    /// XML says whether something is visible by a number, but a property's boolean by a word.
    fn settle(&self, _: &Literal, new: &mut Literal) -> Result<()> {
        if let (Tree::Xml(_), Some(Literal::Bool(flag))) = (&self.tree, new.get("visible")) {
            new.set("visible", Literal::number(u8::from(*flag)));
        }
        Ok(())
    }
}
