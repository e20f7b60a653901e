//! Finds what the grammar never saw: definitions that match a text pattern, and the names in
//! blanked macros.

use regex::Captures;

use super::Walker;
use crate::extract::code::definition::{Definition, DefinitionId, FILE, Use};
use crate::extract::code::rules::TextPattern;
use crate::record::{Chain, Kind, LinkKind, Target};
use crate::util::text::one_line;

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
