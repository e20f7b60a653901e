//! The most referenced things of a project, found without resolving every mention.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use super::{Linker, Node};
use crate::record::{FileVersion, Format, Kind};

/// Only so many of the most often named records are checked, since a map has no room for more.
const MAX_LANDMARKS: usize = 400;

impl Linker<'_> {
    /// The top-level records among `nodes` that are used, each with about how many files use it.
    /// The studio's own come first.
    pub fn landmarks(&self, nodes: impl Iterator<Item = Node>) -> Vec<(Node, u32)> {
        let mut named: Vec<(Node, usize)> = nodes
            .filter(stands_alone)
            .map(|node| (node.clone(), self.files_that_may_use(&node).len()))
            .collect();
        named.sort_by_key(|(node, count)| (node.file().origin, Reverse(*count)));
        let mut counted: Vec<(Node, u32)> = named
            .into_iter()
            .take(MAX_LANDMARKS)
            .map(|(node, _)| (node.clone(), self.reference_estimate(&node)))
            .collect();
        counted.retain(|(node, count)| {
            *count > 0
                || !matches!(node.kind, Kind::Function | Kind::File | Kind::Asset)
                || node.file().format == Format::Markdown
        });
        counted.sort_by_key(|(node, count)| (node.file().origin, Reverse(*count)));
        counted
    }

    /// About how many other files use a record: those that name it, by the share of a sample that
    /// really mean it.
    fn reference_estimate(&self, node: &Node) -> u32 {
        const SAMPLE: usize = 10;
        let (files, keys) = (self.files_that_may_use(node), self.keys_that_lead_to(node));
        let own = [vec![node.clone()], self.counterparts(node)].concat();
        let means_it = |version: &&FileVersion| {
            let mentions = self.graph.mentions(**version);
            let leading = mentions.iter().filter(|mention| keys.contains(&mention.target.key()));
            leading.take(SAMPLE).any(|mention| {
                let from = self.graph.node((**version, mention.from));
                let targets = from.map(|from| self.resolve(&from, mention).into_sure_targets());
                targets.iter().flatten().any(|target| own.contains(target))
            })
        };
        // Versions are hashes, so the first few are as good as any.
        (files.iter().take(SAMPLE).filter(means_it).count() * files.len()
            / files.len().clamp(1, SAMPLE)) as u32
    }

    fn files_that_may_use(&self, node: &Node) -> BTreeSet<FileVersion> {
        let keys = self.keys_that_lead_to(node);
        keys.iter()
            .flat_map(|key| self.graph.mentioning(key))
            .filter(|version| *version != node.version())
            .collect()
    }
}

fn stands_alone(node: &Node) -> bool {
    match node.kind {
        Kind::Type | Kind::Function => {
            !node.fields.has("owner")
                && !node.fields.has("type")
                && !node.fields.has("declaration")
                && node.form() != "macro"
        }
        Kind::Table => !node.file().format.is_document(),
        Kind::Level => true,
        Kind::Asset => node.file().unread.is_none(),
        // A module, script or document that has no type to stand for it.
        Kind::File => {
            !node.file().has(Kind::Type)
                && node.file().unread.is_none()
                && node.file().format != Format::Sidecar
        }
        _ => false,
    }
}
