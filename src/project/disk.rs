//! What `check` may ask of the disk, about files that the index leaves out.

use std::cell::RefCell;
use std::io::Read;
use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::link::Disk;
use crate::scan::Scanner;

pub struct ProjectDisk<'a> {
    scanner: &'a Scanner,
    /// By the folder of a Unity project.
    guids: RefCell<FxHashMap<String, FxHashSet<String>>>,
}

impl ProjectDisk<'_> {
    pub fn new(scanner: &Scanner) -> ProjectDisk<'_> {
        ProjectDisk { scanner, guids: RefCell::default() }
    }
}

impl Disk for ProjectDisk<'_> {
    fn has(&self, path: &str) -> bool {
        // A path on another machine must not make this one call it.
        !path.starts_with("//") && self.scanner.disk_path(path).symlink_metadata().is_ok()
    }

    fn find_guid(&self, root: &str, guid: &str) -> (bool, bool) {
        let dir = self.scanner.disk_path(root);
        let packages = dir.join("Library/PackageCache");
        let all = || {
            let mut walk = ignore::WalkBuilder::new(dir.join("Assets"));
            let files = walk.add(dir.join("Packages")).add(&packages).standard_filters(false).build().flatten();
            files
                .filter(|file| file.file_type().is_some_and(|kind| kind.is_file()))
                .filter_map(|file| guid_in(file.path()))
                .collect()
        };
        (self.guids.borrow_mut().entry(root.to_owned()).or_insert_with(all).contains(guid), packages.is_dir())
    }
}

fn guid_in(file: &Path) -> Option<String> {
    file.extension().filter(|extension| *extension == "meta")?;
    let mut head = Vec::new();
    std::fs::File::open(file).ok()?.take(128).read_to_end(&mut head).ok()?;
    Some(String::from_utf8_lossy(&head).split_once("guid: ")?.1.get(..32)?.to_owned())
}
