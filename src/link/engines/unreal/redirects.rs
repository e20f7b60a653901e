//! The renames that a project's settings declare, such as those under `[CoreRedirects]`.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::link::Linker;
use crate::record::unreal::setting;
use crate::record::{Key, path};

/// The sections that may hold redirects.
const SECTIONS: [&str; 3] =
    ["CoreRedirects", "/Script/Engine.Engine", "/Script/GameplayTags.GameplayTagsSettings"];
/// A longer chain of renames is taken for a ring.
pub const MAX_HOPS: usize = 16;

/// What a redirect renames.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A class, struct or enum.
    Type,
    /// A function or property.
    Member,
    /// An asset's package, or a module.
    Package,
    /// A gameplay tag.
    Tag,
}

/// One rename, with both names as the settings write them.
struct Redirect {
    old: String,
    new: String,
}

/// All of a project's redirects.
#[derive(Default)]
pub struct Redirects {
    /// By the last part of the old name, and of the new one.
    by_old: FxHashMap<(Sort, String), Vec<Rc<Redirect>>>,
    by_new: FxHashMap<(Sort, String), Vec<Rc<Redirect>>>,
    /// The renames of any package whose name holds the old text, such as a folder.
    substrings: Vec<Redirect>,
}

impl Linker<'_> {
    /// The redirects in the project's settings.
    pub(super) fn redirects(&self) -> Rc<Redirects> {
        self.redirects.get_or((), || {
            let mut redirects = Redirects::default();
            let mut seen = BTreeSet::new();
            for section in SECTIONS.iter().flat_map(|name| self.graph.answering(&Key::name(name))) {
                if path::has_extension(&section.path, "ini") && seen.insert(section.version()) {
                    self.graph.source(&section).lines().for_each(|line| _ = redirects.add(line));
                }
            }
            Rc::new(redirects)
        })
    }
}

impl Redirects {
    fn add(&mut self, line: &str) -> Option<()> {
        let (key, value) = line.trim().trim_start_matches('+').split_once('=')?;
        let (sort, infix) = match key.trim().strip_suffix("Redirects")? {
            "Class" | "Struct" | "Enum" => (Sort::Type, ""),
            "Function" | "Property" => (Sort::Member, ""),
            "Package" => (Sort::Package, ""),
            "ActiveClass" => (Sort::Type, "Class"),
            "ActiveStruct" => (Sort::Type, "Struct"),
            "ActiveGameName" => (Sort::Package, "Game"),
            "GameplayTag" => (Sort::Tag, "Tag"),
            _ => return None,
        };
        let name = |age: &str| {
            let name =
                setting(value, &format!("{age}{infix}Name")).filter(|name| !name.is_empty())?;
            let is_bare_module = sort == Sort::Package && infix == "Game" && !name.starts_with('/');
            Some(if is_bare_module { format!("/Script/{name}") } else { name.replace(':', ".") })
        };
        let (old, new) = (name("Old")?, name("New")?);
        let is_set =
            |flag| setting(value, flag).is_some_and(|own| own.eq_ignore_ascii_case("true"));
        if sort == Sort::Package && (is_set("MatchSubstring") || is_set("MatchWildcard")) {
            self.substrings.push(Redirect { old: old.trim_matches('.').to_owned(), new });
            return Some(());
        }
        let redirect = Rc::new(Redirect { old, new });
        self.by_old.entry(key_of(sort, &redirect.old)).or_default().push(redirect.clone());
        self.by_new.entry(key_of(sort, &redirect.new)).or_default().push(redirect);
        Some(())
    }

    /// What a name is called after one rename. A redirect may leave out the start of either name.
    pub fn renamed(&self, sort: Sort, name: &str) -> Option<String> {
        let fits = |redirect: &&Rc<Redirect>| ends_with_name(name, &redirect.old);
        let exact = self.by_old.get(&key_of(sort, name)).and_then(|all| all.iter().find(fits));
        let by_part = || {
            let mut all = self.substrings.iter().filter(|_| sort == Sort::Package);
            let redirect = all.find(|redirect| name.contains(&redirect.old))?;
            Some(name.replacen(&redirect.old, &redirect.new, 1))
        };
        let whole = |redirect: &Rc<Redirect>| match name.rsplit_once('.') {
            Some((outer, _)) if sort != Sort::Tag && !redirect.new.contains('.') => {
                format!("{outer}.{}", redirect.new)
            }
            _ => redirect.new.clone(),
        };
        exact.map(whole).or_else(by_part)
    }

    /// A name, and then what each rename in turn makes of it.
    pub fn chain(&self, sort: Sort, name: &str) -> impl Iterator<Item = String> {
        std::iter::successors(Some(name.to_owned()), move |name| self.renamed(sort, name))
            .take(MAX_HOPS)
    }

    /// The last parts of the names that may have been renamed to this one, in any number of steps.
    pub fn former(&self, sort: Sort, name: &str) -> Vec<String> {
        let mut names = indexmap::IndexSet::from([name.to_owned()]);
        let mut next = 0;
        while let Some(redirects) =
            names.get_index(next).map(|own| self.by_new.get(&key_of(sort, own)))
        {
            let older = redirects.into_iter().flatten();
            names.extend(older.map(|redirect| last_part(sort, &redirect.old).to_owned()));
            next += 1;
        }
        names.into_iter().skip(1).collect()
    }
}

fn last_part(sort: Sort, name: &str) -> &str {
    if sort == Sort::Tag { name } else { name.rsplit(['.', '/']).next().unwrap_or(name) }
}

fn key_of(sort: Sort, name: &str) -> (Sort, String) {
    (sort, last_part(sort, name).to_lowercase())
}

/// Whether `tail` is the whole of `name`, or all that follows one of its dots or slashes.
fn ends_with_name(name: &str, tail: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_suffix(&tail.to_lowercase())
        .is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '/']))
}
