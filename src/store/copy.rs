//! Copies one store into another, whatever their back ends.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::{Contents, Embedded, PAGE_RECORDS, Result, Snapshot, Store, VectorStore};
use crate::record::FileEntry;

/// Publishes a revision in `to` that holds exactly the files of `from`. `on_file` receives the
/// number of files done and the total.
pub fn copy_records(
    from: &dyn Snapshot,
    to: &dyn Store,
    on_file: &(dyn Fn(usize, usize) + Sync),
) -> Result<()> {
    let (files, old, done) = (from.files()?, to.snapshot()?, AtomicUsize::new(0));
    let writer = to.writer(old.head())?;
    old.versions()?.iter().try_for_each(|(path, _)| writer.remove(path))?;
    files.par_iter().try_for_each(|file: &FileEntry| {
        let records = from
            .records(file.version, 0..file.record_count().div_ceil(PAGE_RECORDS))?
            .decode_all()?;
        let (source, mentions) = (from.source(file.version)?, from.mentions(file.version)?);
        let answers = from.answers(file.version)?;
        writer.put_contents(
            file,
            &Contents { records: &records, source: &source, mentions: &mentions, answers },
        )?;
        on_file(done.fetch_add(1, Ordering::Relaxed) + 1, files.len());
        Result::Ok(())
    })?;
    writer.publish().map(drop)
}

/// Replaces the vectors in `to` with those in `from`, and returns how many were copied.
pub fn copy_vectors(from: &dyn VectorStore, to: &dyn VectorStore) -> Result<u64> {
    for space in to.spaces()? {
        to.remove(&space, &to.slices(&space)?)?;
    }
    let mut count = 0;
    for space in from.spaces()? {
        for slices in from.slices(&space)?.chunks(32) {
            let mut batch = Vec::new();
            for slice in slices {
                let records: Vec<_> = (slice.first..slice.first + slice.records)
                    .map(|ordinal| (slice.version, ordinal))
                    .collect();
                // A slice that has been replaced meanwhile is left for the next `index`.
                if let Some(vectors) = from.get(&space, &records)?.into_iter().collect() {
                    batch.push(Embedded {
                        slice: *slice,
                        words: from.words(&space, slice)?,
                        vectors,
                    });
                    count += u64::from(slice.records);
                }
            }
            to.put(&space, &batch)?;
        }
    }
    Ok(count)
}
