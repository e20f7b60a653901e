//! Rewrites the path of a file that moves, in each of the ways in which a text may spell it.

use itertools::Itertools;

use crate::record::path;

/// A file's move, as another file sees it.
pub struct Respelling {
    /// Each old spelling with its new one, the longest first.
    spellings: Vec<Spelling>,
}

struct Spelling {
    old: String,
    new: String,
    /// Whether it starts at the folder of the file that has it.
    is_relative: bool,
}

/// The path of `file` as seen from `folder`.
pub fn relative(folder: &str, file: &str) -> String {
    let (from, to): (Vec<_>, Vec<_>) =
        (folder.split('/').filter(|name| !name.is_empty()).collect(), file.split('/').collect());
    let shared = from.iter().zip(&to[..to.len() - 1]).take_while(|(a, b)| a == b).count();
    from[shared..].iter().map(|_| &"..").chain(&to[shared..]).join("/")
}

impl Respelling {
    /// For a file that goes from `old` to `new`. If the text may have paths from its own folder,
    /// `folders` has that folder before and after.
    pub fn of(old: &str, new: &str, folders: Option<[&str; 2]>) -> Respelling {
        let from_here =
            folders.map(|[before, after]| (relative(before, old), relative(after, new), true));
        let tail = |above: &str| {
            // What is loaded by name may be in any folder that is called `Resources`.
            let is_alike = |other: &&str| {
                path::file_name(other).eq_ignore_ascii_case("resources")
                    && path::file_name(above).eq_ignore_ascii_case("resources")
            };
            let start = match () {
                () if let Some(alike) = path::ancestors(new).find(is_alike) => alike,
                () if path::is_inside(new, above)
                    && (above != path::folder(old)
                        || path::file_name(above).eq_ignore_ascii_case("resources")) =>
                {
                    above
                }
                () if above == path::folder(old) && !above.is_empty() => path::folder(new),
                () => above.is_empty().then_some("")?,
            };
            Some((relative(above, old), relative(start, new), false))
        };
        let tails = path::ancestors(old)
            .filter(|above| *above != path::ROOT)
            .chain([""])
            .filter_map(tail)
            .filter(|_| old != new);
        let forms = |(old, new, is_relative): (String, String, bool)| {
            let bare = [&old, &new].map(|own| path::without_extension(own).to_owned());
            let with =
                |sign: &str, pair: &[String; 2]| pair.clone().map(|own| own.replace('/', sign));
            let whole = [old, new];
            let all = [
                with("\\/", &whole),
                with("\\\\", &whole),
                with("\\", &whole),
                with(".", &bare),
                whole,
                bare,
            ];
            // Where a spelling has no separator to go by, the plain one is taken.
            all.into_iter().rev().map(move |[old, new]| Spelling { old, new, is_relative })
        };
        let all = from_here
            .into_iter()
            .chain(tails)
            .flat_map(forms)
            .unique_by(|own| (own.old.clone(), own.is_relative));
        Respelling {
            spellings: all.sorted_by_key(|own| std::cmp::Reverse(own.old.len())).collect(),
        }
    }

    /// Rewrites the paths in one line. A name with no folder and no extension is rewritten only if
    /// the line `is_known` to name the file, and the name is a whole string or cell.
    pub fn line(&self, line: &str, is_known: bool) -> String {
        let (mut new, mut at) = (String::new(), 0);
        let present: Vec<&Spelling> = self
            .spellings
            .iter()
            .filter(|own| !own.old.is_empty() && line.contains(&own.old))
            .collect();
        while let Some(next) = line[at..].chars().next().filter(|_| !present.is_empty()) {
            let fits = |own: &&&Spelling| {
                line[at..]
                    .strip_prefix(&own.old)
                    .is_some_and(|after| own.fits(&line[..at], after, is_known))
            };
            let (text, length) = present
                .iter()
                .find(fits)
                .map_or((&line[at..at + next.len_utf8()], next.len_utf8()), |own| {
                    (&own.new, own.old.len())
                });
            new += text;
            at += length;
        }
        new + &line[at..]
    }
}

impl Spelling {
    fn fits(&self, before: &str, after: &str, is_known: bool) -> bool {
        let is_of_path = |c: char| c.is_alphanumeric() || "_-/\\".contains(c);
        let goes_on = after.starts_with(is_of_path) && !after.starts_with("\\\"")
            || after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
        let begins = match before.strip_suffix('/') {
            Some(rest) if rest.ends_with(":/") || rest.ends_with(['"', '\'', '(']) => {
                !self.is_relative
            }
            Some(rest) => {
                self.is_relative
                    && rest.strip_suffix('.').is_some_and(|rest| !rest.ends_with(['.', '/']))
            }
            None => !before.ends_with(|c| is_of_path(c) || c == '.'),
        };
        let is_limit = |c: Option<char>| c.is_none_or(|c| "\"',;|\t\r\n".contains(c));
        let is_bare = !self.old.contains(['/', '\\']) && path::extension(&self.old).is_empty();
        begins
            && !goes_on
            && (!is_bare
                || is_known && is_limit(before.chars().last()) && is_limit(after.chars().next()))
    }
}
