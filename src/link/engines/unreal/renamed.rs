//! Follows old names to what they mean now: through the redirectors that moved assets leave behind,
//! and through the redirects in settings.

use super::members::MESSAGE_PREFIX;
use super::redirects::{MAX_HOPS, Sort};
use crate::link::{Linker, Node, Resolution};
use crate::record::unreal::{REDIRECTOR, TAG_FORM};
use crate::record::{Key, Kind, LinkKind, Start, path};

impl Linker<'_> {
    /// The C++ types that a package means by a class of a module.
    pub(in crate::link) fn native_types(&self, module: &str, class: &str) -> Vec<Node> {
        let found = self.native_names(module, class).into_iter().rev();
        let mut found = found.map(|(module, class)| self.types_in_module(&module, &class));
        found.find(|types| !types.is_empty()).unwrap_or_default()
    }

    /// The module and name of a class, before and after each of its renames.
    fn native_names(&self, module: &str, class: &str) -> Vec<(String, String)> {
        let redirects = self.redirects();
        let renamed = |name: &String| {
            let (module, class) = name.rsplit_once('.')?;
            let moved = || Some(format!("{}.{class}", redirects.renamed(Sort::Package, module)?));
            redirects.renamed(Sort::Type, name).or_else(moved)
        };
        let names = std::iter::successors(Some(format!("/Script/{module}.{class}")), renamed);
        let split = |name: String| {
            let (module, class) = name.rsplit_once('.')?;
            Some((path::file_name(module).to_owned(), class.to_owned()))
        };
        names.take(MAX_HOPS).filter_map(split).collect()
    }

    /// The name of a class that one of the project's own modules should have, and does not.
    pub fn lost_class(&self, start: &Start) -> Option<String> {
        let Start::Native { module, class } = start else { return None };
        let (module, class) = self.native_names(module, class).pop()?;
        let is_sources = |folder: &Node| {
            folder.kind == Kind::Folder
                && path::folder(&folder.path).split('/').any(|own| own == "Source")
        };
        let is_module = |folder: &Node| {
            path::file_name(path::folder(&folder.path)) == "Source"
                || self.graph.inside(&folder.path, &format!("{module}.Build.cs")).is_some()
        };
        let folders = self.graph.answering(&Key::name(&module));
        let is_own = folders.iter().any(|folder| is_sources(folder) && is_module(folder));
        // A module's folder may have another name than the module, and a macro may hide a class.
        let is_spelt = ["U", "A"].iter().map(|prefix| [prefix, &*class].concat()).any(|name| {
            !self.graph.answering_keys(&Key::type_named(&name)).is_empty()
                || !self.graph.mentioning(&Key::symbol(&name)).is_empty()
        });
        (is_own && !is_spelt).then(|| format!("{module}.{class}"))
    }

    /// The asset that a package's name means, and then the redirectors on the way to it.
    pub(in crate::link) fn package(&self, from: &Node, name: &str) -> Resolution {
        let mut names: Vec<String> = self.redirects().chain(Sort::Package, name).collect();
        let is_found = |found: &Resolution| matches!(found, Resolution::Found { .. });
        names.reverse();
        let found = names.iter().map(|name| self.package_file(from, name)).find(is_found);
        let Some(mut files) = found.map(Resolution::into_sure_targets) else {
            return self.package_file(from, name);
        };
        while let Some(next) = files.first().and_then(|file| self.destination(file)) {
            if files.contains(&next) || files.len() > MAX_HOPS {
                break;
            }
            files.insert(0, next);
        }
        Resolution::declared(files)
    }

    /// The file that a redirector points to.
    fn destination(&self, file: &Node) -> Option<Node> {
        let mut mentions = if is_redirector(file) { self.mentions_of(file) } else { return None };
        mentions.sort_by_key(|mention| mention.kind != LinkKind::Refers);
        mentions.iter().find_map(|mention| match &mention.target.address()?.start {
            Start::Package(name) => self.package_file(file, name).into_target(),
            _ => None,
        })
    }

    /// What a member of a C++ class is called now, if it was renamed.
    pub(in crate::link) fn renamed_member(&self, class: &Node, name: &str) -> Option<String> {
        let redirects = self.redirects();
        let module = class.path.split('/').skip_while(|own| *own != "Source").nth(1)?;
        let own = class.name.get(1..)?;
        let owners = [own.to_owned()].into_iter().chain(redirects.former(Sort::Type, own));
        let mut renamed = owners.filter_map(|owner| {
            redirects
                .chain(Sort::Member, &format!("/Script/{module}.{owner}.{name}"))
                .skip(1)
                .last()
        });
        Some(renamed.next()?.rsplit('.').next()?.to_owned())
    }

    /// The names that a function or property may have had.
    pub(in crate::link) fn former_member_names(&self, member: &Node) -> Vec<String> {
        self.redirects().former(Sort::Member, &member.name)
    }

    /// The keys by which Unreal's files may mean a record, apart from those of its own name.
    pub(in crate::link) fn unreal_keys(&self, node: &Node) -> Vec<Key> {
        let former = |sort, name: &str| self.redirects().former(sort, name).into_iter();
        match node.kind {
            _ if node.form() == TAG_FORM => {
                let names = former(Sort::Tag, &node.name).chain([node.name.clone()]);
                names
                    .map(|name| Key::tag(&name.to_lowercase()))
                    .chain([Key::tag(&node.name)])
                    .collect()
            }
            Kind::Type => former(Sort::Type, node.name.get(1..).unwrap_or(""))
                .map(|old| Key::id(&old))
                .collect(),
            Kind::Function | Kind::Field | Kind::Event => {
                let message =
                    (node.kind == Kind::Function).then(|| [MESSAGE_PREFIX, &node.name].concat());
                let names = self.former_member_names(node).into_iter().chain(message);
                names.map(|name| Key::symbol(&name)).collect()
            }
            Kind::Object | Kind::Component if node.engine().file_is_class() => {
                vec![Key::symbol(&node.name)]
            }
            _ if node.is_file() && node.engine().file_is_class() => {
                let renamed = former(Sort::Package, path::stem(&node.path));
                renamed.map(|old| Key::file(&old)).chain(self.redirector_keys(node)).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The keys of the redirectors that may lead to a file.
    fn redirector_keys(&self, file: &Node) -> Vec<Key> {
        let mut keys = indexmap::IndexSet::from([Key::file(&file.path)]);
        let mut next = 0;
        while let Some(versions) = keys.get_index(next).map(|key| self.graph.mentioning(key)) {
            let users = versions.into_iter().filter_map(|version| self.graph.node((version, 0)));
            keys.extend(users.filter(is_redirector).map(|user| Key::file(&user.path)));
            next += 1;
        }
        keys.into_iter().skip(1).collect()
    }
}

fn is_redirector(file: &Node) -> bool {
    file.fields.text("type") == Some(REDIRECTOR)
}
