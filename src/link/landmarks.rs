//! The things that a newcomer to a project should see first, found without resolving every mention.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{Linker, Node};
use crate::record::{FileVersion, Format, Kind, Origin, path};
use crate::util::text::is_listed;

/// Only so many of the most often named records are checked, since a map has no room for more.
const MAX_LANDMARKS: usize = 400;
/// The shares of a map for code, scenes, tables, documents and all else.
const SHARES: [usize; 5] = [14, 3, 3, 1, 3];
/// The folders and files of what is not the game itself.
const ASIDE: &str = "editor test tests tools examples samples configs projectsettings packages localization \
    locale license changelog contributing";

impl Linker<'_> {
    /// The main top-level records among `nodes`, each with about how many files use it. Code,
    /// scenes, tables and documents take turns. What the studio did not write is left out, unless
    /// there is nothing else.
    pub fn landmarks(&self, nodes: impl Iterator<Item = Node>) -> Vec<(Node, u32)> {
        let mut nodes: Vec<Node> = nodes.filter(stands_alone).collect();
        if nodes.iter().any(|node| node.file().origin == Origin::Own) {
            nodes.retain(|node| node.file().origin == Origin::Own);
        }
        // The part of a class that is in a file of its name stands for the others.
        nodes.sort_by_key(|node| path::stem(&node.path) != node.name);
        let identity = |node: &Node| match (node.kind, node.id.as_str().split_once('#')) {
            (Kind::Type, Some((_, name))) if is_partial(node) => name.to_owned(),
            // A table may be there in several languages, or with its export.
            (Kind::Table, _) => format!("{} {}", path::stem(&node.path), node.table_name()),
            _ => node.id.to_string(),
        };
        let named = nodes.into_iter().unique_by(identity).map(|node| {
            let count = self.files_that_may_use(&node).len() as u32;
            (node, count)
        });
        let likely = in_turns(named.collect()).into_iter().take(MAX_LANDMARKS);
        let counted = likely.map(|(node, _)| (node.clone(), self.reference_estimate(&node)));
        let is_worth_listing = |(node, count): &(Node, u32)| {
            *count > 0
                || node.file().format.is_document()
                || !matches!(node.kind, Kind::Function | Kind::File | Kind::Asset)
        };
        in_turns(counted.filter(is_worth_listing).collect())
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

/// Orders each sort of record by importance, and then deals the sorts out by their shares.
fn in_turns(mut counted: Vec<(Node, u32)>) -> Vec<(Node, u32)> {
    counted
        .sort_by(|a, b| importance(b).total_cmp(&importance(a)).then_with(|| a.0.id.cmp(&b.0.id)));
    let mut dealt = [0; SHARES.len()];
    counted.sort_by_cached_key(|(node, _)| {
        let sort = match node.kind {
            _ if node.is_code() => 0,
            Kind::Level if node.form() != "prefab" => 1,
            Kind::Table => 2,
            _ if node.file().format.is_document() => 3,
            _ => 4,
        };
        dealt[sort] += 1;
        (dealt[sort] * 2 - 1) * 1000 / SHARES[sort]
    });
    counted
}

/// A thing matters by how much uses it and by how much is in it. Tools and tests matter little.
fn importance((node, count): &(Node, u32)) -> f32 {
    let size = match node.kind {
        Kind::Type | Kind::Function => {
            node.span.as_ref().map_or(0, |span| span.len()) as f32 / 200.0
        }
        _ => node.file().record_count() as f32,
    };
    let folders = path::folder(&node.path).split('/');
    let is_aside = folders
        .chain([path::stem(&node.path)])
        .map(str::to_lowercase)
        .any(|name| is_listed(ASIDE, &name));
    (*count as f32 + 2.0).sqrt()
        * (size.min(100.0) + 1.0).sqrt()
        * if is_aside { 0.15 } else { 1.0 }
}

fn is_partial(class: &Node) -> bool {
    class
        .fields
        .text("signature")
        .is_some_and(|signature| signature.split(' ').any(|word| word == "partial"))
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
                && (!node.file().has(Kind::Table) || node.file().format.is_document())
                && node.file().unread.is_none()
                && node.file().format != Format::Sidecar
        }
        _ => false,
    }
}
