//! Reads the types that comments declare, as `---@param` and JSDoc do.

use std::ops::Range;

use regex::Captures;

use super::Walker;
use crate::extract::code::comments;
use crate::extract::code::definition::{Base, Definition, DefinitionId, FILE};
use crate::extract::code::rules::{Annotations, Flag, Pattern, Role, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::{Kind, Step};
use crate::util::text::one_line;

/// Whether a text has any annotation.
pub fn has_any(forms: &Annotations, source: &str) -> bool {
    let mut patterns =
        [&forms.param, &forms.variable, &forms.returns].into_iter().chain(&forms.class);
    patterns.any(|pattern| pattern.0.is_match(source))
}

impl Walker<'_> {
    /// The type that a comment gives to the variable `name`, or to a function's result.
    pub(super) fn annotated_type(
        &self,
        rule: &Rule,
        site: Site<'_>,
        name: NodeId,
    ) -> Option<String> {
        let forms = self.rules.annotations.as_ref().filter(|_| self.has_annotations)?;
        let is_parameter = rule.has(Flag::Parameter);
        let holder = if is_parameter { self.tree.parent(site.item)? } else { site.node };
        let span = self.tree.span(holder);
        let syntax = &self.language.manifest.comments;
        let above = comments::above_line(self.source, span.start, syntax).unwrap_or_default();
        let groups = if is_parameter {
            let mut all = forms.param.0.captures_iter(above);
            all.find(|groups| group(groups, "name") == self.tree.text(name))?
        } else if rule.is == Some(Role::Function) {
            forms.returns.0.captures(above)?
        } else {
            // An import tells more than the name of its type does.
            let value = rule.value.first(site).filter(|_| rule.has(Flag::MayImport));
            let is_import =
                value.is_some_and(|value| matches!(self.chain(value)[..], [Step::Module(_)]));
            if is_import || rule.name.first(site) != Some(name) {
                return None;
            }
            let behind = || comments::behind_on_line(self.source, span.end, syntax);
            forms.variable.0.captures(above).or_else(|| forms.variable.0.captures(behind()?))?
        };
        let type_ = group(&groups, "type");
        (!self.rules.inferred_words.contains(type_)).then(|| one_line(type_, 200))
    }

    /// Makes a class of the variable below each class annotation, or of the annotation alone.
    pub(super) fn add_annotated_classes(&mut self) {
        let forms = self.rules.annotations.as_ref().filter(|_| self.has_annotations);
        let Some(Annotations { class: Some(class), field, .. }) = forms else { return };
        let source = self.source;
        let mark = &self.language.manifest.comments.line;
        let parsed = self.found.definitions.len();
        let mut classes = class.0.captures_iter(source).peekable();
        while let Some(groups) = classes.next() {
            let start = groups.get_match().start();
            let limit = classes.peek().map_or(source.len(), |next| next.get_match().start());
            let lines = source[start..limit].split_inclusive('\n');
            let length: usize =
                lines.take_while(|line| line.trim_start().starts_with(mark)).map(str::len).sum();
            let code =
                source.len() - source[start + length..].trim_start_matches([' ', '\t']).len();
            let below = self.found.definitions[..parsed].iter().rposition(|found| {
                found.span.start == code && matches!(found.kind, Kind::Field | Kind::Type)
            });
            let block = start..start + source[start..start + length].trim_end().len();
            let id = self.annotate_class(&groups, below, block.clone());
            if let Some(field) = field {
                self.add_annotated_fields(field, id, block);
            }
        }
    }

    fn annotate_class(
        &mut self,
        groups: &Captures<'_>,
        below: Option<DefinitionId>,
        block: Range<usize>,
    ) -> DefinitionId {
        let name = group(groups, "name");
        let definitions = &mut self.found.definitions;
        let id = below.unwrap_or_else(|| {
            let short = name.rsplit('.').next().unwrap_or(name).to_owned();
            let mut class = Definition::new(Kind::Type, "", short, FILE, block);
            class.signature = format!("class {name}");
            class.symbol.member_only = true;
            definitions.push(class);
            definitions.len() - 1
        });
        let class = &mut definitions[id];
        class.kind = Kind::Type;
        class.form = "class".into();
        class.type_.clear();
        class.symbol.annotated_name = Some(name.to_owned());
        for text in group(groups, "bases").split(',').map(str::trim).filter(|text| !text.is_empty())
        {
            if class.bases.iter().all(|base| base.text != text) {
                class.bases.push(Base {
                    text: text.to_owned(),
                    chain: vec![Step::Typed(text.to_owned())],
                });
            }
        }
        id
    }

    fn add_annotated_fields(&mut self, form: &Pattern, class: DefinitionId, block: Range<usize>) {
        for groups in form.0.captures_iter(&self.source[block.clone()]) {
            let Some(name) = groups.name("name") else { continue };
            let span = block.start + name.start()..block.start + groups.get_match().end();
            let mut field = Definition::new(
                Kind::Field,
                "field",
                name.as_str().to_owned(),
                class,
                span.clone(),
            );
            field.signature = one_line(&self.source[span], 200);
            field.type_ = one_line(group(&groups, "type"), 200);
            field.is_annotation = true;
            self.found.definitions.push(field);
        }
    }
}

fn group<'t>(groups: &Captures<'t>, name: &str) -> &'t str {
    groups.name(name).map_or("", |found| found.as_str())
}
