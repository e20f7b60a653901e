//! What answers ask of the disk: the files that the index leaves out, and texts that it does not
//! keep.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::Extractors;
use crate::link::Disk;
use crate::record::{FileEntry, media_sort, path};
use crate::sync::content_hash;
use crate::sync::other::{Source, State};
use crate::sync::scan::{Repository, Scanner, submodules_of};
use crate::util::decode;
use crate::util::secrets::MASK;

/// A larger file is a bundle or a recording, not something that names a project's own assets.
const MAX_SEARCHED_BYTES: u64 = 256 << 20;
/// A link may lead to a whole disk.
const MAX_LINKED_FILES: usize = 20_000;

/// Answers the linker's questions from the project's folder.
pub struct ProjectDisk<'a> {
    scanner: &'a Scanner,
    /// The state that is asked about, if it is not the one on disk.
    state: Option<&'a State>,
    empty_submodules: OnceCell<Vec<String>>,
    /// By the folder of a Unity project.
    assets: RefCell<FxHashMap<String, Rc<UnityAssets>>>,
}

/// What the `.meta` files of a Unity project say, whether or not they are indexed.
#[derive(Default)]
struct UnityAssets {
    guids: FxHashSet<String>,
    /// Of the assets, without their extension.
    paths: Vec<String>,
}

impl<'a> ProjectDisk<'a> {
    /// It reads nothing until it is asked.
    pub fn new(scanner: &'a Scanner) -> ProjectDisk<'a> {
        ProjectDisk {
            scanner,
            state: None,
            empty_submodules: OnceCell::new(),
            assets: RefCell::default(),
        }
    }

    /// Answers as if the disk had the files of another state.
    pub fn in_state(self, state: &'a State) -> ProjectDisk<'a> {
        ProjectDisk { state: Some(state), ..self }
    }

    /// Where the bytes of a file are, unless the state lacks them.
    pub fn place(&self, path: &str) -> Option<PathBuf> {
        match self.state.and_then(|state| state.files.get(path)) {
            Some(Some(Source::File(place))) => Some(place.clone()),
            Some(_) => None,
            None => Some(self.scanner.disk_path(path)),
        }
    }

    fn unity_assets(&self, root: &str) -> Rc<UnityAssets> {
        let read = || {
            let (dir, mut assets) = (self.scanner.disk_path(root), UnityAssets::default());
            let mut walk = ignore::WalkBuilder::new(dir.join("Assets"));
            walk.add(dir.join("Packages"))
                .add(dir.join("Library/PackageCache"))
                .standard_filters(false);
            for package in local_packages(&dir.join("Packages")) {
                walk.add(package);
            }
            // Unity follows links. Below a package's top, it has given every folder that it reads a
            // `.meta`.
            let is_read = |entry: &ignore::DirEntry| {
                entry.depth() <= 1
                    || !entry.file_type().is_some_and(|kind| kind.is_dir())
                    || entry.path().with_added_extension("meta").exists()
                    || entry.path().ancestors().take(entry.depth()).all(|above| !above.is_symlink())
            };
            let files = walk.follow_links(true).filter_entry(is_read).build().flatten();
            let files = files.filter(|file| file.file_type().is_some_and(|kind| kind.is_file()));
            let mut sidecars: FxHashMap<PathBuf, Option<PathBuf>> = files
                .map(ignore::DirEntry::into_path)
                .filter(|file| file.extension().is_some_and(|extension| extension == "meta"))
                .map(|file| (file.clone(), Some(file)))
                .collect();
            let differing = self.state.into_iter().flat_map(|state| state.files.keys());
            for path in
                differing.filter(|path| path.ends_with(".meta") && path::is_inside(path, root))
            {
                sidecars.insert(self.scanner.disk_path(path), self.place(path));
            }
            for (file, place) in sidecars {
                if let Some(guid) = place.and_then(|place| guid_in(&place)) {
                    let asset = file.with_extension("").to_string_lossy().replace('\\', "/");
                    assets.paths.push(path::without_extension(&asset).to_owned());
                    assets.guids.insert(guid);
                }
            }
            Rc::new(assets)
        };
        Rc::clone(self.assets.borrow_mut().entry(root.to_owned()).or_insert_with(read))
    }
}

impl Disk for ProjectDisk<'_> {
    fn has(&self, path: &str) -> bool {
        // A path on another machine must not make this one call it.
        let is_on_disk =
            || !path.starts_with("//") && self.scanner.disk_path(path).symlink_metadata().is_ok();
        self.state.and_then(|state| state.has(path)).unwrap_or_else(is_on_disk)
    }

    fn has_guid(&self, root: &str, guid: &str) -> bool {
        self.unity_assets(root).guids.contains(guid)
    }

    fn has_unity_asset(&self, root: &str, tail: &str) -> bool {
        self.unity_assets(root).paths.iter().any(|asset| path::strip_tail(asset, tail).is_some())
    }

    fn empty_submodules(&self) -> &[String] {
        self.empty_submodules.get_or_init(|| {
            let root = self.scanner.root();
            let top = Repository::around(root).map_or_else(|| root.to_owned(), |own| own.top);
            let is_empty = |dir: &PathBuf| dir.read_dir().into_iter().flatten().next().is_none();
            let folders =
                [submodules_of(root), submodules_of(&top)].concat().into_iter().filter(is_empty);
            folders.filter_map(|dir| self.scanner.project_path(&dir)).collect()
        })
    }

    fn read(&self, path: &str, visit: &mut dyn FnMut(&[u8])) {
        let Some(place) = self.place(path) else { return };
        let is_link = place.is_symlink();
        // What a link inside the project leads to is indexed under its own path.
        if is_link
            && dunce::canonicalize(&place)
                .is_ok_and(|real| self.scanner.project_path(&real).is_some())
        {
            return;
        }
        let files: Vec<PathBuf> = if is_link {
            let entries = ignore::WalkBuilder::new(&place).build().take(MAX_LINKED_FILES).flatten();
            entries
                .map(ignore::DirEntry::into_path)
                .filter(|file| media_sort(&file.to_string_lossy()).is_none())
                .collect()
        } else {
            vec![place]
        };
        let is_small = |file: &&PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= MAX_SEARCHED_BYTES)
        };
        files.iter().filter(is_small).flat_map(std::fs::read).for_each(|bytes| visit(&bytes));
    }
}

/// Reads an indexed text file without the secrets that its records hid if it `is_shown`. Gives
/// nothing if the file is gone or has changed since.
pub fn indexed_text(
    file: &FileEntry,
    scanner: &Scanner,
    extractors: &Extractors,
    is_shown: &dyn Fn(&str) -> bool,
) -> Option<String> {
    let place = scanner.disk_path(&file.path);
    // The path may have become a pipe, and reading that would never end.
    place.metadata().ok().filter(|found| found.is_file())?;
    let bytes = std::fs::read(place).ok()?;
    let size = bytes.len() as u64;
    (content_hash(size, &bytes) == file.content).then_some(())?;
    let mut text = decode::decode(bytes.clone(), extractors.encoding_of(&file.path)).text;
    // Only the records tell which cell or property is a password.
    let secrets = (file.has_secrets && is_shown(&text)).then(|| {
        let head = &bytes[..bytes.len().min(decode::HEAD_BYTES)];
        let format = extractors.identify(&file.path, head, size);
        extractors.extract(&file.path, &format, bytes).secrets
    });

    for secret in secrets.into_iter().flatten().sorted_by_key(|secret| Reverse(secret.len())) {
        // A secret that the file escapes or wraps cannot be taken out of its lines.
        (text.contains(&secret) && !secret.contains('\n')).then_some(())?;
        text = text.replace(&secret, MASK);
    }
    Some(text)
}

/// The folders of the packages that a manifest names with `file:`. Unity does not copy those.
fn local_packages(packages: &Path) -> Vec<PathBuf> {
    let manifest = std::fs::read(packages.join("manifest.json")).unwrap_or_default();
    let manifest: serde_json::Value = serde_json::from_slice(&manifest).unwrap_or_default();
    let sources = manifest["dependencies"].as_object().into_iter().flatten();
    let paths = sources.filter_map(|(_, source)| source.as_str()?.strip_prefix("file:"));
    // A path on another machine must not make this one call it.
    let folders = paths
        .filter(|path| !path.starts_with("//") && !path.starts_with("\\\\"))
        .map(|path| packages.join(path));
    folders.filter(|folder| folder.join("package.json").is_file()).collect()
}

fn guid_in(file: &Path) -> Option<String> {
    let mut head = Vec::new();
    std::fs::File::open(file).ok()?.take(128).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).split_once("guid: ")?.1.get(..32)?.to_owned())
}
