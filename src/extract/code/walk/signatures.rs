//! Reads a definition's signature, parameters and type.

use itertools::Itertools;

use super::Walker;
use crate::extract::code::rules::{Flag, Group, Role, Rule};
use crate::extract::code::selector::Site;
use crate::extract::code::tree::NodeId;
use crate::record::Fields;
use crate::util::text::one_line;

/// A longer signature or attribute is cut.
pub const MAX_SIGNATURE_CHARS: usize = 300;

impl Walker<'_> {
    /// A definition's header on one line, without its attributes, comments and body.
    pub(super) fn signature(&self, rule: &Rule, site: Site<'_>, attributes: &[NodeId]) -> String {
        let span = self.own_span(rule, site);
        let end = rule.body.first(site).map(|body| self.tree.span(body).start);
        let end = end
            .or_else(|| Some(self.tree.span(rule.until.first(site)?).end))
            .unwrap_or(span.end)
            .clamp(span.start, span.end);
        let inside = attributes
            .iter()
            .map(|node| self.tree.span(*node))
            .filter(|found| found.start >= span.start && found.end <= end);
        let mut text = String::new();
        let mut from = span.start;
        let slice = |from: usize, to: usize| {
            self.prepared
                .text
                .get(from..to)
                .map_or("", |text| &text[..text.floor_char_boundary(2000)])
        };
        for attribute in inside {
            text.push_str(slice(from, attribute.start));
            from = attribute.end;
        }
        text.push_str(slice(from, end));
        let line_mark = &self.language.manifest.comments.line;
        let mut code = text
            .lines()
            .filter(|line| line_mark.is_empty() || !line.trim_start().starts_with(line_mark));
        let line = one_line(&code.join(" "), MAX_SIGNATURE_CHARS);
        // An attribute may leave its brackets behind.
        line.trim_start_matches(|mark| !attributes.is_empty() && "[], ".contains(mark))
            .trim_end_matches([' ', ';', ':', '{', '=', ','])
            .to_owned()
    }

    /// The type as written, with the `*` and `[]` that C puts on the name. It is empty if the type
    /// is inferred.
    pub(super) fn declared_type(&self, rule: &Rule, site: Site<'_>, name: NodeId) -> String {
        let parts: Vec<&str> =
            rule.type_.all(site).iter().map(|node| self.tree.text(*node)).collect();
        if parts.is_empty() {
            return self.annotated_type(rule, site, name).unwrap_or_default();
        }
        if parts.iter().any(|part| self.rules.inferred_words.contains(*part)) {
            return String::new();
        }
        if rule.has(Flag::Tuple) && parts.len() > 1 {
            return one_line(&format!("({})", parts.join(", ")), 200);
        }
        let joined = parts.join(" ");
        let base = one_line(
            joined.split('{').next().unwrap_or_default().trim_start_matches([':', ' ']),
            200,
        );
        if rule.has(Flag::Variadic) {
            format!("...{base}")
        } else {
            base + &self.marks_around(name, site)
        }
    }

    fn marks_around(&self, name: NodeId, site: Site<'_>) -> String {
        let around = || self.tree.ancestors(name).take_while(|above| *above >= site.node);
        let inner = || around().filter(|above| *above != site.node);
        let is_pointer = inner()
            .next()
            .and_then(|above| site.wrapper_mark(above))
            .is_some_and(|mark| !mark.is_empty());
        let marks = |from: NodeId| {
            around()
                .filter(|above| *above < from)
                .filter_map(|above| site.wrapper_mark(above))
                .collect::<String>()
        };
        match inner().find(|above| site.wrapper_mark(*above).is_none()).filter(|_| is_pointer) {
            // A pointer to a function has its name in the middle of its type: `(*name)(int)`.
            Some(function) => {
                let whole = self.tree.span(function);
                let own = self.tree.span(name);
                let text = [whole.start..own.start, own.end..whole.end]
                    .map(|span| self.prepared.text.get(span).unwrap_or_default());
                format!("{} {}", marks(function), one_line(&text.concat(), 200))
            }
            None => marks(name),
        }
    }

    /// The parameters that a caller passes. A method's `self` is not among them.
    pub(super) fn parameter_list(
        &self,
        rule: &Rule,
        site: Site<'_>,
        is_member: bool,
    ) -> Vec<Fields> {
        let mut list: Vec<Fields> =
            rule.params.all(site).into_iter().flat_map(|node| self.parameters(node)).collect();
        let first = list.first().and_then(|first| first.text("name"));
        if is_member && first.is_some_and(|name| self.rules.this_words.contains(name)) {
            list.remove(0);
        }
        list
    }

    /// The parameters that one node declares. There may be several, as in Go's `x, y int`.
    fn parameters(&self, node: NodeId) -> Vec<Fields> {
        let mut parameters = Vec::new();
        let site = self.site(node);
        let mut rules = self.rules.in_group(self.tree.node(node).kind, Group::Declaring);
        if let Some(rule) = rules.find(|rule| rule.is == Some(Role::Local) && self.fits(rule, site))
        {
            let items =
                if rule.each.is_given() { rule.each.all(site).to_vec() } else { vec![node] };
            for site in items.into_iter().map(|item| Site { item, ..site }) {
                let name = rule.name.first(site);
                let mut fields = Fields::default();
                fields.push_filled(
                    "name",
                    name.map(|name| rule.prefix.clone() + self.tree.text(name)).unwrap_or_default(),
                );
                fields.push_filled("type", self.declared_type(rule, site, name.unwrap_or(node)));
                fields.push_filled(
                    "default",
                    rule.value
                        .first(site)
                        .map(|value| one_line(self.tree.text(value), 60))
                        .unwrap_or_default(),
                );
                parameters.push(fields);
            }
        }
        if parameters.is_empty() {
            let mut fields = Fields::default();
            fields.push("name", one_line(self.tree.text(node), 60));
            parameters.push(fields);
        }
        parameters.retain(|fields| fields.has("name") || fields.text("type") != Some("void"));
        parameters
    }
}
