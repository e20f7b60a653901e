//! Edits the saved values of scenes, assets and data files, by what the index knows of their
//! scripts, prefabs and ids.

mod declarations;
mod references;
pub mod request;
mod sites;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{EditedFile, check_is_no_export};
use crate::Project;
use crate::edit::asset::{Action, AssetFile, Change, Step, Type, parse_path};
use crate::edit::{CellChange, Changeset, refused};
use crate::link::{Linker, Node, NodeKey, Occurrence};
use crate::query::field_value;
use crate::record::{Engine, Kind, Value};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;
use declarations::Declarations;
use references::References;
use request::Request;

/// A parsed file, with its bytes.
type OpenFile = Rc<(AssetFile, Vec<u8>)>;

/// The changes to one file so far.
#[derive(Default)]
struct Pending {
    changes: IndexMap<(NodeKey, Vec<String>, NodeKey), Change>,
    cells: Vec<CellChange>,
    /// The records that may differ afterwards.
    touched: FxHashSet<NodeKey>,
}

/// Gathers edits to saved values. Each sees those before it.
pub struct AssetBatch<'a> {
    project: &'a Project,
    linker: &'a Linker<'a>,
    staged: &'a Changeset,
    force: bool,
    declarations: Declarations<'a>,
    files: RefCell<FxHashMap<String, OpenFile>>,
    pending: BTreeMap<String, Pending>,
    pub notes: Vec<String>,
}

impl<'a> AssetBatch<'a> {
    pub fn new(
        project: &'a Project,
        linker: &'a Linker<'a>,
        staged: &'a Changeset,
        force: bool,
    ) -> AssetBatch<'a> {
        let (declarations, (files, pending, notes)) =
            (Declarations::new(linker), Default::default());
        AssetBatch { project, linker, staged, force, declarations, files, pending, notes }
    }

    pub fn add(&mut self, (occurrence, actions): Request) -> Result<()> {
        let linker = self.linker;
        if let Some(table) =
            linker.graph.lineage(&occurrence.anchor).find(|above| above.kind == Kind::Table)
        {
            check_is_no_export(&table, self.force, linker, &mut self.notes)?;
        }
        for (path, action) in &actions {
            let at = |holder: &Occurrence, path: &str| {
                let name = [linker.occurrence_label(holder), path.to_owned()]
                    .iter()
                    .filter(|part| !part.is_empty())
                    .join(".");
                move |error: Error| Error { message: format!("{name}: {}", error.message), ..error }
            };
            let (holder, path) =
                self.holder_of(&occurrence, path).map_err(at(&occurrence, path))?;
            self.assign(&holder, path, action).map_err(at(&holder, path))?;
        }
        Ok(())
    }

    /// Returns the new contents of each file.
    pub fn finish(self) -> Result<Vec<EditedFile>> {
        let files = self.files.into_inner();
        let finish = |(path, Pending { changes, cells, touched }): (String, Pending)| {
            let (file, old) = &*files[&path];
            let changes = changes
                .into_values()
                .filter(|own| own.old != own.new || !own.reverted.is_empty())
                .collect_vec();
            let new = if changes.is_empty() { Ok(old.clone()) } else { file.finish(changes) };
            let new = new.map_err(|error| Error {
                message: format!("{path}: {}", error.message),
                ..error
            })?;
            Ok(EditedFile {
                secrets: None,
                path,
                old: Some(old.clone()),
                new,
                cells,
                notes: Vec::new(),
                touched: Some(touched),
            })
        };
        self.pending.into_iter().map(finish).collect()
    }

    fn file(&self, node: &Node) -> Result<OpenFile> {
        if let Some(known) = self.files.borrow().get(&node.path) {
            return Ok(Rc::clone(known));
        }
        let bytes = self.project.bytes_as_indexed(node, self.staged)?;
        let text = self.project.text_of(&self.project.place_of(&node.path)?, &bytes)?;
        let opened = AssetFile::open(text, &node.file().format)
            .map_err(|error| refused(format!("{}: {}", node.path, error.message)))?;
        Ok(Rc::clone(
            self.files.borrow_mut().entry(node.path.clone()).or_insert((opened, bytes).into()),
        ))
    }

    /// The change to an occurrence's values, which begins with those that it has and inherits.
    fn change(&mut self, occurrence: &Occurrence) -> Result<&mut Change> {
        let (linker, path, key) = (self.linker, &occurrence.anchor.path, occurrence.key());
        let is_godot = occurrence.anchor.file().format.engine() == Some(Engine::Godot);
        if is_godot && occurrence.record().kind == Kind::Component && !occurrence.is_saved_here() {
            let cause = format!(
                "it is a resource inside {}, which an instance cannot override",
                occurrence.record().path
            );
            return Err(refused(cause).hint("edit it there"));
        }
        if !self.pending.get(path).is_some_and(|own| own.changes.contains_key(&key)) {
            let (type_, mut inherited) = (self.declarations.of(occurrence), None);
            for source in sites::sources(occurrence)
                .iter()
                .rev()
                .filter(|source| AssetFile::takes(&source.file().format))
            {
                let site = sites::site(&linker.occurrence(source), linker);
                inherited = Some(self.file(source)?.0.passed_on(site, inherited, &type_)?);
            }
            let change = self.file(&occurrence.anchor)?.0.begin(
                sites::site(occurrence, linker),
                inherited,
                &type_,
            )?;
            self.pending.entry(path.clone()).or_default().changes.insert(key.clone(), change);
        }
        Ok(&mut self.pending.get_mut(path).expect("it was just added").changes[&key])
    }

    /// The occurrence that has a value, with the value's path there. An object stands for its
    /// components, and a path may begin with a component's name.
    fn holder_of<'p>(
        &mut self,
        occurrence: &Occurrence,
        path: &'p str,
    ) -> Result<(Occurrence, &'p str)> {
        let linker = self.linker;
        if occurrence.record().kind == Kind::Level && !occurrence.anchor.engine().is_level_editor()
        {
            return Err(refused("a scene has no values of its own")
                .hint("name an object in it, as FILE#NAME"));
        }
        let file = self.file(&occurrence.anchor)?;
        if !matches!(occurrence.record().kind, Kind::Object | Kind::Asset)
            || file.0.has(self.change(occurrence)?, path)
        {
            return Ok((occurrence.clone(), path));
        }
        let mut components = linker.occurrences_in(occurrence);
        components.retain(|own| own.record().kind == Kind::Component);
        let (first, rest) = path.split_once('.').unwrap_or((path, ""));
        let name = first.split('[').next().unwrap_or(first);
        let has_value = |own: &&Occurrence| {
            let saved = linker
                .effective_of(&own.layers)
                .fields
                .map("properties")
                .is_some_and(|own| field_value(own, name).is_some());
            saved || self.declarations.of(own).field(name).is_some()
        };
        let by_name = components
            .iter()
            .filter(|own| !rest.is_empty() && linker.name_of(&own.layers) == first)
            .collect_vec();
        let (found, inner) = if by_name.is_empty() {
            (components.iter().filter(has_value).collect(), path)
        } else {
            (by_name, rest)
        };
        // The likeliest slip is in the name of a script's field.
        let scripted = components
            .iter()
            .filter(|own| matches!(self.declarations.of(own), Type::Struct(_)))
            .exactly_one()
            .ok();
        match found[..] {
            [] => Ok((
                scripted
                    .filter(|_| occurrence.anchor.engine().overrides_by_id())
                    .unwrap_or(occurrence)
                    .clone(),
                path,
            )),
            [only] => Ok((only.clone(), inner)),
            _ => {
                let names = found.iter().map(|own| linker.name_of(&own.layers)).collect_vec();
                Err(refused(format!("several components have it: {}", some_of(&names, 8)))
                    .hint(format!("name one, as in {}.{inner}, or by its id", names[0])))
            }
        }
    }

    fn assign(&mut self, occurrence: &Occurrence, path: &str, action: &Action) -> Result<()> {
        let (linker, project, staged) = (self.linker, self.project, self.staged);
        let effective =
            occurrence.anchor.kind.is_placed().then(|| linker.effective_of(&occurrence.layers));
        let fields = effective.as_ref().map_or(&occurrence.anchor.fields, |own| &own.fields);
        if fields
            .map("lost")
            .is_some_and(|lost| path.split(['.', '[']).next().is_some_and(|name| lost.has(name)))
        {
            return Err(refused(
                "the script no longer has that field, so the game drops its value",
            ));
        }
        self.change(occurrence)?;
        let file = self.file(&occurrence.anchor)?;
        let read = |path: &str| {
            let bytes = project.place_of(path).and_then(|place| project.bytes_at(&place, staged));
            String::from_utf8_lossy(&bytes.ok().flatten().unwrap_or_default()).into_owned()
        };
        let references = References {
            declarations: &self.declarations,
            from: occurrence,
            read: &read,
            force: self.force,
            known: RefCell::default(),
        };
        let pending = self.pending.get_mut(&occurrence.anchor.path).expect("its change has begun");
        let change = &mut pending.changes[&occurrence.key()];
        let Some([saved, set]) =
            file.0.assigner(&references, self.force).apply(change, path, action)?
        else {
            return Ok(());
        };
        // The index has names where the file has numbers and ids.
        let shown = fields
            .map("properties")
            .into_iter()
            .chain([fields])
            .find_map(|values| shown_at(&Value::Map(values.clone()), path));
        let is_first = !pending
            .cells
            .iter()
            .rev()
            .take(8)
            .any(|cell| cell.column == path && cell.row == linker.occurrence_label(occurrence));
        let old = shown.filter(|_| is_first).unwrap_or(saved);
        let (change, old, new) = match action {
            Action::Set(text) => ("edited", old, text.clone()),
            Action::Calculate { .. } => ("edited", old, set),
            Action::Revert => ("reverted", old, String::new()),
            Action::Push(text) => ("added", String::new(), text.clone()),
            Action::Remove(text) => {
                ("removed", if text.is_empty() { old } else { text.clone() }, String::new())
            }
        };
        let (file, row) = (occurrence.anchor.path.clone(), linker.occurrence_label(occurrence));
        pending.cells.push(CellChange {
            path: file,
            at: String::new(),
            row,
            column: path.into(),
            change,
            old,
            new,
        });
        pending.touched.extend(
            occurrence
                .layers
                .iter()
                .chain(occurrence.instance.iter().map(|(instance, _)| instance))
                .map(Node::key),
        );
        Ok(())
    }
}

fn shown_at(values: &Value, path: &str) -> Option<String> {
    let whole = values.as_map().and_then(|fields| fields.get(path));
    let inner = || {
        parse_path(path).iter().try_fold(values, |outer, step| match step {
            Step::Key(key) => outer.as_map()?.get(key),
            Step::Index(index) => outer.items().get(*index),
            Step::Length => None,
        })
    };
    whole.or_else(inner).filter(|_| !path.is_empty()).map(Value::to_string)
}
