//! What uses a record, and what it uses.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::{FxHashMap, FxHashSet};

use super::askers::Sought;
use super::{Link, Linker, Node, NodeKey, Resolution};
use crate::record::naming::{first_key_part, title_opening, words_of};
use crate::record::{Certainty, Key, Kind, LinkKind, Mention, Target};

/// A name with more definitions than this says too little to be worth listing as a guess.
const MAX_GUESSES: usize = 3;

/// How the reason of a call that may be dispatched to an override begins.
pub(super) const THROUGH_BASE: &str = "through ";

/// A record at the other end of some links.
#[derive(Clone)]
pub struct Usage {
    pub node: Node,
    pub links: Vec<Link>,
}

/// The records at the other end of a record's links, in order of path and place.
#[derive(Default)]
pub struct Usages {
    pub certain: Vec<Usage>,
    pub possible: Vec<Usage>,
}

/// A record and everything that counts as part of it.
struct Subject {
    parts: Vec<Node>,
    keys: FxHashSet<NodeKey>,
    /// How many of `parts`, from the start, are the record itself and its counterparts.
    own_count: usize,
}

#[derive(Default)]
struct Collector(BTreeMap<(bool, String, u32), Usage>);

impl Linker<'_> {
    /// The uses, from outside, of a record or anything in it.
    pub fn used_by(&self, node: &Node) -> Usages {
        self.users_of(&self.subject(node), None)
    }

    fn users_of(&self, subject: &Subject, kind: Option<LinkKind>) -> Usages {
        let node = &subject.parts[0];
        let mut wanted: FxHashMap<Key, Vec<&Node>> = FxHashMap::default();
        for part in &subject.parts {
            self.keys_that_lead_to(part)
                .into_iter()
                .for_each(|key| wanted.entry(key).or_default().push(part));
        }
        let own = &subject.parts[..subject.own_count];
        let replaced: Vec<Node> = own
            .iter()
            .flat_map(|own| self.code(own).map(|code| code.overridden(own)))
            .flatten()
            .chain(self.overridden_by_blueprint(node))
            .collect();
        let (sought, mut askers) =
            (Sought { kind, targets: &subject.keys, replaced: &replaced }, BTreeMap::new());
        wanted.keys().for_each(|key| self.add_askers(key, None, &sought, &mut askers));
        if !node.is_file() {
            self.add_askers(&Key::own_file(), Some(node.version()), &sought, &mut askers);
            wanted.insert(Key::own_file(), Vec::new());
        }
        let mut collector = Collector::default();
        // The table of a row, or each table in the subject.
        let tables = if node.kind == Kind::Row {
            self.graph.parent(node).into_iter().collect()
        } else {
            Vec::new()
        };
        for table in
            tables.iter().chain(subject.parts.iter().filter(|part| part.kind == Kind::Table))
        {
            self.table_links_to(table, (node.kind == Kind::Row).then_some(node), |row, link| {
                if subject.keys.contains(&link.target.key()) && !subject.keys.contains(&row.key()) {
                    collector.push(row, link);
                }
            });
        }
        let sources = subject
            .parts
            .iter()
            .filter(|part| kind.is_none() && (*part == node || part.kind == Kind::Table));
        for (user, link) in sources.flat_map(|part| self.derived_from(part)) {
            collector.push(&user, link);
        }
        for ((version, place), resolution) in askers {
            let mention = &self.graph.mentions(version)[place as usize];
            let from = Some((version, mention.from)).filter(|from| !subject.keys.contains(from));
            let Some(from) = from.and_then(|from| self.graph.node(from)) else { continue };
            let link = if let Resolution::Found { targets, certainty, reason } = &*resolution {
                let hit = targets.iter().find(|target| subject.keys.contains(&target.key()));
                hit.map(|target| (target, *certainty, reason.map(String::from))).or_else(|| {
                    self.dispatched(&from, mention, targets, &replaced, node)
                        .map(|reason| (node, Certainty::Possible, Some(reason)))
                })
            } else {
                let is_telling = |part: &Node| {
                    own.contains(part)
                        || self.graph.answering_keys(&Key::name(&part.name)).len() <= MAX_GUESSES
                };
                let namesakes = mention.target.keys().find_map(|key| wanted.get(&key));
                let mut guesses = namesakes.into_iter().flatten();
                let guess =
                    guesses.find(|part| self.could_mean(&from, mention, part) && is_telling(part));
                guess.map(|part| (*part, Certainty::Possible, None))
            };
            if let Some((target, certainty, reason)) = link {
                collector.add(&from, target, mention, certainty, reason);
            }
        }
        let saved =
            if kind.is_none() { self.saved_values_near(&subject.parts) } else { Vec::new() };
        for (holder, link) in saved.iter().flat_map(|links| links.iter()) {
            // An object that attaches the script is listed already, so its saved values are left
            // out.
            if subject.keys.contains(&link.target.key()) && !collector.attaches(holder) {
                collector.push(holder, link.clone());
            }
        }
        collector.finish()
    }

    /// The types and scripts that derive directly from a record.
    pub fn extended_by(&self, node: &Node) -> Vec<Usage> {
        let own = [vec![node.clone()], self.counterparts(node)].concat();
        let subject =
            Subject { keys: own.iter().map(Node::key).collect(), own_count: own.len(), parts: own };
        self.users_of(&subject, Some(LinkKind::Extends)).certain
    }

    /// The sure uses of a file and of what it defines at its top level, but not of their members.
    /// Extension methods count, since their users need not name the class.
    pub fn users_of_outermost(&self, file: &Node) -> Vec<Usage> {
        let is_outermost = |node: &Node| {
            node.symbol.as_ref().is_some_and(|symbol| symbol.extension)
                || self
                    .graph
                    .lineage(node)
                    .skip(1)
                    .all(|own| own.is_file() || own.kind == Kind::Namespace)
        };
        let parts: Vec<Node> = self.graph.scan(file.version()).filter(is_outermost).collect();
        if parts.is_empty() {
            return Vec::new();
        }
        let subject = Subject { keys: parts.iter().map(Node::key).collect(), own_count: 1, parts };
        self.users_of(&subject, None).certain
    }

    /// What a record or anything in it uses outside itself.
    pub fn uses(&self, node: &Node) -> Usages {
        let subject = self.subject(node);
        let mut collector = Collector::default();
        // A whole table uses what its columns do, not each row that its cells name.
        let cells = subject.parts.iter().filter(|part| part.kind == Kind::Column || *part == node);
        let links =
            cells.flat_map(|part| self.table_links_from(part)).chain(self.saved_values(node));
        for link in links.filter(|link| !subject.keys.contains(&link.target.key())) {
            collector.push(&link.target.clone(), link);
        }
        for version in subject.parts.iter().map(Node::version).collect::<BTreeSet<_>>() {
            for mention in self
                .graph
                .mentions(version)
                .iter()
                .filter(|mention| subject.keys.contains(&(version, mention.from)))
            {
                let Some(from) = self.graph.node((version, mention.from)) else { continue };
                let (targets, certainty, reason) = match self.resolve(&from, mention) {
                    Resolution::Found { targets, certainty, reason } => {
                        (targets, certainty, reason)
                    }
                    Resolution::Open => (self.guesses(&from, mention), Certainty::Possible, None),
                    Resolution::Nothing | Resolution::Missing(_) => continue,
                };
                for target in self
                    .without_counterparts(targets)
                    .iter()
                    .filter(|target| !subject.keys.contains(&target.key()))
                {
                    collector.add(target, target, mention, certainty, reason.map(String::from));
                }
            }
        }
        collector.finish()
    }

    /// Where a row's cells surely lead.
    pub fn cell_links(&self, row: &Node) -> Vec<Link> {
        let (mut links, mut seen) =
            ([self.table_links_from(row), self.own_links(row)].concat(), FxHashSet::default());
        links.retain(|link| {
            link.certainty != Certainty::Possible
                && seen.insert((link.via.clone(), link.target.key()))
        });
        links
    }

    /// The sure links of a record itself, without those of what is in it.
    pub fn own_links(&self, node: &Node) -> Vec<Link> {
        let mut links = Vec::new();
        for mention in self.mentions_of(node) {
            if let Resolution::Found {
                targets,
                certainty: certainty @ (Certainty::Declared | Certainty::Inferred),
                reason,
            } = self.resolve(node, &mention)
            {
                let (kind, line, via) =
                    (mention.kind, mention.lines.first().copied(), mention.target.via());
                links.extend(targets.into_iter().map(|target| Link {
                    target,
                    kind,
                    certainty,
                    line,
                    reason: reason.map(String::from),
                    via: via.map(String::from),
                }));
            }
        }
        links
    }

    /// Keeps one record of each declaration and its definition: the one with a body.
    pub(super) fn without_counterparts(&self, mut nodes: Vec<Node>) -> Vec<Node> {
        let mut seen = FxHashSet::default();
        nodes.sort_by_key(|node| node.fields.has("declaration"));
        nodes.retain(|node| {
            let is_new = seen.insert(node.key());
            seen.extend(self.counterparts(node).iter().filter(|_| is_new).map(Node::key));
            is_new
        });
        nodes.sort_by(|a, b| (&a.path, a.ordinal()).cmp(&(&b.path, b.ordinal())));
        nodes
    }

    fn subject(&self, node: &Node) -> Subject {
        let mut parts = vec![node.clone()];
        parts.extend(self.counterparts(node));
        let own_count = parts.len();
        let mut keys: FxHashSet<NodeKey> = parts.iter().map(Node::key).collect();
        let mut next = 0;
        while let Some(part) = parts.get(next).cloned() {
            // A file is only what is written in it, whichever types its members belong to.
            let code = self.code(&part).filter(|_| !node.is_file());
            let detached = code.map(|code| code.detached_members(&part)).unwrap_or_default();
            let children = if matches!(part.kind, Kind::Row | Kind::Column) {
                Vec::new()
            } else {
                self.graph.children(&part)
            };
            parts.extend(
                children.into_iter().chain(detached).filter(|inner| keys.insert(inner.key())),
            );
            next += 1;
        }
        Subject { parts, keys, own_count }
    }

    /// Every key that a mention of the record may ask for.
    pub fn keys_that_lead_to(&self, node: &Node) -> Vec<Key> {
        let mut keys = self.code(node).map(|code| code.further_keys(node)).unwrap_or_default();
        let is_code = node.is_code();
        keys.extend(
            (node.is_file() || is_code && node.kind != Kind::Namespace).then(|| node.mention_key()),
        );
        keys.push(Key::word(&node.name));
        keys.extend((node.kind == Kind::Row).then(|| Key::word(first_key_part(&node.name))));
        if node.file().format.is_document() && matches!(node.kind, Kind::File | Kind::Section) {
            let page = self.graph.file_of(node);
            keys.extend(page.aliases().chain([page.path.as_str()]).map(Key::file));
        }
        if node.file().format.is_dialogue() {
            keys.extend(node.aliases().map(Key::word));
        }
        keys.extend((is_code && node.kind == Kind::Function).then(Key::any_function));
        keys.extend(node.is_file().then(Key::any_file));
        if node.kind == Kind::Row && node.file().format.engine().is_some() {
            keys.extend(node.fields.get("id").map(|id| Key::word(&id.to_string())));
        }
        keys.extend(self.level_keys(node));
        keys.extend(self.unreal_keys(node));
        keys.extend(node.fields.text("owner").filter(|_| is_code).map(Key::word));
        let title = match node.kind {
            Kind::Row => node.title.clone(),
            Kind::Level => Some(words_of(node.title.as_ref().unwrap_or(&node.name)).join(" ")),
            _ => None,
        };
        keys.extend(title.as_deref().and_then(title_opening).map(|opening| Key::title(&opening)));
        keys
    }

    /// A call to a function that `function` overrides may reach `function` when the game runs.
    fn dispatched(
        &self,
        from: &Node,
        mention: &Mention,
        targets: &[Node],
        replaced: &[Node],
        function: &Node,
    ) -> Option<String> {
        let base = targets.iter().find(|target| replaced.contains(target))?;
        let owner = base.fields.text("owner").unwrap_or(&base.path);
        let is_blueprint = function.engine().file_is_class() && mention.kind == LinkKind::Calls;
        (is_blueprint || self.code(from)?.may_dispatch(from, mention, function))
            .then(|| format!("{THROUGH_BASE}{owner}.{}, which it overrides", base.name))
    }

    /// The few records that a mention on an unknown object may mean.
    pub(super) fn guesses(&self, from: &Node, mention: &Mention) -> Vec<Node> {
        let Target::Symbol { name, .. } = &mention.target else { return Vec::new() };
        let keys = self.graph.answering_keys(&Key::name(name));
        let few = keys
            .iter()
            .filter(|_| keys.len() <= MAX_GUESSES)
            .filter_map(|key| self.graph.node(*key));
        few.filter(|guess| self.could_mean(from, mention, guess)).collect()
    }

    fn could_mean(&self, from: &Node, mention: &Mention, candidate: &Node) -> bool {
        self.code(from).is_some_and(|code| code.could_mean(mention, candidate))
    }
}

impl Collector {
    fn add(
        &mut self,
        node: &Node,
        target: &Node,
        mention: &Mention,
        certainty: Certainty,
        reason: Option<String>,
    ) {
        for line in
            mention.lines.iter().copied().map(Some).chain(mention.lines.is_empty().then_some(None))
        {
            self.push(
                node,
                Link {
                    target: target.clone(),
                    kind: mention.kind,
                    certainty,
                    line,
                    reason: reason.clone(),
                    via: mention.target.via().map(String::from),
                },
            );
        }
    }

    fn attaches(&self, node: &Node) -> bool {
        let usage = self.0.get(&(false, node.path.clone(), node.ordinal()));
        usage.is_some_and(|usage| usage.links.iter().any(|link| link.kind == LinkKind::Attaches))
    }

    fn push(&mut self, node: &Node, link: Link) {
        let place = (link.certainty == Certainty::Possible, node.path.clone(), node.ordinal());
        self.0
            .entry(place)
            .or_insert_with(|| Usage { node: node.clone(), links: Vec::new() })
            .links
            .push(link);
    }

    fn finish(self) -> Usages {
        let mut usages = Usages::default();
        for ((is_possible, ..), mut usage) in self.0 {
            usage
                .links
                .sort_by_key(|link| (link.line, link.target.id.clone(), link.kind, link.certainty));
            usage.links.dedup_by(|a, b| {
                (a.line, a.kind, &a.via) == (b.line, b.kind, &b.via) && a.target == b.target
            });
            if is_possible { usages.possible.push(usage) } else { usages.certain.push(usage) }
        }
        usages
    }
}
