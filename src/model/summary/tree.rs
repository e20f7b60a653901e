//! The records of one file or folder while they are being summarised.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::input::{Content, Input, Name, Part, Rank};
use super::node::{Node, NodeMaker, State};
use super::outline::{Outline, OutlineEntry};
use super::recipe::Recipe;
use super::store::Excerpt;
use super::{Result, short_digest};
use crate::record::{FileEntry, Key, Kind, Ordinal};
use crate::store::Snapshot;
use crate::util::secrets;
use crate::util::text::one_line;

const MAX_PART_CHARS: usize = 400;
/// This much text around a file's only part is taken for imports and a licence.
const MAX_PREAMBLE_BYTES: usize = 1500;
const MAX_KNOWN: usize = 8;

/// Short facts about the records of one file, such as the function that a button calls.
pub type Known = FxHashMap<Ordinal, Vec<String>>;

/// The nodes of one file or folder, with the file's own node first.
pub struct Tree<'a> {
    pub file: &'a FileEntry,
    pub outline: Outline,
    /// One node for each record, in order.
    pub nodes: Vec<Node>,
    /// The file's name suggests that it holds credentials.
    pub is_withheld: bool,
    /// What other files tell about some of the records.
    pub known: Known,
    /// For a folder, the names and summaries of the things in it.
    contents: Vec<(Name, Option<Excerpt>)>,
    /// For a folder, whether something in it has yet to be summarised.
    has_pending_contents: bool,
}

impl<'a> Tree<'a> {
    /// Reads a file's records. All records of a private file are skipped.
    pub fn read(snapshot: &dyn Snapshot, file: &'a FileEntry, recipe: &Recipe) -> Result<Tree<'a>> {
        let (mut nodes, mut maker) = (Vec::new(), NodeMaker::new(file, &recipe.schemas));
        let outline = Outline::read(snapshot, file, |record, has_text| {
            nodes.push(maker.make(&record, has_text))
        })?;
        let is_withheld = !file.is_folder() && secrets::is_key_store(&file.path);
        for (index, place) in outline.places.iter().enumerate() {
            place.parent.into_iter().for_each(|parent| nodes[parent].children.push(index));
        }
        if recipe.schemas.is_private(file) {
            nodes.iter_mut().for_each(|node| node.state = State::Skipped);
        }
        Ok(Tree {
            file,
            outline,
            nodes,
            is_withheld,
            known: Known::default(),
            contents: Vec::new(),
            has_pending_contents: false,
        })
    }

    /// Sets a folder's contents. A folder with nothing summarised in it offers only names, so it is
    /// skipped.
    pub fn set_contents(&mut self, contents: Vec<(Name, Option<Excerpt>)>, has_pending: bool) {
        if !has_pending && contents.iter().all(|(_, excerpt)| excerpt.is_none()) {
            self.nodes[0].state = State::Skipped;
        }
        let texts = contents
            .iter()
            .filter_map(|(_, excerpt)| excerpt.as_ref())
            .map(|excerpt| short_digest(&[excerpt.text.as_bytes()]));
        self.outline.places[0].content_hash = texts.fold(has_pending.into(), i64::wrapping_add);
        (self.contents, self.has_pending_contents) = (contents, has_pending);
    }

    /// Whether everything that goes into a node's input is available.
    pub fn is_ready(&self, index: usize) -> bool {
        !self.has_pending_contents
            && !self.members(index).into_iter().any(|member| self.nodes[member].is_pending())
    }

    /// Returns the nodes inside a node, looking through covered records such as namespaces.
    fn members(&self, index: usize) -> Vec<usize> {
        let (mut members, mut open) = (Vec::new(), self.nodes[index].children.clone());
        while let Some(member) = open.pop().filter(|_| members.len() < self.nodes.len()) {
            members.push(member);
            open.extend(
                self.nodes[member].children.iter().filter(|_| self.nodes[member].schema.is_covered),
            );
        }
        members.sort_unstable();
        members
    }

    /// Returns the summary of the only thing in a file, which a summary of the file would restate.
    pub fn sole_summary(&self, index: usize) -> Option<State> {
        let own = Some(&self.nodes[index]).filter(|own| own.kind == Kind::File)?;
        let members = self.members(index).into_iter();
        let inner = members
            .filter(|member| self.nodes[*member].kind != Kind::Namespace)
            .exactly_one()
            .ok()?;
        let bytes = |index: usize| self.outline.places[index].span.as_ref().map_or(0, Range::len);
        let only = &self.nodes[inner];
        // A function may stand beside statements that run when its file is loaded.
        let is_enough = !only.schema.is_covered
            && only.kind != Kind::Function
            && (only.kind == Kind::Table || bytes(index) <= bytes(inner) + MAX_PREAMBLE_BYTES)
            && only.schema.record_types == own.schema.record_types
            && own.schema.fields.iter().all(|field| only.schema.fields.contains(field));
        match &only.state {
            State::Done(key, excerpt) if is_enough => {
                Some(State::Done(key.clone(), excerpt.clone()))
            }
            _ => None,
        }
    }

    /// Builds a node's input. A covered record is shown whole even if it has a summary, so that
    /// `--summarize-all` changes no other input.
    pub fn input(&self, index: usize, recipe: &Recipe) -> Input {
        let (node, OutlineEntry { span, parent, .. }) =
            (&self.nodes[index], &self.outline.places[index]);
        let (mut parts, mut elided) = (Vec::new(), Vec::new());
        for member in self.members(index) {
            let (inner, inner_span) =
                (&self.nodes[member], self.outline.places[member].span.clone());
            let is_inside = |inner: &Range<usize>| {
                span.as_ref().is_some_and(|own| own.start <= inner.start && inner.end <= own.end)
            };
            let excerpt = inner.excerpt().filter(|_| !inner.schema.is_covered);
            let (about, rank) = match (excerpt, inner_span) {
                (Some(excerpt), inner_span) => {
                    elided.extend(inner_span.filter(is_inside));
                    excerpt.as_part()
                }
                (None, Some(inner_span)) if is_inside(&inner_span) => continue,
                (None, inner_span) => {
                    let about = inner_span.map_or(inner.values.replace('\n', "; "), |span| {
                        self.outline.source[span].into()
                    });
                    (
                        one_line(&about, MAX_PART_CHARS),
                        if inner.kind == Kind::Column { Rank::Column } else { Rank::Covered },
                    )
                }
            };
            parts.push(Part { name: inner.name.clone(), about, rank });
        }
        for (name, excerpt) in &self.contents {
            let (about, rank) =
                excerpt.as_ref().map_or((String::new(), Rank::Covered), Excerpt::as_part);
            parts.push(Part { name: name.clone(), about, rank });
        }
        let table =
            parent.map(|parent| &self.nodes[parent]).filter(|parent| parent.kind == Kind::Table);
        let covered =
            self.members(index).into_iter().filter(|member| self.nodes[*member].schema.is_covered);
        let known =
            [index].into_iter().chain(covered).filter_map(|own| self.known.get(&(own as Ordinal)));
        let input = Input {
            known: known.flatten().take(MAX_KNOWN).cloned().collect(),
            form: node.form.clone(),
            content: match node.kind {
                Kind::Table => Content::Table,
                kind if kind.is_placed() => Content::Saved,
                Kind::File if self.file.format.engine().is_some() => Content::Other,
                _ if self.file.format.language().is_some() => Content::Code,
                _ => Content::Other,
            },
            name: node.name.clone(),
            within: table.map(|table| table.name.text.clone()).unwrap_or_default(),
            values: node.values.clone(),
            text: span
                .clone()
                .map(|span| text_without(&self.outline.source, span, elided))
                .unwrap_or_default(),
            parts,
            more_parts: 0,
        };
        input.fit(recipe.settings.input_tokens as usize)
    }

    /// Estimates how many files refer to this file, or to the most referenced top-level record in
    /// it. Members are left out, since a name such as `Add` mostly means another type's member.
    pub fn weight(&self, snapshot: &dyn Snapshot) -> Result<f32> {
        let outermost = self
            .members(0)
            .into_iter()
            .filter(|index| !self.nodes[*index].schema.is_covered)
            .take(200);
        outermost
            .chain([0])
            .try_fold(0.0, |max, index| Ok(self.references(index, snapshot)?.max(max)))
    }

    /// Estimates how many files refer to a record.
    pub fn references(&self, index: usize, snapshot: &dyn Snapshot) -> Result<f32> {
        let (name, path) = (&self.nodes[index].name.text, &self.file.path);
        let (mentioned, answered) = match self.nodes[index].kind {
            _ if index == 0 => (Key::file(path), Key::file(path)),
            Kind::Type | Kind::Function | Kind::Field | Kind::Event => {
                (Key::symbol(name), Key::name(name))
            }
            _ => (Key::word(name), Key::name(name)),
        };
        let (mentioning, answering) = snapshot.popularity(&mentioned, &answered)?;
        Ok(mentioning as f32 / answering.max(1) as f32)
    }
}

/// The text of `span`, with `…` where the summarised parts stood.
fn text_without(source: &str, span: Range<usize>, mut elided: Vec<Range<usize>>) -> String {
    elided.sort_by_key(|part| part.start);
    let (mut pieces, mut at) = (Vec::new(), span.start);
    for part in elided.into_iter().chain(Some(span.end..span.end)) {
        pieces.push(source[at..part.start.max(at)].trim());
        at = at.max(part.end);
    }
    pieces.retain(|piece| !piece.is_empty());
    // Indentation that all lines share costs tokens and says nothing.
    let line_start = source[..span.start].rfind('\n').map_or(0, |end| end + 1);
    let indent = &source[line_start..span.start];
    let indent = if indent.trim().is_empty() { indent } else { "" };
    pieces.join("\n…\n").replace('\r', "").replace(&format!("\n{indent}"), "\n")
}

impl Excerpt {
    /// Returns the text and rank that this summary has in its parent's input.
    fn as_part(&self) -> (String, Rank) {
        (self.text.clone(), Rank::Summarised(Reverse(self.importance)))
    }
}
