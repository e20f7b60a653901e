//! The records of one file, or one folder, on their way to being summarised.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::input::{Input, Name, Part, Rank};
use super::outline::{Outline, Place, is_named_by_place};
use super::recipe::{Recipe, SummaryKey};
use super::schema::Shape;
use super::shelf::Gist;
use super::{Result, short_digest};
use crate::phrase::one_line;
use crate::record::{FileEntry, Key, Kind, Record};
use crate::secrets;
use crate::store::Snapshot;

const LONGEST_VALUE_CHARS: usize = 1000;
const LONGEST_PART_CHARS: usize = 300;
/// All that a record with text needs besides.
const FIELDS_BESIDE_TEXT: [&str; 2] = ["language", "owner"];

pub struct Tree<'a> {
    pub file: &'a FileEntry,
    pub outline: Outline,
    pub nodes: Vec<Node>,
    pub is_withheld: bool,
    /// Of a folder: what is in it, and whether some of that has yet to be summarised.
    contents: Vec<(Name, Option<Gist>)>,
    has_pending_contents: bool,
}

pub struct Node {
    pub id: String,
    kind: Kind,
    form: String,
    name: Name,
    values: String,
    pub shape: Arc<Shape>,
    children: Vec<usize>,
    pub state: State,
}

pub enum State {
    /// Something in it has no summary yet.
    Waiting,
    Missing(SummaryKey),
    Done(SummaryKey, Gist),
    /// The model gave none in this run, and its parent goes on without.
    Failed,
    /// There is nothing that could, or may, be sent.
    Skipped,
}

impl<'a> Tree<'a> {
    pub fn read(snapshot: &dyn Snapshot, file: &'a FileEntry, recipe: &Recipe) -> Result<Tree<'a>> {
        let (mut nodes, mut is_withheld) = (Vec::new(), secrets::is_secret_path(&file.path) && !file.is_folder());
        let mut columns: FxHashMap<(Option<u32>, String), String> = FxHashMap::default();
        let outline = Outline::read(snapshot, file, |record, has_text| {
            if let Some(description) = record.fields.text("description").filter(|_| record.kind == Kind::Column) {
                columns.insert((record.parent_ordinal, record.name.clone()), one_line(description, 40));
            }
            let shape = recipe.schemas.shape_of(&record);
            let mut values = String::new();
            for (name, value) in shown_fields(&record, has_text, &shape) {
                let meaning = (record.kind == Kind::Row).then(|| columns.get(&(record.parent_ordinal, name.into())));
                let meaning =
                    meaning.flatten().filter(|meaning| *meaning != name).map(|meaning| format!(" ({meaning})"));
                // A workbook has no source to look through, and the key may be in the name of an entry.
                is_withheld |=
                    secrets::holds_secret(&format!("{}: {value}", if name == "value" { &record.name } else { name }));
                values +=
                    &format!("{name}{}: {}\n", meaning.unwrap_or_default(), one_line(&value, LONGEST_VALUE_CHARS));
            }
            values.pop();
            is_withheld |= secrets::holds_secret(&record.name);
            nodes.push(Node::new(record, values, shape));
        })?;
        is_withheld |= secrets::holds_secret(&outline.source);
        for (index, place) in outline.places.iter().enumerate() {
            place.parent.into_iter().for_each(|parent| nodes[parent].children.push(index));
        }
        if is_withheld {
            nodes.iter_mut().for_each(|node| node.state = State::Skipped);
        }
        Ok(Tree { file, outline, nodes, is_withheld, contents: Vec::new(), has_pending_contents: false })
    }

    /// Gives a folder what is in it. One that holds nothing summarised has only names to go by, and is skipped.
    pub fn hold(&mut self, contents: Vec<(Name, Option<Gist>)>, has_pending: bool) {
        if !has_pending && contents.iter().all(|(_, gist)| gist.is_none()) {
            self.nodes[0].state = State::Skipped;
        }
        let texts =
            contents.iter().filter_map(|(_, gist)| gist.as_ref()).map(|gist| short_digest(&[gist.text.as_bytes()]));
        self.outline.places[0].basis = texts.fold(has_pending.into(), i64::wrapping_add);
        (self.contents, self.has_pending_contents) = (contents, has_pending);
    }

    /// Whether everything that goes into its input is there.
    pub fn is_ready(&self, index: usize) -> bool {
        !self.has_pending_contents && !self.members(index).into_iter().any(|member| self.nodes[member].is_pending())
    }

    /// What is in it, looking through covered records such as namespaces.
    fn members(&self, index: usize) -> Vec<usize> {
        let (mut members, mut open) = (Vec::new(), self.nodes[index].children.clone());
        while let Some(member) = open.pop().filter(|_| members.len() < self.nodes.len()) {
            members.push(member);
            open.extend(self.nodes[member].children.iter().filter(|_| self.nodes[member].shape.is_covered));
        }
        members.sort_unstable();
        members
    }

    /// A covered record is shown whole even where it has a summary, so that `--summarize-all` changes no other input.
    pub fn input(&self, index: usize, recipe: &Recipe) -> Input {
        let (node, Place { span, parent, .. }) = (&self.nodes[index], &self.outline.places[index]);
        let (mut parts, mut elided) = (Vec::new(), Vec::new());
        for member in self.members(index) {
            let (inner, inner_span) = (&self.nodes[member], self.outline.places[member].span.clone());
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
                    let about =
                        inner_span.map_or(inner.values.replace('\n', "; "), |span| self.outline.source[span].into());
                    (
                        one_line(&about, LONGEST_PART_CHARS),
                        if inner.kind == Kind::Column { Rank::Column } else { Rank::Covered },
                    )
                }
            };
            parts.push(Part { name: inner.name.clone(), about, rank });
        }
        parts.extend(self.contents.iter().map(|(name, gist)| Part {
            name: name.clone(),
            about: gist.as_ref().map(|gist| gist.text.clone()).unwrap_or_default(),
            rank: gist.as_ref().map_or(Rank::Covered, |gist| Rank::Summarised(Reverse(gist.importance))),
        }));
        let table = parent.map(|parent| &self.nodes[parent]).filter(|parent| parent.kind == Kind::Table);
        let input = Input {
            form: node.form.clone(),
            name: node.name.clone(),
            within: table.map(|table| table.name.text.clone()).unwrap_or_default(),
            values: node.values.clone(),
            text: span.clone().map(|span| text_without(&self.outline.source, span, elided)).unwrap_or_default(),
            parts,
            more_parts: 0,
        };
        input.fit(recipe.settings.input_tokens as usize)
    }

    /// About how many files name a record.
    pub fn references(&self, index: usize, snapshot: &dyn Snapshot) -> Result<f32> {
        let (name, path) = (&self.nodes[index].name.text, &self.file.path);
        let (mentioned, answered) = match self.nodes[index].kind {
            _ if index == 0 => (Key::file(path), Key::file(path)),
            Kind::Type | Kind::Function | Kind::Field | Kind::Event => (Key::symbol(name), Key::name(name)),
            _ => (Key::word(name), Key::name(name)),
        };
        let (mentioning, answering) = snapshot.popularity(&mentioned, &answered)?;
        Ok(mentioning as f32 / answering.max(1) as f32)
    }
}

impl Node {
    fn new(record: Record, values: String, shape: Arc<Shape>) -> Node {
        let is_unnamed = record.kind == Kind::Table && crate::naming::is_default_sheet_name(&record.name);
        let text = one_line(if is_unnamed { crate::record::path::stem(&record.path) } else { &record.name }, 200);
        let name = Name { text, is_by_place: is_named_by_place(&record) };
        let (id, form) = (record.id.to_string(), if record.kind == Kind::Row { "row" } else { record.form() }.into());
        Node { id, kind: record.kind, form, name, values, shape, children: Vec::new(), state: State::Waiting }
    }

    /// Whether its parent has to wait for it.
    pub fn is_pending(&self) -> bool {
        !self.shape.is_covered && matches!(self.state, State::Waiting | State::Missing(_))
    }

    pub fn gist(&self) -> Option<&Gist> {
        if let State::Done(_, gist) = &self.state { Some(gist) } else { None }
    }
}

fn shown_fields<'a>(record: &'a Record, has_text: bool, shape: &'a Shape) -> impl Iterator<Item = (&'a str, String)> {
    let is_shown = move |name: &str| match has_text {
        true => FIELDS_BESIDE_TEXT.contains(&name),
        // A file's own fields are about how it was read.
        false => record.kind != Kind::File,
    };
    let fields =
        record.fields.iter().filter(move |(name, _)| is_shown(name) && !shape.omit.iter().any(|own| own == name));
    fields.map(|(name, value)| (name, value.to_string()))
}

/// The text of `span`, with `…` where the summarised parts stood.
fn text_without(source: &str, span: Range<usize>, mut elided: Vec<Range<usize>>) -> String {
    elided.sort_by_key(|part| part.start);
    let (mut pieces, mut at) = (Vec::new(), span.start);
    for part in elided.into_iter().chain([span.end..span.end]) {
        pieces.push(source[at..part.start.max(at)].trim());
        at = at.max(part.end);
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join("\n…\n").replace('\r', "")
}
