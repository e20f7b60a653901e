//! Finds what a new reference is to lead to, and checks that it is of its field's class.

use std::cell::RefCell;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::declarations::Declarations;
use super::sites;
use crate::edit::asset::{Enum, Lookup, Target};
use crate::edit::paths::relative;
use crate::edit::{needs_force, refused};
use crate::link::{Linker, Node, Occurrence, godot_bases};
use crate::record::{Engine, Key, Kind, media_sort, path};
use crate::util::error::{Error, Result};
use crate::util::text::is_listed;

/// The classes that anything is of.
const ANY_CLASS: &str = "Object Resource Asset (file)";
/// By sort of media or by extension, a file's classes in Unity, Godot and Cocos Creator. Without a
/// field's class to go by, the first one is meant.
const FILE_CLASSES: [(&str, [&str; 3]); 9] = [
    ("image", ["Sprite Texture2D", "Texture2D", "SpriteFrame Texture2D"]),
    ("sound", ["AudioClip", "AudioStream", "AudioClip"]),
    ("font", ["Font", "FontFile DynamicFontData", "Font"]),
    ("video", ["VideoClip", "VideoStream", "VideoClip"]),
    ("model tscn scn prefab", ["", "PackedScene", "Prefab"]),
    ("unity scene fire", ["SceneAsset", "", "SceneAsset"]),
    ("shader gdshader effect", ["Shader", "Shader", "EffectAsset"]),
    ("cs gd", ["MonoScript", "Script", ""]),
    ("txt json csv xml yaml bytes", ["TextAsset", "JSON", "JsonAsset TextAsset"]),
];

/// Looks up references for the values of one occurrence.
pub struct References<'a> {
    pub declarations: &'a Declarations<'a>,
    pub from: &'a Occurrence,
    /// Gives the text of a side file, which is empty if there is none.
    pub read: &'a dyn Fn(&str) -> String,
    pub force: bool,
    pub known: RefCell<FxHashMap<(String, String), Target>>,
}

impl Lookup for References<'_> {
    fn target(&self, handle: &str, class: &str) -> Result<Target> {
        let key = (handle.to_owned(), class.to_owned());
        if let Some(known) = self.known.borrow().get(&key) {
            return Ok(known.clone());
        }
        let target =
            self.find(handle.trim().trim_start_matches('(').trim_end_matches(')'), handle, class)?;
        Ok(self.known.borrow_mut().entry(key).or_insert(target).clone())
    }

    fn enum_named(&self, name: &str) -> Option<Enum> {
        self.declarations.enum_named(name, &self.from.anchor)
    }
}

impl References<'_> {
    fn linker(&self) -> &Linker<'_> {
        self.declarations.linker
    }

    fn engine(&self) -> Option<Engine> {
        self.from.anchor.file().format.engine()
    }

    /// What a handle may mean: a path from here, something in this file, or anything else.
    fn candidates(&self, handle: &str) -> Vec<Vec<Occurrence>> {
        let (linker, file) = (self.linker(), &self.from.anchor.path);
        let named = |handle: &str| {
            let found = linker.find(handle).into_iter().filter(|node| {
                node.kind.is_placed() || node.is_file() && node.kind != Kind::Folder
            });
            sites::named(handle, &found.collect_vec(), linker)
        };
        let from_folder =
            path::join(&self.base_folder(), handle).and_then(|path| linker.graph.at_path(&path));
        let own_path = [self.from.anchor.at.clone().unwrap_or_default()]
            .iter()
            .chain(&self.from.names)
            .join("/");
        let from_node =
            path::join(&own_path, handle).filter(|_| self.engine() == Some(Engine::Godot));
        let by_id = || {
            linker
                .graph
                .scan(self.from.anchor.version())
                .filter(|node| node.kind == Kind::Object && node.fields.text("id") == Some(handle))
        };
        vec![
            from_folder.iter().map(|file| linker.occurrence(file)).collect(),
            from_node.map(|path| named(&format!("{file}#{path}"))).unwrap_or_default(),
            if handle.parse::<u64>().is_ok() {
                by_id().map(|node| linker.occurrence(&node)).collect()
            } else {
                Vec::new()
            },
            named(&format!("{file}#{handle}")),
            named(handle),
        ]
    }

    /// The folder that the file's own paths start at. LDtk's separate levels share their project's.
    fn base_folder(&self) -> String {
        let file = &self.from.anchor.path;
        path::folder(if path::has_extension(file, "ldtkl") { path::folder(file) } else { file })
            .to_owned()
    }

    fn find(&self, bare: &str, typed: &str, class: &str) -> Result<Target> {
        let picture = typed
            .rsplit_once('#')
            .filter(|(file, _)| media_sort(file).is_some() || path::has_extension(file, "plist"));
        let mut groups = self.candidates(picture.map_or(typed.trim(), |(file, _)| file));
        groups.extend((bare != typed).then(|| self.candidates(bare)).into_iter().flatten());
        let fitting = |group: &Vec<Occurrence>| {
            let fits = group
                .iter()
                .flat_map(|own| self.meanings(own, class))
                .filter_map(|own| Some((self.class_for(&own, class)?, own)));
            Some(fits.unique_by(|(_, own)| own.key()).collect_vec()).filter(|fits| !fits.is_empty())
        };
        let first = groups.iter().flatten().next().ok_or_else(|| {
            Error::new("no-match", format!("nothing is named `{typed}`"))
                .hint("name a file by its path, and an object as FILE#NAME")
        })?;
        let (class, occurrence) = match groups.iter().find_map(fitting) {
            Some(mut fits) if fits.len() == 1 => fits.remove(0),
            Some(several) => {
                let candidates =
                    several.iter().take(20).map(|(_, own)| own.layers[0].id.to_string()).collect();
                return Err(Error {
                    candidates,
                    ..refused(format!("`{typed}` names several things")).hint("give one of these:")
                });
            }
            None => {
                let actual = self.classes(first).into_iter().find(|own| !own.is_empty());
                let actual = actual
                    .unwrap_or_else(|| format!(".{} file", path::extension(&first.anchor.path)));
                let cause = format!(
                    "it takes a {}, and `{typed}` is a {actual}",
                    class.trim_matches(['(', ')'])
                );
                // Which of an engine's own classes derive from which is only guessed from their names.
                match () {
                    () if self.is_own_class(class) || class.starts_with('(') => {
                        return Err(refused(cause));
                    }
                    () if !self.force => return Err(needs_force(cause)),
                    () => (actual, first.clone()),
                }
            }
        };
        self.describe(&occurrence, class, picture.map(|(_, part)| part.into()))
    }

    /// What may stand for an occurrence: in Unity a prefab's root, and an object's components.
    fn meanings(&self, occurrence: &Occurrence, class: &str) -> Vec<Occurrence> {
        let linker = self.linker();
        let is_prefab = self.engine() == Some(Engine::Unity)
            && path::has_extension(&occurrence.anchor.path, "prefab");
        let own =
            if is_prefab { sites::root_of(occurrence.clone(), linker) } else { occurrence.clone() };
        if own.record().kind != Kind::Object
            || self.class_for(&own, class).is_some()
            || self.engine() == Some(Engine::Godot)
        {
            return vec![own];
        }
        let mut inner = linker.occurrences_in(&own);
        inner.retain(|inner| inner.record().kind == Kind::Component);
        inner
    }

    fn is_own_class(&self, class: &str) -> bool {
        self.linker().graph.answering(&Key::type_named(class)).iter().any(|own| own.name == class)
    }

    /// The classes that an occurrence is of, its own first.
    fn classes(&self, occurrence: &Occurrence) -> Vec<String> {
        let (linker, record) = (self.linker(), occurrence.record());
        let column = [Engine::Unity, Engine::Godot, Engine::Cocos]
            .iter()
            .position(|own| Some(*own) == self.engine());
        let is_of_file = |(sorts, _): &&(&str, _)| {
            path::has_extension(&record.path, sorts)
                || media_sort(&record.path).is_some_and(|sort| is_listed(sorts, sort))
        };
        if let Some(((_, classes), column)) =
            FILE_CLASSES.iter().find(is_of_file).filter(|_| record.is_file()).zip(column)
        {
            return classes[column].split_whitespace().map(String::from).collect();
        }
        let script = linker.script_of(&occurrence.layers);
        let own = script.iter().flat_map(|script| linker.with_bases(script.clone()));
        let declared = own.flat_map(|class| {
            [class.name.clone()]
                .into_iter()
                .chain(class.fields.list("bases").iter().map(|base| base.to_string()))
                .collect_vec()
        });
        let built_in = occurrence
            .layers
            .iter()
            .find_map(|layer| layer.fields.text("type"))
            .unwrap_or_default();
        let shared: &[&str] = match (record.kind, self.engine()) {
            (Kind::Object, Some(Engine::Unity)) => &["Transform", "RectTransform"],
            (Kind::Object, Some(Engine::Tiled | Engine::Ldtk)) => &["(object)"],
            (Kind::Object, _) => &["Node"],
            (Kind::Component, Some(Engine::Unity | Engine::Cocos)) => &["Component"],
            _ => &[],
        };
        declared
            .chain(
                godot_bases(built_in).into_iter().take(if self.engine() == Some(Engine::Godot) {
                    usize::MAX
                } else {
                    1
                }),
            )
            .chain(shared.iter().map(|name| (*name).into()))
            .collect()
    }

    /// The class as which an occurrence fits a field of the class `wanted`.
    fn class_for(&self, occurrence: &Occurrence, wanted: &str) -> Option<String> {
        let classes = self.classes(occurrence);
        if wanted.is_empty() || is_listed(ANY_CLASS, wanted) {
            let fits = wanted != "(file)" || occurrence.record().is_file();
            return fits.then(|| classes.into_iter().next().unwrap_or_default());
        }
        let is_akin = |own: &&String| {
            let [own, wanted] = [own.as_str(), wanted]
                .map(|name| name.trim_end_matches("2D").trim_end_matches("3D"));
            occurrence.record().kind != Kind::Object
                && !own.is_empty()
                && (own.contains(wanted) || wanted.contains(own) && occurrence.record().is_file())
        };
        let akin = || {
            classes
                .iter()
                .filter(|own| !self.is_own_class(own) && !self.is_own_class(wanted))
                .find(is_akin)
        };
        classes.iter().find(|own| *own == wanted).or_else(akin).cloned()
    }

    fn describe(
        &self,
        occurrence: &Occurrence,
        class: String,
        part: Option<String>,
    ) -> Result<Target> {
        let (linker, record, file) = (self.linker(), occurrence.record(), &occurrence.anchor.path);
        let sidecars = path::SIDE_FILE_ENDINGS
            .iter()
            .filter_map(|ending| linker.graph.at_path(&format!("{file}.{ending}")));
        let header = linker.graph.at_path(file).filter(|_| self.engine() == Some(Engine::Godot));
        let id = |node: &Node| node.fields.text("id").map(String::from);
        let is_transform = class.ends_with("Transform");
        let ids = match self.engine() {
            Some(Engine::Ldtk) if record.kind == Kind::Object => {
                linker.graph.lineage(record).filter_map(|above| id(&above)).collect()
            }
            _ if record.is_file() => id(record).into_iter().collect(),
            _ => {
                let from_end = usize::from(
                    record.kind == Kind::Object && !is_transform && occurrence.ids.len() > 1,
                );
                occurrence.ids.iter().rev().nth(from_end).map(i64::to_string).into_iter().collect()
            }
        };
        let written_path = match linker
            .graph
            .godot_root(&self.from.anchor.path)
            .filter(|_| self.engine() == Some(Engine::Godot))
        {
            Some(root) if path::is_inside(file, root) => format!("res://{}", relative(root, file)),
            Some(_) => return Err(refused(format!("{file} is outside this Godot project"))),
            None => relative(&self.base_folder(), file),
        };
        // Godot lists a resource under the engine's class, and not under its script's.
        let is_resource = self.engine() == Some(Engine::Godot) && path::has_extension(file, "tres");
        let engine_class =
            record.fields.text("type").filter(|_| linker.script_of(&occurrence.layers).is_none());
        Ok(Target {
            path: file.clone(),
            written_path,
            file_id: header
                .into_iter()
                .chain(sidecars)
                .find_map(|holder| id(&holder))
                .unwrap_or_default(),
            meta: (self.read)(&format!("{file}.meta")),
            part,
            class: if is_resource { engine_class.unwrap_or("Resource").into() } else { class },
            site: (!record.is_file()).then(|| sites::site(occurrence, linker)),
            is_in_same_file: *file == self.from.anchor.path,
            ids,
        })
    }
}
