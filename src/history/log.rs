//! Stores the saves in the kept data, under consecutive numbers.

use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::{Save, Since};
use crate::store::Head;
use crate::store::kept::{self, CHANGES, Change, Kept, Result};

const BOUNDS: &str = "bounds";
const READ_AT_ONCE: i64 = 64;

/// Reads and appends the saves in one project's kept data.
pub struct Log<'a>(pub &'a dyn Kept);

/// The range of numbers that saves are stored under.
#[derive(Default, Serialize, Deserialize)]
struct Bounds {
    first: i64,
    next: i64,
    /// False if the saves were written by a version that did not mask secrets.
    #[serde(default)]
    is_masked: bool,
}

#[derive(Serialize)]
struct Numbered<'a, T> {
    _id: String,
    #[serde(flatten)]
    document: &'a T,
}

impl Log<'_> {
    /// Appends the saves of the revision after `base`, and drops all but the newest `max_saves`.
    /// Only one process may write at a time.
    ///
    /// This is called before the revision is published, so that no revision lacks its history. If a
    /// writer dies between the two, readers skip its saves and the next call overwrites them.
    pub fn append(&self, base: Head, saves: &[Save], max_saves: u32) -> Result<()> {
        let old = self.bounds()?;
        let mut start = old.next;
        self.visit_newest_first(&old, 1, |save| {
            let is_left_over = is_unpublished(&save, base);
            start -= i64::from(is_left_over);
            is_left_over
        })?;
        let next = start + saves.len() as i64;
        // All saves of the newest revision are kept, even if there are more than `max_saves`.
        let first = old.first.max(next - i64::from(max_saves)).min(if max_saves == 0 {
            next
        } else {
            start
        });
        let bounds = Bounds {
            first: if saves.is_empty() && max_saves > 0 { old.first } else { first },
            next,
            is_masked: true,
        };
        let mut changes = Vec::new();
        if !old.is_masked {
            for number in bounds.first..start {
                let earlier =
                    kept::get_as::<Save>(self.0, CHANGES, &[&id(number)])?.pop().flatten();
                changes.extend(earlier.map(|save| put(id(number), &save.masked())).transpose()?);
            }
        }
        for (number, save) in (start..).zip(saves).filter(|(number, _)| *number >= bounds.first) {
            // A new save is masked too, since its old values may come from an index that was built
            // without masking.
            changes.push(put(id(number), &save.clone().masked())?);
        }
        changes.push(put(BOUNDS.into(), &bounds)?);
        let dropped = (old.first..bounds.first).chain(next..old.next);
        changes
            .extend(dropped.map(|number| Change::Remove { collection: CHANGES, id: id(number) }));
        self.0.write(&changes)
    }

    /// Returns the saves in the period `since`, newest first, and whether older saves of that
    /// period may have been dropped.
    pub fn read(&self, head: Head, since: Since, now: SystemTime) -> Result<(Vec<Save>, bool)> {
        let (bounds, mut saves) = (self.bounds()?, Vec::new());
        let mut is_cut_short = bounds.first > 0;
        self.visit_newest_first(&bounds, READ_AT_ONCE, |save| {
            let goes_on = is_unpublished(&save, head) || since.includes(&save, head, now);
            is_cut_short &= goes_on;
            // Saves are in the order of their indexing, so one that was made earlier ends nothing.
            let is_wanted = !is_unpublished(&save, head) && !since.is_after(save.made(), now);
            saves.extend((goes_on && is_wanted).then_some(save));
            goes_on
        })?;
        Ok((saves, is_cut_short))
    }

    /// Returns the newest `count` saves, whichever store they belong to.
    pub fn latest(&self, count: usize) -> Result<Vec<Save>> {
        let mut saves = Vec::new();
        self.visit_newest_first(&self.bounds()?, READ_AT_ONCE, |save| {
            saves.push(save);
            saves.len() < count
        })?;
        Ok(saves)
    }

    fn bounds(&self) -> Result<Bounds> {
        let found = self.0.get(CHANGES, &[BOUNDS])?.pop().flatten();
        Ok(found
            .map(|found| bson::deserialize_from_slice(found.as_bytes()))
            .transpose()?
            .unwrap_or_default())
    }

    /// Visits the saves from newest to oldest, until `visit` returns false. The first read fetches
    /// `at_once` saves, and each later read `READ_AT_ONCE`.
    fn visit_newest_first(
        &self,
        bounds: &Bounds,
        mut at_once: i64,
        mut visit: impl FnMut(Save) -> bool,
    ) -> Result<()> {
        let mut end = bounds.next;
        while end > bounds.first {
            let ids: Vec<String> = (bounds.first.max(end - at_once)..end).rev().map(id).collect();
            for found in self
                .0
                .get(CHANGES, &ids.iter().map(String::as_str).collect::<Vec<_>>())?
                .iter()
                .flatten()
            {
                if !visit(bson::deserialize_from_slice(found.as_bytes())?) {
                    return Ok(());
                }
            }
            (end, at_once) = (end - at_once, READ_AT_ONCE);
        }
        Ok(())
    }
}

fn is_unpublished(save: &Save, head: Head) -> bool {
    save.store == head.store && save.revision as u64 > head.revision
}

fn id(number: i64) -> String {
    format!("{number:012}")
}

fn put(id: String, document: &impl Serialize) -> Result<Change> {
    Ok(Change::Put {
        collection: CHANGES,
        document: bson::serialize_to_raw_document_buf(&Numbered { _id: id, document })?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::kept::SqliteKept;

    #[test]
    fn the_saves_of_a_revision_that_was_never_published_are_not_read_and_then_replaced() {
        let kept = SqliteKept::in_memory().unwrap();
        let head = |revision| Head { store: 7, revision };
        let append = |base: u64, paths: &[&str]| {
            let save = |path: &&str| Save {
                saved: None,
                store: 7,
                revision: base as i64 + 1,
                time: bson::DateTime::now(),
                path: path.to_string(),
                edits: Vec::new(),
                left_out: 0,
            };
            Log(&kept).append(head(base), &paths.iter().map(save).collect::<Vec<_>>(), 3).unwrap();
        };
        let read = |revision| {
            let (saves, is_cut_short) =
                Log(&kept).read(head(revision), Since::Ever, SystemTime::now()).unwrap();
            (saves.into_iter().map(|save| save.path).collect::<String>(), is_cut_short)
        };
        append(1, &["a"]);
        append(2, &["x", "y"]);
        assert_eq!(read(2), ("a".into(), false));
        append(2, &["b"]);
        assert_eq!(read(3), ("ba".into(), false));
        append(3, &["c", "d"]);
        assert_eq!(read(4), ("dcb".into(), true));
        assert_eq!(kept.list(CHANGES, "0").unwrap().len(), 3);
        append(4, &["e", "f", "g", "h"]);
        assert_eq!(read(5), ("hgfe".into(), true));
    }
}
