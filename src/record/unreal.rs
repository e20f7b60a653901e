//! What reading and linking Unreal's files must agree on.

/// The form of a gameplay tag's record. The rules for C++ spell it too.
pub const TAG_FORM: &str = "gameplay tag";
/// The form of the record whose text is a behaviour tree.
pub const TREE_FORM: &str = "behaviour tree";
/// The class of the asset that stays behind when another is moved.
pub const REDIRECTOR: &str = "ObjectRedirector";

/// The value of `name` in a struct as settings write it: `(Tag="A.B",DevComment="")`.
pub fn setting<'a>(written: &'a str, name: &str) -> Option<&'a str> {
    written.match_indices(name).find_map(|(at, _)| {
        let is_whole = written[..at].trim_end().ends_with(['(', ',']);
        let rest = written[at + name.len()..].trim_start().strip_prefix('=');
        let rest = rest.filter(|_| is_whole)?.trim_start();
        let value = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split([',', ')']).next(),
        };
        value.map(str::trim)
    })
}
