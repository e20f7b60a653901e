//! Says how the records of two versions of a file differ.

use itertools::Itertools;

use super::pairing::{self, Pairs};
use super::version::Version;
use super::{ChangeKind, Edit, FieldEdit, fields, wiring};
use crate::record::{Extraction, FileEntry, Format, Kind, Ordinal, Record, Value};
use crate::store::{Result, Snapshot};

/// How two versions of a file differ.
pub struct Diff {
    /// In the order of the new file, with removals last. Records inside an added or removed record
    /// are not listed.
    pub edits: Vec<(Ordinal, Edit)>,
    /// Whether most records of either version are in the other too.
    pub is_alike: bool,
}

struct Differ<'a> {
    old: Version<'a>,
    new: Version<'a>,
    pairs: Pairs,
}

/// Compares two versions. If no record differs, the file as a whole is edited or only saved again.
pub fn between(
    base: &dyn Snapshot,
    old_file: &FileEntry,
    (new_file, extraction): (&FileEntry, &Extraction),
) -> Result<Diff> {
    let whole = |change| vec![(0, Edit::new(&extraction.records[0], change, Vec::new()))];
    if old_file.unread.is_some() || new_file.unread.is_some() {
        return Ok(Diff { edits: whole(ChangeKind::Edited), is_alike: false });
    }
    let (mut old, new) =
        (Version::stored(base, old_file, extraction)?, Version::extracted(new_file, extraction));
    let differ = Differ { pairs: pairing::pair(&mut old, &new), old, new };
    let paired = differ.pairs.old_of.iter().flatten().count() - 1;
    let is_alike = paired * 2 >= differ.old.records.len().max(differ.new.records.len());
    let edits = match differ.edits() {
        edits if !edits.is_empty() => edits,
        _ if differ.is_same_content(old_file, new_file) => whole(ChangeKind::Resaved),
        _ => whole(ChangeKind::Edited),
    };
    Ok(Diff { edits, is_alike })
}

impl Differ<'_> {
    fn edits(&self) -> Vec<(Ordinal, Edit)> {
        let Differ { old, new, pairs } = self;
        let of_new = (0..new.records.len()).filter_map(|is| {
            let edit = match pairs.old_of[is] {
                Some(was) => self.edited(was, is)?,
                None => self.unpaired(ChangeKind::Added, is, pairs.old_of[new.parent(is)?]?),
            };
            Some((is as Ordinal, edit))
        });
        let lost = (0..old.records.len()).filter(|was| pairs.new_of[*was].is_none());
        let of_old = lost.filter_map(|was| {
            Some((
                was as Ordinal,
                self.unpaired(ChangeKind::Removed, was, pairs.new_of[old.parent(was)?]?),
            ))
        });
        of_new.chain(of_old).collect()
    }

    /// The edit for a record that only one version has. `holder` is its parent in the other version.
    fn unpaired(&self, change: ChangeKind, at: usize, holder: usize) -> Edit {
        let is_added = change == ChangeKind::Added;
        let (own, other) = if is_added { (&self.new, &self.old) } else { (&self.old, &self.new) };
        let record = &own.records[at];
        // An override is no part of its own. It only sets values of a part that is there anyway.
        let is_override =
            record.form() == "override" && record.kind.is_placed() && own.children(at).is_empty();
        let mut values = Vec::new();
        if is_override || record.kind == Kind::Row {
            values = fields::changed(None, record);
            values.retain(|field| !is_override || field.name != "under");
            values.extend(wiring::changed(&[], &wiring::of(own, at)));
        }
        let mut sides = [
            is_override.then_some((other.version, holder as Ordinal)),
            Some((own.version, at as Ordinal)),
        ];
        if !is_added {
            sides.reverse();
            values.iter_mut().for_each(|field| std::mem::swap(&mut field.from, &mut field.to));
        }
        let change = if is_override && !values.is_empty() { ChangeKind::Edited } else { change };
        Edit { sides, ..Edit::new(record, change, values) }
    }

    /// Compares two versions of one record, and returns `None` if they do not differ.
    fn edited(&self, was: usize, is: usize) -> Option<Edit> {
        let Differ { old, new, pairs } = self;
        let (before, after): (&Record, &Record) = (&old.records[was], &new.records[is]);
        let is_renamed = is > 0
            && before.name != after.name
            && !new.slot(is).is_empty()
            && !(before.fields.has("unnamed") && after.fields.has("unnamed"));
        let mut changed = Vec::new();
        if !is_renamed || old.text_without_name(was) != new.text_without_name(is) {
            if before.fields != after.fields {
                changed = fields::changed(Some(before), after);
            }
            // The lines of a long constant say more than its value does.
            changed.retain(|edit| before.kind != Kind::Field || !edit.is_long());
            let is_said = before.kind == Kind::Field && !changed.is_empty();
            changed.extend(self.text_edits(was, is, &changed).into_iter().filter(|_| !is_said));
        }
        let is_placed = after.kind.is_placed();
        if is_placed {
            changed.extend(wiring::changed(&wiring::of(old, was), &wiring::of(new, is)));
            changed.extend(self.reordered(was, is));
            if changed.is_empty() {
                changed = wiring::changed(&wiring::parts(old, was), &wiring::parts(new, is));
            }
            if old.parent(was) != new.parent(is).and_then(|parent| pairs.old_of[parent]) {
                let holder = |version: &Version<'_>, at: usize| {
                    version
                        .parent(at)
                        .map(|parent| version.records[parent].label())
                        .unwrap_or_default()
                };
                changed.insert(0, FieldEdit::texts("parent", &holder(old, was), &holder(new, is)));
            }
        }
        let change = if is_renamed {
            changed.insert(0, FieldEdit::texts("name", &before.name, &after.name));
            ChangeKind::Renamed
        } else if is_placed && changed.iter().any(FieldEdit::is_move) {
            ChangeKind::Moved
        } else {
            ChangeKind::Edited
        };
        let sides = [Some((old.version, was as Ordinal)), Some((new.version, is as Ordinal))];
        (!changed.is_empty()).then(|| Edit { sides, ..Edit::new(after, change, changed) })
    }

    /// The passages that differ in a record's own text, apart from a signature that `known` has.
    fn text_edits(&self, was: usize, is: usize, known: &[FieldEdit]) -> Vec<FieldEdit> {
        let Some((mut from, mut to)) = self.old.own_text(was).zip(self.new.own_text(is)) else {
            return Vec::new();
        };
        for FieldEdit { from: old, to: new, .. } in known {
            let is_in_both = from.contains(&old.to_string()) && to.contains(&new.to_string());
            if !is_in_both {
                return Vec::new();
            }
            (from, to) =
                (from.replacen(&old.to_string(), "", 1), to.replacen(&new.to_string(), "", 1));
        }
        // Adding a member adds blank lines and commas to its parent.
        let has_children = !self.old.children(was).is_empty() || !self.new.children(is).is_empty();
        let counts = |character: &char| {
            *character != '\r'
                && !(has_children && (character.is_whitespace() || ",;".contains(*character)))
        };
        if from.trim().chars().filter(counts).eq(to.trim().chars().filter(counts)) {
            return Vec::new();
        }
        fields::passages(from.trim(), to.trim())
    }

    /// The order of the objects and layers that stay in a record, if it differs.
    fn reordered(&self, was: usize, is: usize) -> Option<FieldEdit> {
        let Differ { old, new, pairs } = self;
        let stays = |at: &usize| {
            matches!(new.records[*at].kind, Kind::Object | Kind::Layer)
                && pairs.old_of[*at].and_then(|at| old.parent(at)) == Some(was)
        };
        let before = old.children(was).iter().filter_map(|at| pairs.new_of[*at]);
        let before: Vec<usize> =
            before.filter(|at| new.parent(*at) == Some(is)).filter(stays).collect();
        let names =
            |order: &[usize]| Value::from(order.iter().map(|at| &new.records[*at].name).join(", "));
        let after: Vec<usize> = new.children(is).iter().copied().filter(stays).collect();
        (before != after)
            .then(|| FieldEdit { name: "order".into(), from: names(&before), to: names(&after) })
            .filter(|edit| edit.from != edit.to)
    }

    /// Whether two versions with the same records also agree in what records leave out.
    fn is_same_content(&self, old: &FileEntry, new: &FileEntry) -> bool {
        let (before, after) = (&self.old.source, &self.new.source);
        let solid = |text: &str| text.split_whitespace().collect::<String>();
        match &new.format {
            _ if old.format != new.format => false,
            Format::Workbook | Format::Csv => old.cells == new.cells,
            // Of Unreal's pictures, meshes and sounds only the size is known.
            Format::Level(engine, _) => !engine.has_binary_files() || new.has(Kind::Function),
            Format::InHouse | Format::Sidecar => false,
            Format::Json | Format::Xml | Format::Word | Format::Pdf => {
                solid(before) == solid(after)
            }
            _ => before
                .trim_end()
                .lines()
                .map(str::trim_end)
                .eq(after.trim_end().lines().map(str::trim_end)),
        }
    }
}
