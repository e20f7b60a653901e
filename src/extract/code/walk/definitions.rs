//! Reads a definition's name, signature and other parts.

use super::signatures::MAX_SIGNATURE_CHARS;
use super::{Mark, Scope, Walker};
use crate::extract::code::comments;
use crate::extract::code::definition::{Definition, DefinitionId, FILE};
use crate::extract::code::rules::{Context, Flag, Role, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::{NodeId, ROOT};
use crate::record::{Alias, Kind, Step};
use crate::util::text::one_line;

const MAX_VALUE_CHARS: usize = 100;
/// A definition that is nested deeper than this gets no record, because ids grow with depth. Real
/// code stays far below it.
const MAX_SCOPE_DEPTH: usize = 200;

impl<'a> Walker<'a> {
    /// Defines the class that the whole file is, as in GDScript, wherever its header stands.
    pub(super) fn open_whole_file(&mut self) {
        let tree = self.tree;
        let mut declarations = tree.children(ROOT).flat_map(|node| self.declarations(node));
        let header = declarations.find(|(rule, _)| rule.has(Flag::WholeFile));
        drop(declarations);
        let Some(definition) = header
            .and_then(|(rule, site)| self.read(rule, site))
            .or_else(|| self.whole_file_pattern())
        else {
            return;
        };
        self.found.definitions[FILE].symbol.main = Some(definition.name.clone());
        self.open_class(Definition { span: 0..self.source.trim_end().len(), ..definition });
    }

    /// Defines a class that holds everything after it.
    pub(super) fn open_class(&mut self, class: Definition) {
        self.found.definitions.push(class);
        self.scopes.push(Scope {
            definition: FILE + 1,
            context: Context::Type,
            ..self.scope().clone()
        });
    }

    /// Gives the comment at the top to the file, and to the class that the whole file is.
    pub(super) fn document_file(&mut self) {
        let syntax = &self.language.manifest.comments;
        let whole_file = self
            .scopes
            .get(1)
            .filter(|scope| scope.until == NodeId::MAX && scope.context == Context::Type);
        let last_holder = whole_file.map_or(FILE, |scope| scope.definition);
        let definitions = &mut self.found.definitions;
        let first = definitions[last_holder + 1..]
            .iter()
            .filter(|found| found.kind != Kind::Namespace)
            .map(|found| &found.span);
        let first_byte = first.min_by_key(|span| span.start).map_or(self.source.len(), |span| {
            comments::of_definition(self.source, span, syntax)
                .map_or(span.start, |own| own.span.start.min(span.start))
        });
        if definitions[FILE].doc_string.is_empty() {
            let doc = comments::of_file(self.source, first_byte, syntax).unwrap_or_default();
            definitions[..=last_holder]
                .iter_mut()
                .for_each(|holder| holder.doc_string.clone_from(&doc));
        }
    }

    /// Adds the definition that `rule` finds, and opens its scope. `is_one_of_several` says that
    /// the node defines other names too.
    pub(super) fn define(&mut self, rule: &'a Rule, site: Site<'_>, is_one_of_several: bool) {
        if site.node == ROOT {
            self.found.definitions[FILE].doc_string = self.doc_string(rule, site);
            return;
        }
        if rule.has(Flag::Global) && rule.is == Some(Role::Field) {
            return self.define_global(rule, site);
        }
        if rule.has(Flag::Assigned) {
            return self.define_assigned(rule, site);
        }
        let Some(mut definition) =
            self.read(rule, site).filter(|_| self.scopes.len() < MAX_SCOPE_DEPTH)
        else {
            return;
        };
        if rule.has(Flag::Global) {
            definition.enclosing = self.top_scope();
        }
        self.rename_by_alias(&mut definition, rule, site);
        let short = definition.name.strip_suffix(&rule.suffix).filter(|_| !rule.suffix.is_empty());
        if let Some(short) = short.filter(|short| !short.is_empty()).map(String::from) {
            definition.long_name = Some(std::mem::replace(&mut definition.name, short));
        }
        if rule.has(Flag::NamedAfterFile) {
            definition.name = crate::record::path::stem(self.path).to_owned();
            self.found.definitions[FILE].symbol.main = Some(definition.name.clone());
        }
        let initial = &definition.symbol.initial;
        if rule.has(Flag::MayImport)
            && matches!(initial.first(), Some(Step::Module(_)))
            && !initial.contains(&Step::Call)
        {
            let alias = Alias { name: definition.name, means: definition.symbol.initial };
            return self.found.definitions[FILE].symbol.aliases.push(alias);
        }
        let context = match definition.kind {
            Kind::Namespace => Context::Top,
            Kind::Type => Context::Type,
            Kind::Function | Kind::Event => Context::Function,
            _ if rule.has(Flag::HasLocals) => Context::Function,
            _ => Context::Value,
        };
        let id = self.reopened_namespace(&definition).unwrap_or_else(|| {
            self.found.definitions.push(definition);
            self.found.definitions.len() - 1
        });
        let opening = if is_one_of_several { site.item } else { site.node };
        let until =
            if rule.has(Flag::RestOfFile) { self.tree.len() } else { self.tree.after(opening) };
        let scope = Scope {
            until,
            definition: id,
            context,
            extends: None,
            locals_before: self.locals.len(),
        };
        if is_one_of_several {
            self.pending_scopes.push((opening, scope))
        } else {
            self.scopes.push(scope)
        }
    }

    /// Renames a type that is held in a variable with a generic name. `local M = class("Hero")` is
    /// the type `Hero`, which only its own file calls `M`.
    fn rename_by_alias(&mut self, definition: &mut Definition, rule: &Rule, site: Site<'_>) {
        let given =
            rule.alias.first(site).and_then(|text| self.tree.text(text).rsplit(['.', '/']).next());
        let is_name =
            |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        let is_stand_in = definition.name.len() <= 2
            || ["cls", "class", "this"].contains(&&*definition.name.to_lowercase());
        if let Some(better) = given.filter(is_name).filter(|better| {
            definition.symbol.file_private && is_stand_in && **better != definition.name
        }) {
            let name = std::mem::replace(&mut definition.name, better.to_owned());
            self.found.definitions[FILE]
                .symbol
                .aliases
                .push(Alias { name, means: vec![Step::Name(better.to_owned())] });
        }
    }

    /// The name of the definition that a variable stands for.
    pub(super) fn defined_name(&self, variable: &str) -> String {
        let is_own = |name: &str| {
            self.found
                .definitions
                .iter()
                .rev()
                .any(|own| own.kind == Kind::Type && own.name == name)
        };
        match self.alias(variable).map(Vec::as_slice) {
            Some([Step::Name(better)]) if is_own(better) => better.clone(),
            _ => variable.to_owned(),
        }
    }

    /// Opens a block that adds members to a type that is defined elsewhere, such as Rust's `impl`.
    pub(super) fn extend(&mut self, rule: &Rule, site: Site<'_>) {
        let Some(owner) = rule.owner.first(site).and_then(|owner| self.names_in(owner).pop())
        else {
            return;
        };
        let bases = self.bases(rule, site);
        self.give_bases(&owner, bases, site.node);
        if let Some(scope) = self.scopes.last_mut() {
            scope.context = Context::Type;
        }
    }

    fn reopened_namespace(&mut self, new: &Definition) -> Option<DefinitionId> {
        if new.kind != Kind::Namespace {
            return None;
        }
        let is_same = |old: &Definition| {
            old.kind == new.kind && old.enclosing == new.enclosing && old.name == new.name
        };
        let id = self.found.definitions.iter().position(is_same)?;
        self.found.definitions[id].span.end = new.span.end;
        Some(id)
    }

    /// The definition that `rule` finds, unless it has no name.
    pub(super) fn read(&mut self, rule: &Rule, site: Site<'_>) -> Option<Definition> {
        let kind = match rule.is? {
            Role::Namespace => Kind::Namespace,
            Role::Type => Kind::Type,
            Role::Function => Kind::Function,
            Role::Event => Kind::Event,
            _ => Kind::Field,
        };
        let name_node = rule.name.first(site);
        let mut qualifiers = name_node.map(|node| self.names_in(node)).unwrap_or_default();
        if rule.has(Flag::NamedAsFile) {
            qualifiers = self.own_module().split('/').map(String::from).collect();
        } else if qualifiers.len() > 1 && self.rules.globals_words.contains(&qualifiers[0]) {
            qualifiers.remove(0);
        } else if let Some(split) = qualifiers.last().and_then(|name| split_name(rule, name)) {
            qualifiers = split;
        }
        let name = if kind == Kind::Namespace {
            Some(std::mem::take(&mut qualifiers).join("."))
        } else {
            qualifiers.pop()
        };
        let name = Some(rule.prefix.clone() + &name.unwrap_or_default())
            .filter(|name| !name.is_empty())?;
        if let Some(node) = name_node {
            let is_path = self.class(node).is_path;
            // A path is handled name by name later, so that its type arguments are still seen.
            let end = if is_path { node + 1 } else { self.tree.after(node) };
            self.marks[node as usize..end as usize].fill(Mark::Handled);
        }
        if let Some(owner) = rule.owner.first(site) {
            self.mark(owner, Mark::Handled);
            qualifiers = self.names_in(owner);
        } else if qualifiers.is_empty() && self.scope().context == Context::Type {
            qualifiers.extend(self.scope().extends.clone());
        }
        if let Some(first) = qualifiers.first_mut() {
            *first = self.defined_name(first);
        }
        let attributes = rule.attributes.all(site);
        let (span, macro_attributes) = self.extent(rule, site, &attributes);
        let mut definition =
            Definition::new(kind, &self.form(rule, site), name, self.scope().definition, span);
        definition.qualifiers = qualifiers;
        definition.name_byte =
            name_node.map_or(self.tree.span(site.node).start, |node| self.tree.span(node).end - 1);
        definition.signature = self.signature(rule, site, &attributes);
        if !definition.signature.contains(' ') && kind == Kind::Type {
            // `typedef struct { … } Name` has its name last.
            definition.signature = format!("{} {}", definition.form, definition.name);
        }
        let written = attributes
            .iter()
            .map(|node| self.tree.text(*node))
            .chain(macro_attributes.iter().map(|span| &self.source[span.clone()]));
        definition.attributes = written.map(|text| one_line(text, MAX_SIGNATURE_CHARS)).collect();
        definition.bases = self.bases(rule, site);
        definition.doc_string = self.doc_string(rule, site);
        definition.type_ = self.declared_type(rule, site, name_node.unwrap_or(site.node));
        if kind == Kind::Function || rule.params.is_given() {
            let is_member =
                self.scope().context == Context::Type || !definition.qualifiers.is_empty();
            definition.params = Some(self.parameter_list(rule, site, is_member));
        }
        if let Some(value) = rule.value.first(site) {
            definition.value = one_line(self.tree.text(value), MAX_VALUE_CHARS);
            definition.symbol.initial =
                self.known_chain(value).filter(|_| definition.type_.is_empty()).unwrap_or_default();
        }
        let type_parameters = rule.type_params.all(site);
        self.mark_all(&type_parameters, Mark::Handled);
        definition.symbol.type_parameters =
            type_parameters.iter().map(|node| self.tree.text(*node).to_owned()).collect();
        definition.symbol.file_private = rule.has(Flag::Private)
            || rule.has(Flag::PrivateIfWrapped) && self.wrapping(site).is_some();
        definition.symbol.member_only = rule.has(Flag::MemberOnly);
        definition.symbol.extension = rule.has(Flag::Extension);
        definition.symbol.unscoped =
            self.found.definitions[definition.enclosing].has_unscoped_members;
        definition.has_unscoped_members = rule.has(Flag::Unscoped);
        definition.has_locals = rule.has(Flag::HasLocals);
        definition.is_declaration = rule.has(Flag::Declaration);
        Some(definition)
    }

    fn form(&self, rule: &Rule, site: Site<'_>) -> String {
        if !rule.form.is_empty() {
            return rule.form.clone();
        }
        let kind =
            self.rules.grammar.node_kind_for_id(self.tree.node(site.node).kind).unwrap_or_default();
        kind.rsplit_once('_').map_or(kind, |(head, _)| head).replace('_', " ")
    }

    fn doc_string(&self, rule: &Rule, site: Site<'_>) -> String {
        let clean =
            |node: NodeId| comments::clean(self.tree.text(node), &self.language.manifest.comments);
        rule.doc.first(site).map(clean).unwrap_or_default()
    }
}

/// The owner and the name that the rule's pattern finds in one word.
fn split_name(rule: &Rule, word: &str) -> Option<Vec<String>> {
    let pattern = rule.matches.as_ref().filter(|pattern| pattern.0.captures_len() > 2)?;
    let groups = pattern.0.captures(word)?;
    ["owner", "name"]
        .into_iter()
        .map(|group| Some(groups.name(group)?.as_str().to_owned()))
        .collect()
}
