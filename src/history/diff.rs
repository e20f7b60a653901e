//! Pairs the records of two versions of a file, and says how they differ.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{ChangeKind, Edit, FieldEdit, fields};
use crate::record::{Extraction, Fields, FileEntry, Kind, Ordinal, Record};
use crate::store::{PAGE_RECORDS, Result, Snapshot};

const PAGES_AT_ONCE: u32 = 32;
/// How many levels of renames within renamed records are found in one save.
const MAX_RENAME_DEPTH: usize = 6;

/// The identities and the nesting of the records in one version of a file.
#[derive(Default)]
struct Outline {
    /// For each record, a hash that an edit does not change. It is made from the id that the engine
    /// gave the record, or else from the record's name and parent.
    identities: Vec<u64>,
    by_identity: FxHashMap<u64, usize>,
    /// For each record that has children, the byte ranges of those children.
    inner_spans: FxHashMap<Ordinal, Vec<Range<u32>>>,
}

struct Version<'a> {
    records: &'a [Record],
    source: &'a str,
    outline: Outline,
}

/// Returns the edits that turn `old` into `new`, in the order of the new file and with removals
/// last. Records inside an added or removed record are not listed.
pub fn between(
    base: &dyn Snapshot,
    old: &FileEntry,
    new: &Extraction,
) -> Result<Vec<(Ordinal, Edit)>> {
    let outline = Outline::of(&new.records, &FxHashMap::default());
    let mut new = Version { records: &new.records, source: &new.source, outline };
    let (mut records, mut outline, mut same_fields) = (Vec::new(), Outline::default(), Vec::new());
    for page in (0..old.record_count().div_ceil(PAGE_RECORDS)).step_by(PAGES_AT_ONCE as usize) {
        for mut record in base.records(old.version, page..page + PAGES_AT_ONCE)?.decode_all()? {
            outline.add(&record, None);
            let is_same = new
                .counterpart(&outline, records.len())
                .is_some_and(|at| new.records[at].fields == record.fields);
            // Most values of a large table are unchanged, and need not be held in memory twice.
            if is_same && !record.fields.has("language") {
                record.fields = Fields::default();
            }
            same_fields.push(is_same);
            records.push(record);
        }
    }
    let source = base.source(old.version)?;
    let old = Version { records: &records, source: &source, outline };

    // A renamed record gets its former identity, so that its children match theirs in the next
    // round.
    let (mut former, mut only_renamed) = (FxHashMap::default(), FxHashSet::default());
    for _ in 0..MAX_RENAME_DEPTH {
        let alike = pair_alike(&old, &new);
        only_renamed.extend(alike.iter().map(|(_, is)| *is));
        let pairs = if alike.is_empty() { pair_by_members(&old, &new) } else { alike };
        if pairs.is_empty() {
            break;
        }
        former.extend(pairs.into_iter().map(|(was, is)| (is, old.outline.identities[was])));
        new.outline = Outline::of(new.records, &former);
    }
    let mut edits = Vec::new();
    for (at, record) in new.records.iter().enumerate() {
        let edit = match old.counterpart(&new.outline, at) {
            Some(counterpart) if only_renamed.contains(&at) => Some(Edit::new(
                record,
                ChangeKind::Renamed,
                vec![rename("name", &old.records[counterpart].name, &record.name)],
            )),
            Some(counterpart) => edited((&old, counterpart), (&new, at), same_fields[counterpart]),
            None => {
                new.is_unmatched(at, &old).then(|| Edit::new(record, ChangeKind::Added, Vec::new()))
            }
        };
        edits.extend(edit.map(|edit| (at as Ordinal, edit)));
    }
    edits.extend(
        old.unmatched(&new).map(|at| {
            (at as Ordinal, Edit::new(&old.records[at], ChangeKind::Removed, Vec::new()))
        }),
    );
    Ok(edits)
}

/// Returns the old and the new index of each record that differs only in its name.
fn pair_alike(old: &Version<'_>, new: &Version<'_>) -> Vec<(usize, usize)> {
    let mut by_content: FxHashMap<u64, usize> =
        old.unmatched(new).filter_map(|at| Some((old.content_hash(at)?, at))).collect();
    new.unmatched(old)
        .filter_map(|at| Some((by_content.remove(&new.content_hash(at)?)?, at)))
        .collect()
}

/// Returns the old and the new index of each record that was probably renamed and edited. That is
/// assumed where a parent has lost one record and gained one of the same kind, and most children of
/// the two have the same names.
fn pair_by_members(old: &Version<'_>, new: &Version<'_>) -> Vec<(usize, usize)> {
    let (lost, gained) = (old.sole_unmatched(new), new.sole_unmatched(old));
    let pairs: Vec<(usize, usize)> =
        lost.iter().filter_map(|(family, was)| Some((*was, *gained.get(family)?))).collect();
    let (before, after) = (
        old.member_names(pairs.iter().map(|pair| pair.0)),
        new.member_names(pairs.iter().map(|pair| pair.1)),
    );
    let is_same = |(was, is): &(usize, usize)| {
        before[was].intersection(&after[is]).count() * 2 > before[was].len().max(after[is].len())
    };
    pairs.into_iter().filter(is_same).collect()
}

/// Returns the change of the text field `what`, such as a name or a path.
pub fn rename(what: &str, from: &str, to: &str) -> FieldEdit {
    FieldEdit { name: what.into(), from: from.into(), to: to.into() }
}

/// Compares two versions of one record, and returns `None` if they do not differ.
fn edited(
    (old, was): (&Version<'_>, usize),
    (new, is): (&Version<'_>, usize),
    has_same_fields: bool,
) -> Option<Edit> {
    let (before, after) = (&old.records[was], &new.records[is]);
    let mut changed = if has_same_fields { Vec::new() } else { fields::changed(before, after) };
    if changed.is_empty()
        && let Some((from, to)) = old.own_text(was).zip(new.own_text(is))
    {
        // Adding a member adds blank lines and commas to its parent.
        let has_children = old.outline.has_children(was) || new.outline.has_children(is);
        let counts = |character: &char| {
            *character != '\r'
                && !(has_children && (character.is_whitespace() || ",;".contains(*character)))
        };
        if from.trim().chars().filter(counts).ne(to.trim().chars().filter(counts)) {
            changed.push(fields::excerpt("text".into(), from.trim(), to.trim()));
        }
    }
    let is_placed = after.kind.is_placed();
    if is_placed && old.parent(was) != new.parent(is) {
        let holder = |version: &Version<'_>, record: &Record| {
            record
                .parent_ordinal
                .map(|parent| version.records[parent as usize].label())
                .unwrap_or_default()
        };
        changed.insert(0, rename("parent", &holder(old, before), &holder(new, after)));
    }
    let change = if before.name != after.name {
        changed.insert(0, rename("name", &before.name, &after.name));
        ChangeKind::Renamed
    } else if is_placed
        && changed.iter().any(|edit| edit.name == "parent" || edit.name.starts_with("position"))
    {
        ChangeKind::Moved
    } else {
        ChangeKind::Edited
    };
    (!changed.is_empty()).then(|| Edit::new(after, change, changed))
}

impl Outline {
    /// Builds the outline. `given` overrides the identities of the records at some indexes.
    fn of(records: &[Record], given: &FxHashMap<usize, u64>) -> Outline {
        let mut outline = Outline::default();
        records
            .iter()
            .enumerate()
            .for_each(|(at, record)| outline.add(record, given.get(&at).copied()));
        outline
    }

    fn add(&mut self, record: &Record, former: Option<u64>) {
        let parent = record.parent_ordinal.and_then(|parent| self.identities.get(parent as usize));
        let above =
            record.parent.as_ref().filter(|_| parent.is_some()).map_or("", |id| id.as_str());
        // The path is left out, so that a moved file can be compared with its earlier version.
        let own = [above, &record.path]
            .into_iter()
            .find_map(|start| record.id.as_str().strip_prefix(start).filter(|_| !start.is_empty()));
        let by_name = FxBuildHasher.hash_one((parent, own.unwrap_or(record.id.as_str())));
        let given = record.fields.get("id").filter(|_| record.kind.is_placed() && parent.is_some());
        let by_id = given.map(|id| FxBuildHasher.hash_one((record.kind, id.to_string())));
        let identity = former
            .or(by_id.filter(|identity| !self.by_identity.contains_key(identity)))
            .unwrap_or(by_name);
        self.by_identity.insert(identity, self.identities.len());
        self.identities.push(identity);
        if let Some((parent, span)) = record.parent_ordinal.zip(record.span.clone()) {
            self.inner_spans.entry(parent).or_default().push(span);
        }
    }

    fn has_children(&self, at: usize) -> bool {
        self.inner_spans.contains_key(&(at as Ordinal))
    }
}

impl Version<'_> {
    /// Returns the index of this version's record that has the same identity as the record `at` in
    /// `other`.
    fn counterpart(&self, other: &Outline, at: usize) -> Option<usize> {
        self.outline.by_identity.get(&other.identities[at]).copied()
    }

    fn parent(&self, at: usize) -> Option<u64> {
        self.outline.identities.get(self.records[at].parent_ordinal? as usize).copied()
    }

    /// Whether the other version lacks this record but has its parent.
    fn is_unmatched(&self, at: usize, other: &Version<'_>) -> bool {
        other.counterpart(&self.outline, at).is_none()
            && self.parent(at).is_some_and(|parent| other.outline.by_identity.contains_key(&parent))
    }

    fn unmatched(&self, other: &Version<'_>) -> impl Iterator<Item = usize> {
        (0..self.records.len()).filter(|at| self.is_unmatched(*at, other))
    }

    /// Returns the unmatched records that are the only unmatched ones of their parent and kind.
    /// Records with an id from their engine are left out, because they are never paired by
    /// guessing.
    fn sole_unmatched(&self, other: &Version<'_>) -> FxHashMap<(Option<u64>, Kind), usize> {
        let mut found = FxHashMap::default();
        for at in self.unmatched(other).filter(|at| !self.has_own_id(*at)) {
            found
                .entry((self.parent(at), self.records[at].kind))
                .and_modify(|only| *only = None)
                .or_insert(Some(at));
        }
        found.into_iter().filter_map(|(family, only)| Some((family, only?))).collect()
    }

    fn member_names(
        &self,
        parents: impl Iterator<Item = usize>,
    ) -> FxHashMap<usize, FxHashSet<&str>> {
        let mut names: FxHashMap<usize, FxHashSet<&str>> =
            parents.map(|at| (at, FxHashSet::default())).collect();
        for record in self.records {
            if let Some(own) =
                record.parent_ordinal.and_then(|parent| names.get_mut(&(parent as usize)))
            {
                own.insert(&record.name);
            }
        }
        names
    }

    fn has_own_id(&self, at: usize) -> bool {
        self.records[at].kind.is_placed() && self.records[at].fields.has("id")
    }

    fn text(&self, span: Range<u32>) -> &str {
        self.source.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    /// Returns a record's text without the text of its children, or `None` for a record that is
    /// fully described by its fields.
    fn own_text(&self, at: usize) -> Option<String> {
        let record = &self.records[at];
        let is_text = matches!(record.kind, Kind::Section | Kind::Function)
            || record.symbol.is_some()
            || record.is_code();
        let span = record.span.clone().filter(|_| is_text)?;
        let mut inner = self.outline.inner_spans.get(&(at as Ordinal)).cloned().unwrap_or_default();
        inner.sort_by_key(|span| span.start);
        let (mut text, mut from) = (String::new(), span.start);
        for inner in inner {
            text.push_str(self.text(from..inner.start.min(span.end)));
            from = from.max(inner.end);
        }
        Some(text + self.text(from..span.end))
    }

    /// Returns a hash of everything about a record except its name, by which a rename is
    /// recognised. Returns `None` if the record has an id from its engine, or too little content to
    /// be recognised by.
    fn content_hash(&self, at: usize) -> Option<u64> {
        let record = &self.records[at];
        let values =
            fields::values(record).into_iter().map(|(name, value)| format!("{name}={value}\n"));
        let text = record
            .span
            .clone()
            .filter(|_| !record.kind.is_placed())
            .map_or("", |span| self.text(span).trim());
        let all = without_name(&(values.collect::<String>() + text), &record.name);
        let is_distinctive = !self.has_own_id(at)
            && all.chars().filter(|character| character.is_alphanumeric()).count() > 20;
        is_distinctive.then(|| FxBuildHasher.hash_one((self.parent(at), record.kind, all)))
    }
}

/// Removes `name` from `text` where it is a whole word, so removing `heal` leaves `health` alone.
fn without_name(text: &str, name: &str) -> String {
    let is_of_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
    let (mut rest, mut from) = (String::new(), 0);
    for (at, _) in text.match_indices(name) {
        if !text[..at].ends_with(is_of_word) && !text[at + name.len()..].starts_with(is_of_word) {
            rest.push_str(&text[from..at]);
            from = at + name.len();
        }
    }
    rest + &text[from..]
}
