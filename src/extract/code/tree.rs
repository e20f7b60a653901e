//! A parse tree as a flat array in source order. Parents, siblings and whole subtrees are then
//! found by index, and no depth of nesting can overflow the stack.

use std::cell::RefCell;
use std::ops::{ControlFlow, Range};

use tree_sitter::{ParseOptions, ParseState, Parser};

/// The index of a node in its tree.
pub type NodeId = u32;

/// The node of the whole file.
pub const ROOT: NodeId = 0;

/// The number that every grammar gives to a node that did not parse.
const ERROR_KIND: u16 = u16::MAX;

/// A parsed text.
pub struct Tree<'a> {
    text: &'a str,
    nodes: Vec<Node>,
    /// The offset of the first syntax error.
    pub first_error_byte: Option<usize>,
}

/// One node of a tree.
#[derive(Clone, Copy)]
pub struct Node {
    /// The grammar's number for the node's kind.
    pub kind: u16,
    /// The grammar's number for the field that the node fills in its parent, or 0 if it fills none.
    pub field: u16,
    /// The offset of the node's first byte.
    pub start: u32,
    /// The offset after the node's last byte.
    pub end: u32,
    parent: NodeId,
    previous_sibling: NodeId,
    /// The first node that is not inside this one.
    pub after: NodeId,
}

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

impl<'a> Tree<'a> {
    /// Parses `input`, which stands in for `text` byte for byte. Returns `None` if the parser does
    /// far more work than a text of this length needs.
    pub fn parse(text: &'a str, input: &[u8], grammar: &tree_sitter::Language) -> Option<Tree<'a>> {
        // Work is counted, not timed, so that every machine gives a file the same records.
        let mut checks_left = 10_000 + text.len();
        let mut watchdog = |_: &ParseState| {
            checks_left = checks_left.saturating_sub(1);
            if checks_left == 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        let parsed = PARSER.with_borrow_mut(|parser| {
            parser.reset();
            parser.set_language(grammar).ok()?;
            let mut read = |byte: usize, _| input.get(byte..).unwrap_or_default();
            parser.parse_with_options(
                &mut read,
                None,
                Some(ParseOptions::new().progress_callback(&mut watchdog)),
            )
        })?;
        Some(Tree::flatten(text, &parsed))
    }

    /// Keeps the named nodes, and the tokens that fill a field.
    fn flatten(text: &'a str, parsed: &tree_sitter::Tree) -> Tree<'a> {
        let has_error = parsed.root_node().has_error();
        let mut tree =
            Tree { text, nodes: Vec::with_capacity(text.len() / 8), first_error_byte: None };
        let mut cursor = parsed.walk();
        let mut parent = ROOT;
        let mut previous_sibling = ROOT;
        loop {
            let node = cursor.node();
            if has_error
                && tree.first_error_byte.is_none()
                && (node.is_error() || node.is_missing())
            {
                tree.first_error_byte = Some(node.start_byte());
            }
            let field = cursor.field_id().map_or(0, u16::from);
            if node.is_named() && (!node.is_extra() || node.is_error())
                || field != 0
                || tree.nodes.is_empty()
            {
                let id = tree.nodes.len() as NodeId;
                let start = node.start_byte() as u32;
                let end = node.end_byte() as u32;
                tree.nodes.push(Node {
                    kind: node.kind_id(),
                    field,
                    start,
                    end,
                    parent,
                    previous_sibling,
                    after: id + 1,
                });
                if cursor.goto_first_child() {
                    parent = id;
                    previous_sibling = ROOT;
                    continue;
                }
                previous_sibling = id;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return tree;
                }
                let after = tree.nodes.len() as NodeId;
                let closed = &mut tree.nodes[parent as usize];
                closed.after = after;
                previous_sibling = parent;
                parent = closed.parent;
            }
        }
    }

    /// How many nodes the tree has.
    pub fn len(&self) -> NodeId {
        self.nodes.len() as NodeId
    }

    /// The node with this id.
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The first node that comes after `id` and is not inside it.
    pub fn after(&self, id: NodeId) -> NodeId {
        self.node(id).after
    }

    /// The bytes that a node covers.
    pub fn span(&self, id: NodeId) -> Range<usize> {
        self.node(id).start as usize..self.node(id).end as usize
    }

    /// The text of a node.
    pub fn text(&self, id: NodeId) -> &'a str {
        self.text.get(self.span(id)).unwrap_or_default()
    }

    /// The node's parent. The root has none.
    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        (id != ROOT).then(|| self.node(id).parent)
    }

    /// The node's ancestors, nearest first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.parent(id), |above| self.parent(*above))
    }

    /// The sibling just before the node.
    pub fn previous_sibling(&self, id: NodeId) -> Option<NodeId> {
        Some(self.node(id).previous_sibling).filter(|previous| *previous != ROOT)
    }

    /// The sibling just after the node.
    pub fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        Some(self.after(id)).filter(|next| self.parent(id).is_some_and(|up| *next < self.after(up)))
    }

    /// The bytes of the outermost nodes that did not parse.
    pub fn errors(&self) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        let mut id = ROOT;
        while id < self.len() && self.first_error_byte.is_some() {
            let is_error = self.node(id).kind == ERROR_KIND;
            spans.extend(is_error.then(|| self.span(id)));
            id = if is_error { self.after(id) } else { id + 1 };
        }
        spans
    }

    /// The node's children, in order.
    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let end = self.node(id).after;
        let inside = move |next: NodeId| (next < end).then_some(next);
        std::iter::successors(inside(id + 1), move |child| inside(self.node(*child).after))
    }

    /// All nodes inside the node, in source order.
    pub fn descendants(&self, id: NodeId) -> Range<NodeId> {
        id + 1..self.node(id).after
    }
}
