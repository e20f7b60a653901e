//! Project paths as text: relative to the root, written with `/`, free of `.` and `..`.

use unicode_normalization::UnicodeNormalization;

/// The path of the project's own folder record.
pub const ROOT: &str = ".";

/// A name with each accent joined to its letter. macOS writes them apart, and keyboards do not.
pub fn composed(name: &str) -> String {
    if name.is_ascii() { name.to_owned() } else { name.nfc().collect() }
}

/// The same name with its accents joined if they were apart, or else apart.
pub fn other_spelling(name: &str) -> Option<String> {
    let spellings = (!name.is_ascii()).then(|| [composed(name), name.nfd().collect()]);
    spellings?.into_iter().find(|other| other != name)
}

/// The last name of a path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folder that holds `path`; empty at the top.
pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The folders above `path`, nearest first, ending with the empty one.
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder(path)), |above| (!above.is_empty()).then(|| folder(above)))
}

/// What follows the last dot of a file's name. It is empty if there is none.
pub fn extension(path: &str) -> &str {
    file_name(path)
        .rsplit_once('.')
        .filter(|(stem, _)| !stem.is_empty())
        .map_or("", |(_, extension)| extension)
}

/// Whether a file has one of `extensions`, which have spaces between them, in any letter case.
pub fn has_extension(path: &str, extensions: &str) -> bool {
    let own = extension(path);
    extensions.split_ascii_whitespace().any(|listed| listed.eq_ignore_ascii_case(own))
}

/// The path without its last extension.
pub fn without_extension(path: &str) -> &str {
    match extension(path) {
        "" => path,
        extension => &path[..path.len() - extension.len() - 1],
    }
}

/// A file's name without its last extension.
pub fn stem(path: &str) -> &str {
    file_name(without_extension(path))
}

/// The endings of the files in which an engine keeps the id and import settings of their neighbour.
pub const SIDE_FILE_ENDINGS: [&str; 3] = ["meta", "uid", "import"];

/// Of a side file such as `hero.png.meta`: the path that it describes.
pub fn described_by(path: &str) -> Option<&str> {
    SIDE_FILE_ENDINGS.contains(&extension(path)).then(|| without_extension(path))
}

/// Follows `relative` from `folder`. `None` when it climbs out of the project.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(relative.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// As [`join`] for a path that does climb out, which then begins with `../`.
pub fn climb(folder: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in
        folder.split('/').chain(relative.split('/')).filter(|part| !["", "."].contains(part))
    {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    parts.join("/")
}

/// What comes before `tail` in `path`, where `tail` is a run of whole names at its end.
pub fn strip_tail<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    let head = path.strip_suffix(tail)?;
    if head.is_empty() { Some(head) } else { head.strip_suffix('/') }
}

/// Whether a path lies anywhere below a folder.
pub fn is_inside(path: &str, folder: &str) -> bool {
    folder.is_empty()
        || folder == ROOT
        || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

/// How many leading folders two files share.
pub fn shared_depth(one: &str, other: &str) -> usize {
    folder(one).split('/').zip(folder(other).split('/')).take_while(|(a, b)| a == b).count()
}

/// Splits a place as answers, compilers and stack traces print it: `a.cs:15`, `a.cs:15-20`,
/// `a.cs:15:3`, `a.cs:line 15` or `a.cs(15,3)`.
pub fn split_line(place: &str) -> Option<(&str, u32)> {
    let is_position = |c: char| c.is_ascii_digit() || ":-,()".contains(c);
    let before = place.trim_end_matches(is_position);
    let before = before.strip_suffix(":line ").unwrap_or(before);
    let end = before.len() + place[before.len()..].find([':', '('])?;
    let mut digits =
        place[end + 1..].trim_start_matches("line ").split(|c: char| !c.is_ascii_digit());
    Some((&place[..end], digits.next()?.parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn join_stays_inside_the_project() {
        assert_eq!(join("a/b", "..\\c/./d.png").as_deref(), Some("a/c/d.png"));
        assert_eq!(join("a", "../../d.png"), None);
    }

    #[test]
    fn a_leading_dot_is_no_extension() {
        assert_eq!((stem("a/.env"), extension("a/.env")), (".env", ""));
        assert_eq!((stem("a.b/c.tar.gz"), extension("a.b/c")), ("c.tar", ""));
    }

    #[test]
    fn a_tail_is_made_of_whole_names() {
        assert_eq!(strip_tail("src/cheat", "cheat"), Some("src"));
        assert_eq!(strip_tail("src/nocheat", "cheat"), None);
    }
}
