//! Selectors are paths through a syntax tree, with which a rule points to the parts of a node.
//! `docs/languages.md` lists their steps.

use schemars::JsonSchema;
use serde::Deserialize;
use smallvec::{SmallVec, smallvec};

use super::tree::{NodeId, Tree};

/// The nodes that a selector found, which are usually few.
pub type Nodes = SmallVec<[NodeId; 4]>;

/// How many ancestors or earlier siblings a step looks at. No rule needs more, and hostile nesting
/// must not make the walk quadratic.
const MAX_DISTANCE: usize = 64;

/// Alternatives joined by `|`, of which the first that finds anything counts. Each is one path, or
/// several joined by `,`. An empty selector finds nothing.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(with = "String")]
pub struct Selector {
    text: String,
    alternatives: Vec<Vec<Vec<Step>>>,
}

#[derive(Debug)]
struct Step {
    axis: Axis,
    /// A node must pass one of these tests. If there are none, every node passes.
    tests: Vec<Test>,
    index: Option<isize>,
}

#[derive(Clone, Copy, Debug)]
enum Axis {
    Child,
    Descendant,
    Parent,
    Ancestor,
    Previous,
    PreviousRun,
    Next,
    Same,
    Not,
    Item,
    Unwrap,
}

#[derive(Clone, Copy, Debug)]
enum Test {
    Kind(u16),
    Field(u16),
    /// A node kind or field that an inherited rule names and this grammar lacks.
    Never,
}

/// Looks up the numbers of node kinds and fields in one grammar.
pub struct Vocabulary<'a> {
    /// The grammar.
    pub grammar: &'a tree_sitter::Language,
    /// Whether a name that the grammar lacks is ignored. Otherwise it is an error.
    pub tolerates_unknown: bool,
}

/// Where a selector starts.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    /// The parsed file.
    pub tree: &'a Tree<'a>,
    /// For each kind of node that `~` passes through, the mark that it adds to a type.
    pub wrappers: &'a [Option<String>],
    /// The field that holds the node inside a wrapper.
    pub inner_field: u16,
    /// The node that the rule is for.
    pub node: NodeId,
    /// The node that `$` stands for. Without `each`, it is `node`.
    pub item: NodeId,
}

impl Vocabulary<'_> {
    /// The number of a node kind. Returns `None` for an unknown kind that is tolerated.
    pub fn kind(&self, name: &str) -> Result<Option<u16>, String> {
        self.known(
            Some(self.grammar.id_for_node_kind(name, true)).filter(|id| *id != 0),
            "node",
            name,
        )
    }

    fn test(&self, name: &str) -> Result<Test, String> {
        let test = match name.strip_suffix(':') {
            Some(field) => self
                .known(self.grammar.field_id_for_name(field).map(u16::from), "field", field)?
                .map(Test::Field),
            None => self.kind(name)?.map(Test::Kind),
        };
        Ok(test.unwrap_or(Test::Never))
    }

    fn known(&self, id: Option<u16>, what: &str, name: &str) -> Result<Option<u16>, String> {
        if id.is_some() || self.tolerates_unknown {
            Ok(id)
        } else {
            Err(format!("the grammar has no {what} `{name}`"))
        }
    }
}

impl Selector {
    /// Parses the selector's text, and checks its names against the grammar.
    pub fn compile(&mut self, vocabulary: &Vocabulary<'_>) -> Result<(), String> {
        let path =
            |path: &str| path.split('/').map(|step| Step::parse(step.trim(), vocabulary)).collect();
        let alternatives = self.text.split('|').filter(|paths| !paths.trim().is_empty());
        let alternatives = alternatives.map(|paths| paths.split(',').map(path).collect());
        self.alternatives = alternatives
            .collect::<Result<_, String>>()
            .map_err(|cause| format!("in `{}`: {cause}", self.text))?;
        Ok(())
    }

    /// Whether the rule gives this selector.
    pub fn is_given(&self) -> bool {
        !self.alternatives.is_empty()
    }

    /// The nodes that the first alternative to find any finds.
    pub fn all(&self, site: Site<'_>) -> Nodes {
        let mut found = Nodes::new();
        for paths in &self.alternatives {
            for steps in paths {
                let follow = |nodes: Nodes, step: &Step| {
                    Some(step.apply(&nodes, site)).filter(|next| !next.is_empty())
                };
                match steps.iter().try_fold(smallvec![site.node], follow) {
                    Some(nodes) if found.is_empty() => found = nodes,
                    Some(nodes) => found.extend_from_slice(&nodes),
                    None => {}
                }
            }
            if !found.is_empty() {
                break;
            }
        }
        found
    }

    /// The first node that the selector finds.
    pub fn first(&self, site: Site<'_>) -> Option<NodeId> {
        self.all(site).first().copied()
    }
}

impl Step {
    fn parse(text: &str, vocabulary: &Vocabulary<'_>) -> Result<Step, String> {
        const AXES: [(&str, Axis); 12] = [
            ("**", Axis::Descendant),
            ("*", Axis::Child),
            ("..", Axis::Parent),
            (".", Axis::Same),
            ("^", Axis::Ancestor),
            ("<<", Axis::PreviousRun),
            ("<", Axis::Previous),
            (">", Axis::Next),
            ("=", Axis::Same),
            ("!", Axis::Not),
            ("$", Axis::Item),
            ("~", Axis::Unwrap),
        ];
        let (text, index) = match text.strip_suffix(']').and_then(|text| text.rsplit_once('[')) {
            Some((text, index)) => {
                (text, Some(index.parse().map_err(|_| format!("`{index}` is no index"))?))
            }
            None => (text, None),
        };
        let marked = AXES.iter().find_map(|(mark, axis)| Some((*axis, text.strip_prefix(mark)?)));
        let (axis, names) = marked.unwrap_or((Axis::Child, text));
        let tests =
            names.split('+').filter(|name| !name.is_empty()).map(|name| vocabulary.test(name));
        Ok(Step { axis, tests: tests.collect::<Result<_, _>>()?, index })
    }

    fn apply(&self, from: &Nodes, site: Site<'_>) -> Nodes {
        let tree = site.tree;
        let passes = |id: &NodeId| {
            let node = tree.node(*id);
            self.tests.is_empty()
                || self.tests.iter().any(|test| match *test {
                    Test::Kind(kind) => node.kind == kind,
                    Test::Field(field) => node.field == field,
                    Test::Never => false,
                })
        };
        let mut found = Nodes::new();
        for &id in from {
            let before = found.len();
            match self.axis {
                Axis::Child => tree.children(id).filter(passes).for_each(|own| found.push(own)),
                Axis::Descendant => found.extend(tree.descendants(id).filter(passes)),
                Axis::Parent => found.extend(tree.parent(id).filter(passes)),
                Axis::Previous => found.extend(tree.previous_sibling(id).filter(passes)),
                Axis::Next => found.extend(tree.next_sibling(id).filter(passes)),
                Axis::Same => found.extend(Some(id).filter(passes)),
                Axis::Not => found.extend(Some(id).filter(|id| !passes(id))),
                Axis::Item => found.extend(Some(site.item).filter(passes)),
                Axis::Unwrap => found.extend(Some(site.unwrap(id)).filter(passes)),
                Axis::Ancestor => {
                    found.extend(tree.ancestors(id).take(MAX_DISTANCE).filter(passes));
                    found[before..].reverse();
                }
                Axis::PreviousRun => {
                    let run = std::iter::successors(tree.previous_sibling(id), |id| {
                        tree.previous_sibling(*id)
                    });
                    found.extend(run.take(MAX_DISTANCE).take_while(passes));
                    found[before..].reverse();
                }
            }
        }
        match self.index {
            Some(index) => {
                let place =
                    usize::try_from(index).ok().or_else(|| found.len().checked_add_signed(index));
                place.and_then(|place| found.get(place).copied()).into_iter().collect()
            }
            None => found,
        }
    }
}

impl Site<'_> {
    /// What a wrapper, such as C's `*` declarator, adds to a type. `None` for other nodes.
    pub fn wrapper_mark(&self, id: NodeId) -> Option<&str> {
        self.wrappers.get(usize::from(self.tree.node(id).kind))?.as_deref()
    }

    fn unwrap(&self, mut id: NodeId) -> NodeId {
        while self.wrapper_mark(id).is_some() {
            let by_field = self
                .tree
                .children(id)
                .find(|child| self.tree.node(*child).field == self.inner_field);
            match by_field.or_else(|| self.tree.children(id).next()) {
                Some(inner) => id = inner,
                None => break,
            }
        }
        id
    }
}

impl From<String> for Selector {
    fn from(text: String) -> Selector {
        Selector { text, alternatives: Vec::new() }
    }
}
