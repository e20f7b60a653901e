//! Reads Unreal's uncooked packages: Blueprints, maps, data tables and any other asset.

mod behaviour;
mod blueprint;
mod functions;
mod gameplay_tags;
mod graph;
mod members;
pub mod package;
#[cfg(test)]
mod samples;
#[cfg(test)]
mod tests;
mod values;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::config::TableRule;
use crate::extract::builder::{Builder, FILE};
use crate::extract::data::{self, KEY_COLUMN};
use crate::extract::level::reader::{EngineFile, EngineReader};
use crate::extract::level::{self, Placed};
use crate::extract::table::add_table;
use crate::extract::unread::unreadable;
use crate::record::code::PARTLY_PARSED;
use crate::record::{Engine, Key, Kind, LinkKind, Ordinal, Start, Unread, path};
use package::{Export, PackageError, Property, Reference};
use values::{Reader, address_of, export, items, object, text, triple};

struct Writer<'a> {
    reader: Reader<'a>,
    /// For each export, the exports that are directly inside it.
    inner: FxHashMap<usize, Vec<usize>>,
    /// The names of the members that have been noted as used.
    members: FxHashSet<&'a str>,
    /// The records of a widget Blueprint's widgets, by their names.
    widgets: FxHashMap<&'a str, Ordinal>,
}

/// Recognises and reads Unreal's files.
pub const READER: EngineReader = EngineReader {
    level_extensions: &["umap"],
    asset_extensions: &["uasset"],
    identify: |head| {
        let is_package = head.bytes.starts_with(&package::MAGIC) && head.extension != "uexp"
            || ["uasset", "umap"].contains(&head.extension);
        let package = EngineFile::Binary { max_megabytes: 1024, read: extract };
        is_package.then_some(package).or_else(|| gameplay_tags::identify(head))
    },
    ..EngineReader::NONE
};

fn extract(bytes: &[u8], builder: &mut Builder) -> Result<Engine, Unread> {
    let package = package::read(bytes).map_err(|error| match error {
        PackageError::Damaged(_) => unreadable(error.to_string()),
        _ => Unread::unsupported(&error.to_string()),
    })?;
    let mut inner: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (index, export) in package.exports.iter().enumerate() {
        if let Some(Reference::Export(outer)) = export.outer {
            inner.entry(outer).or_default().push(index);
        }
    }
    if package.exports.iter().any(|export| export.is_partly_read) {
        builder.problem(PARTLY_PARSED, None, "some of its properties could not be read".into());
    }
    let reader = Reader { package: &package, builder, noted: FxHashSet::default() };
    let mut writer =
        Writer { reader, inner, members: FxHashSet::default(), widgets: FxHashMap::default() };
    writer.asset();
    writer.other_references();
    Ok(Engine::Unreal)
}

impl<'a> Writer<'a> {
    fn inside(&self, export: usize) -> Vec<usize> {
        self.inner.get(&export).cloned().unwrap_or_default()
    }

    fn class_of(&self, export: usize) -> &'a str {
        self.reader.package.class_of(Reference::Export(export))
    }

    fn asset(&mut self) {
        let package = self.reader.package;
        let stem = path::stem(self.reader.builder.path()).to_owned();
        let find = |test: &dyn Fn(&Export) -> bool| package.exports.iter().position(test);
        let is_actor = |index: &usize| {
            package.exports[*index]
                .outer
                .is_some_and(|outer| package.name_of(outer) == "PersistentLevel")
        };
        let actors: Vec<usize> = (0..package.exports.len())
            .filter(|index| is_actor(index) && self.is_actor(*index))
            .collect();
        let main =
            find(&|export| export.outer.is_none() && export.name.eq_ignore_ascii_case(&stem))
                .or_else(|| find(&|export| export.is_asset));
        self.reader.builder.file().kind = Kind::Asset;
        self.reader.builder.add_key(Key::name(&stem), FILE);
        self.reader.builder.file().title = Some(stem.clone());
        if main.is_some_and(|main| self.class_of(main) == "World") || !actors.is_empty() {
            return self.map(&actors);
        }
        let Some(main) = main else {
            return Placed::of_type("package").write(FILE, self.reader.builder);
        };
        let Some(parent) = object(package.exports[main].property("ParentClass")) else {
            self.placed(main, FILE).write(FILE, self.reader.builder);
            self.table(main, stem);
            gameplay_tags::read_table(package, &package.exports[main], self.reader.builder);
            return self.behaviour_tree(main);
        };
        // A Blueprint's values are those of its class's default object.
        let defaults =
            find(&|export| export.outer.is_none() && export.name.starts_with("Default__"));
        let mut placed = Placed { is_scripted: true, ..Placed::of_type(self.class_of(main)) };
        let base = package.name_of(parent).trim_end_matches("_C");
        placed.more.push("base", base);
        placed.properties = defaults
            .map(|defaults| self.reader.properties(&package.exports[defaults].properties, FILE))
            .unwrap_or_default();
        placed.write(FILE, self.reader.builder);
        let class = self.class_of(main);
        let record = self.reader.builder.file();
        record.summary = record.summary.replacen(class, &format!("{class} of {base}"), 1);
        self.reader.note(FILE, LinkKind::Extends, self.reader.address(Some(parent)), "");
        let added = (0..package.exports.len())
            .filter(|index| package.exports[*index].name.ends_with("_GEN_VARIABLE"));
        added
            .chain(defaults.map(|defaults| self.inside(defaults)).unwrap_or_default())
            .for_each(|part| self.component(part, FILE));
        self.blueprint(main);
    }

    /// Whether something that a level owns is an actor. A level also owns its geometry, its script
    /// and the like.
    fn is_actor(&self, export: usize) -> bool {
        let class = self.class_of(export);
        ![
            "Model",
            "Polys",
            "LevelScriptBlueprint",
            "BodySetup",
            "ActorFolder",
            "ActorContainer",
            "LevelActorContainer",
        ]
        .contains(&class)
            && !["Component", "DataChunk", "UserData"].iter().any(|ending| class.ends_with(ending))
            && !class.starts_with("BookMark")
    }

    fn map(&mut self, actors: &[usize]) {
        let package = self.reader.package;
        level::make_level("map", self.reader.builder);
        Placed { form: "map", ..Placed::of_type("World") }.write(FILE, self.reader.builder);
        let root = |actor: usize| {
            export(object(package.exports[actor].property("RootComponent")))
                .map(|root| &package.exports[root])
        };
        let holder = |actor: &usize| {
            export(package.exports[export(object(root(*actor)?.property("AttachParent")))?].outer)
        };
        let (mut ordinals, mut names): (FxHashMap<usize, Ordinal>, Vec<String>) =
            Default::default();
        let mut ordered = actors.to_vec();
        ordered.sort_by_key(|actor| std::iter::successors(Some(*actor), holder).take(64).count());
        for index in ordered {
            let actor = &package.exports[index];
            let name = text(actor.property("ActorLabel")).unwrap_or(&actor.name);
            let parent =
                holder(&index).and_then(|holder| ordinals.get(&holder).copied()).unwrap_or(FILE);
            let ordinal = level::add(parent, Kind::Object, name, None, self.reader.builder);
            let mut placed = self.placed(index, ordinal);
            if let Some(root) = root(index) {
                place(root, &mut placed);
                placed.position.get_or_insert_with(|| level::vector(&[0.0; 3]));
            }
            placed.active = Some(actor.property("bHidden") != Some(&Property::Bool(true)));
            placed.properties.take("Tags");
            placed.tags = items(actor.property("Tags"))
                .iter()
                .filter_map(|tag| text(Some(tag)))
                .map(String::from)
                .collect();
            placed.write(ordinal, self.reader.builder);
            let mut parts = self.inside(index);
            parts.retain(|part| {
                ["Component", "_C"].iter().any(|ending| self.class_of(*part).ends_with(ending))
            });
            for part in parts {
                self.component(part, ordinal);
            }
            ordinals.insert(index, ordinal);
            names.push(name.to_owned());
        }
        (0..package.exports.len())
            .filter(|index| package.class_of(Reference::Export(*index)) == "LevelScriptBlueprint")
            .for_each(|script| self.blueprint(script));
        // An actor that is saved in a file of its own belongs to its map.
        let owner =
            actors.first().and_then(|actor| self.reader.address(package.exports[*actor].outer));
        self.reader.note(FILE, LinkKind::Refers, owner, "map");
        self.reader.builder.file().summary = level::summary("Unreal map", names.len(), &names);
    }

    fn component(&mut self, index: usize, parent: Ordinal) {
        let export = &self.reader.package.exports[index];
        let ordinal = level::add(
            parent,
            Kind::Component,
            export.name.trim_end_matches("_GEN_VARIABLE"),
            None,
            self.reader.builder,
        );
        let mut placed = self.placed(index, ordinal);
        place(export, &mut placed);
        placed.write(ordinal, self.reader.builder);
    }

    /// Reads an export's class and values. The class is either a Blueprint that the export is an
    /// instance of, or a C++ class that it runs.
    fn placed(&mut self, index: usize, ordinal: Ordinal) -> Placed {
        let export = &self.reader.package.exports[index];
        let class = self.reader.address(export.class);
        let is_instance =
            class.as_ref().is_some_and(|class| matches!(class.start, Start::Package(_)));
        self.reader.note(
            ordinal,
            if is_instance { LinkKind::Instances } else { LinkKind::Attaches },
            class,
            "",
        );
        let type_ = self.class_of(index);
        Placed {
            form: if is_instance { "instance" } else { "" },
            is_scripted: true,
            properties: self.reader.properties(&export.properties, ordinal),
            ..Placed::of_type(type_.strip_suffix("_C").unwrap_or(type_))
        }
    }

    fn table(&mut self, asset: usize, name: String) {
        let rows = &self.reader.package.exports[asset].rows;
        let mut names = IndexSet::from([KEY_COLUMN]);
        names.extend(rows.iter().flat_map(|(_, cells)| cells).map(|(name, _)| name.as_str()));
        // The rows' records follow those of the table and its columns.
        let first = self.reader.builder.next_ordinal() + 1 + names.len() as Ordinal;
        let numbered =
            rows.iter().zip(first..).zip(1..).map(|(((key, cells), ordinal), number)| {
                let mut row = vec![(KEY_COLUMN.to_owned(), level::scalar(key))];
                for (name, cell) in cells {
                    row.push((name.clone(), self.reader.value(cell, name, ordinal)));
                }
                (number, None, row)
            });
        let table = data::table(name, None, true, numbered);
        if !rows.is_empty() {
            add_table(table, FILE, &TableRule::default(), self.reader.builder);
        }
    }

    /// Notes the package's dependencies that no record shows, such as a pin's default value.
    fn other_references(&mut self) {
        let package = self.reader.package;
        for (index, import) in package.imports.iter().enumerate() {
            let Some(address) = self.reader.address(Some(Reference::Import(index))) else {
                continue;
            };
            if import.class.ends_with("Function") && self.members.insert(&import.name) {
                self.reader.note_member(FILE, LinkKind::Calls, address, &import.name, "");
            } else if !import.name.starts_with("Default__") && !self.reader.noted.contains(&address)
            {
                self.reader.note(FILE, LinkKind::Imports, Some(address), "");
            }
        }
        for address in package.soft_packages.iter().filter_map(|name| address_of(name)) {
            if !self.reader.noted.contains(&address) {
                self.reader.note(FILE, LinkKind::Refers, Some(address), "soft reference");
            }
        }
    }
}

/// Gives an actor or component the position, rotation and scale of a scene component.
fn place(component: &Export, placed: &mut Placed) {
    let [position, angles, scale] = ["RelativeLocation", "RelativeRotation", "RelativeScale3D"]
        .map(|name| {
            placed.properties.take(name);
            triple(component.property(name))
        });
    placed.position = position.map(|axes| level::vector(&axes));
    placed.scale = scale.map(|axes| level::vector(&axes));
    placed.rotation =
        angles.and_then(|[pitch, yaw, roll]| level::rotation_of_angles(pitch, yaw, roll));
}
