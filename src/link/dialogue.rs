//! Follows the jumps and commands of Yarn and Ink scripts.

use super::{Linker, Node, Resolution};
use crate::record::{Format, Key, Kind, LinkKind, Mention, Naming, Target, Value, path};
use crate::util::list::retain_best;

impl Linker<'_> {
    /// The section that a jump leads to, or all nodes of a Yarn node group.
    pub(super) fn jump(&self, from: &Node, target: &str) -> Resolution {
        let own_format = Some(&from.file().format).filter(|format| format.is_dialogue());
        let (above, last) = target.rsplit_once('.').unwrap_or(("", target));
        let mut sections = self.graph.answering(&Key::name(last));
        // Only a Yarn node's title may hold a dot.
        sections.extend(
            self.graph.answering(&Key::name(target)).into_iter().filter(|_| last != target),
        );
        sections.retain(|section| {
            let format = &section.file().format;
            let is_named =
                |name: &str| section.name == name || section.aliases().any(|alias| alias == name);
            let is_inside = |knot: &str| self.graph.lineage(section).any(|own| own.name == knot);
            format.is_dialogue()
                && own_format.is_none_or(|own| own == format)
                && (is_named(target)
                    || *format == Format::Ink && is_named(last) && above.split('.').all(is_inside))
        });
        let is_grouped = |section: &Node| section.fields.has("when");
        if !sections.is_empty() && sections.iter().all(is_grouped) {
            return Resolution::declared(sections);
        }
        let knot =
            |node: &Node| self.graph.lineage(node).filter(|own| own.kind == Kind::Section).last();
        let closeness = |section: &Node| {
            (
                knot(section) == knot(from),
                // A stitch or a label of another knot has to be named with that knot.
                section.name == last && section.parent_ordinal == Some(0),
                section.version() == from.version(),
                path::shared_depth(&section.path, &from.path),
            )
        };
        let nearest = sections.into_iter().max_by_key(closeness);
        // A variable says nothing about where the story goes.
        match nearest {
            Some(file) if file.is_file() => Resolution::Open,
            nearest => Resolution::declared(nearest),
        }
    }

    /// What runs for a command or function: the code that is offered under its name, or a function
    /// of the story.
    pub(super) fn command(&self, from: &Node, name: &str) -> Resolution {
        let mut handlers = self.handlers.get_or(name.to_owned(), || self.handlers_named(name));
        retain_best(&mut handlers, |handler| path::shared_depth(&handler.path, &from.path));
        let own = (from.file().format == Format::Ink).then(|| self.jump(from, name).into_target());
        Resolution::declared(handlers.into_iter().chain(own.flatten()))
    }

    fn handlers_named(&self, name: &str) -> Vec<Node> {
        // An attribute with no argument offers a method under its own name.
        let is_offered = |method: &Node| {
            let attributes = method.fields.list("attributes").iter().filter_map(Value::as_text);
            let mut bare = attributes.map(|attribute| attribute.trim_end_matches(['(', ')', ']']));
            method.name == name
                && bare.any(|own| own.ends_with("YarnCommand") || own.ends_with("YarnFunction"))
        };
        let mut handlers = self.graph.answering(&Key::name(name));
        handlers.retain(is_offered);
        for version in self.graph.mentioning(&Key::word(name)) {
            for mention in self.graph.mentions(version).iter() {
                if matches!(&mention.target, Target::Name { text, naming: Naming::Handler, .. } if text == name)
                {
                    handlers.extend(
                        self.graph
                            .node((version, mention.from))
                            .map(|from| self.offered(from, mention)),
                    );
                }
            }
        }
        handlers
    }

    /// The function that is passed beside a name, or else the one in which the name stands.
    fn offered(&self, from: Node, naming: &Mention) -> Node {
        let mentions = self.mentions_of(&from);
        let is_name =
            |other: &&Mention| matches!(other.target, Target::Name { naming: Naming::Handler, .. });
        let first = naming.lines.first().copied().unwrap_or_default();
        // The function may be on the next line, unless another name is offered there.
        let has_next =
            mentions.iter().filter(is_name).any(|other| other.lines.contains(&(first + 1)));
        let lines = first..=first + u32::from(!has_next);
        let passed = lines.into_iter().find_map(|line| {
            let beside = mentions
                .iter()
                .filter(|other| other.kind == LinkKind::Uses && other.lines.contains(&line));
            beside
                .filter_map(|other| self.target_of(&from, other))
                .find(|target| target.kind == Kind::Function)
        });
        passed.unwrap_or(from)
    }
}
