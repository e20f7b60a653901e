//! Reads imports, includes and `using` lines: the files that they name, and the names that they
//! bring in.

use itertools::Itertools;

use super::{Mark, Walker};
use crate::extract::code::definition::FILE;
use crate::extract::code::rules::{Flag, Rule};
use crate::extract::code::selector::Site;
use crate::record::{Alias, Chain, LinkKind, Step, Target, path};

/// A longer text is no module's path, but a part of the file that was parsed wrongly.
const MAX_MODULE_BYTES: usize = 300;

impl Walker<'_> {
    /// Notes an import as a use, and binds the name that it brings in.
    pub(super) fn import(&mut self, rule: &Rule, site: Site<'_>) {
        let alias = rule.alias.first(site);
        let named = [rule.module.all(site), rule.name.all(site), rule.alias.all(site)];
        for node in named.into_iter().flatten() {
            self.marks[node as usize..self.tree.after(node) as usize].fill(Mark::Handled);
        }
        let Some(mut means) = self.imported(rule, site) else { return };
        let own_name = match means.last() {
            Some(Step::Module(module)) => path::file_name(module),
            Some(Step::Member(name) | Step::Name(name)) => name,
            _ => "",
        };
        let mut name = alias.map_or(own_name, |alias| self.tree.text(alias)).to_owned();
        self.use_import(&means, site);
        if let ([Step::Module(module)], true) = (means.as_mut_slice(), rule.has(Flag::FirstIsName))
        {
            module.truncate(module.find('/').unwrap_or(module.len()));
            name.clone_from(module);
        }
        let file = &mut self.found.definitions[FILE].symbol;
        if rule.has(Flag::Global) {
            let name = if rule.has(Flag::Open) { String::new() } else { name.clone() };
            file.global_imports.push(Alias { name, means: means.clone() });
        }
        if rule.has(Flag::Open) {
            file.opened.push(means);
        } else if !rule.has(Flag::Unnamed) {
            file.aliases.push(Alias { name, means });
        }
    }

    /// The module and the names that an import stands for. With `LastIsName`, as in Java's `import
    /// a.B`, the last part of the path is a name inside the module.
    fn imported(&self, rule: &Rule, site: Site<'_>) -> Option<Chain> {
        let module = self.module(rule, site);
        if let Some(module) =
            module.as_ref().filter(|module| rule.has(Flag::LastIsName) && !module.is_empty())
        {
            let (folder, name) = module.rsplit_once('/').unwrap_or(("", module));
            let folder = if folder.is_empty() && module.starts_with('/') { "/" } else { folder };
            return Some(vec![Step::Module(folder.to_owned()), Step::Member(name.to_owned())]);
        }
        let start = module.map(|module| vec![Step::Module(module)]);
        match rule.name.first(site) {
            Some(name) => self.follow_path(start, name),
            None => start,
        }
    }

    /// Records a use of the imported module, and one of the imported name.
    fn use_import(&mut self, means: &Chain, site: Site<'_>) {
        if let Some(Step::Module(module)) = means.first() {
            self.add_use(LinkKind::Imports, Target::Module(module.clone()), site.item);
        }
        if let Some((Step::Member(name) | Step::Name(name), receiver)) = means.split_last() {
            let target =
                Target::Symbol { name: name.clone(), receiver: receiver.to_vec(), arguments: None };
            self.add_use(LinkKind::Imports, target, site.item);
        }
    }

    /// The module that a rule names, written with `/`. The result begins with `/` if it starts at
    /// the project's root, and otherwise the linker finds it by its ending.
    pub(super) fn module(&self, rule: &Rule, site: Site<'_>) -> Option<String> {
        let modules = &self.language.manifest.modules;
        let separator = modules.separator.as_deref().unwrap_or("/");
        let mut texts = rule
            .module
            .all(site)
            .into_iter()
            .map(|node| self.tree.text(node).trim_matches(['"', '\'', '<', '>', '`']))
            .filter(|name| !modules.skipped_names.iter().any(|skipped| skipped == name));
        let written = texts.join(separator);
        if written.is_empty() || written.len() > MAX_MODULE_BYTES {
            return None;
        }
        let from = |folder: &str, relative: &str| {
            path::join(folder, relative).map(|joined| format!("/{joined}"))
        };
        let folder = path::folder(self.path);
        if modules.leading_dots && written.starts_with('.') {
            let rest = written.trim_start_matches('.');
            return from(
                folder,
                &("../".repeat(written.len() - rest.len() - 1) + &rest.replace(separator, "/")),
            );
        }
        if written.starts_with("./")
            || written.starts_with("../")
            || written == "."
            || written == ".."
        {
            return from(folder, &written);
        }
        if rule.has(Flag::Submodule) {
            return from(self.own_module(), &written);
        }
        let slashed = if written.contains('/') { written } else { written.replace(separator, "/") }
            .replace('\\', "/");
        let relative = |name: &str| modules.relative_names.get(name);
        match slashed.split('/').next().and_then(relative) {
            Some(root) if root.is_empty() => {
                Some(slashed.split_once('/').map_or("", |(_, rest)| rest).to_owned())
            }
            Some(_) => {
                let steps: Vec<&str> = slashed
                    .split('/')
                    .map(|name| relative(name).map_or(name, String::as_str))
                    .collect();
                from(self.own_module(), &steps.join("/"))
            }
            // In source code, a leading slash means a path of the system or the engine, and not the
            // project's root.
            None => Some(slashed.trim_start_matches('/').to_owned()),
        }
    }

    /// The module that a name such as `super` stands for at the start of a path. It is empty for a
    /// name such as `crate`, whose folder one file cannot tell.
    pub(super) fn relative_module(&self, name: &str) -> Option<String> {
        match self.language.manifest.modules.relative_names.get(name)?.as_str() {
            "" => Some(String::new()),
            relative => path::join(self.own_module(), relative).map(|joined| format!("/{joined}")),
        }
    }

    /// The path of this file as a module: `a/mod.rs` gives `a`, and `a/b.rs` gives `a/b`.
    pub(super) fn own_module(&self) -> &str {
        let manifest = &self.language.manifest;
        if manifest.is_index_file(self.path) {
            path::folder(self.path)
        } else {
            manifest.without_extension(self.path)
        }
    }
}
