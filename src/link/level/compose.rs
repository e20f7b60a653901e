//! Lays instances over their prefabs, scenes and templates, and gives the objects as the game would
//! have them.

use std::rc::Rc;

use crate::link::{Linker, Node};
use crate::record::{Kind, LinkKind};

/// No real hierarchy is deeper, and none has sources nested deeper.
const MAX_DEPTH: usize = 200;
const MAX_NESTING: usize = 24;
/// Nested prefabs multiply. Once a request has copied so many parts, further instances get only
/// their root.
const MAX_COPIED: usize = 1_000_000;

/// An object or component as the game has it. It is made of one record from each file that defines
/// or overrides it.
#[derive(Clone)]
pub struct Part {
    /// The records, of which there is at least one. That of the outermost file comes first.
    pub layers: Vec<Node>,
    /// The numbers by which an instance means the part, as the outermost file sees them.
    pub(super) ids: Vec<i64>,
    pub children: Vec<Part>,
}

fn id(node: &Node, field: &str) -> Option<i64> {
    // An engine whose ids are no numbers has a number made from the id under `part`.
    let field = if field == "id" && node.fields.has("part") { "part" } else { field };
    node.fields.text(field).filter(|_| node.engine().overrides_by_id())?.parse().ok()
}

fn is_override(node: &Node) -> bool {
    node.form() == "override"
}

impl Part {
    pub(super) fn of(node: &Node) -> Part {
        Part {
            layers: vec![node.clone()],
            ids: ["id", "transform"].iter().filter_map(|field| id(node, field)).collect(),
            children: Vec::new(),
        }
    }

    /// The outermost record that is more than a change to another.
    pub fn record(&self) -> &Node {
        self.layers.iter().find(|layer| !is_override(layer)).unwrap_or(&self.layers[0])
    }

    /// The children that are components.
    pub fn components(&self) -> impl Iterator<Item = &Part> {
        self.children.iter().filter(|child| child.record().kind == Kind::Component)
    }

    /// The other children, which are objects and layers.
    pub fn objects(&self) -> impl Iterator<Item = &Part> {
        self.children.iter().filter(|child| child.record().kind != Kind::Component)
    }

    /// How many parts this is, with all that are in it.
    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Part::size).sum::<usize>()
    }

    fn height(&self) -> usize {
        1 + self.children.iter().map(Part::height).max().unwrap_or(0)
    }

    /// Unity gives the parts of an instance their own ids combined with the instance's.
    fn mask(&mut self, instance: i64) {
        self.ids.iter_mut().for_each(|id| *id = (*id ^ instance) & i64::MAX);
        self.children.iter_mut().for_each(|child| child.mask(instance));
    }

    /// The places of the children on the way to the first part that passes a test.
    pub(super) fn route(&self, is_wanted: &dyn Fn(&Part) -> bool) -> Option<Vec<usize>> {
        let within =
            |(place, child): (usize, &Part)| Some([vec![place], child.route(is_wanted)?].concat());
        is_wanted(self).then(Vec::new).or_else(|| self.children.iter().enumerate().find_map(within))
    }

    /// The way to the part that an id or a path of names means inside `holder`, the record of this
    /// part.
    fn route_to(&self, holder: &Node, inner: &str) -> Option<Vec<usize>> {
        if let Some(wanted) =
            inner.parse::<i64>().ok().filter(|_| holder.engine().overrides_by_id())
        {
            let instance = id(holder, "id").filter(|_| holder.form() == "instance").unwrap_or(0);
            return self
                .route(&|part| part.ids.iter().any(|id| (id ^ wanted ^ instance) & i64::MAX == 0));
        }
        let mut part = self;
        let step = |name: &str| {
            let place = part.children.iter().position(|child| {
                child.layers[0].name == name && child.layers[0].kind == Kind::Object
            })?;
            part = &part.children[place];
            Some(place)
        };
        inner.split('/').filter(|name| !["", "."].contains(name)).map(step).collect()
    }

    fn at_mut(&mut self, route: &[usize]) -> &mut Part {
        route.iter().fold(self, |part, place| &mut part.children[*place])
    }

    /// The part that an id or a path of names means inside `holder`, the record of this part.
    pub fn find(&self, holder: &Node, inner: &str) -> Option<&Part> {
        Some(self.route_to(holder, inner)?.iter().fold(self, |part, place| &part.children[*place]))
    }

    /// The parts from this one down to the one that a record is a layer of.
    pub fn trail(&self, node: &Node) -> Option<Vec<&Part>> {
        let mut trail = vec![self];
        self.route(&|part| part.layers.contains(node))?
            .into_iter()
            .for_each(|place| trail.push(&trail[trail.len() - 1].children[place]));
        Some(trail)
    }
}

impl Linker<'_> {
    /// A record with all that is in it, its sources' parts too.
    pub fn part(&self, node: &Node) -> Rc<Part> {
        let whole = self.composition(&self.instance_around(node));
        match whole.trail(node).as_deref() {
            Some([_, .., part]) => Rc::new((*part).clone()),
            _ => whole,
        }
    }

    /// The part of the object that a record is, changes or is a component of.
    pub fn object_of(&self, node: &Node) -> Option<Part> {
        let holder = self
            .graph
            .lineage(&self.instance_around(node))
            .find(|above| above.kind == Kind::Object)?;
        let whole = self.part(&holder);
        whole.trail(node)?.into_iter().rfind(|part| part.record().kind == Kind::Object).cloned()
    }

    /// The part of a record that is not merely an override.
    pub(super) fn composition(&self, node: &Node) -> Rc<Part> {
        self.levels.compositions.get_or_among(500, node.key(), || Rc::new(self.compose(node, 0)))
    }

    /// The instance that a record overrides a part of, or else the record itself.
    pub(super) fn instance_around(&self, node: &Node) -> Node {
        let is_settled = |above: &Node| {
            !is_override(above)
                && (above.kind != Kind::Component || !above.engine().file_is_class())
        };
        self.graph.lineage(node).find(is_settled).unwrap_or_else(|| node.clone())
    }

    /// The records that make up the same object as this one, the outermost first.
    pub fn layers(&self, node: &Node) -> Vec<Node> {
        // Where the extractor could not tell an instance's root, its changes follow as overrides.
        let has_overrides = || {
            let next = Some(node.ordinal() + 1).filter(|next| *next < node.file().record_count());
            next.and_then(|next| self.graph.node((node.version(), next)))
                .is_some_and(|next| is_override(&next) && next.kind == Kind::Component)
        };
        let holder = self.instance_around(node);
        if holder != *node || node.form() == "instance" && has_overrides() {
            return self
                .composition(&holder)
                .trail(node)
                .and_then(|trail| Some(trail.last()?.layers.clone()))
                .unwrap_or_else(|| vec![node.clone()]);
        }
        [node.clone()]
            .into_iter()
            .chain(self.sources(node).iter().flat_map(|source| source.layers.clone()))
            .collect()
    }

    /// The layers of the part of `holder` that an override is for. The override may be of another
    /// revision.
    pub fn layers_under(&self, holder: &Node, overriding: &Node) -> Option<Vec<Node>> {
        let under = overriding.fields.text("under").unwrap_or_default();
        let is_by_name = overriding.kind == Kind::Object;
        let inner = if is_by_name { format!("{under}/{}", overriding.name) } else { under.into() };
        Some(self.part(holder).find(holder, &inner)?.layers.clone())
    }

    /// What a record is an instance of, or inherits.
    pub(super) fn source_records(&self, node: &Node) -> Vec<Node> {
        let mut mentions = if node.kind.is_placed() { self.mentions_of(node) } else { Vec::new() };
        mentions.retain(|mention| {
            matches!(mention.kind, LinkKind::Instances | LinkKind::Extends)
                && mention.target.address().is_some()
        });
        mentions
            .iter()
            .filter_map(|mention| self.resolve(node, mention).into_target())
            .filter(|source| source.kind.is_placed())
            .collect()
    }

    fn sources(&self, node: &Node) -> Vec<Rc<Part>> {
        let nesting = self.levels.nesting.get();
        let placed = |source: &Node| {
            let is_whole =
                !source.is_file() && source.form() == "tile" || source.engine().file_is_class();
            let root = || {
                self.graph
                    .scan(source.version())
                    .find(|inner| inner.kind == Kind::Object)
                    .filter(|_| source.is_file())
            };
            self.levels.nesting.set(nesting + 1);
            let part = is_whole
                .then(|| source.clone())
                .or_else(root)
                .map(|root| Rc::new(self.compose(&root, 0)));
            self.levels.nesting.set(nesting);
            part
        };
        // A copy has all of its source's parts in its own file.
        let records = if nesting < MAX_NESTING && node.form() != "copy" {
            self.source_records(node)
        } else {
            Vec::new()
        };
        records
            .iter()
            .filter_map(|source| {
                self.levels.sources.get_or_guarded(source.key(), None, || placed(source))
            })
            .collect()
    }

    fn compose(&self, node: &Node, depth: usize) -> Part {
        let mut part = Part::of(node);
        for source in self.sources(node) {
            let mut copy = Part {
                layers: source.layers.clone(),
                ids: source.ids.clone(),
                children: Vec::new(),
            };
            if self.levels.copied.get() < MAX_COPIED && depth + source.height() < MAX_DEPTH {
                self.levels.copied.set(self.levels.copied.get() + source.size());
                copy.children.clone_from(&source.children);
            }
            id(node, "id").into_iter().for_each(|instance| copy.mask(instance));
            part.layers.extend(copy.layers);
            part.ids.extend(copy.ids);
            part.children.extend(copy.children);
        }
        self.fill(&mut part, node, depth);
        part
    }

    /// Puts what is in a record into its part.
    fn fill(&self, part: &mut Part, node: &Node, depth: usize) {
        let children = if depth < MAX_DEPTH { self.graph.children(node) } else { Vec::new() };
        let inherited = part.children.len();
        for child in children.iter().filter(|child| child.kind.is_placed()) {
            let under = child.fields.text("under").unwrap_or_default();
            let changed = match child.kind {
                Kind::Object if is_override(child) => {
                    part.route_to(node, &format!("{under}/{}", child.name))
                }
                _ if is_override(child) => part.route_to(node, under),
                // Unreal saves an actor's changes to a component under that component's name.
                Kind::Component if child.engine().file_is_class() => part.children[..inherited]
                    .iter()
                    .position(|own| own.layers[0].name == child.name)
                    .map(|place| vec![place]),
                _ => None,
            };
            if let Some(route) = changed {
                part.at_mut(&route).layers.insert(0, child.clone());
                self.fill(part.at_mut(&route), child, depth + 1);
            } else {
                let route =
                    part.route_to(node, under).filter(|_| !is_override(child)).unwrap_or_default();
                part.at_mut(&route).children.push(self.compose(child, depth + 1));
            }
        }
        for removed in node.fields.list("removed") {
            if let Some((last, above)) =
                part.route_to(node, &removed.to_string()).as_deref().and_then(<[usize]>::split_last)
            {
                part.at_mut(above).children.remove(*last);
            }
        }
    }
}
