//! The records of one file, or one folder, on their way to being summarised.

use std::cmp::Reverse;
use std::ops::Range;

use super::input::{Input, Name, Part, Rank};
use super::node::{Node, NodeMaker, State};
use super::outline::{Outline, Place};
use super::recipe::Recipe;
use super::store::Gist;
use super::{Result, short_digest};
use crate::record::{FileEntry, Key, Kind};
use crate::store::Snapshot;
use crate::util::secrets;
use crate::util::text::one_line;

const MAX_PART_CHARS: usize = 400;

pub struct Tree<'a> {
    pub file: &'a FileEntry,
    pub outline: Outline,
    pub nodes: Vec<Node>,
    pub is_withheld: bool,
    /// Of a folder: what is in it, and whether some of that has yet to be summarised.
    contents: Vec<(Name, Option<Gist>)>,
    has_pending_contents: bool,
}

impl<'a> Tree<'a> {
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
            contents: Vec::new(),
            has_pending_contents: false,
        })
    }

    /// Gives a folder what is in it. One that holds nothing summarised has only names to go by, and
    /// is skipped.
    pub fn hold(&mut self, contents: Vec<(Name, Option<Gist>)>, has_pending: bool) {
        if !has_pending && contents.iter().all(|(_, gist)| gist.is_none()) {
            self.nodes[0].state = State::Skipped;
        }
        let texts = contents
            .iter()
            .filter_map(|(_, gist)| gist.as_ref())
            .map(|gist| short_digest(&[gist.text.as_bytes()]));
        self.outline.places[0].basis = texts.fold(has_pending.into(), i64::wrapping_add);
        (self.contents, self.has_pending_contents) = (contents, has_pending);
    }

    /// Whether everything that goes into its input is there.
    pub fn is_ready(&self, index: usize) -> bool {
        !self.has_pending_contents
            && !self.members(index).into_iter().any(|member| self.nodes[member].is_pending())
    }

    /// What is in it, looking through covered records such as namespaces.
    fn members(&self, index: usize) -> Vec<usize> {
        let (mut members, mut open) = (Vec::new(), self.nodes[index].children.clone());
        while let Some(member) = open.pop().filter(|_| members.len() < self.nodes.len()) {
            members.push(member);
            open.extend(
                self.nodes[member].children.iter().filter(|_| self.nodes[member].shape.is_covered),
            );
        }
        members.sort_unstable();
        members
    }

    /// A covered record is shown whole even where it has a summary, so that `--summarize-all`
    /// changes no other input.
    pub fn input(&self, index: usize, recipe: &Recipe) -> Input {
        let (node, Place { span, parent, .. }) = (&self.nodes[index], &self.outline.places[index]);
        let (mut parts, mut elided) = (Vec::new(), Vec::new());
        for member in self.members(index) {
            let (inner, inner_span) =
                (&self.nodes[member], self.outline.places[member].span.clone());
            let is_inside = |inner: &Range<usize>| {
                span.as_ref().is_some_and(|own| own.start <= inner.start && inner.end <= own.end)
            };
            let gist = inner.gist().filter(|_| !inner.shape.is_covered);
            let (about, rank) = match (gist, inner_span) {
                (Some(gist), inner_span) => {
                    elided.extend(inner_span.filter(is_inside));
                    (gist.text.clone(), Rank::Summarised(Reverse(gist.importance)))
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
        parts.extend(self.contents.iter().map(|(name, gist)| {
            Part {
                name: name.clone(),
                about: gist.as_ref().map(|gist| gist.text.clone()).unwrap_or_default(),
                rank: gist
                    .as_ref()
                    .map_or(Rank::Covered, |gist| Rank::Summarised(Reverse(gist.importance))),
            }
        }));
        let table =
            parent.map(|parent| &self.nodes[parent]).filter(|parent| parent.kind == Kind::Table);
        let input = Input {
            form: node.form.clone(),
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

    /// About how many files name the file, or the best known thing in it. Members are left out,
    /// since a name such as `Add` mostly means some other type's.
    pub fn weight(&self, snapshot: &dyn Snapshot) -> Result<f32> {
        let outermost = self
            .members(0)
            .into_iter()
            .filter(|index| !self.nodes[*index].shape.is_covered)
            .take(200);
        outermost
            .chain([0])
            .try_fold(0.0, |most, index| Ok(self.references(index, snapshot)?.max(most)))
    }

    /// About how many files name a record.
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
