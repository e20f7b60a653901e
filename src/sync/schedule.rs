//! Spreads files over the cores, so that the large ones which are read side by side fit in memory.

use std::cmp::Reverse;

use rayon::prelude::*;

/// Any number of smaller files may be read at once.
const LARGE_BYTES: u64 = 1 << 20;
/// The memory that large files share. One that needs more is the only large file at its time.
const SHARED_MEMORY_BYTES: u64 = 500 << 20;

/// Does `work` on each file, and stops at an error. `memory` is asked only about large files.
pub fn each<'a, File: Sync, Done: Send, Error: Send>(
    files: &'a [File],
    size: impl Fn(&File) -> u64,
    memory: impl Fn(&File) -> u64 + Sync,
    work: impl Fn(&'a File) -> Result<Done, Error> + Sync,
) -> Result<Vec<Done>, Error> {
    let mut files: Vec<&File> = files.iter().collect();
    // The largest go first, so that the run does not end with one core working on a large file.
    files.sort_by_key(|file| Reverse(size(file)));
    let (large, small) = files.split_at(files.partition_point(|file| size(file) >= LARGE_BYTES));
    let all = |files: &[&'a File]| -> Result<Vec<Done>, Error> {
        files.iter().par_bridge().map(|file| work(file)).collect()
    };
    // Waiting for memory would block a thread of the pool, which may hold a large file already.
    let in_groups = || {
        let needs: Vec<u64> = large.iter().map(|file| memory(file)).collect();
        let (mut done, mut start) = (Vec::new(), 0);
        while start < large.len() {
            let sums = needs[start..].iter().scan(0, |sum, need| {
                *sum += need;
                Some(*sum)
            });
            let count = sums.take_while(|sum| *sum <= SHARED_MEMORY_BYTES).count().max(1);
            done.extend(all(&large[start..start + count])?);
            start += count;
        }
        Ok(done)
    };
    let (large, small) = rayon::join(in_groups, || all(small));
    Ok(large?.into_iter().chain(small?).collect())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

    use super::*;

    #[test]
    fn every_file_is_read_and_the_large_ones_stay_within_their_memory() {
        let sizes: Vec<u64> = (0..200).map(|number| number % 50 * 6 * LARGE_BYTES).collect();
        let (held, peak) = (AtomicU64::new(0), AtomicU64::new(0));
        let work = |size: &u64| {
            peak.fetch_max(held.fetch_add(*size, SeqCst) + size, SeqCst);
            std::thread::yield_now();
            Ok::<_, ()>(held.fetch_sub(*size, SeqCst))
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(8).build().unwrap();
        let done = pool.install(|| each(&sizes, |size| *size, |size| *size, work)).unwrap();
        assert_eq!(done.len(), sizes.len());
        assert!(peak.into_inner() <= SHARED_MEMORY_BYTES);
    }
}
