//! Turns mentions into links, when they are asked for.
//!
//! No link is stored. A save therefore touches only its own file's records, and an updated index
//! cannot differ from a fresh one. Nothing here knows a back end or an output.

mod askers;
mod claims;
mod code;
mod dialogue;
mod disk;
mod documents;
mod engines;
mod events;
mod flow;
mod graph;
mod handle;
mod holders;
mod impact;
mod landmarks;
mod level;
mod lines;
mod named;
mod node;
mod shaders;
mod statement;
mod table;
mod translations;
mod unparsed;
mod usage;

use crate::config::language::Languages;
use crate::record::{Certainty, Kind, LinkKind, Mention, RecordId, Target};
use crate::store::Snapshot;
use code::CodeLinker;

pub(crate) use claims::{Claim, DESIGN_EXTENSIONS, Fact, is_design_document, numbers_in};
pub(crate) use disk::Disk;
pub(crate) use engines::{Axes, BuiltIn, godot_bases, godot_shape, is_level_file, property_steps};
pub(crate) use events::{Channel, Site, Traffic};
pub(crate) use flow::Step;
pub(crate) use graph::{Cache, Graph};
pub(crate) use holders::Holders;
pub(crate) use level::{
    Binding, Effective, Frame, Occurrence, Part, Placement, Saved, former_names, packed_width,
    saved_fields,
};
pub(crate) use lines::Lines;
pub(crate) use node::{Node, NodeKey};
pub use table::{Export, Likeness, Reference, Referral, likeness};
pub use usage::{Usage, Usages};

/// Answers questions about one revision. It caches freely, so it is made for one request and
/// dropped.
pub struct Linker<'a> {
    pub graph: Graph<'a>,
    /// Tells of the files that the index leaves out. Without it they count as missing.
    pub disk: Option<Box<dyn Disk + 'a>>,
    languages: &'a Languages,
    caches: code::Caches,
    mentions: askers::Caches,
    tables: table::Caches,
    levels: level::Caches,
    /// The functions that are offered to dialogues, by the name that they are offered under.
    handlers: Cache<String, Vec<Node>>,
    traffic: Cache<(String, Option<NodeKey>), std::rc::Rc<Traffic>>,
    redirects: Cache<(), std::rc::Rc<engines::Redirects>>,
}

/// The start of the reason of a link that a rename would break, though the code would still
/// compile.
pub const BOUND_BY_NAME: &str = "bound by name";

/// The reason of a link whose path differs from the file's in letter case alone.
pub const OTHER_CASE: &str = "the path, in other letter case";

/// One use of a record.
#[derive(Clone)]
pub struct Link {
    pub target: Node,
    pub kind: LinkKind,
    pub certainty: Certainty,
    pub line: Option<u32>,
    /// Why a link that is not declared is thought to hold.
    pub reason: Option<String>,
    /// The column or property that holds it.
    pub via: Option<String>,
}

impl Link {
    /// A link without a line, a reason or a property that holds it.
    fn new(target: &Node, kind: LinkKind, certainty: Certainty) -> Link {
        Link { target: target.clone(), kind, certainty, line: None, reason: None, via: None }
    }
}

/// What a mention turned out to mean.
#[derive(Clone)]
pub enum Resolution {
    /// Nothing in the project.
    Nothing,
    /// A file that should be at this path, and is not indexed.
    Missing(String),
    /// Any member of that name could be meant.
    Open,
    Found {
        targets: Vec<Node>,
        certainty: Certainty,
        reason: Option<&'static str>,
    },
}

impl Resolution {
    fn declared(targets: impl IntoIterator<Item = Node>) -> Resolution {
        let targets: Vec<Node> = targets.into_iter().collect();
        if targets.is_empty() {
            Resolution::Nothing
        } else {
            Resolution::Found { targets, certainty: Certainty::Declared, reason: None }
        }
    }

    fn found(targets: Vec<Node>, certainty: Certainty, reason: &'static str) -> Resolution {
        if targets.is_empty() {
            Resolution::Nothing
        } else {
            Resolution::Found { targets, certainty, reason: Some(reason) }
        }
    }

    fn or(self, next: impl FnOnce() -> Resolution) -> Resolution {
        if matches!(self, Resolution::Nothing) { next() } else { self }
    }

    /// The first target, unless it is a mere guess.
    fn into_target(self) -> Option<Node> {
        self.into_sure_targets().into_iter().next()
    }

    /// The targets, unless they are mere guesses.
    fn into_sure_targets(self) -> Vec<Node> {
        match self {
            Resolution::Found { targets, certainty, .. } if certainty != Certainty::Possible => {
                targets
            }
            _ => Vec::new(),
        }
    }
}

impl<'a> Linker<'a> {
    /// A linker for one revision.
    pub fn new(snapshot: &'a dyn Snapshot, languages: &'a Languages) -> Linker<'a> {
        Linker {
            graph: Graph::new(snapshot),
            disk: None,
            languages,
            caches: code::Caches::default(),
            mentions: askers::Caches::default(),
            tables: table::Caches::default(),
            levels: level::Caches::default(),
            handlers: Cache::default(),
            traffic: Cache::default(),
            redirects: Cache::default(),
        }
    }

    /// The linker for the code in a record's file, if that is code.
    fn code(&self, node: &Node) -> Option<CodeLinker<'_>> {
        let language = self.languages.of(&node.file().format)?;
        Some(CodeLinker {
            graph: &self.graph,
            languages: self.languages,
            language,
            caches: &self.caches,
            scenes: self,
        })
    }

    /// What one of a record's mentions means. A path is tried with its accents spelt both ways.
    pub fn resolve(&self, from: &Node, mention: &Mention) -> Resolution {
        let resolution = self.resolve_as_written(from, mention);
        let is_open = matches!(resolution, Resolution::Nothing | Resolution::Missing(_));
        let other = is_open.then(|| mention.target.in_other_spelling()).flatten();
        let other = other
            .map(|target| self.resolve_as_written(from, &Mention { target, ..mention.clone() }));
        other.filter(|other| matches!(other, Resolution::Found { .. })).unwrap_or(resolution)
    }

    fn resolve_as_written(&self, from: &Node, mention: &Mention) -> Resolution {
        match &mention.target {
            Target::Symbol { .. } | Target::Module(_) => {
                self.interface_message(from, mention).or(|| {
                    self.code(from).map_or(Resolution::Nothing, |code| code.resolve(from, mention))
                })
            }
            Target::Name { text, naming, via } => self.resolve_name(from, text, *naming, via),
            Target::Title(opening) => self.resolve_title(from, opening),
            Target::Place { address, .. } => self.resolve_address(from, address, mention.kind),
            Target::Member { .. } => self.resolve_member(from, mention),
            // These only lead to a column or a file, whose values are then looked at.
            Target::Table(_) | Target::Property(_) => Resolution::Nothing,
        }
    }

    /// The record with just that id.
    pub fn with_record_id(&self, id: &RecordId) -> Option<Node> {
        self.find(id.as_str()).into_iter().find(|node| node.id == *id)
    }

    /// A hash of a record's contents. It stays the same when the record moves, or when other
    /// records change.
    pub fn basis(&self, node: &Node) -> i64 {
        if node.is_file() {
            return node.file().content;
        }
        let (source, mut hasher) = (self.graph.source(node), blake3::Hasher::new());
        let text = |node: &Node| {
            node.span.as_ref().and_then(|span| source.get(span.start as usize..span.end as usize))
        };
        let holds_others =
            node.kind.is_placed() || matches!(node.kind, Kind::Table | Kind::Entry | Kind::Section);
        for part in [node.clone()].into_iter().chain(if holds_others {
            self.graph.descendants(node)
        } else {
            Vec::new()
        }) {
            let values =
                || part.fields.iter().map(|(name, value)| format!("{name}: {value}\n")).collect();
            hasher
                .update(text(&part).map_or_else(values, |text| text.replace('\r', "")).as_bytes());
        }
        i64::from_le_bytes(
            *hasher.finalize().as_bytes().first_chunk().expect("a digest has 32 bytes"),
        )
    }

    /// What one of a record's mentions surely leads to.
    pub fn target_of(&self, from: &Node, mention: &Mention) -> Option<Node> {
        self.resolve(from, mention).into_target()
    }

    /// The names of a class's bases that are not in the project. An unknown base has an empty name.
    pub fn outside_bases(&self, class: &Node) -> Option<Vec<String>> {
        Some(self.code(class)?.outside_bases(class))
    }

    /// The other records that are the same thing: a function's declaration or definition, a type's
    /// other parts.
    pub fn counterparts(&self, node: &Node) -> Vec<Node> {
        let in_code = self.code(node).map(|code| code.counterparts(node)).unwrap_or_default();
        [in_code, self.same_tags(node)].concat()
    }

    /// The records that are directly in a record, wherever they are written. A definition is left
    /// out if its declaration is listed.
    pub fn members(&self, node: &Node) -> Vec<Node> {
        let mut members = self.graph.children(node);
        if let Some(code) = self.code(node) {
            members.extend(
                code.counterparts(node).iter().flat_map(|other| self.graph.children(other)),
            );
            members.extend(code.detached_members(node));
            members.retain(|member| {
                member.fields.has("declaration") || !code.has_declaration_in(member, node)
            });
        }
        members
    }

    /// What a record is in. For a member that is written apart from its type, that type.
    pub fn parent(&self, node: &Node) -> Option<Node> {
        self.code(node)
            .and_then(|code| code.detached_owner(node))
            .or_else(|| self.graph.parent(node))
    }
}
