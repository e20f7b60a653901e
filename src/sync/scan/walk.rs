//! The parallel walk. Explaining one path takes the same steps along that path alone, so the two
//! cannot disagree.

use std::fs::DirEntry;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::engine::{self, Neighbours};
use super::rules::{IGNORE_FILES, IgnoreStack, verdict};
use super::{Found, FoundKind, Marks, Repository, Scanner, Scope, Stamp};
use crate::config::PROJECT_FILE;
use crate::record::path;

const VERSION_CONTROL: [&str; 6] = [".git", ".svn", ".hg", ".jj", ".plastic", ".percept"];

/// A folder to be walked, with what it inherits.
struct Place {
    dir: PathBuf,
    path: String,
    ignores: IgnoreStack,
    marks: Marks,
    admission: Admission,
    /// How many folders lie between it and the top of the walk, itself included.
    depth: usize,
}

#[derive(Clone)]
enum Admission {
    Ordinary,
    /// `include` names it or a folder above it.
    Forced,
    /// Left out for this reason, but on the way to a submodule or to what `include` names.
    PassingThrough(String),
}

struct Listing {
    entries: Vec<(String, DirEntry)>,
    ignores: IgnoreStack,
    neighbours: Neighbours,
    /// Why the folder is left out whole, which only its entries tell.
    left_out: Option<&'static str>,
}

/// Is told of each admitted folder before it is listed, so that a watch on it misses nothing.
pub type OnFolder<'a> = dyn Fn(&Path) + Sync + 'a;

impl Scanner {
    /// Every admitted file in a scope, in order of path. Fails only when the root or a mount cannot
    /// be listed.
    pub fn walk(
        &self,
        scope: &Scope,
        on_folder: &OnFolder<'_>,
    ) -> Result<Vec<Found>, (PathBuf, io::Error)> {
        let mut found = Vec::new();
        for (dir, top) in self.tops().filter(|(_, top)| scope.touches(top)) {
            let place = Place::top(dir, top);
            on_folder(dir);
            let listing = place.list().map_err(|error| (dir.to_owned(), error))?;
            found.extend(self.walk_listing(&place, &listing, scope, on_folder));
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        // Two names that are not Unicode can come out alike.
        found.dedup_by(|a, b| a.path == b.path);
        Ok(found)
    }

    /// Why the file or folder at a project path is left out. `Ok(None)` when it is admitted.
    pub fn exclusion(&self, wanted: &str) -> io::Result<Option<String>> {
        let tops = self.tops().filter(|(_, top)| path::is_inside(wanted, top) || wanted == top);
        let (dir, top) = tops.last().ok_or(io::ErrorKind::NotFound)?;
        let mut place = Place::top(dir, top);
        let top_bytes = place.path.len();
        for name in wanted[top_bytes..].split('/').filter(|name| !name.is_empty()) {
            let listing = place.list()?;
            let (_, entry) = listing
                .entries
                .iter()
                .find(|(found, _)| found == name)
                .ok_or(io::ErrorKind::NotFound)?;
            let outcome = match listing.left_out {
                Some(reason) => Err((place.path.clone(), reason.to_owned())),
                None => self
                    .admit(&place, &listing, name, is_dir(entry))
                    .map_err(|reason| (place.child_path(name), reason)),
            };
            match outcome {
                Ok(next) => place = next,
                Err((at, reason)) => {
                    dir.join(wanted[top_bytes..].trim_start_matches('/')).symlink_metadata()?;
                    return Ok(Some(if at == wanted {
                        reason
                    } else {
                        format!("its folder {at} is {reason}")
                    }));
                }
            }
        }
        let is_folder = place.dir.is_dir() && !place.dir.is_symlink();
        Ok(if is_folder { place.list()?.left_out.map(String::from) } else { None })
    }

    /// Which of some files below the root would be admitted if they were there, with their marks.
    /// The paths must be in order.
    pub fn admitted<'p>(&self, paths: &[&'p str]) -> Vec<(&'p str, Marks)> {
        self.admitted_in(&Place::top(&self.root, String::new()), paths)
    }

    fn admitted_in<'p>(&self, place: &Place, paths: &[&'p str]) -> Vec<(&'p str, Marks)> {
        let start = place.path.len() + usize::from(!place.path.is_empty());
        let step = |path: &'p str| {
            path[start..].split_once('/').map_or((&path[start..], false), |(name, _)| (name, true))
        };
        let names: Vec<&str> = paths.iter().map(|path| step(path).0).collect();
        let listing = place.listing(place.entries().unwrap_or_default(), &names);
        let groups =
            paths.chunk_by(|a, b| step(a) == step(b)).filter(|_| listing.left_out.is_none());
        let admit = |group: &[&'p str]| {
            let (name, is_dir) = step(group[0]);
            match self.admit(place, &listing, name, is_dir) {
                Ok(folder) if is_dir => self.admitted_in(&folder, group),
                Ok(file) => vec![(group[0], file.marks)],
                Err(_) => Vec::new(),
            }
        };
        groups.flat_map(admit).collect()
    }

    fn walk_listing(
        &self,
        place: &Place,
        listing: &Listing,
        scope: &Scope,
        on_folder: &OnFolder<'_>,
    ) -> Vec<Found> {
        let list = |folder: &Place| {
            on_folder(&folder.dir);
            folder.list()
        };
        let visit = |(name, entry): &(String, DirEntry)| {
            let Ok(child) = self.admit(place, listing, name, is_dir(entry)) else {
                return Vec::new();
            };
            let what = match entry.file_type() {
                Ok(kind) if kind.is_symlink() => Ok(FoundKind::Symlink),
                Ok(kind) if kind.is_dir() => match list(&child) {
                    Ok(inner) if inner.left_out.is_some() => return Vec::new(),
                    Ok(inner) => return self.walk_listing(&child, &inner, scope, on_folder),
                    Err(error) => Err(error),
                },
                Ok(kind) if kind.is_file() => {
                    entry.metadata().map(|metadata| FoundKind::File(Stamp::of(&metadata)))
                }
                Ok(_) => Ok(FoundKind::Inaccessible("a pipe, socket or device".into())),
                Err(error) => Err(error),
            };
            let what = match what {
                Err(error) if error.kind() == io::ErrorKind::NotFound => return Vec::new(),
                other => other.unwrap_or_else(|error| FoundKind::Inaccessible(error.to_string())),
            };
            vec![Found { path: child.path, disk_path: child.dir, what, marks: child.marks }]
        };
        let is_all = scope.covers(&place.path);
        let is_wanted =
            |(name, _): &&(String, DirEntry)| is_all || scope.touches(&place.child_path(name));
        listing.entries.par_iter().filter(is_wanted).flat_map_iter(visit).collect()
    }

    /// Judges one entry. An error is the reason to leave it out.
    fn admit(
        &self,
        place: &Place,
        listing: &Listing,
        name: &str,
        is_dir: bool,
    ) -> Result<Place, String> {
        let (dir, path) = (place.dir.join(name), place.child_path(name));
        if VERSION_CONTROL.contains(&name) || is_dir && dir == self.index_dir {
            return Err("version control's or Percept's own".into());
        }
        if place.path.is_empty()
            && self.mounts.iter().any(|mount| name.strip_prefix('@') == Some(&mount.name))
        {
            return Err("hidden by the mount of the same name".into());
        }
        if verdict(&self.rules.exclude, &path, is_dir) == Some(true) {
            return Err(format!("excluded in {PROJECT_FILE}"));
        }
        let reason = match (verdict(&self.rules.include, &path, is_dir), &place.admission) {
            (Some(true), _) | (None, Admission::Forced) => Err(Admission::Forced),
            (_, Admission::PassingThrough(reason)) => Ok(reason.clone()),
            _ => listing.reason(name, &dir, is_dir).ok_or(Admission::Ordinary),
        };
        // Git tracks a submodule whatever its ignore files say.
        let submodules = |reason: &str| {
            let is_gits = is_dir && reason.ends_with(".gitignore");
            listing.ignores.submodules().filter(move |_| is_gits)
        };
        let admission = match reason {
            Ok(reason) if submodules(&reason).any(|own| *own == dir) => Admission::Ordinary,
            Ok(reason)
                if is_dir && self.rules.includes_something_in(&path)
                    || submodules(&reason).any(|own| own.starts_with(&dir)) =>
            {
                Admission::PassingThrough(reason)
            }
            Ok(reason) => return Err(reason),
            Err(admission) => admission,
        };
        let usually_vendored = is_dir && listing.neighbours.is_vendored(&place.path, name);
        let marks = Marks {
            vendored: verdict(&self.rules.vendored, &path, is_dir)
                .or(usually_vendored.then_some(true))
                .or(place.marks.vendored),
            generated: verdict(&self.rules.generated, &path, is_dir)
                .or(place.marks.generated)
                .or_else(|| engine::is_generated(name).then_some(true)),
        };
        Ok(Place {
            dir,
            path,
            ignores: listing.ignores.clone(),
            marks,
            admission,
            depth: place.depth + 1,
        })
    }
}

fn is_dir(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}

impl Place {
    fn top(dir: &Path, path: String) -> Place {
        let ignores = IgnoreStack::above(dir);
        Place {
            dir: dir.to_owned(),
            path,
            ignores,
            marks: Marks::default(),
            admission: Admission::Ordinary,
            depth: 0,
        }
    }

    fn child_path(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { [&self.path, "/", name].concat() }
    }

    /// Whether a repository here is a second working tree of one that is indexed already.
    fn repeats_a_checkout(&self, repository: &Repository) -> bool {
        let (Some(top), Some(above)) = (self.dir.ancestors().nth(self.depth), self.dir.parent())
        else {
            return false;
        };
        let is_inside = repository.is_linked_worktree() && repository.common_dir.starts_with(top);
        let is_around =
            || Repository::around(above).is_some_and(|outer| repository.is_worktree_of(&outer));
        // A bare repository has no checkout of its own to repeat.
        let is_bare = || repository.setting("core", "bare").is_some_and(|value| value == "true");
        (is_inside || is_around()) && !is_bare()
    }

    fn list(&self) -> io::Result<Listing> {
        Ok(self.listing(self.entries()?, &[]))
    }

    fn entries(&self) -> io::Result<Vec<(String, DirEntry)>> {
        let named = |entry: DirEntry| (entry.file_name().to_string_lossy().into_owned(), entry);
        self.dir.read_dir()?.map(|entry| entry.map(named)).collect()
    }

    /// `absent` are the names of further entries, which are judged as if they were there.
    fn listing(&self, entries: Vec<(String, DirEntry)>, absent: &[&str]) -> Listing {
        let names = entries.iter().map(|(name, _)| name.as_str()).chain(absent.iter().copied());
        let ignore_files =
            IGNORE_FILES.into_iter().filter(|wanted| names.clone().any(|name| name == *wanted));
        let is_nested = self.depth > 0 && names.clone().any(|name| name == ".git");
        let repository = is_nested.then(|| Repository::at(&self.dir)).flatten();
        let outer = repository
            .as_ref()
            .map_or_else(|| self.ignores.clone(), |inner| self.ignores.entering(inner));
        let neighbours = Neighbours::of(names.clone());
        let left_out = match &repository {
            _ if self.depth == 0 || !matches!(self.admission, Admission::Ordinary) => None,
            Some(repository) if self.repeats_a_checkout(repository) => {
                Some("another git worktree of this project")
            }
            _ => neighbours.is_cache.then_some("a build or cache folder"),
        };
        let ignores = outer.with_files(&self.dir, ignore_files);
        Listing { ignores, neighbours, left_out, entries }
    }
}

impl Listing {
    fn reason(&self, name: &str, disk_path: &Path, is_dir: bool) -> Option<String> {
        let cache = is_dir.then(|| self.neighbours.cache(name)).flatten();
        let lock = engine::is_lock_file(name).then_some("an editor's lock file");
        let lock = lock
            .or((!is_dir && engine::is_temporary_file(name))
                .then_some("an editor's temporary file"));
        let hidden = name.starts_with('.').then_some("hidden");
        let copies = (is_dir && engine::holds_level_copies(disk_path))
            .then_some("LDtk's copies of its levels");
        let is_leftover = || {
            engine::merged_file(name)
                .is_some_and(|merged| disk_path.with_file_name(merged).is_file())
        };
        let leftover = (!is_dir && is_leftover()).then_some("a copy that a merge left behind");
        let ignored = || self.ignores.reason(disk_path, is_dir);
        cache.or(copies).or(lock).or(leftover).or(hidden).map(str::to_owned).or_else(ignored)
    }
}
