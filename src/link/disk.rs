//! What linking may ask about the files that the index leaves out.

/// What lies on disk beyond the index, since a target that is merely ignored is not missing.
pub trait Disk {
    /// Whether there is a file or folder at a project path.
    fn has(&self, path: &str) -> bool;

    /// Whether an asset of the Unity project in `root` has a GUID.
    fn has_guid(&self, root: &str, guid: &str) -> bool;

    /// Whether that project has an asset whose path, without its extension, ends in `tail`.
    fn has_unity_asset(&self, root: &str, tail: &str) -> bool;

    /// The folders of the git submodules that have not been checked out.
    fn empty_submodules(&self) -> &[String];

    /// Shows `visit` the bytes of a file, or of each file behind a symbolic link.
    fn read(&self, path: &str, visit: &mut dyn FnMut(&[u8]));
}
