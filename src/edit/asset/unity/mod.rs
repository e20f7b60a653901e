//! The values in Unity's scenes, prefabs and assets.
//!
//! An empty reference is [`Literal::Null`]. A packed list is a call, whose name is the number of
//! bytes of each item.

mod modifications;
mod references;
pub mod style;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use rustc_hash::FxHashMap;

use super::dialect::{
    Change, Dialect, Route, Site, Target, first_route, member_by, not_found, plain_initial,
    plain_type,
};
use super::item::{self, Item, Layout, Splice};
use super::literal::{Literal, Step, steps};
use super::syntax::yaml::{self, Yaml};
use super::types::{Field, Type};
use crate::edit::refused;
use crate::extract::syntaxes::{
    UnityDocument, unity_documents, unity_field_name, unity_instance_roots,
};
use crate::record::MANAGED_REFERENCES;
use crate::util::error::Result;
use crate::util::text::is_listed;
use style::UnityStyle;

/// The values that tie a file together, which no edit may touch.
const STRUCTURE: &str = "\
    m_ObjectHideFlags m_CorrespondingSourceObject m_PrefabInstance m_PrefabAsset m_PrefabParentObject \
    m_PrefabInternal m_GameObject m_EditorHideFlags m_Script m_Name m_EditorClassIdentifier \
    serializedVersion m_Children m_Father m_RootOrder m_Component";
/// Unity's own types that are saved in place, each with the names of its numbers.
const VECTORS: [(&str, &str); 7] = [
    ("Vector2", "xy"),
    ("Vector2Int", "xy"),
    ("Vector3", "xyz"),
    ("Vector3Int", "xyz"),
    ("Vector4", "xyzw"),
    ("Quaternion", "xyzw"),
    ("Color", "rgba"),
];
/// Unity's own classes that a field is known to hold by reference, even before it is saved.
const REFERENCE_CLASSES: &str = "GameObject Transform RectTransform Texture Mesh Animator AudioSource \
    Camera Rigidbody Rigidbody2D SpriteRenderer ParticleSystem Image Button Text TextMeshProUGUI TMP_Text";

pub struct UnityFile {
    text: String,
    documents: Vec<UnityDocument>,
    by_id: FxHashMap<String, usize>,
}

fn is_of_transform(key: &str) -> bool {
    key.starts_with("m_Local")
        || is_listed("m_AnchoredPosition m_SizeDelta m_AnchorMin m_AnchorMax m_Pivot", key)
}

impl UnityFile {
    pub fn parse(text: String) -> UnityFile {
        let documents = unity_documents(&text);
        let by_id =
            documents.iter().enumerate().map(|(index, own)| (own.id.to_string(), index)).collect();
        UnityFile { text, documents, by_id }
    }

    fn document(&self, id: &str) -> Result<&UnityDocument> {
        self.by_id.get(id).map(|index| &self.documents[*index]).ok_or_else(not_found)
    }

    /// The values of a document.
    fn body(&self, id: &str, type_: &Type) -> Result<Item> {
        let mut body = yaml::parse(&self.text, self.document(id)?.body.clone())?
            .children
            .pop()
            .ok_or_else(not_found)?;
        self.read_as_unity(&mut body, type_, Layout::Lines);
        Ok(body)
    }

    /// Corrects what plain YAML makes of Unity's values.
    fn read_as_unity(&self, item: &mut Item, type_: &Type, outer: Layout) {
        let written = self.text[item.span.clone()].trim();
        match (&item.value, type_) {
            _ if item.get("fileID").is_some() => {
                item.value =
                    if item.text_of("fileID") == "0" { Literal::Null } else { item.literal() };
                item.children.clear();
            }
            (_, Type::List(_, Some(width)))
                if written.len().is_multiple_of(2 * width)
                    && written.bytes().all(|digit| digit.is_ascii_hexdigit()) =>
            {
                let number = |digits: &[u8]| {
                    let bytes = u64::from_str_radix(&String::from_utf8_lossy(digits), 16)
                        .unwrap_or(0)
                        .swap_bytes();
                    let spare_bits = 64 - 8 * width;
                    if matches!(type_.item(), Type::Integer(0, _)) {
                        Literal::number(bytes >> spare_bits)
                    } else {
                        Literal::number(bytes as i64 >> spare_bits)
                    }
                };
                item.value = Literal::Call(
                    width.to_string(),
                    written.as_bytes().chunks(2 * width).map(number).collect(),
                );
            }
            // A list that gains its first item goes on the lines below.
            (Literal::List(_), _) if written == "[]" && outer == Layout::Lines => {
                item.span.start -= 1
            }
            (Literal::Null | Literal::Bool(_), _) => item.value = Literal::text(written),
            _ => {}
        }
        let (is_map, layout) = (item.is_map(), item.layout);
        for child in &mut item.children {
            let inner = if is_map {
                type_.field(&child.key).map(|field| field.type_.clone()).unwrap_or_default()
            } else {
                type_.item()
            };
            self.read_as_unity(child, &inner, layout);
        }
    }

    /// The id of an object's transform, which is its first component.
    fn transform_of(&self, object: &Item) -> Option<String> {
        let first = object.get("m_Component")?.children.first()?.children.first()?;
        Some(first.value.text_of("fileID").to_owned())
    }

    /// The documents that hold a site's values: a component's, or an object's and its transform's.
    fn bodies(&self, site: &Site, type_: &Type) -> Result<Vec<Item>> {
        let own = self.body(&site.id, type_)?;
        let transform = self.transform_of(&own).map(|id| self.body(&id, type_)).transpose()?;
        Ok([own].into_iter().chain(transform).collect())
    }

    /// The ids by which an instance means a part. Those of a model's root are told from its overrides.
    fn targets(&self, site: &Site) -> Result<Vec<String>> {
        let known = site.targets.clone().filter(|ids| !ids.is_empty());
        let id = |id: Option<i64>| id.map(|id| id.to_string()).unwrap_or_default();
        Ok(known
            .unwrap_or(unity_instance_roots(&self.text, self.document(&site.id)?).map(id).into()))
    }

    /// The id in this file of an object or component, which may be a part of an instance.
    fn local_id(&self, target: &Target, site: &Site) -> Result<String> {
        let is_transform = target.class.ends_with("Transform");
        let Some(ids) = &site.targets else {
            let transform = if is_transform {
                self.transform_of(&self.body(&site.id, &Type::Unknown)?)
            } else {
                None
            };
            return Ok(transform.unwrap_or(site.id.clone()));
        };
        let wanted = if is_transform { ids.last() } else { ids.first() }
            .and_then(|id| id.parse().ok())
            .zip(site.id.parse().ok());
        let stand_in =
            self.documents.iter().find(|own| own.stands_for.is_some() && own.stands_for == wanted);
        stand_in.map(|own| own.id.to_string()).ok_or_else(|| {
            refused("nothing refers to that part of an instance yet, so the file has no id for it")
                .hint("make this reference in Unity")
        })
    }
}

const MODIFICATIONS: [&str; 2] = ["m_Modification", "m_Modifications"];

impl Dialect for UnityFile {
    fn values(&self, site: &Site, inherited: Option<&Literal>, type_: &Type) -> Result<Literal> {
        let mut values = inherited.cloned().unwrap_or(Literal::Map(Vec::new()));
        if site.targets.is_some() {
            let list = self
                .body(&site.id, &Type::Unknown)?
                .at(&steps(&MODIFICATIONS))
                .ok_or_else(not_found)?
                .literal();
            modifications::lay(list.items(), &self.targets(site)?, &mut values);
        } else {
            values = Literal::Map(
                self.bodies(site, type_)?
                    .iter()
                    .flat_map(|body| body.literal().pairs().to_vec())
                    .collect(),
            );
        }
        values.retain(|key| !is_listed(STRUCTURE, key));
        Ok(values)
    }

    fn write(&self, changes: &[Change]) -> Result<Vec<Splice>> {
        let (syntax, mut all) = (Yaml(UnityStyle::like(&self.text)), Vec::new());
        let mut instances: BTreeMap<&str, (Item, Vec<Literal>)> = BTreeMap::new();
        for change @ Change { site, .. } in changes {
            if site.targets.is_none() {
                for (index, body) in self.bodies(site, &change.type_)?.iter().enumerate() {
                    let mut new = change.applied_to(body.literal(), |_, _, usual| usual);
                    new.retain(|key| {
                        body.get(key).is_some() || index == 0 && change.old.get(key).is_none()
                    });
                    all.extend(item::splices(&self.text, body, &new, &syntax)?);
                }
                continue;
            }
            let (body, list) = match instances.entry(&site.id) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let body = self.body(&site.id, &Type::Unknown)?;
                    let list = body
                        .at(&steps(&MODIFICATIONS))
                        .ok_or_else(not_found)?
                        .literal()
                        .items()
                        .to_vec();
                    entry.insert((body, list))
                }
            };
            let source = body
                .get("m_SourcePrefab")
                .or_else(|| body.get("m_ParentPrefab"))
                .ok_or_else(not_found)?;
            modifications::update(list, change, &self.targets(site)?, &source.value)?;
        }
        for (body, list) in instances.into_values() {
            let mut new = body.literal();
            *new.at_mut(&steps(&MODIFICATIONS)).ok_or_else(not_found)? = Literal::List(list);
            all.extend(item::splices(&self.text, &body, &new, &syntax)?);
        }
        Ok(all)
    }

    fn member(&self, value: &Literal, name: &str) -> Option<Route> {
        member_by(value, name, |key| unity_field_name(key).into())
    }

    fn alias(&self, value: &Literal, name: &str) -> Option<Route> {
        let within = |start: &[&str], rest: &[Step]| {
            Some(([&steps(start), rest].concat(), Type::Unknown))
                .filter(|(path, _)| value.at(path).is_some())
        };
        match name.split_once('.').unwrap_or((name, "")) {
            ("active", "") => first_route(value, &[&["m_IsActive"], &["m_Enabled"]], Type::Bool),
            ("position", axis) => first_route(
                value,
                &[&["m_AnchoredPosition", axis], &["m_LocalPosition", axis]],
                Type::Float,
            ),
            ("rotation", axis) => first_route(value, &[&["m_LocalRotation", axis]], Type::Float),
            ("scale", axis) => first_route(value, &[&["m_LocalScale", axis]], Type::Float),
            ("size", "width") => first_route(value, &[&["m_SizeDelta", "x"]], Type::Float),
            ("size", "height") => first_route(value, &[&["m_SizeDelta", "y"]], Type::Float),
            ("method", "") => first_route(value, &[&["m_MethodName"]], Type::Text),
            ("target", "") => first_route(value, &[&["m_Target"]], Type::Unknown),
            ("argument", "") => {
                let sort = ["Object", "Int", "Float", "String", "Bool"]
                    .get(value.text_of("m_Mode").parse::<usize>().ok()?.checked_sub(2)?)?;
                let type_ = [("Int", Type::INTEGER), ("String", Type::Text), ("Bool", Type::Bool)]
                    .into_iter()
                    .find(|(own, _)| own == sort);
                first_route(
                    value,
                    &[&["m_Arguments", &format!("m_{sort}Argument")]],
                    type_.map(|(_, type_)| type_).unwrap_or_default(),
                )
            }
            (MANAGED_REFERENCES, id) => {
                let index = value
                    .at(&steps(&["references", "RefIds"]))?
                    .items()
                    .iter()
                    .position(|own| own.text_of("rid") == id)?;
                within(&["references", "RefIds", &index.to_string(), "data"], &[])
            }
            // A material has a list for each sort of its shader's properties.
            _ => value.get("m_SavedProperties")?.pairs().iter().find_map(|(sort, list)| {
                let start = [
                    "m_SavedProperties",
                    sort,
                    &list.items().iter().position(|own| own.get(name).is_some())?.to_string(),
                    name,
                ];
                within(&start, &steps(&["m_Texture"]))
                    .map(|(path, _)| (path, Type::Reference("Texture".into())))
                    .or_else(|| within(&start, &[]))
            }),
        }
    }

    fn contents(&self, value: &Literal) -> Vec<Step> {
        Some(steps(&["m_PersistentCalls", "m_Calls"]))
            .filter(|calls| value.at(calls).is_some())
            .unwrap_or_default()
    }

    fn type_of(&self, value: &Literal, declared: &Type) -> Type {
        let (id, is_reference) = (
            value.text_of("fileID"),
            matches!(value, Literal::Null | Literal::Foreign) || value.get("fileID").is_some(),
        );
        match declared {
            Type::Named(class) if is_reference => Type::Reference(class.clone()),
            // Another of the class that is there now will do.
            _ if is_reference => {
                let here = self
                    .document(id)
                    .ok()
                    .filter(|_| value.get("guid").is_none())
                    .map(|own| own.class.as_str());
                let class = here.or(references::IMPORTED
                    .iter()
                    .find(|(_, own)| *own == id)
                    .map(|(class, _)| *class));
                Type::Reference(class.unwrap_or_default().into())
            }
            Type::Named(name)
                if let Some((_, axes)) = VECTORS.iter().find(|(own, _)| own == name) =>
            {
                let number = if name.ends_with("Int") { Type::INTEGER } else { Type::Float };
                Type::Struct(
                    (
                        name.clone(),
                        axes.chars()
                            .map(|axis| Field::of(&axis.to_string(), number.clone()))
                            .collect(),
                    )
                        .into(),
                )
            }
            _ => plain_type(value),
        }
    }

    fn initial(&self, field: &Field) -> Option<(String, Literal)> {
        let value = match (&field.type_, &field.default) {
            (Type::Named(class), _)
                if is_listed(REFERENCE_CLASSES, class)
                    || references::IMPORTED.iter().any(|(own, _)| own == class) =>
            {
                Literal::Null
            }
            (Type::Named(name), None) => {
                let (_, axes) = VECTORS.iter().find(|(own, _)| own == name)?;
                Literal::Map(axes.chars().map(|axis| (axis.into(), Literal::number(0))).collect())
            }
            (Type::Unknown, _) => return None,
            (type_, _) => match (plain_initial(field, &|field| self.initial(field))?, type_) {
                (_, Type::List(_, Some(width))) => Literal::Call(width.to_string(), Vec::new()),
                (Literal::Bool(flag), _) => self.flag(flag),
                (value, _) => value,
            },
        };
        Some((field.saved_names.first()?.clone(), value))
    }

    fn flag(&self, flag: bool) -> Literal {
        Literal::number(u8::from(flag))
    }

    fn has_short_floats(&self) -> bool {
        true
    }

    fn reference(&self, target: Option<&Target>, old: &Literal, _: &Site) -> Result<Literal> {
        let Some(target) = target else { return Ok(Literal::Null) };
        let new = match target.site.as_ref().filter(|_| target.is_in_same_file) {
            Some(site) => Literal::map([("fileID", Literal::Number(self.local_id(target, site)?))]),
            None => references::external(
                target,
                if self.text.contains("m_PrefabParentObject") { "2" } else { "3" },
            )?,
        };
        let is_same = ["fileID", "guid"].iter().all(|key| old.text_of(key) == new.text_of(key));
        Ok(if is_same { old.clone() } else { new })
    }

    fn is_local(&self, value: &Literal) -> bool {
        value.get("fileID").is_some() && value.get("guid").is_none()
    }
}
