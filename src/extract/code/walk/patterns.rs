//! Finds what the grammar never saw: definitions that match a text pattern, and the names in
//! macros.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Walker;
use super::chains::MAX_CHAIN;
use crate::extract::code::definition::{Definition, DefinitionId, FILE, Use};
use crate::extract::code::rules::{Rule, TextPattern};
use crate::extract::code::selector::Site;
use crate::record::{Chain, Kind, LinkKind, Step, Target};
use crate::util::text::one_line;

/// A string, a number, or a qualified name with what stands before and after it.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?x-u) "(?:\\[\x00-\x7F]|(?u:[^"\\]))*" | '\\?[\x00-\x7F]' | \d\w*
        | (?<before>\#\#?|\.|->)? \s* (?<path>[A-Za-z_]\w*(?:::[A-Za-z_]\w*)*) (?<after>\s*(?:\(|\#\#\s*\w*))?"#,
    )
    .expect("the pattern is valid")
});

impl Walker<'_> {
    /// The first match of a pattern whose definition holds the whole file.
    pub(super) fn whole_file_pattern(&self) -> Option<Definition> {
        self.rules
            .patterns
            .iter()
            .filter(|pattern| pattern.whole_file)
            .find_map(|pattern| self.matches(pattern).next())
    }

    /// Adds the definitions that patterns find, and the uses in blanked macros.
    pub(super) fn add_unparsed(&mut self) {
        let patterns = self.rules.patterns.iter().filter(|pattern| !pattern.whole_file);
        let matched: Vec<Definition> = patterns.flat_map(|pattern| self.matches(pattern)).collect();
        let parsed = self.found.definitions.len();
        for definition in matched {
            let enclosing = self.innermost(definition.name_byte, parsed);
            if self.found.definitions[enclosing].kind != Kind::Function {
                self.found.definitions.push(Definition { enclosing, ..definition });
            }
        }
        for span in &self.prepared.blanked_names {
            let matched = &self.found.definitions[parsed..];
            let from = match matched.iter().position(|found| found.span.contains(&span.start)) {
                Some(index) if matched[index].name_byte == span.start => continue,
                Some(index) => parsed + index,
                None => self.innermost(span.start, parsed),
            };
            let target = Target::Symbol {
                name: self.source[span.clone()].to_owned(),
                receiver: Chain::new(),
                arguments: None,
            };
            self.found.uses.push(Use {
                from,
                on_behalf_of: None,
                kind: LinkKind::Uses,
                target,
                byte: span.start,
            });
        }
    }

    /// Notes the names in a text that the grammar leaves whole.
    pub(super) fn use_tokens(&mut self, rule: &Rule, site: Site<'_>) {
        let Some(body) = rule.name.first(site) else { return };
        let tree = self.tree;
        let parameters: Vec<&str> =
            rule.params.all(site).iter().map(|node| tree.text(*node)).collect();
        for groups in TOKEN.captures_iter(tree.text(body)) {
            let Some(path) = groups.name("path") else { continue };
            let text = |group: &str| groups.name(group).map_or("", |found| found.as_str().trim());
            if text("before").starts_with('#') || text("after").starts_with('#') {
                continue;
            }
            let mut receiver =
                if text("before").is_empty() { Chain::new() } else { vec![Step::Unknown] };
            let mut names = path.as_str().split("::").peekable();
            while let Some(name) = names.next() {
                if parameters.contains(&name) {
                    receiver = vec![Step::Unknown];
                    continue;
                }
                let is_called = names.peek().is_none() && text("after") == "(";
                let kind = if is_called { LinkKind::Calls } else { LinkKind::Uses };
                let target = Target::Symbol {
                    name: name.to_owned(),
                    receiver: receiver.clone(),
                    arguments: None,
                };
                self.add_use_at(kind, target, tree.span(body).start + path.start());
                let step = if receiver.is_empty() { Step::Name } else { Step::Member };
                receiver.truncate(MAX_CHAIN);
                receiver.push(step(name.to_owned()));
            }
        }
    }

    fn matches(&self, pattern: &TextPattern) -> impl Iterator<Item = Definition> {
        let define = |groups: Captures<'_>| {
            let whole = groups.get_match();
            let name = groups.name("name")?;
            let text = |group: &str| {
                groups.name(group).map(|found| one_line(found.as_str(), 200)).unwrap_or_default()
            };
            let span = whole.end() - whole.as_str().trim_start().len()..whole.end();
            let mut definition =
                Definition::new(pattern.kind, &pattern.form, name.as_str().to_owned(), FILE, span);
            definition.name_byte = name.start();
            definition.signature = one_line(whole.as_str(), 300);
            definition.type_ = text("type");
            definition.doc_string = text("doc");
            (!self.prepared.is_in_comment(name.start())).then_some(definition)
        };
        pattern.regex.0.captures_iter(self.source).filter_map(define)
    }

    /// The deepest of the first `count` definitions, which are in source order, that holds the
    /// byte.
    fn innermost(&self, byte: usize, count: usize) -> DefinitionId {
        let definitions = &self.found.definitions[..count];
        let mut id =
            definitions.partition_point(|found| found.span.start <= byte).saturating_sub(1);
        while id != FILE
            && (!definitions[id].span.contains(&byte) || definitions[id].symbol.assigned)
        {
            id = definitions[id].enclosing;
        }
        id
    }
}
