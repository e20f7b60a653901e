//! The values in Cocos Creator's scenes, prefabs and assets.
//!
//! An object that is neither a node nor a component is read in the place of its `__id__`. New ones
//! go to the end of the file, so that no other object gets a new number.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::dialect::{
    Change, Dialect, Route, Site, Target, first_route, member_by, not_found, plain_initial,
    plain_type,
};
use super::item::{self, Item, Splice, Spot, Syntax};
use super::literal::{Literal, Step, steps};
use super::overrides;
use super::syntax::json::{self, Json};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::extract::syntaxes::Lines;
use crate::record::path;
use crate::util::error::Result;
use crate::util::text::is_listed;

/// The values that tie a file together, which no edit may touch.
const STRUCTURE: &str = "__type__ _name _objFlags __editorExtras__ _native node __prefab _prefab _id _parent _children _components";
/// The classes that are saved in place.
const VALUE_CLASSES: &str =
    "cc.Vec2 cc.Vec3 cc.Vec4 cc.Quat cc.Color cc.Size cc.Rect cc.Mat4 TypedArray";
/// The names by which an override may mean a node's saved value.
const PUBLIC_NAMES: [(&str, &str); 4] =
    [("position", "_lpos"), ("scale", "_lscale"), ("rotation", "_lrot"), ("eulerAngles", "_euler")];
const SIZE: &str = "_contentSize";

pub struct CocosFile {
    text: String,
    /// The list of objects, or the file's only object.
    root: Item,
    json: Json,
    /// The line on which each object begins.
    lines: Vec<u32>,
    /// The objects that are to be added.
    added: RefCell<Vec<Literal>>,
}

fn is_value(value: &Literal) -> bool {
    is_listed(VALUE_CLASSES, value.text_of("__type__"))
}

fn is_reference(value: &Literal) -> bool {
    value.get("__uuid__").or(value.get("__id__")).is_some()
}

impl CocosFile {
    pub fn parse(text: String) -> Result<CocosFile> {
        let (root, lines, mut json) = (json::parse(&text)?, Lines::of(&text), Json::like(&text));
        json.breaks_all_lists = true;
        let lines = root.children.iter().map(|object| lines.at(object.span.start)).collect();
        Ok(CocosFile { text, root, json, lines, added: RefCell::default() })
    }

    /// The object that a value such as `{"__id__": 7}` points at.
    fn follow(&self, value: Option<&Item>) -> Option<&Item> {
        self.root.children.get(value?.text_of("__id__").parse::<usize>().ok()?)
    }

    /// A value with the objects that belong to it in their places. `seen` ends a cycle.
    fn inlined(&self, item: &Item, seen: &mut Vec<usize>) -> Item {
        let is_own = |object: &&Item| {
            let is_part = object
                .get("_children")
                .or(object.get("_enabled"))
                .or(object.get("_objFlags"))
                .is_some();
            !is_part && seen.len() < 24 && !seen.contains(&object.span.start)
        };
        let source = match self.follow(Some(item)).filter(is_own) {
            Some(object) => object,
            None if item.get("__uuid__").or(item.get("__id__")).is_some() => {
                return Item { value: item.literal(), children: Vec::new(), ..item.clone() };
            }
            None => item,
        };
        seen.push(source.span.start);
        let children = source.children.iter().map(|child| {
            if is_listed(STRUCTURE, &child.key) { child.clone() } else { self.inlined(child, seen) }
        });
        let children = children.collect();
        seen.pop();
        Item {
            key: item.key.clone(),
            span: item.span.clone(),
            whole: item.whole.clone(),
            value: source.value.clone(),
            layout: item.layout,
            children,
        }
    }

    /// The objects that hold a site's values. Cocos Creator 3 keeps a node's size in a component.
    fn bodies(&self, site: &Site) -> Result<Vec<Item>> {
        let own = self.root.at(&site.steps).ok_or_else(not_found)?;
        let components = own.get("_components").into_iter().flat_map(|list| &list.children);
        let transform = components
            .filter_map(|own| self.follow(Some(own)))
            .find(|own| own.text_of("__type__").starts_with("cc.UITransform"));
        Ok([own]
            .into_iter()
            .chain(transform)
            .map(|body| self.inlined(body, &mut Vec::new()))
            .collect())
    }

    /// The list of overrides of the instance that a site is, or is in.
    fn override_list(&self, site: &Site) -> Option<Item> {
        let info = self
            .follow(self.root.at(&site.steps).filter(|_| site.targets.is_some())?.get("_prefab"))?;
        Some(
            self.inlined(
                self.follow(info.get("instance"))?.get("propertyOverrides")?,
                &mut Vec::new(),
            ),
        )
    }

    /// The path of an override, if it is for this site.
    fn path_of(own: &Literal, site: &Site, values: &Literal) -> Option<Vec<Step>> {
        let ids = own.get("targetInfo")?.get("localID")?.items().iter().map(Literal::spelling);
        let mut names: Vec<&str> =
            own.get("propertyPath")?.items().iter().map(Literal::spelling).collect();
        let private = format!("_{}", names.first()?);
        if values.get(names[0]).is_none() {
            let public =
                PUBLIC_NAMES.iter().find(|(name, _)| *name == names[0]).map(|(_, saved)| *saved);
            names[0] =
                public.or(values.get(&private).map(|_| private.as_str())).unwrap_or(names[0]);
        }
        let is_length = names.pop_if(|last| *last == "length").is_some();
        ids.eq(site.targets.iter().flatten())
            .then(|| steps(&names).into_iter().chain(is_length.then_some(Step::Length)).collect())
    }

    fn update(list: &mut Vec<Literal>, change: &Change) -> Result<()> {
        let path_of = |own: &Literal| CocosFile::path_of(own, &change.site, &change.old);
        list.retain(|own| !path_of(own).is_some_and(|path| overrides::is_dropped(change, &path)));
        for (path, value) in overrides::needed(change, &|old, new| {
            is_value(new) || is_reference(new) || old.is_none() && !new.pairs().is_empty()
        })? {
            if path[0] == Step::Key(SIZE.into()) && change.old.get("_lpos").is_some() {
                return Err(refused(
                    "the size of an instance has to be overridden in Cocos Creator",
                ));
            } else if let Some(same) =
                list.iter_mut().rfind(|own| path_of(own).as_ref() == Some(&path))
            {
                same.set("value", value);
                continue;
            }
            let name = |step: &Step| match step {
                Step::Key(key) => Literal::text(key),
                Step::Index(index) => Literal::Text(index.to_string()),
                Step::Length => Literal::text("length"),
            };
            let ids =
                Literal::List(change.site.targets.iter().flatten().map(Literal::text).collect());
            list.push(Literal::map([
                ("__type__", Literal::text("CCPropertyOverrideInfo")),
                (
                    "targetInfo",
                    Literal::map([("__type__", Literal::text("cc.TargetInfo")), ("localID", ids)]),
                ),
                ("propertyPath", Literal::List(path.iter().map(name).collect())),
                ("value", value),
            ]));
        }
        Ok(())
    }

    /// Replaces the objects in a value by their ids, and has them added to the file.
    fn with_ids(&self, value: &Literal) -> Literal {
        let inner = match value {
            Literal::List(items) => {
                Literal::List(items.iter().map(|item| self.with_ids(item)).collect())
            }
            Literal::Map(pairs) => Literal::Map(
                pairs.iter().map(|(key, own)| (key.clone(), self.with_ids(own))).collect(),
            ),
            other => other.clone(),
        };
        if value.get("__type__").is_none() || is_value(value) || self.root.is_map() {
            return inner;
        }
        self.added.borrow_mut().push(inner);
        Literal::map([(
            "__id__",
            Literal::number(self.root.children.len() + self.added.borrow().len() - 1),
        )])
    }
}

impl Syntax for CocosFile {
    fn value(&self, value: &Literal, spot: Spot<'_>) -> String {
        self.json.value(&self.with_ids(value), spot)
    }

    fn entry(&self, key: Option<&str>, value: &Literal, spot: Spot<'_>) -> String {
        self.json.entry(key, &self.with_ids(value), spot)
    }
}

impl Dialect for CocosFile {
    fn pin(&self, site: &mut Site) -> Result<()> {
        let index = match site.line {
            None if self.root.is_map() => return Ok(()),
            None => 0,
            Some(line) => {
                let first = self.lines.partition_point(|own| *own < line);
                Some(first)
                    .filter(|at| {
                        self.lines.get(*at) == Some(&line) && self.lines.get(at + 1) != Some(&line)
                    })
                    .ok_or_else(not_found)?
            }
        };
        site.steps = vec![Step::Index(index)];
        Ok(())
    }

    fn values(&self, site: &Site, inherited: Option<&Literal>, _: &Type) -> Result<Literal> {
        let mut values = match self.override_list(site) {
            Some(list) => {
                let mut values = inherited.cloned().unwrap_or(Literal::Map(Vec::new()));
                for own in list.literal().items() {
                    let laid = CocosFile::path_of(own, site, &values).zip(own.get("value"));
                    laid.into_iter()
                        .for_each(|(path, value)| overrides::lay(&mut values, &path, value));
                }
                values
            }
            None if site.instance_depth < site.names.len() && site.targets.is_some() => {
                return Err(refused("Cocos Creator 2 keeps this instance in step with its prefab, and saves no override").hint("edit the prefab"));
            }
            None => {
                let bodies = self.bodies(site)?;
                let mut values = bodies[0].literal();
                bodies[1..]
                    .iter()
                    .filter_map(|body| body.get(SIZE))
                    .for_each(|size| values.set(SIZE, size.literal()));
                values
            }
        };
        values.retain(|key| !is_listed(STRUCTURE, key));
        Ok(values)
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        let (mut all, mut instances) = (Vec::new(), BTreeMap::new());
        for change in changes {
            if let Some(item) = self.override_list(&change.site) {
                let list = item.literal().items().to_vec();
                CocosFile::update(
                    &mut instances.entry(item.span.start).or_insert((item, list)).1,
                    change,
                )?;
                continue;
            }
            for (index, body) in self.bodies(&change.site)?.iter().enumerate() {
                let mut new = change.applied_to(body.literal(), |_, _, usual| usual);
                new.retain(|key| {
                    body.get(key).is_some() || index == 0 && change.old.get(key).is_none()
                });
                all.extend(item::splices(&self.text, body, &new, self)?);
            }
        }
        for (item, list) in instances.into_values() {
            all.extend(item::splices(&self.text, &item, &Literal::List(list), self)?);
        }
        if let Some(last) = self.root.children.last() {
            let indent = &self.text[item::line_start(&self.text, last.span.start)..last.span.start];
            let splice = |object: &Literal| {
                (
                    last.span.end..last.span.end,
                    format!(",\n{indent}{}", self.json.write(object, Some(indent))),
                )
            };
            all.extend(self.added.borrow().iter().map(splice));
        }
        Ok(all)
    }

    /// Objects that lost their last use can go only from the end. The editor drops the others when
    /// it next saves the file.
    fn tidy(&self, mut text: String) -> String {
        let objects = json::parse(&text)
            .ok()
            .filter(|root| !root.is_map())
            .map(|root| root.children)
            .unwrap_or_default();
        let is_used = |text: &str, index: usize| {
            let number = index.to_string();
            text.split("\"__id__\":").skip(1).any(|rest| {
                rest.trim_start().split(|c: char| !c.is_ascii_digit()).next() == Some(&number)
            })
        };
        for index in (1..objects.len()).rev() {
            if is_used(&text, index) || !is_used(&self.text, index) {
                break;
            }
            text.replace_range(objects[index - 1].span.end..objects[index].span.end, "");
        }
        text
    }

    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        member_by(value, name, |key| key.trim_start_matches("_N$").into())
            .filter(|_| !name.starts_with("__"))
    }

    fn alias(&self, value: &Literal, name: &str) -> Option<Route> {
        let (name, axis) = name.split_once('.').unwrap_or((name, ""));
        let packed = |first: usize| {
            ["x", "y", "z"]
                .iter()
                .position(|own| *own == axis)
                .map(|at| (first + at).to_string())
                .unwrap_or_default()
        };
        match (name, axis) {
            ("active", "") => first_route(value, &[&["_active"], &["_enabled"]], Type::Bool),
            ("position", _) => first_route(
                value,
                &[&["_trs", "array", &packed(0)], &["_lpos", axis], &["_position", axis]],
                Type::Number,
            ),
            ("scale", _) => {
                let oldest = format!("_scale{}", axis.to_uppercase());
                first_route(
                    value,
                    &[
                        &["_trs", "array", &packed(7)],
                        &["_lscale", axis],
                        &["_scale", axis],
                        &[&oldest],
                    ],
                    Type::Number,
                )
                .filter(|_| !axis.is_empty())
            }
            ("size", _) => first_route(value, &[&[SIZE, axis]], Type::Number),
            ("method", "") => first_route(value, &[&["handler"]], Type::Text),
            ("argument", "") => first_route(value, &[&["customEventData"]], Type::Text),
            _ => None,
        }
    }

    fn type_of(&self, value: &Literal, declared: &Type) -> Type {
        let class = self
            .root
            .children
            .get(value.text_of("__id__").parse().unwrap_or(usize::MAX))
            .map(|own| own.text_of("__type__"));
        let class = class
            .unwrap_or(value.text_of("__expectedType__"))
            .strip_prefix("cc.")
            .unwrap_or_default();
        match declared {
            _ if !is_reference(value) && !matches!(value, Literal::Null | Literal::Foreign) => {
                plain_type(value)
            }
            Type::Named(declared) => Type::Reference(declared.clone()),
            _ => Type::Reference(class.into()),
        }
    }

    fn initial(&self, field: &Field) -> Option<(String, Literal)> {
        let value = match (plain_initial(field, &|field| self.initial(field)), &field.type_) {
            (Some(Literal::Map(pairs)), Type::Struct(class)) => {
                Literal::Map([vec![("__type__".into(), Literal::text(&class.0))], pairs].concat())
            }
            (None, Type::Named(_))
                if field.default.as_deref().is_none_or(|text| text.starts_with("null")) =>
            {
                Literal::Null
            }
            (_, Type::Unknown) => return None,
            (value, _) => value?,
        };
        Some((field.saved_names.first()?.clone(), value))
    }

    fn reference(&self, target: Option<&Target>, old: &Literal, _: &Site) -> Result<Literal> {
        let Some(target) = target else { return Ok(Literal::Null) };
        if let Some(mut site) = target.site.clone() {
            if !target.is_in_same_file
                || site.targets.is_some() && site.instance_depth < site.names.len()
            {
                return Err(refused(
                    "a node or component can be referred to only from its own file, and not inside an instance",
                ));
            }
            self.pin(&mut site)?;
            let [Step::Index(index)] = site.steps[..] else { return Err(not_found()) };
            return Ok(Literal::map([("__id__", Literal::number(index))]));
        }
        let mut new = Literal::map([("__uuid__", Literal::Text(uuid_of(target)?))]);
        if old.text_of("__uuid__") == new.text_of("__uuid__") {
            return Ok(old.clone());
        } else if old.get("__expectedType__").is_some()
            || old.get("__uuid__").is_none() && self.text.contains("__expectedType__")
        {
            new.set("__expectedType__", Literal::Text(format!("cc.{}", target.class)));
        }
        Ok(new)
    }

    fn is_local(&self, value: &Literal) -> bool {
        value.get("__id__").is_some()
    }

    /// Cocos Creator 2 saves a property that has a `notify` function under two names.
    fn settle(&self, old: &Literal, new: &mut Literal) -> Result<()> {
        for (key, value) in new
            .pairs()
            .to_vec()
            .iter()
            .filter(|(key, value)| old.get(key).is_some_and(|old| old != value))
        {
            let twin = format!("_N${}", key.trim_start_matches('_'));
            if old.get(&twin) == old.get(key) {
                new.set(&twin, value.clone());
            }
        }
        Ok(())
    }
}

/// The UUID of an asset. A picture's sprite and texture each have their own.
fn uuid_of(target: &Target) -> Result<String> {
    let meta = json::parse(&target.meta)?.literal();
    let parts = meta.get("subMetas").map_or(&[][..], Literal::pairs);
    let part = |name: &str| {
        parts.iter().find(|(key, part)| {
            key == name || part.text_of("name") == name || path::stem(key) == name
        })
    };
    let found = match (&target.part, target.class.as_str()) {
        (Some(name), _) => part(name).map(|(_, part)| part),
        (None, "SpriteFrame") => {
            part("spriteFrame").or_else(|| part(path::stem(&target.path))).map(|(_, part)| part)
        }
        (None, "Texture2D") => Some(part("texture").map_or(&meta, |(_, part)| part)),
        _ => Some(&meta),
    };
    let uuid = found.map(|own| own.text_of("uuid")).filter(|uuid| !uuid.is_empty());
    uuid.map(String::from)
        .ok_or_else(|| refused(format!("{}.meta has no such {}", target.path, target.class)))
}
