//! Works out the hierarchy of a Unity file. The file lists its documents in no order, and ties them
//! together by their ids.

use rustc_hash::FxHashMap;

use super::overrides;
use super::yaml::{Document, Yaml};

const GAME_OBJECT: u32 = 1;
const TRANSFORMS: [u32; 2] = [4, 224];
const PREFAB: u32 = 1001;
const SCENE_ROOTS: u32 = 1_660_057_539;

/// What a document becomes.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// A component, or an object of an asset.
    #[default]
    Component,
    /// A GameObject.
    Object,
    /// A prefab instance.
    Instance,
    /// The document has no record of its own. A transform, for one, is part of its object's record.
    Folded,
}

/// Where one document stands in the hierarchy.
#[derive(Clone, Default)]
pub struct Place {
    /// What the document becomes.
    pub role: Role,
    /// The name of an object or instance. It may be empty.
    pub name: Box<str>,
    /// For an object, the index of its transform's document.
    pub transform: Option<u32>,
    /// The id of the object or transform that the document lies under. For a stripped document it
    /// is the id of its prefab instance.
    above: i64,
    /// For a stripped document, the id in the prefab of the part that it stands for.
    stands_for: i64,
    /// The position among its siblings.
    order: u32,
}

/// The record that an id refers to.
#[derive(Clone, Copy)]
pub struct Holder {
    /// The index of the document that has the record.
    pub document: usize,
    /// If that document is a prefab instance, the id of the part of it that is meant. Otherwise it
    /// is 0.
    pub part: i64,
}

/// The hierarchy of one file.
pub struct Hierarchy {
    /// The place of each document, by its index.
    pub places: Vec<Place>,
    by_id: FxHashMap<i64, u32>,
}

impl Hierarchy {
    /// Works out the hierarchy of a file's documents.
    pub fn of(documents: &[Document<'_>]) -> Hierarchy {
        let by_id =
            documents.iter().zip(0..).map(|(document, index)| (document.id, index)).collect();
        let mut hierarchy = Hierarchy { places: vec![Place::default(); documents.len()], by_id };
        let mut listed: Vec<(i64, u32)> = Vec::new();
        for (index, document) in documents.iter().enumerate() {
            hierarchy.place(index, documents, &mut |items: &[Yaml<'_>]| {
                // Older files key a component by its class's number, and newer ones by `component`.
                let id = |item: &Yaml<'_>| {
                    item.file_id() | item.entries().first().map_or(0, |entry| entry.value.file_id())
                };
                listed.extend(items.iter().map(id).zip(0..));
            });
            if document.is_stripped {
                let id = |keys: [&str; 2]| {
                    keys.into_iter().find_map(|key| document.find_file_id(key)).unwrap_or(0)
                };
                hierarchy.places[index] = Place {
                    role: Role::Folded,
                    above: id(["m_PrefabInstance", "m_PrefabInternal"]),
                    stands_for: id(["m_CorrespondingSourceObject", "m_PrefabParentObject"]),
                    ..Place::default()
                };
            }
        }
        for (id, order) in listed {
            if let Some(holder) = hierarchy.holder(id) {
                hierarchy.places[holder.document].order = order;
            }
        }
        hierarchy
    }

    /// Fills in the place of one document, and passes each ordered list of children in it to
    /// `list`.
    fn place(
        &mut self,
        index: usize,
        documents: &[Document<'_>],
        list: &mut dyn FnMut(&[Yaml<'_>]),
    ) {
        let document = &documents[index];
        let place = &mut self.places[index];
        match document.class {
            _ if document.is_stripped => {}
            GAME_OBJECT => {
                let body = document.parse();
                place.role = Role::Object;
                place.name = body.get("m_Name").text().into();
                let components = body.get("m_Component").items();
                // The first component is the transform. It is skipped, because its id gives the
                // object's order among its siblings.
                list(components.get(1..).unwrap_or_default());
            }
            PREFAB => {
                let body = document.parse();
                // In an older prefab file, a document of this class describes the prefab itself.
                let is_instance = overrides::source_of(&body).is_some();
                place.role = if is_instance { Role::Instance } else { Role::Folded };
                place.above = body.get("m_Modification").get("m_TransformParent").file_id();
                let groups = overrides::groups(&body);
                place.name = overrides::root_name(&groups).into();
                place.order = groups
                    .iter()
                    .find_map(|group| group.value("m_RootOrder")?.parse().ok())
                    .unwrap_or(0);
            }
            SCENE_ROOTS => {
                place.role = Role::Folded;
                list(document.parse().get("m_Roots").items());
            }
            class => {
                place.above = document.find_file_id("m_GameObject").unwrap_or(0);
                let owner = self.by_id.get(&place.above).map(|owner| *owner as usize);
                let is_object = |owner: &usize| {
                    documents[*owner].class == GAME_OBJECT && !documents[*owner].is_stripped
                };
                if let Some(owner) =
                    owner.filter(|owner| TRANSFORMS.contains(&class) && is_object(owner))
                {
                    let body = document.parse();
                    place.role = Role::Folded;
                    list(body.get("m_Children").items());
                    let owner = &mut self.places[owner];
                    owner.transform = Some(index as u32);
                    owner.above = body.get("m_Father").file_id();
                    owner.order = body.get("m_RootOrder").text().parse().unwrap_or(0);
                } else if place.above == 0 {
                    place.name = document.parse().get("m_Name").text().into();
                }
            }
        }
    }

    /// The record that an id of this file means.
    pub fn holder(&self, id: i64) -> Option<Holder> {
        let document = *self.by_id.get(&id).filter(|_| id != 0)? as usize;
        match &self.places[document] {
            Place { role: Role::Folded, above, stands_for, .. } => {
                let document = *self.by_id.get(above)? as usize;
                (self.places[document].role != Role::Folded)
                    .then_some(Holder { document, part: *stands_for })
            }
            _ => Some(Holder { document, part: 0 }),
        }
    }

    /// The object or instance that a document lies under.
    pub fn parent(&self, document: usize) -> Option<Holder> {
        let is_object = |holder: &Holder| self.places[holder.document].role != Role::Component;
        self.holder(self.places[document].above).filter(is_object)
    }

    /// The name that the editor shows for an id. A component goes by the name of its object.
    pub fn name(&self, id: i64) -> Option<&str> {
        let document = self.holder(id)?.document;
        let owner = self.parent(document).filter(|_| self.places[document].role == Role::Component);
        Some(&self.places[owner.map_or(document, |owner| owner.document)].name)
    }

    /// The index of every document that gets a record. Each comes after its parent, and in the
    /// editor's order.
    pub fn in_order(&self) -> Vec<usize> {
        let with_record =
            || (0..self.places.len()).filter(|index| self.places[*index].role != Role::Folded);
        let rank = |index: usize| {
            let place = &self.places[index];
            (
                self.parent(index).map(|parent| parent.document),
                place.role != Role::Component,
                place.order,
                index,
            )
        };
        let mut ranked: Vec<_> = with_record().map(rank).collect();
        ranked.sort_unstable();
        let children = |parent: Option<usize>| {
            let run = ranked.partition_point(|rank| rank.0 < parent)
                ..ranked.partition_point(|rank| rank.0 <= parent);
            ranked[run].iter().rev().map(|rank| rank.3)
        };
        // Objects that are their own ancestors are reached from no root, and come last.
        let mut pending: Vec<usize> = with_record().rev().chain(children(None)).collect();
        let mut is_placed = vec![false; self.places.len()];
        let mut order = Vec::with_capacity(ranked.len());
        while let Some(next) = pending.pop() {
            if !std::mem::replace(&mut is_placed[next], true) {
                order.push(next);
                pending.extend(children(Some(next)));
            }
        }
        order
    }
}
