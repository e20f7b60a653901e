//! Copies and moves files with their side files, and mends the paths that name them.

use std::collections::BTreeMap;
use std::path::PathBuf;

use aho_corasick::AhoCorasick;
use itertools::Itertools;

use super::EditedFile;
use crate::Project;
use crate::edit::identity::{fresh_ids, new_meta, renamed};
use crate::edit::paths::Respelling;
use crate::edit::{CellChange, Changeset, Edit, refused};
use crate::link::{Link, Linker, Node, Usage};
use crate::query::field_value;
use crate::record::{Engine, Format, Kind, LinkKind, Value, path};
use crate::util::error::{Error, Result};
use crate::util::text::some_of;

/// A file's old and new path.
pub struct Moved {
    pub from: String,
    pub to: String,
}

/// What one copy or move does.
#[derive(Default)]
pub struct Relocation {
    /// The new file's path.
    pub path: String,
    pub moved: Option<Moved>,
    pub files: Vec<EditedFile>,
    /// The files that go, each with its contents.
    pub removed: Vec<(String, Vec<u8>)>,
    /// The edits that mend paths in workbooks.
    pub cell_edits: Vec<Edit>,
}

impl EditedFile {
    fn of(path: &str, old: Option<Vec<u8>>, new: Vec<u8>, cells: Vec<CellChange>) -> EditedFile {
        EditedFile {
            path: path.into(),
            old,
            new,
            cells,
            notes: Vec::new(),
            secrets: None,
            touched: None,
        }
    }
}

fn change(path: &str, at: String, change: &'static str, old: &str, new: &str) -> CellChange {
    CellChange {
        path: path.into(),
        at,
        row: String::new(),
        column: String::new(),
        change,
        old: old.trim().into(),
        new: new.trim().into(),
    }
}

impl Project {
    /// Works out an [`Edit::Copy`] or an [`Edit::Move`].
    pub(super) fn relocate(
        &self,
        edit: &Edit,
        changes: &Changeset,
        linker: &Linker<'_>,
    ) -> Result<Relocation> {
        let (handle, typed, is_move) = match edit {
            Edit::Copy { file, name } => (file, name, false),
            Edit::Move { file, to } => (file, to, true),
            _ => return Ok(Relocation::default()),
        };
        let file = self.file_to_relocate(handle, is_move, linker)?;
        let (from, to) = (&file.path, self.destination(&file, typed, changes)?);
        let mut done = Relocation { path: to.clone(), ..Relocation::default() };
        let mut sides = Vec::new();
        for ending in [""].into_iter().chain(path::SIDE_FILE_ENDINGS) {
            let [old, new] = [from, &to]
                .map(|own| if ending.is_empty() { own.clone() } else { format!("{own}.{ending}") });
            let (place, new_place) = (self.place_of(&old)?, self.place_of(&new)?);
            if self.bytes_at(&new_place, changes)?.is_some() {
                return Err(refused(format!("{new} exists already")));
            }
            sides.extend(
                self.bytes_at(&place, changes)?
                    .map(|bytes| (self.text_of(&place, &bytes).ok(), bytes, old, new)),
            );
        }
        let declares_ids = |old: &str| {
            old != from || matches!(file.file().format.engine(), Some(Engine::Godot | Engine::Ldtk))
        };
        let texts = sides
            .iter()
            .filter(|(_, _, old, _)| !is_move && declares_ids(old))
            .filter_map(|(text, ..)| text.as_ref());
        let (old_ids, new_ids): (Vec<_>, Vec<_>) =
            texts.flat_map(|own| fresh_ids(&own.text)).unique_by(|(old, _)| old.clone()).unzip();
        let ids =
            AhoCorasick::new(&old_ids).map_err(|_| refused(format!("{from} has too many ids")))?;
        let own_paths = self.own_paths(&file, &to, is_move, linker);
        for (text, bytes, old, new) in sides {
            let rewritten = text.map(|own| {
                let text = renamed(
                    &ids.replace_all(&own.text, &new_ids),
                    file.file().format.engine(),
                    from,
                    &to,
                );
                let import = Respelling::of(from, &to, None);
                let mend = |line: &str| match () {
                    () if old == *from => own_paths
                        .iter()
                        .fold(line.to_owned(), |line, paths| paths.line(&line, false)),
                    () if line.starts_with("source_file=") => import.line(line, false),
                    () => line.to_owned(),
                };
                own.encode(&text.split_inclusive('\n').map(mend).collect::<String>())
                    .map_err(refused)
            });
            let told =
                change(&new, String::new(), if is_move { "moved" } else { "copied" }, &old, &new);
            done.files.push(EditedFile::of(
                &new,
                None,
                rewritten.transpose()?.unwrap_or(bytes.clone()),
                vec![told],
            ));
            done.removed.extend(is_move.then_some((old, bytes)));
        }
        for (meta, text) in self.missing_metas(path::folder(&to), true, changes)? {
            done.files.push(EditedFile::of(&meta, None, text.into(), Vec::new()));
        }
        let users = linker.used_by(&file);
        let notes = if is_move {
            done.moved = Some(Moved { from: from.clone(), to: to.clone() });
            let left = self.mend_users(&file, &users.certain, changes, &mut done)?;
            let possible = users
                .possible
                .iter()
                .map(|user| user.node.path.clone())
                .chain(left)
                .unique()
                .collect_vec();
            (!possible.is_empty()).then(|| {
                format!(
                    "these may name {from}, and are left as they are: {}",
                    some_of(&possible, 10)
                )
            })
        } else {
            let lists =
                users.certain.iter().flat_map(|user| lists_of(user, linker)).unique().collect_vec();
            (!lists.is_empty())
                .then(|| format!("the original is in these lists: {}", some_of(&lists, 10)))
        };
        done.files[0].notes.extend(notes);
        Ok(done)
    }

    fn file_to_relocate(&self, handle: &str, is_move: bool, linker: &Linker<'_>) -> Result<Node> {
        let found = linker.find(&self.handle(handle));
        let files =
            found.iter().filter(|node| node.is_file() && node.kind != Kind::Folder).collect_vec();
        let file = match files[..] {
            [only] => only.clone(),
            [] => {
                return Err(Error::new("no-match", format!("no file is named `{handle}`"))
                    .hint("only whole files can be copied and moved"));
            }
            _ => {
                let candidates = files.iter().take(20).map(|file| file.path.clone()).collect();
                return Err(Error {
                    candidates,
                    ..Error::new("bad-argument", format!("`{handle}` names {} files", files.len()))
                        .hint("give one of these:")
                });
            }
        };
        let cause = match file.file().format {
            _ if path::has_extension(&file.path, "uasset umap") => {
                "is an Unreal package, which has its own path inside it"
            }
            Format::Sidecar => "goes with the file that it describes",
            _ if path::has_extension(&file.path, "ldtkl") => "is one level of an LDtk project",
            Format::Unread if !is_move => "is saved in binary form or cannot be read",
            _ if file.is_code() && !is_move && file.file().format.engine().is_none() => {
                "is code, whose copy would repeat its classes"
            }
            _ => return Ok(file),
        };
        Err(refused(format!(
            "{} {cause}, so it cannot be {}",
            file.path,
            if is_move { "moved" } else { "copied" }
        )))
    }

    /// The new path of a file, from a name, a folder or a path. The extension may be left out.
    fn destination(&self, file: &Node, typed: &str, changes: &Changeset) -> Result<String> {
        let (typed, extension) = (typed.trim().replace('\\', "/"), path::extension(&file.path));
        let path = match () {
            () if typed.is_empty() => return Err(refused("the new name is empty")),
            () if typed.ends_with('/')
                || self.scanner.disk_path(&typed).is_dir() && typed.contains('/') =>
            {
                format!("{typed}/{}", path::file_name(&file.path))
            }
            () if typed.contains('/') => typed,
            () => {
                [path::folder(&file.path), &typed].iter().filter(|part| !part.is_empty()).join("/")
            }
        };
        let place =
            self.place_of(&if path::has_extension(&path, extension) || extension.is_empty() {
                path
            } else {
                format!("{path}.{extension}")
            })?;
        if place.path.contains(['"', '*', '?', '<', '>', '|']) {
            return Err(refused(format!(
                "`{}` has a sign that Windows allows in no name",
                place.path
            )));
        } else if let Ok(Some(reason)) = self.scanner.exclusion(&place.path) {
            return Err(refused(format!("{} would not be indexed: {reason}", place.path)));
        }
        let is_imported = |path: &str| self.asset_root(path, changes).is_some();
        if is_imported(&file.path) && !is_imported(&place.path) {
            return Err(refused(format!(
                "{} is outside the folder that the engine imports",
                place.path
            ))
            .hint("give the path from the project's root"));
        }
        Ok(place.path)
    }

    /// How the paths in a file itself change, which start at its folder or name the file.
    fn own_paths(
        &self,
        file: &Node,
        to: &str,
        is_move: bool,
        linker: &Linker<'_>,
    ) -> Vec<Respelling> {
        let folders = [path::folder(&file.path), path::folder(to)];
        let uses = linker.uses(file).certain;
        let links = uses
            .iter()
            .flat_map(|usage| &usage.links)
            .filter(|link| folders[0] != folders[1] && may_be_relative(file, link));
        let others = links
            .map(|link| &link.target.path)
            .unique()
            .map(|other| Respelling::of(other, other, Some(folders)));
        others.chain(is_move.then(|| Respelling::of(&file.path, to, None))).collect()
    }

    /// Rewrites the path of a moved file in those that use it. Returns the files that cannot be written.
    fn mend_users(
        &self,
        file: &Node,
        users: &[Usage],
        changes: &Changeset,
        done: &mut Relocation,
    ) -> Result<Vec<String>> {
        let (mut by_file, mut left) = (BTreeMap::<&str, Vec<(&Node, &Link)>>::new(), Vec::new());
        for user in users.iter().filter(|user| user.node.file().format != Format::Sidecar) {
            by_file
                .entry(&user.node.path)
                .or_default()
                .extend(user.links.iter().map(|link| (&user.node, link)));
        }
        for (user, links) in by_file {
            let folder = path::folder(if path::has_extension(user, "ldtkl") {
                path::folder(user)
            } else {
                user
            });
            let is_relative = links.iter().any(|(node, link)| may_be_relative(node, link));
            let paths = Respelling::of(&file.path, &done.path, is_relative.then_some([folder; 2]));
            let names_file = |link: &Link| link.target.is_file() || link.kind == LinkKind::Imports;
            if links[0].0.file().format == Format::Workbook {
                let cell = |(row, link): &(&Node, &Link)| {
                    let column = link.via.clone().filter(|_| row.kind == Kind::Row)?;
                    let old = row.fields.get(&column)?.to_string();
                    let new = Some(paths.line(&old, names_file(link))).filter(|new| *new != old)?;
                    Some(Edit::Set { row: row.id.to_string(), values: vec![(column, new)] })
                };
                done.cell_edits.extend(links.iter().filter_map(cell).dedup());
                continue;
            }
            let opened = self.place_of(user).and_then(|place| {
                let bytes = self.bytes_as_indexed(links[0].0, changes)?;
                Ok((self.text_of(&place, &bytes)?, bytes))
            });
            let Ok((text, bytes)) = opened else {
                left.push(user.to_owned());
                continue;
            };
            let (mut new, mut cells) = (String::new(), Vec::new());
            for (line, number) in text.text.split_inclusive('\n').zip(1..) {
                let is_known = line.contains(path::stem(&file.path))
                    && links.iter().any(|(node, link)| {
                        link.line.or(node.line) == Some(number) && names_file(link)
                    });
                let mended = paths.line(line, is_known);
                cells.extend(
                    (mended != line)
                        .then(|| change(user, format!(":{number}"), "edited", line, &mended)),
                );
                new += &mended;
            }
            if !cells.is_empty() {
                done.files.push(EditedFile::of(
                    user,
                    Some(bytes),
                    text.encode(&new).map_err(|cause| refused(format!("{user}: {cause}")))?,
                    cells,
                ));
            }
        }
        Ok(left)
    }

    /// The folder that Unity or Cocos Creator imports, if a path lies in one.
    fn asset_root<'p>(&self, path: &'p str, changes: &Changeset) -> Option<(&'p str, Engine)> {
        path::ancestors(path).find_map(|folder| {
            let engine = [("Assets", Engine::Unity), ("assets", Engine::Cocos)]
                .iter()
                .find(|(name, _)| *name == path::file_name(folder))?
                .1;
            let has_meta = self.metas_in(folder).next().is_some()
                || changes
                    .paths()
                    .iter()
                    .any(|own| path::folder(own) == folder && own.ends_with(".meta"));
            has_meta.then_some((folder, engine))
        })
    }

    fn metas_in(&self, folder: &str) -> impl Iterator<Item = PathBuf> + use<> {
        let entries =
            std::fs::read_dir(self.scanner.disk_path(folder)).into_iter().flatten().flatten();
        entries
            .map(|entry| entry.path())
            .filter(|file| file.extension().is_some_and(|own| own == "meta"))
    }

    /// The `.meta` files that a new file or folder and its new folders need, each with its text.
    pub(crate) fn missing_metas(
        &self,
        new: &str,
        is_folder: bool,
        changes: &Changeset,
    ) -> Result<Vec<(String, String)>> {
        let Some((root, engine)) =
            self.asset_root(new, changes).filter(|_| !new.ends_with(".meta"))
        else {
            return Ok(Vec::new());
        };
        let mut metas = Vec::new();
        for own in [new].into_iter().chain(path::ancestors(new)).take_while(|own| *own != root) {
            let (meta, is_folder) = (format!("{own}.meta"), is_folder || own != new);
            if !self.scanner.disk_path(own).exists()
                && self.bytes_at(&self.place_of(&meta)?, changes)?.is_none()
            {
                let is_alike = |meta: &PathBuf| {
                    if is_folder {
                        meta.with_extension("").is_dir()
                    } else {
                        meta.with_extension("")
                            .extension()
                            .is_some_and(|other| other == path::extension(own))
                    }
                };
                let like = path::ancestors(own)
                    .flat_map(|folder| self.metas_in(folder))
                    .find(is_alike)
                    .and_then(|meta| std::fs::read_to_string(meta).ok());
                metas.push((meta, new_meta(engine, is_folder, like.as_deref())));
            }
        }
        Ok(metas)
    }
}

/// Whether a link's path may start at the folder of the file that has it.
fn may_be_relative(from: &Node, link: &Link) -> bool {
    let is_script = from.fields.text("language") == Some("gdscript");
    let is_by_path =
        matches!(from.file().format.engine(), Some(Engine::Godot | Engine::Tiled | Engine::Ldtk));
    is_by_path
        || is_script
        || from.file().format == Format::Markdown
        || link.kind == LinkKind::Imports && !path::has_extension(&from.path, "lua py")
}

/// The lists of a user that hold what it uses, as `edit` names them.
fn lists_of(user: &Usage, linker: &Linker<'_>) -> Vec<String> {
    let effective = linker.effective(&user.node);
    let values = effective
        .as_ref()
        .and_then(|own| own.fields.map("properties"))
        .unwrap_or(&user.node.fields);
    let is_list = |via: &&String| {
        matches!(values.get(via.split(['.', '[']).next().unwrap_or(via)), Some(Value::List(_)))
            || field_value(values, via).is_some_and(|own| own.items().len() > 1)
    };
    user.links
        .iter()
        .filter_map(|link| link.via.as_ref())
        .filter(is_list)
        .map(|via| format!("{via} of {}", user.node.id))
        .collect()
}
